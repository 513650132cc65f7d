// What a step leaves behind: its events, its pairs, and the closest approaches so far.
#include "base/sort.h"
#include "world/world.h"

void gz_history_free(gz_history *history) {
  for (size_t i = 0; i < history->ended.count; i++) {
    graze_contact_release(history->ended.items[i]);
  }
  gz_free(history->events.items);
  gz_free(history->next_events.items);
  gz_free((void *)history->ended.items);
  gz_free((void *)history->staying.items);
  gz_free((void *)history->contacts.items);
  gz_free(history->approaches.items);
  gz_item_pairs_free(&history->order);
  gz_free(history->closest.items);
  gz_free(history->newly_near.items);
  gz_free(history->breaches.items);
  gz_free(history->clearances.items);
}

static uint64_t key_of(const graze_approach *approach) {
  return gz_pair_key(approach->a.generation, approach->b.generation);
}

graze_approach *gz_find_closest(const gz_history *history, uint64_t key) {
  size_t low = 0, high = history->closest.count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    graze_approach *approach = &history->closest.items[middle];
    if (key_of(approach) == key) {
      return approach;
    }
    if (key_of(approach) < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return NULL;
}

static void merge_newly_near(gz_history *history) {
  graze_approach *all = history->closest.items;
  size_t old = history->closest.count, fresh = history->newly_near.count;
  history->closest.count += fresh;
  while (fresh > 0) {
    const graze_approach *last = &history->newly_near.items[fresh - 1];
    if (old > 0 && key_of(&all[old - 1]) > key_of(last)) {
      old--;
      all[old + fresh] = all[old];
    } else {
      fresh--;
      all[old + fresh] = *last;
    }
  }
}

static void update_closest(gz_history *history, const graze_approach *approach) {
  graze_approach *best = gz_find_closest(history, key_of(approach));
  if (best) {
    double clearance = gz_max(best->clearance, approach->clearance);
    *best = approach->distance < best->distance ? *approach : *best;
    best->clearance = clearance;
  }
}

static void replace_contact(graze_world *world, gz_pair *pair, graze_contact *contact) {
  gz_history *history = &world->history;
  history->contact_roll.total += (size_t) !!contact - !!pair->contact;
  history->contact_roll.current = false;
  if (pair->contact && !contact) {
    history->ended.items[history->ended.count++] = pair->contact;
  } else {
    gz_contact_recycle(&world->contact_pool, pair->contact);
  }
  pair->contact = contact;
}

/// Reads the meeting's part of history->breaches from `breach` on.
static void replace_nearness(gz_history *history, gz_pair *pair, const gz_meeting *meeting,
                             size_t *breach) {
  history->approach_roll.total += (size_t)gz_ends_near(meeting) - !!pair->breached.count;
  history->approach_roll.current = false;
  pair->breached.count = 0;
  if (gz_ends_near(meeting)) {
    for (double distance; (distance = history->breaches.items[(*breach)++]) > 0;) {
      pair->breached.items[pair->breached.count++] = distance;
    }
    pair->approach = meeting->nearness->present;
    pair->distance_hint = meeting->nearness->hint;
  }
}

static void update_pair(graze_world *world, gz_meeting *meeting, size_t *breach) {
  gz_history *history = &world->history;
  if (meeting->nearness && meeting->nearness->closest.distance < INFINITY) {
    update_closest(history, &meeting->nearness->closest);
  }
  if (meeting->fleeting) {
    history->ended.items[history->ended.count++] = meeting->contact;
    meeting->contact = NULL;
  }
  if (!meeting->before && gz_is_remembered(meeting)) {
    meeting->before = gz_pairs_add(world, meeting->a, meeting->b);
  }
  gz_pair *pair = meeting->before;
  if (!pair) {
    return;
  }
  if (pair->contact || meeting->contact) {
    replace_contact(world, pair, meeting->contact);
    meeting->contact = NULL;
  }
  if (pair->breached.count || gz_ends_near(meeting)) {
    replace_nearness(history, pair, meeting, breach);
  }
  pair->touching = meeting->touch != GZ_APART;
  pair->lingering = meeting->lingering;
  pair->trail = meeting->trail;
  pair->vetted_depth = pair->touching ? meeting->verdict.allowed_depth : -1;
}

static void enroll(gz_history *history, const gz_pair *pair) {
  if (pair->contact) {
    history->contacts.items[history->contacts.count++] = pair->contact;
  }
  if (pair->breached.count) {
    history->approaches.items[history->approaches.count++] = pair->approach;
  }
}

/// After the step has written `visited` pairs over the start of the list.
static void close_roll(gz_roll *roll, size_t visited) {
  roll->current = visited == roll->total || (roll->current && visited == 0);
}

// Pairs are dropped last, so that each new one is the spare for which room was made.
static void drop_parted_pairs(graze_world *world) {
  for (size_t i = 0; i < world->narrow.meetings.count; i++) {
    const gz_meeting *meeting = &world->narrow.meetings.items[i];
    if (meeting->before && meeting->outdated && !gz_is_remembered(meeting)) {
      gz_pairs_remove(world, meeting->before);
    }
  }
}

static void fetch_ahead(const gz_narrow *narrow, size_t index) {
  if (index + 2 * GZ_FETCH_AHEAD < narrow->meetings.count) {
    const gz_pair *near = narrow->meetings.items[index + GZ_FETCH_AHEAD].before;
    const gz_pair *far = narrow->meetings.items[index + 2 * GZ_FETCH_AHEAD].before;
    if (near && near->contact) {
      gz_fetch(near->contact, sizeof(graze_contact));
    }
    if (far) {
      gz_fetch(far, offsetof(gz_pair, approach));
    }
  }
}

void gz_history_commit(graze_world *world) {
  gz_history *history = &world->history;
  gz_event_list events = history->events;
  history->events = history->next_events;
  history->next_events = events;
  gz_contacts_recycle(&world->contact_pool, &history->ended);
  history->staying.count = history->contacts.count = history->approaches.count = 0;
  for (size_t i = 0, breach = 0; i < world->narrow.meetings.count; i++) {
    gz_meeting *meeting = &world->narrow.meetings.items[i];
    fetch_ahead(&world->narrow, i);
    if (meeting->outdated) {
      update_pair(world, meeting, &breach);
    }
    if (meeting->before) {
      enroll(history, meeting->before);
    }
    if (meeting->before && meeting->before->contact && meeting->verdict.stays) {
      history->staying.items[history->staying.count++] = meeting->before;
    }
  }
  drop_parted_pairs(world);
  merge_newly_near(history);
  close_roll(&history->contact_roll, history->contacts.count);
  close_roll(&history->approach_roll, history->approaches.count);
  world->stats.events += history->events.count;
  world->stats.contacts = history->contact_roll.total;
}

const graze_event *graze_world_events(const graze_world *world, size_t *count) {
  *count = world->history.events.count;
  return world->history.events.items;
}

/// Writes both rolls afresh, which changes nothing that a caller could have seen.
static void call_rolls(const graze_world *world) {
  gz_history *history = (gz_history *)&world->history;
  uint64_t *keys = history->order.keys.items;
  size_t count = world->pairs.all.count;
  for (size_t i = 0; i < count; i++) {
    keys[i] = world->pairs.all.items[i].pair->key;
  }
  gz_sort_keys(keys, history->order.spare.items, count);
  history->contacts.count = history->approaches.count = 0;
  for (size_t i = 0; i < count; i++) {
    enroll(history, gz_pairs_find(&world->pairs, keys[i]));
  }
  history->contact_roll.current = history->approach_roll.current = true;
}

graze_contact *const *graze_world_step_contacts(const graze_world *world, size_t *count) {
  if (!world->history.contact_roll.current) {
    call_rolls(world);
  }
  *count = world->history.contact_roll.total;
  return world->history.contacts.items;
}

const graze_approach *graze_world_step_approaches(const graze_world *world, size_t *count) {
  if (!world->history.approach_roll.current) {
    call_rolls(world);
  }
  *count = world->history.approach_roll.total;
  return world->history.approaches.items;
}

const graze_approach *graze_world_closest_approaches(const graze_world *world, size_t *count) {
  *count = world->history.closest.count;
  return world->history.closest.items;
}
