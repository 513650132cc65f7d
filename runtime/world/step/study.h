// The stage of a clearance study. A pair keeps a lower bound on its distance, which each step
// lowers by how far the two can have moved. It is measured only once that bound is below its
// record.
#ifndef GZ_WORLD_STEP_STUDY_H
#define GZ_WORLD_STEP_STUDY_H

#include "graze/study.h"
#include "world/step/pieces.h"

typedef struct gz_pair_watch {
  double least; ///< their distance was no less at the end of `step`
  int64_t step;
  bool is_exact; ///< nor was it more
  gz_hint hint;
} gz_pair_watch;

/// A body of either selector.
typedef struct gz_study_member {
  graze_body_id id;
  uint32_t sides; ///< bit 0 for a, and 1 for b
} gz_study_member;

/// Such a body in the step in hand.
typedef struct gz_study_body {
  gz_body *body;
  gz_instance instance;
  graze_bounds box;
  double travel; ///< no point of it goes farther in the step; infinite if it may jump
} gz_study_body;

typedef struct gz_present_pair {
  uint32_t a, b; ///< among the members
  uint32_t pair;
} gz_present_pair;

/// All zeros is none.
typedef struct gz_study {
  bool active;
  graze_study_def def;
  double least; ///< of all pairs
  GZ_ARRAY(graze_studied_pair) pairs;
  GZ_ARRAY(gz_pair_watch) watches; ///< one for each of those
  gz_multimap places;              ///< from a pair's generations to its place in both
  GZ_ARRAY(gz_study_member) members, next_members;
  GZ_ARRAY(gz_study_body) bodies; ///< one for each member
  GZ_ARRAY(gz_present_pair) present;
} gz_study;

void gz_study_free(gz_study *study);

/// Brings the members, their pairs and `bodies` up to date.
graze_status gz_study_list(gz_study *study, graze_world *world);

/// After the step's detection, while the bodies have their paths.
graze_status gz_study_step(gz_study *study, gz_pieces *pieces, gz_worker *worker,
                           graze_world *world, const gz_step *step);

#endif
