// What the two kernels of float_pairs.h share.
#ifndef GZ_QUERY_CCD_FLOAT_LANES_H
#define GZ_QUERY_CCD_FLOAT_LANES_H

#include "query/ccd/search.h"
#include "query/traverse/leaf_lanes.h"

GZ_INLINE void gz_splat3(const float v[3], gz_f8 out[3]) {
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    out[i] = gz_splat(v[i]);
  }
}

GZ_INLINE void gz_sub8(const gz_f8 a[3], const gz_f8 b[3], gz_f8 out[3]) {
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    out[i] = a[i] - b[i];
  }
}

/// `out` may be either of the others.
GZ_INLINE void gz_select3(gz_i8 mask, const gz_f8 set[3], const gz_f8 clear[3], gz_f8 out[3]) {
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    out[i] = gz_select(mask, set[i], clear[i]);
  }
}

GZ_INLINE gz_f8 gz_clamp8(gz_f8 share) {
  return gz_min8(gz_max8(share, gz_splat(0)), gz_splat(1));
}

/// Scales `v` to a length just under 1, or less if it is nearly zero, and reverses it where `sign`
/// is negative.
GZ_INLINE void gz_normalize8(gz_f8 v[3], gz_f8 sign) {
  gz_f8 scale = (1 - 0x1p-21f) / gz_sqrt8(gz_dot8(v, v) + 0x1p-120f);
  scale = (gz_f8)((gz_i8)scale ^ ((gz_i8)sign & INT32_MIN));
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    v[i] *= scale;
  }
}

/// Unpacks eight triangles, and gives their errors.
GZ_INLINE gz_f8 gz_load_triangles(const void *const from[GZ_LANES], size_t byte_offset,
                                  gz_f8 corners[3][3]) {
  gz_f8 words[12];
  GZ_UNROLL
  for (size_t i = 0; i < 3; i++) {
    gz_gather4(from, byte_offset + i * sizeof(gz_f4), &words[4 * i]);
  }
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    corners[i / 3][i % 3] = words[i];
  }
  return words[offsetof(gz_float_triangle, error) / sizeof(float)];
}

/// Takes triangles of b to a's frame, at each end of a sub-interval.
GZ_INLINE void gz_place_triangles(const gz_float_motion *motion, const gz_f8 corners[3][3],
                                  gz_f8 placed[2][3][3]) {
  GZ_UNROLL
  for (int i = 0; i < 6; i++) {
    const float *row = motion->ends[i / 3][i % 3];
    GZ_UNROLL
    for (int corner = 0; corner < 3; corner++) {
      gz_f8 sum = gz_madd(gz_splat(row[0]), corners[corner][0], gz_splat(row[3]));
      sum = gz_madd(gz_splat(row[1]), corners[corner][1], sum);
      placed[i / 3][corner][i % 3] = gz_madd(gz_splat(row[2]), corners[corner][2], sum);
    }
  }
}

/// The most that b's points accelerate along directions no longer than 1.
GZ_INLINE gz_f8 gz_acceleration_along8(const gz_float_frame *frame, const gz_f8 direction[3]) {
  gz_f8 axis[3], across[3];
  gz_splat3(frame->axis, axis);
  gz_cross8(direction, axis, across);
  gz_f8 sum = gz_madd(gz_abs8(gz_dot8(direction, axis)), gz_splat(frame->along),
                      gz_madd(gz_sqrt8(gz_dot8(across, across)), gz_splat(frame->across),
                              gz_splat(16 * GZ_ROUNDOFF * frame->acceleration)));
  return gz_min8(sum, gz_splat(frame->acceleration));
}

#endif
