// The task tree of one sub-interval: the separating axis test of a box that moves, eight at a time.
#include "query/ccd/search.h"
#include "query/traverse/task_lanes.h"

/// Box b moves from its offset plus `shift` to its offset minus that, without turning.
GZ_INLINE gz_f8 swept_gap_along_centres(const gz_box_pairs *pairs, const gz_f8 shift[3]) {
  gz_f8 share = gz_dot8(pairs->offset, shift) / (gz_dot8(shift, shift) + 0x1p-100f), line[3];
  share = gz_min8(gz_max8(share, gz_splat(-1)), gz_splat(1));
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    line[i] = gz_nmadd(share, shift[i], pairs->offset[i]);
  }
  gz_f8 gap = gz_dot8(line, pairs->offset) - gz_abs8(gz_dot8(line, shift));
  GZ_UNROLL
  for (int j = 0; j < 3; j++) {
    gz_f8 axis_b[3] = {pairs->turn[0][j], pairs->turn[1][j], pairs->turn[2][j]};
    gap = gz_nmadd(pairs->half_a[j], gz_abs8(line[j]), gap);
    gap = gz_nmadd(pairs->half_b[j], gz_abs8(gz_dot8(line, axis_b)), gap);
  }
  return gap / gz_sqrt8(gz_dot8(line, line) + 0x1p-100f);
}

/// How far a box reaches from the line through its centre that it turns about.
GZ_INLINE gz_f8 twisting_radius(const gz_subinterval_lanes *sub, const gz_boxes *b,
                                const gz_f8 half[3]) {
  gz_f8 radius = gz_sqrt8(gz_dot8(half, half) + 0x1p-100f);
  if (!sub->has_twist_axis) {
    return radius;
  }
  const float *axis = sub->twist_axis;
  gz_f8 along[3], across[3];
  gz_unrotate8(b->rotation, (gz_f8[]){gz_splat(axis[0]), gz_splat(axis[1]), gz_splat(axis[2])},
               along);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    across[i] = gz_abs8(along[(i + 1) % 3]) + gz_abs8(along[(i + 2) % 3]) + 64 * GZ_ROUNDOFF;
  }
  return gz_min8(radius, gz_dot8(half, across));
}

GZ_INLINE gz_f8 displacement_of(const gz_vertex_motion *vertices, const graze_tree *tree,
                                const uint32_t *nodes, double factor) {
  gz_f8 distances = {0};
  for (int lane = 0; vertices->start && lane < GZ_LANES; lane++) {
    distances[lane] = (float)(gz_node_displacement(tree, nodes[lane]) * factor);
  }
  return distances;
}

GZ_INLINE gz_f8 longest_of(const gz_f8 half[3]) {
  return gz_max8(gz_max8(half[0], half[1]), half[2]);
}

GZ_INLINE void run_tasks(gz_sweep *sweep, const gz_subinterval_lanes *sub, const uint32_t *nodes_a,
                         const uint32_t *nodes_b, unsigned lanes) {
  const gz_relative_motion *relative = &sweep->relative;
  const graze_tree *tree_a = relative->a->tree, *tree_b = relative->b->tree;
  gz_boxes a, b;
  gz_box_pairs pairs;
  gz_load_boxes(tree_a->nodes, nodes_a, &a);
  gz_load_boxes(tree_b->nodes, nodes_b, &b);
  gz_pair_boxes(&sub->end, &a, &b, &pairs);
  gz_f8 back[3], shift[3];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    const float *row = sub->back[i];
    back[i] =
        gz_dot8((gz_f8[]){gz_splat(row[0]), gz_splat(row[1]), gz_splat(row[2])}, b.center) + row[3];
  }
  gz_unrotate8(a.rotation, back, shift);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    pairs.offset[i] += shift[i];
  }

  gz_f8 size_a = pairs.half_a[0] + pairs.half_a[1] + pairs.half_a[2];
  gz_f8 size_b = pairs.half_b[0] + pairs.half_b[1] + pairs.half_b[2];
  gz_f8 sizes = size_a + size_b, shift_size = gz_sum_norm8(shift);
  gz_f8 pad =
      gz_madd(twisting_radius(sub, &b, pairs.half_b), gz_splat(sub->twist), gz_splat(sub->reach)) +
      displacement_of(&relative->vertices_a, tree_a, nodes_a, sub->displacement) +
      displacement_of(&relative->vertices_b, tree_b, nodes_b, sub->displacement);
  // Boxes that come within `pad` have an offset no longer than the sum below.
  gz_f8 limit = pad + gz_gap_error(&sub->end, sizes + 2 * (shift_size + pad));
  gz_i8 apart = gz_less(limit, gz_widest_swept_gap(&pairs, shift));
  if (sub->keeps_distance) {
    apart |= gz_less(limit, swept_gap_along_centres(&pairs, shift));
  }
  unsigned overlap = lanes & ~gz_bits(apart);

  // Floats can't resolve a box beside a far larger leaf, whose triangles make better tests anyway.
  unsigned inner_a = gz_bits(gz_equal_int(a.count, gz_splat_int(0)));
  unsigned inner_b = gz_bits(gz_equal_int(b.count, gz_splat_int(0)));
  unsigned large = overlap & ~inner_a & gz_bits(gz_less(8 * size_b, size_a));
  gz_f8 widths = sizes - (longest_of(pairs.half_a) + longest_of(pairs.half_b)) * (31.0f / 32);
  unsigned slow = gz_bits(gz_less(shift_size + sub->halving_bias, sizes) &
                          gz_less(gz_splat(sub->least_width), widths));
  unsigned deferred = sub->can_halve ? overlap & ~large & ~slow : 0;
  unsigned leaves = overlap & ~(inner_a | inner_b);
  bool rigid = gz_sweep_is_rigid(sweep);
  unsigned faces = rigid ? large : large | leaves;
  deferred &= ~faces;
  leaves &= ~(faces | deferred);
  gz_i8 own_a = gz_load_int(nodes_a), own_b = gz_load_int(nodes_b);
  gz_append_pairs(&sweep->faces, own_a, own_b, faces);
  gz_append_pairs(&sweep->leaves, own_a, own_b, leaves);
  gz_append_pairs(&sweep->deferred, own_a, own_b, deferred);

  gz_division split = gz_divide_tasks(&a, size_a, nodes_a, &b, size_b, nodes_b);
  gz_append_subtasks(&sweep->tasks, &split, overlap & ~(faces | leaves | deferred));
}

graze_status GZ_KERNEL(gz_sweep_tasks)(gz_sweep *sweep, const gz_subinterval_lanes *sub) {
  gz_node_pairs *tasks = &sweep->tasks;
  while (tasks->a.count > 0 && sweep->context->box_tests < sweep->screw_due &&
         sweep->leaves.a.count + sweep->faces.a.count < GZ_ROUND_TASKS) {
    size_t count = tasks->a.count < GZ_ROUND_TASKS ? tasks->a.count : GZ_ROUND_TASKS;
    GZ_TRY(gz_node_pairs_reserve(tasks, 3 * count));
    GZ_TRY(gz_node_pairs_reserve(&sweep->leaves, count));
    GZ_TRY(gz_node_pairs_reserve(&sweep->faces, count));
    GZ_TRY(gz_node_pairs_reserve(&sweep->deferred, count));
    uint32_t nodes_a[GZ_ROUND_TASKS], nodes_b[GZ_ROUND_TASKS];
    size_t bottom = tasks->a.count -= count;
    gz_pop_nodes(sweep->relative.a->tree, &tasks->a.items[bottom], count, nodes_a);
    gz_pop_nodes(sweep->relative.b->tree, &tasks->b.items[bottom], count, nodes_b);
    sweep->context->box_tests += count;
    for (size_t first = 0; first < count; first += GZ_LANES) {
      run_tasks(sweep, sub, &nodes_a[first], &nodes_b[first], gz_first_lanes(count - first));
    }
  }
  return GRAZE_OK;
}
