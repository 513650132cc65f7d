// The broad phase: each body's box, and the pairs of boxes that overlap where one has changed.
#ifndef GZ_WORLD_STEP_BROAD_PHASE_H
#define GZ_WORLD_STEP_BROAD_PHASE_H

#include "grid/parked.h"
#include "world/bodies.h"
#include "world/rules.h"
#include "world/step/riders.h"

/// When few bodies change, `settled` is kept, and those that have changed since it was built go
/// into a small index of their own, and are parked once they stop. Items are ranks.
typedef struct gz_broad {
  double fixed_cell_size; ///< 0 to choose it from the boxes
  double cell_size;       ///< of the finest level that was last used
  gz_index settled, unsettled;
  gz_parked parked;
  bool has_settled;
  gz_shortlist shortlist; ///< when many change
  double advance;         ///< the farthest that a box has moved outward in this step
  gz_slot_list loose;     ///< the ranks that are GZ_UNSETTLED
  gz_slot_list stretched; ///< the ranks whose boxes hold a sweep
  size_t wasted;          ///< how often a loose box has been indexed again unchanged
  size_t holes;           ///< ranks that no body has
  gz_riders riders;
} gz_broad;

void gz_broad_free(gz_broad *broad);

/// Lists every overlapping pair that has a changed body, and perhaps others; some come twice. It
/// may leave out those that ride together.
graze_status gz_find_overlapping_boxes(gz_broad *broad, gz_bodies *bodies, const gz_rules *rules,
                                       gz_item_pairs *pairs);

/// After a step: takes back the ranks of removed bodies. Says whether other ranks have changed.
bool gz_broad_tidy(gz_broad *broad, gz_bodies *bodies, int64_t step);

#endif
