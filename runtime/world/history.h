// What steps leave for callers to read: events, contacts, and the closest approaches so far.
#ifndef GZ_WORLD_HISTORY_H
#define GZ_WORLD_HISTORY_H

#include "contact/contact.h"
#include "graze/regions.h"
#include "grid/index.h"
#include "world/pairs.h"

typedef GZ_ARRAY(graze_event) gz_event_list;
typedef GZ_ARRAY(graze_approach) gz_approach_list;
typedef GZ_ARRAY(graze_doubt) gz_doubt_list;
typedef GZ_ARRAY(graze_region_span) gz_region_span_list;

/// The state of a sorted list of some of the pairs. A step that visits them all fills the list in
/// on its way; after any other it waits until it is asked for. There is always room for it.
typedef struct gz_cached_list {
  size_t total;
  bool current;
} gz_cached_list;

typedef struct gz_history {
  gz_event_list events, allowed_events;
  gz_contact_list ended;       ///< the references that only the events need
  GZ_ARRAY(gz_pair *) staying; ///< those that report stays
  gz_contact_list contacts;
  gz_approach_list approaches;
  gz_cached_list contact_cache, approach_cache;
  gz_item_pairs order;      ///< for sorting those two
  gz_approach_list closest; ///< of each pair that has been near, sorted
  gz_doubt_list doubts;     ///< sorted
  gz_region_span_list region_spans;
} gz_history;

void gz_history_free(gz_history *history);

/// NULL if the pair with this key has never been near.
graze_approach *gz_find_closest(const gz_history *history, uint64_t key);

static inline uint64_t gz_approach_key(const graze_approach *approach) {
  return gz_pair_key(approach->a.generation, approach->b.generation);
}

/// Appends the pair's contact and approach, if it has them, to the cached lists.
static inline void gz_history_list(gz_history *history, const gz_pair_state *state) {
  if (state->contact) {
    assert(history->contacts.count < history->contacts.capacity);
    history->contacts.items[history->contacts.count++] = state->contact;
  }
  if (state->breached.count) {
    assert(history->approaches.count < history->approaches.capacity);
    history->approaches.items[history->approaches.count++] = state->approach;
  }
}

#endif
