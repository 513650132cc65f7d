// Building a tree's nodes and leaves, top-down.
#ifndef GZ_TREE_BUILD_H
#define GZ_TREE_BUILD_H

#include "base/cpu.h"
#include "base/memory.h"
#include "tree/axes.h"
#include "tree/tree.h"

/// Triangles are rows of floats: nine of coordinates, then one that holds their ids' bits.
enum {
  GZ_ID_ROW = 9,
  GZ_BUILD_ROWS = 10
};

typedef struct gz_tree_builder {
  graze_tree *tree;
  /// The triangles not yet in a leaf, as a stack: the node being built has the topmost, so vector
  /// stores may run past its end.
  float *rows[GZ_BUILD_ROWS];
  float *spare_row;
  size_t row_length;
  uint8_t *sides; ///< a bit for each triangle of the node being split
  GZ_ARRAY(gz_node) nodes;
  size_t slot_capacity;
} gz_tree_builder;

// The vector loads of the last leaf reach up to a full leaf past its slots.
static inline graze_status gz_resize_slots(gz_tree_builder *builder, size_t slots) {
  graze_tree *tree = builder->tree;
  uint32_t *triangles =
      gz_realloc(tree->slot_triangles, slots + GRAZE_LEAF_TRIANGLES, sizeof *triangles);
  if (!triangles) {
    return gz_out_of_memory();
  }
  tree->slot_triangles = triangles;
  int16_t *corners =
      gz_realloc(tree->leaf_corners, 9 * slots + GRAZE_LEAF_TRIANGLES, sizeof *corners);
  if (!corners) {
    return gz_out_of_memory();
  }
  tree->leaf_corners = corners;
  builder->slot_capacity = slots;
  return GRAZE_OK;
}

/// Makes room in the tree for one more leaf.
static inline graze_status gz_reserve_leaf(gz_tree_builder *builder) {
  size_t needed = builder->tree->slot_count + GRAZE_LEAF_TRIANGLES;
  if (!builder->tree->padded || needed <= builder->slot_capacity) {
    return GRAZE_OK;
  }
  return gz_resize_slots(builder, needed + needed / 4);
}

/// Turns the rows into builder->nodes, and the tree's slots and leaf corners.
GZ_DECLARE_KERNEL(graze_status, gz_build_nodes, (gz_tree_builder * builder));

/// Builds from tree->vertices, and sets the tree's frame from them. It replaces any earlier nodes,
/// or on failure leaves them. No other thread may be using the tree.
graze_status gz_tree_build(graze_tree *tree);

void gz_tree_free_nodes(graze_tree *tree);

/// Replaces the tree's nodes, leaves and frame with those of `from`, which must not free them.
void gz_tree_take_nodes(graze_tree *tree, const graze_tree *from);

#endif
