#include "query/passage.h"

#include "geometry/nearest.h"

static const double FULL_TURN = 360 * GZ_RADIANS_PER_DEGREE;

static const gz_link *link_of(const gz_mover *mover, gz_link *still) {
  if (mover->link) {
    return mover->link;
  }
  *still = (gz_link){.from = mover->placed.transform.pose, .to = mover->placed.transform.pose};
  return still;
}

static const gz_link *common_ancestor(const gz_link *a, const gz_link *b) {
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

static void set_joint(gz_passage *passage, size_t index, const gz_link *link, bool inverse) {
  gz_joint *joint = &passage->joints.items[index];
  joint->link = link;
  joint->inverse = inverse;
  joint->moves = gz_link_moves(link);
  passage->moving_joints += joint->moves;
  passage->age = gz_max(passage->age, gz_link_age(link));
}

graze_status gz_passage_begin(gz_passage *passage, const gz_mover *a, const gz_mover *b) {
  const gz_link *link_a = link_of(a, &passage->still_a), *link_b = link_of(b, &passage->still_b);
  const gz_link *ancestor = common_ancestor(link_a, link_b);
  size_t count_a = links_below(link_a, ancestor), count = count_a + links_below(link_b, ancestor);
  GZ_TRY(GZ_RESERVE(&passage->joints, count));
  passage->joints.count = count;
  passage->a = a;
  passage->b = b;
  passage->flex_a = a->flexing ? gz_tree_flex(a->placed.tree) : (gz_flex){0};
  passage->flex_b = b->flexing ? gz_tree_flex(b->placed.tree) : (gz_flex){0};
  passage->moving_joints = 0;
  passage->age = 1;
  // Each link is crossed here and for the world vertices, within gz_transform_error each time.
  passage->rounding = 0x1p-47 * (3.0 + link_a->depth + link_b->depth);
  for (size_t i = 0; i < count_a; i++, link_a = link_a->parent) {
    set_joint(passage, i, link_a, true);
  }
  for (size_t i = count; i > count_a; i--, link_b = link_b->parent) {
    set_joint(passage, i - 1, link_b, false);
  }
  return GRAZE_OK;
}

double gz_passage_next_corner(const gz_passage *passage, double fraction) {
  double corner = INFINITY;
  for (size_t i = 0; i < passage->joints.count; i++) {
    corner = gz_min(corner, gz_link_next_corner(passage->joints.items[i].link, fraction));
  }
  return corner;
}

/// Takes `to_a`, which leads from one side of joint `index` to a's frame, to its other side.
static graze_status cross_joint(const gz_passage *passage, size_t index, double fraction,
                                gz_transform *to_a) {
  const gz_joint *joint = &passage->joints.items[index];
  const gz_mover *owner = joint->inverse ? passage->a : passage->b;
  bool is_placed = (fraction == 1 || !joint->moves) && !joint->link->parent &&
                   (!owner->link || owner->link == joint->link);
  gz_transform own = owner->placed.transform;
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

static graze_status transform_at(const gz_passage *passage, double fraction,
                                 gz_transform *transform) {
  *transform = gz_transform_identity();
  for (size_t i = 0; i < passage->joints.count; i++) {
    GZ_TRY(cross_joint(passage, i, fraction, transform));
  }
  return GRAZE_OK;
}

graze_status gz_passage_transform(const gz_passage *passage, double progress,
                                  gz_transform *transform) {
  if (progress == 0 || progress == 1 || passage->moving_joints == 0) {
    *transform = progress == 0 ? passage->start : passage->end;
    return GRAZE_OK;
  }
  return transform_at(passage, gz_passage_fraction(passage, progress), transform);
}

static void list_pushes(gz_joint *joint, const gz_transform *parent) {
  const graze_movement *movement = &joint->movement;
  joint->push_count = 0;
  if (gz_max_norm(movement->speed) == 0 || gz_max_norm(movement->acceleration) == 0) {
    return;
  }
  if (gz_max_norm(movement->push_axis) > 0) {
    joint->pushes[joint->push_count++] = gz_scale(
        gz_rotate(parent, gz_normalize(movement->push_axis)), gz_norm(movement->acceleration));
    return;
  }
  for (; joint->push_count < 3; joint->push_count++) {
    int axis = joint->push_count;
    joint->pushes[axis] =
        gz_scale(joint->parent_axes[axis], gz_component(movement->acceleration, axis));
  }
}

static void place_joint(gz_passage *passage, gz_joint *joint, const gz_transform *child,
                        const gz_transform *parent) {
  double length = passage->length;
  graze_movement *movement = &joint->movement;
  *movement = gz_link_movement(joint->link, passage->span);
  movement->speed = gz_scale(movement->speed, length);
  movement->acceleration = gz_scale(movement->acceleration, length * length);
  movement->turn_rate *= length;
  movement->turn_acceleration *= length * length;
  joint->anchor = gz_transform_point(child, movement->anchor);
  joint->axis = gz_rotate(parent, movement->turn_axis);
  for (int axis = 0; axis < 3; axis++) {
    joint->parent_axes[axis] = gz_transform_axis(parent, axis);
  }
  list_pushes(joint, parent);
  passage->magnitude += gz_sum_norm(movement->anchor);
  if (joint->link->motion) {
    passage->magnitude += gz_sum_norm(joint->link->motion_start.position);
  }
}

static void find_spindle(gz_passage *passage) {
  const gz_joint *joints = passage->joints.items, *spindle = NULL;
  passage->spindle = NULL;
  for (size_t i = 0; i < passage->joints.count; i++) {
    if (joints[i].moves && joints[i].movement.turn_rate > 0) {
      if (spindle || gz_max_norm(joints[i].axis) == 0) {
        return;
      }
      spindle = &joints[i];
    }
  }
  passage->spindle = spindle;
  passage->wobble = 0;
  for (size_t i = 0; spindle && i < passage->joints.count; i++) {
    for (int axis = 0; joints[i].moves && axis < 3; axis++) {
      passage->wobble += gz_component(joints[i].movement.speed, axis) *
                         gz_length(gz_cross(joints[i].parent_axes[axis], spindle->axis));
    }
  }
}

graze_status gz_passage_enter(gz_passage *passage, gz_span span) {
  passage->span = span;
  passage->span_number++;
  passage->length = fabs(span.to - span.from);
  passage->magnitude = gz_sum_norm(passage->a->placed.transform.pose.position) +
                       gz_sum_norm(passage->b->placed.transform.pose.position);
  passage->end = gz_transform_identity();
  for (size_t i = 0; i < passage->joints.count; i++) {
    gz_joint *joint = &passage->joints.items[i];
    gz_transform near = passage->end;
    GZ_TRY(cross_joint(passage, i, span.to, &passage->end));
    passage->magnitude += gz_sum_norm(joint->link->from.position);
    if (joint->moves) {
      place_joint(passage, joint, joint->inverse ? &near : &passage->end,
                  joint->inverse ? &passage->end : &near);
    }
  }
  find_spindle(passage);
  return transform_at(passage, span.from, &passage->start);
}

// Then no point's acceleration is more than a small multiple of its speed.
bool gz_passage_is_gentle(const gz_passage *passage) {
  double turn = 0;
  for (size_t i = 0; i < passage->joints.count; i++) {
    const graze_movement *movement = &passage->joints.items[i].movement;
    if (!passage->joints.items[i].moves) {
      continue;
    }
    double speed = gz_max_norm(movement->speed);
    turn += movement->turn_rate;
    if ((speed > 0 && gz_max_norm(movement->acceleration) > 8 * speed) ||
        (movement->turn_rate > 0 && movement->turn_acceleration > 8 * movement->turn_rate)) {
      return false;
    }
  }
  return turn <= 0.8;
}

graze_status gz_passage_drop_repeats(gz_passage *passage) {
  const gz_joint *spindle = passage->spindle;
  if (!spindle || passage->moving_joints > 1 || passage->flex_a.start || passage->flex_b.start ||
      gz_max_norm(spindle->movement.speed) > 0 || spindle->movement.turn_acceleration > 0 ||
      spindle->movement.turn_rate < 1.1 * FULL_TURN) {
    return GRAZE_OK;
  }
  // The rate is only an upper bound, so see how far it really turns.
  double period = FULL_TURN / spindle->movement.turn_rate;
  gz_transform later;
  GZ_TRY(gz_passage_transform(passage, period / 4, &later));
  graze_vec3 axis;
  if (gz_shortest_turn(passage->start.pose.rotation, later.pose.rotation, &axis) < 89.9) {
    return GRAZE_OK;
  }
  return gz_passage_enter(
      passage, (gz_span){passage->span.from, gz_passage_fraction(passage, 1.002 * period)});
}

/// The greatest distance of the points from a joint's axis, or if it has none, from its anchor.
static double lever_of(const gz_joint *joint, const graze_vec3 *points, int count) {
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
gz_pace gz_passage_measure(gz_passage *passage, gz_subject subject, const graze_vec3 *points,
                           int count, double flex) {
  gz_pace pace = {flex * passage->length, 0};
  for (size_t i = passage->joints.count; i-- > 0;) {
    gz_joint *joint = &passage->joints.items[i];
    if (!joint->moves) {
      continue;
    }
    const graze_movement *movement = &joint->movement;
    double shift = gz_norm(movement->speed), turn = movement->turn_rate;
    joint->turning[subject] = 0;
    if (turn > 0) {
      double speed = pace.speed + (joint->inverse ? shift : 0);
      double lever = lever_of(joint, points, count) + speed;
      joint->turning[subject] =
          2 * turn * speed + (turn * turn + movement->turn_acceleration) * lever;
      pace.speed += turn * lever;
    }
    pace.speed += shift;
    pace.acceleration +=
        joint->turning[subject] + (shift > 0 ? gz_norm(movement->acceleration) : 0);
  }
  return pace;
}

// A turn accelerates points only across its axis. Seen from a joint, the direction is within `sway`
// of where it is at the end of the span, since the joints on the way to a turn too.
double gz_passage_acceleration_along(const gz_passage *passage, gz_subject subject,
                                     graze_vec3 direction) {
  double total = 0, sway = 0;
  for (size_t i = 0; i < passage->joints.count; i++) {
    const gz_joint *joint = &passage->joints.items[i];
    if (!joint->moves) {
      continue;
    }
    const graze_movement *movement = &joint->movement;
    double parent_sway = sway;
    if (movement->turn_rate > 0) {
      double across =
          gz_max_norm(joint->axis) > 0 ? gz_length(gz_cross(direction, joint->axis)) : 1;
      total += joint->turning[subject] * gz_min(across + sway, 1);
      sway += movement->turn_rate * across;
      parent_sway = joint->inverse ? sway : parent_sway;
    }
    for (int j = 0; j < joint->push_count; j++) {
      total +=
          fabs(gz_dot(direction, joint->pushes[j])) + parent_sway * gz_sum_norm(joint->pushes[j]);
    }
  }
  return total;
}
