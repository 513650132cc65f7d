#include "base/cpu.h"
#include "base/pool.h"
#include "world/world.h"

enum {
  BATCHES_PER_THREAD = 128,
};

/// Work that is over sooner than this is over before another thread could help.
static const double SOLO_SECONDS = 20e-6;

graze_status gz_narrow_init(gz_narrow *narrow, int threads) {
  narrow->walkers = gz_alloc_aligned((size_t)threads, sizeof(gz_walker));
  for (int i = 0; narrow->walkers && i < threads; i++) {
    narrow->walkers[i] = (gz_walker){0};
  }
  narrow->examiners =
      narrow->walkers ? gz_alloc_aligned((size_t)threads, sizeof(gz_examiner)) : NULL;
  if (!narrow->examiners) {
    return gz_out_of_memory();
  }
  for (int i = 0; i < threads; i++) {
    narrow->examiners[i] =
        (gz_examiner){.walker = &narrow->walkers[i], .index = (uint16_t)i, .threads = 1};
  }
  return GRAZE_OK;
}

void gz_narrow_free(gz_narrow *narrow, int threads) {
  for (int i = 0; narrow->walkers && i < threads; i++) {
    gz_walker_free(&narrow->walkers[i]);
  }
  for (int i = 0; narrow->examiners && i < threads; i++) {
    gz_scratch_free(&narrow->examiners[i].scratch);
    gz_sweeper_free(&narrow->examiners[i].sweeper);
    gz_free(narrow->examiners[i].clearances.items);
  }
  gz_free(narrow->nearnesses.items);
  gz_free_aligned(narrow->walkers);
  gz_free_aligned(narrow->examiners);
  gz_item_pairs_free(&narrow->keys);
  gz_free(narrow->meetings.items);
  gz_item_pairs_free(&narrow->unbuilt);
}

graze_status gz_prepare_tree(graze_world *world, gz_body *body) {
  gz_count_tree(world, body);
  if (gz_tree_is_built(gz_body_tree(body))) {
    return GRAZE_OK;
  }
  double start = gz_seconds();
  graze_status status = gz_tree_ensure_built(gz_body_tree(body));
  world->stats.build_seconds += gz_seconds() - start;
  return status;
}

static graze_status build_tree(void *keys, size_t index, int worker) {
  (void)worker;
  graze_tree *tree;
  uintptr_t address = (uintptr_t)((const uint64_t *)keys)[index];
  memcpy((void *)&tree, &address, sizeof address);
  return gz_tree_ensure_built(tree);
}

static graze_status build_trees(graze_world *world) {
  gz_narrow *narrow = &world->narrow;
  GZ_TRY(gz_item_pairs_sort(&narrow->unbuilt));
  return gz_parallel_for(world->def.threads, narrow->unbuilt.keys.count, build_tree,
                         narrow->unbuilt.keys.items);
}

/// The meetings from `first` on, in batches. With `skips_large`, those are done already.
typedef struct agenda {
  graze_world *world;
  size_t first, batch_size;
  bool skips_large;
} agenda;

static void fetch_ahead(const gz_narrow *narrow, size_t index) {
  if (index + GZ_FETCH_AHEAD < narrow->meetings.count) {
    const gz_meeting *meeting = &narrow->meetings.items[index + GZ_FETCH_AHEAD];
    gz_fetch(meeting->a, sizeof(gz_body));
    gz_fetch(meeting->b, sizeof(gz_body));
    if (meeting->before) {
      gz_fetch(meeting->before, offsetof(gz_pair, approach));
    }
  }
}

static graze_status check_hit_total(size_t total) {
  if (total > GRAZE_MAX_STEP_TRIANGLE_PAIRS) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "the contacts have more than %u intersecting triangle pairs in all, which is "
                      "the limit; detail \"any\" does not list them",
                      GRAZE_MAX_STEP_TRIANGLE_PAIRS);
  }
  return GRAZE_OK;
}

static graze_status examine_batch(void *context, size_t batch, int worker) {
  const agenda *work = context;
  gz_narrow *narrow = &work->world->narrow;
  size_t first = work->first + batch * work->batch_size;
  GZ_TRY(gz_check_interrupt());
  for (size_t i = first; i < first + work->batch_size && i < narrow->meetings.count; i++) {
    gz_meeting *meeting = &narrow->meetings.items[i];
    fetch_ahead(narrow, i);
    if (meeting->tested && !(work->skips_large && meeting->large)) {
      GZ_TRY(gz_examine(work->world, &narrow->examiners[worker], meeting));
      GZ_TRY(check_hit_total(narrow->walkers[worker].hits.count));
    }
  }
  return GRAZE_OK;
}

/// Large pairs that are too few to share out evenly are split instead, one after another.
static graze_status split_large_pairs(agenda *work) {
  gz_narrow *narrow = &work->world->narrow;
  int threads = work->world->def.threads, large = 0;
  for (size_t i = 0; i < narrow->meetings.count && large < 2 * threads; i++) {
    large += narrow->meetings.items[i].large;
  }
  work->skips_large = large > 0 && large < 2 * threads;
  graze_status status = GRAZE_OK;
  narrow->examiners->threads = threads;
  for (size_t i = 0; work->skips_large && status == GRAZE_OK && i < narrow->meetings.count; i++) {
    if (narrow->meetings.items[i].large) {
      status = gz_examine(work->world, narrow->examiners, &narrow->meetings.items[i]);
    }
  }
  narrow->examiners->threads = 1;
  return status;
}

static graze_status examine_meetings(graze_world *world) {
  int threads = world->def.threads;
  size_t count = world->narrow.meetings.count;
  agenda work = {world, .batch_size = 1};
  if (threads > 1) {
    GZ_TRY(split_large_pairs(&work));
    for (double end = gz_seconds() + SOLO_SECONDS; work.first < count && gz_seconds() < end;
         work.first++) {
      GZ_TRY(examine_batch(&work, 0, 0));
    }
  }
  size_t left = count - work.first;
  work.batch_size = left / ((size_t)threads * BATCHES_PER_THREAD) + 1;
  return gz_parallel_for(threads, (left + work.batch_size - 1) / work.batch_size, examine_batch,
                         &work);
}

static graze_status record_contacts(graze_world *world) {
  size_t total = 0;
  for (int i = 0; i < world->def.threads; i++) {
    total += world->narrow.walkers[i].hits.count;
  }
  GZ_TRY(check_hit_total(total));
  for (size_t i = 0; i < world->narrow.meetings.count; i++) {
    gz_meeting *meeting = &world->narrow.meetings.items[i];
    fetch_ahead(&world->narrow, i);
    double allowed = meeting->verdict.allowed_depth;
    if (allowed > 0 && (meeting->touch != GZ_APART || meeting->has_impact) &&
        !(meeting->before && meeting->before->vetted_depth == allowed)) {
      GZ_TRY(gz_vet_allowance(world, meeting->a, meeting->b, allowed));
    }
    GZ_TRY(meeting->touch == GZ_LOUD || meeting->fleeting ? gz_record_contact(world, meeting)
                                                          : GRAZE_OK);
  }
  return GRAZE_OK;
}

graze_status gz_narrow_run(graze_world *world, int64_t step, graze_detail detail,
                           bool every_contact) {
  gz_narrow *narrow = &world->narrow;
  narrow->step = step;
  narrow->detail = detail;
  double clock = gz_seconds();
  GZ_TRY(gz_arrange_meetings(world, every_contact));
  gz_charge(&world->stats.grid_seconds, &clock);
  GZ_TRY(build_trees(world));
  gz_charge(&world->stats.build_seconds, &clock);
  GZ_TRY(examine_meetings(world));
  GZ_TRY(record_contacts(world));
  gz_charge(&world->stats.query_seconds, &clock);
  return GRAZE_OK;
}

void gz_narrow_finish(graze_world *world) {
  gz_narrow *narrow = &world->narrow;
  for (size_t i = 0; i < narrow->meetings.count; i++) {
    gz_contact_recycle(&world->contact_pool, narrow->meetings.items[i].contact);
  }
  narrow->meetings.count = 0;
  for (int i = 0; i < world->def.threads; i++) {
    narrow->walkers[i].hits.count = 0;
  }
}
