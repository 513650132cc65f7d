// The float filter of self-collision: neighbours that meet only in the corner or the edge that they
// share. In a smooth mesh that is nearly every candidate. Part of triangles_kernel.c.
#ifndef GZ_QUERY_NEIGHBOUR_LANES_H
#define GZ_QUERY_NEIGHBOUR_LANES_H

#include "query/triangle_lanes.h"

/// Names the corners of the triangles in some lanes. Corners with one name are shared.
GZ_INLINE void name_corners(const graze_tree *tree, const uint32_t *welded, const uint32_t *slots,
                            unsigned lanes, gz_i8 names[3]) {
  uint32_t listed[3][GZ_LANES] = {{0}};
  for (; lanes; lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    const uint32_t *ids = &tree->mesh->indices[3 * (size_t)tree->slot_triangles[slots[lane]]];
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      uint32_t twin = welded[ids[i]];
      bool torn =
          twin != ids[i] && tree->refit && !gz_equal(tree->vertices[twin], tree->vertices[ids[i]]);
      listed[i][lane] = torn ? ids[i] : twin;
    }
  }
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    names[i] = gz_load_int(listed[i]);
  }
}

// Seen along z, a lies between the line of each of its edges and the parallel line through the
// opposite corner. If each corner of b is either beyond one such line, or is a corner that a has on
// it, the two have nothing else in common.
GZ_INLINE unsigned meet_only_where_shared(const triangle_pairs *pairs, const gz_i8 names_a[3],
                                          const gz_i8 names_b[3]) {
  const gz_f8(*a)[3] = pairs->a.at, (*b)[3] = pairs->b.at;
  gz_f8 bound = shadow_bound(pairs), area = shadow_area(&pairs->a);
  gz_i8 clockwise = (gz_i8)area & INT32_MIN, parted = {0};
  gz_f8 past_corner = gz_abs8(area) + 2 * bound;
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    int next = (i + 1) % 3, opposite = (i + 2) % 3;
    gz_f8 run = (gz_f8)((gz_i8)(a[next][0] - a[i][0]) ^ clockwise);
    gz_f8 rise = (gz_f8)((gz_i8)(a[next][1] - a[i][1]) ^ clockwise);
    gz_i8 by_edge = gz_splat_int(-1), by_corner = by_edge;
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      gz_f8 height = gz_nmadd(rise, b[j][0] - a[i][0], run * (b[j][1] - a[i][1]));
      by_edge &= gz_less(height, -bound) | gz_equal_int(names_b[j], names_a[i]) |
                 gz_equal_int(names_b[j], names_a[next]);
      by_corner &= gz_less(past_corner, height) | gz_equal_int(names_b[j], names_a[opposite]);
    }
    parted |= by_edge | by_corner;
  }
  return gz_bits(parted & gz_less(bound, gz_abs8(area)));
}

#endif
