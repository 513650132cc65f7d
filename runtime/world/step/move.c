#include "world/step/move.h"

#include <stdlib.h>

#include "motion/track.h"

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
  gz_body_record *record = body->record;
  gz_track_accuracy accuracy = accuracy_for(bodies, body, step);
  record->link.motion = NULL;
  body->flags |= GZ_SAMPLED;
  return accuracy.reach > 0 ? gz_track_fit(&record->track, &record->link, record->motion, accuracy)
                            : GRAZE_OK;
}

static graze_status note_movement(gz_body *body) {
  gz_body_record *record = body->record;
  if (!link_moves(&record->link)) {
    return GRAZE_OK;
  }
  record->own_travel = gz_link_travel(&record->link);
  double jump = INFINITY;
  GZ_TRY(record->own_travel.shift == INFINITY ? gz_link_next_jump(&record->link, 0, &jump)
                                              : GRAZE_OK);
  body->flags |= GZ_MOVING | (jump <= 1 ? GZ_PATH_JUMPS : 0);
  return GRAZE_OK;
}

/// Fills in the link, and leaves the pose.
static graze_status evaluate_motion(const gz_bodies *bodies, gz_body *body, const gz_step *step) {
  gz_body_record *record = body->record;
  const graze_motion *motion = record->motion;
  gz_link *link = &record->link;
  bool jumps = body->flags & GZ_MOTION_JUMPS;
  record->pose_before_step = body->pose;
  link->from_time = (double)(step->index - 1 - record->motion_step) / step->rate;
  link->to_time = (double)(step->index - record->motion_step) / step->rate;
  if (link->from_time >= motion->duration && !jumps) {
    return GRAZE_OK;
  }
  bool animated = body->flags & GZ_ANIMATED;
  link->motion = motion;
  link->from = animated ? record->pose_edit.from : body->pose;
  if (step->swept && jumps && !animated) {
    GZ_TRY(graze_motion_evaluate(motion, link->motion_start, link->from_time, &link->from));
  }
  GZ_TRY(graze_motion_evaluate(motion, link->motion_start, link->to_time, &link->to));
  body->flags |= gz_pose_equal(link->to, body->pose) ? 0 : GZ_POSED;
  if (!step->swept) {
    return GRAZE_OK;
  }
  GZ_TRY(animated || !motion->def.bound ? sample_motion(bodies, body, step) : GRAZE_OK);
  return note_movement(body);
}

/// For a body with no motion, whose pose is set from step to step.
static graze_status link_animation(gz_body *body) {
  gz_body_record *record = body->record;
  const gz_pose_edit *edit = &record->pose_edit;
  record->pose_before_step = body->pose;
  record->link = (gz_link){.from = edit->from, .to = body->pose, .to_time = 1};
  // Short of a half turn, the shortest turn is the same.
  GZ_TRY(fabs(edit->turn.degrees) >= 179
             ? gz_track_wind(&record->track, &record->link, edit->turn.axis, edit->turn.degrees)
             : GRAZE_OK);
  return note_movement(body);
}

/// Whether working out its link looks at other bodies, which must all be as the last step left
/// them.
static bool reads_the_world(const gz_body *body) {
  return body->flags & GZ_HAS_MOTION && body->flags & (GZ_UNBOUNDED | GZ_ANIMATED);
}

static graze_status evaluate_readers(gz_bodies *bodies, const gz_step *step) {
  for (size_t i = 0; i < bodies->animated.count; i++) {
    gz_fetch_listed(bodies, &bodies->animated, i, GZ_UNBOUNDED | GZ_ANIMATED, GZ_MOVEMENT);
    gz_body *body = gz_body_at(bodies, bodies->animated.items[i]);
    GZ_TRY(reads_the_world(body) ? gz_blame(body, "motion", evaluate_motion(bodies, body, step))
                                 : GRAZE_OK);
  }
  return GRAZE_OK;
}

static void apply_link(gz_bodies *bodies, gz_body *body) {
  if (body->flags & GZ_POSED) {
    body->pose = body->record->link.to;
    body->flags |= body->flags & GZ_MOVING ? 0 : GZ_EDITED;
  }
  if (body->flags & (GZ_POSED | GZ_MOVING)) {
    gz_mark_moved(bodies, body);
  }
  for (gz_body *each = body; each && body->flags & GZ_MOVING;) {
    bool marked = each->flags & GZ_CARRIED;
    each->flags |= GZ_CARRIED;
    each = gz_next_below(bodies, body, each, marked);
  }
}

/// A motion is two pointers away from its body, so each is fetched once the one before has come.
static void fetch_motions(const gz_bodies *bodies, size_t index) {
  const gz_slot_list *list = &bodies->animated;
  gz_fetch_listed(bodies, list, index + GZ_FETCH_AHEAD, GZ_HAS_MOTION, GZ_MOVEMENT);
  if (index + GZ_FETCH_AHEAD < list->count) {
    const gz_body *far = gz_body_at(bodies, list->items[index + GZ_FETCH_AHEAD]),
                  *near = gz_body_at(bodies, list->items[index + GZ_FETCH_AHEAD / 2]);
    if (far->flags & near->flags & GZ_HAS_MOTION) {
      gz_fetch(far->record->motion, sizeof(graze_motion));
      gz_fetch(near->record->motion->def.state, GZ_CACHE_LINE);
    }
  }
}

static graze_status move_bodies(gz_bodies *bodies, const gz_step *step) {
  for (size_t i = 0; i < bodies->animated.count; i++) {
    fetch_motions(bodies, i);
    gz_body *body = gz_body_at(bodies, bodies->animated.items[i]);
    if (body->flags & GZ_HAS_MOTION) {
      GZ_TRY(reads_the_world(body) ? GRAZE_OK
                                   : gz_blame(body, "motion", evaluate_motion(bodies, body, step)));
      apply_link(bodies, body);
    }
  }
  for (size_t i = 0; step->swept && i < bodies->posed.count; i++) {
    gz_fetch_listed(bodies, &bodies->posed, i, GZ_ANIMATED, GZ_MOVEMENT);
    gz_body *body = gz_body_at(bodies, bodies->posed.items[i]);
    if ((body->flags & (GZ_ANIMATED | GZ_HAS_MOTION)) == GZ_ANIMATED) {
      GZ_TRY(link_animation(body));
      apply_link(bodies, body);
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
  gz_update_world_pose(bodies, body);
  const gz_body *parent = gz_parent_of(bodies, body);
  gz_link *link = &body->record->link;
  const gz_link *above = &parent->record->link;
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
  body->record->travel =
      gz_add_travel(parent->record->travel, body->pose.position,
                    body->flags & GZ_MOVING ? body->record->own_travel : (gz_travel){0, 0});
  body->record->carrier =
      body->flags & GZ_MOVING ? gz_slot_of(bodies, body) : parent->record->carrier;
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
    gz_update_world_pose(bodies, top);
    base = &parent->record->link;
    hold_link(base, gz_world_pose(parent));
    hang_link(base, NULL);
  }
  hang_link(&top->record->link, base);
  top->record->travel = top->record->own_travel;
  top->record->carrier = gz_slot_of(bodies, top);
  for (gz_body *each = top; (each = gz_next_below(bodies, top, each, false));) {
    continue_chain(bodies, each);
    if (each->record->link.depth > GRAZE_MAX_MOVING_PARENTS) {
      return graze_fail(GRAZE_ERROR_LIMIT,
                        "'%s' has more moving parents than the limit of %u, which is for sweeps; "
                        "set continuous to false",
                        each->record->name, GRAZE_MAX_MOVING_PARENTS);
    }
  }
  return GRAZE_OK;
}

static graze_status chain_all(gz_bodies *bodies, const gz_slot_list *list) {
  for (size_t i = 0; i < list->count; i++) {
    gz_fetch_listed(bodies, list, i, GZ_MOVING, GZ_MOVEMENT);
    gz_body *body = gz_body_at(bodies, list->items[i]);
    GZ_TRY(body->flags & GZ_MOVING ? chain_links(bodies, body) : GRAZE_OK);
  }
  return GRAZE_OK;
}

graze_status gz_move(gz_bodies *bodies, const gz_step *step) {
  if (bodies->animated_outdated) {
    list_animated(bodies);
  }
  for (size_t i = 0; step->swept && i < bodies->changed.count; i++) {
    gz_body *body = gz_body_at(bodies, bodies->changed.items[i]);
    body->flags |= GZ_DISTURBED;
    if (body->flags & (GZ_PAIRED | GZ_HAS_CHILDREN)) { // no look-ahead can rest on any other
      body->record->replanned_at = step->index - 1;
    }
  }
  GZ_TRY(evaluate_readers(bodies, step));
  GZ_TRY(move_bodies(bodies, step));
  GZ_TRY(chain_all(bodies, &bodies->animated));
  GZ_TRY(chain_all(bodies, &bodies->posed));
  gz_update_world_poses(bodies);
  return GRAZE_OK;
}

static void finish_list(gz_bodies *bodies, const gz_slot_list *list, const gz_step *step,
                        bool keep) {
  for (size_t i = 0; i < list->count; i++) {
    gz_body *body = gz_body_at(bodies, list->items[i]);
    if (keep && body->flags & GZ_STOPPED) {
      gz_start_motion(bodies, body, NULL, step->index);
    } else if (!keep && body->flags & GZ_POSED) {
      body->pose = body->record->pose_before_step;
      gz_mark_moved(bodies, body);
    }
    body->flags &= ~(uint32_t)(GZ_STEP_FLAGS | (keep ? GZ_ANIMATED | GZ_MOTION_JUMPS : 0));
  }
}

void gz_move_finish(gz_bodies *bodies, const gz_step *step, bool keep) {
  finish_list(bodies, &bodies->animated, step, keep);
  finish_list(bodies, &bodies->posed, step, keep);
  bodies->posed.count = keep ? 0 : bodies->posed.count;
  // Without sweeps, no other body has a flag that anything reads.
  for (size_t i = 0; step->continuous && i < bodies->changed.count; i++) {
    gz_body_at(bodies, bodies->changed.items[i])->flags &=
        ~(uint32_t)(GZ_STEP_FLAGS | (keep ? GZ_EDITED : 0));
  }
}
