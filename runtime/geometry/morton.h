// Morton codes: sorting by them puts points that are near each other side by side.
#ifndef GZ_GEOMETRY_MORTON_H
#define GZ_GEOMETRY_MORTON_H

#include "geometry/vec.h"

/// 30 bits, for a point within `all`: ten of each axis, interleaved.
static inline uint64_t gz_morton_code(graze_vec3 point, graze_bounds all) {
  double size = gz_max_norm(gz_sub(all.max, all.min));
  uint64_t code = 0;
  for (int axis = 0; axis < 3 && size > 0; axis++) {
    double part = (gz_component(point, axis) - gz_component(all.min, axis)) / size;
    uint64_t bits = (uint32_t)(part * 1023);
    bits = (bits | bits << 16) & 0x030000ff;
    bits = (bits | bits << 8) & 0x0300f00f;
    bits = (bits | bits << 4) & 0x030c30c3;
    code |= ((bits | bits << 2) & 0x09249249) << axis;
  }
  return code;
}

#endif
