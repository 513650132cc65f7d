// Random sequences of world calls, each step held to brute force.
#include "support/fuzz.h"
#include "support/player.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  enum {
    LONGEST_PLAY = 1024
  };
  play_options options = {.threads = 1, .cell_size = size % 4 ? 0 : 0.7, .audited = true};
  play_calls(data, size < LONGEST_PLAY ? size : LONGEST_PLAY, options);
  return 0;
}
