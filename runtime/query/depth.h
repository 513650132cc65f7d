// How deep a contact is: the farthest that a point of both figures lies beneath the surface of a
// solid one or, for two surfaces, how far the lesser side of a crossing pokes through.
// docs/queries.md gives the accuracy. The answers depend on the world triangles alone.
#ifndef GZ_QUERY_DEPTH_H
#define GZ_QUERY_DEPTH_H

#include "query/scratch.h"

/// 0 for figures that touch or are apart.
graze_status gz_depth(gz_scratch *scratch, const gz_figure *a, const gz_figure *b, double *depth);

/// Whether the depth exceeds `allowed`; far cheaper than gz_depth. An allowance of 0 means
/// touching, and forgives the rounding of coordinates to float32.
graze_status gz_deeper_than(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                            double allowed, bool *deeper);

/// The greatest depth that these shapes could have in any poses. It stops at the first value above
/// `allowed`, so the pair is too thin for that allowance exactly when *ceiling <= allowed. The
/// poses are not used: ask once for a pair of rigid shapes.
graze_status gz_depth_ceiling(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                              double allowed, double *ceiling);

#endif
