#include "query/ccd/relative_motion.h"

#include "geometry/nearest.h"

static const double FULL_TURN = 360 * GZ_RADIANS_PER_DEGREE;

/// In radians. Past this, a chord's sag is over a tenth of its length, and swept boxes grow loose.
static const double MOST_TURN = 0.8;

static const gz_link *link_of(const gz_instance *instance, gz_link *still) {
  if (instance->link) {
    return instance->link;
  }
  *still = (gz_link){.from = instance->transform.pose, .to = instance->transform.pose};
  return still;
}

const gz_link *gz_common_ancestor(const gz_link *a, const gz_link *b) {
  while (a != b && a && b) {
    if (a->depth > b->depth) {
      a = a->parent;
    } else {
      b = b->parent;
    }
  }
  return a == b ? a : NULL;
}

static size_t links_below(const gz_link *link, const gz_link *ancestor) {
  size_t count = 0;
  for (; link != ancestor; link = link->parent) {
    count++;
  }
  return count;
}

static void set_joint(gz_relative_motion *relative, size_t index, const gz_link *link,
                      bool inverse) {
  gz_chain_joint *joint = &relative->joints.items[index];
  joint->link = link;
  joint->inverse = inverse;
  joint->moves = gz_link_moves(link);
  relative->moving_joints += joint->moves;
  relative->age = gz_max(relative->age, gz_link_age(link));
}

graze_status gz_relative_begin(gz_relative_motion *relative, const gz_instance *a,
                               const gz_instance *b) {
  const gz_link *link_a = link_of(a, &relative->still_a), *link_b = link_of(b, &relative->still_b);
  const gz_link *ancestor = gz_common_ancestor(link_a, link_b);
  size_t count_a = links_below(link_a, ancestor), count = count_a + links_below(link_b, ancestor);
  GZ_TRY(GZ_RESERVE(&relative->joints, count));
  relative->joints.count = count;
  relative->a = a;
  relative->b = b;
  relative->vertices_a = a->deforming ? gz_tree_vertex_motion(a->tree) : (gz_vertex_motion){0};
  relative->vertices_b = b->deforming ? gz_tree_vertex_motion(b->tree) : (gz_vertex_motion){0};
  relative->moving_joints = 0;
  relative->age = 1;
  // Each link is crossed here and for the world vertices, within gz_transform_error each time.
  relative->rounding = 0x1p-47 * (3.0 + link_a->depth + link_b->depth);
  for (size_t i = 0; i < count_a; i++, link_a = link_a->parent) {
    set_joint(relative, i, link_a, true);
  }
  for (size_t i = count; i > count_a; i--, link_b = link_b->parent) {
    set_joint(relative, i - 1, link_b, false);
  }
  return GRAZE_OK;
}

double gz_relative_next_breakpoint(const gz_relative_motion *relative, double fraction) {
  double corner = INFINITY;
  for (size_t i = 0; i < relative->joints.count; i++) {
    corner = gz_min(corner, gz_link_next_breakpoint(relative->joints.items[i].link, fraction));
  }
  return corner;
}

/// Takes `to_a`, which leads from one side of joint `index` to a's frame, to its other side.
static graze_status cross_joint(const gz_relative_motion *relative, size_t index, double fraction,
                                gz_transform *to_a) {
  const gz_chain_joint *joint = &relative->joints.items[index];
  const gz_instance *owner = joint->inverse ? relative->a : relative->b;
  bool is_placed = (fraction == 1 || !joint->moves) && !joint->link->parent &&
                   (!owner->link || owner->link == joint->link);
  gz_transform own = owner->transform;
  if (!is_placed) {
    graze_pose pose;
    GZ_TRY(gz_link_pose(joint->link, fraction, &pose));
    own = gz_transform_of(pose);
  }
  if (joint->inverse) {
    own = gz_transform_inverse(&own);
  }
  *to_a = index == 0 ? own : gz_transform_compose(to_a, &own);
  return GRAZE_OK;
}

static graze_status transform_at(const gz_relative_motion *relative, double fraction,
                                 gz_transform *transform) {
  *transform = gz_transform_identity();
  for (size_t i = 0; i < relative->joints.count; i++) {
    GZ_TRY(cross_joint(relative, i, fraction, transform));
  }
  return GRAZE_OK;
}

graze_status gz_relative_transform(const gz_relative_motion *relative, double progress,
                                   gz_transform *transform) {
  if (progress == 0 || progress == 1 || relative->moving_joints == 0) {
    *transform = progress == 0 ? relative->start : relative->end;
    return GRAZE_OK;
  }
  return transform_at(relative, gz_relative_fraction(relative, progress), transform);
}

static void list_accelerations(gz_chain_joint *joint, const gz_transform *parent) {
  const graze_movement *movement = &joint->movement;
  joint->acceleration_count = 0;
  if (gz_max_norm(movement->speed) == 0 || gz_max_norm(movement->acceleration) == 0) {
    return;
  }
  if (gz_max_norm(movement->push_axis) > 0) {
    joint->accelerations[joint->acceleration_count++] = gz_scale(
        gz_rotate(parent, gz_normalize(movement->push_axis)), gz_norm(movement->acceleration));
    return;
  }
  for (; joint->acceleration_count < 3; joint->acceleration_count++) {
    int axis = joint->acceleration_count;
    joint->accelerations[axis] =
        gz_scale(joint->parent_axes[axis], gz_component(movement->acceleration, axis));
  }
}

static void place_joint(gz_relative_motion *relative, gz_chain_joint *joint,
                        const gz_transform *child, const gz_transform *parent) {
  double length = relative->length;
  graze_movement *movement = &joint->movement;
  *movement = gz_link_movement(joint->link, relative->interval);
  movement->speed = gz_scale(movement->speed, length);
  movement->acceleration = gz_scale(movement->acceleration, length * length);
  movement->turn_rate *= length;
  movement->turn_acceleration *= length * length;
  joint->anchor = gz_transform_point(child, movement->anchor);
  joint->axis = gz_rotate(parent, movement->turn_axis);
  for (int axis = 0; axis < 3; axis++) {
    joint->parent_axes[axis] = gz_transform_axis(parent, axis);
  }
  list_accelerations(joint, parent);
  relative->magnitude += gz_sum_norm(movement->anchor);
  if (joint->link->motion) {
    relative->magnitude += gz_sum_norm(joint->link->motion_start.position);
  }
}

static void find_spin_axis(gz_relative_motion *relative) {
  const gz_chain_joint *joints = relative->joints.items, *spin = NULL;
  relative->spin = NULL;
  for (size_t i = 0; i < relative->joints.count; i++) {
    if (joints[i].moves && joints[i].movement.turn_rate > 0) {
      if (spin || gz_max_norm(joints[i].axis) == 0) {
        return;
      }
      spin = &joints[i];
    }
  }
  relative->spin = spin;
  relative->axis_drift = 0;
  for (size_t i = 0; spin && i < relative->joints.count; i++) {
    for (int axis = 0; joints[i].moves && axis < 3; axis++) {
      relative->axis_drift += gz_component(joints[i].movement.speed, axis) *
                              gz_length(gz_cross(joints[i].parent_axes[axis], spin->axis));
    }
  }
}

graze_status gz_relative_enter(gz_relative_motion *relative, gz_interval interval) {
  relative->interval = interval;
  relative->interval_number++;
  relative->length = fabs(interval.to - interval.from);
  relative->magnitude = gz_sum_norm(relative->a->transform.pose.position) +
                        gz_sum_norm(relative->b->transform.pose.position);
  relative->end = gz_transform_identity();
  for (size_t i = 0; i < relative->joints.count; i++) {
    gz_chain_joint *joint = &relative->joints.items[i];
    gz_transform near = relative->end;
    GZ_TRY(cross_joint(relative, i, interval.to, &relative->end));
    relative->magnitude += gz_sum_norm(joint->link->from.position);
    if (joint->moves) {
      place_joint(relative, joint, joint->inverse ? &near : &relative->end,
                  joint->inverse ? &relative->end : &near);
    }
  }
  find_spin_axis(relative);
  return transform_at(relative, interval.from, &relative->start);
}

// Then no point's acceleration is more than a small multiple of its speed.
bool gz_relative_is_short(const gz_relative_motion *relative) {
  double turn = 0;
  for (size_t i = 0; i < relative->joints.count; i++) {
    const graze_movement *movement = &relative->joints.items[i].movement;
    if (!relative->joints.items[i].moves) {
      continue;
    }
    double speed = gz_max_norm(movement->speed);
    turn += movement->turn_rate;
    if ((speed > 0 && gz_max_norm(movement->acceleration) > 8 * speed) ||
        (movement->turn_rate > 0 && movement->turn_acceleration > 8 * movement->turn_rate)) {
      return false;
    }
  }
  return turn <= MOST_TURN;
}

graze_status gz_relative_drop_repeats(gz_relative_motion *relative) {
  const gz_chain_joint *spin = relative->spin;
  if (!spin || relative->moving_joints > 1 || relative->vertices_a.start ||
      relative->vertices_b.start || gz_max_norm(spin->movement.speed) > 0 ||
      spin->movement.turn_acceleration > 0 || spin->movement.turn_rate < 1.1 * FULL_TURN) {
    return GRAZE_OK;
  }
  // The rate is only an upper bound, so see whether a quarter period really turns it by 90°. The
  // search then covers 0.2% more than a period, which makes up for the 0.1° that it may lack.
  double period = FULL_TURN / spin->movement.turn_rate;
  gz_transform later;
  GZ_TRY(gz_relative_transform(relative, period / 4, &later));
  graze_vec3 axis;
  if (gz_shortest_turn(relative->start.pose.rotation, later.pose.rotation, &axis) < 89.9) {
    return GRAZE_OK;
  }
  return gz_relative_enter(relative, (gz_interval){relative->interval.from,
                                                   gz_relative_fraction(relative, 1.002 * period)});
}

/// The greatest distance of the points from a joint's axis, or if it has none, from its anchor.
static double lever_of(const gz_chain_joint *joint, const graze_vec3 *points, int count) {
  bool has_axis = gz_max_norm(joint->axis) > 0;
  graze_vec3 longest = {0, 0, 0};
  double squared = 0;
  for (int i = 0; i < count; i++) {
    graze_vec3 arm = gz_sub(points[i], joint->anchor);
    arm = has_axis ? gz_cross(arm, joint->axis) : arm;
    longest = gz_vec_max(longest, gz_abs(arm));
    squared = gz_max(squared, gz_dot(arm, arm));
  }
  return squared > 0x1p-900 ? sqrt(squared) : gz_sum_norm(longest);
}

// For y = R·(x - anchor) + c, with angular velocity w and r = R·(x - anchor):
//   y' = R·x' + w × r + c'      y" = R·x" + 2w × R·x' + w × (w × r) + w' × r + c"
// An inverse joint is alike, but its shift comes before its turn.
gz_motion_bound gz_relative_measure(gz_relative_motion *relative, gz_subject subject,
                                    const graze_vec3 *points, int count, double displacement) {
  gz_motion_bound bound = {displacement * relative->length, 0};
  for (size_t i = relative->joints.count; i-- > 0;) {
    gz_chain_joint *joint = &relative->joints.items[i];
    if (!joint->moves) {
      continue;
    }
    const graze_movement *movement = &joint->movement;
    double shift = gz_norm(movement->speed), turn = movement->turn_rate;
    joint->turning[subject] = 0;
    if (turn > 0) {
      double speed = bound.speed + (joint->inverse ? shift : 0);
      double lever = lever_of(joint, points, count) + speed;
      joint->turning[subject] =
          2 * turn * speed + (turn * turn + movement->turn_acceleration) * lever;
      bound.speed += turn * lever;
    }
    bound.speed += shift;
    bound.acceleration +=
        joint->turning[subject] + (shift > 0 ? gz_norm(movement->acceleration) : 0);
  }
  return bound;
}

// A turn accelerates points only across its axis. Seen from a joint, the direction is within `tilt`
// of where it is at the end of the interval, since the joints on the way to a turn too.
double gz_relative_acceleration_along(const gz_relative_motion *relative, gz_subject subject,
                                      graze_vec3 direction) {
  double total = 0, tilt = 0;
  for (size_t i = 0; i < relative->joints.count; i++) {
    const gz_chain_joint *joint = &relative->joints.items[i];
    if (!joint->moves) {
      continue;
    }
    const graze_movement *movement = &joint->movement;
    double parent_tilt = tilt;
    if (movement->turn_rate > 0) {
      double across =
          gz_max_norm(joint->axis) > 0 ? gz_length(gz_cross(direction, joint->axis)) : 1;
      total += joint->turning[subject] * gz_min(across + tilt, 1);
      tilt += movement->turn_rate * across;
      parent_tilt = joint->inverse ? tilt : parent_tilt;
    }
    for (int j = 0; j < joint->acceleration_count; j++) {
      total += fabs(gz_dot(direction, joint->accelerations[j])) +
               parent_tilt * gz_sum_norm(joint->accelerations[j]);
    }
  }
  return total;
}
