#include "shapes.hpp"

#include <cstdlib>
#include <stdexcept>

#include "geometry/transform.h"

void require(graze_status status) {
  if (status != GRAZE_OK) {
    throw std::runtime_error(graze_last_error());
  }
}

Mesh copy_of(const graze_mesh *mesh) {
  const graze_vec3 *vertices = graze_mesh_vertices(mesh);
  const uint32_t *indices = graze_mesh_indices(mesh);
  return {{vertices, vertices + graze_mesh_vertex_count(mesh)},
          {indices, indices + 3 * size_t{graze_mesh_triangle_count(mesh)}}};
}

Owned<graze_mesh> to_graze(const Mesh &mesh) {
  return make_owned(graze_mesh_release, graze_mesh_create, mesh.vertices.data(),
                    mesh.vertices.size(), mesh.indices.data(), mesh.triangle_count());
}

Owned<graze_tree> tree_of(const Mesh &mesh) {
  return make_owned(graze_tree_release, graze_tree_create, to_graze(mesh).get());
}

Mesh stored_mesh(const std::string &name) {
  const char *folder = getenv("GRAZE_MESHES");
  if (!folder) {
    throw std::runtime_error("GRAZE_MESHES must name the folder of CGAL's sample meshes");
  }
  return mesh_from(graze_mesh_load, (std::string(folder) + "/" + name + ".off").c_str(), nullptr);
}

Mesh named_mesh(const std::string &name) {
  Mesh mesh = stored_mesh(name);
  graze_vec3 center =
      gz_bounds_center(gz_bounds_of_points(mesh.vertices.data(), mesh.vertices.size()));
  double radius = 0;
  for (graze_vec3 vertex : mesh.vertices) {
    radius = gz_max(radius, gz_length(gz_sub(vertex, center)));
  }
  for (graze_vec3 &vertex : mesh.vertices) {
    vertex = gz_scale(gz_sub(vertex, center), 1 / radius);
  }
  return mesh;
}

Mesh placed(Mesh mesh, graze_pose pose) {
  require(graze_pose_normalize(&pose));
  gz_transform transform = gz_transform_of(pose);
  for (graze_vec3 &vertex : mesh.vertices) {
    vertex = gz_transform_point(&transform, vertex);
  }
  return mesh;
}

double Random::real(double low, double high) {
  return low + (high - low) * (static_cast<double>(bits() >> 11) * 0x1p-53);
}

graze_vec3 Random::point(double reach) {
  return {real(-reach, reach), real(-reach, reach), real(-reach, reach)};
}

graze_vec3 Random::vector(double length) {
  graze_vec3 inside;
  do {
    inside = point(1);
  } while (gz_length(inside) > 1);
  return gz_scale(gz_normalize(inside), length);
}

graze_quat Random::rotation() {
  for (;;) {
    graze_quat q = {real(-1, 1), real(-1, 1), real(-1, 1), real(-1, 1)};
    double length = sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    if (length <= 1) {
      return {q.x / length, q.y / length, q.z / length, q.w / length};
    }
  }
}
