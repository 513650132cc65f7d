// Working out a stack of deformers, on no more vertices than its changes can reach.
#include "world/deform.h"

/// Vertices on their way up a stack.
typedef struct pass {
  gz_deform_room *room;
  gz_body *body;
  graze_vertex_batch batch;
  graze_bounds reach; ///< holds the rest positions of the batch
} pass;

void gz_deform_room_free(gz_deform_room *room) {
  gz_free(room->positions.items);
  gz_free(room->part.items);
  gz_free(room->part_ids.items);
  gz_free(room->part_places.items);
  gz_free(room->part_weights.items);
  gz_free(room->listed.items);
  gz_free(room->probes.items);
  gz_free(room->samples.items);
}

static bool covers(graze_bounds outer, graze_bounds inner) {
  return gz_bounds_hold(outer, inner.min) && gz_bounds_hold(outer, inner.max);
}

static graze_status find_vertices(gz_shape *shape, graze_bounds box, gz_id_list *ids) {
  if (!shape->vertex_index) {
    GZ_TRY(gz_vertex_index_create(shape->mesh, &shape->vertex_index));
  }
  return gz_vertex_index_find(shape->vertex_index, box, ids);
}

static graze_status check_limits(const graze_vertex_batch *batch) {
  if (GZ_DISPATCH(gz_all_within_limits)(batch->positions, batch->count)) {
    return GRAZE_OK;
  }
  size_t i = 0;
  while (gz_within_limits(batch->positions[i])) {
    i++;
  }
  graze_vec3 rest = batch->rest[batch->ids ? batch->ids[i] : i], bad = batch->positions[i];
  bool finite = isfinite(bad.x) && isfinite(bad.y) && isfinite(bad.z);
  return graze_fail(finite ? GRAZE_ERROR_LIMIT : GRAZE_ERROR_ARGUMENT,
                    "it takes the vertex at (%g, %g, %g) to (%g, %g, %g), which is %s", rest.x,
                    rest.y, rest.z, bad.x, bad.y, bad.z,
                    finite ? "past the coordinate limit of 1e30" : "not finite");
}

static graze_status apply_and_check(const gz_layer *layer, const gz_deformer_state *moment,
                                    const graze_vertex_batch *batch) {
  gz_deformer_note_reach(layer->deformer, moment, batch);
  GZ_TRY(gz_deformer_apply(layer->deformer, moment, batch));
  return check_limits(batch);
}

/// Lists the places in the batch whose vertices are within a box.
static graze_status list_places(const pass *up, graze_bounds box) {
  const graze_vertex_batch *batch = &up->batch;
  gz_id_list *places = &up->room->part_places;
  places->count = 0;
  if (!batch->ids) {
    return find_vertices(up->body->shape, box, places);
  }
  GZ_TRY(GZ_RESERVE(places, batch->count));
  for (uint32_t place = 0; place < batch->count; place++) {
    places->items[places->count] = place;
    places->count += gz_bounds_hold(box, batch->rest[batch->ids[place]]);
  }
  return GRAZE_OK;
}

static graze_status apply_in_region(const pass *up, const gz_layer *layer,
                                    const gz_deformer_state *moment) {
  gz_deform_room *room = up->room;
  const graze_region own = moment->numbers.region, *region = &own; // which no store can change
  GZ_TRY(list_places(up, moment->reach));
  GZ_TRY(GZ_RESERVE(&room->part, room->part_places.count));
  GZ_TRY(GZ_RESERVE(&room->part_ids, room->part_places.count));
  GZ_TRY(GZ_RESERVE(&room->part_weights, room->part_places.count));
  double *weights = room->part_weights.items;
  uint32_t *places = room->part_places.items, *ids = room->part_ids.items;
  graze_vertex_batch part = {room->part.items, ids, 0, up->batch.rest, up->batch.scale};
  for (size_t i = 0; i < room->part_places.count; i++) {
    uint32_t place = places[part.count] = places[i];
    uint32_t id = ids[part.count] = up->batch.ids ? up->batch.ids[place] : place;
    part.positions[part.count] = up->batch.positions[place];
    weights[part.count] = gz_region_weight(region, part.rest[id]);
    part.count += weights[part.count] > 0;
  }
  GZ_TRY(part.count ? apply_and_check(layer, moment, &part) : GRAZE_OK);
  for (size_t i = 0; i < part.count; i++) {
    graze_vec3 *position = &up->batch.positions[places[i]];
    *position =
        weights[i] == 1 ? part.positions[i] : gz_lerp(*position, part.positions[i], weights[i]);
  }
  return GRAZE_OK;
}

static graze_status apply_layer(const pass *up, const gz_layer *layer,
                                const gz_deformer_state *moment) {
  if (!gz_is_curving(moment->numbers.kind)) {
    return moment->numbers.region.kind == GRAZE_REGION_ALL && covers(moment->reach, up->reach)
               ? apply_and_check(layer, moment, &up->batch)
               : apply_in_region(up, layer, moment);
  }
  if (!GZ_DISPATCH(gz_curve_batch)(moment, up->body->shape->mesh->extent, &up->batch)) {
    return GRAZE_OK;
  }
  if (!layer->deformer->reached) {
    layer->deformer->reached = true;
  }
  return check_limits(&up->batch);
}

/// Names the layer in a message of the library's own. A caller's message stays as it is.
static graze_status blame(const gz_body *body, const gz_layer *layer, double time,
                          graze_status status) {
  if (status != GRAZE_ERROR_ARGUMENT && status != GRAZE_ERROR_LIMIT) {
    return status;
  }
  static const char *const kinds[] = {"deformer", "wave", "bend", "twist",
                                      "squash",   "dent", "morph"};
  return graze_fail(status, "the %s of '%s', at t = %g: %s",
                    kinds[layer->deformer->def.deformation.kind], body->record->name, time,
                    graze_last_error());
}

static graze_status apply_layers(const pass *up) {
  const gz_deforming *deforming = up->body->record->deforming;
  for (size_t i = 0; i < deforming->layers.count && up->batch.count > 0; i++) {
    const gz_layer *layer = &deforming->layers.items[i];
    const gz_deformer_state *moment = layer->applied;
    if (!moment || !gz_bounds_overlap(moment->reach, up->reach)) {
      continue;
    }
    GZ_TRY(gz_check_interrupt());
    GZ_TRY(blame(up->body, layer, moment->time, apply_layer(up, layer, moment)));
  }
  return GRAZE_OK;
}

/// `reach` holds the rest positions of the edit's vertices.
static graze_status run_stack(gz_deform_room *room, gz_body *body, graze_bounds reach,
                              gz_edit *edit) {
  gz_point_list *positions = &room->positions;
  GZ_TRY(GZ_RESERVE(positions, edit->count));
  const gz_edit given = *edit; // which no store can change
  graze_vec3 *copies = positions->items;
  for (size_t i = 0; i < given.count; i++) {
    copies[i] = gz_edit_position(&given, i);
  }
  edit->positions = positions->items;
  edit->by_id = false;
  const gz_shape *shape = body->shape;
  return apply_layers(&(pass){room,
                              body,
                              {positions->items, edit->whole ? NULL : edit->ids, edit->count,
                               shape->mesh->vertices, shape->scale},
                              reach});
}

static void apply_latest(gz_deforming *deforming) {
  for (size_t i = 0; i < deforming->layers.count; i++) {
    gz_layer *layer = &deforming->layers.items[i];
    layer->applied = layer->changing ? &layer->next : layer->acting ? &layer->shown : NULL;
  }
}

graze_status gz_pass_through_stack(gz_deform_room *room, gz_body *body, gz_edit *edit) {
  apply_latest(body->record->deforming);
  return run_stack(room, body, body->shape->mesh->extent, edit);
}

graze_status gz_layer_at(const gz_body *body, const gz_layer *layer, double time,
                         gz_deformer_state *state) {
  if (layer->acting && !layer->deformer->def.vary) {
    *state = layer->shown;
    state->time = time;
    return GRAZE_OK;
  }
  return blame(body, layer, time, gz_deformer_at(layer->deformer, time, state));
}

graze_status gz_evaluate_between(gz_deform_room *room, gz_body *body, double step, gz_edit *edit) {
  gz_deforming *deforming = body->record->deforming;
  for (size_t i = 0; i < deforming->layers.count; i++) {
    gz_layer *layer = &deforming->layers.items[i];
    GZ_TRY(
        gz_layer_at(body, layer, (step - (double)layer->start_step) / room->rate, &layer->between));
    layer->applied = &layer->between;
  }
  edit->positions = gz_base_shape(body);
  edit->by_id = true;
  return run_stack(room, body, body->shape->mesh->extent, edit);
}

graze_status gz_list_vertices_within(gz_shape *shape, graze_bounds box, gz_id_list *ids,
                                     gz_edit *edit) {
  *edit = (gz_edit){.count = shape->mesh->vertex_count, .whole = true};
  if (!covers(box, shape->mesh->extent)) {
    ids->count = 0;
    GZ_TRY(gz_bounds_overlap(box, shape->mesh->extent) ? find_vertices(shape, box, ids) : GRAZE_OK);
    *edit = (gz_edit){.ids = ids->items, .count = ids->count};
  }
  return GRAZE_OK;
}

/// Adds the vertices in a box to those that may move, and the box to their reach.
static graze_status add_moved(gz_body *body, graze_bounds box, graze_bounds *reach) {
  gz_deforming *deforming = body->record->deforming;
  graze_bounds all = body->shape->mesh->extent;
  deforming->whole |= covers(box, all);
  if (!gz_bounds_overlap(box, all)) {
    return GRAZE_OK;
  }
  *reach = gz_bounds_merge(*reach, box);
  return deforming->whole ? GRAZE_OK : find_vertices(body->shape, box, &deforming->moved);
}

graze_status gz_drop_repeats(gz_deform_room *room, size_t vertex_count, gz_id_list *ids) {
  if (room->listed.count < vertex_count) {
    GZ_TRY(GZ_RESERVE(&room->listed, vertex_count));
    memset(room->listed.items, 0, vertex_count * sizeof(bool));
    room->listed.count = vertex_count;
  }
  bool *listed = room->listed.items;
  uint32_t *items = ids->items;
  size_t kept = 0;
  for (size_t i = 0, count = ids->count; i < count; i++) {
    uint32_t id = items[i];
    if (!listed[id]) {
      listed[id] = true;
      items[kept++] = id;
    }
  }
  ids->count = kept;
  for (size_t i = 0; i < kept; i++) {
    listed[items[i]] = false;
  }
  return GRAZE_OK;
}

static graze_status advance_layer(const gz_body *body, gz_layer *layer, double time, bool force) {
  GZ_TRY(gz_layer_at(body, layer, time, &layer->next));
  layer->changing = force || !layer->acting ||
                    !gz_deformer_is_still(layer->deformer, &layer->shown, &layer->next);
  return GRAZE_OK;
}

graze_status gz_evaluate_stack(gz_deform_room *room, gz_body *body, int64_t step, bool all,
                               gz_edit *edit) {
  gz_deforming *deforming = body->record->deforming;
  const graze_mesh *mesh = body->shape->mesh;
  graze_bounds reach = gz_bounds_empty();
  deforming->moved.count = 0;
  deforming->whole = false;
  GZ_TRY(add_moved(body, deforming->vacated, &reach));
  for (size_t i = 0; i < deforming->layers.count; i++) {
    gz_layer *layer = &deforming->layers.items[i];
    GZ_TRY(advance_layer(body, layer, (double)(step - layer->start_step) / room->rate, all));
    if (layer->changing) {
      GZ_TRY(add_moved(body, layer->next.reach, &reach));
    }
    if (layer->changing && layer->acting && !covers(layer->next.reach, layer->shown.reach)) {
      GZ_TRY(add_moved(body, layer->shown.reach, &reach));
    }
  }
  *edit = (gz_edit){gz_base_shape(body), .count = mesh->vertex_count, .whole = deforming->whole,
                    .by_id = true};
  if (!deforming->whole) {
    GZ_TRY(deforming->moved.count ? gz_drop_repeats(room, edit->count, &deforming->moved)
                                  : GRAZE_OK);
    edit->ids = deforming->moved.items;
    edit->count = deforming->moved.count;
  }
  apply_latest(deforming);
  return run_stack(room, body, deforming->whole ? mesh->extent : reach, edit);
}

void gz_settle_stack(gz_deforming *deforming, bool shown) {
  for (size_t i = 0; i < deforming->layers.count; i++) {
    gz_layer *layer = &deforming->layers.items[i];
    if (layer->changing && shown) {
      layer->shown = layer->next;
      if (!layer->acting) {
        layer->deformer->tried = true;
      }
      layer->acting = true;
    }
    layer->changing = false;
  }
  if (shown) {
    deforming->vacated = gz_bounds_empty();
  }
}
