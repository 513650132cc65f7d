#include "support/check.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void check_last_error(const char *text, const char *file, int line) {
  if (!strstr(graze_last_error(), text)) {
    print_error("expected \"%s\" in \"%s\"\n", text, graze_last_error());
    _fail(file, line);
  }
}

void check_near(double actual, double expected, double tolerance, const char *file, int line) {
  if (!(fabs(actual - expected) <= tolerance)) {
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
  }
}

void check_vec_near(graze_vec3 actual, graze_vec3 expected, double tolerance, const char *file,
                    int line) {
  check_near(actual.x, expected.x, tolerance, file, line);
  check_near(actual.y, expected.y, tolerance, file, line);
  check_near(actual.z, expected.z, tolerance, file, line);
}

int share_of(int rounds) {
  const char *text = getenv("GRAZE_TEST_SHARE");
  return (int)gz_max(rounds * (text ? strtod(text, NULL) : 1), 1);
}

rng rng_seeded(void) {
  const char *text = getenv("GRAZE_TEST_SEED");
  uint64_t seed = text ? strtoull(text, NULL, 10) : 1;
  print_message("GRAZE_TEST_SEED=%" PRIu64 "\n", seed);
  return (rng){seed};
}

// SplitMix64.
uint64_t rng_next(rng *random) {
  uint64_t bits = random->state += UINT64_C(0x9e3779b97f4a7c15);
  bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
  bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
  return bits ^ bits >> 31;
}

int rng_int(rng *random, int low, int high) {
  return low + (int)(rng_next(random) % (uint64_t)(high - low + 1));
}

double rng_real(rng *random, double low, double high) {
  return low + (high - low) * ((double)(rng_next(random) >> 11) * 0x1p-53);
}

graze_vec3 rng_point(rng *random, double reach) {
  double x = rng_real(random, -reach, reach);
  double y = rng_real(random, -reach, reach);
  return gz_vec(x, y, rng_real(random, -reach, reach));
}

graze_quat rng_rotation(rng *random) {
  graze_vec3 axis = rng_point(random, 1);
  return graze_quat_axis_angle(axis, rng_real(random, -180, 180));
}
