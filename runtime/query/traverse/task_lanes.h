// Lists of node pairs, eight at a time: taking tasks off a stack, and putting subtasks on it.
#ifndef GZ_QUERY_TRAVERSE_TASK_LANES_H
#define GZ_QUERY_TRAVERSE_TASK_LANES_H

#include "query/traverse/box_lanes.h"
#include "query/traverse/context.h"

/// How eight tasks divide.
typedef struct gz_division {
  unsigned a, b;        ///< the lanes where each box does; neither, for two leaves
  gz_i8 mask_a, mask_b; ///< the same
  gz_i8 next_a, next_b; ///< the left child where split, and otherwise the node itself
} gz_division;

/// The split rule of every walk. Unlike the paper's, a box under half the other's size waits for
/// it.
GZ_INLINE gz_division gz_divide_tasks(const gz_boxes *a, gz_f8 size_a, const uint32_t *nodes_a,
                                      const gz_boxes *b, gz_f8 size_b, const uint32_t *nodes_b) {
  gz_i8 inner_a = gz_equal_int(a->count, gz_splat_int(0));
  gz_i8 inner_b = gz_equal_int(b->count, gz_splat_int(0));
  gz_i8 split_a = inner_a & ~(inner_b & gz_less(size_a + size_a, size_b));
  gz_i8 split_b = inner_b & ~(inner_a & gz_less(size_b + size_b, size_a));
  return (gz_division){gz_bits(split_a),
                       gz_bits(split_b),
                       split_a,
                       split_b,
                       gz_select_int(split_a, a->first, gz_load_int(nodes_a)),
                       gz_select_int(split_b, b->first, gz_load_int(nodes_b))};
}

GZ_INLINE void gz_append_pairs(gz_node_pairs *list, gz_i8 nodes_a, gz_i8 nodes_b, unsigned lanes) {
  assert(list->a.count + GZ_LANES <= list->a.capacity &&
         list->a.count + GZ_LANES <= list->b.capacity);
  list->a.count =
      gz_append_lanes(list->a.items, list->b.items, list->a.count, nodes_a, nodes_b, lanes);
}

GZ_INLINE void gz_append_subtasks(gz_node_pairs *list, const gz_division *split, unsigned lanes) {
  unsigned split_a = lanes & split->a, split_b = lanes & split->b;
  gz_i8 left_a = split->next_a, left_b = split->next_b;
  gz_append_pairs(list, left_a, left_b, split_a | split_b);
  gz_append_pairs(list, left_a + 1, left_b, split_a);
  gz_append_pairs(list, left_a, left_b + 1, split_b);
  gz_append_pairs(list, left_a + 1, left_b + 1, split_a & split_b);
}

/// Pops `count` nodes. Spare lanes repeat one of them, so that all are safe to load.
GZ_INLINE void gz_pop_nodes(graze_tree *tree, uint32_t *top, size_t count, uint32_t *nodes) {
  gz_store_int(&top[count], gz_splat_int((int32_t)top[0]));
  for (size_t i = 0; i < count; i += GZ_LANES) {
    gz_store_int(&nodes[i], gz_load_int(&top[i]));
  }
  if (tree->refit) {
    for (size_t i = 0; i < count; i++) {
      gz_tree_node(tree, nodes[i]);
    }
  }
}

#endif
