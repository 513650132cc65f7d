// A pose as a matrix. gz_transform_point defines world vertices, for which all answers are exact.
#ifndef GZ_GEOMETRY_TRANSFORM_H
#define GZ_GEOMETRY_TRANSFORM_H

#include "geometry/vec.h"

typedef struct gz_transform {
  graze_vec3 rows[3];
  graze_pose pose;
} gz_transform;

/// Dividing by the squared norm, with the sums paired as they are, makes every entry of a quarter
/// turn exactly 0 or ±1. Any entry is within 6 · 2⁻⁵³ of the true rotation's.
static inline void gz_set_transform(gz_transform *transform, const graze_pose *pose) {
  graze_quat q = pose->rotation;
  double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z, ww = q.w * q.w;
  double xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
  double wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
  double norm_x = (ww + xx) + (yy + zz), norm_y = (ww + yy) + (xx + zz);
  double norm_z = (ww + zz) + (xx + yy);
  graze_vec3 *rows = transform->rows;
  rows[0] =
      gz_vec(((ww + xx) - (yy + zz)) / norm_x, 2 * (xy - wz) / norm_y, 2 * (xz + wy) / norm_z);
  rows[1] =
      gz_vec(2 * (xy + wz) / norm_x, ((ww + yy) - (xx + zz)) / norm_y, 2 * (yz - wx) / norm_z);
  rows[2] =
      gz_vec(2 * (xz - wy) / norm_x, 2 * (yz + wx) / norm_y, ((ww + zz) - (xx + yy)) / norm_z);
  transform->pose = *pose;
}

/// The copy of the result waits for its stores, so the hottest callers set theirs in place.
static inline gz_transform gz_transform_of(graze_pose pose) {
  gz_transform transform;
  gz_set_transform(&transform, &pose);
  return transform;
}

static inline graze_vec3 gz_rotate(const gz_transform *transform, graze_vec3 v) {
  const graze_vec3 *rows = transform->rows;
  return gz_vec(gz_dot(rows[0], v), gz_dot(rows[1], v), gz_dot(rows[2], v));
}

static inline graze_vec3 gz_unrotate(const gz_transform *transform, graze_vec3 v) {
  const graze_vec3 *rows = transform->rows;
  return gz_add(gz_add(gz_scale(rows[0], v.x), gz_scale(rows[1], v.y)), gz_scale(rows[2], v.z));
}

/// Where it turns a unit axis to.
static inline graze_vec3 gz_transform_axis(const gz_transform *transform, int axis) {
  const graze_vec3 *rows = transform->rows;
  return gz_vec(gz_component(rows[0], axis), gz_component(rows[1], axis),
                gz_component(rows[2], axis));
}

static inline graze_vec3 gz_transform_point(const gz_transform *transform, graze_vec3 point) {
  return gz_add(gz_rotate(transform, point), transform->pose.position);
}

static inline graze_vec3 gz_untransform_point(const gz_transform *transform, graze_vec3 point) {
  return gz_unrotate(transform, gz_sub(point, transform->pose.position));
}

/// How far gz_transform_point may put a point of `local` from where the true rigid motion does.
/// A coordinate is off by at most 6u·|v|₁ from the matrix, 3u·|v|₁ from its dot product and
/// u·(|v|₁ + |p|) from the last sum, for u = 2⁻⁵³. Over three axes that is under 18u·(|v|₁ + |p|₁).
/// The constant term covers underflow.
static inline double gz_transform_error(const gz_transform *transform, graze_bounds local) {
  double reach = gz_bounds_reach(local);
  return 0x1p-48 * (reach + gz_sum_norm(transform->pose.position)) + 0x1p-1022;
}

/// A world box that holds the world vertex of every point of `local`.
static inline graze_bounds gz_transform_bounds(const gz_transform *transform, graze_bounds local) {
  graze_vec3 center = gz_transform_point(transform, gz_bounds_center(local));
  graze_vec3 half = gz_bounds_half(local);
  const graze_vec3 *rows = transform->rows;
  graze_vec3 reach = gz_vec(gz_dot(gz_abs(rows[0]), half), gz_dot(gz_abs(rows[1]), half),
                            gz_dot(gz_abs(rows[2]), half));
  graze_bounds box = {gz_sub(center, reach), gz_add(center, reach)};
  return gz_bounds_grow(box, 2 * gz_transform_error(transform, local));
}

static inline graze_quat gz_conjugate(graze_quat q) {
  return (graze_quat){-q.x, -q.y, -q.z, q.w};
}

/// The sums are paired so that in a product of quarter turns they are all exact.
static inline graze_quat gz_quat_multiply(graze_quat a, graze_quat b) {
  return (graze_quat){(a.w * b.x + a.x * b.w) + (a.y * b.z - a.z * b.y),
                      (a.w * b.y + a.y * b.w) + (a.z * b.x - a.x * b.z),
                      (a.w * b.z + a.z * b.w) + (a.x * b.y - a.y * b.x),
                      (a.w * b.w - a.x * b.x) - (a.y * b.y + a.z * b.z)};
}

static inline bool gz_quat_is_unit(graze_quat q) {
  return fabs(((q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w)) - 1) <= 0x1p-49;
}

/// A quaternion of any length but 0, divided by that.
graze_quat gz_scale_to_unit(graze_quat q);

/// One that is already unit to rounding keeps its bits, so that reading a pose and setting it again
/// moves nothing.
static inline graze_quat gz_unit_quat(graze_quat q) {
  return gz_quat_is_unit(q) ? q : gz_scale_to_unit(q);
}

/// graze_pose_compose, without its copies. The result may be either argument.
static inline void gz_compose_poses(const graze_pose *parent, const graze_pose *child,
                                    graze_pose *result) {
  gz_transform frame;
  gz_set_transform(&frame, parent);
  graze_vec3 position = gz_transform_point(&frame, child->position);
  result->rotation = gz_unit_quat(gz_quat_multiply(parent->rotation, child->rotation));
  result->position = position;
}

/// `inner`, then `outer`. Its rounding differs from that of a composed pose, so it serves bounds.
static inline gz_transform gz_transform_compose(const gz_transform *outer,
                                                const gz_transform *inner) {
  const graze_vec3 *rows = outer->rows;
  return (gz_transform){
      {gz_unrotate(inner, rows[0]), gz_unrotate(inner, rows[1]), gz_unrotate(inner, rows[2])},
      {gz_transform_point(outer, inner->pose.position),
       gz_quat_multiply(outer->pose.rotation, inner->pose.rotation)}};
}

static inline gz_transform gz_transform_inverse(const gz_transform *transform) {
  const graze_vec3 *rows = transform->rows;
  return (gz_transform){
      {{rows[0].x, rows[1].x, rows[2].x},
       {rows[0].y, rows[1].y, rows[2].y},
       {rows[0].z, rows[1].z, rows[2].z}},
      {gz_untransform_point(transform, gz_vec(0, 0, 0)), gz_conjugate(transform->pose.rotation)}};
}

static inline gz_transform gz_transform_identity(void) {
  return (gz_transform){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {{0, 0, 0}, {0, 0, 0, 1}}};
}

/// A quick way to know that graze_pose_normalize would accept the pose, and leave it as it is.
static inline bool gz_pose_is_normal(const graze_pose *pose) {
  return gz_sum_norm(pose->position) <= GRAZE_MAX_COORDINATE && gz_quat_is_unit(pose->rotation);
}

static inline bool gz_pose_equal(graze_pose a, graze_pose b) {
  return gz_equal(a.position, b.position) && a.rotation.x == b.rotation.x &&
         a.rotation.y == b.rotation.y && a.rotation.z == b.rotation.z &&
         a.rotation.w == b.rotation.w;
}

/// The shortest turn that takes `from` to `to`: its unit axis in the fixed frame (zero if they are
/// the same), and its angle in degrees.
static inline double gz_shortest_turn(graze_quat from, graze_quat to, graze_vec3 *axis) {
  graze_quat turn = gz_quat_multiply(to, gz_conjugate(from));
  graze_vec3 along = gz_scale(gz_vec(turn.x, turn.y, turn.z), turn.w < 0 ? -1 : 1);
  *axis = gz_normalize(along);
  return 2 * graze_atan2(gz_length(along), fabs(turn.w));
}

#endif
