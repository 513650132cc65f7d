// How two placed trees stand to each other, in the floats that the vector kernels work in.
#ifndef GZ_QUERY_TRAVERSE_RELATION_H
#define GZ_QUERY_TRAVERSE_RELATION_H

#include "query/traverse/instance.h"

/// The unit roundoff of a float, called u in the error bounds.
#define GZ_ROUNDOFF 0x1p-24f

/// Takes the frame of b's tree into that of a's. Lengths are in a's units.
typedef struct gz_relation {
  float rotation[4];
  float matrix[3][3]; ///< the rotation times `scale`
  float offset[3];
  float scale; ///< b's unit
  /// How far a box centre of b may land from where it should, with the rounding of both bodies'
  /// world vertices added.
  float slack;
  float world_error;                    ///< the part of that which is there even in doubles
  float vertex_error_a, vertex_error_b; ///< u times each tree's reach
} gz_relation;

/// False if floats can't hold the relation: the trees are absurdly far apart for their size, or
/// smaller than the rounding of their world vertices. Tree a must have the larger unit.
bool gz_relate(const gz_instance *a, const gz_instance *b, gz_relation *relation);

#endif
