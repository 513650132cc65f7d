// The search of one interval for its first touch. The interval is halved into sub-intervals until b
// moves no farther in one than the size of the boxes being tested; each sub-interval walks the task
// tree on from there.
#ifndef GZ_QUERY_CCD_SEARCH_H
#define GZ_QUERY_CCD_SEARCH_H

#include "base/cpu.h"
#include "query/ccd/advance.h"
#include "query/ccd/float_pairs.h"
#include "query/ccd/screw.h"
#include "query/overlap/walk.h"
#include "query/traverse/relation.h"

enum {
  GZ_SWEEP_BATCH = 256, ///< triangle pairs that are filtered at once
  GZ_ADVANCED_PAIRS = 1024,
};

typedef struct gz_advanced_pair {
  uint64_t key, search_number;
} gz_advanced_pair;

typedef struct gz_sweep {
  gz_leaf_cache leaf_caches[2];                 ///< of a and of b
  gz_advanced_pair advanced[GZ_ADVANCED_PAIRS]; ///< the latest, by a hash of their keys
  gz_context *context;
  gz_relative_motion relative; ///< its a is the larger body
  bool swapped;                ///< a and b are the caller's b and a
  gz_advance_goal goal;
  GZ_ARRAY(gz_interval) intervals;
  size_t interval_count; ///< those searched so far, sub-intervals included

  /// The bodies keep farther apart than this distance from the step's start to this fraction.
  struct {
    double distance, fraction;
  } cleared;

  gz_screw screw;      ///< the movement up to the next breakpoint, if it is a screw's
  uint64_t screw_due;  ///< the context's count of box tests at which its profiles are worth drawing
  bool screw_is_clear; ///< they have shown that the bodies keep apart

  // Of the present interval.
  double clear_progress;  ///< nothing before it need be searched
  uint64_t search_number; ///< from 1, and never used again
  gz_float_frame frame;   ///< read it through gz_sweep_frame
  double acceleration;    ///< of any point of b
  double margin;          ///< gz_advance finds no pair that stays farther apart than this

  gz_node_pairs tasks;
  gz_node_pairs leaves; ///< two rigid leaves of like size
  gz_node_pairs faces;  ///< any other leaf of a, and a node of b
  gz_float_pairs candidates, close_pairs;
  /// For the halves of each sub-interval that is under way.
  gz_node_pairs deferred;
  gz_float_pairs deferred_pairs;

  double fraction;  ///< of the first touch so far
  gz_key_list hits; ///< the pairs that touch then
} gz_sweep;

static inline bool gz_sweep_is_rigid(const gz_sweep *sweep) {
  return !sweep->relative.vertices_a.start && !sweep->relative.vertices_b.start;
}

typedef struct gz_subinterval {
  double from, to;         ///< as progress through the interval
  gz_transform start, end; ///< from b's frame to a's
  double reach;            ///< the margin, and how far b's points stray from their chords
} gz_subinterval;

/// A sub-interval in the floats of the kernel. Lengths are in the units of a's tree.
typedef struct gz_subinterval_lanes {
  gz_relation end;
  float back[3][4];    ///< takes a point of b's tree to half its way from the end to the start
  float twist;         ///< a box's corners move, relative to its centre, by this times its radius
  float twist_axis[3]; ///< in b's frame, and unit
  float reach;         ///< with the error of `back`
  /// Halving the sub-interval pays where a box's shift and this exceed the sizes of both boxes.
  float halving_bias;
  /// It also pays for boxes narrower than this, whose triangles the path's sag would blur.
  float least_width;
  double displacement; ///< from gz_node_displacement to the movement still to come, or 0
  bool has_twist_axis, can_halve, keeps_distance;
} gz_subinterval_lanes;

/// Searches the relative motion's present interval.
graze_status gz_search_interval(gz_sweep *sweep);

/// Runs `tasks` to their end. Each that overlaps ends up in `leaves`, `faces` or `deferred`.
GZ_DECLARE_KERNEL(graze_status, gz_sweep_tasks,
                  (gz_sweep * sweep, const gz_subinterval_lanes *sub));

/// Takes pairs off `leaves`, until `candidates` has a batch.
GZ_DECLARE_KERNEL(graze_status, gz_sweep_leaves, (gz_sweep * sweep, const gz_float_motion *motion));

/// Appends those that it can't part to `deferred_pairs` or `close_pairs`, which must have room.
GZ_DECLARE_KERNEL(void, gz_sweep_candidates,
                  (gz_sweep * sweep, const gz_float_motion *motion, const gz_float_pair *candidates,
                   size_t count));

const gz_float_frame *gz_sweep_frame(gz_sweep *sweep);

/// Ends the sub-interval at the horizon, if that is sooner. The calls below do so after each touch.
graze_status gz_sweep_shorten(gz_sweep *sweep, gz_subinterval *sub);

/// Searches the triangles of a leaf of a, and all those below a node of b, in doubles. It may leave
/// `candidates`.
graze_status gz_sweep_faces(gz_sweep *sweep, gz_subinterval *sub, uint32_t leaf_a, uint32_t node_b);

/// Searches and removes all the `leaves`.
graze_status gz_sweep_rigid_leaves(gz_sweep *sweep, gz_subinterval *sub);

/// Searches and removes all the `candidates`.
graze_status gz_sweep_flush(gz_sweep *sweep, gz_subinterval *sub);

/// Where every path through the search ends: it advances a triangle of a and one of b.
graze_status gz_sweep_pair(gz_sweep *sweep, gz_subinterval *sub, uint32_t a, uint32_t b);

#endif
