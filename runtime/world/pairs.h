// What a step remembers about the pairs that touch or are near. Each is found by its two bodies,
// and is in a list of each, so a step visits only the pairs of the bodies that changed.
#ifndef GZ_WORLD_PAIRS_H
#define GZ_WORLD_PAIRS_H

#include "base/table.h"
#include "query/overlap/collide.h"
#include "world/bodies.h"
#include "world/rules.h"

/// What has been proved of a contact for some steps to come. All zeros is nothing.
typedef struct gz_lookahead {
  int64_t from;   ///< the step that made the last attempt
  uint8_t steps;  ///< the contact lasts through so many more
  uint8_t length; ///< of the next attempt, or after a failure, the steps until then
  bool shallow;   ///< all that time, a plane keeps it within its allowance
  bool rests;     ///< those steps have nothing at all to find
} gz_lookahead;

/// Which side of a face of the larger sheet the smaller is on.
typedef struct gz_sheet_side {
  uint32_t triangle;
  int8_t sign; ///< 1 in front, -1 behind, and 0 if it is not known
} gz_sheet_side;

/// What one test of a pair's contact passes on to the next.
typedef struct gz_contact_memory {
  gz_warm_start warm;
  bool lingering;    ///< they are apart, but by no more than the tolerance, which ends no contact
  double last_touch; ///< with `lingering`, in steps
  uint64_t witness;  ///< two triangles that stayed in contact
  double shallow;    ///< as in gz_depth_goal
  gz_sheet_side arrival; ///< until their contact is reported
  gz_lookahead ahead;
} gz_contact_memory;

/// How a step left two bodies. All zeros is apart.
typedef struct gz_pair_state {
  graze_contact *contact; ///< if they are in a reported one
  bool touching;          ///< in any contact, even an allowed one
  uint8_t zone;           ///< a graze_zone_state, if one of them is a zone
  bool b_is_zone;
  gz_contact_memory memory;
  gz_hint distance_hint;
  gz_distance_list breached; ///< the clearances that they are within
  graze_approach approach;   ///< while there are any
} gz_pair_state;

typedef struct gz_pair {
  uint64_t key;      ///< the two generations
  uint32_t slots[2]; ///< the first spawned first; equal for self-collision
  uint32_t place;    ///< in `all`
  gz_pair_state state;
  /// Its neighbours in the list of each body. Self-collision uses only the first.
  struct gz_pair *next[2], *previous[2];
} gz_pair;

typedef struct gz_listed_pair {
  uint64_t ranks; ///< of its bodies, as a key
  gz_pair *pair;
} gz_listed_pair;

typedef struct gz_pairs {
  gz_table table;
  GZ_ARRAY(gz_listed_pair) all; ///< in no order
  GZ_ARRAY(gz_pair *) spare;    ///< has room for every pair
} gz_pairs;

static inline uint64_t gz_key_of_bodies(const gz_body *a, const gz_body *b) {
  return gz_pair_key(a->generation, b->generation);
}

static inline bool gz_has_breached(const gz_pair_state *state, double clearance) {
  for (size_t i = 0; i < state->breached.count; i++) {
    if (state->breached.items[i] == clearance) {
      return true;
    }
  }
  return false;
}

/// Releases their contacts too.
void gz_pairs_free(gz_pairs *pairs);

/// NULL if there is none.
gz_pair *gz_pairs_find(const gz_pairs *pairs, uint64_t key);

/// Starts bringing into the cache what gz_pairs_find reads.
void gz_pairs_fetch(const gz_pairs *pairs, uint64_t key);

/// Has at least `count` pairs wait in `spare`, from which gz_pairs_add takes the last.
graze_status gz_pairs_reserve(gz_pairs *pairs, size_t count);
gz_pair *gz_pairs_add(gz_pairs *pairs, gz_bodies *bodies, gz_body *a, gz_body *b);
/// It must have no contact and no breach.
void gz_pairs_remove(gz_pairs *pairs, gz_bodies *bodies, gz_pair *pair);

/// After bodies have changed rank.
void gz_pairs_renumber(gz_pairs *pairs, gz_bodies *bodies);

/// Which of the pair's two lists is that of the body in `slot`.
static inline int gz_side_of(const gz_pair *pair, uint32_t slot) {
  return pair->slots[0] != slot;
}

#endif
