// The last stage of a step: meetings become events, and what the next step starts from.
#ifndef GZ_WORLD_EVENTS_H
#define GZ_WORLD_EVENTS_H

#include "grid/index.h"
#include "world/contact.h"
#include "world/pairs.h"

typedef GZ_ARRAY(graze_event) gz_event_list;
typedef GZ_ARRAY(graze_approach) gz_approach_list;

/// A sorted list of some of the pairs. A step that visits them all fills it in on its way; after
/// any other it waits until it is asked for. There is always room for it.
typedef struct gz_roll {
  size_t total;
  bool current;
} gz_roll;

typedef struct gz_history {
  gz_event_list events, next_events;
  gz_contact_list ended;       ///< the references that only the events need
  GZ_ARRAY(gz_pair *) staying; ///< those that report stays
  gz_contact_list contacts;
  gz_approach_list approaches, closest;
  gz_roll contact_roll, approach_roll;
  gz_item_pairs order; ///< for sorting a roll
} gz_history;

void gz_history_free(gz_history *history);

/// Does all that can fail, and changes nothing that a caller sees.
graze_status gz_events_prepare(graze_world *world);
void gz_events_commit(graze_world *world);

#endif
