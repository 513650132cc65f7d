// Sorting without allocating, which qsort does not promise.
#ifndef GZ_BASE_SORT_H
#define GZ_BASE_SORT_H

#include "graze/core.h"

/// Sorts ascending, in linear time. `spare` has room for `count` keys, which is below 2³².
void gz_sort_keys(uint64_t *keys, uint64_t *spare, size_t count);

#endif
