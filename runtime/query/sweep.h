// Sweeps: what happens between two bodies during a step. docs/continuous.md gives the method.
#ifndef GZ_QUERY_SWEEP_H
#define GZ_QUERY_SWEEP_H

#include "query/path.h"
#include "tree/tree.h"

/// A body during one step.
typedef struct gz_mover {
  gz_placed placed;    ///< at the end of the step, with its tree built
  const gz_link *link; ///< NULL if its frame stands still in the world
  bool flexing;        ///< its vertices move, from those that its tree had at the start
} gz_mover;

/// One thread's memory for sweeps. All zeros is a new one; it grows to its peak and stays.
typedef struct gz_sweeper {
  uint64_t box_tests, triangle_tests; ///< running totals
  struct gz_sweep *sweep;
} gz_sweeper;

void gz_sweeper_free(gz_sweeper *sweeper);

/// A moment at which two surfaces touch, to within rounding.
typedef struct gz_impact {
  bool found;
  /// None was found, and the surfaces are sure to be apart throughout, both ends included. With
  /// neither flag, the bodies don't move relative to each other.
  bool apart;
  double fraction;
  const uint64_t *pairs; ///< the touching triangles as sorted keys, until the sweeper's next use
  size_t pair_count;
} gz_impact;

/// The first touch on the way from one fraction of the step to another. If `to` is the lower, time
/// runs backward and that is the last touch. From 1 to 1 asks whether they touch at the end.
graze_status gz_sweep_impact(gz_sweeper *sweeper, const gz_mover *a, const gz_mover *b, double from,
                             double to, gz_impact *impact);

typedef struct gz_swept_approach {
  bool found;
  double distance, fraction;
  graze_vec3 point_a, point_b; ///< in the world
} gz_swept_approach;

/// The closest that two surfaces come during the step, if that is below `limit` by more than the
/// tolerance. It is fastest when `limit` is no more than their distance at either end.
graze_status gz_sweep_closest(gz_sweeper *sweeper, const gz_mover *a, const gz_mover *b,
                              double limit, gz_swept_approach *approach);

/// A body's world pose at a fraction of the step.
graze_status gz_mover_pose(const gz_mover *mover, double fraction, graze_pose *pose);

/// One of its triangles then, in the body's frame.
gz_triangle gz_mover_triangle(const gz_mover *mover, uint32_t triangle, double fraction);

/// The whole body then. The caller releases placed->tree, which for a flexing body is a new one.
graze_status gz_mover_freeze(const gz_mover *mover, double fraction, gz_placed *placed);

#endif
