#include "world/step/riders.h"

enum {
  /// A group makes the step index all n bodies, so its pairs must be likely to cost more: the
  /// square of its size must reach this many times n.
  LEAST_PAIRS_PER_BODY = 64,
};

/// A run of the ranks.
typedef struct group {
  size_t first, end;
} group;

void gz_riders_free(gz_riders *riders) {
  gz_item_pairs_free(&riders->keys);
  gz_free(riders->ranks.items);
  gz_free(riders->rides.items);
  gz_free(riders->end_boxes.items);
  gz_index_free(&riders->index);
}

static group group_from(const gz_riders *riders, size_t first) {
  const uint64_t *keys = riders->keys.keys.items;
  group found = {first, first};
  while (found.end < riders->keys.keys.count && keys[found.end] >> 32 == keys[first] >> 32) {
    found.end++;
  }
  return found;
}

static bool is_large(size_t count, const gz_bodies *bodies) {
  return count * count >= LEAST_PAIRS_PER_BODY * bodies->ranks.count;
}

graze_status gz_group_riders(gz_riders *riders, const gz_bodies *bodies,
                             const gz_slot_list *swept) {
  riders->keys.keys.count = 0;
  for (size_t i = 0; is_large(bodies->riding, bodies) && i < swept->count; i++) {
    const gz_body *body = gz_body_of_rank(bodies, swept->items[i]);
    if ((body->flags & (GZ_SWEPT | GZ_MOVING)) == GZ_CARRIED) {
      GZ_TRY(GZ_PUSH(&riders->keys.keys, (uint64_t)body->frame->carrier << 32 | body->rank));
    }
  }
  GZ_TRY(gz_item_pairs_sort(&riders->keys));
  uint64_t *keys = riders->keys.keys.items;
  size_t kept = 0;
  for (group each = group_from(riders, 0); each.end > each.first;
       each = group_from(riders, each.end)) {
    size_t count = is_large(each.end - each.first, bodies) ? each.end - each.first : 0;
    memmove(&keys[kept], &keys[each.first], count * sizeof *keys);
    kept += count;
  }
  riders->keys.keys.count = kept;
  return GRAZE_OK;
}

static graze_status list_ranks(gz_riders *riders, const gz_bodies *bodies) {
  size_t count = bodies->ranks.count;
  GZ_TRY(GZ_RESERVE(&riders->ranks, count));
  GZ_TRY(GZ_RESERVE(&riders->rides, count));
  memset(riders->rides.items, 0, count * sizeof(bool));
  riders->ranks.count = 0;
  for (size_t i = 0; i < riders->keys.keys.count; i++) {
    uint32_t rank = (uint32_t)riders->keys.keys.items[i];
    riders->ranks.items[riders->ranks.count++] = rank;
    riders->rides.items[rank] = true;
  }
  for (uint32_t rank = 0; rank < count; rank++) {
    if (!riders->rides.items[rank]) {
      riders->ranks.items[riders->ranks.count++] = rank;
    }
  }
  return GRAZE_OK;
}

static graze_status index_group(gz_riders *riders, const graze_bounds *boxes, group members,
                                double cell_size) {
  return gz_index_build_listed(&riders->index, boxes, &riders->ranks.items[members.first],
                               members.end - members.first, cell_size);
}

/// Pairs a group with all that is listed after it.
static graze_status pair_outward(gz_riders *riders, const graze_bounds *boxes, group members,
                                 double cell_size, gz_item_pairs *pairs) {
  const uint32_t *ranks = riders->ranks.items;
  graze_bounds around = gz_bounds_empty();
  for (size_t i = members.first; i < members.end; i++) {
    around = gz_bounds_merge(around, boxes[ranks[i]]);
  }
  bool indexed = false;
  for (size_t i = members.end; i < riders->ranks.count; i++) {
    if (gz_bounds_overlap(around, boxes[ranks[i]])) {
      GZ_TRY(indexed ? GRAZE_OK : index_group(riders, boxes, members, cell_size));
      indexed = true;
      GZ_TRY(gz_index_query(&riders->index, boxes, ranks[i], pairs));
    }
  }
  return GRAZE_OK;
}

/// An edit is a jump at the step's start, so riders that meet at all do so where they end.
static graze_status pair_inward(gz_riders *riders, const gz_bodies *bodies, const gz_rules *rules,
                                group members, double cell_size, gz_item_pairs *pairs) {
  const uint32_t *ranks = riders->ranks.items;
  size_t edited = members.first;
  while (edited < members.end && !(gz_body_of_rank(bodies, ranks[edited])->flags & GZ_EDITED)) {
    edited++;
  }
  if (edited == members.end) {
    return GRAZE_OK;
  }
  GZ_TRY(GZ_RESERVE(&riders->end_boxes, bodies->ranks.count));
  graze_bounds *boxes = riders->end_boxes.items;
  for (size_t i = members.first; i < members.end; i++) {
    const gz_body *body = gz_body_of_rank(bodies, ranks[i]);
    graze_bounds box = gz_body_bounds(body);
    // Their place relative to each other is rounded differently at each moment.
    boxes[ranks[i]] = gz_bounds_grow(box, gz_margin_of(rules, body) * (1 + 0x1p-40) +
                                              0x1p-40 * gz_bounds_reach(box));
  }
  GZ_TRY(index_group(riders, boxes, members, cell_size));
  for (; edited < members.end; edited++) {
    GZ_TRY(gz_body_of_rank(bodies, ranks[edited])->flags & GZ_EDITED
               ? gz_index_query(&riders->index, boxes, ranks[edited], pairs)
               : GRAZE_OK);
  }
  return GRAZE_OK;
}

graze_status gz_pair_with_riders(gz_riders *riders, const gz_bodies *bodies, const gz_rules *rules,
                                 double cell_size, gz_item_pairs *pairs) {
  GZ_TRY(list_ranks(riders, bodies));
  const graze_bounds *boxes = bodies->boxes.items;
  for (group each = group_from(riders, 0); each.end > each.first;
       each = group_from(riders, each.end)) {
    GZ_TRY(pair_outward(riders, boxes, each, cell_size, pairs));
    GZ_TRY(pair_inward(riders, bodies, rules, each, cell_size, pairs));
  }
  group others = {riders->keys.keys.count, riders->ranks.count};
  GZ_TRY(index_group(riders, boxes, others, cell_size));
  return gz_index_pairs(&riders->index, boxes, pairs);
}
