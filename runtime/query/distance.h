// The least distance between two placed trees, and where it is.
#ifndef GZ_QUERY_DISTANCE_H
#define GZ_QUERY_DISTANCE_H

#include "query/scratch.h"

/// It depends on the world triangles alone: not on the limit, the hint, the trees or the CPU.
typedef struct gz_gap {
  /// 0 exactly when they are in contact. Infinite if it is beyond the limit; the rest is then
  /// unset.
  double distance;
  graze_vec3 point_a, point_b;   ///< in the world; in contact, one point that is in both
  graze_triangle_pair triangles; ///< where the points lie; of equally near pairs, the lowest
} gz_gap;

/// Between the surfaces, if it is at most `limit`, which may be infinite. `hint` may be NULL. It is
/// tried first and then updated; keep one for each ordered pair, apart from gz_collide's.
graze_status gz_surface_distance(gz_scratch *scratch, const gz_placed *a, const gz_placed *b,
                                 double limit, gz_hint *hint, gz_gap *gap);

/// The same, but 0 for a piece within a solid too. Only that piece's triangle is then set.
graze_status gz_distance(gz_scratch *scratch, const gz_figure *a, const gz_figure *b, double limit,
                         gz_hint *hint, gz_gap *gap);

#endif
