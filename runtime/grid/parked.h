// Boxes that have moved since a grid was built, and then stopped. They wait in a dynamic tree, so
// that moving each box in turn does not rebuild the grid ever more often.
#ifndef GZ_GRID_PARKED_H
#define GZ_GRID_PARKED_H

#include "grid/box_tree.h"
#include "grid/index.h"

/// All zeros is an empty one. A box that moves again leaves a stale leaf, which is harmless.
typedef struct gz_parked {
  gz_box_tree tree;
  size_t cost; ///< of all its insertions and searches, in tests of a box
} gz_parked;

void gz_parked_clear(gz_parked *parked);
graze_status gz_park(gz_parked *parked, const graze_bounds *boxes, uint32_t item);

/// Whether indexing unchanged boxes `waste` times has cost more than parking `count` would.
bool gz_parking_pays(size_t waste, size_t count);

/// Whether it has cost as much as a new grid of so many boxes would.
bool gz_parked_is_spent(const gz_parked *parked, size_t box_count);

/// As gz_index_query.
graze_status gz_parked_query(gz_parked *parked, const graze_bounds *boxes, uint32_t item,
                             gz_item_pairs *pairs);

#endif
