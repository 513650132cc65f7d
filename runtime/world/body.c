// Spawning, changing and removing bodies.
#include <stdio.h>

#include "motion/track.h"
#include "world/world.h"
#include "world/zone.h"

graze_body_def graze_body_def_default(void) {
  return (graze_body_def){.pose = graze_pose_identity(), .scale = {1, 1, 1}};
}

graze_status gz_explain_missing_body(const graze_world *world, graze_body_id id) {
  const gz_body *body = gz_body_or_removed(&world->bodies, id);
  if (body) {
    return graze_fail(GRAZE_ERROR_STALE, "body '%s' was removed", body->record->name);
  }
  if (id.generation == 0 || id.generation > world->bodies.spawned ||
      id.index >= world->bodies.slots.count) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "the id names no body of this world");
  }
  return graze_fail(GRAZE_ERROR_STALE, "the body was removed");
}

graze_status gz_find_shaped_body(const graze_world *world, graze_body_id id, gz_body **body) {
  GZ_TRY(gz_find_body(world, id, body));
  if (!(*body)->shape) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "body '%s' is a bare frame, with no mesh",
                      (*body)->record->name);
  }
  return GRAZE_OK;
}

static uint64_t hash_of(const char *name) {
  return gz_hash_bytes(name, strlen(name));
}

static bool has_name(const void *record, const void *name) {
  return strcmp(((const gz_body_record *)record)->name, name) == 0;
}

graze_body_id graze_world_find(const graze_world *world, const char *name) {
  const gz_body_record *record = gz_table_find(&world->names, hash_of(name), has_name, name);
  return record ? record->id : (graze_body_id){0};
}

static graze_status check_name(const graze_world *world, const char *name) {
  if (name[0] == '\0' || name[0] == '#') {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "name '%s' must not be empty, or start with '#'", name);
  }
  if (gz_carrier_pattern(name)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "name '%s' must not start with 'under:', which is for selectors", name);
  }
  if (graze_world_find(world, name).generation) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "there is already a body named '%s'", name);
  }
  return GRAZE_OK;
}

static void make_up_name(const graze_world *world, char *name, size_t size) {
  snprintf(name, size, "body%u", world->bodies.spawned + 1);
  for (unsigned copy = 2; graze_world_find(world, name).generation; copy++) {
    snprintf(name, size, "body%u_%u", world->bodies.spawned + 1, copy);
  }
}

static graze_status copy_tags(const char *const *tags, size_t count, gz_tags *copy) {
  size_t size = 0;
  for (size_t i = 0; i < count; i++) {
    if (tags[i][0] == '\0' || tags[i][0] == '#') {
      return graze_fail(GRAZE_ERROR_ARGUMENT,
                        "tag '%s' must not be empty, or start with '#', which is for selectors",
                        tags[i]);
    }
    size += sizeof(char *) + strlen(tags[i]) + 1;
  }
  *copy = (gz_tags){0};
  if (count == 0) {
    return GRAZE_OK;
  }
  char **items = (char **)gz_alloc(size, 1);
  if (!items) {
    return gz_out_of_memory();
  }
  char *text = (char *)(items + count);
  for (size_t i = 0; i < count; i++) {
    items[i] = text;
    text = stpcpy(text, tags[i]) + 1;
  }
  *copy = (gz_tags){items, count};
  return GRAZE_OK;
}

/// Sets the flags of GZ_SOLIDITY.
static graze_status choose_solid(const gz_body *body, graze_solidity wish, uint32_t *flags) {
  if ((unsigned)wish > GRAZE_SOLID_NO) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "solid %d is not a graze_solidity", (int)wish);
  }
  graze_enclosure found = {0};
  bool closed = false;
  if (body->shape && wish != GRAZE_SOLID_NO) {
    GZ_TRY(graze_mesh_is_closed(body->shape->mesh, &closed));
    GZ_TRY(graze_mesh_get_enclosure(body->shape->mesh, &found));
  }
  if (wish == GRAZE_SOLID_YES && !closed && found.solid_shells + found.open_shells == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "body '%s' cannot be solid: %s", body->record->name,
                      body->shape ? "its mesh is not closed, and encloses nothing"
                                  : "it has no mesh");
  }
  uint32_t if_open = wish == GRAZE_SOLID_YES ? GZ_SOLID | GZ_FILLED : GZ_MAYBE_SOLID;
  *flags = (*flags & ~(uint32_t)GZ_SOLIDITY) | (found.solid_shells ? GZ_SOLID : 0) |
           (found.open_shells ? if_open : 0);
  return GRAZE_OK;
}

static graze_status reserve_slot(graze_world *world) {
  if (world->stats.bodies >= GRAZE_MAX_BODIES || world->bodies.spawned == UINT32_MAX) {
    return graze_fail(GRAZE_ERROR_LIMIT, "a world's limit is %u bodies at once, and %u in all",
                      GRAZE_MAX_BODIES, UINT32_MAX);
  }
  size_t slots = world->bodies.slots.count + 1;
  GZ_TRY(GZ_RESERVE(&world->bodies.slots, slots));
  GZ_TRY(GZ_RESERVE(&world->bodies.changed, slots));
  GZ_TRY(GZ_RESERVE(&world->bodies.animated, slots));
  GZ_TRY(GZ_RESERVE(&world->bodies.posed, slots));
  GZ_TRY(GZ_RESERVE(&world->bodies.removed, slots));
  GZ_TRY(GZ_RESERVE(&world->bodies.vacant, slots));
  GZ_TRY(GZ_RESERVE(&world->bodies.unindexed, slots));
  GZ_TRY(GZ_RESERVE(&world->bodies.leaves, slots));
  GZ_TRY(GZ_RESERVE(&world->bodies.ranks, world->bodies.ranks.count + 1));
  GZ_TRY(GZ_RESERVE(&world->bodies.boxes, world->bodies.ranks.count + 1));
  return gz_table_reserve(&world->names, 1);
}

/// The frame of the slot that the next body will have.
static graze_status reserve_frame(gz_bodies *bodies, gz_frame **frame) {
  const gz_slot_list *vacant = &bodies->vacant;
  size_t place = 4 + (vacant->count > 0 ? vacant->items[vacant->count - 1] : bodies->slots.count);
  size_t power = (size_t)(61 - __builtin_clzll(place)), size = (size_t)1 << power;
  size_t block = 4 * power + place / size % 4;
  if (!bodies->frames[block] &&
      !(bodies->frames[block] = gz_alloc_aligned(size, sizeof(gz_frame)))) {
    return gz_out_of_memory();
  }
  *frame = &bodies->frames[block][place % size];
  return GRAZE_OK;
}

static void free_record(gz_body_record *record) {
  if (record) {
    gz_free((void *)record->tags.items);
    gz_free(record->selectors.items);
    gz_free(record->regions);
    gz_track_free(record->track);
    gz_free(record);
  }
}

/// Does all of a spawn that can fail, outside the world's arrays.
static graze_status draft_body(graze_world *world, const graze_body_def *def, gz_body *draft) {
  char made_up[32];
  if (!def->name) {
    make_up_name(world, made_up, sizeof made_up);
  }
  const char *name = def->name ? def->name : made_up;
  GZ_TRY(check_name(world, name));
  GZ_TRY(graze_pose_normalize(&draft->pose));
  GZ_TRY(gz_check_scale(def->scale));

  GZ_TRY(reserve_frame(&world->bodies, &draft->frame));
  *draft->frame = (gz_frame){.parent = def->parent.generation ? def->parent.index : GZ_NO_SLOT,
                             .first_child = GZ_NO_SLOT};
  size_t name_size = strlen(name) + 1;
  gz_body_record *record = draft->record = gz_alloc(1, sizeof *record + name_size);
  if (!record) {
    return gz_out_of_memory();
  }
  *record =
      (gz_body_record){.frame = draft->frame, .color = def->color, .user_data = def->user_data};
  memcpy(record->name, name, name_size);
  GZ_TRY(copy_tags(def->tags, def->tag_count, &record->tags));
  if (def->mesh) {
    GZ_TRY(gz_shape_acquire(world, def->mesh, def->scale, &draft->shape));
  }
  GZ_TRY(gz_draft_deforming(world, def, draft));
  GZ_TRY(choose_solid(draft, def->solid, &draft->flags));
  GZ_TRY(gz_reserve_own_matches(world, record));
  return reserve_slot(world);
}

static gz_body *admit(graze_world *world, const gz_body *draft) {
  gz_bodies *bodies = &world->bodies;
  if (bodies->vacant.count == 0) {
    bodies->slots.items[bodies->slots.count] = (gz_body){.flags = GZ_INDEXED};
    bodies->leaves.items[bodies->slots.count] = 0;
    bodies->vacant.items[bodies->vacant.count++] = (uint32_t)bodies->slots.count++;
  }
  uint32_t slot = bodies->vacant.items[--bodies->vacant.count];
  gz_body *body = gz_body_at(bodies, slot);
  uint32_t indexed = body->flags & GZ_INDEXED;
  *body = *draft;
  body->flags |= indexed;
  body->generation = ++world->bodies.spawned;
  body->record->id = gz_id_of(&world->bodies, body);
  body->record->blocked_at = INFINITY;
  gz_table_insert(&world->names, hash_of(body->record->name), body->record);
  body->rank = (uint32_t)world->bodies.ranks.count++;
  world->bodies.ranks.items[body->rank] = slot;
  world->bodies.boxes.items[body->rank] = gz_bounds_empty();
  gz_match_again(world, body);
  if (body->flags & GZ_DEFORMS) {
    gz_note_animation(bodies, body);
  }
  world->bodies.has_self_collision |= body->flags & GZ_SELF_COLLISION;
  world->bodies.has_open_shells |= (body->flags & GZ_MAYBE_SOLID) != 0;
  if (body->shape && body->shape->size > 0) {
    world->bodies.least_size = gz_min(world->bodies.least_size, body->shape->size);
  }
  world->stats.bodies++;
  return body;
}

graze_status graze_world_spawn(graze_world *world, const graze_body_def *def, graze_body_id *body) {
  GZ_TRY(gz_check_idle(world));
  gz_body *parent;
  if (def->parent.generation) {
    GZ_TRY(gz_find_body(world, def->parent, &parent));
  }
  gz_body draft = {.pose = def->pose,
                   .flags = GZ_ALIVE | (def->self_collision ? GZ_SELF_COLLISION : 0)};
  graze_status status = draft_body(world, def, &draft);
  if (status != GRAZE_OK) {
    gz_stop_deforming(world, &draft);
    gz_shape_release(world, draft.shape);
    free_record(draft.record);
    return status;
  }
  gz_body *spawned = admit(world, &draft);
  if (def->parent.generation) {
    gz_attach(&world->bodies, spawned, gz_body_at(&world->bodies, def->parent.index));
  }
  if (def->motion) {
    gz_start_motion(&world->bodies, spawned, def->motion, gz_present_step(world));
  }
  if (body) {
    *body = spawned->record->id;
  }
  return GRAZE_OK;
}

void gz_retire(graze_world *world, gz_body *body) {
  gz_start_motion(&world->bodies, body, NULL, gz_present_step(world));
  gz_stop_deforming(world, body);
  gz_drop_zone(world, body);
  gz_table_remove(&world->names, hash_of(body->record->name), body->record);
  gz_shape_release(world, body->shape);
  body->shape = NULL;
  gz_mark_changed(&world->bodies, body);
  world->bodies.parented -= (body->flags & GZ_HAS_PARENT) != 0;
  body->flags &= GZ_PAIRED | GZ_SELECTED | GZ_UNSETTLED;
  body->record->removal_step = world->step_index;
  world->bodies.removed.items[world->bodies.removed.count++] = gz_slot_of(&world->bodies, body);
  world->stats.bodies--;
}

graze_status graze_world_remove(graze_world *world, graze_body_id body) {
  GZ_TRY(gz_check_idle(world));
  gz_body *top;
  GZ_TRY(gz_find_body(world, body, &top));
  gz_detach(&world->bodies, top);
  for (gz_body *each = top; each; each = gz_next_below(&world->bodies, top, each, false)) {
    gz_retire(world, each);
  }
  return GRAZE_OK;
}

void gz_forget_removed(gz_bodies *bodies, int64_t step) {
  size_t kept = 0;
  for (size_t i = 0; i < bodies->removed.count; i++) {
    uint32_t slot = bodies->removed.items[i];
    gz_body *body = gz_body_at(bodies, slot);
    if (body->record->removal_step <= step) {
      free_record(body->record);
      *body = (gz_body){.flags = body->flags & GZ_INDEXED};
      bodies->vacant.items[bodies->vacant.count++] = slot;
    } else {
      bodies->removed.items[kept++] = slot;
    }
  }
  bodies->removed.count = kept;
}

static graze_status retag(graze_world *world, gz_body *body, const char *const *items,
                          size_t count) {
  gz_tags *tags = &body->record->tags, old = *tags, copy;
  GZ_TRY(copy_tags(items, count, &copy));
  *tags = copy;
  graze_status status = gz_reserve_matches(world, body, 0);
  status = status == GRAZE_OK ? gz_enter_tags(&world->rules.body_keys, body->record) : status;
  if (status != GRAZE_OK) {
    *tags = old;
    gz_free((void *)copy.items);
    return status;
  }
  gz_free((void *)old.items);
  gz_match_again(world, body);
  return GRAZE_OK;
}

graze_status graze_body_set(graze_world *world, graze_body_id body,
                            const graze_body_changes *changes) {
  GZ_TRY(gz_check_idle(world));
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  const uint32_t options = GZ_SOLIDITY | GZ_SELF_COLLISION;
  uint32_t chosen = found->flags & options;
  if (changes->refit) {
    GZ_TRY(gz_check_refit_def(changes->refit));
  }
  if (changes->solid) {
    GZ_TRY(choose_solid(found, *changes->solid, &chosen));
  }
  if (changes->self_collision) {
    chosen = (chosen & GZ_SOLIDITY) | (*changes->self_collision ? GZ_SELF_COLLISION : 0);
  }
  if (changes->tags) {
    GZ_TRY(retag(world, found, changes->tags, changes->tag_count));
  }
  if (chosen != (found->flags & options)) {
    found->flags = (found->flags & ~options) | chosen;
    world->bodies.has_self_collision |= chosen & GZ_SELF_COLLISION;
    world->bodies.has_open_shells |= (chosen & GZ_MAYBE_SOLID) != 0;
    gz_mark_changed(&world->bodies, found);
  }
  if (changes->refit) {
    found->record->refit = *changes->refit;
  }
  if (changes->color) {
    found->record->color = *changes->color;
  }
  if (changes->user_data) {
    found->record->user_data = *changes->user_data;
  }
  return GRAZE_OK;
}

bool graze_body_exists(const graze_world *world, graze_body_id body) {
  const gz_body *found = gz_body_or_removed(&world->bodies, body);
  return found && found->flags & GZ_ALIVE;
}

const char *graze_body_name(const graze_world *world, graze_body_id body) {
  const gz_body *found = gz_body_or_removed(&world->bodies, body);
  return found ? found->record->name : NULL;
}

void *graze_body_user_data(const graze_world *world, graze_body_id body) {
  const gz_body *found = gz_body_or_removed(&world->bodies, body);
  return found ? found->record->user_data : NULL;
}

graze_status graze_body_get_info(const graze_world *world, graze_body_id body,
                                 graze_body_info *info) {
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  const gz_body_record *record = found->record;
  *info = (graze_body_info){.name = record->name,
                            .scale = {1, 1, 1},
                            .tags = (const char *const *)record->tags.items,
                            .tag_count = record->tags.count,
                            .color = record->color,
                            .motion = found->frame->motion,
                            .solid = found->flags & GZ_SOLID,
                            .self_collision = found->flags & GZ_SELF_COLLISION,
                            .grid_box = world->bodies.boxes.items[found->rank],
                            .zone = record->zone ? record->zone->mesh : NULL};
  if (found->flags & GZ_HAS_PARENT) {
    info->parent = gz_id_of(&world->bodies, gz_body_at(&world->bodies, found->frame->parent));
  }
  if (found->shape) {
    info->mesh = found->shape->source;
    info->scaled_mesh = found->shape->mesh;
    info->scale = found->shape->scale;
    info->vertices = gz_body_tree(found)->vertices;
    info->shape_version = found->flags & GZ_DEFORMS ? record->deforming->version : 0;
    info->vertex_count = found->shape->mesh->vertex_count;
  }
  return GRAZE_OK;
}
