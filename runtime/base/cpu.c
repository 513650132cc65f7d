#include "base/cpu.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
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

/// Reads up to two numbers from a cgroup's file. Those that it lacks, as for "max", are -1.
static void read_numbers(const char *folder, const char *name, double numbers[2]) {
  char path[3 * PATH_MAX], line[64] = "";
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  char *next = file && fgets(line, sizeof line, file) ? line : "";
  for (int i = 0; i < 2; i++) {
    const char *start = next;
    long long number = strtoll(start, &next, 10);
    numbers[i] = next == start ? -1 : (double)number;
  }
  if (file) {
    fclose(file);
  }
}

/// The least quota, in cores, of a cgroup and its ancestors. A container may see its own cgroup
/// mounted as the top one, where the folders of the path do not exist.
static double quota_along(const char *mount, const char *group) {
  char folder[2 * PATH_MAX + 1];
  snprintf(folder, sizeof folder, "%s%s/", mount, group);
  double least = INFINITY;
  for (char *end; (end = strrchr(folder, '/')) && end >= folder + strlen(mount);) {
    *end = '\0';
    double both[2], quota[2], period[2];
    read_numbers(folder, "cpu.max", both);
    read_numbers(folder, "cpu.cfs_quota_us", quota);
    read_numbers(folder, "cpu.cfs_period_us", period);
    least = both[0] > 0 && both[1] > 0 ? fmin(least, both[0] / both[1]) : least;
    least = quota[0] > 0 && period[0] > 0 ? fmin(least, quota[0] / period[0]) : least;
  }
  return least;
}

int gz_cpu_quota(const char *membership, const char *mounts) {
  FILE *file = fopen(membership, "re");
  double least = GRAZE_MAX_THREADS;
  // A line is "id:controllers:path". Version 2 names no controllers.
  for (char line[PATH_MAX], mount[PATH_MAX]; file && fgets(line, sizeof line, file);) {
    char *rest = line;
    strsep(&rest, ":");
    char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
    for (char *name; group && (name = strsep(&controllers, ","));) {
      if (!*name || strcmp(name, "cpu") == 0) {
        snprintf(mount, sizeof mount, "%s/%s", mounts, name);
        least = fmin(least, quota_along(mount, group));
      }
    }
  }
  if (file) {
    fclose(file);
  }
  return (int)ceil(least);
}

static int process_quota;

static void read_quota(void) {
  process_quota = gz_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

int graze_cpu_count(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_quota);
  cpu_set_t allowed;
  int count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  return count < process_quota ? count : process_quota;
}

double gz_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
