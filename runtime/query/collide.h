// The task tree: which triangles of two placed trees intersect.
#ifndef GZ_QUERY_COLLIDE_H
#define GZ_QUERY_COLLIDE_H

#include "base/memory.h"
#include "tree/tree.h"

/// A triangle pair as one sortable key.
static inline uint64_t gz_pair_key(uint32_t a, uint32_t b) {
  return (uint64_t)a << 32 | b;
}

static inline graze_triangle_pair gz_pair_of_key(uint64_t key) {
  return (graze_triangle_pair){(uint32_t)(key >> 32), (uint32_t)key};
}

/// One thread's memory for walks. All zeros is a new one; it grows to its peak and stays.
typedef struct gz_walker {
  _Alignas(GZ_CACHE_LINE) GZ_ARRAY(uint64_t) hits; ///< pair keys, in no order; walks append
  uint64_t box_tests, triangle_tests;              ///< running totals
  struct gz_walk *walk;
} gz_walker;

void gz_walker_free(gz_walker *walker);

/// Where a pair of trees last met. All zeros is no hint, and an outdated one is harmless.
typedef struct gz_hint {
  uint32_t slot_a, slot_b;
} gz_hint;

/// Appends the intersecting triangle pairs to walker->hits; for GRAZE_DETAIL_ANY just one, and
/// which one is not fixed. `hint` may be NULL; GRAZE_DETAIL_ANY tries it first, and updates it.
graze_status gz_collide(gz_walker *walker, const gz_placed *a, const gz_placed *b,
                        graze_detail detail, gz_hint *hint);

/// The same, with a large task tree split over `threads` walkers. The hits go to the first.
graze_status gz_collide_parallel(gz_walker *walkers, int threads, const gz_placed *a,
                                 const gz_placed *b, graze_detail detail, gz_hint *hint);

/// Appends the pairs a < b of one tree that meet in more than the corner or edge that they share.
graze_status gz_collide_self(gz_walker *walker, const gz_placed *placed, graze_detail detail);

#endif
