#include "oracle.hpp"

#include <algorithm>
#include <variant>

#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>
#include <CGAL/box_intersection_d.h>

namespace {

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Point = Kernel::Point_3;
using Box = CGAL::Box_intersection_d::Box_with_info_d<double, 3, uint32_t>;

/// CGAL's triangles must have an area, so one with none becomes its segment or point.
using Simplex = std::variant<Point, Kernel::Segment_3, Kernel::Triangle_3>;

Point point_of(graze_vec3 vertex) {
  return {vertex.x, vertex.y, vertex.z};
}

Kernel::Triangle_3 triangle_of(const Mesh &mesh, uint32_t triangle) {
  return {point_of(mesh.corner(triangle, 0)), point_of(mesh.corner(triangle, 1)),
          point_of(mesh.corner(triangle, 2))};
}

Simplex simplex_of(const Mesh &mesh, uint32_t index) {
  Kernel::Triangle_3 triangle = triangle_of(mesh, index);
  if (!triangle.is_degenerate()) {
    return triangle;
  }
  auto [low, high] = std::minmax({triangle[0], triangle[1], triangle[2]});
  return low == high ? Simplex(low) : Simplex(Kernel::Segment_3(low, high));
}

CGAL::Bbox_3 grown(const CGAL::Bbox_3 &box, double margin) {
  return {box.xmin() - margin, box.ymin() - margin, box.zmin() - margin,
          box.xmax() + margin, box.ymax() + margin, box.zmax() + margin};
}

CGAL::Bbox_3 bounds_of(const Mesh &mesh) {
  CGAL::Bbox_3 bounds;
  for (graze_vec3 vertex : mesh.vertices) {
    bounds += point_of(vertex).bbox();
  }
  return bounds;
}

/// The boxes of the triangles, grown by `margin`, that reach `region`.
std::vector<Box> boxes_in(const Mesh &mesh, double margin, const CGAL::Bbox_3 &region) {
  std::vector<Box> boxes;
  for (uint32_t i = 0; i < mesh.triangle_count(); i++) {
    CGAL::Bbox_3 box = grown(triangle_of(mesh, i).bbox(), margin);
    if (CGAL::do_overlap(box, region)) {
      boxes.emplace_back(box, i);
    }
  }
  return boxes;
}

using Visitor = std::function<void(uint32_t, uint32_t)>;

/// Visits the pairs of triangles whose boxes are within `margin` along every axis.
void visit_near_pairs(const Mesh &a, const Mesh &b, double margin, const Visitor &visit) {
  std::vector<Box> boxes_a = boxes_in(a, margin, bounds_of(b));
  CGAL::Bbox_3 region;
  for (const Box &box : boxes_a) {
    region += box.bbox();
  }
  std::vector<Box> boxes_b = boxes_in(b, 0, region);
  const std::ptrdiff_t scan_below = 1000;
  CGAL::box_intersection_d(
      boxes_a.begin(), boxes_a.end(), boxes_b.begin(), boxes_b.end(),
      [&](const Box &first, const Box &second) { visit(first.info(), second.info()); }, scan_below);
}

double squared_gap(const CGAL::Bbox_3 &a, const CGAL::Bbox_3 &b) {
  double sum = 0;
  for (int axis = 0; axis < 3; axis++) {
    sum += CGAL::square(std::max({0.0, a.min(axis) - b.max(axis), b.min(axis) - a.max(axis)}));
  }
  return sum;
}

} // namespace

TrianglePairs exact_pairs(const Mesh &a, const Mesh &b) {
  TrianglePairs pairs;
  auto meet = [](const auto &first, const auto &second) -> bool {
    return CGAL::do_intersect(first, second);
  };
  visit_near_pairs(a, b, 0, [&](uint32_t i, uint32_t j) {
    if (std::visit(meet, simplex_of(a, i), simplex_of(b, j))) {
      pairs.emplace_back(i, j);
    }
  });
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

double distance_within(const Mesh &a, const Mesh &b, double limit) {
  double least = INFINITY;
  visit_near_pairs(a, b, limit, [&](uint32_t i, uint32_t j) {
    Kernel::Triangle_3 first = triangle_of(a, i), second = triangle_of(b, j);
    if (squared_gap(first.bbox(), second.bbox()) <= std::min(least, limit * limit)) {
      least = std::min(least, CGAL::squared_distance(first, second));
    }
  });
  return least <= limit * limit ? std::sqrt(least) : INFINITY;
}
