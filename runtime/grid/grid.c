// The public grid. Two boxes share a cell when their ranges of cells overlap, so it indexes those.
#include "graze/grid.h"

#include <inttypes.h>

#include "base/sort.h"
#include "base/table.h"
#include "grid/cells.h"

enum {
  SCANS_BEFORE_INDEXING = 16 // which cost about as much as building the index
};

/// Doubles still hold the middle of such a cell.
static const double MAX_CELL = 0x1p51;

typedef struct occupant {
  int64_t id;
  graze_bounds range; ///< from its first cell to the middle of its last
  uint32_t item;      ///< while the index is current, its place in order of id
} occupant;

struct graze_grid {
  double cell_size;
  gz_table occupants;
  bool indexed, paired;
  int scans; ///< since the last change
  gz_index index;
  GZ_ARRAY(int64_t) ids; ///< by item
  GZ_ARRAY(graze_bounds) ranges;
  gz_item_pairs found;
  GZ_ARRAY(int64_t) neighbours;
  GZ_ARRAY(graze_grid_pair) pairs;
};

graze_status graze_grid_create(double cell_size, graze_grid **grid) {
  if (!(cell_size > 0 && cell_size < INFINITY)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "cell_size must be positive and finite, not %g",
                      cell_size);
  }
  *grid = gz_alloc_zeroed(1, sizeof **grid);
  if (!*grid) {
    return gz_out_of_memory();
  }
  (*grid)->cell_size = cell_size;
  return GRAZE_OK;
}

void graze_grid_destroy(graze_grid *grid) {
  if (!grid) {
    return;
  }
  for (size_t i = 0; i < grid->occupants.capacity; i++) {
    gz_free(grid->occupants.slots[i].record);
  }
  gz_free(grid->occupants.slots);
  gz_index_free(&grid->index);
  gz_free(grid->ids.items);
  gz_free(grid->ranges.items);
  gz_item_pairs_free(&grid->found);
  gz_free(grid->neighbours.items);
  gz_free(grid->pairs.items);
  gz_free(grid);
}

static uint64_t hash_of(int64_t id) {
  return gz_hash_bytes(&id, sizeof id);
}

static bool has_id(const void *record, const void *id) {
  return ((const occupant *)record)->id == *(const int64_t *)id;
}

static occupant *find(const graze_grid *grid, int64_t id) {
  return gz_table_find(&grid->occupants, hash_of(id), has_id, &id);
}

static graze_status missing(int64_t id) {
  return graze_fail(GRAZE_ERROR_ARGUMENT, "id %" PRId64 " is not in the grid", id);
}

static graze_vec3 cell_of(const graze_grid *grid, graze_vec3 point) {
  double size = grid->cell_size;
  return gz_vec(floor(point.x / size), floor(point.y / size), floor(point.z / size));
}

static graze_status range_of(const graze_grid *grid, graze_bounds box, graze_bounds *range) {
  if (!(box.min.x <= box.max.x && box.min.y <= box.max.y && box.min.z <= box.max.z)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "min (%g, %g, %g) must not exceed max (%g, %g, %g) on any axis", box.min.x,
                      box.min.y, box.min.z, box.max.x, box.max.y, box.max.z);
  }
  graze_vec3 first = cell_of(grid, box.min), last = cell_of(grid, box.max);
  if (gz_max(gz_max_norm(first), gz_max_norm(last)) > MAX_CELL) {
    return graze_fail(GRAZE_ERROR_LIMIT, "the box is past the limit of %g cells from the origin",
                      MAX_CELL);
  }
  *range = (graze_bounds){first, gz_add(last, gz_vec(0.5, 0.5, 0.5))};
  return GRAZE_OK;
}

static graze_status changed(graze_grid *grid) {
  grid->indexed = grid->paired = false;
  grid->scans = 0;
  return GRAZE_OK;
}

graze_status graze_grid_insert(graze_grid *grid, int64_t id, graze_bounds box) {
  if (find(grid, id)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "id %" PRId64 " is already in the grid", id);
  }
  if (grid->occupants.count >= GRAZE_MAX_BODIES) {
    return graze_fail(GRAZE_ERROR_LIMIT, "a grid's limit is %u boxes", GRAZE_MAX_BODIES);
  }
  occupant fresh = {.id = id};
  GZ_TRY(range_of(grid, box, &fresh.range));
  GZ_TRY(gz_table_reserve(&grid->occupants, 1));
  occupant *added = gz_alloc(1, sizeof *added);
  if (!added) {
    return gz_out_of_memory();
  }
  *added = fresh;
  gz_table_insert(&grid->occupants, hash_of(id), added);
  return changed(grid);
}

graze_status graze_grid_move(graze_grid *grid, int64_t id, graze_bounds box) {
  occupant *moved = find(grid, id);
  if (!moved) {
    return missing(id);
  }
  GZ_TRY(range_of(grid, box, &moved->range));
  return changed(grid);
}

graze_status graze_grid_remove(graze_grid *grid, int64_t id) {
  occupant *removed = find(grid, id);
  if (!removed) {
    return missing(id);
  }
  gz_table_remove(&grid->occupants, hash_of(id), removed);
  gz_free(removed);
  return changed(grid);
}

graze_status graze_grid_cells(const graze_grid *grid, int64_t id, graze_cells *cells) {
  const occupant *found = find(grid, id);
  if (!found) {
    return missing(id);
  }
  for (int axis = 0; axis < 3; axis++) {
    cells->first[axis] = (int64_t)gz_component(found->range.min, axis);
    cells->last[axis] = (int64_t)floor(gz_component(found->range.max, axis));
  }
  return GRAZE_OK;
}

static graze_status sort_ids(graze_grid *grid, int64_t *ids, size_t count) {
  GZ_TRY(GZ_RESERVE(&grid->found.spare, count));
  // With the sign bit flipped, signed numbers sort as unsigned ones do.
  for (size_t i = 0; i < count; i++) {
    ids[i] ^= INT64_MIN;
  }
  gz_sort_keys((uint64_t *)ids, grid->found.spare.items, count);
  for (size_t i = 0; i < count; i++) {
    ids[i] ^= INT64_MIN;
  }
  return GRAZE_OK;
}

static graze_status update_index(graze_grid *grid) {
  if (grid->indexed) {
    return GRAZE_OK;
  }
  size_t count = grid->occupants.count;
  GZ_TRY(GZ_RESERVE(&grid->ids, count));
  GZ_TRY(GZ_RESERVE(&grid->ranges, count));
  for (size_t i = 0, item = 0; i < grid->occupants.capacity; i++) {
    const occupant *each = grid->occupants.slots[i].record;
    if (each) {
      grid->ids.items[item++] = each->id;
    }
  }
  GZ_TRY(sort_ids(grid, grid->ids.items, count));
  for (uint32_t item = 0; item < count; item++) {
    occupant *each = find(grid, grid->ids.items[item]);
    each->item = item;
    grid->ranges.items[item] = each->range;
  }
  GZ_TRY(gz_index_build(&grid->index, grid->ranges.items, count, 0));
  grid->indexed = true;
  return GRAZE_OK;
}

static graze_status scan_for_neighbours(graze_grid *grid, const occupant *own) {
  for (size_t i = 0; i < grid->occupants.capacity; i++) {
    const occupant *other = grid->occupants.slots[i].record;
    if (other && other->id > own->id && gz_bounds_overlap(own->range, other->range)) {
      GZ_TRY(GZ_PUSH(&grid->neighbours, other->id));
    }
  }
  return sort_ids(grid, grid->neighbours.items, grid->neighbours.count);
}

static graze_status look_up_neighbours(graze_grid *grid, const occupant *own) {
  GZ_TRY(update_index(grid));
  grid->found.keys.count = 0;
  GZ_TRY(gz_index_query(&grid->index, grid->ranges.items, own->item, &grid->found));
  GZ_TRY(gz_item_pairs_sort(&grid->found));
  for (size_t i = 0; i < grid->found.keys.count; i++) {
    uint32_t greater = (uint32_t)grid->found.keys.items[i];
    if (greater != own->item) {
      GZ_TRY(GZ_PUSH(&grid->neighbours, grid->ids.items[greater]));
    }
  }
  return GRAZE_OK;
}

graze_status graze_grid_neighbours(graze_grid *grid, int64_t id, const int64_t **ids,
                                   size_t *count) {
  const occupant *own = find(grid, id);
  if (!own) {
    return missing(id);
  }
  grid->neighbours.count = 0;
  if (!grid->indexed && grid->scans < SCANS_BEFORE_INDEXING) {
    grid->scans++;
    GZ_TRY(scan_for_neighbours(grid, own));
  } else {
    GZ_TRY(look_up_neighbours(grid, own));
  }
  *ids = grid->neighbours.items;
  *count = grid->neighbours.count;
  return GRAZE_OK;
}

static graze_status update_pairs(graze_grid *grid) {
  GZ_TRY(update_index(grid));
  grid->found.keys.count = 0;
  GZ_TRY(gz_index_pairs(&grid->index, grid->ranges.items, &grid->found));
  GZ_TRY(gz_item_pairs_sort(&grid->found));
  GZ_TRY(GZ_RESERVE(&grid->pairs, grid->found.keys.count));
  grid->pairs.count = grid->found.keys.count;
  for (size_t i = 0; i < grid->pairs.count; i++) {
    uint64_t key = grid->found.keys.items[i];
    grid->pairs.items[i] =
        (graze_grid_pair){grid->ids.items[key >> 32], grid->ids.items[(uint32_t)key]};
  }
  grid->paired = true;
  return GRAZE_OK;
}

graze_status graze_grid_pairs(graze_grid *grid, const graze_grid_pair **pairs, size_t *count) {
  if (!grid->paired) {
    GZ_TRY(update_pairs(grid));
  }
  *pairs = grid->pairs.items;
  *count = grid->pairs.count;
  return GRAZE_OK;
}
