// Proving once what many steps would each have to: that a contact lasts, and stays shallow. It
// changes no answer, and holds until a body that it rests on is edited or given another motion.
#ifndef GZ_WORLD_STEP_LOOKAHEAD_H
#define GZ_WORLD_STEP_LOOKAHEAD_H

#include "world/step/pair_test.h"

/// After a pair's test: renews the look-ahead in its result's memory, if that is due.
graze_status gz_look_ahead(const gz_pair_test *test, const gz_bodies *bodies);

/// Whether the body and all above it still follow the paths that they had at the end of a step.
static inline bool gz_keeps_plan(const gz_bodies *bodies, const gz_body *body, int64_t step) {
  for (; body; body = gz_parent_of(bodies, body)) {
    if (body->flags & GZ_STOPPED || body->frame->replanned_at >= step) {
      return false;
    }
  }
  return true;
}

static inline bool gz_lookahead_holds(const gz_lookahead *ahead, const gz_bodies *bodies,
                                      const gz_body *a, const gz_body *b, const gz_step *step) {
  return step->swept && ahead->steps > 0 && step->index <= ahead->from + ahead->steps &&
         gz_keeps_plan(bodies, a, ahead->from) && gz_keeps_plan(bodies, b, ahead->from);
}

/// Whether the pair needs no test. The last step of a look-ahead has one, so as to make the next.
static inline bool gz_rests(const gz_lookahead *ahead, const gz_bodies *bodies, const gz_body *a,
                            const gz_body *b, const gz_step *step) {
  return ahead->rests && step->index < ahead->from + ahead->steps &&
         gz_lookahead_holds(ahead, bodies, a, b, step);
}

#endif
