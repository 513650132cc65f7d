// Finding pairs in a built index.
#include "base/sort.h"
#include "grid/cells.h"

// Looking in a cell costs about as much as testing this many boxes.
static const double BOXES_PER_CELL = 4;

static graze_status scan_members(const gz_index *index, size_t from, size_t to,
                                 const graze_bounds *boxes, uint32_t item, gz_item_pairs *pairs) {
  for (size_t i = from; i < to; i++) {
    GZ_TRY(gz_offer_pair(pairs, boxes, item, index->members.items[i]));
  }
  return GRAZE_OK;
}

// 2⁵¹ is the limit of GZ_STEP_ROUNDER. A level's own boxes are well within it, so clamping to it
// changes no overlap.
static int64_t steps_to(const gz_level *level, double coordinate) {
  double steps = gz_max(-0x1p51, gz_min(coordinate * level->steps_per_unit, 0x1p51));
  return (int64_t)(steps + GZ_STEP_ROUNDER) - (int64_t)GZ_STEP_ROUNDER;
}

/// The entry in `cell` of a box that runs from `low` to `high` steps.
static gz_entry entry_in(const int64_t cell[3], const int64_t low[3], const int64_t high[3],
                         uint32_t item) {
  gz_entry entry = {.item = item};
  for (int axis = 0; axis < 3; axis++) {
    int64_t start = cell[axis] * GZ_CELL_STEPS, from = low[axis] - start, to = high[axis] - start;
    entry.lows |= (uint32_t)(from < 0 ? 0 : from) << axis * GZ_FIELD_BITS;
    entry.highs |= (uint32_t)(to > GZ_CELL_STEPS ? GZ_CELL_STEPS : to) << axis * GZ_FIELD_BITS;
    entry.item |= (uint32_t)(from < 0) << (GZ_CONTINUED_SHIFT + axis);
    entry.cell += (uint32_t)start * GZ_STEP_STRIDES[axis];
  }
  return entry;
}

static graze_status query_level(const gz_index *index, const gz_level *level,
                                const graze_bounds *boxes, uint32_t item, gz_item_pairs *pairs) {
  size_t end = level->first_member + level->member_count;
  if (level->cell_size == 0) {
    return scan_members(index, level->first_member, end, boxes, item, pairs);
  }
  int64_t low[3], high[3], first[3], last[3], cell[3];
  double cell_count = 1;
  for (int axis = 0; axis < 3; axis++) {
    low[axis] = steps_to(level, gz_component(boxes[item].min, axis));
    high[axis] = steps_to(level, gz_component(boxes[item].max, axis));
    first[axis] = low[axis] >> GZ_CELL_BITS;
    last[axis] = high[axis] >> GZ_CELL_BITS;
    cell_count *= (double)(last[axis] - first[axis] + 1);
  }
  if (cell_count * BOXES_PER_CELL > (double)level->member_count) {
    return scan_members(index, level->first_member, end, boxes, item, pairs);
  }
  for (cell[0] = first[0]; cell[0] <= last[0]; cell[0]++) {
    for (cell[1] = first[1]; cell[1] <= last[1]; cell[1]++) {
      for (cell[2] = first[2]; cell[2] <= last[2]; cell[2]++) {
        gz_entry entry = entry_in(cell, low, high, item);
        GZ_TRY(GZ_DISPATCH(gz_cells_query)(index, level, &entry, boxes, pairs));
      }
    }
  }
  return GRAZE_OK;
}

graze_status gz_index_query(const gz_index *index, const graze_bounds *boxes, uint32_t item,
                            gz_item_pairs *pairs) {
  if (boxes[item].min.x > boxes[item].max.x) {
    return GRAZE_OK;
  }
  for (size_t i = 0; i < index->levels.count; i++) {
    GZ_TRY(query_level(index, &index->levels.items[i], boxes, item, pairs));
  }
  return GRAZE_OK;
}

static graze_status pairs_within(const gz_index *index, const gz_level *level,
                                 const graze_bounds *boxes, gz_item_pairs *pairs) {
  if (level->cell_size > 0) {
    return GZ_DISPATCH(gz_cells_pairs)(index, level, boxes, pairs);
  }
  size_t end = level->first_member + level->member_count;
  for (size_t i = level->first_member; i < end; i++) {
    GZ_TRY(scan_members(index, i + 1, end, boxes, index->members.items[i], pairs));
  }
  return GRAZE_OK;
}

graze_status gz_index_pairs(const gz_index *index, const graze_bounds *boxes,
                            gz_item_pairs *pairs) {
  for (size_t i = 0; i < index->levels.count; i++) {
    const gz_level *level = &index->levels.items[i];
    GZ_TRY(gz_check_interrupt());
    GZ_TRY(pairs_within(index, level, boxes, pairs));
    for (size_t smaller = 0; smaller < level->first_member; smaller++) {
      GZ_TRY(query_level(index, level, boxes, index->members.items[smaller], pairs));
    }
  }
  return GRAZE_OK;
}

graze_status gz_item_pairs_sort(gz_item_pairs *pairs) {
  GZ_TRY(GZ_RESERVE(&pairs->spare, pairs->keys.count));
  uint64_t *keys = pairs->keys.items;
  gz_sort_keys(keys, pairs->spare.items, pairs->keys.count);
  size_t kept = 0;
  for (size_t i = 0; i < pairs->keys.count; i++) {
    if (kept == 0 || keys[i] != keys[kept - 1]) {
      keys[kept++] = keys[i];
    }
  }
  pairs->keys.count = kept;
  return GRAZE_OK;
}

void gz_item_pairs_free(gz_item_pairs *pairs) {
  gz_free(pairs->keys.items);
  gz_free(pairs->spare.items);
}
