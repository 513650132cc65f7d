// A pair test's regions. Under rules about them, they decide when the contact is reported.
// Otherwise they are only followed while it is.
#include "contact/region_maxima.h"
#include "contact/region_trace.h"
#include "world/regions.h"
#include "world/step/region_tracks.h"

graze_status gz_end_stale_spans(gz_region_track *track, const gz_pair_result *result,
                                const gz_pair_interval *next) {
  const gz_pair_interval *all = gz_intervals_of(result), *own = NULL;
  for (uint32_t i = 0; i < result->count; i++) {
    bool is_carried = all[i].kind == GZ_REPORTED && all[i].from == -INFINITY;
    own =
        (track->interval == GZ_FROM_LAST_STEP ? is_carried : track->interval == i) ? &all[i] : own;
  }
  track->interval = next ? (uint32_t)(next - all) : track->interval;
  return own && (own == next || own->to == INFINITY)
             ? GRAZE_OK
             : gz_end_region_spans(&track->next.history, own ? own->to : 1);
}

static double step_at(const gz_pair_test *test, double fraction) {
  return (double)(test->step->index - 1) + gz_step_fraction(test, fraction);
}

static graze_status begin_query(const gz_segment *segment, bool ruled, gz_ruled_pair *pair,
                                gz_region_query *query) {
  const gz_pair_test *test = segment->test;
  *pair = (gz_ruled_pair){ruled ? test->rules : NULL,
                          {test->a, test->b},
                          step_at(test, (segment->interval.from + segment->interval.to) / 2),
                          GZ_NOT_ALLOWED};
  GZ_TRY(gz_query_regions(pair, segment->pair, query));
  query->piece = test->piece;
  return GRAZE_OK;
}

static void set_up_trace(const gz_segment *segment, gz_interval interval, gz_region_trace *trace) {
  const gz_pair_test *test = segment->test;
  gz_region_standing *standing = &test->track->next;
  const gz_pair_rule *rule = &segment->rule;
  trace->history = &standing->history;
  trace->jumped = segment->disturbed && interval.from == segment->interval.from;
  trace->at_impact = interval.from > segment->interval.from && (rule->by_regions || !rule->allows);
  trace->resumes = !trace->jumped && standing->until == step_at(test, interval.from) &&
                   !test->rule.changes && standing->history.pairs.count > 0;
  trace->peaks = test->step->following == GRAZE_FOLLOW_DEPTHS;
  trace->is_first = test->step->index == 0;
  trace->measures = trace->peaks || trace->is_first || (rule->by_regions && rule->has_depths);
}

/// `trace` comes with `reported`, and what to do when that changes.
static graze_status trace_regions(const gz_segment *segment, gz_interval interval,
                                  gz_region_trace *trace) {
  const gz_pair_test *test = segment->test;
  if (test->track->steady_until >= step_at(test, interval.to)) {
    return GRAZE_OK;
  }
  gz_ruled_pair ruled;
  gz_region_query query;
  GZ_TRY(begin_query(segment, segment->rule.by_regions, &ruled, &query));
  set_up_trace(segment, interval, trace);
  trace->query = &query;
  test->track->next.until = step_at(test, interval.to);
  graze_status status = gz_trace_regions(trace, interval);
  trace->query = NULL;
  return status;
}

graze_status gz_regions_ignore_sag(const gz_segment *whole, bool *ignore) {
  const gz_pair_test *test = whole->test;
  const gz_pair_rule *rule = &test->rule;
  *ignore = !test->track || !test->track->followed || (rule->allows && !rule->by_regions);
  gz_region_trace trace = {0};
  if (*ignore || !(whole->pair->a->deforming || whole->pair->b->deforming)) {
    return GRAZE_OK;
  }
  set_up_trace(whole, whole->interval, &trace);
  gz_ruled_pair ruled;
  gz_region_query query;
  GZ_TRY(begin_query(whole, rule->by_regions, &ruled, &query));
  query.stray = test->sag;
  trace.query = &query;
  GZ_TRY(trace.resumes ? gz_pass_steady_regions(&trace, ignore) : GRAZE_OK);
  if (*ignore) {
    test->track->steady_until = test->track->next.until = step_at(test, 1);
  }
  return GRAZE_OK;
}

static graze_status change_contact(gz_region_trace *trace, double fraction) {
  const gz_segment *segment = trace->data;
  const gz_pair_test *test = segment->test;
  gz_pair_interval *interval;
  GZ_TRY(trace->reported ? gz_report_at(segment, fraction)
                         : gz_open_interval(test, GZ_ALLOWED, 0, fraction, &interval));
  test->track->interval = (uint32_t)(gz_open_contact(test->result) - gz_intervals_of(test->result));
  return GRAZE_OK;
}

static double piece_fraction(const gz_pair_test *test, double fraction) {
  return (fraction - test->piece.from) / (test->piece.to - test->piece.from);
}

graze_status gz_follow_regions(const gz_segment *segment, gz_interval contact) {
  const gz_pair_test *test = segment->test;
  if (!test->track || !test->track->followed) {
    return GRAZE_OK;
  }
  if (segment->rule.by_regions) {
    const gz_pair_interval *open = gz_open_contact(test->result);
    GZ_TRY(gz_end_stale_spans(test->track, test->result, open));
    return trace_regions(segment, contact,
                         &(gz_region_trace){.reported = open->kind == GZ_REPORTED,
                                            .change = change_contact,
                                            .data = (void *)segment});
  }
  double from = gz_step_fraction(test, contact.from), to = gz_step_fraction(test, contact.to);
  for (uint32_t i = 0; i < test->result->count; i++) {
    const gz_pair_interval *each = &gz_intervals_of(test->result)[i];
    if (each->kind == GZ_REPORTED && each->from <= to && each->to > from) {
      gz_interval part = {each->from > from ? piece_fraction(test, each->from) : contact.from,
                          each->to < to ? piece_fraction(test, each->to) : contact.to};
      part.from = gz_min(part.from, part.to);
      GZ_TRY(gz_end_stale_spans(test->track, test->result, each));
      GZ_TRY(trace_regions(segment, part, &(gz_region_trace){0}));
    }
  }
  return GRAZE_OK;
}

graze_status gz_follow_standing_regions(const gz_pair_test *test, bool *reported) {
  if (!test->track || !test->track->followed || !(*reported || test->rule.by_regions)) {
    return GRAZE_OK;
  }
  gz_swept_pair pair = gz_swept_pair_for(test);
  gz_region_trace trace = {0};
  GZ_TRY(trace_regions(&(gz_segment){test, &pair, {1, 1}, test->rule, true}, (gz_interval){1, 1},
                       &trace));
  *reported = trace.reported || !test->rule.by_regions;
  test->track->interval = 0;
  return GRAZE_OK;
}

graze_status gz_seek_segment_maxima(const gz_segment *segment) {
  gz_ruled_pair ruled;
  gz_region_query query;
  GZ_TRY(begin_query(segment, true, &ruled, &query));
  return gz_seek_region_maxima(&query, &segment->test->track->next.history, segment->interval,
                               segment->disturbed);
}
