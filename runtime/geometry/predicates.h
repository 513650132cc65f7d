// Orientation signs, exact for any finite doubles.
#ifndef GZ_GEOMETRY_PREDICATES_H
#define GZ_GEOMETRY_PREDICATES_H

#include "geometry/vec.h"

typedef struct gz_vec2 {
  double x, y;
} gz_vec2;

/// `point` seen along `axis`, with the other two axes in cyclic order.
static inline gz_vec2 gz_drop_axis(graze_vec3 point, int axis) {
  return axis == 0   ? (gz_vec2){point.y, point.z}
         : axis == 1 ? (gz_vec2){point.z, point.x}
                     : (gz_vec2){point.x, point.y};
}

/// The sign of the determinant whose rows are heads[i] - tails[i], with no rounding at all.
int gz_exact_determinant2(const gz_vec2 heads[2], const gz_vec2 tails[2]);
int gz_exact_determinant3(const graze_vec3 heads[3], const graze_vec3 tails[3]);

/// The sign of (b - a) × (c - a): positive when a, b, c turn left.
static inline int gz_orient2d(gz_vec2 a, gz_vec2 b, gz_vec2 c) {
  double left = (b.x - a.x) * (c.y - a.y), right = (b.y - a.y) * (c.x - a.x);
  double value = left - right;
  // Each term has four roundings of 2⁻⁵³; the constant covers underflow.
  if (fabs(value) > 0x1.01p-51 * (fabs(left) + fabs(right)) + 0x1p-1000) {
    return value > 0 ? 1 : -1;
  }
  return gz_exact_determinant2((gz_vec2[]){b, c}, (gz_vec2[]){a, a});
}

/// The plane through three points, for testing several points against it.
typedef struct gz_plane {
  graze_vec3 a, b, c;
  graze_vec3 normal;    ///< (b - a) × (c - a), rounded
  graze_vec3 magnitude; ///< the same with every product made positive
} gz_plane;

static inline gz_plane gz_plane_through(graze_vec3 a, graze_vec3 b, graze_vec3 c) {
  graze_vec3 u = gz_sub(b, a), v = gz_sub(c, a);
  // The constant covers underflow in a product.
  graze_vec3 magnitude = gz_vec(fabs(u.y * v.z) + fabs(u.z * v.y) + 0x1p-500,
                                fabs(u.z * v.x) + fabs(u.x * v.z) + 0x1p-500,
                                fabs(u.x * v.y) + fabs(u.y * v.x) + 0x1p-500);
  return (gz_plane){a, b, c, gz_cross(u, v), magnitude};
}

/// Positive on the side that the normal points to. Zero for every point if the plane's three
/// points are collinear.
static inline int gz_plane_side(const gz_plane *plane, graze_vec3 point) {
  graze_vec3 offset = gz_sub(point, plane->a);
  double value = gz_dot(plane->normal, offset);
  // Each of the six terms has eight roundings of 2⁻⁵³; the constant covers underflow.
  if (fabs(value) > 0x1.01p-50 * gz_dot(plane->magnitude, gz_abs(offset)) + 0x1p-1000) {
    return value > 0 ? 1 : -1;
  }
  return gz_exact_determinant3((graze_vec3[]){plane->b, plane->c, point},
                               (graze_vec3[]){plane->a, plane->a, plane->a});
}

/// The sign of ((b - a) × (c - a)) · (d - a).
static inline int gz_orient3d(graze_vec3 a, graze_vec3 b, graze_vec3 c, graze_vec3 d) {
  gz_plane plane = gz_plane_through(a, b, c);
  return gz_plane_side(&plane, d);
}

#endif
