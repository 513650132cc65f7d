// A context's memory for round shapes.
#ifndef GZ_QUERY_ROUND_MEMORY_H
#define GZ_QUERY_ROUND_MEMORY_H

#include "query/ccd/relative_motion.h"

typedef struct gz_round_memory {
  gz_relative_motion across;   ///< of one body in the other's frame
  gz_relative_motion below[2]; ///< of each in the frame that carries both
  gz_instance carrier;         ///< that frame
  GZ_ARRAY(gz_interval) intervals;
  gz_key_list hits, groups, candidates, spare;
} gz_round_memory;

static inline graze_status gz_reserve_round_memory(gz_context *context) {
  if (!context->round) {
    context->round = gz_alloc_zeroed(1, sizeof *context->round);
  }
  return context->round ? GRAZE_OK : gz_out_of_memory();
}

/// Begins `below` for two bodies.
graze_status gz_begin_below(gz_round_memory *memory, const gz_instance *a, const gz_instance *b);

#endif
