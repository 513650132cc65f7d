// The inside of a mesh, for the layers above.
#ifndef GZ_MESH_MESH_H
#define GZ_MESH_MESH_H

#include <stdatomic.h>

#include "graze/mesh.h"

struct graze_mesh {
  atomic_size_t references;
  uint32_t vertex_count, triangle_count; ///< both at least 1
  graze_vec3 *vertices;
  uint32_t *indices; ///< three to a triangle
  graze_bounds bounds;
  /// The tree that all rigid instances share. tree/ sets both, and the mesh calls the second last.
  _Atomic(struct graze_tree *) shared_tree;
  void (*destroy_shared_tree)(struct graze_tree *tree);
};

#endif
