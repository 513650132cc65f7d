#include "tree/flex.h"

#include "tree/refit.h"

gz_flex gz_tree_flex(const graze_tree *tree) {
  return tree->refit ? tree->refit->flex : (gz_flex){0};
}

double gz_node_travel(const graze_tree *tree, uint32_t node) {
  if (!tree->refit) {
    return 0;
  }
  const gz_patches *patches = &tree->refit->patches;
  return patches->zones[patches->zone_of[node]].travel;
}
