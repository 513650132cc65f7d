// A point of one small mesh within another.
#ifndef GZ_QUERY_OVERLAP_SMALL_H
#define GZ_QUERY_OVERLAP_SMALL_H

#include "base/cpu.h"
#include "query/traverse/relation.h"
#include "tree/small_mesh.h"

/// Whether one point on an edge of b is `depth` below all the planes of a, under both relations.
/// The depth is in a's units, and must allow for rounding.
GZ_DECLARE_KERNEL(bool, gz_small_holds_point,
                  (const gz_small_mesh *a, const gz_small_mesh *b, const gz_relation relations[2],
                   float depth));

#endif
