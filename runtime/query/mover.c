// A body as it is partway through a step.
#include "geometry/nearest.h"
#include "query/passage.h"

graze_status gz_mover_pose(const gz_mover *mover, double fraction, graze_pose *pose) {
  if (!mover->link || fraction == 1) {
    *pose = mover->placed.transform.pose;
    return GRAZE_OK;
  }
  return gz_path_pose(mover->link, fraction, pose);
}

/// NULL if the vertices are then those of its tree.
static const graze_vec3 *start_vertices(const gz_mover *mover, double fraction) {
  return mover->flexing && fraction < 1 ? gz_tree_flex(mover->placed.tree).start : NULL;
}

gz_triangle gz_mover_triangle(const gz_mover *mover, uint32_t triangle, double fraction) {
  const graze_tree *tree = mover->placed.tree;
  const graze_vec3 *start = start_vertices(mover, fraction);
  gz_triangle result = gz_tree_triangle(tree, triangle);
  for (size_t i = 0; start && i < 3; i++) {
    graze_vec3 first = start[tree->mesh->indices[3 * (size_t)triangle + i]];
    result.corners[i] = gz_lerp(first, result.corners[i], fraction);
  }
  return result;
}

gz_course gz_course_of(const gz_mover *mover, uint32_t triangle) {
  gz_course course = {.last = gz_tree_triangle(mover->placed.tree, triangle)};
  course.first = mover->flexing ? gz_mover_triangle(mover, triangle, 0) : course.last;
  for (int i = 0; i < 3; i++) {
    graze_vec3 first = course.first.corners[i], last = course.last.corners[i];
    course.reach = gz_max(course.reach, gz_max(gz_sum_norm(first), gz_sum_norm(last)));
    course.flex = mover->flexing ? gz_max(course.flex, gz_norm(gz_sub(last, first))) : 0;
  }
  return course;
}

graze_status gz_mover_freeze(const gz_mover *mover, double fraction, gz_placed *placed) {
  graze_pose pose;
  GZ_TRY(gz_mover_pose(mover, fraction, &pose));
  placed->transform = gz_transform_of(pose);
  graze_tree *tree = mover->placed.tree;
  const graze_vec3 *start = start_vertices(mover, fraction);
  if (!start) {
    placed->tree = graze_tree_retain(tree);
    return GRAZE_OK;
  }
  const graze_mesh *rest = tree->mesh;
  graze_mesh *draft, *mesh;
  GZ_TRY(gz_mesh_begin(rest->vertex_count, rest->triangle_count, &draft));
  memcpy(draft->indices, rest->indices, 3 * sizeof(uint32_t) * rest->triangle_count);
  for (size_t i = 0; i < rest->vertex_count; i++) {
    draft->vertices[i] = gz_lerp(start[i], tree->vertices[i], fraction);
  }
  GZ_TRY(gz_mesh_finish(draft, &mesh));
  graze_status status = graze_tree_create(mesh, &placed->tree);
  graze_mesh_release(mesh);
  return status;
}
