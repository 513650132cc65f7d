// Building the index: boxes into levels, and each level's entries into buckets.
#include <float.h>
#include <string.h>

#include "grid/cells.h"

enum {
  /// A level with no more boxes than this gets no cells: testing its 66 pairs costs less.
  LIST_LIMIT = 12,
  /// A level's boxes differ in size by less than 2³. Narrower bands would mean more look-ups for
  /// each box, and wider ones would crowd small boxes into large cells.
  LEVEL_OCTAVES = 3,
  /// A box's magnitude is the exponent field of its size, a double. The two that no size has, those
  /// of zero and infinity, have meanings of their own.
  MAGNITUDES = 2048,
  FITS_GIVEN_CELL = 0,
  EMPTY = MAGNITUDES - 1,
  EXPONENT_SHIFT = DBL_MANT_DIG - 1,
  SIZE_SAMPLES = 64, ///< their mean is within about a tenth of the level's
};

/// Cells this many boxes wide give a box 1.25³ entries, or about two.
static const double ROOMY_CELL = 4;
/// The entries that an entry shares its bucket with. Past five vectors of them, entering the boxes
/// again in smaller cells costs less than comparing them, and those aim for one vector.
static const double MOST_OCCUPANCY = 40, TARGET_OCCUPANCY = 8;

// Far from the origin a box counts as larger, which keeps every cell's number under 2⁴⁴, and so its
// steps under the 2⁵¹ of GZ_STEP_ROUNDER. The last term keeps a point's steps per unit finite.
static inline double size_of(const graze_bounds *box) {
  graze_vec3 sides = gz_sub(box->max, box->min);
  double longest = gz_max(gz_max(sides.x, sides.y), sides.z);
  return gz_max(longest, 0x1p-42 * gz_max_norm(box->min) + 0x1p-1000);
}

static inline uint16_t magnitude_of(const graze_bounds *box, double cell_size) {
  double size = size_of(box);
  uint64_t bits;
  memcpy(&bits, &size, sizeof bits);
  return box->min.x > box->max.x ? EMPTY
         : size <= 2 * cell_size ? FITS_GIVEN_CELL
                                 : (uint16_t)(bits >> EXPONENT_SHIFT);
}

static int median_magnitude(const uint32_t *counts, size_t total) {
  int magnitude = 0;
  for (size_t below = counts[0]; 2 * below < total; below += counts[magnitude]) {
    magnitude++;
  }
  return magnitude;
}

/// Turns each magnitude's count into its first place among the members. The bands of magnitudes are
/// centred on the median, so that the commonest size is not split.
static graze_status plan_levels(gz_index *index, uint32_t *counts, size_t total) {
  // The multiple of LEVEL_OCTAVES keeps the sums below positive, and clear of band 0.
  int offset = LEVEL_OCTAVES * MAGNITUDES + 1 - median_magnitude(counts, total), last_band = -1;
  for (int magnitude = 0; index->members.count < total; magnitude++) {
    uint32_t count = counts[magnitude];
    if (count == 0) {
      continue;
    }
    int band = magnitude == FITS_GIVEN_CELL ? 0 : (magnitude + offset) / LEVEL_OCTAVES;
    if (band != last_band) {
      GZ_TRY(GZ_PUSH(&index->levels, (gz_level){.first_member = index->members.count}));
      last_band = band;
    }
    index->levels.items[index->levels.count - 1].member_count += count;
    counts[magnitude] = (uint32_t)index->members.count;
    index->members.count += count;
  }
  return GRAZE_OK;
}

/// Says whether the first level is that of the given cell size.
static graze_status sort_into_levels(gz_index *index, const graze_bounds *boxes,
                                     const uint32_t *items, size_t count, double cell_size,
                                     bool *has_given_level) {
  GZ_TRY(GZ_RESERVE(&index->magnitudes, count));
  uint16_t *magnitudes = index->magnitudes.items;
  uint32_t counts[MAGNITUDES] = {0};
  for (size_t i = 0; i < count; i++) {
    magnitudes[i] = magnitude_of(&boxes[items[i]], cell_size);
    counts[magnitudes[i]]++;
  }
  *has_given_level = counts[FITS_GIVEN_CELL] > 0;
  GZ_TRY(plan_levels(index, counts, count - counts[EMPTY]));
  for (size_t i = 0; i < count; i++) {
    if (magnitudes[i] != EMPTY) {
      index->members.items[counts[magnitudes[i]]++] = items[i];
    }
  }
  return GRAZE_OK;
}

static graze_status make_entries(gz_index *index, gz_level *level, const graze_bounds *boxes) {
  level->steps_per_unit = GZ_CELL_STEPS / level->cell_size;
  GZ_TRY(GZ_DISPATCH(gz_cells_enter)(index, level, boxes));
  level->entry_count = index->entries.count;
  return GRAZE_OK;
}

/// Leaves in each bucket where its entries end. `occupancy` is how many an entry's bucket has.
static graze_status count_buckets(gz_index *index, gz_level *level, double *occupancy) {
  size_t count = level->entry_count;
  // Two to four entries a bucket keep the table small, and still fit a vector.
  int bits = 63 - __builtin_clzll(count / 2);
  size_t bucket_count = (size_t)1 << bits;
  int shift = level->bucket_shift = 32 - bits;
  GZ_TRY(GZ_RESERVE(&index->buckets, level->first_bucket + bucket_count + 1));
  index->buckets.count = level->first_bucket + bucket_count + 1;
  uint32_t *buckets = index->buckets.items + level->first_bucket;
  memset(buckets, 0, (bucket_count + 1) * sizeof *buckets);
  for (size_t i = 0; i < count; i++) {
    buckets[index->entries.items[i].cell >> shift]++;
  }
  uint64_t squares = 0;
  uint32_t total = 0;
  for (size_t i = 0; i <= bucket_count; i++) {
    squares += (uint64_t)buckets[i] * buckets[i];
    total += buckets[i];
    buckets[i] = total;
  }
  *occupancy = (double)squares / (double)count;
  return GRAZE_OK;
}

static graze_status sort_entries(gz_index *index, gz_level *level) {
  size_t count = level->entry_count, length = gz_column_length(level);
  level->first_word = index->words.count;
  GZ_TRY(GZ_RESERVE(&index->order, length));
  GZ_TRY(GZ_RESERVE(&index->words, level->first_word + GZ_ENTRY_WORDS * length));
  index->words.count += GZ_ENTRY_WORDS * length;

  const gz_entry *entries = index->entries.items;
  uint32_t *buckets = index->buckets.items + level->first_bucket, *order = index->order.items;
  int shift = level->bucket_shift;
  for (size_t i = 0; i < count; i++) {
    order[--buckets[entries[i].cell >> shift]] = (uint32_t)i;
  }
  memset(order + count, 0, GZ_COLUMN_PADDING * sizeof *order);
  GZ_DISPATCH(gz_cells_arrange)(index, level);
  return GRAZE_OK;
}

/// The mean size of a sample of the level's boxes.
static double typical_size(const gz_index *index, const gz_level *level,
                           const graze_bounds *boxes) {
  size_t stride = level->member_count / SIZE_SAMPLES + 1, samples = 0;
  double sum = 0;
  for (size_t i = 0; i < level->member_count; i += stride, samples++) {
    sum += size_of(&boxes[index->members.items[level->first_member + i]]);
  }
  return sum / (double)samples;
}

// A box may be at most two cells long, or its high ends would not fit their fields.
static graze_status fill_level(gz_index *index, gz_level *level, const graze_bounds *boxes,
                               double given_size) {
  double least = given_size;
  level->cell_size = given_size;
  if (given_size == 0) {
    // Members are in order of magnitude, so none is twice the size of the last.
    uint32_t last = index->members.items[level->first_member + level->member_count - 1];
    double typical = typical_size(index, level, boxes);
    least = gz_max(typical, size_of(&boxes[last]));
    level->cell_size = gz_max(least, ROOMY_CELL * typical);
  }
  level->first_bucket = index->buckets.count;
  for (;;) {
    double occupancy;
    GZ_TRY(make_entries(index, level, boxes));
    GZ_TRY(count_buckets(index, level, &occupancy));
    if (occupancy <= MOST_OCCUPANCY || level->cell_size == least) {
      return sort_entries(index, level);
    }
    level->cell_size = gz_max(least, level->cell_size / sqrt(occupancy / TARGET_OCCUPANCY));
  }
}

static graze_status list_few(gz_index *index, const graze_bounds *boxes, const uint32_t *items,
                             size_t count) {
  for (size_t i = 0; i < count; i++) {
    uint32_t item = items[i];
    if (boxes[item].min.x <= boxes[item].max.x) {
      index->members.items[index->members.count++] = item;
    }
  }
  return GZ_PUSH(&index->levels, (gz_level){.member_count = index->members.count});
}

graze_status gz_index_build_listed(gz_index *index, const graze_bounds *boxes,
                                   const uint32_t *items, size_t count, double cell_size) {
  index->levels.count = index->members.count = index->buckets.count = index->words.count = 0;
  GZ_TRY(GZ_RESERVE(&index->members, count + GZ_COLUMN_PADDING));
  if (count <= LIST_LIMIT) {
    return list_few(index, boxes, items, count);
  }
  bool has_given_level;
  GZ_TRY(sort_into_levels(index, boxes, items, count, cell_size, &has_given_level));
  // The last vector of members reads on into these, which name a box that exists.
  memset(index->members.items + index->members.count, 0, GZ_COLUMN_PADDING * sizeof(uint32_t));
  for (size_t i = 0; i < index->levels.count; i++) {
    gz_level *level = &index->levels.items[i];
    if (level->member_count > LIST_LIMIT) {
      GZ_TRY(fill_level(index, level, boxes, i == 0 && has_given_level ? cell_size : 0));
    }
  }
  return GRAZE_OK;
}

// `order` is not needed until the members have been sorted into levels.
graze_status gz_index_build(gz_index *index, const graze_bounds *boxes, size_t count,
                            double cell_size) {
  GZ_TRY(GZ_RESERVE(&index->order, count));
  for (uint32_t item = 0; item < count; item++) {
    index->order.items[item] = item;
  }
  return gz_index_build_listed(index, boxes, index->order.items, count, cell_size);
}

double gz_index_cell_size(const gz_index *index, const graze_bounds *boxes) {
  for (size_t i = 0; i < index->levels.count; i++) {
    if (index->levels.items[i].cell_size > 0) {
      return index->levels.items[i].cell_size;
    }
  }
  double least = INFINITY;
  for (size_t i = 0; i < index->members.count; i++) {
    least = gz_min(least, size_of(&boxes[index->members.items[i]]));
  }
  return least < INFINITY ? ROOMY_CELL * least : 0;
}

void gz_index_free(gz_index *index) {
  gz_free(index->levels.items);
  gz_free(index->members.items);
  gz_free(index->buckets.items);
  gz_free(index->words.items);
  gz_free(index->magnitudes.items);
  gz_free(index->entries.items);
  gz_free(index->order.items);
}
