// How deep a contact is: the farthest that a point of both shapes lies beneath the outside of a
// solid one or, for two surfaces, how far the lesser side of a crossing reaches through.
// docs/queries.md gives the accuracy. The answers depend on the world triangles alone.
#ifndef GZ_QUERY_DEPTH_DEPTH_H
#define GZ_QUERY_DEPTH_DEPTH_H

#include "query/traverse/context.h"

/// 0 for shapes that touch or are apart.
graze_status gz_depth(gz_context *context, const gz_instance *a, const gz_instance *b,
                      double *depth);

/// The depth that counts as touching: what rounding to seven digits can do, and the deflections.
double gz_forgiven_depth(const gz_instance *a, const gz_instance *b);

/// Whether a contact must be reported under an allowance: it is deeper, or one shape passes through
/// the other. An allowance of 0 stands for gz_forgiven_depth. It is far cheaper than gz_depth.
graze_status gz_deeper_than(gz_context *context, const gz_instance *a, const gz_instance *b,
                            double allowed, bool *deeper);

/// The first of those two questions alone, for a positive depth. False only if a bound shows it.
graze_status gz_depth_exceeds(gz_context *context, const gz_instance *a, const gz_instance *b,
                              double depth, bool *exceeds);

/// No chord is longer than this many depths of a middle: 3.5 for a triangular bar.
#define GZ_CHORDS_PER_DEPTH 4.0

/// Where their surfaces now meet, a depth short of which neither passes through. One that does pass
/// through stays so while it moves by half as much. Anything above `useful` may be given as
/// infinite. It is 0 if that can't be told, since the surfaces are apart.
graze_status gz_least_passing_depth(gz_context *context, const gz_instance *a, const gz_instance *b,
                                    double useful, double *least);

/// Whether one of them is known to be too thick everywhere for either to pass through at this
/// depth.
graze_status gz_is_too_thick_to_pass(const gz_instance *a, const gz_instance *b, double depth,
                                     bool *thick);

/// 1 if a triangle is part of a solid's outside and wound outward, -1 if it is wound inward, and 0
/// if it bounds nothing or is buried, even in part.
graze_status gz_outward_sign(const gz_instance *instance, uint32_t triangle, int *sign);

#endif
