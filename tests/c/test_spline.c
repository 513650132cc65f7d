// Cubic and quintic segments, against the conditions that define them and against dense samples.
#include "motion/spline.h"
#include "support/check.h"

enum {
  SAMPLES = 1000
};

static const gz_clock CLOCK = {.speed = 1, .duration = 10};

typedef struct segment {
  double times[2], values[2];
  gz_rates rates[2];
  char kinds[2];
  gz_curve curve;
} segment;

/// Rates of 0, and equal values, make the double roots that a search for extremes could miss.
static double some(rng *random) {
  return rng_int(random, 0, 3) == 0 ? 0 : rng_real(random, -5, 5);
}

static void make_segment(rng *random, segment *made) {
  *made = (segment){{1, 1 + rng_real(random, 0.1, 3)},
                    {some(random), some(random)},
                    {{.velocity = some(random), .acceleration = some(random)},
                     {.velocity = some(random), .acceleration = some(random)}},
                    {rng_int(random, 0, 1) ? GZ_CUBIC : GZ_QUINTIC, GZ_STRAIGHT},
                    {2, false, made->times, made->values, made->kinds, NULL, made->rates}};
  assert_ok(gz_curve_prepare(&made->curve));
}

static double value_at(const segment *some_segment, double time) {
  double value = 0;
  gz_curve_evaluate(&some_segment->curve, CLOCK, time, &value);
  return value;
}

TEST(a_segment_has_its_keys_values_and_rates) {
  rng random = rng_seeded();
  for (int round = 0; round < 500; round++) {
    segment s;
    make_segment(&random, &s);
    for (int key = 0; key < 2; key++) {
      double step = (key ? -1e-4 : 1e-4) * (s.times[1] - s.times[0]), f[4];
      for (int i = 0; i < 4; i++) {
        f[i] = value_at(&s, s.times[key] + i * step);
      }
      assert_true(f[0] == s.values[key]);
      assert_near((-11 * f[0] + 18 * f[1] - 9 * f[2] + 2 * f[3]) / (6 * step),
                  s.rates[key].velocity, 1e-5);
      if (s.kinds[0] == GZ_QUINTIC) {
        assert_near((2 * f[0] - 5 * f[1] + 4 * f[2] - f[3]) / (step * step),
                    s.rates[key].acceleration, 0.01);
      }
    }
  }
}

TEST(its_bounds_hold_and_are_tight) {
  rng random = rng_seeded();
  for (int round = 0; round < 1000; round++) {
    segment s;
    make_segment(&random, &s);
    double step = (s.times[1] - s.times[0]) / SAMPLES, before = 0, last = 0;
    gz_curve_bound seen = {0}, bound = gz_curve_bound_at(&s.curve, CLOCK, s.times[0]);
    for (int i = 0; i <= SAMPLES; i++) {
      double value = value_at(&s, s.times[0] + i * step);
      seen.size = fmax(seen.size, fabs(value));
      seen.speed = fmax(seen.speed, i > 0 ? fabs(value - last) / step : 0);
      seen.acceleration =
          fmax(seen.acceleration, i > 1 ? fabs(value - 2 * last + before) / step / step : 0);
      before = last;
      last = value;
    }
    assert_true(seen.size <= bound.size && bound.size <= 1.001 * seen.size + 1e-9);
    assert_true(seen.speed <= bound.speed + 1e-9 && bound.speed <= 1.02 * seen.speed + 1e-9);
    assert_true(seen.acceleration <= bound.acceleration + 1e-4 &&
                bound.acceleration <= 1.02 * seen.acceleration + 1e-9);
  }
}

TEST(a_curve_that_returns_to_its_start_still_varies) {
  double times[] = {0, 1}, values[] = {2, 2};
  gz_rates rates[] = {{.velocity = 1}, {.velocity = -1}};
  char kinds[] = {GZ_CUBIC, GZ_CUBIC};
  gz_curve curve = {2, false, times, values, kinds, NULL, rates};
  assert_true(gz_curve_varies(&curve, 0));
  rates[0].velocity = NAN;
  assert_fails(gz_curve_prepare(&curve), GRAZE_ERROR_FORMAT, "key 1 is not finite");
  curve.rates = NULL;
  assert_fails(gz_curve_prepare(&curve), GRAZE_ERROR_FORMAT, "key 1 has no way to the next");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_segment_has_its_keys_values_and_rates),
      cmocka_unit_test(its_bounds_hold_and_are_tight),
      cmocka_unit_test(a_curve_that_returns_to_its_start_still_varies),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
