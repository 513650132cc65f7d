// All of libgraze's memory comes from here, so that tests can count it and fail it.
#ifndef GZ_BASE_MEMORY_H
#define GZ_BASE_MEMORY_H

#include "base/status.h"

enum {
  GZ_CACHE_LINE = 64
};

// These return NULL only on failure, overflow of count * size included.
void *gz_alloc(size_t count, size_t size);
void *gz_alloc_zeroed(size_t count, size_t size);
void *gz_realloc(void *block, size_t count, size_t size);
void gz_free(void *block);

/// These start on a cache line. Free them with gz_free_aligned.
void *gz_alloc_aligned(size_t count, size_t size);
void *gz_alloc_aligned_zeroed(size_t count, size_t size);
void gz_free_aligned(void *block);

/// A growing array; all zeros is an empty one. It keeps its capacity when `count` is reset, which
/// is how warm steps allocate nothing.
#define GZ_ARRAY(type)                                                                             \
  struct {                                                                                         \
    type *items;                                                                                   \
    size_t count, capacity;                                                                        \
  }

/// Makes room for `total` items. Gives a status.
#define GZ_RESERVE(array, total)                                                                   \
  ((size_t)(total) <= (array)->capacity                                                            \
       ? GRAZE_OK                                                                                  \
       : gz_array_grow(&(array)->items, &(array)->capacity, (total), sizeof *(array)->items))

/// Appends one item. Gives a status.
#define GZ_PUSH(array, ...)                                                                        \
  (GZ_RESERVE(array, (array)->count + 1) == GRAZE_OK                                               \
       ? ((array)->items[(array)->count++] = (__VA_ARGS__), GRAZE_OK)                              \
       : GRAZE_ERROR_MEMORY)

graze_status gz_array_grow(void *items_address, size_t *capacity, size_t total, size_t item_size);

/// How many items ahead a loop over scattered memory fetches.
#define GZ_FETCH_AHEAD ((size_t)6)

/// Starts bringing a block into the cache.
static inline void gz_fetch(const void *block, size_t size) {
  for (size_t at = 0; at < size; at += GZ_CACHE_LINE) {
    __builtin_prefetch((const char *)block + at);
  }
  __builtin_prefetch((const char *)block + size - 1);
  __asm__ volatile(""); // or GCC drops the calls of a function that only fetches
}

#define GZ_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
