// Choosing between the two builds of a *_kernel.c file.
//
//   header:  GZ_DECLARE_KERNEL(int, gz_count, (const float *values));
//   kernel:  int GZ_KERNEL(gz_count)(const float *values) { ... }
//   caller:  GZ_DISPATCH(gz_count)(values);
#ifndef GZ_BASE_CPU_H
#define GZ_BASE_CPU_H

#include "graze/core.h"

bool gz_cpu_uses_avx2(void);

/// The CPU quota of a process's cgroups, of version 1 or 2, rounded up to whole cores and at most
/// GRAZE_MAX_THREADS. `membership` is its file in /proc, and `mounts` is the folder of cgroups.
int gz_cpu_quota(const char *membership, const char *mounts);

/// A monotonic clock, for statistics only.
double gz_seconds(void);

#define GZ_DECLARE_KERNEL(result, name, parameters)                                                \
  result name##_baseline parameters;                                                               \
  result name##_avx2 parameters

#ifdef GZ_KERNEL_AVX2
#define GZ_KERNEL(name) name##_avx2
#else
#define GZ_KERNEL(name) name##_baseline
#endif

#ifdef GZ_HAS_AVX2_KERNELS
#define GZ_DISPATCH(name) (gz_cpu_uses_avx2() ? name##_avx2 : name##_baseline)
#else
#define GZ_DISPATCH(name) name##_baseline
#endif

#endif
