#include "baselines.hpp"

#include <optional>

#include "dop_tree.hpp"
#include "graze/grid.h"
#include "obb_tree.hpp"
#include "shapes.hpp"

namespace {

template <class Tree> class Bodies : public Engine {
public:
  Bodies(const Scene &scene, bool lazy) : scene(scene), trees(scene.meshes.size()) {
    for (uint32_t id = 0; id < scene.body_count(); id++) {
      bodies.push_back({id, &scene.mesh_of(id), {}});
      if (!lazy) {
        tree_of(id);
      }
    }
  }

  Answer answer() const override {
    return {hits};
  }

protected:
  const Tree &tree_of(uint32_t body) {
    std::optional<Tree> &tree = trees[scene.body_meshes[body]];
    return tree ? *tree : tree.emplace(scene.mesh_of(body));
  }

  void begin_step(const Frame &frame) {
    hits.clear();
    for (PlacedBody &body : bodies) {
      graze_pose pose = frame.poses[body.id];
      require(graze_pose_normalize(&pose));
      body.transform = gz_transform_of(pose);
    }
  }

  void collide(uint32_t a, uint32_t b) {
    Tree::collide(tree_of(a), tree_of(b), {bodies[a], bodies[b], &hits});
  }

  const Scene &scene;
  std::vector<std::optional<Tree>> trees;
  std::vector<PlacedBody> bodies;
  std::vector<Hit> hits;
};

/// No broad phase: the roots are placed once a step, and every two of them are compared.
template <class Tree> class AllPairs : public Bodies<Tree> {
public:
  explicit AllPairs(const Scene &scene) : Bodies<Tree>(scene, false), roots(scene.body_count()) {}

  double step(const Frame &frame) override {
    this->begin_step(frame);
    for (const PlacedBody &body : this->bodies) {
      roots[body.id] = this->tree_of(body.id).root_at(body.transform);
    }
    for (uint32_t a = 0; a < roots.size(); a++) {
      for (uint32_t b = a + 1; b < roots.size(); b++) {
        if (Tree::overlap(roots[a], roots[b])) {
          this->collide(a, b);
        }
      }
    }
    return this->hits.size();
  }

private:
  std::vector<typename Tree::Root> roots;
};

/// Each adds to the one before.
enum class Stage {
  aabb_root,
  grid,
  lazy_build,
};

template <class Tree> class Hybrid : public Bodies<Tree> {
public:
  Hybrid(const Scene &scene, Stage stage)
      : Bodies<Tree>(scene, stage == Stage::lazy_build), stage(stage), roots(scene.body_count()) {
    for (const PlacedBody &body : this->bodies) {
      const std::vector<graze_vec3> &vertices = body.mesh->vertices;
      rest_bounds.push_back(gz_bounds_of_points(vertices.data(), vertices.size()));
      require(graze_grid_insert(grid.get(), body.id, rest_bounds.back()));
    }
  }

  double step(const Frame &frame) override {
    this->begin_step(frame);
    for (const PlacedBody &body : this->bodies) {
      roots[body.id] = gz_transform_bounds(&body.transform, rest_bounds[body.id]);
    }
    if (stage == Stage::aabb_root) {
      test_all_pairs();
    } else {
      test_neighbours();
    }
    return this->hits.size();
  }

private:
  void test(uint32_t a, uint32_t b) {
    if (gz_bounds_overlap(roots[a], roots[b])) {
      this->collide(a, b);
    }
  }

  void test_all_pairs() {
    for (uint32_t a = 0; a < roots.size(); a++) {
      for (uint32_t b = a + 1; b < roots.size(); b++) {
        test(a, b);
      }
    }
  }

  void test_neighbours() {
    for (size_t id = 0; id < roots.size(); id++) {
      require(graze_grid_move(grid.get(), id, roots[id]));
    }
    const graze_grid_pair *pairs = nullptr;
    size_t count = 0;
    require(graze_grid_pairs(grid.get(), &pairs, &count));
    for (size_t i = 0; i < count; i++) {
      test(pairs[i].a, pairs[i].b);
    }
  }

  static constexpr double cell_size = 4; ///< twice the diameter of the workloads' meshes

  Stage stage;
  std::vector<graze_bounds> rest_bounds, roots;
  Owned<graze_grid> grid = make_owned(graze_grid_destroy, graze_grid_create, cell_size);
};

} // namespace

std::unique_ptr<Engine> make_baseline(const std::string &name, const Scene &scene) {
  if (name == "obb") {
    return std::make_unique<AllPairs<ObbTree>>(scene);
  }
  if (name == "dop") {
    return std::make_unique<AllPairs<DopTree>>(scene);
  }
  if (name == "sphere_obb") {
    return std::make_unique<AllPairs<SphereObbTree>>(scene);
  }
  if (name == "hybrid") {
    return std::make_unique<Hybrid<ObbTree>>(scene, Stage::aabb_root);
  }
  if (name == "grid") {
    return std::make_unique<Hybrid<ObbTree>>(scene, Stage::grid);
  }
  if (name == "lazy") {
    return std::make_unique<Hybrid<ObbTree>>(scene, Stage::lazy_build);
  }
  if (name == "scalar") {
    return std::make_unique<Hybrid<CopiedTree>>(scene, Stage::lazy_build);
  }
  return nullptr;
}
