#include "world/step/deform.h"

#include "world/step/sag.h"

/// Whether it has layers, and its vertices show none.
static bool awaits_first_shape(const gz_deforming *deforming) {
  bool untouched = !gz_bounds_overlap(deforming->vacated, deforming->vacated);
  for (size_t i = 0; i < deforming->layers.count; i++) {
    untouched &= !deforming->layers.items[i].acting;
  }
  return deforming->layers.count > 0 && untouched;
}

/// A failed step must leave vertices that were set before it where they were set.
static graze_status keep_undo(gz_deforming *deforming, const graze_tree *tree,
                              const gz_edit *edit) {
  GZ_TRY(GZ_RESERVE(&deforming->undo, edit->count));
  for (size_t i = 0; i < edit->count; i++) {
    deforming->undo.items[i] = tree->vertices[gz_edit_id(edit, i)];
  }
  return GRAZE_OK;
}

static graze_status follow_path(gz_bodies *bodies, gz_deform_room *room, gz_body *body,
                                const gz_step *step) {
  gz_deforming *deforming = body->record->deforming;
  body->flags |= deforming->moving || deforming->animated ? GZ_DEFORMING : 0;
  deforming->knows_offsets = deforming->fades = false;
  gz_shape_path path = {room, body, step, gz_path_tolerance(bodies, body->shape->size, step)};
  GZ_TRY(gz_measure_sag(&path, gz_body_tree(body), (gz_interval){0, 1}, &deforming->sag));
  if (deforming->sag.distance > 0) {
    gz_mark_changed(bodies, body);
  } else {
    body->flags &= ~(uint32_t)GZ_CURVED;
  }
  return GRAZE_OK;
}

static graze_status deform_body(gz_bodies *bodies, gz_deform_room *room, gz_body *body,
                                const gz_step *step) {
  gz_deforming *deforming = body->record->deforming;
  // A body that is spawned with deformers never had its rest shape, so no sweep starts from that.
  if (step->swept && body->generation > room->stepped && awaits_first_shape(deforming)) {
    GZ_TRY(gz_jump_to_step(bodies, room, body, step->index - 1));
    deforming->jumped_to_first = true;
  }
  gz_edit edit;
  GZ_TRY(gz_evaluate_stack(room, body, step->index, false, &edit));
  if (edit.count > 0) {
    graze_tree *tree = gz_body_tree(body);
    GZ_TRY(gz_tree_reserve_motion(tree));
    GZ_TRY(deforming->animated ? keep_undo(deforming, tree, &edit) : GRAZE_OK);
    deforming->moving = gz_tree_begin_motion(tree, &edit, &body->record->refit);
  }
  if (deforming->moving) {
    gz_note_deformed(bodies, room, body);
  }
  return step->swept ? follow_path(bodies, room, body, step) : GRAZE_OK;
}

graze_status gz_deform(gz_bodies *bodies, gz_deform_room *room, const gz_step *step) {
  for (size_t i = 0; i < bodies->animated.count; i++) {
    gz_body *body = gz_body_at(bodies, bodies->animated.items[i]);
    if (body->flags & GZ_DEFORMS) {
      GZ_TRY(deform_body(bodies, room, body, step));
    }
  }
  return GRAZE_OK;
}

static void finish_body(gz_bodies *bodies, gz_deform_room *room, gz_body *body, bool keep) {
  gz_deforming *deforming = body->record->deforming;
  size_t vertex_count = body->shape->mesh->vertex_count;
  gz_settle_stack(deforming, keep);
  gz_edit moved = {deforming->undo.items, deforming->moved.items,
                   deforming->whole ? vertex_count : deforming->moved.count,
                   .whole = deforming->whole};
  if (deforming->moving && deforming->animated && !keep) {
    gz_tree_begin_motion(gz_body_tree(body), &moved, &body->record->refit);
  } else if (deforming->moving) {
    gz_tree_end_motion(gz_body_tree(body), moved, keep);
  }
  deforming->version += deforming->moving && !keep;
  if (keep) {
    gz_end_animation(body);
  }
  if (deforming->jumped_to_first && !keep) {
    gz_edit base = gz_whole_edit(gz_base_shape(body), vertex_count);
    gz_jump_vertices(bodies, room, body, &base);
    for (size_t i = 0; i < deforming->layers.count; i++) {
      deforming->layers.items[i].acting = false;
    }
  }
  deforming->moving = deforming->jumped_to_first = false;
}

void gz_deform_finish(gz_bodies *bodies, gz_deform_room *room, bool keep) {
  for (size_t i = 0; bodies->deforming > 0 && i < bodies->animated.count; i++) {
    gz_body *body = gz_body_at(bodies, bodies->animated.items[i]);
    if (body->flags & GZ_DEFORMS) {
      finish_body(bodies, room, body, keep);
    }
  }
  if (keep) {
    room->stepped = bodies->spawned;
  }
}
