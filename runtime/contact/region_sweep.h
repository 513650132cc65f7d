// Sweeps that heed only some pairs of regions.
#ifndef GZ_CONTACT_REGION_SWEEP_H
#define GZ_CONTACT_REGION_SWEEP_H

#include "contact/region_query.h"

typedef struct gz_region_filter {
  bool (*takes)(const void *data, uint64_t key); ///< NULL takes all
  const void *data;
} gz_region_filter;

/// The first touch on the way through an interval, which may run backward, or infinity; and the
/// pairs that touch then, sorted.
graze_status gz_sweep_regions(gz_region_query *query, gz_region_filter filter, gz_interval interval,
                              gz_region_overlap_list *found, double *fraction);

/// The pairs that are within the tolerance at a fraction, sorted.
graze_status gz_find_near_regions(gz_region_query *query, gz_region_filter filter, double fraction,
                                  gz_region_overlap_list *found);

#endif
