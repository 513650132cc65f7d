#include "base/table.h"

// FNV-1a, with the high bits folded down because slots are chosen by the low ones.
uint64_t gz_hash_bytes(const void *bytes, size_t size) {
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t i = 0; i < size; i++) {
    hash = (hash ^ ((const unsigned char *)bytes)[i]) * 0x100000001b3;
  }
  return hash ^ hash >> 29;
}

void *gz_table_find(const gz_table *table, uint64_t hash, gz_has_key *has_key, const void *key) {
  if (table->count == 0) {
    return NULL;
  }
  size_t mask = table->capacity - 1;
  for (size_t at = hash & mask; table->slots[at].record; at = (at + 1) & mask) {
    if (table->slots[at].hash == hash && has_key(table->slots[at].record, key)) {
      return table->slots[at].record;
    }
  }
  return NULL;
}

void gz_table_insert(gz_table *table, uint64_t hash, void *record) {
  assert(table->count < table->capacity);
  size_t mask = table->capacity - 1, at = hash & mask;
  while (table->slots[at].record) {
    at = (at + 1) & mask;
  }
  table->slots[at] = (struct gz_table_slot){hash, record};
  table->count++;
}

graze_status gz_table_reserve(gz_table *table, size_t more) {
  size_t wanted = 2 * (table->count + more);
  if (wanted <= table->capacity) {
    return GRAZE_OK;
  }
  gz_table grown = {.capacity = 16};
  while (grown.capacity < wanted) {
    grown.capacity *= 2;
  }
  grown.slots = gz_alloc_zeroed(grown.capacity, sizeof *grown.slots);
  if (!grown.slots) {
    return gz_out_of_memory();
  }
  for (size_t at = 0; at < table->capacity; at++) {
    if (table->slots[at].record) {
      gz_table_insert(&grown, table->slots[at].hash, table->slots[at].record);
    }
  }
  gz_free(table->slots);
  *table = grown;
  return GRAZE_OK;
}

void gz_table_remove(gz_table *table, uint64_t hash, const void *record) {
  size_t mask = table->capacity - 1, hole = hash & mask;
  while (table->slots[hole].record != record) {
    hole = (hole + 1) & mask;
  }
  // Move back each later record whose search passes through the hole.
  for (size_t at = (hole + 1) & mask; table->slots[at].record; at = (at + 1) & mask) {
    if (((at - table->slots[at].hash) & mask) >= ((at - hole) & mask)) {
      table->slots[hole] = table->slots[at];
      hole = at;
    }
  }
  table->slots[hole].record = NULL;
  table->count--;
}
