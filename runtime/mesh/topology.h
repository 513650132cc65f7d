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
  bool orientable;     ///< reversing some triangles makes every pair agree
  bool branched;       ///< it is at an edge of three triangles, or of another odd number above one
  graze_bounds bounds; ///< at rest
} gz_shell;

/// A triangle's edge that is paired with none, as welded vertices in the triangle's own order.
typedef struct gz_loose_edge {
  uint32_t from, to, triangle;
} gz_loose_edge;

typedef struct gz_topology {
  uint32_t *welded; ///< for each vertex, the lowest one at the same rest position
  bool closed;
  bool manifold; ///< no edge has more than two triangles
  uint32_t shell_count;
  gz_shell *shells;
  uint32_t *shell_of;        ///< for each triangle
  uint32_t *shell_triangles; ///< shell after shell, ascending in each
  bool *reversed; ///< for each triangle, whether it is wound against the first of its shell
  /// The edges that have an odd number of triangles, as sorted pairs of welded vertices.
  uint32_t (*open_edges)[2];
  gz_loose_edge *loose_edges; ///< one at each of those
  size_t open_edge_count;
} gz_topology;

/// Works it out on the first call; any thread may make that. It lasts as long as the mesh.
graze_status gz_mesh_topology(graze_mesh *mesh, const gz_topology **topology);

uint32_t gz_mesh_part_of(const graze_mesh *mesh, uint32_t triangle);

#define GZ_NO_TRIANGLE UINT32_MAX

/// Fills in, for each triangle, those across its three edges, in no order. An edge that has not
/// exactly two triangles gives GZ_NO_TRIANGLE.
graze_status gz_mesh_neighbours(graze_mesh *mesh, uint32_t (*neighbours)[3]);

void gz_topology_destroy(gz_topology *topology);

#endif
