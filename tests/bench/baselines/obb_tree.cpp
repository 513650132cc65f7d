#include "obb_tree.hpp"

#include <numeric>

#include "shapes.hpp"

extern "C" {
#include "tree/axes.h"
}

namespace {

using Box = ObbTree::Box;

gz_transform frame_of(graze_vec3 center, const graze_vec3 axes[3]) {
  gz_transform frame = {{{axes[0].x, axes[1].x, axes[2].x},
                         {axes[0].y, axes[1].y, axes[2].y},
                         {axes[0].z, axes[1].z, axes[2].z}},
                        {center, {}}};
  return frame;
}

/// Orthonormal axes along `first`, and towards `second`.
gz_transform frame_along(graze_vec3 first, graze_vec3 second) {
  graze_vec3 x = gz_normalize(first), z = gz_normalize(gz_cross(x, second));
  graze_vec3 axes[3] = {x, gz_cross(z, x), z};
  return frame_of({}, axes);
}

/// The principal axes of the triangles as surfaces, which don't depend on how those are cut up.
gz_transform principal_frame(const Mesh &mesh, const uint32_t *first, const uint32_t *last) {
  graze_vec3 origin = mesh.corner(*first, 0), mean = {}, moments[3] = {};
  double total_area = 0;
  auto add_moment = [&](graze_vec3 v, double weight) {
    for (int i = 0; i < 3; i++) {
      moments[i] = gz_add(moments[i], gz_scale(v, weight * gz_component(v, i)));
    }
  };
  for (; first < last; first++) {
    graze_vec3 p = gz_sub(mesh.corner(*first, 0), origin);
    graze_vec3 q = gz_sub(mesh.corner(*first, 1), origin);
    graze_vec3 r = gz_sub(mesh.corner(*first, 2), origin), sum = gz_add(gz_add(p, q), r);
    double area = gz_length(gz_cross(gz_sub(q, p), gz_sub(r, p))) + 1e-30;
    total_area += area;
    mean = gz_add(mean, gz_scale(sum, area / 3));
    for (graze_vec3 v : {p, q, r, sum}) {
      add_moment(v, area / 12);
    }
  }
  add_moment(mean, -1 / total_area);
  double trace = moments[0].x + moments[1].y + moments[2].z + 1e-300;
  float covariance[3][3], axes[3][3];
  for (int i = 0; i < 9; i++) {
    covariance[i / 3][i % 3] = gz_component(moments[i / 3], i % 3) / trace;
  }
  gz_principal_axes(covariance, axes);
  return frame_along({axes[0][0], axes[0][1], axes[0][2]}, {axes[1][0], axes[1][1], axes[1][2]});
}

/// One triangle's box lies along its longest edge.
gz_transform leaf_frame(const Mesh &mesh, const uint32_t *triangle) {
  graze_vec3 edges[3];
  for (int i = 0; i < 3; i++) {
    edges[i] = gz_sub(mesh.corner(*triangle, (i + 1) % 3), mesh.corner(*triangle, i));
  }
  std::sort(edges, edges + 3,
            [](graze_vec3 a, graze_vec3 b) { return gz_dot(a, a) > gz_dot(b, b); });
  bool is_needle = gz_length(gz_cross(edges[0], edges[1])) <= 1e-6 * gz_dot(edges[0], edges[0]);
  return is_needle ? principal_frame(mesh, triangle, triangle + 1)
                   : frame_along(edges[0], edges[1]);
}

Box fit_box(const Mesh &mesh, const uint32_t *first, const uint32_t *last) {
  gz_transform frame =
      last - first == 1 ? leaf_frame(mesh, first) : principal_frame(mesh, first, last);
  graze_bounds bounds = gz_bounds_empty();
  for (const uint32_t *triangle = first; triangle < last; triangle++) {
    for (int i = 0; i < 3; i++) {
      bounds = gz_bounds_add(bounds, gz_unrotate(&frame, mesh.corner(*triangle, i)));
    }
  }
  frame.pose.position = gz_rotate(&frame, gz_bounds_center(bounds));
  double square = 0;
  for (const uint32_t *triangle = first; triangle < last; triangle++) {
    for (int i = 0; i < 3; i++) {
      graze_vec3 offset = gz_sub(mesh.corner(*triangle, i), frame.pose.position);
      square = gz_max(square, gz_dot(offset, offset));
    }
  }
  return {frame, gz_bounds_half(gz_bounds_grow(bounds, volume_padding)),
          sqrt(square) + volume_padding};
}

graze_vec3 longest_axis(const Box &box) {
  double longest = gz_max_norm(box.half);
  graze_vec3 axis = box.half.x == longest   ? gz_vec(1, 0, 0)
                    : box.half.y == longest ? gz_vec(0, 1, 0)
                                            : gz_vec(0, 0, 1);
  return gz_rotate(&box.frame, axis);
}

/// The separating axis test, for a box of half extents `b` at `frame` as seen from one of `a`.
inline bool boxes_overlap(graze_vec3 half_a, graze_vec3 half_b, const gz_transform &frame) {
  auto numbers = [](graze_vec3 v) { return std::array<double, 3>{v.x, v.y, v.z}; };
  auto a = numbers(half_a), b = numbers(half_b), t = numbers(frame.pose.position);
  std::array<double, 3> r[3], size[3];
#pragma GCC unroll 3
  for (int i = 0; i < 3; i++) {
    r[i] = numbers(frame.rows[i]);
    // The excess keeps the cross product of two parallel edges from separating by rounding.
    size[i] = numbers(gz_add(gz_abs(frame.rows[i]), {1e-12, 1e-12, 1e-12}));
    if (fabs(t[i]) > a[i] + b[0] * size[i][0] + b[1] * size[i][1] + b[2] * size[i][2]) {
      return false;
    }
  }
#pragma GCC unroll 3
  for (int j = 0; j < 3; j++) {
    if (fabs(t[0] * r[0][j] + t[1] * r[1][j] + t[2] * r[2][j]) >
        b[j] + a[0] * size[0][j] + a[1] * size[1][j] + a[2] * size[2][j]) {
      return false;
    }
  }
#pragma GCC unroll 9
  for (int edges = 0; edges < 9; edges++) {
    int i = edges / 3, i1 = (i + 1) % 3, i2 = (i + 2) % 3;
    int j = edges % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
    if (fabs(t[i2] * r[i1][j] - t[i1] * r[i2][j]) >
        a[i1] * size[i2][j] + a[i2] * size[i1][j] + b[j1] * size[i][j2] + b[j2] * size[i][j1]) {
      return false;
    }
  }
  return true;
}

inline bool spheres_overlap(const Box &a, const Box &b, graze_vec3 offset) {
  return gz_dot(offset, offset) <= (a.radius + b.radius) * (a.radius + b.radius);
}

} // namespace

template <bool spheres> struct ObbWalk {
  const ObbTree &tree_a, &tree_b;
  const BodyPair &pair;

  void start() const {
    descend(
        tree_a.nodes[0], tree_b.nodes[0],
        seen_from(tree_a.root_at(pair.a.transform).frame, tree_b.root_at(pair.b.transform).frame));
  }

  /// Splits the larger of two boxes that overlap; `frame` is b's, as seen from a.
  void descend(const ObbTree::Node &a, const ObbTree::Node &b, const gz_transform &frame) const {
    if (a.count && b.count) {
      pair.test_leaves(&tree_a.triangles[a.first], a.count, &tree_b.triangles[b.first], b.count);
    } else if (b.count || (!a.count && a.box.radius > b.box.radius)) {
      for (const ObbTree::Node *child : {&tree_a.nodes[a.first], &tree_a.nodes[a.first + 1]}) {
        graze_vec3 offset = gz_sub(frame.pose.position, child->box.frame.pose.position);
        if (!spheres || spheres_overlap(child->box, b.box, offset)) {
          test(*child, b, seen_from(child->box.frame, frame));
        }
      }
    } else {
      for (const ObbTree::Node *child : {&tree_b.nodes[b.first], &tree_b.nodes[b.first + 1]}) {
        graze_vec3 offset = gz_transform_point(&frame, child->box.frame.pose.position);
        if (!spheres || spheres_overlap(a.box, child->box, offset)) {
          test(a, *child, composed(frame, child->box.frame));
        }
      }
    }
  }

  void test(const ObbTree::Node &a, const ObbTree::Node &b, const gz_transform &frame) const {
    if (boxes_overlap(a.box.half, b.box.half, frame)) {
      descend(a, b, frame);
    }
  }
};

ObbTree::ObbTree(const Mesh &mesh) : nodes(1), triangles(mesh.triangle_count()) {
  std::iota(triangles.begin(), triangles.end(), 0);
  nodes.reserve(2 * triangles.size());
  build(mesh, 0, triangles.data(), triangles.data() + triangles.size());
  make_frames_relative();
}

void ObbTree::build(const Mesh &mesh, uint32_t node, uint32_t *first, uint32_t *last) {
  Box box = fit_box(mesh, first, last);
  if (last - first == 1) {
    nodes[node] = {box, uint32_t(first - triangles.data()), 1};
    return;
  }
  uint32_t *middle = split_at_mean(mesh, first, last, longest_axis(box)), left = nodes.size();
  nodes[node] = {box, left, 0};
  nodes.resize(left + 2);
  build(mesh, left, first, middle);
  build(mesh, left + 1, middle, last);
}

void ObbTree::make_frames_relative() {
  for (auto parent = nodes.rbegin(); parent != nodes.rend(); ++parent) {
    for (uint32_t child = parent->first; !parent->count && child < parent->first + 2; child++) {
      nodes[child].box.frame = seen_from(parent->box.frame, nodes[child].box.frame);
    }
  }
}

ObbTree::Root ObbTree::root_at(const gz_transform &transform) const {
  const Box &box = nodes[0].box;
  return {composed(transform, box.frame), box.half, box.radius};
}

bool ObbTree::overlap(const Root &a, const Root &b) {
  return boxes_overlap(a.half, b.half, seen_from(a.frame, b.frame));
}

void ObbTree::collide(const ObbTree &a, const ObbTree &b, const BodyPair &pair) {
  ObbWalk<false>{a, b, pair}.start();
}

bool SphereObbTree::overlap(const Root &a, const Root &b) {
  return spheres_overlap(a, b, gz_sub(a.frame.pose.position, b.frame.pose.position)) &&
         ObbTree::overlap(a, b);
}

void SphereObbTree::collide(const ObbTree &a, const ObbTree &b, const BodyPair &pair) {
  ObbWalk<true>{a, b, pair}.start();
}

CopiedTree::CopiedTree(const Mesh &mesh) {
  Owned<graze_tree> tree = tree_of(mesh);
  nodes.reserve(graze_tree_get_stats(tree.get()).nodes);
  nodes.resize(1);
  copy(tree.get(), 0, 0);
  make_frames_relative();
}

void CopiedTree::copy(graze_tree *tree, uint32_t from, uint32_t to) {
  graze_node node;
  require(graze_tree_node(tree, from, &node));
  graze_vec3 half = gz_add(node.half, {volume_padding, volume_padding, volume_padding});
  uint32_t first = node.triangle_count ? triangles.size() : nodes.size();
  nodes[to] = {
      {frame_of(node.center, node.axes), half, gz_length(half)}, first, node.triangle_count};
  triangles.insert(triangles.end(), node.triangles, node.triangles + node.triangle_count);
  if (!node.triangle_count) {
    nodes.resize(first + 2);
    copy(tree, node.children[0], first);
    copy(tree, node.children[1], first + 1);
  }
}
