// The inside of a world, which the files of world/ share.
#ifndef GZ_WORLD_WORLD_H
#define GZ_WORLD_WORLD_H

#include "base/cpu.h"
#include "base/table.h"
#include "world/body.h"
#include "world/broad.h"
#include "world/contact.h"
#include "world/deform.h"
#include "world/events.h"
#include "world/narrow.h"
#include "world/pairs.h"
#include "world/rules.h"

struct graze_world {
  graze_world_def def; ///< with `threads` resolved
  int64_t step_index;
  uint32_t round; ///< counts steps, from 1; a new round leaves no body changed
  bool busy;      ///< a motion or deformer is being called

  GZ_ARRAY(gz_body) bodies; ///< by slot
  uint32_t spawned;
  size_t parented; ///< the bodies that have a parent
  gz_table names, shapes;
  /// Slots in spawn order. A body's place here is its rank. A removed body keeps its rank until the
  /// next step has ended its contacts, and then leaves GZ_NO_SLOT.
  gz_slot_list ranks;
  // Each of these has room for every slot, so adding to it cannot fail.
  gz_slot_list changed;  ///< since the last step
  gz_slot_list animated; ///< those with a motion or a deformer, in spawn order
  gz_slot_list removed;  ///< those that events may still name, oldest first
  gz_slot_list vacant;
  bool animated_outdated;
  bool has_self_collision; ///< some body has had it

  gz_rules rules;
  bool rules_changed; ///< since the last step
  gz_deform_room deform;
  gz_broad broad;
  gz_narrow narrow;
  gz_pairs pairs;
  gz_history history;
  gz_contact_pool contact_pool;

  // What the last calls of graze_world_bodies and graze_world_contacts gave.
  GZ_ARRAY(graze_body_id) found_bodies;
  gz_contact_list found_contacts;

  graze_world_stats stats;
};

static inline gz_body *gz_body_at(const graze_world *world, uint32_t slot) {
  return &world->bodies.items[slot];
}

static inline uint32_t gz_slot_of(const graze_world *world, const gz_body *body) {
  return (uint32_t)(body - world->bodies.items);
}

/// The rank must be some body's.
static inline gz_body *gz_body_of_rank(const graze_world *world, size_t rank) {
  return gz_body_at(world, world->ranks.items[rank]);
}

/// NULL unless a body that has not been removed has this rank.
static inline gz_body *gz_living_at_rank(const graze_world *world, size_t rank) {
  uint32_t slot = world->ranks.items[rank];
  return slot != GZ_NO_SLOT && gz_body_at(world, slot)->flags & GZ_ALIVE ? gz_body_at(world, slot)
                                                                         : NULL;
}

static inline graze_body_id gz_id_of(const graze_world *world, const gz_body *body) {
  return (graze_body_id){gz_slot_of(world, body), body->generation};
}

/// The body, even if it was lately removed; or NULL.
static inline gz_body *gz_body_or_removed(const graze_world *world, graze_body_id id) {
  bool known = id.generation != 0 && id.index < world->bodies.count &&
               gz_body_at(world, id.index)->generation == id.generation;
  return known ? gz_body_at(world, id.index) : NULL;
}

/// Records why `id` names no body.
graze_status gz_explain_missing_body(const graze_world *world, graze_body_id id);

static inline graze_status gz_find_body(const graze_world *world, graze_body_id id,
                                        gz_body **body) {
  *body = gz_body_or_removed(world, id);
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

static inline graze_status gz_check_idle(const graze_world *world) {
  if (world->busy) {
    graze_fail(GRAZE_ERROR_BUSY, "a motion or deformer may not change or query its world");
    return GRAZE_ERROR_BUSY;
  }
  return GRAZE_OK;
}

/// For a loop over a list: fetches the motion and world pose of a body further on, if it has any of
/// `flags`.
static inline void gz_fetch_record(const graze_world *world, const gz_slot_list *list, size_t index,
                                   uint32_t flags) {
  if (index + GZ_FETCH_AHEAD < list->count) {
    const gz_body *body = gz_body_at(world, list->items[index + GZ_FETCH_AHEAD]);
    if (body->flags & flags) {
      gz_fetch(body->record, offsetof(gz_body_record, selectors));
    }
  }
}

/// Since the last step.
static inline bool gz_has_changed(const graze_world *world, const gz_body *body) {
  return body->changed_in == world->round;
}

/// Has the next step test the body's pairs again.
static inline void gz_mark_changed(graze_world *world, gz_body *body) {
  if (!gz_has_changed(world, body)) {
    body->changed_in = world->round;
    world->changed.items[world->changed.count++] = gz_slot_of(world, body);
  }
}

/// After a change of its pose: marks it and all below it.
static inline void gz_mark_moved(graze_world *world, gz_body *body) {
  if (body->flags & (GZ_HAS_PARENT | GZ_HAS_CHILDREN)) {
    gz_mark_family(world, body);
  } else {
    gz_mark_changed(world, body);
  }
}

static inline void gz_count_tree(graze_world *world, const gz_body *body) {
  bool *counted =
      body->flags & GZ_DEFORMS ? &body->record->deforming->counted : &body->shape->counted;
  world->stats.trees_built += !*counted;
  *counted = true;
}

/// Adds the time since `clock` to a stage's, and moves the clock on.
static inline void gz_charge(double *stage_seconds, double *clock) {
  double now = gz_seconds();
  *stage_seconds += now - *clock;
  *clock = now;
}

/// The time at a fraction of the step in hand.
static inline double gz_time_within_step(const graze_world *world, double fraction) {
  return ((double)(world->narrow.step - 1) + fraction) / world->def.rate;
}

/// The step that a change made now counts from.
static inline int64_t gz_present_step(const graze_world *world) {
  return world->step_index < 0 ? 0 : world->step_index;
}

#endif
