// The vertices in Morton order, under a complete binary tree of boxes.
#include <string.h>

#include "base/sort.h"
#include "deform/deformer.h"
#include "geometry/morton.h"
#include "mesh/mesh.h"

enum {
  BUCKET = 32 ///< the vertices under a leaf
};

struct gz_vertex_index {
  const graze_mesh *mesh;
  size_t leaf_count;    ///< a power of two; the last leaves may be empty
  uint32_t *order;      ///< after the boxes
  graze_bounds boxes[]; ///< the root is 1, and the children of k are 2k and 2k + 1
};

static void fill(gz_vertex_index *index, uint64_t *keys) {
  const graze_mesh *mesh = index->mesh;
  for (uint32_t id = 0; id < mesh->vertex_count; id++) {
    keys[id] = gz_morton_code(mesh->vertices[id], mesh->extent) << 32 | id;
  }
  gz_sort_keys(keys, keys + mesh->vertex_count, mesh->vertex_count);
  graze_bounds *leaves = &index->boxes[index->leaf_count];
  for (size_t leaf = 0; leaf < index->leaf_count; leaf++) {
    leaves[leaf] = gz_bounds_empty();
  }
  for (size_t i = 0; i < mesh->vertex_count; i++) {
    index->order[i] = (uint32_t)keys[i];
    leaves[i / BUCKET] = gz_bounds_add(leaves[i / BUCKET], mesh->vertices[index->order[i]]);
  }
  for (size_t node = index->leaf_count - 1; node > 0; node--) {
    index->boxes[node] = gz_bounds_merge(index->boxes[2 * node], index->boxes[2 * node + 1]);
  }
}

graze_status gz_vertex_index_create(const graze_mesh *mesh, gz_vertex_index **index) {
  size_t count = mesh->vertex_count, leaf_count = 1;
  while (leaf_count * BUCKET < count) {
    leaf_count *= 2;
  }
  gz_vertex_index *made =
      gz_alloc(1, sizeof *made + 2 * leaf_count * sizeof(graze_bounds) + count * sizeof(uint32_t));
  uint64_t *keys = gz_alloc(2 * count, sizeof *keys);
  if (!made || !keys) {
    gz_free(made);
    gz_free(keys);
    return gz_out_of_memory();
  }
  *made = (gz_vertex_index){mesh, leaf_count, (uint32_t *)&made->boxes[2 * leaf_count]};
  fill(made, keys);
  gz_free(keys);
  *index = made;
  return GRAZE_OK;
}

/// The node must not be empty.
static graze_status take_all(const gz_vertex_index *index, size_t node, gz_id_list *ids) {
  size_t count = BUCKET;
  for (; node < index->leaf_count; node *= 2) {
    count *= 2;
  }
  size_t first = (node - index->leaf_count) * BUCKET, left = index->mesh->vertex_count - first;
  count = count < left ? count : left;
  GZ_TRY(GZ_RESERVE(ids, ids->count + count));
  memcpy(&ids->items[ids->count], &index->order[first], count * sizeof *ids->items);
  ids->count += count;
  return GRAZE_OK;
}

static graze_status find_below(const gz_vertex_index *index, size_t node, const graze_bounds *box,
                               gz_id_list *ids) {
  if (!gz_bounds_overlap(index->boxes[node], *box)) {
    return GRAZE_OK;
  }
  if (gz_bounds_hold(*box, index->boxes[node].min) &&
      gz_bounds_hold(*box, index->boxes[node].max)) {
    return take_all(index, node, ids);
  }
  if (node < index->leaf_count) {
    GZ_TRY(find_below(index, 2 * node, box, ids));
    return find_below(index, 2 * node + 1, box, ids);
  }
  GZ_TRY(GZ_RESERVE(ids, ids->count + BUCKET));
  size_t first = (node - index->leaf_count) * BUCKET;
  for (size_t i = first; i < first + BUCKET && i < index->mesh->vertex_count; i++) {
    ids->items[ids->count] = index->order[i];
    ids->count += gz_bounds_hold(*box, index->mesh->vertices[index->order[i]]);
  }
  return GRAZE_OK;
}

graze_status gz_vertex_index_find(const gz_vertex_index *index, graze_bounds box, gz_id_list *ids) {
  return find_below(index, 1, &box, ids);
}
