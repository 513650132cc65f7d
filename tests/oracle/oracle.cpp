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

CGAL::Bbox_3 bounds_of(const Mesh &mesh) {
  CGAL::Bbox_3 bounds;
  for (graze_vec3 vertex : mesh.vertices) {
    bounds += point_of(vertex).bbox();
  }
  return bounds;
}

/// The boxes of the triangles that reach `region`.
std::vector<Box> boxes_in(const Mesh &mesh, const CGAL::Bbox_3 &region) {
  std::vector<Box> boxes;
  for (uint32_t i = 0; i < mesh.triangle_count(); i++) {
    CGAL::Bbox_3 box = triangle_of(mesh, i).bbox();
    if (CGAL::do_overlap(box, region)) {
      boxes.emplace_back(box, i);
    }
  }
  return boxes;
}

/// Some of a mesh's boxes.
struct Group {
  Box *first, *last;
  CGAL::Bbox_3 bounds;

  Group(Box *first, Box *last) : first(first), last(last) {
    for (const Box *box = first; box < last; box++) {
      bounds += box->bbox();
    }
  }

  explicit Group(std::vector<Box> &boxes) : Group(boxes.data(), boxes.data() + boxes.size()) {}

  std::array<Group, 2> halves() const {
    auto span = [&](int axis) { return bounds.max(axis) - bounds.min(axis); };
    int axis = std::max({0, 1, 2}, [&](int i, int j) { return span(i) < span(j); });
    Box *middle = first + (last - first) / 2;
    std::nth_element(first, middle, last, [&](const Box &a, const Box &b) {
      return a.min_coord(axis) < b.min_coord(axis);
    });
    return {Group(first, middle), Group(middle, last)};
  }
};

double squared_gap(const CGAL::Bbox_3 &a, const CGAL::Bbox_3 &b) {
  double sum = 0;
  for (int axis = 0; axis < 3; axis++) {
    sum += CGAL::square(std::max({0.0, a.min(axis) - b.max(axis), b.min(axis) - a.max(axis)}));
  }
  return sum;
}

/// The squared distance between two groups' triangles if it is below `least`, or else `least`.
double least_square(const Mesh &mesh_a, const Group &a, const Mesh &mesh_b, const Group &b,
                    double least) {
  if (squared_gap(a.bounds, b.bounds) > least) {
    return least;
  }
  if (a.last - a.first < b.last - b.first) {
    return least_square(mesh_b, b, mesh_a, a, least);
  }
  if (a.last - a.first == 1) {
    return std::min(least, CGAL::squared_distance(triangle_of(mesh_a, a.first->info()),
                                                  triangle_of(mesh_b, b.first->info())));
  }
  for (const Group &half : a.halves()) {
    least = least_square(mesh_a, half, mesh_b, b, least);
  }
  return least;
}

} // namespace

TrianglePairs exact_pairs(const Mesh &a, const Mesh &b) {
  return exact_pairs(a, b, [](uint32_t, uint32_t) { return true; });
}

TrianglePairs exact_pairs(const Mesh &a, const Mesh &b,
                          const std::function<bool(uint32_t, uint32_t)> &wanted) {
  TrianglePairs pairs;
  auto meet = [](const auto &first, const auto &second) -> bool {
    return CGAL::do_intersect(first, second);
  };
  auto test = [&](const Box &first, const Box &second) {
    if (wanted(first.info(), second.info()) &&
        std::visit(meet, simplex_of(a, first.info()), simplex_of(b, second.info()))) {
      pairs.emplace_back(first.info(), second.info());
    }
  };
  std::vector<Box> boxes_a = boxes_in(a, bounds_of(b)),
                   boxes_b = boxes_in(b, Group(boxes_a).bounds);
  const std::ptrdiff_t scan_below = 1000;
  CGAL::box_intersection_d(boxes_a.begin(), boxes_a.end(), boxes_b.begin(), boxes_b.end(), test,
                           scan_below);
  std::sort(pairs.begin(), pairs.end());
  return pairs;
}

double distance_within(const Mesh &a, const Mesh &b, double limit) {
  std::vector<Box> boxes_a = boxes_in(a, bounds_of(a)), boxes_b = boxes_in(b, bounds_of(b));
  double least = least_square(a, Group(boxes_a), b, Group(boxes_b), limit * limit);
  return least < limit * limit ? std::sqrt(least) : INFINITY;
}
