#include "motion/path.h"

#include "geometry/nearest.h"
#include "motion/motion.h"

graze_status gz_check_interval_count(size_t count) {
  if (count > GZ_MAX_INTERVALS) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "a motion turns or reverses too often in one step to be swept; raise the "
                      "world's rate, or set continuous to false");
  }
  return count % 256 ? GRAZE_OK : gz_check_interrupt();
}

double gz_link_time(const gz_link *link, double fraction) {
  return fraction == 1 ? link->to_time
                       : link->from_time + fraction * (link->to_time - link->from_time);
}

double gz_link_next_breakpoint(const gz_link *link, double fraction) {
  if (!link->motion || !link->motion->def.next_corner) {
    return INFINITY;
  }
  const graze_motion_def *def = &link->motion->def;
  double time = def->next_corner(def->state, gz_link_time(link, fraction));
  return time <= link->to_time ? (time - link->from_time) / (link->to_time - link->from_time)
                               : INFINITY;
}

gz_interval gz_interval_to_breakpoint(double *position, double breakpoint, double age) {
  double blur = 0x1p-49 * age;
  gz_interval interval = {*position, gz_min(gz_max(*position, breakpoint - blur), 1)};
  *position = breakpoint > 1 || interval.from == 1 ? INFINITY : gz_min(breakpoint + blur, 1);
  return interval;
}

graze_status gz_link_pose(const gz_link *link, double fraction, graze_pose *pose) {
  if (fraction == 0 || fraction == 1 || !gz_link_moves(link)) {
    *pose = fraction == 0 ? link->from : link->to;
    return GRAZE_OK;
  }
  if (link->motion) {
    return graze_motion_evaluate(link->motion, link->motion_start, gz_link_time(link, fraction),
                                 pose);
  }
  *pose = (graze_pose){gz_lerp(link->from.position, link->to.position, fraction),
                       graze_quat_slerp(link->from.rotation, link->to.rotation, fraction)};
  return GRAZE_OK;
}

// Two poses a blur apart differ by no more than 2⁻⁴⁸ of the movement since the motion was set.
static bool are_apart(const graze_pose *a, const graze_pose *b) {
  graze_quat turn = gz_quat_multiply(a->rotation, gz_conjugate(b->rotation));
  return gz_max_norm(gz_sub(a->position, b->position)) > 0x1p-36 * gz_max_norm(a->position) ||
         gz_max_norm(gz_vec(turn.x, turn.y, turn.z)) > 0x1p-36;
}

graze_status gz_link_next_jump(const gz_link *link, double fraction, double *jump) {
  for (size_t count = 1; (*jump = gz_link_next_breakpoint(link, fraction)) <= 1; count++) {
    GZ_TRY(gz_check_interval_count(count));
    gz_interval before = gz_interval_to_breakpoint(&fraction, *jump, gz_link_age(link));
    if (fraction == INFINITY) {
      *jump = INFINITY;
      break;
    }
    graze_pose early, late;
    GZ_TRY(gz_link_pose(link, before.to, &early));
    GZ_TRY(gz_link_pose(link, fraction, &late));
    if (are_apart(&early, &late)) {
      break;
    }
  }
  return GRAZE_OK;
}

graze_status gz_link_part(const gz_link *link, gz_interval interval, gz_link *part) {
  *part = *link;
  part->from_time = gz_link_time(link, interval.from);
  part->to_time = gz_link_time(link, interval.to);
  GZ_TRY(gz_link_pose(link, interval.from, &part->from));
  return gz_link_pose(link, interval.to, &part->to);
}

graze_movement gz_link_movement(const gz_link *link, gz_interval interval) {
  graze_movement movement = {0};
  if (link->motion) {
    const graze_motion_def *def = &link->motion->def;
    def->bound(def->state, &link->motion_start,
               gz_link_time(link, gz_min(interval.from, interval.to)),
               gz_link_time(link, gz_max(interval.from, interval.to)), &movement);
    double step = link->to_time - link->from_time;
    movement.speed = gz_scale(movement.speed, step);
    movement.acceleration = gz_scale(movement.acceleration, step * step);
    movement.turn_rate *= step * GZ_RADIANS_PER_DEGREE;
    movement.turn_acceleration *= step * step * GZ_RADIANS_PER_DEGREE;
  } else if (gz_link_moves(link)) {
    movement.speed = gz_abs(gz_sub(link->to.position, link->from.position));
    movement.turn_rate =
        GZ_RADIANS_PER_DEGREE *
        gz_shortest_turn(link->from.rotation, link->to.rotation, &movement.turn_axis);
  }
  return movement;
}

graze_status gz_path_pose(const gz_link *link, double fraction, graze_pose *pose) {
  GZ_TRY(gz_link_pose(link, fraction, pose));
  while ((link = link->parent)) {
    graze_pose above;
    GZ_TRY(gz_link_pose(link, fraction, &above));
    *pose = graze_pose_compose(above, *pose);
  }
  return GRAZE_OK;
}

void gz_path_start(const gz_link *link, graze_pose *pose) {
  *pose = link->from;
  while ((link = link->parent)) {
    gz_compose_poses(&link->from, pose, pose);
  }
}

/// How far a turn may carry a point of `box` from where `end` puts it, along each axis.
static graze_vec3 turning_reach(const graze_movement *movement, double length,
                                const gz_transform *end, graze_bounds box) {
  graze_vec3 axis = movement->turn_axis, half = gz_bounds_half(box);
  graze_vec3 arm = gz_sub(gz_bounds_center(box), movement->anchor);
  if (gz_max_norm(axis) > 0) {
    arm = gz_cross(gz_rotate(end, arm), axis);
  }
  double lever = gz_norm(arm) + gz_norm(half);
  double chord = gz_min(movement->turn_rate * length, 2) * lever;
  if (gz_max_norm(axis) == 0) {
    return gz_vec(chord, chord, chord);
  }
  graze_vec3 square = gz_vec(axis.x * axis.x, axis.y * axis.y, axis.z * axis.z);
  return gz_scale(
      gz_vec(sqrt(square.y + square.z), sqrt(square.z + square.x), sqrt(square.x + square.y)),
      chord);
}

/// The offsets, from where `end` puts them, of the points of `box` during an interval that ends
/// there.
static graze_status interval_offsets(const gz_link *link, gz_interval interval,
                                     const gz_transform *end, graze_bounds box,
                                     graze_bounds *offsets) {
  graze_movement movement = gz_link_movement(link, interval);
  graze_pose start;
  GZ_TRY(gz_link_pose(link, interval.from, &start));
  graze_vec3 back = gz_sub(start.position, end->pose.position);
  if (gz_max_norm(movement.anchor) > 0) {
    back =
        gz_sub(graze_pose_apply(start, movement.anchor), gz_transform_point(end, movement.anchor));
  }
  // The anchor strays from its chord by no more than either of these.
  double length = interval.to - interval.from;
  graze_vec3 sag_bound = gz_vec_min(gz_scale(movement.acceleration, length * length / 8),
                                    gz_scale(movement.speed, length));
  if (movement.turn_rate > 0) {
    sag_bound = gz_add(sag_bound, turning_reach(&movement, length, end, box));
  }
  graze_vec3 zero = {0, 0, 0};
  *offsets = (graze_bounds){gz_sub(gz_vec_min(back, zero), sag_bound),
                            gz_add(gz_vec_max(back, zero), sag_bound)};
  return GRAZE_OK;
}

static graze_bounds sum_of_bounds(graze_bounds a, graze_bounds b) {
  return (graze_bounds){gz_add(a.min, b.min), gz_add(a.max, b.max)};
}

/// The offsets of the points of `box` from where `end` puts them.
static graze_bounds offsets_between(const gz_transform *other, const gz_transform *end,
                                    graze_bounds box) {
  gz_transform difference = {.pose.position = gz_sub(other->pose.position, end->pose.position)};
  for (int i = 0; i < 3; i++) {
    difference.rows[i] = gz_sub(other->rows[i], end->rows[i]);
  }
  return gz_transform_bounds(&difference, box);
}

/// The same for the whole step, in the parent's frame. `end` is the link's last pose.
static graze_status link_offsets(const gz_link *link, const gz_transform *end, graze_bounds box,
                                 graze_bounds *offsets) {
  *offsets = (graze_bounds){0};
  size_t count = 0;
  for (double position = 0; position <= 1;) {
    GZ_TRY(gz_check_interval_count(++count));
    double breakpoint = gz_link_next_breakpoint(link, position);
    gz_interval interval =
        gz_interval_to_breakpoint(&position, breakpoint, breakpoint > 1 ? 1 : gz_link_age(link));
    graze_bounds part;
    if (interval.to == 1) {
      GZ_TRY(interval_offsets(link, interval, end, box, &part));
    } else {
      graze_pose pose;
      GZ_TRY(gz_link_pose(link, interval.to, &pose));
      gz_transform at_breakpoint = gz_transform_of(pose);
      GZ_TRY(interval_offsets(link, interval, &at_breakpoint, box, &part));
      part = sum_of_bounds(part, offsets_between(&at_breakpoint, end, box));
    }
    *offsets = gz_bounds_merge(*offsets, part);
  }
  return GRAZE_OK;
}

// Moving the links back in time one by one, from the top, each adds its own offsets. Those of a
// link that hangs from a moving one may point anywhere.
static graze_status chain_offsets(const gz_link *link, graze_bounds local, graze_bounds *offsets) {
  gz_transform below = gz_transform_identity();
  graze_bounds top = {0};
  double drift = 0;
  for (; link; link = link->parent) {
    gz_transform end = gz_transform_of(link->to);
    if (gz_link_moves(link)) {
      drift += gz_norm(gz_vec_max(gz_abs(top.min), gz_abs(top.max)));
      GZ_TRY(link_offsets(link, &end, gz_transform_bounds(&below, local), &top));
    } else {
      gz_transform turn = end;
      turn.pose.position = gz_vec(0, 0, 0);
      top = gz_transform_bounds(&turn, top);
    }
    below = gz_transform_compose(&end, &below);
  }
  *offsets = gz_bounds_grow(top, drift);
  return GRAZE_OK;
}

gz_travel gz_link_travel(const gz_link *link) {
  if (gz_link_next_breakpoint(link, 0) <= 1) {
    return (gz_travel){.shift = INFINITY, .push = INFINITY};
  }
  graze_movement movement = gz_link_movement(link, (gz_interval){0, 1});
  double arm = gz_sum_norm(movement.anchor), turn = movement.turn_rate;
  double swing = turn * turn + movement.turn_acceleration;
  return (gz_travel){gz_norm(movement.speed) + turn * arm, turn,
                     gz_sum_norm(movement.acceleration) + swing * arm, swing};
}

graze_status gz_path_bounds(const gz_link *link, const gz_transform *end, graze_bounds local,
                            graze_bounds *swept) {
  graze_bounds offsets = {0};
  if (link) {
    GZ_TRY(link->parent ? chain_offsets(link, local, &offsets)
                        : link_offsets(link, end, local, &offsets));
  }
  graze_bounds box = sum_of_bounds(gz_transform_bounds(end, local), offsets);
  double rounding = 0x1p-42 * gz_max_norm(gz_vec_max(gz_abs(box.min), gz_abs(box.max)));
  *swept = gz_bounds_grow(box, 4 * GZ_SWEEP_TOLERANCE * gz_sum_norm(gz_sub(box.max, box.min)) +
                                   rounding);
  return GRAZE_OK;
}
