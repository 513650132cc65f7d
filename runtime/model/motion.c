// A node of a rig as a body's motion, with the bounds that let sweeps follow it.
#include <stdlib.h>

#include "base/status.h"
#include "model/rig.h"

typedef struct node_motion {
  gz_rig *rig;
  uint32_t node;
  // A robot's link moves by its last operation alone, so the rest is worked out once.
  const gz_operation *joint;
  gz_node_map origin;
  graze_vec3 axis;      ///< of a hinge, as a unit; of a slide, as it is
  graze_vec3 turn_axis; ///< a hinge's, in the parent's frame
} node_motion;

static graze_status evaluate(void *state, const graze_pose *start, double time, graze_pose *pose) {
  (void)start;
  const node_motion *motion = state;
  gz_linear inherited = gz_rig_inherited(motion->rig, motion->node, time);
  *pose = gz_rig_map(motion->rig, motion->node, &inherited, time).pose;
  return graze_pose_normalize(pose);
}

static const gz_operation *operations_of(const node_motion *motion, uint32_t *count) {
  const gz_rig_node *node = &motion->rig->nodes[motion->node];
  *count = node->operation_count;
  return &motion->rig->operations[node->first_operation];
}

static double next_corner(void *state, double time) {
  const node_motion *motion = state;
  double corner = INFINITY;
  uint32_t count = 0;
  for (const gz_operation *operation = operations_of(motion, &count); count-- > 0; operation++) {
    for (uint32_t i = 0; operation->moving && i < gz_operation_width(operation->kind); i++) {
      const gz_curve *curve = motion->rig->curves[operation->slot + i];
      if (curve) {
        corner = gz_min(corner, gz_curve_next_breakpoint(curve, motion->rig->clock, time));
      }
    }
  }
  return corner;
}

static gz_curve_bound bound_of(const gz_rig *rig, uint32_t slot, double time) {
  return rig->curves[slot] ? gz_curve_bound_at(rig->curves[slot], rig->clock, time)
                           : (gz_curve_bound){.size = fabs(rig->values[slot])};
}

static graze_vec3 add_to_each(graze_vec3 v, double more) {
  return gz_add(v, gz_vec(more, more, more));
}

/// Adds an offset of `along` times a number, made in `frame`. Once that frame turns, at ω and α, an
/// offset d has the speed ω|d| + |d′| and the acceleration (α + ω²)|d| + 2ω|d′| + |d″|.
static void add_shift(graze_movement *movement, const gz_node_map *frame, graze_vec3 along,
                      gz_curve_bound number) {
  graze_pose turn = {.rotation = frame->pose.rotation};
  along = graze_pose_apply(turn, gz_linear_apply(&frame->stretch, along));
  if (movement->turn_rate == 0) {
    movement->speed = gz_add(movement->speed, gz_scale(gz_abs(along), number.speed));
    movement->acceleration =
        gz_add(movement->acceleration, gz_scale(gz_abs(along), number.acceleration));
    return;
  }
  double rate = movement->turn_rate * GZ_RADIANS_PER_DEGREE, length = gz_length(along);
  double swing = movement->turn_acceleration * GZ_RADIANS_PER_DEGREE + rate * rate;
  movement->speed = add_to_each(movement->speed, length * (rate * number.size + number.speed));
  movement->acceleration =
      add_to_each(movement->acceleration,
                  length * (swing * number.size + 2 * rate * number.speed + number.acceleration));
}

static void add_turn(graze_movement *movement, const gz_node_map *frame, gz_curve_bound turn) {
  if (turn.speed == 0) {
    return;
  }
  graze_vec3 axis = graze_pose_apply((graze_pose){.rotation = frame->pose.rotation}, turn.axis);
  movement->turn_axis = movement->turn_rate == 0 ? gz_normalize(axis) : gz_vec(0, 0, 0);
  movement->turn_acceleration +=
      turn.acceleration + movement->turn_rate * turn.speed * GZ_RADIANS_PER_DEGREE;
  movement->turn_rate += turn.speed;
}

static void add_operation(graze_movement *movement, const gz_rig *rig,
                          const gz_operation *operation, const gz_node_map *frame, double time) {
  uint32_t slot = operation->slot;
  graze_vec3 axis = gz_vec_at(&rig->values[slot]);
  if (operation->kind == GZ_MOVE) {
    for (uint32_t i = 0; i < 3; i++) {
      add_shift(movement, frame, gz_vec(i == 0, i == 1, i == 2), bound_of(rig, slot + i, time));
    }
  } else if (operation->kind == GZ_SLIDE) {
    add_shift(movement, frame, axis, bound_of(rig, slot + 3, time));
  } else if (operation->kind == GZ_TURN) {
    add_turn(movement, frame, bound_of(rig, slot, time));
  } else if (operation->kind == GZ_HINGE) {
    gz_curve_bound angle = bound_of(rig, slot + 3, time);
    angle.axis = axis;
    add_turn(movement, frame, angle);
  }
}

/// The interval's end may be the next segment's start.
static double time_within(double from, double to) {
  double middle = from + (to - from) / 2;
  return middle < to ? middle : from;
}

/// The anchor is the node's origin, which lies on the axis of a robot's joint: its bounds are
/// exact.
static void bound(void *state, const graze_pose *start, double from, double to,
                  graze_movement *movement) {
  (void)start;
  const node_motion *motion = state;
  double time = time_within(from, to);
  gz_node_map frame = {graze_pose_identity(), gz_rig_inherited(motion->rig, motion->node, time)};
  *movement = (graze_movement){0};
  uint32_t count = 0;
  for (const gz_operation *operation = operations_of(motion, &count); count-- > 0; operation++) {
    add_operation(movement, motion->rig, operation, &frame, time);
    gz_rig_apply(motion->rig, operation, time, &frame);
  }
}

static const gz_curve *curve_of(const node_motion *motion) {
  return motion->rig->curves[motion->joint->slot + 3];
}

static graze_status evaluate_joint(void *state, const graze_pose *start, double time,
                                   graze_pose *pose) {
  (void)start;
  const node_motion *motion = state;
  double amount, sine, cosine;
  gz_curve_evaluate(curve_of(motion), motion->rig->clock, time, &amount);
  amount += motion->joint->offset;
  *pose = motion->origin.pose;
  if (motion->joint->kind == GZ_SLIDE) {
    graze_vec3 shift = gz_linear_apply(&motion->origin.stretch, gz_scale(motion->axis, amount));
    pose->position = graze_pose_apply(*pose, shift);
  } else {
    graze_sin_cos(amount / 2, &sine, &cosine);
    graze_vec3 v = gz_scale(motion->axis, sine);
    pose->rotation =
        gz_quat_multiply(pose->rotation, (graze_quat){v.x + 0.0, v.y + 0.0, v.z + 0.0, cosine});
  }
  return gz_pose_is_normal(pose) ? GRAZE_OK : graze_pose_normalize(pose);
}

static void bound_joint(void *state, const graze_pose *start, double from, double to,
                        graze_movement *movement) {
  (void)start;
  const node_motion *motion = state;
  gz_curve_bound rates =
      gz_curve_bound_at(curve_of(motion), motion->rig->clock, time_within(from, to));
  *movement = (graze_movement){0};
  if (motion->joint->kind == GZ_SLIDE) {
    add_shift(movement, &motion->origin, motion->axis, rates);
  } else if (rates.speed != 0) {
    *movement = (graze_movement){.turn_rate = rates.speed,
                                 .turn_acceleration = rates.acceleration,
                                 .turn_axis = motion->turn_axis};
  }
}

static double next_joint_corner(void *state, double time) {
  const node_motion *motion = state;
  return gz_curve_next_breakpoint(curve_of(motion), motion->rig->clock, time);
}

/// The node's last operation, if that is a hinge or a slide whose amount is all that changes.
static const gz_operation *find_joint(const gz_rig *rig, uint32_t node) {
  const gz_rig_node *own = &rig->nodes[node];
  const gz_operation *joint = gz_rig_joint(rig, node);
  bool alone = joint && own->steady && own->bounded && rig->curves[joint->slot + 3] &&
               gz_max_norm(gz_vec_at(&rig->values[joint->slot])) > 0;
  for (uint32_t i = 0; alone && i + 1 < own->operation_count; i++) {
    alone = !rig->operations[own->first_operation + i].moving;
  }
  return alone ? joint : NULL;
}

static void destroy(void *state) {
  node_motion *motion = state;
  gz_rig_release(motion->rig);
  free(motion);
}

graze_status gz_rig_motion(gz_rig *rig, uint32_t node, graze_motion **motion) {
  node_motion *state = malloc(sizeof *state);
  if (!state) {
    return gz_out_of_memory();
  }
  *state = (node_motion){gz_rig_retain(rig), node, .joint = find_joint(rig, node)};
  graze_motion_def def = {.state = state,
                          .evaluate = evaluate,
                          .bound = rig->nodes[node].bounded ? bound : NULL,
                          .next_corner = next_corner,
                          .destroy = destroy,
                          .duration = gz_rig_duration(rig)};
  if (state->joint) {
    graze_vec3 axis = gz_vec_at(&rig->values[state->joint->slot]);
    state->origin = gz_rig_origin(rig, node);
    state->axis = state->joint->kind == GZ_HINGE ? gz_normalize(axis) : axis;
    state->turn_axis =
        gz_normalize(graze_pose_apply((graze_pose){.rotation = state->origin.pose.rotation}, axis));
    def.evaluate = evaluate_joint;
    def.bound = bound_joint;
    def.next_corner = next_joint_corner;
  }
  graze_status status = graze_motion_create(&def, motion);
  if (status != GRAZE_OK) {
    destroy(state);
  }
  return status;
}
