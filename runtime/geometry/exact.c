// Determinant signs that floating point could not decide. Each column is scaled by a power of two
// that makes it whole, which keeps the sign. Nearby points then fit machine integers; any others go
// to GMP, on fixed buffers because GMP aborts when it cannot allocate.
#include <gmp.h>
#include <limits.h>
#include <string.h>

#include "geometry/predicates.h"

_Static_assert(GMP_NUMB_BITS == 64, "graze needs a 64-bit platform");

__extension__ typedef __int128 int128;

/// mantissa * 2^exponent, with an odd or zero mantissa.
typedef struct dyadic {
  int64_t mantissa;
  int exponent;
} dyadic;

/// One axis of up to three rows.
typedef struct column {
  dyadic heads[3], tails[3];
  int lowest_bit, end_bit;
} column;

static dyadic split(double value, column *range) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  if (value == 0) {
    return (dyadic){0, 0};
  }
  int biased = (int)(bits >> 52 & 0x7ff);
  uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(biased != 0) << 52;
  int exponent = (biased ? biased : 1) - 1075;
  int zeros = __builtin_ctzll(mantissa);
  range->lowest_bit = exponent + zeros < range->lowest_bit ? exponent + zeros : range->lowest_bit;
  range->end_bit = exponent + 53 > range->end_bit ? exponent + 53 : range->end_bit;
  int64_t odd = (int64_t)(mantissa >> zeros);
  return (dyadic){value < 0 ? -odd : odd, exponent + zeros};
}

static void split_column(const double *heads, const double *tails, int rows, column *out) {
  out->lowest_bit = INT_MAX / 2;
  out->end_bit = INT_MIN / 2;
  for (int row = 0; row < rows; row++) {
    out->heads[row] = split(heads[row], out);
    out->tails[row] = split(tails[row], out);
  }
}

static int64_t small_value(dyadic value, int lowest_bit) {
  return value.mantissa ? value.mantissa * (INT64_C(1) << (value.exponent - lowest_bit)) : 0;
}

/// Gives the column's differences if they are all below 2^62.
static bool small_differences(const column *in, int rows, int64_t *out) {
  if (in->end_bit - in->lowest_bit > 61) {
    return false;
  }
  for (int row = 0; row < rows; row++) {
    out[row] =
        small_value(in->heads[row], in->lowest_bit) - small_value(in->tails[row], in->lowest_bit);
  }
  return true;
}

static int sign_of(int128 value) {
  return (value > 0) - (value < 0);
}

// A minor has 126 bits, so the sum is kept as high * 2^62 + low.
static int small_determinant3(const int64_t *x, const int64_t *y, const int64_t *z) {
  const int64_t low_bits = (INT64_C(1) << 62) - 1;
  int128 high = 0, low = 0;
  for (int row = 0; row < 3; row++) {
    int next = (row + 1) % 3, last = (row + 2) % 3;
    int128 minor = (int128)y[next] * z[last] - (int128)y[last] * z[next];
    high += (int128)x[row] * (int64_t)(minor >> 62);
    low += (int128)x[row] * (int64_t)(minor & low_bits);
  }
  high += low >> 62;
  return high != 0 ? sign_of(high) : (low & low_bits) != 0;
}

// Doubles span 2,098 bits, which is 33 limbs and one more while shifting.
enum {
  BIG_LIMBS = 3 * 34 + 3
};

typedef struct big {
  int sign;
  mp_size_t size; ///< 0 for zero; the top limb is not 0
  mp_limb_t limbs[BIG_LIMBS];
} big;

static void trim(big *value) {
  while (value->size > 0 && value->limbs[value->size - 1] == 0) {
    value->size--;
  }
  value->sign = value->size ? value->sign : 0;
}

static void big_set(big *out, dyadic value, int lowest_bit) {
  out->sign = sign_of(value.mantissa);
  out->size = 0;
  if (out->sign) {
    int shift = value.exponent - lowest_bit, whole = shift / 64;
    int128 shifted = (int128)(out->sign * value.mantissa) << shift % 64;
    memset(out->limbs, 0, (size_t)whole * sizeof *out->limbs);
    out->limbs[whole] = (mp_limb_t)shifted;
    out->limbs[whole + 1] = (mp_limb_t)(shifted >> 64);
    out->size = whole + 2;
    trim(out);
  }
}

static int compare_magnitudes(const big *a, const big *b) {
  return a->size != b->size ? sign_of(a->size - b->size) : mpn_cmp(a->limbs, b->limbs, a->size);
}

/// out = a + b_factor * b, for a factor of ±1. `out` may be `a`.
static void big_add(big *out, const big *a, const big *b, int b_factor) {
  int a_sign = a->sign, b_sign = b_factor * b->sign;
  bool a_larger = compare_magnitudes(a, b) >= 0;
  const big *larger = a_larger ? a : b, *smaller = a_larger ? b : a;
  mp_size_t size = larger->size;
  if (smaller->size == 0) {
    memmove(out->limbs, larger->limbs, (size_t)size * sizeof *out->limbs);
  } else if (a_sign == b_sign) {
    out->limbs[size] = mpn_add(out->limbs, larger->limbs, size, smaller->limbs, smaller->size);
    size++;
  } else {
    mpn_sub(out->limbs, larger->limbs, size, smaller->limbs, smaller->size);
  }
  out->size = size;
  out->sign = a_larger ? a_sign : b_sign;
  trim(out);
}

static void big_multiply(big *out, const big *a, const big *b) {
  out->sign = a->sign * b->sign;
  out->size = out->sign ? a->size + b->size : 0;
  if (out->sign) {
    const big *longer = a->size >= b->size ? a : b, *shorter = longer == a ? b : a;
    mpn_mul(out->limbs, longer->limbs, longer->size, shorter->limbs, shorter->size);
    trim(out);
  }
}

static void big_differences(const column *in, int rows, big *out) {
  for (int row = 0; row < rows; row++) {
    big tail;
    big_set(&out[row], in->heads[row], in->lowest_bit);
    big_set(&tail, in->tails[row], in->lowest_bit);
    big_add(&out[row], &out[row], &tail, -1);
  }
}

static void big_minor(big *out, const big *x, const big *y, int first, int second) {
  big subtrahend;
  big_multiply(out, &x[first], &y[second]);
  big_multiply(&subtrahend, &x[second], &y[first]);
  big_add(out, out, &subtrahend, -1);
}

static int big_determinant3(const column columns[3]) {
  big x[3], y[3], z[3], sum, minor, term;
  big_differences(&columns[0], 3, x);
  big_differences(&columns[1], 3, y);
  big_differences(&columns[2], 3, z);
  sum.sign = 0;
  sum.size = 0;
  for (int row = 0; row < 3; row++) {
    big_minor(&minor, y, z, (row + 1) % 3, (row + 2) % 3);
    big_multiply(&term, &x[row], &minor);
    big_add(&sum, &sum, &term, 1);
  }
  return sum.sign;
}

int gz_exact_determinant2(const gz_vec2 heads[2], const gz_vec2 tails[2]) {
  if ((heads[0].x == tails[0].x || heads[1].y == tails[1].y) &&
      (heads[0].y == tails[0].y || heads[1].x == tails[1].x)) {
    return 0;
  }
  column x, y;
  split_column((double[]){heads[0].x, heads[1].x}, (double[]){tails[0].x, tails[1].x}, 2, &x);
  split_column((double[]){heads[0].y, heads[1].y}, (double[]){tails[0].y, tails[1].y}, 2, &y);
  int64_t small_x[2], small_y[2];
  if (small_differences(&x, 2, small_x) && small_differences(&y, 2, small_y)) {
    return sign_of((int128)small_x[0] * small_y[1] - (int128)small_x[1] * small_y[0]);
  }
  big big_x[2], big_y[2], minor;
  big_differences(&x, 2, big_x);
  big_differences(&y, 2, big_y);
  big_minor(&minor, big_x, big_y, 0, 1);
  return minor.sign;
}

int gz_exact_determinant3(const graze_vec3 heads[3], const graze_vec3 tails[3]) {
  const double head[3][3] = {{heads[0].x, heads[1].x, heads[2].x},
                             {heads[0].y, heads[1].y, heads[2].y},
                             {heads[0].z, heads[1].z, heads[2].z}};
  const double tail[3][3] = {{tails[0].x, tails[1].x, tails[2].x},
                             {tails[0].y, tails[1].y, tails[2].y},
                             {tails[0].z, tails[1].z, tails[2].z}};
  // Resting contact mostly ends here, with a column or a row of zeros.
  for (int i = 0; i < 3; i++) {
    if ((head[i][0] == tail[i][0] && head[i][1] == tail[i][1] && head[i][2] == tail[i][2]) ||
        gz_equal(heads[i], tails[i])) {
      return 0;
    }
  }
  column columns[3];
  int64_t small[3][3];
  bool fits = true;
  for (int axis = 0; axis < 3; axis++) {
    split_column(head[axis], tail[axis], 3, &columns[axis]);
    fits = fits && small_differences(&columns[axis], 3, small[axis]);
  }
  return fits ? small_determinant3(small[0], small[1], small[2]) : big_determinant3(columns);
}
