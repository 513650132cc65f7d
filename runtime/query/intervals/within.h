// The intervals in which two instances are in contact, or within a distance of each other.
#ifndef GZ_QUERY_INTERVALS_WITHIN_H
#define GZ_QUERY_INTERVALS_WITHIN_H

#include "query/distance/distance.h"
#include "query/intervals/witness.h"
#include "query/touch.h"

typedef struct gz_within {
  const gz_swept_pair *pair;
  double distance; ///< 0 for contact

  // These two are called in order of time, and may use the context. Without `impact->found`, no
  // surfaces met: a piece came to be inside the other some other way.
  graze_status (*enter)(void *data, const gz_impact *impact);
  graze_status (*leave)(void *data, double fraction);
  void *data;
  bool disturbed; ///< the pair may have jumped just before the interval, so that `open` is wrong
  bool lasts;     ///< it is `open`, and known to have no gap in the interval

  /// For a distance: how they are nearest at the interval's end, if that is within it; or NULL.
  const gz_gap *nearest;

  // For contact: how to look at the interval's end, and what is found there if it is `open`.
  graze_detail detail;
  int threads;
  gz_warm_start *warm;
  gz_touch start;         ///< all the triangles that meet at its start, if they are known
  gz_key_list *end_pairs; ///< holds those of `end`
  gz_touch end;

  // Given for the interval's start, and left as they are at its end.
  bool open;
  bool lingering;    ///< it is open only because the gap is within the tolerance
  double last_touch; ///< with `lingering`, the fraction at which they truly were within
  uint64_t *witness; ///< any triangle pair; that of the step before is the likeliest
} gz_within;

/// The motions must not jump in the interval.
graze_status gz_trace_within(gz_within *within, gz_interval interval);

/// Whether a contact provably lasts from 0 to 1, even if the vertices stray by `sag`.
graze_status gz_contact_lasts(const gz_swept_pair *pair, double sag, bool *lasts);

/// The share of the step for which a contact provably lasts, given the triangles that meet at its
/// start.
graze_status gz_share_that_lasts(const gz_swept_pair *pair, const gz_touch *start, double *share);

/// Pairs of triangles within the pair's tolerance of each other at a fraction, as gz_impact has
/// them.
graze_status gz_find_lingering(const gz_swept_pair *pair, double fraction, gz_impact *impact);

#endif
