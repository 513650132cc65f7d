// The task tree's inner levels: eight box tests at a time, whose survivors become subtasks.
#include "query/task_lanes.h"
#include "query/walk.h"

enum {
  /// Vectors of tasks are prepared this many at a time, so that their long chains overlap.
  GROUP = 4
};

/// Eight nodes of one tree, ready to be paired.
typedef struct side {
  gz_boxes boxes;
  gz_f8 facing[4]; ///< for a
  gz_f8 size;      ///< the sum of the half sizes
  uint32_t nodes[GZ_LANES];
} side;

/// The outcome of eight tasks.
typedef struct outcome {
  unsigned overlap;
  gz_division split;
  gz_f8 remoteness; ///< low for boxes that are likely to hold a hit
} outcome;

/// Loads the nodes that come `shift` after these.
GZ_INLINE void load_side(const gz_walk_plan *plan, bool is_b, const uint32_t *nodes, int shift,
                         side *loaded) {
  gz_boxes *boxes = &loaded->boxes;
  gz_load_boxes((is_b ? plan->b : plan->a)->tree->nodes + shift, nodes, boxes);
  gz_store_int(loaded->nodes, gz_load_int(nodes) + shift);
  if (is_b) {
    gz_bring_over(&plan->relation, boxes);
  } else {
    gz_face_other_tree(&plan->relation, boxes, loaded->facing);
  }
  loaded->size = boxes->half[0] + boxes->half[1] + boxes->half[2];
}

/// The lanes in which a crowded box is small enough to hide among the triangles of a leaf.
GZ_INLINE gz_i8 engulfed_by(const side *leaf, const side *other, float crowded) {
  return -leaf->boxes.count & ~-other->boxes.count & gz_less(other->size, leaf->boxes.half[2]) &
         gz_less(gz_splat(crowded), other->size);
}

// Most tasks divide into four, which share their nodes and so are kept together.
GZ_INLINE void push_subtasks(gz_walk *walk, const outcome *tested) {
  const gz_division *split = &tested->split;
  gz_node_pairs *fours = &walk->fours, *tasks = &walk->tasks;
  unsigned twos = tested->overlap & (split->a ^ split->b);
  gz_append_pairs(fours, split->next_a, split->next_b, tested->overlap & split->a & split->b);
  gz_append_pairs(tasks, split->next_a, split->next_b, twos);
  gz_append_pairs(tasks, split->next_a - split->mask_a, split->next_b - split->mask_b, twos);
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
  size_t count = walk->tasks.a.count;
  for (unsigned rank = 0; rank < gz_count_lanes(lanes); rank++) {
    int lane = by_rank[rank];
    int split_a = (int)(tested->split.a >> lane & 1), split_b = (int)(tested->split.b >> lane & 1);
    gz_i4 nodes_a = tested->split.next_a[lane] + (gz_i4){0, split_a, 1, 0};
    gz_i4 nodes_b = tested->split.next_b[lane] + (gz_i4){0, split_b, 0, 1};
    memcpy(&walk->tasks.a.items[count], &nodes_a, sizeof nodes_a);
    memcpy(&walk->tasks.b.items[count], &nodes_b, sizeof nodes_b);
    count += split_a && split_b ? 4 : 2;
    __builtin_prefetch(&walk->plan->a->tree->nodes[nodes_a[0]]);
    __builtin_prefetch(&walk->plan->b->tree->nodes[nodes_b[0]]);
  }
  walk->tasks.a.count = count;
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

GZ_INLINE graze_status run_tasks(gz_walk *walk, const side *a, const side *b,
                                 const gz_box_pairs *pairs, unsigned lanes, bool nearest_first) {
  const gz_walk_plan *plan = walk->plan;
  gz_f8 sizes = a->size + b->size;
  unsigned overlap =
      lanes & ~gz_bits(gz_less(gz_gap_error(&plan->relation, sizes), gz_widest_gap(pairs)));
  unsigned engulfed =
      overlap & gz_bits(engulfed_by(a, b, plan->crowded_b) | engulfed_by(b, a, plan->crowded_a));
  outcome tested = {overlap & ~engulfed,
                    gz_divide_tasks(&a->boxes, a->size, a->nodes, &b->boxes, b->size, b->nodes),
                    gz_dot8(pairs->offset, pairs->offset) / (sizes * sizes)};
  const gz_division *split = &tested.split;
  walk->leaf_count =
      gz_append_lanes(walk->leaves_a, walk->leaves_b, walk->leaf_count, split->next_a,
                      split->next_b, overlap & ~(split->a | split->b));
  if (nearest_first) {
    push_subtasks_nearest_last(walk, &tested);
  } else {
    push_subtasks(walk, &tested);
  }
  if (plan->visits) {
    return note_visits(plan->visits, a->nodes, b->nodes, lanes,
                       (unsigned[]){overlap, split->a, split->b});
  }
  return engulfed ? walk_faces(walk, a->nodes, b->nodes, engulfed) : GRAZE_OK;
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
  GZ_TRY(gz_node_pairs_reserve(&walk->tasks, 4 * weight * count));
  GZ_TRY(gz_node_pairs_reserve(&walk->fours, weight * count));
  size_t bottom = stack->a.count -= count;
  gz_pop_nodes(walk->plan->a->tree, &stack->a.items[bottom], count, taken->a);
  gz_pop_nodes(walk->plan->b->tree, &stack->b.items[bottom], count, taken->b);
  walk->walker->box_tests += weight * count;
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
    gz_box_pairs pairs[4];
    GZ_UNROLL
    for (int child = 0; child < 2; child++) {
      load_side(plan, false, &taken.a[first], child, &a[child]);
      load_side(plan, true, &taken.b[first], child, &b[child]);
    }
    GZ_NO_UNROLL
    for (int i = 0; i < 4; i++) {
      gz_pair_prepared(&a[i / 2].boxes, a[i / 2].facing, &b[i % 2].boxes, &pairs[i]);
    }
    GZ_NO_UNROLL
    for (int i = 0; i < 4; i++) {
      GZ_TRY(run_tasks(walk, &a[i / 2], &b[i % 2], &pairs[i], GZ_ALL_LANES, false));
    }
  }
  return GRAZE_OK;
}

GZ_INLINE graze_status run_singles(gz_walk *walk, size_t most, bool nearest_first) {
  const gz_walk_plan *plan = walk->plan;
  round_nodes taken;
  GZ_TRY(begin_round(walk, &walk->tasks, most, 1, &taken));
  for (size_t first = 0; first < taken.count; first += (size_t)GROUP * GZ_LANES) {
    side a[GROUP], b[GROUP];
    gz_box_pairs pairs[GROUP];
    size_t vectors = 0;
    for (size_t next = first; next < taken.count && vectors < GROUP; next += GZ_LANES, vectors++) {
      load_side(plan, false, &taken.a[next], 0, &a[vectors]);
      load_side(plan, true, &taken.b[next], 0, &b[vectors]);
      gz_pair_prepared(&a[vectors].boxes, a[vectors].facing, &b[vectors].boxes, &pairs[vectors]);
    }
    for (size_t i = 0; i < vectors; i++) {
      size_t start = first + i * GZ_LANES;
      prefetch_nodes(plan, &taken, start + (size_t)GROUP * GZ_LANES);
      GZ_TRY(run_tasks(walk, &a[i], &b[i], &pairs[i], gz_first_lanes(taken.count - start),
                       nearest_first));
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
      GZ_TRY(run_singles(walk, GZ_ROUND_TASKS, false));
    }
    if (walk->leaf_count >= GZ_ROUND_TASKS / 4) {
      GZ_TRY(gz_check_interrupt());
      GZ_TRY(GZ_KERNEL(gz_walk_leaves)(walk, false));
    }
  }
}

// Dives for a hit with one vector of tasks at a time, and tests leaves as soon as it meets them.
static graze_status dive(gz_walk *walk, int rounds) {
  for (; rounds > 0 && walk->tasks.a.count > 0 && !gz_walk_is_over(walk); rounds--) {
    GZ_TRY(run_singles(walk, GZ_LANES, true));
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
