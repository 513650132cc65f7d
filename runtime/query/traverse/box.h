// Oriented boxes in doubles: a node's box in the world, and conservative tests against it.
#ifndef GZ_QUERY_TRAVERSE_BOX_H
#define GZ_QUERY_TRAVERSE_BOX_H

#include "geometry/nearest.h"
#include "query/traverse/instance.h"

/// The rounding of a test on a box, as a share of the distance from it.
#define GZ_BOX_ERROR 0x1p-46

/// A node's box in the world, grown so that it holds the rounded world vertices with room to spare
/// for the rounding of a test near it.
typedef struct gz_box {
  graze_vec3 center, half;
  graze_vec3 axes[3];
} gz_box;

static inline double gz_box_margin(const gz_instance *instance) {
  return 16 * gz_transform_error(&instance->transform, instance->tree->bounds);
}

/// A node's box, placed by `transform`, and grown by `margin`.
gz_box gz_world_box(const graze_tree *tree, const gz_transform *transform, const gz_node *node,
                    double margin);

/// A vector along the box's axes.
static inline graze_vec3 gz_box_view(const gz_box *box, graze_vec3 v) {
  return gz_vec(gz_dot(box->axes[0], v), gz_dot(box->axes[1], v), gz_dot(box->axes[2], v));
}

/// How far the box reaches from its centre along a unit direction.
static inline double gz_box_reach(const gz_box *box, graze_vec3 direction) {
  return gz_dot(gz_abs(gz_box_view(box, direction)), box->half);
}

/// Never more than the distance from a point to the box.
double gz_box_distance(const gz_box *box, graze_vec3 point);

/// Never more than how far a ray with a unit direction goes before it meets the box, or infinite.
double gz_box_entry(const gz_box *box, graze_vec3 origin, graze_vec3 direction);

/// The axis-aligned box around it.
static inline graze_bounds gz_bounds_of_box(const gz_box *box) {
  graze_vec3 half = gz_vec(gz_box_reach(box, gz_vec(1, 0, 0)), gz_box_reach(box, gz_vec(0, 1, 0)),
                           gz_box_reach(box, gz_vec(0, 0, 1)));
  return (graze_bounds){gz_sub(box->center, half), gz_add(box->center, half)};
}

gz_box gz_box_of_bounds(graze_bounds bounds);

#endif
