// A body as it is partway through a step.
#include "geometry/nearest.h"
#include "query/ccd/relative_motion.h"
#include "query/solid/faces.h"

graze_status gz_instance_pose(const gz_instance *instance, double fraction, graze_pose *pose) {
  if (!instance->link || fraction == 1) {
    *pose = instance->transform.pose;
    return GRAZE_OK;
  }
  return gz_path_pose(instance->link, fraction, pose);
}

/// NULL if the vertices are then those of its tree.
static const graze_vec3 *start_vertices(const gz_instance *instance, double fraction) {
  return instance->deforming && fraction < 1 ? gz_tree_vertex_motion(instance->tree).start : NULL;
}

gz_triangle gz_instance_triangle(const gz_instance *instance, uint32_t triangle, double fraction) {
  const graze_tree *tree = instance->tree;
  const graze_vec3 *start = start_vertices(instance, fraction);
  gz_triangle result = gz_face_at(tree->mesh, tree->vertices, triangle);
  if (start) {
    gz_triangle first = gz_face_at(tree->mesh, start, triangle);
    for (int i = 0; i < 3; i++) {
      result.corners[i] = gz_lerp(first.corners[i], result.corners[i], fraction);
    }
  }
  return result;
}

gz_triangle_path gz_triangle_path_of(const gz_instance *instance, uint32_t triangle) {
  gz_triangle_path path = {.last = gz_tree_triangle(instance->tree, triangle)};
  path.first = instance->deforming ? gz_instance_triangle(instance, triangle, 0) : path.last;
  for (int i = 0; i < 3; i++) {
    graze_vec3 first = path.first.corners[i], last = path.last.corners[i];
    path.reach = gz_max(path.reach, gz_max(gz_sum_norm(first), gz_sum_norm(last)));
    path.displacement =
        instance->deforming ? gz_max(path.displacement, gz_norm(gz_sub(last, first))) : 0;
  }
  return path;
}
