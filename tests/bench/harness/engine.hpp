// What graze and each of its rivals are given, and what they must answer.
#ifndef TESTS_BENCH_HARNESS_ENGINE_HPP
#define TESTS_BENCH_HARNESS_ENGINE_HPP

#include <array>
#include <functional>
#include <memory>

#include "oracle.hpp"

/// New positions for some of a body's vertices, in the precision that each engine takes.
struct Edit {
  uint32_t body;
  std::vector<uint32_t> vertex_ids; ///< empty for all of them
  std::vector<graze_vec3> positions;
  std::vector<std::array<float, 3>> float_positions;

  uint32_t vertex_id(size_t i) const {
    return vertex_ids.empty() ? i : vertex_ids[i];
  }
};

/// One step's input. It does not depend on the steps before it.
struct Frame {
  std::vector<graze_pose> poses; ///< of every body
  std::vector<Edit> edits;
};

struct Scene {
  std::vector<Mesh> meshes;
  std::vector<uint32_t> body_meshes;
  uint32_t deforming = 0; ///< how many bodies deform; they come first
  std::function<Frame(int step)> frame;

  const Mesh &mesh_of(size_t body) const {
    return meshes[body_meshes[body]];
  }

  size_t body_count() const {
    return body_meshes.size();
  }
};

enum class Question {
  all,      ///< every intersecting triangle pair
  any,      ///< which bodies meet
  distance, ///< between the surfaces of two bodies
  self,     ///< every intersecting pair of one deforming body's triangles that share no vertex
};

inline bool share_vertex(const std::vector<uint32_t> &indices, size_t a, size_t b) {
  bool shared = false;
  for (size_t i = 0; i < 9; i++) {
    shared |= indices[3 * a + i / 3] == indices[3 * b + i % 3];
  }
  return shared;
}

/// Two bodies, the lesser first, and their triangles, which are 0 for Question::any.
using Hit = std::array<uint32_t, 4>;

struct Answer {
  std::vector<Hit> hits; ///< in any order
  double distance = 0;
};

/// Making one copies the meshes and builds their trees, unless the engine puts that off.
class Engine {
public:
  virtual ~Engine() = default;

  /// Puts a frame that a later step will take into the engine's own form, off the clock.
  virtual void prepare(const Frame &) {}

  /// The timed part: takes the frame, and leaves the whole answer in the engine's own form.
  /// Gives the number of hits; for a distance, the distance.
  virtual double step(const Frame &frame) = 0;

  /// For an engine whose step gives 0: the last step's hits, counted off the clock. Such an engine
  /// suits only a workload that reads the clock at every step.
  virtual double count_later() const {
    return 0;
  }

  /// The last step's.
  virtual Answer answer() const = 0;

  /// Of the first body's tree, where the engine tells.
  virtual size_t tree_bytes() const {
    return 0;
  }
};

// Each gives null for work that its library can't do.
std::unique_ptr<Engine> make_fcl(const Scene &scene, Question question);
std::unique_ptr<Engine> make_embree(const Scene &scene, Question question, bool refit);
std::unique_ptr<Engine> make_cgal(const Scene &scene, Question question);

#endif
