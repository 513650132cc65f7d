// Keeping one pair's list of intervals. Each kind is in order of time, and an open one lasts to ∞.
#include "world/step/pair_test.h"

graze_status gz_add_interval(const gz_pair_test *test, gz_pair_interval interval) {
  gz_pair_result *result = test->result;
  assert(result->first + result->count == test->worker->intervals.count);
  GZ_TRY(gz_check_interval_count(result->count + 1));
  GZ_TRY(GZ_PUSH(&test->worker->intervals, interval));
  result->count++;
  return GRAZE_OK;
}

/// Other pairs' intervals have come after this one's, so it moves to the end.
static graze_status move_to_end(gz_worker *worker, gz_pair_result *result) {
  GZ_TRY(GZ_RESERVE(&worker->intervals, worker->intervals.count + result->count));
  for (gz_pair_interval *each = gz_intervals_of(result), *end = each + result->count; each < end;
       each++) {
    worker->intervals.items[worker->intervals.count++] = *each;
    each->kind = GZ_ALLOWED; // so that it owns no contact
  }
  result->first = (uint32_t)worker->intervals.count - result->count;
  return GRAZE_OK;
}

graze_status gz_resume_intervals(const gz_pair_test *test) {
  gz_pair_result *result = test->result;
  gz_worker *worker = test->worker;
  if (result->worker) {
    assert(result->worker == worker);
    return result->first + result->count < worker->intervals.count ? move_to_end(worker, result)
                                                                   : GRAZE_OK;
  }
  const gz_pair_state *before = test->before;
  *result = (gz_pair_result){
      worker, (uint32_t)worker->intervals.count, 0, true, before->memory, result->nearness};
  if (result->nearness) {
    gz_begin_nearness(test);
  }
  for (size_t i = 0; i < before->breached.count; i++) {
    GZ_TRY(gz_add_interval(test, (gz_pair_interval){-INFINITY, INFINITY, GZ_NEAR,
                                                    .clearance = before->breached.items[i]}));
  }
  gz_interval_kind kind = before->zone      ? gz_kind_of_zone_state(before->zone)
                          : before->contact ? GZ_REPORTED
                                            : GZ_ALLOWED;
  return before->touching
             ? gz_add_interval(test, (gz_pair_interval){-INFINITY, INFINITY, kind, .contact = NULL})
             : GRAZE_OK;
}

/// All but near intervals count as one kind here, since they take turns.
static gz_pair_interval *find_last(const gz_pair_result *result, gz_interval_kind kind,
                                   double clearance) {
  gz_pair_interval *intervals = gz_intervals_of(result);
  for (uint32_t i = result->count; i-- > 0;) {
    if (kind == GZ_NEAR ? intervals[i].kind == GZ_NEAR && intervals[i].clearance == clearance
                        : intervals[i].kind != GZ_NEAR) {
      return &intervals[i];
    }
  }
  return NULL;
}

gz_pair_interval *gz_open_contact(const gz_pair_result *result) {
  gz_pair_interval *last = find_last(result, GZ_REPORTED, 0);
  return last && last->to == INFINITY ? last : NULL;
}

gz_pair_interval *gz_open_near(const gz_pair_result *result, double clearance) {
  gz_pair_interval *last = find_last(result, GZ_NEAR, clearance);
  return last && last->to == INFINITY ? last : NULL;
}

void gz_close_interval(const gz_pair_test *test, gz_pair_interval *interval, double fraction) {
  if (interval) {
    interval->to = gz_max(gz_step_fraction(test, fraction), interval->from);
  }
}

graze_status gz_open_interval(const gz_pair_test *test, gz_interval_kind kind, double clearance,
                              double fraction, gz_pair_interval **opened) {
  double from = gz_step_fraction(test, fraction);
  gz_pair_interval *last = *opened = find_last(test->result, kind, clearance);
  if (last && last->kind == kind && last->to >= from) {
    last->to = INFINITY;
    return GRAZE_OK;
  }
  gz_close_interval(test, last && last->to == INFINITY ? last : NULL, fraction);
  gz_pair_interval interval = {from, INFINITY, kind, .contact = NULL};
  if (kind == GZ_NEAR) {
    interval.clearance = clearance;
  }
  GZ_TRY(gz_add_interval(test, interval));
  *opened = &gz_intervals_of(test->result)[test->result->count - 1];
  return GRAZE_OK;
}

graze_status gz_describe_interval(const gz_pair_test *test, gz_pair_interval *interval,
                                  gz_snapshot_def def) {
  gz_worker *worker = test->worker;
  def.ids = test->ids;
  def.detail = test->step->detail;
  graze_contact *old = interval->contact, *made;
  GZ_TRY(gz_take_snapshot(worker->pool, worker->context, &def, &made));
  worker->triangle_pairs += made->count - (old ? old->count : 0);
  interval->contact = made;
  gz_contact_give_back(worker->pool, old);
  return GRAZE_OK;
}
