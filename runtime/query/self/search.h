// The search for suspects: the pairs of one tree's triangles that may come within a distance of
// each other, beyond what they share. Only what has changed since the last search is searched.
#ifndef GZ_QUERY_SELF_SEARCH_H
#define GZ_QUERY_SELF_SEARCH_H

#include "query/ccd/face_filter.h"

typedef struct gz_self_search {
  gz_context *context;
  const gz_instance *instance;
  gz_interval interval; ///< forward
  double distance;
  const gz_face_filter *filter; ///< or NULL. Pairs that it does not take may be left out
  /// Gets each suspect once, with a < b, in no fixed order. It may set `stopped`.
  graze_status (*visit)(struct gz_self_search *search, uint32_t a, uint32_t b);
  /// Work is counted in pairs of groups. Past the budget, the search stops.
  size_t work, budget;
  bool stopped;
} gz_self_search;

/// Safe from any number of threads.
graze_status gz_self_search_run(gz_self_search *search);

#endif
