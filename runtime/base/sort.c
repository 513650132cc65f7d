#include "base/sort.h"

#include <string.h>

enum {
  INSERTION_LIMIT = 40,
  MAX_DIGIT_BITS = 12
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

/// Keys are mostly two small numbers, one in each half, so their digits skip the bits in between.
typedef struct place {
  uint64_t low_mask, mask;
  int low_bits, shift;
} place;

static inline size_t digit_of(uint64_t key, place digit) {
  return (key >> 32 << digit.low_bits | (key & digit.low_mask)) >> digit.shift & digit.mask;
}

static int width_of(uint32_t bits) {
  return bits ? 32 - __builtin_clz(bits) : 0;
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, place digit) {
  uint32_t starts[1 << MAX_DIGIT_BITS], total = 0;
  memset(starts, 0, (digit.mask + 1) * sizeof *starts);
  for (size_t i = 0; i < count; i++) {
    starts[digit_of(from[i], digit)]++;
  }
  for (size_t value = 0; value <= digit.mask; value++) {
    uint32_t keys_with_value = starts[value];
    starts[value] = total;
    total += keys_with_value;
  }
  for (size_t i = 0; i < count; i++) {
    to[starts[digit_of(from[i], digit)]++] = from[i];
  }
}

void gz_sort_keys(uint64_t *keys, uint64_t *spare, size_t count) {
  if (count <= INSERTION_LIMIT) {
    insertion_sort(keys, count);
    return;
  }
  uint64_t varying = 0;
  for (size_t i = 1; i < count; i++) {
    varying |= keys[i] ^ keys[0];
  }
  int low_bits = width_of((uint32_t)varying), bits = low_bits + width_of((uint32_t)(varying >> 32));
  // No more counters than about twice the keys, and digits of equal width.
  int widest = count >> MAX_DIGIT_BITS ? MAX_DIGIT_BITS : width_of((uint32_t)count);
  int passes = (bits + widest - 1) / widest, width = passes ? (bits + passes - 1) / passes : 0;
  place digit = {(UINT64_C(1) << low_bits) - 1, (UINT64_C(1) << width) - 1, low_bits, 0};
  uint64_t *from = keys, *to = spare;
  for (; digit.shift < bits; digit.shift += width) {
    sort_by_digit(from, to, count, digit);
    uint64_t *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != keys) {
    memcpy(keys, from, count * sizeof *keys);
  }
}
