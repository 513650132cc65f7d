// The task tree's inner levels: eight box tests at a time, whose survivors become subtasks.
#include "query/task_lanes.h"
#include "query/walk.h"

/// The outcome of eight tasks.
typedef struct outcome {
  unsigned overlap;
  gz_division split;
  unsigned engulfed; ///< a crowded box is small enough to hide among the triangles of a leaf
  gz_f8 remoteness;  ///< low for boxes that are likely to hold a hit
} outcome;

GZ_INLINE outcome test_tasks(const gz_walk_plan *plan, const uint32_t *nodes_a,
                             const uint32_t *nodes_b, unsigned lanes) {
  gz_boxes a, b;
  gz_box_pairs pairs;
  gz_load_boxes(plan->a->tree->nodes, nodes_a, &a);
  gz_load_boxes(plan->b->tree->nodes, nodes_b, &b);
  gz_pair_boxes(&plan->relation, &a, &b, &pairs);
  gz_f8 size_a = pairs.half_a[0] + pairs.half_a[1] + pairs.half_a[2];
  gz_f8 size_b = pairs.half_b[0] + pairs.half_b[1] + pairs.half_b[2];
  gz_f8 sizes = size_a + size_b;
  gz_i8 apart = gz_less(gz_gap_error(&plan->relation, sizes), gz_widest_gap(&pairs));
  gz_division split = gz_divide_tasks(&a, size_a, nodes_a, &b, size_b, nodes_b);
  gz_i8 in_a =
      gz_less(size_b, pairs.half_a[2]) & gz_less(gz_splat(plan->crowded_b), size_b) & -a.count;
  gz_i8 in_b =
      gz_less(size_a, pairs.half_b[2]) & gz_less(gz_splat(plan->crowded_a), size_a) & -b.count;
  return (outcome){.overlap = lanes & ~gz_bits(apart),
                   .split = split,
                   .engulfed = gz_bits((in_a | in_b) & ~apart) & lanes & (split.a | split.b),
                   .remoteness = gz_dot8(pairs.offset, pairs.offset) / (sizes * sizes)};
}

GZ_INLINE void queue_leaves(gz_walk *walk, const outcome *tested) {
  const gz_division *split = &tested->split;
  walk->leaf_count =
      gz_append_lanes(walk->leaves_a, walk->leaves_b, walk->leaf_count, split->next_a,
                      split->next_b, tested->overlap & ~(split->a | split->b));
}

GZ_INLINE void push_subtasks(gz_walk *walk, const outcome *tested) {
  walk->tasks_a.count = gz_append_subtasks(walk->tasks_a.items, walk->tasks_b.items,
                                           walk->tasks_a.count, &tested->split, tested->overlap);
}

// The likeliest task's subtasks go on top of the stack.
GZ_INLINE void push_subtasks_nearest_last(gz_walk *walk, const outcome *tested) {
  unsigned lanes = tested->overlap & (tested->split.a | tested->split.b);
  // With the lane in its low bits, every key is different, and its rank is a count.
  gz_f8 keys = (gz_f8)(((gz_i8)tested->remoteness & ~7) | (gz_i8){0, 1, 2, 3, 4, 5, 6, 7});
  int by_rank[GZ_LANES] = {0};
  for (unsigned rest = lanes; rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    by_rank[gz_count_lanes(lanes & gz_bits(gz_less(gz_splat(keys[lane]), keys)))] = lane;
  }
  size_t count = walk->tasks_a.count;
  for (unsigned rank = 0; rank < gz_count_lanes(lanes); rank++) {
    int lane = by_rank[rank];
    int split_a = (int)(tested->split.a >> lane & 1), split_b = (int)(tested->split.b >> lane & 1);
    gz_i4 nodes_a = tested->split.next_a[lane] + (gz_i4){0, split_a, 1, 0};
    gz_i4 nodes_b = tested->split.next_b[lane] + (gz_i4){0, split_b, 0, 1};
    memcpy(&walk->tasks_a.items[count], &nodes_a, sizeof nodes_a);
    memcpy(&walk->tasks_b.items[count], &nodes_b, sizeof nodes_b);
    count += split_a && split_b ? 4 : 2;
    __builtin_prefetch(&walk->plan->a->tree->nodes[nodes_a[0]]);
    __builtin_prefetch(&walk->plan->b->tree->nodes[nodes_b[0]]);
  }
  walk->tasks_a.count = count;
}

// Such a leaf's box says nothing about where its triangles are, so they take its place.
static graze_status walk_faces(gz_walk *walk, const uint32_t *nodes_a, const uint32_t *nodes_b,
                               unsigned lanes) {
  for (; lanes; lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    const gz_node *leaf = &walk->plan->a->tree->nodes[nodes_a[lane]];
    bool is_b = !leaf->count;
    leaf = is_b ? &walk->plan->b->tree->nodes[nodes_b[lane]] : leaf;
    for (uint32_t slot = leaf->first; slot < leaf->first + leaf->count; slot++) {
      GZ_TRY(GZ_KERNEL(gz_walk_face)(walk, is_b, slot, is_b ? nodes_a[lane] : nodes_b[lane]));
    }
  }
  return GRAZE_OK;
}

static graze_status note_visits(gz_visits *visits, const uint32_t *nodes_a, const uint32_t *nodes_b,
                                unsigned lanes, const unsigned outcome_bits[3]) {
  for (int lane = 0; lanes >> lane; lane++) {
    GZ_TRY(GZ_PUSH(visits, (gz_visit){nodes_a[lane], nodes_b[lane], outcome_bits[0] >> lane & 1,
                                      outcome_bits[1] >> lane & 1, outcome_bits[2] >> lane & 1}));
  }
  return GRAZE_OK;
}

GZ_INLINE void prefetch_tasks(const gz_walk_plan *plan, const uint32_t *nodes_a,
                              const uint32_t *nodes_b) {
  GZ_UNROLL
  for (int lane = 0; lane < GZ_LANES; lane++) {
    __builtin_prefetch(&plan->a->tree->nodes[nodes_a[lane]]);
    __builtin_prefetch(&plan->b->tree->nodes[nodes_b[lane]]);
  }
}

/// Takes `count` tasks off the stack and tests them.
GZ_INLINE graze_status run_round(gz_walk *walk, size_t count, bool nearest_first) {
  const gz_walk_plan *plan = walk->plan;
  GZ_TRY(gz_walk_reserve(walk, 3 * count));
  uint32_t nodes_a[GZ_ROUND_TASKS], nodes_b[GZ_ROUND_TASKS];
  size_t bottom = walk->tasks_a.count -= count;
  gz_pop_nodes(plan->a->tree, &walk->tasks_a.items[bottom], count, nodes_a);
  gz_pop_nodes(plan->b->tree, &walk->tasks_b.items[bottom], count, nodes_b);
  walk->walker->box_tests += count;
  for (size_t first = 0; first < count; first += GZ_LANES) {
    if (first + GZ_LANES < count) {
      prefetch_tasks(plan, &nodes_a[first + GZ_LANES], &nodes_b[first + GZ_LANES]);
    }
    unsigned lanes = gz_first_lanes(count - first);
    outcome tested = test_tasks(plan, &nodes_a[first], &nodes_b[first], lanes);
    unsigned overlap = tested.overlap;
    tested.overlap &= ~tested.engulfed;
    queue_leaves(walk, &tested);
    if (nearest_first) {
      push_subtasks_nearest_last(walk, &tested);
    } else {
      push_subtasks(walk, &tested);
    }
    if (tested.engulfed) {
      GZ_TRY(walk_faces(walk, &nodes_a[first], &nodes_b[first], tested.engulfed));
    }
    if (plan->visits) {
      GZ_TRY(note_visits(plan->visits, &nodes_a[first], &nodes_b[first], lanes,
                         (unsigned[]){overlap, tested.split.a, tested.split.b}));
    }
  }
  return GRAZE_OK;
}

static graze_status find_all(gz_walk *walk, size_t pause_at) {
  while (walk->tasks_a.count > 0 && walk->tasks_a.count < pause_at && !gz_walk_is_over(walk)) {
    size_t waiting = walk->tasks_a.count;
    GZ_TRY(run_round(walk, waiting < GZ_ROUND_TASKS ? waiting : GZ_ROUND_TASKS, false));
    if (walk->leaf_count >= GZ_ROUND_TASKS / 4) {
      GZ_TRY(gz_check_interrupt());
      GZ_TRY(GZ_KERNEL(gz_walk_leaves)(walk, false));
    }
  }
  return GRAZE_OK;
}

// Dives for a hit with one vector of tasks at a time, and tests leaves as soon as it meets them.
static graze_status dive(gz_walk *walk, int rounds) {
  for (; rounds > 0 && walk->tasks_a.count > 0 && !gz_walk_is_over(walk); rounds--) {
    size_t waiting = walk->tasks_a.count;
    GZ_TRY(run_round(walk, waiting < GZ_LANES ? waiting : GZ_LANES, true));
    if (walk->leaf_count > 0) {
      GZ_TRY(GZ_KERNEL(gz_walk_leaves)(walk, true));
    }
  }
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_walk_tasks)(gz_walk *walk, size_t pause_at) {
  // A dive that finds nothing for this long probably has the whole task tree to go through.
  enum {
    DIVE_ROUNDS = 200
  };
  if (walk->plan->detail == GRAZE_DETAIL_ANY) {
    GZ_TRY(dive(walk, DIVE_ROUNDS));
  }
  GZ_TRY(find_all(walk, pause_at));
  return GZ_KERNEL(gz_walk_leaves)(walk, true);
}
