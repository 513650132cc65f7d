// The first stage of a step: motions, and the links that sweeps follow.
#ifndef GZ_WORLD_STEP_MOVE_H
#define GZ_WORLD_STEP_MOVE_H

#include "world/bodies.h"
#include "world/step/step.h"

/// Puts every animated body as it is at the step's end, with its link. Whether that succeeds or
/// not, gz_move_finish must follow, which keeps the changes or undoes them.
graze_status gz_move(gz_bodies *bodies, const gz_step *step);
void gz_move_finish(gz_bodies *bodies, const gz_step *step, bool keep);

#endif
