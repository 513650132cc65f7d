// Joint values, and the poses that they give.
#include "robot/model.h"

graze_pose gz_joint_pose(const graze_model *model, uint32_t joint, double amount) {
  const graze_joint *own = &model->joints[joint];
  graze_pose pose = own->origin;
  if (own->type == GRAZE_JOINT_PRISMATIC) {
    pose.position = graze_pose_apply(pose, gz_scale(own->axis, amount));
    return pose;
  }
  double sine, cosine;
  graze_sin_cos(amount / 2, &sine, &cosine);
  graze_vec3 v = gz_scale(model->states[joint].unit_axis, sine);
  graze_quat turn = {v.x + 0.0, v.y + 0.0, v.z + 0.0, cosine};
  // As graze_quat_multiply, without the call where the product is a unit already.
  pose.rotation = gz_quat_multiply(own->origin.rotation, turn);
  if (!gz_pose_is_normal(&pose)) {
    pose.rotation = graze_quat_multiply(own->origin.rotation, turn);
  }
  return pose;
}

static graze_status check_index(const graze_model *model, uint32_t joint) {
  return joint < model->joint_count
             ? GRAZE_OK
             : graze_fail(GRAZE_ERROR_ARGUMENT, "there is no joint %u: the model has %u", joint,
                          model->joint_count);
}

static graze_status check_usable(const graze_model *model) {
  gz_body *root;
  GZ_TRY(gz_check_idle(model->world));
  return gz_find_body(model->world, model->root, &root);
}

graze_status gz_model_choose(graze_model *model, const uint32_t *joints, size_t count) {
  GZ_TRY(check_usable(model));
  while (model->chosen.count > 0) {
    model->states[model->chosen.items[--model->chosen.count]].column = GRAZE_NO_JOINT;
  }
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(check_index(model, joints[i]));
    const graze_joint *joint = &model->joints[joints[i]];
    if (joint->leader != GRAZE_NO_JOINT) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "the joint \"%s\" mimics \"%s\": set that one",
                        joint->name, model->joints[joint->leader].name);
    }
    if (model->states[joints[i]].column != GRAZE_NO_JOINT) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "the joint \"%s\" is given twice", joint->name);
    }
    model->states[joints[i]].column = (uint32_t)i;
    model->chosen.items[model->chosen.count++] = joints[i];
  }
  return GRAZE_OK;
}

static graze_status refuse_value(const graze_joint *joint, double value) {
  if (!isfinite(value)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "the joint \"%s\" must have a finite value, not %s",
                      joint->name, isnan(value) ? "NaN" : "infinity");
  }
  return graze_fail(GRAZE_ERROR_ARGUMENT,
                    "the joint \"%s\" can't be at %.9g: its limits are %.9g to %.9g%s", joint->name,
                    value, gz_max(joint->lower, -GRAZE_MAX_COORDINATE),
                    gz_min(joint->upper, GRAZE_MAX_COORDINATE),
                    joint->type == GRAZE_JOINT_REVOLUTE ? " degrees" : "");
}

/// A slide, or a factor, can take a link past the limit of coordinates from a value within it.
static graze_status check_reach(const graze_model *model, uint32_t joint, double value) {
  const graze_joint *own = &model->joints[joint];
  double amount = gz_joint_amount(model, joint, value);
  if (own->type == GRAZE_JOINT_PRISMATIC &&
      gz_length(own->origin.position) + gz_length(own->axis) * fabs(amount) >
          GRAZE_MAX_COORDINATE) {
    return graze_fail(GRAZE_ERROR_LIMIT, "the joint \"%s\" would slide past the limit of %g",
                      own->name, GRAZE_MAX_COORDINATE);
  }
  return GRAZE_OK;
}

/// The joint after `joint` among a leader and then those that mimic it.
static uint32_t next_of_family(const graze_model *model, uint32_t joint) {
  const gz_joint_state *state = &model->states[joint];
  return model->joints[joint].leader == GRAZE_NO_JOINT ? state->first_follower
                                                       : state->next_follower;
}

graze_status gz_model_check_values(const graze_model *model, const double *values) {
  for (size_t i = 0; i < model->chosen.count; i++) {
    uint32_t leader = model->chosen.items[i];
    const gz_joint_state *state = &model->states[leader];
    if (!(values[i] >= state->lowest && values[i] <= state->highest)) {
      return refuse_value(&model->joints[leader], values[i]);
    }
    for (uint32_t joint = leader; state->slides && joint != GRAZE_NO_JOINT;
         joint = next_of_family(model, joint)) {
      GZ_TRY(check_reach(model, joint, values[i]));
    }
  }
  return GRAZE_OK;
}

static double blocked_at(const graze_model *model, uint32_t joint) {
  const gz_body *body = gz_body_or_removed(&model->world->bodies, model->joints[joint].body);
  return body ? body->record->blocked_at : INFINITY;
}

/// The value that it was last set to, unless a block stopped it on the way there.
static double reached_value(const graze_model *model, uint32_t joint) {
  const gz_joint_state *state = &model->states[joint];
  double value = model->joints[joint].value;
  if (state->swept_in == 0) {
    return value;
  }
  double fraction = blocked_at(model, joint) - (double)(state->swept_in - 1);
  return fraction < 1 ? state->swept_from + fraction * (value - state->swept_from) : value;
}

graze_status graze_model_joint_reached(const graze_model *model, uint32_t joint, double *value,
                                       double *stop_time) {
  GZ_TRY(check_index(model, joint));
  *value = reached_value(model, joint);
  *stop_time = blocked_at(model, joint) / model->world->def.rate;
  return GRAZE_OK;
}

/// Notes where the next step's sweep of a joint starts, before its link is moved.
static void note_sweep(graze_model *model, uint32_t joint, gz_body *link, double from, bool swept) {
  gz_joint_state *state = &model->states[joint];
  int64_t next = model->world->step_index + 1;
  state->swept_from = state->swept_in == next ? state->swept_from : from;
  state->swept_in = swept && !(link->flags & GZ_HAS_MOTION) ? next : 0;
  link->record->blocked_at = INFINITY;
}

/// Moves a link to where `value`, its joint's or its leader's, puts it.
static graze_status place_link(graze_model *model, uint32_t joint, double value, bool swept) {
  graze_joint *own = &model->joints[joint];
  double before = reached_value(model, joint);
  own->value = own->leader == GRAZE_NO_JOINT ? value : own->factor * value + own->shift;
  gz_body *body = gz_body_or_removed(&model->world->bodies, own->body);
  if (!body || !(body->flags & GZ_ALIVE)) {
    return GRAZE_OK;
  }
  note_sweep(model, joint, body, before, swept);
  // A motion has taken the link away from its last value, so the shortest turn must do.
  gz_turn turn = {0};
  if (body->flags & GZ_HAS_MOTION) {
    GZ_TRY(graze_body_set_motion(model->world, own->body, NULL));
  } else if (swept && own->type != GRAZE_JOINT_PRISMATIC) {
    graze_pose frame = {.rotation = own->origin.rotation};
    turn = (gz_turn){graze_pose_apply(frame, model->states[joint].unit_axis), own->value - before};
  }
  graze_pose pose = gz_joint_pose(model, joint, gz_joint_amount(model, joint, value));
  GZ_TRY(gz_pose_is_normal(&pose) ? GRAZE_OK : graze_pose_normalize(&pose));
  if (swept) {
    gz_animate_to(model->world, body, &pose, turn);
  } else {
    gz_jump_to(model->world, body, &pose);
  }
  return GRAZE_OK;
}

static graze_status set_joints(graze_model *model, const uint32_t *joints, size_t count,
                               const double *values, bool jump) {
  GZ_TRY(gz_model_choose(model, joints, count));
  GZ_TRY(gz_model_check_values(model, values));
  int64_t step = model->world->step_index;
  if (model->set_after_step != step) {
    model->animated = model->set_after_step == step - 1;
    model->set_after_step = step;
  }
  for (size_t i = 0; i < count; i++) {
    for (uint32_t joint = joints[i]; joint != GRAZE_NO_JOINT;
         joint = next_of_family(model, joint)) {
      GZ_TRY(place_link(model, joint, values[i], model->animated && !jump));
    }
  }
  return GRAZE_OK;
}

graze_status graze_model_set_joints(graze_model *model, const uint32_t *joints, size_t count,
                                    const double *values) {
  return set_joints(model, joints, count, values, false);
}

graze_status graze_model_jump_joints(graze_model *model, const uint32_t *joints, size_t count,
                                     const double *values) {
  return set_joints(model, joints, count, values, true);
}

static graze_status apply_offset(graze_model *model, uint32_t joint) {
  const graze_joint *own = &model->joints[joint];
  const gz_body *body = gz_body_or_removed(&model->world->bodies, own->body);
  double value = reached_value(model, own->leader == GRAZE_NO_JOINT ? joint : own->leader);
  return body && body->flags & GZ_HAS_MOTION ? GRAZE_OK : place_link(model, joint, value, false);
}

graze_status graze_model_set_offsets(graze_model *model, const uint32_t *joints, size_t count,
                                     const double *offsets) {
  GZ_TRY(check_usable(model));
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(check_index(model, joints[i]));
    if (!(fabs(offsets[i]) <= GZ_MAX_OFFSET)) {
      return graze_fail(GRAZE_ERROR_ARGUMENT,
                        "the offset of the joint \"%s\" must be finite and within %g, not %g",
                        model->joints[joints[i]].name, GZ_MAX_OFFSET, offsets[i]);
    }
  }
  for (size_t i = 0; i < count; i++) {
    model->joints[joints[i]].offset = offsets[i];
  }
  model->world->bodies.revision++; // a link may stay where it is, and yet reach farther
  for (size_t i = 0; i < count; i++) {
    bool leads = model->joints[joints[i]].leader == GRAZE_NO_JOINT;
    for (uint32_t joint = joints[i]; joint != GRAZE_NO_JOINT;
         joint = leads ? next_of_family(model, joint) : GRAZE_NO_JOINT) {
      GZ_TRY(apply_offset(model, joint));
    }
  }
  return GRAZE_OK;
}

// From the top down, as the world composes poses, so that the bits are the same.
graze_status graze_model_body_pose(graze_model *model, const uint32_t *joints, size_t count,
                                   const double *values, graze_body_id body, graze_pose *pose) {
  GZ_TRY(gz_model_choose(model, joints, count));
  GZ_TRY(gz_model_check_values(model, values));
  gz_body *each;
  GZ_TRY(gz_find_body(model->world, body, &each));
  model->chain.count = 0;
  for (uint32_t slot = body.index; slot != GZ_NO_SLOT;
       slot = gz_body_at(&model->world->bodies, slot)->frame->parent) {
    GZ_TRY(GZ_PUSH(&model->chain, slot));
  }
  for (size_t i = model->chain.count; i-- > 0;) {
    each = gz_body_at(&model->world->bodies, model->chain.items[i]);
    uint32_t joint = gz_model_joint_of(model, each->record->id);
    uint32_t column = joint == GRAZE_NO_JOINT ? joint : gz_joint_column(model, joint);
    graze_pose local =
        column == GRAZE_NO_JOINT
            ? each->pose
            : gz_joint_pose(model, joint, gz_joint_amount(model, joint, values[column]));
    *pose = i + 1 == model->chain.count ? local : graze_pose_compose(*pose, local);
  }
  return GRAZE_OK;
}
