// Quick, conservative tests on the box around a rest shape.
#ifndef GZ_WORLD_STEP_BOXES_H
#define GZ_WORLD_STEP_BOXES_H

#include "base/cpu.h"
#include "world/bodies.h"

/// Room for the tolerance of a sweep of the body. gz_path_bounds leaves four times that, of the sum
/// of a box's three sides, and no side is longer than twice the radius and the travel.
static inline double gz_sweep_room(const gz_body *body) {
  double travel = gz_body_travel(body);
  return travel > 0 ? 24 * GZ_SWEEP_TOLERANCE * (body->shape->radius + travel) : 0;
}

/// How far to grow the box of a body's last pose so that it holds the whole step.
static inline double gz_swept_margin(const gz_body *body) {
  return gz_body_travel(body) + gz_sweep_room(body);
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

/// The widest gap that one of the 15 separating axes shows between two rigid bodies, less its
/// rounding. Unless `starts` is NULL, the same axis must show it at those two poses too.
GZ_DECLARE_KERNEL(double, gz_gap_of_boxes,
                  (const gz_body *a, const gz_body *b, const graze_pose *starts));

#endif
