// How a box is packed into a cell's entry, and the kernels that make and compare entries.
//
// A coordinate becomes a whole number of steps, GZ_CELL_STEPS to a cell. That map never reverses an
// order, so boxes that overlap still do; the few that only seem to are dropped by their doubles.
#ifndef GZ_GRID_CELLS_H
#define GZ_GRID_CELLS_H

#include "base/cpu.h"
#include "graze/world.h"
#include "grid/index.h"

enum {
  /// A box ends at most three cells past the start of its first, which takes two more bits. With a
  /// guard, three such fields fit a word.
  GZ_CELL_BITS = 7,
  GZ_CELL_STEPS = 1 << GZ_CELL_BITS,
  /// An entry's `lows` and `highs` have a field for each axis, in steps from its cell's start. The
  /// top bit of a field is clear, and guards the next one in a subtraction.
  GZ_FIELD_BITS = GZ_CELL_BITS + 3,
  GZ_FIELD_MASK = (1 << GZ_FIELD_BITS) - 1,
  GZ_FIELD_GUARDS = (1 | 1 << GZ_FIELD_BITS | 1 << 2 * GZ_FIELD_BITS) << (GZ_FIELD_BITS - 1),
  /// Above its item, an entry has a bit for each axis on which its box began in an earlier cell.
  GZ_CONTINUED_SHIFT = 32 - 3,
  GZ_ITEM_MASK = (1 << GZ_CONTINUED_SHIFT) - 1,
  GZ_ENTRY_WORDS = sizeof(gz_entry) / sizeof(uint32_t),
  /// Entries after the end of each column, so that a full vector can be read from any entry.
  GZ_COLUMN_PADDING = 8,
};

/// Adding this to less than 2⁵¹ steps rounds them, and leaves the whole number in the low bits.
#define GZ_STEP_ROUNDER 0x1.8p52

/// A cell's hash is the sum of its first steps times these. They are 2²⁵, which a cell's 2⁷ steps
/// bring to a word, over the first powers of the root of x⁴ = x + 1. That is the golden ratio of
/// three dimensions, and spreads a block of cells evenly.
static const uint32_t GZ_STEP_STRIDES[3] = {0x1a36a95, 0x1579307, 0x1197257};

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

/// Fills index->entries with one for each cell of each of the level's boxes.
GZ_DECLARE_KERNEL(graze_status, gz_cells_enter,
                  (gz_index * index, const gz_level *level, const graze_bounds *boxes));

/// Writes the level's columns from index->entries, taken in index->order.
GZ_DECLARE_KERNEL(void, gz_cells_arrange, (gz_index * index, const gz_level *level));

/// Appends the overlapping pairs among a level's entries.
GZ_DECLARE_KERNEL(graze_status, gz_cells_pairs,
                  (const gz_index *index, const gz_level *level, const graze_bounds *boxes,
                   gz_item_pairs *pairs));

/// Appends the pairs that an entry from elsewhere makes with those in its cell.
GZ_DECLARE_KERNEL(graze_status, gz_cells_query,
                  (const gz_index *index, const gz_level *level, const gz_entry *entry,
                   const graze_bounds *boxes, gz_item_pairs *pairs));

#endif
