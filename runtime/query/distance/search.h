// The state of one distance query, shared by its driver and its two walks.
//
// A search finds the triangle pair with the least score. For surfaces that are apart, that is the
// pair's distance. For surfaces that meet, it is how far along a fixed direction an intersecting
// pair begins, which singles one out without listing them all.
#ifndef GZ_QUERY_DISTANCE_SEARCH_H
#define GZ_QUERY_DISTANCE_SEARCH_H

#include "base/cpu.h"
#include "query/distance/distance.h"
#include "query/traverse/batch.h"
#include "query/traverse/relation.h"

enum {
  GZ_UNDECIDED_PAIRS = 256, ///< that wait, in case a nearer pair spares scoring them
  GZ_LONG_QUEUE = 4096,     ///< past this the walk goes depth first, to keep the heap in the cache
};

/// Two nodes that were tested and may hold the answer.
typedef struct gz_queued_pair {
  float bound;             ///< no score within is lower
  uint32_t split;          ///< bit 0 for a and bit 1 for b
  uint32_t next_a, next_b; ///< the left child where split, and otherwise the node itself
} gz_queued_pair;

/// A pair that floats could not rule out, waiting to be scored in doubles.
typedef struct gz_undecided_pair {
  float bound;
  uint32_t slot_a, slot_b;
} gz_undecided_pair;

typedef struct gz_search {
  gz_triangle_batch batch;
  gz_undecided_pair undecided[GZ_UNDECIDED_PAIRS];
  size_t undecided_count;
  GZ_ARRAY(gz_queued_pair) queue; ///< a heap

  gz_context *context;
  const gz_instance *a, *b; ///< a has the larger unit
  bool swapped;             ///< they are the caller's b and a
  bool touching;
  uint64_t last_test; ///< the context's count of triangle tests at which it gives up

  // In the frame and units of a's tree, where a score is (score - zero) / unit.
  gz_relation relation;
  float heading[3]; ///< the fixed direction
  double zero;
  float cutoff; ///< the least score is no higher

  double score; ///< the least so far, or the limit
  uint64_t key; ///< its pair in the caller's order, or UINT64_MAX
  gz_hint slots;
  gz_gap gap;
} gz_search;

/// A unit direction that no face or edge of a real part is likely to be square to.
static const graze_vec3 GZ_HEADING = {0.36, 0.48, 0.8};

/// Brings `cutoff` down to `score`.
void gz_search_lower_cutoff(gz_search *search);

/// These score a pair in doubles, and keep it if it is the best. The first says whether it was.
bool gz_search_offer_triangles(gz_search *search, uint32_t id_a, uint32_t id_b);
void gz_search_offer(gz_search *search, uint32_t slot_a, uint32_t slot_b);

/// Offers and removes the undecided pairs.
void gz_search_settle(gz_search *search);

/// Fails if the search was interrupted, or has taken too many tests.
graze_status gz_search_check(const gz_search *search);

/// The walk in vector lanes.
GZ_DECLARE_KERNEL(graze_status, gz_search_lanes, (gz_search * search));

/// Tests and removes the batch, leaving undecided pairs.
GZ_DECLARE_KERNEL(void, gz_search_batch, (gz_search * search));

/// The walk in doubles, for surfaces that are apart and very unequal in size or very far away.
graze_status gz_search_wide(gz_search *search);

#endif
