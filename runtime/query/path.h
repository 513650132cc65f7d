// How a body moves during one step, as sweeps need to know it.
#ifndef GZ_QUERY_PATH_H
#define GZ_QUERY_PATH_H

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

#endif
