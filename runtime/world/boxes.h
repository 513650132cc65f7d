// Quick, conservative tests on the box around a rest shape.
#ifndef GZ_WORLD_BOXES_H
#define GZ_WORLD_BOXES_H

#include "world/body.h"

/// A pose's rotation is unit to 2⁻⁴⁹, so its matrix needs no division: each entry is within 2⁻⁴⁷
/// of the one that world vertices use. The paddings below cover that, and their own rounding.
static inline gz_transform gz_rough_rotation(graze_quat q) {
  double x2 = 2 * q.x, y2 = 2 * q.y, z2 = 2 * q.z;
  double xx = x2 * q.x, yy = y2 * q.y, zz = z2 * q.z, xy = x2 * q.y, xz = x2 * q.z, yz = y2 * q.z;
  double wx = x2 * q.w, wy = y2 * q.w, wz = z2 * q.w;
  return (gz_transform){.rows = {{1 - yy - zz, xy - wz, xz + wy},
                                 {xy + wz, 1 - xx - zz, yz - wx},
                                 {xz - wy, yz + wx, 1 - xx - yy}}};
}

static inline double gz_shape_padding(const gz_shape *shape, const graze_pose *pose) {
  return 0x1p-42 * (shape->reach + gz_sum_norm(pose->position)) + 0x1p-1020;
}

/// A world box that holds the shape's world vertices.
static inline graze_bounds gz_shape_box(const gz_shape *shape, const graze_pose *pose) {
  gz_transform turn = gz_rough_rotation(pose->rotation);
  graze_vec3 middle = gz_add(pose->position, gz_rotate(&turn, shape->center));
  double padding = gz_shape_padding(shape, pose), radius = shape->radius;
  graze_vec3 reach = gz_vec(gz_min(gz_dot(gz_abs(turn.rows[0]), shape->half), radius) + padding,
                            gz_min(gz_dot(gz_abs(turn.rows[1]), shape->half), radius) + padding,
                            gz_min(gz_dot(gz_abs(turn.rows[2]), shape->half), radius) + padding);
  return (graze_bounds){gz_sub(middle, reach), gz_add(middle, reach)};
}

/// Whether one of the 15 separating axes puts the shapes more than `gap` apart.
bool gz_shapes_are_apart(const gz_shape *a, const graze_pose *pose_a, const gz_shape *b,
                         const graze_pose *pose_b, double gap);

#endif
