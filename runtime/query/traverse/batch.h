// Triangle pairs from many pairs of leaves, gathered so that their tests fill the lanes.
#ifndef GZ_QUERY_TRAVERSE_BATCH_H
#define GZ_QUERY_TRAVERSE_BATCH_H

#include "base/memory.h"

enum {
  GZ_FULL_BATCH = 96, ///< pairs; it must be emptied once it has so many
  /// One more leaf pair fits, and the vector stores that run past it.
  GZ_BATCH_CAPACITY = GZ_FULL_BATCH + 64 + 16,
};

/// Each pair is in the frame of its leaf of a.
typedef struct gz_triangle_batch {
  _Alignas(GZ_CACHE_LINE) float a[3][3][GZ_BATCH_CAPACITY];
  float b[3][3][GZ_BATCH_CAPACITY];
  float errors[3][GZ_BATCH_CAPACITY]; ///< as many rows as the query needs
  uint32_t slot_a[GZ_BATCH_CAPACITY], slot_b[GZ_BATCH_CAPACITY];
  size_t count;
} gz_triangle_batch;

#endif
