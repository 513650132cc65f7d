#include "grid/parked.h"

#include "grid/cells.h"

/// In tests of a box. Indexing a box in the grid costs about two.
enum {
  INSERTION_COST = 32,
  INDEXING_COST = 2,
};

typedef struct overlap_search {
  gz_box_search base;
  const graze_bounds *boxes;
  uint32_t item;
  gz_item_pairs *pairs;
} overlap_search;

void gz_parked_clear(gz_parked *parked) {
  parked->tree.nodes.count = parked->cost = 0;
  parked->tree.root = parked->tree.vacant = 0;
}

graze_status gz_park(gz_parked *parked, const graze_bounds *boxes, uint32_t item) {
  uint32_t leaf;
  parked->cost += INSERTION_COST;
  return boxes[item].min.x <= boxes[item].max.x
             ? gz_box_tree_insert(&parked->tree, boxes[item], item, &leaf)
             : GRAZE_OK;
}

bool gz_parking_pays(size_t waste, size_t count) {
  return INDEXING_COST * waste > INSERTION_COST * count;
}

bool gz_parked_is_spent(const gz_parked *parked, size_t box_count) {
  return parked->cost > INDEXING_COST * box_count;
}

static double bound_overlap(const gz_box_search *base, graze_bounds box) {
  const overlap_search *search = (const overlap_search *)base;
  return gz_bounds_overlap(box, search->boxes[search->item]) ? 0 : INFINITY;
}

static graze_status offer_item(gz_box_search *base, uint32_t item) {
  const overlap_search *search = (const overlap_search *)base;
  return gz_offer_pair(search->pairs, search->boxes, search->item, item);
}

graze_status gz_parked_query(gz_parked *parked, const graze_bounds *boxes, uint32_t item,
                             gz_item_pairs *pairs) {
  overlap_search search = {{.bound = bound_overlap, .visit = offer_item}, boxes, item, pairs};
  GZ_TRY(gz_box_tree_search(&parked->tree, &search.base));
  parked->cost += search.base.box_tests;
  return GRAZE_OK;
}
