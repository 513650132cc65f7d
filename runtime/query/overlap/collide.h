// The task tree: which triangles of two placed trees intersect.
#ifndef GZ_QUERY_OVERLAP_COLLIDE_H
#define GZ_QUERY_OVERLAP_COLLIDE_H

#include "query/traverse/context.h"

/// Two triangles that answered the last query. All zeros is none, and an outdated one is harmless.
typedef struct gz_hint {
  uint32_t slot_a, slot_b;
} gz_hint;

/// The one, two or four subtasks of a task. Each side is 2 * node, plus 1 if the node's sibling is
/// included.
typedef struct gz_fork {
  uint32_t a, b;
} gz_fork;

typedef enum gz_walk_kind {
  GZ_FULL_WALK, ///< or none yet
  GZ_SAME_TRIANGLES,
  GZ_ANY_HIT_DESCENT,
} gz_walk_kind;

/// Where two trees last met. Likewise all zeros is none, and an outdated one is harmless.
typedef struct gz_warm_start {
  gz_hint triangles;
  gz_fork fork;    ///< some levels above them
  uint16_t misses; ///< walks since those triangles last served; it may wrap
  // Enough to repeat the last walk, for a trace.
  uint8_t last_kind; ///< a gz_walk_kind
  gz_fork last_fork;
} gz_warm_start;

/// The start from which the last walk between two trees can be taken again.
graze_warm_start gz_start_of_last_walk(const gz_warm_start *warm);

/// Appends the intersecting triangle pairs to context->hits; for GRAZE_DETAIL_ANY just one, and
/// which one is not fixed.
graze_status gz_collide(gz_context *context, const gz_instance *a, const gz_instance *b,
                        graze_detail detail);

/// The same, with a large task tree split over `threads` contexts. The hits go to the first.
/// GRAZE_DETAIL_ANY tries `warm` first, and updates it.
__attribute__((nonnull)) graze_status gz_collide_parallel(gz_context *contexts, int threads,
                                                          const gz_instance *a,
                                                          const gz_instance *b, graze_detail detail,
                                                          gz_warm_start *warm);

#endif
