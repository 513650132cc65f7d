#include "world/step/events.h"

static graze_status add(const gz_event_source *pair, const gz_step *step, double fraction,
                        graze_event event, gz_event_list *events) {
  event.a = pair->a;
  event.b = pair->b;
  event.timed = pair->timed && event.type != GRAZE_EVENT_STAY;
  event.time = gz_step_time(step, event.timed ? fraction : 1);
  event.has_impact = event.timed && event.type == GRAZE_EVENT_ENTER;
  event.impact_time = event.has_impact ? event.time : 0;
  return GZ_PUSH(events, event);
}

/// Whether something that held at the last step has an interval in this one.
static bool goes_on(const gz_event_source *pair, gz_interval_kind kind, double clearance) {
  for (const gz_pair_interval *each = pair->intervals; each < pair->intervals + pair->count;
       each++) {
    if (each->kind == kind && each->from == -INFINITY &&
        (kind != GZ_NEAR || each->clearance == clearance)) {
      return true;
    }
  }
  return false;
}

// An allowed contact has no event. It gives an enter once the pair test turns it into a reported
// one: see allowance.c.
static graze_status add_interval(const gz_event_source *pair, const gz_step *step,
                                 const gz_pair_interval *interval, gz_event_list *events) {
  if (interval->kind == GZ_ALLOWED) {
    return GRAZE_OK;
  }
  graze_event begin, end;
  if (interval->kind == GZ_NEAR) {
    begin = (graze_event){GRAZE_EVENT_NEAR, .clearance = interval->clearance,
                          .distance = pair->closest};
    end = (graze_event){GRAZE_EVENT_CLEAR, .clearance = interval->clearance};
  } else {
    graze_contact *contact = interval->contact ? interval->contact : pair->before->contact;
    begin = (graze_event){GRAZE_EVENT_ENTER, .contact = contact};
    end = (graze_event){GRAZE_EVENT_EXIT, .contact = contact};
  }
  if (interval->from > -INFINITY) {
    GZ_TRY(add(pair, step, interval->from, begin, events));
  } else if (interval->to == INFINITY && interval->kind == GZ_REPORTED && pair->stays) {
    return add(pair, step, 1, (graze_event){GRAZE_EVENT_STAY, .contact = begin.contact}, events);
  }
  return interval->to < INFINITY ? add(pair, step, interval->to, end, events) : GRAZE_OK;
}

/// At one moment, a pair comes within the widest clearance first, and leaves it last. The events of
/// one clearance, and those of contact, are in order already.
static bool precedes(const graze_event *a, const graze_event *b) {
  if (a->time != b->time || a->clearance == b->clearance) {
    return a->time < b->time;
  }
  if (a->type != b->type) {
    return a->type < b->type;
  }
  return a->type == GRAZE_EVENT_NEAR ? a->clearance > b->clearance : a->clearance < b->clearance;
}

static void sort_events(graze_event *events, size_t count) {
  for (size_t i = 1; i < count; i++) {
    graze_event event = events[i];
    size_t place = i;
    for (; place > 0 && precedes(&event, &events[place - 1]); place--) {
      events[place] = events[place - 1];
    }
    events[place] = event;
  }
}

graze_status gz_append_events(const gz_event_source *pair, const gz_step *step,
                              gz_event_list *events) {
  size_t first = events->count;
  const gz_pair_state *before = pair->before;
  if (before->contact && !goes_on(pair, GZ_REPORTED, 0)) {
    GZ_TRY(add(pair, step, 1, (graze_event){GRAZE_EVENT_EXIT, .contact = before->contact}, events));
  }
  for (size_t i = 0; i < before->breached.count; i++) {
    graze_event clear = {GRAZE_EVENT_CLEAR, .clearance = before->breached.items[i]};
    GZ_TRY(goes_on(pair, GZ_NEAR, clear.clearance) ? GRAZE_OK : add(pair, step, 1, clear, events));
  }
  for (const gz_pair_interval *each = pair->intervals; each < pair->intervals + pair->count;
       each++) {
    GZ_TRY(add_interval(pair, step, each, events));
  }
  if (events->count > first + 1) {
    sort_events(&events->items[first], events->count - first);
  }
  return GRAZE_OK;
}

graze_status gz_append_allowed_events(const gz_event_source *pair, const gz_step *step,
                                      gz_event_list *events) {
  graze_event enter = {.type = GRAZE_EVENT_ENTER}, leave = {.type = GRAZE_EVENT_EXIT};
  if (pair->before->touching && !pair->before->contact && !goes_on(pair, GZ_ALLOWED, 0)) {
    GZ_TRY(add(pair, step, 1, leave, events));
  }
  for (const gz_pair_interval *each = pair->intervals; each < pair->intervals + pair->count;
       each++) {
    if (each->kind == GZ_ALLOWED) {
      GZ_TRY(each->from > -INFINITY ? add(pair, step, each->from, enter, events) : GRAZE_OK);
      GZ_TRY(each->to < INFINITY ? add(pair, step, each->to, leave, events) : GRAZE_OK);
    }
  }
  return GRAZE_OK;
}

graze_status gz_append_zone_events(const gz_event_source *pair, bool b_is_zone, const gz_step *step,
                                   gz_event_list *events) {
  graze_event outside = {.type = GRAZE_EVENT_ZONE, .b_is_zone = b_is_zone}, change = outside;
  GZ_TRY(pair->before->zone && pair->count == 0 ? add(pair, step, 1, outside, events) : GRAZE_OK);
  for (const gz_pair_interval *each = pair->intervals, *end = each + pair->count; each < end;
       each++) {
    change.state = gz_zone_state_of(each->kind);
    GZ_TRY(each->from > -INFINITY ? add(pair, step, each->from, change, events) : GRAZE_OK);
    bool leaves = each->to < (each + 1 < end ? each[1].from : INFINITY);
    GZ_TRY(leaves ? add(pair, step, each->to, outside, events) : GRAZE_OK);
  }
  return GRAZE_OK;
}
