// FCL as a planner uses it: kinematics in float, a list of pairs that is filtered once, world boxes
// first, OBB trees for the pairs whose boxes overlap, and the first hit ends a pose.
#include <fcl/narrowphase/detail/traversal/collision/mesh_collision_traversal_node.h>
#include <fcl/narrowphase/detail/traversal/collision_node.h>

#include "arm/cell.hpp"
#include "fcl_models.hpp"

namespace {

class FclArm : public ArmPeer {
public:
  explicit FclArm(const Cell &cell) : width(cell.joint_count), pairs(pairs_to_test(cell)) {
    for (const CellBody &body : cell.bodies) {
      Link link = {body.parent, body.joint, transform_of(body.pose), point_of(body.axis)};
      if (!body.mesh.indices.empty()) {
        link.model = model_of<fcl::OBBf>(body.mesh);
        link.model->computeLocalAABB();
      }
      link.moves = body.joint >= 0 || (body.parent >= 0 && links[body.parent].moves);
      links.push_back(link);
      place(links.back(), 0);
    }
  }

  bool collides(const double *row) override {
    for (Link &link : links) {
      if (link.moves) {
        place(link, link.joint < 0 ? 0 : row[link.joint]);
      }
    }
    for (auto [a, b] : pairs) {
      if (links[a].box.overlap(links[b].box) && meet(links[a], links[b])) {
        return true;
      }
    }
    return false;
  }

  // The ends, then the middle, then the quarters, and so on.
  double sample_path(const double *from, double radians) override {
    double longest = 0;
    for (size_t i = 0; i < width; i++) {
      longest = std::max(longest, fabs(from[width + i] - from[i]) * M_PI / 180);
    }
    int steps = std::max(1, int(ceil(longest / radians)));
    auto hits = [&](int step) {
      row.resize(width);
      for (size_t i = 0; i < width; i++) {
        row[i] = from[i] + (from[width + i] - from[i]) * step / steps;
      }
      return collides(row.data());
    };
    for (int end : {steps, 0}) {
      if (hits(end)) {
        return double(end) / steps;
      }
    }
    gaps.assign(1, {0, steps});
    for (size_t next = 0; next < gaps.size(); next++) {
      auto [low, high] = gaps[next];
      int middle = (low + high) / 2;
      if (middle > low && hits(middle)) {
        return double(middle) / steps;
      }
      if (middle > low) {
        gaps.insert(gaps.end(), {{low, middle}, {middle, high}});
      }
    }
    return -1;
  }

private:
  struct Link {
    int parent, joint;
    fcl::Transform3f origin;
    fcl::Vector3f axis;
    Model<fcl::OBBf> model;
    bool moves;
    fcl::Transform3f pose;
    fcl::AABBf box;
  };

  void place(Link &link, double degrees) {
    link.pose = link.parent < 0 ? link.origin : links[link.parent].pose * link.origin;
    if (link.joint >= 0) {
      link.pose.linear() *= Eigen::AngleAxisf(float(degrees * M_PI / 180), link.axis).matrix();
    }
    if (link.model) {
      const fcl::AABBf &local = link.model->aabb_local;
      fcl::Vector3f center = link.pose * local.center();
      fcl::Vector3f half = link.pose.linear().cwiseAbs() * ((local.max_ - local.min_) / 2);
      link.box.min_ = center - half;
      link.box.max_ = center + half;
    }
  }

  bool meet(const Link &a, const Link &b) {
    result.clear();
    fcl::detail::MeshCollisionTraversalNodeOBBf node;
    fcl::detail::initialize(node, std::as_const(*a.model), a.pose, std::as_const(*b.model), b.pose,
                            request, result);
    fcl::detail::collide(&node);
    return result.isCollision();
  }

  size_t width;
  std::vector<std::pair<int, int>> pairs, gaps;
  std::vector<Link> links;
  std::vector<double> row;
  fcl::CollisionRequestf request;
  fcl::CollisionResultf result;
};

} // namespace

std::unique_ptr<ArmPeer> make_fcl_arm(const Cell &cell) {
  return std::make_unique<FclArm>(cell);
}
