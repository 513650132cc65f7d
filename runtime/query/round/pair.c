#include "query/round/pair.h"

#include "geometry/segment.h"

/// The usual tolerance, as a share of the radius. Twice this is within a sweep's.
static const double TOUCH = 0x1p-25;

/// The share of the touch tolerance to which a distance between hulls is sought.
static const double HULL_PRECISION = 0x1p-14;

static double magnitude_of(const gz_piece *piece) {
  const gz_round *round = piece->round;
  return round ? gz_max_norm(round->center) +
                     (round->radius + round->half_height + round->ring_radius) * round->most_stretch
               : gz_triangle_magnitude(&piece->triangle);
}

static double radius_of(const gz_piece *piece) {
  return piece->round ? piece->round->radius * piece->round->least_stretch : INFINITY;
}

gz_round_tolerance gz_tolerance_of(const gz_piece *a, const gz_piece *b, double size,
                                   double noise) {
  double radius = gz_min(gz_min(radius_of(a), radius_of(b)), size);
  noise += GZ_NEAREST_ERROR * (magnitude_of(a) + magnitude_of(b)) + 0x1p-1000;
  return (gz_round_tolerance){noise, TOUCH * radius + 4 * noise,
                              GZ_LOOSE_SHARE * radius + 4 * noise};
}

gz_piece_gap gz_settle_separation(const gz_piece *const pieces[2], const gz_separation *hulls,
                                  double errors[2]) {
  gz_piece_gap gap = {.on_a = gz_piece_settle(pieces[0], hulls->on_a),
                      .on_b = gz_piece_settle(pieces[1], hulls->on_b),
                      .direction = hulls->direction};
  gap.distance = gz_norm(gz_sub(gap.on_b, gap.on_a));
  errors[0] = gz_norm(gz_sub(gap.on_a, hulls->on_a));
  errors[1] = gz_norm(gz_sub(gap.on_b, hulls->on_b));
  return gap;
}

int gz_split_worse(const gz_piece *const pieces[2], const double errors[2], double tolerance,
                   gz_piece parts[GZ_MAX_SPLIT], int *side) {
  // The sags end the search whatever rounding does to the errors.
  double worth[2] = {gz_min(errors[0], gz_piece_sag(pieces[0])),
                     gz_min(errors[1], gz_piece_sag(pieces[1]))};
  *side = worth[1] > worth[0];
  return worth[*side] > tolerance / 4 ? gz_piece_split(pieces[*side], errors[*side], parts) : 0;
}

void gz_order_by_rank(const double *ranks, int count, int order[GZ_MAX_SPLIT]) {
  for (int i = 0; i < count; i++) {
    int at = i;
    for (; at > 0 && ranks[order[at - 1]] > ranks[i]; at--) {
      order[at] = order[at - 1];
    }
    order[at] = i;
  }
}

int gz_outer_side(const gz_piece *const pieces[2]) {
  const gz_round *a = pieces[0]->round, *b = pieces[1]->round;
  return !a || (b && gz_round_bounding_radius(b) > gz_round_bounding_radius(a));
}

double gz_either_nested_gap(const gz_piece *const pieces[2], gz_piece_gap *near) {
  int side = gz_outer_side(pieces);
  const gz_piece *outer = pieces[side], *inner = pieces[!side];
  if (!gz_piece_is_convex(outer)) {
    return -INFINITY;
  }
  graze_vec3 shallowest, points[2];
  double gap = gz_nested_gap(outer->round, inner, &shallowest);
  if (gap > 0 && near) {
    gz_round_foot foot = gz_round_foot_of(outer->round, shallowest);
    points[side] = foot.point;
    points[!side] = inner->round ? gz_piece_settle(inner, foot.point) : shallowest;
    *near = (gz_piece_gap){gz_norm(gz_sub(points[0], points[1])), points[0], points[1],
                           gz_scale(foot.normal, side ? 1 : -1)};
  }
  return gap;
}

typedef enum question {
  WITHIN,
  COMMON_POINT,
  DISTANCE,
} question;

typedef struct pair_search {
  question asked;
  gz_round_tolerance tolerance;
  double level; ///< the distance asked about, but for DISTANCE
  const graze_vec3 *target;
  size_t tests;
  bool found;        ///< they are within the level
  gz_piece_gap best; ///< the nearest two points of the true surfaces, and their distance
  double floor;      ///< the least lower bound of all that has been passed over
  /// Whether a point of the other surface has been seen within and outside each round shape. A
  /// surface is connected, so then it crosses.
  bool seen[2][2];
} pair_search;

static double present_tolerance(const pair_search *s) {
  return s->tests > GZ_PATIENT_TESTS ? s->tolerance.loose : s->tolerance.touch;
}

/// Hulls that are farther apart than this hold nothing of interest.
static double cutoff_of(const pair_search *s) {
  return s->asked == DISTANCE ? s->best.distance - present_tolerance(s)
                              : s->level + s->tolerance.noise;
}

static graze_status separate(pair_search *s, const gz_piece *const pieces[2],
                             gz_separation *hulls) {
  gz_separation_goal goal = {.near = s->level + s->tolerance.touch / 4, .far = cutoff_of(s)};
  if (s->asked == DISTANCE || (s->asked == COMMON_POINT && s->tests == 0)) {
    goal.near = s->tolerance.noise;
    goal.precision = s->tests == 0 ? HULL_PRECISION * s->tolerance.touch : present_tolerance(s) / 8;
  }
  gz_separate(pieces[0], pieces[1], &goal, hulls);
  hulls->lower = s->asked == DISTANCE ? gz_max(hulls->lower, 0) : hulls->lower;
  return ++s->tests % 4096 ? GRAZE_OK : gz_check_interrupt();
}

static void note_side(pair_search *s, const gz_piece *const pieces[2], int side, graze_vec3 point) {
  if (s->asked == WITHIN && pieces[side]->round) {
    s->seen[side][gz_round_height(pieces[side]->round, point) > 0] = true;
    s->found |= s->seen[side][0] && s->seen[side][1];
  }
}

static void note_points(pair_search *s, const gz_piece *const pieces[2], gz_piece_gap gap) {
  s->best = gap.distance < s->best.distance ? gap : s->best;
  s->found |= s->asked != DISTANCE && gap.distance <= s->level + present_tolerance(s);
  note_side(s, pieces, 0, gap.on_b);
  note_side(s, pieces, 1, gap.on_a);
}

/// The lower goes first. Hulls that overlap go by their distance from the target.
static double rank_of(const pair_search *s, const gz_piece *part, const gz_separation *hulls) {
  if (!s->target || hulls->lower > cutoff_of(s)) {
    return gz_max(hulls->lower, 0);
  }
  gz_piece point;
  gz_set_flat_piece(&point, (gz_triangle){{*s->target, *s->target, *s->target}});
  gz_separation toward;
  gz_separate(part, &point, &(gz_separation_goal){s->tolerance.touch, INFINITY, .share = 0x1p-10},
              &toward);
  return toward.upper;
}

static graze_status visit(pair_search *s, const gz_piece *const pieces[2],
                          const gz_separation *hulls) {
  double errors[2] = {0, 0};
  if (hulls->lower <= cutoff_of(s)) {
    note_points(s, pieces, gz_settle_separation(pieces, hulls, errors));
  }
  gz_piece parts[GZ_MAX_SPLIT];
  int side = 0, count = 0;
  if (hulls->lower <= cutoff_of(s) && !s->found) {
    count = gz_split_worse(pieces, errors, present_tolerance(s), parts, &side);
    // What can be neither parted nor cut counts as within.
    s->found = count == 0 && s->asked != DISTANCE;
  }
  if (count == 0) {
    s->floor = gz_min(s->floor, hulls->lower);
    return GRAZE_OK;
  }
  const gz_piece *pair[2] = {pieces[0], pieces[1]};
  gz_separation separations[GZ_MAX_SPLIT];
  double ranks[GZ_MAX_SPLIT];
  int order[GZ_MAX_SPLIT];
  for (int i = 0; i < count; i++) {
    pair[side] = &parts[i];
    GZ_TRY(separate(s, pair, &separations[i]));
    ranks[i] = rank_of(s, &parts[i], &separations[i]);
  }
  gz_order_by_rank(ranks, count, order);
  for (int i = 0; i < count && !s->found; i++) {
    pair[side] = &parts[order[i]];
    GZ_TRY(visit(s, pair, &separations[order[i]]));
  }
  return GRAZE_OK;
}

/// Whether each of two round shapes sticks out of the other, along the line of their centres.
static bool neither_holds(const gz_round *a, const gz_round *b) {
  graze_vec3 between = gz_sub(b->center, a->center);
  double distance = gz_norm(between);
  graze_vec3 onward = distance > 0x1p-1000 ? gz_scale(between, 1 / distance) : a->axes[2];
  graze_vec3 back = gz_scale(onward, -1);
  return distance + gz_round_reach(b, onward) >= gz_round_reach(a, onward) &&
         distance + gz_round_reach(a, back) >= gz_round_reach(b, back);
}

/// For hulls that overlap: whether it settles the search that one is within the other, or is not.
static bool settle_by_nesting(pair_search *s, const gz_piece *const pieces[2]) {
  const gz_piece *a = pieces[0], *b = pieces[1];
  bool convex = s->asked == WITHIN && gz_piece_is_convex(a) && gz_piece_is_convex(b);
  if (convex && a->round && b->round && neither_holds(a->round, b->round)) {
    s->found = true;
    return true;
  }
  gz_piece_gap near;
  double gap = gz_either_nested_gap(pieces, &near);
  if (gap <= s->tolerance.noise) {
    s->found = convex && !(a->round && b->round);
    return s->found;
  }
  note_points(s, pieces, near);
  s->floor = gap > cutoff_of(s) ? gap : s->floor;
  return gap > cutoff_of(s) || s->found;
}

/// A ball that is clear of an even shape's surface, on either side, is its height less its radius
/// away. False for any other pair.
static bool settle_ball(pair_search *s, const gz_piece *const pieces[2]) {
  int side = !(pieces[0]->round && gz_round_is_sphere(pieces[0]->round));
  const gz_round *ball = pieces[side]->round, *other = pieces[!side]->round;
  if (!ball || !other || !gz_round_is_sphere(ball) || !other->even) {
    return false;
  }
  gz_round_foot foot = gz_round_foot_of(other, ball->center);
  double gap = fabs(foot.height) - ball->radius;
  if (gap < -s->tolerance.noise) {
    return false;
  }
  graze_vec3 toward = gz_scale(foot.normal, foot.height < 0 ? 1 : -1), points[2];
  points[side] = gz_add(ball->center, gz_scale(toward, ball->radius));
  points[!side] = foot.point;
  s->best = (gz_piece_gap){gap, points[0], points[1], gz_scale(toward, side ? -1 : 1)};
  s->found = gap <= s->level + s->tolerance.noise;
  return true;
}

static graze_status run(pair_search *s, const gz_piece *a, const gz_piece *b) {
  const gz_piece *const pieces[2] = {a, b};
  s->best.distance = s->floor = INFINITY;
  if (settle_ball(s, pieces)) {
    return GRAZE_OK;
  }
  gz_separation hulls;
  GZ_TRY(separate(s, pieces, &hulls));
  if (hulls.upper <= s->level + s->tolerance.touch && hulls.lower <= s->tolerance.noise &&
      settle_by_nesting(s, pieces)) {
    return GRAZE_OK;
  }
  return visit(s, pieces, &hulls);
}

graze_status gz_pieces_within(const gz_piece *a, const gz_piece *b, gz_round_tolerance tolerance,
                              double distance, bool *within) {
  pair_search s = {.asked = WITHIN, .tolerance = tolerance, .level = distance};
  GZ_TRY(run(&s, a, b));
  *within = s.found;
  return GRAZE_OK;
}

graze_status gz_pieces_common_point(const gz_piece *a, const gz_piece *b,
                                    gz_round_tolerance tolerance, const graze_vec3 *target,
                                    gz_piece_gap *gap) {
  pair_search s = {.asked = COMMON_POINT, .tolerance = tolerance, .target = target};
  GZ_TRY(run(&s, a, b));
  *gap = s.best;
  gap->distance = 0;
  // Surfaces that only come within the tolerance may have no two hulls that meet.
  return s.found ? GRAZE_OK : gz_pieces_distance(a, b, tolerance, gap);
}

graze_status gz_pieces_distance(const gz_piece *a, const gz_piece *b, gz_round_tolerance tolerance,
                                gz_piece_gap *gap) {
  pair_search s = {.asked = DISTANCE, .tolerance = tolerance};
  GZ_TRY(run(&s, a, b));
  *gap = s.best;
  gap->distance = gz_max(gz_min(s.floor, s.best.distance), 0);
  return GRAZE_OK;
}
