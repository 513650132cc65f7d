// Parents and children. World poses are worked out when needed, and nothing here recurses.
#include "world/bodies.h"

gz_body *gz_next_below(const gz_bodies *bodies, const gz_body *top, const gz_body *body,
                       bool skip_children) {
  if (!skip_children && body->record->first_child != GZ_NO_SLOT) {
    return gz_body_at(bodies, body->record->first_child);
  }
  for (; body != top; body = gz_body_at(bodies, body->record->parent)) {
    if (body->record->next_sibling != GZ_NO_SLOT) {
      return gz_body_at(bodies, body->record->next_sibling);
    }
  }
  return NULL;
}

bool gz_is_at_or_below(const gz_bodies *bodies, const gz_body *body, const gz_body *top) {
  while (body != top && top->flags & GZ_HAS_CHILDREN && body->flags & GZ_HAS_PARENT) {
    body = gz_parent_of(bodies, body);
  }
  return body == top;
}

void gz_mark_family(gz_bodies *bodies, gz_body *body) {
  for (gz_body *each = body; each;) {
    bool marked = each->flags & GZ_POSE_OUTDATED;
    each->flags |= each->flags & GZ_HAS_PARENT ? GZ_POSE_OUTDATED : 0;
    gz_list_changed(bodies, each);
    each = gz_next_below(bodies, body, each, marked);
  }
}

void gz_update_world_pose(gz_bodies *bodies, gz_body *body) {
  gz_body *above = body;
  while (above->flags & GZ_POSE_OUTDATED) {
    uint32_t slot = gz_slot_of(bodies, above);
    above = gz_body_at(bodies, above->record->parent);
    above->record->way_down = slot;
  }
  while (above != body) {
    gz_body *below = gz_body_at(bodies, above->record->way_down);
    below->record->world_pose = graze_pose_compose(*gz_world_pose(above), below->pose);
    below->flags &= ~(uint32_t)GZ_POSE_OUTDATED;
    above = below;
  }
}

void gz_update_world_poses(gz_bodies *bodies) {
  for (size_t i = 0; bodies->parented > 0 && i < bodies->changed.count; i++) {
    gz_update_world_pose(bodies, gz_body_at(bodies, bodies->changed.items[i]));
  }
}

void gz_attach(gz_bodies *bodies, gz_body *body, gz_body *parent) {
  gz_body_record *record = body->record;
  record->parent = gz_slot_of(bodies, parent);
  record->previous_sibling = GZ_NO_SLOT;
  record->next_sibling = parent->record->first_child;
  if (record->next_sibling != GZ_NO_SLOT) {
    gz_body_at(bodies, record->next_sibling)->record->previous_sibling = gz_slot_of(bodies, body);
  }
  parent->record->first_child = gz_slot_of(bodies, body);
  parent->flags |= GZ_HAS_CHILDREN;
  body->flags |= GZ_HAS_PARENT;
  bodies->parented++;
  gz_mark_moved(bodies, body);
}

void gz_detach(gz_bodies *bodies, gz_body *body) {
  if (!(body->flags & GZ_HAS_PARENT)) {
    return;
  }
  gz_body_record *record = body->record;
  gz_body *parent = gz_body_at(bodies, record->parent);
  if (record->previous_sibling != GZ_NO_SLOT) {
    gz_body_at(bodies, record->previous_sibling)->record->next_sibling = record->next_sibling;
  } else {
    parent->record->first_child = record->next_sibling;
  }
  if (record->next_sibling != GZ_NO_SLOT) {
    gz_body_at(bodies, record->next_sibling)->record->previous_sibling = record->previous_sibling;
  }
  if (parent->record->first_child == GZ_NO_SLOT) {
    parent->flags &= ~(uint32_t)GZ_HAS_CHILDREN;
  }
  record->parent = GZ_NO_SLOT;
  body->flags &= ~(uint32_t)(GZ_HAS_PARENT | GZ_POSE_OUTDATED);
  bodies->parented--;
}
