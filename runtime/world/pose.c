// The calls that set a body's pose, parent and motion.
#include "motion/motion.h"
#include "world/reading.h"
#include "world/world.h"

void gz_start_motion(gz_bodies *bodies, gz_body *body, graze_motion *motion, int64_t step) {
  gz_frame *frame = body->frame;
  graze_motion *old = frame->motion;
  frame->motion = graze_motion_retain(motion);
  frame->motion_step = frame->replanned_at = step;
  frame->link.motion_start = body->pose;
  frame->formula = gz_formula_of(motion);
  body->record->feeds_back = false;
  body->flags &= ~(uint32_t)(GZ_HAS_MOTION | GZ_UNBOUNDED);
  if (motion) {
    body->record->blocked_at = INFINITY;
    body->flags |= GZ_HAS_MOTION | GZ_MOTION_JUMPS | (motion->def.bound ? 0 : GZ_UNBOUNDED);
    bodies->has_unbounded |= !motion->def.bound;
  }
  if (!old != !motion) {
    gz_note_animation(bodies, body);
  }
  graze_motion_release(old);
}

/// After a body that has a motion is put somewhere else. One that has ended stays ended.
static void resume_motion(graze_world *world, gz_body *body) {
  gz_frame *frame = body->frame;
  int64_t step = gz_present_step(world);
  double time = (double)(step - frame->motion_step) / world->def.rate;
  if (!(body->flags & GZ_MOTION_JUMPS) && time >= gz_due(frame->motion->duration)) {
    gz_start_motion(&world->bodies, body, NULL, step);
    return;
  }
  body->flags |= GZ_MOTION_JUMPS;
  frame->link.motion_start = body->pose;
  frame->motion_step = frame->motion->relative ? step : frame->motion_step;
}

graze_status graze_body_set_motion(graze_world *world, graze_body_id body, graze_motion *motion) {
  GZ_TRY(gz_check_idle(world));
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  gz_start_motion(&world->bodies, found, motion, gz_present_step(world));
  return GRAZE_OK;
}

graze_status graze_body_pose(const graze_world *world, graze_body_id body, graze_pose *pose) {
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  *pose = found->pose;
  return world->bodies.reading ? gz_read_pose(world->bodies.reading, found, pose) : GRAZE_OK;
}

graze_status graze_body_world_pose(graze_world *world, graze_body_id body, graze_pose *pose) {
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  if (world->bodies.reading) {
    return gz_read_world_pose(&world->bodies, found, pose);
  }
  gz_update_world_pose(&world->bodies, found);
  *pose = *gz_world_pose(found);
  return GRAZE_OK;
}

static inline void put(graze_world *world, gz_body *body, const graze_pose *pose) {
  body->pose = *pose;
  gz_mark_moved(&world->bodies, body);
  if (body->flags & GZ_HAS_MOTION) {
    resume_motion(world, body);
  }
}

/// Has the next step sweep the body from `from`, unless it already does from somewhere.
static void animate_from(gz_bodies *bodies, gz_body *body, const graze_pose *from) {
  gz_pose_edit *edit = &body->record->pose_edit;
  if (!(body->flags & GZ_ANIMATED)) {
    edit->from = *from;
    edit->turn = (gz_turn){0};
    body->flags |= GZ_ANIMATED;
  }
  if (edit->listed_in != bodies->round) {
    edit->listed_in = bodies->round;
    assert(bodies->posed.count < bodies->posed.capacity);
    bodies->posed.items[bodies->posed.count++] = gz_slot_of(bodies, body);
  }
}

static inline bool changes_pose(const gz_body *body, const graze_pose *pose) {
  // One coordinate nearly always shows a move, and the compiler would compare all seven.
  return pose->position.x != body->pose.position.x || body->flags & GZ_HAS_MOTION ||
         !gz_pose_equal(*pose, body->pose);
}

static inline void jump_to(graze_world *world, gz_body *body, const graze_pose *pose) {
  if (changes_pose(body, pose)) {
    body->flags = (body->flags & ~(uint32_t)GZ_ANIMATED) | GZ_EDITED;
    put(world, body, pose);
  }
}

void gz_jump_to(graze_world *world, gz_body *body, const graze_pose *pose) {
  jump_to(world, body, pose);
}

void gz_animate_to(graze_world *world, gz_body *body, const graze_pose *pose, gz_turn turn) {
  if (!world->def.continuous) {
    gz_jump_to(world, body, pose);
  } else if (changes_pose(body, pose) || turn.degrees != 0) {
    animate_from(&world->bodies, body, &body->pose);
    gz_turn *total = &body->record->pose_edit.turn;
    *total = (gz_turn){turn.axis,
                       turn.degrees + (gz_equal(turn.axis, total->axis) ? total->degrees : 0)};
    put(world, body, pose);
  }
}

bool gz_note_set(const gz_bodies *bodies, gz_set_streak *streak) {
  if (streak->round != bodies->round) {
    *streak =
        (gz_set_streak){bodies->round, streak->round != 0 && streak->round + 1 == bodies->round};
  }
  return streak->goes_on;
}

static inline void set_pose(graze_world *world, gz_body *body, const graze_pose *pose) {
  if (world->def.continuous && gz_note_set(&world->bodies, &body->record->pose_edit.streak)) {
    gz_animate_to(world, body, pose, (gz_turn){0});
  } else {
    jump_to(world, body, pose);
  }
}

static inline graze_status check_pose(const graze_world *world, graze_body_id id, graze_pose *pose,
                                      gz_body **body) {
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_find_body(world, id, body));
  return gz_pose_is_normal(pose) ? GRAZE_OK : graze_pose_normalize(pose);
}

graze_status graze_body_set_pose(graze_world *world, graze_body_id body, graze_pose pose) {
  gz_body *found;
  GZ_TRY(check_pose(world, body, &pose, &found));
  // Callers mostly go through their bodies in the order in which they spawned them.
  if (body.index + 2 * GZ_FETCH_AHEAD < world->bodies.slots.count) {
    gz_fetch(&found[2 * GZ_FETCH_AHEAD], sizeof *found);
  }
  set_pose(world, found, &pose);
  return GRAZE_OK;
}

graze_status graze_body_jump_to(graze_world *world, graze_body_id body, graze_pose pose) {
  gz_body *found;
  GZ_TRY(check_pose(world, body, &pose, &found));
  if (world->def.continuous) {
    gz_note_set(&world->bodies, &found->record->pose_edit.streak);
    found->flags &= ~(uint32_t)GZ_ANIMATED;
    found->flags |= GZ_EDITED;
  }
  gz_jump_to(world, found, &pose);
  return GRAZE_OK;
}

graze_status graze_world_set_poses(graze_world *world, const graze_body_id *bodies,
                                   const graze_pose *poses, size_t count) {
  enum {
    AHEAD = 8 * GZ_FETCH_AHEAD // a check is too short to cover a cache miss in fewer
  };
  gz_body *found;
  bool all_normal = true;
  for (size_t i = 0; i < count; i++) {
    if (i + AHEAD < count && bodies[i + AHEAD].index < world->bodies.slots.count) {
      __builtin_prefetch(&gz_body_at(&world->bodies, bodies[i + AHEAD].index)->generation);
      __builtin_prefetch(&poses[i + AHEAD]);
    }
    graze_pose pose = poses[i];
    all_normal &= gz_pose_is_normal(&pose);
    graze_status status = check_pose(world, bodies[i], &pose, &found);
    if (status != GRAZE_OK) {
      return graze_fail(status, "body %zu of %zu: %s", i + 1, count, graze_last_error());
    }
  }
  for (size_t i = 0; i < count; i++) {
    graze_pose pose = poses[i];
    GZ_TRY(all_normal || gz_pose_is_normal(&pose) ? GRAZE_OK : graze_pose_normalize(&pose));
    set_pose(world, gz_body_at(&world->bodies, bodies[i].index), &pose);
  }
  return GRAZE_OK;
}

/// The pose in the frame of `parent` that is `pose` in the world.
static graze_pose pose_within(graze_pose parent, graze_pose pose) {
  gz_transform frame = gz_transform_of(parent);
  return (graze_pose){gz_untransform_point(&frame, pose.position),
                      graze_quat_multiply(gz_conjugate(parent.rotation), pose.rotation)};
}

/// The world pose from which the next step will sweep a body, which may be NULL for the world.
/// Sets `animated` if that is not where it is now.
static graze_pose sweep_start(const gz_bodies *bodies, const gz_body *body, bool *animated) {
  graze_pose pose = graze_pose_identity();
  for (; body; body = gz_parent_of(bodies, body)) {
    *animated |= (body->flags & GZ_ANIMATED) != 0;
    pose = graze_pose_compose(body->flags & GZ_ANIMATED ? body->record->pose_edit.from : body->pose,
                              pose);
  }
  return pose;
}

graze_status graze_body_set_parent(graze_world *world, graze_body_id body, graze_body_id parent) {
  GZ_TRY(gz_check_idle(world));
  gz_bodies *bodies = &world->bodies;
  gz_body *found, *above = NULL;
  GZ_TRY(gz_find_body(world, body, &found));
  gz_update_world_pose(bodies, found);
  graze_pose pose = *gz_world_pose(found);
  if (parent.generation) {
    GZ_TRY(gz_find_body(world, parent, &above));
    if (gz_is_at_or_below(bodies, above, found)) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "'%s' as the parent of '%s' would make a cycle",
                        above->record->name, found->record->name);
    }
    gz_update_world_pose(bodies, above);
    pose = pose_within(*gz_world_pose(above), pose);
  }
  if (gz_parent_of(bodies, found) == above) {
    return GRAZE_OK;
  }
  GZ_TRY(graze_pose_normalize(&pose));
  GZ_TRY(gz_reserve_matches(world, found, above ? above->record->selectors.count : 0));
  // A part that changes hands while either is animated goes on from where the last step left it.
  bool animated = false;
  graze_pose from = pose;
  if (bodies->posed.count > 0) {
    graze_pose start = sweep_start(bodies, found, &animated);
    from = pose_within(sweep_start(bodies, above, &animated), start);
  }
  gz_detach(bodies, found);
  if (above) {
    gz_attach(bodies, found, above);
  }
  if (world->rules.carrying_selectors > 0) {
    gz_match_again(world, found);
  }
  found->flags = (found->flags & ~(uint32_t)GZ_ANIMATED) | GZ_EDITED;
  if (animated && graze_pose_normalize(&from) == GRAZE_OK) {
    animate_from(bodies, found, &from);
  }
  put(world, found, &pose);
  return GRAZE_OK;
}

static void note_rest(const graze_world *world, const gz_body *body, int64_t start, double duration,
                      graze_rest *rest) {
  double time = (double)start / world->def.rate + duration;
  if (time > rest->time) {
    rest->time = time;
    rest->body = gz_id_of(&world->bodies, body);
  }
}

graze_rest graze_world_rest(const graze_world *world) {
  graze_rest rest = {.changed = world->bodies.changed.count > 0 || world->rules.changed.count > 0};
  for (size_t rank = 0; rank < world->bodies.ranks.count; rank++) {
    const gz_body *body = gz_living_at_rank(&world->bodies, rank);
    if (body && body->flags & GZ_HAS_MOTION) {
      note_rest(world, body, body->frame->motion_step, body->frame->motion->duration, &rest);
    }
    for (size_t i = 0;
         body && body->flags & GZ_DEFORMS && i < body->record->deforming->layers.count; i++) {
      const gz_layer *layer = &body->record->deforming->layers.items[i];
      // One that never changes still takes a step to show.
      double least = layer->acting || world->step_index < 0 ? 0 : 1 / world->def.rate;
      note_rest(world, body, layer->start_step,
                gz_max(gz_deformer_duration(layer->deformer), least), &rest);
    }
  }
  return rest;
}
