// The calls that change a body's shape, its deformers and its refit method.
#include "world/world.h"

/// Gives a body vertices and a tree of its own. They show the rest shape, so nothing else changes.
static graze_status start_deforming(graze_world *world, gz_body *body) {
  if (body->flags & GZ_DEFORMS) {
    return GRAZE_OK;
  }
  gz_body_record *record = body->record;
  gz_deforming *deforming = gz_alloc(1, sizeof *deforming);
  if (!deforming || gz_tree_new_deforming(body->shape->mesh, &record->own_tree) != GRAZE_OK) {
    gz_free(deforming);
    return gz_out_of_memory();
  }
  *deforming = (gz_deforming){.vacated = gz_bounds_empty()};
  record->deforming = deforming;
  body->flags |= GZ_DEFORMS;
  world->bodies.deforming++;
  gz_note_animation(&world->bodies, body);
  return GRAZE_OK;
}

void gz_stop_deforming(graze_world *world, gz_body *body) {
  if (!(body->flags & GZ_DEFORMS)) {
    return;
  }
  gz_deforming *deforming = body->record->deforming;
  for (size_t i = 0; i < deforming->layers.count; i++) {
    graze_deformer_release(deforming->layers.items[i].deformer);
  }
  gz_free(deforming->layers.items);
  gz_free(deforming->base);
  gz_free(deforming->moved.items);
  gz_free(deforming->set_ids.items);
  gz_free(deforming->undo.items);
  gz_free(deforming->offsets.items);
  graze_tree_release(deforming->piece_tree);
  gz_free(deforming);
  graze_tree_release(body->record->own_tree);
  body->flags &= ~(uint32_t)GZ_DEFORMS;
  world->bodies.deforming--;
  gz_note_animation(&world->bodies, body);
}

static graze_status copy_base(gz_body *body) {
  gz_deforming *deforming = body->record->deforming;
  if (!deforming->base) {
    const graze_mesh *mesh = body->shape->mesh;
    const graze_vec3 *from = deforming->edited ? gz_body_tree(body)->vertices : mesh->vertices;
    deforming->base = gz_copy_vertices(from, mesh->vertex_count);
  }
  return deforming->base ? GRAZE_OK : gz_out_of_memory();
}

static graze_status check_fit(const gz_body *body, const graze_deformer *deformer) {
  if (!deformer) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a deformer must not be NULL");
  }
  size_t wanted = deformer->def.vertex_count, count = body->shape->mesh->vertex_count;
  if (wanted != 0 && wanted != count) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "the %s has %zu vertices, but body '%s' has %zu",
                      deformer->def.target ? "morph's target" : "deformer", wanted,
                      body->record->name, count);
  }
  const graze_deformer_def *def = &deformer->def;
  return def->check_mesh ? def->check_mesh(def->state, body->shape->mesh, body->shape->scale)
                         : GRAZE_OK;
}

static size_t count_layers(const gz_body *body) {
  return body->flags & GZ_DEFORMS ? body->record->deforming->layers.count : 0;
}

/// Replaces `gone` layers, from `first` on, with new ones.
static graze_status splice_layers(graze_world *world, gz_body *body, size_t first, size_t gone,
                                  graze_deformer *const *added, size_t count) {
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(check_fit(body, added[i]));
  }
  if (gone + count == 0) {
    return GRAZE_OK;
  }
  GZ_TRY(start_deforming(world, body));
  gz_deforming *deforming = body->record->deforming;
  GZ_TRY(deforming->edited ? copy_base(body) : GRAZE_OK);
  GZ_TRY(GZ_RESERVE(&deforming->layers, deforming->layers.count - gone + count));
  for (size_t i = 0; i < count; i++) {
    graze_deformer_retain(added[i]);
  }
  gz_layer *layers = &deforming->layers.items[first];
  for (size_t i = 0; i < gone; i++) {
    if (layers[i].acting) {
      deforming->vacated = gz_bounds_merge(deforming->vacated, layers[i].shown.reach);
    }
    graze_deformer_release(layers[i].deformer);
  }
  memmove(&layers[count], &layers[gone], (deforming->layers.count - first - gone) * sizeof *layers);
  deforming->layers.count = deforming->layers.count - gone + count;
  for (size_t i = 0; i < count; i++) {
    layers[i] = (gz_layer){.deformer = added[i], .start_step = gz_present_step(world)};
  }
  return GRAZE_OK;
}

graze_status gz_draft_deforming(graze_world *world, const graze_body_def *def, gz_body *draft) {
  draft->record->refit = def->refit ? *def->refit : world->def.refit;
  GZ_TRY(gz_check_refit_def(&draft->record->refit));
  if (def->deformer_count > 0 && !draft->shape) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "body '%s' has no mesh to deform", draft->record->name);
  }
  return splice_layers(world, draft, 0, 0, def->deformers, def->deformer_count);
}

static graze_status find_to_change(graze_world *world, graze_body_id id, gz_body **body) {
  GZ_TRY(gz_check_idle(world));
  return gz_find_shaped_body(world, id, body);
}

graze_status graze_body_add_deformer(graze_world *world, graze_body_id body,
                                     graze_deformer *deformer) {
  gz_body *found;
  GZ_TRY(find_to_change(world, body, &found));
  return splice_layers(world, found, count_layers(found), 0, &deformer, 1);
}

graze_status graze_body_set_deformers(graze_world *world, graze_body_id body,
                                      graze_deformer *const *deformers, size_t count) {
  gz_body *found;
  GZ_TRY(find_to_change(world, body, &found));
  return splice_layers(world, found, 0, count_layers(found), deformers, count);
}

graze_status graze_body_replace_deformer(graze_world *world, graze_body_id body,
                                         graze_deformer *deformer, graze_deformer *with) {
  gz_body *found;
  GZ_TRY(find_to_change(world, body, &found));
  size_t place = 0, count = count_layers(found);
  while (deformer && place < count &&
         found->record->deforming->layers.items[place].deformer != deformer) {
    place++;
  }
  if (deformer && place == count) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "body '%s' does not have that deformer",
                      found->record->name);
  }
  return splice_layers(world, found, place, deformer != NULL, &with, with != NULL);
}

graze_status graze_body_apply_deformers(graze_world *world, graze_body_id body) {
  gz_body *found;
  GZ_TRY(find_to_change(world, body, &found));
  if (!(found->flags & GZ_DEFORMS)) {
    return GRAZE_OK;
  }
  double clock = gz_seconds();
  world->busy = true;
  graze_status status =
      gz_jump_to_step(&world->bodies, &world->deform, found, gz_present_step(world));
  world->busy = false;
  gz_charge(&world->stats.deform_seconds, &clock);
  return status;
}

static graze_status edit_body(graze_world *world, gz_body *body, const gz_edit *edit, bool swept) {
  gz_deforming *deforming = body->record->deforming;
  gz_edit deformed = *edit;
  // Only a body that has had layers has any need of a base.
  if (deforming->layers.capacity > 0) {
    GZ_TRY(copy_base(body));
    GZ_TRY(gz_pass_through_stack(&world->deform, body, &deformed));
  }
  if (swept) {
    GZ_TRY(gz_animate_vertices(&world->bodies, &world->deform, body, &deformed));
  } else {
    gz_jump_vertices(&world->bodies, &world->deform, body, &deformed);
  }
  if (deforming->base) {
    gz_write_edit(edit, deforming->base);
  }
  deforming->edited = true;
  return GRAZE_OK;
}

static graze_status set_vertices(graze_world *world, graze_body_id body, const gz_edit *edit,
                                 bool jump) {
  gz_body *found;
  GZ_TRY(find_to_change(world, body, &found));
  double clock = gz_seconds();
  GZ_TRY(gz_check_edit(found->shape->mesh, edit));
  GZ_TRY(start_deforming(world, found));
  gz_set_streak streak = found->record->deforming->streak;
  bool swept = gz_note_set(&world->bodies, &streak) && world->def.continuous && !jump;
  world->busy = true;
  graze_status status = edit_body(world, found, edit, swept);
  world->busy = false;
  if (status == GRAZE_OK) {
    found->record->deforming->streak = streak;
  }
  gz_charge(&world->stats.deform_seconds, &clock);
  return status;
}

graze_status graze_body_set_vertices(graze_world *world, graze_body_id body,
                                     const graze_vec3 *positions, const uint32_t *ids,
                                     size_t count) {
  gz_edit edit = gz_edit_of_arguments(positions, ids, count);
  return set_vertices(world, body, &edit, false);
}

graze_status graze_body_jump_vertices(graze_world *world, graze_body_id body,
                                      const graze_vec3 *positions, const uint32_t *ids,
                                      size_t count) {
  gz_edit edit = gz_edit_of_arguments(positions, ids, count);
  return set_vertices(world, body, &edit, true);
}

graze_status graze_body_get_refit(const graze_world *world, graze_body_id body,
                                  graze_refit_def *def) {
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  *def = found->record->refit;
  return GRAZE_OK;
}

graze_status graze_body_set_refit(graze_world *world, graze_body_id body,
                                  const graze_refit_def *def) {
  return graze_body_set(world, body, &(graze_body_changes){.refit = def});
}

graze_status graze_body_last_refit(const graze_world *world, graze_body_id body,
                                   graze_refit_result *result) {
  gz_body *found;
  GZ_TRY(gz_find_shaped_body(world, body, &found));
  const gz_refit *refit = gz_body_tree(found)->refit;
  *result = refit ? refit->last : (graze_refit_result){0};
  return GRAZE_OK;
}
