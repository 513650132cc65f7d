// What lies within a solid, exactly.
//
// A shell strictly within another of its part is a cavity, and one within a cavity is solid again.
// All other shells unite. Which shell is within which is judged on the rest shape.
#ifndef GZ_QUERY_INSIDE_H
#define GZ_QUERY_INSIDE_H

#include "query/scratch.h"

/// Whether a world point is on the surface or, for a solid, within it.
graze_status gz_contains(gz_scratch *scratch, const gz_figure *figure, graze_vec3 point,
                         bool *contains);

typedef struct gz_inside {
  bool found;
  bool a_is_inner;   ///< a's pieces are tried first, each in its order
  uint32_t triangle; ///< the inner piece's first triangle
  graze_vec3 point;  ///< that triangle's first corner, in the world: a point of both bodies
} gz_inside;

/// For two figures whose surfaces don't meet: whether a piece of one is within the other.
/// Most pairs are refused on a few vertices, without a look at either tree's nodes.
graze_status gz_find_inside(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                            gz_inside *inside);

#endif
