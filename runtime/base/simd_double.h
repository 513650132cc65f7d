// Four lanes of double, for *_kernel.c files. Both builds round alike, but for gz_madd_doubles.
#ifndef GZ_BASE_SIMD_DOUBLE_H
#define GZ_BASE_SIMD_DOUBLE_H

#include "base/simd.h"
#include "graze/pose.h"

typedef double gz_d4 __attribute__((vector_size(32)));
typedef int64_t gz_l4 __attribute__((vector_size(32)));

GZ_INLINE gz_d4 gz_splat_double(double value) {
  return (gz_d4){value, value, value, value};
}

GZ_INLINE gz_d4 gz_load_doubles(const void *from) {
  gz_d4 lanes;
  memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

GZ_INLINE gz_d4 gz_doubles_of(graze_vec3 v) {
  return (gz_d4){v.x, v.y, v.z, 0};
}

GZ_INLINE gz_d4 gz_abs_doubles(gz_d4 lanes) {
  return (gz_d4)((gz_l4)lanes & INT64_MAX);
}

GZ_INLINE gz_f4 gz_narrow_doubles(gz_d4 lanes) {
  return __builtin_convertvector(lanes, gz_f4);
}

#ifdef GZ_KERNEL_AVX2

/// a * b + c
GZ_INLINE gz_d4 gz_madd_doubles(double a, gz_d4 b, gz_d4 c) {
  return _mm256_fmadd_pd(gz_splat_double(a), b, c);
}

GZ_INLINE gz_d4 gz_min_doubles(gz_d4 a, gz_d4 b) {
  return _mm256_min_pd(a, b);
}

GZ_INLINE gz_d4 gz_max_doubles(gz_d4 a, gz_d4 b) {
  return _mm256_max_pd(a, b);
}

/// A bit for each lane that is not zero, lane 0 lowest.
GZ_INLINE unsigned gz_nonzero_doubles(gz_d4 lanes) {
  return (unsigned)_mm256_movemask_pd((gz_d4)(lanes != 0));
}

#else

GZ_INLINE gz_d4 gz_madd_doubles(double a, gz_d4 b, gz_d4 c) {
  return a * b + c;
}

GZ_INLINE unsigned gz_nonzero_doubles(gz_d4 lanes) {
  return (lanes[0] != 0) + 2u * (lanes[1] != 0) + 4u * (lanes[2] != 0) + 8u * (lanes[3] != 0);
}

typedef double gz_d2 __attribute__((vector_size(16)));

typedef union gz_double_halves {
  gz_d4 whole;
  gz_d2 half[2];
} gz_double_halves;

GZ_INLINE gz_d2 gz_min_pair(gz_d2 a, gz_d2 b) {
#if defined(__x86_64__)
  return _mm_min_pd(a, b);
#else
  return (gz_d2){a[0] < b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1]};
#endif
}

GZ_INLINE gz_d4 gz_min_doubles(gz_d4 a, gz_d4 b) {
  gz_double_halves left = {a}, right = {b};
  return (gz_double_halves){
      .half = {gz_min_pair(left.half[0], right.half[0]), gz_min_pair(left.half[1], right.half[1])}}
      .whole;
}

GZ_INLINE gz_d4 gz_max_doubles(gz_d4 a, gz_d4 b) {
  return -gz_min_doubles(-a, -b);
}

#endif

/// The low 32 bits of each double.
GZ_INLINE gz_i4 gz_low_words(gz_d4 lanes) {
#ifdef GZ_KERNEL_AVX2
  return (gz_i4)_mm_shuffle_ps(gz_half((gz_f8)lanes, 0), gz_half((gz_f8)lanes, 1), 0x88);
#else
  gz_i8 words = (gz_i8)lanes;
  return (gz_i4){words[0], words[2], words[4], words[6]};
#endif
}

#endif
