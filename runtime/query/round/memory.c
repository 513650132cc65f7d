#include "query/round/memory.h"

#include "query/round/round.h"

graze_status gz_begin_below(gz_round_memory *memory, const gz_instance *a, const gz_instance *b) {
  memory->carrier = (gz_instance){.transform = gz_transform_identity(),
                                  .link = gz_common_ancestor(a->link, b->link)};
  GZ_TRY(gz_relative_begin(&memory->below[0], &memory->carrier, a));
  return gz_relative_begin(&memory->below[1], &memory->carrier, b);
}

void gz_round_memory_destroy(gz_round_memory *memory) {
  if (memory) {
    gz_relative_free(&memory->across);
    gz_relative_free(&memory->below[0]);
    gz_relative_free(&memory->below[1]);
    gz_free(memory->intervals.items);
    gz_free(memory->hits.items);
    gz_free(memory->groups.items);
    gz_free(memory->candidates.items);
    gz_free(memory->spare.items);
    gz_free(memory);
  }
}
