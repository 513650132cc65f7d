// A world's bodies: finding them, their order, and which have changed since the last step.
#ifndef GZ_WORLD_BODIES_H
#define GZ_WORLD_BODIES_H

#include "grid/box_tree.h"
#include "world/body.h"

typedef struct gz_bodies {
  GZ_ARRAY(gz_body) slots;
  /// By slot, in four blocks of each power of two, so that a frame never moves.
  gz_frame *frames[4 * 32];
  /// Slots in spawn order. A body's place here is its rank. A removed body keeps its rank until the
  /// next step has ended its contacts, and then leaves GZ_NO_SLOT.
  gz_slot_list ranks;
  /// By rank, what the grid last held. It is empty for a bare frame or a removed body.
  GZ_ARRAY(graze_bounds) boxes;
  // Each of these has room for every slot, so adding to it cannot fail.
  gz_slot_list changed;  ///< since the last step
  gz_slot_list animated; ///< those with a motion or a deformer, in spawn order
  gz_slot_list posed;    ///< those that have been GZ_ANIMATED since the last step
  gz_slot_list removed;  ///< those that events may still name, oldest first
  gz_slot_list vacant;
  gz_slot_list unindexed; ///< changed since `index` took them, or never in it
  gz_box_tree index;      ///< of slots, for rays; it is brought up to date once they are many
  gz_slot_list leaves;    ///< by slot, its leaf in `index`, or 0
  uint32_t scans;         ///< of `unindexed`, since then
  uint32_t round;         ///< counts steps, from 1; a new round leaves no body changed
  uint64_t revision;      ///< rises with every change of a body or of the rules, within a round too
  struct gz_reading *reading; ///< while motions that may read poses are called
  uint32_t spawned;
  double least_size;          ///< of any body that it has had, but for points
  size_t parented, deforming; ///< how many have a parent, and vertices of their own
  size_t riding;              ///< at most so many are GZ_CARRIED in this step, but not GZ_MOVING
  bool has_open_shells;       ///< some body has had GZ_MAYBE_SOLID
  bool has_unbounded;         ///< some body has had GZ_UNBOUNDED
  bool animated_outdated;     ///< that list may be out of order, and have others too
  bool has_self_collision;    ///< some body has had it
} gz_bodies;

static inline gz_body *gz_body_at(const gz_bodies *bodies, uint32_t slot) {
  assert(slot < bodies->slots.count);
  return &bodies->slots.items[slot];
}

static inline uint32_t gz_slot_of(const gz_bodies *bodies, const gz_body *body) {
  return (uint32_t)(body - bodies->slots.items);
}

/// The rank must be some body's.
static inline gz_body *gz_body_of_rank(const gz_bodies *bodies, size_t rank) {
  return gz_body_at(bodies, bodies->ranks.items[rank]);
}

/// NULL unless a body that has not been removed has this rank.
static inline gz_body *gz_living_at_rank(const gz_bodies *bodies, size_t rank) {
  uint32_t slot = bodies->ranks.items[rank];
  return slot != GZ_NO_SLOT && gz_body_at(bodies, slot)->flags & GZ_ALIVE ? gz_body_at(bodies, slot)
                                                                          : NULL;
}

static inline graze_body_id gz_id_of(const gz_bodies *bodies, const gz_body *body) {
  return (graze_body_id){gz_slot_of(bodies, body), body->generation};
}

/// The body, even if it was lately removed; or NULL.
static inline gz_body *gz_body_or_removed(const gz_bodies *bodies, graze_body_id id) {
  bool known = id.generation != 0 && id.index < bodies->slots.count &&
               gz_body_at(bodies, id.index)->generation == id.generation;
  return known ? gz_body_at(bodies, id.index) : NULL;
}

/// The runs of a frame that a loop may need.
typedef enum gz_frame_part {
  GZ_PLACEMENT, ///< its world pose and travel
  GZ_MOVEMENT,  ///< all of it
} gz_frame_part;

static inline void gz_fetch_frame(const gz_body *body, gz_frame_part part) {
  size_t first = part == GZ_MOVEMENT ? 0 : offsetof(gz_frame, travel);
  gz_fetch((const char *)body->frame + first, sizeof(gz_frame) - first);
}

/// For a loop over a list: does that for a body further on, if it has any of `flags`.
static inline void gz_fetch_listed(const gz_bodies *bodies, const gz_slot_list *list, size_t index,
                                   uint32_t flags, gz_frame_part part) {
  if (index + 2 * GZ_FETCH_AHEAD < list->count) {
    const gz_body *body = gz_body_at(bodies, list->items[index + 2 * GZ_FETCH_AHEAD]);
    if (body->flags & flags) {
      gz_fetch_frame(body, part);
    }
  }
}

/// Since the last step.
static inline bool gz_has_changed(const gz_bodies *bodies, const gz_body *body) {
  return body->changed_in == bodies->round;
}

/// Has the next step test the body's pairs again, unless it only moves together with the other
/// body.
static inline void gz_list_changed(gz_bodies *bodies, gz_body *body) {
  if (body->flags & GZ_INDEXED) {
    assert(bodies->unindexed.count < bodies->unindexed.capacity);
    body->flags &= ~(uint32_t)GZ_INDEXED;
    bodies->unindexed.items[bodies->unindexed.count++] = gz_slot_of(bodies, body);
  }
  bodies->revision++;
  if (!gz_has_changed(bodies, body)) {
    assert(bodies->changed.count < bodies->changed.capacity);
    body->changed_in = bodies->round;
    bodies->changed.items[bodies->changed.count++] = gz_slot_of(bodies, body);
  }
}

/// Has the next step test all of the body's pairs again.
static inline void gz_mark_changed(gz_bodies *bodies, gz_body *body) {
  body->flags |= GZ_EDITED;
  gz_list_changed(bodies, body);
}

/// After it has gained or lost its motion or its own vertices.
static inline void gz_note_animation(gz_bodies *bodies, gz_body *body) {
  if (body->generation != 0 && !body->record->is_listed) { // a draft has no slot yet
    assert(bodies->animated.count < bodies->animated.capacity);
    body->record->is_listed = true;
    bodies->animated.items[bodies->animated.count++] = gz_slot_of(bodies, body);
  }
  bodies->animated_outdated = true;
}

// hierarchy.c

/// NULL if it has none.
static inline gz_body *gz_parent_of(const gz_bodies *bodies, const gz_body *body) {
  return body->flags & GZ_HAS_PARENT ? gz_body_at(bodies, body->frame->parent) : NULL;
}

bool gz_is_at_or_below(const gz_bodies *bodies, const gz_body *body, const gz_body *top);

void gz_attach(gz_bodies *bodies, gz_body *body, gz_body *parent);
void gz_detach(gz_bodies *bodies, gz_body *body);

/// The body after `body` in a walk of all below `top`, parents first; NULL at the end.
static inline gz_body *gz_next_below(const gz_bodies *bodies, const gz_body *top,
                                     const gz_body *body, bool skip_children) {
  if (!skip_children && body->frame->first_child != GZ_NO_SLOT) {
    return gz_body_at(bodies, body->frame->first_child);
  }
  for (; body != top; body = gz_body_at(bodies, body->frame->parent)) {
    if (body->frame->next_sibling != GZ_NO_SLOT) {
      return gz_body_at(bodies, body->frame->next_sibling);
    }
  }
  return NULL;
}

/// gz_mark_moved, for a body that has a parent or children.
void gz_mark_family(gz_bodies *bodies, gz_body *body);

/// After a change of its pose: marks it and all below it.
static inline void gz_mark_moved(gz_bodies *bodies, gz_body *body) {
  if (body->flags & (GZ_HAS_PARENT | GZ_HAS_CHILDREN)) {
    gz_mark_family(bodies, body);
  } else {
    gz_list_changed(bodies, body);
  }
}

/// Sets a body's world pose from its parent's, which must be up to date.
static inline void gz_place_below(const gz_body *parent, gz_body *body) {
  gz_compose_poses(gz_world_pose(parent), &body->pose, &body->frame->world_pose);
  body->flags &= ~(uint32_t)GZ_POSE_OUTDATED;
}

void gz_update_world_pose(gz_bodies *bodies, gz_body *body);

/// Updates every outdated world pose.
void gz_update_world_poses(gz_bodies *bodies);

// pose.c

/// Starts `motion`, which may be NULL, from the body's pose, with its clock at 0 at a step.
void gz_start_motion(gz_bodies *bodies, gz_body *body, graze_motion *motion, int64_t step);

/// Notes that something is being set now, and says whether that is an animation.
bool gz_note_set(const gz_bodies *bodies, gz_set_streak *streak);

#endif
