// Pairs that a curved deformation leaves undecided. The step is cut into pieces, in each of which
// vertices go straight, and a piece is cut further only for the pairs that are still undecided.
#ifndef GZ_WORLD_STEP_PIECES_H
#define GZ_WORLD_STEP_PIECES_H

#include "world/step/candidates.h"

typedef struct gz_body_piece {
  gz_body *body;
  gz_sag sag;
} gz_body_piece;

/// The first two are stacks, with a run for each piece that is under way.
typedef struct gz_pieces {
  GZ_ARRAY(uint32_t) undecided; ///< places among the candidates
  GZ_ARRAY(gz_body_piece) bodies;
  GZ_ARRAY(gz_link) links; ///< of one pair, for one piece
} gz_pieces;

void gz_pieces_free(gz_pieces *pieces);

/// Tests the candidates that need pieces, on the calling thread, since deformers run only there.
graze_status gz_test_in_pieces(gz_pieces *pieces, gz_worker *worker, gz_candidate_list *candidates,
                               graze_world *world, const gz_step *step);

#endif
