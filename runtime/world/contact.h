// The inside of a contact. It needs no tree and no world, so it may outlive both.
#ifndef GZ_WORLD_CONTACT_H
#define GZ_WORLD_CONTACT_H

#include "world/body.h"

enum {
  GZ_CONTACT_SIZES = 40 ///< one for each power of two
};

/// One of the two bodies, as it was.
typedef struct gz_party {
  graze_body_id id;
  graze_mesh *mesh; ///< its rest shape
  graze_pose pose;
  /// For a deforming body, its triangle of each pair, in its own frame. Otherwise NULL.
  gz_triangle *triangles;
} gz_party;

/// One block: this, the pairs, and then whatever its pointers say that it has.
struct graze_contact {
  atomic_uint references;
  uint8_t size_class;
  uint8_t kind, detail;
  bool sorted; ///< `pairs` has taken the place of `keys`
  size_t count;
  gz_party parties[2];
  graze_pose *impact_poses; ///< of both, or NULL
  struct gz_details *details;
  /// For a reversed contact, the one that has the details. In a pool, the next one of its size.
  graze_contact *other;
  union {
    uint64_t key;
    graze_triangle_pair pair;
  } hits[];
};

typedef GZ_ARRAY(graze_contact *) gz_contact_list;

/// Blocks that a world has finished with. All zeros is an empty one.
typedef struct gz_contact_pool {
  graze_contact *unused[GZ_CONTACT_SIZES];
  GZ_ARRAY(uint64_t) spare; ///< for sorting
} gz_contact_pool;

void gz_contact_pool_free(gz_contact_pool *pool);

/// What a contact is made from. All of it is copied.
typedef struct gz_contact_def {
  graze_body_id ids[2];
  const gz_body *bodies[2];
  graze_contact_kind kind;
  graze_detail detail;
  const uint64_t *keys; ///< in any order
  size_t count;
} gz_contact_def;

graze_status gz_contact_make(gz_contact_pool *pool, const gz_contact_def *def,
                             graze_contact **contact);

/// As graze_contact_release, but the block goes to the pool. NULL is allowed.
void gz_contact_recycle(gz_contact_pool *pool, graze_contact *contact);

/// Recycles them all, and empties the list.
void gz_contacts_recycle(gz_contact_pool *pool, gz_contact_list *list);

/// Sorts the pairs unless they are sorted.
graze_status gz_contact_sort(graze_contact *contact);

/// Fails unless `body` is one of the two.
graze_status gz_contact_side(const graze_contact *contact, graze_body_id body, int *side);

#endif
