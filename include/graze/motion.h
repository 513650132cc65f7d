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
  graze_vec3 push_axis;     ///< of any length, if all its acceleration is along that; else zero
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
  /// any time. If it is NULL, the motion is sampled on the stepping thread, at least three times
  /// a step, and followed to within the world's tolerance.
  void (*bound)(void *state, const graze_pose *start, double from, double to,
                graze_movement *movement);
  /// The first time after `time` at which the velocity or the pose may jump, or infinity.
  /// NULL if there is none.
  double (*next_corner)(void *state, double time);
  void (*destroy)(void *state); ///< may be NULL
  double duration;              ///< after which it stands still; 0 if it never does
} graze_motion_def;

/// On success the motion owns def->state.
GRAZE_API graze_status graze_motion_create(const graze_motion_def *def, graze_motion **motion);
GRAZE_API graze_motion *graze_motion_retain(graze_motion *motion);
/// Drops a reference. NULL is allowed.
GRAZE_API void graze_motion_release(graze_motion *motion);

/// The pose at `time` of a body that was at `start` when the motion was set.
GRAZE_API graze_status graze_motion_evaluate(const graze_motion *motion, graze_pose start,
                                             double time, graze_pose *pose);

/// The time after which it stands still, or infinity.
GRAZE_API double graze_motion_duration(const graze_motion *motion);

// The built-in motions. Vectors are in the parent's frame. All but keyframes start from the pose
// that the body has when they are set.

GRAZE_API graze_status graze_motion_linear(graze_vec3 velocity, graze_vec3 acceleration,
                                           graze_motion **motion);

/// Turns at `speed` degrees a second about a line through `pivot`, or if that is NULL, through the
/// body's own origin.
GRAZE_API graze_status graze_motion_spin(graze_vec3 axis, double speed, const graze_vec3 *pivot,
                                         graze_motion **motion);

/// Adds amplitude · sin(360° · time / period) to the position.
GRAZE_API graze_status graze_motion_oscillate(graze_vec3 amplitude, double period,
                                              graze_motion **motion);

/// How far along a move is when a fraction u of its time has passed.
typedef enum graze_ease {
  GRAZE_EASE_LINEAR, ///< u
  GRAZE_EASE_IN,     ///< u²
  GRAZE_EASE_OUT,    ///< 1 - (1 - u)²
  GRAZE_EASE_IN_OUT, ///< 3u² - 2u³
  GRAZE_EASE_STEP,   ///< 0, and a jump at the end
} graze_ease;

/// A straight line and the shortest turn. One of `position` and `rotation` may be NULL, to keep it.
GRAZE_API graze_status graze_motion_move_to(const graze_vec3 *position, const graze_quat *rotation,
                                            double duration, graze_ease ease,
                                            graze_motion **motion);

/// Position and rotation each run through the keys that have them. If none has, the body keeps its
/// own.
typedef struct graze_keyframe {
  double time;
  graze_pose pose;
  bool has_position, has_rotation;
} graze_keyframe;

/// Times start at 0 or later, and increase. The first key holds before its time, and the last one
/// after; or with `loop`, time starts again from 0 there, with a jump if the poses differ.
GRAZE_API graze_status graze_motion_keyframes(const graze_keyframe *keys, size_t count,
                                              graze_ease ease, bool loop, graze_motion **motion);

typedef struct graze_sequence_part {
  graze_motion *motion; ///< NULL for a pause
  double duration;      ///< the last part's may be infinite
} graze_sequence_part;

/// How deeply sequences may hold sequences.
#define GRAZE_MAX_SEQUENCE_DEPTH 32

/// Each part starts from the pose at which the one before ended, with its clock at 0. After the
/// last the body stands still. The sequence retains its parts.
GRAZE_API graze_status graze_motion_sequence(const graze_sequence_part *parts, size_t count,
                                             graze_motion **motion);

#endif
