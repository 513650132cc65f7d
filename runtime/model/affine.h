// Linear and affine maps: a model's nodes may scale, shear and mirror, which poses can't.
#ifndef GZ_MODEL_AFFINE_H
#define GZ_MODEL_AFFINE_H

#include "geometry/transform.h"

typedef struct gz_linear {
  graze_vec3 rows[3];
} gz_linear;

typedef struct gz_affine {
  gz_linear linear;
  graze_vec3 offset;
} gz_affine;

static inline graze_vec3 gz_vec_at(const double *values) {
  return gz_vec(values[0], values[1], values[2]);
}

static inline gz_linear gz_diagonal(graze_vec3 v) {
  return (gz_linear){{{v.x, 0, 0}, {0, v.y, 0}, {0, 0, v.z}}};
}

static inline graze_vec3 gz_linear_apply(const gz_linear *map, graze_vec3 v) {
  return gz_vec(gz_dot(map->rows[0], v), gz_dot(map->rows[1], v), gz_dot(map->rows[2], v));
}

static inline graze_vec3 gz_affine_apply(const gz_affine *map, graze_vec3 point) {
  return gz_add(gz_linear_apply(&map->linear, point), map->offset);
}

static inline double gz_determinant(const gz_linear *map) {
  return gz_dot(map->rows[0], gz_cross(map->rows[1], map->rows[2]));
}

gz_linear gz_linear_of_rotation(graze_quat rotation);
gz_linear gz_transposed(const gz_linear *map);
/// `second` after `first`.
gz_linear gz_linear_multiply(const gz_linear *second, const gz_linear *first);
gz_affine gz_affine_multiply(const gz_affine *second, const gz_affine *first);

/// At least the factor by which the map lengthens any vector; for a uniform scale, that factor.
double gz_greatest_stretch(const gz_linear *map);

/// Whether no entry differs by more than `tolerance` times the largest one.
bool gz_linear_near(const gz_linear *a, const gz_linear *b, double tolerance);

/// The top three rows of a 4×4 matrix that is stored row by row, or column by column.
gz_affine gz_affine_of_matrix(const double matrix[16], bool by_columns);

/// Splits a map into a rotation after a stretch. Quarter turns come out exact, and a uniform scale
/// stays uniform, even if it mirrors.
graze_quat gz_split_rotation(const gz_linear *map, gz_linear *stretch);

#endif
