// The float filters of the triangle test, on eight pairs at a time. They answer only where a
// determinant is larger than its error bound. Part of triangles_kernel.c.
#ifndef GZ_QUERY_OVERLAP_TRIANGLE_LANES_H
#define GZ_QUERY_OVERLAP_TRIANGLE_LANES_H

#include "query/traverse/box_lanes.h"

typedef struct triangles {
  gz_f8 at[3][3];
} triangles;

typedef struct triangle_pairs {
  triangles a, b;
  /// The most that any corner is misplaced relative to any other, with room for the rounding of the
  /// determinants.
  gz_f8 point_error;
  gz_f8 normal_error_a, normal_error_b; ///< of each triangle's unnormalised normal
} triangle_pairs;

/// Which side of the other triangle's plane each corner is on.
typedef struct sides {
  gz_i8 negative[3]; ///< in the sign bit
  gz_i8 certain;     ///< of all three
  gz_i8 split;       ///< the signs differ, in the sign bit
} sides;

typedef struct decisions {
  unsigned hit, miss;
  unsigned grazing; ///< of the others, those where a corner may lie in the other's plane
} decisions;

GZ_INLINE void subtract(const gz_f8 a[3], const gz_f8 b[3], gz_f8 out[3]) {
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    out[i] = a[i] - b[i];
  }
}

// n·d is off by at most normal_error·(|d| + point_error) + |n|·point_error.
GZ_INLINE sides find_sides(const triangles *points, const triangles *face, gz_f8 normal_error,
                           gz_f8 point_error) {
  gz_f8 first[3], second[3], normal[3];
  subtract(face->at[1], face->at[0], first);
  subtract(face->at[2], face->at[0], second);
  gz_cross8(first, second, normal);
  gz_f8 base_error = (gz_sum_norm8(normal) + normal_error) * point_error;
  sides result = {.certain = gz_splat_int(-1)};
  GZ_UNROLL
  for (int corner = 0; corner < 3; corner++) {
    gz_f8 offset[3];
    subtract(points->at[corner], face->at[0], offset);
    gz_f8 height = gz_dot8(normal, offset);
    result.negative[corner] = (gz_i8)height;
    result.certain &=
        gz_less(gz_madd(gz_sum_norm8(offset), normal_error, base_error), gz_abs8(height));
  }
  result.split =
      (result.negative[0] ^ result.negative[1]) | (result.negative[0] ^ result.negative[2]);
  return result;
}

/// The corner that is alone on its side, and the edges from it to the next and the previous one.
typedef struct lone_corner {
  gz_f8 tip[3], edges[2][3];
} lone_corner;

GZ_INLINE lone_corner at_lone_corner(const triangles *triangle, const sides *own) {
  gz_i8 not_first = own->negative[1] ^ own->negative[2];
  gz_i8 second = own->negative[0] ^ own->negative[1];
  lone_corner result;
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 p = triangle->at[0][i], q = triangle->at[1][i], r = triangle->at[2][i];
    result.tip[i] = gz_select(not_first, gz_select(second, q, r), p);
    result.edges[0][i] = gz_select(not_first, gz_select(second, r, p), q) - result.tip[i];
    result.edges[1][i] = gz_select(not_first, gz_select(second, p, q), r) - result.tip[i];
  }
  return result;
}

/// Two corners share a side, so the product of the three signs is the lone one's.
GZ_INLINE gz_i8 lone_is_negative(const sides *own) {
  return own->negative[0] ^ own->negative[1] ^ own->negative[2];
}

// The interval test of gz_triangles_intersect. Each of the three vectors in (a × d)·b is off by at
// most 2·error, and d by half that.
GZ_INLINE decisions compare_intervals(const triangles *a, const sides *sides_a, const triangles *b,
                                      const sides *sides_b, gz_f8 error) {
  lone_corner lone_a = at_lone_corner(a, sides_a), lone_b = at_lone_corner(b, sides_b);
  gz_i8 swap_a = lone_is_negative(sides_b), swap_b = lone_is_negative(sides_a);
  gz_f8 between[3];
  subtract(lone_b.tip, lone_a.tip, between);
  gz_f8 doubled = error + error, twice_between = 2 * gz_sum_norm8(between);
  gz_i8 overlap = gz_splat_int(-1), apart = {0};
  GZ_UNROLL
  for (int end = 0; end < 2; end++) {
    gz_f8 edge_a[3], edge_b[3], across[3];
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      edge_a[i] = gz_select(swap_a, lone_a.edges[1 - end][i], lone_a.edges[end][i]);
      edge_b[i] = gz_select(swap_b, lone_b.edges[1 - end][i], lone_b.edges[end][i]);
    }
    gz_cross8(edge_a, between, across);
    gz_f8 margin = end ? gz_dot8(across, edge_b) : -gz_dot8(across, edge_b);
    gz_f8 length_a = gz_sum_norm8(edge_a) + doubled, length_b = gz_sum_norm8(edge_b) + doubled;
    gz_f8 bound = error * gz_madd(twice_between, length_a + length_b, length_a * length_b);
    overlap &= gz_less(bound, margin);
    apart |= gz_less(margin, -bound);
  }
  return (decisions){.hit = gz_bits(overlap), .miss = gz_bits(apart)};
}

GZ_INLINE decisions filter_crossing(const triangle_pairs *pairs) {
  const triangles *a = &pairs->a, *b = &pairs->b;
  sides sides_a = find_sides(a, b, pairs->normal_error_b, pairs->point_error);
  sides sides_b = find_sides(b, a, pairs->normal_error_a, pairs->point_error);
  unsigned beside =
      gz_bits((sides_a.certain & ~sides_a.split) | (sides_b.certain & ~sides_b.split));
  unsigned crossing = gz_bits(sides_a.certain & sides_b.certain) & ~beside;
  decisions intervals = compare_intervals(a, &sides_a, b, &sides_b, pairs->point_error);
  return (decisions){crossing & intervals.hit, beside | (crossing & intervals.miss),
                     GZ_ALL_LANES & ~(beside | crossing)};
}

/// Twice the signed area, seen along z.
GZ_INLINE gz_f8 shadow_area(const triangles *own) {
  const gz_f8(*at)[3] = own->at;
  return gz_nmadd(at[1][1] - at[0][1], at[2][0] - at[0][0],
                  (at[1][0] - at[0][0]) * (at[2][1] - at[0][1]));
}

/// Seen along z, e × d is off by at most 2·error·(|e| + |d| + 2·error). This is at least that.
GZ_INLINE gz_f8 shadow_bound(const triangle_pairs *pairs) {
  const triangles *a = &pairs->a, *b = &pairs->b;
  gz_f8 error = pairs->point_error, span = error;
  GZ_UNROLL
  for (int i = 0; i < 2; i++) {
    gz_f8 low = gz_min8(a->at[0][i], b->at[0][i]), high = gz_max8(a->at[0][i], b->at[0][i]);
    GZ_UNROLL
    for (int corner = 1; corner < 3; corner++) {
      low = gz_min8(low, gz_min8(a->at[corner][i], b->at[corner][i]));
      high = gz_max8(high, gz_max8(a->at[corner][i], b->at[corner][i]));
    }
    span += high - low;
  }
  return 4 * error * span;
}

// For each edge of `own`, seen along z, how far inside it the innermost corner of `other` is.
GZ_INLINE void test_shadow_edges(const triangles *own, const triangles *other, gz_f8 bound,
                                 gz_i8 *overlap, gz_i8 *apart) {
  const gz_f8(*at)[3] = own->at;
  gz_f8 area = shadow_area(own);
  gz_i8 clockwise = (gz_i8)area & INT32_MIN, has_area = gz_less(bound, gz_abs8(area));
  gz_f8 shallowest = gz_splat(INFINITY);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 run = (gz_f8)((gz_i8)(at[(i + 1) % 3][0] - at[i][0]) ^ clockwise);
    gz_f8 rise = (gz_f8)((gz_i8)(at[(i + 1) % 3][1] - at[i][1]) ^ clockwise);
    gz_f8 innermost = gz_splat(-INFINITY);
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      innermost = gz_max8(innermost, gz_nmadd(rise, other->at[j][0] - at[i][0],
                                              run * (other->at[j][1] - at[i][1])));
    }
    shallowest = gz_min8(shallowest, innermost);
  }
  *overlap &= has_area & gz_less(bound, shallowest);
  *apart |= has_area & gz_less(shallowest, -bound);
}

// Resting faces defeat the plane signs. Seen along z, the normal of leaf a, shadows that are apart
// prove a miss, and shadows that overlap prove a hit once the triangles are known to be coplanar.
GZ_INLINE decisions filter_shadows(const triangle_pairs *pairs) {
  gz_f8 bound = shadow_bound(pairs);
  gz_i8 overlap = gz_splat_int(-1), apart = {0};
  test_shadow_edges(&pairs->a, &pairs->b, bound, &overlap, &apart);
  test_shadow_edges(&pairs->b, &pairs->a, bound, &overlap, &apart);
  return (decisions){.hit = gz_bits(overlap), .miss = gz_bits(apart)};
}

#endif
