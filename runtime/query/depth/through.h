// Whether one shape passes through another, which no allowance excuses.
//
// It does if their overlap reaches the middle of each: a place where the depth within it can rise
// no further, as midway between two opposed faces or on a rod's axis. A sheet is its own middle.
// That tells a pierced wall from a press fit, which stays near the surface of at least one.
#ifndef GZ_QUERY_DEPTH_THROUGH_H
#define GZ_QUERY_DEPTH_THROUGH_H

#include "query/depth/search.h"

/// A point is in the middle if a stride gains no more than this. In a wall, that is from 43% to 57%
/// of the way through, so that a body which crosses it is there for a while.
#define GZ_MIDDLE_GAIN 1.15

/// For two surfaces: one reaches through by more than the crossing is wide, or has pushed its rim
/// through by a quarter of the `radius` of the smaller.
static inline bool gz_cuts_through(const gz_surface_crossing *crossing, double radius) {
  return crossing->depth > crossing->width || (crossing->has_rim && 4 * crossing->depth > radius);
}

/// A depth that the pair must exceed to pass through, from how thick the solids are where their
/// surfaces meet. Anything above `useful` may be given as infinite.
graze_status gz_least_through_depth(gz_context *context, const gz_instance *a, const gz_instance *b,
                                    double useful, double *least);

/// For a pair with a solid, that is no deeper than `depth`. A slender tip has a middle however near
/// its point. If `spares_tips`, that does not count against a sheet or another tip.
graze_status gz_reaches_both_middles(gz_context *context, const gz_instance *a,
                                     const gz_instance *b, double depth, bool spares_tips,
                                     bool *reaches);

#endif
