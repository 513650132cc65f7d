/// Jointed models: joints that place bodies of a world, and checks of many poses or paths at once.
///
/// A joint's value is in degrees if it turns, and a length if it slides. The calls that take values
/// also take the joints that they are for, by their places in the model's list. None of those may
/// mimic another or come twice, and a value may pass a limit by at most 10⁻⁶ radians or lengths.
#ifndef GRAZE_MODEL_H
#define GRAZE_MODEL_H

#include "graze/body.h"

/// A use of a model is a use of its world, so one thread at a time may make it.
typedef struct graze_model graze_model;

#define GRAZE_NO_JOINT UINT32_MAX

typedef enum graze_joint_type {
  GRAZE_JOINT_REVOLUTE,
  GRAZE_JOINT_PRISMATIC,
} graze_joint_type;

typedef struct graze_joint {
  const char *name; ///< unique in the model
  graze_joint_type type;
  graze_body_id body; ///< the link that it places in its parent; no other joint's
  graze_pose origin;  ///< the link's pose there at the value 0
  /// In the link's frame, through its origin. A prismatic joint moves by this times its value.
  graze_vec3 axis;
  double lower, upper; ///< infinite for no limit. Those of a joint that mimics are not checked
  /// The joint that it mimics, which mimics none; or GRAZE_NO_JOINT. Its value is then
  /// factor · the leader's + shift.
  uint32_t leader;
  double factor, shift;
  double value;  ///< as it was last set
  double offset; ///< a calibration error, which is added to the value wherever that places the link
} graze_joint;

/// Revolute about Z, at the identity, with no limits and no leader.
GRAZE_API graze_joint graze_joint_default(void);

/// The model is `root` and all that is below it at each moment: its links, and what they carry.
/// This copies the joints, and puts each link where its joint's value says, as a jump.
GRAZE_API graze_status graze_model_create(graze_world *world, graze_body_id root,
                                          const graze_joint *joints, size_t count,
                                          graze_model **model);
/// Leaves the bodies as they are. It is the one call that may follow the world's destruction.
/// NULL is allowed.
GRAZE_API void graze_model_destroy(graze_model *model);

/// The list lasts as long as the model, and shows each change.
GRAZE_API const graze_joint *graze_model_joints(const graze_model *model, size_t *count);
/// GRAZE_NO_JOINT if none has that name.
GRAZE_API uint32_t graze_model_find_joint(const graze_model *model, const char *name);

/// Sets some joints, and those that mimic them, and ends their links' motions. If the step before
/// also set joints of this model, the next one sweeps these along a straight line in joint space,
/// however far they turn. Otherwise they jump.
GRAZE_API graze_status graze_model_set_joints(graze_model *model, const uint32_t *joints,
                                              size_t count, const double *values);
/// The same, but always a jump.
GRAZE_API graze_status graze_model_jump_joints(graze_model *model, const uint32_t *joints,
                                               size_t count, const double *values);

/// Gives the value that a joint has reached: the one that it was last set to, unless a block
/// stopped its link on the way. `stop_time` is when a block stopped the link or its motion; it is
/// infinite if none has since the link was last moved.
GRAZE_API graze_status graze_model_joint_reached(const graze_model *model, uint32_t joint,
                                                 double *value, double *stop_time);

/// Sets the offsets of some joints, which may mimic others, and has their links jump. A leader's
/// offset moves the joints that mimic it too. A link that has a motion is left to that.
GRAZE_API graze_status graze_model_set_offsets(graze_model *model, const uint32_t *joints,
                                               size_t count, const double *offsets);

/// The world pose that a body would have after graze_model_jump_joints. It changes nothing.
GRAZE_API graze_status graze_model_body_pose(graze_model *model, const uint32_t *joints,
                                             size_t count, const double *values, graze_body_id body,
                                             graze_pose *pose);

// Checks for planners. Each heeds the rules as they hold now, moves what the links carry, holds all
// else still, uses the world's threads, and changes nothing. It tests the pairs that have a body in
// the model. `values` holds rows of `count` values, and an error names its row, counting from 1.

/// A pair in a contact that a step would report. Of several, it is the same one on every machine.
typedef struct graze_model_hit {
  graze_body_id a, b; ///< a was spawned first; no body if nothing collides
  double fraction;    ///< of the path, at which they collide; 0 for a pose
} graze_model_hit;

/// Gives a hit for each row.
GRAZE_API graze_status graze_model_check_poses(graze_model *model, const uint32_t *joints,
                                               size_t count, const double *values,
                                               size_t pose_count, graze_model_hit *hits);

/// The most degrees that a joint may turn in one path.
#define GRAZE_MAX_PATH_TURN 1e6

/// Gives a hit for each two rows: the straight path in joint space between them, swept. With
/// `first`, that is the path's first touch; otherwise any, which is found sooner.
GRAZE_API graze_status graze_model_check_paths(graze_model *model, const uint32_t *joints,
                                               size_t count, const double *values,
                                               size_t path_count, bool first,
                                               graze_model_hit *hits);

#endif
