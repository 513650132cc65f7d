// Where one body is: its frame, vertices, bounds and tree.
#include "geometry/motion.h"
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
  gz_update_world_pose(world, *body);
  return GRAZE_OK;
}

graze_status graze_body_world_vertices(graze_world *world, graze_body_id body,
                                       graze_vec3 *vertices) {
  gz_body *found;
  GZ_TRY(gz_find_placed_body(world, body, &found));
  gz_placed placed = gz_body_placed(found);
  for (uint32_t i = 0; i < found->shape->mesh->vertex_count; i++) {
    vertices[i] = gz_transform_point(&placed.transform, placed.tree->vertices[i]);
  }
  return GRAZE_OK;
}

graze_status graze_body_bounds(graze_world *world, graze_body_id body, graze_bounds *bounds) {
  gz_body *found;
  GZ_TRY(gz_find_placed_body(world, body, &found));
  gz_placed placed = gz_body_placed(found);
  graze_bounds box = gz_bounds_empty();
  for (uint32_t i = 0; i < found->shape->mesh->vertex_count; i++) {
    box = gz_bounds_add(box, gz_transform_point(&placed.transform, placed.tree->vertices[i]));
  }
  *bounds = box;
  return GRAZE_OK;
}

graze_status graze_body_tree(graze_world *world, graze_body_id body, graze_tree **tree) {
  gz_body *found;
  GZ_TRY(gz_find_placed_body(world, body, &found));
  GZ_TRY(gz_prepare_tree(world, found));
  *tree = gz_body_tree(found);
  return GRAZE_OK;
}
