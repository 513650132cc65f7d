// What the poses at the two ends of a step settle about two rigid bodies, without a sweep.
#ifndef GZ_WORLD_STEP_ENDS_H
#define GZ_WORLD_STEP_ENDS_H

#include "world/step/pair_test.h"

/// Whether their rest shapes' boxes keep more than `gap` apart throughout.
bool gz_boxes_stay_apart(const gz_body *a, const gz_body *b, double gap);

/// Whether they are small meshes, and a point of one stays within the other, a convex solid.
graze_status gz_point_stays_inside(const gz_pair_test *test, bool *stays);

#endif
