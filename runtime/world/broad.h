// The broad phase: each body's box, and the pairs of boxes that overlap where one has changed.
#ifndef GZ_WORLD_BROAD_H
#define GZ_WORLD_BROAD_H

#include "grid/shortlist.h"
#include "world/body.h"

/// When few bodies change, `settled` is kept, and those that have changed since it was built go
/// into a small index of their own. Items are ranks.
typedef struct gz_broad {
  GZ_ARRAY(graze_bounds) boxes; ///< empty for a bare frame or a removed body
  gz_index settled, unsettled;
  bool has_settled;
  gz_shortlist shortlist; ///< when many change
  double advance;         ///< the farthest that a box has moved outward in this step
  gz_slot_list loose;     ///< the ranks that are GZ_LOOSE
  gz_slot_list stretched; ///< the ranks whose boxes hold a sweep
  size_t wasted;          ///< how often a loose box has been indexed again unchanged
  size_t holes;           ///< ranks that no body has
} gz_broad;

void gz_broad_free(gz_broad *broad);

/// Makes room, so that gz_broad_add cannot fail.
graze_status gz_broad_reserve_rank(graze_world *world);
/// Gives a new body the last rank.
void gz_broad_add(graze_world *world, gz_body *body);

/// Appends every overlapping pair that has a changed body, and perhaps others; some come twice.
graze_status gz_broad_find(graze_world *world, gz_item_pairs *pairs);

/// After a step: takes back the ranks of removed bodies.
void gz_broad_tidy(graze_world *world);

#endif
