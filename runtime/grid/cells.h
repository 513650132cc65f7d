// How a box is packed into a cell's entry, and the kernels that compare entries.
//
// A coordinate becomes a whole number of steps, GZ_CELL_STEPS to a cell. That map never reverses an
// order, so boxes that overlap still do; the few that only seem to are dropped by their doubles.
#ifndef GZ_GRID_CELLS_H
#define GZ_GRID_CELLS_H

#include "base/cpu.h"
#include "graze/world.h"
#include "grid/index.h"

enum {
  GZ_CELL_BITS = 12,
  GZ_CELL_STEPS = 1 << GZ_CELL_BITS,
  GZ_SPAN_LIMIT = 0x7fff,
  /// Above its item, an entry has a bit for each axis on which its box began in an earlier cell.
  GZ_CONTINUED_SHIFT = 29,
  GZ_ITEM_MASK = (1 << GZ_CONTINUED_SHIFT) - 1,
  GZ_ENTRY_WORDS = sizeof(gz_entry) / sizeof(uint32_t),
  /// Entries after the end of each column, so that a full vector can be read from any entry.
  GZ_COLUMN_PADDING = 8,
};

/// A cell's hash is the sum of its coordinates times these. They are 2³² over the first powers of
/// the root of x⁴ = x + 1, which spreads a block of cells evenly.
static const uint32_t GZ_CELL_STRIDES[3] = {0xd1b54a33, 0xabc98389, 0x8cb92ba7};

/// A box's extent along one axis, in steps from its cell's start.
static inline uint32_t gz_span(uint32_t low, uint32_t high) {
  return low | (GZ_SPAN_LIMIT - high) << 16;
}

static inline uint32_t gz_span_high(uint32_t span) {
  return GZ_SPAN_LIMIT - (span >> 16);
}

static inline size_t gz_column_length(const gz_level *level) {
  return level->entry_count + GZ_COLUMN_PADDING;
}

/// Appends two different items if their boxes overlap.
static inline graze_status gz_offer_pair(gz_item_pairs *pairs, const graze_bounds *boxes,
                                         uint32_t a, uint32_t b) {
  if (!gz_bounds_overlap(boxes[a], boxes[b]) || a == b) {
    return GRAZE_OK;
  }
  if (pairs->keys.count >= GRAZE_MAX_BODY_PAIRS) {
    return graze_fail(GRAZE_ERROR_LIMIT, "more pairs of boxes overlap than the limit of %u",
                      GRAZE_MAX_BODY_PAIRS);
  }
  return GZ_PUSH(&pairs->keys, a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a);
}

/// Appends the overlapping pairs among a level's entries.
GZ_DECLARE_KERNEL(graze_status, gz_cells_pairs,
                  (const gz_index *index, const gz_level *level, const graze_bounds *boxes,
                   gz_item_pairs *pairs));

/// Appends the pairs that an entry from elsewhere makes with those in its cell.
GZ_DECLARE_KERNEL(graze_status, gz_cells_query,
                  (const gz_index *index, const gz_level *level, const gz_entry *entry,
                   const graze_bounds *boxes, gz_item_pairs *pairs));

#endif
