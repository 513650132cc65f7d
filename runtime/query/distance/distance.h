// The least distance between two placed trees, and where it is.
#ifndef GZ_QUERY_DISTANCE_DISTANCE_H
#define GZ_QUERY_DISTANCE_DISTANCE_H

#include "query/overlap/collide.h"

/// It depends on the world triangles alone: not on the limit, the hint, the trees or the CPU.
typedef struct gz_gap {
  /// 0 exactly when they are in contact. Infinite if it is beyond the limit; the rest is then
  /// unset.
  double distance;
  graze_vec3 point_a, point_b;   ///< in the world; in contact, one point that is in both
  graze_triangle_pair triangles; ///< the faces that they lie on; of equally near pairs, the lowest
} gz_gap;

/// Between the surfaces, if it is at most `limit`, which may be infinite. `hint` is
/// tried first and then updated; keep one for each ordered pair, apart from gz_collide's.
__attribute__((nonnull)) graze_status gz_surface_distance(gz_context *context, const gz_instance *a,
                                                          const gz_instance *b, double limit,
                                                          gz_hint *hint, gz_gap *gap);

/// The same, as if neither had caps.
__attribute__((nonnull)) graze_status gz_distance_without_caps(gz_context *context,
                                                               const gz_instance *a,
                                                               const gz_instance *b, double limit,
                                                               gz_hint *hint, gz_gap *gap);

/// The same as the first, but 0 for a piece within a solid too, and infinite if either is hidden.
/// Of a piece within, only its own face is set.
__attribute__((nonnull)) graze_status gz_distance(gz_context *context, const gz_instance *a,
                                                  const gz_instance *b, double limit, gz_hint *hint,
                                                  gz_gap *gap);

#endif
