/// Points, rotations and poses. Right-handed, Z up, angles in degrees.
/// Every function here gives the same bits on every machine.
#ifndef GRAZE_POSE_H
#define GRAZE_POSE_H

#include "graze/core.h"

typedef struct graze_vec3 {
  double x, y, z;
} graze_vec3;

typedef struct graze_quat {
  double x, y, z, w;
} graze_quat;

/// Turns, then moves.
typedef struct graze_pose {
  graze_vec3 position;
  graze_quat rotation;
} graze_pose;

/// A closed, axis-aligned box.
typedef struct graze_bounds {
  graze_vec3 min, max;
} graze_bounds;

/// Exact at every multiple of 90 degrees, and within two ulps elsewhere.
GRAZE_API void graze_sin_cos(double degrees, double *sine, double *cosine);

/// The angle of (x, y) in degrees, from -180 to 180.
GRAZE_API double graze_atan2(double y, double x);

/// A turn about `axis`, which may have any length but zero.
GRAZE_API graze_quat graze_quat_axis_angle(graze_vec3 axis, double degrees);

/// Turns about the fixed X, then Y, then Z axis.
GRAZE_API graze_quat graze_quat_euler(double roll, double pitch, double yaw);

/// The turn `second` after the turn `first`. Products of quarter turns stay exact.
GRAZE_API graze_quat graze_quat_multiply(graze_quat second, graze_quat first);

/// The shortest turn from `from` (at 0) to `to` (at 1), at a constant rate.
GRAZE_API graze_quat graze_quat_slerp(graze_quat from, graze_quat to, double fraction);

GRAZE_API graze_pose graze_pose_identity(void);

/// Checks that a pose is finite and within the limits, and normalises its rotation.
GRAZE_API graze_status graze_pose_normalize(graze_pose *pose);

/// The pose of `child`, given relative to `parent`, in the frame that `parent` is given in.
GRAZE_API graze_pose graze_pose_compose(graze_pose parent, graze_pose child);

GRAZE_API graze_pose graze_pose_inverse(graze_pose pose);

/// Rounds exactly as the world vertices of a body do.
GRAZE_API graze_vec3 graze_pose_apply(graze_pose pose, graze_vec3 point);

#endif
