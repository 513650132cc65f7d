#include "world/step/narrow_phase.h"

#include "base/pool.h"
#include "world/step/ends.h"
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

/// Whether it is swept, and was in a contact that nothing can allow.
static bool is_plain_contact(const gz_pair_test *test) {
  const gz_pair_rule *rule = &test->rule;
  return test->before->contact && (test->a->flags | test->b->flags) & GZ_CARRIED && !test->track &&
         !rule->allows && !rule->by_regions && !rule->changes && !rule->zone;
}

static graze_status test_candidate(const batches *work, gz_worker *worker,
                                   gz_candidate *candidate) {
  gz_pair_test test;
  gz_set_pair_test(&test, work->world, work->step, candidate, worker);
  const gz_bodies *bodies = &work->world->bodies;
  test.foreseen = gz_lookahead_holds(&test.before->memory.ahead, bodies, test.a, test.b, test.step);
  // A reported contact is listed at each step anyway, and this proof costs less than looking ahead.
  bool plainly_lasts = false;
  GZ_TRY(!test.foreseen && is_plain_contact(&test) ? gz_point_stays_inside(&test, &plainly_lasts)
                                                   : GRAZE_OK);
  test.foreseen |= plainly_lasts;
  bool needs_pieces;
  GZ_TRY(gz_blame_pair(candidate, gz_test_pair(&test, &needs_pieces)));
  GZ_TRY(test.step->swept && !needs_pieces && !plainly_lasts ? gz_look_ahead(&test, bodies)
                                                             : GRAZE_OK);
  candidate->kind = needs_pieces ? GZ_UNDECIDED : GZ_TESTED;
  return check_triangle_pairs(worker->triangle_pairs);
}

/// Each fetch needs what the one before brought: a body, its frame, and its parent's link.
static void fetch_ahead(const gz_candidate *candidates) {
  const gz_candidate *far = &candidates[GZ_FETCH_AHEAD], *middle = &candidates[GZ_FETCH_AHEAD / 2],
                     *near = &candidates[1];
  gz_fetch(far + 1, sizeof *far);
  gz_fetch(gz_state_before(far), offsetof(gz_pair_state, approach));
  for (int side = 0; side < 2; side++) {
    gz_fetch(side ? far->b : far->a, sizeof(gz_body));
    const gz_body *body = side ? middle->b : middle->a;
    if (body->flags & (GZ_CARRIED | GZ_HAS_PARENT)) {
      gz_fetch_frame(body, GZ_PLACEMENT);
      __builtin_prefetch(&body->frame->link);
    }
    body = side ? near->b : near->a;
    __builtin_prefetch(body->flags & GZ_CARRIED ? body->frame->link.parent : NULL);
  }
  const graze_contact *last = gz_state_before(middle)->contact;
  if (last && middle->a->flags & GZ_CARRIED) {
    gz_fetch(last, sizeof *last + GZ_LEAST_ROOM);
  }
}

static graze_status test_batch(void *context, size_t batch, int worker) {
  const batches *work = context;
  gz_candidate *all = work->candidates->all.items;
  size_t count = work->candidates->all.count, first = work->first + batch * work->size;
  GZ_TRY(gz_check_interrupt());
  for (size_t i = first; i < first + work->size && i < count; i++) {
    if (i + GZ_FETCH_AHEAD < count) {
      fetch_ahead(&all[i]);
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
