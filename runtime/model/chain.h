// The joints between a robot's base and one body, and inverse kinematics for them: damped least
// squares within the joints' limits (Levenberg–Marquardt), from many starts where one is not
// enough. It uses graze's own trigonometry and a fixed list of starts, so it gives the same bits
// everywhere.
#ifndef GZ_MODEL_CHAIN_H
#define GZ_MODEL_CHAIN_H

#include "graze/model.h"

enum {
  GZ_MAX_CHAIN_LINKS = 64
};

typedef struct gz_chain_link {
  graze_pose origin; ///< in the link before it, or in the world
  graze_vec3 axis;   ///< a unit one if it turns
  bool turns;
  uint32_t variable;    ///< which of the chain's it follows
  double factor, shift; ///< on that variable's value
} gz_chain_link;

/// A joint that can be set, and that moves the body itself or by the joints that mimic it.
typedef struct gz_chain_variable {
  uint32_t joint;
  double lower, upper;
  double step;   ///< the change in its value that counts as 1: a radian, or the chain's length
  bool periodic; ///< a whole turn changes nothing
} gz_chain_variable;

/// It leaves out the joints' offsets, of which a controller knows nothing.
typedef struct gz_chain {
  uint32_t link_count, variable_count;
  gz_chain_link links[GZ_MAX_CHAIN_LINKS];
  gz_chain_variable variables[GZ_MAX_CHAIN_LINKS];
  graze_pose tool; ///< the body, in the last link
  double length;   ///< from the first joint that turns to the body, stretched out; above 0
} gz_chain;

/// The chain from the model's root, where that is now, to a body that the model carries.
graze_status gz_chain_make(graze_world *world, const graze_model *model, graze_body_id body,
                           gz_chain *chain);

/// The body's velocity, in the chain's lengths, and then its turn, in radians, for one step of each
/// variable.
typedef struct gz_jacobian {
  double columns[GZ_MAX_CHAIN_LINKS][6];
} gz_jacobian;

/// The body's world pose. `jacobian` may be NULL.
graze_pose gz_chain_pose(const gz_chain *chain, const double *values, gz_jacobian *jacobian);

/// How much a target's rotation counts.
typedef enum gz_rotation_goal {
  GZ_ROTATION_EXACT,
  GZ_ROTATION_NEAREST, ///< as near as the joints can have it, with the position exact
  GZ_ROTATION_FREE,
} gz_rotation_goal;

typedef struct gz_reach_goal {
  graze_pose pose;
  gz_rotation_goal goal;
} gz_reach_goal;

/// By how much the body misses a target. The angle, in degrees, is 0 unless the goal is exact.
typedef struct gz_miss {
  double distance, angle;
} gz_miss;

/// Moves `values` downhill to the target, or as near as they get. They stay within their limits.
gz_miss gz_chain_descend(const gz_chain *chain, const gz_reach_goal *target, double *values);

/// The same from many starts. Of the solutions, it keeps the nearest to `values`; without any, the
/// nearest miss.
gz_miss gz_chain_solve(const gz_chain *chain, const gz_reach_goal *target, double *values);

/// Whether a miss is no more than a pose's rounding to five digits would cause.
bool gz_chain_reaches(const gz_chain *chain, gz_miss miss);

/// About the least speed, in the chain's lengths or radians, that joints moving by one step give
/// the body in any of the directions that they can usually move it in. It is 0 at a singularity.
double gz_chain_dexterity(const gz_chain *chain, const double *values, gz_rotation_goal goal);

#endif
