// When two moving triangles first come within a distance of each other.
#ifndef GZ_QUERY_ADVANCE_H
#define GZ_QUERY_ADVANCE_H

#include "query/passage.h"

/// What is asked of every triangle pair of a span.
typedef struct gz_advance_goal {
  double distance; ///< 0 for a touch
  double size;     ///< the smaller body's
  double horizon;  ///< the progress past which an answer is of no use
} gz_advance_goal;

/// The progress at which they do, or infinity. It is never late. They are then within twice the
/// noise of the distance, or after many steps, within the tolerance. It depends on the two
/// triangles and the span alone, so no tree's shape has a say in it.
graze_status gz_advance(gz_passage *passage, const gz_advance_goal *goal, uint32_t triangle_a,
                        uint32_t triangle_b, double *progress);

#endif
