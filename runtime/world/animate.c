// The first stage of a step: motions, and the links that sweeps follow.
#include "geometry/motion.h"
#include "world/world.h"

void gz_start_motion(graze_world *world, gz_body *body, graze_motion *motion) {
  gz_body_record *record = body->record;
  graze_motion *old = record->motion;
  record->motion = graze_motion_retain(motion);
  record->motion_step = gz_present_step(world);
  record->motion_jumps = true;
  record->link.motion_start = body->pose;
  body->flags = motion ? body->flags | GZ_HAS_MOTION : body->flags & ~(uint32_t)GZ_HAS_MOTION;
  world->animated_outdated |= !old != !motion;
  graze_motion_release(old);
}

void gz_resume_motion(graze_world *world, gz_body *body) {
  gz_body_record *record = body->record;
  record->motion_jumps = true;
  record->link.motion_start = body->pose;
  if (record->motion->relative) {
    record->motion_step = gz_present_step(world);
  }
}

graze_status graze_body_set_motion(graze_world *world, graze_body_id body, graze_motion *motion) {
  GZ_TRY(gz_check_idle(world));
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  gz_start_motion(world, found, motion);
  return GRAZE_OK;
}

static void list_animated(graze_world *world) {
  world->animated.count = 0;
  for (size_t rank = 0; rank < world->ranks.count; rank++) {
    const gz_body *body = gz_living_at_rank(world, rank);
    if (body && body->flags & (GZ_HAS_MOTION | GZ_DEFORMS)) {
      world->animated.items[world->animated.count++] = gz_slot_of(world, body);
    }
  }
  world->animated_outdated = false;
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

/// Fills in the link, and leaves the pose, so that every motion sees the world as it was.
static graze_status evaluate_motion(const graze_world *world, gz_body *body, int64_t step) {
  gz_body_record *record = body->record;
  const graze_motion *motion = record->motion;
  gz_link *link = &record->link;
  link->from_time = (double)(step - 1 - record->motion_step) / world->def.rate;
  link->to_time = (double)(step - record->motion_step) / world->def.rate;
  if (link->from_time >= motion->duration && !record->motion_jumps) {
    return GRAZE_OK;
  }
  bool swept = world->def.continuous && step > 0;
  link->motion = motion->def.bound ? motion : NULL;
  link->from = body->pose;
  if (swept && record->motion_jumps) {
    GZ_TRY(graze_motion_evaluate(motion, link->motion_start, link->from_time, &link->from));
  }
  GZ_TRY(graze_motion_evaluate(motion, link->motion_start, link->to_time, &link->to));
  body->flags |= swept && link_moves(link) ? GZ_MOVING : 0;
  body->flags |= gz_pose_equal(link->to, body->pose) ? 0 : GZ_POSED;
  return GRAZE_OK;
}

/// Names the body in a message of the library's own. A caller's message stays as it is.
static graze_status blame(const gz_body *body, const char *culprit, graze_status status) {
  if (status != GRAZE_ERROR_ARGUMENT && status != GRAZE_ERROR_LIMIT) {
    return status;
  }
  char reason[256] = {0};
  strncpy(reason, graze_last_error(), sizeof reason - 1);
  return graze_fail(status, "the %s of '%s': %s", culprit, body->record->name, reason);
}

static graze_status evaluate_motions(graze_world *world, int64_t step) {
  for (size_t i = 0; i < world->animated.count; i++) {
    gz_fetch_record(world, &world->animated, i, GZ_HAS_MOTION);
    gz_body *body = gz_body_at(world, world->animated.items[i]);
    if (body->flags & GZ_HAS_MOTION) {
      body->record->pose_before_step = body->pose;
      graze_status status = evaluate_motion(world, body, step);
      if (status != GRAZE_OK) {
        return blame(body, "motion", status);
      }
    }
  }
  return GRAZE_OK;
}

static void apply_motion(graze_world *world, gz_body *body) {
  if (body->flags & GZ_POSED) {
    body->pose = body->record->link.to;
  }
  if (body->flags & (GZ_POSED | GZ_MOVING)) {
    gz_mark_moved(world, body);
  }
  for (gz_body *each = body; each && body->flags & GZ_MOVING;) {
    bool marked = each->flags & GZ_TRAVELING;
    each->flags |= GZ_TRAVELING;
    each = gz_next_below(world, body, each, marked);
  }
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
static void continue_chain(gz_body *body, const gz_body *parent) {
  gz_link *link = &body->record->link;
  const gz_link *above = &parent->record->link;
  if (!((body->flags | parent->flags) & GZ_MOVING)) {
    graze_pose pose = graze_pose_compose(above->to, body->pose);
    hold_link(link, &pose);
    above = above->parent;
  } else if (!(body->flags & GZ_MOVING)) {
    hold_link(link, &body->pose);
  }
  hang_link(link, above);
}

/// Joins up the links at and below the highest moving body of a chain. What is above it stands
/// still, so one link with the parent's world pose does for all of that.
static graze_status chain_links(graze_world *world, gz_body *top) {
  gz_link *base = NULL;
  if (top->flags & GZ_HAS_PARENT) {
    gz_body *parent = gz_body_at(world, top->record->parent);
    if (parent->flags & GZ_TRAVELING) {
      return GRAZE_OK;
    }
    base = &parent->record->link;
    hold_link(base, gz_world_pose(parent));
    hang_link(base, NULL);
  }
  hang_link(&top->record->link, base);
  for (gz_body *each = top; (each = gz_next_below(world, top, each, false));) {
    continue_chain(each, gz_body_at(world, each->record->parent));
    if (each->record->link.depth > GRAZE_MAX_MOVING_PARENTS) {
      return graze_fail(GRAZE_ERROR_LIMIT,
                        "'%s' has more moving parents than the limit of %u, which is for sweeps; "
                        "set continuous to false",
                        each->record->name, GRAZE_MAX_MOVING_PARENTS);
    }
  }
  return GRAZE_OK;
}

graze_status gz_animate(graze_world *world, int64_t step) {
  if (world->animated_outdated) {
    list_animated(world);
  }
  GZ_TRY(evaluate_motions(world, step));
  for (size_t i = 0; i < world->animated.count; i++) {
    gz_fetch_record(world, &world->animated, i, GZ_HAS_MOTION);
    apply_motion(world, gz_body_at(world, world->animated.items[i]));
  }
  gz_update_world_poses(world);
  for (size_t i = 0; i < world->animated.count; i++) {
    gz_fetch_record(world, &world->animated, i, GZ_HAS_MOTION);
    gz_body *body = gz_body_at(world, world->animated.items[i]);
    if (body->flags & GZ_MOVING) {
      GZ_TRY(chain_links(world, body));
    }
  }
  return GRAZE_OK;
}

void gz_animate_finish(graze_world *world, bool keep) {
  for (size_t i = 0; i < world->animated.count; i++) {
    gz_body *body = gz_body_at(world, world->animated.items[i]);
    if (keep) {
      body->record->motion_jumps = false;
    } else if (body->flags & GZ_POSED) {
      body->pose = body->record->pose_before_step;
      gz_mark_moved(world, body);
    }
    body->flags &= ~(uint32_t)GZ_STEP_FLAGS;
  }
  for (size_t i = 0; world->parented > 0 && i < world->changed.count; i++) {
    gz_body_at(world, world->changed.items[i])->flags &= ~(uint32_t)GZ_STEP_FLAGS;
  }
}
