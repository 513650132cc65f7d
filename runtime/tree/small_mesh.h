// A rigid mesh of a few triangles, such as a box, as tables of its vertices, planes and edges. Two
// of them are tested all against all, for less than their trees would cost.
#ifndef GZ_TREE_SMALL_MESH_H
#define GZ_TREE_SMALL_MESH_H

#include "tree/tree.h"

/// Whole vectors, and enough for a box or an octahedron.
enum {
  GZ_SMALL_VERTICES = 16,
  GZ_SMALL_TRIANGLES = 16,
  GZ_SMALL_EDGES = 24,
};

/// In the tree's frame, each number rounded once. Triangles are in the order of the tree's slots,
/// and vertices with one position are one. Spare places repeat the first, but have no edges.
typedef struct gz_small_mesh {
  float vertices[3][GZ_SMALL_VERTICES];
  float planes[4][GZ_SMALL_TRIANGLES]; ///< a unit normal, and the origin's height
  float starts[3][GZ_SMALL_EDGES], directions[3][GZ_SMALL_EDGES];
  uint32_t edges_at[GZ_SMALL_VERTICES];  ///< a bit for each edge of the vertex
  uint32_t edges_of[GZ_SMALL_TRIANGLES]; ///< likewise of the triangle
  uint32_t reversed[GZ_SMALL_TRIANGLES]; ///< those of them that run against its winding
  uint32_t bounding[GZ_SMALL_TRIANGLES]; ///< all bits, if no vertex is above its plane
  uint8_t vertex_count, triangle_count, edge_count;
  float longest_edge;
  float slenderness; ///< the most that any triangle has of perimeter over twice its area
} gz_small_mesh;

/// Sets `small` of a rigid tree that has just been built, if its mesh fits the tables.
graze_status gz_tabulate_small_mesh(graze_tree *tree);

#endif
