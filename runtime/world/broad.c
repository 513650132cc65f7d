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

static inline graze_bounds standing_box(const gz_body *body) {
  if (body->flags & GZ_DEFORMS) {
    gz_transform transform = gz_transform_of(*gz_world_pose(body));
    return gz_transform_bounds(&transform, gz_local_bounds(body));
  }
  return gz_shape_box(body->shape, gz_world_pose(body));
}

static graze_status swept_box(const gz_body *body, graze_bounds *box) {
  gz_mover mover = gz_body_mover(body);
  graze_bounds local = gz_local_bounds(body);
  if (mover.flexing) {
    local = gz_bounds_merge(local, gz_start_bounds(body));
  }
  return gz_path_bounds(mover.link, &mover.placed.transform, local, box);
}

static inline graze_status update_box(graze_world *world, const gz_body *body) {
  gz_broad *broad = &world->broad;
  graze_bounds *box = &broad->boxes.items[body->rank];
  if (!body->shape) {
    *box = gz_bounds_empty();
    return GRAZE_OK;
  }
  if (body->flags & GZ_SWEPT) {
    GZ_TRY(swept_box(body, box));
    broad->stretched.items[broad->stretched.count++] = body->rank;
  } else {
    *box = standing_box(body);
  }
  if (world->rules.has_clearances) {
    *box = gz_bounds_grow(*box, gz_margin_of(&world->rules, body) * (1 + 0x1p-40));
  }
  return GRAZE_OK;
}

static graze_status update_boxes(graze_world *world) {
  gz_broad *broad = &world->broad;
  // A box that only shrinks can keep its entries.
  for (size_t i = 0; i < broad->stretched.count; i++) {
    const gz_body *body = gz_living_at_rank(world, broad->stretched.items[i]);
    if (body && !(body->flags & GZ_CHANGED)) {
      GZ_TRY(update_box(world, body));
    }
  }
  broad->stretched.count = 0;
  for (size_t i = 0; i < world->changed.count; i++) {
    gz_fetch_record(world, &world->changed, i, GZ_HAS_PARENT | GZ_SWEPT);
    GZ_TRY(update_box(world, gz_body_at(world, world->changed.items[i])));
  }
  return GRAZE_OK;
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

static graze_status index_all(graze_world *world) {
  gz_broad *broad = &world->broad;
  forget_loose(world);
  GZ_TRY(gz_index_build(&broad->settled, broad->boxes.items, NULL, world->ranks.count,
                        world->def.cell_size));
  broad->has_settled = true;
  world->stats.cell_size = gz_index_cell_size(&broad->settled, broad->boxes.items);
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

graze_status gz_broad_find(graze_world *world, gz_item_pairs *pairs) {
  gz_broad *broad = &world->broad;
  GZ_TRY(update_boxes(world));
  if (world->changed.count == 0) {
    return GRAZE_OK;
  }
  if (world->changed.count * QUERY_COST >= world->ranks.count) {
    GZ_TRY(index_all(world));
    return gz_index_pairs(&broad->settled, broad->boxes.items, pairs);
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
