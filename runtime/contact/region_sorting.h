// Sorts the crossings of two bodies, or of one with itself, by the regions that meet in them.
#ifndef GZ_CONTACT_REGION_SORTING_H
#define GZ_CONTACT_REGION_SORTING_H

#include "contact/burial.h"

typedef struct gz_crossings {
  const gz_contact_side *sides; ///< of both
  graze_region_map maps[2];     ///< with regions; the vertices are needed only to measure
  bool self;
  const graze_triangle_pair *pairs; ///< sorted
  const graze_segment *segments;    ///< or NULL, unless they are measured
  size_t count;
  const gz_burial_goal *goal; ///< or NULL
} gz_crossings;

/// All zeros is a new one.
typedef struct gz_region_sorter {
  gz_region_pairs found; ///< each pair once, by `a` and then `b`
  bool has_sheets;       ///< once they are measured
  gz_placed_surface surfaces[2];
  gz_burial_memory burial;
} gz_region_sorter;

void gz_region_sorter_free(gz_region_sorter *sorter);

graze_status gz_sort_by_regions(gz_region_sorter *sorter, const gz_crossings *crossings,
                                bool measure);

/// Two rigid solids have a true depth, which is that of their deepest pair and bounds the others.
void gz_fit_to_true_depth(gz_region_pairs *found, double depth);

/// The depth of two rigid instances, but 0 for what an allowance of 0 forgives.
graze_status gz_true_depth(gz_context *context, const gz_instance *a, const gz_instance *b,
                           double *depth);

static inline graze_region_pair gz_reversed_regions(graze_region_pair pair) {
  return (graze_region_pair){pair.b,     pair.a,     pair.length, pair.measured, !pair.a_enters,
                             pair.depth, pair.point, pair.bounds, pair.crosses};
}

#endif
