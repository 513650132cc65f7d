// The second stage of a step: deformers.
#include "world/world.h"

static void note_change(graze_world *world, gz_body *body) {
  world->stats.nodes_refitted += gz_body_tree(body)->refit->last.nodes_updated;
  body->record->deforming->version++;
  gz_mark_changed(world, body);
}

void gz_jump_vertices(graze_world *world, gz_body *body, const gz_edit *edit) {
  if (edit->count > 0 && gz_tree_jump(gz_body_tree(body), edit, &body->record->refit)) {
    note_change(world, body);
  }
}

graze_status gz_jump_to_step(graze_world *world, gz_body *body, int64_t step) {
  gz_edit edit;
  graze_status status = gz_evaluate_stack(world, body, step, true, &edit);
  gz_settle_stack(body->record->deforming, status == GRAZE_OK);
  if (status == GRAZE_OK) {
    gz_jump_vertices(world, body, &edit);
  }
  return status;
}

/// Whether it has layers, and its vertices show none.
static bool awaits_first_shape(const gz_deforming *deforming) {
  bool untouched = !gz_bounds_overlap(deforming->vacated, deforming->vacated);
  for (size_t i = 0; i < deforming->layers.count; i++) {
    untouched &= !deforming->layers.items[i].acting;
  }
  return deforming->layers.count > 0 && untouched;
}

static graze_status deform_body(graze_world *world, gz_body *body, int64_t step) {
  gz_deforming *deforming = body->record->deforming;
  bool swept = world->def.continuous && step > 0;
  // A body that is spawned with deformers never had its rest shape, so no sweep starts from that.
  if (swept && body->generation > world->deform.stepped && awaits_first_shape(deforming)) {
    GZ_TRY(gz_jump_to_step(world, body, step - 1));
    deforming->primed = true;
  }
  gz_edit edit;
  GZ_TRY(gz_evaluate_stack(world, body, step, false, &edit));
  if (edit.count == 0) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_tree_reserve_flex(gz_body_tree(body)));
  deforming->flexed = gz_tree_begin_flex(gz_body_tree(body), &edit, &body->record->refit);
  if (deforming->flexed) {
    note_change(world, body);
    body->flags |= swept ? GZ_FLEXING : 0;
  }
  return GRAZE_OK;
}

graze_status gz_deform(graze_world *world, int64_t step) {
  for (size_t i = 0; i < world->animated.count; i++) {
    gz_body *body = gz_body_at(world, world->animated.items[i]);
    if (body->flags & GZ_DEFORMS) {
      GZ_TRY(deform_body(world, body, step));
    }
  }
  return GRAZE_OK;
}

static void finish_body(graze_world *world, gz_body *body, bool keep) {
  gz_deforming *deforming = body->record->deforming;
  size_t vertex_count = body->shape->mesh->vertex_count;
  gz_settle_stack(deforming, keep);
  if (deforming->flexed) {
    gz_tree_end_flex(gz_body_tree(body), deforming->whole ? NULL : deforming->moved.items,
                     deforming->whole ? vertex_count : deforming->moved.count, keep);
    deforming->version += !keep;
  }
  if (deforming->primed && !keep) {
    gz_jump_vertices(world, body, &(gz_edit){gz_base_shape(body), NULL, vertex_count, false});
    for (size_t i = 0; i < deforming->layers.count; i++) {
      deforming->layers.items[i].acting = false;
    }
  }
  deforming->flexed = deforming->primed = false;
}

void gz_deform_finish(graze_world *world, bool keep) {
  for (size_t i = 0; world->deform.bodies > 0 && i < world->animated.count; i++) {
    gz_body *body = gz_body_at(world, world->animated.items[i]);
    if (body->flags & GZ_DEFORMS) {
      finish_body(world, body, keep);
    }
  }
  if (keep) {
    world->deform.stepped = world->spawned;
  }
}
