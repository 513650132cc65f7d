// The last stage of a step: meetings become events, and what the next step starts from.
#ifndef GZ_WORLD_EVENTS_H
#define GZ_WORLD_EVENTS_H

#include "grid/index.h"
#include "world/contact.h"
#include "world/pairs.h"

typedef GZ_ARRAY(graze_event) gz_event_list;
typedef GZ_ARRAY(graze_approach) gz_approach_list;

/// The state of a sorted list of some of the pairs. A step that visits them all fills the list in
/// on its way; after any other it waits until it is asked for. There is always room for it.
typedef struct gz_roll {
  size_t total;
  bool current;
} gz_roll;

typedef struct gz_history {
  gz_event_list events, next_events;
  gz_contact_list ended;       ///< the references that only the events need
  GZ_ARRAY(gz_pair *) staying; ///< those that report stays
  gz_contact_list contacts;
  gz_approach_list approaches;
  gz_roll contact_roll, approach_roll;
  gz_item_pairs order;         ///< for sorting a roll
  gz_approach_list closest;    ///< of each pair that has been near, sorted
  gz_approach_list newly_near; ///< those that the step in hand adds to `closest`
  /// For each meeting in turn that is near, the clearances that it is within, and then a zero.
  gz_distance_list breaches;
  gz_distance_list clearances; ///< of one pair
} gz_history;

// events.c

/// Lists the step's events. It does all that can fail, and changes nothing that a caller sees.
graze_status gz_events_prepare(graze_world *world);

// history.c

void gz_history_free(gz_history *history);

/// Makes the prepared events the world's, and remembers what the meetings found.
void gz_history_commit(graze_world *world);

/// NULL if the pair with this key has never been near.
graze_approach *gz_find_closest(const gz_history *history, uint64_t key);

#endif
