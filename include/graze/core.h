/// Status codes, limits and memory: what every other header of libgraze builds on.
#ifndef GRAZE_CORE_H
#define GRAZE_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define GRAZE_API extern "C" __attribute__((visibility("default")))
#else
#define GRAZE_API __attribute__((visibility("default")))
#endif

#define GRAZE_VERSION "0.1.0"

/// The largest magnitude of a coordinate, in a mesh or in a pose. There is no smallest.
#define GRAZE_MAX_COORDINATE 1e30
#define GRAZE_MAX_TRIANGLES 100000000u
#define GRAZE_MAX_VERTICES 300000000u
#define GRAZE_MAX_THREADS 256
/// The most intersecting triangle pairs that one query or one contact lists.
#define GRAZE_MAX_TRIANGLE_PAIRS 50000000u

/// A call that fails changes nothing, and leaves its reason in graze_last_error().
typedef enum graze_status {
  GRAZE_OK = 0,
  GRAZE_ERROR_ARGUMENT, ///< a value is out of range, not finite, or contradicts another
  GRAZE_ERROR_MEMORY,   ///< an allocation failed
  GRAZE_ERROR_LIMIT,    ///< the input is past one of the stated limits
  GRAZE_ERROR_FILE,     ///< a file could not be read
  GRAZE_ERROR_FORMAT,   ///< a file is malformed
  GRAZE_ERROR_STALE,    ///< a handle names something that was removed
  GRAZE_ERROR_BUSY,     ///< a callback tried to change the world that called it
  GRAZE_ERROR_CALLBACK, ///< a caller's motion or deformer failed
  GRAZE_ERROR_INTERRUPTED,
} graze_status;

/// The version of the library in use, which may be newer than GRAZE_VERSION.
GRAZE_API const char *graze_version(void);

/// Why this thread's last failing call failed. Valid until its next failing call.
GRAZE_API const char *graze_last_error(void);

/// Records a message for graze_last_error() and returns `status`. Callbacks fail through it.
GRAZE_API graze_status graze_fail(graze_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/// While set, long calls on every thread soon return GRAZE_ERROR_INTERRUPTED.
/// Safe to call from a signal handler.
GRAZE_API void graze_set_interrupted(bool interrupted);

/// The vector path in use: "avx2" or "baseline". GRAZE_SIMD=baseline forces the latter.
GRAZE_API const char *graze_simd_path(void);

/// The default number of threads: the cores that this process may run on, within its container's
/// CPU quota, and at most GRAZE_MAX_THREADS.
GRAZE_API int graze_cpu_count(void);

/// Acts as realloc does, and as free when `size` is 0. Pool threads call it too.
typedef void *graze_allocator(void *context, void *block, size_t size);

/// Routes all of libgraze's memory through `allocator`; NULL restores the C library's.
/// The new allocator must be able to free the blocks that are still live.
GRAZE_API void graze_set_allocator(graze_allocator *allocator, void *context);

#endif
