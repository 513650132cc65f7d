// A segment's intervals of contact. Where a rule allows some of it, allowance.c parts them further.
#include "world/step/pair_test.h"

typedef struct contact_trace {
  const gz_segment *segment;
  double began; ///< the present interval of contact, or else the segment
  bool excused; ///< it began just before its window opens
} contact_trace;

static graze_status enter(void *data, const gz_impact *impact) {
  contact_trace *trace = data;
  const gz_segment *segment = trace->segment;
  const gz_pair_test *test = segment->test;
  graze_pose poses[2];
  for (int side = 0; side < 2; side++) {
    GZ_TRY(gz_instance_pose(&test->instances[side], impact->fraction, &poses[side]));
  }
  GZ_TRY(gz_note_impact(segment, impact));
  trace->began = impact->fraction;
  test->result->memory.shallow = 0;
  GZ_TRY(gz_note_arrival(segment, impact->fraction));
  bool allowed;
  GZ_TRY(gz_may_begin(segment, impact->fraction, &allowed));
  trace->excused = allowed && !segment->rule.allows;
  gz_touch touch =
      gz_touch_of_faces(segment->pair->a, segment->pair->b, impact->pairs, impact->pair_count);
  if (!allowed && touch.count == 0) {
    return gz_report_at(segment, impact->fraction);
  }
  gz_pair_interval *interval;
  GZ_TRY(
      gz_open_interval(test, allowed ? GZ_ALLOWED : GZ_REPORTED, 0, impact->fraction, &interval));
  if (allowed || interval->contact || interval->from == -INFINITY) {
    return GRAZE_OK;
  }
  return gz_describe_interval(test, interval,
                              (gz_snapshot_def){.instances = test->instances,
                                                .touch = touch,
                                                .fraction = impact->fraction,
                                                .impact_poses = poses});
}

static graze_status leave(void *data, double fraction) {
  const contact_trace *trace = data;
  const gz_pair_test *test = trace->segment->test;
  // One that is over as soon as it has begun, or before, has no depth to judge.
  if (!trace->excused && fraction > trace->began) {
    GZ_TRY(gz_judge_contact(trace->segment, (gz_interval){trace->began, fraction}, true));
  } else if (!trace->excused && fraction == trace->began) {
    GZ_TRY(gz_follow_regions(trace->segment, (gz_interval){fraction, fraction}));
  }
  double last = gz_max(fraction, trace->segment->interval.from);
  bool through;
  GZ_TRY(gz_has_changed_sides(trace->segment, last, &through));
  GZ_TRY(through ? gz_report_at(trace->segment, last) : GRAZE_OK);
  gz_close_interval(test, gz_open_contact(test->result), through ? last : fraction);
  return GRAZE_OK;
}

/// The triangles that the last step listed, if the segment starts as that ended.
static gz_touch known_start(const gz_segment *segment) {
  const gz_pair_test *test = segment->test;
  const graze_contact *last = test->before->contact;
  bool known = last && !last->sorted && !test->before->memory.lingering && !segment->disturbed &&
               gz_step_fraction(test, segment->interval.from) == 0;
  return known ? (gz_touch){.pairs = &last->hits[0].key, .count = last->count} : (gz_touch){0};
}

graze_status gz_trace_contact(const gz_segment *segment) {
  const gz_pair_test *test = segment->test;
  gz_contact_memory *memory = &test->result->memory;
  double start = (double)(test->step->index - 1) + test->piece.from,
         length = test->piece.to - test->piece.from;
  memory->shallow = segment->disturbed ? 0 : memory->shallow;
  memory->arrival.sign = (int8_t)(segment->disturbed ? 0 : memory->arrival.sign);
  contact_trace trace = {segment, segment->interval.from, false};
  gz_within within = {.pair = segment->pair,
                      .enter = enter,
                      .leave = leave,
                      .data = &trace,
                      .disturbed = segment->disturbed,
                      .lasts = test->foreseen,
                      .detail = segment->rule.allows ? GRAZE_DETAIL_ANY : test->step->detail,
                      .threads = test->worker->threads,
                      .warm = &memory->warm,
                      .start = known_start(segment),
                      .end_pairs = &test->worker->end_pairs,
                      .open = gz_open_contact(test->result),
                      .lingering = memory->lingering,
                      .last_touch = memory->lingering ? (memory->last_touch - start) / length : 0,
                      .witness = &memory->witness};
  GZ_TRY(gz_trace_within(&within, segment->interval));
  memory->lingering = within.lingering;
  memory->last_touch = start + within.last_touch * length;
  if (!within.open) {
    return GRAZE_OK;
  }
  // For want of an allowance, only as much counts as truly touches.
  double end = within.lingering && !segment->rule.allows ? gz_max(within.last_touch, trace.began)
                                                         : segment->interval.to;
  GZ_TRY(trace.excused
             ? GRAZE_OK
             : gz_judge_contact(segment, (gz_interval){trace.began, end}, within.lingering));
  gz_pair_interval *interval = gz_open_contact(test->result);
  if (interval->kind != GZ_REPORTED || gz_step_fraction(test, segment->interval.to) < 1) {
    return GRAZE_OK;
  }
  if (within.detail != test->step->detail && within.end.count == 1) {
    gz_touch all;
    GZ_TRY(gz_find_touch(segment->pair->context, within.threads, segment->pair->a, segment->pair->b,
                         test->step->detail, within.warm, &all));
    within.end = gz_touches(&all) ? all : within.end;
  }
  return gz_describe_interval(
      test, interval,
      (gz_snapshot_def){.instances = test->instances,
                        .touch = within.end,
                        .fraction = 1,
                        .impact_poses =
                            interval->contact ? interval->contact->impact_poses : NULL});
}
