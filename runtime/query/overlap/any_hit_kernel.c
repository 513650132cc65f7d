// The search for any one hit: depth first, the likeliest tasks first. Each round waits for the one
// before, so it is written to have a short chain of dependent work, and few branches.
#include "query/overlap/test_lanes.h"

enum {
  /// A descent that finds nothing for this long probably has the whole task tree to go through.
  ROUNDS = 200,
  /// A warm start is this many rounds above its hit.
  WARM_ROUNDS = 3,
};

/// Untested forks, the likeliest on top. Two make a round, so below them all lies an empty one.
typedef struct fork_stack {
  uint32_t a[GZ_LANES * (ROUNDS + 1)], b[GZ_LANES * (ROUNDS + 1)];
  size_t count;
} fork_stack;

/// Which of a fork's four lanes have a task, by whether a splits and whether b does.
static const uint8_t FORK_LANES[2][2] = {{0x1, 0x3}, {0x5, 0xf}};

/// While a node is tested, its children or its corners come from memory.
GZ_INLINE void fetch_below(const graze_tree *tree, const gz_node *node) {
  const char *start = node->count ? (const char *)tree->leaf_corners : (const char *)tree->nodes;
  const char *below = start + node->first * (node->count ? 9 * sizeof(int16_t) : sizeof *node);
  __builtin_prefetch(below);
  __builtin_prefetch(below + (node->count ? GZ_CACHE_LINE : 0));
}

GZ_INLINE void lay_out_nodes(graze_tree *tree, uint32_t branch, bool is_b, uint32_t nodes[4]) {
  uint32_t left = branch >> 1, right = left + (branch & 1);
  gz_tree_node(tree, left);
  nodes[0] = left;
  nodes[1] = is_b ? right : left;
  nodes[2] = is_b ? left : right;
  nodes[3] = right;
  fetch_below(tree, &tree->nodes[left]);
  fetch_below(tree, &tree->nodes[right]);
}

/// Takes the top two forks, and gives the lanes of their tasks.
GZ_INLINE unsigned pop_forks(const gz_walk_plan *plan, fork_stack *stack, uint32_t *nodes_a,
                             uint32_t *nodes_b) {
  unsigned lanes = 0;
  GZ_UNROLL
  for (size_t half = 0; half < 2; half++) {
    uint32_t a = stack->a[stack->count], b = stack->b[stack->count];
    lay_out_nodes(plan->a->tree, a, false, &nodes_a[4 * half]);
    lay_out_nodes(plan->b->tree, b, true, &nodes_b[4 * half]);
    unsigned real = stack->count > 0;
    lanes |= (FORK_LANES[a & 1][b & 1] & -real) << 4 * half;
    stack->count -= real;
  }
  return lanes;
}

/// One stage of a bitonic sort: of lanes i and i ^ flip, the earlier gets the greater key.
GZ_INLINE gz_f8 order_lanes(gz_f8 keys, int flip) {
  gz_f8 others = {keys[0 ^ flip], keys[1 ^ flip], keys[2 ^ flip], keys[3 ^ flip],
                  keys[4 ^ flip], keys[5 ^ flip], keys[6 ^ flip], keys[7 ^ flip]};
  const gz_i8 lanes = {0, 1, 2, 3, 4, 5, 6, 7};
  return gz_select((lanes ^ flip) - lanes, gz_min8(keys, others), gz_max8(keys, others));
}

/// The order for gz_permute that puts the chosen lanes first, the most remote at their head.
GZ_INLINE gz_i8 remotest_first(gz_f8 remoteness, unsigned chosen) {
  gz_i8 is_chosen = gz_splat_int((int32_t)chosen) << (gz_i8){31, 30, 29, 28, 27, 26, 25, 24};
  gz_f8 keys = gz_select(is_chosen, gz_min8(remoteness, gz_splat(1e30f)), gz_splat(-1));
  keys = (gz_f8)(((gz_i8)keys & ~7) | (gz_i8){0, 1, 2, 3, 4, 5, 6, 7});
  keys = order_lanes(keys, 1);
  keys = order_lanes(order_lanes(keys, 3), 1);
  return (gz_i8)order_lanes(order_lanes(order_lanes(keys, 7), 2), 1) & 7;
}

GZ_INLINE graze_status run_round(gz_walk *walk, fork_stack *stack) {
  const gz_walk_plan *plan = walk->plan;
  uint32_t nodes_a[GZ_LANES], nodes_b[GZ_LANES];
  unsigned lanes = pop_forks(plan, stack, nodes_a, nodes_b);
  walk->context->box_tests += gz_count_lanes(lanes);
  side a, b;
  gz_box_pairs pairs;
  load_side(plan, false, nodes_a, 0, &a);
  load_side(plan, true, nodes_b, 0, &b);
  pair_prepared(&a.boxes, a.facing, &b.boxes, &pairs);
  outcome tested = test_tasks(walk, &a, &b, &pairs, lanes);

  const gz_division *split = &tested.split;
  unsigned forked = tested.overlap & ~tested.by_faces & (split->a | split->b);
  gz_f8 sizes = a.size + b.size;
  gz_i8 order = remotest_first(gz_dot8(pairs.offset, pairs.offset) / (sizes * sizes), forked);
  assert(stack->count + 1 + GZ_LANES <= GZ_COUNT_OF(stack->a));
  gz_store_int(&stack->a[stack->count + 1],
               gz_permute_int(2 * split->next_a - split->mask_a, order));
  gz_store_int(&stack->b[stack->count + 1],
               gz_permute_int(2 * split->next_b - split->mask_b, order));
  stack->count += gz_count_lanes(forked);
  return finish_tasks(walk, &a, &b, lanes, &tested);
}

graze_status GZ_KERNEL(gz_walk_any_hit)(gz_walk *walk, gz_fork *start) {
  fork_stack stack;
  stack.count = 1;
  stack.a[0] = stack.b[0] = 0;
  stack.a[1] = start->a;
  stack.b[1] = start->b;
  gz_fork tops[ROUNDS];
  for (int round = 0; round < ROUNDS && stack.count > 0; round++) {
    tops[round] = (gz_fork){stack.a[stack.count], stack.b[stack.count]};
    GZ_TRY(run_round(walk, &stack));
    GZ_TRY(walk->leaf_count > 0 ? GZ_KERNEL(gz_walk_leaves)(walk, true) : GRAZE_OK);
    if (gz_walk_is_over(walk)) {
      *start = tops[round > WARM_ROUNDS ? round - WARM_ROUNDS : 0];
      return GRAZE_OK;
    }
  }
  for (size_t i = 1; i <= stack.count; i++) {
    GZ_TRY(gz_walk_push_fork(walk, (gz_fork){stack.a[i], stack.b[i]}));
  }
  return GRAZE_OK;
}
