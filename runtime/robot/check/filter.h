// The filter: eight poses, or eight stretches of paths, against a workcell's pairs. It proves most
// pairs apart and most collisions real, and lists the rest for the engine's own queries.
//
// None of its arithmetic is fused, so what it lists is the same on every CPU.
#ifndef GZ_ROBOT_CHECK_FILTER_H
#define GZ_ROBOT_CHECK_FILTER_H

#include "robot/check/workcell.h"

/// A frame's amount in each lane, times its rate.
typedef struct gz_amount_lanes {
  double from[GZ_LANES], to[GZ_LANES]; ///< a pose has only `to`
} gz_amount_lanes;

/// A pair that is not proved apart. Each field but `pair` is a set of lanes.
typedef struct gz_finding {
  uint32_t pair;
  uint8_t undecided;
  uint8_t close_at_end;  ///< of those: the pieces meet at the end, or all but
  uint8_t close_at_both; ///< of those: at the start too, so a shorter stretch would decide nothing
  uint8_t hit_at_end;    ///< the bodies are sure to collide there
} gz_finding;

typedef GZ_ARRAY(gz_finding) gz_finding_list;

typedef struct gz_filter_job {
  unsigned lanes;
  bool swept;
  bool consecutive; ///< each lane starts where the one before ends
  /// For each lane, those that need no more work once it has a hit.
  const uint8_t *ended_by;
  bool listed; ///< it is for `pairs` alone, and not for all of the cell's
  const uint32_t *pairs;
  size_t pair_count;
} gz_filter_job;

typedef struct gz_pose_lanes {
  gz_f8 rows[3][4];
} gz_pose_lanes;

/// How a frame moves over a stretch: in radians or units, and never negative.
typedef struct gz_frame_lanes {
  gz_pose_lanes poses[2]; ///< at the end, and at the start
  gz_f8 change;
  gz_f8 slid; ///< the farther that a slide is out, at the two ends
} gz_frame_lanes;

typedef struct gz_part_lanes {
  gz_pose_lanes poses[2];
} gz_part_lanes;

/// Bounds on the points of a part, from the joints up to one level, over a stretch of length 1.
typedef struct gz_lever_lanes {
  gz_f8 speed, acceleration;
} gz_lever_lanes;

/// One thread's memory, for one layout of a workcell.
typedef struct gz_filter {
  const gz_workcell *cell;
  gz_amount_lanes *amounts; ///< for each frame; the caller fills them in
  gz_frame_lanes *frames;
  gz_part_lanes *parts; ///< for each that moves
  gz_lever_lanes *levers;
  bool *placed; ///< for each part that moves: whether its lanes are this job's
  gz_finding_list findings;
} gz_filter;

/// Appends to the findings, in the order of the pairs.
GZ_DECLARE_KERNEL(graze_status, gz_run_filter, (gz_filter * filter, const gz_filter_job *job));

#endif
