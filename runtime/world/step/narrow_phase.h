// The narrow phase: sharing the candidates' pair tests among the threads.
#ifndef GZ_WORLD_STEP_NARROW_PHASE_H
#define GZ_WORLD_STEP_NARROW_PHASE_H

#include "world/step/candidates.h"

typedef struct gz_narrow {
  gz_worker *workers;
  int count;
} gz_narrow;

graze_status gz_narrow_init(gz_narrow *narrow, gz_context *contexts, int threads,
                            gz_contact_pool *pool);
void gz_narrow_free(gz_narrow *narrow);

/// Fills in the result of each candidate that is to be tested.
graze_status gz_test_candidates(gz_narrow *narrow, gz_candidate_list *candidates,
                                const graze_world *world, const gz_step *step);

/// Drops the intervals, and recycles the contacts that nothing has taken from them.
void gz_narrow_finish(gz_narrow *narrow, gz_contact_pool *pool);

#endif
