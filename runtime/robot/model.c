// Making a model from a list of joints.
#include "robot/model.h"

#include "motion/motion.h"

/// A URDF rounds its limits: 90° may be written 1.570796. In radians, or lengths.
static const double LIMIT_SLACK = 1e-6;

graze_joint graze_joint_default(void) {
  return (graze_joint){.origin = graze_pose_identity(),
                       .axis = {0, 0, 1},
                       .lower = -INFINITY,
                       .upper = INFINITY,
                       .leader = GRAZE_NO_JOINT,
                       .factor = 1};
}

static uint64_t hash_of(graze_body_id body) {
  return gz_hash_bytes(&body.generation, sizeof body.generation);
}

static bool has_body(const void *joint, const void *body) {
  return ((const graze_joint *)joint)->body.generation == ((const graze_body_id *)body)->generation;
}

uint32_t gz_model_joint_of(const graze_model *model, graze_body_id body) {
  const graze_joint *joint = gz_table_find(&model->by_body, hash_of(body), has_body, &body);
  return joint ? (uint32_t)(joint - model->joints) : GRAZE_NO_JOINT;
}

static bool has_name(const void *joint, const void *name) {
  return strcmp(((const graze_joint *)joint)->name, name) == 0;
}

uint32_t graze_model_find_joint(const graze_model *model, const char *name) {
  const graze_joint *joint =
      gz_table_find(&model->by_name, gz_hash_bytes(name, strlen(name)), has_name, name);
  return joint ? (uint32_t)(joint - model->joints) : GRAZE_NO_JOINT;
}

const graze_joint *graze_model_joints(const graze_model *model, size_t *count) {
  *count = model->joint_count;
  return model->joints;
}

static bool is_below(const graze_world *world, const gz_body *body, graze_body_id root) {
  while (body->flags & GZ_HAS_PARENT) {
    body = gz_body_at(&world->bodies, body->frame->parent);
    if (body->generation == root.generation) {
      return true;
    }
  }
  return false;
}

/// What is wrong with a joint, given those before it; or NULL.
static const char *fault_of(const graze_model *model, const graze_joint *joint) {
  const gz_body *body = gz_body_or_removed(&model->world->bodies, joint->body);
  graze_pose origin = joint->origin;
  bool mimics = joint->leader != GRAZE_NO_JOINT;
  if (graze_model_find_joint(model, joint->name) != GRAZE_NO_JOINT) {
    return "another joint has that name";
  }
  if ((unsigned)joint->type > GRAZE_JOINT_PRISMATIC) {
    return "its type is not a graze_joint_type";
  }
  if (!body || !(body->flags & GZ_ALIVE) || !is_below(model->world, body, model->root)) {
    return "its body must be below the root";
  }
  if (gz_model_joint_of(model, joint->body) != GRAZE_NO_JOINT) {
    return "another joint has that body";
  }
  if (graze_pose_normalize(&origin) != GRAZE_OK) {
    return "its origin must be a finite pose";
  }
  if (!gz_within_limits(joint->axis) || gz_max_norm(joint->axis) == 0) {
    return "its axis must be finite, and have a direction";
  }
  if (!(joint->lower <= joint->upper)) {
    return "its lower limit must not be above its upper one";
  }
  if (mimics && (joint->leader >= model->joint_count ||
                 model->joints[joint->leader].leader != GRAZE_NO_JOINT)) {
    return "its leader must be a joint that mimics none";
  }
  if (!gz_within_limits(gz_vec(joint->factor, joint->shift, joint->offset))) {
    return "its factor, shift and offset must be finite";
  }
  return NULL;
}

static graze_status admit_joint(graze_model *model, uint32_t index) {
  graze_joint *joint = &model->joints[index];
  const char *fault = fault_of(model, joint);
  if (fault) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "the joint \"%s\": %s", joint->name, fault);
  }
  GZ_TRY(graze_pose_normalize(&joint->origin));
  gz_table_insert(&model->by_body, hash_of(joint->body), joint);
  gz_table_insert(&model->by_name, gz_hash_bytes(joint->name, strlen(joint->name)), joint);
  double slack = LIMIT_SLACK / (joint->type == GRAZE_JOINT_REVOLUTE ? GZ_RADIANS_PER_DEGREE : 1);
  gz_joint_state *state = &model->states[index];
  state->unit_axis = gz_normalize(joint->axis);
  state->lowest = gz_max(joint->lower - slack, -GRAZE_MAX_COORDINATE);
  state->highest = gz_min(joint->upper + slack, GRAZE_MAX_COORDINATE);
  model->states[joint->leader == GRAZE_NO_JOINT ? index : joint->leader].slides |=
      joint->type == GRAZE_JOINT_PRISMATIC;
  if (joint->leader != GRAZE_NO_JOINT) {
    state->next_follower = model->states[joint->leader].first_follower;
    model->states[joint->leader].first_follower = index;
  }
  return GRAZE_OK;
}

static graze_status copy_joints(graze_model *model, const graze_joint *joints) {
  size_t count = model->joint_count, size = 1;
  for (size_t i = 0; i < count; i++) {
    if (!joints[i].name) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "joints[%zu] has no name", i);
    }
    size += strlen(joints[i].name) + 1;
  }
  model->joints = gz_alloc(count + 1, sizeof *model->joints);
  model->states = gz_alloc(count + 1, sizeof *model->states);
  char *text = model->names = gz_alloc(size, 1);
  if (!model->joints || !model->states || !text) {
    return gz_out_of_memory();
  }
  for (size_t i = 0; i < count; i++) {
    model->joints[i] = joints[i];
    model->joints[i].name = text;
    text = stpcpy(text, joints[i].name) + 1;
    model->states[i] = (gz_joint_state){.first_follower = GRAZE_NO_JOINT, .column = GRAZE_NO_JOINT};
  }
  GZ_TRY(GZ_RESERVE(&model->chosen, count));
  GZ_TRY(gz_table_reserve(&model->by_body, count));
  GZ_TRY(gz_table_reserve(&model->by_name, count));
  for (uint32_t i = 0; i < count; i++) {
    GZ_TRY(admit_joint(model, i));
  }
  return GRAZE_OK;
}

static graze_status place_links(graze_model *model) {
  uint32_t *leaders = gz_alloc(model->joint_count + 1, sizeof *leaders), count = 0;
  double *values = gz_alloc(model->joint_count + 1, sizeof *values);
  for (uint32_t i = 0; leaders && values && i < model->joint_count; i++) {
    if (model->joints[i].leader == GRAZE_NO_JOINT) {
      leaders[count] = i;
      values[count++] = model->joints[i].value;
    }
  }
  graze_status status = leaders && values ? graze_model_jump_joints(model, leaders, count, values)
                                          : gz_out_of_memory();
  gz_free(leaders);
  gz_free(values);
  model->set_after_step = GZ_NEVER_SET;
  return status;
}

graze_status graze_model_create(graze_world *world, graze_body_id root, const graze_joint *joints,
                                size_t count, graze_model **model) {
  gz_body *top;
  GZ_TRY(gz_find_body(world, root, &top));
  if (count > GRAZE_MAX_BODIES) {
    return graze_fail(GRAZE_ERROR_LIMIT, "a model's limit is %u joints", GRAZE_MAX_BODIES);
  }
  graze_model *made = gz_alloc(1, sizeof *made);
  if (!made) {
    return gz_out_of_memory();
  }
  *made = (graze_model){.world = world, .root = root, .joint_count = (uint32_t)count};
  graze_status status = copy_joints(made, joints);
  status = status == GRAZE_OK ? place_links(made) : status;
  if (status != GRAZE_OK) {
    graze_model_destroy(made);
    return status;
  }
  *model = made;
  return GRAZE_OK;
}

void graze_model_destroy(graze_model *model) {
  if (model) {
    gz_checker_free(model->checker);
    gz_free(model->by_body.slots);
    gz_free(model->by_name.slots);
    gz_free(model->chosen.items);
    gz_free(model->chain.items);
    gz_free(model->joints);
    gz_free(model->states);
    gz_free(model->names);
    gz_free(model);
  }
}
