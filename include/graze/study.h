/// A clearance study: each pair's closest approach, however far apart they stay. Unlike a clearance
/// rule it gives no events, and measures a pair only when it might set a new record.
#ifndef GRAZE_STUDY_H
#define GRAZE_STUDY_H

#include "graze/body.h"

/// The most pairs of bodies in a study, over the whole run.
#define GRAZE_MAX_STUDIED_PAIRS 2000000u

typedef struct graze_studied_pair {
  graze_body_id a, b;   ///< a was spawned first; either may have been removed since
  graze_separation gap; ///< at their closest, the earliest if it was repeated
  double time;
  bool allowed; ///< a rule allowed them to touch then
  bool moves;   ///< at some time, one may have moved relative to the other
} graze_studied_pair;

typedef struct graze_study_def {
  graze_selector a, b;
  graze_pair_filter pairs;
  bool least_only; ///< only the nearest pair of all is wanted, which is quicker
  bool preview;    ///< it looks at only some steps, and at nothing between them
  /// Approaches that are known to come, with only the generations of their bodies. Those from a
  /// preview of an equal run spare this one nearly all its sweeps.
  const graze_studied_pair *known;
  size_t known_count;
} graze_study_def;

/// Studies the steps from the next on, in place of any earlier study. A step that fails may leave
/// the approaches that it found.
GRAZE_API graze_status graze_world_study(graze_world *world, const graze_study_def *def);

/// The pairs so far, in no order. One that has not been measured is at an infinite distance, and
/// with `least_only` all but the nearest may be overstated. The array lasts until the next step.
GRAZE_API const graze_studied_pair *graze_world_studied_pairs(const graze_world *world,
                                                              size_t *count);

#endif
