// A binary tree of 18-DOPs, after QuickCD: slabs across the three axes and the six face diagonals,
// a split at the mean along the axis of greatest variance, and a triangle in each leaf. The
// volumes of one body are tumbled into the frame of the other as a walk reaches them.
#ifndef TESTS_BENCH_BASELINES_DOP_TREE_HPP
#define TESTS_BENCH_BASELINES_DOP_TREE_HPP

#include "pair.hpp"

class DopTree {
public:
  /// How far the volume reaches along each of nine directions, then along their opposites.
  using Dop = std::array<double, 18>;
  using Root = Dop;

  explicit DopTree(const Mesh &mesh);

  Root root_at(const gz_transform &transform) const;

  static bool overlap(const Dop &a, const Dop &b) {
    for (int i = 0; i < 9; i++) {
      if (a[i] + b[i + 9] < 0 || b[i] + a[i + 9] < 0) {
        return false;
      }
    }
    return true;
  }

  /// For two trees whose roots overlap.
  static void collide(const DopTree &a, const DopTree &b, const BodyPair &pair);

private:
  struct Node {
    Dop dop;
    double size;
    uint32_t first; ///< the left child, or a leaf's triangle
    bool is_leaf;
  };
  friend struct DopWalk;

  void build(const Mesh &mesh, uint32_t node, uint32_t *first, uint32_t *last);

  std::vector<Node> nodes;
};

#endif
