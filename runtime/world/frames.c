// Poses and parents. World poses are worked out when needed, and nothing here recurses.
#include "world/world.h"

gz_body *gz_next_below(const graze_world *world, const gz_body *top, const gz_body *body,
                       bool skip_children) {
  if (!skip_children && body->record->first_child != GZ_NO_SLOT) {
    return gz_body_at(world, body->record->first_child);
  }
  for (; body != top; body = gz_body_at(world, body->record->parent)) {
    if (body->record->next_sibling != GZ_NO_SLOT) {
      return gz_body_at(world, body->record->next_sibling);
    }
  }
  return NULL;
}

void gz_mark_family(graze_world *world, gz_body *body) {
  for (gz_body *each = body; each;) {
    bool marked = each->flags & GZ_POSE_OUTDATED;
    each->flags |= each->flags & GZ_HAS_PARENT ? GZ_POSE_OUTDATED : 0;
    gz_mark_changed(world, each);
    each = gz_next_below(world, body, each, marked);
  }
}

void gz_update_world_pose(graze_world *world, gz_body *body) {
  gz_body *above = body;
  while (above->flags & GZ_POSE_OUTDATED) {
    uint32_t slot = gz_slot_of(world, above);
    above = gz_body_at(world, above->record->parent);
    above->record->way_down = slot;
  }
  while (above != body) {
    gz_body *below = gz_body_at(world, above->record->way_down);
    below->record->world_pose = graze_pose_compose(*gz_world_pose(above), below->pose);
    below->flags &= ~(uint32_t)GZ_POSE_OUTDATED;
    above = below;
  }
}

void gz_update_world_poses(graze_world *world) {
  for (size_t i = 0; world->parented > 0 && i < world->changed.count; i++) {
    gz_update_world_pose(world, gz_body_at(world, world->changed.items[i]));
  }
}

void gz_attach(graze_world *world, gz_body *body, gz_body *parent) {
  gz_body_record *record = body->record;
  record->parent = gz_slot_of(world, parent);
  record->previous_sibling = GZ_NO_SLOT;
  record->next_sibling = parent->record->first_child;
  if (record->next_sibling != GZ_NO_SLOT) {
    gz_body_at(world, record->next_sibling)->record->previous_sibling = gz_slot_of(world, body);
  }
  parent->record->first_child = gz_slot_of(world, body);
  parent->flags |= GZ_HAS_CHILDREN;
  body->flags |= GZ_HAS_PARENT;
  world->parented++;
  gz_mark_moved(world, body);
}

void gz_detach(graze_world *world, gz_body *body) {
  if (!(body->flags & GZ_HAS_PARENT)) {
    return;
  }
  gz_body_record *record = body->record;
  gz_body *parent = gz_body_at(world, record->parent);
  if (record->previous_sibling != GZ_NO_SLOT) {
    gz_body_at(world, record->previous_sibling)->record->next_sibling = record->next_sibling;
  } else {
    parent->record->first_child = record->next_sibling;
  }
  if (record->next_sibling != GZ_NO_SLOT) {
    gz_body_at(world, record->next_sibling)->record->previous_sibling = record->previous_sibling;
  }
  if (parent->record->first_child == GZ_NO_SLOT) {
    parent->flags &= ~(uint32_t)GZ_HAS_CHILDREN;
  }
  record->parent = GZ_NO_SLOT;
  body->flags &= ~(uint32_t)(GZ_HAS_PARENT | GZ_POSE_OUTDATED);
  world->parented--;
}

graze_status graze_body_pose(const graze_world *world, graze_body_id body, graze_pose *pose) {
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  *pose = found->pose;
  return GRAZE_OK;
}

graze_status graze_body_world_pose(graze_world *world, graze_body_id body, graze_pose *pose) {
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  gz_update_world_pose(world, found);
  *pose = *gz_world_pose(found);
  return GRAZE_OK;
}

static inline void jump(graze_world *world, gz_body *body, const graze_pose *pose) {
  body->pose = *pose;
  gz_mark_moved(world, body);
  if (body->flags & GZ_HAS_MOTION) {
    gz_resume_motion(world, body);
  }
}

graze_status graze_body_set_pose(graze_world *world, graze_body_id body, graze_pose pose) {
  GZ_TRY(gz_check_idle(world));
  gz_body *found;
  GZ_TRY(gz_find_body(world, body, &found));
  GZ_TRY(gz_pose_is_normal(&pose) ? GRAZE_OK : graze_pose_normalize(&pose));
  // One coordinate nearly always shows a move, and the compiler would compare all seven.
  if (pose.position.x != found->pose.position.x || found->flags & GZ_HAS_MOTION ||
      !gz_pose_equal(pose, found->pose)) {
    jump(world, found, &pose);
  }
  return GRAZE_OK;
}

static bool is_at_or_below(const graze_world *world, const gz_body *body, const gz_body *top) {
  while (body != top && top->flags & GZ_HAS_CHILDREN && body->flags & GZ_HAS_PARENT) {
    body = gz_body_at(world, body->record->parent);
  }
  return body == top;
}

/// The pose in the frame of `parent` that is `pose` in the world.
static graze_pose pose_within(graze_pose parent, graze_pose pose) {
  gz_transform frame = gz_transform_of(parent);
  return (graze_pose){gz_untransform_point(&frame, pose.position),
                      graze_quat_multiply(gz_conjugate(parent.rotation), pose.rotation)};
}

graze_status graze_body_set_parent(graze_world *world, graze_body_id body, graze_body_id parent) {
  GZ_TRY(gz_check_idle(world));
  gz_body *found, *above = NULL;
  GZ_TRY(gz_find_body(world, body, &found));
  gz_update_world_pose(world, found);
  graze_pose pose = *gz_world_pose(found);
  if (parent.generation) {
    GZ_TRY(gz_find_body(world, parent, &above));
    if (is_at_or_below(world, above, found)) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "'%s' as the parent of '%s' would make a cycle",
                        above->record->name, found->record->name);
    }
    gz_update_world_pose(world, above);
    pose = pose_within(*gz_world_pose(above), pose);
  }
  if (found->record->parent == (above ? parent.index : GZ_NO_SLOT)) {
    return GRAZE_OK;
  }
  GZ_TRY(graze_pose_normalize(&pose));
  gz_detach(world, found);
  if (above) {
    gz_attach(world, found, above);
  }
  jump(world, found, &pose);
  return GRAZE_OK;
}
