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

/// Two triangles that answered the last query. All zeros is none, and an outdated one is harmless.
typedef struct gz_hint {
  uint32_t slot_a, slot_b;
} gz_hint;

/// The subtasks of one task. Each side is twice a node, plus 1 if its sibling comes with it.
typedef struct gz_fork {
  uint32_t a, b;
} gz_fork;

/// Where two trees last met. Likewise all zeros is none, and an outdated one is harmless.
typedef struct gz_trail {
  gz_hint triangles;
  gz_fork fork;    ///< some levels above them
  uint32_t misses; ///< walks since those triangles last served
} gz_trail;

/// Appends the intersecting triangle pairs to walker->hits; for GRAZE_DETAIL_ANY just one, and
/// which one is not fixed. `trail` may be NULL; GRAZE_DETAIL_ANY tries it first, and updates it.
graze_status gz_collide(gz_walker *walker, const gz_placed *a, const gz_placed *b,
                        graze_detail detail, gz_trail *trail);

/// The same, with a large task tree split over `threads` walkers. The hits go to the first.
graze_status gz_collide_parallel(gz_walker *walkers, int threads, const gz_placed *a,
                                 const gz_placed *b, graze_detail detail, gz_trail *trail);

/// Appends the pairs a < b of one tree that meet in more than the corner or edge that they share.
graze_status gz_collide_self(gz_walker *walker, const gz_placed *placed, graze_detail detail);

#endif
