// The second stage of a step: deformers.
#ifndef GZ_WORLD_STEP_DEFORM_H
#define GZ_WORLD_STEP_DEFORM_H

#include "world/deform.h"
#include "world/step/step.h"

/// Gives every deforming body its shape at the step's end. Whether that succeeds or not,
/// gz_deform_finish must follow, which keeps the changes or undoes them.
graze_status gz_deform(gz_bodies *bodies, gz_deform_room *room, const gz_step *step);
void gz_deform_finish(gz_bodies *bodies, gz_deform_room *room, bool keep);

#endif
