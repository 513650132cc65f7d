// Blocking: a mover stops where it first meets an obstacle, within the step.
#ifndef GZ_WORLD_STEP_BLOCK_H
#define GZ_WORLD_STEP_BLOCK_H

#include "world/step/candidates.h"

typedef struct gz_stop {
  double impact;   ///< the fraction at which they meet
  double fraction; ///< at which to stop: the same, but sure to be in contact
  gz_body *body;   ///< that meets the obstacle
  gz_body *mover;  ///< that body, or one that carries it
  const gz_body *obstacle;
} gz_stop;

typedef GZ_ARRAY(gz_stop) gz_stop_list;

/// Cuts short the paths of the movers that the candidates' intervals show to be blocked. If it sets
/// `stopped`, the step's detection is out of date, and must be done again.
graze_status gz_block(gz_stop_list *stops, const gz_candidate_list *candidates, graze_world *world,
                      const gz_step *step, gz_worker *worker, bool *stopped);

#endif
