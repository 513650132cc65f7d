// A binary tree of oriented boxes, after RAPID: axes from the triangles' covariance, a split at
// the mean along the longest, a triangle in each leaf, and each box kept in its parent's frame.
#ifndef TESTS_BENCH_BASELINES_OBB_TREE_HPP
#define TESTS_BENCH_BASELINES_OBB_TREE_HPP

#include "graze/tree.h"
#include "pair.hpp"

class ObbTree {
public:
  struct Box {
    gz_transform frame;
    graze_vec3 half;
    double radius; ///< of the sphere about the box's centre that holds its vertices
  };
  using Root = Box;

  explicit ObbTree(const Mesh &mesh);

  Root root_at(const gz_transform &transform) const;
  static bool overlap(const Root &a, const Root &b);
  /// For two trees whose roots overlap.
  static void collide(const ObbTree &a, const ObbTree &b, const BodyPair &pair);

protected:
  struct Node {
    Box box;
    uint32_t first; ///< the left child, or a leaf's first place in `triangles`
    uint32_t count; ///< a leaf's triangles; 0 for an inner node
  };
  template <bool spheres> friend struct ObbWalk;

  ObbTree() = default;
  void make_frames_relative();

  std::vector<Node> nodes; ///< children come after their parent
  std::vector<uint32_t> triangles;

private:
  void build(const Mesh &mesh, uint32_t node, uint32_t *first, uint32_t *last);
};

/// The same tree, in which two boxes are compared only if their spheres overlap.
class SphereObbTree : public ObbTree {
public:
  using ObbTree::ObbTree;
  static bool overlap(const Root &a, const Root &b);
  static void collide(const ObbTree &a, const ObbTree &b, const BodyPair &pair);
};

/// The boxes and leaves that graze builds, for the same scalar walk.
class CopiedTree : public ObbTree {
public:
  explicit CopiedTree(const Mesh &mesh);

private:
  void copy(graze_tree *tree, uint32_t from, uint32_t to);
};

#endif
