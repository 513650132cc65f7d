// The triangles of two leaves in vector lanes, for the kernels that pair them.
#ifndef GZ_QUERY_TRAVERSE_LEAF_LANES_H
#define GZ_QUERY_TRAVERSE_LEAF_LANES_H

#include "query/traverse/batch.h"
#include "query/traverse/box_lanes.h"

/// Eight pairs of leaves, a pair in each lane: how their stored corners come into the frame of a.
typedef struct gz_leaf_maps {
  gz_f8 step_a[3];    ///< a corner of a is its steps times these
  gz_f8 step_b[3][3]; ///< a corner of b is this matrix times its steps, plus `offset`
  gz_f8 offset[3];
  gz_i8 first_a, first_b, count_a, count_b;
} gz_leaf_maps;

/// One pair's triangles by corner and axis, a triangle in each lane.
typedef struct gz_leaf_pair {
  gz_f8 a[3][3], b[3][3];
  /// Triangle pairs to test, as 8 * lane of b + lane of a, with room for a last vector store.
  uint8_t listed[GZ_LANES * GZ_LANES + GZ_LANES];
  unsigned count;
} gz_leaf_pair;

GZ_INLINE void gz_map_leaves(const gz_boxes *a, const gz_boxes *b, const gz_box_pairs *pairs,
                             gz_leaf_maps *maps) {
  maps->first_a = a->first;
  maps->first_b = b->first;
  maps->count_a = a->count;
  maps->count_b = b->count;
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    maps->step_a[i] = pairs->half_a[i] * (1.0f / GZ_LEAF_STEPS);
    maps->offset[i] = pairs->offset[i];
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      maps->step_b[i][j] = pairs->turn[i][j] * (pairs->half_b[j] * (1.0f / GZ_LEAF_STEPS));
    }
  }
}

GZ_INLINE void gz_unpack_leaves(const graze_tree *tree_a, const graze_tree *tree_b,
                                const gz_leaf_maps *maps, int lane, gz_leaf_pair *pair) {
  gz_f8 a[3][3], b[3][3];
  gz_load_leaf(tree_a, (uint32_t)maps->first_a[lane], (uint32_t)maps->count_a[lane], a);
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    pair->a[i / 3][i % 3] = a[i / 3][i % 3] * maps->step_a[i % 3][lane];
  }
  gz_load_leaf(tree_b, (uint32_t)maps->first_b[lane], (uint32_t)maps->count_b[lane], b);
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    int corner = i % 3, axis = i / 3;
    gz_f8 sum = gz_splat(maps->offset[axis][lane]);
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      sum = gz_madd(gz_splat(maps->step_b[axis][j][lane]), b[corner][j], sum);
    }
    pair->b[corner][axis] = sum;
  }
}

/// Lists one triangle of b with some of a, after `count` pairs. Gives the new count.
GZ_INLINE unsigned gz_list_pairs(gz_leaf_pair *pair, unsigned count, unsigned lane_b,
                                 unsigned lanes_a) {
  assert(count + GZ_LANES <= sizeof pair->listed);
  return gz_list_lanes(pair->listed, count, lane_b, lanes_a);
}

/// Appends the listed pairs of two leaves, which start at these slots, all with the same errors.
GZ_INLINE void gz_batch_pairs(gz_triangle_batch *batch, const gz_leaf_pair *pair, int32_t first_a,
                              int32_t first_b, const gz_f8 *errors, size_t error_count) {
  for (unsigned first = 0; first < pair->count; first += GZ_LANES) {
    size_t to = batch->count + first;
    assert(to + GZ_LANES <= GZ_BATCH_CAPACITY);
    gz_i8 lanes_a = gz_load_bytes(&pair->listed[first]), lanes_b = lanes_a >> 3;
    GZ_UNROLL
    for (int i = 0; i < 9; i++) {
      gz_store(&batch->a[i / 3][i % 3][to], gz_permute(pair->a[i / 3][i % 3], lanes_a));
      gz_store(&batch->b[i / 3][i % 3][to], gz_permute(pair->b[i / 3][i % 3], lanes_b));
    }
    GZ_UNROLL
    for (size_t row = 0; row < error_count; row++) {
      gz_store(&batch->errors[row][to], errors[row]);
    }
    gz_store_int(&batch->slot_a[to], first_a + (lanes_a & 7));
    gz_store_int(&batch->slot_b[to], first_b + lanes_b);
  }
  batch->count += pair->count;
}

/// Where eight triangles lie along a direction.
typedef struct gz_ranges {
  gz_f8 low, high;
} gz_ranges;

GZ_INLINE gz_ranges gz_range_of(gz_f8 p, gz_f8 q, gz_f8 r) {
  return (gz_ranges){gz_min8(gz_min8(p, q), r), gz_max8(gz_max8(p, q), r)};
}

GZ_INLINE gz_ranges gz_range_along(gz_f8 corners[3][3], float x, float y, float z) {
  gz_f8 along[3] = {gz_splat(x), gz_splat(y), gz_splat(z)};
  return gz_range_of(gz_dot8(along, corners[0]), gz_dot8(along, corners[1]),
                     gz_dot8(along, corners[2]));
}

#endif
