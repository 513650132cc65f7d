// Where an allowed contact becomes a reported one, and back: when its depth passes the rule's, or
// when the rule's window closes or opens.
#include "query/distance/distance.h"
#include "query/intervals/deeper.h"
#include "world/step/pair_test.h"

/// A part that lands just as a window opens, or lifts off just as it closes, touches for a moment
/// outside it by rounding alone. That moment is as long as it takes to move this share of the size.
static const double EDGE_SHARE = 1e-5;

static graze_status is_a_moment(const gz_segment *segment, gz_interval interval, bool *brief) {
  double speed;
  GZ_TRY(gz_relative_speed(segment->pair, interval, 0, &speed));
  *brief = speed * (interval.to - interval.from) <= EDGE_SHARE * segment->pair->size;
  return GRAZE_OK;
}

graze_status gz_may_begin(const gz_segment *segment, double fraction, bool *allowed) {
  const gz_pair_test *test = segment->test;
  *allowed = segment->rule.allows;
  if (*allowed || !test->rule.changes || fraction == segment->interval.from) {
    return GRAZE_OK;
  }
  double edge = (double)(test->step->index - 1) + gz_step_fraction(test, segment->interval.to);
  gz_pair_rule next = gz_pair_rule_during(test->rules, test->a, test->b, edge - GZ_STEP_TOLERANCE,
                                          edge + GZ_STEP_TOLERANCE);
  return next.allows || next.ignored || next.by_regions
             ? is_a_moment(segment, (gz_interval){fraction, segment->interval.to}, allowed)
             : GRAZE_OK;
}

static graze_status describe(const gz_segment *segment, const gz_frozen_pair *frozen,
                             double fraction, gz_pair_interval *interval) {
  const gz_pair_test *test = segment->test;
  graze_pose poses[2] = {frozen->a->transform.pose, frozen->b->transform.pose};
  gz_snapshot_def def = {.instances = frozen->instances, .fraction = 1, .impact_poses = poses};
  GZ_TRY(gz_find_touch(segment->pair->context, 1, frozen->a, frozen->b, test->step->detail,
                       &(gz_warm_start){0}, &def.touch));
  if (!gz_touches(&def.touch)) {
    gz_impact near;
    GZ_TRY(gz_find_lingering(segment->pair, fraction, &near));
    def.touch = gz_touch_of_faces(frozen->a, frozen->b, near.pairs, near.pair_count);
  }
  // Surfaces that are nowhere near, with nothing inside, are in a gap too brief to have been found.
  uint64_t nearest;
  if (!gz_touches(&def.touch)) {
    gz_gap gap;
    GZ_TRY(gz_surface_distance(segment->pair->context, frozen->a, frozen->b, INFINITY,
                               &(gz_hint){0}, &gap));
    nearest = gz_pair_key(gap.triangles.a, gap.triangles.b);
    def.touch = gz_touch_of_faces(frozen->a, frozen->b, &nearest, 1);
  }
  return gz_describe_interval(test, interval, def);
}

graze_status gz_report_at(const gz_segment *segment, double fraction) {
  segment->test->result->memory.arrival.sign = 0;
  gz_pair_interval *interval;
  GZ_TRY(gz_open_interval(segment->test, GZ_REPORTED, 0, fraction, &interval));
  if (interval->contact || interval->from == -INFINITY) {
    return GRAZE_OK;
  }
  gz_frozen_pair frozen;
  GZ_TRY(gz_freeze(segment->pair, fraction, &frozen));
  graze_status status = describe(segment, &frozen, fraction, interval);
  gz_thaw(&frozen);
  return status;
}

static graze_status allow_at(const gz_segment *segment, double fraction) {
  gz_pair_interval *interval;
  return gz_open_interval(segment->test, GZ_ALLOWED, 0, fraction, &interval);
}

static graze_status judge_depth(const gz_segment *segment, gz_interval contact) {
  const gz_pair_test *test = segment->test;
  // Within a step, a sampled path is not true enough to be held to the very allowance.
  bool exact_end =
      gz_step_fraction(test, contact.to) == 1 || !((test->a->flags | test->b->flags) & GZ_SAMPLED);
  gz_contact_memory *memory = &test->result->memory;
  gz_depth_goal goal = {segment->rule.allowed_depth,
                        contact,
                        memory->witness,
                        exact_end,
                        memory->shallow,
                        test->foreseen && memory->ahead.shallow};
  for (size_t count = 1;; count++) {
    GZ_TRY(gz_check_interval_count(count));
    bool reported = gz_open_contact(test->result)->kind == GZ_REPORTED;
    gz_depth_crossing crossing;
    GZ_TRY((reported ? gz_sweep_shallower : gz_sweep_deeper)(segment->pair, &goal, &crossing));
    goal.shallow = memory->shallow = crossing.shallow;
    if (!crossing.found) {
      return GRAZE_OK;
    }
    GZ_TRY(reported ? allow_at(segment, crossing.after) : gz_report_at(segment, crossing.after));
    if (crossing.seen == contact.to) {
      return GRAZE_OK;
    }
    // Where two depth searches disagree by a rounding, time must still pass.
    goal.interval.from = gz_min(gz_max(crossing.seen, goal.interval.from + GZ_MOMENT), contact.to);
  }
}

static graze_status judge_bodies(const gz_segment *segment, gz_interval contact, bool parts) {
  if (segment->rule.allows) {
    return segment->rule.allowed_depth == INFINITY ? allow_at(segment, contact.from)
                                                   : judge_depth(segment, contact);
  }
  if (gz_open_contact(segment->test->result)->kind == GZ_REPORTED) {
    return GRAZE_OK;
  }
  bool brief = false;
  GZ_TRY(parts ? is_a_moment(segment, contact, &brief) : GRAZE_OK);
  return brief ? GRAZE_OK : gz_report_at(segment, contact.from);
}

graze_status gz_judge_contact(const gz_segment *segment, gz_interval contact, bool parts) {
  GZ_TRY(segment->rule.by_regions ? GRAZE_OK : judge_bodies(segment, contact, parts));
  return gz_follow_regions(segment, contact);
}
