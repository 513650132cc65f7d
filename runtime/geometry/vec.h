// Vectors and axis-aligned boxes in double precision.
#ifndef GZ_GEOMETRY_VEC_H
#define GZ_GEOMETRY_VEC_H

#include <math.h>

#include "graze/pose.h"

#define GZ_RADIANS_PER_DEGREE 0.017453292519943295

// Unlike fmin and fmax, these compile to one instruction.
static inline double gz_min(double a, double b) {
  return a < b ? a : b;
}

static inline double gz_max(double a, double b) {
  return a > b ? a : b;
}

static inline graze_vec3 gz_vec(double x, double y, double z) {
  return (graze_vec3){x, y, z};
}

static inline double gz_component(graze_vec3 v, int axis) {
  return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline double *gz_part(graze_vec3 *v, int axis) {
  return axis == 0 ? &v->x : axis == 1 ? &v->y : &v->z;
}

static inline graze_vec3 gz_add(graze_vec3 a, graze_vec3 b) {
  return gz_vec(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline graze_vec3 gz_sub(graze_vec3 a, graze_vec3 b) {
  return gz_vec(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline graze_vec3 gz_scale(graze_vec3 v, double factor) {
  return gz_vec(v.x * factor, v.y * factor, v.z * factor);
}

static inline graze_vec3 gz_lerp(graze_vec3 from, graze_vec3 to, double fraction) {
  return gz_add(from, gz_scale(gz_sub(to, from), fraction));
}

static inline double gz_dot(graze_vec3 a, graze_vec3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline graze_vec3 gz_cross(graze_vec3 a, graze_vec3 b) {
  return gz_vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline graze_vec3 gz_abs(graze_vec3 v) {
  return gz_vec(fabs(v.x), fabs(v.y), fabs(v.z));
}

static inline graze_vec3 gz_vec_min(graze_vec3 a, graze_vec3 b) {
  return gz_vec(gz_min(a.x, b.x), gz_min(a.y, b.y), gz_min(a.z, b.z));
}

static inline graze_vec3 gz_vec_max(graze_vec3 a, graze_vec3 b) {
  return gz_vec(gz_max(a.x, b.x), gz_max(a.y, b.y), gz_max(a.z, b.z));
}

static inline bool gz_equal(graze_vec3 a, graze_vec3 b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline double gz_least_component(graze_vec3 v) {
  return gz_min(gz_min(v.x, v.y), v.z);
}

static inline double gz_max_norm(graze_vec3 v) {
  return gz_max(gz_max(fabs(v.x), fabs(v.y)), fabs(v.z));
}

static inline double gz_sum_norm(graze_vec3 v) {
  return fabs(v.x) + fabs(v.y) + fabs(v.z);
}

/// Underflows for vectors shorter than 1e-154.
static inline double gz_length(graze_vec3 v) {
  return sqrt(gz_dot(v, v));
}

/// The unit vector along `v`, however long or short; zero for zero.
static inline graze_vec3 gz_normalize(graze_vec3 v) {
  double largest = gz_max_norm(v);
  if (largest == 0) {
    return v;
  }
  v = gz_vec(v.x / largest, v.y / largest, v.z / largest);
  double length = gz_length(v);
  return gz_vec(v.x / length, v.y / length, v.z / length);
}

/// False for NaN too.
static inline bool gz_within_limits(graze_vec3 v) {
  return fabs(v.x) <= GRAZE_MAX_COORDINATE && fabs(v.y) <= GRAZE_MAX_COORDINATE &&
         fabs(v.z) <= GRAZE_MAX_COORDINATE;
}

static inline graze_bounds gz_bounds_empty(void) {
  return (graze_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline graze_bounds gz_bounds_add(graze_bounds box, graze_vec3 point) {
  return (graze_bounds){gz_vec_min(box.min, point), gz_vec_max(box.max, point)};
}

static inline graze_bounds gz_bounds_merge(graze_bounds a, graze_bounds b) {
  return (graze_bounds){gz_vec_min(a.min, b.min), gz_vec_max(a.max, b.max)};
}

static inline graze_bounds gz_bounds_grow(graze_bounds box, double margin) {
  graze_vec3 all = gz_vec(margin, margin, margin);
  return (graze_bounds){gz_sub(box.min, all), gz_add(box.max, all)};
}

static inline graze_vec3 gz_bounds_center(graze_bounds box) {
  return gz_scale(gz_add(box.min, box.max), 0.5);
}

static inline graze_vec3 gz_bounds_half(graze_bounds box) {
  return gz_scale(gz_sub(box.max, box.min), 0.5);
}

/// The greatest gz_sum_norm of a point in it.
static inline double gz_bounds_reach(graze_bounds box) {
  return gz_sum_norm(gz_vec_max(gz_abs(box.min), gz_abs(box.max)));
}

static inline bool gz_bounds_overlap(graze_bounds a, graze_bounds b) {
  return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
         a.min.z <= b.max.z && b.min.z <= a.max.z;
}

/// Never more than the distance between two boxes.
static inline double gz_bounds_gap(graze_bounds a, graze_bounds b) {
  graze_vec3 gaps = gz_vec_max(gz_sub(a.min, b.max), gz_sub(b.min, a.max));
  return gz_length(gz_vec_max(gaps, gz_vec(0, 0, 0))) * (1 - 0x1p-48);
}

static inline graze_bounds gz_bounds_of_points(const graze_vec3 *points, size_t count) {
  graze_bounds box = gz_bounds_empty();
  for (size_t i = 0; i < count; i++) {
    box = gz_bounds_add(box, points[i]);
  }
  return box;
}

#endif
