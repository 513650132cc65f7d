// Making a chain, and its forward kinematics.
#include "model/chain.h"

#include <string.h>

#include "base/status.h"
#include "geometry/transform.h"

static uint32_t joint_placing(const graze_joint *joints, size_t count, graze_body_id body) {
  for (uint32_t i = 0; i < count; i++) {
    if (joints[i].body.index == body.index && joints[i].body.generation == body.generation) {
      return i;
    }
  }
  return GRAZE_NO_JOINT;
}

static uint32_t variable_for(gz_chain *chain, const graze_joint *joints, uint32_t joint) {
  uint32_t found = 0;
  while (found < chain->variable_count && chain->variables[found].joint != joint) {
    found++;
  }
  if (found == chain->variable_count) {
    const graze_joint *own = &joints[joint];
    chain->variables[chain->variable_count++] = (gz_chain_variable){
        joint, own->lower, own->upper, .periodic = own->type == GRAZE_JOINT_REVOLUTE};
  }
  return found;
}

/// `above` is the fixed pose between the link before and the joint's parent.
static void add_link(gz_chain *chain, const graze_joint *joints, uint32_t joint, graze_pose above) {
  const graze_joint *own = &joints[joint];
  bool turns = own->type == GRAZE_JOINT_REVOLUTE, mimics = own->leader != GRAZE_NO_JOINT;
  gz_chain_link *link = &chain->links[chain->link_count++];
  *link = (gz_chain_link){.origin = graze_pose_compose(above, own->origin),
                          .axis = turns ? gz_normalize(own->axis) : own->axis,
                          .turns = turns,
                          .variable = variable_for(chain, joints, mimics ? own->leader : joint),
                          .factor = mimics ? own->factor : 1,
                          .shift = mimics ? own->shift : 0};
  chain->variables[link->variable].periodic &= turns && link->factor == floor(link->factor);
}

static void measure(gz_chain *chain, const graze_joint *joints) {
  bool has_turned = false;
  double unit = 1; // of a slide, which a model's scale changes
  for (uint32_t i = 0; i < chain->link_count; i++) {
    const gz_chain_link *link = &chain->links[i];
    const gz_chain_variable *variable = &chain->variables[link->variable];
    double travel = link->factor * gz_max(fabs(variable->lower), fabs(variable->upper));
    unit = link->turns ? unit : gz_length(link->axis);
    if (has_turned) {
      chain->length += gz_length(link->origin.position);
      chain->length += !link->turns && isfinite(travel) ? unit * fabs(travel) : 0;
    }
    has_turned |= link->turns;
  }
  chain->length += has_turned ? gz_length(chain->tool.position) : 0;
  chain->length = chain->length > 0 ? chain->length : unit;
  for (uint32_t i = 0; i < chain->variable_count; i++) {
    bool turns = joints[chain->variables[i].joint].type == GRAZE_JOINT_REVOLUTE;
    chain->variables[i].step = turns ? 1 / GZ_RADIANS_PER_DEGREE : chain->length / unit;
  }
}

graze_status gz_chain_make(graze_world *world, const graze_model *model, graze_body_id body,
                           gz_chain *chain) {
  size_t joint_count = 0, count = 0;
  const graze_joint *joints = graze_model_joints(model, &joint_count);
  // From the body upward: each joint, and the fixed pose that follows its link.
  uint32_t passed[GZ_MAX_CHAIN_LINKS];
  graze_pose fixed[GZ_MAX_CHAIN_LINKS + 1] = {graze_pose_identity()};
  graze_body_info info;
  for (; graze_body_exists(world, body); body = info.parent) {
    GZ_TRY(graze_body_get_info(world, body, &info));
    uint32_t joint = joint_placing(joints, joint_count, body);
    if (joint == GRAZE_NO_JOINT) {
      graze_pose pose;
      GZ_TRY(graze_body_pose(world, body, &pose));
      fixed[count] = graze_pose_compose(pose, fixed[count]);
    } else if (count == GZ_MAX_CHAIN_LINKS) {
      return graze_fail(GRAZE_ERROR_LIMIT, "more joints move the body than the limit of %d",
                        GZ_MAX_CHAIN_LINKS);
    } else {
      passed[count++] = joint;
      fixed[count] = graze_pose_identity();
    }
  }
  *chain = (gz_chain){.tool = fixed[0]};
  for (size_t i = count; i-- > 0;) {
    add_link(chain, joints, passed[i], fixed[i + 1]);
  }
  measure(chain, joints);
  return GRAZE_OK;
}

static graze_vec3 turned(graze_pose pose, graze_vec3 v) {
  return graze_pose_apply((graze_pose){.rotation = pose.rotation}, v);
}

static void add_vector(double sums[3], graze_vec3 v) {
  sums[0] += v.x;
  sums[1] += v.y;
  sums[2] += v.z;
}

graze_pose gz_chain_pose(const gz_chain *chain, const double *values, gz_jacobian *jacobian) {
  graze_vec3 points[GZ_MAX_CHAIN_LINKS], axes[GZ_MAX_CHAIN_LINKS];
  graze_pose pose = graze_pose_identity();
  for (uint32_t i = 0; i < chain->link_count; i++) {
    const gz_chain_link *link = &chain->links[i];
    double amount = link->factor * values[link->variable] + link->shift;
    pose = graze_pose_compose(pose, link->origin);
    points[i] = pose.position;
    axes[i] = turned(pose, link->axis);
    if (link->turns) {
      pose.rotation = gz_quat_multiply(pose.rotation, graze_quat_axis_angle(link->axis, amount));
    } else {
      pose.position = gz_add(pose.position, gz_scale(axes[i], amount));
    }
  }
  pose = graze_pose_compose(pose, chain->tool);
  if (!jacobian) {
    return pose;
  }
  memset(jacobian->columns, 0, chain->variable_count * sizeof jacobian->columns[0]);
  for (uint32_t i = 0; i < chain->link_count; i++) {
    const gz_chain_link *link = &chain->links[i];
    double *column = jacobian->columns[link->variable];
    double amount = link->factor * chain->variables[link->variable].step;
    graze_vec3 along = gz_scale(axes[i], link->turns ? amount * GZ_RADIANS_PER_DEGREE : amount);
    graze_vec3 velocity = link->turns ? gz_cross(along, gz_sub(pose.position, points[i])) : along;
    add_vector(column, gz_scale(velocity, 1 / chain->length));
    add_vector(column + 3, link->turns ? along : gz_vec(0, 0, 0));
  }
  return pose;
}
