// What the baselines' trees share: the top-down split, and the test at two leaves.
#ifndef TESTS_BENCH_BASELINES_PAIR_HPP
#define TESTS_BENCH_BASELINES_PAIR_HPP

#include <algorithm>

#include "geometry/transform.h"
#include "harness/engine.hpp"

extern "C" {
#include "geometry/triangle.h"
}

/// Added to every volume. It covers the rounding for meshes of radius 1 within 1,000 of the origin.
const double volume_padding = 1e-9;

/// Three times the centroid.
inline graze_vec3 corner_sum(const Mesh &mesh, uint32_t triangle) {
  return gz_add(gz_add(mesh.corner(triangle, 0), mesh.corner(triangle, 1)),
                mesh.corner(triangle, 2));
}

/// Parts two or more triangles at the mean of their centroids along `axis`, or else in half.
inline uint32_t *split_at_mean(const Mesh &mesh, uint32_t *first, uint32_t *last, graze_vec3 axis) {
  double mean = 0;
  for (const uint32_t *triangle = first; triangle < last; triangle++) {
    mean += gz_dot(corner_sum(mesh, *triangle), axis);
  }
  mean /= last - first;
  uint32_t *middle = std::partition(first, last, [&](uint32_t triangle) {
    return gz_dot(corner_sum(mesh, triangle), axis) < mean;
  });
  return middle == first || middle == last ? first + (last - first) / 2 : middle;
}

/// The frame `inner`, given in `outer`, in the frame that `outer` is given in.
inline gz_transform composed(const gz_transform &outer, const gz_transform &inner) {
  gz_transform result;
  for (int i = 0; i < 3; i++) {
    result.rows[i] = gz_unrotate(&inner, outer.rows[i]);
  }
  result.pose.position = gz_transform_point(&outer, inner.pose.position);
  return result;
}

/// The frame `other` as seen from `base`.
inline gz_transform seen_from(const gz_transform &base, const gz_transform &other) {
  const graze_vec3 *rows = base.rows;
  gz_transform result;
  result.rows[0] = gz_unrotate(&other, {rows[0].x, rows[1].x, rows[2].x});
  result.rows[1] = gz_unrotate(&other, {rows[0].y, rows[1].y, rows[2].y});
  result.rows[2] = gz_unrotate(&other, {rows[0].z, rows[1].z, rows[2].z});
  result.pose.position = gz_untransform_point(&base, other.pose.position);
  return result;
}

struct PlacedBody {
  uint32_t id;
  const Mesh *mesh;
  gz_transform transform;

  gz_triangle triangle(uint32_t index) const {
    gz_triangle result;
    for (int i = 0; i < 3; i++) {
      result.corners[i] = gz_transform_point(&transform, mesh->corner(index, i));
    }
    return result;
  }
};

/// Two bodies whose trees are being walked.
struct BodyPair {
  const PlacedBody &a, &b;
  std::vector<Hit> *hits;

  void test_leaves(const uint32_t *triangles_a, uint32_t count_a, const uint32_t *triangles_b,
                   uint32_t count_b) const {
    gz_triangle world_b[8];
    for (uint32_t j = 0; j < count_b; j++) {
      world_b[j] = b.triangle(triangles_b[j]);
    }
    for (uint32_t i = 0; i < count_a; i++) {
      gz_triangle world_a = a.triangle(triangles_a[i]);
      for (uint32_t j = 0; j < count_b; j++) {
        if (gz_triangles_intersect(&world_a, &world_b[j])) {
          hits->push_back({a.id, b.id, triangles_a[i], triangles_b[j]});
        }
      }
    }
  }
};

#endif
