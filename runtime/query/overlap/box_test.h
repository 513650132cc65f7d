// The separating axis test of the task tree, on eight pairs of boxes. Each box is in several pairs,
// so what can be done for it alone is done once, and no pair needs a division. u is 2⁻²⁴.
#ifndef GZ_QUERY_OVERLAP_BOX_TEST_H
#define GZ_QUERY_OVERLAP_BOX_TEST_H

#include "query/traverse/box_lanes.h"

/// Gives loaded rotations a length whose square is `squared`, within 4u. They are all so near one
/// length that a step of Newton's method is exact enough.
GZ_INLINE void normalize_rotations(gz_boxes *boxes, double squared) {
  const double loaded = 0x1p16 * GZ_ROTATION_LENGTH, scale = sqrt(squared) / loaded;
  gz_f8 *q = boxes->rotation;
  gz_f8 norm = gz_madd(q[0], q[0], q[1] * q[1]) + gz_madd(q[2], q[2], q[3] * q[3]);
  gz_f8 excess = gz_madd(norm, gz_splat((float)(1 / (loaded * loaded))), gz_splat(-1));
  gz_f8 factor = gz_nmadd(excess, gz_splat((float)(scale / 2)), gz_splat((float)scale));
  GZ_UNROLL
  for (int i = 0; i < 4; i++) {
    q[i] *= factor;
  }
}

/// For boxes of a. Their quaternions get the length √2, which takes the factors of 2 out of the
/// formulas for a rotation. `facing` is as in gz_face_other_tree.
GZ_INLINE void prepare_boxes_of_a(const gz_relation *relation, gz_boxes *a, gz_f8 facing[4]) {
  normalize_rotations(a, 2);
  gz_face_other_tree(relation, a, facing);
}

GZ_INLINE void prepare_boxes_of_b(const gz_relation *relation, gz_boxes *b) {
  normalize_rotations(b, 1);
  gz_bring_over(relation, b);
}

/// The turn's quaternion is off by 25u of its length, and so the turn as a map by under 112u.
GZ_INLINE void pair_prepared(const gz_boxes *a, const gz_f8 facing[4], const gz_boxes *b,
                             gz_box_pairs *pairs) {
  gz_f8 q[4], offset[3], across[3];
  const gz_f8 *own = a->rotation;
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    offset[i] = b->center[i] - a->center[i];
    pairs->half_a[i] = a->half[i];
    pairs->half_b[i] = b->half[i];
  }
  gz_cross8(offset, own, across);
  gz_quat_between8(facing, b->rotation, q);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    int j = (i + 1) % 3, k = (i + 2) % 3;
    pairs->offset[i] = gz_nmadd(across[k], own[j],
                                gz_madd(across[j], own[k], gz_madd(own[3], across[i], offset[i])));
    gz_f8 product = q[i] * q[j];
    pairs->turn[k][k] = gz_nmadd(q[i], q[i], gz_nmadd(q[j], q[j], gz_splat(1)));
    pairs->turn[i][j] = gz_nmadd(q[3], q[k], product);
    pairs->turn[j][i] = gz_madd(q[3], q[k], product);
  }
}

/// The lanes whose boxes may overlap. A box is thinnest along z, so of the nine cross axes only the
/// four between x and y edges repay their cost. Among boxes that lie flush, even those do not.
///
/// The error is as in gz_gap_error, but with a turn that is off by 112u: under 288u·sizes.
GZ_INLINE unsigned may_overlap(const gz_relation *relation, const gz_box_pairs *pairs, gz_f8 sizes,
                               bool with_edges) {
  const gz_f8 *half_a = pairs->half_a, *half_b = pairs->half_b, *offset = pairs->offset;
  gz_f8 error = gz_madd(sizes, gz_splat(288 * GZ_ROUNDOFF), gz_splat(1.5f * relation->slack));
  gz_f8 size[3][3];
  gz_i8 apart = {0}; // in the sign bit
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    size[i / 3][i % 3] = gz_abs8(pairs->turn[i / 3][i % 3]);
  }
  GZ_UNROLL
  for (int j = 0; j < 3; j++) {
    gz_f8 axis_b[3] = {pairs->turn[0][j], pairs->turn[1][j], pairs->turn[2][j]};
    gz_f8 face_a = half_a[j] + error, face_b = half_b[j] + error;
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      face_a = gz_madd(half_b[i], size[j][i], face_a);
      face_b = gz_madd(half_a[i], size[i][j], face_b);
    }
    apart |=
        (gz_i8)(face_a - gz_abs8(offset[j])) | (gz_i8)(face_b - gz_abs8(gz_dot8(offset, axis_b)));
  }
  if (with_edges) {
    GZ_UNROLL
    for (int k = 0; k < 4; k++) {
      int i = k / 2, j = k % 2;
      int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
      gz_f8 reach = gz_madd(half_a[i1], size[i2][j], gz_madd(half_a[i2], size[i1][j], error));
      reach = gz_madd(half_b[j1], size[i][j2], gz_madd(half_b[j2], size[i][j1], reach));
      gz_f8 across = gz_nmadd(offset[i2], pairs->turn[i1][j], offset[i1] * pairs->turn[i2][j]);
      apart |= (gz_i8)(reach - gz_abs8(across));
    }
  }
  return ~gz_bits(apart);
}

#endif
