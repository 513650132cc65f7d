// The candidates are the normals of the faces in contact, and each body's mean normal. The best is
// one along which the contact is flat, and then the one along which the faces overlap least.
#include "contact/manifold.h"

#include "geometry/nearest.h"
#include "query/inside.h"

enum {
  SAMPLED_PAIRS = 64, ///< spread over the contact; the candidates come from these
  NORMALS_PER_SIDE = 10,
  MAX_CANDIDATES = 2 * NORMALS_PER_SIDE + 2,
};

typedef struct range {
  double low, high;
} range;

typedef struct candidate {
  graze_vec3 direction;
  int side;                 ///< whose faces gave it
  double size;              ///< the width of its face; 0 for a mean, which so loses ties
  range segments, faces[2]; ///< along the direction, from the contact's point
} candidate;

typedef struct chooser {
  const gz_contact_faces *faces;
  const graze_segment *segments;
  graze_vec3 point;
  double tolerance; ///< lengths that differ by less count as equal
  candidate candidates[MAX_CANDIDATES];
  int count;
  gz_face (*known)[2]; ///< every pair's faces, if there are no more than SAMPLED_PAIRS
} chooser;

static void triangles_at(const chooser *c, size_t index, gz_triangle pair[2]) {
  if (c->known) {
    pair[0] = c->known[index][0].triangle;
    pair[1] = c->known[index][1].triangle;
  } else {
    c->faces->triangles(c->faces->context, index, &pair[0], &pair[1]);
  }
}

static gz_face face_at(const chooser *c, size_t index, int side) {
  if (c->known) {
    return c->known[index][side];
  }
  gz_triangle pair[2];
  triangles_at(c, index, pair);
  return gz_face_of(&pair[side]);
}

static void faces_at(const chooser *c, size_t index, gz_face faces[2]) {
  if (c->known) {
    memcpy(faces, c->known[index], sizeof c->known[index]);
    return;
  }
  gz_triangle pair[2];
  triangles_at(c, index, pair);
  faces[0] = gz_face_of(&pair[0]);
  faces[1] = gz_face_of(&pair[1]);
}

static void add_candidate(chooser *c, graze_vec3 direction, int side, double size) {
  const range empty = {INFINITY, -INFINITY};
  c->candidates[c->count++] = (candidate){direction, side, size, empty, {empty, empty}};
}

/// The widest faces win a full table: they are the floor's or the wall's.
static void offer_face(chooser *c, int first, const gz_face *face, int side) {
  candidate *narrowest = NULL;
  for (candidate *known = &c->candidates[first]; known < &c->candidates[c->count]; known++) {
    if (gz_max_norm(gz_cross(known->direction, face->normal)) < 1e-9) {
      known->size = gz_max(known->size, face->width);
      return;
    }
    narrowest = !narrowest || known->size < narrowest->size ? known : narrowest;
  }
  if (c->count - first < NORMALS_PER_SIDE) {
    add_candidate(c, face->normal, side, face->width);
  } else if (face->width > 2 * narrowest->size) {
    narrowest->direction = face->normal;
    narrowest->size = face->width;
  }
}

static void list_face_normals(chooser *c, int side) {
  size_t total = c->faces->count, samples = total < SAMPLED_PAIRS ? total : SAMPLED_PAIRS;
  int first = c->count;
  for (size_t i = 0; i < samples; i++) {
    // Out of order, so that the table does not fill from one end of the contact.
    size_t sample = samples == SAMPLED_PAIRS ? i * 39 % SAMPLED_PAIRS : i;
    gz_face face = face_at(c, sample * total / samples, side);
    if (face.width > 0) {
      offer_face(c, first, &face, side);
    }
  }
}

static void widen(range *r, const graze_vec3 *offsets, int count, graze_vec3 direction) {
  range wider = *r;
  for (int i = 0; i < count; i++) {
    double value = gz_dot(offsets[i], direction);
    wider = (range){gz_min(wider.low, value), gz_max(wider.high, value)};
  }
  *r = wider;
}

static void measure(chooser *c, int first) {
  for (size_t i = 0; i < c->faces->count; i++) {
    gz_triangle pair[2];
    triangles_at(c, i, pair);
    graze_vec3 offsets[8] = {[6] = c->segments[i].from, [7] = c->segments[i].to};
    memcpy(offsets, pair, sizeof pair);
    for (int k = 0; k < 8; k++) {
      offsets[k] = gz_sub(offsets[k], c->point);
    }
    // The pairs are sorted, so a's triangle is often the last pair's.
    bool repeats = i > 0 && c->faces->pairs[i].a == c->faces->pairs[i - 1].a;
    for (candidate *each = &c->candidates[first]; each < &c->candidates[c->count]; each++) {
      if (!repeats) {
        widen(&each->faces[0], &offsets[0], 3, each->direction);
      }
      widen(&each->faces[1], &offsets[3], 3, each->direction);
      widen(&each->segments, &offsets[6], 2, each->direction);
    }
  }
}

/// How far b's faces must move along the direction, or against it, to be clear of a's.
static double overlap(const candidate *c, bool against) {
  return c->faces[against].high - c->faces[!against].low;
}

static double least_overlap(const candidate *c) {
  return gz_max(gz_min(overlap(c, false), overlap(c, true)), 0);
}

static bool is_better(const candidate *a, const candidate *b, double tolerance) {
  double spread_a = a->segments.high - a->segments.low;
  double spread_b = b->segments.high - b->segments.low;
  if ((spread_a <= tolerance) != (spread_b <= tolerance)) {
    return spread_a <= tolerance;
  }
  double gain = (spread_b + least_overlap(b)) - (spread_a + least_overlap(a));
  if (fabs(gain) > tolerance) {
    return gain > 0;
  }
  // Boxes that meet at an edge: prefer the one that stands on the other.
  double rise = fabs(a->direction.z) - fabs(b->direction.z);
  return a->size > 0 && fabs(rise) > 0.5 ? rise > 0 : a->size > b->size;
}

static const candidate *best_candidate(const chooser *c) {
  const candidate *best = c->candidates;
  for (int i = 1; i < c->count; i++) {
    best = is_better(&c->candidates[i], best, c->tolerance) ? &c->candidates[i] : best;
  }
  return best;
}

/// From `origin` to the segment end that is farthest from a line through it, or with no `along`,
/// from the point itself.
static graze_vec3 farthest_end(const chooser *c, graze_vec3 origin, graze_vec3 along) {
  graze_vec3 farthest = {0, 0, 0};
  for (size_t i = 0; i < 2 * c->faces->count; i++) {
    graze_vec3 offset = gz_sub(i % 2 ? c->segments[i / 2].to : c->segments[i / 2].from, origin);
    offset = gz_sub(offset, gz_scale(along, gz_dot(offset, along)));
    farthest = gz_norm(offset) > gz_norm(farthest) ? offset : farthest;
  }
  return farthest;
}

/// The plane through three segment ends that are far apart.
static void add_ring_normal(chooser *c, int side) {
  graze_vec3 along = gz_normalize(farthest_end(c, c->point, gz_vec(0, 0, 0)));
  graze_vec3 across = farthest_end(c, c->point, along);
  if (gz_norm(across) > c->tolerance) {
    add_candidate(c, gz_normalize(gz_cross(along, gz_normalize(across))), side, 0);
  }
}

/// Where two curved surfaces cross, every face leans, but their mean does not.
static void add_mean_normals(chooser *c, graze_vec3 guide) {
  graze_vec3 sums[2] = {{0, 0, 0}, {0, 0, 0}};
  for (size_t i = 0; i < c->faces->count; i++) {
    double weight = gz_norm(gz_sub(c->segments[i].to, c->segments[i].from)) + c->tolerance;
    gz_face faces[2];
    faces_at(c, i, faces);
    for (int side = 0; side < 2; side++) {
      graze_vec3 normal = faces[side].normal;
      sums[side] = gz_add(sums[side], gz_scale(normal, copysign(weight, gz_dot(normal, guide))));
    }
  }
  for (int side = 0; side < 2; side++) {
    if (gz_max_norm(sums[side]) > 0) {
      add_candidate(c, gz_normalize(sums[side]), side, 0);
    }
  }
}

/// The middle of the rest shape's box, in the world: it comes from vertices alone.
static graze_vec3 center_of(const gz_contact_side *side) {
  gz_transform transform = gz_transform_of(side->pose);
  return gz_transform_point(&transform, gz_bounds_center(side->mesh->bounds));
}

/// 1 if a triangle's winding faces out of the solid, and -1 if into it. Deforming doesn't change
/// it.
static graze_status outward_sign(const gz_contact_side *side, uint32_t triangle, double *sign) {
  graze_mesh *mesh = side->mesh;
  gz_instance rest = {.transform = gz_transform_of((graze_pose){.rotation.w = 1}),
                      .solid = side->solid,
                      .faceted = true};
  GZ_TRY(gz_tree_shared(mesh, &rest.tree));
  GZ_TRY(gz_tree_ensure_built(rest.tree));
  gz_triangle corners = gz_tree_triangle(rest.tree, triangle);
  gz_face face = gz_face_of(&corners);
  graze_vec3 middle =
      gz_rest_point(mesh, &(gz_surface_point){triangle, .weights = {0.31, 0.33, 0.36}});
  double step = 0x1p-24 * face.width + 0x1p-46 * gz_triangle_magnitude(&corners);
  gz_context context = {0};
  bool ahead = false, behind = false;
  graze_status status =
      gz_contains(&context, &rest, gz_add(middle, gz_scale(face.normal, step)), &ahead);
  if (status == GRAZE_OK) {
    status = gz_contains(&context, &rest, gz_sub(middle, gz_scale(face.normal, step)), &behind);
  }
  gz_context_free(&context);
  *sign = behind - ahead;
  return status;
}

/// Adds up to 2 if a solid's faces say that `direction` leads from a to b, and down to -2 if they
/// say the opposite. Its first and last face across the direction each have a say, and cancel if
/// the other body passes right through.
static graze_status vote(const chooser *c, int side, graze_vec3 direction, double *votes) {
  struct {
    double height, facing;
    uint32_t triangle;
  } ends[2] = {{INFINITY, 0, 0}, {INFINITY, 0, 0}};
  for (size_t i = 0; i < c->faces->count; i++) {
    double rise = gz_dot(gz_sub(c->segments[i].from, c->point), direction);
    if (rise >= ends[0].height && -rise >= ends[1].height) {
      continue; // most are between the ends, and need no normal
    }
    double facing = gz_dot(face_at(c, i, side).normal, direction);
    for (int end = 0; end < 2 && fabs(facing) > 0.5; end++) {
      double height = end ? -rise : rise;
      if (height < ends[end].height) {
        ends[end].height = height;
        ends[end].facing = side ? -facing : facing;
        ends[end].triangle = side ? c->faces->pairs[i].b : c->faces->pairs[i].a;
      }
    }
  }
  double sign = 0;
  for (int end = 0; end < 2 && ends[end].facing != 0; end++) {
    if (end == 0 || ends[1].triangle != ends[0].triangle) {
      GZ_TRY(outward_sign(&c->faces->sides[side], ends[end].triangle, &sign));
    }
    *votes += sign * ends[end].facing;
  }
  return GRAZE_OK;
}

/// Positive if the candidate leads from a to b, by the surest evidence that there is.
static graze_status sense_of(const chooser *c, const candidate *best, double *sense) {
  double along = overlap(best, false), against = overlap(best, true);
  *sense = against - along;
  const gz_contact_side *sides = c->faces->sides;
  double apart = gz_dot(gz_sub(center_of(&sides[1]), center_of(&sides[0])), best->direction);
  bool touching = gz_min(along, against) <= c->tolerance && gz_max(along, against) > c->tolerance;
  // A touch against the way that their middles lie may be from within a solid.
  if (touching && (*sense > 0) == (apart > 0)) {
    return GRAZE_OK;
  }
  double votes = 0;
  for (int turn = 0; turn < 2 && fabs(votes) < 0.75; turn++) {
    int side = best->side ^ turn;
    GZ_TRY(sides[side].solid ? vote(c, side, best->direction, &votes) : GRAZE_OK);
  }
  // Else the other body is on the side where its middle is.
  double middle = gz_dot(gz_sub(center_of(&sides[!best->side]), c->point), best->direction);
  middle = best->side ? -middle : middle;
  graze_vec3 d = best->direction;
  double upward = d.z != 0 ? d.z : d.y != 0 ? d.y : d.x;
  *sense = fabs(votes) >= 0.75           ? votes
           : touching                    ? *sense
           : fabs(middle) > c->tolerance ? middle
           : fabs(apart) > c->tolerance  ? apart
           : fabs(*sense) > c->tolerance ? *sense
                                         : upward;
  return GRAZE_OK;
}

/// Float32 rounding of the narrower faces, and double rounding of all.
static double tolerance_for(const chooser *c) {
  double size = 0, magnitude = 0;
  for (size_t i = 0; i < c->faces->count; i++) {
    gz_triangle pair[2];
    triangles_at(c, i, pair);
    double sizes[2];
    for (int side = 0; side < 2; side++) {
      sizes[side] = gz_max_norm(gz_bounds_half(gz_bounds_of_points(pair[side].corners, 3)));
      magnitude = gz_max(magnitude, gz_triangle_magnitude(&pair[side]));
    }
    double from_point = gz_max_norm(gz_sub(c->segments[i].from, c->point));
    size = gz_max(size, gz_min(sizes[0], sizes[1]) + from_point);
  }
  return 0x1p-20 * size + 8 * GZ_NEAREST_ERROR * magnitude;
}

/// Neither body has a face here, so the normal is across both needles if it can be.
static graze_vec3 normal_of_needles(const chooser *c) {
  const gz_contact_side *sides = c->faces->sides;
  graze_vec3 normal = gz_cross(face_at(c, 0, 0).along, face_at(c, 0, 1).along);
  normal = gz_max_norm(normal) > 1e-9 ? normal : gz_sub(center_of(&sides[1]), center_of(&sides[0]));
  return gz_max_norm(normal) > 0 ? gz_normalize(normal) : gz_vec(0, 0, 1);
}

graze_status gz_contact_normal(const gz_contact_faces *faces, const graze_segment *segments,
                               graze_vec3 point, graze_vec3 *normal) {
  chooser c = {.faces = faces, .segments = segments, .point = point};
  gz_face known[SAMPLED_PAIRS][2];
  if (faces->count <= SAMPLED_PAIRS) {
    for (size_t i = 0; i < faces->count; i++) {
      faces_at(&c, i, known[i]);
    }
    c.known = known;
  }
  c.tolerance = tolerance_for(&c);
  list_face_normals(&c, 0);
  list_face_normals(&c, 1);
  if (c.count == 0) {
    add_candidate(&c, normal_of_needles(&c), 0, 0);
  }
  measure(&c, 0);
  const candidate *best = best_candidate(&c);
  if (best->segments.high - best->segments.low > c.tolerance) {
    int first = c.count;
    add_ring_normal(&c, best->side);
    measure(&c, first);
    graze_vec3 guide = best_candidate(&c)->direction;
    c.count = first;
    add_mean_normals(&c, guide);
    measure(&c, first);
    best = best_candidate(&c);
  }
  double sense;
  GZ_TRY(sense_of(&c, best, &sense));
  // Adding zero turns -0 into 0.
  *normal = gz_add(gz_scale(best->direction, sense < 0 ? -1 : 1), gz_vec(0, 0, 0));
  return GRAZE_OK;
}
