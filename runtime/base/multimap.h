// A hash table from 64-bit hashes to any number of values each. It keeps no keys: two may share a
// hash, so the caller checks what it finds.
#ifndef GZ_BASE_MULTIMAP_H
#define GZ_BASE_MULTIMAP_H

#include "base/memory.h"

typedef struct gz_multimap_entry {
  uint64_t hash, value;
  size_t next; ///< in its chain, from 1; or 0
} gz_multimap_entry;

/// All zeros is an empty one.
typedef struct gz_multimap {
  GZ_ARRAY(gz_multimap_entry) entries;
  size_t *heads, head_count; ///< a power of two
} gz_multimap;

/// Leaves it empty.
void gz_multimap_free(gz_multimap *map);

/// Makes room, so that the next `more` additions cannot fail.
graze_status gz_multimap_reserve(gz_multimap *map, size_t more);
void gz_multimap_add(gz_multimap *map, uint64_t hash, uint64_t value);

/// The newest entry with the hash, or the one before `last` if that is given; NULL at the end.
const gz_multimap_entry *gz_multimap_next(const gz_multimap *map, uint64_t hash,
                                          const gz_multimap_entry *last);

#endif
