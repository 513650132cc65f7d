// The first triangle along a ray. Whether a ray meets a triangle is decided exactly, and triangles
// are closed sets, so none slips through a shared edge or corner.
#ifndef GZ_QUERY_RAY_H
#define GZ_QUERY_RAY_H

#include "tree/tree.h"

typedef struct gz_ray_hit {
  double distance;   ///< infinite for a miss; the rest is then unset
  uint32_t triangle; ///< of equally near ones, the lowest
  graze_vec3 point;
  graze_vec3 normal; ///< unit, against the ray
} gz_ray_hit;

/// Whether the ray may reach a world box within `max_distance`: a test to make before a tree is
/// built for it.
bool gz_ray_may_reach(graze_bounds bounds, graze_vec3 origin, graze_vec3 direction,
                      double max_distance);

/// `direction` is finite and not zero, of any length. `max_distance` is included, and may be
/// infinite. It needs no memory.
gz_ray_hit gz_raycast(const gz_placed *placed, graze_vec3 origin, graze_vec3 direction,
                      double max_distance);

#endif
