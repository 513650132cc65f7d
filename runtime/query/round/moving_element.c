#include "query/round/moving_element.h"

#include "query/round/round.h"

/// How fast a unit vector of b turns, and how fast that changes, as gz_relative_measure has it for
/// points. Without `direction`, it is any vector.
static gz_motion_bound measure_direction(const gz_relative_motion *relative,
                                         const graze_vec3 *direction) {
  gz_motion_bound bound = {0, 0};
  for (size_t i = relative->joints.count; i-- > 0;) {
    const gz_chain_joint *joint = &relative->joints.items[i];
    double turn = joint->moves ? joint->movement.turn_rate : 0;
    if (turn > 0) {
      double lever = direction && gz_max_norm(joint->axis) > 0
                         ? gz_min(gz_length(gz_cross(*direction, joint->axis)) + bound.speed, 1)
                         : 1;
      bound.acceleration +=
          2 * turn * bound.speed + (turn * turn + joint->movement.turn_acceleration) * lever;
      bound.speed += turn * lever;
    }
  }
  return bound;
}

/// Gives a placed shape the axes of `start`, turned the shortest way to its own Z.
static void despin(gz_round *placed, const gz_round *start) {
  graze_vec3 from = gz_normalize(start->axes[2]);
  graze_vec3 to = gz_round_is_sphere(start) ? from : gz_normalize(placed->axes[2]);
  graze_vec3 middle = gz_add(from, to);
  double per_middle = 2 / gz_dot(middle, middle);
  for (int i = 0; i < 6; i++) {
    graze_vec3 v = i < 3 ? start->axes[i] : start->duals[i - 3];
    if (!gz_equal(from, to)) {
      v = gz_add(gz_sub(v, gz_scale(middle, per_middle * gz_dot(middle, v))),
                 gz_scale(to, 2 * gz_dot(from, v)));
    }
    *(i < 3 ? &placed->axes[i] : &placed->duals[i - 3]) = v;
  }
}

static gz_motion_bound measure_box(gz_relative_motion *relative, const gz_round *placed) {
  double across = placed->radius + placed->ring_radius;
  double along = placed->half_height +
                 (placed->kind == GZ_CAPSULE || placed->kind == GZ_TORUS ? placed->radius : 0);
  graze_vec3 corners[8];
  for (int i = 0; i < 8; i++) {
    corners[i] = gz_round_point(
        placed, gz_vec(i & 1 ? across : -across, i & 2 ? across : -across, i & 4 ? along : -along));
  }
  return gz_relative_measure(relative, GZ_WHOLE_BODY, corners, 8, 0);
}

// The shortest turn from a to b is a reflection across a and then one across a + b. While b is
// within half a radian of a, differentiating that bounds the turn's rate by 1.1·|b'|, and its
// second derivative by 1.1·|b"| + 2.5·|b'|².
void gz_follow_round(gz_moving_element *element, const gz_round *round,
                     gz_relative_motion *relative) {
  element->round = round;
  element->relative = relative;
  gz_round *end = &element->rounds[1];
  gz_place_round(&element->rounds[0], round, &relative->start);
  gz_place_round(end, round, &relative->end);
  gz_motion_bound any = measure_direction(relative, NULL), tilt = {0, 0};
  if (any.speed > 0 && !gz_round_is_sphere(round)) {
    graze_vec3 axis = gz_normalize(end->axes[2]);
    tilt = round->symmetric ? measure_direction(relative, &axis) : any;
  }
  element->despun = tilt.speed < any.speed / 2;
  bool keeps_axes = element->despun || any.speed == 0;
  gz_motion_bound bound = keeps_axes
                              ? gz_relative_measure(relative, GZ_WHOLE_BODY, &end->center, 1, 0)
                              : measure_box(relative, end);
  double reach = gz_round_bounding_radius(round);
  element->turn = keeps_axes ? 1.1 * tilt.speed : any.speed;
  element->tilt_acceleration =
      keeps_axes ? reach * (1.1 * tilt.acceleration + 2.5 * tilt.speed * tilt.speed) : 0;
  element->speed = bound.speed + (keeps_axes ? reach * element->turn : 0);
  element->acceleration = bound.acceleration + element->tilt_acceleration;
  element->noise = gz_relative_noise(relative, gz_sum_norm(round->center) + reach, element->speed);
  if (element->despun && !gz_turns_too_far(element)) {
    despin(end, &element->rounds[0]);
  }
}

void gz_follow_element(gz_moving_element *element, const gz_instance *instance, uint32_t triangle,
                       gz_interval interval) {
  const gz_round_part *part = gz_part_drawn_by(instance, triangle);
  element->round = part ? &part->round : NULL;
  element->speed = element->acceleration = element->turn = element->noise = 0;
  if (part) {
    element->rounds[0] = element->rounds[1] = part->round;
    return;
  }
  gz_triangle *ends = element->triangles;
  ends[0] = gz_instance_triangle(instance, triangle, interval.from);
  ends[1] = instance->deforming ? gz_instance_triangle(instance, triangle, interval.to) : ends[0];
  for (int i = 0; instance->deforming && i < 3; i++) {
    element->speed =
        gz_max(element->speed, gz_norm(gz_sub(ends[1].corners[i], ends[0].corners[i])));
  }
}

double gz_element_acceleration_along(const gz_moving_element *element, graze_vec3 direction) {
  return element->acceleration > 0
             ? gz_relative_acceleration_along(element->relative, GZ_WHOLE_BODY, direction) +
                   element->tilt_acceleration
             : 0;
}

static graze_status place_piece(const gz_moving_element *element, double progress, gz_piece *piece,
                                gz_round *placed) {
  if (!element->round) {
    piece->round = NULL;
    for (int i = 0; i < 3; i++) {
      piece->triangle.corners[i] =
          gz_lerp(element->triangles[0].corners[i], element->triangles[1].corners[i], progress);
    }
    return GRAZE_OK;
  }
  if (progress == 0 || progress == 1 || element->speed == 0) {
    piece->round = &element->rounds[progress == 1];
    return GRAZE_OK;
  }
  gz_transform transform;
  GZ_TRY(gz_relative_transform(element->relative, progress, &transform));
  gz_place_round(placed, element->round, &transform);
  if (element->despun) {
    despin(placed, &element->rounds[0]);
  }
  piece->round = placed;
  return GRAZE_OK;
}

graze_status gz_place_moment(gz_moment *moment, const gz_moving_element *const moving[2],
                             double progress) {
  GZ_TRY(place_piece(moving[0], progress, &moment->pieces[0], &moment->rounds[0]));
  return place_piece(moving[1], progress, &moment->pieces[1], &moment->rounds[1]);
}

double gz_positive_share(double first, double last, double acceleration, double stride) {
  if (!(first > 0)) {
    return 0;
  }
  // The gap is at least first·(1 - 2·b·s + a·s²), at a share s.
  double a = acceleration * stride * stride / 2 / first, b = (1 - last / first + a) / 2;
  double discriminant = b * b - a;
  return b <= 0 || discriminant < 0 ? 1 : gz_min(1 / (b + sqrt(discriminant)), 1);
}
