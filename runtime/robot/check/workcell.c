// Laying out what the chosen joints move: its frames, its parts, and their levers.
#include "robot/check/layout.h"

static gz_float_pose float_pose(graze_pose pose, double unit) {
  gz_transform transform = gz_transform_of(pose);
  gz_float_pose narrow;
  for (int row = 0; row < 3; row++) {
    for (int column = 0; column < 3; column++) {
      narrow.rows[row][column] = (float)gz_component(transform.rows[row], column);
    }
    narrow.rows[row][3] = (float)(gz_component(pose.position, row) / unit);
  }
  return narrow;
}

/// The joint that places a body, if it or its leader is chosen; else GRAZE_NO_JOINT.
static uint32_t chosen_joint_of(const graze_model *model, const gz_body *body) {
  uint32_t joint = gz_model_joint_of(model, body->record->id);
  bool chosen = joint != GRAZE_NO_JOINT && gz_joint_column(model, joint) != GRAZE_NO_JOINT;
  return chosen ? joint : GRAZE_NO_JOINT;
}

/// The pose of a body that stands still, in the fixed frame.
static graze_pose fixed_pose(const gz_layout *layout, const gz_body *body) {
  graze_pose pose = *gz_world_pose(body);
  pose.position = gz_sub(pose.position, layout->cell->center);
  return pose;
}

static double travel_of(const graze_model *model, uint32_t joint) {
  uint32_t leader = model->joints[joint].leader;
  const gz_joint_state *range = &model->states[leader == GRAZE_NO_JOINT ? joint : leader];
  return gz_max(fabs(gz_joint_amount(model, joint, range->lowest)),
                fabs(gz_joint_amount(model, joint, range->highest)));
}

/// Adds the frame of a joint whose link hangs from `above`, and gives the link's pose in it.
static graze_status add_frame(gz_layout *layout, uint32_t joint, const gz_chain_node *above,
                              graze_pose *in_frame) {
  const graze_model *model = layout->model;
  const graze_joint *own = &model->joints[joint];
  // The shortest turn from Z to the axis is accurate only if that points up.
  graze_vec3 axis = model->states[joint].unit_axis;
  double sign = axis.z < 0 ? -1 : 1;
  graze_pose to_axis = {.rotation = {-sign * axis.y, sign * axis.x, 0, 1 + sign * axis.z}};
  GZ_TRY(graze_pose_normalize(&to_axis));
  *in_frame = graze_pose_inverse(to_axis);
  bool slides = own->type == GRAZE_JOINT_PRISMATIC;
  gz_joint_frame frame = {
      .parent = above->frame,
      .depth = layout->cell->frames.items[above->frame].depth + 1,
      .joint = joint,
      .column = gz_joint_column(model, joint),
      .slides = slides,
      .origin = graze_pose_compose(graze_pose_compose(above->in_frame, own->origin), to_axis),
      .rate = slides ? sign * gz_length(own->axis) : sign / 360,
      .travel = slides ? travel_of(model, joint) * gz_length(own->axis) : 0};
  return GZ_PUSH(&layout->cell->frames, frame);
}

static graze_status add_node(gz_layout *layout, gz_body *body, gz_chain_node node) {
  layout->roles[gz_slot_of(layout->bodies, body)].node = (uint32_t)layout->cell->nodes.count;
  return GZ_PUSH(&layout->cell->nodes, node);
}

static graze_status add_moving_node(gz_layout *layout, gz_body *body, uint32_t parent) {
  gz_workcell *cell = layout->cell;
  const gz_chain_node *above = &cell->nodes.items[parent];
  gz_chain_node node = {.parent = parent, .frame = above->frame, .pose = body->pose};
  uint32_t joint = chosen_joint_of(layout->model, body);
  node.is_link = joint != GRAZE_NO_JOINT;
  if (node.is_link) {
    node.frame = (uint32_t)cell->frames.count;
    GZ_TRY(add_frame(layout, joint, above, &node.in_frame));
  } else {
    node.in_frame = graze_pose_compose(above->in_frame, body->pose);
  }
  return add_node(layout, body, node);
}

/// Adds a link that no chosen joint is above, and all below it.
static graze_status add_branch(gz_layout *layout, gz_body *top) {
  gz_workcell *cell = layout->cell;
  gz_bodies *bodies = layout->bodies;
  gz_body *parent = top->flags & GZ_HAS_PARENT ? gz_body_at(bodies, top->frame->parent) : NULL;
  uint32_t base = parent ? layout->roles[top->frame->parent].node : GZ_NO_SLOT;
  if (base == GZ_NO_SLOT) {
    gz_chain_node node = {.parent = GZ_NO_SLOT,
                          .pose = parent ? *gz_world_pose(parent) : graze_pose_identity()};
    base = (uint32_t)cell->nodes.count;
    if (base == 0) {
      const graze_joint *joint = &layout->model->joints[chosen_joint_of(layout->model, top)];
      cell->center = graze_pose_apply(node.pose, joint->origin.position);
    }
    node.in_frame = (graze_pose){gz_sub(node.pose.position, cell->center), node.pose.rotation};
    GZ_TRY(parent ? add_node(layout, parent, node) : GZ_PUSH(&cell->nodes, node));
  }
  for (gz_body *each = top; each; each = gz_next_below(bodies, top, each, false)) {
    GZ_TRY(add_moving_node(layout, each,
                           each == top ? base : layout->roles[each->frame->parent].node));
  }
  return GRAZE_OK;
}

static bool starts_branch(const gz_layout *layout, const gz_body *body) {
  if (!body || !(body->flags & GZ_ALIVE) ||
      chosen_joint_of(layout->model, body) == GRAZE_NO_JOINT) {
    return false;
  }
  while (body->flags & GZ_HAS_PARENT) {
    body = gz_body_at(layout->bodies, body->frame->parent);
    if (chosen_joint_of(layout->model, body) != GRAZE_NO_JOINT) {
      return false;
    }
  }
  return true;
}

/// The radius of the largest moving body, rounded down to a power of two.
static double choose_unit(const gz_layout *layout) {
  double largest = 0;
  for (uint32_t slot = 0; slot < layout->bodies->slots.count; slot++) {
    const gz_body *body = gz_body_at(layout->bodies, slot);
    if (gz_layout_moves(layout, slot) && body->shape) {
      largest = gz_max(largest, body->shape->radius);
    }
  }
  return largest > 0x1p-1000 ? ldexp(1, ilogb(largest)) : 1;
}

static graze_status add_frames(gz_layout *layout) {
  gz_workcell *cell = layout->cell;
  const graze_model *model = layout->model;
  GZ_TRY(GZ_PUSH(&cell->frames, (gz_joint_frame){.origin = graze_pose_identity()}));
  for (uint32_t joint = 0; joint < model->joint_count; joint++) {
    gz_body *body = gz_body_or_removed(layout->bodies, model->joints[joint].body);
    GZ_TRY(starts_branch(layout, body) ? add_branch(layout, body) : GRAZE_OK);
  }
  cell->unit = choose_unit(layout);
  for (size_t i = 0; i < cell->frames.count; i++) {
    gz_joint_frame *frame = &cell->frames.items[i];
    frame->place = float_pose(frame->origin, cell->unit);
    frame->rate /= frame->slides ? cell->unit : 1;
    frame->length = cell->frames.items[frame->parent].length +
                    (float)(gz_length(frame->origin.position) / cell->unit);
  }
  return GRAZE_OK;
}

static uint64_t hash_of(const graze_mesh *mesh) {
  uintptr_t address = (uintptr_t)mesh;
  return gz_hash_bytes(&address, sizeof address);
}

static bool has_key(const void *record, const void *key) {
  const gz_hull *hull = record, *wanted = key;
  return hull->mesh == wanted->mesh && hull->solid == wanted->solid && hull->unit == wanted->unit;
}

static graze_status find_hull(const gz_layout *layout, const gz_body *body, gz_hull **hull) {
  gz_workcell *cell = layout->cell;
  gz_instance instance = gz_body_instance(body);
  graze_mesh *mesh = body->flags & GZ_DEFORMS ? NULL : body->shape->mesh;
  gz_hull wanted = {.mesh = mesh, .solid = instance.solid, .unit = cell->unit};
  *hull = gz_table_find(&cell->hulls_by_mesh, hash_of(mesh), has_key, &wanted);
  if (!*hull) {
    GZ_TRY(GZ_RESERVE(&cell->hulls, cell->hulls.count + 1));
    GZ_TRY(gz_table_reserve(&cell->hulls_by_mesh, 1));
    GZ_TRY(mesh ? gz_hull_of_instance(layout->model->world->contexts, &instance, cell->unit, hull)
                : gz_hull_of_bounds(gz_local_bounds(body), cell->unit, hull));
    cell->hulls.items[cell->hulls.count++] = *hull;
    if (mesh) {
      gz_table_insert(&cell->hulls_by_mesh, hash_of(mesh), *hull);
    }
  }
  (*hull)->used = true;
  return GRAZE_OK;
}

static void drop_unused_hulls(gz_workcell *cell) {
  size_t kept = 0;
  for (size_t i = 0; i < cell->hulls.count; i++) {
    gz_hull *hull = cell->hulls.items[i];
    if (hull->used) {
      hull->used = false;
      cell->hulls.items[kept++] = hull;
      continue;
    }
    if (hull->mesh) {
      gz_table_remove(&cell->hulls_by_mesh, hash_of(hull->mesh), hull);
    }
    gz_hull_free(hull);
  }
  cell->hulls.count = kept;
}

/// Carries a ball around the part up through its joints. Each that turns sweeps it into a larger
/// one, centred on the axis.
static graze_status add_levers(gz_layout *layout, uint32_t frame, gz_reach_ball ball) {
  gz_workcell *cell = layout->cell;
  double travel = 0;
  for (; frame != GZ_FIXED_FRAME; frame = cell->frames.items[frame].parent) {
    const gz_joint_frame *joint = &cell->frames.items[frame];
    if (!joint->slides) {
      ball.radius += gz_length(gz_vec(ball.center.x, ball.center.y, 0));
      ball.center.x = ball.center.y = 0;
    }
    GZ_TRY(GZ_PUSH(&cell->levers, (float)(ball.radius / cell->unit)));
    ball.center = graze_pose_apply(joint->origin, ball.center);
    travel += joint->travel;
  }
  return GZ_PUSH(&layout->ranges,
                 (gz_reach_ball){gz_add(ball.center, cell->center), ball.radius + travel});
}

graze_status gz_layout_add_part(gz_layout *layout, uint32_t slot) {
  gz_workcell *cell = layout->cell;
  gz_body_role *role = &layout->roles[slot];
  if (role->part != GZ_NO_SLOT) {
    return GRAZE_OK;
  }
  gz_body *body = gz_body_at(layout->bodies, slot);
  gz_hull *hull;
  GZ_TRY(find_hull(layout, body, &hull));
  const gz_chain_node *node = gz_layout_moves(layout, slot) ? &cell->nodes.items[role->node] : NULL;
  graze_pose place =
      graze_pose_compose(node ? node->in_frame : fixed_pose(layout, body), hull->frame);
  gz_cell_part part = {.place = float_pose(place, cell->unit),
                       .half = {hull->half[0], hull->half[1], hull->half[2]},
                       .reach = hull->reach,
                       .frame = node ? node->frame : GZ_FIXED_FRAME,
                       .unturned = !node && place.rotation.x == 0 && place.rotation.y == 0 &&
                                   place.rotation.z == 0,
                       .hull = hull,
                       .first_lever = (uint32_t)cell->levers.count,
                       .node = node ? role->node : GZ_NO_SLOT,
                       .slot = slot};
  part.extent = cell->frames.items[part.frame].length +
                (float)(gz_length(place.position) / cell->unit) + hull->reach;
  if (node) {
    GZ_TRY(
        add_levers(layout, part.frame, (gz_reach_ball){place.position, hull->reach * cell->unit}));
  }
  role->part = (uint32_t)cell->parts.count;
  return GZ_PUSH(&cell->parts, part);
}

static graze_status lay_out(gz_layout *layout) {
  gz_bodies *bodies = layout->bodies;
  layout->roles = gz_alloc(bodies->slots.count, sizeof *layout->roles);
  if (!layout->roles) {
    return gz_out_of_memory();
  }
  for (size_t slot = 0; slot < bodies->slots.count; slot++) {
    layout->roles[slot] = (gz_body_role){GZ_NO_SLOT, GZ_NO_SLOT};
  }
  gz_update_world_poses(bodies);
  GZ_TRY(add_frames(layout));
  for (size_t rank = 0; rank < bodies->ranks.count; rank++) {
    const gz_body *body = gz_living_at_rank(bodies, rank);
    if (body && body->shape && gz_layout_moves(layout, gz_slot_of(bodies, body))) {
      GZ_TRY(gz_layout_add_part(layout, gz_slot_of(bodies, body)));
    }
  }
  layout->cell->moving_parts = (uint32_t)layout->cell->parts.count;
  return gz_layout_add_pairs(layout);
}

graze_status gz_workcell_build(gz_workcell *cell, const graze_model *model) {
  cell->frames.count = cell->nodes.count = cell->parts.count = 0;
  cell->levers.count = cell->pairs.count = 0;
  cell->standing[0] = cell->standing[1] = GZ_NO_SLOT;
  gz_layout layout = {.cell = cell, .model = model, .bodies = &model->world->bodies};
  graze_status status = lay_out(&layout);
  gz_free(layout.roles);
  gz_free(layout.ranges.items);
  drop_unused_hulls(cell);
  return status;
}

void gz_workcell_free(gz_workcell *cell) {
  drop_unused_hulls(cell);
  gz_free(cell->frames.items);
  gz_free(cell->nodes.items);
  gz_free(cell->parts.items);
  gz_free(cell->levers.items);
  gz_free(cell->pairs.items);
  gz_free((void *)cell->hulls.items);
  gz_free(cell->hulls_by_mesh.slots);
}
