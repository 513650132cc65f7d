#include "model/skin.h"

#include <stdlib.h>
#include <string.h>

gz_skin *gz_skin_begin(graze_mesh *mesh, size_t bones, size_t joints, size_t influences,
                       size_t shifts) {
  gz_skin *skin = calloc(1, sizeof *skin);
  if (!skin) {
    return NULL;
  }
  size_t vertex_count = graze_mesh_vertex_count(mesh);
  atomic_init(&skin->references, 1);
  skin->mesh = graze_mesh_retain(mesh);
  skin->bones = calloc(bones + 1, sizeof *skin->bones);
  skin->joints = calloc(joints + 1, sizeof *skin->joints);
  skin->influences = calloc(influences + vertex_count, sizeof *skin->influences);
  skin->shifts = calloc(shifts + 1, sizeof *skin->shifts);
  skin->morphed = calloc(vertex_count, sizeof *skin->morphed);
  skin->posed = calloc(vertex_count, sizeof *skin->posed);
  if (!skin->bones || !skin->joints || !skin->influences || !skin->shifts || !skin->morphed ||
      !skin->posed) {
    gz_skin_release(skin);
    return NULL;
  }
  return skin;
}

void gz_skin_finish(gz_skin *skin) {
  uint32_t vertex_count = graze_mesh_vertex_count(skin->mesh);
  graze_vec3 *totals = skin->posed;
  for (size_t i = 0; i < skin->influence_count; i++) {
    totals[skin->influences[i].vertex].x += skin->influences[i].weight;
  }
  for (size_t i = 0; i < skin->influence_count; i++) {
    skin->influences[i].weight /= totals[skin->influences[i].vertex].x;
  }
  for (uint32_t vertex = 0; vertex < vertex_count; vertex++) {
    if (totals[vertex].x == 0) {
      skin->influences[skin->influence_count++] = (gz_influence){vertex, 0, 1};
    }
  }
}

void gz_skin_release(gz_skin *skin) {
  if (!skin || atomic_fetch_sub(&skin->references, 1) > 1) {
    return;
  }
  graze_mesh_release(skin->mesh);
  free(skin->bones);
  free(skin->joints);
  free(skin->influences);
  free(skin->shifts);
  free(skin->morphed);
  free(skin->posed);
  free(skin);
}

bool gz_skin_fits(const gz_skin *skin, const gz_rig *rig) {
  bool fits = true;
  for (size_t i = 0; i < skin->bone_count; i++) {
    fits &= skin->bones[i].node < rig->node_count;
  }
  for (size_t i = 0; i < skin->shift_count; i++) {
    fits &= skin->shifts[i].slot < rig->slot_count;
  }
  return fits;
}

static void place_bones(gz_skin *skin, const gz_rig *rig, double time) {
  gz_node_map model = {graze_pose_identity(), gz_diagonal(gz_vec(1, 1, 1))};
  for (size_t i = 0; i < skin->bone_count; i++) {
    gz_bone *bone = &skin->bones[i];
    const gz_node_map *above = bone->above < 0 ? &model : &skin->bones[bone->above].frame;
    bone->frame = gz_rig_map(rig, bone->node, &above->stretch, time);
    bone->frame.pose = graze_pose_compose(above->pose, bone->frame.pose);
  }
}

static void place_joints(gz_skin *skin) {
  uint32_t own = skin->joints[0].bone;
  graze_pose to_body = graze_pose_inverse(skin->bones[own].frame.pose);
  for (size_t i = 0; i < skin->joint_count; i++) {
    gz_joint *joint = &skin->joints[i];
    const gz_node_map *frame = &skin->bones[joint->bone].frame;
    graze_pose pose =
        joint->bone == own ? graze_pose_identity() : graze_pose_compose(to_body, frame->pose);
    gz_linear turn = gz_linear_of_rotation(pose.rotation);
    gz_affine bone = {gz_linear_multiply(&turn, &frame->stretch), pose.position};
    joint->map = gz_affine_multiply(&bone, &joint->bind);
  }
}

static const graze_vec3 *morph(gz_skin *skin, const gz_rig *rig, double time) {
  const graze_vec3 *source = graze_mesh_vertices(skin->mesh);
  if (skin->shift_count == 0) {
    return source;
  }
  memcpy(skin->morphed, source, graze_mesh_vertex_count(skin->mesh) * sizeof *source);
  double weight = 0;
  for (size_t i = 0; i < skin->shift_count; i++) {
    const gz_shift *shift = &skin->shifts[i];
    if (i == 0 || shift->slot != shift[-1].slot) {
      weight = gz_rig_value(rig, shift->slot, time);
    }
    graze_vec3 *vertex = &skin->morphed[shift->vertex];
    *vertex = gz_add(*vertex, gz_scale(shift->delta, weight));
  }
  return skin->morphed;
}

const graze_vec3 *gz_skin_pose(gz_skin *skin, const gz_rig *rig, double time) {
  place_bones(skin, rig, time);
  place_joints(skin);
  const graze_vec3 *source = morph(skin, rig, time);
  memset(skin->posed, 0, graze_mesh_vertex_count(skin->mesh) * sizeof *skin->posed);
  for (size_t i = 0; i < skin->influence_count; i++) {
    gz_influence pull = skin->influences[i];
    graze_vec3 moved = gz_affine_apply(&skin->joints[pull.joint].map, source[pull.vertex]);
    skin->posed[pull.vertex] = gz_add(skin->posed[pull.vertex], gz_scale(moved, pull.weight));
  }
  return skin->posed;
}
