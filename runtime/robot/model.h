// The inside of a jointed model, and its kinematics in doubles, which define where its links are.
#ifndef GZ_ROBOT_MODEL_H
#define GZ_ROBOT_MODEL_H

#include "graze/model.h"
#include "world/world.h"

#define GZ_NEVER_SET INT64_MIN
/// An offset is a small error. This keeps one from taking a link past the limit of coordinates.
#define GZ_MAX_OFFSET 1e9

/// What is derived from a joint.
typedef struct gz_joint_state {
  graze_vec3 unit_axis;
  double lowest, highest;                 ///< the values that it accepts
  uint32_t first_follower, next_follower; ///< the lists of the joints that mimic each leader
  bool slides;                            ///< it, or one that mimics it
  uint32_t column;                        ///< its place in the list last chosen, or GRAZE_NO_JOINT
  /// The step that last swept it to a value that was set, or 0; and the value that it started at.
  int64_t swept_in;
  double swept_from;
} gz_joint_state;

struct graze_model {
  graze_world *world;
  graze_body_id root;
  uint32_t joint_count;
  graze_joint *joints;
  gz_joint_state *states;
  char *names;
  gz_table by_body, by_name; ///< of graze_joint
  /// The world's step index at the last call that set joints, and whether the one before it saw
  /// one.
  int64_t set_after_step;
  bool animated;
  gz_slot_list chosen;
  gz_slot_list chain;         ///< scratch: the bodies above one
  struct gz_checker *checker; ///< made for the first check of poses or paths
};

void gz_checker_free(struct gz_checker *checker);

/// Checks a list of joints to be set, and gives each its `column`.
graze_status gz_model_choose(graze_model *model, const uint32_t *joints, size_t count);

/// Fails, naming the joint, unless each chosen joint can take its value.
graze_status gz_model_check_values(const graze_model *model, const double *values);

/// The joint that places this body, or GRAZE_NO_JOINT.
uint32_t gz_model_joint_of(const graze_model *model, graze_body_id body);

/// The place of a joint, or of its leader, in the chosen list; or GRAZE_NO_JOINT.
static inline uint32_t gz_joint_column(const graze_model *model, uint32_t joint) {
  uint32_t leader = model->joints[joint].leader;
  return model->states[leader == GRAZE_NO_JOINT ? joint : leader].column;
}

/// How far a joint's link is turned or slid, offsets and all, when it or its leader is at `value`.
static inline double gz_joint_amount(const graze_model *model, uint32_t joint, double value) {
  const graze_joint *own = &model->joints[joint];
  if (own->leader == GRAZE_NO_JOINT) {
    return value + own->offset;
  }
  double offset = own->factor * model->joints[own->leader].offset + own->offset;
  return (own->factor * value + own->shift) + offset;
}

/// The link's pose in its parent, when it is turned or slid by that amount.
graze_pose gz_joint_pose(const graze_model *model, uint32_t joint, double amount);

#endif
