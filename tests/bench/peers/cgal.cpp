// CGAL with exact predicates, for two bodies. Its trees can't be refitted, so the second body, if
// rigid, has the tree, and the first one's triangles are its queries. Whether two rigid meshes
// meet has a class of its own.
#include <CGAL/AABB_face_graph_triangle_primitive.h>
#include <CGAL/AABB_traits.h>
#include <CGAL/AABB_tree.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/Rigid_triangle_mesh_collision_detection.h>
#include <CGAL/Surface_mesh.h>
#include <Eigen/Geometry>

#include "harness/engine.hpp"

namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Kernel::Point_3;
using Surface = CGAL::Surface_mesh<Point>;
using Tree =
    CGAL::AABB_tree<CGAL::AABB_traits<Kernel, CGAL::AABB_face_graph_triangle_primitive<Surface>>>;

Surface surface_of(const Mesh &mesh) {
  Surface surface;
  for (graze_vec3 v : mesh.vertices) {
    surface.add_vertex({v.x, v.y, v.z});
  }
  for (size_t i = 0; i < mesh.indices.size(); i += 3) {
    auto corner = [&](int which) { return Surface::Vertex_index(mesh.indices[i + which]); };
    surface.add_face(corner(0), corner(1), corner(2));
  }
  return surface;
}

/// From the frame of the first body to that of the second.
Kernel::Aff_transformation_3 relative_transform(const Frame &frame) {
  graze_pose pose = graze_pose_compose(graze_pose_inverse(frame.poses[1]), frame.poses[0]);
  const graze_quat &q = pose.rotation;
  Eigen::Matrix3d m = Eigen::Quaterniond(q.w, q.x, q.y, q.z).toRotationMatrix();
  return {m(0, 0), m(0, 1),         m(0, 2), pose.position.x, m(1, 0), m(1, 1),
          m(1, 2), pose.position.y, m(2, 0), m(2, 1),         m(2, 2), pose.position.z};
}

class TwoBodies : public Engine {
public:
  Answer answer() const override {
    return {hits};
  }

protected:
  std::vector<Hit> hits;
};

class RigidAny : public TwoBodies {
public:
  explicit RigidAny(const Scene &scene)
      : a(surface_of(scene.mesh_of(0))), b(surface_of(scene.mesh_of(1))) {
    detection.add_mesh(a);
    detection.add_mesh(b);
  }

  double step(const Frame &frame) override {
    detection.set_transformation(0, relative_transform(frame));
    hits.assign(detection.get_all_intersections(0).size(), {0, 1, 0, 0});
    return hits.size();
  }

private:
  Surface a, b;
  CGAL::Rigid_triangle_mesh_collision_detection<Surface> detection;
};

class TriangleQueries : public TwoBodies {
public:
  TriangleQueries(const Scene &scene, Question question)
      : all(question == Question::all), a(scene.mesh_of(0)), points(a.vertices.size()),
        b(surface_of(scene.mesh_of(1))), tree(faces(b).begin(), faces(b).end(), b) {
    tree.build();
  }

  double step(const Frame &frame) override {
    for (const Edit &edit : frame.edits) {
      for (size_t i = 0; i < edit.positions.size(); i++) {
        a.vertices[edit.vertex_id(i)] = edit.positions[i];
      }
    }
    Kernel::Aff_transformation_3 transform = relative_transform(frame);
    for (size_t i = 0; i < points.size(); i++) {
      points[i] = transform(Point(a.vertices[i].x, a.vertices[i].y, a.vertices[i].z));
    }
    hits.clear();
    for (uint32_t i = 0; i < a.triangle_count() && (all || hits.empty()); i++) {
      query(i);
    }
    return hits.size();
  }

private:
  void query(uint32_t index) {
    const uint32_t *corners = &a.indices[3 * size_t{index}];
    Kernel::Triangle_3 triangle(points[corners[0]], points[corners[1]], points[corners[2]]);
    if (!CGAL::do_overlap(triangle.bbox(), tree.bbox())) {
      return;
    }
    if (all) {
      found.clear();
      tree.all_intersected_primitives(triangle, std::back_inserter(found));
      for (Surface::Face_index face : found) {
        hits.push_back({0, 1, index, face});
      }
    } else if (tree.do_intersect(triangle)) {
      hits.push_back({0, 1, 0, 0});
    }
  }

  bool all;
  Mesh a;
  std::vector<Point> points;
  Surface b;
  Tree tree;
  std::vector<Surface::Face_index> found;
};

} // namespace

std::unique_ptr<Engine> make_cgal(const Scene &scene, Question question) {
  if (question == Question::distance || scene.body_count() > 2 || scene.deforming > 1) {
    return nullptr;
  }
  if (question == Question::any && scene.deforming == 0) {
    return std::make_unique<RigidAny>(scene);
  }
  return std::make_unique<TriangleQueries>(scene, question);
}
