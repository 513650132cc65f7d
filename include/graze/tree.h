/// Hybrid box trees, and the task tree that walks two of them.
/// Tree shapes, traces and counters are for inspection: their values may change between releases.
#ifndef GRAZE_TREE_H
#define GRAZE_TREE_H

#include "graze/pose.h"

typedef struct graze_mesh graze_mesh;
typedef struct graze_tree graze_tree;

typedef enum graze_box_kind {
  GRAZE_BOX_AABB,
  GRAZE_BOX_OBB,
} graze_box_kind;

#define GRAZE_LEAF_TRIANGLES 8

/// A node's box, in the mesh's frame. Node 0 is the root.
typedef struct graze_node {
  graze_box_kind kind;
  graze_vec3 center;
  graze_vec3 axes[3];
  graze_vec3 half;
  uint32_t children[2];    ///< of an inner node
  uint32_t triangle_count; ///< 0 for an inner node
  uint32_t triangles[GRAZE_LEAF_TRIANGLES];
} graze_node;

typedef struct graze_tree_stats {
  uint32_t nodes, leaves, triangles, vertices;
  uint32_t depth; ///< levels, so 1 for a lone root
  size_t bytes;   ///< apart from the mesh
} graze_tree_stats;

/// Builds a tree of the caller's own, which keeps `mesh` alive.
GRAZE_API graze_status graze_tree_create(graze_mesh *mesh, graze_tree **tree);
GRAZE_API graze_tree *graze_tree_retain(graze_tree *tree);
/// Drops a reference. NULL is allowed.
GRAZE_API void graze_tree_release(graze_tree *tree);

GRAZE_API graze_status graze_tree_node(graze_tree *tree, uint32_t index, graze_node *node);
GRAZE_API graze_tree_stats graze_tree_get_stats(const graze_tree *tree);

/// Whether every box holds its triangles. If not, `bad_node` is the first box that cuts them.
GRAZE_API bool graze_tree_validate(graze_tree *tree, uint32_t *bad_node);

typedef struct graze_tree_hit {
  double distance;   ///< infinite for a miss; the rest is then unset
  uint32_t triangle; ///< of equally near ones, the lowest
  graze_vec3 point;
  graze_vec3 normal; ///< unit, against the ray
} graze_tree_hit;

/// The nearest triangle of a placed tree along a ray, as graze_world_raycast finds it.
GRAZE_API graze_status graze_tree_raycast(graze_tree *tree, graze_pose pose, graze_vec3 origin,
                                          graze_vec3 direction, double max_distance,
                                          graze_tree_hit *hit);

typedef enum graze_detail {
  GRAZE_DETAIL_ALL, ///< every intersecting triangle pair
  GRAZE_DETAIL_ANY, ///< stop at the first
} graze_detail;

typedef struct graze_triangle_pair {
  uint32_t a, b;
} graze_triangle_pair;

/// One box test of the task tree. A task's subtasks are consecutive; task 0 pairs the roots.
typedef struct graze_task {
  uint32_t node_a, node_b;
  uint32_t first_subtask, subtask_count;
  bool overlap;
  /// It is part of the descent from a warm start. That begins with subtasks of task 0 which lie
  /// deep in the trees, and which come before its others.
  bool warm;
  /// Where one box dwarfs the other, the walk holds its triangles against the other's boxes, in
  /// place of subtasks. This counts those box tests.
  uint32_t face_tests;
} graze_task;

typedef struct graze_query_def {
  graze_detail detail;
  int threads; ///< 0 for one on each core
  bool trace;  ///< record the task tree, on the calling thread
} graze_query_def;

/// Its arrays belong to the query, and last until that runs again.
typedef struct graze_query_result {
  bool hit;
  const graze_triangle_pair *pairs; ///< sorted; for GRAZE_DETAIL_ANY, one of them
  size_t pair_count;
  uint64_t box_tests, triangle_tests;
  const graze_task *tasks;
  size_t task_count;
} graze_query_result;

/// The memory and threads that queries reuse. One thread at a time may use it.
typedef struct graze_query graze_query;

GRAZE_API graze_query_def graze_query_def_default(void);
GRAZE_API graze_status graze_query_create(graze_query **query);
GRAZE_API void graze_query_destroy(graze_query *query);

/// Finds the intersecting triangles of two placed trees, exactly.
GRAZE_API graze_status graze_query_run(graze_query *query, graze_tree *tree_a, graze_pose pose_a,
                                       graze_tree *tree_b, graze_pose pose_b,
                                       const graze_query_def *def, graze_query_result *result);

/// Where two trees last met, in terms of their own. All zeros is nowhere, and any value is safe.
typedef struct graze_warm_start {
  uint32_t slots[2], nodes[2];
} graze_warm_start;

/// The same. GRAZE_DETAIL_ANY looks at `start` first, as a step does, and updates it for the next
/// run. If the same two triangles still meet, no box is tested, and a trace has no tasks.
GRAZE_API graze_status graze_query_run_from(graze_query *query, graze_tree *tree_a,
                                            graze_pose pose_a, graze_tree *tree_b,
                                            graze_pose pose_b, const graze_query_def *def,
                                            graze_warm_start *start, graze_query_result *result);

#endif
