// The events of a step, from its meetings and from how the last step left their pairs.
#include "world/world.h"

static graze_status add_event(graze_world *world, const gz_meeting *meeting, graze_event event) {
  event.a = gz_id_of(world, meeting->a);
  event.b = gz_id_of(world, meeting->b);
  return GZ_PUSH(&world->history.next_events, event);
}

static graze_status add_contact_events(graze_world *world, const gz_meeting *meeting) {
  graze_contact *before = meeting->before ? meeting->before->contact : NULL;
  graze_contact *now = meeting->outdated ? meeting->contact : before;
  if (now && !before) {
    graze_event enter = {GRAZE_EVENT_ENTER, .contact = now, .has_impact = meeting->has_impact};
    enter.impact_time = meeting->has_impact ? gz_time_within_step(world, meeting->impact) : 0;
    GZ_TRY(add_event(world, meeting, enter));
  } else if (now && meeting->verdict.stays) {
    GZ_TRY(add_event(world, meeting, (graze_event){GRAZE_EVENT_STAY, .contact = now}));
  }
  if (meeting->fleeting || (before && !now)) {
    return add_event(world, meeting,
                     (graze_event){GRAZE_EVENT_EXIT, .contact = now ? now : before});
  }
  return GRAZE_OK;
}

/// Leaves in history->clearances those that the pair was within at some time in this step.
static graze_status add_near_events(graze_world *world, const gz_meeting *meeting) {
  gz_distance_list *clearances = &world->history.clearances;
  clearances->count = 0;
  double closest = meeting->nearness ? meeting->nearness->closest.distance : INFINITY;
  if (closest == INFINITY) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_list_clearances(&world->rules, meeting->a, meeting->b, clearances));
  while (clearances->count > 0 && clearances->items[clearances->count - 1] <= closest) {
    clearances->count--;
  }
  for (size_t i = 0; i < clearances->count; i++) {
    graze_event near = {GRAZE_EVENT_NEAR, .clearance = clearances->items[i], .distance = closest};
    GZ_TRY(gz_has_breached(meeting->before, near.clearance) ? GRAZE_OK
                                                            : add_event(world, meeting, near));
  }
  return GRAZE_OK;
}

static double last_of(const double *distances, size_t count) {
  return count > 0 ? distances[count - 1] : INFINITY;
}

/// Goes through the old and the new breaches together, least first.
static graze_status add_clear_events(graze_world *world, const gz_meeting *meeting) {
  const gz_distance_list *met = &world->history.clearances;
  gz_distance_list old = meeting->before ? meeting->before->breached : (gz_distance_list){0};
  double present = meeting->nearness ? meeting->nearness->present.distance : INFINITY;
  for (size_t left = met->count; left + old.count > 0;) {
    double least = gz_min(last_of(met->items, left), last_of(old.items, old.count));
    bool is_met = last_of(met->items, left) == least;
    left -= is_met;
    old.count -= last_of(old.items, old.count) == least;
    if (!is_met || present >= least) {
      GZ_TRY(add_event(world, meeting, (graze_event){GRAZE_EVENT_CLEAR, .clearance = least}));
    }
  }
  return GRAZE_OK;
}

/// Notes what the commit needs of a meeting that came near. `pair` is what will remember it.
static graze_status note_nearness(gz_history *history, const gz_meeting *meeting, gz_pair *pair) {
  const gz_nearness *nearness = meeting->nearness;
  if (!gz_find_closest(history, gz_key_of_bodies(meeting->a, meeting->b))) {
    GZ_TRY(GZ_PUSH(&history->newly_near, nearness->closest));
  }
  if (!gz_ends_near(meeting)) {
    return GRAZE_OK;
  }
  const gz_distance_list *met = &history->clearances;
  for (size_t i = 0; i < met->count && met->items[i] > nearness->present.distance; i++) {
    GZ_TRY(GZ_PUSH(&history->breaches, met->items[i]));
  }
  GZ_TRY(GZ_RESERVE(&pair->breached, met->count));
  return GZ_PUSH(&history->breaches, 0);
}

/// `unused` counts the spare pairs that no earlier meeting will take.
static graze_status add_events(graze_world *world, const gz_meeting *meeting, size_t *unused) {
  gz_pair *pair = meeting->before;
  if (!pair && gz_is_remembered(meeting)) {
    pair = world->pairs.spare.items[--*unused];
  }
  if (!meeting->outdated || !world->rules.has_clearances) {
    return add_contact_events(world, meeting);
  }
  GZ_TRY(add_near_events(world, meeting));
  GZ_TRY(add_contact_events(world, meeting));
  GZ_TRY(add_clear_events(world, meeting));
  return world->history.clearances.count ? note_nearness(&world->history, meeting, pair) : GRAZE_OK;
}

static graze_status reserve_lists(graze_world *world, size_t most_pairs) {
  gz_history *history = &world->history;
  GZ_TRY(GZ_RESERVE(&history->ended, history->next_events.count));
  GZ_TRY(GZ_RESERVE(&history->staying, world->rules.has_stays ? most_pairs : 0));
  GZ_TRY(GZ_RESERVE(&history->order.keys, most_pairs));
  GZ_TRY(GZ_RESERVE(&history->order.spare, most_pairs));
  GZ_TRY(GZ_RESERVE(&history->contacts, most_pairs));
  GZ_TRY(GZ_RESERVE(&history->approaches, world->rules.has_clearances ? most_pairs : 0));
  return GZ_RESERVE(&history->closest, history->closest.count + history->newly_near.count);
}

graze_status gz_events_prepare(graze_world *world) {
  gz_history *history = &world->history;
  const gz_meeting *meetings = world->narrow.meetings.items;
  size_t count = world->narrow.meetings.count, fresh = 0;
  for (size_t i = 0; i < count; i++) {
    fresh += !meetings[i].before && gz_is_remembered(&meetings[i]);
  }
  GZ_TRY(gz_pairs_reserve(&world->pairs, fresh));
  history->next_events.count = history->breaches.count = history->newly_near.count = 0;
  for (size_t i = 0, unused = world->pairs.spare.count; i < count; i++) {
    GZ_TRY(add_events(world, &meetings[i], &unused));
  }
  return reserve_lists(world, world->pairs.table.count + fresh);
}
