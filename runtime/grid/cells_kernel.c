// Compares entries, eight pairs at a time.
#include "base/simd.h"
#include "grid/cells.h"

enum {
  WAITING_PAIRS = 32, ///< by the time that so many are found, the first one's boxes have come
  ENTRIES_PER_INTERRUPT_CHECK = 4096, ///< some tens of microseconds of work
};

typedef struct columns {
  const uint32_t *lows, *highs, *items, *cells;
} columns;

typedef struct entry_lanes {
  gz_u8 lows, highs, items, cells;
} entry_lanes;

GZ_INLINE columns columns_of(const gz_index *index, const gz_level *level) {
  const uint32_t *words = index->words.items + level->first_word;
  size_t length = gz_column_length(level);
  return (columns){words, words + length, words + 2 * length, words + 3 * length};
}

GZ_INLINE entry_lanes lanes_at(const columns *all, size_t at) {
  return (entry_lanes){(gz_u8)gz_load_int(all->lows + at), (gz_u8)gz_load_int(all->highs + at),
                       (gz_u8)gz_load_int(all->items + at), (gz_u8)gz_load_int(all->cells + at)};
}

GZ_INLINE unsigned zero_lanes(gz_u8 lanes) {
  return gz_bits(gz_equal_int((gz_i8)lanes, gz_splat_int(0)));
}

/// The lanes whose overlap starts in the cell that both are in. Only one cell has that.
/// Subtracting a low end from a high end clears its guard just if it is the greater.
GZ_INLINE unsigned overlapping_lanes(const entry_lanes *a, const entry_lanes *b) {
  gz_u8 margins =
      ((a->highs | GZ_FIELD_GUARDS) - b->lows) & (b->highs + (GZ_FIELD_GUARDS - a->lows));
  gz_u8 both_continued = (a->items & ~(uint32_t)GZ_ITEM_MASK) & b->items;
  return zero_lanes((~margins & GZ_FIELD_GUARDS) | both_continued | (a->cells ^ b->cells));
}

/// Pairs whose entries overlap, while their boxes are on the way from memory.
typedef struct waiting {
  const graze_bounds *boxes;
  gz_item_pairs *pairs;
  size_t count;
  uint32_t items[WAITING_PAIRS][2];
} waiting;

static graze_status offer_waiting(waiting *queue) {
  for (size_t i = 0; i < queue->count; i++) {
    GZ_TRY(gz_offer_pair(queue->pairs, queue->boxes, queue->items[i][0], queue->items[i][1]));
  }
  queue->count = 0;
  return gz_check_interrupt();
}

GZ_INLINE graze_status add_waiting(waiting *queue, uint32_t a, uint32_t b) {
  GZ_TRY(queue->count < WAITING_PAIRS ? GRAZE_OK : offer_waiting(queue));
  uint32_t *pair = queue->items[queue->count++];
  pair[0] = a & GZ_ITEM_MASK;
  pair[1] = b & GZ_ITEM_MASK;
  gz_fetch(&queue->boxes[pair[0]], sizeof(graze_bounds));
  gz_fetch(&queue->boxes[pair[1]], sizeof(graze_bounds));
  return GRAZE_OK;
}

// Eight entries are compared with the next one after each, then with the one after that, until all
// eight have left their buckets.
graze_status GZ_KERNEL(gz_cells_pairs)(const gz_index *index, const gz_level *level,
                                       const graze_bounds *boxes, gz_item_pairs *pairs) {
  columns all = columns_of(index, level);
  size_t count = level->entry_count;
  uint32_t bucket_bits = ~0u << level->bucket_shift;
  waiting queue = {.boxes = boxes, .pairs = pairs};
  for (size_t at = 0; at < count; at += GZ_LANES) {
    GZ_TRY(at % ENTRIES_PER_INTERRUPT_CHECK ? GRAZE_OK : gz_check_interrupt());
    entry_lanes own = lanes_at(&all, at);
    for (size_t later = at + 1; later < count; later++) {
      entry_lanes others = lanes_at(&all, later);
      if (!zero_lanes((own.cells ^ others.cells) & bucket_bits)) {
        break;
      }
      for (unsigned lanes = overlapping_lanes(&own, &others); lanes; lanes &= lanes - 1) {
        size_t lane = (size_t)__builtin_ctz(lanes);
        GZ_TRY(add_waiting(&queue, all.items[at + lane], all.items[later + lane]));
      }
    }
  }
  return offer_waiting(&queue);
}

// The lanes past the bucket's end are in other cells, or are padding that overlaps nothing.
graze_status GZ_KERNEL(gz_cells_query)(const gz_index *index, const gz_level *level,
                                       const gz_entry *entry, const graze_bounds *boxes,
                                       gz_item_pairs *pairs) {
  columns all = columns_of(index, level);
  const uint32_t *bucket =
      index->buckets.items + level->first_bucket + (entry->cell >> level->bucket_shift);
  gz_u8 zero = {0};
  entry_lanes own = {zero + entry->lows, zero + entry->highs, zero + entry->item,
                     zero + entry->cell};
  for (size_t at = bucket[0]; at < bucket[1]; at += GZ_LANES) {
    entry_lanes others = lanes_at(&all, at);
    for (unsigned lanes = overlapping_lanes(&own, &others); lanes; lanes &= lanes - 1) {
      uint32_t other = all.items[at + (size_t)__builtin_ctz(lanes)];
      GZ_TRY(gz_offer_pair(pairs, boxes, entry->item & GZ_ITEM_MASK, other & GZ_ITEM_MASK));
    }
  }
  return GRAZE_OK;
}
