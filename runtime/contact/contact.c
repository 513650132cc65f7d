// Sharing and recycling contacts.
#include "contact/contact.h"

#include "base/sort.h"
#include "query/overlap/collide.h"

enum {
  LARGER_SIZES = 3,   ///< how many to try before allocating
  FETCHED_BLOCKS = 4, ///< how far ahead of the one that is taken
  SORTED_ON_STACK = 1024,
};

static uint8_t size_class_of(size_t room) {
  return room <= GZ_LEAST_ROOM ? 0 : (uint8_t)(64 - __builtin_clzll((room - 1) / GZ_LEAST_ROOM));
}

static graze_contact *reuse_block(gz_contact_pool *pool, size_t room) {
  uint8_t least = size_class_of(room);
  for (int size = least; size <= least + LARGER_SIZES; size++) {
    graze_contact *block = pool->unused[size];
    if (block) {
      pool->unused[size] = block->other;
      if (block->later) {
        gz_fetch(block->later, sizeof *block + (room < GZ_LEAST_ROOM ? room : GZ_LEAST_ROOM));
      }
      return block;
    }
  }
  return NULL;
}

static graze_contact *allocate_block(size_t room) {
  uint8_t size = size_class_of(room);
  graze_contact *block = gz_alloc(1, gz_contact_block_size(size));
  if (block) {
    block->size_class = size;
  }
  return block;
}

graze_contact *gz_contact_new(gz_contact_pool *pool, size_t room) {
  if (pool->shared) {
    pthread_mutex_lock(&pool->lock);
  }
  graze_contact *contact = reuse_block(pool, room);
  if (pool->shared) {
    pthread_mutex_unlock(&pool->lock);
  }
  contact = contact ? contact : allocate_block(room);
  if (contact) {
    atomic_init(&contact->references, 1);
    contact->sorted = false;
    contact->details = NULL;
    contact->other = NULL;
  }
  return contact;
}

void gz_contact_sort_with(graze_contact *contact, uint64_t *spare) {
  gz_sort_keys(&contact->hits[0].key, spare, contact->count);
  for (size_t i = 0; i < contact->count; i++) {
    contact->hits[i].pair = gz_pair_of_key(contact->hits[i].key);
  }
  contact->sorted = true;
}

graze_status gz_contact_sort(graze_contact *contact) {
  if (contact->sorted) {
    return GRAZE_OK;
  }
  uint64_t few[SORTED_ON_STACK];
  uint64_t *spare = contact->count <= SORTED_ON_STACK ? few : gz_alloc(contact->count, sizeof *few);
  if (!spare) {
    return gz_out_of_memory();
  }
  gz_contact_sort_with(contact, spare);
  if (spare != few) {
    gz_free(spare);
  }
  return GRAZE_OK;
}

graze_contact *graze_contact_retain(graze_contact *contact) {
  if (contact) {
    atomic_fetch_add_explicit(&contact->references, 1, memory_order_relaxed);
  }
  return contact;
}

/// Drops a reference. If it was the last, releases what the contact holds and says so.
static bool drop(graze_contact *contact) {
  if (atomic_load_explicit(&contact->references, memory_order_acquire) > 1 &&
      atomic_fetch_sub_explicit(&contact->references, 1, memory_order_acq_rel) > 1) {
    return false;
  }
  if (contact->other) {
    graze_contact_release(contact->other);
  } else {
    graze_mesh_release(contact->sides[0].mesh);
    graze_mesh_release(contact->sides[1].mesh);
  }
  gz_free(contact->details);
  return true;
}

void graze_contact_release(graze_contact *contact) {
  if (contact && drop(contact)) {
    gz_free(contact);
  }
}

void gz_contact_recycle(gz_contact_pool *pool, graze_contact *contact) {
  if (contact && drop(contact)) {
    contact->other = pool->unused[contact->size_class];
    pool->unused[contact->size_class] = contact;
    graze_contact *later = contact->other;
    for (int i = 1; later && i < FETCHED_BLOCKS; i++) {
      later = later->other;
    }
    contact->later = later;
  }
}

void gz_contact_give_back(gz_contact_pool *pool, graze_contact *contact) {
  if (contact) {
    pthread_mutex_lock(&pool->lock);
    gz_contact_recycle(pool, contact);
    pthread_mutex_unlock(&pool->lock);
  }
}

void gz_contacts_recycle(gz_contact_pool *pool, gz_contact_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    gz_contact_recycle(pool, list->items[i]);
  }
  list->count = 0;
}

void gz_contact_pool_free(gz_contact_pool *pool) {
  pthread_mutex_destroy(&pool->lock);
  for (int size = 0; size < GZ_CONTACT_SIZES; size++) {
    while (pool->unused[size]) {
      graze_contact *block = pool->unused[size];
      pool->unused[size] = block->other;
      gz_free(block);
    }
  }
}

graze_contact_info graze_contact_get_info(const graze_contact *contact) {
  const gz_contact_side *sides = contact->sides;
  return (graze_contact_info){.a = sides[0].id,
                              .b = sides[1].id,
                              .kind = (graze_contact_kind)contact->kind,
                              .detail = (graze_detail)contact->detail,
                              .count = contact->count,
                              .pose_a = sides[0].pose,
                              .pose_b = sides[1].pose};
}

graze_status graze_contact_reverse(graze_contact *contact, graze_contact **reversed) {
  if (contact->other || contact->sides[0].id.generation == contact->sides[1].id.generation) {
    *reversed = graze_contact_retain(contact->other ? contact->other : contact);
    return GRAZE_OK;
  }
  graze_contact *made = allocate_block(contact->count * sizeof(uint64_t));
  if (!made) {
    return gz_out_of_memory();
  }
  *made = (graze_contact){.references = 1,
                          .size_class = made->size_class,
                          .kind = contact->kind,
                          .detail = contact->detail,
                          .count = contact->count,
                          .sides = {contact->sides[1], contact->sides[0]},
                          .other = graze_contact_retain(contact)};
  for (size_t i = 0; i < contact->count; i++) {
    graze_triangle_pair pair =
        contact->sorted ? contact->hits[i].pair : gz_pair_of_key(contact->hits[i].key);
    made->hits[i].key = gz_pair_key(pair.b, pair.a);
  }
  *reversed = made;
  return GRAZE_OK;
}

graze_status gz_contact_side_of(const graze_contact *contact, graze_body_id body, int *side) {
  *side = contact->sides[0].id.generation != body.generation;
  if (contact->sides[*side].id.generation != body.generation) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "the body is not one of the contact's two");
  }
  return GRAZE_OK;
}

graze_status graze_contact_impact_pose(const graze_contact *contact, graze_body_id body,
                                       graze_pose *pose) {
  const graze_contact *original = contact->other ? contact->other : contact;
  int side;
  GZ_TRY(gz_contact_side_of(original, body, &side));
  if (!original->impact_poses) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "no sweep found this contact, so it has no impact");
  }
  *pose = original->impact_poses[side];
  return GRAZE_OK;
}
