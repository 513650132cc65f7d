// The deepest point of a triangle within a solid.
//
// Each triangle of the solid has a prism around it, as high as the depth that matters. Clipping the
// prisms out of it leaves pieces that are wholly outside, or deeper than any point so far.
// Faces that rest on each other thus go in a few cuts, where halving them would never end.
#include "query/depth/search.h"

enum {
  /// The cuts that follow the rounded depth behind a concave edge, until the caller starts the
  /// count again.
  MOST_CURVED_CUTS = 1000,
  /// For each polygon, with PIECES_PER_TRIANGLE more for each triangle of the solid.
  MOST_PIECES = 20000,
  PIECES_PER_TRIANGLE = 64,
  WEIGHT_BITS = 40,   ///< finer than the finest round
  FEW_CROSSINGS = 32, ///< beyond this, the tree finds a face sooner than their list does
  PRISM_PLANES = GZ_PRISM_WALLS + 2,
};

typedef struct clipper {
  gz_depth_search *s;
  const gz_boundary *solid;
  double highest; ///< no dropped piece of this triangle has a deeper point
  bool knows_crossings;
  const uint64_t *crossings; ///< as for gz_search_triangle, if they are few and on the boundary
  size_t crossing_count;
  bool has_face;
  gz_face face; ///< that which was nearest to the last piece
} clipper;

typedef struct piece {
  gz_convex polygon;
  graze_vec3 center;
  double radius;
} piece;

static void pop(const clipper *c, piece *p) {
  gz_depth_memory *memory = c->s->context->depth;
  gz_convex_copy(&p->polygon, &memory->pieces.items[--memory->pieces.count]);
  p->center = gz_convex_center(&p->polygon);
  graze_vec3 farthest = {0, 0, 0};
  for (int i = 0; i < p->polygon.count; i++) {
    graze_vec3 arm = gz_sub(p->polygon.corners[i], p->center);
    farthest = gz_dot(arm, arm) >= gz_dot(farthest, farthest) ? arm : farthest;
  }
  p->radius = gz_norm(farthest);
}

static graze_status push(const clipper *c, const gz_convex *polygon) {
  gz_depth_memory *memory = c->s->context->depth;
  if (polygon->count > 0) {
    GZ_TRY(GZ_RESERVE(&memory->pieces, memory->pieces.count + 1));
    gz_convex_copy(&memory->pieces.items[memory->pieces.count++], polygon);
  }
  return GRAZE_OK;
}

/// Is done with a polygon, at this precision. No point of it is deeper than `bound`.
static graze_status drop(clipper *c, const gz_convex *polygon, double bound) {
  const gz_depth_search *s = c->s;
  c->highest = gz_max(c->highest, bound);
  return s->shelves && gz_depth_may_rise(s, bound)
             ? GZ_PUSH(&s->context->depth->shelved, (gz_shelved_piece){*polygon, bound})
             : GRAZE_OK;
}

static void prism_of(const gz_face *face, double height, double margin,
                     gz_half_space planes[PRISM_PLANES]) {
  planes[0] = (gz_half_space){face->triangle.corners[0], face->normal, height};
  planes[1] = (gz_half_space){face->triangle.corners[0], gz_scale(face->normal, -1), height};
  gz_prism_walls(face, &planes[2]);
  for (int i = 0; i < PRISM_PLANES; i++) {
    planes[i].offset += margin;
  }
}

/// Clipping takes twice this margin, so what it leaves never meets the same prism again.
static bool meets_prism(const clipper *c, const gz_convex *polygon, const gz_face *face,
                        double height) {
  if (face->width == 0) {
    return false;
  }
  gz_half_space planes[PRISM_PLANES];
  prism_of(face, height, c->s->noise / 2, planes);
  gz_convex part;
  gz_convex_copy(&part, polygon);
  for (int i = 0; i < PRISM_PLANES && part.count > 0; i++) {
    gz_convex_cut(&part, &planes[i], 0, NULL);
  }
  return part.count > 0;
}

/// A higher prism, in a coarse round, would only have to be clipped again in the next.
static double prism_height(const gz_depth_search *s) {
  return s->shelves ? gz_max(s->floor, s->depth) + 4 * s->noise : gz_depth_threshold(s);
}

/// The distance to one face is convex, so no point of a polygon is farther than its farthest
/// corner. This gives that distance, or else infinity as soon as it is past `limit`.
static double reach_from(const gz_convex *polygon, const gz_face *face, double limit) {
  double reach = 0;
  for (int i = polygon->count; i-- > 0;) {
    reach = gz_max(reach, gz_distance_to_face(polygon->corners[i], face, limit));
    if (reach > limit) {
      return INFINITY;
    }
  }
  return reach;
}

static graze_status clip(clipper *c, const piece *p, const gz_face *face) {
  gz_half_space planes[PRISM_PLANES];
  double height = prism_height(c->s);
  prism_of(face, height, c->s->noise, planes);
  gz_convex core, beyond;
  gz_convex_copy(&core, &p->polygon);
  for (int i = 0; i < PRISM_PLANES; i++) {
    gz_convex_cut(&core, &planes[i], c->s->noise / 4, &beyond);
    double reach = i < 2 || beyond.count == 0 ? INFINITY : reach_from(&beyond, face, height);
    GZ_TRY(reach < INFINITY ? drop(c, &beyond, reach) : push(c, &beyond));
  }
  double bound = 0;
  for (int i = 0; i < core.count; i++) {
    bound = gz_max(bound, fabs(gz_dot(gz_sub(core.corners[i], planes[0].origin), face->normal)));
  }
  return drop(c, &core, bound);
}

static graze_status cut_in_two(const clipper *c, const piece *p, graze_vec3 at, graze_vec3 across) {
  gz_convex near, far;
  gz_convex_copy(&near, &p->polygon);
  gz_convex_cut(&near, &(gz_half_space){at, gz_normalize(across), 0}, 0, &far);
  GZ_TRY(push(c, &near));
  return push(c, &far);
}

static graze_status halve(const clipper *c, const piece *p) {
  graze_vec3 from, to;
  gz_convex_diameter(&p->polygon, &from, &to);
  return cut_in_two(c, p, gz_lerp(from, to, 0.5), gz_sub(to, from));
}

/// Leaves room for the corners that clipping adds.
static graze_status split_corners(const clipper *c, gz_convex polygon) {
  int middle = polygon.count / 2;
  gz_convex rest = {polygon.count - middle + 1, {polygon.corners[0]}};
  memcpy(&rest.corners[1], &polygon.corners[middle], (size_t)(rest.count - 1) * sizeof(graze_vec3));
  polygon.count = middle + 1;
  GZ_TRY(push(c, &polygon));
  return push(c, &rest);
}

/// No corner moves farther than `inset`.
static void shrink(const piece *p, double inset, gz_convex *smaller) {
  smaller->count = p->polygon.count;
  for (int i = 0; i < p->polygon.count; i++) {
    graze_vec3 corner = p->polygon.corners[i];
    double share = gz_min(inset / gz_norm(gz_sub(corner, p->center)), 1);
    smaller->corners[i] = gz_lerp(corner, p->center, share);
  }
}

/// Whether there is a gap of more than `margin` along the face's normal.
static bool is_beside_plane(const gz_convex *polygon, const gz_face *face, double margin) {
  double low = INFINITY, high = -INFINITY;
  for (int i = 0; i < polygon->count; i++) {
    double height = gz_dot(gz_sub(polygon->corners[i], face->triangle.corners[0]), face->normal);
    low = gz_min(low, height);
    high = gz_max(high, height);
  }
  return gz_max(low, -high) > margin;
}

static graze_status list_faces_near(const clipper *c, const gz_convex *polygon,
                                    gz_key_list *faces) {
  const graze_vec3 *corners = polygon->corners;
  int last = polygon->count - 1;
  faces->count = 0;
  for (int i = 1; i < last || i == 1; i++) {
    gz_triangle part = {
        {corners[0], corners[i < last ? i : last], corners[i < last ? i + 1 : last]}};
    GZ_TRY(gz_boundary_near(c->s->context, c->solid, &part, 4 * c->s->noise, faces));
  }
  return gz_sort_unique(faces, &c->s->context->spare);
}

/// Finds the lowest of the solid's faces that meet a polygon. If there is none, `met` has no width.
static graze_status find_face_met(const clipper *c, const gz_convex *polygon, gz_face *met) {
  gz_key_list *near = &c->s->context->depth->faces;
  GZ_TRY(c->knows_crossings ? GRAZE_OK : list_faces_near(c, polygon, near));
  const uint64_t *faces = c->knows_crossings ? c->crossings : near->items;
  for (size_t i = 0; i < (c->knows_crossings ? c->crossing_count : near->count); i++) {
    gz_boundary_outward_face(c->solid, (uint32_t)faces[i], met);
    if (!is_beside_plane(polygon, met, 4 * c->s->noise) && meets_prism(c, polygon, met, 0)) {
      return GRAZE_OK;
    }
  }
  met->width = 0;
  return GRAZE_OK;
}

static gz_nearest farthest_corner(const piece *p, const gz_face *face) {
  gz_nearest farthest = {.distance = -1};
  for (int i = 0; i < p->polygon.count; i++) {
    gz_nearest corner = gz_nearest_point_face(p->polygon.corners[i], face);
    farthest = corner.distance > farthest.distance ? corner : farthest;
  }
  return farthest;
}

/// On a ridge between two faces, each alone gives a poor bound. But any weighted mean of their
/// distances is convex too, and no less than the depth. `crest` gets a likely point of the ridge.
static double bound_on_ridge(const piece *p, const gz_face *first, const gz_face *second,
                             graze_vec3 *crest) {
  const graze_vec3 *corners = p->polygon.corners;
  double starts[GZ_MAX_CORNERS], slopes[GZ_MAX_CORNERS], least = INFINITY, weight = 0.5;
  for (int i = 0; i < p->polygon.count; i++) {
    starts[i] = gz_nearest_point_face(corners[i], first).distance;
    slopes[i] = gz_nearest_point_face(corners[i], second).distance - starts[i];
  }
  int tops[2] = {-1, -1}; // the highest corners on either side of the best weight
  for (int halvings = 2; halvings < WEIGHT_BITS; halvings++) {
    int top = 0;
    for (int i = 1; i < p->polygon.count; i++) {
      top = starts[i] + weight * slopes[i] > starts[top] + weight * slopes[top] ? i : top;
    }
    least = gz_min(least, starts[top] + weight * slopes[top]);
    tops[slopes[top] > 0] = top;
    weight += (slopes[top] > 0 ? -1.0 : 1.0) / (double)(UINT64_C(1) << halvings);
  }
  int a = tops[0], b = tops[1];
  *crest = a < 0 || b < 0 ? corners[a < 0 ? b : a]
                          : gz_lerp(corners[a], corners[b], slopes[a] / (slopes[a] - slopes[b]));
  return least;
}

/// For a piece behind a concave edge, where the depth is rounded and no prism reaches.
static graze_status follow_curve(clipper *c, const piece *p, const gz_face *face, gz_foot foot) {
  gz_depth_search *s = c->s;
  gz_nearest corner = farthest_corner(p, face);
  gz_face other;
  gz_boundary_outward_face(
      c->solid, gz_boundary_nearest(c->solid, corner.on_a, INFINITY, 0).triangle, &other);
  graze_vec3 crest;
  double bound = gz_min(corner.distance, bound_on_ridge(p, face, &other, &crest));
  GZ_TRY(bound > gz_depth_threshold(s) + 2 * s->noise ? gz_depth_try(s, crest) : GRAZE_OK);
  // A measurement may fall a little short. An allowance needs its bound.
  if (bound <= gz_depth_threshold(s) + 2 * s->noise ||
      (s->floor == 0 && ++s->curved_cuts > MOST_CURVED_CUTS)) {
    return drop(c, &p->polygon, bound);
  }
  // Across the way that the offset from the face changes: behind an edge, never along it.
  graze_vec3 change = gz_sub(gz_sub(corner.on_a, corner.on_b), gz_sub(p->center, foot.point));
  return cut_in_two(c, p, p->center, change);
}

/// Sets the clipper's face to the nearest. The last one is seldom much farther.
static gz_foot find_foot(clipper *c, graze_vec3 point) {
  double limit = c->has_face ? gz_nearest_point_face(point, &c->face).distance : INFINITY;
  gz_foot foot = gz_boundary_nearest(c->solid, point, limit + c->s->noise, 0);
  gz_boundary_outward_face(c->solid, foot.triangle, &c->face);
  c->has_face = true;
  return foot;
}

/// Whether a piece's centre is within the solid. Right over its nearest face, that face tells;
/// but a deforming solid's face may be buried in a fold, and a new depth must be beyond doubt.
static graze_status find_side(const clipper *c, graze_vec3 center, gz_foot foot, bool *within) {
  const gz_depth_search *s = c->s;
  double height = gz_dot(gz_sub(center, c->face.triangle.corners[0]), c->face.normal);
  bool uncrossed = c->knows_crossings && c->crossing_count == 0;
  bool told = fabs(height) == foot.distance && !c->solid->solid.instance.tree->refit;
  *within = uncrossed || height < 0;
  return uncrossed || (told && (height > 0 || foot.distance <= gz_max(s->floor, s->depth)))
             ? GRAZE_OK
             : gz_boundary_holds(s->context, c->solid, center, within);
}

static graze_status examine(clipper *c, const piece *p) {
  gz_depth_search *s = c->s;
  double limit = gz_depth_threshold(s) + 2 * s->noise;
  double reach = c->has_face ? reach_from(&p->polygon, &c->face, prism_height(s)) : INFINITY;
  if (reach < INFINITY) {
    return drop(c, &p->polygon, reach);
  }
  gz_foot foot = find_foot(c, p->center);
  const gz_face *face = &c->face;
  double bound = reach_from(&p->polygon, face, limit);
  bool within = false;
  if (bound > limit && foot.distance > s->noise / 4) {
    GZ_TRY(find_side(c, p->center, foot, &within));
    bound = p->radius + (within ? foot.distance : -foot.distance);
  }
  if (within && foot.distance > gz_max(s->floor, s->depth)) {
    gz_depth_note(s, p->center, foot.distance);
    gz_nearest corner = farthest_corner(p, face);
    GZ_TRY(gz_depth_try(s, corner.on_a));
    bound = gz_min(bound, corner.distance);
  }
  if (bound <= gz_depth_threshold(s) + 2 * s->noise) {
    return drop(c, &p->polygon, bound);
  }
  gz_face met = {.width = 0};
  if (!within && foot.distance > s->noise / 4) {
    // If a slightly smaller piece is wholly outside, this one is no deeper than the difference.
    double inset = gz_max(s->floor, s->depth) + 3 * s->noise;
    gz_convex core;
    shrink(p, inset, &core);
    GZ_TRY(find_face_met(c, &core, &met));
    if (met.width == 0) {
      return drop(c, &p->polygon, inset);
    }
  }
  double height = fabs(gz_dot(gz_sub(p->center, face->triangle.corners[0]), face->normal));
  bool clips = (height == foot.distance && height < prism_height(s) && face->width > 0) ||
               meets_prism(c, &p->polygon, face, prism_height(s));
  face = clips || met.width == 0 ? face : &met;
  // Clipping a small face from a large piece would leave long splinters.
  if (p->radius > 2 * face->length && face->width > 0) {
    return halve(c, p);
  }
  return clips || met.width > 0 ? clip(c, p, face) : follow_curve(c, p, face, foot);
}

static graze_status search(clipper *c, const gz_convex *polygon) {
  gz_depth_search *s = c->s;
  gz_depth_memory *memory = s->context->depth;
  memory->pieces.count = 0;
  GZ_TRY(push(c, polygon));
  uint64_t triangles = s->solid->solid.instance.tree->mesh->triangle_count;
  uint64_t left = MOST_PIECES + PIECES_PER_TRIANGLE * triangles;
  piece p;
  for (; memory->pieces.count > 0 && left > 0 && !gz_depth_is_settled(s); left--) {
    pop(c, &p);
    GZ_TRY(p.polygon.count > GZ_MAX_CORNERS - PRISM_PLANES ? split_corners(c, p.polygon)
                                                           : examine(c, &p));
    GZ_TRY(++s->context->triangle_tests % 64 ? GRAZE_OK : gz_check_interrupt());
  }
  while (memory->pieces.count > 0 && !gz_depth_is_settled(s)) {
    pop(c, &p);
    find_foot(c, p.center);
    double bound = farthest_corner(&p, &c->face).distance;
    s->unproved = gz_max(s->unproved, bound);
    GZ_TRY(drop(c, &p.polygon, bound));
  }
  return GRAZE_OK;
}

graze_status gz_search_polygon(gz_depth_search *s, const gz_convex *polygon, double *highest) {
  clipper c = {.s = s, .solid = s->solid};
  GZ_TRY(search(&c, polygon));
  *highest = c.highest;
  return GRAZE_OK;
}

graze_status gz_search_triangle(gz_depth_search *s, const gz_triangle *triangle,
                                const uint64_t *crossings, size_t count) {
  clipper c = {s, s->solid, .knows_crossings = count <= FEW_CROSSINGS, crossings, count};
  for (size_t i = 0; i < count && c.knows_crossings; i++) {
    uint32_t face = (uint32_t)crossings[i];
    c.knows_crossings = !gz_is_cap(&s->solid->solid.instance, face) && s->solid->facing[face];
  }
  gz_convex whole;
  whole.count = 3;
  memcpy(whole.corners, triangle->corners, sizeof triangle->corners);
  return search(&c, &whole);
}
