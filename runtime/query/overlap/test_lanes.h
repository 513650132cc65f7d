// Testing eight tasks, which the any-hit descent and the full walk both do.
#ifndef GZ_QUERY_OVERLAP_TEST_LANES_H
#define GZ_QUERY_OVERLAP_TEST_LANES_H

#include "query/overlap/box_test.h"
#include "query/overlap/walk.h"
#include "query/traverse/task_lanes.h"

/// Eight nodes of one tree, ready to be paired.
typedef struct side {
  gz_boxes boxes;
  gz_f8 facing[4]; ///< for a
  gz_f8 size;      ///< the sum of the half sizes
  uint32_t nodes[GZ_LANES];
  unsigned roomy; ///< the leaves that are thick enough to hide a crowded box
} side;

/// The outcome of eight tasks.
typedef struct outcome {
  unsigned overlap;
  unsigned by_faces; ///< of those, the ones that gz_walk_face takes over
  gz_division split;
} outcome;

/// Loads the nodes that come `shift` after these.
GZ_INLINE void load_side(const gz_walk_plan *plan, bool is_b, const uint32_t *nodes, int shift,
                         side *loaded) {
  gz_boxes *boxes = &loaded->boxes;
  gz_load_boxes((is_b ? plan->b : plan->a)->tree->nodes + shift, nodes, boxes);
  gz_store_int(loaded->nodes, gz_load_int(nodes) + shift);
  if (is_b) {
    prepare_boxes_of_b(&plan->relation, boxes);
  } else {
    prepare_boxes_of_a(&plan->relation, boxes, loaded->facing);
  }
  loaded->size = boxes->half[0] + boxes->half[1] + boxes->half[2];
  gz_f8 crowded = gz_splat(is_b ? plan->crowded_a : plan->crowded_b);
  loaded->roomy = gz_bits(-boxes->count & gz_less(crowded, boxes->half[2]));
}

/// The lanes in which a crowded box is small enough to hide among the triangles of a leaf.
GZ_INLINE gz_i8 hidden_by(const side *leaf, const side *other, float crowded) {
  return -leaf->boxes.count & ~-other->boxes.count & gz_less(other->size, leaf->boxes.half[2]) &
         gz_less(gz_splat(crowded), other->size);
}

/// Also queues the pairs of leaves that overlap.
GZ_INLINE outcome test_tasks(gz_walk *walk, const side *a, const side *b, const gz_box_pairs *pairs,
                             unsigned lanes) {
  const gz_walk_plan *plan = walk->plan;
  unsigned overlap = lanes & may_overlap(&plan->relation, pairs, a->size + b->size, !walk->resting);
  unsigned by_faces = 0;
  if (a->roomy | b->roomy) {
    by_faces = gz_bits(hidden_by(a, b, plan->crowded_b) | hidden_by(b, a, plan->crowded_a));
  }
  gz_division split = gz_divide_tasks(&a->boxes, a->size, a->nodes, &b->boxes, b->size, b->nodes);
  assert(walk->leaf_count + GZ_LANES <= GZ_COUNT_OF(walk->leaves_a));
  walk->leaf_count = gz_append_lanes(walk->leaves_a, walk->leaves_b, walk->leaf_count, split.next_a,
                                     split.next_b, overlap & ~(split.a | split.b));
  return (outcome){overlap, overlap & by_faces, split};
}

// Such a leaf's box says nothing about where its triangles are, so they take its place.
static graze_status walk_faces(gz_walk *walk, uint32_t node_a, uint32_t node_b) {
  const gz_node *leaf = &walk->plan->a->tree->nodes[node_a];
  bool is_b = !leaf->count;
  leaf = is_b ? &walk->plan->b->tree->nodes[node_b] : leaf;
  for (uint32_t slot = leaf->first; slot < leaf->first + leaf->count; slot++) {
    GZ_TRY(GZ_KERNEL(gz_walk_face)(walk, is_b, slot, is_b ? node_a : node_b));
  }
  return GRAZE_OK;
}

static graze_status finish_lanes(gz_walk *walk, const uint32_t *nodes_a, const uint32_t *nodes_b,
                                 unsigned lanes, const unsigned bits[4]) {
  for (; lanes; lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    bool by_faces = bits[0] >> lane & 1;
    uint64_t before = walk->context->box_tests;
    GZ_TRY(by_faces ? walk_faces(walk, nodes_a[lane], nodes_b[lane]) : GRAZE_OK);
    gz_visit visit = {
        nodes_a[lane],       nodes_b[lane],
        bits[1] >> lane & 1, bits[2] >> lane & 1,
        bits[3] >> lane & 1, .face_tests = (uint32_t)(walk->context->box_tests - before)};
    GZ_TRY(walk->plan->traced ? GZ_PUSH(walk->plan->visits, visit) : GRAZE_OK);
  }
  return GRAZE_OK;
}

/// The rare work that follows a test: the tasks that go by faces, and the trace.
GZ_INLINE graze_status finish_tasks(gz_walk *walk, const side *a, const side *b, unsigned lanes,
                                    const outcome *tested) {
  lanes = walk->plan->traced ? lanes : tested->by_faces;
  return lanes ? finish_lanes(walk, a->nodes, b->nodes, lanes,
                              (unsigned[]){tested->by_faces, tested->overlap, tested->split.a,
                                           tested->split.b})
               : GRAZE_OK;
}

#endif
