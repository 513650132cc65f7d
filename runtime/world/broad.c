#include "tree/flex.h"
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

// The rotation is unit to 2⁻⁴⁹, so this matrix needs no division: each entry is within 2⁻⁴⁷ of
// the one that world vertices use. The padding covers that, and their own rounding.
static inline graze_bounds box_at(const graze_pose *pose, graze_vec3 center, graze_vec3 half,
                                  double radius) {
  graze_quat q = pose->rotation;
  double x2 = 2 * q.x, y2 = 2 * q.y, z2 = 2 * q.z;
  double xx = x2 * q.x, yy = y2 * q.y, zz = z2 * q.z, xy = x2 * q.y, xz = x2 * q.z, yz = y2 * q.z;
  double wx = x2 * q.w, wy = y2 * q.w, wz = z2 * q.w;
  graze_vec3 row_x = {1 - yy - zz, xy - wz, xz + wy};
  graze_vec3 row_y = {xy + wz, 1 - xx - zz, yz - wx};
  graze_vec3 row_z = {xz - wy, yz + wx, 1 - xx - yy};
  graze_vec3 middle = gz_add(
      pose->position, gz_vec(gz_dot(row_x, center), gz_dot(row_y, center), gz_dot(row_z, center)));
  double padding = 0x1p-44 * (gz_sum_norm(center) + radius + gz_sum_norm(middle)) + 0x1p-1020;
  graze_vec3 reach = gz_vec(gz_min(gz_dot(gz_abs(row_x), half), radius) + padding,
                            gz_min(gz_dot(gz_abs(row_y), half), radius) + padding,
                            gz_min(gz_dot(gz_abs(row_z), half), radius) + padding);
  return (graze_bounds){gz_sub(middle, reach), gz_add(middle, reach)};
}

static inline graze_bounds standing_box(const gz_body *body) {
  if (body->flags & GZ_DEFORMS) {
    gz_transform transform = gz_transform_of(*gz_world_pose(body));
    return gz_transform_bounds(&transform, gz_local_bounds(body));
  }
  const gz_shape *shape = body->shape;
  return box_at(gz_world_pose(body), shape->center, shape->half, shape->radius);
}

static graze_status swept_box(const gz_body *body, graze_bounds *box) {
  gz_mover mover = gz_body_mover(body);
  graze_bounds local = gz_local_bounds(body);
  if (mover.flexing) {
    local = gz_bounds_merge(local, gz_tree_flex(mover.placed.tree).start_bounds);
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

static gz_body *body_of_rank(const graze_world *world, uint32_t rank) {
  return gz_body_at(world, world->ranks.items[rank]);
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
    GZ_TRY(update_box(world, gz_body_at(world, world->changed.items[i])));
  }
  return GRAZE_OK;
}

static void forget_loose(graze_world *world) {
  gz_broad *broad = &world->broad;
  for (size_t i = 0; i < broad->loose.count; i++) {
    if (world->ranks.items[broad->loose.items[i]] != GZ_NO_SLOT) {
      body_of_rank(world, broad->loose.items[i])->flags &= ~(uint32_t)GZ_LOOSE;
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
