// The inside of a contact. It needs no tree and no world, so it may outlive both.
#ifndef GZ_CONTACT_CONTACT_H
#define GZ_CONTACT_CONTACT_H

#include "contact/manifold.h"
#include "graze/world.h"

enum {
  GZ_LEAST_ROOM = 128,   ///< in bytes, after the fixed part of a block
  GZ_CONTACT_SIZES = 40, ///< one for each power of two
};

/// One block: this, the pairs, and then whatever its pointers say that it has.
struct graze_contact {
  atomic_uint references;
  uint8_t size_class;
  uint8_t kind, detail;
  bool sorted; ///< `pairs` has taken the place of `keys`
  bool a_is_inner;
  size_t count;
  gz_contact_side sides[2];
  graze_pose *impact_poses;     ///< of both, or NULL
  gz_manifold *inside_manifold; ///< if it could not wait, because a body deforms
  union {
    struct gz_details *details;
    graze_contact *later; ///< in a pool, one some way on, to be fetched when this is taken
  };
  /// For a reversed contact, the one that has the details. In a pool, the next one of its size.
  graze_contact *other;
  union {
    uint64_t key;
    graze_triangle_pair pair;
  } hits[];
};

static inline size_t gz_contact_block_size(uint8_t size_class) {
  return sizeof(graze_contact) + ((size_t)GZ_LEAST_ROOM << size_class);
}

typedef GZ_ARRAY(graze_contact *) gz_contact_list;

/// Blocks that a world has finished with.
typedef struct gz_contact_pool {
  bool shared;          ///< several threads may use it at once
  pthread_mutex_t lock; ///< for that
  graze_contact *unused[GZ_CONTACT_SIZES];
} gz_contact_pool;

void gz_contact_pool_free(gz_contact_pool *pool);

/// One reference to a contact with `room` bytes for its pairs and the rest, which the caller fills
/// in; or NULL if memory has run out.
graze_contact *gz_contact_new(gz_contact_pool *pool, size_t room);

/// As graze_contact_release, but the block goes to the pool. NULL is allowed.
void gz_contact_recycle(gz_contact_pool *pool, graze_contact *contact);

/// The same, from any of the threads that may be taking blocks.
void gz_contact_give_back(gz_contact_pool *pool, graze_contact *contact);

/// Recycles them all, and empties the list.
void gz_contacts_recycle(gz_contact_pool *pool, gz_contact_list *list);

/// Sorts the pairs unless they are sorted.
graze_status gz_contact_sort(graze_contact *contact);

/// Sorts pairs that are not, with room for as many keys in `spare`.
void gz_contact_sort_with(graze_contact *contact, uint64_t *spare);

/// Fails unless `body` is one of the two.
graze_status gz_contact_side_of(const graze_contact *contact, graze_body_id body, int *side);

#endif
