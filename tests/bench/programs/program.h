// What the benchmark's C programs share. Each helper ends the program if it fails.
#ifndef BENCH_PROGRAM_H
#define BENCH_PROGRAM_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "graze/graze.h"

static inline void require(graze_status status) {
  if (status != GRAZE_OK) {
    fprintf(stderr, "%s\n", graze_last_error());
    exit(2);
  }
}

static inline void *allocate(size_t count, size_t size) {
  void *block = calloc(count, size);
  require(block ? GRAZE_OK : graze_fail(GRAZE_ERROR_MEMORY, "out of memory"));
  return block;
}

/// For a program whose arguments are a mesh's file and a number.
static inline graze_mesh *load_mesh_argument(int count, char **arguments) {
  graze_mesh *mesh = NULL;
  require(count == 3 ? graze_mesh_load(arguments[1], NULL, &mesh)
                     : graze_fail(GRAZE_ERROR_ARGUMENT, "usage: %s MESH NUMBER", arguments[0]));
  return mesh;
}

static inline double cpu_milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static inline int compare_doubles(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline void sort_doubles(double *values, size_t count) {
  qsort(values, count, sizeof *values, compare_doubles);
}

/// Sorts the values.
static inline double median(double *values, size_t count) {
  sort_doubles(values, count);
  return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

#endif
