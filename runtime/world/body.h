// A body: what every step reads, in one array, and the rest in a record of its own.
#ifndef GZ_WORLD_BODY_H
#define GZ_WORLD_BODY_H

#include "base/memory.h"
#include "graze/body.h"
#include "query/path.h"
#include "tree/flex.h"

#define GZ_NO_SLOT UINT32_MAX

typedef GZ_ARRAY(uint32_t) gz_slot_list;

/// A mesh at one scale, which all of a world's bodies that have both share.
typedef struct gz_shape {
  graze_mesh *mesh;  ///< scaled
  graze_tree *tree;  ///< the one that its rigid instances share
  graze_vec3 center; ///< of its box
  graze_vec3 half;
  double radius; ///< no vertex is farther from the centre
  double reach;  ///< no corner of its box is farther from the origin
  bool counted;  ///< in trees_built
  size_t users;
  graze_mesh *source;
  graze_vec3 scale;
  struct gz_vertex_index *vertex_index; ///< made for the first local deformer
} gz_shape;

graze_status gz_shape_acquire(graze_world *world, graze_mesh *mesh, graze_vec3 scale,
                              gz_shape **shape);
/// NULL is allowed.
void gz_shape_release(graze_world *world, gz_shape *shape);

enum gz_body_flags {
  GZ_ALIVE = 1 << 0,
  GZ_SOLID = 1 << 1,
  GZ_SELF_COLLISION = 1 << 2,
  GZ_HAS_PARENT = 1 << 3,
  GZ_HAS_CHILDREN = 1 << 4,
  GZ_HAS_MOTION = 1 << 5,
  GZ_DEFORMS = 1 << 6,  ///< it has vertices and a tree of its own
  GZ_SELECTED = 1 << 7, ///< some selector has it
  GZ_PAIRED = 1 << 8,   ///< its list of pairs is not empty
  /// Its world pose is out of date. Then so are those of all below it, which have all changed.
  GZ_POSE_OUTDATED = 1 << 9,
  GZ_LOOSE = 1 << 10, ///< it has changed since the broad phase last indexed every body
  // These hold only during a step.
  GZ_POSED = 1 << 11,     ///< its motion has changed its pose
  GZ_MOVING = 1 << 12,    ///< its own link moves
  GZ_TRAVELING = 1 << 13, ///< its own link moves, or one above it does
  GZ_FLEXING = 1 << 14,   ///< its vertices move
  GZ_SWEPT = GZ_TRAVELING | GZ_FLEXING,
  GZ_STEP_FLAGS = GZ_POSED | GZ_MOVING | GZ_SWEPT,
};

/// Strings in one block: the pointers, then the text.
typedef struct gz_tags {
  char **items;
  size_t count;
} gz_tags;

typedef GZ_ARRAY(graze_selector) gz_selector_list;

typedef struct gz_body_record {
  graze_motion *motion;
  int64_t motion_step; ///< at which the motion's clock read 0
  bool motion_jumps;   ///< the body may not be where its motion last put it
  gz_link link;        ///< its movement in this step; `motion_start` lasts from step to step
  graze_pose pose_before_step;

  graze_pose world_pose; ///< with GZ_HAS_PARENT
  uint32_t parent, first_child, next_sibling, previous_sibling;
  uint32_t way_down; ///< while world poses are updated, the child to visit next

  struct gz_pair *first_pair;     ///< of those that touch or are near
  graze_tree *own_tree;           ///< with GZ_DEFORMS
  struct gz_deforming *deforming; ///< likewise
  graze_refit_def refit;

  gz_selector_list selectors; ///< those that have it, ascending
  graze_body_id id;
  int64_t removal_step;
  gz_tags tags;
  graze_color color;
  void *user_data;
  char name[];
} gz_body_record;

typedef struct gz_body {
  graze_pose pose;     ///< in the parent's frame
  uint32_t generation; ///< 0 in a vacant slot
  uint32_t flags;
  uint32_t rank;
  uint32_t changed_in; ///< the world's `round` while it is in the world's `changed`
  gz_shape *shape;     ///< NULL for a bare frame
  gz_body_record *record;
} gz_body;

/// Up to date unless the body is GZ_POSE_OUTDATED.
static inline const graze_pose *gz_world_pose(const gz_body *body) {
  return body->flags & GZ_HAS_PARENT ? &body->record->world_pose : &body->pose;
}

/// Perhaps not yet built.
static inline graze_tree *gz_body_tree(const gz_body *body) {
  return body->flags & GZ_DEFORMS ? body->record->own_tree : body->shape->tree;
}

static inline gz_placed gz_body_placed(const gz_body *body) {
  return (gz_placed){gz_body_tree(body), gz_transform_of(*gz_world_pose(body))};
}

/// A box in the body's frame that holds its present vertices.
static inline graze_bounds gz_local_bounds(const gz_body *body) {
  return gz_body_tree(body)->bounds;
}

/// Likewise for its vertices at the start of the step, while it is GZ_FLEXING.
static inline graze_bounds gz_start_bounds(const gz_body *body) {
  return gz_tree_flex(gz_body_tree(body)).start_bounds;
}

/// Takes out one body, leaving what events need: its name, tags and selectors.
void gz_retire(graze_world *world, gz_body *body);

/// Frees the slots of the removed bodies that no event names any longer; with `all`, of every one.
void gz_forget_removed(graze_world *world, bool all);

// frames.c

void gz_attach(graze_world *world, gz_body *body, gz_body *parent);
void gz_detach(graze_world *world, gz_body *body);

/// The body after `body` in a walk of all below `top`, parents first; NULL at the end.
gz_body *gz_next_below(const graze_world *world, const gz_body *top, const gz_body *body,
                       bool skip_children);

/// gz_mark_moved, for a body that has a parent or children.
void gz_mark_family(graze_world *world, gz_body *body);

void gz_update_world_pose(graze_world *world, gz_body *body);

/// Updates every outdated world pose.
void gz_update_world_poses(graze_world *world);

// animate.c

/// Starts `motion`, which may be NULL, from the body's pose.
void gz_start_motion(graze_world *world, gz_body *body, graze_motion *motion);

/// After a jump of a body that has a motion.
void gz_resume_motion(graze_world *world, gz_body *body);

/// Puts every animated body as it is at `step`, with its link. Whether that succeeds or not,
/// gz_animate_finish must follow, which keeps the changes or undoes them.
graze_status gz_animate(graze_world *world, int64_t step);
void gz_animate_finish(graze_world *world, bool keep);

#endif
