// graze's meshes and poses as FCL's, in float.
#ifndef TESTS_BENCH_PEERS_FCL_MODELS_HPP
#define TESTS_BENCH_PEERS_FCL_MODELS_HPP

#include <fcl/geometry/bvh/BVH_model.h>

#include "oracle.hpp"

using Points = std::vector<fcl::Vector3f>;
template <class Box> using Model = std::shared_ptr<fcl::BVHModel<Box>>;

inline fcl::Vector3f point_of(graze_vec3 v) {
  return Eigen::Vector3d(v.x, v.y, v.z).cast<float>();
}

inline Points points_of(const Mesh &mesh) {
  Points points(mesh.vertices.size());
  std::transform(mesh.vertices.begin(), mesh.vertices.end(), points.begin(), point_of);
  return points;
}

inline fcl::Transform3f transform_of(const graze_pose &pose) {
  const graze_quat &q = pose.rotation;
  fcl::Transform3f transform = fcl::Transform3f::Identity();
  transform.linear() = Eigen::Quaterniond(q.w, q.x, q.y, q.z).cast<float>().toRotationMatrix();
  transform.translation() = point_of(pose.position);
  return transform;
}

template <class Box> Model<Box> model_of(const Mesh &mesh) {
  std::vector<fcl::Triangle> triangles;
  triangles.reserve(mesh.triangle_count());
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    triangles.emplace_back(mesh.indices[i], mesh.indices[i + 1], mesh.indices[i + 2]);
  }
  auto model = std::make_shared<fcl::BVHModel<Box>>();
  model->beginModel(triangles.size(), mesh.vertices.size());
  model->addSubModel(points_of(mesh), triangles);
  model->endModel();
  return model;
}

#endif
