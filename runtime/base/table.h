// A hash table of the caller's records. It holds their addresses; the caller compares their keys.
#ifndef GZ_BASE_TABLE_H
#define GZ_BASE_TABLE_H

#include "base/memory.h"

/// All zeros is an empty one.
typedef struct gz_table {
  struct gz_table_slot {
    uint64_t hash;
    void *record; ///< NULL in a free slot
  } * slots;
  size_t count, capacity;
} gz_table;

typedef bool gz_has_key(const void *record, const void *key);

uint64_t gz_hash_bytes(const void *bytes, size_t size);

/// NULL if there is none.
void *gz_table_find(const gz_table *table, uint64_t hash, gz_has_key *has_key, const void *key);

/// Makes room, so that the next `more` insertions cannot fail.
graze_status gz_table_reserve(gz_table *table, size_t more);
void gz_table_insert(gz_table *table, uint64_t hash, void *record);

/// `record` must be in the table.
void gz_table_remove(gz_table *table, uint64_t hash, const void *record);

#endif
