// A world's state. It knows nothing of the step, which is in world/step.
#ifndef GZ_WORLD_WORLD_H
#define GZ_WORLD_WORLD_H

#include "base/cpu.h"
#include "world/deform.h"
#include "world/history.h"

struct graze_world {
  graze_world_def def; ///< with `threads` resolved
  int64_t step_index;
  bool busy; ///< a motion or deformer is being called

  gz_bodies bodies;
  gz_slot_list zones;
  gz_table names, shapes;
  gz_rules rules;
  gz_deform_room deform;
  gz_pairs pairs;
  gz_history history;
  graze_following following;
  uint32_t region_sets; ///< how many have been given
  gz_contact_pool contact_pool;
  gz_context *contexts; ///< one for each thread
  struct gz_stepper *stepper;

  // What the last calls of graze_world_bodies and graze_world_contacts gave.
  GZ_ARRAY(graze_body_id) found_bodies;
  gz_contact_list found_contacts;
  GZ_ARRAY(graze_present_rule) present_rules; ///< and graze_world_allow_present

  graze_world_stats stats;
};

/// For a world of all zeros. Whether this succeeds or not, gz_world_free must follow.
graze_status gz_world_init(graze_world *world, graze_world_def def);
void gz_world_free(graze_world *world);

graze_status gz_check_detail(graze_detail detail);

/// Takes out one body, leaving what events need: its name, tags and selectors.
void gz_retire(graze_world *world, gz_body *body);

/// Frees the slots of the bodies that were removed by this step.
void gz_forget_removed(gz_bodies *bodies, int64_t step);

/// Puts a body at a normal pose, as a jump.
void gz_jump_to(graze_world *world, gz_body *body, const graze_pose *pose);

/// The same, but the next step sweeps it there. The turns of several calls add up.
void gz_animate_to(graze_world *world, gz_body *body, const graze_pose *pose, gz_turn turn);

/// Records why `id` names no body.
graze_status gz_explain_missing_body(const graze_world *world, graze_body_id id);

static inline graze_status gz_find_body(const graze_world *world, graze_body_id id,
                                        gz_body **body) {
  *body = gz_body_or_removed(&world->bodies, id);
  if (*body && (*body)->flags & GZ_ALIVE) {
    return GRAZE_OK;
  }
  return gz_explain_missing_body(world, id) == GRAZE_ERROR_STALE ? GRAZE_ERROR_STALE
                                                                 : GRAZE_ERROR_ARGUMENT;
}

/// As gz_find_body, but a bare frame is an error.
graze_status gz_find_shaped_body(const graze_world *world, graze_body_id id, gz_body **body);

/// As that, for a query: the world must be idle, and the body's world pose is brought up to date.
graze_status gz_find_placed_body(graze_world *world, graze_body_id id, gz_body **body);

graze_status gz_check_pair_filter(graze_pair_filter pairs);

static inline bool gz_filter_takes(graze_pair_filter pairs, gz_pair_rule rule) {
  return pairs == GRAZE_PAIRS_ALL ||
         (!rule.ignored && (pairs == GRAZE_PAIRS_TESTED || !rule.allows));
}

/// graze_body_distance, but one beyond `limit` is infinite.
graze_status gz_body_distance(graze_world *world, graze_body_id a, graze_body_id b, double limit,
                              graze_separation *separation);

static inline graze_status gz_check_idle(const graze_world *world) {
  if (world->busy) {
    graze_fail(GRAZE_ERROR_BUSY, "a motion or deformer may not change or query its world");
    return GRAZE_ERROR_BUSY;
  }
  return GRAZE_OK;
}

/// Builds the body's tree if need be, and counts it.
graze_status gz_prepare_tree(graze_world *world, gz_body *body);

static inline void gz_count_tree(graze_world_stats *stats, const gz_body *body) {
  bool *counted =
      body->flags & GZ_DEFORMS ? &body->record->deforming->counted : &body->shape->counted;
  stats->trees_built += !*counted;
  *counted = true;
}

/// Adds the time since `clock` to a stage's, and moves the clock on.
static inline void gz_charge(double *stage_seconds, double *clock) {
  double now = gz_seconds();
  *stage_seconds += now - *clock;
  *clock = now;
}

/// The step that a change made now counts from.
static inline int64_t gz_present_step(const graze_world *world) {
  return world->step_index < 0 ? 0 : world->step_index;
}

#endif
