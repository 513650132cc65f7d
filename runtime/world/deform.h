// Deforming bodies: their stacks of deformers.
#ifndef GZ_WORLD_DEFORM_H
#define GZ_WORLD_DEFORM_H

#include "deform/deformer.h"
#include "tree/refit/refit.h"
#include "world/bodies.h"

enum {
  GZ_SPREAD = 96 ///< a smooth deformer that moves more vertices is judged by about so many
};

/// The vertex that a layer may move the most; then all that it moves, or a spread of those and the
/// six outermost.
typedef struct gz_probes {
  bool known, are_all;
  uint32_t count, ids[1 + GZ_SPREAD + 6];
} gz_probes;

/// A fair spread of `count` places: the golden ratio falls in step with no mesh's rows.
static inline size_t gz_spread_place(size_t i, size_t count) {
  return (size_t)((uint64_t)(uint32_t)(i * 0x9e3779b9u) * count >> 32);
}

/// One deformer on one body.
typedef struct gz_layer {
  graze_deformer *deformer;
  int64_t start_step;               ///< at which its clock read 0
  gz_deformer_state shown;          ///< what the body's vertices show, if it is `acting`
  gz_deformer_state next;           ///< what they are about to show, if it is `changing`
  gz_deformer_state between;        ///< at some moment within the step
  const gz_deformer_state *applied; ///< whichever of those a pass uses, or NULL
  bool acting, changing;
  bool varies; ///< within the part of a step whose sag is being measured
  gz_probes probes;
} gz_layer;

typedef GZ_ARRAY(graze_vec3) gz_point_list;

/// How far vertices stray from their straight lines in some part of a step.
typedef struct gz_sag {
  double distance;
  bool smooth; ///< their paths are nearly parabolas, so a part of them strays by its share, squared
} gz_sag;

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
  bool moving;          ///< gz_tree_end_motion is due
  bool jumped_to_first; ///< the body has jumped to its first deformed shape

  // Vertices that are set from step to step.
  gz_set_streak streak;
  bool animated;      ///< its tree's motion began before the step did
  gz_id_list set_ids; ///< those that moved then; with as many as there are vertices, all may have
  gz_point_list undo; ///< where that left the vertices that the step moves

  // Its path through the step in hand: see step/sag.h and step/pieces.h.
  gz_sag sag;
  bool knows_offsets, fades;
  gz_point_list offsets; ///< from where the layers start the step to where the vertices did
  graze_tree *piece_tree;
  double piece_end; ///< the fraction that its vertices show
  size_t piece_number;
  gz_sag piece_sag;
} gz_deforming;

/// What a world's deforming bodies share.
typedef struct gz_deform_room {
  gz_point_list positions; ///< the result of a stack
  // The part of those that one local layer works on.
  gz_point_list part;
  gz_id_list part_ids, part_places;
  GZ_ARRAY(double) part_weights;
  gz_id_list probes;       ///< the vertices by which a sag is measured
  gz_point_list samples;   ///< a stack of their positions
  GZ_ARRAY(bool) listed;   ///< by vertex; all false between uses
  double rate;             ///< the world's
  uint64_t nodes_refitted; ///< a running total
  uint32_t stepped;        ///< the bodies up to this generation have been through a step
} gz_deform_room;

// deform.c

/// Gives a body that is being spawned the refit method and the deformers of its def.
graze_status gz_draft_deforming(graze_world *world, const graze_body_def *def, gz_body *draft);

/// Frees what a body has if it deforms.
void gz_stop_deforming(graze_world *world, gz_body *body);

// deform_edit.c

/// After its vertices have moved.
void gz_note_deformed(gz_bodies *bodies, gz_deform_room *room, gz_body *body);

/// Makes a checked edit as a jump, and tells the world.
void gz_jump_vertices(gz_bodies *bodies, gz_deform_room *room, gz_body *body, const gz_edit *edit);

/// The same, but the next step sweeps the vertices there.
graze_status gz_animate_vertices(gz_bodies *bodies, gz_deform_room *room, gz_body *body,
                                 const gz_edit *edit);

/// Ends that movement where it has got to.
void gz_end_animation(gz_body *body);

/// Applies every layer as it is at `step`, as a jump.
graze_status gz_jump_to_step(gz_bodies *bodies, gz_deform_room *room, gz_body *body, int64_t step);

// deform_stack.c

void gz_deform_room_free(gz_deform_room *room);

/// Finds which layers change by `step`, or with `all` takes it that they all do, and works out the
/// vertices that they may move. The edit, which may be empty, lasts until the room is next used.
graze_status gz_evaluate_stack(gz_deform_room *room, gz_body *body, int64_t step, bool all,
                               gz_edit *edit);

/// Notes that the vertices now show that evaluation, or that they never will.
void gz_settle_stack(gz_deforming *deforming, bool shown);

/// Replaces an edit's positions with what the acting layers make of them.
graze_status gz_pass_through_stack(gz_deform_room *room, gz_body *body, gz_edit *edit);

/// A layer's state at a time on its own clock.
graze_status gz_layer_at(const gz_body *body, const gz_layer *layer, double time,
                         gz_deformer_state *state);

/// After gz_evaluate_stack: sets the positions of an edit's vertices to those at a fractional step.
graze_status gz_evaluate_between(gz_deform_room *room, gz_body *body, double step, gz_edit *edit);

/// Makes `edit` name the vertices whose rest positions are in a box. It may use `ids` for that.
graze_status gz_list_vertices_within(gz_shape *shape, graze_bounds box, gz_id_list *ids,
                                     gz_edit *edit);

/// Keeps the first of each.
graze_status gz_drop_repeats(gz_deform_room *room, size_t vertex_count, gz_id_list *ids);

/// In probes.c. Fills in the layer's probes, once. Its region must not change with time.
graze_status gz_choose_probes(gz_deform_room *room, gz_shape *shape, gz_layer *layer);

/// What the body's layers start from.
static inline const graze_vec3 *gz_base_shape(const gz_body *body) {
  const graze_vec3 *base = body->record->deforming->base;
  return base ? base : body->shape->mesh->vertices;
}

#endif
