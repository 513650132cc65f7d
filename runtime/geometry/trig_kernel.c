// Sines and cosines in vector lanes, by the polynomials of trig.h.
#include <assert.h>

#include "base/simd_double.h"
#include "geometry/trig.h"
#include "geometry/vec.h"

GZ_INLINE gz_d4 series(gz_d4 square, const double *terms, int count) {
  gz_d4 sum = square * terms[0];
  GZ_UNROLL
  for (int i = 1; i < count; i++) {
    sum = (sum + terms[i]) * square;
  }
  return sum;
}

/// Four angles, without the whole turns of any that is too large to be rounded to quarters.
__attribute__((noinline)) static gz_d4 reduce(const double *degrees) {
  gz_d4 angles = {0};
  for (int i = 0; i < 4; i++) {
    angles[i] = fabs(degrees[i]) < 1e15 ? degrees[i] : fmod(degrees[i], 360);
  }
  return angles;
}

void GZ_KERNEL(gz_sin_cos_many)(const double *degrees, size_t count, double *sines,
                                double *cosines) {
  assert(count % 4 == 0);
  for (size_t i = 0; i < count; i += 4) {
    gz_d4 angles = gz_load_doubles(&degrees[i]);
    gz_d4 excess = gz_max_doubles(gz_abs_doubles(angles) - 0x1p49, gz_splat_double(0));
    if (__builtin_expect(gz_nonzero_doubles(excess), 0)) {
      angles = reduce(&degrees[i]);
    }
    // Adding 1.5 · 2⁵² rounds to a whole number, and leaves that in the lowest bits.
    gz_d4 rounded = angles * (1.0 / 90) + 0x1.8p52;
    gz_d4 x = (angles - 90 * (rounded - 0x1.8p52)) * GZ_RADIANS_PER_DEGREE;
    gz_l4 sine = (gz_l4)(x + x * series(x * x, GZ_SINE_TERMS, 8));
    gz_l4 cosine = (gz_l4)(1 + series(x * x, GZ_COSINE_TERMS, 9));
    // An odd number of quarter turns exchanges the two, and each half turn flips a sign.
    gz_l4 quarters = (gz_l4)rounded & 3, exchange = (sine ^ cosine) & -(quarters & 1);
    sine ^= exchange ^ (-(quarters & 2) & INT64_MIN);
    cosine ^= exchange ^ (-((quarters + 1) & 2) & INT64_MIN);
    memcpy(&sines[i], &sine, sizeof sine);
    memcpy(&cosines[i], &cosine, sizeof cosine);
  }
}
