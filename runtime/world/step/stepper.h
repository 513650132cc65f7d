// The memory that a world's steps work in, stage by stage.
#ifndef GZ_WORLD_STEP_STEPPER_H
#define GZ_WORLD_STEP_STEPPER_H

#include "world/step/block.h"
#include "world/step/broad_phase.h"
#include "world/step/commit.h"
#include "world/step/deform.h"
#include "world/step/move.h"
#include "world/step/narrow_phase.h"
#include "world/step/open_shells.h"
#include "world/step/pieces.h"
#include "world/step/region_tracks.h"
#include "world/step/study.h"

typedef struct gz_stepper {
  gz_broad broad;
  gz_candidate_list candidates;
  gz_narrow narrow;
  gz_pieces pieces;
  gz_region_tracks regions;
  gz_stop_list stops;
  gz_pending pending;
  gz_doubt_list doubts; ///< this step's new ones
  gz_study study;
} gz_stepper;

/// The stages from the broad phase to the pair tests. gz_narrow_finish must follow.
graze_status gz_detect(graze_world *world, const gz_step *step);

#endif
