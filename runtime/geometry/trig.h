// graze's own sine and cosine, for many angles at once.
#ifndef GZ_GEOMETRY_TRIG_H
#define GZ_GEOMETRY_TRIG_H

#include "base/cpu.h"

// Taylor series in x², highest term first. The next terms are under 1e-19 on |x| <= pi / 4.
static const double GZ_SINE_TERMS[8] = {
    1.0 / 355687428096000, -1.0 / 1307674368000, 1.0 / 6227020800, -1.0 / 39916800,
    1.0 / 362880,          -1.0 / 5040,          1.0 / 120,        -1.0 / 6};
static const double GZ_COSINE_TERMS[9] = {-1.0 / 6402373705728000,
                                          1.0 / 20922789888000,
                                          -1.0 / 87178291200,
                                          1.0 / 479001600,
                                          -1.0 / 3628800,
                                          1.0 / 40320,
                                          -1.0 / 720,
                                          1.0 / 24,
                                          -1.0 / 2};

/// Within two ulps, exact at multiples of 90 degrees, and the same bits on every machine.
/// `count` is a multiple of 4.
GZ_DECLARE_KERNEL(void, gz_sin_cos_many,
                  (const double *degrees, size_t count, double *sines, double *cosines));

#endif
