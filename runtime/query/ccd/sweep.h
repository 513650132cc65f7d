// Sweeps: what happens between two bodies during a step. docs/continuous.md gives the method.
#ifndef GZ_QUERY_CCD_SWEEP_H
#define GZ_QUERY_CCD_SWEEP_H

#include "geometry/nearest.h"
#include "query/ccd/face_filter.h"

/// A moment at which two surfaces touch, to within rounding. A solid's surface takes in its caps.
/// The pairs are of triangles if any touch, and otherwise each has a cap.
typedef struct gz_impact {
  bool found;
  /// None was found, and the surfaces are sure to be apart throughout, both ends included. With
  /// neither flag, the bodies don't move relative to each other.
  bool apart;
  double fraction;
  const uint64_t *pairs; ///< the touching faces as sorted keys, until the context's next use
  size_t pair_count;
} gz_impact;

/// The first touch on the way from one fraction of the step to another. If `to` is the lower, time
/// runs backward and that is the last touch. From 1 to 1 asks whether they touch at the end.
graze_status gz_sweep_impact(gz_context *context, const gz_instance *a, const gz_instance *b,
                             double from, double to, gz_impact *impact);

/// The same for the first moment at which they are within a distance.
graze_status gz_sweep_within(gz_context *context, const gz_instance *a, const gz_instance *b,
                             double distance, double from, double to, gz_impact *impact);

/// The same without the caps, and among the pairs that a filter takes, if there is one.
graze_status gz_sweep_surfaces(gz_context *context, const gz_instance *a, const gz_instance *b,
                               const gz_face_filter *filter, double distance, gz_interval interval,
                               gz_impact *impact);

struct gz_advance_goal;

/// The same for the triangles alone, with the goal's own function for each two that may come within
/// its distance.
graze_status gz_sweep_pairs(gz_context *context, const gz_instance *a, const gz_instance *b,
                            const struct gz_advance_goal *goal, gz_interval interval,
                            gz_impact *impact);

typedef struct gz_swept_approach {
  bool found;
  double distance, fraction;
  graze_vec3 point_a, point_b; ///< in the world
} gz_swept_approach;

/// The closest that two surfaces come during an interval, if that is below `limit` by more than the
/// tolerance. It is fastest when `limit` is no more than their distance at either end.
graze_status gz_sweep_closest(gz_context *context, const gz_instance *a, const gz_instance *b,
                              double limit, gz_interval interval, gz_swept_approach *approach);

/// The nearest world points of two faces at a fraction of the step, or of the round parts that
/// they draw.
graze_status gz_nearest_at(const gz_instance *const instances[2], graze_triangle_pair pair,
                           double fraction, gz_nearest *nearest);

/// A body's world pose at a fraction of the step.
graze_status gz_instance_pose(const gz_instance *instance, double fraction, graze_pose *pose);

/// One of its faces then, in the body's frame.
gz_triangle gz_instance_triangle(const gz_instance *instance, uint32_t triangle, double fraction);

#endif
