// The search of one span for its first touch. The span is halved into legs until b moves no farther
// in one than the size of the boxes being tested; each leg walks the task tree on from there.
#ifndef GZ_QUERY_LEGS_H
#define GZ_QUERY_LEGS_H

#include "base/cpu.h"
#include "query/advance.h"
#include "query/relation.h"
#include "query/ring.h"
#include "query/walk.h"

typedef struct gz_sweep {
  gz_sweeper *sweeper;
  gz_passage passage; ///< its a is the larger body
  bool swapped;       ///< a and b are the caller's b and a
  gz_advance_goal goal;
  GZ_ARRAY(gz_span) spans;
  size_t span_count; ///< those searched so far, legs included

  // Of the present span.
  double acceleration; ///< of any point of b
  double margin;       ///< gz_advance finds no pair that stays farther apart than this

  gz_node_pairs tasks, leaves;
  gz_node_pairs deferred; ///< for the halves of each leg that is under way

  double fraction;                ///< of the first touch so far
  GZ_ARRAY(uint64_t) hits, spare; ///< the pairs that touch then

  gz_ring_memo rings_a, rings_b;
} gz_sweep;

typedef struct gz_leg {
  double from, to;         ///< as progress through the span
  gz_transform start, end; ///< from b's frame to a's
  double reach;            ///< the margin, and how far b's points stray from their chords
} gz_leg;

/// A leg in the floats of the kernel. Lengths are in the units of a's tree.
typedef struct gz_leg_lanes {
  gz_relation end;
  float back[3][4];    ///< takes a point of b's tree to half its way from the end to the start
  float twist;         ///< a box's corners move, relative to its centre, by this times its radius
  float twist_axis[3]; ///< in b's frame, and unit
  float reach;         ///< with the error of `back`
  /// Halving the leg pays where a box's shift and this exceed the sizes of both boxes.
  float restlessness;
  double flex; ///< from gz_node_travel to the movement still to come, or 0
  bool has_twist_axis, can_halve, keeps_distance;
} gz_leg_lanes;

/// Searches the passage's present span.
graze_status gz_search_span(gz_sweep *sweep);

/// Runs `tasks` to their end. Each that overlaps ends up in `leaves` or in `deferred`.
GZ_DECLARE_KERNEL(graze_status, gz_leg_tasks, (gz_sweep * sweep, const gz_leg_lanes *leg));

/// Searches the triangles of a leaf of a, and all those below a node of b. It shortens the leg to
/// the horizon whenever it finds an earlier touch.
graze_status gz_leg_leaf(gz_sweep *sweep, gz_leg *leg, uint32_t leaf_a, uint32_t node_b);

#endif
