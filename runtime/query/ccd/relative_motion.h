// The motion of body b in the frame of body a: where it is, and how its path can curve.
// What moves both alike, above their common ancestor, is left out.
#ifndef GZ_QUERY_CCD_RELATIVE_MOTION_H
#define GZ_QUERY_CCD_RELATIVE_MOTION_H

#include "base/memory.h"
#include "query/ccd/sweep.h"
#include "tree/refit/displacement.h"

/// What of b has been measured. A relative motion remembers one of each.
typedef enum gz_subject {
  GZ_WHOLE_BODY,
  GZ_ONE_TRIANGLE,
} gz_subject;

/// A link between the two frames. Its vectors are in a's frame, at the end of the interval.
typedef struct gz_chain_joint {
  const gz_link *link;
  bool inverse; ///< it is one of a's, and so is crossed from child to parent
  bool moves;
  graze_movement movement;
  graze_vec3 anchor, axis;
  graze_vec3 parent_axes[3];
  /// Its anchor's acceleration is a sum of these, each times a factor from -1 to 1.
  graze_vec3 accelerations[3];
  int acceleration_count;
  double turning[2]; ///< the acceleration that its turn gives the points of each gz_subject
} gz_chain_joint;

/// A triangle in its body's frame, over the whole step.
typedef struct gz_triangle_path {
  gz_triangle first, last;
  double displacement; ///< the farthest that a corner moves
  double reach;        ///< the greatest gz_sum_norm of one
} gz_triangle_path;

gz_triangle_path gz_triangle_path_of(const gz_instance *instance, uint32_t triangle);

typedef struct gz_relative_motion {
  const gz_instance *a, *b;
  gz_vertex_motion vertices_a, vertices_b;
  GZ_ARRAY(gz_chain_joint) joints; ///< from a to b
  gz_link still_a, still_b;        ///< for a body that has no link
  size_t moving_joints;
  double age;      ///< the greatest gz_link_age
  double rounding; ///< the share of a magnitude by which a point may be misplaced

  // What follows belongs to one interval without breakpoints.
  gz_interval interval;
  uint64_t interval_number;   ///< from 1, and never used again
  double length;              ///< in steps
  gz_transform start, end;    ///< from b's frame to a's
  double magnitude;           ///< of the links' positions
  const gz_chain_joint *spin; ///< the only joint that turns, if it has a fixed axis
  double axis_drift;          ///< how far the other movement takes b across that axis
} gz_relative_motion;

graze_status gz_relative_begin(gz_relative_motion *relative, const gz_instance *a,
                               const gz_instance *b);

static inline void gz_relative_free(gz_relative_motion *relative) {
  gz_free(relative->joints.items);
}

/// NULL for the world.
const gz_link *gz_common_ancestor(const gz_link *a, const gz_link *b);

double gz_relative_next_breakpoint(const gz_relative_motion *relative, double fraction);

/// Makes `interval` the present one.
graze_status gz_relative_enter(gz_relative_motion *relative, gz_interval interval);

/// Whether the interval is short enough for the bounds below to be useful.
bool gz_relative_is_short(const gz_relative_motion *relative);

/// If all the interval's movement is a steady spin of several turns, cuts it to the first.
graze_status gz_relative_drop_repeats(gz_relative_motion *relative);

/// The fraction of the step at which `progress` of the interval, from 0 to 1, has passed.
static inline double gz_relative_fraction(const gz_relative_motion *relative, double progress) {
  gz_interval interval = relative->interval;
  return progress == 1 ? interval.to : interval.from + progress * (interval.to - interval.from);
}

graze_status gz_relative_transform(const gz_relative_motion *relative, double progress,
                                   gz_transform *transform);

/// Bounds on the movement of some points of b, with the interval as the unit of time.
typedef struct gz_motion_bound {
  double speed, acceleration;
} gz_motion_bound;

/// Measures all points within the hull of some, given in a's frame at the end of the interval. They
/// move within b by at most `displacement` in a whole step.
gz_motion_bound gz_relative_measure(gz_relative_motion *relative, gz_subject subject,
                                    const graze_vec3 *points, int count, double displacement);

/// The acceleration, along a unit vector, of the points last measured.
double gz_relative_acceleration_along(const gz_relative_motion *relative, gz_subject subject,
                                      graze_vec3 direction);

/// How far rounding may misplace two points relative to each other. `reach` is the sum of their
/// distances from their bodies' origins, and `speed` is per interval: time is rounded too.
static inline double gz_relative_noise(const gz_relative_motion *relative, double reach,
                                       double speed) {
  double drift = relative->length > 0 ? speed / relative->length * relative->age : 0;
  return relative->rounding * (relative->magnitude + reach) + 0x1p-45 * drift + 0x1p-1000;
}

#endif
