#include "world/step/narrow_phase.h"

#include "base/pool.h"
#include "world/step/lookahead.h"

enum {
  /// Enough that uneven pairs even out, and few enough that handing them out costs nothing.
  BATCHES_PER_THREAD = 128,
  /// A pair whose smaller body has this many triangles is worth splitting over threads.
  LARGE_BODY = 1000,
};

/// Work that is over sooner than this is over before another thread could help.
static const double SOLO_SECONDS = 20e-6;

graze_status gz_narrow_init(gz_narrow *narrow, gz_context *contexts, int threads,
                            gz_contact_pool *pool) {
  narrow->workers = gz_alloc_aligned((size_t)threads, sizeof(gz_worker));
  if (!narrow->workers) {
    return gz_out_of_memory();
  }
  for (; narrow->count < threads; narrow->count++) {
    narrow->workers[narrow->count] =
        (gz_worker){.context = &contexts[narrow->count], .threads = 1, .pool = pool};
  }
  return GRAZE_OK;
}

void gz_narrow_free(gz_narrow *narrow) {
  for (int i = 0; i < narrow->count; i++) {
    gz_free(narrow->workers[i].intervals.items);
    gz_free(narrow->workers[i].clearances.items);
    gz_free(narrow->workers[i].end_pairs.items);
    gz_free(narrow->workers[i].zone_edges[0].items);
    gz_free(narrow->workers[i].zone_edges[1].items);
  }
  gz_free_aligned(narrow->workers);
}

/// The candidates from `first` on, in batches.
typedef struct batches {
  gz_narrow *narrow;
  gz_candidate_list *candidates;
  const graze_world *world;
  const gz_step *step;
  size_t first, size;
} batches;

static graze_status check_triangle_pairs(size_t total) {
  if (total > GRAZE_MAX_STEP_TRIANGLE_PAIRS) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "the contacts have more than %u intersecting triangle pairs in all, which is "
                      "the limit; detail \"any\" does not list them",
                      GRAZE_MAX_STEP_TRIANGLE_PAIRS);
  }
  return GRAZE_OK;
}

static graze_status test_candidate(const batches *work, gz_worker *worker,
                                   gz_candidate *candidate) {
  gz_pair_test test;
  gz_set_pair_test(&test, work->world, work->step, candidate, worker);
  const gz_bodies *bodies = &work->world->bodies;
  test.foreseen = gz_lookahead_holds(&test.before->memory.ahead, bodies, test.a, test.b, test.step);
  bool needs_pieces;
  GZ_TRY(gz_blame_pair(candidate, gz_test_pair(&test, &needs_pieces)));
  GZ_TRY(test.step->swept && !needs_pieces ? gz_look_ahead(&test, bodies) : GRAZE_OK);
  candidate->kind = needs_pieces ? GZ_UNDECIDED : GZ_TESTED;
  return check_triangle_pairs(worker->triangle_pairs);
}

static graze_status test_batch(void *context, size_t batch, int worker) {
  const batches *work = context;
  gz_candidate *all = work->candidates->all.items;
  size_t count = work->candidates->all.count, first = work->first + batch * work->size;
  GZ_TRY(gz_check_interrupt());
  for (size_t i = first; i < first + work->size && i < count; i++) {
    if (i + GZ_FETCH_AHEAD < count) {
      const gz_candidate *later = &all[i + GZ_FETCH_AHEAD];
      gz_fetch(later->a, sizeof(gz_body));
      gz_fetch(later->b, sizeof(gz_body));
      gz_fetch(gz_state_before(later), offsetof(gz_pair_state, approach));
    }
    if (all[i].kind == GZ_TO_TEST) {
      GZ_TRY(test_candidate(work, &work->narrow->workers[worker], &all[i]));
    }
  }
  return GRAZE_OK;
}

static bool is_large(const gz_candidate *candidate) {
  return candidate->kind == GZ_TO_TEST && candidate->a != candidate->b &&
         candidate->a->shape->mesh->triangle_count >= LARGE_BODY &&
         candidate->b->shape->mesh->triangle_count >= LARGE_BODY;
}

/// Large pairs that are too few to share out evenly are split instead, one after another.
static graze_status split_large_pairs(const batches *work) {
  gz_candidate *all = work->candidates->all.items;
  size_t count = work->candidates->all.count;
  int threads = work->narrow->count, large = 0;
  for (size_t i = 0; i < count && large < 2 * threads; i++) {
    large += is_large(&all[i]);
  }
  graze_status status = GRAZE_OK;
  gz_worker *worker = work->narrow->workers;
  worker->threads = threads;
  for (size_t i = 0; large > 0 && large < 2 * threads && status == GRAZE_OK && i < count; i++) {
    status = is_large(&all[i]) ? test_candidate(work, worker, &all[i]) : GRAZE_OK;
  }
  worker->threads = 1;
  return status;
}

graze_status gz_test_candidates(gz_narrow *narrow, gz_candidate_list *candidates,
                                const graze_world *world, const gz_step *step) {
  size_t count = candidates->all.count, threads = (size_t)narrow->count;
  batches work = {narrow, candidates, world, step, .size = 1};
  if (threads > 1 && count > 0) {
    GZ_TRY(split_large_pairs(&work));
    for (double end = gz_seconds() + SOLO_SECONDS; work.first < count && gz_seconds() < end;
         work.first++) {
      GZ_TRY(test_batch(&work, 0, 0));
    }
  }
  size_t left = count - work.first, total = 0;
  work.size = left / (threads * BATCHES_PER_THREAD) + 1;
  GZ_TRY(gz_parallel_for(narrow->count, (left + work.size - 1) / work.size, test_batch, &work));
  for (size_t i = 0; i < threads; i++) {
    total += narrow->workers[i].triangle_pairs;
  }
  return check_triangle_pairs(total);
}

void gz_narrow_finish(gz_narrow *narrow, gz_contact_pool *pool) {
  for (gz_worker *worker = narrow->workers; worker < narrow->workers + narrow->count; worker++) {
    for (size_t i = 0; i < worker->intervals.count; i++) {
      if (worker->intervals.items[i].kind == GZ_REPORTED) {
        gz_contact_recycle(pool, worker->intervals.items[i].contact);
      }
    }
    worker->intervals.count = worker->triangle_pairs = 0;
  }
}
