// A dynamic tree of axis-aligned boxes, for searches that a grid is poor at: along a ray, or for
// the nearest. A leaf goes where it adds least area, and rotations keep the tree small and low.
#ifndef GZ_GRID_BOX_TREE_H
#define GZ_GRID_BOX_TREE_H

#include "base/memory.h"
#include "geometry/vec.h"

/// Node 0 is never used, and stands for none.
typedef struct gz_box_node {
  graze_bounds box;
  uint32_t parent;      ///< of a vacant node, the next vacant one
  uint32_t children[2]; ///< of a leaf, 0 and its item
  uint32_t height;      ///< 0 for a leaf
} gz_box_node;

/// All zeros is an empty one.
typedef struct gz_box_tree {
  GZ_ARRAY(gz_box_node) nodes;
  GZ_ARRAY(uint64_t) keys; ///< for building: a Morton code and a leaf, and room to sort those
  uint32_t root, vacant;
} gz_box_tree;

void gz_box_tree_free(gz_box_tree *tree);

/// Empties it, and makes room for `count` calls of gz_box_tree_add.
graze_status gz_box_tree_begin(gz_box_tree *tree, size_t count);
/// Gives the leaf, which is found by no search until gz_box_tree_build.
uint32_t gz_box_tree_add(gz_box_tree *tree, graze_bounds box, uint32_t item);
/// Joins the added leaves in Morton order, some ten times faster than inserting them would.
void gz_box_tree_build(gz_box_tree *tree);

graze_status gz_box_tree_insert(gz_box_tree *tree, graze_bounds box, uint32_t item, uint32_t *leaf);
void gz_box_tree_remove(gz_box_tree *tree, uint32_t leaf);

/// A search for the item with the least of some distance.
typedef struct gz_box_search {
  /// Never more than the distance of anything in the box, or infinite if nothing there counts.
  double (*bound)(const struct gz_box_search *search, graze_bounds box);
  /// Measures an item, and may lower `limit`.
  graze_status (*visit)(struct gz_box_search *search, uint32_t item);
  double limit; ///< a box whose bound is above this is passed over; one at it is not
  uint64_t box_tests;
} gz_box_search;

/// Offers the search one item that is not in a tree.
graze_status gz_box_search_offer(gz_box_search *search, graze_bounds box, uint32_t item);

/// Offers it all of a tree's, the nearer first.
graze_status gz_box_tree_search(const gz_box_tree *tree, gz_box_search *search);

#endif
