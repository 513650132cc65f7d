// Two rigid leaves during a sub-interval: each triangle of b, at both ends, against a box around
// each triangle of a. The pairs that may meet become candidates.
#include "query/ccd/float_lanes.h"

GZ_INLINE gz_ranges range_along(gz_f8 corners[3][3], const gz_f8 direction[3]) {
  return gz_range_of(gz_dot8(direction, corners[0]), gz_dot8(direction, corners[1]),
                     gz_dot8(direction, corners[2]));
}

static void bound_triangles(const gz_float_frame *frame, gz_float_leaf *leaf) {
  gz_slab_lanes *each = &leaf->each;
  gz_f8 edges[3][3], *longest = each->axes[2];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_sub8(leaf->corners[(i + 1) % 3], leaf->corners[i], edges[i]);
    gz_select3(i ? gz_less(gz_dot8(longest, longest), gz_dot8(edges[i], edges[i]))
                 : gz_splat_int(-1),
               edges[i], i ? longest : edges[i], longest);
  }
  gz_cross8(edges[0], edges[1], each->axes[0]);
  gz_cross8(each->axes[0], longest, each->axes[1]);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 *axis = each->axes[i];
    gz_normalize8(axis, gz_splat(1));
    gz_ranges range = range_along(leaf->corners, axis);
    each->middle[i] = (range.low + range.high) * 0.5f;
    each->half[i] = gz_madd(range.high - range.low, gz_splat(0.5f), leaf->errors);
    each->acceleration[i] = gz_acceleration_along8(frame, axis);
  }
}

static void bound_leaf(const gz_float_frame *frame, const gz_node *node, gz_float_leaf *leaf) {
  gz_slab_lanes *all = &leaf->all;
  const int16_t *q = node->rotation;
  gz_f8 turn[3][3];
  gz_quat_matrix8((gz_f8[]){gz_splat(q[0]), gz_splat(q[1]), gz_splat(q[2]), gz_splat(q[3])}, turn);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 *axis = all->axes[i];
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      axis[j] = turn[j][i] * (1 - 0x1p-19f);
    }
    gz_ranges range = range_along(leaf->corners, axis);
    gz_f8 lowest =
        gz_lowest_of_each((gz_f8[]){range.low, -range.high, -leaf->errors, -leaf->errors});
    all->middle[i] = gz_splat((lowest[0] - lowest[1]) / 2);
    all->half[i] = gz_splat(-(lowest[0] + lowest[1]) / 2 - lowest[2]);
    all->acceleration[i] = gz_acceleration_along8(frame, axis);
  }
}

// No point of a triangle is nearer than its corners are along any one direction. The best is its
// normal, or that of the nearest point on its edges.
GZ_INLINE void bound_radii(const gz_float_frame *frame, int side, gz_radius_kind kind,
                           gz_float_leaf *leaf) {
  gz_f8 center[3], axis[3], arms[3][3], edges[3][3], nearest[3] = {{0}};
  gz_splat3(frame->spin_centers[side], center);
  gz_splat3(frame->spin_axes[side], axis);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 offset[3];
    gz_sub8(leaf->corners[i], center, kind == GZ_FROM_AXIS ? offset : arms[i]);
    if (kind == GZ_FROM_AXIS) {
      gz_cross8(offset, axis, arms[i]);
    }
  }
  gz_f8 least = gz_splat(INFINITY), most = {0};
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 *edge = edges[i], point[3];
    gz_sub8(arms[(i + 1) % 3], arms[i], edge);
    gz_f8 share = gz_clamp8(-gz_dot8(arms[i], edge) / (gz_dot8(edge, edge) + 0x1p-120f));
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      point[j] = gz_madd(share, edge[j], arms[i][j]);
    }
    gz_select3(gz_less(gz_dot8(point, point), least), point, nearest, nearest);
    least = gz_min8(least, gz_dot8(point, point));
    most = gz_max8(most, gz_dot8(arms[i], arms[i]));
  }
  gz_normalize8(nearest, gz_splat(1));
  gz_f8 inner = range_along(arms, nearest).low;
  if (kind == GZ_FROM_CENTER) {
    gz_cross8(edges[0], edges[1], nearest);
    gz_normalize8(nearest, gz_dot8(nearest, arms[0]));
    inner = gz_max8(inner, range_along(arms, nearest).low);
  }
  gz_f8 pad = leaf->errors + GZ_FLOAT_PAIR_ERROR * gz_sum_norm8(center) +
              (side ? frame->spin_drifts[kind] : frame->margin);
  gz_i8 fits = gz_less(pad, gz_splat(0x1p20f));
  leaf->inner[kind] = gz_select(fits, inner - pad, gz_splat(0));
  leaf->outer[kind] = gz_select(fits, gz_sqrt8(most) + pad, gz_splat(INFINITY));
  gz_f8 lowest = gz_lowest_of_each((gz_f8[]){leaf->inner[kind], -leaf->outer[kind], most, most});
  leaf->least_inner[kind] = lowest[0];
  leaf->most_outer[kind] = -lowest[1];
}

static void load_leaf(const gz_sweep *sweep, int side, uint32_t index, gz_float_leaf *leaf) {
  const graze_tree *tree = (side ? sweep->relative.b : sweep->relative.a)->tree;
  const gz_node *node = &tree->nodes[index];
  const void *from[GZ_LANES];
  for (uint32_t lane = 0; lane < node->count; lane++) {
    leaf->triangles[lane] =
        gz_float_triangle_of(&sweep->frame, side, tree, tree->slot_triangles[node->first + lane]);
  }
  for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
    from[lane] = &leaf->triangles[lane < node->count ? lane : 0];
  }
  leaf->lanes = gz_first_lanes(node->count);
  leaf->has_boxes = false;
  leaf->errors = gz_load_triangles(from, 0, leaf->corners);
  if (sweep->relative.spin) {
    bound_radii(&sweep->frame, side, GZ_FROM_AXIS, leaf);
    bound_radii(&sweep->frame, side, GZ_FROM_CENTER, leaf);
  }
}

GZ_INLINE gz_float_leaf *leaf_of(gz_sweep *sweep, int side, uint32_t index) {
  gz_leaf_cache *cache = &sweep->leaf_caches[side];
  uint32_t place = index & (cache->capacity - 1);
  if (cache->tags[place].node != index ||
      cache->tags[place].search_number != sweep->frame.search_number) {
    cache->tags[place].node = index;
    cache->tags[place].search_number = sweep->frame.search_number;
    load_leaf(sweep, side, index, &cache->leaves[place]);
  }
  return &cache->leaves[place];
}

/// The lanes in which six points all lie past one face of the box, by more than they may stray.
GZ_INLINE gz_i8 beyond_box(const gz_slab_lanes *box, const gz_f8 reach[3], gz_f8 points[6][3]) {
  gz_f8 low[3], high[3];
  GZ_UNROLL
  for (int point = 0; point < 6; point++) {
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      gz_f8 height = gz_dot8(box->axes[i], points[point]);
      low[i] = point ? gz_min8(low[i], height) : height;
      high[i] = point ? gz_max8(high[i], height) : height;
    }
  }
  gz_i8 beyond = {0};
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    beyond |= gz_less(reach[i], gz_max8(low[i] - box->middle[i], box->middle[i] - high[i]));
  }
  return beyond;
}

GZ_INLINE void reach_of(const gz_slab_lanes *box, const gz_float_motion *motion, gz_f8 reach[3]) {
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    reach[i] = gz_madd(box->acceleration[i], gz_splat(motion->sag), box->half[i] + motion->margin);
  }
}

GZ_INLINE void pair_leaves(gz_sweep *sweep, const gz_float_motion *motion, uint32_t node_a,
                           uint32_t node_b) {
  gz_float_leaf *a = leaf_of(sweep, 0, node_a), *b = leaf_of(sweep, 1, node_b);
  bool spins = sweep->relative.spin;
  for (int kind = 0; spins && kind < 2; kind++) {
    if (a->least_inner[kind] > b->most_outer[kind] || b->least_inner[kind] > a->most_outer[kind]) {
      return;
    }
  }
  if (!a->has_boxes) {
    bound_triangles(&sweep->frame, a);
    bound_leaf(&sweep->frame, &sweep->relative.a->tree->nodes[node_a], a);
    a->has_boxes = true;
  }
  gz_f8 placed[6][3], reach[3];
  gz_place_triangles(motion, b->corners, (gz_f8(*)[3][3])placed);
  reach_of(&a->all, motion, reach);
  unsigned rows = b->lanes & ~gz_bits(beyond_box(&a->all, reach, placed));
  reach_of(&a->each, motion, reach);
  uint8_t listed[GZ_LANES * GZ_LANES + GZ_LANES]; // each 8 · lane of b + lane of a
  unsigned count = 0;
  for (; rows; rows &= rows - 1) {
    unsigned row = (unsigned)__builtin_ctz(rows);
    gz_f8 points[6][3];
    GZ_UNROLL
    for (int i = 0; i < 18; i++) {
      points[i / 3][i % 3] = gz_splat(((const float *)&placed[i / 3][i % 3])[row]);
    }
    gz_i8 apart = beyond_box(&a->each, reach, points);
    for (int kind = 0; spins && kind < 2; kind++) {
      apart |= gz_less(gz_splat(b->outer[kind][row]), a->inner[kind]) |
               gz_less(a->outer[kind], gz_splat(b->inner[kind][row]));
    }
    count = gz_list_lanes(listed, count, row, a->lanes & ~gz_bits(apart));
  }
  gz_float_pair *pairs = &sweep->candidates.items[sweep->candidates.count];
  for (unsigned i = 0; i < count; i++) {
    pairs[i].a = a->triangles[listed[i] % GZ_LANES];
    pairs[i].b = b->triangles[listed[i] / GZ_LANES];
  }
  sweep->candidates.count += count;
}

graze_status GZ_KERNEL(gz_sweep_leaves)(gz_sweep *sweep, const gz_float_motion *motion) {
  gz_node_pairs *leaves = &sweep->leaves;
  GZ_TRY(GZ_RESERVE(&sweep->candidates, GZ_SWEEP_BATCH + GZ_LANES * GZ_LANES));
  while (leaves->a.count > 0 && sweep->candidates.count < GZ_SWEEP_BATCH) {
    size_t last = --leaves->a.count;
    pair_leaves(sweep, motion, leaves->a.items[last], leaves->b.items[last]);
  }
  return GRAZE_OK;
}
