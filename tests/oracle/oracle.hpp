// The right answers, from CGAL's exact predicates and none of graze's code.
#ifndef TESTS_ORACLE_ORACLE_HPP
#define TESTS_ORACLE_ORACLE_HPP

#include <functional>
#include <utility>
#include <vector>

#include "graze/pose.h"

struct Mesh {
  std::vector<graze_vec3> vertices;
  std::vector<uint32_t> indices; ///< three to a triangle

  size_t triangle_count() const {
    return indices.size() / 3;
  }

  graze_vec3 corner(size_t triangle, int which) const {
    return vertices[indices[3 * triangle + which]];
  }
};

using TrianglePairs = std::vector<std::pair<uint32_t, uint32_t>>;

/// The triangles of `a` and `b` that have a point in common, sorted.
TrianglePairs exact_pairs(const Mesh &a, const Mesh &b);

/// The same, among the pairs that are `wanted`.
TrianglePairs exact_pairs(const Mesh &a, const Mesh &b,
                          const std::function<bool(uint32_t, uint32_t)> &wanted);

/// The distance between two surfaces, to double precision; infinity if it is over `limit`.
double distance_within(const Mesh &a, const Mesh &b, double limit);

#endif
