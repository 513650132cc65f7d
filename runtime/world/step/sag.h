// A deforming body between steps: its shape at any moment, and how far its vertices stray from
// straight lines. Deformers may be Lua, so this runs on the stepping thread.
#ifndef GZ_WORLD_STEP_SAG_H
#define GZ_WORLD_STEP_SAG_H

#include "world/deform.h"
#include "world/step/step.h"

/// The share of a step in which a change of shape that never straightens out is taken for a jump.
#define GZ_SHAPE_JUMP_WIDTH 0x1p-20

typedef struct gz_shape_path {
  gz_deform_room *room;
  gz_body *body;
  const gz_step *step;
  double tolerance;
} gz_shape_path;

/// Sets the positions of an edit's vertices to those at a fraction of the step. They last until the
/// room is next used.
graze_status gz_shape_at(const gz_shape_path *path, double fraction, gz_edit *edit);

/// The sag over a part of the step, at whose ends `tree` has its start and its vertices.
graze_status gz_measure_sag(const gz_shape_path *path, const graze_tree *tree, gz_interval part,
                            gz_sag *sag);

/// The first fraction after `fraction` at which some deformer says that its path may bend sharply.
double gz_next_shape_breakpoint(const gz_shape_path *path, double fraction);

#endif
