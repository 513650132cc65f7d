// What one thread needs to run any query.
#ifndef GZ_QUERY_TRAVERSE_CONTEXT_H
#define GZ_QUERY_TRAVERSE_CONTEXT_H

#include "base/memory.h"
#include "query/traverse/instance.h"

/// A triangle pair as one sortable key.
static inline uint64_t gz_pair_key(uint32_t a, uint32_t b) {
  return (uint64_t)a << 32 | b;
}

static inline graze_triangle_pair gz_pair_of_key(uint64_t key) {
  return (graze_triangle_pair){(uint32_t)(key >> 32), (uint32_t)key};
}

typedef GZ_ARRAY(uint64_t) gz_key_list;

/// Sorts the keys, and drops those that repeat.
graze_status gz_sort_unique(gz_key_list *keys, gz_key_list *spare);

typedef GZ_ARRAY(uint32_t) gz_node_list;

/// Node pairs. The first list has the count.
typedef struct gz_node_pairs {
  gz_node_list a, b;
} gz_node_pairs;

static inline graze_status gz_node_pairs_reserve(gz_node_pairs *pairs, size_t more) {
  size_t total = pairs->a.count + more + 16; // vector stores run past the end
  GZ_TRY(GZ_RESERVE(&pairs->a, total));
  return GZ_RESERVE(&pairs->b, total);
}

static inline void gz_node_pairs_free(gz_node_pairs *pairs) {
  gz_free(pairs->a.items);
  gz_free(pairs->b.items);
}

/// All zeros is a new one. Its memory grows to its peak and stays.
typedef struct gz_context {
  /// Pair keys, in no order. gz_collide appends to them, and any other query may overwrite them.
  _Alignas(GZ_CACHE_LINE) gz_key_list hits;
  gz_key_list shells, listed, spare, self_hits, first_hits;
  uint64_t box_tests, triangle_tests; ///< running totals
  // Each query's own memory, which it allocates when first run.
  struct gz_walk *walk;
  struct gz_search *search;
  struct gz_depth_memory *depth;
  struct gz_sweep *sweep;
  struct gz_relative_motion *relative;
  struct gz_round_memory *round;
  struct gz_region_memory *regions; ///< contact/ sets both
  void (*destroy_regions)(struct gz_region_memory *memory);
} gz_context;

void gz_context_free(gz_context *context);

#endif
