// The steps to come are taken as one long step, with links of their own, and get the proofs that
// any step would. Each success doubles the length, and each failure the wait for the next attempt.
#include "world/step/lookahead.h"

#include "motion/motion.h"
#include "query/intervals/deeper.h"
#include "query/round/round.h"

enum {
  FIRST_STEPS = 8,
  MOST_STEPS = 64,
  /// Of a body and those above it, which every step that relies on the proof must go through.
  MOST_LINKS = 24,
};

/// One body's path through the long step, within the frame that both bodies share.
typedef struct long_path {
  gz_link links[MOST_LINKS];
  bool known; ///< all its motions have bounds, and none jumps
} long_path;

static int depth_of(const gz_bodies *bodies, const gz_body *body) {
  int depth = 0;
  for (; body && depth <= MOST_LINKS; body = gz_parent_of(bodies, body)) {
    depth++;
  }
  return depth;
}

/// Clears `known` if the body's motion can't be followed ahead of time.
static graze_status extend_link(const gz_body *body, const gz_step *step, int steps, gz_link *link,
                                bool *known) {
  const gz_frame *frame = body->frame;
  *link = (gz_link){.from = body->pose,
                    .to = body->pose,
                    .motion_start = frame->link.motion_start,
                    .from_time = (double)(step->index - frame->motion_step) / step->rate,
                    .to_time = (double)(step->index + steps - frame->motion_step) / step->rate};
  if (!frame->motion || link->from_time >= frame->motion->duration) {
    return GRAZE_OK;
  }
  double jump = 0;
  if (!(body->flags & GZ_UNBOUNDED)) {
    link->motion = frame->motion;
    GZ_TRY(graze_motion_evaluate(link->motion, link->motion_start, link->to_time, &link->to));
    GZ_TRY(gz_link_next_jump(link, 0, &jump));
  }
  *known &= jump > 1;
  return GRAZE_OK;
}

/// Gives `instance` the path of a body, up to the first that carries `other` too.
static graze_status extend_path(const gz_pair_test *test, const gz_bodies *bodies, int side,
                                int steps, long_path *path, gz_instance *instance) {
  const gz_body *body = side ? test->b : test->a, *other = side ? test->a : test->b;
  graze_pose end = graze_pose_identity();
  uint32_t count = 0;
  bool moves = false;
  path->known = true;
  for (; body && path->known && !gz_is_at_or_below(bodies, other, body);
       body = gz_parent_of(bodies, body)) {
    assert(count < MOST_LINKS);
    gz_link *link = &path->links[count++];
    GZ_TRY(extend_link(body, test->step, steps, link, &path->known));
    end = count == 1 ? link->to : graze_pose_compose(link->to, end);
    moves |= link->motion != NULL;
  }
  for (uint32_t i = 0; i < count; i++) {
    path->links[i].depth = count - 1 - i;
    path->links[i].parent = i + 1 < count ? &path->links[i + 1] : NULL;
  }
  *instance = test->instances[side];
  instance->link = moves ? path->links : NULL;
  gz_set_transform(&instance->transform, &end);
  return GRAZE_OK;
}

/// Triangles that are likely to meet at the end of this step.
static gz_touch likely_witnesses(const gz_pair_test *test, const graze_contact *contact) {
  assert(!contact->sorted);
  return test->step->detail == GRAZE_DETAIL_ALL
             ? (gz_touch){.pairs = &contact->hits[0].key, .count = contact->count}
             : (gz_touch){.pairs = &test->result->memory.witness, .count = 1};
}

/// An allowed contact is likely to be flush, and then has no point deep within both bodies.
static graze_status prove_allowed(const gz_pair_test *test, const gz_swept_pair *pair,
                                  gz_lookahead *ahead, bool *lasts) {
  gz_depth_goal goal = {test->rule.allowed_depth, {0, 1}, .witness = test->result->memory.witness};
  gz_witness_goal throughout = {.interval = goal.interval};
  // A step must note a gap within the tolerance, and a body within another's open shell.
  gz_swept_pair strict = *pair;
  strict.tolerance = pair->rounding / 32; // which every sweep takes for a touch
  bool may_rest = !gz_either_is_round(pair->a, pair->b) && test->rule.clearance == 0 &&
                  !((test->a->flags | test->b->flags) & GZ_MAYBE_SOLID);
  GZ_TRY(gz_find_witness(may_rest ? &strict : pair, &throughout, NULL, 0, &goal.witness, lasts));
  bool flush = goal.allowed == INFINITY;
  GZ_TRY(*lasts && !flush ? gz_plane_bounds_depth(pair, &goal, true, &flush) : GRAZE_OK);
  ahead->rests = *lasts && flush && may_rest;
  ahead->shallow = *lasts && flush;
  return *lasts && !flush ? gz_plane_bounds_depth(pair, &goal, false, &ahead->shallow) : GRAZE_OK;
}

static graze_status attempt(const gz_pair_test *test, const gz_bodies *bodies,
                            const gz_pair_interval *contact, int steps, gz_lookahead *ahead) {
  long_path paths[2];
  gz_instance instances[2];
  for (int side = 0; side < 2; side++) {
    GZ_TRY(extend_path(test, bodies, side, steps, &paths[side], &instances[side]));
    if (!paths[side].known) {
      return GRAZE_OK;
    }
  }
  gz_swept_pair pair = gz_swept_pair_for(test);
  pair.a = &instances[0];
  pair.b = &instances[1];
  double share = 0;
  if (contact->kind == GZ_ALLOWED) {
    bool lasts;
    GZ_TRY(prove_allowed(test, &pair, ahead, &lasts));
    share = lasts;
  } else {
    gz_touch start = likely_witnesses(test, contact->contact);
    GZ_TRY(start.count > 0 ? gz_share_that_lasts(&pair, &start, &share) : GRAZE_OK);
  }
  ahead->steps = (uint8_t)(gz_min(share, 1) * steps);
  return GRAZE_OK;
}

static bool may_look_ahead(const gz_pair_test *test, const gz_bodies *bodies) {
  uint32_t flags = test->a->flags | test->b->flags;
  return flags & GZ_CARRIED && !(flags & (GZ_DEFORMS | GZ_SAMPLED | GZ_DISTURBED)) &&
         test->a != test->b && !test->rule.zone && !test->rule.changes && !test->track &&
         !test->result->memory.lingering && depth_of(bodies, test->a) <= MOST_LINKS &&
         depth_of(bodies, test->b) <= MOST_LINKS;
}

graze_status gz_look_ahead(const gz_pair_test *test, const gz_bodies *bodies) {
  const gz_pair_interval *contact = gz_open_contact(test->result);
  gz_lookahead *ahead = &test->result->memory.ahead, last = *ahead;
  int64_t step = test->step->index;
  bool failed = last.steps == 0 && last.length > 0;
  if (!contact || (test->foreseen && step < last.from + last.steps) ||
      (failed && step < last.from + last.length) || !may_look_ahead(test, bodies)) {
    return GRAZE_OK;
  }
  int steps = test->foreseen ? last.length : FIRST_STEPS;
  *ahead = (gz_lookahead){.from = step};
  graze_status status = attempt(test, bodies, contact, steps, ahead);
  if (status == GRAZE_OK && ahead->steps == 0 && contact->kind == GZ_ALLOWED) {
    status = attempt(test, bodies, contact, steps / 4, ahead);
  }
  if (status == GRAZE_ERROR_MEMORY || status == GRAZE_ERROR_INTERRUPTED) {
    return status;
  }
  // What else a motion has in store is for its own step to report.
  *ahead = status == GRAZE_OK ? *ahead : (gz_lookahead){.from = step};
  // A reported contact is listed at each step anyway, so it has less to gain.
  int first_wait = contact->kind == GZ_ALLOWED ? 1 : FIRST_STEPS;
  int length = ahead->steps > 0 ? 2 * ahead->steps : failed ? 2 * last.length : first_wait;
  length = ahead->steps > 0 && length < FIRST_STEPS ? FIRST_STEPS : length;
  ahead->length = (uint8_t)(length < MOST_STEPS ? length : MOST_STEPS);
  return GRAZE_OK;
}
