// A model among the other bodies, laid out for many poses: what the chosen joints move, what stands
// still, and the pairs that the rules leave to be tested. It is made once, and then only read.
//
// Floats are in multiples of `unit`, about a point near the model.
#ifndef GZ_ROBOT_CHECK_WORKCELL_H
#define GZ_ROBOT_CHECK_WORKCELL_H

#include "robot/hull/hull.h"
#include "robot/model.h"

/// The index of the frame that stands still.
#define GZ_FIXED_FRAME 0u

/// A chosen joint, and all that moves rigidly with its link. It turns about Z, or slides along it.
typedef struct gz_joint_frame {
  uint32_t parent; ///< an earlier frame
  uint32_t depth;  ///< the joints from the fixed frame to it, its own included
  uint32_t joint, column;
  bool slides;
  graze_pose origin;   ///< in the parent frame, at the amount 0, in lengths
  gz_float_pose place; ///< the same in floats
  double rate;         ///< whole turns or units, for each degree or length of the joint's amount
  double travel;       ///< the farthest that the joint's limits let it slide, in lengths
  float length;        ///< the sum of the offsets of the origins, from the fixed frame to it
} gz_joint_frame;

/// A body that moves, or that one of those hangs from. These give the world's own poses.
typedef struct gz_chain_node {
  uint32_t parent;     ///< an earlier node; GZ_NO_SLOT for a body that stands still
  uint32_t frame;      ///< that it moves with
  bool is_link;        ///< that frame's joint places it
  graze_pose pose;     ///< in its parent, or if it stands still, in the world
  graze_pose in_frame; ///< in lengths
} gz_chain_node;

/// A body with a mesh, or a box around some that stand still.
typedef struct gz_cell_part {
  gz_float_pose place; ///< of its hull, in its frame
  float half[3], reach;
  uint32_t frame;
  bool unturned;       ///< it stands still, along the world's axes
  const gz_hull *hull; ///< NULL for a box around others
  float extent;        ///< no point of it is farther from the fixed frame's origin, but for slides
  /// If it moves: its first in `levers`, which has one for each joint above it, its own first.
  uint32_t first_lever;
  uint32_t node; ///< GZ_NO_SLOT if it stands still
  uint32_t slot; ///< its body's
} gz_cell_part;

typedef struct gz_part_pair {
  uint32_t a, b;           ///< parts. a moves, and its frame is no ancestor of b's
  uint32_t levels;         ///< the joints that move a, but not b
  uint32_t shared;         ///< the last frame that both move with
  uint32_t group_size;     ///< if b is a box around others, the pairs after this one that are in it
  float margin;            ///< at least the error of the floats; infinite where they can't be used
  bool allows, by_regions; ///< as in gz_pair_rule, but the second implies the first
  double allowed_depth;
} gz_part_pair;

typedef struct gz_workcell {
  double unit; ///< a power of two
  graze_vec3 center;
  GZ_ARRAY(gz_joint_frame) frames;
  GZ_ARRAY(gz_chain_node) nodes;
  GZ_ARRAY(gz_cell_part) parts; ///< those that move come first
  uint32_t moving_parts;
  GZ_ARRAY(float) levers; ///< no point of a part is farther from a joint's axis, but for slides
  GZ_ARRAY(gz_part_pair) pairs;
  float slide_error;    ///< what a margin must gain, for each unit that the joints slide
  uint32_t standing[2]; ///< the slots of a pair that collides in every pose, or GZ_NO_SLOT

  // Kept from one layout to the next.
  GZ_ARRAY(gz_hull *) hulls;
  gz_table hulls_by_mesh;
} gz_workcell;

/// Lays out the world as it is now, for the model's chosen joints. All zeros is a new one.
graze_status gz_workcell_build(gz_workcell *cell, const graze_model *model);
void gz_workcell_free(gz_workcell *cell);

#endif
