// Makes a level's entries, and lays them out in columns, eight at a time.
#include "base/simd_double.h"
#include "grid/cells.h"

typedef uint32_t entry_words __attribute__((vector_size(sizeof(gz_entry))));

/// The low 32 bits of four coordinates' steps.
GZ_INLINE gz_f4 steps_of(const double *coordinates, double steps_per_unit) {
  gz_d4 rounded = gz_load_doubles(coordinates) * steps_per_unit + GZ_STEP_ROUNDER;
  return (gz_f4)gz_low_words(rounded);
}

/// The entries of eight boxes in their first cells.
GZ_INLINE void enter_first_cells(const graze_bounds *boxes, const uint32_t items[GZ_LANES],
                                 double steps_per_unit, gz_entry *entries) {
  gz_f8 starts[4], ends[4], lows[4], highs[4], rows[4];
  GZ_UNROLL
  for (int i = 0; i < 4; i++) {
    const double *first = (const double *)&boxes[items[i]];
    const double *second = (const double *)&boxes[items[i + 4]];
    starts[i] = gz_join(steps_of(first, steps_per_unit), steps_of(second, steps_per_unit));
    ends[i] = gz_join(steps_of(first + 2, steps_per_unit), steps_of(second + 2, steps_per_unit));
  }
  gz_transpose_halves(starts, lows);
  gz_transpose_halves(ends, highs); // min.z comes first
  gz_u8 low_fields = {0}, high_fields = {0}, cells = {0};
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    gz_u8 cell_start = (gz_u8)lows[axis] & ~(uint32_t)(GZ_CELL_STEPS - 1);
    low_fields |= ((gz_u8)lows[axis] - cell_start) << axis * GZ_FIELD_BITS;
    high_fields |= ((gz_u8)highs[axis + 1] - cell_start) << axis * GZ_FIELD_BITS;
    cells += cell_start * GZ_STEP_STRIDES[axis];
  }
  gz_transpose_halves(
      (gz_f8[]){(gz_f8)low_fields, (gz_f8)high_fields, (gz_f8)gz_load_int(items), (gz_f8)cells},
      rows);
  GZ_UNROLL
  for (int i = 0; i < GZ_LANES; i++) {
    gz_f4 entry = gz_half(rows[i % 4], i / 4);
    memcpy(&entries[i], &entry, sizeof entry);
  }
}

// Every entry is copied into the next cell along the axis, and the copy is kept only if the box
// reaches that far: a branch here would be mispredicted half the time.
GZ_INLINE graze_status continue_along(gz_index *index, size_t done, int axis) {
  const int shift = axis * GZ_FIELD_BITS;
  const uint32_t continued = 1u << (GZ_CONTINUED_SHIFT + axis);
  const uint32_t beyond = (uint32_t)(GZ_FIELD_MASK - (GZ_CELL_STEPS - 1)) << shift;
  const entry_words kept = {~((uint32_t)GZ_FIELD_MASK << shift), ~0u, ~continued, ~0u};
  const entry_words added = {0, 0 - ((uint32_t)GZ_CELL_STEPS << shift), continued,
                             GZ_CELL_STEPS * GZ_STEP_STRIDES[axis]};
  while (done < index->entries.count) {
    size_t pending = index->entries.count, end = pending;
    GZ_TRY(GZ_RESERVE(&index->entries, 2 * pending - done));
    gz_entry *entries = index->entries.items;
    for (; done < pending; done++) {
      bool reaches = entries[done].highs & beyond;
      entry_words words = ((entry_words)gz_load4(&entries[done]) & kept) + added;
      memcpy(&entries[end], &words, sizeof words);
      end += reaches;
    }
    index->entries.count = end;
  }
  return GRAZE_OK;
}

// Boxes go in batches whose entries stay in the cache until all three axes are done.
graze_status GZ_KERNEL(gz_cells_enter)(gz_index *index, const gz_level *level,
                                       const graze_bounds *boxes) {
  enum {
    BATCH = 512 // at two entries each, half of a 32 KB cache
  };
  const uint32_t *members = index->members.items + level->first_member;
  index->entries.count = 0;
  for (size_t left = level->member_count, batch; left > 0; left -= batch, members += batch) {
    size_t first = index->entries.count;
    batch = left < BATCH ? left : BATCH;
    GZ_TRY(GZ_RESERVE(&index->entries, first + BATCH));
    for (size_t i = 0; i < batch; i += GZ_LANES) {
      enter_first_cells(boxes, members + i, level->steps_per_unit,
                        &index->entries.items[first + i]);
    }
    index->entries.count += batch;
    GZ_TRY(continue_along(index, first, 0));
    GZ_TRY(continue_along(index, first, 1));
    GZ_TRY(continue_along(index, first, 2));
  }
  return GRAZE_OK;
}

void GZ_KERNEL(gz_cells_arrange)(gz_index *index, const gz_level *level) {
  size_t count = level->entry_count, length = gz_column_length(level);
  const gz_entry *entries = index->entries.items;
  const uint32_t *order = index->order.items;
  assert(count + GZ_LANES <= length + 1 &&
         level->first_word + GZ_ENTRY_WORDS * length <= index->words.capacity);
  uint32_t *words = index->words.items + level->first_word;
  for (size_t i = 0; i < count; i += GZ_LANES) {
    const void *from[GZ_LANES];
    gz_f8 columns[GZ_ENTRY_WORDS];
    GZ_UNROLL
    for (size_t lane = 0; lane < GZ_LANES; lane++) {
      from[lane] = &entries[order[i + lane]];
    }
    gz_gather4(from, 0, columns);
    GZ_UNROLL
    for (size_t column = 0; column < GZ_ENTRY_WORDS; column++) {
      gz_store_int(words + column * length + i, (gz_i8)columns[column]);
    }
  }
  for (size_t i = count; i < length; i++) {
    words[i] = GZ_FIELD_MASK >> 1; // no box ends as high as this one starts
    words[i + length] = words[i + 2 * length] = words[i + 3 * length] = 0;
  }
}
