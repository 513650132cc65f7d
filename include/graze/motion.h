/// Motions: a pose, in the parent's frame, as a function of the time since the motion was set.
#ifndef GRAZE_MOTION_H
#define GRAZE_MOTION_H

#include "graze/pose.h"

/// Immutable and counted, so any number of bodies may share one.
typedef struct graze_motion graze_motion;

/// Upper bounds on a movement over an interval that has no corner inside it. Sweeps miss no contact
/// only if these hold, and are fast if they are tight. Vectors are in the parent's frame.
typedef struct graze_movement {
  /// The point of the body, in its own frame, whose speed and acceleration are given. For a turn
  /// about a fixed line, a point on that line makes both zero.
  graze_vec3 anchor;
  graze_vec3 speed;         ///< along each axis, per second
  graze_vec3 acceleration;  ///< along each axis, per second squared
  double turn_rate;         ///< the length of the angular velocity, in degrees per second
  double turn_acceleration; ///< the length of its derivative
  graze_vec3 turn_axis;     ///< unit, if the axis stays the same; otherwise zero
} graze_movement;

/// A caller's own motion. `start` is the body's pose when the motion was set.
typedef struct graze_motion_def {
  void *state;
  /// At a corner, gives the pose that follows it.
  graze_status (*evaluate)(void *state, const graze_pose *start, double time, graze_pose *pose);
  /// With this, sweeps follow the motion itself, and call all three functions from any thread at
  /// any time. If it is NULL, the motion is evaluated once a step on the stepping thread, and the
  /// body takes a straight line and the shortest turn in between.
  void (*bound)(void *state, const graze_pose *start, double from, double to,
                graze_movement *movement);
  /// The first time after `time` at which the velocity or the pose may jump, or infinity.
  /// NULL if there is none.
  double (*next_corner)(void *state, double time);
  void (*destroy)(void *state); ///< may be NULL
} graze_motion_def;

/// On success the motion owns def->state.
GRAZE_API graze_status graze_motion_create(const graze_motion_def *def, graze_motion **motion);
GRAZE_API graze_motion *graze_motion_retain(graze_motion *motion);
/// Drops a reference. NULL is allowed.
GRAZE_API void graze_motion_release(graze_motion *motion);

#endif
