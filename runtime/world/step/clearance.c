// The intervals in which a pair is within a clearance rule's distance, and how near it comes.
#include "query/distance/distance.h"
#include "world/step/pair_test.h"

static const graze_approach NOT_NEAR = {.distance = INFINITY};

static graze_approach approach_at(const gz_pair_test *test, double clearance, double fraction,
                                  double distance, graze_vec3 point_a, graze_vec3 point_b) {
  double time = gz_step_time(test->step, gz_step_fraction(test, fraction));
  return (graze_approach){test->ids[0], test->ids[1], distance, time, point_a, point_b, clearance};
}

void gz_begin_nearness(const gz_pair_test *test) {
  gz_nearness *nearness = test->result->nearness;
  nearness->present = test->before->breached.count ? test->before->approach : NOT_NEAR;
  nearness->closest = NOT_NEAR;
  nearness->hint = test->before->distance_hint;
}

/// Sets the present approach, if it is no farther than `limit`.
static graze_status measure(const gz_pair_test *test, const gz_instance instances[2],
                            double fraction, double clearance, double limit, gz_gap *found) {
  gz_nearness *nearness = test->result->nearness;
  gz_gap gap;
  GZ_TRY(gz_distance(test->worker->context, &instances[0], &instances[1], limit, &nearness->hint,
                     &gap));
  nearness->present = gap.distance < INFINITY ? approach_at(test, clearance, fraction, gap.distance,
                                                            gap.point_a, gap.point_b)
                                              : NOT_NEAR;
  *found = gap;
  return GRAZE_OK;
}

static graze_status list_clearances(const gz_pair_test *test, double fraction) {
  test->worker->clearances.count = 0;
  return gz_list_clearances(test->rules, test->a, test->b,
                            (double)(test->step->index - 1) + gz_step_fraction(test, fraction),
                            &test->worker->clearances);
}

graze_status gz_test_clearances(const gz_pair_test *test) {
  gz_nearness *nearness = test->result->nearness;
  double widest = test->rule.clearance, rounding = gz_swept_pair_for(test).rounding;
  gz_begin_nearness(test);
  GZ_TRY(list_clearances(test, 1));
  GZ_TRY(measure(test, test->instances, 1, widest, widest + rounding, &(gz_gap){0}));
  const gz_distance_list *clearances = &test->worker->clearances;
  for (size_t i = 0; i < clearances->count; i++) {
    double clearance = clearances->items[i], margin = gz_min(rounding, clearance / 2);
    bool was_near = gz_has_breached(test->before, clearance);
    // A pair that is carried along at the very distance comes no nearer, whatever the rounding.
    if (nearness->present.distance < (was_near ? clearance : clearance - margin)) {
      nearness->closest = nearness->present;
      GZ_TRY(gz_add_interval(test, (gz_pair_interval){was_near ? -INFINITY : 1, INFINITY, GZ_NEAR,
                                                      .clearance = clearance}));
    }
  }
  return GRAZE_OK;
}

graze_status gz_note_impact(const gz_segment *segment, const gz_impact *impact) {
  const gz_pair_test *test = segment->test;
  if (segment->rule.clearance == 0 || !impact->found ||
      test->result->nearness->closest.distance == 0) {
    return GRAZE_OK;
  }
  gz_nearest nearest;
  GZ_TRY(gz_nearest_at((const gz_instance *[]){&test->instances[0], &test->instances[1]},
                       gz_pair_of_key(impact->pairs[0]), impact->fraction, &nearest));
  test->result->nearness->closest =
      approach_at(test, segment->rule.clearance, impact->fraction, 0, nearest.on_a, nearest.on_a);
  return GRAZE_OK;
}

/// Lowers the step's closest approach to the segment's, where that is news: it is within one more
/// clearance, or the closest yet. Their distance is known to stay above `least`.
static graze_status find_closest(const gz_segment *segment, double least) {
  const gz_pair_test *test = segment->test;
  gz_nearness *nearness = test->result->nearness;
  double widest = segment->rule.clearance, limit = gz_min(nearness->record, widest);
  const gz_distance_list *clearances = &test->worker->clearances;
  for (size_t i = 0; i < clearances->count; i++) {
    limit = gz_open_near(test->result, clearances->items[i]) ? limit
                                                             : gz_max(limit, clearances->items[i]);
  }
  double margin = gz_min(segment->pair->rounding, widest / 2);
  if (nearness->present.distance < gz_min(nearness->closest.distance, widest - margin)) {
    nearness->closest = nearness->present;
  }
  limit = gz_min(limit, nearness->closest.distance);
  gz_swept_approach swept = {0};
  GZ_TRY(limit > least && segment->interval.from < segment->interval.to
             ? gz_sweep_closest(segment->pair->context, segment->pair->a, segment->pair->b, limit,
                                segment->interval, &swept)
             : GRAZE_OK);
  if (swept.found &&
      swept.distance < gz_min(limit, widest - gz_min(segment->pair->tolerance, widest / 2))) {
    nearness->closest =
        approach_at(test, widest, swept.fraction, swept.distance, swept.point_a, swept.point_b);
  }
  return GRAZE_OK;
}

typedef struct near_trace {
  const gz_pair_test *test;
  double clearance;
} near_trace;

static graze_status enter(void *data, const gz_impact *impact) {
  const near_trace *trace = data;
  gz_pair_interval *interval;
  return gz_open_interval(trace->test, GZ_NEAR, trace->clearance, impact->fraction, &interval);
}

static graze_status leave(void *data, double fraction) {
  const near_trace *trace = data;
  gz_close_interval(trace->test, gz_open_near(trace->test->result, trace->clearance), fraction);
  return GRAZE_OK;
}

/// `farthest` is the most that their distance can be in the segment.
static graze_status trace_clearance(const gz_segment *segment, double clearance, double farthest,
                                    const gz_gap *last) {
  const gz_pair_test *test = segment->test;
  bool open = gz_open_near(test->result, clearance);
  if (open ? farthest <= clearance : test->result->nearness->closest.distance >= clearance) {
    return GRAZE_OK;
  }
  gz_swept_pair pair = *segment->pair;
  pair.tolerance = gz_max(pair.tolerance, 2 * GZ_SWEEP_TOLERANCE * clearance);
  gz_within within = {.pair = &pair,
                      .distance = clearance,
                      .nearest = last->distance > 0 && last->distance < clearance ? last : NULL,
                      .enter = enter,
                      .leave = leave,
                      .data = &(near_trace){test, clearance},
                      .disturbed = segment->disturbed,
                      .open = open,
                      .witness = &(uint64_t){0}};
  return gz_trace_within(&within, segment->interval);
}

/// Ends the intervals of the clearances whose windows have closed.
static void close_lapsed(const gz_segment *segment) {
  const gz_pair_test *test = segment->test;
  const gz_distance_list *clearances = &test->worker->clearances;
  for (gz_pair_interval *each = gz_intervals_of(test->result), *end = each + test->result->count;
       each < end; each++) {
    bool holds = each->kind != GZ_NEAR || each->to < INFINITY;
    for (size_t i = 0; !holds && !segment->rule.ignored && i < clearances->count; i++) {
      holds = clearances->items[i] == each->clearance;
    }
    gz_close_interval(test, holds ? NULL : each, segment->interval.from);
  }
}

graze_status gz_trace_clearances(const gz_segment *segment) {
  const gz_pair_test *test = segment->test;
  const gz_swept_pair *pair = segment->pair;
  gz_interval interval = segment->interval;
  gz_nearness *nearness = test->result->nearness;
  GZ_TRY(list_clearances(test, (interval.from + interval.to) / 2));
  close_lapsed(segment);
  double widest = segment->rule.clearance;
  if (!nearness || widest == 0 || segment->rule.ignored) {
    return GRAZE_OK;
  }
  double first = segment->disturbed ? INFINITY : nearness->present.distance, speed = 0;
  gz_frozen_pair frozen;
  GZ_TRY(gz_freeze(pair, interval.to, &frozen));
  // Far enough to hold a pair that lingers at the distance.
  double limit = widest * (1 + 2 * GZ_SWEEP_TOLERANCE) + pair->tolerance;
  gz_gap last;
  graze_status status = measure(test, frozen.instances, interval.to, widest, limit, &last);
  gz_thaw(&frozen);
  GZ_TRY(status);
  // Their distance strays from the mean of its two ends by at most half of their movement.
  double mean = (first + nearness->present.distance) / 2;
  GZ_TRY(mean < INFINITY ? gz_relative_speed(pair, interval, widest, &speed) : GRAZE_OK);
  double stray = speed * (interval.to - interval.from) / 2, farthest = mean + stray;
  GZ_TRY(find_closest(segment, mean < INFINITY ? gz_max(mean - stray - pair->tolerance, 0) : 0));
  for (size_t i = 0; i < test->worker->clearances.count; i++) {
    GZ_TRY(trace_clearance(segment, test->worker->clearances.items[i], farthest, &last));
  }
  return GRAZE_OK;
}
