// The regions of a world's bodies, under its rules.
#ifndef GZ_WORLD_REGIONS_H
#define GZ_WORLD_REGIONS_H

#include "world/world.h"

/// Gives a body that has no regions those of its shells.
graze_status gz_ensure_regions(const gz_body *body);

static inline bool gz_has_named_regions(const gz_body *body) {
  return body->record->regions && body->record->regions->serial;
}

/// Two bodies that have their regions, under the rules of one moment.
typedef struct gz_ruled_pair {
  const gz_rules *rules; ///< NULL allows nothing
  const gz_body *bodies[2];
  double step;
  double least; ///< a depth that is added to every allowance, or GZ_NOT_ALLOWED
} gz_ruled_pair;

/// The query reads `ruled`, and is of the whole step.
graze_status gz_query_regions(const gz_ruled_pair *ruled, const gz_swept_pair *pair,
                              gz_region_query *query);

/// The first fraction at which some pair of regions is reported, or infinity. The bodies must be in
/// contact throughout the interval.
graze_status gz_find_reported_regions(const gz_ruled_pair *ruled, const gz_swept_pair *pair,
                                      gz_interval interval, double *fraction);

#endif
