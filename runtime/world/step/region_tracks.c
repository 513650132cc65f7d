#include "world/step/region_tracks.h"

#include <stdlib.h>

#include "contact/region_trace.h"
#include "mesh/hash.h"
#include "world/regions.h"

static void destroy_track(gz_region_track *track) {
  if (track) {
    gz_region_history_free(&track->before.history);
    gz_region_history_free(&track->next.history);
    gz_free(track);
  }
}

void gz_region_tracks_free(gz_region_tracks *tracks) {
  for (size_t i = 0; i < tracks->table.capacity; i++) {
    destroy_track(tracks->table.slots[i].record);
  }
  for (size_t i = 0; i < tracks->spare.count; i++) {
    destroy_track(tracks->spare.items[i]);
  }
  gz_free(tracks->table.slots);
  gz_free((void *)tracks->given.items);
  gz_free((void *)tracks->spare.items);
  gz_free(tracks->spans.items);
}

static bool has_key(const void *record, const void *key) {
  return ((const gz_region_track *)record)->key == *(const uint64_t *)key;
}

static graze_status add_track(gz_region_tracks *tracks, uint64_t key, gz_region_track **track) {
  GZ_TRY(gz_table_reserve(&tracks->table, 1));
  GZ_TRY(GZ_RESERVE(&tracks->spare, tracks->table.count + tracks->spare.count + 1));
  *track = tracks->spare.count ? tracks->spare.items[--tracks->spare.count]
                               : gz_alloc_zeroed(1, sizeof **track);
  if (!*track) {
    return gz_out_of_memory();
  }
  (*track)->key = key;
  (*track)->before.until = -INFINITY;
  gz_table_insert(&tracks->table, gz_hash_word(0, key), *track);
  return GRAZE_OK;
}

/// Takes back the last detection's tracks, and drops those that remember nothing.
static void take_back(gz_region_tracks *tracks) {
  while (tracks->given.count > 0) {
    gz_region_track *track = tracks->given.items[--tracks->given.count];
    if (track->before.history.pairs.count == 0) {
      gz_table_remove(&tracks->table, gz_hash_word(0, track->key), track);
      tracks->spare.items[tracks->spare.count++] = track;
    }
  }
}

static bool is_followed(const gz_candidate *candidate, graze_following following) {
  return candidate->kind == GZ_TO_TEST && !candidate->rule.zone &&
         (candidate->rule.by_regions || following > GRAZE_FOLLOW_NAMED ||
          (following == GRAZE_FOLLOW_NAMED &&
           (gz_has_named_regions(candidate->a) || gz_has_named_regions(candidate->b))));
}

/// For a later step. There must be room.
static void copy_standing(gz_region_standing *to, const gz_region_standing *from) {
  assert(to->history.pairs.capacity >= from->history.pairs.count);
  gz_region_history history = to->history;
  history.ended.count = 0;
  history.drift = from->history.drift;
  history.lead = from->history.lead;
  for (history.pairs.count = 0; history.pairs.count < from->history.pairs.count;
       history.pairs.count++) {
    gz_region_state *state = &history.pairs.items[history.pairs.count];
    *state = from->history.pairs.items[history.pairs.count];
    state->span.from = state->span.deepest = -INFINITY;
  }
  *to = *from;
  to->history = history;
}

/// The pairs of regions that a body no longer has are over just before the step, so that none is
/// taken up again.
static graze_status heed_new_sets(gz_region_standing *standing, const gz_candidate *candidate) {
  const gz_body *bodies[2] = {candidate->a, candidate->b};
  for (int side = 0; side < 2; side++) {
    GZ_TRY(gz_ensure_regions(bodies[side]));
    if (standing->serials[side] != bodies[side]->record->regions->serial) {
      standing->serials[side] = bodies[side]->record->regions->serial;
      GZ_TRY(gz_end_region_spans(&standing->history, -8 * GZ_MOMENT));
      standing->history.pairs.count = 0;
    }
  }
  return GRAZE_OK;
}

static graze_status give_track(gz_region_tracks *tracks, gz_candidate *candidate, bool followed) {
  uint64_t key = gz_key_of_bodies(candidate->a, candidate->b);
  gz_region_track *track = gz_table_find(&tracks->table, gz_hash_word(0, key), has_key, &key);
  if (!track && !followed) {
    return GRAZE_OK;
  }
  GZ_TRY(GZ_RESERVE(&tracks->given, tracks->given.count + 1));
  GZ_TRY(track ? GRAZE_OK : add_track(tracks, key, &track));
  candidate->track = tracks->given.items[tracks->given.count++] = track;
  track->interval = GZ_FROM_LAST_STEP;
  track->followed = followed;
  track->steady_until = -INFINITY;
  GZ_TRY(GZ_RESERVE(&track->next.history.pairs, track->before.history.pairs.count));
  copy_standing(&track->next, &track->before);
  return followed ? heed_new_sets(&track->next, candidate) : GRAZE_OK;
}

graze_status gz_give_region_tracks(gz_region_tracks *tracks, gz_candidate_list *candidates,
                                   const graze_world *world, const gz_step *step) {
  take_back(tracks);
  bool any = tracks->table.count > 0 || world->rules.has_region_rules ||
             (world->bodies.has_self_collision && world->rules.all.count > 0) ||
             step->following > (world->region_sets ? GRAZE_FOLLOW_RULES : GRAZE_FOLLOW_NAMED);
  for (size_t i = 0; any && i < candidates->all.count; i++) {
    gz_candidate *candidate = &candidates->all.items[i];
    bool followed = is_followed(candidate, step->following);
    GZ_TRY(followed || (candidate->pair && candidate->kind != GZ_UNCHANGED)
               ? give_track(tracks, candidate, followed)
               : GRAZE_OK);
  }
  return GRAZE_OK;
}

static graze_status add_span(gz_region_span_list *spans, graze_region_span pair,
                             const gz_region_span *span, const gz_step *step) {
  pair.region_a = (uint32_t)(span->overlap.key >> 32);
  pair.region_b = (uint32_t)span->overlap.key;
  pair.begins = span->from > -INFINITY;
  pair.ends = span->to < INFINITY;
  pair.deepens = span->deepest > -INFINITY;
  pair.from = pair.begins ? gz_step_time(step, pair.timed ? span->from : 1) : 0;
  pair.to = pair.ends ? gz_max(gz_step_time(step, pair.timed ? span->to : 1), 0) : 0;
  pair.depth = span->depth;
  pair.deepest_time = pair.deepens ? gz_step_time(step, span->deepest) : 0;
  pair.point = span->overlap.point;
  pair.a_enters = span->overlap.a_enters;
  return pair.begins || pair.ends || pair.deepens ? GZ_PUSH(spans, pair) : GRAZE_OK;
}

/// Of those that a jump begins, the deepest comes first.
static int compare_spans(const void *first, const void *second) {
  const graze_region_span *x = first, *y = second;
  double keys[][2] = {{x->begins, y->begins},
                      {x->from, y->from},
                      {y->timed ? 0 : y->depth, x->timed ? 0 : x->depth},
                      {x->region_a, y->region_a},
                      {x->region_b, y->region_b},
                      {y->ends, x->ends}};
  for (size_t i = 0; i < GZ_COUNT_OF(keys); i++) {
    if (keys[i][0] != keys[i][1]) {
      return keys[i][0] < keys[i][1] ? -1 : 1;
    }
  }
  return 0;
}

static graze_status list_spans(gz_region_span_list *spans, const gz_candidate *candidate,
                               const graze_world *world, const gz_step *step) {
  gz_region_track *track = candidate->track;
  gz_region_history *history = &track->next.history;
  if (step->following != GRAZE_FOLLOW_MAXIMA) {
    GZ_TRY(track->followed ? gz_end_stale_spans(track, &candidate->result, NULL)
                           : gz_end_region_spans(history, 0));
    history->pairs.count *= track->followed && gz_open_contact(&candidate->result);
  }
  GZ_TRY(GZ_RESERVE(&track->before.history.pairs, history->pairs.count));
  graze_region_span pair = {gz_id_of(&world->bodies, candidate->a),
                            gz_id_of(&world->bodies, candidate->b),
                            .timed = candidate->result.timed};
  size_t first = spans->count;
  for (size_t i = 0; i < history->ended.count; i++) {
    GZ_TRY(add_span(spans, pair, &history->ended.items[i], step));
  }
  for (size_t i = 0; i < history->pairs.count; i++) {
    const gz_region_state *state = &history->pairs.items[i];
    GZ_TRY(state->reported ? add_span(spans, pair, &state->span, step) : GRAZE_OK);
  }
  if (spans->count > first + 1) {
    qsort(&spans->items[first], spans->count - first, sizeof *spans->items, compare_spans);
  }
  return GRAZE_OK;
}

graze_status gz_list_region_spans(gz_region_tracks *tracks, const gz_candidate_list *candidates,
                                  const graze_world *world, const gz_step *step) {
  tracks->spans.count = 0;
  for (size_t i = 0; tracks->given.count > 0 && i < candidates->all.count; i++) {
    const gz_candidate *candidate = &candidates->all.items[i];
    GZ_TRY(candidate->track ? list_spans(&tracks->spans, candidate, world, step) : GRAZE_OK);
  }
  return GRAZE_OK;
}

void gz_commit_region_tracks(gz_region_tracks *tracks, graze_world *world) {
  gz_region_span_list spans = world->history.region_spans;
  world->history.region_spans = tracks->spans;
  tracks->spans = spans;
  for (size_t i = 0; i < tracks->given.count; i++) {
    copy_standing(&tracks->given.items[i]->before, &tracks->given.items[i]->next);
  }
  take_back(tracks);
}
