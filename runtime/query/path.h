// How a body moves during one step, as sweeps need to know it.
#ifndef GZ_QUERY_PATH_H
#define GZ_QUERY_PATH_H

#include "base/status.h"
#include "geometry/transform.h"
#include "graze/motion.h"

/// One frame's movement within its parent's, over a step that runs from fraction 0 to 1.
typedef struct gz_link {
  const struct gz_link *parent; ///< NULL under the world
  uint32_t depth;               ///< the links above it
  graze_pose from, to;          ///< in the parent's frame
  /// What it follows in between. NULL for a straight line and the shortest turn, or for no
  /// movement if `from` equals `to`.
  const graze_motion *motion;
  graze_pose motion_start;   ///< the pose at which the motion was set
  double from_time, to_time; ///< on the motion's clock
} gz_link;

/// The world pose of a link's frame at a fraction of the step.
graze_status gz_path_pose(const gz_link *link, double fraction, graze_pose *pose);

/// A world box that holds `local` all through the step, with room for a sweep's tolerance. `end` is
/// the frame's world pose at the end of the step. `link` is NULL if the frame stands still.
graze_status gz_path_bounds(const gz_link *link, const gz_transform *end, graze_bounds local,
                            graze_bounds *swept);

#endif
