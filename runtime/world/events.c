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
  gz_free(history->closest.items);
  gz_item_pairs_free(&history->order);
}

static graze_status add_event(graze_world *world, const gz_meeting *meeting, graze_event event) {
  event.a = gz_id_of(world, meeting->a);
  event.b = gz_id_of(world, meeting->b);
  return GZ_PUSH(&world->history.next_events, event);
}

static graze_status add_contact_events(graze_world *world, const gz_meeting *meeting) {
  graze_contact *before = meeting->before ? meeting->before->contact : NULL;
  graze_contact *now = meeting->outdated ? meeting->contact : before;
  if (!before == !now && !(now && meeting->verdict.stays)) {
    return GRAZE_OK;
  }
  graze_event_type type = !before ? GRAZE_EVENT_ENTER : now ? GRAZE_EVENT_STAY : GRAZE_EVENT_EXIT;
  return add_event(world, meeting, (graze_event){type, .contact = now ? now : before});
}

static bool is_remembered(const gz_meeting *meeting) {
  return meeting->touch != GZ_APART;
}

graze_status gz_events_prepare(graze_world *world) {
  gz_history *history = &world->history;
  size_t count = world->narrow.meetings.count, fresh = 0;
  history->next_events.count = 0;
  for (size_t i = 0; i < count; i++) {
    const gz_meeting *meeting = &world->narrow.meetings.items[i];
    GZ_TRY(add_contact_events(world, meeting));
    fresh += !meeting->before && is_remembered(meeting);
  }
  size_t most_pairs = world->pairs.table.count + fresh;
  GZ_TRY(gz_pairs_reserve(&world->pairs, fresh));
  GZ_TRY(GZ_RESERVE(&history->ended, history->next_events.count));
  GZ_TRY(GZ_RESERVE(&history->staying, world->rules.has_stays ? most_pairs : 0));
  GZ_TRY(GZ_RESERVE(&history->order.keys, most_pairs));
  GZ_TRY(GZ_RESERVE(&history->order.spare, most_pairs));
  return GZ_RESERVE(&history->contacts, most_pairs);
}

static void replace_contact(graze_world *world, gz_pair *pair, gz_meeting *meeting) {
  gz_history *history = &world->history;
  history->contact_roll.total += (size_t) !!meeting->contact - !!pair->contact;
  history->contact_roll.current = false;
  if (pair->contact && !meeting->contact) {
    history->ended.items[history->ended.count++] = pair->contact;
  } else {
    gz_contact_recycle(&world->contact_pool, pair->contact);
  }
  pair->contact = meeting->contact;
  meeting->contact = NULL;
}

/// Gives the pair as it now is, or NULL.
static gz_pair *update_pair(graze_world *world, gz_meeting *meeting) {
  gz_pair *pair = meeting->before;
  if (!meeting->outdated || !(pair || is_remembered(meeting))) {
    return pair;
  }
  pair = pair ? pair : gz_pairs_add(world, meeting->a, meeting->b);
  if (pair->contact || meeting->contact) {
    replace_contact(world, pair, meeting);
  }
  pair->touching = meeting->touch != GZ_APART;
  pair->hint = meeting->hint;
  if (!is_remembered(meeting)) {
    gz_pairs_remove(world, pair);
    return NULL;
  }
  return pair;
}

/// After the step has written `visited` pairs over the start of the list.
static void close_roll(gz_roll *roll, size_t visited) {
  roll->current = visited == roll->total || (roll->current && visited == 0);
}

void gz_events_commit(graze_world *world) {
  gz_history *history = &world->history;
  gz_event_list events = history->events;
  history->events = history->next_events;
  history->next_events = events;
  gz_contacts_recycle(&world->contact_pool, &history->ended);
  history->staying.count = history->contacts.count = 0;
  for (size_t i = 0; i < world->narrow.meetings.count; i++) {
    gz_meeting *meeting = &world->narrow.meetings.items[i];
    gz_pair *pair = update_pair(world, meeting);
    if (pair && pair->contact) {
      history->contacts.items[history->contacts.count++] = pair->contact;
      if (meeting->verdict.stays) {
        history->staying.items[history->staying.count++] = pair;
      }
    }
  }
  close_roll(&history->contact_roll, history->contacts.count);
  world->stats.events += history->events.count;
  world->stats.contacts = history->contact_roll.total;
}

const graze_event *graze_world_events(const graze_world *world, size_t *count) {
  *count = world->history.events.count;
  return world->history.events.items;
}

/// Sorts the keys of all pairs into `order`.
static gz_history *order_pairs(const graze_world *world) {
  gz_history *history = (gz_history *)&world->history;
  size_t count = 0;
  for (size_t i = 0; i < world->pairs.table.capacity; i++) {
    const gz_pair *pair = world->pairs.table.slots[i].record;
    if (pair) {
      history->order.keys.items[count++] = pair->key;
    }
  }
  gz_sort_keys(history->order.keys.items, history->order.spare.items, count);
  history->order.keys.count = count;
  return history;
}

graze_contact *const *graze_world_step_contacts(const graze_world *world, size_t *count) {
  if (!world->history.contact_roll.current) {
    gz_history *history = order_pairs(world);
    history->contacts.count = 0;
    for (size_t i = 0; i < history->order.keys.count; i++) {
      const gz_pair *pair = gz_pairs_find(&world->pairs, history->order.keys.items[i]);
      if (pair->contact) {
        history->contacts.items[history->contacts.count++] = pair->contact;
      }
    }
    history->contact_roll.current = true;
  }
  *count = world->history.contact_roll.total;
  return world->history.contacts.items;
}

const graze_approach *graze_world_closest_approaches(const graze_world *world, size_t *count) {
  *count = world->history.closest.count;
  return world->history.closest.items;
}

const graze_approach *graze_world_step_approaches(const graze_world *world, size_t *count) {
  *count = world->history.approaches.count;
  return world->history.approaches.items;
}
