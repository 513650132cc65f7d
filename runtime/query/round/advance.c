// Conservative advancement of two pieces. Along a fixed direction, the gap between two sets of
// points that move in straight lines is concave in time; so is the depth of such points within a
// convex shape. Their values at both ends of a stride, less the points' acceleration, thus bound
// the gap throughout. A piece is cut where its hull holds it back more than its surface does.
#include "query/round/moving_element.h"

enum {
  /// A clean hit is followed on, from the tolerance to the rounding, for so many strides.
  POLISHING_STRIDES = 12
};

typedef struct chase {
  const gz_moving_element *const *moving;
  gz_round_tolerance tolerance;
  double distance;
  double margin; ///< beyond the distance; strides keep more than this
  bool polishing;
  size_t tests;
  double first; ///< the earliest touch so far, or infinity
  bool was_cut;
} chase;

/// How two pieces stand at the start of a stride.
typedef struct piece_gap_bounds {
  bool nested;
  double lower, upper; ///< bounds on the distance between the surfaces
  graze_vec3 direction;
  double errors[2];
} piece_gap_bounds;

static double level_of(const chase *c) {
  return c->distance + c->margin;
}

static double tolerance_of(const chase *c) {
  return c->tests > GZ_PATIENT_TESTS ? gz_max(c->tolerance.loose, 2 * c->margin) : 2 * c->margin;
}

static double share_along(const chase *c, const gz_moment *now, const gz_moment *ahead,
                          double stride, graze_vec3 direction) {
  double first = gz_gap_along(&now->pieces[0], &now->pieces[1], direction) - level_of(c);
  if (!(first > 0)) {
    return 0;
  }
  double last = gz_gap_along(&ahead->pieces[0], &ahead->pieces[1], direction) - level_of(c);
  return gz_positive_share(first, last,
                           gz_element_acceleration_along(c->moving[0], direction) +
                               gz_element_acceleration_along(c->moving[1], direction),
                           stride);
}

static double share_within(const chase *c, const gz_moment *now, const gz_moment *ahead,
                           double stride, double gap) {
  int side = gz_outer_side((const gz_piece *[]){&now->pieces[0], &now->pieces[1]});
  graze_vec3 shallowest;
  double last = gz_nested_gap(ahead->pieces[side].round, &ahead->pieces[!side], &shallowest);
  return gz_positive_share(gap - level_of(c), last - level_of(c),
                           gz_acceleration_within(c->moving[side], c->moving[!side]), stride);
}

static void measure(const chase *c, const gz_piece *const pieces[2], piece_gap_bounds *result) {
  gz_separation_goal goal = {c->distance + 1.5 * c->margin, INFINITY, c->margin / 4,
                             c->polishing ? 0x1p-10 : 0x1p-4};
  gz_separation hulls;
  gz_separate(pieces[0], pieces[1], &goal, &hulls);
  *result = (piece_gap_bounds){.lower = hulls.lower, .direction = hulls.direction};
  result->upper = gz_settle_separation(pieces, &hulls, result->errors).distance;
  gz_piece_gap near;
  double gap = hulls.lower <= 0 ? gz_either_nested_gap(pieces, &near) : 0;
  if (gap > 0) {
    result->upper = gz_min(result->upper, near.distance);
    // A loose bound would close in on a touch that isn't there.
    result->nested = gap - level_of(c) > gz_max(c->margin / 4, 0x1p-10 * (near.distance - gap));
    result->lower = result->nested ? gap : result->lower;
  }
}

static graze_status advance(chase *c, const gz_piece *const shapes[2], double at, double horizon);

/// Goes on with each part of one piece, the nearest first.
static graze_status advance_parts(chase *c, const gz_piece *const pieces[2], const gz_piece *parts,
                                  int count, int side, double at) {
  const gz_piece *pair[2] = {pieces[0], pieces[1]};
  double ranks[GZ_MAX_SPLIT];
  for (int i = 0; i < count; i++) {
    gz_separation hulls;
    pair[side] = &parts[i];
    gz_separate(pair[0], pair[1], &(gz_separation_goal){c->margin, INFINITY, c->margin, 0x1p-4},
                &hulls);
    ranks[i] = hulls.upper;
  }
  c->was_cut = true;
  int order[GZ_MAX_SPLIT];
  gz_order_by_rank(ranks, count, order);
  for (int i = 0; i < count && at < c->first; i++) {
    pair[side] = &parts[order[i]];
    GZ_TRY(advance(c, pair, at, 1));
  }
  return GRAZE_OK;
}

/// Whether two whole surfaces are within the distance where a search starts, as when they cross.
static graze_status starts_within(const chase *c, const gz_piece *const pieces[2], bool *within) {
  *within = false;
  return c->was_cut ? GRAZE_OK
                    : gz_pieces_within(pieces[0], pieces[1], c->tolerance, c->distance, within);
}

/// The share of a stride that is clear, or 0 once the pieces have touched or been cut.
static graze_status find_share(chase *c, const gz_moment *now, const gz_moment *ahead, double at,
                               double stride, graze_vec3 *direction, double *share) {
  const gz_piece *const pieces[2] = {&now->pieces[0], &now->pieces[1]};
  // A face's normal is exact, where the hulls' direction is only near it.
  graze_vec3 normal = gz_first_direction(pieces[0], pieces[1]);
  *share = share_along(c, now, ahead, stride, normal);
  if (*share < 1 && gz_max_norm(*direction) == 0) {
    *direction = gz_second_direction(pieces[0], pieces[1]);
  }
  if (*share < 1 && gz_max_norm(*direction) > 0) {
    *share = gz_max(*share, share_along(c, now, ahead, stride, *direction));
  }
  if (*share == 1) {
    return GRAZE_OK;
  }
  piece_gap_bounds s;
  measure(c, pieces, &s);
  bool touches = s.upper <= c->distance + tolerance_of(c);
  double room = s.lower - level_of(c);
  if (!touches && !s.nested && room < s.errors[0] + s.errors[1] + c->margin / 8) {
    gz_piece parts[GZ_MAX_SPLIT];
    int side, count = gz_split_worse(pieces, s.errors, c->margin / 2, parts, &side);
    if (c->polishing && (count > 0 || room <= 0)) {
      *share = 0;
      return GRAZE_OK;
    }
    GZ_TRY(count > 0 && at == 0 ? starts_within(c, pieces, &touches) : GRAZE_OK);
    if (count > 0 && !touches) {
      *share = 0;
      return advance_parts(c, pieces, parts, count, side, at);
    }
    // What can be neither parted nor cut counts as a touch.
    touches |= room < c->margin / 8;
  }
  if (touches) {
    c->first = gz_min(c->first, at);
    *share = 0;
    return GRAZE_OK;
  }
  *direction = s.direction;
  *share = gz_max(*share, s.nested ? share_within(c, now, ahead, stride, s.lower)
                                   : share_along(c, now, ahead, stride, s.direction));
  return GRAZE_OK;
}

/// Only the patches of `shapes` count. The caller's horizon serves whole pieces alone, so that it
/// has no say in when the search loses patience.
static graze_status advance(chase *c, const gz_piece *const shapes[2], double at, double horizon) {
  gz_moment moments[2], *now = &moments[0], *ahead = &moments[1];
  for (int i = 0; i < 4; i++) {
    moments[i / 2].pieces[i % 2] = *shapes[i % 2];
  }
  GZ_TRY(gz_place_moment(now, c->moving, at));
  graze_vec3 direction = {0, 0, 0};
  double stride = 1;
  for (size_t count = 1; at <= horizon && at < c->first; count++) {
    GZ_TRY(gz_check_interval_count(count));
    GZ_TRY(++c->tests % 4096 ? GRAZE_OK : gz_check_interrupt());
    double target = gz_min(at + stride, 1), share;
    stride = target - at;
    GZ_TRY(gz_place_moment(ahead, c->moving, target));
    GZ_TRY(find_share(c, now, ahead, at, stride, &direction, &share));
    if (share == 0 || (share == 1 && target == 1) || (c->polishing && count == POLISHING_STRIDES)) {
      break;
    }
    if (share == 1) {
      gz_moment *passed = now;
      now = ahead;
      ahead = passed;
      at = target;
      stride *= 4;
    } else if (at + share * stride == at) {
      // The gap closes faster than time can be told.
      c->first = at;
    } else {
      at += share * stride;
      GZ_TRY(gz_place_moment(now, c->moving, at));
      stride = gz_max(stride * sqrt(share), 0x1p-50);
    }
  }
  return GRAZE_OK;
}

// A stride keeps more than the tolerance of a test at one moment, so that never finds a touch where
// a sweep has found none.
graze_status gz_advance_elements(const gz_moving_element *const moving[2], double size,
                                 double distance, double horizon, double *progress) {
  gz_moment start;
  gz_set_whole_piece(&start.pieces[0], NULL);
  gz_set_whole_piece(&start.pieces[1], NULL);
  GZ_TRY(gz_place_moment(&start, moving, 0));
  const gz_piece *const whole[2] = {&start.pieces[0], &start.pieces[1]};
  gz_round_tolerance tolerance =
      gz_tolerance_of(whole[0], whole[1], size, moving[0]->noise + moving[1]->noise);
  chase c = {moving, tolerance, distance, tolerance.touch, .first = INFINITY};
  GZ_TRY(advance(&c, whole, 0, horizon));
  *progress = c.first;
  if (c.first > 0 && c.first < 1 && !c.was_cut) {
    double margin = 0x1p-12 * tolerance.touch + 2 * tolerance.noise;
    chase finer = {moving, tolerance, distance, margin, .polishing = true, .first = INFINITY};
    GZ_TRY(advance(&finer, whole, c.first, 1));
    *progress = finer.first < INFINITY ? finer.first : c.first;
  }
  return GRAZE_OK;
}
