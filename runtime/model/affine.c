#include "model/affine.h"

gz_linear gz_linear_of_rotation(graze_quat rotation) {
  gz_transform transform = gz_transform_of((graze_pose){.rotation = rotation});
  return (gz_linear){{transform.rows[0], transform.rows[1], transform.rows[2]}};
}

gz_linear gz_transposed(const gz_linear *map) {
  const graze_vec3 *r = map->rows;
  return (gz_linear){
      {{r[0].x, r[1].x, r[2].x}, {r[0].y, r[1].y, r[2].y}, {r[0].z, r[1].z, r[2].z}}};
}

gz_linear gz_linear_multiply(const gz_linear *second, const gz_linear *first) {
  gz_linear columns = gz_transposed(first), product;
  for (int i = 0; i < 3; i++) {
    product.rows[i] = gz_linear_apply(&columns, second->rows[i]);
  }
  return product;
}

gz_affine gz_affine_multiply(const gz_affine *second, const gz_affine *first) {
  return (gz_affine){gz_linear_multiply(&second->linear, &first->linear),
                     gz_affine_apply(second, first->offset)};
}

double gz_greatest_stretch(const gz_linear *map) {
  // The largest absolute row sum of mapᵀ·map bounds its eigenvalues.
  gz_linear transposed = gz_transposed(map), square = gz_linear_multiply(&transposed, map);
  double largest = 0;
  for (int i = 0; i < 3; i++) {
    graze_vec3 row = square.rows[i];
    largest = gz_max(largest, fabs(row.x) + fabs(row.y) + fabs(row.z));
  }
  return sqrt(largest);
}

bool gz_linear_near(const gz_linear *a, const gz_linear *b, double tolerance) {
  double largest = 0, difference = 0;
  for (int i = 0; i < 3; i++) {
    largest = gz_max(largest, gz_max_norm(a->rows[i]));
    difference = gz_max(difference, gz_max_norm(gz_sub(a->rows[i], b->rows[i])));
  }
  return difference <= tolerance * largest;
}

gz_affine gz_affine_of_matrix(const double matrix[16], bool by_columns) {
  gz_linear linear = {{gz_vec_at(matrix), gz_vec_at(matrix + 4), gz_vec_at(matrix + 8)}};
  return by_columns ? (gz_affine){gz_transposed(&linear), gz_vec_at(matrix + 12)}
                    : (gz_affine){linear, {matrix[3], matrix[7], matrix[11]}};
}

/// From the rotation's columns. Each candidate is the quaternion times one of its components; the
/// largest is accurate, and for a quarter turn its entries are small integers.
static graze_quat rotation_of_axes(graze_vec3 x, graze_vec3 y, graze_vec3 z) {
  double trace = x.x + y.y + z.z;
  graze_pose pose = {0};
  if (trace >= gz_max(gz_max(x.x, y.y), z.z)) {
    pose.rotation = (graze_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + trace};
  } else if (x.x >= gz_max(y.y, z.z)) {
    pose.rotation = (graze_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y};
  } else if (y.y >= z.z) {
    pose.rotation = (graze_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z};
  } else {
    pose.rotation = (graze_quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x};
  }
  return graze_pose_normalize(&pose) == GRAZE_OK ? pose.rotation : graze_pose_identity().rotation;
}

graze_quat gz_split_rotation(const gz_linear *map, gz_linear *stretch) {
  gz_linear columns = gz_transposed(map);
  double sign = gz_determinant(map) < 0 ? -1 : 1;
  graze_vec3 x = gz_normalize(gz_scale(columns.rows[0], sign));
  graze_vec3 z = gz_normalize(gz_cross(x, gz_scale(columns.rows[1], sign)));
  graze_quat rotation =
      gz_max_norm(z) > 0 ? rotation_of_axes(x, gz_cross(z, x), z) : graze_pose_identity().rotation;
  gz_linear undo = gz_linear_of_rotation(gz_conjugate(rotation));
  *stretch = gz_linear_multiply(&undo, map);
  return rotation;
}
