// A body: what every step reads, its frame, and the rest in a record of its own.
#ifndef GZ_WORLD_BODY_H
#define GZ_WORLD_BODY_H

#include <assert.h>

#include "base/memory.h"
#include "graze/body.h"
#include "motion/formula.h"
#include "query/traverse/instance.h"
#include "tree/refit/displacement.h"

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
  double size;   ///< the diagonal of its box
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
  GZ_FILLED = 1 << 24,      ///< it is solid within its open shells too
  GZ_MAYBE_SOLID = 1 << 25, ///< it has open shells, and was not told whether they are solid
  GZ_SOLIDITY = GZ_SOLID | GZ_FILLED | GZ_MAYBE_SOLID,
  GZ_SELF_COLLISION = 1 << 2,
  GZ_HAS_PARENT = 1 << 3,
  GZ_HAS_CHILDREN = 1 << 4,
  GZ_HAS_MOTION = 1 << 5,
  GZ_DEFORMS = 1 << 6,  ///< it has vertices and a tree of its own
  GZ_SELECTED = 1 << 7, ///< some selector has it
  GZ_PAIRED = 1 << 8,   ///< its list of pairs is not empty
  /// Its world pose is out of date. Then so are those of all below it, which have all changed.
  GZ_POSE_OUTDATED = 1 << 9,
  GZ_UNSETTLED = 1 << 10, ///< it has changed since the broad phase last indexed every body
  /// Since the last step, it has changed in some way other than by moving with a link.
  GZ_EDITED = 1 << 11,
  GZ_ANIMATED = 1 << 12,     ///< the next step sweeps it from pose_edit.from
  GZ_INDEXED = 1 << 30,      ///< its slot is not in the list of those that the box tree lacks
  GZ_MOTION_JUMPS = 1 << 28, ///< it may not be where its motion last put it
  GZ_UNBOUNDED = 1 << 29,    ///< its motion has no bounds, and may read the world
  GZ_OFF_PATH = GZ_ANIMATED | GZ_MOTION_JUMPS, ///< its link may not start at its pose
  // These hold only during a step.
  GZ_POSED = 1 << 13,        ///< the step has changed its pose
  GZ_MOVING = 1 << 14,       ///< its own link moves
  GZ_CARRIED = 1 << 15,      ///< its own link moves, or one above it does
  GZ_DEFORMING = 1 << 16,    ///< its vertices end the step somewhere else
  GZ_CURVED = 1 << 17,       ///< they leave their straight lines on the way
  GZ_SAMPLED = 1 << 18,      ///< its path is known only to within the tolerance
  GZ_PATH_JUMPS = 1 << 19,   ///< one of its links jumps within the step
  GZ_DISTURBED = 1 << 20,    ///< it may not start the step where the last one left it
  GZ_STOPPED = 1 << 21,      ///< a block has stopped it
  GZ_JUST_STOPPED = 1 << 22, ///< since the last detection
  GZ_SWEPT = GZ_CARRIED | GZ_DEFORMING | GZ_CURVED,
  GZ_STEP_FLAGS = (GZ_JUST_STOPPED << 1) - GZ_POSED,
};

/// Whether a pose, a shape or a model's joints are being set from step to step.
typedef struct gz_set_streak {
  uint32_t round; ///< in which that was last done, or 0
  bool goes_on;   ///< it was in the one before too
} gz_set_streak;

/// About a unit axis in the parent's frame, through the body's origin. All zeros is the shortest.
typedef struct gz_turn {
  graze_vec3 axis;
  double degrees;
} gz_turn;

/// Short of a half turn, the shortest turn is the same.
static inline bool gz_winds(gz_turn turn) {
  return fabs(turn.degrees) >= 179;
}

typedef struct gz_pose_edit {
  gz_set_streak streak;
  uint32_t listed_in; ///< the round in which it last joined the world's `posed`
  graze_pose from;    ///< with GZ_ANIMATED
  gz_turn turn;       ///< likewise
} gz_pose_edit;

/// Strings in one block: the pointers, then the text.
typedef struct gz_tags {
  char **items;
  size_t count;
} gz_tags;

typedef GZ_ARRAY(graze_selector) gz_selector_list;

/// Where a body hangs, and how it moves. It is all that a step reads to move the body, so frames
/// lie side by side, by slot. Loops fetch it in runs, so the order of the fields counts.
typedef struct gz_frame {
  /// Its movement in this step. `motion_start` lasts from step to step.
  _Alignas(GZ_CACHE_LINE) gz_link link;
  uint32_t carrier; ///< with GZ_CARRIED, the nearest at or above it that is GZ_MOVING
  uint32_t parent, first_child, next_sibling, previous_sibling;
  uint32_t way_down; ///< while world poses are updated, the child to visit next
  graze_motion *motion;
  int64_t motion_step;   ///< at which the motion's clock read 0
  int64_t replanned_at;  ///< the last step after which its motion was set, or it was edited
  gz_formula formula;    ///< a copy of the motion's, which spares a step the way there
  gz_travel own_travel;  ///< with GZ_MOVING, that of its link
  gz_travel travel;      ///< with GZ_CARRIED, in the world
  graze_pose world_pose; ///< with GZ_HAS_PARENT
} gz_frame;

typedef struct gz_body_record {
  gz_frame *frame;
  graze_pose pose_before_step; ///< with GZ_OFF_PATH; for any other, its link starts there
  bool is_listed;              ///< its slot is among the bodies' `animated`
  bool feeds_back;             ///< its motion has read its own pose
  gz_pose_edit pose_edit;
  struct gz_track *track; ///< for its link, once it has needed one

  struct gz_pair *first_pair;     ///< of those that touch or are near
  graze_tree *own_tree;           ///< with GZ_DEFORMS
  struct gz_deforming *deforming; ///< likewise
  graze_refit_def refit;
  struct gz_zone *zone;          ///< NULL unless it is one
  struct gz_region_set *regions; ///< once they are given, or its shells are needed

  gz_selector_list selectors; ///< those that have it, ascending
  graze_body_id id;
  double stopped_at; ///< with GZ_STOPPED, the fraction of the impact
  double cut_at;     ///< likewise, that at which its path ends
  /// In steps, when a block last stopped it. It is infinite until then, and once it has a new
  /// motion.
  double blocked_at;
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
  gz_frame *frame;
  gz_body_record *record;
} gz_body;

/// Up to date unless the body is GZ_POSE_OUTDATED.
static inline const graze_pose *gz_world_pose(const gz_body *body) {
  return body->flags & GZ_HAS_PARENT ? &body->frame->world_pose : &body->pose;
}

/// How far any point of its rest shape's box may go in the step. It is infinite at a breakpoint.
static inline double gz_body_travel(const gz_body *body) {
  const gz_travel *travel = &body->frame->travel;
  return body->flags & GZ_CARRIED ? travel->shift + travel->turn * body->shape->reach : 0;
}

/// Perhaps not yet built.
static inline graze_tree *gz_body_tree(const gz_body *body) {
  return body->flags & GZ_DEFORMS ? body->record->own_tree : body->shape->tree;
}

static inline void gz_set_instance(gz_instance *instance, const gz_body *body) {
  instance->tree = gz_body_tree(body);
  gz_set_transform(&instance->transform, gz_world_pose(body));
  instance->solid = body->flags & GZ_FILLED  ? GZ_FILL_ALL
                    : body->flags & GZ_SOLID ? GZ_FILL_NEARLY_CLOSED
                                             : GZ_FILL_NONE;
  instance->faceted = false;
  instance->link = body->flags & GZ_CARRIED ? &body->frame->link : NULL;
  instance->deforming = body->flags & GZ_DEFORMING;
}

static inline gz_instance gz_body_instance(const gz_body *body) {
  gz_instance instance;
  gz_set_instance(&instance, body);
  return instance;
}

/// A box in the body's frame that holds its present vertices.
static inline graze_bounds gz_local_bounds(const gz_body *body) {
  return gz_body_tree(body)->bounds;
}

/// The same in the world. It is loose for a turned body.
static inline graze_bounds gz_body_bounds(const gz_body *body) {
  gz_transform transform = gz_transform_of(*gz_world_pose(body));
  return gz_transform_bounds(&transform, gz_local_bounds(body));
}

/// Names the body in a message of the library's own. A caller's message stays as it is.
static inline graze_status gz_blame(const gz_body *body, const char *culprit, graze_status status) {
  return status == GRAZE_ERROR_ARGUMENT || status == GRAZE_ERROR_LIMIT
             ? graze_fail(status, "the %s of '%s': %s", culprit, body->record->name,
                          graze_last_error())
             : status;
}

#endif
