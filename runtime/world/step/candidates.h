// Candidates: the pairs that a step must look at, in spawn order.
#ifndef GZ_WORLD_STEP_CANDIDATES_H
#define GZ_WORLD_STEP_CANDIDATES_H

#include "world/step/pair_test.h"
#include "world/world.h"

typedef enum gz_candidate_kind {
  GZ_UNCHANGED, ///< it is in contact as it was, and is listed for its stay event
  GZ_SEPARATED, ///< it is remembered, but its boxes, a rule or a removal now keep it apart
  GZ_TO_TEST,
  GZ_TESTED,
  GZ_UNDECIDED, ///< its test needs the step cut into pieces
} gz_candidate_kind;

typedef struct gz_candidate {
  gz_body *a, *b; ///< a was spawned first; equal for self-collision
  gz_pair *pair;  ///< what the last step remembered of them, or NULL
  gz_pair_rule rule;
  gz_candidate_kind kind;
  gz_pair_result result;
  struct gz_region_track *track; ///< if its regions are followed, or were
} gz_candidate;

typedef struct gz_candidate_list {
  gz_item_pairs keys; ///< of ranks; the broad phase gives the first of them
  GZ_ARRAY(gz_candidate) all;
  gz_item_pairs unbuilt; ///< the addresses of the trees that they lack
  GZ_ARRAY(gz_nearness) nearnesses;
} gz_candidate_list;

void gz_candidates_free(gz_candidate_list *candidates);

/// Adds the remembered pairs to the keys, and applies the rules. A pair that is left out has not
/// changed since the last step.
graze_status gz_list_candidates(gz_candidate_list *candidates, graze_world *world,
                                const gz_step *step);

graze_status gz_build_trees(gz_candidate_list *candidates, int threads);

static inline const gz_pair_state *gz_state_before(const gz_candidate *candidate) {
  static const gz_pair_state apart;
  return candidate->pair ? &candidate->pair->state : &apart;
}

/// For the whole step. It is set field by field: clearing its instances first would show in a
/// swarm.
static inline void gz_set_pair_test(gz_pair_test *test, const graze_world *world,
                                    const gz_step *step, gz_candidate *candidate,
                                    gz_worker *worker) {
  test->step = step;
  test->rules = &world->rules;
  test->a = candidate->a;
  test->b = candidate->b;
  test->piece = (gz_interval){0, 1};
  test->sag = 0;
  for (int side = 0; side < 2; side++) {
    const gz_body *body = side ? test->b : test->a;
    test->ids[side] = gz_id_of(&world->bodies, body);
    gz_set_instance(&test->instances[side], body);
    test->sag += body->flags & GZ_CURVED ? body->record->deforming->sag.distance : 0;
  }
  test->rule = candidate->rule;
  test->before = gz_state_before(candidate);
  test->foreseen = false;
  test->worker = worker;
  test->track = candidate->track;
  test->result = &candidate->result;
}

/// Names the two bodies in the message of a limit.
static inline graze_status gz_blame_pair(const gz_candidate *candidate, graze_status status) {
  return status == GRAZE_ERROR_LIMIT
             ? graze_fail(status, "'%s' and '%s': %s", candidate->a->record->name,
                          candidate->b->record->name, graze_last_error())
             : status;
}

#endif
