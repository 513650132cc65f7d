// Holds the engines' answers to CGAL's.
#ifndef TESTS_BENCH_HARNESS_REFEREE_HPP
#define TESTS_BENCH_HARNESS_REFEREE_HPP

#include "engine.hpp"

/// A tally over the checked steps.
struct Verdict {
  size_t expected = 0;    ///< hits, or distances
  size_t differences = 0; ///< hits missed or made up, or distances that are off
};

/// The right answer for one frame, worked out on graze's world vertices.
class Referee {
public:
  /// Judges the pairs of bodies whose first is below `bodies`, which bounds the time that it takes.
  Referee(const Scene &scene, Question question, const Frame &frame, size_t bodies);

  /// A distance must be right to 1e-12 if `exact`, and else to 1e-4.
  void judge(const Answer &answer, bool exact, Verdict *verdict);

private:
  Mesh world_mesh(uint32_t body) const;
  void find_hits();
  void find_self_hits();

  const Scene &scene;
  Question question;
  const Frame &frame;
  size_t bodies;
  std::vector<Hit> hits;
  double distance = -1; ///< negative until it is known
};

#endif
