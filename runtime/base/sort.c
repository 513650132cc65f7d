#include "base/sort.h"

#include <string.h>

enum {
  INSERTION_LIMIT = 40, ///< for so few keys, clearing the counters would cost more
  MAX_DIGIT_BITS = 13,  ///< wider, and the counters would not fit the first cache
  WORD_DIGIT_BITS = 11, ///< a third of a word
};

static void insertion_sort(uint64_t *keys, size_t count) {
  for (size_t i = 1; i < count; i++) {
    uint64_t key = keys[i];
    size_t slot = i;
    for (; slot > 0 && keys[slot - 1] > key; slot--) {
      keys[slot] = keys[slot - 1];
    }
    keys[slot] = key;
  }
}

/// Keys are mostly two small numbers, one in each half. They are sorted with the bits that vary
/// moved together.
typedef struct packing {
  uint64_t low_mask, fixed_bits;
  int low_bits, bits;
} packing;

static int width_of(uint32_t bits) {
  return bits ? 32 - __builtin_clz(bits) : 0;
}

static packing packing_of(const uint64_t *keys, size_t count) {
  uint64_t varying = 0;
  for (size_t i = 1; i < count; i++) {
    varying |= keys[i] ^ keys[0];
  }
  int low_bits = width_of((uint32_t)varying), high_bits = width_of((uint32_t)(varying >> 32));
  uint64_t low_mask = (UINT64_C(1) << low_bits) - 1, high_mask = (UINT64_C(1) << high_bits) - 1;
  return (packing){low_mask, keys[0] & ~(high_mask << 32 | low_mask), low_bits,
                   low_bits + high_bits};
}

static void counts_to_starts(uint32_t *counts, size_t values) {
  uint32_t total = 0;
  for (size_t value = 0; value < values; value++) {
    uint32_t count = counts[value];
    counts[value] = total;
    total += count;
  }
}

// Each pass also counts the next one's digits. The first packs the keys, and the last unpacks them.
static void radix_sort(uint64_t *keys, uint64_t *spare, size_t count, packing pack) {
  // No more counters than about twice the keys, and digits of equal width.
  int widest = count >> MAX_DIGIT_BITS ? MAX_DIGIT_BITS : width_of((uint32_t)count);
  int passes = (pack.bits + widest - 1) / widest, width = (pack.bits + passes - 1) / passes;
  size_t values = (size_t)1 << width, mask = values - 1;
  uint32_t tables[2][1 << MAX_DIGIT_BITS], *counts = memset(tables[0], 0, values * sizeof *counts);
  uint64_t *from = passes % 2 ? spare : keys;
  for (size_t i = 0; i < count; i++) {
    uint64_t key = keys[i] ^ pack.fixed_bits;
    from[i] = key = key >> 32 << pack.low_bits | (key & pack.low_mask);
    counts[key & mask]++;
  }
  int shift = 0;
  for (int pass = 1; pass < passes; pass++, shift += width) {
    uint32_t *starts = counts;
    uint64_t *to = from == keys ? spare : keys;
    counts_to_starts(starts, values);
    counts = memset(tables[pass % 2], 0, values * sizeof *counts);
    for (size_t i = 0; i < count; i++) {
      uint64_t key = from[i], digits = key >> shift;
      to[starts[digits & mask]++] = key;
      counts[digits >> width & mask]++;
    }
    from = to;
  }
  counts_to_starts(counts, values);
  for (size_t i = 0; i < count; i++) {
    uint64_t key = from[i];
    keys[counts[key >> shift]++] =
        key >> pack.low_bits << 32 | (key & pack.low_mask) | pack.fixed_bits;
  }
}

/// Half of a spare key.
typedef uint32_t word __attribute__((may_alias));

// Keys that pack into a word move half as much memory, and digits of a third keep the counters, and
// the lines that they lead to, in the first cache.
static void radix_sort_words(uint64_t *keys, uint64_t *spare, size_t count, packing pack) {
  int width = (pack.bits + 2) / 3;
  uint32_t mask = (1u << width) - 1, starts[3][1 << WORD_DIGIT_BITS];
  word *first = (word *)spare, *second = first + count;
  for (int digit = 0; digit < 3; digit++) {
    memset(starts[digit], 0, (mask + 1) * sizeof(uint32_t));
  }
  for (size_t i = 0; i < count; i++) {
    uint64_t key = keys[i] ^ pack.fixed_bits;
    uint32_t packed = first[i] = (uint32_t)(key >> 32 << pack.low_bits | (key & pack.low_mask));
    starts[0][packed & mask]++;
    starts[1][packed >> width & mask]++;
    starts[2][packed >> 2 * width]++;
  }
  for (int digit = 0; digit < 3; digit++) {
    counts_to_starts(starts[digit], mask + 1);
  }
  for (size_t i = 0; i < count; i++) {
    second[starts[0][first[i] & mask]++] = first[i];
  }
  for (size_t i = 0; i < count; i++) {
    first[starts[1][second[i] >> width & mask]++] = second[i];
  }
  for (size_t i = 0; i < count; i++) {
    uint64_t key = first[i];
    keys[starts[2][key >> 2 * width]++] =
        key >> pack.low_bits << 32 | (key & pack.low_mask) | pack.fixed_bits;
  }
}

void gz_sort_keys(uint64_t *keys, uint64_t *spare, size_t count) {
  if (count <= INSERTION_LIMIT) {
    insertion_sort(keys, count);
    return;
  }
  packing pack = packing_of(keys, count);
  // With fewer keys than a digit has values, more passes of narrower digits cost less.
  if (pack.bits > 0 && pack.bits <= 32 && count >> (pack.bits + 2) / 3) {
    radix_sort_words(keys, spare, count, pack);
  } else if (pack.bits > 0) {
    radix_sort(keys, spare, count, pack);
  }
}
