// The queues between the two kernels that walk a mesh against itself.
#ifndef GZ_QUERY_SELF_WALK_H
#define GZ_QUERY_SELF_WALK_H

#include "query/self/cache.h"
#include "query/traverse/relation.h"

enum {
  GZ_SELF_BATCH = 256,
  GZ_SELF_CAPACITY = GZ_SELF_BATCH + GZ_LANES * GZ_LANES + GZ_LANES,
  /// Two groups' 64 pairs of leaves give at most eight rows each.
  GZ_SELF_ROW_CAPACITY = GZ_SELF_BATCH + (GZ_LANES * GZ_LANES + 1) * GZ_LANES,
};

/// A triangle's place is 8 · leaf + lane.
typedef struct gz_self_walker {
  gz_self_cache *cache;
  gz_self_search *search;
  gz_relation unmoved; ///< of the tree to itself
  /// Rows: each a place, and a leaf with a triangle that it may meet.
  uint32_t row_places[GZ_SELF_ROW_CAPACITY], row_leaves[GZ_SELF_ROW_CAPACITY];
  size_t row_count;
  /// Triangles whose boxes overlap, and that share no flat fan.
  uint32_t places[2][GZ_SELF_CAPACITY];
  size_t count;
  /// The unshared features of those that the first axis did not part, by corner.
  uint32_t features[6][GZ_SELF_CAPACITY];
  uint64_t keys[GZ_SELF_CAPACITY];
  size_t feature_count;
} gz_self_walker;

/// Fits a group's dirty children that are leaves, and then its own box within its parent's.
GZ_DECLARE_KERNEL(void, gz_self_fit_group, (gz_self_cache * cache, uint32_t index));

/// Tests and removes the waiting triangles. Unless `drain`, some features may be left waiting.
GZ_DECLARE_KERNEL(graze_status, gz_self_test_triangles, (gz_self_walker * walk, bool drain));

#endif
