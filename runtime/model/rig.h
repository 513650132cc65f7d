// A rig: a tree of nodes, each placed by a stack of operations on numbers, and the curves that
// those numbers follow. A robot's joints and the nodes of glTF and Collada are all of this kind.
//
// A body's pose is rigid, but a node may also scale, shear and mirror all that is below it. So each
// node's map is kept as a pose after a *stretch*, and the stretch goes into the node's mesh and
// into the positions of its children.
#ifndef GZ_MODEL_RIG_H
#define GZ_MODEL_RIG_H

#include <float.h>
#include <stdatomic.h>

#include "graze/motion.h"
#include "model/affine.h"
#include "motion/curve.h"

/// Files hold scales as floats or to six digits. One that changes by less than this is constant,
/// and one whose factors differ by less is uniform.
#define GZ_SCALE_TOLERANCE 1e-5

enum {
  GZ_MAX_NODE_DEPTH = 1000
};

typedef enum gz_operation_kind {
  GZ_MOVE,    ///< x, y, z
  GZ_TURN,    ///< a quaternion
  GZ_HINGE,   ///< an axis, and degrees about it
  GZ_SLIDE,   ///< an axis, and a factor for it
  GZ_SCALE,   ///< x, y, z
  GZ_STRETCH, ///< a matrix, row by row
} gz_operation_kind;

typedef struct gz_operation {
  gz_operation_kind kind;
  uint32_t slot; ///< of its first number
  bool moving;   ///< derived
  double offset; ///< added to the angle of a hinge, or the factor of a slide
} gz_operation;

typedef struct gz_rig_node {
  int32_t parent; ///< an earlier node, or -1
  uint32_t first_operation, operation_count;
  // The rest is derived.
  uint32_t depth;
  bool moving;  ///< its pose in its parent changes with time
  bool bounded; ///< and the change has bounds
  bool steady;  ///< its stretch stays as it is at time 0
  gz_linear stretch;
} gz_rig_node;

/// Immutable once finished, but for the offsets, which change only between steps. Counted.
typedef struct gz_rig {
  atomic_size_t references;
  gz_clock clock;
  uint32_t node_count, operation_count, slot_count;
  gz_rig_node *nodes;
  gz_operation *operations; ///< each node's, outermost first
  double *values;           ///< for each slot, its value when it has no curve
  gz_curve **curves;        ///< for each slot, or NULL; a rotation's is in the first of its four
} gz_rig;

/// As a motion or deformer states it: never 0, which would mean that it has no end.
static inline double gz_rig_duration(const gz_rig *rig) {
  return gz_max(gz_clock_end(rig->clock), DBL_MIN);
}

/// A node's map: the stretch, then the pose.
typedef struct gz_node_map {
  graze_pose pose;
  gz_linear stretch;
} gz_node_map;

uint32_t gz_operation_width(gz_operation_kind kind);

/// A rig whose arrays the caller fills in, and then hands to gz_rig_finish. NULL without memory.
gz_rig *gz_rig_begin(uint32_t node_count, uint32_t operation_count, uint32_t slot_count);
/// Gives a slot a copy of `curve`, in place of any that it had.
graze_status gz_rig_set_curve(gz_rig *rig, uint32_t slot, const gz_curve *curve);
graze_status gz_rig_finish(gz_rig *rig);
gz_rig *gz_rig_retain(gz_rig *rig);
void gz_rig_release(gz_rig *rig);

/// The value of a slot that is no part of a quaternion.
double gz_rig_value(const gz_rig *rig, uint32_t slot, double time);

/// The stretch that a node takes over from its parent.
gz_linear gz_rig_inherited(const gz_rig *rig, uint32_t node, double time);

/// Applies one more operation to a frame.
void gz_rig_apply(const gz_rig *rig, const gz_operation *operation, double time,
                  gz_node_map *frame);

/// A node's stretch, and its pose in its parent's.
gz_node_map gz_rig_map(const gz_rig *rig, uint32_t node, const gz_linear *inherited, double time);

/// A node's last operation, if that is a hinge or a slide; else NULL.
gz_operation *gz_rig_joint(const gz_rig *rig, uint32_t node);

/// The frame of such a node before that operation, at time 0.
gz_node_map gz_rig_origin(const gz_rig *rig, uint32_t node);

/// The motion of a node in its parent. It retains the rig.
graze_status gz_rig_motion(gz_rig *rig, uint32_t node, graze_motion **motion);

#endif
