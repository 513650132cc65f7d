// Fitting the boxes of the self-collision cache to its points.
#include "query/self/walk.h"
#include "query/traverse/box_lanes.h"

/// It keeps the order of any two coordinates, or makes them equal, so no overlap is lost.
GZ_INLINE gz_u8 quantize(gz_f8 coordinate) {
  gz_f8 steps = gz_madd(coordinate, gz_splat(0x3fff), gz_splat(0x3fff));
  return (gz_u8)gz_to_int(gz_min8(gz_max8(steps, gz_splat(0)), gz_splat(0x7ffe)));
}

GZ_INLINE void fit_leaf(gz_self_cache *cache, uint32_t leaf, int end, gz_f8 faces[6]) {
  gz_f8 corners[3][4], half_pad = gz_splat(cache->pad / 2);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_self_gather(cache->points[end], cache->corners[leaf].vertices[i], corners[i]);
  }
  if (end == 0) {
    cache->groups[leaf].flat =
        !gz_bits((gz_i8)corners[0][3] | (gz_i8)corners[1][3] | (gz_i8)corners[2][3]);
  }
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    gz_f8 p = corners[0][axis], q = corners[1][axis], r = corners[2][axis];
    faces[axis] = gz_min8(gz_min8(p, q), r) - half_pad;
    faces[3 + axis] = -half_pad - gz_max8(gz_max8(p, q), r);
    cache->leaf_boxes[end][leaf].axes[axis] =
        (quantize(-faces[3 + axis]) + 1) << 16 | (0x7fff - quantize(faces[axis]));
  }
}

/// Writes the box around all of a group's into its lane of its parent's.
GZ_INLINE void pass_up(gz_self_cache *cache, uint32_t index, int end, const gz_f8 faces[6]) {
  uint32_t parent = cache->groups[index].parent;
  gz_f8 first = gz_lowest_of_each(faces), last = gz_lowest_of_each(faces + 2);
  float *above = (float *)gz_boxes_of(cache, end, parent) + (index - cache->groups[parent].first);
  GZ_UNROLL
  for (size_t face = 0; face < 6; face++) {
    above[face * GZ_LANES] = face < 4 ? first[face] : last[face - 2];
  }
}

void GZ_KERNEL(gz_self_fit_group)(gz_self_cache *cache, uint32_t index) {
  const gz_group *group = &cache->groups[index];
  gz_i8 used = (gz_i8){0, 1, 2, 3, 4, 5, 6, 7} - group->count;
  for (int end = 0; end < cache->ends; end++) {
    for (unsigned rest = group->first < cache->leaf_count ? group->dirty : 0; rest;
         rest &= rest - 1) {
      uint32_t leaf = group->first + (uint32_t)__builtin_ctz(rest);
      gz_fetch(&cache->neighbours[leaf], sizeof *cache->neighbours);
      gz_f8 faces[6];
      fit_leaf(cache, leaf, end, faces);
      pass_up(cache, leaf, end, faces);
    }
    for (int face = 0; face < 6; face++) {
      gz_f8 *lanes = &gz_boxes_of(cache, end, index)[face];
      *lanes = gz_select(used, *lanes, gz_splat(INFINITY));
    }
    if (group->parent != index) {
      pass_up(cache, index, end, gz_boxes_of(cache, end, index));
    }
  }
}
