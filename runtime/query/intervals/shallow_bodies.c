// Shows two bodies to stay shallow, by giving their round parts, flat triangles and caps each to
// its own proof.
#include "query/intervals/shallow.h"
#include "query/round/elements.h"
#include "query/round/round.h"
#include "query/solid/faces.h"

static graze_status surfaces_shallow_until(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                                           double *fraction);

/// Round parts have a proof of their own, and leave the flat triangles to this one.
static graze_status round_shallow_until(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                                        double *fraction) {
  gz_frozen_pair start;
  GZ_TRY(gz_freeze(pair, goal->interval.from, &start));
  graze_status status =
      gz_round_shallow_until(pair->context, (const gz_instance *[]){pair->a, pair->b},
                             (const gz_instance *[]){start.a, start.b}, goal->depth + goal->slack,
                             goal->interval, fraction);
  gz_thaw(&start);
  // Each part of a union may be shallow where the union is not, as in a joint between two.
  bool whole = (pair->a->solid && !gz_is_one_group(pair->a)) ||
               (pair->b->solid && !gz_is_one_group(pair->b));
  gz_instance flat[2] = {gz_faceted(pair->a), gz_faceted(pair->b)};
  gz_swept_pair rest = *pair;
  rest.a = &flat[0];
  rest.b = &flat[1];
  double until = INFINITY;
  if (status == GRAZE_OK &&
      (whole || (gz_flat_instance(pair->a, &flat[0]) && gz_flat_instance(pair->b, &flat[1])))) {
    status = surfaces_shallow_until(&rest, goal, &until);
  }
  *fraction = gz_min(*fraction, until);
  return status;
}

static graze_status surfaces_shallow_until(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                                           double *fraction) {
  if (gz_either_is_round(pair->a, pair->b)) {
    return round_shallow_until(pair, goal, fraction);
  }
  return gz_triangles_shallow_until(pair, goal, fraction);
}

// Caps are taken as sheets, which nothing gets through uncleared.
graze_status gz_shallow_until(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                              double *fraction) {
  GZ_TRY(surfaces_shallow_until(pair, goal, fraction));
  gz_cap_pairs caps;
  GZ_TRY(gz_cap_pairs_of(pair->a, pair->b, &caps));
  for (int i = 0; i<caps.count && * fraction> goal->interval.from; i++) {
    gz_swept_pair with_caps = *pair;
    with_caps.a = caps.items[i].a;
    with_caps.b = caps.items[i].b;
    double until;
    GZ_TRY(surfaces_shallow_until(&with_caps, goal, &until));
    *fraction = gz_min(*fraction, until);
  }
  return GRAZE_OK;
}
