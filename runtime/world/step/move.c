#include "world/step/move.h"

#include <stdlib.h>

#include "motion/track.h"
#include "world/reading.h"

enum {
  /// The bodies that go through each stage of moving together.
  BATCH = 16
};

static int compare_ranks(const void *a, const void *b) {
  uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
  return (first > second) - (first < second);
}

/// Drops the bodies that no longer belong, and sorts the rest as their ranks.
static void list_animated(gz_bodies *bodies) {
  uint32_t *items = bodies->animated.items;
  size_t kept = 0;
  bool is_sorted = true;
  for (size_t i = 0; i < bodies->animated.count; i++) {
    const gz_body *body = gz_body_at(bodies, items[i]);
    if (body->flags & GZ_ALIVE && body->flags & (GZ_HAS_MOTION | GZ_DEFORMS)) {
      is_sorted &= kept == 0 || items[kept - 1] < body->rank;
      items[kept++] = body->rank;
    } else {
      body->record->is_listed = false;
    }
  }
  if (!is_sorted) {
    qsort(items, kept, sizeof *items, compare_ranks);
  }
  for (size_t i = 0; i < kept; i++) {
    items[i] = bodies->ranks.items[items[i]];
  }
  bodies->animated.count = kept;
  bodies->animated_outdated = false;
}

/// Whether a link leaves its first pose, if only to come back to it.
static bool link_moves(const gz_link *link) {
  if (!gz_pose_equal(link->from, link->to)) {
    return true;
  }
  if (!link->motion) {
    return false;
  }
  const graze_motion_def *def = &link->motion->def;
  if (def->next_corner && def->next_corner(def->state, link->from_time) < link->to_time) {
    return true;
  }
  graze_movement movement;
  def->bound(def->state, &link->motion_start, link->from_time, link->to_time, &movement);
  return gz_max_norm(movement.speed) > 0 || movement.turn_rate > 0;
}

/// How closely to follow a motion, for the sake of all that the body carries. The reach is 0 if
/// none of that has a mesh.
static gz_track_accuracy accuracy_for(const gz_bodies *bodies, const gz_body *top,
                                      const gz_step *step) {
  double size = INFINITY, reach = 0;
  for (const gz_body *each = top; each; each = gz_next_below(bodies, top, each, false)) {
    if (each->shape) {
      double arm = gz_bounds_reach(gz_local_bounds(each));
      for (const gz_body *below = each; below != top; below = gz_parent_of(bodies, below)) {
        arm += gz_sum_norm(below->pose.position);
      }
      size = gz_min(size, each->shape->size);
      reach = gz_max(reach, arm + GZ_LEAST_LENGTH);
    }
  }
  return (gz_track_accuracy){gz_path_tolerance(bodies, size, step), reach};
}

static graze_status sample_motion(const gz_bodies *bodies, gz_body *body, const gz_step *step) {
  gz_frame *frame = body->frame;
  gz_track_accuracy accuracy = accuracy_for(bodies, body, step);
  frame->link.motion = NULL;
  body->flags |= GZ_SAMPLED;
  return accuracy.reach > 0 ? gz_track_fit(&body->record->track, &frame->link, frame->motion,
                                           accuracy, &bodies->reading->time)
                            : GRAZE_OK;
}

static graze_status note_movement(gz_body *body) {
  gz_frame *frame = body->frame;
  if (!link_moves(&frame->link)) {
    return GRAZE_OK;
  }
  frame->own_travel = gz_link_travel(&frame->link);
  double jump = INFINITY;
  GZ_TRY(frame->own_travel.shift == INFINITY ? gz_link_next_jump(&frame->link, 0, &jump)
                                             : GRAZE_OK);
  body->flags |= GZ_MOVING | (jump <= 1 ? GZ_PATH_JUMPS : 0);
  return GRAZE_OK;
}

static void set_times(gz_frame *frame, const gz_step *step) {
  frame->link.from_time = (double)(step->index - 1 - frame->motion_step) / step->rate;
  frame->link.to_time = (double)(step->index - frame->motion_step) / step->rate;
}

static graze_status evaluate_at(const gz_bodies *bodies, const gz_link *link, double time,
                                graze_pose *pose) {
  if (bodies->reading) {
    bodies->reading->time = time;
  }
  return graze_motion_evaluate(link->motion, link->motion_start, time, pose);
}

/// Fills in the link, and leaves the pose.
static graze_status evaluate_motion(const gz_bodies *bodies, gz_body *body, const gz_step *step) {
  gz_frame *frame = body->frame;
  const graze_motion *motion = frame->motion;
  gz_link *link = &frame->link;
  bool jumps = body->flags & GZ_MOTION_JUMPS, animated = body->flags & GZ_ANIMATED;
  if (body->flags & GZ_OFF_PATH) {
    body->record->pose_before_step = body->pose;
  }
  set_times(frame, step);
  if (link->from_time >= motion->duration && !jumps) {
    return GRAZE_OK;
  }
  link->motion = motion;
  link->from = animated ? body->record->pose_edit.from : body->pose;
  if (step->swept && jumps && !animated) {
    GZ_TRY(evaluate_at(bodies, link, link->from_time, &link->from));
  }
  GZ_TRY(evaluate_at(bodies, link, link->to_time, &link->to));
  body->flags |= gz_pose_equal(link->to, body->pose) ? 0 : GZ_POSED;
  if (!step->swept) {
    return GRAZE_OK;
  }
  GZ_TRY(animated || !motion->def.bound ? sample_motion(bodies, body, step) : GRAZE_OK);
  return note_movement(body);
}

/// The same for a formula that goes on from the last step, without a look at the motion. False if
/// it must be left to evaluate_motion.
static bool follow_formula(gz_body *body, const gz_step *step) {
  gz_frame *frame = body->frame;
  gz_link *link = &frame->link;
  if (frame->formula.kind == GZ_NO_FORMULA || body->flags & GZ_OFF_PATH) {
    return false;
  }
  set_times(frame, step);
  link->motion = frame->motion;
  link->from = body->pose;
  gz_formula_pose(&frame->formula, &link->motion_start, link->to_time, &link->to);
  if (!gz_pose_is_normal(&link->to) || gz_pose_equal(link->to, body->pose)) {
    return false;
  }
  body->flags |= GZ_POSED | (step->swept ? GZ_MOVING : 0);
  if (step->swept) {
    frame->own_travel = gz_formula_travel(&frame->formula, link);
  }
  return true;
}

/// For a body with no motion, whose pose is set from step to step.
static graze_status link_animation(gz_body *body) {
  gz_body_record *record = body->record;
  gz_link *link = &body->frame->link;
  const gz_pose_edit *edit = &record->pose_edit;
  record->pose_before_step = body->pose;
  *link = (gz_link){.from = edit->from, .to = body->pose, .to_time = 1};
  GZ_TRY(gz_winds(edit->turn)
             ? gz_track_wind(&record->track, link, edit->turn.axis, edit->turn.degrees)
             : GRAZE_OK);
  return note_movement(body);
}

/// Whether working out its link looks at other bodies, which must all be as the last step left
/// them.
static bool reads_the_world(const gz_body *body) {
  return body->flags & GZ_HAS_MOTION && body->flags & (GZ_UNBOUNDED | GZ_ANIMATED);
}

/// How far a step's pass over the bodies has come.
typedef struct progress {
  /// The greatest rank of a body that is carried. Until the pass is there, some family is only
  /// partly moved.
  uint32_t horizon;
  size_t carried; ///< the bodies that it has made GZ_CARRIED
} progress;

static void apply_link(gz_bodies *bodies, gz_body *body, progress *pass) {
  if (body->flags & GZ_POSED) {
    body->pose = body->frame->link.to;
  }
  if ((body->flags & (GZ_POSED | GZ_MOVING)) == GZ_POSED) {
    body->flags |= GZ_EDITED;
    gz_mark_moved(bodies, body);
    pass->horizon = body->flags & GZ_HAS_CHILDREN ? UINT32_MAX : pass->horizon;
  }
  for (gz_body *each = body; each && body->flags & GZ_MOVING;) {
    // Below a body that is carried, all are. Chaining their links will set their world poses.
    bool marked = each->flags & GZ_CARRIED;
    if (!marked) {
      each->flags |= GZ_CARRIED;
      gz_list_changed(bodies, each);
      pass->horizon = each->rank > pass->horizon ? each->rank : pass->horizon;
      pass->carried++;
    }
    each = gz_next_below(bodies, body, each, marked);
  }
}

static graze_status move_readers(gz_bodies *bodies, const gz_step *step, progress *pass) {
  const gz_slot_list *list = &bodies->animated;
  gz_reading reading;
  reading.step = step->index;
  reading.rate = step->rate;
  bodies->reading = &reading;
  graze_status status = GRAZE_OK;
  for (size_t i = 0; i < list->count && status == GRAZE_OK; i++) {
    gz_fetch_listed(bodies, list, i, GZ_UNBOUNDED | GZ_ANIMATED, GZ_MOVEMENT);
    gz_body *body = gz_body_at(bodies, list->items[i]);
    if (reads_the_world(body)) {
      gz_begin_reading(&reading, body);
      status = gz_blame(body, "motion", evaluate_motion(bodies, body, step));
    }
  }
  bodies->reading = NULL;
  GZ_TRY(status);
  for (size_t i = 0; i < list->count; i++) {
    gz_body *body = gz_body_at(bodies, list->items[i]);
    if (reads_the_world(body)) {
      apply_link(bodies, body, pass);
    }
  }
  return GRAZE_OK;
}

static graze_status move_posed(gz_bodies *bodies, progress *pass) {
  for (size_t i = 0; i < bodies->posed.count; i++) {
    gz_fetch_listed(bodies, &bodies->posed, i, GZ_ANIMATED, GZ_MOVEMENT);
    gz_body *body = gz_body_at(bodies, bodies->posed.items[i]);
    if ((body->flags & (GZ_ANIMATED | GZ_HAS_MOTION)) == GZ_ANIMATED) {
      GZ_TRY(link_animation(body));
      apply_link(bodies, body, pass);
    }
  }
  return GRAZE_OK;
}

static void hold_link(gz_link *link, const graze_pose *pose) {
  link->from = link->to = *pose;
  link->motion = NULL;
}

static void hang_link(gz_link *link, const gz_link *parent) {
  link->parent = parent;
  link->depth = parent ? parent->depth + 1 : 0;
}

/// Held links in a row are folded into one, so a rigid chain of any length is short.
static void continue_chain(gz_bodies *bodies, gz_body *body) {
  const gz_body *parent = gz_parent_of(bodies, body);
  gz_place_below(parent, body);
  bodies->riding += !(body->flags & GZ_MOVING);
  gz_link *link = &body->frame->link;
  const gz_link *above = &parent->frame->link;
  if (!((body->flags | parent->flags) & GZ_MOVING)) {
    graze_pose pose = graze_pose_compose(above->to, body->pose);
    hold_link(link, &pose);
    above = above->parent;
    body->flags |= parent->flags & GZ_EDITED;
  } else if (!(body->flags & GZ_MOVING)) {
    hold_link(link, &body->pose);
  }
  hang_link(link, above);
  body->flags |= parent->flags & (GZ_SAMPLED | GZ_PATH_JUMPS);
  body->frame->travel =
      gz_add_travel(parent->frame->travel, body->pose.position,
                    body->flags & GZ_MOVING ? body->frame->own_travel : (gz_travel){0});
  body->frame->carrier =
      body->flags & GZ_MOVING ? gz_slot_of(bodies, body) : parent->frame->carrier;
}

/// Joins up the links at and below the highest moving body of a chain. What is above it stands
/// still, so one link with the parent's world pose does for all of that.
static graze_status chain_links(gz_bodies *bodies, gz_body *top) {
  gz_link *base = NULL;
  gz_body *parent = gz_parent_of(bodies, top);
  if (parent) {
    if (parent->flags & GZ_CARRIED) {
      return GRAZE_OK;
    }
    gz_update_world_pose(bodies, parent);
    gz_place_below(parent, top);
    base = &parent->frame->link;
    hold_link(base, gz_world_pose(parent));
    hang_link(base, NULL);
  }
  hang_link(&top->frame->link, base);
  top->frame->travel = top->frame->own_travel;
  top->frame->carrier = gz_slot_of(bodies, top);
  for (gz_body *each = top; (each = gz_next_below(bodies, top, each, false));) {
    continue_chain(bodies, each);
    if (each->frame->link.depth > GRAZE_MAX_MOVING_PARENTS) {
      return graze_fail(GRAZE_ERROR_LIMIT,
                        "'%s' has more moving parents than the limit of %u, which is for sweeps; "
                        "set continuous to false",
                        each->record->name, GRAZE_MAX_MOVING_PARENTS);
    }
  }
  return GRAZE_OK;
}

static graze_status chain_all(gz_bodies *bodies, const gz_slot_list *list, size_t first,
                              size_t end) {
  for (size_t i = first; i < end; i++) {
    if (end - first > 2 * BATCH) {
      gz_fetch_listed(bodies, list, i, GZ_MOVING, GZ_MOVEMENT);
    }
    gz_body *body = gz_body_at(bodies, list->items[i]);
    GZ_TRY(body->flags & GZ_MOVING ? chain_links(bodies, body) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static bool awaits_motion(const gz_body *body) {
  return body->flags & GZ_HAS_MOTION && !reads_the_world(body);
}

static graze_status evaluate_batch(gz_bodies *bodies, const gz_step *step, size_t first,
                                   size_t end) {
  const gz_slot_list *list = &bodies->animated;
  for (size_t i = first; i < end; i++) {
    if (i + 2 * BATCH < list->count) {
      gz_fetch(gz_body_at(bodies, list->items[i + 2 * BATCH]), sizeof(gz_body));
      gz_fetch_frame(gz_body_at(bodies, list->items[i + BATCH]), GZ_MOVEMENT);
    }
    gz_body *body = gz_body_at(bodies, list->items[i]);
    GZ_TRY(awaits_motion(body) && !follow_formula(body, step)
               ? gz_blame(body, "motion", evaluate_motion(bodies, body, step))
               : GRAZE_OK);
  }
  return GRAZE_OK;
}

/// Each family is chained as soon as all of it has moved, while it is still in the cache. If it
/// turns out to hang from a body that moves later, that one chains it again.
static graze_status move_animated(gz_bodies *bodies, const gz_step *step, progress *pass) {
  const gz_slot_list *list = &bodies->animated;
  size_t chained = 0;
  for (size_t first = 0; first < list->count; first += BATCH) {
    size_t end = first + BATCH < list->count ? first + BATCH : list->count, whole = chained;
    GZ_TRY(evaluate_batch(bodies, step, first, end));
    for (size_t i = first; i < end; i++) {
      gz_body *body = gz_body_at(bodies, list->items[i]);
      if (awaits_motion(body)) {
        apply_link(bodies, body, pass);
      }
      whole = body->rank >= pass->horizon ? i + 1 : whole;
    }
    GZ_TRY(step->swept ? chain_all(bodies, list, chained, whole) : GRAZE_OK);
    chained = whole;
  }
  // A body that jumps doesn't chain those below it again.
  chained = pass->horizon == UINT32_MAX ? 0 : chained;
  return step->swept ? chain_all(bodies, list, chained, list->count) : GRAZE_OK;
}

graze_status gz_move(gz_bodies *bodies, const gz_step *step) {
  if (bodies->animated_outdated) {
    list_animated(bodies);
  }
  for (size_t i = 0; step->swept && i < bodies->changed.count; i++) {
    gz_body *body = gz_body_at(bodies, bodies->changed.items[i]);
    body->flags |= GZ_DISTURBED;
    if (body->flags & (GZ_PAIRED | GZ_HAS_CHILDREN)) { // no look-ahead can rest on any other
      body->frame->replanned_at = step->index - 1;
    }
  }
  progress pass = {0};
  bodies->riding = 0;
  GZ_TRY(bodies->has_unbounded || bodies->posed.count > 0 ? move_readers(bodies, step, &pass)
                                                          : GRAZE_OK);
  GZ_TRY(step->swept ? move_posed(bodies, &pass) : GRAZE_OK);
  GZ_TRY(move_animated(bodies, step, &pass));
  GZ_TRY(chain_all(bodies, &bodies->posed, 0, bodies->posed.count));
  if (pass.carried < bodies->changed.count) {
    gz_update_world_poses(bodies);
  }
  return GRAZE_OK;
}

/// Gives how many of them have changed.
static size_t finish_list(gz_bodies *bodies, const gz_slot_list *list, const gz_step *step,
                          bool keep) {
  size_t changed = 0;
  for (size_t i = 0; i < list->count; i++) {
    gz_body *body = gz_body_at(bodies, list->items[i]);
    uint32_t done = GZ_STEP_FLAGS | (keep ? GZ_OFF_PATH | GZ_EDITED : 0);
    if (keep && body->flags & GZ_STOPPED) {
      gz_start_motion(bodies, body, NULL, step->index);
      body->record->blocked_at = (double)(step->index - 1) + body->record->cut_at;
    } else if (!keep && body->flags & GZ_POSED) {
      body->pose =
          body->flags & GZ_OFF_PATH ? body->record->pose_before_step : body->frame->link.from;
      gz_mark_moved(bodies, body);
    }
    body->flags &= ~done;
    changed += gz_has_changed(bodies, body);
  }
  return changed;
}

void gz_move_finish(gz_bodies *bodies, const gz_step *step, bool keep) {
  size_t finished = finish_list(bodies, &bodies->animated, step, keep);
  finish_list(bodies, &bodies->posed, step, keep);
  bodies->posed.count = keep ? 0 : bodies->posed.count;
  // Without sweeps, no other body has a flag that anything reads.
  bool has_others = step->continuous && finished < bodies->changed.count;
  for (size_t i = 0; has_others && i < bodies->changed.count; i++) {
    gz_body_at(bodies, bodies->changed.items[i])->flags &=
        ~(uint32_t)(GZ_STEP_FLAGS | (keep ? GZ_EDITED : 0));
  }
}
