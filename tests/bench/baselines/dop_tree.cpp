#include "dop_tree.hpp"

#include <numeric>

namespace {

using Dop = DopTree::Dop;

const graze_vec3 directions[9] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1},  {0, 1, 1}, {1, 0, 1},
                                  {1, 1, 0}, {0, 1, -1}, {1, 0, -1}, {1, -1, 0}};

int opposite(int side) {
  return side < 9 ? side + 9 : side - 9;
}

/// Bounds a moved DOP by another. Each new direction is a positive sum of the three old ones
/// around it, and so is the reach along it. That costs a tenth of moving the DOP's corners.
class Tumbler {
public:
  explicit Tumbler(const gz_transform &transform) {
    for (int i = 0; i < 9; i++) {
      blends[i] = blend_of(gz_unrotate(&transform, directions[i]));
      blends[i].offset = gz_dot(directions[i], transform.pose.position);
    }
  }

  Dop operator()(const Dop &dop) const {
    Dop result;
    for (int i = 0; i < 9; i++) {
      const Blend &blend = blends[i];
      double ahead = blend.offset, behind = -blend.offset;
      for (int k = 0; k < 3; k++) {
        ahead += blend.weights[k] * dop[blend.sides[k]];
        behind += blend.weights[k] * dop[opposite(blend.sides[k])];
      }
      result[i] = ahead;
      result[i + 9] = behind;
    }
    return result;
  }

private:
  struct Blend {
    int sides[3];
    double weights[3];
    double offset = 0;
  };

  static Blend blend_of(graze_vec3 direction) {
    const double v[3] = {direction.x, direction.y, direction.z};
    const double size[3] = {fabs(v[0]), fabs(v[1]), fabs(v[2])};
    auto diagonal = [&](int i, int j) {
      int side = ((v[i] < 0) == (v[j] < 0) ? 3 : 6) + (3 - i - j);
      return v[std::min(i, j)] < 0 ? opposite(side) : side;
    };
    int i = std::max_element(size, size + 3) - size, j = (i + 1) % 3, k = (i + 2) % 3;
    double a = size[i], b = size[j], c = size[k];
    if (a >= b + c) {
      return {{v[i] < 0 ? opposite(i) : i, diagonal(i, j), diagonal(i, k)}, {a - b - c, b, c}};
    }
    return {{diagonal(i, j), diagonal(i, k), diagonal(j, k)},
            {(a + b - c) / 2, (a + c - b) / 2, (b + c - a) / 2}};
  }

  Blend blends[9];
};

Dop dop_of(const Mesh &mesh, uint32_t triangle) {
  Dop dop;
  for (int i = 0; i < 9; i++) {
    auto along = [&](int corner) { return gz_dot(directions[i], mesh.corner(triangle, corner)); };
    auto [low, high] = std::minmax({along(0), along(1), along(2)});
    dop[i] = volume_padding + high;
    dop[i + 9] = volume_padding - low;
  }
  return dop;
}

graze_vec3 axis_of_greatest_variance(const Mesh &mesh, const uint32_t *first,
                                     const uint32_t *last) {
  auto squared = [](graze_vec3 v) { return gz_vec(v.x * v.x, v.y * v.y, v.z * v.z); };
  graze_vec3 sum = {}, squares = {};
  for (const uint32_t *triangle = first; triangle < last; triangle++) {
    sum = gz_add(sum, corner_sum(mesh, *triangle));
    squares = gz_add(squares, squared(corner_sum(mesh, *triangle)));
  }
  graze_vec3 spread = gz_sub(gz_scale(squares, last - first), squared(sum));
  return directions[spread.x >= gz_max(spread.y, spread.z) ? 0 : spread.y >= spread.z ? 1 : 2];
}

} // namespace

struct DopWalk {
  const DopTree &tree_a, &tree_b;
  const BodyPair &pair;
  Tumbler tumble;

  /// Splits the larger of two volumes if they overlap; `dop_b` is b's, in the frame of a.
  void test(const DopTree::Node &a, const DopTree::Node &b, const Dop &dop_b) const {
    if (!DopTree::overlap(a.dop, dop_b)) {
      return;
    }
    if (a.is_leaf && b.is_leaf) {
      pair.test_leaves(&a.first, 1, &b.first, 1);
    } else if (b.is_leaf || (!a.is_leaf && a.size > b.size)) {
      test(tree_a.nodes[a.first], b, dop_b);
      test(tree_a.nodes[a.first + 1], b, dop_b);
    } else {
      for (uint32_t child : {b.first, b.first + 1}) {
        test(a, tree_b.nodes[child], tumble(tree_b.nodes[child].dop));
      }
    }
  }
};

DopTree::DopTree(const Mesh &mesh) : nodes(1) {
  std::vector<uint32_t> triangles(mesh.triangle_count());
  std::iota(triangles.begin(), triangles.end(), 0);
  nodes.reserve(2 * triangles.size());
  build(mesh, 0, triangles.data(), triangles.data() + triangles.size());
}

void DopTree::build(const Mesh &mesh, uint32_t node, uint32_t *first, uint32_t *last) {
  if (last - first == 1) {
    nodes[node] = {dop_of(mesh, *first), 0, *first, true};
    return;
  }
  graze_vec3 axis = axis_of_greatest_variance(mesh, first, last);
  uint32_t *middle = split_at_mean(mesh, first, last, axis), left = nodes.size();
  nodes.resize(left + 2);
  build(mesh, left, first, middle);
  build(mesh, left + 1, middle, last);
  Dop dop;
  for (size_t i = 0; i < dop.size(); i++) {
    dop[i] = gz_max(nodes[left].dop[i], nodes[left + 1].dop[i]);
  }
  nodes[node] = {dop, dop[0] + dop[1] + dop[2] + dop[9] + dop[10] + dop[11], left, false};
}

DopTree::Root DopTree::root_at(const gz_transform &transform) const {
  return Tumbler(transform)(nodes[0].dop);
}

void DopTree::collide(const DopTree &a, const DopTree &b, const BodyPair &pair) {
  DopWalk walk = {a, b, pair, Tumbler(seen_from(pair.a.transform, pair.b.transform))};
  walk.test(a.nodes[0], b.nodes[0], walk.tumble(b.nodes[0].dop));
}
