// What the two halves of gz_workcell_build share: workcell.c lays out what moves, and pairs.c what
// that may meet.
#ifndef GZ_ROBOT_CHECK_LAYOUT_H
#define GZ_ROBOT_CHECK_LAYOUT_H

#include "robot/check/workcell.h"

/// What is known of a body. Each is GZ_NO_SLOT until it has one.
typedef struct gz_body_role {
  uint32_t node, part;
} gz_body_role;

typedef struct gz_reach_ball {
  graze_vec3 center;
  double radius;
} gz_reach_ball;

typedef struct gz_layout {
  gz_workcell *cell;
  const graze_model *model;
  gz_bodies *bodies;
  gz_body_role *roles;            ///< by slot
  GZ_ARRAY(gz_reach_ball) ranges; ///< for each moving part, all that it can reach in the world
} gz_layout;

static inline bool gz_layout_moves(const gz_layout *layout, uint32_t slot) {
  uint32_t node = layout->roles[slot].node;
  return node != GZ_NO_SLOT && layout->cell->nodes.items[node].frame != GZ_FIXED_FRAME;
}

/// Gives a body with a mesh its part, unless it has one.
graze_status gz_layout_add_part(gz_layout *layout, uint32_t slot);

/// Lists the pairs, once every moving body has its part.
graze_status gz_layout_add_pairs(gz_layout *layout);

#endif
