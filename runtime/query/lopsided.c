// A small mesh against a vast one, such as a part on a floor. The floats of the vast tree can't
// resolve the small one, so this walk takes the vast one's nearby triangles one at a time, and
// culls the small tree against each in doubles. Its cost doesn't depend on the vast mesh's size.
#include "geometry/predicates.h"
#include "query/walk.h"

/// A node's box in the world.
typedef struct world_box {
  graze_vec3 center;
  graze_vec3 arms[3]; ///< the axes times the half sizes
  double error;       ///< how far outside it a world vertex may lie
} world_box;

static world_box place_box(const gz_placed *placed, const gz_node *node) {
  const graze_tree *tree = placed->tree;
  world_box box = {.error = 8 * gz_transform_error(&placed->transform, tree->bounds)};
  gz_node_box(tree, node, &box.center, box.arms);
  box.center = gz_transform_point(&placed->transform, box.center);
  for (int axis = 0; axis < 3; axis++) {
    box.arms[axis] = gz_rotate(&placed->transform, box.arms[axis]);
  }
  return box;
}

static bool box_reaches_bounds(const world_box *box, graze_bounds bounds) {
  graze_vec3 half =
      gz_add(gz_add(gz_abs(box->arms[0]), gz_abs(box->arms[1])), gz_abs(box->arms[2]));
  graze_bounds around = {gz_sub(box->center, half), gz_add(box->center, half)};
  return gz_bounds_overlap(gz_bounds_grow(around, box->error), bounds);
}

static bool box_reaches_plane(const world_box *box, const gz_plane *plane) {
  graze_vec3 offset = gz_sub(box->center, plane->a);
  double reach = 0, span = gz_sum_norm(offset);
  for (int axis = 0; axis < 3; axis++) {
    reach += fabs(gz_dot(plane->normal, box->arms[axis]));
    span += gz_sum_norm(box->arms[axis]);
  }
  // As in gz_plane_side, for any point of the box.
  double error = gz_sum_norm(plane->magnitude) * (0x1p-49 * span + box->error) + 0x1p-1000;
  return fabs(gz_dot(plane->normal, offset)) <= reach + error;
}

/// A walk of one tree that stops at each leaf whose box reaches some bounds, and perhaps a plane.
typedef struct leaf_search {
  const gz_placed *placed;
  graze_bounds bounds;
  const gz_plane *plane;
  uint32_t stack[GZ_MAX_DEPTH + 1];
  int height;
} leaf_search;

static const gz_node *next_leaf(leaf_search *search, gz_walk *walk) {
  while (search->height > 0 && !gz_walk_is_over(walk)) {
    const gz_node *node = gz_tree_node(search->placed->tree, search->stack[--search->height]);
    world_box box = place_box(search->placed, node);
    walk->walker->box_tests++;
    if (!box_reaches_bounds(&box, search->bounds) ||
        (search->plane && !box_reaches_plane(&box, search->plane))) {
      continue;
    }
    if (node->count) {
      return node;
    }
    search->stack[search->height++] = node->first + 1;
    search->stack[search->height++] = node->first;
  }
  return NULL;
}

static graze_status test_triangle(gz_walk *walk, uint32_t slot_a) {
  const gz_walk_plan *plan = walk->plan;
  uint32_t triangle_a = plan->a->tree->slot_triangles[slot_a];
  gz_triangle triangle = gz_world_triangle(plan->a, triangle_a);
  gz_plane plane = gz_plane_through(triangle.corners[0], triangle.corners[1], triangle.corners[2]);
  leaf_search search = {plan->b, gz_bounds_of_points(triangle.corners, 3), &plane, {0}, 1};
  for (const gz_node *leaf; (leaf = next_leaf(&search, walk));) {
    walk->walker->triangle_tests += leaf->count;
    for (uint32_t slot_b = leaf->first; slot_b < leaf->first + leaf->count; slot_b++) {
      if ((!plan->welded || slot_a < slot_b) &&
          gz_walk_decide(walk, triangle_a, plan->b->tree->slot_triangles[slot_b], false)) {
        GZ_TRY(gz_walk_record_slots(walk, &slot_a, &slot_b, 1));
      }
    }
  }
  return gz_check_interrupt();
}

graze_status gz_walk_lopsided(gz_walk *walk) {
  const gz_placed *small = walk->plan->b;
  graze_bounds around_small = gz_transform_bounds(&small->transform, small->tree->bounds);
  leaf_search search = {walk->plan->a, around_small, NULL, {0}, 1};
  for (const gz_node *leaf; (leaf = next_leaf(&search, walk));) {
    for (uint32_t slot = leaf->first; slot < leaf->first + leaf->count; slot++) {
      GZ_TRY(test_triangle(walk, slot));
    }
  }
  return GRAZE_OK;
}
