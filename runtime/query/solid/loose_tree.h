// Trees of loose triangles that are worked out from a solid, and kept with its tree.
#ifndef GZ_QUERY_SOLID_LOOSE_TREE_H
#define GZ_QUERY_SOLID_LOOSE_TREE_H

#include "tree/tree.h"

/// Built, and widened unless it `deforms`. There must be at least one triangle.
graze_status gz_loose_tree_new(const gz_triangle *triangles, size_t count, bool deforms,
                               graze_tree **tree);

/// Moves all the triangles of one that deforms: as a jump, or with `swept`, as a step's movement.
/// It allocates nothing.
void gz_loose_tree_move(graze_tree *tree, const gz_triangle *triangles, bool swept);

/// Something derived that is brought up to date in its own memory when its tree has deformed.
typedef struct gz_renewable {
  gz_derived derived;
  pthread_mutex_t lock;
} gz_renewable;

/// The one in a slot of the tree. If there is none yet, it is `size` bytes of zeros but for this
/// head. `destroy` must destroy the lock too.
graze_status gz_renewable_in(graze_tree *tree, int slot, size_t size, void (*destroy)(gz_derived *),
                             gz_renewable **kept);

/// Calls `renew`, on one thread, unless that has succeeded since the vertices last moved.
graze_status gz_renew(gz_renewable *kept, graze_status (*renew)(gz_renewable *, const void *with),
                      const void *with);

#endif
