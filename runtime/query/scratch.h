// What the queries on solids, distance and depth have in common.
#ifndef GZ_QUERY_SCRATCH_H
#define GZ_QUERY_SCRATCH_H

#include "query/collide.h"

/// A placed tree, and whether what it encloses counts too. Only a closed mesh may be solid.
typedef struct gz_figure {
  gz_placed placed;
  bool solid;
} gz_figure;

/// One thread's memory for these queries. All zeros is a new one; it grows to its peak and stays.
typedef struct gz_scratch {
  gz_walker walker; ///< its counters count these queries' tests too; its hits are overwritten
  GZ_ARRAY(uint64_t) shells, spare;
  struct gz_search *search;
  struct gz_depth_memory *depth;
} gz_scratch;

void gz_scratch_free(gz_scratch *scratch);

#endif
