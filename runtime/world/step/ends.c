// Both proofs follow heights of the form n · (x - y), where x is a point of one body's box and y of
// the other's, and n is an axis of either or the cross product of one of each. Through the step,
// such a height strays from the line between its two ends by an eighth of its second derivative.
#include "world/step/ends.h"

#include "geometry/nearest.h"
#include "query/overlap/small.h"
#include "query/round/round.h"
#include "query/solid/convex.h"
#include "world/step/boxes.h"

static const gz_travel *travel_of(const gz_body *body) {
  static const gz_travel none;
  return body->flags & GZ_CARRIED ? &body->frame->travel : &none;
}

/// The most that any such height strays, with room for a sweep's tolerance. It is infinite or NaN
/// if a path has a corner.
static double height_sag(const gz_body *a, const gz_body *b) {
  const gz_travel *first = travel_of(a), *second = travel_of(b);
  double reach_a = a->shape->reach, reach_b = b->shape->reach;
  double speed = gz_body_travel(a) + gz_body_travel(b);
  double span = gz_sum_norm(gz_sub(gz_world_pose(a)->position, gz_world_pose(b)->position)) +
                reach_a + reach_b + speed;
  // The three terms of n" · (x - y) + 2n' · (x - y)' + n · (x - y)"
  double bend = (first->swing + 2 * first->turn * second->turn + second->swing) * span +
                2 * (first->turn + second->turn) * speed +
                (first->push + first->swing * reach_a + second->push + second->swing * reach_b);
  return bend / 8 + gz_sweep_room(a) + gz_sweep_room(b);
}

static void find_start(const gz_body *body, graze_pose *start) {
  if (body->flags & GZ_CARRIED) {
    gz_path_start(&body->frame->link, start);
  } else {
    *start = *gz_world_pose(body);
  }
}

bool gz_boxes_stay_apart(const gz_body *a, const gz_body *b, double gap) {
  double spare = GZ_DISPATCH(gz_gap_of_boxes)(a, b, NULL) - gap;
  if (spare <= 0 || spare > gz_swept_margin(a) + gz_swept_margin(b)) {
    return spare > 0;
  }
  double sag = height_sag(a, b);
  if (!(spare > sag)) {
    return false;
  }
  graze_pose starts[2];
  find_start(a, &starts[0]);
  find_start(b, &starts[1]);
  return GZ_DISPATCH(gz_gap_of_boxes)(a, b, starts) - gap > sag;
}

/// `ends` has both instances at the end of the step, and then at its start.
static bool holds_point(const gz_instance *const ends[2], int host, double sag) {
  const graze_tree *a = ends[0][host].tree, *b = ends[0][!host].tree;
  gz_relation relations[2];
  if (!gz_relate(&ends[0][host], &ends[0][!host], &relations[0]) ||
      !gz_relate(&ends[1][host], &ends[1][!host], &relations[1])) {
    return false;
  }
  // A height is off by the slack, and by far less than this share of the reaches from its floats.
  double rounding = 4 * (relations[0].slack + relations[1].slack) +
                    0x1p-16 * (a->reach + relations[0].scale * b->reach);
  double depth = sag / a->unit + rounding;
  return depth < a->reach &&
         GZ_DISPATCH(gz_small_holds_point)(a->small, b->small, relations, (float)depth);
}

graze_status gz_point_stays_inside(const gz_pair_test *test, bool *stays) {
  *stays = false;
  const gz_instance *last = test->instances;
  if (!last[0].tree->small || !last[1].tree->small || test->a == test->b ||
      (test->a->flags | test->b->flags) & GZ_DEFORMS || gz_either_is_round(&last[0], &last[1])) {
    return GRAZE_OK;
  }
  gz_instance first[2];
  for (int side = 0; side < 2; side++) {
    graze_pose start;
    find_start(side ? test->b : test->a, &start);
    first[side].tree = last[side].tree;
    gz_set_transform(&first[side].transform, &start);
  }
  const gz_instance *ends[2] = {last, first};
  double sag = height_sag(test->a, test->b);
  for (int host = 0; host < 2 && !*stays; host++) {
    bool convex;
    GZ_TRY(gz_is_convex(&last[host], &convex));
    *stays = convex && holds_point(ends, host, sag);
  }
  return GRAZE_OK;
}
