// Worlds as a tester writes them, with built-in motions and rules. No peer answers these.
#ifndef TESTS_BENCH_SCENARIOS_SCENARIOS_HPP
#define TESTS_BENCH_SCENARIOS_SCENARIOS_HPP

#include <string>

#include "graze/graze.h"
#include "shapes.hpp"

/// A world that is being filled.
class Stage {
public:
  /// With `defaults` bodies are solid and swept; without, they are surfaces, sampled.
  explicit Stage(bool defaults);

  /// `mesh` and `motion` may be null.
  graze_body_id spawn(graze_mesh *mesh, graze_pose pose, graze_motion *motion = nullptr,
                      graze_body_id parent = {});

  graze_world *get() const {
    return world.get();
  }

private:
  bool defaults;
  Owned<graze_world> world = {nullptr, nullptr};
};

struct Scenario {
  /// `moving` is the share of the bodies that move, where that can vary.
  void (*fill)(Stage *stage, double moving);
  int steps; ///< in one timed pass
};

Scenario scenario_named(const std::string &name);

#endif
