// The first triangle along a ray. Whether a ray meets a triangle is decided exactly, and triangles
// are closed sets, so none slips through a shared edge or corner.
#ifndef GZ_QUERY_RAY_H
#define GZ_QUERY_RAY_H

#include "query/traverse/iterator.h"

graze_status gz_check_ray(graze_vec3 origin, graze_vec3 direction, double max_distance);

/// `direction` is finite and not zero, of any length. `max_distance` is included, and may be
/// infinite. It needs no memory.
graze_tree_hit gz_raycast(const gz_instance *instance, graze_vec3 origin, graze_vec3 direction,
                          double max_distance);

/// The same for some of an instance's triangles, whatever round shapes they draw.
graze_tree_hit gz_raycast_among(const gz_surface *surface, graze_vec3 origin, graze_vec3 direction,
                                double max_distance);

/// As the first, with a solid's caps. A hit on one names the triangle nearest to it.
graze_status gz_raycast_faces(const gz_instance *instance, graze_vec3 origin, graze_vec3 direction,
                              double max_distance, graze_tree_hit *hit);

#endif
