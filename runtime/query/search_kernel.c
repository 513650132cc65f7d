// A distance query's walk: eight node pairs at a time, the most promising first. u is 2⁻²⁴.
#include "query/box_lanes.h"
#include "query/search.h"

/// Eight tested node pairs.
typedef struct tested {
  gz_boxes a, b;
  gz_box_pairs pairs;
  gz_f8 error; ///< of any length within the pair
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

/// The triangles of two leaves, in the frame of leaf a.
typedef struct leaf_pair {
  gz_f8 a[3][3], b[3][3];
} leaf_pair;

GZ_INLINE void unpack_leaves(const gz_search *search, const tested *t, int lane, leaf_pair *out) {
  const gz_box_pairs *pairs = &t->pairs;
  gz_f8 b[3][3];
  gz_load_leaf(search->a->tree, (uint32_t)t->a.first[lane], (uint32_t)t->a.count[lane], out->a);
  gz_load_leaf(search->b->tree, (uint32_t)t->b.first[lane], (uint32_t)t->b.count[lane], b);
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    out->a[i / 3][i % 3] *= pairs->half_a[i % 3][lane] * (1.0f / GZ_LEAF_STEPS);
    b[i / 3][i % 3] *= pairs->half_b[i % 3][lane] * (1.0f / GZ_LEAF_STEPS);
  }
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 row[3] = {gz_splat(pairs->turn[i][0][lane]), gz_splat(pairs->turn[i][1][lane]),
                    gz_splat(pairs->turn[i][2][lane])};
    GZ_UNROLL
    for (int corner = 0; corner < 3; corner++) {
      out->b[corner][i] = gz_dot8(row, b[corner]) + pairs->offset[i][lane];
    }
  }
}

typedef struct spans {
  gz_f8 low, high;
} spans;

GZ_INLINE spans spans_of(gz_f8 p, gz_f8 q, gz_f8 r) {
  return (spans){gz_min8(gz_min8(p, q), r), gz_max8(gz_max8(p, q), r)};
}

GZ_INLINE spans spans_along(gz_f8 triangles[3][3], const gz_f8 direction[3]) {
  return spans_of(gz_dot8(triangles[0], direction), gz_dot8(triangles[1], direction),
                  gz_dot8(triangles[2], direction));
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

/// Lists the triangle pairs whose boxes are within `reach`, as 8 * lane of b + lane of a. The boxes
/// are in a frame that looks from one leaf to the other, or in a's if the leaves are too close.
GZ_INLINE unsigned list_near_pairs(const tested *t, int lane, leaf_pair *leaves, float reach,
                                   const unsigned lanes[2], uint8_t *list) {
  const gz_f8 *offset = t->pairs.offset, *half = t->pairs.half_a;
  float axes[3][3], far = reach > half[0][lane] + half[1][lane];
  frame_around(far * offset[0][lane], far * offset[1][lane], far * offset[2][lane], axes);
  spans a[3];
  float low_b[3][GZ_LANES], high_b[3][GZ_LANES];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 axis[3] = {gz_splat(axes[i][0]), gz_splat(axes[i][1]), gz_splat(axes[i][2])};
    a[i] = spans_along(leaves->a, axis);
    spans b = spans_along(leaves->b, axis);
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
    uint64_t listed = gz_lane_lists[near] + row * UINT64_C(0x0808080808080808);
    memcpy(&list[count], &listed, sizeof listed);
    count += gz_count_lanes(near);
  }
  return count;
}

GZ_INLINE void batch_pairs(gz_pair_batch *batch, const tested *t, int lane, const leaf_pair *leaves,
                           const uint8_t *list, unsigned count) {
  for (unsigned first = 0; first < count; first += GZ_LANES) {
    size_t to = batch->count + first;
    gz_i8 lanes_a = gz_load_bytes(&list[first]) & 63, lanes_b = lanes_a >> 3;
    GZ_UNROLL
    for (int i = 0; i < 9; i++) {
      gz_store(&batch->a[i / 3][i % 3][to], gz_permute(leaves->a[i / 3][i % 3], lanes_a));
      gz_store(&batch->b[i / 3][i % 3][to], gz_permute(leaves->b[i / 3][i % 3], lanes_b));
    }
    gz_store(&batch->error[to], gz_splat(t->error[lane]));
    gz_store_int(&batch->slot_a[to], t->a.first[lane] + (lanes_a & 7));
    gz_store_int(&batch->slot_b[to], t->b.first[lane] + lanes_b);
  }
  batch->count += count;
}

static void test_leaves(gz_search *search, const tested *t, int lane, bool touching) {
  leaf_pair leaves;
  unpack_leaves(search, t, lane, &leaves);
  unsigned lanes[2] = {gz_first_lanes((size_t)t->a.count[lane]),
                       gz_first_lanes((size_t)t->b.count[lane])};
  float error = t->error[lane];
  if (touching) {
    gz_f8 heading[3] = {gz_splat(t->heading[0][lane]), gz_splat(t->heading[1][lane]),
                        gz_splat(t->heading[2][lane])};
    gz_f8 latest = gz_splat(search->cutoff - t->start[lane] + error);
    lanes[0] &= ~gz_bits(gz_less(latest, spans_along(leaves.a, heading).low));
    lanes[1] &= ~gz_bits(gz_less(latest, spans_along(leaves.b, heading).low));
  }
  uint8_t list[GZ_LANES * GZ_LANES + GZ_LANES] = {0};
  float reach = touching ? error : search->cutoff + error;
  unsigned count = list_near_pairs(t, lane, &leaves, reach, lanes, list);
  batch_pairs(&search->batch, t, lane, &leaves, list, count);
  if (search->batch.count >= GZ_LANES) {
    GZ_KERNEL(gz_search_batch)(search);
  }
}

// The leads are a binary heap, with the lowest bound first.

GZ_INLINE void lift_lead(gz_lead *heap, size_t at, gz_lead lead) {
  for (; at > 0 && lead.bound < heap[(at - 1) / 2].bound; at = (at - 1) / 2) {
    heap[at] = heap[(at - 1) / 2];
  }
  heap[at] = lead;
}

// The hole sinks to the bottom first, which takes no branch that depends on the data.
GZ_INLINE void drop_first_lead(gz_search *search) {
  gz_lead *heap = search->leads.items;
  size_t count = --search->leads.count, hole = 0;
  for (size_t child = 1; child < count; child = 2 * hole + 1) {
    child += heap[child + 1].bound < heap[child].bound;
    heap[hole] = heap[child];
    hole = child;
  }
  lift_lead(heap, hole, heap[count]);
}

GZ_INLINE void run_round(gz_search *search, const uint32_t *nodes_a, const uint32_t *nodes_b,
                         unsigned lanes, bool touching) {
  tested t;
  test_pairs(search, nodes_a, nodes_b, touching, &t);
  lanes &= ~gz_bits(gz_less(gz_splat(search->cutoff), t.bound));
  gz_f8 size_a = gz_sum_norm8(t.pairs.half_a), size_b = gz_sum_norm8(t.pairs.half_b);
  gz_i8 inner_a = gz_equal_int(t.a.count, gz_splat_int(0));
  gz_i8 inner_b = gz_equal_int(t.b.count, gz_splat_int(0));
  gz_i8 split_a = inner_a & ~(inner_b & gz_less(size_a + size_a, size_b));
  gz_i8 split_b = inner_b & ~(inner_a & gz_less(size_b + size_b, size_a));
  gz_i8 split = (split_a & 1) | (split_b & 2);
  gz_i8 next_a = gz_select_int(split_a, t.a.first, gz_load_int(nodes_a));
  gz_i8 next_b = gz_select_int(split_b, t.b.first, gz_load_int(nodes_b));
  unsigned inner = gz_bits(inner_a | inner_b);

  // Parallel faces tie everywhere. Putting their subtasks first keeps the heap from growing.
  gz_f8 priority = t.bound;
  if (search->leads.count > GZ_CROWDED_LEADS) {
    float first = search->leads.items[0].bound;
    priority = gz_min8(priority, gz_splat(first - 0x1p-22f * __builtin_fabsf(first) - 0x1p-60f));
  }
  for (unsigned rest = lanes & inner; rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    __builtin_prefetch(&search->a->tree->nodes[next_a[lane]]);
    __builtin_prefetch(&search->b->tree->nodes[next_b[lane]]);
    lift_lead(search->leads.items, search->leads.count++,
              (gz_lead){priority[lane], (uint32_t)split[lane], (uint32_t)next_a[lane],
                        (uint32_t)next_b[lane]});
  }
  for (unsigned rest = lanes & ~inner; rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    if (t.bound[lane] <= search->cutoff) {
      test_leaves(search, &t, lane, touching);
    }
  }
}

/// Fills the lanes with the subtasks of the best leads, and gives their number.
GZ_INLINE unsigned take_leads(gz_search *search, uint32_t *nodes_a, uint32_t *nodes_b) {
  unsigned count = 0;
  for (; search->leads.count > 0; drop_first_lead(search)) {
    gz_lead lead = search->leads.items[0];
    unsigned subtasks = lead.split == 3 ? 4 : lead.split ? 2 : 1;
    if (lead.bound > search->cutoff || count + subtasks > GZ_LANES) {
      break;
    }
    gz_i4 a = (int32_t)lead.next_a + (gz_i4){0, (int32_t)(lead.split & 1), 1, 0};
    gz_i4 b = (int32_t)lead.next_b + (gz_i4){0, (int32_t)(lead.split >> 1), 0, 1};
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
  GZ_TRY(GZ_PUSH(&search->leads, (gz_lead){-INFINITY, 0, 0, 0}));
  uint32_t nodes_a[GZ_LANES + 4], nodes_b[GZ_LANES + 4];
  for (unsigned count, round = 1; (count = take_leads(search, nodes_a, nodes_b)); round++) {
    for (unsigned lane = 0; (a->refit || b->refit) && lane < count; lane++) {
      gz_tree_node(a, nodes_a[lane]);
      gz_tree_node(b, nodes_b[lane]);
    }
    GZ_TRY(GZ_RESERVE(&search->leads, search->leads.count + GZ_LANES));
    GZ_TRY(round % 256 ? GRAZE_OK : gz_search_check(search));
    search->walker->box_tests += count;
    run_round(search, nodes_a, nodes_b, gz_first_lanes(count), touching);
  }
  GZ_KERNEL(gz_search_batch)(search);
  gz_search_settle(search);
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_search_lanes)(gz_search *search) {
  return search->touching ? walk(search, true) : walk(search, false);
}
