#include "query/ring.h"

/// For corners that are seen along `axis`, and measured from it.
static gz_ring ring_around_origin(const graze_vec3 corners[3], graze_vec3 axis) {
  double inner = INFINITY, outer = 0, least_turn = INFINITY, most_turn = -INFINITY;
  for (int i = 0; i < 3; i++) {
    graze_vec3 from = corners[i], along = gz_sub(corners[(i + 1) % 3], from);
    double length = gz_dot(along, along), reach = -gz_dot(from, along);
    graze_vec3 nearest =
        reach <= 0 ? from : gz_add(from, gz_scale(along, reach < length ? reach / length : 1));
    double turn = gz_dot(gz_cross(from, along), axis);
    inner = gz_min(inner, gz_dot(nearest, nearest));
    outer = gz_max(outer, gz_dot(from, from));
    least_turn = gz_min(least_turn, turn);
    most_turn = gz_max(most_turn, turn);
  }
  bool beside_axis = least_turn < 0 && most_turn > 0;
  return (gz_ring){beside_axis ? sqrt(inner) : 0, sqrt(outer)};
}

static gz_ring ring_of(const gz_passage *passage, const gz_mover *mover, uint32_t triangle) {
  bool is_b = mover == passage->b;
  gz_course course = gz_course_of(mover, triangle);
  double drift = course.flex + (is_b ? passage->wobble : 0);
  double noise = gz_passage_noise(passage, course.reach, drift);
  // In units of the noise, no square overflows, and none that matters underflows.
  graze_vec3 axis = passage->spindle->axis, corners[3];
  for (int i = 0; i < 3; i++) {
    graze_vec3 corner = course.last.corners[i];
    corner = is_b ? gz_transform_point(&passage->end, corner) : corner;
    corners[i] = gz_scale(gz_cross(gz_sub(corner, passage->spindle->anchor), axis), 1 / noise);
  }
  gz_ring ring = ring_around_origin(corners, axis);
  return (gz_ring){(ring.inner - 1) * noise - drift, (ring.outer + 1) * noise + drift};
}

const gz_leaf_rings *gz_rings_of(gz_ring_memo *memo, const gz_passage *passage,
                                 const gz_mover *mover, uint32_t leaf) {
  gz_leaf_rings *rings = &memo->entries[leaf % GZ_COUNT_OF(memo->entries)];
  if (rings->span_number == passage->span_number && rings->leaf == leaf) {
    return rings;
  }
  graze_tree *tree = mover->placed.tree;
  const gz_node *node = gz_tree_node(tree, leaf);
  rings->span_number = passage->span_number;
  rings->leaf = leaf;
  rings->all = (gz_ring){INFINITY, 0};
  for (uint32_t i = 0; i < node->count; i++) {
    gz_ring ring = rings->each[i] = ring_of(passage, mover, tree->slot_triangles[node->first + i]);
    rings->all =
        (gz_ring){gz_min(rings->all.inner, ring.inner), gz_max(rings->all.outer, ring.outer)};
  }
  return rings;
}
