#include "graze.hpp"

#include "graze/graze.h"
#include "shapes.hpp"

namespace {

graze_detail detail_of(Question question) {
  return question == Question::all || question == Question::self ? GRAZE_DETAIL_ALL
                                                                 : GRAZE_DETAIL_ANY;
}

class Query : public Engine {
public:
  Query(const Scene &scene, Question question, int threads)
      : a(tree_of(scene.mesh_of(0))), b(tree_of(scene.mesh_of(1))) {
    def.detail = detail_of(question);
    def.threads = threads;
  }

  double step(const Frame &frame) override {
    require(graze_query_run(query.get(), a.get(), frame.poses[0], b.get(), frame.poses[1], &def,
                            &result));
    return result.pair_count;
  }

  Answer answer() const override {
    Answer answer;
    for (size_t i = 0; i < result.pair_count; i++) {
      graze_triangle_pair pair =
          def.detail == GRAZE_DETAIL_ALL ? result.pairs[i] : graze_triangle_pair{};
      answer.hits.push_back({0, 1, pair.a, pair.b});
    }
    return answer;
  }

  size_t tree_bytes() const override {
    return graze_tree_get_stats(a.get()).bytes;
  }

private:
  Owned<graze_tree> a, b;
  Owned<graze_query> query = make_owned(graze_query_destroy, graze_query_create);
  graze_query_def def = graze_query_def_default();
  graze_query_result result = {};
};

/// A scene's bodies as surfaces in a world.
class InWorld : public Engine {
public:
  InWorld(const Scene &scene, Question question, int threads, bool swept = false) {
    graze_world_def def = graze_world_def_default();
    def.threads = threads;
    def.detail = detail_of(question);
    def.continuous = swept;
    world = make_owned(graze_world_destroy, graze_world_create, &def);
    std::vector<Owned<graze_mesh>> meshes;
    for (const Mesh &mesh : scene.meshes) {
      meshes.push_back(to_graze(mesh));
    }
    for (uint32_t mesh : scene.body_meshes) {
      graze_body_def body = graze_body_def_default();
      body.mesh = meshes[mesh].get();
      body.solid = GRAZE_SOLID_NO;
      body.self_collision = question == Question::self && bodies.size() < scene.deforming;
      require(graze_world_spawn(world.get(), &body, &bodies.emplace_back()));
    }
  }

  size_t tree_bytes() const override {
    graze_tree *tree = nullptr;
    require(graze_body_tree(world.get(), bodies[0], &tree));
    return graze_tree_get_stats(tree).bytes;
  }

protected:
  void apply(const Frame &frame) {
    for (size_t i = 0; i < bodies.size(); i++) {
      require(graze_body_set_pose(world.get(), bodies[i], frame.poses[i]));
    }
    apply_edits(frame);
  }

  void apply_edits(const Frame &frame) {
    for (const Edit &edit : frame.edits) {
      const uint32_t *ids = edit.vertex_ids.empty() ? nullptr : edit.vertex_ids.data();
      require(graze_body_set_vertices(world.get(), bodies[edit.body], edit.positions.data(), ids,
                                      edit.positions.size()));
    }
  }

  Owned<graze_world> world = {nullptr, nullptr};
  std::vector<graze_body_id> bodies;
};

class Steps : public InWorld {
public:
  using InWorld::InWorld;

  double step(const Frame &frame) override {
    apply(frame);
    require(graze_world_step(world.get()));
    size_t contact_count = 0, hits = 0;
    graze_contact *const *contacts = graze_world_step_contacts(world.get(), &contact_count);
    for (size_t i = 0; i < contact_count; i++) {
      hits += std::max<size_t>(graze_contact_get_info(contacts[i]).count, 1);
    }
    return hits;
  }

  Answer answer() const override {
    Answer answer;
    size_t contact_count = 0;
    graze_contact *const *contacts = graze_world_step_contacts(world.get(), &contact_count);
    for (size_t i = 0; i < contact_count; i++) {
      graze_contact_info info = graze_contact_get_info(contacts[i]);
      const graze_triangle_pair unnamed = {}, *pairs = &unnamed;
      size_t count = 1;
      if (info.detail == GRAZE_DETAIL_ALL) {
        require(graze_contact_triangles(contacts[i], &pairs, &count));
      }
      for (size_t j = 0; j < count; j++) {
        answer.hits.push_back(
            {info.a.generation - 1, info.b.generation - 1, pairs[j].a, pairs[j].b});
      }
    }
    return answer;
  }
};

class Update : public Steps {
public:
  Update(const Scene &scene, graze_refit_method method) : Steps(scene, Question::all, 1) {
    graze_refit_def def = graze_refit_def_default();
    def.method = method;
    require(graze_body_set_refit(world.get(), bodies[0], &def));
    Steps::step(scene.frame(0)); // a body with no tree yet has nothing to refit
  }

  double step(const Frame &frame) override {
    apply(frame);
    return 0;
  }

  Answer answer() const override {
    require(graze_world_step(world.get()));
    return Steps::answer();
  }
};

/// The bodies stand still, well apart.
class SelfSteps : public Steps {
public:
  SelfSteps(const Scene &scene, bool swept) : Steps(scene, Question::self, 1, swept), scene(scene) {
    for (size_t i = 0; i < bodies.size(); i++) {
      require(graze_body_set_pose(world.get(), bodies[i], {{10.0 * i, 0, 0}, {0, 0, 0, 1}}));
    }
  }

  double step(const Frame &frame) override {
    apply_edits(frame);
    require(graze_world_step(world.get()));
    return answer().hits.size();
  }

  Answer answer() const override {
    Answer answer;
    for (const Hit &hit : Steps::answer().hits) {
      if (!share_vertex(scene.mesh_of(hit[0]).indices, hit[2], hit[3])) {
        answer.hits.push_back(hit);
      }
    }
    return answer;
  }

private:
  const Scene &scene;
};

class Distance : public InWorld {
public:
  using InWorld::InWorld;

  double step(const Frame &frame) override {
    apply(frame);
    require(graze_body_distance(world.get(), bodies[0], bodies[1], &separation));
    return separation.distance;
  }

  Answer answer() const override {
    return {{}, separation.distance};
  }

private:
  graze_separation separation = {};
};

} // namespace

std::unique_ptr<Engine> make_graze_update(const Scene &scene, graze_refit_method method) {
  return std::make_unique<Update>(scene, method);
}

std::unique_ptr<Engine> make_graze_self(const Scene &scene, bool swept) {
  return std::make_unique<SelfSteps>(scene, swept);
}

std::unique_ptr<Engine> make_graze(const Scene &scene, Question question, int threads) {
  if (question == Question::distance) {
    return std::make_unique<Distance>(scene, question, threads);
  }
  if (scene.body_count() > 2 || scene.deforming > 0) {
    return std::make_unique<Steps>(scene, question, threads);
  }
  return std::make_unique<Query>(scene, question, threads);
}
