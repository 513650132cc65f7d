#include "world/boxes.h"
#include "world/world.h"

enum {
  /// Looking one box up costs about as much as indexing this many.
  QUERY_COST = 4,
};

void gz_broad_free(gz_broad *broad) {
  gz_free(broad->boxes.items);
  gz_index_free(&broad->settled);
  gz_index_free(&broad->unsettled);
  gz_shortlist_free(&broad->shortlist);
  gz_free(broad->loose.items);
  gz_free(broad->stretched.items);
}

graze_status gz_broad_reserve_rank(graze_world *world) {
  size_t total = world->ranks.count + 1;
  GZ_TRY(GZ_RESERVE(&world->ranks, total));
  GZ_TRY(GZ_RESERVE(&world->broad.loose, total));
  GZ_TRY(GZ_RESERVE(&world->broad.stretched, total));
  return GZ_RESERVE(&world->broad.boxes, total);
}

void gz_broad_add(graze_world *world, gz_body *body) {
  body->rank = (uint32_t)world->ranks.count++;
  world->ranks.items[body->rank] = gz_slot_of(world, body);
  world->broad.boxes.items[body->rank] = gz_bounds_empty();
}

static graze_status find_box(gz_broad *broad, const gz_body *body, graze_bounds *box) {
  gz_mover mover;
  gz_set_mover(&mover, body);
  graze_bounds local = gz_local_bounds(body);
  if (!(body->flags & GZ_SWEPT)) {
    *box = gz_transform_bounds(&mover.placed.transform, local);
    return GRAZE_OK;
  }
  broad->stretched.items[broad->stretched.count++] = body->rank;
  return gz_path_bounds(mover.link, &mover.placed.transform,
                        mover.flexing ? gz_bounds_merge(local, gz_start_bounds(body)) : local, box);
}

/// For a body that gz_box_rigid_bodies leaves.
static graze_status box_other_body(gz_broad *broad, const gz_body *body) {
  graze_bounds *box = &broad->boxes.items[body->rank], old = *box;
  if (!body->shape) {
    *box = gz_bounds_empty();
    return GRAZE_OK;
  }
  GZ_TRY(find_box(broad, body, box));
  graze_vec3 moves = gz_vec_max(gz_sub(old.min, box->min), gz_sub(box->max, old.max));
  broad->advance = gz_max(gz_max(broad->advance, moves.x), gz_max(moves.y, moves.z));
  return GRAZE_OK;
}

static graze_status update_boxes_of(graze_world *world, const gz_slot_list *list) {
  graze_bounds *boxes = world->broad.boxes.items;
  for (size_t i = 0; i < list->count; i++) {
    i += GZ_DISPATCH(gz_box_rigid_bodies)(world->bodies.items, list->items + i, list->count - i,
                                          boxes, &world->broad.advance);
    gz_fetch_record(world, list, i, GZ_SWEPT);
    GZ_TRY(i < list->count ? box_other_body(&world->broad, gz_body_at(world, list->items[i]))
                           : GRAZE_OK);
  }
  for (size_t i = 0; world->rules.has_clearances && i < list->count; i++) {
    const gz_body *body = gz_body_at(world, list->items[i]);
    double margin = gz_margin_of(&world->rules, body) * (1 + 0x1p-40);
    boxes[body->rank] = gz_bounds_grow(boxes[body->rank], margin);
    world->broad.advance = INFINITY; // it was measured without the margin
  }
  return GRAZE_OK;
}

static graze_status update_boxes(graze_world *world) {
  gz_slot_list stopped = world->broad.stretched;
  stopped.count = 0;
  for (size_t i = 0; i < world->broad.stretched.count; i++) {
    const gz_body *body = gz_living_at_rank(world, stopped.items[i]);
    if (body && !gz_has_changed(world, body)) {
      stopped.items[stopped.count++] = gz_slot_of(world, body);
    }
  }
  world->broad.stretched.count = 0;
  // A box that only shrinks can keep its entries.
  GZ_TRY(update_boxes_of(world, &stopped));
  return update_boxes_of(world, &world->changed);
}

static void forget_loose(graze_world *world) {
  gz_broad *broad = &world->broad;
  for (size_t i = 0; i < broad->loose.count; i++) {
    if (world->ranks.items[broad->loose.items[i]] != GZ_NO_SLOT) {
      gz_body_of_rank(world, broad->loose.items[i])->flags &= ~(uint32_t)GZ_LOOSE;
    }
  }
  broad->loose.count = broad->wasted = 0;
  broad->has_settled = false;
}

static void note_cell_size(graze_world *world) {
  double fixed = world->def.cell_size;
  world->stats.cell_size =
      fixed > 0 ? fixed : gz_index_cell_size(&world->broad.settled, world->broad.boxes.items);
}

static graze_status index_all(graze_world *world) {
  gz_broad *broad = &world->broad;
  forget_loose(world);
  GZ_TRY(gz_index_build(&broad->settled, broad->boxes.items, NULL, world->ranks.count,
                        world->def.cell_size));
  broad->has_settled = true;
  note_cell_size(world);
  return GRAZE_OK;
}

static graze_status find_among_loose(graze_world *world, gz_item_pairs *pairs) {
  gz_broad *broad = &world->broad;
  for (size_t i = 0; i < world->changed.count; i++) {
    gz_body *body = gz_body_at(world, world->changed.items[i]);
    if (!(body->flags & GZ_LOOSE)) {
      body->flags |= GZ_LOOSE;
      broad->loose.items[broad->loose.count++] = body->rank;
    }
  }
  broad->wasted += broad->loose.count - world->changed.count;
  GZ_TRY(gz_index_build(&broad->unsettled, broad->boxes.items, broad->loose.items,
                        broad->loose.count, world->def.cell_size));
  return gz_index_pairs(&broad->unsettled, broad->boxes.items, pairs);
}

static graze_status find_among_all(graze_world *world, gz_item_pairs *pairs) {
  gz_broad *broad = &world->broad;
  forget_loose(world);
  if (broad->shortlist.margin == 0) {
    GZ_TRY(gz_shortlist_renew(&broad->shortlist, broad->boxes.items, world->ranks.count,
                              broad->advance, &broad->settled, world->def.cell_size));
    if (broad->shortlist.margin > 0) {
      note_cell_size(world);
    }
  }
  if (broad->shortlist.margin > 0) {
    return gz_shortlist_sift(&broad->shortlist, broad->boxes.items, pairs);
  }
  GZ_TRY(index_all(world));
  return gz_index_pairs(&broad->settled, broad->boxes.items, pairs);
}

graze_status gz_broad_find(graze_world *world, gz_item_pairs *pairs) {
  gz_broad *broad = &world->broad;
  broad->advance = 0;
  graze_status status = update_boxes(world);
  gz_shortlist_spend(&broad->shortlist, status == GRAZE_OK ? broad->advance : INFINITY);
  GZ_TRY(status);
  if (world->changed.count == 0) {
    return GRAZE_OK;
  }
  if (world->changed.count * QUERY_COST >= world->ranks.count) {
    return find_among_all(world, pairs);
  }
  if (!broad->has_settled || broad->wasted > world->ranks.count) {
    GZ_TRY(index_all(world));
  } else {
    GZ_TRY(find_among_loose(world, pairs));
  }
  for (size_t i = 0; i < world->changed.count; i++) {
    uint32_t rank = gz_body_at(world, world->changed.items[i])->rank;
    GZ_TRY(gz_index_query(&broad->settled, broad->boxes.items, rank, pairs));
  }
  return GRAZE_OK;
}

static void close_holes(graze_world *world) {
  gz_broad *broad = &world->broad;
  forget_loose(world);
  gz_shortlist_spend(&broad->shortlist, INFINITY);
  broad->stretched.count = broad->holes = 0;
  uint32_t kept = 0;
  for (size_t rank = 0; rank < world->ranks.count; rank++) {
    gz_body *body = gz_living_at_rank(world, rank);
    if (body) {
      broad->boxes.items[kept] = broad->boxes.items[rank];
      broad->stretched.items[broad->stretched.count++] = kept;
      world->ranks.items[kept] = world->ranks.items[rank];
      body->rank = kept++;
    }
  }
  world->ranks.count = kept;
  gz_pairs_renumber(world);
}

void gz_broad_tidy(graze_world *world) {
  for (size_t i = 0; i < world->removed.count; i++) {
    const gz_body *body = gz_body_at(world, world->removed.items[i]);
    if (body->record->removal_step + 1 == world->step_index) {
      world->ranks.items[body->rank] = GZ_NO_SLOT;
      world->broad.holes++;
    }
  }
  if (2 * world->broad.holes > world->ranks.count) {
    close_holes(world);
  }
}
