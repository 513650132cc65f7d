// The float triangle test that Embree leaves to its user: Möller's interval test, with separating
// edges for triangles in one plane.
#ifndef TESTS_BENCH_PEERS_FLOAT_TRIANGLES_HPP
#define TESTS_BENCH_PEERS_FLOAT_TRIANGLES_HPP

#include <algorithm>
#include <array>

#include <Eigen/Geometry>

using FloatTriangle = std::array<Eigen::Vector3f, 3>;

inline Eigen::Array3f heights(const FloatTriangle &triangle, const Eigen::Vector3f &origin,
                              const Eigen::Vector3f &normal) {
  return {normal.dot(triangle[0] - origin), normal.dot(triangle[1] - origin),
          normal.dot(triangle[2] - origin)};
}

inline bool on_one_side(const Eigen::Array3f &heights) {
  return heights.minCoeff() > 0 || heights.maxCoeff() < 0;
}

/// Whether all of `other` lies outside one edge of `triangle`, both being in one plane.
inline bool edge_separates(const FloatTriangle &triangle, const Eigen::Vector3f &normal,
                           const FloatTriangle &other) {
  for (int i = 0; i < 3; i++) {
    Eigen::Vector3f outward = (triangle[(i + 1) % 3] - triangle[i]).cross(normal);
    if (heights(other, triangle[i], outward).minCoeff() > 0) {
      return true;
    }
  }
  return false;
}

/// The stretch of `axis` over which a triangle meets the plane that it has `heights` above.
inline std::pair<float, float> crossing(const FloatTriangle &triangle,
                                        const Eigen::Array3f &heights, Eigen::Index axis) {
  float low = INFINITY, high = -INFINITY;
  for (int i = 0, j = 2; i < 3; j = i++) {
    if (heights[i] == 0 || (heights[i] < 0) != (heights[j] < 0)) {
      float fraction = heights[i] == 0 ? 0 : heights[i] / (heights[i] - heights[j]);
      float at = triangle[i][axis] + fraction * (triangle[j][axis] - triangle[i][axis]);
      low = std::min(low, at);
      high = std::max(high, at);
    }
  }
  return {low, high};
}

inline bool float_triangles_meet(const FloatTriangle &a, const FloatTriangle &b) {
  Eigen::Vector3f normal_a = (a[1] - a[0]).cross(a[2] - a[0]);
  Eigen::Array3f heights_b = heights(b, a[0], normal_a);
  if (on_one_side(heights_b)) {
    return false;
  }
  Eigen::Vector3f normal_b = (b[1] - b[0]).cross(b[2] - b[0]);
  if ((heights_b == 0).all()) {
    return !edge_separates(a, normal_a, b) && !edge_separates(b, normal_b, a);
  }
  Eigen::Array3f heights_a = heights(a, b[0], normal_b);
  if (on_one_side(heights_a)) {
    return false;
  }
  Eigen::Index axis = 0;
  normal_a.cross(normal_b).cwiseAbs().maxCoeff(&axis);
  auto [low_a, high_a] = crossing(a, heights_a, axis);
  auto [low_b, high_b] = crossing(b, heights_b, axis);
  return low_a <= high_b && low_b <= high_a;
}

#endif
