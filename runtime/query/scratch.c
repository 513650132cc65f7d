#include "query/scratch.h"

#include "query/search.h"

void gz_scratch_free(gz_scratch *scratch) {
  gz_walker_free(&scratch->walker);
  gz_free(scratch->shells.items);
  gz_free(scratch->spare.items);
  if (scratch->search) {
    gz_free(scratch->search->leads.items);
    gz_free_aligned(scratch->search);
  }
  *scratch = (gz_scratch){0};
}
