// A distance query's best-first branch and bound: eight node pairs at a time, the most promising
// first. u is 2⁻²⁴.
#include "query/distance/search.h"
#include "query/traverse/leaf_lanes.h"
#include "query/traverse/task_lanes.h"

/// Eight tested node pairs.
typedef struct tested {
  gz_boxes a, b;
  gz_box_pairs pairs;
  gz_leaf_maps maps; ///< set if any lane has two leaves
  gz_f8 error;       ///< of any length within the pair
  gz_f8 bound;
  gz_f8 heading[3], start; ///< when touching: the fixed direction, and where a's centre is on it
} tested;

/// The half sizes of box b as seen along a direction in a's frame.
GZ_INLINE gz_f8 reach_of_b(const gz_box_pairs *pairs, const gz_f8 direction[3]) {
  gz_f8 reach = {0};
  GZ_UNROLL
  for (int j = 0; j < 3; j++) {
    gz_f8 axis[3] = {pairs->turn[0][j], pairs->turn[1][j], pairs->turn[2][j]};
    reach = gz_madd(gz_abs8(gz_dot8(direction, axis)), pairs->half_b[j], reach);
  }
  return reach;
}

GZ_INLINE gz_f8 reach_of_a(const gz_box_pairs *pairs, const gz_f8 direction[3]) {
  gz_f8 size[3] = {gz_abs8(direction[0]), gz_abs8(direction[1]), gz_abs8(direction[2])};
  return gz_dot8(size, pairs->half_a);
}

GZ_INLINE gz_f8 clamp_to(gz_f8 value, gz_f8 half) {
  return gz_min8(gz_max8(value, -half), half);
}

// The gap along any direction is a lower bound. Projecting from box to box and back finds a
// direction that is close to the best one.
GZ_INLINE gz_f8 gap_between(const gz_box_pairs *pairs) {
  gz_f8 toward[3], on_b[3];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    toward[i] = clamp_to(pairs->offset[i], pairs->half_a[i]) - pairs->offset[i];
  }
  GZ_UNROLL
  for (int j = 0; j < 3; j++) {
    gz_f8 axis[3] = {pairs->turn[0][j], pairs->turn[1][j], pairs->turn[2][j]};
    on_b[j] = clamp_to(gz_dot8(toward, axis), pairs->half_b[j]);
  }
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 point = pairs->offset[i] + gz_dot8(pairs->turn[i], on_b);
    toward[i] = point - clamp_to(point, pairs->half_a[i]);
  }
  gz_f8 gap =
      gz_dot8(toward, pairs->offset) - reach_of_a(pairs, toward) - reach_of_b(pairs, toward);
  return gap / gz_sqrt8(gz_dot8(toward, toward) + 0x1p-100f);
}

GZ_INLINE gz_f8 start_of_overlap(const gz_search *search, tested *t) {
  gz_f8 heading[3] = {gz_splat(search->heading[0]), gz_splat(search->heading[1]),
                      gz_splat(search->heading[2])};
  gz_unrotate8(t->a.rotation, heading, t->heading);
  t->start = gz_dot8(heading, t->a.center);
  gz_f8 start_b = gz_dot8(t->heading, t->pairs.offset) - reach_of_b(&t->pairs, t->heading);
  return t->start + gz_max8(-reach_of_a(&t->pairs, t->heading), start_b);
}

GZ_INLINE void test_pairs(const gz_search *search, const uint32_t *nodes_a, const uint32_t *nodes_b,
                          bool touching, tested *t) {
  const gz_relation *relation = &search->relation;
  gz_load_boxes(search->a->tree->nodes, nodes_a, &t->a);
  gz_load_boxes(search->b->tree->nodes, nodes_b, &t->b);
  gz_pair_boxes(relation, &t->a, &t->b, &t->pairs);
  // Of the sizes, 266u for a leaf's stored corners and under 200u for the turn and the sums. Of the
  // offset, 24u for its turn and the rest for the sums. The vertex errors cover a's centre too.
  gz_f8 sizes = gz_sum_norm8(t->pairs.half_a) + gz_sum_norm8(t->pairs.half_b);
  float fixed = 2 * relation->slack + 16 * relation->vertex_error_a + relation->vertex_error_b;
  t->error =
      gz_madd(sizes, gz_splat(512 * GZ_ROUNDOFF),
              gz_madd(gz_sum_norm8(t->pairs.offset), gz_splat(48 * GZ_ROUNDOFF), gz_splat(fixed)));
  gz_f8 widest = gz_widest_gap(&t->pairs);
  t->bound = touching ? gz_select(gz_less(t->error, widest), gz_splat(INFINITY),
                                  start_of_overlap(search, t))
                      : gz_max8(widest, gap_between(&t->pairs));
  t->bound -= t->error;
}

/// Three unit axes at right angles, the last along `v` (Duff and others, 2017).
GZ_INLINE void frame_around(float x, float y, float z, float axes[3][3]) {
  float squared = x * x + y * y + z * z, scale = 1 / __builtin_sqrtf(squared);
  if (!(squared > 0x1p-80f)) {
    x = y = 0;
    z = scale = 1;
  }
  x *= scale;
  y *= scale;
  z *= scale;
  float sign = __builtin_copysignf(1, z), a = -1 / (sign + z), b = x * y * a;
  const float frame[3][3] = {
      {1 + sign * x * x * a, sign * b, -sign * x}, {b, sign + y * y * a, -y}, {x, y, z}};
  memcpy(axes, frame, sizeof frame);
}

/// Lists the triangle pairs whose boxes are within `reach`. The boxes are in a frame that looks
/// from one leaf to the other, or in a's if the leaves are too close.
GZ_INLINE void list_near_pairs(const tested *t, int lane, gz_leaf_pair *leaves, float reach,
                               const unsigned lanes[2]) {
  const gz_f8 *offset = t->pairs.offset, *half = t->pairs.half_a;
  float axes[3][3], far = reach > half[0][lane] + half[1][lane];
  frame_around(far * offset[0][lane], far * offset[1][lane], far * offset[2][lane], axes);
  gz_ranges a[3];
  float low_b[3][GZ_LANES], high_b[3][GZ_LANES];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    a[i] = gz_range_along(leaves->a, axes[i][0], axes[i][1], axes[i][2]);
    gz_ranges b = gz_range_along(leaves->b, axes[i][0], axes[i][1], axes[i][2]);
    gz_store(low_b[i], b.low);
    gz_store(high_b[i], b.high);
  }
  unsigned count = 0;
  for (unsigned rest = lanes[1]; rest; rest &= rest - 1) {
    unsigned row = (unsigned)__builtin_ctz(rest);
    gz_f8 gaps[3];
    GZ_UNROLL
    for (int i = 0; i < 3; i++) {
      gaps[i] = gz_max8(gz_max8(low_b[i][row] - a[i].high, a[i].low - high_b[i][row]), gz_splat(0));
    }
    unsigned near = lanes[0] & ~gz_bits(gz_less(gz_splat(reach * reach), gz_dot8(gaps, gaps)));
    count = gz_list_pairs(leaves, count, row, near);
  }
  leaves->count = count;
}

static void test_leaves(gz_search *search, const tested *t, int lane, bool touching) {
  gz_leaf_pair leaves;
  memset(leaves.listed, 0, sizeof leaves.listed);
  gz_unpack_leaves(search->a->tree, search->b->tree, &t->maps, lane, &leaves);
  unsigned lanes[2] = {gz_first_lanes((size_t)t->a.count[lane]),
                       gz_first_lanes((size_t)t->b.count[lane])};
  float error = t->error[lane];
  if (touching) {
    float x = t->heading[0][lane], y = t->heading[1][lane], z = t->heading[2][lane];
    gz_f8 latest = gz_splat(search->cutoff - t->start[lane] + error);
    lanes[0] &= ~gz_bits(gz_less(latest, gz_range_along(leaves.a, x, y, z).low));
    lanes[1] &= ~gz_bits(gz_less(latest, gz_range_along(leaves.b, x, y, z).low));
  }
  float reach = touching ? error : search->cutoff + error;
  list_near_pairs(t, lane, &leaves, reach, lanes);
  gz_batch_pairs(&search->batch, &leaves, t->a.first[lane], t->b.first[lane],
                 (gz_f8[]){gz_splat(error)}, 1);
  if (search->batch.count >= GZ_LANES) {
    GZ_KERNEL(gz_search_batch)(search);
  }
}

// The queue is a binary heap, with the lowest bound first.

GZ_INLINE void sift_up(gz_queued_pair *heap, size_t at, gz_queued_pair pair) {
  for (; at > 0 && pair.bound < heap[(at - 1) / 2].bound; at = (at - 1) / 2) {
    heap[at] = heap[(at - 1) / 2];
  }
  heap[at] = pair;
}

// The hole sinks to the bottom first, which takes no branch that depends on the data.
GZ_INLINE void pop_queue(gz_search *search) {
  gz_queued_pair *heap = search->queue.items;
  size_t count = --search->queue.count, hole = 0;
  for (size_t child = 1; child < count; child = 2 * hole + 1) {
    child += heap[child + 1].bound < heap[child].bound;
    heap[hole] = heap[child];
    hole = child;
  }
  sift_up(heap, hole, heap[count]);
}

GZ_INLINE void run_round(gz_search *search, const uint32_t *nodes_a, const uint32_t *nodes_b,
                         unsigned lanes, bool touching) {
  tested t;
  test_pairs(search, nodes_a, nodes_b, touching, &t);
  lanes &= ~gz_bits(gz_less(gz_splat(search->cutoff), t.bound));
  gz_f8 size_a = gz_sum_norm8(t.pairs.half_a), size_b = gz_sum_norm8(t.pairs.half_b);
  gz_division division = gz_divide_tasks(&t.a, size_a, nodes_a, &t.b, size_b, nodes_b);
  gz_i8 split = (division.mask_a & 1) | (division.mask_b & 2);
  gz_i8 next_a = division.next_a, next_b = division.next_b;
  unsigned inner = division.a | division.b;

  // Parallel faces tie everywhere. Putting their subtasks first keeps the heap from growing.
  gz_f8 priority = t.bound;
  if (search->queue.count > GZ_LONG_QUEUE) {
    float first = search->queue.items[0].bound;
    priority = gz_min8(priority, gz_splat(first - 0x1p-22f * __builtin_fabsf(first) - 0x1p-60f));
  }
  for (unsigned rest = lanes & inner; rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    __builtin_prefetch(&search->a->tree->nodes[next_a[lane]]);
    __builtin_prefetch(&search->b->tree->nodes[next_b[lane]]);
    sift_up(search->queue.items, search->queue.count++,
            (gz_queued_pair){priority[lane], (uint32_t)split[lane], (uint32_t)next_a[lane],
                             (uint32_t)next_b[lane]});
  }
  if (lanes & ~inner) {
    gz_map_leaves(&t.a, &t.b, &t.pairs, &t.maps);
  }
  for (unsigned rest = lanes & ~inner; rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    if (t.bound[lane] <= search->cutoff) {
      test_leaves(search, &t, lane, touching);
    }
  }
}

/// Fills the lanes with the subtasks of the best pairs, and gives their number.
GZ_INLINE unsigned take_from_queue(gz_search *search, uint32_t *nodes_a, uint32_t *nodes_b) {
  unsigned count = 0;
  for (; search->queue.count > 0; pop_queue(search)) {
    gz_queued_pair pair = search->queue.items[0];
    unsigned subtasks = pair.split == 3 ? 4 : pair.split ? 2 : 1;
    if (pair.bound > search->cutoff || count + subtasks > GZ_LANES) {
      break;
    }
    gz_i4 a = (int32_t)pair.next_a + (gz_i4){0, (int32_t)(pair.split & 1), 1, 0};
    gz_i4 b = (int32_t)pair.next_b + (gz_i4){0, (int32_t)(pair.split >> 1), 0, 1};
    memcpy(&nodes_a[count], &a, sizeof a);
    memcpy(&nodes_b[count], &b, sizeof b);
    count += subtasks;
  }
  for (unsigned lane = count; lane < GZ_LANES; lane++) {
    nodes_a[lane] = nodes_b[lane] = 0;
  }
  return count;
}

GZ_INLINE graze_status walk(gz_search *search, bool touching) {
  graze_tree *a = search->a->tree, *b = search->b->tree;
  GZ_TRY(GZ_PUSH(&search->queue, (gz_queued_pair){-INFINITY, 0, 0, 0}));
  uint32_t nodes_a[GZ_LANES + 4], nodes_b[GZ_LANES + 4];
  for (unsigned count, round = 1; (count = take_from_queue(search, nodes_a, nodes_b)); round++) {
    for (unsigned lane = 0; (a->refit || b->refit) && lane < count; lane++) {
      gz_tree_node(a, nodes_a[lane]);
      gz_tree_node(b, nodes_b[lane]);
    }
    GZ_TRY(GZ_RESERVE(&search->queue, search->queue.count + GZ_LANES));
    GZ_TRY(round % 256 ? GRAZE_OK : gz_search_check(search));
    search->context->box_tests += count;
    run_round(search, nodes_a, nodes_b, gz_first_lanes(count), touching);
  }
  GZ_KERNEL(gz_search_batch)(search);
  gz_search_settle(search);
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_search_lanes)(gz_search *search) {
  return search->touching ? walk(search, true) : walk(search, false);
}
