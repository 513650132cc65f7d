// Where to split a node: the binned surface area heuristic, along the node's own axes.
// Part of the build kernel.
#ifndef GZ_TREE_SPLIT_H
#define GZ_TREE_SPLIT_H

#include "tree/fit.h"

enum {
  GZ_MAX_SAMPLE = 512,
  GZ_MAX_PLANES = 2 * GZ_LANES
};

/// The triangles that a node's axes and split are chosen from: all of a small node's.
typedef struct gz_sample {
  gz_corners blocks[GZ_MAX_SAMPLE / GZ_LANES];
  size_t count, block_count;
  float weight; ///< the node's triangles for each one here
} gz_sample;

/// Triangles whose gz_split_key is below `threshold` go to one child.
typedef struct gz_split {
  int axis;
  float threshold, cost;
} gz_split;

GZ_INLINE void gz_triangle_range(const gz_corners *corners, const float axis[3], gz_f8 *low,
                                 gz_f8 *high) {
  gz_f8 a = gz_project(corners->at[0], axis), b = gz_project(corners->at[1], axis);
  gz_f8 c = gz_project(corners->at[2], axis);
  *low = gz_min8(gz_min8(a, b), c);
  *high = gz_max8(gz_max8(a, b), c);
}

/// Twice the middle of the range. Unlike the centroid, it keeps a quad's two halves together.
GZ_INLINE gz_f8 gz_split_key(const gz_corners *corners, const float axis[3]) {
  gz_f8 low, high;
  gz_triangle_range(corners, axis, &low, &high);
  return low + high;
}

/// A sample's boxes. Each is one vector, (low, -high), so that merging two is one minimum.
typedef struct gz_sample_boxes {
  gz_f8 boxes[GZ_MAX_SAMPLE];
  gz_f8 keys[3][GZ_MAX_SAMPLE / GZ_LANES];
  gz_f8 lowest_key, highest_key;
} gz_sample_boxes;

static inline void gz_box_sample(const gz_sample *sample, const gz_axes *axes,
                                 gz_sample_boxes *out) {
  gz_extent keys = gz_extent_empty();
  for (size_t block = 0; block < sample->block_count; block++) {
    gz_f8 rows[GZ_LANES] = {0};
    GZ_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      gz_f8 low, high;
      gz_triangle_range(&sample->blocks[block], axes->row[axis], &low, &high);
      rows[axis] = low;
      rows[3 + axis] = -high;
      out->keys[axis][block] = low + high;
      keys.low[axis] = gz_min8(keys.low[axis], low + high);
      keys.high[axis] = gz_max8(keys.high[axis], low + high);
    }
    gz_transpose(rows, &out->boxes[block * GZ_LANES]);
  }
  gz_extent_gather(&keys, &out->lowest_key, &out->highest_key);
}

/// The cost of eight would-be children. Counting whole leaves favours splits that fill them.
GZ_INLINE gz_f8 gz_child_costs(const gz_f8 boxes[GZ_LANES], gz_f8 triangles) {
  gz_f8 rows[GZ_LANES];
  gz_transpose(boxes, rows);
  gz_f8 x = rows[0] + rows[3], y = rows[1] + rows[4], z = rows[2] + rows[5];
  gz_f8 leaves = gz_to_float(gz_to_int(triangles * (1.0f / GRAZE_LEAF_TRIANGLES) + 0.9f));
  // The squares count against strips, which meet more boxes and swell more when they deform.
  return (x * y + y * z + z * x + 0.25f * (x * x + y * y + z * z)) * leaves;
}

/// Tries `planes` (8 or 16) evenly spaced splits along one axis.
GZ_INLINE void gz_try_planes(const gz_sample *sample, const gz_sample_boxes *boxes, int axis,
                             int planes, gz_split *best) {
  float start = boxes->lowest_key[axis];
  float width = (boxes->highest_key[axis] - start) / (float)(planes + 1);
  if (!(width > 1e-30f)) {
    return;
  }
  assert(sample->block_count * GZ_LANES <= GZ_MAX_SAMPLE && planes <= GZ_MAX_PLANES);
  uint32_t bin_of[GZ_MAX_SAMPLE], counts[GZ_MAX_PLANES + 1] = {0};
  for (size_t block = 0; block < sample->block_count; block++) {
    gz_f8 bin = gz_min8((boxes->keys[axis][block] - start) * (1 / width), gz_splat((float)planes));
    gz_store_int(&bin_of[block * GZ_LANES], gz_to_int(bin));
  }
  gz_f8 below[GZ_MAX_PLANES + 1], above[GZ_MAX_PLANES];
  for (int bin = 0; bin <= planes; bin++) {
    below[bin] = gz_splat(1e9f);
  }
  for (size_t i = 0; i < sample->count; i++) {
    below[bin_of[i]] = gz_min8(below[bin_of[i]], boxes->boxes[i]);
    counts[bin_of[i]]++;
  }
  // The first and the last bin are never empty, so neither is a child.
  above[planes - 1] = below[planes];
  for (int plane = planes - 2; plane >= 0; plane--) {
    above[plane] = gz_min8(above[plane + 1], below[plane + 1]);
  }
  for (int plane = 1; plane < planes; plane++) {
    below[plane] = gz_min8(below[plane], below[plane - 1]);
    counts[plane] += counts[plane - 1];
  }
  for (int first = 0; first < planes; first += GZ_LANES) {
    gz_f8 count_below = gz_to_float(gz_load_int(&counts[first]));
    gz_f8 costs =
        gz_child_costs(&below[first], count_below * sample->weight) +
        gz_child_costs(&above[first], ((float)sample->count - count_below) * sample->weight);
    float cost = gz_lowest(costs);
    if (cost < best->cost) {
      int plane = first + __builtin_ctz(~gz_bits(gz_less(gz_splat(cost), costs)));
      *best = (gz_split){axis, start + width * (float)(plane + 1), cost};
    }
  }
}

/// If the triangles can't be told apart, the split leaves one side empty.
static inline gz_split gz_choose_split(const gz_sample *sample, const gz_axes *axes) {
  gz_sample_boxes boxes;
  gz_box_sample(sample, axes, &boxes);
  gz_split best = {0, -INFINITY, INFINITY};
  for (int axis = 0; axis < 3; axis++) {
    if (sample->count <= 2 * GRAZE_LEAF_TRIANGLES) {
      gz_try_planes(sample, &boxes, axis, GZ_LANES, &best);
    } else {
      gz_try_planes(sample, &boxes, axis, GZ_MAX_PLANES, &best);
    }
  }
  return best;
}

#endif
