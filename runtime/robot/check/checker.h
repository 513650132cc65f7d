// Checking a block of poses or paths: the filter first, and then exact queries on what it leaves.
#ifndef GZ_ROBOT_CHECK_CHECKER_H
#define GZ_ROBOT_CHECK_CHECKER_H

#include "robot/check/exact.h"
#include "robot/check/filter.h"

#define GZ_NO_PAIR UINT32_MAX

/// A row's answer.
typedef struct gz_row_hit {
  uint32_t pair; ///< in the workcell, or GZ_NO_PAIR
  double fraction;
} gz_row_hit;

/// A part of a path in which the filter could not prove a pair apart.
typedef struct gz_open_stretch {
  uint32_t pair;
  gz_interval stretch;
} gz_open_stretch;

/// One thread's memory.
typedef struct gz_row_worker {
  _Alignas(GZ_CACHE_LINE) gz_filter filter;
  gz_exact exact;
  bool prepared; ///< for the workcell's present layout
  GZ_ARRAY(uint32_t) pairs;
  GZ_ARRAY(gz_open_stretch) open;
  uint32_t *last_open; ///< for each pair, its last in `open`, if that is the pair's
} gz_row_worker;

/// Up to a lane's worth of poses, or of paths.
typedef struct gz_row_block {
  const graze_model *model;
  const double *values;
  size_t width; ///< of a row
  int count;
  bool first; ///< find a path's first touch
} gz_row_block;

graze_status gz_check_pose_block(gz_row_worker *worker, const gz_row_block *block,
                                 gz_row_hit *hits);
graze_status gz_check_path_block(gz_row_worker *worker, const gz_row_block *block,
                                 gz_row_hit *hits);

/// For gz_filter_job: a hit ends its own lane alone.
extern const uint8_t gz_own_lane[GZ_LANES];

/// An amount as the filter takes it. Whole turns come off a large angle first, which is exact.
static inline double gz_filter_amount(const gz_joint_frame *frame, double amount) {
  return (frame->slides || fabs(amount) < 1e6 ? amount : fmod(amount, 360)) * frame->rate;
}

/// The pair that collides at `fraction`, where a lane ends, among the findings from `first` on: one
/// that the filter is sure of, or else the first that an exact test confirms; or GZ_NO_PAIR.
graze_status gz_find_hit_at_end(gz_row_worker *worker, size_t first, int lane, double fraction,
                                uint32_t *pair);

#endif
