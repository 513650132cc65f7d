// The broad phase for many bodies that ride on one carrier. Their swept boxes may all overlap, as
// on a turntable, though they never move relative to each other.
#ifndef GZ_WORLD_STEP_RIDERS_H
#define GZ_WORLD_STEP_RIDERS_H

#include "grid/index.h"
#include "world/bodies.h"
#include "world/rules.h"

/// All zeros is an empty one.
typedef struct gz_riders {
  gz_item_pairs keys;   ///< a carrier's slot and a rider's rank, sorted; only for large groups
  gz_slot_list ranks;   ///< of those riders, in that order, and then of all other bodies
  GZ_ARRAY(bool) rides; ///< by rank
  GZ_ARRAY(graze_bounds) end_boxes; ///< by rank, where riders end the step
  gz_index index;
} gz_riders;

void gz_riders_free(gz_riders *riders);

/// Finds the groups, among the ranks that are swept, that are worth an index of their own.
graze_status gz_group_riders(gz_riders *riders, const gz_bodies *bodies, const gz_slot_list *swept);

/// Lists every overlapping pair, but for two of one group of which neither has been edited.
graze_status gz_pair_with_riders(gz_riders *riders, const gz_bodies *bodies, const gz_rules *rules,
                                 double cell_size, gz_item_pairs *pairs);

#endif
