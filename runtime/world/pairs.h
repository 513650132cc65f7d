// What a step remembers about the pairs that touch or are near. Each is found by its two bodies,
// and is in a list of each, so a step visits only the pairs of the bodies that changed.
#ifndef GZ_WORLD_PAIRS_H
#define GZ_WORLD_PAIRS_H

#include "base/table.h"
#include "query/collide.h"
#include "world/rules.h"

typedef struct gz_pair {
  uint64_t key;           ///< the two generations
  uint32_t slots[2];      ///< the first spawned first; equal for self-collision
  uint32_t place;         ///< in `all`
  graze_contact *contact; ///< NULL if they are apart or quiet
  bool touching, lingering;
  double vetted_depth; ///< an allowance for which they are known to be thick enough
  gz_trail trail;
  gz_hint distance_hint;
  gz_distance_list breached; ///< the clearances that they are within, greatest first
  graze_approach approach;   ///< while there are any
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

/// `pair` may be NULL.
static inline bool gz_has_breached(const gz_pair *pair, double clearance) {
  for (size_t i = 0; pair && i < pair->breached.count; i++) {
    if (pair->breached.items[i] == clearance) {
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
gz_pair *gz_pairs_add(graze_world *world, gz_body *a, gz_body *b);
/// It must have no contact and no breach.
void gz_pairs_remove(graze_world *world, gz_pair *pair);

/// After bodies have changed rank.
void gz_pairs_renumber(graze_world *world);

/// Which of the pair's two lists is that of the body in `slot`.
static inline int gz_side_of(const gz_pair *pair, uint32_t slot) {
  return pair->slots[0] != slot;
}

#endif
