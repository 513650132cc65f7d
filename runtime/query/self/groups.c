// Collapsing a binary tree into groups of eight, with all its leaves at one level. Each level's
// groups are the largest subtrees that hold no more than eight of the level below.
#include "query/self/cache.h"

typedef struct grouper {
  graze_tree *tree;
  GZ_ARRAY(gz_group) groups;
  uint32_t *weights; ///< for each node, the groups of the last level below it
  uint32_t next_child;
} grouper;

static double median_of(graze_vec3 v) {
  return gz_max(gz_min(v.x, v.y), gz_min(gz_max(v.x, v.y), v.z));
}

/// Whether an axis-aligned box around a node's is several times as wide.
static bool is_oblique(const gz_node *node) {
  gz_transform axes = gz_node_transform(node);
  graze_vec3 half = {gz_node_half(node, 0), gz_node_half(node, 1), gz_node_half(node, 2)};
  graze_vec3 aligned = {gz_dot(gz_abs(axes.rows[0]), half), gz_dot(gz_abs(axes.rows[1]), half),
                        gz_dot(gz_abs(axes.rows[2]), half)};
  return median_of(aligned) > 5 * median_of(half);
}

static graze_status add_leaves(grouper *work, uint32_t index) {
  const gz_node *node = gz_tree_node(work->tree, index);
  if (node->count) {
    work->weights[index] = 1;
    return GZ_PUSH(&work->groups,
                   (gz_group){.first = node->first, .node = index, .count = (uint8_t)node->count});
  }
  GZ_TRY(add_leaves(work, node->first));
  GZ_TRY(add_leaves(work, node->first + 1));
  work->weights[index] = work->weights[node->first] + work->weights[node->first + 1];
  return GRAZE_OK;
}

static graze_status add_level(grouper *work, uint32_t index) {
  uint32_t weight = work->weights[index], first = work->next_child;
  if (weight <= GZ_LANES) {
    bool oblique = false;
    for (; work->next_child < first + weight; work->next_child++) {
      gz_group *child = &work->groups.items[work->next_child];
      child->parent = (uint32_t)work->groups.count;
      oblique |= is_oblique(&work->tree->nodes[child->node]);
    }
    work->weights[index] = 1;
    return GZ_PUSH(
        &work->groups,
        (gz_group){.first = first, .node = index, .count = (uint8_t)weight, .oblique = oblique});
  }
  uint32_t left = work->tree->nodes[index].first;
  GZ_TRY(add_level(work, left));
  GZ_TRY(add_level(work, left + 1));
  work->weights[index] = work->weights[left] + work->weights[left + 1];
  return GRAZE_OK;
}

static graze_status add_groups(grouper *work, uint32_t *leaf_count) {
  GZ_TRY(add_leaves(work, 0));
  *leaf_count = work->weights[0];
  do {
    GZ_TRY(add_level(work, 0));
  } while (work->weights[0] > 1);
  work->groups.items[work->next_child].parent = work->next_child;
  return GRAZE_OK;
}

static void list_corners(gz_self_cache *cache, const graze_tree *tree, uint32_t index) {
  const gz_group *leaf = &cache->groups[index];
  for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
    size_t triangle = tree->slot_triangles[leaf->first + (lane < leaf->count ? lane : 0)];
    for (size_t corner = 0; corner < 3; corner++) {
      uint32_t vertex = tree->mesh->indices[3 * triangle + corner];
      cache->corners[index].vertices[corner][lane] = vertex;
      cache->corners[index].hubs[corner][lane] = cache->fans.hub_of[vertex];
    }
  }
}

graze_status gz_self_build_groups(gz_self_cache *cache, graze_tree *tree) {
  gz_self_free_groups(cache);
  grouper work = {.tree = tree, .weights = gz_alloc(tree->node_count, sizeof(uint32_t))};
  graze_status status = work.weights ? add_groups(&work, &cache->leaf_count) : gz_out_of_memory();
  gz_free(work.weights);
  cache->groups = work.groups.items;
  cache->group_count = (uint32_t)work.groups.count;
  if (status == GRAZE_OK) {
    cache->corners = gz_alloc_aligned(cache->leaf_count, sizeof *cache->corners);
    cache->boxes[0] =
        gz_alloc_aligned(2 * (work.groups.count - cache->leaf_count), sizeof(gz_group_boxes));
    cache->leaf_boxes[0] = gz_alloc_aligned(2 * (size_t)cache->leaf_count, sizeof(gz_leaf_boxes));
    cache->neighbours = gz_alloc_zeroed(cache->leaf_count, sizeof *cache->neighbours);
    cache->classes = gz_alloc(cache->group_count, sizeof *cache->classes);
    status = cache->corners && cache->neighbours && cache->classes && cache->leaf_boxes[0] &&
                     cache->boxes[0]
                 ? GRAZE_OK
                 : gz_out_of_memory();
  }
  if (status != GRAZE_OK) {
    gz_self_free_groups(cache);
    return status;
  }
  cache->boxes[1] = cache->boxes[0] + (cache->group_count - cache->leaf_count);
  cache->leaf_boxes[1] = cache->leaf_boxes[0] + cache->leaf_count;
  for (uint32_t leaf = 0; leaf < cache->leaf_count; leaf++) {
    list_corners(cache, tree, leaf);
    gz_self_mark_dirty(cache, leaf);
  }
  return GRAZE_OK;
}

void gz_self_classify_groups(gz_self_cache *cache, const graze_tree *tree,
                             const gz_face_filter *filter) {
  assert(filter->serial != 0);
  for (uint32_t index = 0; cache->class_serial != filter->serial && index < cache->group_count;
       index++) {
    const gz_group *group = &cache->groups[index];
    uint64_t classes = 0;
    for (uint32_t i = group->first; i < group->first + group->count; i++) {
      classes |= index < cache->leaf_count
                     ? (uint64_t)1 << gz_class_of(filter, 0, tree->slot_triangles[i])
                     : cache->classes[i];
    }
    cache->classes[index] = classes;
  }
  cache->class_serial = filter->serial;
}

void gz_self_free_groups(gz_self_cache *cache) {
  gz_free(cache->groups);
  gz_free_aligned(cache->corners);
  gz_free_aligned(cache->boxes[0]);
  gz_free(cache->neighbours);
  gz_free(cache->classes);
  gz_free_aligned(cache->leaf_boxes[0]);
  cache->leaf_boxes[0] = NULL;
  cache->groups = NULL;
  cache->neighbours = NULL;
  cache->classes = NULL;
  cache->class_serial = 0;
  cache->corners = NULL;
  cache->boxes[0] = NULL;
  cache->dirty_leaf_count = 0;
  cache->complete = false;
}
