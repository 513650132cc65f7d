#include "world/step/broad_phase.h"

#include "query/intervals/swept_pair.h"
#include "world/deform.h"
#include "world/step/boxes.h"

enum {
  /// Looking one box up costs about as much as indexing this many.
  QUERY_COST = 4,
};

void gz_broad_free(gz_broad *broad) {
  gz_index_free(&broad->settled);
  gz_index_free(&broad->unsettled);
  gz_box_tree_free(&broad->parked.tree);
  gz_shortlist_free(&broad->shortlist);
  gz_riders_free(&broad->riders);
  gz_free(broad->loose.items);
  gz_free(broad->stretched.items);
}

static graze_status find_box(gz_broad *broad, const gz_body *body, graze_bounds *box) {
  gz_instance instance;
  gz_set_instance(&instance, body);
  graze_bounds local = gz_local_bounds(body);
  if (!(body->flags & GZ_SWEPT)) {
    *box = gz_transform_bounds(&instance.transform, local);
    return GRAZE_OK;
  }
  broad->stretched.items[broad->stretched.count++] = body->rank;
  local = gz_swept_local_bounds(&instance);
  local =
      gz_bounds_grow(local, body->flags & GZ_CURVED ? body->record->deforming->sag.distance : 0);
  return gz_blame(body, "motion", gz_path_bounds(instance.link, &instance.transform, local, box));
}

/// For a body that gz_box_rigid_bodies leaves.
static graze_status box_other_body(gz_broad *broad, gz_boxing *boxing, const gz_body *body) {
  graze_bounds *box = &boxing->boxes[body->rank], old = *box;
  GZ_TRY(find_box(broad, body, box));
  graze_vec3 moves = gz_vec_max(gz_sub(old.min, box->min), gz_sub(box->max, old.max));
  boxing->advance = gz_max(gz_max(boxing->advance, moves.x), gz_max(moves.y, moves.z));
  return GRAZE_OK;
}

static graze_status update_boxes_of(gz_broad *broad, gz_bodies *bodies, const gz_rules *rules,
                                    const gz_slot_list *list) {
  graze_bounds *boxes = bodies->boxes.items;
  gz_boxing boxing = {boxes, &broad->stretched, broad->advance};
  for (size_t i = 0; i < list->count; i++) {
    i = GZ_DISPATCH(gz_box_rigid_bodies)(bodies, list, i, &boxing);
    GZ_TRY(i < list->count ? box_other_body(broad, &boxing, gz_body_at(bodies, list->items[i]))
                           : GRAZE_OK);
  }
  broad->advance = boxing.advance;
  for (size_t i = 0; rules->has_clearances && i < list->count; i++) {
    const gz_body *body = gz_body_at(bodies, list->items[i]);
    double margin = gz_margin_of(rules, body) * (1 + 0x1p-40);
    boxes[body->rank] = gz_bounds_grow(boxes[body->rank], margin);
    broad->advance = INFINITY; // it was measured without the margin
  }
  return GRAZE_OK;
}

static graze_status update_boxes(gz_broad *broad, gz_bodies *bodies, const gz_rules *rules) {
  gz_slot_list stopped = broad->stretched;
  stopped.count = 0;
  bool all_changed = bodies->changed.count + broad->holes == bodies->ranks.count;
  for (size_t i = 0; !all_changed && i < broad->stretched.count; i++) {
    const gz_body *body = gz_living_at_rank(bodies, stopped.items[i]);
    if (body && !gz_has_changed(bodies, body)) {
      stopped.items[stopped.count++] = gz_slot_of(bodies, body);
    }
  }
  broad->stretched.count = 0;
  // A box that only shrinks can keep its entries.
  GZ_TRY(update_boxes_of(broad, bodies, rules, &stopped));
  return update_boxes_of(broad, bodies, rules, &bodies->changed);
}

static void forget_loose(gz_broad *broad, gz_bodies *bodies) {
  for (size_t i = 0; i < broad->loose.count; i++) {
    if (bodies->ranks.items[broad->loose.items[i]] != GZ_NO_SLOT) {
      gz_body_of_rank(bodies, broad->loose.items[i])->flags &= ~(uint32_t)GZ_UNSETTLED;
    }
  }
  broad->loose.count = broad->wasted = 0;
  broad->has_settled = false;
  gz_parked_clear(&broad->parked);
}

static void note_cell_size(gz_broad *broad, gz_bodies *bodies) {
  double fixed = broad->fixed_cell_size;
  broad->cell_size = fixed > 0 ? fixed : gz_index_cell_size(&broad->settled, bodies->boxes.items);
}

static graze_status index_all(gz_broad *broad, gz_bodies *bodies) {
  forget_loose(broad, bodies);
  GZ_TRY(gz_index_build(&broad->settled, bodies->boxes.items, bodies->ranks.count,
                        broad->fixed_cell_size));
  broad->has_settled = true;
  note_cell_size(broad, bodies);
  return GRAZE_OK;
}

static graze_status park_stopped(gz_broad *broad, gz_bodies *bodies) {
  for (size_t i = broad->loose.count; i-- > 0;) {
    uint32_t rank = broad->loose.items[i];
    if (bodies->ranks.items[rank] != GZ_NO_SLOT) {
      gz_body *body = gz_body_of_rank(bodies, rank);
      if (gz_has_changed(bodies, body)) {
        continue;
      }
      GZ_TRY(gz_park(&broad->parked, bodies->boxes.items, rank));
      body->flags &= ~(uint32_t)GZ_UNSETTLED;
    }
    broad->loose.items[i] = broad->loose.items[--broad->loose.count];
  }
  broad->wasted = 0;
  return GRAZE_OK;
}

static graze_status find_among_loose(gz_broad *broad, gz_bodies *bodies, gz_item_pairs *pairs) {
  for (size_t i = 0; i < bodies->changed.count; i++) {
    gz_body *body = gz_body_at(bodies, bodies->changed.items[i]);
    if (!(body->flags & GZ_UNSETTLED)) {
      body->flags |= GZ_UNSETTLED;
      broad->loose.items[broad->loose.count++] = body->rank;
    }
  }
  size_t stopped = broad->loose.count - bodies->changed.count;
  broad->wasted += stopped;
  GZ_TRY(stopped && gz_parking_pays(broad->wasted, stopped) ? park_stopped(broad, bodies)
                                                            : GRAZE_OK);
  GZ_TRY(gz_index_build_listed(&broad->unsettled, bodies->boxes.items, broad->loose.items,
                               broad->loose.count, broad->fixed_cell_size));
  return gz_index_pairs(&broad->unsettled, bodies->boxes.items, pairs);
}

static graze_status find_among_all(gz_broad *broad, gz_bodies *bodies, gz_item_pairs *pairs) {
  forget_loose(broad, bodies);
  if (broad->shortlist.margin == 0) {
    GZ_TRY(gz_shortlist_renew(&broad->shortlist, bodies->boxes.items, bodies->ranks.count,
                              broad->advance, &broad->settled, broad->fixed_cell_size));
    if (broad->shortlist.margin > 0) {
      note_cell_size(broad, bodies);
    }
  }
  if (broad->shortlist.margin > 0) {
    return gz_shortlist_sift(&broad->shortlist, bodies->boxes.items, pairs);
  }
  GZ_TRY(index_all(broad, bodies));
  return gz_index_pairs(&broad->settled, bodies->boxes.items, pairs);
}

graze_status gz_find_overlapping_boxes(gz_broad *broad, gz_bodies *bodies, const gz_rules *rules,
                                       gz_item_pairs *pairs) {
  GZ_TRY(GZ_RESERVE(&broad->loose, bodies->ranks.count));
  GZ_TRY(GZ_RESERVE(&broad->stretched, bodies->ranks.count));
  pairs->keys.count = 0;
  broad->advance = 0;
  graze_status status = update_boxes(broad, bodies, rules);
  gz_shortlist_spend(&broad->shortlist, status == GRAZE_OK ? broad->advance : INFINITY);
  GZ_TRY(status);
  if (bodies->changed.count == 0) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_group_riders(&broad->riders, bodies, &broad->stretched));
  if (broad->riders.keys.keys.count > 0) {
    forget_loose(broad, bodies);
    gz_shortlist_spend(&broad->shortlist, INFINITY);
    return gz_pair_with_riders(&broad->riders, bodies, rules, broad->fixed_cell_size, pairs);
  }
  if (bodies->changed.count * QUERY_COST >= bodies->ranks.count) {
    return find_among_all(broad, bodies, pairs);
  }
  if (!broad->has_settled || broad->wasted > bodies->ranks.count ||
      gz_parked_is_spent(&broad->parked, bodies->ranks.count)) {
    GZ_TRY(index_all(broad, bodies));
  } else {
    GZ_TRY(find_among_loose(broad, bodies, pairs));
  }
  for (size_t i = 0; i < bodies->changed.count; i++) {
    uint32_t rank = gz_body_at(bodies, bodies->changed.items[i])->rank;
    GZ_TRY(gz_index_query(&broad->settled, bodies->boxes.items, rank, pairs));
    GZ_TRY(gz_parked_query(&broad->parked, bodies->boxes.items, rank, pairs));
  }
  return GRAZE_OK;
}

static void close_holes(gz_broad *broad, gz_bodies *bodies) {
  forget_loose(broad, bodies);
  gz_shortlist_spend(&broad->shortlist, INFINITY);
  broad->stretched.count = broad->holes = 0;
  uint32_t kept = 0;
  for (size_t rank = 0; rank < bodies->ranks.count; rank++) {
    gz_body *body = gz_living_at_rank(bodies, rank);
    if (body) {
      bodies->boxes.items[kept] = bodies->boxes.items[rank];
      broad->stretched.items[broad->stretched.count++] = kept;
      bodies->ranks.items[kept] = bodies->ranks.items[rank];
      body->rank = kept++;
    }
  }
  bodies->ranks.count = kept;
}

bool gz_broad_tidy(gz_broad *broad, gz_bodies *bodies, int64_t step) {
  for (size_t i = 0; i < bodies->removed.count; i++) {
    const gz_body *body = gz_body_at(bodies, bodies->removed.items[i]);
    if (body->record->removal_step + 1 == step) {
      bodies->ranks.items[body->rank] = GZ_NO_SLOT;
      broad->holes++;
    }
  }
  bool sparse = 2 * broad->holes > bodies->ranks.count;
  if (sparse) {
    close_holes(broad, bodies);
  }
  return sparse;
}
