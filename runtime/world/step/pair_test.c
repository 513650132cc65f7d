// A pair that is not swept is tested as it stands. Otherwise its piece of the step is cut into
// segments, at the edges of its rules' windows and where a motion jumps, and each is traced in
// turn.
#include "world/step/pair_test.h"

#include "query/depth/depth.h"
#include "query/self/self.h"

static uint32_t flags_of(const gz_pair_test *test) {
  return test->a->flags | test->b->flags;
}

gz_swept_pair gz_swept_pair_for(const gz_pair_test *test) {
  bool sampled = flags_of(test) & (GZ_SAMPLED | GZ_CURVED);
  return gz_swept_pair_of(test->worker->context, &test->instances[0],
                          &test->instances[test->a != test->b],
                          sampled ? test->step->tolerance : 0);
}

static graze_status find_standing_touch(const gz_pair_test *test, graze_detail detail,
                                        gz_touch *touch) {
  gz_contact_memory *memory = &test->result->memory;
  GZ_TRY(gz_find_touch(test->worker->context, test->worker->threads, &test->instances[0],
                       &test->instances[test->a != test->b], detail, &memory->warm, touch));
  memory->lingering = false;
  memory->shallow = 0;
  memory->arrival.sign = 0;
  if (!gz_touches(touch) && test->before->memory.lingering) {
    gz_swept_pair pair = gz_swept_pair_for(test);
    gz_impact near;
    GZ_TRY(gz_find_lingering(&pair, 1, &near));
    *touch = gz_touch_of_faces(pair.a, pair.b, near.pairs, near.pair_count);
    memory->lingering = near.found;
  }
  return GRAZE_OK;
}

static graze_status test_standing_contact(const gz_pair_test *test) {
  const gz_pair_rule *rule = &test->rule;
  gz_touch touch;
  GZ_TRY(find_standing_touch(
      test, rule->allows || test->track ? GRAZE_DETAIL_ANY : test->step->detail, &touch));
  if (!gz_touches(&touch)) {
    return GRAZE_OK;
  }
  bool reported = !rule->allows;
  if (rule->allows && rule->allowed_depth < INFINITY && !rule->by_regions) {
    GZ_TRY(gz_deeper_than(test->worker->context, &test->instances[0], &test->instances[1],
                          rule->allowed_depth, &reported));
  }
  GZ_TRY(gz_follow_standing_regions(test, &reported));
  GZ_TRY(reported && (rule->allows || test->track)
             ? find_standing_touch(test, test->step->detail, &touch)
             : GRAZE_OK);
  bool goes_on = test->before->touching && reported == (test->before->contact != NULL);
  GZ_TRY(gz_add_interval(test,
                         (gz_pair_interval){goes_on ? -INFINITY : 1, INFINITY,
                                            reported ? GZ_REPORTED : GZ_ALLOWED, .contact = NULL}));
  return reported
             ? gz_describe_interval(
                   test, gz_intervals_of(test->result),
                   (gz_snapshot_def){.instances = test->instances, .touch = touch, .fraction = 1})
             : GRAZE_OK;
}

/// Whether either is hidden at the end of the piece, or with `throughout` at its start too.
static bool is_hidden(const gz_pair_test *test, bool throughout) {
  bool hidden = false;
  for (int side = 0; side < 2; side++) {
    const gz_instance *instance = &test->instances[side && test->a != test->b];
    hidden |= gz_is_hidden(instance, false) && (!throughout || gz_is_hidden(instance, true));
  }
  return hidden;
}

static bool seeks_maxima(const gz_pair_test *test) {
  return test->step->following == GRAZE_FOLLOW_MAXIMA && test->track;
}

static graze_status seek_standing_maxima(const gz_pair_test *test) {
  gz_swept_pair pair = gz_swept_pair_for(test);
  return gz_seek_segment_maxima(&(gz_segment){test, &pair, {1, 1}, test->rule, true});
}

static graze_status test_standing(const gz_pair_test *test) {
  gz_pair_result *result = test->result;
  result->worker = test->worker;
  result->first = (uint32_t)test->worker->intervals.count;
  result->memory = test->before->memory;
  if (is_hidden(test, false)) {
    result->memory.lingering = false;
    if (result->nearness) {
      gz_begin_nearness(test);
    }
    return GRAZE_OK;
  }
  GZ_TRY(test->rule.zone      ? gz_test_standing_zone(test)
         : seeks_maxima(test) ? seek_standing_maxima(test)
                              : test_standing_contact(test));
  return result->nearness ? gz_test_clearances(test) : GRAZE_OK;
}

static graze_status trace_segment(gz_segment *segment) {
  const gz_pair_test *test = segment->test;
  bool hidden = is_hidden(test, segment->interval.from < 1);
  if (test->rule.zone && !hidden) {
    return gz_trace_zone(segment);
  }
  segment->rule = test->rule;
  if (test->rule.changes) {
    double middle = (double)(test->step->index - 1) +
                    gz_step_fraction(test, (segment->interval.from + segment->interval.to) / 2);
    segment->rule = gz_pair_rule_during(test->rules, test->a, test->b, middle, middle);
  }
  segment->rule.ignored |= hidden;
  segment->rule.allows |= segment->rule.by_regions; // until they say otherwise
  if (segment->rule.ignored) {
    gz_close_interval(test, gz_open_contact(test->result), segment->interval.from);
    test->result->memory.lingering = false;
  } else {
    GZ_TRY(seeks_maxima(test) ? gz_seek_segment_maxima(segment) : gz_trace_contact(segment));
  }
  return test->result->nearness || test->before->breached.count ? gz_trace_clearances(segment)
                                                                : GRAZE_OK;
}

/// The first moment after a fraction of the piece at which a rule changes.
static double next_edge(const gz_pair_test *test, double fraction) {
  double start = (double)(test->step->index - 1) + test->piece.from,
         length = test->piece.to - test->piece.from;
  // Past the rounding of the sum, so that an edge is not found twice.
  double after = start + fraction * length + GZ_STEP_TOLERANCE / 2;
  return test->rule.changes
             ? (gz_next_rule_edge(test->rules, test->a, test->b, after) - start) / length
             : INFINITY;
}

/// The first jump of either path after a fraction, and the greatest age of their clocks.
static graze_status next_jump(const gz_pair_test *test, double fraction, double *jump,
                              double *age) {
  *jump = INFINITY;
  *age = 1;
  for (int side = 0; side < 2 && flags_of(test) & GZ_PATH_JUMPS && test->a != test->b; side++) {
    for (const gz_link *link = test->instances[side].link; link; link = link->parent) {
      double own;
      GZ_TRY(gz_link_next_jump(link, fraction, &own));
      *jump = gz_min(*jump, own);
      *age = gz_max(*age, gz_link_age(link));
    }
  }
  return GRAZE_OK;
}

/// A window holds at its very edges, so one that has its edge at a step has a moment to itself.
static graze_status trace_last_moment(gz_segment *segment) {
  segment->interval = (gz_interval){1, 1};
  segment->disturbed = true;
  return trace_segment(segment);
}

static graze_status trace_piece(const gz_pair_test *test, const gz_swept_pair *pair) {
  gz_segment segment = {test, pair,
                        .disturbed = test->piece.from == 0 && flags_of(test) & GZ_DISTURBED};
  size_t count = 0;
  for (double position = 0; position <= 1; segment.disturbed = true) {
    GZ_TRY(gz_check_interval_count(++count));
    double edge = next_edge(test, position), jump, age;
    GZ_TRY(next_jump(test, position, &jump, &age));
    if (edge < gz_min(jump, 1)) {
      segment.interval = (gz_interval){position, edge};
      position = edge;
    } else {
      segment.interval = gz_interval_to_breakpoint(&position, jump, age);
    }
    GZ_TRY(trace_segment(&segment));
  }
  return test->rule.changes && test->piece.to == 1 ? trace_last_moment(&segment) : GRAZE_OK;
}

typedef enum outlook {
  UNSURE,
  STAY_APART,
  STAY_IN_CONTACT,
} outlook;

/// What holds however the vertices stray from their straight lines.
static graze_status look_past_sag(const gz_pair_test *test, const gz_swept_pair *pair,
                                  outlook *found) {
  const gz_pair_result *result = test->result;
  const gz_pair_rule *rule = &test->rule;
  bool touching = result->worker ? gz_open_contact(result) != NULL : test->before->touching;
  bool near = result->worker ? result->count > 0 && gz_open_near(result, rule->clearance)
                             : test->before->breached.count > 0;
  *found = UNSURE;
  if (rule->zone) {
    bool ignores;
    GZ_TRY(gz_zone_ignores_sag(test, &ignores));
    *found = ignores && !(flags_of(test) & GZ_PATH_JUMPS) ? STAY_IN_CONTACT : UNSURE;
    return GRAZE_OK;
  }
  if (rule->changes || near || seeks_maxima(test) ||
      (touching && rule->allows && rule->allowed_depth < INFINITY && !rule->by_regions)) {
    return GRAZE_OK;
  }
  if (touching) {
    bool lasts;
    GZ_TRY(gz_contact_lasts(pair, test->sag, &lasts));
    lasts &= !(flags_of(test) & GZ_PATH_JUMPS);
    bool disturbed = test->piece.from == 0 && flags_of(test) & GZ_DISTURBED;
    GZ_TRY(lasts
               ? gz_regions_ignore_sag(&(gz_segment){test, pair, {0, 1}, *rule, disturbed}, &lasts)
               : GRAZE_OK);
    *found = lasts ? STAY_IN_CONTACT : UNSURE;
    return GRAZE_OK;
  }
  bool may_meet;
  gz_touch inside = {0};
  if (pair->a == pair->b) {
    GZ_TRY(gz_self_may_meet(pair->context, pair->a, test->sag / 2, &may_meet));
  } else {
    gz_impact impact;
    GZ_TRY(gz_sweep_within(pair->context, pair->a, pair->b, rule->clearance + test->sag, 0, 1,
                           &impact));
    GZ_TRY(impact.found || impact.apart
               ? GRAZE_OK
               : gz_sweep_within(pair->context, pair->a, pair->b, rule->clearance + test->sag, 1, 1,
                                 &impact));
    may_meet = impact.found || flags_of(test) & GZ_PATH_JUMPS;
    GZ_TRY(may_meet ? GRAZE_OK : gz_find_touch_inside(pair->context, pair->a, pair->b, &inside));
  }
  *found = may_meet || inside.inside ? UNSURE : STAY_APART;
  return GRAZE_OK;
}

graze_status gz_test_pair(const gz_pair_test *test, bool *needs_pieces) {
  *needs_pieces = false;
  uint32_t moves = test->a == test->b ? GZ_DEFORMING | GZ_CURVED : GZ_SWEPT;
  if (!(flags_of(test) & moves) && !(test->rule.changes && test->step->swept)) {
    return test_standing(test);
  }
  gz_swept_pair pair = gz_swept_pair_for(test);
  outlook found = STAY_IN_CONTACT;
  bool strays = test->sag > test->step->tolerance * pair.size + pair.rounding;
  if (gz_either_hides(pair.a, pair.b)) {
    // A point is never swept: the piece is cut until the change is a jump.
    found = !strays && is_hidden(test, true) ? found : UNSURE;
  } else if (strays) {
    GZ_TRY(look_past_sag(test, &pair, &found));
  }
  *needs_pieces = found == UNSURE;
  GZ_TRY(*needs_pieces ? GRAZE_OK : gz_resume_intervals(test));
  return found == STAY_IN_CONTACT ? trace_piece(test, &pair) : GRAZE_OK;
}

graze_status gz_test_pair_jump(const gz_pair_test *test) {
  gz_swept_pair pair = gz_swept_pair_for(test);
  GZ_TRY(gz_resume_intervals(test));
  return trace_last_moment(&(gz_segment){test, &pair, .disturbed = true});
}
