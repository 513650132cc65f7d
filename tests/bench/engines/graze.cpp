#include "graze.hpp"

#include <stdexcept>

#include "graze/graze.h"
#include "shapes.hpp"

namespace {

graze_detail detail_of(Question question) {
  return question == Question::all ? GRAZE_DETAIL_ALL : GRAZE_DETAIL_ANY;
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

} // namespace

std::unique_ptr<Engine> make_graze(const Scene &scene, Question question, int threads) {
  if (question == Question::distance || scene.body_count() > 2 || scene.deforming > 0) {
    throw std::runtime_error("graze has no engine for this work");
  }
  return std::make_unique<Query>(scene, question, threads);
}
