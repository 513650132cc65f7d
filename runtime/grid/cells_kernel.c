// Tests one entry against eight at a time.
#include "base/simd.h"
#include "grid/cells.h"

enum {
  ITEM_COLUMN = 3,
  CELL_COLUMN = 4,
  INTERRUPT_INTERVAL = 4096,
  WAITING_PAIRS = 32,
};

typedef struct columns {
  const uint32_t *words[GZ_ENTRY_WORDS];
} columns;

GZ_INLINE columns columns_of(const gz_index *index, const gz_level *level) {
  columns all;
  for (size_t i = 0; i < GZ_ENTRY_WORDS; i++) {
    all.words[i] = index->words.items + level->first_word + i * gz_column_length(level);
  }
  return all;
}

// Complemented and with its halves swapped, a span has its high end where others have their low,
// under a set top bit. Subtracting another span leaves both top bits set just if the two overlap.
GZ_INLINE gz_u8 span_margins(uint32_t span, const uint32_t *others) {
  return (gz_u8)gz_splat_int((int32_t) ~(span << 16 | span >> 16)) - (gz_u8)gz_load_int(others);
}

/// The lanes from `at` on whose overlap with `entry` starts in its cell. Only one cell has that.
GZ_INLINE unsigned overlapping_lanes(const columns *all, const gz_entry *entry, size_t at) {
  gz_u8 margins = span_margins(entry->spans[0], all->words[0] + at) &
                  span_margins(entry->spans[1], all->words[1] + at) &
                  span_margins(entry->spans[2], all->words[2] + at);
  gz_u8 both_continued =
      (gz_u8)gz_load_int(all->words[ITEM_COLUMN] + at) & (entry->item & ~(uint32_t)GZ_ITEM_MASK);
  gz_u8 other_cell = (gz_u8)gz_load_int(all->words[CELL_COLUMN] + at) ^ entry->cell;
  gz_u8 objections = (~margins & 0x80008000) | both_continued | other_cell;
  return gz_bits(gz_equal_int((gz_i8)objections, gz_splat_int(0)));
}

/// Pairs whose entries overlap, while their boxes are on the way from memory.
typedef struct waiting {
  const graze_bounds *boxes;
  gz_item_pairs *pairs;
  size_t count;
  uint32_t items[WAITING_PAIRS + GZ_LANES][2];
} waiting;

static graze_status offer_waiting(waiting *queue) {
  for (size_t i = 0; i < queue->count; i++) {
    GZ_TRY(gz_offer_pair(queue->pairs, queue->boxes, queue->items[i][0], queue->items[i][1]));
  }
  queue->count = 0;
  return GRAZE_OK;
}

GZ_INLINE graze_status add_waiting(waiting *queue, uint32_t item, const uint32_t *others,
                                   unsigned lanes) {
  GZ_TRY(queue->count < WAITING_PAIRS ? GRAZE_OK : offer_waiting(queue));
  gz_fetch(&queue->boxes[item], sizeof(graze_bounds));
  for (; lanes; lanes &= lanes - 1) {
    uint32_t *pair = queue->items[queue->count++];
    pair[0] = item;
    pair[1] = others[__builtin_ctz(lanes)] & GZ_ITEM_MASK;
    gz_fetch(&queue->boxes[pair[1]], sizeof(graze_bounds));
  }
  return GRAZE_OK;
}

/// Tests `entry` against those from `at` to `end`. The lanes past `end` are in other cells, or are
/// padding that overlaps nothing.
GZ_INLINE graze_status scan(const columns *all, const gz_entry *entry, size_t at, size_t end,
                            waiting *queue) {
  do {
    unsigned lanes = overlapping_lanes(all, entry, at);
    if (lanes) {
      GZ_TRY(add_waiting(queue, entry->item & GZ_ITEM_MASK, all->words[ITEM_COLUMN] + at, lanes));
    }
    at += GZ_LANES;
  } while (at < end);
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_cells_pairs)(const gz_index *index, const gz_level *level,
                                       const graze_bounds *boxes, gz_item_pairs *pairs) {
  columns all = columns_of(index, level);
  const uint32_t *ends = index->buckets.items + level->first_bucket + 1;
  size_t count = level->entry_count;
  int shift = level->bucket_shift;
  waiting queue = {.boxes = boxes, .pairs = pairs};
  for (size_t i = 0; i < count; i++) {
    if (i % INTERRUPT_INTERVAL == 0) {
      GZ_TRY(gz_check_interrupt());
    }
    gz_entry entry = {{all.words[0][i], all.words[1][i], all.words[2][i]},
                      all.words[ITEM_COLUMN][i],
                      all.words[CELL_COLUMN][i]};
    GZ_TRY(scan(&all, &entry, i + 1, ends[entry.cell >> shift], &queue));
  }
  return offer_waiting(&queue);
}

graze_status GZ_KERNEL(gz_cells_query)(const gz_index *index, const gz_level *level,
                                       const gz_entry *entry, const graze_bounds *boxes,
                                       gz_item_pairs *pairs) {
  columns all = columns_of(index, level);
  const uint32_t *bucket =
      index->buckets.items + level->first_bucket + (entry->cell >> level->bucket_shift);
  waiting queue;
  queue.boxes = boxes;
  queue.pairs = pairs;
  queue.count = 0;
  GZ_TRY(scan(&all, entry, bucket[0], bucket[1], &queue));
  return offer_waiting(&queue);
}
