// The driver of the build: the tree's frame, the rows of triangles, and packing the result.
#include "tree/build.h"

#include "tree/fit.h"
#include "tree/small_mesh.h"

// Only vertices that triangles use count, so that a stray one doesn't cost precision.
static void choose_frame(graze_tree *tree) {
  const graze_mesh *mesh = tree->mesh;
  graze_bounds box =
      tree->vertices == mesh->vertices ? mesh->bounds : gz_mesh_bounds_at(mesh, tree->vertices);
  int exponent;
  frexp(gz_max(gz_max_norm(gz_bounds_half(box)), 0x1p-1000), &exponent);
  tree->origin = gz_bounds_center(box);
  tree->unit = ldexp(1, exponent);
}

static void fill_rows(gz_tree_builder *builder) {
  graze_tree *tree = builder->tree;
  const graze_mesh *mesh = tree->mesh;
  float farthest = 0.25f;
  for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
    for (int corner = 0; corner < 3; corner++) {
      gz_f4 point =
          gz_tree_point(tree, tree->vertices[mesh->indices[3 * (size_t)triangle + corner]]);
      float squared = point[0] * point[0] + point[1] * point[1] + point[2] * point[2];
      farthest = squared > farthest ? squared : farthest;
      for (int axis = 0; axis < 3; axis++) {
        builder->rows[3 * corner + axis][triangle] = point[axis];
      }
    }
    memcpy(&builder->rows[GZ_ID_ROW][triangle], &triangle, sizeof triangle);
  }
  tree->reach = 1.001f * sqrtf(farthest); // the factor covers the floats' rounding
}

static graze_status build_from_rows(gz_tree_builder *builder) {
  graze_tree *tree = builder->tree;
  choose_frame(tree);
  fill_rows(builder);
  // Padded leaves are seldom under two thirds full, so this spares them a copy on the way.
  size_t triangles = tree->mesh->triangle_count;
  GZ_TRY(gz_resize_slots(builder, tree->padded ? triangles + triangles / 2 : triangles));
  GZ_TRY(GZ_RESERVE(&builder->nodes, tree->mesh->triangle_count / 3 + 2));
  return GZ_DISPATCH(gz_build_nodes)(builder);
}

static uint8_t level_axes_of(const graze_tree *tree, const gz_node *leaf) {
  graze_vec3 first = gz_tree_triangle(tree, tree->slot_triangles[leaf->first]).corners[0];
  unsigned axes = 7;
  for (uint32_t slot = leaf->first; slot < leaf->first + leaf->count && axes; slot++) {
    gz_triangle triangle = gz_tree_triangle(tree, tree->slot_triangles[slot]);
    for (int i = 0; i < 3; i++) {
      graze_vec3 corner = triangle.corners[i];
      axes &= (corner.x == first.x) + 2u * (corner.y == first.y) + 4u * (corner.z == first.z);
    }
  }
  return (uint8_t)axes;
}

/// What only a tree whose vertices never move has.
static graze_status finish_rigid(graze_tree *tree) {
  for (gz_node *node = tree->nodes; node < tree->nodes + tree->node_count; node++) {
    node->level_axes = node->count ? level_axes_of(tree, node) : 0;
  }
  return gz_tabulate_small_mesh(tree);
}

// Comes after the rows are freed, so that the copy of the nodes adds nothing to the peak.
static graze_status pack_nodes(gz_tree_builder *builder) {
  graze_tree *tree = builder->tree;
  if (tree->padded) {
    GZ_TRY(gz_resize_slots(builder, tree->slot_count));
  }
  tree->node_count = (uint32_t)builder->nodes.count;
  tree->nodes = gz_alloc_aligned(tree->node_count, sizeof *tree->nodes);
  if (!tree->nodes) {
    return gz_out_of_memory();
  }
  memcpy(tree->nodes, builder->nodes.items, tree->node_count * sizeof *tree->nodes);
  return tree->padded ? GRAZE_OK : finish_rigid(tree);
}

void gz_tree_free_nodes(graze_tree *tree) {
  gz_free_aligned(tree->nodes);
  gz_free(tree->slot_triangles);
  gz_free(tree->leaf_corners);
  gz_free_aligned(tree->small);
}

void gz_tree_take_nodes(graze_tree *tree, const graze_tree *from) {
  gz_tree_free_nodes(tree);
  tree->nodes = from->nodes;
  tree->slot_triangles = from->slot_triangles;
  tree->leaf_corners = from->leaf_corners;
  tree->small = from->small;
  tree->node_count = from->node_count;
  tree->slot_count = from->slot_count;
  tree->depth = from->depth;
  tree->origin = from->origin;
  tree->unit = from->unit;
  tree->reach = from->reach;
}

graze_status gz_tree_build(graze_tree *tree) {
  // An odd number of cache lines keeps the rows out of each other's cache sets.
  size_t row_length = ((tree->mesh->triangle_count / 16 + 2) | 1) * 16;
  float *memory =
      gz_alloc_aligned((GZ_BUILD_ROWS + 1) * row_length + row_length / 16, sizeof(float));
  if (!memory) {
    return gz_out_of_memory();
  }
  graze_tree fresh = {.mesh = tree->mesh, .vertices = tree->vertices, .padded = tree->padded};
  gz_tree_builder builder = {.tree = &fresh,
                             .row_length = row_length,
                             .spare_row = memory + GZ_BUILD_ROWS * row_length,
                             .sides = (uint8_t *)(memory + (GZ_BUILD_ROWS + 1) * row_length)};
  for (size_t row = 0; row < GZ_BUILD_ROWS; row++) {
    builder.rows[row] = memory + row * row_length;
  }
  graze_status status = build_from_rows(&builder);
  gz_free_aligned(memory);
  status = status == GRAZE_OK ? pack_nodes(&builder) : status;
  gz_free(builder.nodes.items);
  if (status != GRAZE_OK) {
    gz_tree_free_nodes(&fresh);
    return status;
  }
  gz_tree_take_nodes(tree, &fresh);
  return GRAZE_OK;
}
