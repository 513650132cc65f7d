#include "query/scratch.h"

#include "query/depth/sounding.h"
#include "query/search.h"

static void free_depth_memory(gz_depth_memory *memory) {
  gz_free(memory->suspects.items);
  gz_free(memory->pieces.items);
  gz_free(memory->cells.items);
  gz_free(memory->cut_edges.items);
  for (int side = 0; side < 2; side++) {
    gz_free(memory->flaps[side].items);
    gz_free(memory->sides[side].items);
  }
  gz_free(memory);
}

void gz_scratch_free(gz_scratch *scratch) {
  gz_walker_free(&scratch->walker);
  gz_free(scratch->shells.items);
  gz_free(scratch->spare.items);
  if (scratch->search) {
    gz_free(scratch->search->leads.items);
    gz_free_aligned(scratch->search);
  }
  if (scratch->depth) {
    free_depth_memory(scratch->depth);
  }
  *scratch = (gz_scratch){0};
}
