// Fitting a node's box around triangles, eight at a time. For the build and refit kernels.
// Nothing here is fused, so both vector paths make the same trees. u is 2⁻²⁴.
#ifndef GZ_TREE_FIT_H
#define GZ_TREE_FIT_H

#include "base/simd.h"
#include "tree/tree.h"

/// Eight triangles, by corner and axis. Spare lanes repeat a real one.
typedef struct gz_corners {
  gz_f8 at[3][3];
} gz_corners;

/// Three unit axes, as rows.
typedef struct gz_axes {
  float row[3][3];
} gz_axes;

/// The range of some points along each of three axes, still spread over the lanes.
typedef struct gz_extent {
  gz_f8 low[3], high[3];
} gz_extent;

/// A vertex in the tree's frame, within u·reach.
static inline gz_f4 gz_tree_point(const graze_tree *tree, graze_vec3 vertex) {
  graze_vec3 point = gz_scale(gz_sub(vertex, tree->origin), 1 / tree->unit);
  return (gz_f4){(float)point.x, (float)point.y, (float)point.z, 0};
}

/// Each entry is the true one, rounded once.
static inline gz_axes gz_node_axes(const gz_node *node) {
  double x = node->rotation[0], y = node->rotation[1], z = node->rotation[2];
  double w = node->rotation[3], norm = x * x + y * y + z * z + w * w, s = 1 / norm;
  return (gz_axes){{{(float)((2 * (w * w + x * x) - norm) * s), (float)(2 * (x * y + w * z) * s),
                     (float)(2 * (x * z - w * y) * s)},
                    {(float)(2 * (x * y - w * z) * s), (float)((2 * (w * w + y * y) - norm) * s),
                     (float)(2 * (y * z + w * x) * s)},
                    {(float)(2 * (x * z + w * y) * s), (float)(2 * (y * z - w * x) * s),
                     (float)((2 * (w * w + z * z) - norm) * s)}}};
}

GZ_INLINE gz_f8 gz_project(const gz_f8 point[3], const float axis[3]) {
  return point[0] * axis[0] + point[1] * axis[1] + point[2] * axis[2];
}

GZ_INLINE gz_extent gz_extent_empty(void) {
  gz_f8 far = gz_splat(INFINITY);
  return (gz_extent){{far, far, far}, {-far, -far, -far}};
}

GZ_INLINE void gz_extent_add(gz_extent *extent, const gz_f8 point[3], const gz_axes *axes) {
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    gz_f8 along = gz_project(point, axes->row[axis]);
    extent->low[axis] = gz_min8(extent->low[axis], along);
    extent->high[axis] = gz_max8(extent->high[axis], along);
  }
}

GZ_INLINE void gz_extent_add_corners(gz_extent *extent, const gz_corners *corners,
                                     const gz_axes *axes) {
  GZ_UNROLL
  for (int corner = 0; corner < 3; corner++) {
    gz_extent_add(extent, corners->at[corner], axes);
  }
}

/// Gives the range along axis k in lane k.
GZ_INLINE void gz_extent_gather(const gz_extent *extent, gz_f8 *low, gz_f8 *high) {
  const gz_f8 *lows = extent->low, *highs = extent->high;
  *low = gz_lowest_of_each((gz_f8[]){lows[0], lows[1], lows[2], lows[2]});
  *high = -gz_lowest_of_each((gz_f8[]){-highs[0], -highs[1], -highs[2], -highs[2]});
}

/// Rounds up, by at least one ulp, which covers the rounding of a last sum.
static inline void gz_node_set_half(gz_node *node, int axis, float half) {
  uint32_t bits;
  memcpy(&bits, &half, sizeof bits);
  node->half[axis] = (uint16_t)((bits >> 16) + 1);
}

/// Sets the centre and half sizes of a node whose rotation gave `axes`. The padding covers
/// u·reach from the vertices, 4u from projecting them, 2u from the middle and the half size, and
/// 2u from the centre.
GZ_INLINE void gz_fit_box(gz_node *node, const gz_axes *axes, const gz_extent *extent,
                          float reach) {
  gz_f8 low, high;
  gz_extent_gather(extent, &low, &high);
  gz_f8 middle = (low + high) * 0.5f, half = (high - low) * 0.5f + 12 * 0x1p-24f * reach;
  for (int axis = 0; axis < 3; axis++) {
    node->center[axis] =
        (float)((double)middle[0] * axes->row[0][axis] + (double)middle[1] * axes->row[1][axis] +
                (double)middle[2] * axes->row[2][axis]);
    gz_node_set_half(node, axis, half[axis]);
  }
}

/// Writes the corners of a leaf whose box is set, which is centred within a rounding of them.
/// Writes up to seven values past the leaf's own.
GZ_INLINE void gz_store_leaf(const graze_tree *tree, const gz_node *leaf, const gz_axes *axes,
                             const gz_corners *corners) {
  gz_f8 steps_per_unit =
      (float)GZ_LEAF_STEPS /
      (gz_f8){gz_node_half(leaf, 0), gz_node_half(leaf, 1), gz_node_half(leaf, 2), 1, 1, 1, 1, 1};
  int16_t *row = &tree->leaf_corners[9 * (size_t)leaf->first];
  for (int corner = 0; corner < 3; corner++) {
    // Taken from the centre, the projection's rounding is relative to the leaf's size.
    const gz_f8 *point = corners->at[corner];
    gz_f8 offset[3] = {point[0] - leaf->center[0], point[1] - leaf->center[1],
                       point[2] - leaf->center[2]};
    for (int axis = 0; axis < 3; axis++, row += leaf->count) {
      gz_f8 steps = gz_project(offset, axes->row[axis]) * steps_per_unit[axis];
      // The true corner is in the box, so clamping only brings it nearer.
      steps = gz_max8(gz_min8(steps, gz_splat(GZ_LEAF_STEPS)), gz_splat(-GZ_LEAF_STEPS));
      gz_store_shorts(row, gz_to_int(steps + 32768.5f) - 32768);
    }
  }
}

/// Fits the box and the corners of a leaf whose rotation, count and first slot are set.
GZ_INLINE void gz_fit_leaf(const graze_tree *tree, gz_node *leaf, const gz_corners *corners) {
  gz_axes axes = gz_node_axes(leaf);
  gz_extent extent = gz_extent_empty();
  gz_extent_add_corners(&extent, corners, &axes);
  gz_fit_box(leaf, &axes, &extent, tree->reach);
  gz_store_leaf(tree, leaf, &axes, corners);
}

#endif
