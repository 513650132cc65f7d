// How a deforming tree is cut into patches, and which vertices lie below each of its nodes.
#ifndef GZ_TREE_REFIT_PATCHES_H
#define GZ_TREE_REFIT_PATCHES_H

#include "base/memory.h"
#include "tree/tree.h"

enum {
  GZ_PATCH_TRIANGLES = 512
};

typedef struct gz_range {
  uint32_t begin, end;
} gz_range;

/// A patch, or a node above the patches. Number 0 is the root, and children follow their parent.
typedef struct gz_upper_node {
  graze_bounds box; ///< in the mesh's frame
  double displacement;
  uint64_t revision; ///< of the refit that last fitted it
  uint32_t node, parent;
  uint32_t left; ///< the first of two children; 0 for a patch
  bool dirty, degraded;
  float looseness_limit; ///< past this it is degraded
  // For a patch.
  gz_range vertices; ///< in patch_vertices
  gz_range pairs;    ///< the sibling pairs below it
  uint32_t triangle_count;
  uint32_t sample[3]; ///< the corners of one triangle, which stands for the size of them all
} gz_upper_node;

/// Siblings 2k and 2k + 1 have the leaf_vertices from at[0] to at[1], and from there to at[2].
typedef struct gz_pair_span {
  uint32_t at[3];
} gz_pair_span;

/// A leaf's corners, by corner and slot, as places in its list of vertices.
typedef struct gz_leaf_shape {
  uint8_t corners[3][GRAZE_LEAF_TRIANGLES];
} gz_leaf_shape;

/// A set of patches: one more than the set `rest`. Set 0 is empty. A vertex names the set that it
/// is in, and most of its neighbours name the same one, so an edit meets few.
typedef struct gz_owners {
  uint32_t patch, rest;
  uint64_t marked; ///< the last edit that marked these patches
} gz_owners;

typedef struct gz_patches {
  gz_upper_node *uppers;
  uint32_t upper_count;
  uint32_t *upper_of;       ///< for each node: its own upper node, or its patch
  uint32_t *patch_vertices; ///< each patch's, once each
  uint32_t *leaf_vertices;  ///< each leaf's, once each, in the order of the slots
  gz_pair_span *spans;
  gz_leaf_shape *leaf_shapes;
  uint32_t *owners_of; ///< for each vertex
  GZ_ARRAY(gz_owners) owners;
  uint64_t edits;
  atomic_uchar *freshness; ///< a gz_freshness for each sibling pair
  uint32_t *touched;       ///< room for every upper node
  size_t bytes;
} gz_patches;

/// Cuts up a built, padded tree. The upper nodes' boxes are left to the caller.
graze_status gz_patches_create(const graze_tree *tree, gz_patches *patches);
void gz_patches_free(gz_patches *patches);

/// Marks a set's patches and all above them as dirty, and counts the patches that were clean.
size_t gz_mark_owners(gz_patches *patches, uint32_t set);

static inline gz_range gz_vertices_below(const gz_patches *patches, uint32_t node) {
  const uint32_t *at = &patches->spans[node / 2].at[node % 2];
  return (gz_range){at[0], at[1]};
}

#endif
