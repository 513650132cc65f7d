// Queries for the nearest of many bodies: along a ray, and between two groups.
#include <float.h>

#include "query/ray.h"
#include "query/touch.h"
#include "query/traverse/box.h"
#include "world/world.h"

enum {
  /// Building the tree costs about as much as testing every box this many times, so a world in
  /// which all moves, and which casts few rays, pays little for it.
  SCANS_BEFORE_INDEXING = 2,
  INSERTION_COST = 10, ///< in bodies built into a new tree
};

/// For a body with a mesh. The step's box will do, though a sweep or a margin has grown it.
static graze_bounds ray_box(gz_bodies *bodies, gz_body *body) {
  if (!gz_has_changed(bodies, body)) {
    return bodies->boxes.items[body->rank];
  }
  gz_update_world_pose(bodies, body);
  return gz_body_bounds(body);
}

static graze_status index_all(gz_bodies *bodies) {
  GZ_TRY(gz_box_tree_begin(&bodies->index, bodies->slots.count));
  for (uint32_t slot = 0; slot < bodies->slots.count; slot++) {
    gz_body *body = gz_body_at(bodies, slot);
    bodies->leaves.items[slot] =
        body->shape ? gz_box_tree_add(&bodies->index, ray_box(bodies, body), slot) : 0;
    body->flags |= GZ_INDEXED;
  }
  gz_box_tree_build(&bodies->index);
  bodies->unindexed.count = 0;
  return GRAZE_OK;
}

static graze_status index_changed(gz_bodies *bodies) {
  for (; bodies->unindexed.count > 0; bodies->unindexed.count--) {
    uint32_t slot = bodies->unindexed.items[bodies->unindexed.count - 1];
    gz_body *body = gz_body_at(bodies, slot);
    uint32_t *leaf = &bodies->leaves.items[slot];
    if (*leaf) {
      gz_box_tree_remove(&bodies->index, *leaf);
      *leaf = 0;
    }
    GZ_TRY(body->shape ? gz_box_tree_insert(&bodies->index, ray_box(bodies, body), slot, leaf)
                       : GRAZE_OK);
    body->flags |= GZ_INDEXED;
  }
  return GRAZE_OK;
}

/// Offers a search the bodies that are not in the tree as they now stand.
static graze_status scan_unindexed(gz_bodies *bodies, gz_box_search *search) {
  for (size_t i = 0; i < bodies->unindexed.count; i++) {
    uint32_t slot = bodies->unindexed.items[i];
    gz_body *body = gz_body_at(bodies, slot);
    GZ_TRY(body->shape ? gz_box_search_offer(search, ray_box(bodies, body), slot) : GRAZE_OK);
  }
  return GRAZE_OK;
}

typedef struct ray_search {
  gz_box_search base;
  graze_world *world;
  graze_vec3 origin, direction;
  graze_vec3 slowness; ///< the reciprocals of the unit direction
  uint32_t wanted;     ///< GZ_INDEXED while in the tree, where the others' leaves are out of date
  graze_ray_hit nearest;
} ray_search;

/// gz_box_entry for a box on the world's axes, with at least its room for rounding.
static double ray_entry(const gz_box_search *search, graze_bounds box) {
  const ray_search *ray = (const ray_search *)search;
  double reach = gz_max(gz_max_norm(box.min), gz_max_norm(box.max)) + gz_max_norm(ray->origin);
  double error = 4 * GZ_BOX_ERROR * reach + DBL_MIN, entry = 0, leave = INFINITY;
  graze_vec3 to_min = gz_sub(box.min, ray->origin), to_max = gz_sub(box.max, ray->origin);
  for (int axis = 0; axis < 3; axis++) {
    double low = gz_component(to_min, axis) - error, high = gz_component(to_max, axis) + error;
    double slowness = gz_component(ray->slowness, axis);
    if (fabs(slowness) < 0x1p60) {
      entry = gz_max(entry, gz_min(low * slowness, high * slowness));
      leave = gz_min(leave, gz_max(low * slowness, high * slowness));
    } else if (low > 0 || high < 0) {
      return INFINITY;
    }
  }
  return entry <= leave ? entry : INFINITY;
}

static graze_status cast_at_body(gz_box_search *search, uint32_t slot) {
  ray_search *ray = (ray_search *)search;
  gz_body *body = gz_body_at(&ray->world->bodies, slot);
  if ((body->flags & GZ_INDEXED) != ray->wanted) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_prepare_tree(ray->world, body));
  gz_instance instance = gz_body_instance(body);
  if (gz_is_hidden(&instance, false)) {
    return GRAZE_OK;
  }
  graze_tree_hit met;
  GZ_TRY(gz_raycast_faces(&instance, ray->origin, ray->direction, search->limit, &met));
  if (met.distance < ray->nearest.distance ||
      (met.distance == ray->nearest.distance && body->generation < ray->nearest.body.generation)) {
    ray->nearest =
        (graze_ray_hit){body->record->id, met.triangle, met.point, met.normal, met.distance};
    search->limit = met.distance;
  }
  return GRAZE_OK;
}

graze_status graze_world_raycast(graze_world *world, graze_vec3 origin, graze_vec3 direction,
                                 double max_distance, graze_ray_hit *hit) {
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_check_ray(origin, direction, max_distance));
  gz_bodies *bodies = &world->bodies;
  if (bodies->unindexed.count > 0 && ++bodies->scans > SCANS_BEFORE_INDEXING) {
    bool many = bodies->unindexed.count * INSERTION_COST > bodies->slots.count;
    GZ_TRY(many ? index_all(bodies) : index_changed(bodies));
    bodies->scans = 0;
  }
  graze_vec3 unit = gz_normalize(direction);
  ray_search ray = {{ray_entry, cast_at_body, max_distance, 0},
                    world,
                    origin,
                    direction,
                    {1 / unit.x, 1 / unit.y, 1 / unit.z},
                    .nearest.distance = INFINITY};
  GZ_TRY(scan_unindexed(bodies, &ray.base));
  ray.wanted = GZ_INDEXED;
  GZ_TRY(gz_box_tree_search(&bodies->index, &ray.base));
  world->contexts->box_tests += ray.base.box_tests;
  *hit = ray.nearest;
  return GRAZE_OK;
}

graze_status gz_check_pair_filter(graze_pair_filter pairs) {
  if ((unsigned)pairs > GRAZE_PAIRS_APART) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "pairs %d is not a graze_pair_filter", (int)pairs);
  }
  return GRAZE_OK;
}

typedef struct gap_search {
  gz_box_search base;
  graze_world *world;
  graze_pair_filter pairs;
  gz_body *own; ///< of the first group; the tree holds the second
  graze_bounds own_box;
  graze_nearest_pair nearest;
} gap_search;

static double box_gap(const gz_box_search *search, graze_bounds box) {
  return gz_bounds_gap(((const gap_search *)search)->own_box, box);
}

/// Of equally near pairs, the one whose first body was spawned first, and then its second.
static graze_status measure_body(gz_box_search *search, uint32_t slot) {
  gap_search *gaps = (gap_search *)search;
  graze_nearest_pair *best = &gaps->nearest;
  const gz_body *other = gz_body_at(&gaps->world->bodies, slot);
  graze_body_id a = gaps->own->record->id, b = other->record->id;
  bool precedes =
      gz_pair_key(a.generation, b.generation) < gz_pair_key(best->a.generation, best->b.generation);
  if (a.index == slot || (best->gap.distance == 0 && !precedes) ||
      !gz_filter_takes(gaps->pairs, gz_pair_rule_at(&gaps->world->rules, gaps->own, other,
                                                    (double)gz_present_step(gaps->world)))) {
    return GRAZE_OK;
  }
  graze_separation gap;
  GZ_TRY(gz_body_distance(gaps->world, a, b, search->limit, &gap));
  if (gap.distance < best->gap.distance || (gap.distance == best->gap.distance && precedes)) {
    *best = (graze_nearest_pair){a, b, gap};
    search->limit = gap.distance;
  }
  return GRAZE_OK;
}

static graze_status search_groups(gap_search *gaps, const graze_body_id *a, size_t a_count,
                                  const graze_body_id *b, size_t b_count, gz_box_tree *tree) {
  gz_body *body;
  GZ_TRY(gz_box_tree_begin(tree, b_count));
  for (size_t i = 0; i < b_count; i++) {
    GZ_TRY(gz_find_body(gaps->world, b[i], &body));
    if (body->shape) {
      gz_update_world_pose(&gaps->world->bodies, body);
      gz_box_tree_add(tree, gz_body_bounds(body), b[i].index);
    }
  }
  gz_box_tree_build(tree);
  for (size_t i = 0; i < a_count; i++) {
    GZ_TRY(gz_check_interrupt());
    GZ_TRY(gz_find_body(gaps->world, a[i], &body));
    if (body->shape) {
      gz_update_world_pose(&gaps->world->bodies, body);
      gaps->own = body;
      gaps->own_box = gz_body_bounds(body);
      GZ_TRY(gz_box_tree_search(tree, &gaps->base));
    }
  }
  return GRAZE_OK;
}

graze_status graze_world_distance(graze_world *world, const graze_body_id *a, size_t a_count,
                                  const graze_body_id *b, size_t b_count, graze_pair_filter pairs,
                                  graze_nearest_pair *nearest) {
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_check_pair_filter(pairs));
  gap_search gaps = {{box_gap, measure_body, INFINITY, 0}, world, .nearest.gap.distance = INFINITY};
  gaps.pairs = pairs;
  gz_box_tree tree = {0};
  graze_status status = search_groups(&gaps, a, a_count, b, b_count, &tree);
  gz_box_tree_free(&tree);
  world->contexts->box_tests += gaps.base.box_tests;
  if (status == GRAZE_OK) {
    *nearest = gaps.nearest;
  }
  return status;
}
