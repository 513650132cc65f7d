#include "world/step/commit.h"

#include "world/step/events.h"

/// Whether some interval lasts to the step's end, so that the next step must know of the pair.
static bool is_remembered(const gz_pair_result *result) {
  const gz_pair_interval *intervals = gz_intervals_of(result);
  bool lasts = false;
  for (uint32_t i = 0; i < result->count; i++) {
    lasts |= intervals[i].to == INFINITY;
  }
  return lasts;
}

static graze_status list_events(gz_pending *pending, const gz_bodies *bodies,
                                const gz_candidate *candidate, const gz_step *step) {
  graze_body_id a = gz_id_of(bodies, candidate->a), b = gz_id_of(bodies, candidate->b);
  const gz_pair_state *before = gz_state_before(candidate);
  const gz_pair_result *result = &candidate->result;
  if (candidate->kind == GZ_UNCHANGED) {
    graze_event stay = {GRAZE_EVENT_STAY, a, b, .contact = before->contact};
    return candidate->rule.stays ? GZ_PUSH(&pending->events, stay) : GRAZE_OK;
  }
  const gz_nearness *nearness = result->nearness;
  double closest = nearness ? nearness->closest.distance : INFINITY;
  if (closest < INFINITY && nearness->record == INFINITY) {
    GZ_TRY(GZ_PUSH(&pending->newly_near, nearness->closest));
  }
  gz_event_source source = {a,
                            b,
                            before,
                            gz_intervals_of(result),
                            result->count,
                            closest,
                            result->timed,
                            candidate->rule.stays};
  if (candidate->rule.zone || before->zone) {
    bool b_is_zone = before->zone ? before->b_is_zone : candidate->b->record->zone != NULL;
    return gz_append_zone_events(&source, b_is_zone, step, &pending->events);
  }
  GZ_TRY(gz_append_allowed_events(&source, step, &pending->allowed_events));
  return gz_append_events(&source, step, &pending->events);
}

static graze_status reserve_lists(const gz_pending *pending, graze_world *world,
                                  size_t most_pairs) {
  gz_history *history = &world->history;
  // An exit at the step's very end has a contact of its own, beside that of the step before.
  GZ_TRY(GZ_RESERVE(&history->ended, 2 * pending->events.count));
  GZ_TRY(GZ_RESERVE(&history->staying, world->rules.has_stays ? most_pairs : 0));
  GZ_TRY(GZ_RESERVE(&history->order.keys, most_pairs));
  GZ_TRY(GZ_RESERVE(&history->order.spare, most_pairs));
  GZ_TRY(GZ_RESERVE(&history->contacts, most_pairs));
  GZ_TRY(GZ_RESERVE(&history->approaches, world->rules.has_clearances ? most_pairs : 0));
  return GZ_RESERVE(&history->closest, history->closest.count + pending->newly_near.count);
}

graze_status gz_prepare_commit(gz_pending *pending, const gz_candidate_list *candidates,
                               graze_world *world, const gz_step *step) {
  size_t fresh = 0;
  pending->events.count = pending->allowed_events.count = pending->newly_near.count = 0;
  for (size_t i = 0; i < candidates->all.count; i++) {
    const gz_candidate *candidate = &candidates->all.items[i];
    if (i + 2 * GZ_FETCH_AHEAD < candidates->all.count) {
      const gz_pair *near = candidate[GZ_FETCH_AHEAD].pair;
      gz_fetch(&candidate[2 * GZ_FETCH_AHEAD], sizeof *candidate);
      __builtin_prefetch(near ? &near->state : NULL);
      __builtin_prefetch(&candidate[GZ_FETCH_AHEAD].b->generation);
    }
    if (candidate->pair || candidate->result.count > 0 || candidate->result.nearness) {
      GZ_TRY(list_events(pending, &world->bodies, candidate, step));
      fresh += !candidate->pair && is_remembered(&candidate->result);
    }
  }
  GZ_TRY(gz_pairs_reserve(&world->pairs, fresh));
  // The commit takes the spare pairs in this same order.
  for (size_t i = 0, spare = world->pairs.spare.count;
       world->rules.has_clearances && i < candidates->all.count; i++) {
    const gz_candidate *candidate = &candidates->all.items[i];
    if (is_remembered(&candidate->result)) {
      gz_pair *pair = candidate->pair ? candidate->pair : world->pairs.spare.items[--spare];
      GZ_TRY(GZ_RESERVE(&pair->state.breached,
                        candidate->result.nearness ? candidate->result.count : 0));
    }
  }
  return reserve_lists(pending, world, world->pairs.table.count + fresh);
}

static void merge_newly_near(gz_approach_list *closest, const gz_approach_list *newly_near) {
  graze_approach *all = closest->items;
  size_t old = closest->count, fresh = newly_near->count;
  closest->count += fresh;
  while (fresh > 0) {
    const graze_approach *last = &newly_near->items[fresh - 1];
    if (old > 0 && gz_approach_key(&all[old - 1]) > gz_approach_key(last)) {
      old--;
      all[old + fresh] = all[old];
    } else {
      fresh--;
      all[old + fresh] = *last;
    }
  }
}

static void update_closest(gz_history *history, const graze_approach *approach) {
  graze_approach *best = gz_find_closest(history, gz_approach_key(approach));
  double clearance = gz_max(best->clearance, approach->clearance);
  *best = approach->distance < best->distance ? *approach : *best;
  best->clearance = clearance;
}

/// Keeps the contact of an exit until the next step, for its event. NULL is allowed.
static void end_contact(gz_history *history, graze_contact *contact) {
  if (contact) {
    assert(history->ended.count < history->ended.capacity);
    history->ended.items[history->ended.count++] = contact;
  }
}

/// Takes the contacts out of the intervals.
static void update_state(graze_world *world, gz_pair_state *state, const gz_pair_result *result) {
  gz_history *history = &world->history;
  graze_contact *old = state->contact;
  bool had_contact = old, was_near = state->breached.count > 0;
  state->contact = NULL;
  state->touching = false;
  state->zone = GRAZE_ZONE_OUTSIDE;
  state->breached.count = 0;
  gz_pair_interval *intervals = gz_intervals_of(result);
  for (gz_pair_interval *each = intervals; each < intervals + result->count; each++) {
    bool lasts = each->to == INFINITY;
    state->touching |= lasts && each->kind != GZ_NEAR;
    state->zone = lasts ? (uint8_t)gz_zone_state_of(each->kind) : state->zone;
    if (each->kind == GZ_NEAR && lasts) {
      assert(state->breached.count < state->breached.capacity);
      state->breached.items[state->breached.count++] = each->clearance;
    } else if (each->kind == GZ_REPORTED) {
      if (lasts && each->from == -INFINITY) {
        gz_contact_recycle(&world->contact_pool, old);
        old = NULL;
      }
      state->contact = lasts ? each->contact : state->contact;
      end_contact(history, lasts ? NULL : each->contact);
      each->contact = NULL;
    }
  }
  end_contact(history, old);
  state->memory = result->memory;
  state->memory.lingering &= state->touching;
  if (had_contact || state->contact) {
    history->contact_cache.total += (size_t) !!state->contact - had_contact;
    history->contact_cache.current = false;
  }
  if (was_near || state->breached.count) {
    history->approach_cache.total += (size_t) !!state->breached.count - was_near;
    history->approach_cache.current = false;
  }
  if (state->breached.count) {
    state->approach = result->nearness->present;
    state->distance_hint = result->nearness->hint;
  }
}

static void commit_candidate(graze_world *world, gz_candidate *candidate) {
  gz_history *history = &world->history;
  const gz_pair_result *result = &candidate->result;
  if (result->nearness && result->nearness->closest.distance < INFINITY &&
      result->nearness->record < INFINITY) {
    update_closest(history, &result->nearness->closest);
  }
  if (!candidate->pair && is_remembered(result)) {
    candidate->pair = gz_pairs_add(&world->pairs, &world->bodies, candidate->a, candidate->b);
    candidate->pair->state.b_is_zone = candidate->rule.zone && candidate->b->record->zone;
  }
  gz_pair *pair = candidate->pair;
  if (candidate->kind != GZ_UNCHANGED && (pair || result->count > 0)) {
    update_state(world, pair ? &pair->state : &(gz_pair_state){0}, result);
  }
  if (pair) {
    gz_history_list(history, &pair->state);
  }
  if (pair && pair->state.contact && candidate->rule.stays) {
    history->staying.items[history->staying.count++] = pair;
  }
}

static void fetch_ahead(const gz_candidate *candidates) {
  const gz_pair *near = candidates[GZ_FETCH_AHEAD].pair, *far = candidates[2 * GZ_FETCH_AHEAD].pair;
  if (near && near->state.contact) {
    gz_fetch(near->state.contact, sizeof(graze_contact));
  }
  if (far) {
    gz_fetch(far, offsetof(gz_pair, state.approach));
  }
}

/// After the step has written `visited` pairs over the start of the list.
static void close_cache(gz_cached_list *cache, size_t visited) {
  cache->current = visited == cache->total || (cache->current && visited == 0);
}

void gz_commit(gz_pending *pending, gz_candidate_list *candidates, graze_world *world) {
  gz_history *history = &world->history;
  gz_event_list events = history->events;
  history->events = pending->events;
  pending->events = events;
  events = history->allowed_events;
  history->allowed_events = pending->allowed_events;
  pending->allowed_events = events;
  gz_contacts_recycle(&world->contact_pool, &history->ended);
  history->staying.count = history->contacts.count = history->approaches.count = 0;
  gz_candidate *all = candidates->all.items;
  size_t count = candidates->all.count;
  for (size_t i = 0; i < count; i++) {
    if (i + 2 * GZ_FETCH_AHEAD < count) {
      fetch_ahead(&all[i]);
    }
    commit_candidate(world, &all[i]);
  }
  // Pairs are dropped last, so that each new one is the spare for which room was made.
  for (size_t i = 0; i < count; i++) {
    if (all[i].pair && all[i].kind != GZ_UNCHANGED && !is_remembered(&all[i].result)) {
      gz_pairs_remove(&world->pairs, &world->bodies, all[i].pair);
    }
  }
  merge_newly_near(&history->closest, &pending->newly_near);
  close_cache(&history->contact_cache, history->contacts.count);
  close_cache(&history->approach_cache, history->approaches.count);
  world->step_index++;
  world->stats.steps++;
  world->stats.events += history->events.count;
  world->stats.contacts = history->contact_cache.total;
}

void gz_start_round(graze_world *world, gz_broad *broad) {
  gz_bodies *bodies = &world->bodies;
  bodies->changed.count = 0;
  if (++bodies->round == 0) {
    for (size_t i = 0; i < bodies->slots.count; i++) {
      bodies->slots.items[i].changed_in = 0;
    }
    bodies->round = 1;
  }
  if (gz_broad_tidy(broad, bodies, world->step_index)) {
    gz_pairs_renumber(&world->pairs, bodies);
  }
  gz_forget_removed(bodies, world->step_index - 2); // events may name a body for two steps
}
