// Freeing a context, which takes the insides of every query.
#include "query/ccd/search.h"
#include "query/depth/search.h"
#include "query/distance/search.h"
#include "query/round/round.h"

static void free_depth_memory(gz_depth_memory *memory) {
  gz_free(memory->candidates.items);
  gz_free(memory->faces.items);
  gz_free(memory->met.items);
  gz_free(memory->crossings.items);
  gz_free(memory->pieces.items);
  gz_free(memory->shelved.items);
  gz_free(memory->cells.items);
  gz_free(memory->cut_edges.items);
  gz_splitter_free(&memory->splitter);
  for (int side = 0; side < 2; side++) {
    gz_free(memory->flaps[side].items);
    gz_free(memory->sides[side].items);
  }
  gz_free(memory);
}

static void free_sweep(gz_sweep *sweep) {
  gz_node_pairs_free(&sweep->tasks);
  gz_node_pairs_free(&sweep->leaves);
  gz_node_pairs_free(&sweep->faces);
  gz_node_pairs_free(&sweep->deferred);
  gz_free(sweep->candidates.items);
  gz_free(sweep->close_pairs.items);
  gz_free(sweep->deferred_pairs.items);
  gz_relative_free(&sweep->relative);
  gz_free(sweep->intervals.items);
  gz_free(sweep->hits.items);
  for (int side = 0; side < 2; side++) {
    gz_free_aligned(sweep->leaf_caches[side].leaves);
    gz_free(sweep->leaf_caches[side].tags);
  }
  gz_free(sweep);
}

void gz_context_free(gz_context *context) {
  gz_free(context->hits.items);
  gz_free(context->shells.items);
  gz_free(context->listed.items);
  gz_free(context->spare.items);
  gz_free(context->self_hits.items);
  gz_free(context->first_hits.items);
  if (context->walk) {
    gz_node_pairs_free(&context->walk->tasks);
    gz_node_pairs_free(&context->walk->fours);
    gz_free_aligned(context->walk);
  }
  if (context->relative) {
    gz_free(context->relative->joints.items);
    gz_free(context->relative);
  }
  if (context->sweep) {
    free_sweep(context->sweep);
  }
  if (context->search) {
    gz_free(context->search->queue.items);
    gz_free_aligned(context->search);
  }
  if (context->depth) {
    free_depth_memory(context->depth);
  }
  gz_round_memory_destroy(context->round);
  if (context->regions) {
    context->destroy_regions(context->regions);
  }
  *context = (gz_context){0};
}
