// cmocka, with the checks and the seeded generator that all tests share.
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "geometry/vec.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/// Starts a slow test that has one thread, in which the thread sanitizer could find nothing.
#ifdef __SANITIZE_THREAD__
#define single_threaded() skip()
#else
#define single_threaded() ((void)0)
#endif

#define assert_ok(call)                                                                            \
  do {                                                                                             \
    if ((call) != GRAZE_OK) {                                                                      \
      fail_msg("%s: %s", #call, graze_last_error());                                               \
    }                                                                                              \
  } while (0)

/// The call fails with `status`, and its message holds `text`.
#define assert_fails(call, status, text)                                                           \
  do {                                                                                             \
    assert_int_equal((call), (status));                                                            \
    check_last_error((text), __FILE__, __LINE__);                                                  \
  } while (0)

#define assert_near(actual, expected, tolerance)                                                   \
  check_near((actual), (expected), (tolerance), __FILE__, __LINE__)

#define assert_vec_near(actual, expected, tolerance)                                               \
  check_vec_near((actual), (expected), (tolerance), __FILE__, __LINE__)

void check_last_error(const char *text, const char *file, int line);
void check_near(double actual, double expected, double tolerance, const char *file, int line);
void check_vec_near(graze_vec3 actual, graze_vec3 expected, double tolerance, const char *file,
                    int line);

/// The rounds of a property test to play: GRAZE_TEST_SHARE of them, and at least one.
int share_of(int rounds);

/// That enough cases of some kind came up, which a smaller share of the rounds need not show.
#define assert_came_up(condition) assert_true(share_of(100) < 100 || (condition))

typedef struct rng {
  uint64_t state;
} rng;

/// Seeded by GRAZE_TEST_SEED, or else 1. Prints the seed.
rng rng_seeded(void);
uint64_t rng_next(rng *random);
/// From `low` to `high`, both included.
int rng_int(rng *random, int low, int high);
double rng_real(rng *random, double low, double high);
/// In the cube from -reach to reach.
graze_vec3 rng_point(rng *random, double reach);
graze_quat rng_rotation(rng *random);

#endif
