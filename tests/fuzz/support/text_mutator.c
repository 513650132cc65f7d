// Has libFuzzer take turns between its own mutations and those of mutate.c.
#include "fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);
__attribute__((visibility("default"))) size_t
LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  uint64_t state = seed;
  return fuzz_random(&state) % 3 ? fuzz_mutate(data, size, capacity, &state)
                                 : LLVMFuzzerMutate(data, size, capacity);
}
