// Composing, inverting and normalising poses, and Euler angles.
#include "geometry/transform.h"

static double squared_norm(graze_quat q) {
  return (q.x * q.x + q.y * q.y) + (q.z * q.z + q.w * q.w);
}

static graze_quat divided(graze_quat q, double divisor) {
  return (graze_quat){q.x / divisor, q.y / divisor, q.z / divisor, q.w / divisor};
}

graze_quat gz_scale_to_unit(graze_quat q) {
  q = divided(q, gz_max(gz_max_norm(gz_vec(q.x, q.y, q.z)), fabs(q.w)));
  return divided(q, sqrt(squared_norm(q)));
}

static graze_quat turn_about(graze_vec3 unit_axis, double degrees) {
  double sine, cosine;
  graze_sin_cos(degrees / 2, &sine, &cosine);
  graze_vec3 v = gz_scale(unit_axis, sine);
  return (graze_quat){v.x + 0.0, v.y + 0.0, v.z + 0.0, cosine};
}

graze_quat graze_quat_axis_angle(graze_vec3 axis, double degrees) {
  return turn_about(gz_normalize(axis), degrees);
}

graze_quat graze_quat_multiply(graze_quat second, graze_quat first) {
  return gz_unit_quat(gz_quat_multiply(second, first));
}

graze_quat graze_quat_euler(double roll, double pitch, double yaw) {
  graze_quat about_x = turn_about(gz_vec(1, 0, 0), roll);
  graze_quat about_y = turn_about(gz_vec(0, 1, 0), pitch);
  graze_quat about_z = turn_about(gz_vec(0, 0, 1), yaw);
  return graze_quat_multiply(about_z, graze_quat_multiply(about_y, about_x));
}

graze_quat graze_quat_slerp(graze_quat from, graze_quat to, double fraction) {
  if (fraction == 1) {
    return to;
  }
  graze_vec3 axis;
  double degrees = fraction * gz_shortest_turn(from, to, &axis);
  return degrees == 0 ? from : graze_quat_multiply(graze_quat_axis_angle(axis, degrees), from);
}

graze_pose graze_pose_identity(void) {
  return (graze_pose){{0, 0, 0}, {0, 0, 0, 1}};
}

graze_status graze_pose_normalize(graze_pose *pose) {
  graze_vec3 p = pose->position;
  graze_quat q = pose->rotation;
  if (!gz_within_limits(p)) {
    bool finite = isfinite(p.x) && isfinite(p.y) && isfinite(p.z);
    return graze_fail(finite ? GRAZE_ERROR_LIMIT : GRAZE_ERROR_ARGUMENT,
                      "position (%g, %g, %g) must be finite and within the limit of %g", p.x, p.y,
                      p.z, GRAZE_MAX_COORDINATE);
  }
  bool finite = isfinite(q.x) && isfinite(q.y) && isfinite(q.z) && isfinite(q.w);
  if (!finite || (q.x == 0 && q.y == 0 && q.z == 0 && q.w == 0)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "rotation (%g, %g, %g, %g) must be a finite quaternion other than zero", q.x,
                      q.y, q.z, q.w);
  }
  pose->rotation = gz_unit_quat(q);
  return GRAZE_OK;
}

graze_vec3 graze_pose_apply(graze_pose pose, graze_vec3 point) {
  gz_transform transform = gz_transform_of(pose);
  return gz_transform_point(&transform, point);
}

graze_pose graze_pose_compose(graze_pose parent, graze_pose child) {
  graze_pose pose;
  gz_compose_poses(&parent, &child, &pose);
  return pose;
}

graze_pose graze_pose_inverse(graze_pose pose) {
  gz_transform transform = gz_transform_of(pose);
  return (graze_pose){gz_untransform_point(&transform, gz_vec(0, 0, 0)),
                      gz_conjugate(pose.rotation)};
}
