// The state of one distance query, shared by its driver and its two walks.
//
// A search finds the triangle pair with the least score. For surfaces that are apart, that is the
// pair's distance. For surfaces that meet, it is how far along a fixed direction an intersecting
// pair begins, which singles one out without listing them all.
#ifndef GZ_QUERY_SEARCH_H
#define GZ_QUERY_SEARCH_H

#include "base/cpu.h"
#include "query/distance.h"
#include "query/relation.h"

enum {
  GZ_PAIR_BATCH = 8 * 8 + 16, ///< one more leaf pair always fits
  GZ_FINALISTS = 256,
  GZ_CROWDED_LEADS = 4096,
};

/// Two nodes that were tested and may hold the answer.
typedef struct gz_lead {
  float bound;             ///< no score within is lower
  uint32_t split;          ///< bit 0 for a and bit 1 for b
  uint32_t next_a, next_b; ///< the left child where split, and otherwise the node itself
} gz_lead;

/// Triangle pairs, each in the frame of its leaf of a.
typedef struct gz_pair_batch {
  _Alignas(GZ_CACHE_LINE) float a[3][3][GZ_PAIR_BATCH];
  float b[3][3][GZ_PAIR_BATCH];
  float error[GZ_PAIR_BATCH];
  uint32_t slot_a[GZ_PAIR_BATCH], slot_b[GZ_PAIR_BATCH];
  size_t count;
} gz_pair_batch;

/// A pair that floats could not rule out, waiting to be scored in doubles.
typedef struct gz_finalist {
  float bound;
  uint32_t slot_a, slot_b;
} gz_finalist;

typedef struct gz_search {
  gz_pair_batch batch;
  gz_finalist finalists[GZ_FINALISTS];
  size_t finalist_count;
  GZ_ARRAY(gz_lead) leads; ///< a heap

  gz_walker *walker;
  const gz_placed *a, *b; ///< a has the larger unit
  bool swapped;           ///< they are the caller's b and a
  bool touching;
  uint64_t last_test; ///< the walker's count of triangle tests at which it gives up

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

/// Scores a pair in doubles, and keeps it if it is the best.
void gz_search_offer(gz_search *search, uint32_t slot_a, uint32_t slot_b);

/// Offers and removes the finalists.
void gz_search_settle(gz_search *search);

/// Fails if the search was interrupted, or has taken too many tests.
graze_status gz_search_check(const gz_search *search);

/// The walk in vector lanes.
GZ_DECLARE_KERNEL(graze_status, gz_search_lanes, (gz_search * search));

/// Tests and removes the batch, leaving finalists.
GZ_DECLARE_KERNEL(void, gz_search_batch, (gz_search * search));

/// The walk in doubles, for surfaces that are apart and very unequal in size or very far away.
graze_status gz_search_wide(gz_search *search);

#endif
