// What steps remember of the regions of a pair of bodies, and the spans that they report of them.
#ifndef GZ_WORLD_STEP_REGION_TRACKS_H
#define GZ_WORLD_STEP_REGION_TRACKS_H

#include "world/step/candidates.h"

#define GZ_FROM_LAST_STEP UINT32_MAX

/// How the regions of two bodies stand.
typedef struct gz_region_standing {
  gz_region_history history;
  double until;        ///< in steps
  uint32_t serials[2]; ///< of the bodies' sets
} gz_region_standing;

typedef struct gz_region_track {
  uint64_t key;
  gz_region_standing before, next; ///< at the last step, and in this detection
  /// The interval of the pair's result that the open spans are in, or GZ_FROM_LAST_STEP.
  uint32_t interval;
  double steady_until; ///< in steps: the regions need no tracing before then
  bool followed;       ///< otherwise its spans only end
} gz_region_track;

typedef struct gz_region_tracks {
  gz_table table;
  GZ_ARRAY(gz_region_track *) given, spare; ///< to this detection's candidates; and to none
  gz_region_span_list spans;                ///< this step's
} gz_region_tracks;

void gz_region_tracks_free(gz_region_tracks *tracks);

/// To each candidate whose regions are followed, or were.
graze_status gz_give_region_tracks(gz_region_tracks *tracks, gz_candidate_list *candidates,
                                   const graze_world *world, const gz_step *step);

graze_status gz_list_region_spans(gz_region_tracks *tracks, const gz_candidate_list *candidates,
                                  const graze_world *world, const gz_step *step);
void gz_commit_region_tracks(gz_region_tracks *tracks, graze_world *world);

// region_test.c

/// Ends the open spans if the contact that they were in is over, unless that is the interval
/// `next`.
graze_status gz_end_stale_spans(gz_region_track *track, const gz_pair_result *result,
                                const gz_pair_interval *next);

#endif
