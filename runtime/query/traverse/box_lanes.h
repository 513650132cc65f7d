// Eight pairs of boxes, a pair in each lane. For kernels. u is 2⁻²⁴.
#ifndef GZ_QUERY_TRAVERSE_BOX_LANES_H
#define GZ_QUERY_TRAVERSE_BOX_LANES_H

#include "base/simd.h"
#include "query/traverse/relation.h"

/// Eight nodes, unpacked.
typedef struct gz_boxes {
  gz_f8 center[3], rotation[4], half[3];
  gz_i8 count, first;
} gz_boxes;

/// Box b as box a sees it.
typedef struct gz_box_pairs {
  gz_f8 turn[3][3]; ///< [i][j] is a's axis i · b's axis j: within 48u, and as a map within 64u
  gz_f8 offset[3];  ///< b's centre along a's axes: within the slack and 24u of its length
  gz_f8 half_a[3], half_b[3];
} gz_box_pairs;

/// All eight indices must be nodes of the tree, and fresh.
GZ_INLINE void gz_load_boxes(const gz_node *nodes, const uint32_t indices[GZ_LANES],
                             gz_boxes *boxes) {
  const void *from[GZ_LANES];
  GZ_UNROLL
  for (int lane = 0; lane < GZ_LANES; lane++) {
    from[lane] = &nodes[indices[lane]];
  }
  gz_f8 words[8];
  gz_gather4(from, 0, words);
  gz_gather4(from, 16, words + 4);
  const uint32_t upper = 0xffff0000u;
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    boxes->center[i] = words[i];
  }
  // A quaternion's length is free, so its parts may stay in the upper halves of their words.
  GZ_UNROLL
  for (int i = 0; i < 2; i++) {
    boxes->rotation[2 * i] = gz_to_float((gz_i8)((gz_u8)words[3 + i] << 16));
    boxes->rotation[2 * i + 1] = gz_to_float((gz_i8)((gz_u8)words[3 + i] & upper));
  }
  boxes->half[0] = (gz_f8)((gz_u8)words[5] << 16);
  boxes->half[1] = (gz_f8)((gz_u8)words[5] & upper);
  boxes->half[2] = (gz_f8)((gz_u8)words[6] << 16);
  boxes->count = (gz_i8)words[6] >> 16 & 0xff;
  boxes->first = (gz_i8)words[7];
}

GZ_INLINE gz_f8 gz_dot8(const gz_f8 a[3], const gz_f8 b[3]) {
  return gz_madd(a[2], b[2], gz_madd(a[1], b[1], a[0] * b[0]));
}

GZ_INLINE void gz_cross8(const gz_f8 a[3], const gz_f8 b[3], gz_f8 out[3]) {
  out[0] = gz_nmadd(a[2], b[1], a[1] * b[2]);
  out[1] = gz_nmadd(a[0], b[2], a[2] * b[0]);
  out[2] = gz_nmadd(a[1], b[0], a[0] * b[1]);
}

GZ_INLINE gz_f8 gz_sum_norm8(const gz_f8 v[3]) {
  return gz_abs8(v[0]) + gz_abs8(v[1]) + gz_abs8(v[2]);
}

/// The conjugate of `a`, times `b`. Off by at most 8u of its length.
GZ_INLINE void gz_quat_between8(const gz_f8 a[4], const gz_f8 b[4], gz_f8 out[4]) {
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    int j = (i + 1) % 3, k = (i + 2) % 3;
    out[i] = gz_madd(a[k], b[j], gz_nmadd(a[j], b[k], gz_nmadd(a[i], b[3], a[3] * b[i])));
  }
  out[3] = gz_madd(a[3], b[3], gz_dot8(a, b));
}

/// 2 / |q|², which turns products of a quaternion's parts into those of a unit one, doubled.
GZ_INLINE gz_f8 gz_quat_factor8(const gz_f8 q[4]) {
  return 2.0f / (gz_madd(q[0], q[0], q[1] * q[1]) + gz_madd(q[2], q[2], q[3] * q[3]));
}

GZ_INLINE void gz_quat_matrix8(const gz_f8 q[4], gz_f8 matrix[3][3]) {
  gz_f8 factor = gz_quat_factor8(q);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    int j = (i + 1) % 3, k = (i + 2) % 3;
    gz_f8 product = q[i] * q[j];
    matrix[k][k] = gz_nmadd(factor, gz_madd(q[i], q[i], q[j] * q[j]), gz_splat(1));
    matrix[i][j] = factor * gz_nmadd(q[3], q[k], product);
    matrix[j][i] = factor * gz_madd(q[3], q[k], product);
  }
}

/// Turns `v` by the inverse of `q`: from the tree's axes to a box's.
GZ_INLINE void gz_unrotate8(const gz_f8 q[4], const gz_f8 v[3], gz_f8 out[3]) {
  gz_f8 factor = gz_quat_factor8(q), across[3], back[3];
  gz_cross8(v, q, across);
  gz_cross8(across, q, back);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    out[i] = gz_madd(factor, gz_madd(q[3], across[i], back[i]), v[i]);
  }
}

/// A point of b's tree, in the frame of a's.
GZ_INLINE void gz_relate_point8(const gz_relation *relation, const gz_f8 point[3], gz_f8 out[3]) {
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    const float *row = relation->matrix[i];
    gz_f8 sum = gz_madd(gz_splat(row[0]), point[0], gz_splat(relation->offset[i]));
    out[i] = gz_madd(gz_splat(row[2]), point[2], gz_madd(gz_splat(row[1]), point[1], sum));
  }
}

/// The turn from the frame of b's tree to the axes of boxes of a, conjugated.
GZ_INLINE void gz_face_other_tree(const gz_relation *relation, const gz_boxes *a, gz_f8 facing[4]) {
  const float *q = relation->rotation;
  gz_quat_between8((gz_f8[]){gz_splat(q[0]), gz_splat(q[1]), gz_splat(q[2]), gz_splat(q[3])},
                   a->rotation, facing);
}

/// Puts the centres and half sizes of boxes of b in the frame of a's tree.
GZ_INLINE void gz_bring_over(const gz_relation *relation, gz_boxes *b) {
  gz_f8 center[3];
  gz_relate_point8(relation, b->center, center);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    b->center[i] = center[i];
    b->half[i] *= relation->scale;
  }
}

GZ_INLINE void gz_pair_boxes(const gz_relation *relation, const gz_boxes *a, const gz_boxes *b,
                             gz_box_pairs *pairs) {
  gz_f8 facing[4], turn[4], offset[3];
  gz_boxes brought = *b;
  gz_face_other_tree(relation, a, facing);
  gz_bring_over(relation, &brought);
  gz_quat_between8(facing, b->rotation, turn);
  gz_quat_matrix8(turn, pairs->turn);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    offset[i] = brought.center[i] - a->center[i];
    pairs->half_a[i] = a->half[i];
    pairs->half_b[i] = brought.half[i];
  }
  gz_unrotate8(a->rotation, offset, pairs->offset);
}

/// A length along each of the 15 separating axes: a's three, b's, and [i][j] for a's i × b's j.
typedef struct gz_axis_lengths {
  gz_f8 of_a[3], of_b[3], crossed[3][3];
} gz_axis_lengths;

/// How long a vector in a's frame is along each. Cross axes keep their length, at most 1.
GZ_INLINE gz_axis_lengths gz_lengths_along_axes(const gz_box_pairs *pairs, const gz_f8 vector[3]) {
  gz_axis_lengths lengths;
  GZ_UNROLL
  for (int j = 0; j < 3; j++) {
    gz_f8 axis_b[3] = {pairs->turn[0][j], pairs->turn[1][j], pairs->turn[2][j]}, across[3];
    gz_cross8(vector, axis_b, across);
    lengths.of_a[j] = gz_abs8(vector[j]);
    lengths.of_b[j] = gz_abs8(gz_dot8(vector, axis_b));
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      lengths.crossed[i][j] = gz_abs8(across[i]);
    }
  }
  return lengths;
}

/// The widest computed gap along those axes, between boxes whose centres are so far apart.
GZ_INLINE gz_f8 gz_widest_gap_at(const gz_box_pairs *pairs, const gz_axis_lengths *apart) {
  const gz_f8 *half_a = pairs->half_a, *half_b = pairs->half_b;
  gz_f8 size[3][3], widest[3];
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    size[i / 3][i % 3] = gz_abs8(pairs->turn[i / 3][i % 3]);
  }
  GZ_UNROLL
  for (int j = 0; j < 3; j++) {
    gz_f8 face_a = apart->of_a[j] - half_a[j], face_b = apart->of_b[j] - half_b[j];
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      face_a = gz_nmadd(half_b[i], size[j][i], face_a);
      face_b = gz_nmadd(half_a[i], size[i][j], face_b);
    }
    widest[j] = gz_max8(face_a, face_b);
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
      gz_f8 gap = gz_nmadd(half_a[i2], size[i1][j], apart->crossed[i][j]);
      gap = gz_nmadd(half_b[j2], size[i][j1], gz_nmadd(half_a[i1], size[i2][j], gap));
      widest[j] = gz_max8(widest[j], gz_nmadd(half_b[j1], size[i][j2], gap));
    }
  }
  return gz_max8(gz_max8(widest[0], widest[1]), widest[2]);
}

GZ_INLINE gz_f8 gz_widest_gap(const gz_box_pairs *pairs) {
  gz_axis_lengths apart = gz_lengths_along_axes(pairs, pairs->offset);
  return gz_widest_gap_at(pairs, &apart);
}

/// The same, while box b sweeps from its offset plus `shift` to its offset minus that.
GZ_INLINE gz_f8 gz_widest_swept_gap(const gz_box_pairs *pairs, const gz_f8 shift[3]) {
  gz_axis_lengths apart = gz_lengths_along_axes(pairs, pairs->offset);
  gz_axis_lengths swept = gz_lengths_along_axes(pairs, shift);
  GZ_UNROLL
  for (int j = 0; j < 3; j++) {
    apart.of_a[j] -= swept.of_a[j];
    apart.of_b[j] -= swept.of_b[j];
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      apart.crossed[i][j] -= swept.crossed[i][j];
    }
  }
  return gz_widest_gap_at(pairs, &apart);
}

/// The most that a computed gap can be if the boxes do overlap; `sizes` is the sum of their six
/// half sizes. The offset is then no longer than `sizes`, so the errors of the turn, the offset and
/// the sums add up to under 160u·sizes, and the slack counts at most √2 times.
GZ_INLINE gz_f8 gz_gap_error(const gz_relation *relation, gz_f8 sizes) {
  return gz_madd(sizes, gz_splat(192 * GZ_ROUNDOFF), gz_splat(1.5f * relation->slack));
}

/// The share of a half size by which a stored corner may be off along that axis.
#define GZ_STEP_ERROR (0.52f / GZ_LEAF_STEPS)

/// A leaf's corners in steps of its box, by corner and axis. Lanes past its count hold junk.
GZ_INLINE void gz_load_leaf(const graze_tree *tree, uint32_t first, uint32_t count,
                            gz_f8 corners[3][3]) {
  assert(count > 0 && first + count <= tree->slot_count);
  const int16_t *rows = &tree->leaf_corners[9 * (size_t)first];
  GZ_UNROLL
  for (size_t row = 0; row < 9; row++) {
    corners[row / 3][row % 3] = gz_to_float(gz_load_shorts(&rows[row * count]));
  }
}

#endif
