/// The uniform grid on its own: boxes under the caller's ids, and which of them share a cell.
#ifndef GRAZE_GRID_H
#define GRAZE_GRID_H

#include "graze/pose.h"

/// One thread at a time may use it.
typedef struct graze_grid graze_grid;

/// The cell of a coordinate x is floor(x / cell_size), which must be within ±2⁵¹.
typedef struct graze_cells {
  int64_t first[3], last[3];
} graze_cells;

typedef struct graze_grid_pair {
  int64_t a, b; ///< a < b
} graze_grid_pair;

GRAZE_API graze_status graze_grid_create(double cell_size, graze_grid **grid);
/// NULL is allowed.
GRAZE_API void graze_grid_destroy(graze_grid *grid);

/// Fails if `id` is in the grid. The calls below fail if it is not.
GRAZE_API graze_status graze_grid_insert(graze_grid *grid, int64_t id, graze_bounds box);
GRAZE_API graze_status graze_grid_move(graze_grid *grid, int64_t id, graze_bounds box);
GRAZE_API graze_status graze_grid_remove(graze_grid *grid, int64_t id);
GRAZE_API graze_status graze_grid_cells(const graze_grid *grid, int64_t id, graze_cells *cells);

/// The greater ids that share a cell with `id`, sorted. The array lasts until the next call.
GRAZE_API graze_status graze_grid_neighbours(graze_grid *grid, int64_t id, const int64_t **ids,
                                             size_t *count);

/// Each pair that shares a cell, once, sorted. The array lasts until the grid changes.
GRAZE_API graze_status graze_grid_pairs(graze_grid *grid, const graze_grid_pair **pairs,
                                        size_t *count);

#endif
