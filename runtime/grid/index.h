// The uniform grid: which of a set of boxes overlap.
//
// Boxes of like size form a level, which has a cell size of its own. A box gets an entry in each
// cell of its level that it occupies, and looks itself up in the coarser levels. Entries are
// counting-sorted by a hash of their cell, so space has no bounds and empty cells cost nothing.
#ifndef GZ_GRID_INDEX_H
#define GZ_GRID_INDEX_H

#include "base/memory.h"
#include "geometry/vec.h"

/// Pairs of items: the lesser in the upper half of a key, the greater in the lower.
typedef struct gz_item_pairs {
  GZ_ARRAY(uint64_t) keys, spare;
} gz_item_pairs;

/// One box in one cell. grid/cells.h says how it is packed.
typedef struct gz_entry {
  uint32_t lows, highs;
  uint32_t item;
  uint32_t cell;
} gz_entry;

typedef struct gz_level {
  size_t first_member, member_count;
  double cell_size; ///< 0 for a level so small that it is only a list
  double steps_per_unit;
  int bucket_shift; ///< from a cell's hash to its bucket
  size_t first_bucket, first_word, entry_count;
} gz_level;

/// All zeros is an empty one. It keeps its memory from one build to the next.
typedef struct gz_index {
  GZ_ARRAY(gz_level) levels;  ///< finest first
  GZ_ARRAY(uint32_t) members; ///< items, by level
  GZ_ARRAY(uint32_t) buckets; ///< for each level, where each bucket's entries start, and the end
  GZ_ARRAY(uint32_t) words;   ///< for each level, a column for each word of its sorted entries
  // Used only while building.
  GZ_ARRAY(uint16_t) magnitudes;
  GZ_ARRAY(gz_entry) entries;
  GZ_ARRAY(uint32_t) order;
} gz_index;

void gz_index_free(gz_index *index);

/// Indexes boxes[item] for the listed items. Empty boxes are left out. `cell_size` is that of the
/// boxes that fit it; the other levels choose their own, and so with a size of 0, all do.
graze_status gz_index_build_listed(gz_index *index, const graze_bounds *boxes,
                                   const uint32_t *items, size_t count, double cell_size);

/// The same, for the items 0 to count - 1.
graze_status gz_index_build(gz_index *index, const graze_bounds *boxes, size_t count,
                            double cell_size);

/// Appends the pairs of its items whose boxes overlap.
graze_status gz_index_pairs(const gz_index *index, const graze_bounds *boxes, gz_item_pairs *pairs);

/// Appends the pairs of `item`, which need not be in the index, with those that it overlaps.
/// An indexed box that has changed since the build may be missed.
graze_status gz_index_query(const gz_index *index, const graze_bounds *boxes, uint32_t item,
                            gz_item_pairs *pairs);

/// The cell size of the finest level that has cells, or the size that would suit its boxes.
double gz_index_cell_size(const gz_index *index, const graze_bounds *boxes);

/// Sorts the pairs, and drops repeats: two cells may share a hash, and two queries a pair.
graze_status gz_item_pairs_sort(gz_item_pairs *pairs);
void gz_item_pairs_free(gz_item_pairs *pairs);

/// For many boxes that all move a little: the pairs that overlap once each is grown by a margin.
/// Until the boxes have used that margin up, sifting this list takes the place of the grid.
/// All zeros is an empty one, which has lapsed.
typedef struct gz_shortlist {
  gz_item_pairs pairs; ///< sorted
  GZ_ARRAY(graze_bounds) grown;
  double margin;    ///< what is left of it; the list holds while this is positive
  unsigned backoff; ///< renewals to skip, after a list that came out too long
} gz_shortlist;

void gz_shortlist_free(gz_shortlist *list);

/// No face of any box has moved outward by more than `advance` since the last call.
void gz_shortlist_spend(gz_shortlist *list, double advance);

/// Makes a new list, if that would pay for boxes that go on advancing so far at each step. It then
/// overwrites `index`, whose cell size is as in gz_index_build.
graze_status gz_shortlist_renew(gz_shortlist *list, const graze_bounds *boxes, size_t count,
                                double advance, gz_index *index, double cell_size);

/// For a list that holds: appends the pairs whose boxes overlap.
graze_status gz_shortlist_sift(const gz_shortlist *list, const graze_bounds *boxes,
                               gz_item_pairs *pairs);

#endif
