// What lies within a solid, exactly. query/solid says what a mesh encloses.
#ifndef GZ_QUERY_INSIDE_H
#define GZ_QUERY_INSIDE_H

#include "query/traverse/context.h"

/// Whether a world point is on the surface or, for a solid, within it.
graze_status gz_contains(gz_context *context, const gz_instance *shape, graze_vec3 point,
                         bool *contains);

typedef struct gz_inside {
  bool found;
  bool a_is_inner;   ///< a's pieces are tried first, each in its order
  uint32_t triangle; ///< the inner piece's first, or its first face to meet a cap
  graze_vec3 point;  ///< a point of both bodies on that triangle, in the world
} gz_inside;

/// For two shapes whose surfaces don't meet: whether a piece of one is within the other, or reaches
/// into it through a hole.
/// Most pairs are refused on a few vertices, without a look at either tree's nodes.
graze_status gz_find_inside(gz_context *context, const gz_instance *a, const gz_instance *b,
                            gz_inside *inside);

/// Whether a piece of `inner` lies within a shell of `outer` that is too open to be called solid.
graze_status gz_lies_in_open_shell(gz_context *context, const gz_instance *inner,
                                   const gz_instance *outer, bool *within);

#endif
