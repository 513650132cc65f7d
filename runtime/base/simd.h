// Eight lanes of float or int32, for *_kernel.c files. Arithmetic and bit operators work on them
// directly. All intrinsics live here: AVX2, or else two halves of SSE2 or NEON.
//
// gz_madd is fused only under AVX2, so the two builds round differently. Use lanes for filters with
// an error bound, never for a value that reaches a result.
#ifndef GZ_BASE_SIMD_H
#define GZ_BASE_SIMD_H

#include <string.h>

#include "base/cpu.h"

#ifdef GZ_KERNEL_AVX2
#include <immintrin.h>
#elif defined(__x86_64__)
#include <emmintrin.h> // far quicker to read than the whole family
#endif

enum {
  GZ_LANES = 8,
  GZ_ALL_LANES = 0xff
};

typedef float gz_f8 __attribute__((vector_size(32)));
/// Also a mask, with all bits set in each lane where it holds.
typedef int32_t gz_i8 __attribute__((vector_size(32)));
typedef uint32_t gz_u8 __attribute__((vector_size(32)));
typedef float gz_f4 __attribute__((vector_size(16)));
typedef int32_t gz_i4 __attribute__((vector_size(16)));

#define GZ_INLINE static inline __attribute__((always_inline))
#define GZ_UNROLL _Pragma("GCC unroll 16")
#define GZ_NO_UNROLL _Pragma("GCC unroll 1")

/// For each set of lanes, their numbers in ascending order, a byte each.
extern const uint64_t gz_lane_lists[256];

GZ_INLINE gz_f8 gz_splat(float value) {
  return (gz_f8){value, value, value, value, value, value, value, value};
}

GZ_INLINE gz_i8 gz_splat_int(int32_t value) {
  return (gz_i8){value, value, value, value, value, value, value, value};
}

GZ_INLINE gz_f8 gz_load(const float *from) {
  gz_f8 lanes;
  memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

GZ_INLINE void gz_store(float *to, gz_f8 lanes) {
  memcpy(to, &lanes, sizeof lanes);
}

GZ_INLINE gz_i8 gz_load_int(const uint32_t *from) {
  gz_i8 lanes;
  memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

GZ_INLINE void gz_store_int(uint32_t *to, gz_i8 lanes) {
  memcpy(to, &lanes, sizeof lanes);
}

GZ_INLINE gz_f4 gz_load4(const void *from) {
  gz_f4 lanes;
  memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

GZ_INLINE gz_f8 gz_to_float(gz_i8 lanes) {
  return __builtin_convertvector(lanes, gz_f8);
}

/// Rounds toward zero.
GZ_INLINE gz_i8 gz_to_int(gz_f8 lanes) {
  return __builtin_convertvector(lanes, gz_i8);
}

GZ_INLINE gz_f8 gz_abs8(gz_f8 lanes) {
  return (gz_f8)((gz_i8)lanes & INT32_MAX);
}

/// The lanes below `count`, as bits.
GZ_INLINE unsigned gz_first_lanes(size_t count) {
  return count >= GZ_LANES ? GZ_ALL_LANES : (1u << count) - 1;
}

#ifdef GZ_KERNEL_AVX2

/// a * b + c
GZ_INLINE gz_f8 gz_madd(gz_f8 a, gz_f8 b, gz_f8 c) {
  return _mm256_fmadd_ps(a, b, c);
}

/// c - a * b
GZ_INLINE gz_f8 gz_nmadd(gz_f8 a, gz_f8 b, gz_f8 c) {
  return _mm256_fnmadd_ps(a, b, c);
}

GZ_INLINE gz_f8 gz_min8(gz_f8 a, gz_f8 b) {
  return _mm256_min_ps(a, b);
}

GZ_INLINE gz_f8 gz_max8(gz_f8 a, gz_f8 b) {
  return _mm256_max_ps(a, b);
}

GZ_INLINE gz_f8 gz_sqrt8(gz_f8 lanes) {
  return _mm256_sqrt_ps(lanes);
}

GZ_INLINE gz_i8 gz_less(gz_f8 a, gz_f8 b) {
  return a < b;
}

GZ_INLINE gz_i8 gz_equal_int(gz_i8 a, gz_i8 b) {
  return a == b;
}

/// Each lane's sign bit, lane 0 lowest.
GZ_INLINE unsigned gz_bits(gz_i8 mask) {
  return (unsigned)_mm256_movemask_ps((__m256)mask);
}

/// `set` where the sign bit of `mask` is set, and `clear` elsewhere.
GZ_INLINE gz_f8 gz_select(gz_i8 mask, gz_f8 set, gz_f8 clear) {
  return _mm256_blendv_ps(clear, set, (__m256)mask);
}

/// The lanes named by the low three bits of each lane of `order`.
GZ_INLINE gz_f8 gz_permute(gz_f8 lanes, gz_i8 order) {
  return _mm256_permutevar8x32_ps(lanes, (__m256i)order);
}

GZ_INLINE gz_i8 gz_load_bytes(const void *from) {
  return (gz_i8)_mm256_cvtepu8_epi32(_mm_loadl_epi64(from));
}

GZ_INLINE gz_i8 gz_load_shorts(const int16_t *from) {
  return (gz_i8)_mm256_cvtepi16_epi32(_mm_loadu_si128((const void *)from));
}

GZ_INLINE gz_f8 gz_join(gz_f4 low, gz_f4 high) {
  return _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1);
}

GZ_INLINE gz_f4 gz_half(gz_f8 lanes, int which) {
  return which ? _mm256_extractf128_ps(lanes, 1) : _mm256_castps256_ps128(lanes);
}

/// Transposes the low halves of four vectors, and their high halves.
GZ_INLINE void gz_transpose_halves(const gz_f8 in[4], gz_f8 out[4]) {
  gz_f8 low01 = _mm256_unpacklo_ps(in[0], in[1]), high01 = _mm256_unpackhi_ps(in[0], in[1]);
  gz_f8 low23 = _mm256_unpacklo_ps(in[2], in[3]), high23 = _mm256_unpackhi_ps(in[2], in[3]);
  out[0] = _mm256_shuffle_ps(low01, low23, 0x44);
  out[1] = _mm256_shuffle_ps(low01, low23, 0xee);
  out[2] = _mm256_shuffle_ps(high01, high23, 0x44);
  out[3] = _mm256_shuffle_ps(high01, high23, 0xee);
}

GZ_INLINE unsigned gz_count_lanes(unsigned bits) {
  return (unsigned)__builtin_popcount(bits);
}

#else

// GCC would compare and shuffle a 256-bit vector lane by lane, so these work on its halves.
typedef union gz_halves {
  gz_f8 whole;
  gz_f4 half[2];
} gz_halves;

GZ_INLINE gz_f4 gz_half(gz_f8 lanes, int which) {
  return (gz_halves){lanes}.half[which];
}

GZ_INLINE gz_f8 gz_join(gz_f4 low, gz_f4 high) {
  return (gz_halves){.half = {low, high}}.whole;
}

GZ_INLINE gz_f8 gz_madd(gz_f8 a, gz_f8 b, gz_f8 c) {
  return a * b + c;
}

GZ_INLINE gz_f8 gz_nmadd(gz_f8 a, gz_f8 b, gz_f8 c) {
  return c - a * b;
}

GZ_INLINE gz_i8 gz_less(gz_f8 a, gz_f8 b) {
  return (gz_i8)gz_join((gz_f4)(gz_half(a, 0) < gz_half(b, 0)),
                        (gz_f4)(gz_half(a, 1) < gz_half(b, 1)));
}

GZ_INLINE gz_i8 gz_equal_int(gz_i8 a, gz_i8 b) {
  return (gz_i8)gz_join((gz_f4)((gz_i4)gz_half((gz_f8)a, 0) == (gz_i4)gz_half((gz_f8)b, 0)),
                        (gz_f4)((gz_i4)gz_half((gz_f8)a, 1) == (gz_i4)gz_half((gz_f8)b, 1)));
}

GZ_INLINE gz_f8 gz_select(gz_i8 mask, gz_f8 set, gz_f8 clear) {
  mask >>= 31;
  return (gz_f8)((mask & (gz_i8)set) | (~mask & (gz_i8)clear));
}

#if defined(__x86_64__)

GZ_INLINE gz_f8 gz_min8(gz_f8 a, gz_f8 b) {
  return gz_join(_mm_min_ps(gz_half(a, 0), gz_half(b, 0)),
                 _mm_min_ps(gz_half(a, 1), gz_half(b, 1)));
}

GZ_INLINE gz_f8 gz_max8(gz_f8 a, gz_f8 b) {
  return gz_join(_mm_max_ps(gz_half(a, 0), gz_half(b, 0)),
                 _mm_max_ps(gz_half(a, 1), gz_half(b, 1)));
}

GZ_INLINE unsigned gz_bits(gz_i8 mask) {
  return (unsigned)(_mm_movemask_ps(gz_half((gz_f8)mask, 0)) |
                    _mm_movemask_ps(gz_half((gz_f8)mask, 1)) << 4);
}

#else

GZ_INLINE gz_f8 gz_min8(gz_f8 a, gz_f8 b) {
  return gz_select(gz_less(a, b), a, b);
}

GZ_INLINE gz_f8 gz_max8(gz_f8 a, gz_f8 b) {
  return gz_select(gz_less(b, a), a, b);
}

GZ_INLINE unsigned gz_bits(gz_i8 mask) {
  gz_f8 weights = (gz_f8)((mask >> 31) & (gz_i8){1, 2, 4, 8, 16, 32, 64, 128});
  gz_i4 sums = (gz_i4)gz_half(weights, 0) + (gz_i4)gz_half(weights, 1);
  return (unsigned)(sums[0] + sums[1] + sums[2] + sums[3]);
}

#endif

GZ_INLINE gz_f8 gz_sqrt8(gz_f8 lanes) {
  for (int i = 0; i < GZ_LANES; i++) {
    lanes[i] = __builtin_sqrtf(lanes[i]);
  }
  return lanes;
}

GZ_INLINE gz_f8 gz_permute(gz_f8 lanes, gz_i8 order) {
  order &= GZ_LANES - 1;
  return gz_join((gz_f4){lanes[order[0]], lanes[order[1]], lanes[order[2]], lanes[order[3]]},
                 (gz_f4){lanes[order[4]], lanes[order[5]], lanes[order[6]], lanes[order[7]]});
}

GZ_INLINE gz_i8 gz_load_bytes(const void *from) {
  uint8_t bytes __attribute__((vector_size(8)));
  memcpy(&bytes, from, sizeof bytes);
  return __builtin_convertvector(bytes, gz_i8);
}

GZ_INLINE gz_i8 gz_load_shorts(const int16_t *from) {
  int16_t shorts __attribute__((vector_size(16)));
  memcpy(&shorts, from, sizeof shorts);
  return __builtin_convertvector(shorts, gz_i8);
}

GZ_INLINE void gz_transpose_halves(const gz_f8 in[4], gz_f8 out[4]) {
  GZ_UNROLL
  for (int i = 0; i < 4; i++) {
    out[i] = gz_join((gz_f4){in[0][i], in[1][i], in[2][i], in[3][i]},
                     (gz_f4){in[0][i + 4], in[1][i + 4], in[2][i + 4], in[3][i + 4]});
  }
}

GZ_INLINE unsigned gz_count_lanes(unsigned bits) {
  const uint64_t nibble_counts = 0x4332322132212110;
  return (unsigned)((nibble_counts >> 4 * (bits & 15) & 7) +
                    (nibble_counts >> 4 * (bits >> 4) & 7));
}

#endif

/// Loads four floats from each of eight places: out[k] holds everyone's k-th.
GZ_INLINE void gz_gather4(const void *const from[GZ_LANES], size_t byte_offset, gz_f8 out[4]) {
  gz_f8 rows[4];
  GZ_UNROLL
  for (int i = 0; i < 4; i++) {
    rows[i] = gz_join(gz_load4((const char *)from[i] + byte_offset),
                      gz_load4((const char *)from[i + 4] + byte_offset));
  }
  gz_transpose_halves(rows, out);
}

GZ_INLINE gz_i8 gz_permute_int(gz_i8 lanes, gz_i8 order) {
  return (gz_i8)gz_permute((gz_f8)lanes, order);
}

GZ_INLINE gz_i8 gz_select_int(gz_i8 mask, gz_i8 set, gz_i8 clear) {
  return (gz_i8)gz_select(mask, (gz_f8)set, (gz_f8)clear);
}

/// The order for gz_permute that moves the lanes of `bits` to the front.
GZ_INLINE gz_i8 gz_packing_order(unsigned bits) {
  return gz_load_bytes(&gz_lane_lists[bits]);
}

/// Appends the chosen lanes to two lists of equal length, and gives the new length.
GZ_INLINE size_t gz_append_lanes(uint32_t *list_a, uint32_t *list_b, size_t count, gz_i8 values_a,
                                 gz_i8 values_b, unsigned lanes) {
  gz_i8 order = gz_packing_order(lanes);
  gz_store_int(&list_a[count], gz_permute_int(values_a, order));
  gz_store_int(&list_b[count], gz_permute_int(values_b, order));
  return count + gz_count_lanes(lanes);
}

/// Appends 8 * row + lane for each of `lanes`, and gives the new length. It writes eight bytes.
GZ_INLINE unsigned gz_list_lanes(uint8_t *list, unsigned count, unsigned row, unsigned lanes) {
  uint64_t listed = gz_lane_lists[lanes] + row * UINT64_C(0x0808080808080808);
  memcpy(&list[count], &listed, sizeof listed);
  return count + gz_count_lanes(lanes);
}

GZ_INLINE void gz_store_shorts(int16_t *to, gz_i8 lanes) {
  typedef int16_t shorts __attribute__((vector_size(16)));
  shorts narrow = __builtin_convertvector(lanes, shorts);
  memcpy(to, &narrow, sizeof narrow);
}

/// Stores eight 64-bit keys, given as their halves.
GZ_INLINE void gz_store_keys(uint64_t *to, gz_i8 high, gz_i8 low) {
  GZ_UNROLL
  for (size_t half = 0; half < 2; half++) {
    gz_i4 upper = (gz_i4)gz_half((gz_f8)high, (int)half),
          lower = (gz_i4)gz_half((gz_f8)low, (int)half);
    gz_i4 first = {lower[0], upper[0], lower[1], upper[1]},
          last = {lower[2], upper[2], lower[3], upper[3]};
    memcpy(to + 4 * half, &first, sizeof first);
    memcpy(to + 4 * half + 2, &last, sizeof last);
  }
}

/// Swaps rows and lanes.
GZ_INLINE void gz_transpose(const gz_f8 in[GZ_LANES], gz_f8 out[GZ_LANES]) {
  gz_f8 top[4], bottom[4];
  gz_transpose_halves(in, top);
  gz_transpose_halves(in + 4, bottom);
  GZ_UNROLL
  for (int i = 0; i < 4; i++) {
    out[i] = gz_join(gz_half(top[i], 0), gz_half(bottom[i], 0));
    out[i + 4] = gz_join(gz_half(top[i], 1), gz_half(bottom[i], 1));
  }
}

/// Lane k of the result is the lowest lane of rows[k], for k below 4; lanes 4 to 7 repeat them.
GZ_INLINE gz_f8 gz_lowest_of_each(const gz_f8 rows[4]) {
  gz_f8 columns[4];
  gz_transpose_halves(rows, columns);
  gz_f8 low = gz_min8(gz_min8(columns[0], columns[1]), gz_min8(columns[2], columns[3]));
  return gz_min8(low, gz_join(gz_half(low, 1), gz_half(low, 0)));
}

/// Likewise for the sum.
GZ_INLINE gz_f8 gz_sum_of_each(const gz_f8 rows[4]) {
  gz_f8 columns[4];
  gz_transpose_halves(rows, columns);
  gz_f8 sum = (columns[0] + columns[1]) + (columns[2] + columns[3]);
  return sum + gz_join(gz_half(sum, 1), gz_half(sum, 0));
}

GZ_INLINE float gz_highest(gz_f8 lanes) {
  lanes = gz_max8(lanes, gz_join(gz_half(lanes, 1), gz_half(lanes, 0)));
  gz_f4 four = gz_half(lanes, 0), swapped = {four[2], four[3], four[0], four[1]};
  four = gz_half(gz_max8(gz_join(four, four), gz_join(swapped, swapped)), 0);
  return four[0] > four[1] ? four[0] : four[1];
}

GZ_INLINE float gz_lowest(gz_f8 lanes) {
  return gz_lowest_of_each((gz_f8[]){lanes, lanes, lanes, lanes})[0];
}

#endif
