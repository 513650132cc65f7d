// A deforming tree's movement during one step, in which its vertices go in straight lines.
// Its boxes and `vertices` are those of the step's end.
#ifndef GZ_TREE_REFIT_DISPLACEMENT_H
#define GZ_TREE_REFIT_DISPLACEMENT_H

#include "tree/tree.h"

/// All zeros for a tree whose vertices are not moving.
typedef struct gz_vertex_motion {
  const graze_vec3 *start;   ///< every vertex at the start of the step
  graze_bounds start_bounds; ///< holds those
  double displacement;       ///< no vertex moves farther, in the mesh's units
} gz_vertex_motion;

/// The tree need not be built.
gz_vertex_motion gz_tree_vertex_motion(const graze_tree *tree);

/// No vertex below the node moves farther, in the mesh's units. It is 0 where none moves, and the
/// same throughout a patch.
double gz_node_displacement(const graze_tree *tree, uint32_t node);

#endif
