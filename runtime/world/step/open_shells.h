// Noting each body that lies within a mesh too open to be called solid, when nobody has said
// whether it is. That is no contact, but no proof of none either.
#ifndef GZ_WORLD_STEP_OPEN_SHELLS_H
#define GZ_WORLD_STEP_OPEN_SHELLS_H

#include "world/step/candidates.h"

/// Lists in `fresh` those of the tested pairs that are new, and makes room for them in the history.
graze_status gz_find_doubts(gz_doubt_list *fresh, const gz_candidate_list *candidates,
                            graze_world *world, const gz_step *step);

void gz_commit_doubts(const gz_doubt_list *fresh, gz_history *history);

#endif
