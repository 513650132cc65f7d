#include "world/pairs.h"

// Fibonacci hashing, with shifts that mix the two halves.
static uint64_t hash_of(uint64_t key) {
  key = (key ^ key >> 31) * 0x9e3779b97f4a7c15;
  return key ^ key >> 32;
}

// The hash is one to one.
static bool has_key(const void *record, const void *key) {
  (void)record;
  (void)key;
  return true;
}

gz_pair *gz_pairs_find(const gz_pairs *pairs, uint64_t key) {
  return gz_table_find(&pairs->table, hash_of(key), has_key, NULL);
}

void gz_pairs_fetch(const gz_pairs *pairs, uint64_t key) {
  __builtin_prefetch(&pairs->table.slots[hash_of(key) & (pairs->table.capacity - 1)]);
}

static void free_pair(gz_pair *pair) {
  graze_contact_release(pair->state.contact);
  gz_free(pair->state.breached.items);
  gz_free(pair);
}

void gz_pairs_free(gz_pairs *pairs) {
  for (size_t i = 0; i < pairs->all.count; i++) {
    free_pair(pairs->all.items[i].pair);
  }
  for (size_t i = 0; i < pairs->spare.count; i++) {
    free_pair(pairs->spare.items[i]);
  }
  gz_free(pairs->table.slots);
  gz_free(pairs->all.items);
  gz_free((void *)pairs->spare.items);
}

graze_status gz_pairs_reserve(gz_pairs *pairs, size_t count) {
  GZ_TRY(gz_table_reserve(&pairs->table, count));
  GZ_TRY(GZ_RESERVE(&pairs->all, pairs->all.count + count));
  GZ_TRY(GZ_RESERVE(&pairs->spare, pairs->table.count + count));
  while (pairs->spare.count < count) {
    gz_pair *made = gz_alloc_zeroed(1, sizeof *made);
    if (!made) {
      return gz_out_of_memory();
    }
    pairs->spare.items[pairs->spare.count++] = made;
  }
  return GRAZE_OK;
}

static void join_list(gz_pair *pair, int side, gz_body *body) {
  gz_pair *first = body->record->first_pair;
  pair->previous[side] = NULL;
  pair->next[side] = first;
  if (first) {
    first->previous[gz_side_of(first, pair->slots[side])] = pair;
  }
  body->record->first_pair = pair;
  body->flags |= GZ_PAIRED;
}

static void leave_list(gz_pair *pair, int side, gz_body *body) {
  gz_pair *previous = pair->previous[side], *next = pair->next[side];
  if (previous) {
    previous->next[gz_side_of(previous, pair->slots[side])] = next;
  } else {
    body->record->first_pair = next;
  }
  if (next) {
    next->previous[gz_side_of(next, pair->slots[side])] = previous;
  }
  if (!previous && !next) {
    body->flags &= ~(uint32_t)GZ_PAIRED;
  }
}

gz_pair *gz_pairs_add(gz_pairs *pairs, gz_bodies *bodies, gz_body *a, gz_body *b) {
  assert(pairs->spare.count > 0 && pairs->all.count < pairs->all.capacity);
  gz_pair *pair = pairs->spare.items[--pairs->spare.count];
  pair->key = gz_key_of_bodies(a, b);
  pair->slots[0] = gz_slot_of(bodies, a);
  pair->slots[1] = gz_slot_of(bodies, b);
  join_list(pair, 0, a);
  if (b != a) {
    join_list(pair, 1, b);
  }
  pair->place = (uint32_t)pairs->all.count++;
  pairs->all.items[pair->place] = (gz_listed_pair){gz_pair_key(a->rank, b->rank), pair};
  gz_table_insert(&pairs->table, hash_of(pair->key), pair);
  return pair;
}

void gz_pairs_remove(gz_pairs *pairs, gz_bodies *bodies, gz_pair *pair) {
  assert(!pair->state.contact && !pair->state.breached.count);
  leave_list(pair, 0, gz_body_at(bodies, pair->slots[0]));
  if (pair->slots[1] != pair->slots[0]) {
    leave_list(pair, 1, gz_body_at(bodies, pair->slots[1]));
  }
  pairs->all.items[pair->place] = pairs->all.items[--pairs->all.count];
  pairs->all.items[pair->place].pair->place = pair->place;
  gz_table_remove(&pairs->table, hash_of(pair->key), pair);
  pairs->spare.items[pairs->spare.count++] = pair;
}

void gz_pairs_renumber(gz_pairs *pairs, gz_bodies *bodies) {
  for (size_t i = 0; i < pairs->all.count; i++) {
    gz_listed_pair *listed = &pairs->all.items[i];
    const uint32_t *slots = listed->pair->slots;
    listed->ranks =
        gz_pair_key(gz_body_at(bodies, slots[0])->rank, gz_body_at(bodies, slots[1])->rank);
  }
}
