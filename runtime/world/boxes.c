#include "world/boxes.h"

/// The widest gap along the products of a's axis `own` with each of b's. `first` and `second` are
/// a's other two axes; all three are in b's frame.
static inline double edge_gap(graze_vec3 own, graze_vec3 first, graze_vec3 second,
                              double half_first, double half_second, double offset_first,
                              double offset_second, graze_vec3 half_b) {
  graze_vec3 offset =
      gz_abs(gz_sub(gz_scale(first, offset_second), gz_scale(second, offset_first)));
  graze_vec3 reach_a =
      gz_add(gz_scale(gz_abs(second), half_first), gz_scale(gz_abs(first), half_second));
  own = gz_abs(own);
  graze_vec3 reach_b =
      gz_vec(half_b.y * own.z + half_b.z * own.y, half_b.x * own.z + half_b.z * own.x,
             half_b.x * own.y + half_b.y * own.x);
  graze_vec3 gaps = gz_sub(offset, gz_add(reach_a, reach_b));
  return gz_max(gaps.x, gz_max(gaps.y, gaps.z));
}

/// The widest gap along the axes of the box with halves `own`.
static inline double face_gap(graze_vec3 offset, graze_vec3 own, graze_vec3 other_reach) {
  graze_vec3 gaps = gz_sub(gz_abs(offset), gz_add(own, other_reach));
  return gz_max(gaps.x, gz_max(gaps.y, gaps.z));
}

// No axis is longer than 1, so a gap along it is never more than the distance.
bool gz_shapes_are_apart(const gz_shape *a, const graze_pose *pose_a, const gz_shape *b,
                         const graze_pose *pose_b, double gap) {
  gz_transform turn_a = gz_rough_rotation(pose_a->rotation);
  gz_transform turn =
      gz_rough_rotation(gz_quat_multiply(gz_conjugate(pose_a->rotation), pose_b->rotation));
  gz_transform sizes = {.rows = {gz_abs(turn.rows[0]), gz_abs(turn.rows[1]), gz_abs(turn.rows[2])}};
  graze_vec3 offset = gz_add(gz_unrotate(&turn_a, gz_sub(pose_b->position, pose_a->position)),
                             gz_sub(gz_rotate(&turn, b->center), a->center));
  const graze_vec3 *rows = turn.rows;
  graze_vec3 half = a->half;
  double faces = gz_max(face_gap(offset, half, gz_rotate(&sizes, b->half)),
                        face_gap(gz_unrotate(&turn, offset), b->half, gz_unrotate(&sizes, half)));
  double edges = gz_max(
      edge_gap(rows[0], rows[1], rows[2], half.y, half.z, offset.y, offset.z, b->half),
      gz_max(edge_gap(rows[1], rows[2], rows[0], half.z, half.x, offset.z, offset.x, b->half),
             edge_gap(rows[2], rows[0], rows[1], half.x, half.y, offset.x, offset.y, b->half)));
  double padding = 4 * (gz_shape_padding(a, pose_a) + gz_shape_padding(b, pose_b));
  return gz_max(faces, edges) > gap + padding;
}
