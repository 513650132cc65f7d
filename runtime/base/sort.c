#include "base/sort.h"

#include <string.h>

enum {
  INSERTION_LIMIT = 40,
  DIGIT_BITS = 8,
  DIGITS = 1 << DIGIT_BITS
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

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, int shift) {
  size_t starts[DIGITS] = {0};
  for (size_t i = 0; i < count; i++) {
    starts[(from[i] >> shift) % DIGITS]++;
  }
  size_t total = 0;
  for (int digit = 0; digit < DIGITS; digit++) {
    size_t keys_with_digit = starts[digit];
    starts[digit] = total;
    total += keys_with_digit;
  }
  for (size_t i = 0; i < count; i++) {
    to[starts[(from[i] >> shift) % DIGITS]++] = from[i];
  }
}

void gz_sort_keys(uint64_t *keys, uint64_t *spare, size_t count) {
  if (count <= INSERTION_LIMIT) {
    insertion_sort(keys, count);
    return;
  }
  // Bits that all keys share need no pass.
  uint64_t unsorted_bits = 0;
  for (size_t i = 1; i < count; i++) {
    unsorted_bits |= keys[i] ^ keys[0];
  }
  uint64_t *from = keys, *to = spare;
  while (unsorted_bits) {
    int shift = __builtin_ctzll(unsorted_bits);
    sort_by_digit(from, to, count, shift);
    unsorted_bits &= ~((uint64_t)(DIGITS - 1) << shift);
    uint64_t *sorted = to;
    to = from;
    from = sorted;
  }
  if (from != keys) {
    memcpy(keys, from, count * sizeof *keys);
  }
}
