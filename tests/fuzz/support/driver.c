// Runs a fuzz target without libFuzzer: fuzz_NAME RUNS [SEED_FILE...]
// It tries each file as it is, and then RUNS mutations of them, or of random bytes if there are
// none. GRAZE_TEST_SEED chooses the mutations. An input that fails stays in fuzz_NAME.input.
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "fuzz.h"

enum {
  CAPACITY = 1 << 16,
  LONGEST_NOISE = 1024,
  MOST_CHANGES = 3,
};

static size_t read_seed(const char *path, uint8_t *data) {
  FILE *file = fopen(path, "rb");
  FUZZ_REQUIRE(file, path);
  size_t size = fread(data, 1, CAPACITY, file);
  (void)fclose(file);
  return size;
}

static size_t make_noise(uint8_t *data, uint64_t *state) {
  size_t size = fuzz_random(state) % LONGEST_NOISE;
  for (size_t i = 0; i < size; i++) {
    data[i] = (uint8_t)fuzz_random(state);
  }
  return size;
}

/// The copy is just long enough, so that a sanitizer sees a read past its end.
static void try_input(int record, const uint8_t *data, size_t size) {
  FUZZ_REQUIRE(pwrite(record, data, size, 0) == (ssize_t)size && !ftruncate(record, (off_t)size),
               "cannot keep the input");
  uint8_t *copy = malloc(size + !size);
  FUZZ_REQUIRE(copy, "out of memory");
  LLVMFuzzerTestOneInput(memcpy(copy, data, size), size);
  free(copy);
}

int main(int count, char **words) {
  static uint8_t data[CAPACITY];
  char kept[4096];
  FUZZ_REQUIRE(count > 1, "usage: fuzz_NAME RUNS [SEED_FILE...]");
  (void)snprintf(kept, sizeof kept, "%s.input", words[0]);
  const char *chosen = getenv("GRAZE_TEST_SEED");
  uint64_t state = chosen ? strtoull(chosen, NULL, 10) : 1;
  unsigned long runs = strtoul(words[1], NULL, 10), seeds = (unsigned long)count - 2;
  (void)fprintf(stderr, "seed %llu; a failing input stays in %s\n", (unsigned long long)state,
                kept);
  int record = open(kept, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  for (unsigned long run = 0; run < seeds + runs; run++) {
    size_t size = seeds ? read_seed(words[2 + run % seeds], data) : make_noise(data, &state);
    for (uint64_t i = run < seeds ? 0 : 1 + fuzz_random(&state) % MOST_CHANGES; i > 0; i--) {
      size = fuzz_mutate(data, size, CAPACITY, &state);
    }
    try_input(record, data, size);
  }
  close(record);
  unlink(kept);
  printf("ok 1 - %lu inputs\n", seeds + runs);
  return 0;
}
