// Deforming bodies: their stacks of deformers, and their place in a step.
#ifndef GZ_WORLD_DEFORM_H
#define GZ_WORLD_DEFORM_H

#include "tree/refit.h"
#include "world/body.h"
#include "world/deformer.h"
#include "world/vertex_index.h"

/// One deformer on one body.
typedef struct gz_layer {
  graze_deformer *deformer;
  int64_t start_step; ///< at which its clock read 0
  gz_moment shown;    ///< what the body's vertices show, if it is `acting`
  gz_moment next;     ///< what they are about to show, if it is `changing`
  bool acting, changing;
} gz_layer;

typedef struct gz_deforming {
  GZ_ARRAY(gz_layer) layers;
  graze_bounds vacated; ///< the reach of the layers that are gone, but that the vertices still show
  /// What the layers start from. While it is NULL, that is the rest shape; or if `edited`, the
  /// body's own vertices, on which no layer has then ever been put.
  graze_vec3 *base;
  bool edited;
  bool counted; ///< in trees_built
  uint64_t version;

  // The change that is under way.
  gz_id_list moved; ///< the vertices that it may move, unless it is `whole`
  bool whole;
  bool flexed; ///< gz_tree_end_flex is due
  bool primed; ///< the body has jumped to its first deformed shape
} gz_deforming;

typedef GZ_ARRAY(graze_vec3) gz_point_list;

/// What a world's deforming bodies share.
typedef struct gz_deform_room {
  gz_point_list positions; ///< the result of a stack
  // The part of those that one local layer works on.
  gz_point_list part;
  gz_id_list part_ids, part_places;
  GZ_ARRAY(bool) listed; ///< by vertex; all false between uses
  size_t bodies;         ///< that deform
  uint32_t stepped;      ///< the bodies up to this generation have been through a step
} gz_deform_room;

// deform.c

/// Gives a body that is being spawned the refit method and the deformers of its def.
graze_status gz_draft_deforming(graze_world *world, const graze_body_def *def, gz_body *draft);

/// Frees what a body has if it deforms.
void gz_stop_deforming(graze_world *world, gz_body *body);

// deform_step.c

/// Gives every deforming body its shape at `step`, after gz_animate. Whether that succeeds or not,
/// gz_deform_finish must follow, which keeps the changes or undoes them.
graze_status gz_deform(graze_world *world, int64_t step);
void gz_deform_finish(graze_world *world, bool keep);

/// Makes a checked edit as a jump, and tells the world.
void gz_jump_vertices(graze_world *world, gz_body *body, const gz_edit *edit);

/// Applies every layer as it is at `step`, as a jump.
graze_status gz_jump_to_step(graze_world *world, gz_body *body, int64_t step);

// deform_stack.c

void gz_deform_room_free(gz_deform_room *room);

/// Finds which layers change by `step`, or with `all` takes it that they all do, and works out the
/// vertices that they may move. The edit, which may be empty, lasts until the room is next used.
graze_status gz_evaluate_stack(graze_world *world, gz_body *body, int64_t step, bool all,
                               gz_edit *edit);

/// Notes that the vertices now show that evaluation, or that they never will.
void gz_settle_stack(gz_deforming *deforming, bool shown);

/// Replaces an edit's positions with what the acting layers make of them.
graze_status gz_pass_through_stack(graze_world *world, gz_body *body, gz_edit *edit);

/// What the body's layers start from.
static inline const graze_vec3 *gz_base_shape(const gz_body *body) {
  const graze_vec3 *base = body->record->deforming->base;
  return base ? base : body->shape->mesh->vertices;
}

#endif
