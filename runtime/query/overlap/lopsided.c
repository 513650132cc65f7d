// A small mesh against a vast one, such as a part on a floor. The floats of the vast tree can't
// resolve the small one, so this walks the vast tree in doubles, and takes its nearby triangles one
// at a time. Its cost doesn't depend on the vast mesh's size.
#include "query/overlap/walk.h"
#include "query/traverse/box.h"

static graze_status search_leaf(gz_walk *walk, const gz_node *leaf, graze_bounds around_small) {
  const gz_instance *vast = walk->plan->a;
  for (uint32_t slot = leaf->first; slot < leaf->first + leaf->count; slot++) {
    gz_triangle triangle = gz_world_triangle(vast, vast->tree->slot_triangles[slot]);
    if (gz_bounds_overlap(gz_bounds_of_points(triangle.corners, 3), around_small)) {
      GZ_TRY(GZ_DISPATCH(gz_walk_face)(walk, false, slot, 0));
    }
  }
  return gz_check_interrupt();
}

graze_status gz_walk_lopsided(gz_walk *walk) {
  const gz_instance *vast = walk->plan->a, *small = walk->plan->b;
  graze_bounds around_small = gz_transform_bounds(&small->transform, small->tree->bounds);
  uint32_t stack[GZ_MAX_DEPTH + 1];
  stack[0] = 0;
  for (int height = 1; height > 0 && !gz_walk_is_over(walk);) {
    const gz_node *node = gz_tree_node(vast->tree, stack[--height]);
    walk->context->box_tests++;
    gz_box box = gz_world_box(vast->tree, &vast->transform, node, gz_box_margin(vast));
    if (!gz_bounds_overlap(gz_bounds_of_box(&box), around_small)) {
      continue;
    }
    if (node->count) {
      GZ_TRY(search_leaf(walk, node, around_small));
    } else {
      assert(height < GZ_MAX_DEPTH);
      stack[height++] = node->first + 1;
      stack[height++] = node->first;
    }
  }
  return GRAZE_OK;
}
