// Testing eight tasks, which the dive and the full walk both do.
#ifndef GZ_QUERY_TEST_LANES_H
#define GZ_QUERY_TEST_LANES_H

#include "query/task_lanes.h"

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
  unsigned engulfed; ///< of those, the ones that gz_walk_face takes over
  gz_division split;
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

/// Also queues the pairs of leaves that overlap.
GZ_INLINE outcome test_tasks(gz_walk *walk, const side *a, const side *b, const gz_box_pairs *pairs,
                             unsigned lanes) {
  const gz_walk_plan *plan = walk->plan;
  gz_f8 error = gz_gap_error(&plan->relation, a->size + b->size);
  unsigned overlap = lanes & ~gz_bits(gz_less(error, gz_widest_gap(pairs)));
  gz_i8 engulfed = engulfed_by(a, b, plan->crowded_b) | engulfed_by(b, a, plan->crowded_a);
  gz_division split = gz_divide_tasks(&a->boxes, a->size, a->nodes, &b->boxes, b->size, b->nodes);
  walk->leaf_count = gz_append_lanes(walk->leaves_a, walk->leaves_b, walk->leaf_count, split.next_a,
                                     split.next_b, overlap & ~(split.a | split.b));
  return (outcome){overlap, overlap & gz_bits(engulfed), split};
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
  for (; lanes; lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    GZ_TRY(GZ_PUSH(visits, (gz_visit){nodes_a[lane], nodes_b[lane], outcome_bits[0] >> lane & 1,
                                      outcome_bits[1] >> lane & 1, outcome_bits[2] >> lane & 1}));
  }
  return GRAZE_OK;
}

/// The rare work that follows a test. A traced walk has no engulfed tasks.
GZ_INLINE graze_status finish_tasks(gz_walk *walk, const side *a, const side *b, unsigned lanes,
                                    const outcome *tested) {
  if (walk->plan->visits) {
    return note_visits(walk->plan->visits, a->nodes, b->nodes, lanes,
                       (unsigned[]){tested->overlap, tested->split.a, tested->split.b});
  }
  return tested->engulfed ? walk_faces(walk, a->nodes, b->nodes, tested->engulfed) : GRAZE_OK;
}

#endif
