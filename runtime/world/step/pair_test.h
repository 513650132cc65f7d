// The pair test: what happens between two bodies in one step, as a list of intervals.
#ifndef GZ_WORLD_STEP_PAIR_TEST_H
#define GZ_WORLD_STEP_PAIR_TEST_H

#include "contact/snapshot.h"
#include "query/intervals/within.h"
#include "world/pairs.h"
#include "world/step/intervals.h"
#include "world/step/step.h"

/// One thread's share of a step's pair tests.
typedef struct gz_worker {
  _Alignas(GZ_CACHE_LINE) gz_context *context;
  int threads; ///< that one of its pairs may be split over, with the contexts after its own
  gz_contact_pool *pool;
  GZ_ARRAY(gz_pair_interval) intervals; ///< of all of its pairs
  size_t triangle_pairs;                ///< that their contacts list
  gz_distance_list clearances;
  gz_distance_list zone_edges[2];
  gz_key_list end_pairs;
} gz_worker;

/// For a pair under a clearance rule. A distance that is not within the rule's is infinite.
typedef struct gz_nearness {
  double record; ///< given: the closest that they have ever come
  graze_approach present;
  graze_approach closest; ///< in this step; it may be overstated where that changes nothing
  gz_hint hint;
} gz_nearness;

typedef struct gz_pair_result {
  gz_worker *worker; ///< that has its intervals; NULL until a test has begun to find them
  uint32_t first, count;
  bool timed; ///< the ends of its intervals are moments, and not just the step
  gz_contact_memory memory;
  gz_nearness *nearness; ///< given, if the pair has a clearance
} gz_pair_result;

static inline gz_pair_interval *gz_intervals_of(const gz_pair_result *result) {
  static gz_pair_interval none;
  return result->count ? &result->worker->intervals.items[result->first] : &none;
}

typedef struct gz_pair_test {
  const gz_step *step;
  const gz_rules *rules;
  const gz_body *a, *b; ///< a was spawned first; equal for self-collision
  graze_body_id ids[2];
  /// The part of the step that is tested, and the bodies in it. Their fractions are of this piece.
  gz_interval piece;
  gz_instance instances[2];
  double sag;        ///< how far the vertices of both, together, may stray from straight lines
  gz_pair_rule rule; ///< over the whole step
  const gz_pair_state *before;
  bool foreseen; ///< its contact lasts through this step, by its look-ahead or by ends.c
  gz_worker *worker;
  gz_pair_result *result;
  struct gz_region_track *track; ///< the candidate's
} gz_pair_test;

/// Adds to test->result what happens in the piece, unless the sag is too great to tell. Then it
/// sets `needs_pieces`, and shorter ones must be tested, in order. Any thread may call it.
graze_status gz_test_pair(const gz_pair_test *test, bool *needs_pieces);

/// For a piece in which a shape jumps: only its end counts.
graze_status gz_test_pair_jump(const gz_pair_test *test);

static inline double gz_step_fraction(const gz_pair_test *test, double fraction) {
  return fraction == 1 ? test->piece.to
                       : test->piece.from + fraction * (test->piece.to - test->piece.from);
}

/// The two bodies as searches take them, with the tolerance that their paths call for.
gz_swept_pair gz_swept_pair_for(const gz_pair_test *test);

/// A part of a piece in which no rule changes and no motion jumps.
typedef struct gz_segment {
  const gz_pair_test *test;
  const gz_swept_pair *pair;
  gz_interval interval;
  gz_pair_rule rule;
  bool disturbed; ///< they may not start it as they ended the one before
} gz_segment;

// intervals.c

graze_status gz_add_interval(const gz_pair_test *test, gz_pair_interval interval);

/// Starts the list with what held at the last step, or goes on with the list of an earlier piece.
graze_status gz_resume_intervals(const gz_pair_test *test);

/// The interval of contact, allowed or reported, that is open; or NULL.
gz_pair_interval *gz_open_contact(const gz_pair_result *result);

/// Likewise for the one within a clearance.
gz_pair_interval *gz_open_near(const gz_pair_result *result, double clearance);

/// Opens an interval at a fraction of the piece, or reopens the last of its kind if that ended
/// then.
graze_status gz_open_interval(const gz_pair_test *test, gz_interval_kind kind, double clearance,
                              double fraction, gz_pair_interval **opened);

/// NULL is allowed.
void gz_close_interval(const gz_pair_test *test, gz_pair_interval *interval, double fraction);

/// Gives a reported interval its contact, in place of any that it has.
graze_status gz_describe_interval(const gz_pair_test *test, gz_pair_interval *interval,
                                  gz_snapshot_def def);

// touching.c

graze_status gz_trace_contact(const gz_segment *segment);

// allowance.c

/// Parts an interval of contact into allowed and reported ones. `parts` says that it ends there.
graze_status gz_judge_contact(const gz_segment *segment, gz_interval contact, bool parts);

/// Whether a contact that begins at a fraction is allowed to, if only because its window is about
/// to open.
graze_status gz_may_begin(const gz_segment *segment, double fraction, bool *allowed);

/// Opens a reported interval at a fraction, with the contact as it is then.
graze_status gz_report_at(const gz_segment *segment, double fraction);

// sides.c. Both do nothing but for two surfaces under a finite allowance.

/// Remembers the side from which a contact begins at a fraction.
graze_status gz_note_arrival(const gz_segment *segment, double fraction);

/// Whether a contact that ends at a fraction leaves them on the other side.
graze_status gz_has_changed_sides(const gz_segment *segment, double fraction, bool *changed);

// region_test.c. The first two do nothing for a pair whose regions are not followed.

/// For an interval of contact that the bodies' own rules have judged, unless it goes by regions.
graze_status gz_follow_regions(const gz_segment *segment, gz_interval contact);

/// For a pair that touches and is not swept, before it has an interval. If it goes by regions, this
/// sets `reported`.
graze_status gz_follow_standing_regions(const gz_pair_test *test, bool *reported);

/// Whether nothing changes in them through a piece in which the contact lasts, however the vertices
/// stray. If so, the piece must be traced next.
graze_status gz_regions_ignore_sag(const gz_segment *whole, bool *ignore);

graze_status gz_seek_segment_maxima(const gz_segment *segment);

// zone_test.c

graze_status gz_trace_zone(const gz_segment *segment);
graze_status gz_test_standing_zone(const gz_pair_test *test);

/// Whether the body keeps its state in the zone, however its vertices stray from straight lines.
graze_status gz_zone_ignores_sag(const gz_pair_test *test, bool *ignores);

// clearance.c

void gz_begin_nearness(const gz_pair_test *test);
graze_status gz_note_impact(const gz_segment *segment, const gz_impact *impact);
graze_status gz_trace_clearances(const gz_segment *segment);

/// For a pair that is not swept.
graze_status gz_test_clearances(const gz_pair_test *test);

#endif
