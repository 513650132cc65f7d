// Two proofs that a contact stays shallow, which need no depth query. Both take it that the contact
// is shallow when the interval starts.
#ifndef GZ_QUERY_INTERVALS_SHALLOW_H
#define GZ_QUERY_INTERVALS_SHALLOW_H

#include "query/intervals/swept_pair.h"

typedef struct gz_shallow_goal {
  gz_interval interval;
  double depth; ///< to stay within
  double slack; ///< what a proof may add to it
  bool thick;   ///< neither can pass through the other at that depth
  /// If positive, more is asked: each two triangles within the depth of each other only slide along
  /// the plane of one, and leave it by no more than this in the whole interval.
  double drift;
} gz_shallow_goal;

/// Whether the plane of one of the two triangles parts the bodies throughout, but for that depth.
/// It settles a part that rests, slides or rolls on a flat support.
graze_status gz_stays_above_plane(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                                  uint64_t triangles, bool *proved);

/// The first fraction at which some two triangles near each other can't be shown to be shallow, or
/// infinity.
graze_status gz_shallow_until(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                              double *fraction);

/// The same for two bodies with no round parts, and leaving out their caps.
graze_status gz_triangles_shallow_until(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                                        double *fraction);

/// The first fraction at which two triangles come to touch where both bodies are thin enough to
/// pass through each other within the goal's depth, or infinity. Any that touch at the start are
/// left to gz_least_passing_depth.
graze_status gz_thin_touch(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                           double *fraction);

#endif
