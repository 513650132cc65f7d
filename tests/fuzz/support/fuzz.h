// What a fuzz target defines, and the mutations that suit files of text and of numbers.
#ifndef TESTS_FUZZ_SUPPORT_FUZZ_H
#define TESTS_FUZZ_SUPPORT_FUZZ_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/// Returns 0. A fault that no sanitizer would see ends in FUZZ_REQUIRE.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define FUZZ_REQUIRE(condition, detail)                                                            \
  do {                                                                                             \
    if (!(condition)) {                                                                            \
      (void)fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #condition, (detail));          \
      abort();                                                                                     \
    }                                                                                              \
  } while (0)

uint64_t fuzz_random(uint64_t *state);

/// Makes one change in place, within `capacity`, and gives the new size.
size_t fuzz_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t *state);

#endif
