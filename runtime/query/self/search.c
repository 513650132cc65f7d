// Keeping a tree's cache in step with its vertices, and its list of suspects with the cache.
#include "query/self/cache.h"
#include "tree/refit/refit.h"

enum {
  /// Past this many suspects for each triangle, they are no longer kept for the next search.
  SUSPECTS_PER_TRIANGLE = 16,
  /// Visiting a suspect costs about as much as this many pairs of groups.
  SUSPECT_WORK = 16,
};

static void destroy_cache(gz_self_cache *cache) {
  gz_self_free_groups(cache);
  gz_fans_free(&cache->fans);
  gz_free_aligned(cache->points[0]);
  gz_free(cache->flat_hubs);
  gz_free(cache->dirty_hubs);
  gz_free(cache->is_listed);
  gz_free(cache->suspects.items);
  gz_free(cache);
}

static graze_status create_cache(graze_tree *tree) {
  gz_self_cache *cache = gz_alloc_zeroed(1, sizeof *cache);
  if (!cache) {
    return gz_out_of_memory();
  }
  size_t count = tree->mesh->vertex_count;
  cache->points[0] = gz_alloc_aligned(2 * count, sizeof(gz_f4));
  cache->flat_hubs = gz_alloc(count, sizeof *cache->flat_hubs);
  cache->dirty_hubs = gz_alloc(count + GZ_LANES, sizeof *cache->dirty_hubs);
  cache->is_listed = gz_alloc_zeroed(count, sizeof *cache->is_listed);
  graze_status status =
      cache->points[0] && cache->flat_hubs && cache->dirty_hubs && cache->is_listed
          ? gz_fans_create(tree->mesh, &cache->fans)
          : gz_out_of_memory();
  if (status != GRAZE_OK) {
    destroy_cache(cache);
    return status;
  }
  cache->points[1] = cache->points[0] + count;
  tree->self_cache = cache;
  tree->destroy_self_cache = destroy_cache;
  return GRAZE_OK;
}

// A deforming tree gives each leaf eight slots, so its first slot tells its number.
static uint32_t first_leaf_below(const graze_tree *tree, uint32_t index) {
  while (!tree->nodes[index].count) {
    index = tree->nodes[index].first;
  }
  return tree->nodes[index].first / GRAZE_LEAF_TRIANGLES;
}

/// Marks the patches that have changed since the last search, or that move.
static void mark_patches(gz_self_cache *cache, const graze_tree *tree, uint32_t index) {
  const gz_upper_node *upper = &tree->refit->patches.uppers[index];
  bool moves = cache->interval.from < 1 && upper->displacement > 0;
  if (!moves && upper->revision <= cache->revision) {
    return;
  }
  if (upper->left) {
    mark_patches(cache, tree, upper->left);
    mark_patches(cache, tree, upper->left + 1);
    return;
  }
  // A binary tree has one more leaf than it has pairs of siblings.
  uint32_t first = first_leaf_below(tree, upper->node);
  uint32_t last = first + (upper->pairs.end - upper->pairs.begin);
  for (uint32_t leaf = first; leaf <= last; leaf++) {
    gz_self_mark_dirty(cache, leaf);
    cache->groups[leaf].transient = moves;
  }
}

/// Cleans all below a group but the transient leaves. Gives whether any of those is there.
static bool clean_groups(gz_self_cache *cache, uint32_t index) {
  gz_group *group = &cache->groups[index];
  if (index < cache->leaf_count) {
    bool transient = group->transient;
    group->transient = false;
    group->dirty = transient ? GZ_ALL_LANES : 0;
    cache->dirty_leaf_count -= !transient;
    return transient;
  }
  for (unsigned rest = group->dirty; rest; rest &= rest - 1) {
    unsigned lane = (unsigned)__builtin_ctz(rest);
    group->dirty ^= (unsigned)!clean_groups(cache, group->first + lane) << lane;
  }
  return group->dirty;
}

static bool frame_suits(const gz_self_cache *cache, graze_bounds box) {
  double farthest = gz_max(gz_max_norm(gz_sub(box.min, cache->origin)),
                           gz_max_norm(gz_sub(box.max, cache->origin)));
  return farthest <= cache->unit && 16 * farthest >= cache->unit;
}

// The frame, the pad and the number of ends hold for every leaf, so they change only along with all
// the leaves. Where that is for their sake alone, they get room to spare.
static void choose_frame(gz_self_cache *cache, const gz_self_search *search) {
  const graze_tree *tree = search->instance->tree;
  int ends = cache->interval.from < cache->interval.to ? 2 : 1;
  graze_bounds box = tree->bounds;
  if (cache->interval.from < 1) {
    box = gz_bounds_merge(box, gz_tree_vertex_motion(tree).start_bounds);
  }
  bool most = 2 * (size_t)cache->dirty_leaf_count > cache->leaf_count;
  if (!most && ends <= cache->ends && search->distance <= cache->distance &&
      frame_suits(cache, box)) {
    return;
  }
  for (uint32_t leaf = 0; leaf < cache->leaf_count; leaf++) {
    gz_self_mark_dirty(cache, leaf);
  }
  cache->ends = ends;
  cache->origin = gz_bounds_center(box);
  cache->unit = 1.5 * gz_max_norm(gz_bounds_half(box)) + 0x1p-50 * gz_bounds_reach(box) + 0x1p-1000;
  cache->distance = (most ? 1 : 2) * search->distance + 0x1p-22 * cache->unit;
  cache->pad = (float)gz_min(1.0001 * cache->distance / cache->unit, 8) + GZ_SELF_FLOAT_ERROR;
}

static graze_status visit_suspect(const gz_self_cache *cache, gz_self_search *search,
                                  uint64_t key) {
  const uint32_t *triangles = search->instance->tree->slot_triangles;
  graze_triangle_pair places = gz_pair_of_key(key);
  uint32_t a = triangles[cache->groups[places.a / GZ_LANES].first + places.a % GZ_LANES];
  uint32_t b = triangles[cache->groups[places.b / GZ_LANES].first + places.b % GZ_LANES];
  return search->visit(search, a < b ? a : b, a < b ? b : a);
}

graze_status gz_self_note_suspect(gz_self_cache *cache, gz_self_search *search, uint64_t key) {
  size_t most = SUSPECTS_PER_TRIANGLE * (size_t)search->instance->tree->mesh->triangle_count;
  cache->complete &= cache->suspects.count < most;
  GZ_TRY(cache->complete ? GZ_PUSH(&cache->suspects, key) : GRAZE_OK);
  search->work += SUSPECT_WORK;
  return visit_suspect(cache, search, key);
}

static graze_status visit_kept_suspects(const gz_self_cache *cache, gz_self_search *search) {
  for (size_t i = 0; i < cache->suspects.count && !search->stopped; i++) {
    GZ_TRY(i % 1024 ? GRAZE_OK : gz_check_interrupt());
    GZ_TRY(visit_suspect(cache, search, cache->suspects.items[i]));
  }
  return GRAZE_OK;
}

static void drop_dirty_suspects(gz_self_cache *cache) {
  size_t kept = 0;
  for (size_t i = 0; i < cache->suspects.count; i++) {
    graze_triangle_pair places = gz_pair_of_key(cache->suspects.items[i]);
    cache->suspects.items[kept] = cache->suspects.items[i];
    kept += !(cache->groups[places.a / GZ_LANES].dirty | cache->groups[places.b / GZ_LANES].dirty);
  }
  cache->suspects.count = kept;
}

static graze_status search_dirty_leaves(gz_self_cache *cache, gz_self_search *search) {
  cache->complete = false;
  drop_dirty_suspects(cache);
  GZ_TRY(visit_kept_suspects(cache, search));
  if (search->stopped || cache->dirty_leaf_count == 0) {
    cache->complete = cache->dirty_leaf_count == 0;
    return GRAZE_OK;
  }
  GZ_DISPATCH(gz_self_test_fans)(cache, search->instance->tree);
  if (search->filter) {
    gz_self_classify_groups(cache, search->instance->tree, search->filter);
  }
  cache->complete = true;
  graze_status status = GZ_DISPATCH(gz_self_walk)(cache, search);
  cache->complete &= status == GRAZE_OK && !search->stopped;
  if (cache->complete) {
    clean_groups(cache, cache->group_count - 1);
  }
  return status;
}

static graze_status search_locked(gz_self_search *search) {
  graze_tree *tree = search->instance->tree;
  const gz_refit *refit = tree->refit;
  GZ_TRY(tree->self_cache ? GRAZE_OK : create_cache(tree));
  gz_self_cache *cache = tree->self_cache;
  uint64_t build = refit ? refit->build_revision : 0, revision = refit ? refit->revision : 0;
  if (!cache->groups || cache->build != build) {
    cache->suspects.count = 0;
    GZ_TRY(gz_self_build_groups(cache, tree));
    cache->build = build;
  }
  bool moves = search->instance->deforming && gz_tree_vertex_motion(tree).start;
  gz_interval interval = moves ? search->interval : (gz_interval){1, 1};
  if (cache->complete && cache->revision == revision && search->distance <= cache->distance &&
      interval.from >= cache->interval.from && interval.to <= cache->interval.to) {
    return visit_kept_suspects(cache, search);
  }
  cache->interval = interval;
  if (refit) {
    mark_patches(cache, tree, 0);
  }
  cache->revision = revision;
  choose_frame(cache, search);
  return search_dirty_leaves(cache, search);
}

graze_status gz_self_search_run(gz_self_search *search) {
  pthread_mutex_t *lock = &search->instance->tree->build_lock;
  search->work = 0;
  search->stopped = false;
  pthread_mutex_lock(lock);
  graze_status status = search_locked(search);
  pthread_mutex_unlock(lock);
  return status;
}
