// How a mesh's triangles hang together: welded vertices, shells, and whether it is closed.
//
// The triangles at each welded edge are paired off, and a shell is what the pairs connect. So every
// shell of a closed mesh is closed itself, and ray parity says what is within it. Where more than
// two triangles meet, those already connected pair first, then those of one part, in the order
// stored. Solids that share only vertices, edges or faces thus stay separate shells, which touch.
#ifndef GZ_MESH_TOPOLOGY_H
#define GZ_MESH_TOPOLOGY_H

#include "mesh/mesh.h"

/// A connected piece of surface. Shells are numbered in the order of their first triangles.
typedef struct gz_shell {
  uint32_t first, count; ///< its range in shell_triangles
  uint32_t vertex;       ///< the first corner of its first triangle
  uint32_t part;         ///< a shell can be a cavity only in shells of the same part
  bool closed;
  graze_bounds bounds; ///< at rest
} gz_shell;

typedef struct gz_topology {
  uint32_t *welded; ///< for each vertex, the lowest one at the same rest position
  bool closed;
  uint32_t shell_count;
  gz_shell *shells;
  uint32_t *shell_of;        ///< for each triangle
  uint32_t *shell_triangles; ///< shell after shell, ascending in each
  /// The edges that have an odd number of triangles, as sorted pairs of welded vertices.
  uint32_t (*open_edges)[2];
  size_t open_edge_count;
} gz_topology;

/// Works it out on the first call; any thread may make that. It lasts as long as the mesh.
graze_status gz_mesh_topology(graze_mesh *mesh, const gz_topology **topology);

void gz_topology_destroy(gz_topology *topology);

#endif
