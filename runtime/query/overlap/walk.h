// The state of one walk of the task tree, shared by its driver and its kernels.
#ifndef GZ_QUERY_OVERLAP_WALK_H
#define GZ_QUERY_OVERLAP_WALK_H

#include "base/cpu.h"
#include "query/overlap/collide.h"
#include "query/traverse/batch.h"
#include "query/traverse/relation.h"

enum {
  GZ_ROUND_TASKS = 256,    ///< taken off the stack at once, so that their loads overlap
  GZ_UNDECIDED_BATCH = 32, ///< pairs that the first filter leaves open wait until there are so many
  GZ_UNDECIDED_CAPACITY = GZ_UNDECIDED_BATCH + GZ_BATCH_CAPACITY,
};

/// A tested task, for the trace.
typedef struct gz_visit {
  uint32_t node_a, node_b;
  bool overlap, split_a, split_b;
  uint32_t face_tests; ///< as in graze_task
  bool warm;           ///< likewise
  bool in_warm_fork;   ///< the warm descent began with it
} gz_visit;

typedef GZ_ARRAY(gz_visit) gz_visits;

/// What the threads that walk one pair have in common. Tree a has the larger unit.
typedef struct gz_walk_plan {
  const gz_instance *a, *b;
  gz_relation relation;
  float crowded_a, crowded_b; ///< a box of this size has roughly a hundred triangles
  graze_detail detail;
  bool swapped; ///< a and b are the caller's b and a
  bool traced;
  gz_visits *visits; ///< if `traced`
  atomic_bool found; ///< ends a GRAZE_DETAIL_ANY walk on every thread
  gz_hint found_at;  ///< set by the thread that set `found`
} gz_walk_plan;

/// The rows of the candidates' `errors`, which triangle_lanes.h explains.
enum {
  GZ_POINT_ERROR,
  GZ_NORMAL_ERROR_A,
  GZ_NORMAL_ERROR_B
};

/// A body's own axis that lies along a world axis, so that it alone decides that coordinate.
typedef struct gz_aligned_axis {
  const graze_tree *tree;
  int axis;
  double factor, shift;
} gz_aligned_axis;

typedef struct gz_walk {
  gz_triangle_batch candidates; ///< pairs whose boxes overlap
  gz_node_pairs tasks;          ///< yet to be tested
  gz_node_pairs fours; ///< left children, each pair standing for the four tasks of their siblings
  /// Overlapping leaves, waiting to fill the lanes.
  uint32_t leaves_a[2 * GZ_ROUND_TASKS], leaves_b[2 * GZ_ROUND_TASKS];
  size_t leaf_count;
  /// The slots of candidates that the leaves' stored corners are too coarse to decide.
  uint32_t undecided_a[GZ_UNDECIDED_CAPACITY], undecided_b[GZ_UNDECIDED_CAPACITY];
  size_t undecided_count;
  gz_walk_plan *plan;
  gz_context *context;
  size_t first_hit;              ///< the context's earlier hits are not this walk's
  bool resting;                  ///< the last candidates lay flush
  bool flush;                    ///< some have, so whole leaves may
  gz_aligned_axis flush_axes[2]; ///< with `flush`, those of a and b that the latest were square to
} gz_walk;

static inline void gz_walk_push_task(gz_walk *walk, uint32_t node_a, uint32_t node_b) {
  assert(walk->tasks.a.count < walk->tasks.a.capacity);
  walk->tasks.a.items[walk->tasks.a.count] = node_a;
  walk->tasks.b.items[walk->tasks.a.count++] = node_b;
}

static inline graze_status gz_walk_push_fork(gz_walk *walk, gz_fork fork) {
  GZ_TRY(gz_node_pairs_reserve(&walk->tasks, 4));
  for (uint32_t i = 0; i <= fork.a % 2; i++) {
    for (uint32_t j = 0; j <= fork.b % 2; j++) {
      gz_walk_push_task(walk, fork.a / 2 + i, fork.b / 2 + j);
    }
  }
  return GRAZE_OK;
}

/// The any-hit descent from `start`, which it then sets to a few levels above the hit. If it gives
/// up, the tasks that it has not tested go on the stack.
GZ_DECLARE_KERNEL(graze_status, gz_walk_any_hit, (gz_walk * walk, gz_fork *start));

/// Runs the tasks on the stack to their end, or until `pause_at` of them are waiting.
GZ_DECLARE_KERNEL(graze_status, gz_walk_tasks, (gz_walk * walk, size_t pause_at));

/// Tests and removes the waiting leaves: all of them if `drain`, or else whole vectors only.
GZ_DECLARE_KERNEL(graze_status, gz_walk_leaves, (gz_walk * walk, bool drain));

/// Decides and removes the candidates. Unless `drain`, a few undecided pairs may be left waiting.
GZ_DECLARE_KERNEL(graze_status, gz_walk_candidates, (gz_walk * walk, bool drain));

/// Tests the triangle in a slot of a, or with `is_b` of b, against all below a node of the other.
GZ_DECLARE_KERNEL(graze_status, gz_walk_face,
                  (gz_walk * walk, bool is_b, uint32_t slot, uint32_t node));

/// The whole walk for two small meshes, unless a vertex or an edge is too close to call.
GZ_DECLARE_KERNEL(graze_status, gz_walk_small, (gz_walk * walk, bool *decided));

/// Decides the triangles of two slots exactly.
bool gz_walk_decide(const gz_walk *walk, uint32_t slot_a, uint32_t slot_b);

/// Of the chosen lanes, some whose two triangles are sure to share a plane square to a world axis.
/// If there are any, it sets `flush`.
unsigned gz_walk_level_pairs(gz_walk *walk, const uint32_t *slots_a, const uint32_t *slots_b,
                             unsigned lanes);

/// The world coordinate that all the corners in some slots share, or else NaN.
double gz_level_of_slots(const gz_aligned_axis *along, uint32_t first, uint32_t count);

/// The same for a leaf.
static inline double gz_level_of_leaf(const gz_aligned_axis *along, uint32_t index) {
  const graze_tree *tree = along->tree;
  const gz_node *leaf = &tree->nodes[index];
  if (tree->refit) {
    return gz_level_of_slots(along, leaf->first, leaf->count);
  }
  uint32_t vertex = tree->mesh->indices[3 * (size_t)tree->slot_triangles[leaf->first]];
  double value = ((const double *)&tree->vertices[vertex])[along->axis];
  return leaf->level_axes >> along->axis & 1 ? along->factor * value + along->shift : NAN;
}

/// Records hits, given as slots of the two trees.
graze_status gz_walk_record_slots(gz_walk *walk, const uint32_t *slots_a, const uint32_t *slots_b,
                                  size_t count);

/// Fails past GRAZE_MAX_TRIANGLE_PAIRS.
graze_status gz_check_hit_count(size_t count);

static inline bool gz_walk_is_over(const gz_walk *walk) {
  return atomic_load_explicit(&walk->plan->found, memory_order_relaxed);
}

static inline bool gz_walk_has_enough(const gz_walk *walk, size_t hits) {
  return hits > 0 && walk->plan->detail == GRAZE_DETAIL_ANY;
}

/// The whole walk, for trees of very unequal size.
graze_status gz_walk_lopsided(gz_walk *walk);

/// gz_collide_parallel on one thread, noting each task in `visits`.
graze_status gz_collide_traced(gz_context *context, const gz_instance *a, const gz_instance *b,
                               graze_detail detail, gz_warm_start *warm, gz_visits *visits);

#endif
