// The last stage of a step: its events become the world's, and each pair's last intervals become
// the state that the next step starts from.
#ifndef GZ_WORLD_STEP_COMMIT_H
#define GZ_WORLD_STEP_COMMIT_H

#include "world/step/broad_phase.h"
#include "world/step/candidates.h"

typedef struct gz_pending {
  gz_event_list events, allowed_events;
  gz_approach_list newly_near; ///< the closest approaches of the pairs that had none
} gz_pending;

/// Lists the events, and makes room for the commit. It changes nothing that a caller sees.
graze_status gz_prepare_commit(gz_pending *pending, const gz_candidate_list *candidates,
                               graze_world *world, const gz_step *step);

void gz_commit(gz_pending *pending, gz_candidate_list *candidates, graze_world *world);

/// After a step that is kept: leaves no body changed, and frees what removed ones still held.
void gz_start_round(graze_world *world, gz_broad *broad);

#endif
