#include "base/cpu.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static bool uses_avx2;

__attribute__((constructor)) static void choose_vector_path(void) {
#ifdef GZ_HAS_AVX2_KERNELS
  const char *wanted = getenv("GRAZE_SIMD");
  __builtin_cpu_init();
  uses_avx2 = !(wanted && strcmp(wanted, "baseline") == 0) && __builtin_cpu_supports("avx2") &&
              __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
              __builtin_cpu_supports("popcnt");
#endif
}

bool gz_cpu_uses_avx2(void) {
  return uses_avx2;
}

const char *graze_simd_path(void) {
  return uses_avx2 ? "avx2" : "baseline";
}

int gz_cpu_count(void) {
  cpu_set_t allowed;
  int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return count < GRAZE_MAX_THREADS ? count : GRAZE_MAX_THREADS;
}

double gz_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
