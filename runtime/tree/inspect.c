// Looking into a tree: its boxes, its size, and whether it is sound.
#include "tree/small_mesh.h"

static graze_vec3 half_sizes(const gz_node *node) {
  return gz_vec(gz_node_half(node, 0), gz_node_half(node, 1), gz_node_half(node, 2));
}

graze_status graze_tree_node(graze_tree *tree, uint32_t index, graze_node *node) {
  if (index >= tree->node_count || index == 1) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "the tree has no node %u", index);
  }
  const gz_node *stored = gz_tree_node(tree, index);
  gz_transform box = gz_node_transform(stored);
  *node =
      (graze_node){.kind = stored->rotation[3] == GZ_AABB_ROTATION ? GRAZE_BOX_AABB : GRAZE_BOX_OBB,
                   .center = gz_add(tree->origin, gz_scale(box.pose.position, tree->unit)),
                   .axes = {gz_rotate(&box, gz_vec(1, 0, 0)), gz_rotate(&box, gz_vec(0, 1, 0)),
                            gz_rotate(&box, gz_vec(0, 0, 1))},
                   .half = gz_scale(half_sizes(stored), tree->unit),
                   .triangle_count = stored->count};
  if (stored->count) {
    memcpy(node->triangles, &tree->slot_triangles[stored->first], stored->count * sizeof(uint32_t));
  } else {
    node->children[0] = stored->first;
    node->children[1] = stored->first + 1;
  }
  return GRAZE_OK;
}

graze_tree_stats graze_tree_get_stats(const graze_tree *tree) {
  size_t slot_bytes = sizeof *tree->slot_triangles + 9 * sizeof *tree->leaf_corners;
  return (graze_tree_stats){.nodes = tree->node_count - 1,
                            .leaves = tree->node_count / 2,
                            .triangles = tree->mesh->triangle_count,
                            .vertices = tree->mesh->vertex_count,
                            .depth = tree->depth,
                            .bytes = sizeof *tree + tree->node_count * sizeof *tree->nodes +
                                     tree->slot_count * slot_bytes +
                                     (tree->small ? sizeof *tree->small : 0) +
                                     (tree->refit ? tree->methods->bytes(tree) : 0)};
}

static graze_vec3 corner_in_box(const graze_tree *tree, const gz_transform *box, uint32_t slot,
                                int corner) {
  graze_vec3 vertex = gz_tree_triangle(tree, tree->slot_triangles[slot]).corners[corner];
  return gz_untransform_point(box, gz_scale(gz_sub(vertex, tree->origin), 1 / tree->unit));
}

static bool leaf_corners_hold(const graze_tree *tree, const gz_node *leaf) {
  gz_transform box = gz_node_transform(leaf);
  graze_vec3 half = half_sizes(leaf);
  double slack = 0x1p-24 * (tree->reach + 12 * gz_sum_norm(half));
  const int16_t *rows = &tree->leaf_corners[9 * (size_t)leaf->first];
  for (uint32_t lane = 0; lane < leaf->count; lane++) {
    for (int row = 0; row < 9; row++) {
      double step = gz_component(half, row % 3) / GZ_LEAF_STEPS;
      double exact = gz_component(corner_in_box(tree, &box, leaf->first + lane, row / 3), row % 3);
      if (!(fabs(rows[row * leaf->count + lane] * step - exact) <= 0.52 * step + slack)) {
        return false;
      }
    }
  }
  return true;
}

/// One past the last slot below a node, or its first.
static uint32_t outer_slot(graze_tree *tree, const gz_node *node, bool last) {
  while (!node->count) {
    node = gz_tree_node(tree, node->first + last);
  }
  return node->first + (last ? node->count : 0);
}

static bool node_holds(graze_tree *tree, const gz_node *node) {
  gz_transform box = gz_node_transform(node);
  graze_vec3 half = half_sizes(node);
  uint32_t end = outer_slot(tree, node, true);
  for (uint32_t slot = outer_slot(tree, node, false); slot < end; slot++) {
    for (int corner = 0; corner < 3; corner++) {
      graze_vec3 offset = gz_abs(corner_in_box(tree, &box, slot, corner));
      if (!(offset.x <= half.x && offset.y <= half.y && offset.z <= half.z)) {
        return false;
      }
    }
  }
  return !node->count || leaf_corners_hold(tree, node);
}

bool graze_tree_validate(graze_tree *tree, uint32_t *bad_node) {
  for (uint32_t index = 0; index < tree->node_count; index++) {
    if (index != 1 && !node_holds(tree, gz_tree_node(tree, index))) {
      *bad_node = index;
      return false;
    }
  }
  return true;
}
