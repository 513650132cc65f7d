#include "base/cpu.h"
#include "base/pool.h"
#include "world/world.h"

enum {
  /// A pair whose smaller body has this many triangles is worth splitting over threads.
  LARGE_BODY = 1000,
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

static graze_status add_key(graze_world *world, const gz_pair *pair) {
  uint64_t key =
      gz_pair_key(gz_body_at(world, pair->slots[0])->rank, gz_body_at(world, pair->slots[1])->rank);
  return GZ_PUSH(&world->narrow.keys.keys, key);
}

static graze_status add_keys_of_changed(graze_world *world) {
  for (size_t i = 0; i < world->changed.count; i++) {
    uint32_t slot = world->changed.items[i];
    const gz_body *body = gz_body_at(world, slot);
    if (body->flags & GZ_SELF_COLLISION && body->shape) {
      GZ_TRY(GZ_PUSH(&world->narrow.keys.keys, gz_pair_key(body->rank, body->rank)));
    }
    const gz_pair *pair = body->pair_count ? body->record->first_pair : NULL;
    for (; pair; pair = pair->next[gz_side_of(pair, slot)]) {
      if (slot == pair->slots[0] || !(gz_body_at(world, pair->slots[0])->flags & GZ_CHANGED)) {
        GZ_TRY(add_key(world, pair));
      }
    }
  }
  return GRAZE_OK;
}

static graze_status find_keys(graze_world *world, bool every_contact) {
  gz_item_pairs *keys = &world->narrow.keys;
  keys->keys.count = 0;
  GZ_TRY(gz_broad_find(world, keys));
  GZ_TRY(add_keys_of_changed(world));
  for (size_t i = 0; every_contact && i < world->pairs.table.capacity; i++) {
    const gz_pair *pair = world->pairs.table.slots[i].record;
    GZ_TRY(pair && pair->contact ? add_key(world, pair) : GRAZE_OK);
  }
  for (size_t i = 0; i < world->history.staying.count; i++) {
    GZ_TRY(add_key(world, world->history.staying.items[i]));
  }
  return gz_item_pairs_sort(keys);
}

static bool may_meet(const graze_world *world, const gz_body *a, const gz_body *b) {
  const graze_bounds *boxes = world->broad.boxes.items;
  return a == b ? a->flags & GZ_SELF_COLLISION : gz_bounds_overlap(boxes[a->rank], boxes[b->rank]);
}

/// False if nothing about the pair can have changed, and it was not in contact.
static bool arrange(graze_world *world, uint64_t key, gz_meeting *meeting) {
  gz_body *a = gz_body_at(world, world->ranks.items[key >> 32]);
  gz_body *b = gz_body_at(world, world->ranks.items[(uint32_t)key]);
  gz_pair *before =
      a->pair_count && b->pair_count ? gz_pairs_find(&world->pairs, gz_key_of_bodies(a, b)) : NULL;
  graze_contact *contact = before ? before->contact : NULL;
  bool outdated =
      (a->flags | b->flags) & GZ_CHANGED || (contact && contact->detail != world->narrow.detail);
  *meeting = (gz_meeting){.a = a, .b = b, .before = before, .outdated = outdated};
  bool overlap = outdated && may_meet(world, a, b);
  if (overlap || contact) {
    meeting->verdict = gz_judge(&world->rules, a, b, (double)world->narrow.step);
  }
  meeting->tested = overlap && !meeting->verdict.ignored;
  world->stats.grid_pairs += overlap && a != b;
  return meeting->tested || (before && (outdated || contact));
}

static graze_status arrange_meetings(graze_world *world) {
  gz_narrow *narrow = &world->narrow;
  GZ_TRY(GZ_RESERVE(&narrow->meetings, narrow->keys.keys.count));
  for (size_t i = 0; i < narrow->keys.keys.count; i++) {
    narrow->meetings.count +=
        arrange(world, narrow->keys.keys.items[i], &narrow->meetings.items[narrow->meetings.count]);
  }
  return GRAZE_OK;
}

static graze_status arrange_nearnesses(gz_narrow *narrow) {
  gz_meeting *meetings = narrow->meetings.items;
  size_t count = 0;
  for (size_t i = 0; i < narrow->meetings.count; i++) {
    count += meetings[i].tested && meetings[i].verdict.clearance > 0;
  }
  GZ_TRY(GZ_RESERVE(&narrow->nearnesses, count));
  for (size_t i = 0, given = 0; given < count; i++) {
    if (meetings[i].tested && meetings[i].verdict.clearance > 0) {
      meetings[i].nearness = &narrow->nearnesses.items[given++];
    }
  }
  return GRAZE_OK;
}

static void count_tree(graze_world *world, gz_body *body) {
  bool *counted =
      body->flags & GZ_DEFORMS ? &body->record->deforming->counted : &body->shape->counted;
  world->stats.trees_built += !*counted;
  *counted = true;
}

graze_status gz_prepare_tree(graze_world *world, gz_body *body) {
  count_tree(world, body);
  if (gz_tree_is_built(gz_body_tree(body))) {
    return GRAZE_OK;
  }
  double start = gz_seconds();
  graze_status status = gz_tree_ensure_built(gz_body_tree(body));
  world->stats.build_seconds += gz_seconds() - start;
  return status;
}

static graze_status queue_tree(graze_world *world, gz_body *body) {
  count_tree(world, body);
  graze_tree *tree = gz_body_tree(body);
  return gz_tree_is_built(tree) ? GRAZE_OK : GZ_PUSH(&world->narrow.unbuilt.keys, (uintptr_t)tree);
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
  narrow->unbuilt.keys.count = 0;
  for (size_t i = 0; i < narrow->meetings.count; i++) {
    const gz_meeting *meeting = &narrow->meetings.items[i];
    if (meeting->tested) {
      GZ_TRY(queue_tree(world, meeting->a));
      GZ_TRY(queue_tree(world, meeting->b));
      world->stats.pairs_tested++;
      world->stats.pairs_swept += (meeting->a->flags | meeting->b->flags) & GZ_SWEPT &&
                                  meeting->a != meeting->b &&
                                  !(meeting->before && meeting->before->touching);
    }
  }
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

static bool is_large(const gz_meeting *meeting) {
  return meeting->tested && meeting->a != meeting->b &&
         meeting->a->shape->mesh->triangle_count >= LARGE_BODY &&
         meeting->b->shape->mesh->triangle_count >= LARGE_BODY;
}

static graze_status examine_batch(void *context, size_t batch, int worker) {
  const agenda *work = context;
  gz_narrow *narrow = &work->world->narrow;
  size_t first = work->first + batch * work->batch_size;
  GZ_TRY(gz_check_interrupt());
  for (size_t i = first; i < first + work->batch_size && i < narrow->meetings.count; i++) {
    gz_meeting *meeting = &narrow->meetings.items[i];
    if (meeting->tested && !(work->skips_large && is_large(meeting))) {
      GZ_TRY(gz_examine(work->world, &narrow->examiners[worker], meeting));
    }
  }
  return GRAZE_OK;
}

/// Large pairs that are too few to share out evenly are split instead, one after another.
static graze_status split_large_pairs(agenda *work) {
  gz_narrow *narrow = &work->world->narrow;
  int threads = work->world->def.threads, large = 0;
  for (size_t i = 0; i < narrow->meetings.count && large < 2 * threads; i++) {
    large += is_large(&narrow->meetings.items[i]);
  }
  work->skips_large = large > 0 && large < 2 * threads;
  graze_status status = GRAZE_OK;
  narrow->examiners->threads = threads;
  for (size_t i = 0; work->skips_large && status == GRAZE_OK && i < narrow->meetings.count; i++) {
    if (is_large(&narrow->meetings.items[i])) {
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
  for (size_t i = 0; i < world->narrow.meetings.count; i++) {
    gz_meeting *meeting = &world->narrow.meetings.items[i];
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
  GZ_TRY(find_keys(world, every_contact));
  GZ_TRY(arrange_meetings(world));
  GZ_TRY(world->rules.has_clearances && !every_contact ? arrange_nearnesses(narrow) : GRAZE_OK);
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
