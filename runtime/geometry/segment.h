// Where two intersecting triangles meet.
#ifndef GZ_GEOMETRY_SEGMENT_H
#define GZ_GEOMETRY_SEGMENT_H

#include "geometry/triangle.h"
#include "graze/contact.h"

/// The largest magnitude of a coordinate, to which rounding errors are proportional.
static inline double gz_triangle_magnitude(const gz_triangle *triangle) {
  const graze_vec3 *corners = triangle->corners;
  return gz_max(gz_max_norm(corners[0]), gz_max(gz_max_norm(corners[1]), gz_max_norm(corners[2])));
}

/// For triangles that intersect. Its ends are on both, but for rounding. Two that overlap in one
/// plane, or within rounding of one, give the longest chord of the overlap.
graze_segment gz_common_segment(const gz_triangle *a, const gz_triangle *b);

#endif
