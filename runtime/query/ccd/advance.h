// When two moving triangles first come within a distance of each other.
#ifndef GZ_QUERY_CCD_ADVANCE_H
#define GZ_QUERY_CCD_ADVANCE_H

#include "query/ccd/face_filter.h"
#include "query/ccd/relative_motion.h"

struct gz_advance_goal;
typedef graze_status gz_pair_advance(gz_relative_motion *relative,
                                     const struct gz_advance_goal *goal, uint32_t triangle_a,
                                     uint32_t triangle_b, double *progress);

/// What is asked of every triangle pair of an interval.
typedef struct gz_advance_goal {
  double distance; ///< 0 for a touch
  double size;     ///< the smaller body's
  double horizon;  ///< the progress past which an answer is of no use
  /// gz_advance, or a function that is no sooner than it, with its own data.
  gz_pair_advance *advance;
  const void *data;
  const gz_face_filter *filter; ///< or NULL
} gz_advance_goal;

/// The progress at which they do, or infinity. It is never late. They are then within twice the
/// noise of the distance, or after many steps, within the tolerance. It depends on the two
/// triangles and the interval alone, so no tree's shape has a say in it.
graze_status gz_advance(gz_relative_motion *relative, const gz_advance_goal *goal,
                        uint32_t triangle_a, uint32_t triangle_b, double *progress);

/// Two triangles whose corners move in straight lines.
typedef struct gz_straight_pair {
  gz_triangle first[2], last[2];
  double distance;
  double noise; ///< how far rounding may misplace two of their points relative to each other
} gz_straight_pair;

/// The same for those. The tolerance goes by the size of the box around them.
graze_status gz_advance_straight(const gz_straight_pair *pair, double horizon, double *progress);

/// Fractions are rounded to this many parts, so that touches at one moment are seen as such.
#define GZ_TICKS 0x1p30

static inline double gz_round_to_tick(double fraction) {
  return floor(fraction * GZ_TICKS + 0.5) / GZ_TICKS;
}

static inline bool gz_comes_before(gz_interval interval, double fraction, double other) {
  return interval.to < interval.from ? fraction > other : fraction < other;
}

/// The progress through an interval past which no touch rounds to `fraction` or sooner.
static inline double gz_horizon_of(gz_interval interval, double fraction) {
  double past = (interval.to < interval.from ? -1 : 1) * (fraction - interval.from) + 1 / GZ_TICKS;
  double length = fabs(interval.to - interval.from);
  return past < length ? past / length : 1;
}

#endif
