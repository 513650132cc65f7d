// Moving a body's vertices between steps: as a jump, or as an animation that the next step sweeps.
#include "world/deform.h"

void gz_note_deformed(gz_bodies *bodies, gz_deform_room *room, gz_body *body) {
  room->nodes_refitted += gz_body_tree(body)->refit->last.nodes_updated;
  body->record->deforming->version++;
  gz_mark_changed(bodies, body);
}

void gz_jump_vertices(gz_bodies *bodies, gz_deform_room *room, gz_body *body, const gz_edit *edit) {
  gz_end_animation(body);
  if (edit->count > 0 && gz_tree_jump(gz_body_tree(body), edit, &body->record->refit)) {
    gz_note_deformed(bodies, room, body);
  }
}

graze_status gz_animate_vertices(gz_bodies *bodies, gz_deform_room *room, gz_body *body,
                                 const gz_edit *edit) {
  gz_deforming *deforming = body->record->deforming;
  gz_id_list *ids = &deforming->set_ids;
  size_t all = body->shape->mesh->vertex_count;
  bool listed = !edit->whole && ids->count + edit->count < all;
  GZ_TRY(gz_tree_reserve_motion(gz_body_tree(body)));
  GZ_TRY(GZ_RESERVE(ids, listed ? ids->count + edit->count : 0));
  if (edit->count > 0 && gz_tree_begin_motion(gz_body_tree(body), edit, &body->record->refit)) {
    if (listed) {
      memcpy(&ids->items[ids->count], edit->ids, edit->count * sizeof *edit->ids);
    }
    ids->count = listed ? ids->count + edit->count : all;
    deforming->animated = true;
    gz_note_deformed(bodies, room, body);
  }
  return GRAZE_OK;
}

void gz_end_animation(gz_body *body) {
  gz_deforming *deforming = body->record->deforming;
  if (deforming->animated) {
    gz_id_list *ids = &deforming->set_ids;
    gz_edit moved = {.ids = ids->items, .count = ids->count};
    moved.whole = ids->count == body->shape->mesh->vertex_count;
    gz_tree_end_motion(gz_body_tree(body), moved, true);
    ids->count = 0;
    deforming->animated = false;
  }
}

graze_status gz_jump_to_step(gz_bodies *bodies, gz_deform_room *room, gz_body *body, int64_t step) {
  gz_edit edit;
  graze_status status = gz_evaluate_stack(room, body, step, true, &edit);
  gz_settle_stack(body->record->deforming, status == GRAZE_OK);
  if (status == GRAZE_OK) {
    gz_jump_vertices(bodies, room, body, &edit);
  }
  return status;
}
