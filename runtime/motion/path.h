// How a body moves during one step, as sweeps need to know it.
#ifndef GZ_MOTION_PATH_H
#define GZ_MOTION_PATH_H

#include "base/status.h"
#include "geometry/transform.h"
#include "graze/motion.h"

/// The share of the smaller body's size, and of the movement, within which a sweep that is slow to
/// decide may report a touch.
#define GZ_SWEEP_TOLERANCE 0x1p-23

/// With the step as the unit of time, a point at a distance r from a frame's origin has a speed of
/// at most shift + turn · r, and an acceleration of at most push + swing · r.
typedef struct gz_travel {
  double shift, turn, push, swing;
} gz_travel;

/// One frame's movement within its parent's, over a step that runs from fraction 0 to 1.
typedef struct gz_link {
  graze_pose from;              ///< in the parent's frame
  const struct gz_link *parent; ///< NULL under the world
  graze_pose to;
  /// What it follows in between. NULL for a straight line and the shortest turn, or for no
  /// movement if `from` equals `to`.
  const graze_motion *motion;
  graze_pose motion_start;   ///< the pose at which the motion was set
  double from_time, to_time; ///< on the motion's clock
  uint32_t depth;            ///< the links above it
} gz_link;

/// A part of the step, in fractions. Where `to` is the lower, time runs backward.
typedef struct gz_interval {
  double from, to;
} gz_interval;

/// The most parts into which a sweep cuts one step, at breakpoints and for fast movement.
enum {
  GZ_MAX_INTERVALS = 1 << 20
};

/// Fails once a sweep has needed more intervals than that.
graze_status gz_check_interval_count(size_t count);

static inline bool gz_link_moves(const gz_link *link) {
  return link->motion || !gz_pose_equal(link->from, link->to);
}

/// The steps on its motion's clock, at least 1. Time is rounded in proportion to that.
static inline double gz_link_age(const gz_link *link) {
  return link->motion ? link->to_time / (link->to_time - link->from_time) : 1;
}

/// The fraction of its first breakpoint after `fraction`, or infinity if the step has none.
double gz_link_next_breakpoint(const gz_link *link, double fraction);

/// The interval from `*position` to `breakpoint`, and moves `*position` past the breakpoint, or to
/// infinity at the end. Both keep clear of it by more than the rounding of a clock of that `age`.
gz_interval gz_interval_to_breakpoint(double *position, double breakpoint, double age);

/// The fraction of its first breakpoint after `fraction` at which its pose jumps, or infinity.
graze_status gz_link_next_jump(const gz_link *link, double fraction, double *jump);

/// On its motion's clock.
double gz_link_time(const gz_link *link, double fraction);

/// A link whose whole step is an interval of another's.
graze_status gz_link_part(const gz_link *link, gz_interval interval, gz_link *part);

/// Its pose in its parent's frame.
graze_status gz_link_pose(const gz_link *link, double fraction, graze_pose *pose);

/// Its bounds over an interval without breakpoints, in steps and radians.
graze_movement gz_link_movement(const gz_link *link, gz_interval interval);

/// Within its parent's frame. The shift is infinite if the step has a breakpoint.
gz_travel gz_link_travel(const gz_link *link);

/// That of a frame which travels `own` to `position`, within one that travels `above`. The bound on
/// speed still holds if either is stopped on the way.
static inline gz_travel gz_add_travel(gz_travel above, graze_vec3 position, gz_travel own) {
  double arm = gz_sum_norm(position);
  return (gz_travel){
      above.shift + above.turn * arm + (1 + above.turn) * own.shift, above.turn + own.turn,
      above.push + above.swing * (arm + own.shift) + 2 * above.turn * own.shift + own.push,
      above.swing + 2 * above.turn * own.turn + own.swing};
}

/// The world pose of a link's frame at a fraction of the step.
graze_status gz_path_pose(const gz_link *link, double fraction, graze_pose *pose);

/// The same at fraction 0, which cannot fail.
void gz_path_start(const gz_link *link, graze_pose *pose);

/// A world box that holds `local` all through the step, with room for a sweep's tolerance. `end` is
/// the frame's world pose at the end of the step. `link` is NULL if the frame stands still.
graze_status gz_path_bounds(const gz_link *link, const gz_transform *end, graze_bounds local,
                            graze_bounds *swept);

#endif
