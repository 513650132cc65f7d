#include "query/ccd/screw.h"

#include "geometry/nearest.h"

/// In radians. The pitch of a lesser turn is too uncertain.
static const double LEAST_TURN = 0x1p-10;

static bool is_steady_with_shift(const gz_relative_motion *relative) {
  bool shifts = false;
  for (size_t i = 0; i < relative->joints.count; i++) {
    const gz_chain_joint *joint = &relative->joints.items[i];
    if (joint->moves && joint->acceleration_count > 0) {
      return false;
    }
    shifts |= joint->moves && gz_max_norm(joint->movement.speed) > 0;
  }
  return shifts && relative->spin->movement.turn_acceleration == 0;
}

/// How far a joint shifts b during the interval, in a's frame as it is at the end.
static graze_status shift_of(const gz_relative_motion *relative, const gz_chain_joint *joint,
                             graze_vec3 *shift) {
  graze_pose from, to;
  GZ_TRY(gz_link_pose(joint->link, relative->interval.from, &from));
  GZ_TRY(gz_link_pose(joint->link, relative->interval.to, &to));
  graze_vec3 anchor = joint->movement.anchor;
  graze_vec3 own = gz_sub(graze_pose_apply(to, anchor), graze_pose_apply(from, anchor));
  *shift = gz_vec(0, 0, 0);
  for (int axis = 0; axis < 3; axis++) {
    double part = (joint->inverse ? -1 : 1) * gz_component(own, axis);
    *shift = gz_add(*shift, gz_scale(joint->parent_axes[axis], part));
  }
  return GRAZE_OK;
}

// A joint's rate is only a bound, and has no sign, so the turn is measured over under half a turn.
static graze_status measure_turn(const gz_relative_motion *relative, double *turn) {
  double progress = gz_min(2 / relative->spin->movement.turn_rate, 1);
  gz_transform later;
  GZ_TRY(gz_relative_transform(relative, progress, &later));
  graze_quat q = gz_quat_multiply(later.pose.rotation, gz_conjugate(relative->start.pose.rotation));
  *turn = 2 * atan(gz_dot(gz_vec(q.x, q.y, q.z), relative->spin->axis) / q.w) / progress;
  return GRAZE_OK;
}

static gz_transform frame_of_axis(graze_vec3 anchor, graze_vec3 axis) {
  graze_quat up = {axis.y, -axis.x, 0, 1 + axis.z};
  gz_transform turn = gz_transform_of((graze_pose){{0, 0, 0}, up});
  return gz_transform_of((graze_pose){gz_scale(gz_rotate(&turn, anchor), -1), up});
}

graze_status gz_find_screw(const gz_relative_motion *relative, double margin, gz_screw *screw,
                           bool *found) {
  *found = false;
  if (!relative->spin || !is_steady_with_shift(relative)) {
    return GRAZE_OK;
  }
  // Of the axis's two senses, this one keeps the turn to z well defined.
  double sense = relative->spin->axis.z < 0 ? -1 : 1, drift = 0;
  graze_vec3 axis = gz_scale(gz_normalize(relative->spin->axis), sense);
  *screw = (gz_screw){.trees = {relative->a->tree, relative->b->tree}};
  for (size_t i = 0; i < relative->joints.count; i++) {
    graze_vec3 shift = {0, 0, 0};
    const gz_chain_joint *joint = &relative->joints.items[i];
    GZ_TRY(joint->moves ? shift_of(relative, joint, &shift) : GRAZE_OK);
    screw->advance += gz_dot(shift, axis);
    drift += gz_norm(gz_cross(shift, axis));
  }
  GZ_TRY(measure_turn(relative, &screw->turn));
  screw->turn *= sense;
  screw->margin = 2 * margin + drift;
  screw->to_axis[0] = frame_of_axis(relative->spin->anchor, axis);
  screw->to_axis[1] = gz_transform_compose(&screw->to_axis[0], &relative->end);
  *found = fabs(screw->turn) > LEAST_TURN && fabs(screw->advance) > 64 * screw->margin;
  return GRAZE_OK;
}
