// Finds the vertices that have equal positions, in a hash table.
#include "base/memory.h"
#include "geometry/vec.h"
#include "mesh/hash.h"
#include "mesh/mesh.h"

enum {
  BATCH = 32
};

graze_status gz_weld(const graze_vec3 *vertices, uint32_t count, uint32_t *welded) {
  size_t mask = 15;
  while (mask < (size_t)count + count / 4) {
    mask = 2 * mask + 1;
  }
  uint32_t *slots = gz_alloc_zeroed(mask + 1, sizeof *slots); // a vertex plus 1, or 0 if free
  if (!slots) {
    return gz_out_of_memory();
  }

  // Nearly every probe misses the cache, so a batch's slots are fetched together.
  for (uint32_t first = 0; first < count; first += BATCH) {
    uint32_t size = count - first < BATCH ? count - first : BATCH;
    size_t homes[BATCH];
    for (uint32_t i = 0; i < size; i++) {
      homes[i] = gz_hash_point(0, vertices[first + i]) & mask;
      __builtin_prefetch(&slots[homes[i]]);
    }
    for (uint32_t i = 0; i < size; i++) {
      size_t at = homes[i];
      while (slots[at] && !gz_equal(vertices[slots[at] - 1], vertices[first + i])) {
        at = (at + 1) & mask;
      }
      if (!slots[at]) {
        slots[at] = first + i + 1;
      }
      welded[first + i] = slots[at] - 1;
    }
  }
  gz_free(slots);
  return GRAZE_OK;
}
