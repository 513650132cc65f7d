#include "grid/index.h"

enum {
  FEWEST_BOXES = 32,      ///< for fewer, the grid is cheap anyway
  FEWEST_STEPS = 4,       ///< that a list must last, to repay its making
  MOST_STEPS = 32,        ///< that a margin is sized for; a wider one only lists more pairs
  MOST_PAIRS_PER_BOX = 4, ///< past this, sifting the list costs more than the grid
  BACKOFF_STEPS = 64, ///< without a list after one that was too long, which makes the loss small
  SAMPLES = 16,       ///< boxes whose sizes stand for all
  FETCHED_PAIRS = 24, ///< how far ahead their boxes are prefetched, to cover a cache miss
};

/// As a share of a box's size. It lists about three times the pairs that overlap.
static const double WIDEST_MARGIN = 0.25;

void gz_shortlist_free(gz_shortlist *list) {
  gz_item_pairs_free(&list->pairs);
  gz_free(list->grown.items);
}

// The factors cover the rounding of `advance`, and of the difference.
void gz_shortlist_spend(gz_shortlist *list, double advance) {
  list->margin = gz_max(list->margin * (1 - 0x1p-50) - advance * (1 + 0x1p-50), 0);
}

/// Each sample is the first box that is not empty in its run: frames and parts often alternate.
static double small_size(const graze_bounds *boxes, size_t count) {
  double least = INFINITY;
  for (size_t i = 0, run = count / SAMPLES + 1; i < count; i++) {
    if (boxes[i].min.x <= boxes[i].max.x) {
      least = gz_min(least, gz_max_norm(gz_sub(boxes[i].max, boxes[i].min)));
      i += run - 1 - i % run;
    }
  }
  return least;
}

// Rounding never reverses an order, so a face that stays within the margin stays in its grown box.
static graze_status list_grown_pairs(gz_shortlist *list, const graze_bounds *boxes, size_t count,
                                     double margin, gz_index *index, double cell_size) {
  GZ_TRY(GZ_RESERVE(&list->grown, count));
  for (size_t i = 0; i < count; i++) {
    list->grown.items[i] = gz_bounds_grow(boxes[i], margin);
  }
  list->pairs.keys.count = 0;
  GZ_TRY(gz_index_build(index, list->grown.items, count, cell_size));
  GZ_TRY(gz_index_pairs(index, list->grown.items, &list->pairs));
  return gz_item_pairs_sort(&list->pairs);
}

graze_status gz_shortlist_renew(gz_shortlist *list, const graze_bounds *boxes, size_t count,
                                double advance, gz_index *index, double cell_size) {
  list->margin = 0;
  if (list->backoff > 0) {
    list->backoff--;
    return GRAZE_OK;
  }
  double margin = gz_min(WIDEST_MARGIN * small_size(boxes, count), MOST_STEPS * advance);
  if (count < FEWEST_BOXES || !(margin > FEWEST_STEPS * advance)) {
    return GRAZE_OK;
  }
  graze_status status = list_grown_pairs(list, boxes, count, margin, index, cell_size);
  if (status == GRAZE_ERROR_LIMIT || list->pairs.keys.count > MOST_PAIRS_PER_BOX * count) {
    list->backoff = BACKOFF_STEPS;
  }
  list->margin = status == GRAZE_OK ? margin : 0;
  return status == GRAZE_ERROR_LIMIT ? GRAZE_OK : status;
}

// Whether a pair overlaps is a toss-up, so nothing here branches on it.
graze_status gz_shortlist_sift(const gz_shortlist *list, const graze_bounds *boxes,
                               gz_item_pairs *pairs) {
  const uint64_t *listed = list->pairs.keys.items;
  size_t count = list->pairs.keys.count, kept = pairs->keys.count;
  GZ_TRY(GZ_RESERVE(&pairs->keys, kept + count));
  for (size_t i = 0; i < count; i++) {
    uint64_t later = listed[i + FETCHED_PAIRS < count ? i + FETCHED_PAIRS : i];
    gz_fetch(&boxes[(uint32_t)later], sizeof *boxes);
    const graze_bounds *a = &boxes[listed[i] >> 32], *b = &boxes[(uint32_t)listed[i]];
    graze_vec3 gaps = gz_vec_max(gz_sub(a->min, b->max), gz_sub(b->min, a->max));
    pairs->keys.items[kept] = listed[i];
    kept += gz_max(gz_max(gaps.x, gaps.y), gaps.z) <= 0;
  }
  pairs->keys.count = kept;
  return GRAZE_OK;
}
