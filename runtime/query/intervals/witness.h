// Proving that a contact lasts: a witness is a pair of triangles that stays within a distance, or
// a point that is deep within two solids.
#ifndef GZ_QUERY_INTERVALS_WITNESS_H
#define GZ_QUERY_INTERVALS_WITNESS_H

#include "query/intervals/swept_pair.h"

typedef struct gz_witness_goal {
  gz_interval interval;
  double distance; ///< 0 for a contact; the pair's tolerance is added to it
  double sag;      ///< how far the vertices of both, together, may stray from their straight lines
} gz_witness_goal;

/// Whether, in each smooth part of the interval, one of the triangle pairs provably stays within
/// the distance. `witness` is tried first, and becomes the last that did.
graze_status gz_find_witness(const gz_swept_pair *pair, const gz_witness_goal *goal,
                             const uint64_t *keys, size_t count, uint64_t *witness, bool *lasts);

/// For two rigid solids, whose triangles `keys` meet at a fraction: the share of the interval for
/// which some point that is deep within both must stay within both. It stops at one that is
/// `enough`; with 0, it tries only the likeliest.
graze_status gz_share_kept_by_depth(const gz_swept_pair *pair, gz_interval interval,
                                    double fraction, const uint64_t *keys, size_t count,
                                    double enough, double *share);

#endif
