// Where one body is: its frame, vertices, bounds and tree.
#include "motion/motion.h"
#include "world/world.h"

static graze_status frame_of(graze_world *world, graze_body_id body, graze_vec3 point,
                             gz_transform *frame) {
  graze_pose pose;
  GZ_TRY(graze_body_world_pose(world, body, &pose));
  *frame = gz_transform_of(pose);
  return gz_check_vector("point", point);
}

graze_status graze_body_to_world(graze_world *world, graze_body_id body, graze_vec3 point,
                                 graze_vec3 *result) {
  gz_transform frame;
  GZ_TRY(frame_of(world, body, point, &frame));
  *result = gz_transform_point(&frame, point);
  return GRAZE_OK;
}

graze_status graze_body_to_local(graze_world *world, graze_body_id body, graze_vec3 point,
                                 graze_vec3 *result) {
  gz_transform frame;
  GZ_TRY(frame_of(world, body, point, &frame));
  *result = gz_untransform_point(&frame, point);
  return GRAZE_OK;
}

graze_status gz_find_placed_body(graze_world *world, graze_body_id id, gz_body **body) {
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_find_shaped_body(world, id, body));
  gz_update_world_pose(&world->bodies, *body);
  return GRAZE_OK;
}

graze_status graze_body_world_vertices(graze_world *world, graze_body_id body,
                                       graze_vec3 *vertices) {
  gz_body *found;
  GZ_TRY(gz_find_placed_body(world, body, &found));
  gz_instance instance = gz_body_instance(found);
  for (uint32_t i = 0; i < found->shape->mesh->vertex_count; i++) {
    vertices[i] = gz_transform_point(&instance.transform, instance.tree->vertices[i]);
  }
  return GRAZE_OK;
}

graze_status graze_body_bounds(graze_world *world, graze_body_id body, graze_bounds *bounds) {
  gz_body *found;
  GZ_TRY(gz_find_placed_body(world, body, &found));
  gz_instance instance = gz_body_instance(found);
  graze_bounds box = gz_bounds_empty();
  const graze_mesh *mesh = found->shape->mesh;
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    graze_vec3 corner = instance.tree->vertices[mesh->indices[i]];
    box = gz_bounds_add(box, gz_transform_point(&instance.transform, corner));
  }
  *bounds = box;
  return GRAZE_OK;
}

graze_status gz_prepare_tree(graze_world *world, gz_body *body) {
  gz_count_tree(&world->stats, body);
  if (gz_tree_is_built(gz_body_tree(body))) {
    return GRAZE_OK;
  }
  double clock = gz_seconds();
  graze_status status = gz_tree_ensure_built(gz_body_tree(body));
  gz_charge(&world->stats.build_seconds, &clock);
  return status;
}

graze_status graze_body_tree(graze_world *world, graze_body_id body, graze_tree **tree) {
  gz_body *found;
  GZ_TRY(gz_find_placed_body(world, body, &found));
  GZ_TRY(gz_prepare_tree(world, found));
  *tree = gz_body_tree(found);
  return GRAZE_OK;
}
