#include "tree/refit/patches.h"

typedef struct cutter {
  const graze_tree *tree;
  gz_patches *patches;
  uint32_t *triangles_below; ///< for each node
  uint32_t *last_patch;      ///< for each vertex, 1 + the last patch that listed it
  uint32_t patch_vertex_count, leaf_vertex_count;
} cutter;

/// Also gives the number of upper nodes.
static uint32_t count_triangles(const graze_tree *tree, uint32_t *below) {
  uint32_t uppers = 1;
  for (uint32_t index = tree->node_count; index-- > 0;) {
    const gz_node *node = &tree->nodes[index];
    if (index != 1) {
      below[index] = node->count ? node->count : below[node->first] + below[node->first + 1];
      uppers += below[index] > GZ_PATCH_TRIANGLES ? 2 : 0;
    }
  }
  return uppers;
}

static void list_leaf(cutter *cut, const gz_node *leaf, uint32_t patch) {
  const graze_tree *tree = cut->tree;
  gz_patches *patches = cut->patches;
  uint32_t *listed = &patches->leaf_vertices[cut->leaf_vertex_count], count = 0;
  gz_leaf_shape *shape = &patches->leaf_shapes[leaf->first / GRAZE_LEAF_TRIANGLES];
  for (uint32_t slot = 0; slot < GRAZE_LEAF_TRIANGLES; slot++) {
    const uint32_t *corners =
        &tree->mesh->indices[3 * (size_t)tree->slot_triangles[leaf->first + slot]];
    for (int corner = 0; corner < 3; corner++) {
      uint32_t place = 0;
      while (place < count && listed[place] != corners[corner]) {
        place++;
      }
      listed[place] = corners[corner];
      count += place == count;
      shape->corners[corner][slot] = (uint8_t)place;
    }
  }
  cut->leaf_vertex_count += count;
  for (uint32_t i = 0; i < count; i++) {
    if (cut->last_patch[listed[i]] != patch + 1) {
      cut->last_patch[listed[i]] = patch + 1;
      patches->patch_vertices[cut->patch_vertex_count++] = listed[i];
    }
  }
}

static void list_subtree(cutter *cut, uint32_t index, uint32_t patch) {
  const gz_node *node = &cut->tree->nodes[index];
  gz_patches *patches = cut->patches;
  patches->upper_of[index] = patch;
  uint32_t *span = &patches->spans[index / 2].at[index % 2];
  span[0] = cut->leaf_vertex_count;
  if (node->count) {
    list_leaf(cut, node, patch);
  } else {
    patches->uppers[patch].pairs.end++;
    list_subtree(cut, node->first, patch);
    list_subtree(cut, node->first + 1, patch);
  }
  span[1] = cut->leaf_vertex_count;
}

static void make_patch(cutter *cut, uint32_t patch) {
  const graze_tree *tree = cut->tree;
  gz_upper_node *upper = &cut->patches->uppers[patch];
  const gz_node *node = &tree->nodes[upper->node];
  upper->triangle_count = cut->triangles_below[upper->node];
  upper->pairs.begin = upper->pairs.end = node->count ? 0 : node->first / 2;
  upper->vertices.begin = cut->patch_vertex_count;
  list_subtree(cut, upper->node, patch);
  upper->vertices.end = cut->patch_vertex_count;
  // One step right and then all the way left ends near the middle.
  for (uint32_t right = 1; !node->count; right = 0) {
    node = &tree->nodes[node->first + right];
  }
  memcpy(upper->sample, &tree->mesh->indices[3 * (size_t)tree->slot_triangles[node->first]],
         sizeof upper->sample);
}

static void make_upper_node(cutter *cut, uint32_t index, uint32_t node, uint32_t parent) {
  gz_patches *patches = cut->patches;
  patches->uppers[index] = (gz_upper_node){.node = node, .parent = parent};
  patches->upper_of[node] = index;
  if (cut->triangles_below[node] <= GZ_PATCH_TRIANGLES) {
    make_patch(cut, index);
    return;
  }
  uint32_t left = patches->uppers[index].left = patches->upper_count;
  patches->upper_count += 2;
  make_upper_node(cut, left, cut->tree->nodes[node].first, index);
  make_upper_node(cut, left + 1, cut->tree->nodes[node].first + 1, index);
}

/// Allocates zeros, and counts them. After a failure `bytes` is SIZE_MAX.
static void *take(gz_patches *patches, size_t count, size_t size) {
  void *block = gz_alloc_zeroed(count, size);
  patches->bytes = block && patches->bytes != SIZE_MAX ? patches->bytes + count * size : SIZE_MAX;
  return block;
}

static graze_status trim(gz_patches *patches, uint32_t **list, size_t count) {
  uint32_t *trimmed = gz_realloc(*list, count, sizeof **list);
  if (!trimmed) {
    return gz_out_of_memory();
  }
  *list = trimmed;
  patches->bytes += count * sizeof **list;
  return GRAZE_OK;
}

// While the sets are made, `marked` is the set that a set last grew into.
static graze_status add_owner(gz_patches *patches, uint32_t vertex, uint32_t patch) {
  uint32_t set = patches->owners_of[vertex], grown = (uint32_t)patches->owners.items[set].marked;
  if (grown == 0 || patches->owners.items[grown].patch != patch) {
    grown = (uint32_t)patches->owners.count;
    GZ_TRY(GZ_PUSH(&patches->owners, (gz_owners){patch, set, 0}));
    patches->owners.items[set].marked = grown;
  }
  patches->owners_of[vertex] = grown;
  return GRAZE_OK;
}

static graze_status list_owners(gz_patches *patches) {
  GZ_TRY(GZ_PUSH(&patches->owners, (gz_owners){0}));
  for (uint32_t patch = 0; patch < patches->upper_count; patch++) {
    gz_range listed = patches->uppers[patch].vertices;
    for (uint32_t i = listed.begin; i < listed.end; i++) {
      GZ_TRY(add_owner(patches, patches->patch_vertices[i], patch));
    }
  }
  for (size_t set = 0; set < patches->owners.count; set++) {
    patches->owners.items[set].marked = 0;
  }
  patches->bytes += patches->owners.capacity * sizeof(gz_owners);
  return GRAZE_OK;
}

size_t gz_mark_owners(gz_patches *patches, uint32_t set) {
  size_t marked = 0;
  for (; set != 0; set = patches->owners.items[set].rest) {
    patches->owners.items[set].marked = patches->edits;
    gz_upper_node *upper = &patches->uppers[patches->owners.items[set].patch];
    marked += !upper->dirty;
    for (; !upper->dirty; upper = &patches->uppers[upper->parent]) {
      upper->dirty = true;
    }
  }
  return marked;
}

static graze_status cut_tree(cutter *cut) {
  const graze_tree *tree = cut->tree;
  gz_patches *patches = cut->patches;
  size_t uppers = count_triangles(tree, cut->triangles_below), pairs = tree->node_count / 2;
  size_t corners = 3 * (size_t)tree->mesh->triangle_count;
  patches->uppers = take(patches, uppers, sizeof *patches->uppers);
  patches->touched = take(patches, uppers, sizeof *patches->touched);
  patches->upper_of = take(patches, tree->node_count, sizeof *patches->upper_of);
  patches->owners_of = take(patches, tree->mesh->vertex_count, sizeof *patches->owners_of);
  patches->spans = take(patches, pairs, sizeof *patches->spans);
  patches->leaf_shapes = take(patches, pairs, sizeof *patches->leaf_shapes);
  patches->freshness = take(patches, pairs, sizeof *patches->freshness);
  patches->patch_vertices = gz_alloc(corners, sizeof *patches->patch_vertices);
  patches->leaf_vertices = gz_alloc(corners, sizeof *patches->leaf_vertices);
  if (patches->bytes == SIZE_MAX || !patches->patch_vertices || !patches->leaf_vertices) {
    return gz_out_of_memory();
  }
  patches->upper_count = 1;
  make_upper_node(cut, 0, 0, 0);
  GZ_TRY(trim(patches, &patches->patch_vertices, cut->patch_vertex_count));
  GZ_TRY(trim(patches, &patches->leaf_vertices, cut->leaf_vertex_count));
  return list_owners(patches);
}

graze_status gz_patches_create(const graze_tree *tree, gz_patches *patches) {
  *patches = (gz_patches){0};
  cutter cut = {.tree = tree,
                .patches = patches,
                .triangles_below = gz_alloc(tree->node_count, sizeof(uint32_t)),
                .last_patch = gz_alloc_zeroed(tree->mesh->vertex_count, sizeof(uint32_t))};
  graze_status status = cut.triangles_below && cut.last_patch ? cut_tree(&cut) : gz_out_of_memory();
  gz_free(cut.triangles_below);
  gz_free(cut.last_patch);
  if (status != GRAZE_OK) {
    gz_patches_free(patches);
  }
  return status;
}

void gz_patches_free(gz_patches *patches) {
  gz_free(patches->uppers);
  gz_free(patches->upper_of);
  gz_free(patches->patch_vertices);
  gz_free(patches->leaf_vertices);
  gz_free(patches->spans);
  gz_free(patches->leaf_shapes);
  gz_free(patches->owners_of);
  gz_free(patches->owners.items);
  gz_free(patches->freshness);
  gz_free(patches->touched);
  *patches = (gz_patches){0};
}
