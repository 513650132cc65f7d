#include "world/history.h"

#include "base/sort.h"
#include "world/world.h"

void gz_history_free(gz_history *history) {
  gz_free(history->region_spans.items);
  for (size_t i = 0; i < history->ended.count; i++) {
    graze_contact_release(history->ended.items[i]);
  }
  gz_free(history->events.items);
  gz_free(history->allowed_events.items);
  gz_free((void *)history->ended.items);
  gz_free((void *)history->staying.items);
  gz_free((void *)history->contacts.items);
  gz_free(history->approaches.items);
  gz_item_pairs_free(&history->order);
  gz_free(history->closest.items);
  gz_free(history->doubts.items);
}

graze_approach *gz_find_closest(const gz_history *history, uint64_t key) {
  size_t low = 0, high = history->closest.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    graze_approach *approach = &history->closest.items[middle];
    if (gz_approach_key(approach) == key) {
      return approach;
    }
    if (gz_approach_key(approach) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return NULL;
}

const graze_event *graze_world_events(const graze_world *world, size_t *count) {
  *count = world->history.events.count;
  return world->history.events.items;
}

/// Writes both cached lists afresh, which changes nothing that a caller could have seen.
static void call_caches(const graze_world *world) {
  gz_history *history = (gz_history *)&world->history;
  uint64_t *keys = history->order.keys.items;
  size_t count = world->pairs.all.count;
  for (size_t i = 0; i < count; i++) {
    keys[i] = world->pairs.all.items[i].pair->key;
  }
  gz_sort_keys(keys, history->order.spare.items, count);
  history->contacts.count = history->approaches.count = 0;
  for (size_t i = 0; i < count; i++) {
    gz_history_list(history, &gz_pairs_find(&world->pairs, keys[i])->state);
  }
  history->contact_cache.current = history->approach_cache.current = true;
}

graze_contact *const *graze_world_step_contacts(const graze_world *world, size_t *count) {
  if (!world->history.contact_cache.current) {
    call_caches(world);
  }
  *count = world->history.contact_cache.total;
  return world->history.contacts.items;
}

const graze_approach *graze_world_step_approaches(const graze_world *world, size_t *count) {
  if (!world->history.approach_cache.current) {
    call_caches(world);
  }
  *count = world->history.approach_cache.total;
  return world->history.approaches.items;
}

const graze_approach *graze_world_closest_approaches(const graze_world *world, size_t *count) {
  *count = world->history.closest.count;
  return world->history.closest.items;
}

const graze_doubt *graze_world_doubts(const graze_world *world, size_t *count) {
  *count = world->history.doubts.count;
  return world->history.doubts.items;
}

const graze_event *graze_world_allowed_events(const graze_world *world, size_t *count) {
  *count = world->history.allowed_events.count;
  return world->history.allowed_events.items;
}
