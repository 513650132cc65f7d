// For many boxes that all move a little: the pairs that overlap once each box is grown by a margin.
// Until the boxes have used that margin up, sifting this list takes the place of the grid.
#ifndef GZ_GRID_SHORTLIST_H
#define GZ_GRID_SHORTLIST_H

#include "grid/index.h"

/// All zeros is an empty one, which has lapsed.
typedef struct gz_shortlist {
  gz_item_pairs pairs; ///< sorted
  GZ_ARRAY(graze_bounds) grown;
  double margin;     ///< what is left of it; the list holds while this is positive
  unsigned holidays; ///< chances to let pass, after a list that came out too long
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
