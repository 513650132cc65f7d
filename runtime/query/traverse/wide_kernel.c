// The walks of a wide tree: eight boxes at a time, and then a leaf's triangles in its own frame.
#include "query/traverse/box_lanes.h"
#include "query/traverse/leaf_lanes.h"
#include "query/traverse/wide_tree.h"

/// Keeps zero-area triangles from dividing by zero.
static const float TINY = 0x1p-110f;

/// A direction along the axes of a node's boxes.
GZ_INLINE void turn_into(const gz_wide_node *node, const gz_f8 v[3], gz_f8 out[3]) {
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    const float(*axis)[GZ_WIDTH] = node->axes[i];
    out[i] = gz_dot8((gz_f8[]){gz_load(axis[0]), gz_load(axis[1]), gz_load(axis[2])}, v);
  }
}

GZ_INLINE void view_direction(const gz_wide_node *node, const float v[3], gz_f8 out[3]) {
  turn_into(node, (gz_f8[]){gz_splat(v[0]), gz_splat(v[1]), gz_splat(v[2])}, out);
}

GZ_INLINE void view_point(const gz_wide_node *node, const float p[3], gz_f8 out[3]) {
  turn_into(node,
            (gz_f8[]){p[0] - gz_load(node->center[0]), p[1] - gz_load(node->center[1]),
                      p[2] - gz_load(node->center[2])},
            out);
}

/// How far the boxes reach along a direction in their own frames.
GZ_INLINE gz_f8 reach_along(const gz_wide_node *node, const gz_f8 v[3]) {
  return gz_dot8((gz_f8[]){gz_abs8(v[0]), gz_abs8(v[1]), gz_abs8(v[2])},
                 (gz_f8[]){gz_load(node->half[0]), gz_load(node->half[1]), gz_load(node->half[2])});
}

/// A leaf's corners, measured from a point in its frame. Gives the error of a length.
GZ_INLINE float load_from(const gz_wide_query *query, const gz_wide_node *node, int lane,
                          const gz_f8 point[3], gz_f8 corners[3][3]) {
  gz_load_leaf(query->tree, node->first[lane], node->count[lane], corners);
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    gz_f8 step = gz_splat(node->half[i % 3][lane] * (1.0f / GZ_LEAF_STEPS));
    corners[i / 3][i % 3] = gz_madd(corners[i / 3][i % 3], step, gz_splat(-point[i % 3][lane]));
  }
  return query->error +
         GZ_STEP_ERROR * (node->half[0][lane] + node->half[1][lane] + node->half[2][lane]);
}

GZ_INLINE graze_status list_lanes(const gz_wide_query *query, uint32_t first, unsigned lanes,
                                  gz_key_list *triangles) {
  for (; lanes; lanes &= lanes - 1) {
    GZ_TRY(GZ_PUSH(triangles, query->tree->slot_triangles[first + (uint32_t)__builtin_ctz(lanes)]));
  }
  return GRAZE_OK;
}

// The nearest point of a triangle is found with no claim to accuracy. But it is a point of the
// triangle, so its distance is an upper bound; and the gap along the way to it is a lower bound.
GZ_INLINE void bound_distances(gz_f8 at[3][3], gz_f8 *lower, gz_f8 *upper) {
  gz_f8 edges[3][3], best[3], zero = gz_splat(0), one = gz_splat(1);
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    edges[i / 3][i % 3] = at[(i / 3 + 1) % 3][i % 3] - at[i / 3][i % 3];
  }
  gz_f8 normal[3], weights[3];
  gz_cross8(edges[0], edges[1], normal);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 across[3];
    gz_cross8(at[(i + 1) % 3], edges[(i + 1) % 3], across);
    weights[i] = gz_max8(gz_dot8(across, normal), gz_splat(TINY));
  }
  gz_f8 per_sum = one / (weights[0] + weights[1] + weights[2]);
  GZ_UNROLL
  for (int k = 0; k < 3; k++) {
    best[k] = gz_dot8((gz_f8[]){weights[0] * per_sum, weights[1] * per_sum, weights[2] * per_sum},
                      (gz_f8[]){at[0][k], at[1][k], at[2][k]});
  }
  gz_f8 least = gz_dot8(best, best);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 share = -gz_dot8(at[i], edges[i]) / (gz_dot8(edges[i], edges[i]) + TINY), point[3];
    share = gz_min8(gz_max8(share, zero), one);
    GZ_UNROLL
    for (int k = 0; k < 3; k++) {
      point[k] = gz_madd(share, edges[i][k], at[i][k]);
    }
    gz_f8 squared = gz_dot8(point, point);
    gz_i8 nearer = gz_less(squared, least);
    least = gz_min8(least, squared);
    GZ_UNROLL
    for (int k = 0; k < 3; k++) {
      best[k] = gz_select(nearer, point[k], best[k]);
    }
  }
  *upper = gz_sqrt8(least + TINY);
  *lower =
      gz_min8(gz_min8(gz_dot8(at[0], best), gz_dot8(at[1], best)), gz_dot8(at[2], best)) / *upper;
}

/// The lanes whose triangles' boxes may be within a distance of the origin.
GZ_INLINE unsigned boxes_within(gz_f8 at[3][3], float distance) {
  gz_f8 outside[3];
  GZ_UNROLL
  for (int k = 0; k < 3; k++) {
    gz_ranges range = gz_range_of(at[0][k], at[1][k], at[2][k]);
    outside[k] = gz_max8(gz_max8(range.low, -range.high), gz_splat(0));
  }
  return ~gz_bits(gz_less(gz_splat(distance * distance), gz_dot8(outside, outside)));
}

static void drop_outdone(gz_wide_nearest *nearest) {
  int kept = 0;
  for (int i = 0; i < nearest->count; i++) {
    nearest->found[kept] = nearest->found[i];
    kept += nearest->found[i].bound <= nearest->cutoff;
  }
  nearest->count = kept;
}

GZ_INLINE void nearest_in_leaf(const gz_wide_query *query, const gz_wide_node *node, int lane,
                               const gz_f8 point[3], gz_wide_nearest *nearest) {
  gz_f8 corners[3][3], lower, upper;
  float error = load_from(query, node, lane, point, corners);
  unsigned lanes =
      gz_first_lanes(node->count[lane]) & boxes_within(corners, nearest->cutoff + error);
  if (!lanes) {
    return;
  }
  bound_distances(corners, &lower, &upper);
  lower -= error;
  lanes &= ~gz_bits(gz_less(gz_splat(nearest->cutoff), lower));
  if (nearest->count + GZ_LANES > (int)GZ_COUNT_OF(nearest->found)) {
    drop_outdone(nearest);
  }
  if (nearest->count + GZ_LANES > (int)GZ_COUNT_OF(nearest->found)) {
    nearest->count = (int)GZ_COUNT_OF(nearest->found) + 1;
    nearest->enough = INFINITY;
    return;
  }
  for (; lanes; lanes &= lanes - 1) {
    int i = __builtin_ctz(lanes);
    uint32_t triangle = query->tree->slot_triangles[node->first[lane] + (uint32_t)i];
    if (!nearest->wanted || nearest->wanted[triangle]) {
      nearest->found[nearest->count].bound = lower[i];
      nearest->found[nearest->count++].triangle = triangle;
      nearest->cutoff = upper[i] + error < nearest->cutoff ? upper[i] + error : nearest->cutoff;
    }
  }
}

static void nearest_below(const gz_wide_query *query, const gz_wide_node *node,
                          gz_wide_nearest *nearest) {
  gz_f8 point[3], outside[3];
  view_point(node, query->points[0], point);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    outside[i] = gz_max8(gz_abs8(point[i]) - gz_load(node->half[i]), gz_splat(0));
  }
  gz_f8 squares = gz_dot8(outside, outside);
  for (unsigned left = node->lanes; nearest->cutoff >= nearest->enough;) {
    float reach = nearest->cutoff + query->error;
    left &= ~gz_bits(gz_less(gz_splat(reach * reach), squares));
    if (!left) {
      break;
    }
    int lane = __builtin_ctz(left);
    for (unsigned rest = left & (left - 1); rest; rest &= rest - 1) {
      lane = squares[__builtin_ctz(rest)] < squares[lane] ? __builtin_ctz(rest) : lane;
    }
    left ^= 1u << lane;
    if (node->count[lane]) {
      nearest_in_leaf(query, node, lane, point, nearest);
    } else {
      nearest_below(query, &query->nodes[node->first[lane]], nearest);
    }
  }
}

void GZ_KERNEL(gz_wide_find_nearest)(const gz_wide_query *query, gz_wide_nearest *nearest) {
  nearest_below(query, query->nodes, nearest);
}

GZ_INLINE gz_ranges heights_along(gz_f8 corners[3][3], const gz_f8 direction[3], int lane) {
  return gz_range_along(corners, direction[0][lane], direction[1][lane], direction[2][lane]);
}

/// Seen along the ray, a triangle is missed if the ray is surely on opposite sides of two edges.
GZ_INLINE unsigned stab_leaf(gz_f8 corners[3][3], gz_f8 axes[3][3], int lane, float error) {
  gz_f8 seen[2][3], extent = gz_splat(error);
  gz_i8 missed = gz_less(heights_along(corners, axes[0], lane).high, gz_splat(-error));
  GZ_UNROLL
  for (int k = 0; k < 2; k++) {
    const gz_f8 *axis = axes[k + 1];
    gz_f8 along[3] = {gz_splat(axis[0][lane]), gz_splat(axis[1][lane]), gz_splat(axis[2][lane])};
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      seen[k][i] = gz_dot8(corners[i], along);
    }
    gz_ranges range = gz_range_of(seen[k][0], seen[k][1], seen[k][2]);
    missed |= gz_less(range.high, gz_splat(-error)) | gz_less(gz_splat(error), range.low);
    extent += gz_max8(range.high, -range.low);
  }
  gz_ranges sides = gz_range_of(gz_nmadd(seen[0][1], seen[1][0], seen[0][0] * seen[1][1]),
                                gz_nmadd(seen[0][2], seen[1][1], seen[0][1] * seen[1][2]),
                                gz_nmadd(seen[0][0], seen[1][2], seen[0][2] * seen[1][0]));
  gz_f8 bound = 3 * error * extent;
  return ~gz_bits(missed | (gz_less(sides.low, -bound) & gz_less(bound, sides.high)));
}

// A line misses a box if they are apart along its cross product with one of the box's axes.
static graze_status list_along(const gz_wide_query *query, const gz_wide_node *node,
                               float axes[3][3], gz_key_list *triangles) {
  gz_f8 point[3], seen[3][3], moment[3];
  view_point(node, query->points[0], point);
  view_direction(node, axes[0], seen[0]);
  gz_cross8(point, seen[0], moment);
  gz_f8 error = gz_splat(2 * query->error);
  gz_i8 missed = gz_less(reach_along(node, seen[0]) + error, gz_dot8(point, seen[0]));
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    int j = (i + 1) % 3, k = (i + 2) % 3;
    gz_f8 reach = gz_madd(gz_load(node->half[j]), gz_abs8(seen[0][k]),
                          gz_madd(gz_load(node->half[k]), gz_abs8(seen[0][j]), error));
    missed |= gz_less(reach, gz_abs8(moment[i]));
  }
  view_direction(node, axes[1], seen[1]);
  view_direction(node, axes[2], seen[2]);
  for (unsigned rest = node->lanes & ~gz_bits(missed); rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    if (!node->count[lane]) {
      GZ_TRY(list_along(query, &query->nodes[node->first[lane]], axes, triangles));
      continue;
    }
    gz_f8 corners[3][3];
    float leaf_error = load_from(query, node, lane, point, corners);
    unsigned lanes = gz_first_lanes(node->count[lane]) & stab_leaf(corners, seen, lane, leaf_error);
    GZ_TRY(list_lanes(query, node->first[lane], lanes, triangles));
  }
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_wide_list_along)(const gz_wide_query *query, float axes[3][3],
                                           gz_key_list *triangles) {
  return list_along(query, query->nodes, axes, triangles);
}

/// A triangle against a tree: where it lies along each of four axes, from its first corner.
typedef struct slab_query {
  const gz_wide_query *query;
  float (*axes)[3];
  float low[4], high[4];
  gz_key_list *triangles;
} slab_query;

/// `at` holds the triangle's corners in the boxes' frames.
GZ_INLINE unsigned near_in_leaf(const slab_query *slabs, const gz_wide_node *node, int lane,
                                gz_f8 at[3][3], gz_f8 axes[4][3]) {
  gz_f8 corners[3][3], edges[2][3], normal[3], heights[3];
  float error = load_from(slabs->query, node, lane, at[0], corners);
  gz_i8 apart = {0};
  GZ_UNROLL
  for (int i = 0; i < 4; i++) {
    gz_ranges range = heights_along(corners, axes[i], lane);
    apart |= gz_less(range.high, gz_splat(slabs->low[i] - error)) |
             gz_less(gz_splat(slabs->high[i] + error), range.low);
  }
  GZ_UNROLL
  for (int i = 0; i < 6; i++) {
    edges[i / 3][i % 3] = corners[i / 3 + 1][i % 3] - corners[0][i % 3];
  }
  // The gap along any direction counts, so a rounded normal needs no bound of its own.
  gz_cross8(edges[0], edges[1], normal);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 corner[3] = {gz_splat(at[i][0][lane] - at[0][0][lane]),
                       gz_splat(at[i][1][lane] - at[0][1][lane]),
                       gz_splat(at[i][2][lane] - at[0][2][lane])};
    heights[i] = gz_dot8(corner, normal);
  }
  gz_ranges own = gz_range_of(gz_dot8(corners[0], normal), gz_dot8(corners[1], normal),
                              gz_dot8(corners[2], normal));
  gz_ranges other = gz_range_of(heights[0], heights[1], heights[2]);
  apart |= gz_less(gz_madd(gz_sum_norm8(normal), gz_splat(2 * error), gz_splat(TINY)),
                   gz_max8(own.low - other.high, other.low - own.high));
  return gz_first_lanes(node->count[lane]) & ~gz_bits(apart);
}

static graze_status list_near(const slab_query *slabs, const gz_wide_node *node) {
  const gz_wide_query *query = slabs->query;
  gz_f8 at[3][3], axes[4][3];
  gz_i8 apart = {0};
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    view_point(node, query->points[i], at[i]);
  }
  GZ_UNROLL
  for (int k = 0; k < 3; k++) {
    gz_ranges range = gz_range_of(at[0][k], at[1][k], at[2][k]);
    apart |= gz_less(gz_load(node->half[k]) + query->error, gz_max8(range.low, -range.high));
  }
  GZ_UNROLL
  for (int i = 0; i < 4; i++) {
    view_direction(node, slabs->axes[i], axes[i]);
    gz_f8 middle = -gz_dot8(at[0], axes[i]), reach = reach_along(node, axes[i]) + query->error;
    apart |= gz_less(middle + reach, gz_splat(slabs->low[i])) |
             gz_less(gz_splat(slabs->high[i]), middle - reach);
  }
  for (unsigned rest = node->lanes & ~gz_bits(apart); rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    GZ_TRY(node->count[lane]
               ? list_lanes(query, node->first[lane], near_in_leaf(slabs, node, lane, at, axes),
                            slabs->triangles)
               : list_near(slabs, &query->nodes[node->first[lane]]));
  }
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_wide_list_near)(const gz_wide_query *query, float axes[4][3],
                                          gz_key_list *triangles) {
  slab_query slabs = {query, axes, {0}, {0}, triangles};
  for (int i = 0; i < 8; i++) {
    const float *axis = axes[i / 2], *from = query->points[0], *to = query->points[1 + i % 2];
    float height =
        axis[0] * (to[0] - from[0]) + axis[1] * (to[1] - from[1]) + axis[2] * (to[2] - from[2]);
    slabs.low[i / 2] = height < slabs.low[i / 2] ? height : slabs.low[i / 2];
    slabs.high[i / 2] = height > slabs.high[i / 2] ? height : slabs.high[i / 2];
  }
  return list_near(&slabs, query->nodes);
}
