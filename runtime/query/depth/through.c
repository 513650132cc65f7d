// A body that passes through another crosses its surface where both are thin. So the search starts
// from each pair of triangles that meet, and climbs in each solid's depth without leaving the
// other.
#include "query/depth/through.h"

#include "geometry/segment.h"
#include "query/depth/depth.h"
#include "query/inside.h"
#include "query/round/elements.h"
#include "query/round/outside.h"
#include "query/solid/convex.h"

/// A climb that gains less than this has been stopped by the other shape's surface.
static const double LEAST_GAIN = 1 + 0x1p-6;
/// Such a climb ends anywhere near its peak. Where its strides gain between these two, as in a
/// slender taper, it is finished to the PRECISION, a share of its depth. Otherwise the answer would
/// flicker with where it happened to end.
static const double SURE_GAIN = 1.05, DOUBTFUL_GAIN = 1.3, PRECISION = 0x1p-14;
/// Strides from a true middle gain less than this, which is a taper of about a degree.
static const double LEVEL_GAIN = 1 + 0x1p-7;
/// Two climbs that start within this share of their depth from each other are one.
static const double SAME_START = 0.5;
/// A body that is over this many times the drawn meshes' sag crosses them much as the true shapes.
static const double SAGS_PER_SIZE = 16;
/// The cosine between a plate's side, which may be bevelled, and its face.
static const double STEEPEST_SIDE = 0.9;

enum {
  HALVINGS = 6, ///< of a move that overshoots
  REMEMBERED = 32,
};

/// One of two triangles that meet, seen from where they do.
typedef struct crossed_face {
  graze_vec3 point, normal; ///< on the true surface; the normal is zero if there is no telling
  bool is_sheet;
  double chords[2]; ///< to the body's next face, against the normal and along it; or infinite
} crossed_face;

/// How far into a body a climb gets.
typedef enum reach {
  NO_MIDDLE,
  LESSER_MIDDLE, ///< a sheet, or a tip that is spared: two of these are not through each other
  FULL_MIDDLE,
} reach;

typedef struct through_search {
  gz_context *context;
  const gz_instance *bodies[2];
  gz_fill fills[2];
  gz_closure *closures[2];
  gz_boundary boundaries[2]; ///< as drawn, where that is near enough until a climb is finished
  gz_boundary true_boundaries[2];
  gz_round_solid rounds[2];
  /// The last starts in each body, and where they led. Most crossed faces have a
  /// neighbour with nearly the same start.
  struct {
    graze_vec3 start;
    reach reached;
  } climbs[2][REMEMBERED];
  size_t climb_counts[2];
  struct {
    uint64_t key;
    graze_vec3 point;
  } crossings[REMEMBERED]; ///< the last ones of round parts
  size_t crossing_count;
  double noise, longest; ///< the chord
  bool spares_tips;
} through_search;

static graze_status begin(gz_context *context, const gz_instance *a, const gz_instance *b,
                          double depth, through_search *t) {
  *t = (through_search){context,
                        {a, b},
                        {a->solid, b->solid},
                        .noise = gz_depth_noise(a, b) +
                                 (gz_either_is_round(a, b) ? gz_round_error(a, b) : 0),
                        .longest = GZ_CHORDS_PER_DEPTH * depth};
  GZ_TRY(gz_filled_closure(a, &t->closures[0]));
  return gz_filled_closure(b, &t->closures[1]);
}

static double shorter_chord(const crossed_face *s) {
  return s->is_sheet ? 0 : gz_min(s->chords[0], s->chords[1]);
}

/// How far a ray goes in a body before it meets a face, or infinity beyond the longest chord.
static graze_status cast(const through_search *t, int side, graze_vec3 start, graze_vec3 direction,
                         double *distance) {
  graze_tree_hit hit;
  GZ_TRY(gz_raycast_faces(t->bodies[side], start, direction, t->longest, &hit));
  *distance = hit.distance;
  return GRAZE_OK;
}

/// `point` is where the face meets the other.
static graze_status measure_face(const through_search *t, int side, uint32_t id, graze_vec3 point,
                                 crossed_face *face) {
  gz_element element;
  gz_place_element(&element, t->bodies[side], id);
  if (element.part) {
    gz_round_foot foot = gz_round_foot_of(&element.placed, point);
    *face = (crossed_face){foot.point, .normal = foot.normal};
  } else {
    gz_convex whole = gz_convex_of(&element.piece.triangle);
    gz_face flat = gz_face_of(&element.piece.triangle);
    // Off the triangle's edge, a ray does not graze its neighbour.
    *face = (crossed_face){gz_lerp(point, gz_convex_center(&whole), 0x1p-20),
                           .normal = gz_scale(flat.normal, flat.width > 0)};
  }
  face->is_sheet = gz_is_sheet(t->closures[side], t->fills[side], id);
  for (int way = 0; way < 2; way++) {
    graze_vec3 direction = gz_scale(face->normal, way ? 1 : -1);
    graze_vec3 start = gz_add(face->point, gz_scale(direction, 4 * t->noise));
    face->chords[way] = INFINITY;
    GZ_TRY(face->is_sheet || gz_max_norm(direction) == 0
               ? GRAZE_OK
               : cast(t, side, start, direction, &face->chords[way]));
  }
  return GRAZE_OK;
}

/// As cast, but infinity unless the ray meets its face nearly square.
static graze_status cast_square(const through_search *t, int side, graze_vec3 start,
                                graze_vec3 direction, double *distance) {
  graze_tree_hit hit;
  GZ_TRY(gz_raycast_faces(t->bodies[side], start, direction, t->longest, &hit));
  bool square = hit.distance < INFINITY && fabs(gz_dot(hit.normal, direction)) > STEEPEST_SIDE;
  *distance = square ? hit.distance : INFINITY;
  return GRAZE_OK;
}

/// A plate that lies flat in a wall crosses it only by its narrow sides, behind which it is long.
/// So a chord gives way to a shorter one across the body, along the `other` face's normal. One that
/// only cuts a corner ends on a slanted face, and doesn't count.
static graze_status measure_across(const through_search *t, int side, const crossed_face *other,
                                   crossed_face *face) {
  if (fabs(gz_dot(face->normal, other->normal)) > STEEPEST_SIDE ||
      gz_max_norm(other->normal) == 0) {
    return GRAZE_OK;
  }
  for (int way = 0; way < 2; way++) {
    double inset = gz_min(face->chords[way], t->longest) / 2, up, down = INFINITY;
    graze_vec3 start = gz_add(face->point, gz_scale(face->normal, way ? inset : -inset));
    GZ_TRY(cast_square(t, side, start, other->normal, &up));
    GZ_TRY(up < face->chords[way] ? cast_square(t, side, start, gz_scale(other->normal, -1), &down)
                                  : GRAZE_OK);
    face->chords[way] = gz_min(face->chords[way], up + down <= t->longest ? up + down : INFINITY);
  }
  return GRAZE_OK;
}

static graze_vec3 crossing_point(const through_search *t, uint64_t key) {
  graze_triangle_pair ids = gz_pair_of_key(key);
  gz_triangle on_a = gz_world_face(t->bodies[0], ids.a), on_b = gz_world_face(t->bodies[1], ids.b);
  graze_segment segment = gz_common_segment(&on_a, &on_b);
  return gz_lerp(segment.from, segment.to, 0.5);
}

/// Moves a point to where the true surfaces cross, if the drawn triangles don't show that. It may
/// end anywhere along the crossing, which is no matter for one that is so small.
static graze_status move_to_true_crossing(const through_search *t, graze_triangle_pair ids,
                                          graze_vec3 *point) {
  gz_triangle on_a = gz_world_face(t->bodies[0], ids.a), on_b = gz_world_face(t->bodies[1], ids.b);
  double size = gz_smaller_size(t->bodies[0], t->bodies[1]);
  double sags = t->bodies[0]->tree->mesh->sag + t->bodies[1]->tree->mesh->sag;
  if (size > SAGS_PER_SIZE * sags && gz_triangles_intersect(&on_a, &on_b)) {
    return GRAZE_OK;
  }
  gz_element a, b;
  gz_place_element(&a, t->bodies[0], ids.a);
  gz_place_element(&b, t->bodies[1], ids.b);
  gz_round_tolerance tolerance = gz_tolerance_of(&a.piece, &b.piece, size, 0);
  tolerance.touch = tolerance.loose;
  gz_piece_gap common;
  GZ_TRY(gz_pieces_common_point(&a.piece, &b.piece, tolerance, point, &common));
  *point = b.part ? common.on_a : common.on_b;
  return GRAZE_OK;
}

/// A round part's triangles are far finer than anything about it, so a few of their crossings do.
static bool is_much_like_another(through_search *t, uint64_t key, graze_vec3 point) {
  const gz_instance *a = t->bodies[0], *b = t->bodies[1];
  if (!gz_is_round_pair(a, b, gz_pair_of_key(key))) {
    return false;
  }
  double spacing = gz_min(gz_least_radius(a, b), gz_smaller_size(a, b)) / 2;
  for (size_t i = 0; i < t->crossing_count && i < REMEMBERED; i++) {
    if (gz_norm(gz_sub(t->crossings[i].point, point)) < spacing &&
        gz_same_elements(a, b, t->crossings[i].key, key)) {
      return true;
    }
  }
  size_t at = t->crossing_count++ % REMEMBERED;
  t->crossings[at].key = key;
  t->crossings[at].point = point;
  return false;
}

/// `thin` is false if either body is thick there, or the pair adds nothing. A buried face only
/// makes a chord shorter, which is safe.
static graze_status measure_faces(through_search *t, uint64_t key, crossed_face faces[2],
                                  bool *thin) {
  uint32_t ids[2] = {gz_pair_of_key(key).a, gz_pair_of_key(key).b};
  graze_vec3 point = crossing_point(t, key);
  *thin = !is_much_like_another(t, key, point);
  GZ_TRY(*thin && gz_is_round_pair(t->bodies[0], t->bodies[1], gz_pair_of_key(key))
             ? move_to_true_crossing(t, gz_pair_of_key(key), &point)
             : GRAZE_OK);
  if (!*thin) {
    return GRAZE_OK;
  }
  for (int side = 0; side < 2; side++) {
    GZ_TRY(measure_face(t, side, ids[side], point, &faces[side]));
  }
  int longer = shorter_chord(&faces[1]) > shorter_chord(&faces[0]);
  *thin = shorter_chord(&faces[!longer]) < INFINITY && !faces[longer].is_sheet;
  GZ_TRY(*thin ? measure_across(t, longer, &faces[!longer], &faces[longer]) : GRAZE_OK);
  *thin = *thin && shorter_chord(&faces[longer]) < INFINITY;
  return GRAZE_OK;
}

/// Lists in context->hits, sorted, the faces that meet, caps among them.
static graze_status list_faces_met(gz_context *context, const gz_instance *a,
                                   const gz_instance *b) {
  GZ_TRY(gz_list_pairs_met(context, a, b));
  gz_cap_pairs caps;
  GZ_TRY(gz_cap_pairs_of(a, b, &caps));
  for (int i = 0; i < caps.count; i++) {
    size_t at = context->hits.count;
    GZ_TRY(gz_collide(context, caps.items[i].a, caps.items[i].b, GRAZE_DETAIL_ALL));
    for (; at < context->hits.count; at++) {
      context->hits.items[at] += caps.items[i].first;
    }
  }
  return caps.count > 0 ? gz_sort_unique(&context->hits, &context->spare) : GRAZE_OK;
}

graze_status gz_is_too_thick_to_pass(const gz_instance *a, const gz_instance *b, double depth,
                                     bool *thick) {
  // A ray starts a little within its face, and so falls short of the chord.
  double longest = 1.001 * GZ_CHORDS_PER_DEPTH * depth + 8 * gz_depth_noise(a, b);
  *thick = false;
  for (int side = 0; side < 2 && !*thick && !gz_either_is_round(a, b); side++) {
    double chord;
    GZ_TRY(gz_least_chord(side ? b : a, &chord));
    *thick = chord > longest;
  }
  return GRAZE_OK;
}

/// A piece that is wholly within a solid crosses no face. So the solid's chord is taken through a
/// point of the piece, from the nearest face.
static graze_status measure_from_within(through_search *t, double *least) {
  gz_inside inside;
  GZ_TRY(gz_find_inside(t->context, t->bodies[0], t->bodies[1], &inside));
  *least = 0;
  int outer = inside.found && inside.a_is_inner;
  if (!inside.found || !t->fills[outer]) {
    return GRAZE_OK;
  }
  gz_boundary *solid = &t->true_boundaries[outer];
  GZ_TRY(gz_true_boundary_of(t->bodies[outer], &t->rounds[outer], solid));
  gz_depth_sample here = gz_sample_depth(solid, inside.point);
  double ahead = 0;
  GZ_TRY(here.depth > t->noise ? cast(t, outer, here.point, here.uphill, &ahead) : GRAZE_OK);
  *least = ahead > 0 ? (here.depth + ahead) / GZ_CHORDS_PER_DEPTH : 0;
  return GRAZE_OK;
}

graze_status gz_least_through_depth(gz_context *context, const gz_instance *a, const gz_instance *b,
                                    double useful, double *least) {
  bool thick;
  GZ_TRY(gz_is_too_thick_to_pass(a, b, useful, &thick));
  if (thick) {
    *least = INFINITY;
    return GRAZE_OK;
  }
  through_search t;
  GZ_TRY(begin(context, a, b, useful, &t));
  GZ_TRY(list_faces_met(context, a, b));
  if (context->hits.count == 0) {
    return measure_from_within(&t, least);
  }
  *least = INFINITY;
  for (size_t i = 0; i < context->hits.count; i++) {
    crossed_face faces[2];
    bool thin;
    GZ_TRY(measure_faces(&t, context->hits.items[i], faces, &thin));
    if (thin) {
      t.longest = gz_max(shorter_chord(&faces[0]), shorter_chord(&faces[1]));
      *least = t.longest / GZ_CHORDS_PER_DEPTH;
    }
    GZ_TRY(gz_check_interrupt());
  }
  return GRAZE_OK;
}

/// Moves a point into the other body if it is not there, and keeps it if it is the deepest so far.
static graze_status try_point(const through_search *t, int side, graze_vec3 *point,
                              gz_depth_sample *best) {
  gz_depth_sample sample;
  GZ_TRY(gz_sample_overlap(t->context, &t->boundaries[side], t->bodies[!side], *point, &sample));
  *point = sample.point;
  *best = sample.depth > best->depth ? sample : *best;
  return GRAZE_OK;
}

/// Tries a move. If the other body turns it aside, goes on that way until it has come as far.
static graze_status try_move(const through_search *t, int side, gz_depth_sample from,
                             graze_vec3 move, gz_depth_sample *best) {
  graze_vec3 point = gz_add(from.point, move);
  GZ_TRY(try_point(t, side, &point, best));
  graze_vec3 aside = gz_sub(point, from.point), heading = gz_normalize(move);
  double share = gz_dot(aside, heading) / gz_norm(move);
  // Below this share it is rounding that points the way.
  for (int i = 0; i < HALVINGS && share > 0x1p-20; i++) {
    point = gz_add(from.point, gz_scale(aside, 1 / (share * (1 << i))));
    GZ_TRY(try_point(t, side, &point, best));
    if (best->depth > LEAST_GAIN * from.depth + t->noise && gz_equal(best->point, point)) {
      break;
    }
  }
  return GRAZE_OK;
}

/// Whether the depth goes on rising from near a middle, as it does along a point or a blade's edge.
static bool is_in_taper(const gz_boundary *solid, gz_depth_sample here) {
  double noise = PRECISION * here.depth;
  gz_depth_sample next = gz_stride(solid, here, 0, noise);
  return gz_stride(solid, next, 0, noise).depth > LEVEL_GAIN * next.depth;
}

/// Each round deepens the point by a share, so the climb ends.
static graze_status climb_to_middle(const through_search *t, int side, gz_depth_sample here,
                                    reach *reached) {
  const gz_boundary *solid = &t->boundaries[side];
  double gain = INFINITY;
  bool reaches = false;
  for (double before = t->noise; !reaches && here.depth > LEAST_GAIN * before;) {
    gz_depth_sample from = here;
    gz_depth_sample next = gz_stride(solid, here, SURE_GAIN * here.depth, here.depth / 64);
    before = here.depth;
    gain = gz_min(gain, next.depth / here.depth);
    reaches = gain <= SURE_GAIN;
    double ahead = reaches ? 0 : gz_boundary_ray(solid, from.point, from.uphill, INFINITY);
    GZ_TRY(ahead > from.depth && ahead < INFINITY
               ? try_move(t, side, from, gz_scale(from.uphill, (ahead - from.depth) / 2), &here)
               : GRAZE_OK);
    GZ_TRY(!reaches && here.depth < next.depth
               ? try_move(t, side, from, gz_sub(next.point, from.point), &here)
               : GRAZE_OK);
    GZ_TRY(gz_check_interrupt());
  }
  // A round part gives few starts, and only one where its drawn triangles miss.
  bool has_few_starts = gz_round_parts_of(t->bodies[!side]) && gain < INFINITY;
  if (!reaches && (gain < DOUBTFUL_GAIN || has_few_starts)) {
    solid = &t->true_boundaries[side];
    here = gz_sample_depth(solid, here.point);
    GZ_TRY(gz_climb_overlap(t->context, solid, t->bodies[!side], PRECISION * here.depth, &here));
    double most = GZ_MIDDLE_GAIN * here.depth;
    reaches = gz_stride(solid, here, most, PRECISION * here.depth).depth <= most;
  }
  *reached = !reaches                                     ? NO_MIDDLE
             : t->spares_tips && is_in_taper(solid, here) ? LESSER_MIDDLE
                                                          : FULL_MIDDLE;
  return GRAZE_OK;
}

static graze_status climb_from_face(through_search *t, int side, const crossed_face *s,
                                    reach *reached) {
  *reached = s->is_sheet ? LESSER_MIDDLE : NO_MIDDLE;
  // The rim of a thin disc is farther from its drawn triangles than the disc is thick.
  bool is_fine = shorter_chord(s) < SAGS_PER_SIZE * t->bodies[side]->tree->mesh->sag;
  t->boundaries[side].round = is_fine ? t->true_boundaries[side].round : NULL;
  gz_depth_sample start = {.point = s->point}, best = start;
  for (int way = 0; way < 2 && !s->is_sheet; way++) {
    graze_vec3 move = gz_scale(s->normal, (way ? 1 : -1) * (s->chords[way] / 2 + 2 * t->noise));
    GZ_TRY(s->chords[way] < INFINITY ? try_move(t, side, start, move, &best) : GRAZE_OK);
  }
  if (best.depth == 0) {
    return GRAZE_OK;
  }
  for (size_t i = 0; i < t->climb_counts[side] && i < REMEMBERED; i++) {
    if (gz_norm(gz_sub(t->climbs[side][i].start, best.point)) < SAME_START * best.depth) {
      *reached = t->climbs[side][i].reached;
      return GRAZE_OK;
    }
  }
  GZ_TRY(climb_to_middle(t, side, best, reached));
  size_t at = t->climb_counts[side]++ % REMEMBERED;
  t->climbs[side][at].start = best.point;
  t->climbs[side][at].reached = *reached;
  return GRAZE_OK;
}

/// A piece that is wholly within a solid has its own middle there.
static graze_status climb_from_within(const through_search *t, bool *reaches) {
  gz_inside inside;
  GZ_TRY(gz_find_inside(t->context, t->bodies[0], t->bodies[1], &inside));
  gz_depth_sample best = {0};
  GZ_TRY(inside.found && t->fills[inside.a_is_inner]
             ? try_point(t, inside.a_is_inner, &inside.point, &best)
             : GRAZE_OK);
  reach reached;
  GZ_TRY(climb_to_middle(t, inside.a_is_inner, best, &reached));
  *reaches = reached != NO_MIDDLE;
  return GRAZE_OK;
}

graze_status gz_reaches_both_middles(gz_context *context, const gz_instance *a,
                                     const gz_instance *b, double depth, bool spares_tips,
                                     bool *reaches) {
  through_search t;
  GZ_TRY(begin(context, a, b, depth, &t));
  t.spares_tips = spares_tips;
  *reaches = false;
  for (int side = 0; side < 2; side++) {
    GZ_TRY(t.bodies[side]->solid
               ? gz_true_boundary_of(t.bodies[side], &t.rounds[side], &t.true_boundaries[side])
               : GRAZE_OK);
    t.boundaries[side] = t.true_boundaries[side];
    t.boundaries[side].round = NULL;
    t.fills[side] = t.boundaries[side].has_faces ? t.fills[side] : GZ_FILL_NONE; // pressed flat
  }
  GZ_TRY(list_faces_met(context, a, b));
  GZ_TRY(context->hits.count == 0 ? climb_from_within(&t, reaches) : GRAZE_OK);
  for (size_t i = 0; i < context->hits.count && !*reaches; i++) {
    crossed_face faces[2];
    bool thin;
    GZ_TRY(measure_faces(&t, context->hits.items[i], faces, &thin));
    if (thin) {
      // The thicker one's middle is the likelier to be out of reach.
      int first = shorter_chord(&faces[1]) > shorter_chord(&faces[0]);
      reach thicker, thinner = NO_MIDDLE;
      GZ_TRY(climb_from_face(&t, first, &faces[first], &thicker));
      GZ_TRY(thicker != NO_MIDDLE ? climb_from_face(&t, !first, &faces[!first], &thinner)
                                  : GRAZE_OK);
      *reaches = thinner == FULL_MIDDLE || (thinner == LESSER_MIDDLE && thicker == FULL_MIDDLE);
    }
  }
  return GRAZE_OK;
}
