// What the filter leaves undecided, put to the queries that a step uses, on the world's own poses.
#ifndef GZ_ROBOT_CHECK_EXACT_H
#define GZ_ROBOT_CHECK_EXACT_H

#include "robot/check/workcell.h"
#include "world/regions.h"

/// A straight path in joint space, between two rows of values. A pose has the same row twice.
typedef struct gz_joint_path {
  const graze_model *model;
  const double *from, *to;
} gz_joint_path;

/// How far a frame's joint is turned or slid, at a fraction of the path.
static inline double gz_path_amount(const gz_joint_path *path, const gz_joint_frame *frame,
                                    double fraction) {
  double from = path->from[frame->column], to = path->to[frame->column];
  return gz_joint_amount(path->model, frame->joint,
                         fraction == 1 ? to : from + (to - from) * fraction);
}

/// One thread's memory, for one layout of a workcell.
typedef struct gz_exact {
  const gz_workcell *cell;
  gz_context *context;
  gz_joint_path path;
  // The nodes whose `stamp` is this one have their world poses at this fraction.
  uint64_t stamp;
  double fraction;
  struct gz_node_state *nodes;
  uint32_t *chain;
  gz_key_list end_pairs;
} gz_exact;

/// Makes room for the nodes of `exact->cell`. All zeros is a new one.
graze_status gz_exact_prepare(gz_exact *exact);
void gz_exact_free(gz_exact *exact);

static inline void gz_exact_begin(gz_exact *exact, gz_joint_path path) {
  exact->path = path;
  exact->stamp++;
}

/// Two bodies, in the order of spawning, as a step has them.
typedef struct gz_placed_pair {
  gz_ruled_pair ruled;
  gz_instance instances[2];
} gz_placed_pair;

/// Where the bodies in two slots stand in the world.
gz_placed_pair gz_place_pair(const graze_world *world, uint32_t a, uint32_t b);

/// Whether a step would report them as they are placed, under the pair's allowance.
graze_status gz_test_placed(gz_context *context, const gz_placed_pair *placed,
                            const gz_part_pair *pair, bool *reported);

/// The same for a pair at a fraction of the path.
graze_status gz_exact_test(gz_exact *exact, const gz_part_pair *pair, double fraction,
                           bool *reported);

/// The first fraction within `stretch` at which a step would report the pair, or infinity. It must
/// not be one that a step reports at the start.
graze_status gz_exact_sweep(gz_exact *exact, const gz_part_pair *pair, gz_interval stretch,
                            double *fraction);

#endif
