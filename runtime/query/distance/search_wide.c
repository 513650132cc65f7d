// A distance query in doubles, for a part over a vast floor or for bodies very far apart. Where a
// leaf is the larger of a pair, its triangles take its place, since they are far thinner than it.
#include "query/distance/search.h"
#include "query/traverse/box.h"

/// A node's box, or one triangle.
typedef struct item {
  const gz_node *node; ///< NULL for a triangle
  uint32_t slot;
  graze_vec3 center;
  double size;
  union {
    gz_box box;
    gz_triangle triangle;
  };
} item;

typedef struct wide_walk {
  gz_search *search;
  const gz_instance *instance[2];
  double margin;
} wide_walk;

static item node_item(const wide_walk *walk, int side, uint32_t index) {
  item result = {.node = gz_tree_node(walk->instance[side]->tree, index)};
  result.box =
      gz_world_box(walk->instance[side]->tree, &walk->instance[side]->transform, result.node, 0);
  result.center = result.box.center;
  result.size = gz_sum_norm(result.box.half);
  return result;
}

static item triangle_item(const wide_walk *walk, int side, uint32_t slot) {
  const gz_instance *instance = walk->instance[side];
  item result = {.slot = slot};
  result.triangle = gz_world_triangle(instance, instance->tree->slot_triangles[slot]);
  graze_bounds bounds = gz_bounds_of_points(result.triangle.corners, 3);
  result.center = gz_bounds_center(bounds);
  result.size = gz_sum_norm(gz_bounds_half(bounds));
  return result;
}

/// From a point to the item's nearest one.
static graze_vec3 way_to(const item *it, graze_vec3 point) {
  if (!it->node) {
    return gz_sub(gz_nearest_point_triangle(point, &it->triangle).on_b, point);
  }
  const gz_box *box = &it->box;
  graze_vec3 offset = gz_box_view(box, gz_sub(box->center, point));
  offset = gz_sub(offset, gz_vec_max(gz_vec_min(offset, box->half), gz_scale(box->half, -1)));
  return gz_add(gz_add(gz_scale(box->axes[0], offset.x), gz_scale(box->axes[1], offset.y)),
                gz_scale(box->axes[2], offset.z));
}

/// Where the item begins along a unit direction from a point.
static double start_along(const item *it, graze_vec3 point, graze_vec3 direction) {
  if (it->node) {
    return gz_dot(gz_sub(it->center, point), direction) - gz_box_reach(&it->box, direction);
  }
  double start = INFINITY;
  for (int i = 0; i < 3; i++) {
    start = gz_min(start, gz_dot(gz_sub(it->triangle.corners[i], point), direction));
  }
  return start;
}

/// Their gap along the way from the middle of the smaller to the larger.
static double gap_between(const item *a, const item *b) {
  const item *large = a->size > b->size ? a : b, *small = a->size > b->size ? b : a;
  graze_vec3 direction = gz_normalize(way_to(large, small->center));
  return start_along(large, small->center, direction) +
         start_along(small, small->center, gz_scale(direction, -1));
}

static graze_status visit(const wide_walk *walk, const item *a, const item *b) {
  if (!a->node && !b->node) {
    walk->search->context->triangle_tests++;
    gz_search_offer(walk->search, a->slot, b->slot);
    return GRAZE_OK;
  }
  int side = !a->node || (b->node && b->size > a->size);
  const gz_node *node = side ? b->node : a->node;
  int count = node->count ? node->count : 2;
  item parts[8];
  double gaps[8];
  for (int i = 0; i < count; i++) {
    parts[i] = (node->count ? triangle_item : node_item)(walk, side, node->first + (uint32_t)i);
    gaps[i] = gap_between(&parts[i], side ? a : b) - walk->margin;
  }
  walk->search->context->box_tests += (uint64_t)count;
  for (int done = 0; done < count; done++) {
    int nearest = 0;
    for (int i = 1; i < count; i++) {
      nearest = gaps[i] < gaps[nearest] ? i : nearest;
    }
    if (gaps[nearest] > walk->search->score) {
      break;
    }
    gaps[nearest] = INFINITY;
    GZ_TRY(side ? visit(walk, a, &parts[nearest]) : visit(walk, &parts[nearest], b));
  }
  return node->count ? GRAZE_OK : gz_search_check(walk->search);
}

// From afar, all of one body is about as near to each triangle of the other, so the walk would pair
// a great many before it had a good score. Looking from one triangle on each side gives it one.
static graze_status look_across(const wide_walk *walk, const item *a, const item *b) {
  item from_b = triangle_item(walk, 1, 0);
  GZ_TRY(visit(walk, a, &from_b));
  item from_a = triangle_item(walk, 0, walk->search->slots.slot_a);
  return visit(walk, &from_a, b);
}

graze_status gz_search_wide(gz_search *search) {
  wide_walk walk = {
      search, {search->a, search->b}, gz_box_margin(search->a) + gz_box_margin(search->b)};
  item a = node_item(&walk, 0, 0), b = node_item(&walk, 1, 0);
  bool far_apart = gz_max_norm(gz_sub(a.center, b.center)) > a.size + b.size;
  GZ_TRY(far_apart && search->key == UINT64_MAX ? look_across(&walk, &a, &b) : GRAZE_OK);
  return visit(&walk, &a, &b);
}
