// A shape instance: a built tree, somewhere in the world. It is what every query takes.
#ifndef GZ_QUERY_TRAVERSE_INSTANCE_H
#define GZ_QUERY_TRAVERSE_INSTANCE_H

#include "motion/path.h"
#include "tree/tree.h"

/// Which of a mesh's shells have an inside. Each takes in those before it.
typedef enum gz_fill {
  GZ_FILL_NONE,
  GZ_FILL_NEARLY_CLOSED,
  GZ_FILL_ALL, ///< however large their holes
} gz_fill;

typedef struct gz_instance {
  graze_tree *tree;
  gz_transform transform;
  gz_fill solid;
  bool faceted; ///< it is its triangles, even where they stand for a round shape
  // For sweeps, `tree` and `transform` are those of the step's end, and these say how it got there.
  bool deforming;      ///< its vertices move, from those that its tree had at the start
  const gz_link *link; ///< NULL if its frame stands still in the world
} gz_instance;

static inline gz_triangle gz_transform_triangle(const gz_transform *transform, gz_triangle local) {
  return (gz_triangle){{gz_transform_point(transform, local.corners[0]),
                        gz_transform_point(transform, local.corners[1]),
                        gz_transform_point(transform, local.corners[2])}};
}

static inline gz_triangle gz_world_triangle(const gz_instance *instance, uint32_t triangle) {
  return gz_transform_triangle(&instance->transform, gz_tree_triangle(instance->tree, triangle));
}

#endif
