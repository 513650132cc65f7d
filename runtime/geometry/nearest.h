// Nearest points of points, segments and triangles, at any scale.
//
// Each answer is the true one for corners moved by a few roundings of the largest coordinate, so
// needles, zero-area triangles and nearly parallel edges lose no accuracy.
#ifndef GZ_GEOMETRY_NEAREST_H
#define GZ_GEOMETRY_NEAREST_H

#include "geometry/triangle.h"

/// No distance is off by more than this times the largest coordinate involved.
#define GZ_NEAREST_ERROR 0x1p-48

typedef struct gz_nearest {
  double distance;
  graze_vec3 on_a, on_b; ///< on the first argument, and on the second
} gz_nearest;

/// The length of `v`, however long or short.
static inline double gz_norm(graze_vec3 v) {
  double squared = gz_dot(v, v);
  return squared > 0x1p-900 ? sqrt(squared) : 0x1p-600 * gz_length(gz_scale(v, 0x1p600));
}

/// A triangle in a frame of its own. Its corners are at (0, 0), (length, 0) and (apex, width).
typedef struct gz_face {
  gz_triangle triangle;             ///< with the winding kept, and the longest edge first
  graze_vec3 along, across, normal; ///< unit; the last two are zero if `width` is
  double length, apex, width;
} gz_face;

gz_face gz_face_of(const gz_triangle *triangle);

gz_nearest gz_nearest_point_segment(graze_vec3 point, graze_vec3 from, graze_vec3 to);
gz_nearest gz_nearest_point_face(graze_vec3 point, const gz_face *face);
/// The distance alone, or anything above `limit` if it is more than that.
double gz_distance_to_face(graze_vec3 point, const gz_face *face, double limit);
gz_nearest gz_nearest_point_triangle(graze_vec3 point, const gz_triangle *triangle);

/// An order of triangles by their coordinates.
bool gz_triangle_precedes(const gz_triangle *a, const gz_triangle *b);

/// The nearest of the nine edge pairs and the six corners over a face. That is the distance of two
/// triangles unless they cross.
gz_nearest gz_nearest_features(const gz_triangle *a, const gz_triangle *b);

/// The distance is 0 exactly when they intersect, and the two points are then one common point.
gz_nearest gz_nearest_triangles(const gz_triangle *a, const gz_triangle *b);

/// The share of each corner in a point of the triangle. None is negative, and they add up to 1.
void gz_corner_weights(const gz_triangle *triangle, graze_vec3 point, double weights[3]);

#endif
