// When a contact's depth passes an allowance, on its way up or down.
#ifndef GZ_QUERY_INTERVALS_DEEPER_H
#define GZ_QUERY_INTERVALS_DEEPER_H

#include "query/intervals/swept_pair.h"

typedef struct gz_depth_goal {
  double allowed;
  gz_interval interval; ///< in which no motion jumps
  uint64_t witness;     ///< any triangle pair; one that is in contact makes resting parts quick
  /// At the end, any depth past the allowance counts. Elsewhere it may have to pass it by 10⁻⁴ of
  /// the size, which leaves room for the error of a sampled path.
  bool exact_end;
  double shallow; ///< that of a search which ended where this one starts, or 0
  bool proved;    ///< gz_plane_bounds_depth has shown it for the interval already
} gz_depth_goal;

typedef struct gz_depth_crossing {
  bool found;
  double before, after; ///< the two sides of the moment, as near as can be told
  double seen;          ///< the sample, at or after them, that showed it
  double shallow;       ///< with none found on the way up, a depth that it ends within, or 0
} gz_depth_crossing;

graze_status gz_is_deeper_at(const gz_swept_pair *pair, double fraction, double allowed,
                             bool *deeper);

/// Whether the plane of one of the witness's triangles shows that the depth stays within the
/// goal's. With `flush`, it must show that they only touch, so that no sample could find them too
/// deep.
graze_status gz_plane_bounds_depth(const gz_swept_pair *pair, const gz_depth_goal *goal, bool flush,
                                   bool *proved);

/// The first crossing upward, for a pair that starts no deeper than is allowed.
graze_status gz_sweep_deeper(const gz_swept_pair *pair, const gz_depth_goal *goal,
                             gz_depth_crossing *crossing);

/// The first crossing downward, for one that starts deeper. A dip that is very brief and shallow
/// may be missed, which joins two reported contacts.
graze_status gz_sweep_shallower(const gz_swept_pair *pair, const gz_depth_goal *goal,
                                gz_depth_crossing *crossing);

#endif
