// The state of one walk of the task tree, shared by its driver and its kernels.
#ifndef GZ_QUERY_WALK_H
#define GZ_QUERY_WALK_H

#include "base/cpu.h"
#include "query/collide.h"
#include "query/relation.h"

enum {
  GZ_ROUND_TASKS = 256,    ///< taken off the stack at once, so that their loads overlap
  GZ_CANDIDATE_BATCH = 96, ///< triangle pairs that are gathered before they are decided
  GZ_CANDIDATE_CAPACITY = GZ_CANDIDATE_BATCH + 64 + 16,
  GZ_DOUBT_BATCH = 32, ///< likewise for those that the first filter leaves open
  GZ_DOUBT_CAPACITY = GZ_DOUBT_BATCH + GZ_CANDIDATE_CAPACITY,
};

/// A tested task, for the trace.
typedef struct gz_visit {
  uint32_t node_a, node_b;
  bool overlap, split_a, split_b;
} gz_visit;

typedef GZ_ARRAY(gz_visit) gz_visits;

/// What the threads that walk one pair have in common. Tree a has the larger unit.
typedef struct gz_walk_plan {
  const gz_placed *a, *b;
  gz_relation relation;
  float crowded_a, crowded_b; ///< a box of this size has roughly a hundred triangles
  graze_detail detail;
  bool swapped;           ///< a and b are the caller's b and a
  const uint32_t *welded; ///< for self-collision, each vertex's welded id
  gz_visits *visits;      ///< NULL unless tracing
  atomic_bool found;      ///< ends a GRAZE_DETAIL_ANY walk on every thread
  gz_hint found_at;       ///< set by the thread that set `found`
} gz_walk_plan;

/// Triangle pairs whose boxes overlap, in the frame of leaf a. One more leaf pair always fits.
typedef struct gz_candidates {
  _Alignas(GZ_CACHE_LINE) float a[3][3][GZ_CANDIDATE_CAPACITY];
  float b[3][3][GZ_CANDIDATE_CAPACITY];
  float point_error[GZ_CANDIDATE_CAPACITY];
  float normal_error_a[GZ_CANDIDATE_CAPACITY], normal_error_b[GZ_CANDIDATE_CAPACITY];
  uint32_t slot_a[GZ_CANDIDATE_CAPACITY], slot_b[GZ_CANDIDATE_CAPACITY];
  size_t count;
} gz_candidates;

typedef GZ_ARRAY(uint32_t) gz_node_list;

/// Node pairs. The first list has the count.
typedef struct gz_node_pairs {
  gz_node_list a, b;
} gz_node_pairs;

static inline graze_status gz_node_pairs_reserve(gz_node_pairs *pairs, size_t more) {
  size_t total = pairs->a.count + more + 16; // vector stores run past the end
  GZ_TRY(GZ_RESERVE(&pairs->a, total));
  return GZ_RESERVE(&pairs->b, total);
}

static inline void gz_node_pairs_free(gz_node_pairs *pairs) {
  gz_free(pairs->a.items);
  gz_free(pairs->b.items);
}

typedef struct gz_walk {
  gz_candidates candidates;
  gz_node_pairs tasks; ///< yet to be tested
  gz_node_pairs fours; ///< left children, each pair standing for the four tasks of their siblings
  /// Overlapping leaves, waiting to fill the lanes.
  uint32_t leaves_a[2 * GZ_ROUND_TASKS], leaves_b[2 * GZ_ROUND_TASKS];
  size_t leaf_count;
  /// The slots of candidates that the leaves' stored corners are too coarse to decide.
  uint32_t doubts_a[GZ_DOUBT_CAPACITY], doubts_b[GZ_DOUBT_CAPACITY];
  size_t doubt_count;
  gz_walk_plan *plan;
  gz_walker *walker;
  size_t first_hit; ///< the walker's earlier hits are not this walk's
  bool resting;     ///< the last candidates lay flush
} gz_walk;

graze_status gz_walk_push_fork(gz_walk *walk, gz_fork fork);

/// Seeks one hit below `start`, and then moves that near the hit. If it gives up, the tasks that
/// it has not tested go on the stack.
GZ_DECLARE_KERNEL(graze_status, gz_walk_dive, (gz_walk * walk, gz_fork *start));

/// Runs the tasks on the stack to their end, or until `pause_at` of them are waiting.
GZ_DECLARE_KERNEL(graze_status, gz_walk_tasks, (gz_walk * walk, size_t pause_at));

/// Tests and removes the waiting leaves: all of them if `drain`, or else whole vectors only.
GZ_DECLARE_KERNEL(graze_status, gz_walk_leaves, (gz_walk * walk, bool drain));

/// Decides and removes the candidates. Unless `drain`, a few doubts may be left waiting.
GZ_DECLARE_KERNEL(graze_status, gz_walk_candidates, (gz_walk * walk, bool drain));

/// Tests the triangle in a slot of a, or with `is_b` of b, against all below a node of the other.
GZ_DECLARE_KERNEL(graze_status, gz_walk_face,
                  (gz_walk * walk, bool is_b, uint32_t slot, uint32_t node));

/// Decides the triangles of two slots exactly.
bool gz_walk_decide(const gz_walk *walk, uint32_t slot_a, uint32_t slot_b);

/// Of the chosen lanes, some whose two triangles are sure to share a plane square to a world axis.
unsigned gz_walk_level_pairs(const gz_walk *walk, const uint32_t *slots_a, const uint32_t *slots_b,
                             unsigned lanes);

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

/// gz_collide, noting each task in `visits`.
graze_status gz_collide_traced(gz_walker *walker, const gz_placed *a, const gz_placed *b,
                               graze_detail detail, gz_visits *visits);

#endif
