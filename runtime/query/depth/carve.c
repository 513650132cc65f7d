// The deepest point of a triangle within a solid.
//
// Each triangle of the solid has a prism around it, as high as the depth that matters. Carving the
// prisms out of it leaves pieces that are wholly outside, or deeper than any point so far.
// Faces that rest on each other thus go in a few cuts, where halving them would never end.
#include "query/depth/sounding.h"
#include "query/inside.h"

enum {
  /// For each triangle and round: the cuts that follow the rounded depth behind a concave edge, and
  /// the pieces in all, with PIECES_PER_TRIANGLE more for each triangle of the solid.
  MOST_CURVED_CUTS = 1000,
  MOST_PIECES = 20000,
  PIECES_PER_TRIANGLE = 64,
  PRISM_PLANES = GZ_PRISM_WALLS + 2,
};

typedef struct carver {
  gz_sounding *s;
  const gz_placed *solid;
  double highest; ///< no dropped piece of this triangle has a deeper point
  int curved_cuts;
} carver;

typedef struct piece {
  gz_convex polygon;
  graze_vec3 center;
  double radius;
} piece;

static piece piece_of(const gz_convex *polygon) {
  piece p = {.polygon = *polygon};
  graze_vec3 sum = {0, 0, 0};
  for (int i = 1; i < polygon->count; i++) {
    sum = gz_add(sum, gz_sub(polygon->corners[i], polygon->corners[0]));
  }
  p.center = gz_add(polygon->corners[0], gz_scale(sum, 1.0 / polygon->count));
  for (int i = 0; i < polygon->count; i++) {
    p.radius = gz_max(p.radius, gz_norm(gz_sub(polygon->corners[i], p.center)));
  }
  return p;
}

static gz_face face_at(const gz_placed *placed, uint32_t id) {
  gz_triangle triangle = gz_world_triangle(placed, id);
  return gz_face_of(&triangle);
}

static graze_status push(const carver *c, const gz_convex *polygon) {
  return polygon->count > 0 ? GZ_PUSH(&c->s->scratch->depth->pieces, *polygon) : GRAZE_OK;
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

/// Carving takes twice this margin, so what it leaves never meets the same prism again.
static bool meets_prism(const carver *c, const piece *p, const gz_face *face, double height) {
  if (face->width == 0) {
    return false;
  }
  gz_half_space planes[PRISM_PLANES];
  prism_of(face, height, c->s->noise / 2, planes);
  gz_convex part = p->polygon;
  for (int i = 0; i < PRISM_PLANES && part.count > 0; i++) {
    gz_convex_cut(&part, &planes[i], 0, NULL);
  }
  return part.count > 0;
}

static graze_status carve(carver *c, const piece *p, const gz_face *face) {
  gz_half_space planes[PRISM_PLANES];
  prism_of(face, gz_sounding_level(c->s), c->s->noise, planes);
  gz_convex core = p->polygon, beyond;
  for (int i = 0; i < PRISM_PLANES; i++) {
    gz_convex_cut(&core, &planes[i], c->s->noise / 4, &beyond);
    GZ_TRY(push(c, &beyond));
  }
  for (int i = 0; i < core.count; i++) {
    double height = gz_dot(gz_sub(core.corners[i], planes[0].origin), face->normal);
    c->highest = gz_max(c->highest, fabs(height));
  }
  return GRAZE_OK;
}

static graze_status cut_in_two(const carver *c, const piece *p, graze_vec3 at, graze_vec3 across) {
  gz_convex near = p->polygon, far;
  gz_convex_cut(&near, &(gz_half_space){at, gz_normalize(across), 0}, 0, &far);
  GZ_TRY(push(c, &near));
  return push(c, &far);
}

static graze_status halve(const carver *c, const piece *p) {
  graze_vec3 from, to;
  gz_convex_diameter(&p->polygon, &from, &to);
  return cut_in_two(c, p, gz_lerp(from, to, 0.5), gz_sub(to, from));
}

/// Leaves room for the corners that carving adds.
static graze_status split_corners(const carver *c, gz_convex polygon) {
  int middle = polygon.count / 2;
  gz_convex rest = {polygon.count - middle + 1, {polygon.corners[0]}};
  memcpy(&rest.corners[1], &polygon.corners[middle], (size_t)(rest.count - 1) * sizeof(graze_vec3));
  polygon.count = middle + 1;
  GZ_TRY(push(c, &polygon));
  return push(c, &rest);
}

/// No corner moves farther than `inset`.
static piece shrunk(const piece *p, double inset) {
  piece smaller = *p;
  for (int i = 0; i < p->polygon.count; i++) {
    graze_vec3 corner = p->polygon.corners[i];
    double share = gz_min(inset / gz_norm(gz_sub(corner, p->center)), 1);
    smaller.polygon.corners[i] = gz_lerp(corner, p->center, share);
  }
  return smaller;
}

/// A piece, and the normal of the triangle that it came from.
typedef struct flat_piece {
  const piece *p;
  graze_vec3 normal;
} flat_piece;

static double distance_if_met(const void *context, const gz_box *box) {
  const flat_piece *flat = context;
  const gz_convex *polygon = &flat->p->polygon;
  graze_bounds seen = gz_bounds_empty(), heights = seen;
  for (int i = 0; i < polygon->count; i++) {
    graze_vec3 offset = gz_sub(polygon->corners[i], box->center);
    seen = gz_bounds_add(seen, gz_box_view(box, offset));
    heights = gz_bounds_add(heights, gz_vec(gz_dot(offset, flat->normal), 0, 0));
  }
  double reach = gz_box_reach(box, flat->normal);
  bool apart = !gz_bounds_overlap(seen, (graze_bounds){gz_scale(box->half, -1), box->half}) ||
               heights.min.x > reach || heights.max.x < -reach;
  return apart ? INFINITY : gz_box_distance(box, flat->p->center);
}

/// Whether there is a gap of more than `margin` along the triangle's rounded normal.
static bool is_beside_plane(const gz_convex *polygon, const gz_triangle *triangle, double margin) {
  const graze_vec3 *corners = triangle->corners;
  graze_vec3 first = gz_sub(corners[1], corners[0]), second = gz_sub(corners[2], corners[0]);
  graze_vec3 normal = gz_cross(first, second);
  double low = INFINITY, high = -INFINITY;
  for (int i = 0; i < polygon->count; i++) {
    double height = gz_dot(gz_sub(polygon->corners[i], corners[0]), normal);
    low = gz_min(low, height);
    high = gz_max(high, height);
  }
  double thickness = fabs(gz_dot(first, normal)) + fabs(gz_dot(second, normal));
  return gz_max(low, -high) > thickness + margin * gz_norm(normal) + 0x1p-1000;
}

/// Of the solid's faces that meet the piece, finds the nearest to its centre.
static bool find_face_met(const carver *c, const flat_piece *flat, gz_face *nearest) {
  double least = INFINITY;
  uint32_t chosen = 0;
  gz_probe probe;
  gz_probe_begin_with_margin(&probe, c->solid, 4 * c->s->noise, distance_if_met, flat);
  for (uint32_t id; gz_probe_next(&probe, least, &id);) {
    gz_triangle triangle = gz_world_triangle(c->solid, id);
    if (is_beside_plane(&flat->p->polygon, &triangle, 4 * c->s->noise)) {
      continue;
    }
    gz_face face = gz_face_of(&triangle);
    double distance = gz_nearest_point_face(flat->p->center, &face).distance;
    if ((distance < least || (distance == least && id < chosen)) &&
        meets_prism(c, flat->p, &face, 0)) {
      least = distance;
      chosen = id;
      *nearest = face;
    }
  }
  return least < INFINITY;
}

/// The distance to one face is convex, so no point of a piece is farther than its farthest corner.
static gz_nearest farthest_corner(const piece *p, const gz_face *face) {
  gz_nearest farthest = {.distance = -1};
  for (int i = 0; i < p->polygon.count; i++) {
    gz_nearest corner = gz_nearest_point_face(p->polygon.corners[i], face);
    farthest = corner.distance > farthest.distance ? corner : farthest;
  }
  return farthest;
}

static graze_status examine(carver *c, const piece *p, graze_vec3 normal) {
  gz_sounding *s = c->s;
  gz_foot foot = gz_nearest_on_surface(c->solid, p->center);
  gz_face face = face_at(c->solid, foot.triangle);
  gz_nearest corner = farthest_corner(p, &face);
  double bound = corner.distance;
  bool within = false;
  if (bound > gz_sounding_level(s) + 2 * s->noise && foot.distance > s->noise / 4) {
    GZ_TRY(gz_contains(s->scratch, s->solid, p->center, &within));
    bound = gz_min(bound, p->radius + (within ? foot.distance : -foot.distance));
  }
  if (within && foot.distance > gz_max(s->floor, s->depth)) {
    gz_sounding_note(s, p->center, foot.distance);
    GZ_TRY(gz_sounding_try(s, corner.on_a));
  }
  if (bound <= gz_sounding_level(s) + 2 * s->noise) {
    c->highest = gz_max(c->highest, bound);
    return GRAZE_OK;
  }
  bool carves = meets_prism(c, p, &face, gz_sounding_level(s));
  if (!within && foot.distance > s->noise / 4) {
    // If a slightly smaller piece is wholly outside, this one is no deeper than the difference.
    double inset = gz_max(s->floor, s->depth) + 3 * s->noise;
    piece core = shrunk(p, inset);
    gz_face met;
    if (!find_face_met(c, &(flat_piece){&core, normal}, &met)) {
      c->highest = gz_max(c->highest, inset);
      return GRAZE_OK;
    }
    face = carves ? face : met;
    carves = true;
  }
  // Carving a small face from a large piece would leave long splinters.
  if (p->radius > 2 * face.length && face.width > 0) {
    return halve(c, p);
  }
  if (carves) {
    return carve(c, p, &face);
  }
  if (++c->curved_cuts > MOST_CURVED_CUTS) {
    c->highest = gz_max(c->highest, bound);
    return GRAZE_OK;
  }
  // Across the way that the offset from the face changes: behind an edge, never along it.
  graze_vec3 change = gz_sub(gz_sub(corner.on_a, corner.on_b), gz_sub(p->center, foot.point));
  return cut_in_two(c, p, p->center, change);
}

graze_status gz_carve_triangle(gz_sounding *s, uint32_t id, double *highest) {
  carver c = {s, &s->solid->placed, 0, 0};
  gz_depth_memory *memory = s->scratch->depth;
  gz_face face = face_at(&s->other->placed, id);
  gz_convex whole = gz_convex_of(&face.triangle);
  memory->pieces.count = 0;
  GZ_TRY(push(&c, &whole));
  uint64_t left = MOST_PIECES + PIECES_PER_TRIANGLE * (uint64_t)c.solid->tree->mesh->triangle_count;
  for (; memory->pieces.count > 0 && left > 0 && !gz_sounding_is_over(s); left--) {
    piece p = piece_of(&memory->pieces.items[--memory->pieces.count]);
    s->scratch->walker.triangle_tests++;
    GZ_TRY(p.polygon.count > GZ_MAX_CORNERS - PRISM_PLANES ? split_corners(&c, p.polygon)
                                                           : examine(&c, &p, face.normal));
    GZ_TRY(gz_check_interrupt());
  }
  *highest = c.highest;
  return GRAZE_OK;
}
