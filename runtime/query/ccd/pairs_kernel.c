// Eight pairs of rigid triangles at a time, over one sub-interval. As in advance.c, a direction
// that turns from one end to the other makes their gap a quadratic in time. The directions are that
// between the nearest edges, and then the two normals.
#include "query/ccd/float_lanes.h"

typedef struct pair_lanes {
  gz_f8 a[3][3], b[2][3][3]; ///< b at each end, in a's frame
  gz_f8 margin;
} pair_lanes;

/// What the directions tried so far have shown, a bit for each lane.
typedef struct findings {
  unsigned parted;
  unsigned open; ///< there may be a gap halfway, so a shorter sub-interval may part them
} findings;

GZ_INLINE void load_pairs(const gz_float_motion *motion, const gz_float_pair *const from[GZ_LANES],
                          pair_lanes *pairs) {
  gz_f8 b[3][3];
  const void *const *places = (const void *const *)from;
  pairs->margin = gz_load_triangles(places, offsetof(gz_float_pair, a), pairs->a) + motion->margin;
  gz_load_triangles(places, offsetof(gz_float_pair, b), b);
  gz_place_triangles(motion, b, pairs->b);
}

/// Makes a direction unit, and lets it lead from a to b at one end.
GZ_INLINE void orient(const pair_lanes *pairs, int end, gz_f8 direction[3]) {
  const gz_f8(*a)[3] = pairs->a, (*b)[3] = pairs->b[end];
  gz_f8 between[3];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    between[i] = (b[0][i] + b[1][i] + b[2][i]) - (a[0][i] + a[1][i] + a[2][i]);
  }
  gz_normalize8(direction, gz_dot8(direction, between));
}

GZ_INLINE gz_f8 least_of(const gz_f8 v[3]) {
  return gz_min8(gz_min8(v[0], v[1]), v[2]);
}

GZ_INLINE gz_f8 most_of(const gz_f8 v[3]) {
  return gz_max8(gz_max8(v[0], v[1]), v[2]);
}

GZ_INLINE void try_direction(const gz_float_frame *frame, const gz_float_motion *motion,
                             const pair_lanes *pairs, const gz_f8 first[3], const gz_f8 last[3],
                             findings *found) {
  gz_f8 a[3][3], b[3][3]; // by Bernstein coefficient, the middle one doubled, and by corner
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    a[0][i] = gz_dot8(first, pairs->a[i]);
    a[2][i] = gz_dot8(last, pairs->a[i]);
    a[1][i] = a[0][i] + a[2][i];
    b[0][i] = gz_dot8(first, pairs->b[0][i]);
    b[2][i] = gz_dot8(last, pairs->b[1][i]);
    b[1][i] = gz_dot8(first, pairs->b[1][i]) + gz_dot8(last, pairs->b[0][i]);
  }
  gz_f8 sag = motion->sag *
              gz_max8(gz_acceleration_along8(frame, first), gz_acceleration_along8(frame, last));
  gz_f8 start = least_of(b[0]) - most_of(a[0]) - pairs->margin;
  gz_f8 end = least_of(b[2]) - most_of(a[2]) - pairs->margin;
  gz_f8 middle = (least_of(b[1]) - most_of(a[1])) * 0.5f - pairs->margin;
  gz_f8 sagged = middle - 2.001f * sag, zero = {0};
  found->parted |=
      gz_bits(gz_less(zero, start) & gz_less(zero, end) &
              (gz_less(zero, sagged) | gz_less(sagged * sagged, 0.999f * start * end)));
  found->open |= gz_bits(gz_less(zero, start + end + 2 * middle + 4 * sag));
}

GZ_INLINE void normal_of(const gz_f8 corners[3][3], gz_f8 normal[3]) {
  gz_f8 first[3], second[3];
  gz_sub8(corners[1], corners[0], first);
  gz_sub8(corners[2], corners[0], second);
  gz_cross8(first, second, normal);
}

GZ_INLINE findings try_normals(const gz_float_frame *frame, const gz_float_motion *motion,
                               const pair_lanes *pairs) {
  findings found = {0};
  gz_f8 normals[2][3];
  normal_of(pairs->a, normals[0]);
  orient(pairs, 0, normals[0]);
  try_direction(frame, motion, pairs, normals[0], normals[0], &found);
  GZ_UNROLL
  for (int end = 0; end < 2; end++) {
    normal_of(pairs->b[end], normals[end]);
    orient(pairs, end, normals[end]);
  }
  try_direction(frame, motion, pairs, normals[0], normals[1], &found);
  return found;
}

/// The nearest two edges halfway through the sub-interval.
typedef struct nearest_edges {
  gz_f8 offset[3];          ///< between their nearest points
  gz_f8 edge_a, edge_b;     ///< their numbers
  gz_i8 within_a, within_b; ///< the point is not at an end
} nearest_edges;

// Only the choice of a direction rests on this, so it needs no error bound.
GZ_INLINE nearest_edges find_nearest_edges(const pair_lanes *pairs) {
  gz_f8 corners[2][3][3], edges[2][3][3], squares[2][3], inverses[2][3];
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    corners[0][i / 3][i % 3] = pairs->a[i / 3][i % 3];
    corners[1][i / 3][i % 3] = (pairs->b[0][i / 3][i % 3] + pairs->b[1][i / 3][i % 3]) * 0.5f;
  }
  GZ_UNROLL
  for (int i = 0; i < 6; i++) {
    gz_f8 *edge = edges[i / 3][i % 3];
    gz_sub8(corners[i / 3][(i + 1) % 3], corners[i / 3][i % 3], edge);
    squares[i / 3][i % 3] = gz_dot8(edge, edge);
    inverses[i / 3][i % 3] = 1 / (squares[i / 3][i % 3] + 0x1p-100f);
  }
  nearest_edges best = {0};
  gz_f8 least = gz_splat(INFINITY), best_s = {0}, best_t = {0};
  GZ_UNROLL
  for (int k = 0; k < 9; k++) {
    int i = k / 3, j = k % 3;
    const gz_f8 *u = edges[0][i], *v = edges[1][j];
    gz_f8 offset[3];
    gz_sub8(corners[1][j], corners[0][i], offset);
    gz_f8 uv = gz_dot8(u, v), along_u = gz_dot8(u, offset), along_v = gz_dot8(v, offset);
    gz_f8 skew = gz_max8(gz_nmadd(uv, uv, squares[0][i] * squares[1][j]), gz_splat(0x1p-100f));
    gz_f8 s = gz_clamp8(gz_nmadd(uv, along_v, along_u * squares[1][j]) / skew);
    gz_f8 t = gz_clamp8(gz_madd(s, uv, -along_v) * inverses[1][j]);
    s = gz_clamp8(gz_madd(t, uv, along_u) * inverses[0][i]);
    GZ_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      offset[axis] = gz_nmadd(s, u[axis], gz_madd(t, v[axis], offset[axis]));
    }
    gz_f8 squared = gz_dot8(offset, offset);
    gz_i8 nearer = gz_less(squared, least);
    least = gz_min8(least, squared);
    gz_select3(nearer, offset, best.offset, best.offset);
    best.edge_a = gz_select(nearer, gz_splat((float)i), best.edge_a);
    best.edge_b = gz_select(nearer, gz_splat((float)j), best.edge_b);
    best_s = gz_select(nearer, s, best_s);
    best_t = gz_select(nearer, t, best_t);
  }
  best.within_a = gz_less(gz_splat(0), best_s * (1 - best_s));
  best.within_b = gz_less(gz_splat(0), best_t * (1 - best_t));
  return best;
}

/// The edge of that number, or zero where not `wanted`.
GZ_INLINE void pick_edge(const gz_f8 corners[3][3], gz_f8 number, gz_i8 wanted, gz_f8 edge[3]) {
  gz_i8 first = gz_less(number, gz_splat(0.5f)), last = gz_less(gz_splat(1.5f), number);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 p = corners[0][i], q = corners[1][i], r = corners[2][i];
    edge[i] = (gz_f8)((gz_i8)gz_select(first, q - p, gz_select(last, p - r, r - q)) & wanted);
  }
}

/// Takes from `v` its part along `edge`.
GZ_INLINE void square_to(const gz_f8 edge[3], gz_f8 v[3]) {
  gz_f8 share = gz_dot8(v, edge) / (gz_dot8(edge, edge) + 0x1p-100f);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    v[i] = gz_nmadd(share, edge[i], v[i]);
  }
}

// At each end, the direction is made square to the edges whose middles it joins.
GZ_INLINE findings try_edges(const gz_float_frame *frame, const gz_float_motion *motion,
                             const pair_lanes *pairs) {
  nearest_edges nearest = find_nearest_edges(pairs);
  gz_f8 edge_a[3], directions[2][3];
  pick_edge(pairs->a, nearest.edge_a, nearest.within_a, edge_a);
  square_to(edge_a, nearest.offset);
  GZ_UNROLL
  for (int end = 0; end < 2; end++) {
    gz_f8 edge_b[3];
    pick_edge(pairs->b[end], nearest.edge_b, nearest.within_b, edge_b);
    square_to(edge_a, edge_b);
    memcpy(directions[end], nearest.offset, sizeof nearest.offset);
    square_to(edge_b, directions[end]);
    gz_normalize8(directions[end], gz_splat(1));
  }
  findings found = {0};
  try_direction(frame, motion, pairs, directions[0], directions[1], &found);
  return found;
}

void GZ_KERNEL(gz_sweep_candidates)(gz_sweep *sweep, const gz_float_motion *motion,
                                    const gz_float_pair *candidates, size_t count) {
  assert(count > 0 && count <= GZ_SWEEP_BATCH);
  const gz_float_pair *left[GZ_SWEEP_BATCH + GZ_LANES];
  bool open[GZ_SWEEP_BATCH + 1];
  size_t left_count = 0;
  pair_lanes pairs;
  for (size_t first = 0; first < count; first += GZ_LANES) {
    const gz_float_pair *from[GZ_LANES];
    GZ_UNROLL
    for (size_t lane = 0; lane < GZ_LANES; lane++) {
      from[lane] = &candidates[first + lane < count ? first + lane : first];
    }
    load_pairs(motion, from, &pairs);
    findings found = try_edges(&sweep->frame, motion, &pairs);
    unsigned rest = gz_first_lanes(count - first) & ~found.parted;
    GZ_UNROLL
    for (size_t lane = 0; lane < GZ_LANES; lane++) {
      left[left_count] = from[lane];
      open[left_count] = found.open >> lane & 1;
      left_count += rest >> lane & 1;
    }
  }
  for (size_t lane = 0; lane < GZ_LANES; lane++) {
    left[left_count + lane] = candidates;
  }
  for (size_t first = 0; first < left_count; first += GZ_LANES) {
    load_pairs(motion, &left[first], &pairs);
    findings found = try_normals(&sweep->frame, motion, &pairs);
    for (unsigned rest = gz_first_lanes(left_count - first) & ~found.parted; rest;
         rest &= rest - 1) {
      size_t lane = (size_t)__builtin_ctz(rest);
      bool halves = motion->can_halve && (open[first + lane] || found.open >> lane & 1);
      gz_float_pairs *list = halves ? &sweep->deferred_pairs : &sweep->close_pairs;
      assert(list->count < list->capacity);
      list->items[list->count++] = *left[first + lane];
    }
  }
}
