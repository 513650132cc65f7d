// Two leaves that are known to lie in one plane: each triangle of b against all those of a, in two
// dimensions. Part of leaves_kernel.c.
#ifndef GZ_QUERY_OVERLAP_FLUSH_LANES_H
#define GZ_QUERY_OVERLAP_FLUSH_LANES_H

#include "query/overlap/walk.h"
#include "query/traverse/leaf_lanes.h"

/// A leaf's triangles as seen along z. Within an edge, x·normal[0] + y·normal[1] + normal[2] is
/// positive. Those of the three edges add up to `area` everywhere, so two of them give the third.
typedef struct shadows {
  gz_f8 corners[3][2], normals[2][3], area;
  unsigned with_area;
} shadows;

GZ_INLINE void find_shadows(gz_f8 corners[3][3], gz_f8 bound, shadows *flat) {
  gz_f8 area = gz_nmadd(corners[1][1] - corners[0][1], corners[2][0] - corners[0][0],
                        (corners[1][0] - corners[0][0]) * (corners[2][1] - corners[0][1]));
  gz_i8 clockwise = (gz_i8)area & INT32_MIN;
  flat->area = gz_abs8(area);
  flat->with_area = gz_bits(gz_less(bound, flat->area));
  GZ_UNROLL
  for (int i = 0; i < 6; i++) {
    flat->corners[i / 2][i % 2] = corners[i / 2][i % 2];
  }
  GZ_UNROLL
  for (int i = 0; i < 2; i++) {
    const gz_f8 *from = corners[i], *to = corners[i + 1];
    gz_f8 *normal = flat->normals[i];
    normal[0] = (gz_f8)((gz_i8)(from[1] - to[1]) ^ clockwise);
    normal[1] = (gz_f8)((gz_i8)(to[0] - from[0]) ^ clockwise);
    normal[2] = -gz_madd(normal[0], from[0], normal[1] * from[1]);
  }
}

GZ_INLINE gz_f8 lane_of(const gz_f8 *lanes, unsigned lane) {
  return gz_splat(((const float *)lanes)[lane]);
}

/// The least, over a triangle's edges, of how far within the edge the innermost of three points is.
GZ_INLINE gz_f8 shallowest_edge(const shadows *own, const shadows *other) {
  gz_f8 within[3][3];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    const gz_f8 *point = other->corners[i];
    GZ_UNROLL
    for (int edge = 0; edge < 2; edge++) {
      const gz_f8 *normal = own->normals[edge];
      within[edge][i] = gz_madd(normal[0], point[0], gz_madd(normal[1], point[1], normal[2]));
    }
    within[2][i] = within[0][i] + within[1][i];
  }
  gz_f8 third = own->area - gz_range_of(within[2][0], within[2][1], within[2][2]).low;
  return gz_min8(gz_min8(gz_range_of(within[0][0], within[0][1], within[0][2]).high,
                         gz_range_of(within[1][0], within[1][1], within[1][2]).high),
                 third);
}

/// The same over all six edges, of each triangle of a and one of b.
GZ_INLINE gz_f8 shallowest_overlap(const shadows *a, const shadows *b, unsigned row) {
  shadows one = {.area = lane_of(&b->area, row)};
  GZ_UNROLL
  for (int i = 0; i < 6; i++) {
    one.corners[i / 2][i % 2] = lane_of(&b->corners[i / 2][i % 2], row);
    one.normals[i / 3][i % 3] = lane_of(&b->normals[i / 3][i % 3], row);
  }
  return gz_min8(shallowest_edge(a, &one), shallowest_edge(&one, a));
}

/// Lists the pairs that are sure to meet in `hits`, and those still undecided in `open`. No
/// corner is farther than `reach` from the origin, by the sum of x and y. An edge's value is then
/// within `bound` of the truth, as in filter_shadows.
GZ_INLINE unsigned list_flush_pairs(gz_leaf_pair *seen, gz_leaf_pair *open, unsigned lanes_a,
                                    unsigned rows, float error, float reach, uint8_t *hits) {
  gz_f8 bound = gz_splat(4 * error * (2 * reach + error));
  shadows a, b;
  find_shadows(seen->a, bound, &a);
  find_shadows(seen->b, bound, &b);
  unsigned count = 0, open_count = 0;
  for (; rows; rows &= rows - 1) {
    unsigned row = (unsigned)__builtin_ctz(rows);
    gz_f8 overlap = shallowest_overlap(&a, &b, row);
    unsigned sure = lanes_a & a.with_area & -(b.with_area >> row & 1) &
                    gz_bits(gz_less(bound, gz_abs8(overlap)));
    count = gz_list_lanes(hits, count, row, sure & ~gz_bits((gz_i8)overlap));
    open_count = gz_list_pairs(open, open_count, row, lanes_a & ~sure);
  }
  open->count = open_count;
  return count;
}

#endif
