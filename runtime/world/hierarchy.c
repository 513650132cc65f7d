// Parents and children. World poses are worked out when needed, and nothing here recurses.
#include "world/bodies.h"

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
    above = gz_body_at(bodies, above->frame->parent);
    above->frame->way_down = slot;
  }
  while (above != body) {
    gz_body *below = gz_body_at(bodies, above->frame->way_down);
    gz_place_below(above, below);
    above = below;
  }
}

void gz_update_world_poses(gz_bodies *bodies) {
  for (size_t i = 0; bodies->parented > 0 && i < bodies->changed.count; i++) {
    gz_update_world_pose(bodies, gz_body_at(bodies, bodies->changed.items[i]));
  }
}

void gz_attach(gz_bodies *bodies, gz_body *body, gz_body *parent) {
  gz_frame *frame = body->frame;
  frame->parent = gz_slot_of(bodies, parent);
  frame->previous_sibling = GZ_NO_SLOT;
  frame->next_sibling = parent->frame->first_child;
  if (frame->next_sibling != GZ_NO_SLOT) {
    gz_body_at(bodies, frame->next_sibling)->frame->previous_sibling = gz_slot_of(bodies, body);
  }
  parent->frame->first_child = gz_slot_of(bodies, body);
  parent->flags |= GZ_HAS_CHILDREN;
  body->flags |= GZ_HAS_PARENT;
  bodies->parented++;
  gz_mark_moved(bodies, body);
}

void gz_detach(gz_bodies *bodies, gz_body *body) {
  if (!(body->flags & GZ_HAS_PARENT)) {
    return;
  }
  gz_frame *frame = body->frame;
  gz_body *parent = gz_body_at(bodies, frame->parent);
  if (frame->previous_sibling != GZ_NO_SLOT) {
    gz_body_at(bodies, frame->previous_sibling)->frame->next_sibling = frame->next_sibling;
  } else {
    parent->frame->first_child = frame->next_sibling;
  }
  if (frame->next_sibling != GZ_NO_SLOT) {
    gz_body_at(bodies, frame->next_sibling)->frame->previous_sibling = frame->previous_sibling;
  }
  if (parent->frame->first_child == GZ_NO_SLOT) {
    parent->flags &= ~(uint32_t)GZ_HAS_CHILDREN;
  }
  frame->parent = GZ_NO_SLOT;
  body->flags &= ~(uint32_t)(GZ_HAS_PARENT | GZ_POSE_OUTDATED);
  bodies->parented--;
}
