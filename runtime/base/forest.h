// A union-find forest in which each item also has a sense relative to its root: the same, or
// reversed. Each root is the lowest item of its tree, so a parent precedes its children.
#ifndef GZ_BASE_FOREST_H
#define GZ_BASE_FOREST_H

#include "base/memory.h"

/// An item's parent, times 2, plus 1 if it is reversed relative to that. NULL without memory.
static inline uint32_t *gz_forest_new(uint32_t count) {
  uint32_t *links = gz_alloc(count, sizeof *links);
  for (uint32_t i = 0; links && i < count; i++) {
    links[i] = 2 * i;
  }
  return links;
}

/// The root, times 2, plus 1 if the item is reversed relative to it.
static inline uint32_t gz_forest_find(uint32_t *links, uint32_t item) {
  uint32_t reversed = 0;
  while (links[item] / 2 != item) {
    links[item] = links[links[item] / 2] ^ (links[item] & 1);
    reversed ^= links[item] & 1;
    item = links[item] / 2;
  }
  return 2 * item + reversed;
}

static inline uint32_t gz_forest_root(uint32_t *links, uint32_t item) {
  return gz_forest_find(links, item) / 2;
}

/// False if they were already joined, with the other sense.
static inline bool gz_forest_unite(uint32_t *links, uint32_t a, uint32_t b, bool reversed) {
  a = gz_forest_find(links, a);
  b = gz_forest_find(links, b) ^ reversed;
  uint32_t low = a < b ? a : b, high = a < b ? b : a;
  if (low / 2 != high / 2) {
    links[high / 2] = low ^ (high & 1);
  }
  return (a ^ b) != 1;
}

#endif
