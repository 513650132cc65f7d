// Quick, conservative tests on the box around a rest shape.
#ifndef GZ_WORLD_BOXES_H
#define GZ_WORLD_BOXES_H

#include "base/cpu.h"
#include "world/body.h"

/// Sets boxes[rank] for the listed bodies, as far as the first that has no mesh, deforms or is
/// swept. Says how many it did, and raises `advance` to the farthest that a face moved outward.
GZ_DECLARE_KERNEL(size_t, gz_box_rigid_bodies,
                  (const gz_body *bodies, const uint32_t *slots, size_t count, graze_bounds *boxes,
                   double *advance));

/// Whether one of the 15 separating axes puts two rigid bodies more than `gap` apart.
GZ_DECLARE_KERNEL(bool, gz_boxes_are_apart, (const gz_body *a, const gz_body *b, double gap));

#endif
