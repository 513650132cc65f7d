// The point and normal of a contact of a round part. Its drawn triangles give a first guess, which
// is moved onto the true surfaces. The normal is the direction of the gap that opens when the part
// is eroded.
#include "contact/manifold.h"
#include "query/round/elements.h"

enum {
  BISECTIONS = 40, ///< to 10⁻¹² of the length
  NEWTON_STEPS = 6,
};

/// A contact no deeper than this share of the radius is a touch, which may be along a line or a
/// face.
static const double FLUSH = 0x1p-16;

typedef struct scene {
  const gz_contact_faces *faces;
  gz_transform transforms[2];
  double size;
  int side; ///< that of `own`
  gz_element own;
  gz_key_list partners; ///< for each element that it meets, its first triangle and a pair's index
  gz_key_list spare;
} scene;

static const gz_round_part *part_at(const gz_contact_faces *faces, int side, size_t index) {
  const gz_contact_side *own = &faces->sides[side];
  uint32_t triangle = side ? faces->pairs[index].b : faces->pairs[index].a;
  return own->mesh->round && !own->triangles ? gz_round_part_of(own->mesh->round, triangle) : NULL;
}

static void place(const scene *s, int side, size_t index, gz_element *element) {
  const gz_round_part *part = part_at(s->faces, side, index);
  if (part) {
    gz_place_part(element, part, &s->transforms[side]);
    return;
  }
  gz_triangle pair[2];
  s->faces->triangles(s->faces->context, index, &pair[0], &pair[1]);
  gz_set_flat_piece(&element->piece, pair[side]);
  element->part = NULL;
  element->triangle = side ? s->faces->pairs[index].b : s->faces->pairs[index].a;
}

static scene scene_of(const gz_contact_faces *faces) {
  const gz_contact_side *sides = faces->sides;
  return (scene){faces,
                 {gz_transform_of(sides[0].pose), gz_transform_of(sides[1].pose)},
                 gz_smaller_mesh_size(sides[0].mesh, sides[1].mesh),
                 .side = 0};
}

graze_status gz_mend_round_segments(const gz_contact_faces *faces, graze_segment *segments) {
  scene s = scene_of(faces);
  for (size_t i = 0; i < faces->count; i++) {
    gz_triangle drawn[2];
    faces->triangles(faces->context, i, &drawn[0], &drawn[1]);
    if ((part_at(faces, 0, i) || part_at(faces, 1, i)) &&
        gz_equal(segments[i].from, segments[i].to) &&
        !gz_triangles_intersect(&drawn[0], &drawn[1])) {
      gz_element a, b;
      place(&s, 0, i, &a);
      place(&s, 1, i, &b);
      gz_piece_gap gap;
      GZ_TRY(gz_pieces_common_point(&a.piece, &b.piece,
                                    gz_tolerance_of(&a.piece, &b.piece, s.size, 0),
                                    &segments[i].from, &gap));
      segments[i].from = segments[i].to = b.part ? gap.on_a : gap.on_b;
    }
  }
  return GRAZE_OK;
}

static graze_status take_side(scene *s, int side, size_t chosen) {
  s->side = side;
  place(s, side, chosen, &s->own);
  gz_key_list *partners = &s->partners;
  partners->count = 0;
  for (size_t i = 0; i < s->faces->count; i++) {
    const gz_round_part *part = part_at(s->faces, !side, i);
    uint32_t triangle = side ? s->faces->pairs[i].a : s->faces->pairs[i].b;
    if (part_at(s->faces, side, i) == s->own.part) {
      GZ_TRY(GZ_PUSH(partners, gz_pair_key(part ? part->first_triangle : triangle, (uint32_t)i)));
    }
  }
  GZ_TRY(gz_sort_unique(partners, &s->spare));
  size_t kept = 1;
  for (size_t i = 1; i < partners->count; i++) {
    partners->items[kept] = partners->items[i];
    kept += partners->items[i] >> 32 != partners->items[kept - 1] >> 32;
  }
  partners->count = kept;
  return GRAZE_OK;
}

static void place_partner(const scene *s, size_t number, gz_element *partner) {
  place(s, !s->side, (uint32_t)s->partners.items[number], partner);
}

static gz_round_tolerance tolerance_with(const scene *s, const gz_element *partner) {
  return gz_tolerance_of(&s->own.piece, &partner->piece, s->size, 0);
}

typedef struct opening {
  bool found;
  gz_piece_gap gap; ///< from the eroded part to its nearest partner
  size_t partner;
  double depth; ///< the erosion less the gap
} opening;

/// A negative depth makes the part larger.
static graze_status open_by(const scene *s, double depth, opening *result) {
  gz_round eroded = gz_round_eroded(&s->own.placed, depth);
  gz_piece own = {.round = &eroded};
  *result = (opening){.found = true, .gap.distance = INFINITY};
  for (size_t i = 0; i < 2 * s->partners.count && result->found; i++) {
    gz_element partner;
    place_partner(s, i % s->partners.count, &partner);
    gz_round_tolerance tolerance = tolerance_with(s, &partner);
    // The first pass only looks for a touch.
    bool measuring = i >= s->partners.count, near = true;
    double limit = measuring ? result->gap.distance : 0;
    GZ_TRY(limit < INFINITY ? gz_pieces_within(&own, &partner.piece, tolerance, limit, &near)
                            : GRAZE_OK);
    result->found = measuring || !near;
    gz_piece_gap gap = {.distance = INFINITY};
    GZ_TRY(measuring && near ? gz_pieces_distance(&own, &partner.piece, tolerance, &gap)
                             : GRAZE_OK);
    if (gap.distance < result->gap.distance) {
      *result = (opening){true, gap, i - s->partners.count, fabs(depth) - gap.distance};
    }
  }
  return GRAZE_OK;
}

static graze_status find_opening(const scene *s, opening *result) {
  const gz_round *round = &s->own.placed;
  double inradius = gz_round_inradius(round);
  result->found = false;
  bool may_dilate = !s->faces->sides[s->side].solid;
  // Its core gives the same direction as any erosion would.
  GZ_TRY(gz_piece_margin(&s->own.piece) > 0 && !may_dilate ? open_by(s, inradius, result)
                                                           : GRAZE_OK);
  for (int shift = -16; shift < 0 && !result->found; shift++) {
    double depth = ldexp(inradius, shift);
    GZ_TRY(open_by(s, depth, result));
    bool has_room = round->kind != GZ_TORUS || round->radius + depth < round->ring_radius;
    GZ_TRY(!result->found && may_dilate && has_room ? open_by(s, -depth, result) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static double distance_from(const gz_element *element, graze_vec3 point) {
  return element->part ? gz_norm(gz_sub(gz_piece_settle(&element->piece, point), point))
                       : gz_nearest_point_triangle(point, &element->piece.triangle).distance;
}

/// The partner nearest to a point, and the farther of its distance and the part's.
static double distance_from_both(const scene *s, graze_vec3 point, size_t *nearest) {
  double least = INFINITY;
  for (size_t i = 0; i < s->partners.count; i++) {
    gz_element partner;
    place_partner(s, i, &partner);
    double distance = distance_from(&partner, point);
    *nearest = distance < least ? i : *nearest;
    least = gz_min(least, distance);
  }
  return gz_max(least, distance_from(&s->own, point));
}

/// Moves a point of a touch to the middle of the touch's extent along a direction.
static graze_vec3 centered(const scene *s, graze_vec3 point, graze_vec3 direction,
                           double tolerance) {
  double longest = 2 * gz_round_bounding_radius(&s->own.placed), ends[2] = {0, 0};
  double shortest = 0x1p-7 * gz_min(s->own.placed.radius, s->size);
  size_t unused = 0;
  for (int end = 0; end < 2; end++) {
    graze_vec3 way = gz_scale(direction, end ? -1 : 1);
    bool extends =
        distance_from_both(s, gz_add(point, gz_scale(way, shortest)), &unused) <= tolerance;
    double high = longest;
    for (int i = 0; extends && i < BISECTIONS; i++) {
      double middle = (ends[end] + high) / 2;
      bool touches =
          distance_from_both(s, gz_add(point, gz_scale(way, middle)), &unused) <= tolerance;
      *(touches ? &ends[end] : &high) = middle;
    }
  }
  graze_vec3 middle = gz_add(point, gz_scale(direction, (ends[0] - ends[1]) / 2));
  return fabs(ends[0] - ends[1]) > tolerance && distance_from_both(s, middle, &unused) <= tolerance
             ? middle
             : point;
}

/// Newton's method for a point of both surfaces: the nearest that is on both tangent planes.
static graze_vec3 onto_both(const gz_element *own, const gz_element *partner, graze_vec3 point) {
  gz_round_foot other = {.point = partner->piece.triangle.corners[0]};
  other.normal = partner->part ? other.normal : gz_face_of(&partner->piece.triangle).normal;
  for (int i = 0; i < NEWTON_STEPS; i++) {
    gz_round_foot foot = gz_round_foot_of(&own->placed, point);
    other = partner->part ? gz_round_foot_of(&partner->placed, point) : other;
    double first = gz_dot(gz_sub(foot.point, point), foot.normal);
    double second = gz_dot(gz_sub(other.point, point), other.normal);
    double cosine = gz_dot(foot.normal, other.normal), sine_squared = 1 - cosine * cosine;
    if (sine_squared < 0x1p-20) {
      break;
    }
    point = gz_add(point, gz_add(gz_scale(foot.normal, (first - cosine * second) / sine_squared),
                                 gz_scale(other.normal, (second - cosine * first) / sine_squared)));
  }
  return point;
}

static graze_status find_point(const scene *s, const opening *open, gz_manifold *manifold) {
  const gz_round *round = &s->own.placed;
  bool flush = open->found && open->depth <= FLUSH * gz_round_inradius(round);
  size_t number = 0;
  double off = distance_from_both(s, manifold->point, &number);
  gz_element partner;
  place_partner(s, number, &partner);
  gz_round_tolerance tolerance = tolerance_with(s, &partner);
  if (!flush && off > tolerance.touch) {
    graze_vec3 point = onto_both(&s->own, &partner, manifold->point);
    if (distance_from_both(s, point, &(size_t){0}) <= tolerance.touch) {
      manifold->point = point;
      return GRAZE_OK;
    }
  }
  bool touches = !flush;
  GZ_TRY(touches ? gz_pieces_within(&s->own.piece, &partner.piece, tolerance, 0, &touches)
                 : GRAZE_OK);
  place_partner(s, open->found && !touches ? open->partner : number, &partner);
  if (off > tolerance.touch) {
    gz_piece_gap gap;
    GZ_TRY(
        gz_pieces_common_point(&s->own.piece, &partner.piece, tolerance, &manifold->point, &gap));
    manifold->point = gap.on_b;
  }
  if (flush && !gz_round_is_sphere(round)) {
    // A line of contact runs along the axis, as seen in the tangent plane.
    graze_vec3 across = gz_cross(manifold->normal, gz_normalize(round->axes[2]));
    across = gz_length(across) > 0x1p-10 ? across : gz_cross(manifold->normal, round->axes[0]);
    across = gz_normalize(across);
    graze_vec3 along = gz_cross(across, manifold->normal);
    for (int i = 0; i < 3; i++) {
      manifold->point = centered(s, manifold->point, i % 2 ? across : along, tolerance.loose);
    }
  }
  return GRAZE_OK;
}

void gz_lift_to_round(gz_surface_point *anchor, const graze_mesh *mesh,
                      const gz_transform *transform, graze_vec3 point) {
  anchor->offset = gz_vec(0, 0, 0);
  anchor->offset = gz_sub(gz_untransform_point(transform, point), gz_rest_point(mesh, anchor));
}

static void anchor_point(const scene *s, gz_manifold *manifold) {
  size_t number = 0;
  distance_from_both(s, manifold->point, &number);
  gz_element partner;
  place_partner(s, number, &partner);
  for (int side = 0; side < 2; side++) {
    gz_surface_point *anchor = side ? &manifold->on_b : &manifold->on_a;
    if (side == s->side || partner.part) {
      gz_lift_to_round(anchor, s->faces->sides[side].mesh, &s->transforms[side], manifold->point);
    } else {
      anchor->triangle = partner.triangle;
      gz_corner_weights(&partner.piece.triangle, manifold->point, anchor->weights);
    }
  }
}

/// The lower is eroded first: a solid with a core, or else the thinner, which may be within the
/// other.
static double rank_of(const gz_contact_faces *faces, int side, size_t index) {
  const gz_round_part *part = part_at(faces, side, index);
  bool has_core =
      part && faces->sides[side].solid && gz_piece_margin(&(gz_piece){.round = &part->round}) > 0;
  return has_core ? -1 / part->round.radius : part ? gz_round_inradius(&part->round) : INFINITY;
}

/// Across so thin a gap, the normal of a face that it ends within is surer than the gap's own way.
static graze_vec3 direction_of(const scene *s, const opening *open) {
  gz_element partner;
  place_partner(s, open->partner, &partner);
  if (partner.part) {
    return open->gap.direction;
  }
  gz_face face = gz_face_of(&partner.piece.triangle);
  double height = gz_dot(gz_sub(face.triangle.corners[0], open->gap.on_a), face.normal);
  bool within =
      height != 0 && gz_nearest_point_face(open->gap.on_a, &face).distance == fabs(height);
  return within ? gz_scale(face.normal, height < 0 ? -1 : 1) : open->gap.direction;
}

/// Whether what is left of the part is past the other's surface. For a triangle the drawn normal
/// tells, with which the gap's has this `cosine`.
static bool is_past(const scene *s, const opening *open, double cosine) {
  gz_element partner;
  place_partner(s, open->partner, &partner);
  const gz_contact_side *sides = s->faces->sides;
  if (partner.part && sides[s->side].solid) {
    return sides[!s->side].solid && gz_round_height(&partner.placed, open->gap.on_a) < 0;
  }
  return cosine < -0.5 && open->depth > FLUSH * s->own.placed.radius;
}

static graze_status refine(scene *s, size_t chosen, gz_manifold *manifold) {
  int first = rank_of(s->faces, 1, chosen) < rank_of(s->faces, 0, chosen);
  opening open = {0};
  for (int turn = 0; turn < 2 && !open.found && part_at(s->faces, first ^ turn, chosen); turn++) {
    GZ_TRY(take_side(s, first ^ turn, chosen));
    GZ_TRY(find_opening(s, &open));
  }
  if (open.found) {
    graze_vec3 normal = gz_scale(direction_of(s, &open), s->side ? -1 : 1);
    bool past = is_past(s, &open, gz_dot(normal, manifold->normal));
    // Adding zero turns -0 into 0.
    manifold->normal = gz_add(gz_scale(normal, past ? -1 : 1), gz_vec(0, 0, 0));
  }
  GZ_TRY(find_point(s, &open, manifold));
  anchor_point(s, manifold);
  return GRAZE_OK;
}

graze_status gz_refine_round_manifold(const gz_contact_faces *faces, size_t chosen,
                                      gz_manifold *manifold) {
  if (!part_at(faces, 0, chosen) && !part_at(faces, 1, chosen)) {
    return GRAZE_OK;
  }
  scene s = scene_of(faces);
  graze_status status = refine(&s, chosen, manifold);
  gz_free(s.partners.items);
  gz_free(s.spare.items);
  return status;
}
