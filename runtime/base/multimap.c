#include "base/multimap.h"

void gz_multimap_free(gz_multimap *map) {
  gz_free(map->entries.items);
  gz_free(map->heads);
  *map = (gz_multimap){0};
}

static void link_entry(gz_multimap *map, size_t index) {
  size_t *head = &map->heads[map->entries.items[index].hash & (map->head_count - 1)];
  map->entries.items[index].next = *head;
  *head = index + 1;
}

graze_status gz_multimap_reserve(gz_multimap *map, size_t more) {
  size_t total = map->entries.count + more, head_count = 16;
  GZ_TRY(GZ_RESERVE(&map->entries, total));
  if (total <= map->head_count) {
    return GRAZE_OK;
  }
  while (head_count < total) {
    head_count *= 2;
  }
  size_t *heads = gz_alloc_zeroed(head_count, sizeof *heads);
  if (!heads) {
    return gz_out_of_memory();
  }
  gz_free(map->heads);
  map->heads = heads;
  map->head_count = head_count;
  for (size_t i = 0; i < map->entries.count; i++) {
    link_entry(map, i);
  }
  return GRAZE_OK;
}

void gz_multimap_add(gz_multimap *map, uint64_t hash, uint64_t value) {
  assert(map->entries.count < map->entries.capacity);
  map->entries.items[map->entries.count] = (gz_multimap_entry){hash, value, 0};
  link_entry(map, map->entries.count++);
}

const gz_multimap_entry *gz_multimap_next(const gz_multimap *map, uint64_t hash,
                                          const gz_multimap_entry *last) {
  size_t next = last ? last->next : map->heads ? map->heads[hash & (map->head_count - 1)] : 0;
  while (next && map->entries.items[next - 1].hash != hash) {
    next = map->entries.items[next - 1].next;
  }
  return next ? &map->entries.items[next - 1] : NULL;
}
