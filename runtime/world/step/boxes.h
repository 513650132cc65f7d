// Quick, conservative tests on the box around a rest shape.
#ifndef GZ_WORLD_STEP_BOXES_H
#define GZ_WORLD_STEP_BOXES_H

#include "base/cpu.h"
#include "world/bodies.h"

/// How far to grow the box of a body's last pose so that it holds the whole step, with room for a
/// sweep's tolerance.
static inline double gz_swept_margin(const gz_body *body) {
  double travel = gz_body_travel(body);
  return travel > 0 ? travel + 24 * GZ_SWEEP_TOLERANCE * (body->shape->radius + travel) : 0;
}

typedef struct gz_boxing {
  graze_bounds *boxes;     ///< by rank
  gz_slot_list *stretched; ///< gains the ranks of the swept bodies; it has room for all
  double advance;          ///< is raised to the farthest that a face moved outward
} gz_boxing;

/// Sets the boxes of the listed bodies from `first` on, and gives the place of the first that it
/// leaves: one that deforms, or moves so far beside its thickness that it needs a tighter box.
GZ_DECLARE_KERNEL(size_t, gz_box_rigid_bodies,
                  (const gz_bodies *bodies, const gz_slot_list *list, size_t first,
                   gz_boxing *boxing));

/// Whether one of the 15 separating axes puts two rigid bodies more than `gap` apart.
GZ_DECLARE_KERNEL(bool, gz_boxes_are_apart, (const gz_body *a, const gz_body *b, double gap));

#endif
