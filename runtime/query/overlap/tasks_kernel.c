// The task tree's inner levels: eight box tests at a time, whose survivors become subtasks.
#include "query/overlap/test_lanes.h"

enum {
  /// Vectors of tasks are prepared this many at a time, so that their long chains overlap.
  GROUP = 4
};

// Most tasks divide into four, which share their nodes and so are kept together.
GZ_INLINE void push_subtasks(gz_walk *walk, const outcome *tested) {
  const gz_division *split = &tested->split;
  gz_node_pairs *fours = &walk->fours, *tasks = &walk->tasks;
  unsigned lanes = tested->overlap & ~tested->by_faces, twos = lanes & (split->a ^ split->b);
  gz_append_pairs(fours, split->next_a, split->next_b, lanes & split->a & split->b);
  gz_append_pairs(tasks, split->next_a, split->next_b, twos);
  gz_append_pairs(tasks, split->next_a - split->mask_a, split->next_b - split->mask_b, twos);
}

GZ_INLINE graze_status run_tasks(gz_walk *walk, const side *a, const side *b, unsigned lanes) {
  gz_box_pairs pairs;
  pair_prepared(&a->boxes, a->facing, &b->boxes, &pairs);
  outcome tested = test_tasks(walk, a, b, &pairs, lanes);
  push_subtasks(walk, &tested);
  return finish_tasks(walk, a, b, lanes, &tested);
}

/// Node pairs taken off a stack.
typedef struct round_nodes {
  uint32_t a[GZ_ROUND_TASKS], b[GZ_ROUND_TASKS];
  size_t count;
} round_nodes;

/// Takes at most `most` pairs that stand for `weight` tasks each, and makes room for what follows.
GZ_INLINE graze_status begin_round(gz_walk *walk, gz_node_pairs *stack, size_t most, size_t weight,
                                   round_nodes *taken) {
  size_t count = taken->count = stack->a.count < most ? stack->a.count : most;
  assert(count <= GZ_ROUND_TASKS);
  GZ_TRY(gz_node_pairs_reserve(&walk->tasks, 4 * weight * count));
  GZ_TRY(gz_node_pairs_reserve(&walk->fours, weight * count));
  size_t bottom = stack->a.count -= count;
  gz_pop_nodes(walk->plan->a->tree, &stack->a.items[bottom], count, taken->a);
  gz_pop_nodes(walk->plan->b->tree, &stack->b.items[bottom], count, taken->b);
  walk->context->box_tests += weight * count;
  return GRAZE_OK;
}

GZ_INLINE void prefetch_nodes(const gz_walk_plan *plan, const round_nodes *taken, size_t first) {
  if (first < taken->count) {
    GZ_UNROLL
    for (int lane = 0; lane < GZ_LANES; lane++) {
      __builtin_prefetch(&plan->a->tree->nodes[taken->a[first + lane]]);
      __builtin_prefetch(&plan->b->tree->nodes[taken->b[first + lane]]);
    }
  }
}

static graze_status run_fours(gz_walk *walk) {
  const gz_walk_plan *plan = walk->plan;
  size_t whole = walk->fours.a.count / GZ_LANES * GZ_LANES;
  round_nodes taken;
  GZ_TRY(begin_round(walk, &walk->fours, whole < GZ_ROUND_TASKS / 4 ? whole : GZ_ROUND_TASKS / 4, 4,
                     &taken));
  for (size_t first = 0; first < taken.count; first += GZ_LANES) {
    prefetch_nodes(plan, &taken, first + GZ_LANES);
    side a[2], b[2];
    GZ_UNROLL
    for (int child = 0; child < 2; child++) {
      load_side(plan, false, &taken.a[first], child, &a[child]);
      load_side(plan, true, &taken.b[first], child, &b[child]);
    }
    GZ_NO_UNROLL
    for (int i = 0; i < 4; i++) {
      GZ_TRY(run_tasks(walk, &a[i / 2], &b[i % 2], GZ_ALL_LANES));
    }
  }
  return GRAZE_OK;
}

GZ_INLINE graze_status run_singles(gz_walk *walk) {
  const gz_walk_plan *plan = walk->plan;
  round_nodes taken;
  GZ_TRY(begin_round(walk, &walk->tasks, GZ_ROUND_TASKS, 1, &taken));
  for (size_t first = 0; first < taken.count; first += (size_t)GROUP * GZ_LANES) {
    side a[GROUP], b[GROUP];
    size_t vectors = 0;
    for (size_t next = first; next < taken.count && vectors < GROUP; next += GZ_LANES, vectors++) {
      load_side(plan, false, &taken.a[next], 0, &a[vectors]);
      load_side(plan, true, &taken.b[next], 0, &b[vectors]);
    }
    for (size_t i = 0; i < vectors; i++) {
      size_t start = first + i * GZ_LANES;
      prefetch_nodes(plan, &taken, start + (size_t)GROUP * GZ_LANES);
      GZ_TRY(run_tasks(walk, &a[i], &b[i], gz_first_lanes(taken.count - start)));
    }
  }
  return GRAZE_OK;
}

/// Makes single tasks of all the fours.
static graze_status spread_fours(gz_walk *walk) {
  gz_node_pairs *fours = &walk->fours, *tasks = &walk->tasks;
  GZ_TRY(gz_node_pairs_reserve(tasks, 4 * fours->a.count));
  for (size_t i = 0; i < fours->a.count; i++, tasks->a.count += 4) {
    gz_i4 nodes_a = (int32_t)fours->a.items[i] + (gz_i4){0, 0, 1, 1};
    gz_i4 nodes_b = (int32_t)fours->b.items[i] + (gz_i4){0, 1, 0, 1};
    memcpy(&tasks->a.items[tasks->a.count], &nodes_a, sizeof nodes_a);
    memcpy(&tasks->b.items[tasks->a.count], &nodes_b, sizeof nodes_b);
  }
  fours->a.count = 0;
  return GRAZE_OK;
}

static graze_status find_all(gz_walk *walk, size_t pause_at) {
  for (;;) {
    size_t singles = walk->tasks.a.count, fours = walk->fours.a.count;
    if (singles + fours == 0 || singles + 4 * fours >= pause_at || gz_walk_is_over(walk)) {
      return spread_fours(walk);
    }
    if (fours >= GZ_LANES && singles < GZ_ROUND_TASKS) {
      GZ_TRY(run_fours(walk));
    } else {
      GZ_TRY(singles < GZ_ROUND_TASKS / 4 ? spread_fours(walk) : GRAZE_OK);
      GZ_TRY(run_singles(walk));
    }
    if (walk->leaf_count >= GZ_ROUND_TASKS / 4) {
      GZ_TRY(gz_check_interrupt());
      GZ_TRY(GZ_KERNEL(gz_walk_leaves)(walk, false));
    }
  }
}

graze_status GZ_KERNEL(gz_walk_tasks)(gz_walk *walk, size_t pause_at) {
  GZ_TRY(find_all(walk, pause_at));
  return GZ_KERNEL(gz_walk_leaves)(walk, true);
}
