// The rivals of Song et al., and the steps that lead from the first of them to graze. All are
// scalar, work in double, and decide triangles with graze's exact test.
#ifndef TESTS_BENCH_BASELINES_BASELINES_HPP
#define TESTS_BENCH_BASELINES_BASELINES_HPP

#include <string>

#include "harness/engine.hpp"

/// They answer Question::all for rigid bodies. Gives null for any other name than these:
///
///   obb         an OBB tree as in RAPID, on every pair of bodies
///   dop         an 18-DOP tree as in QuickCD, likewise
///   sphere_obb  a sphere before each OBB, likewise
///   hybrid      `obb` with an AABB for its root
///   grid        `hybrid`, on the pairs that share a cell
///   lazy        `grid`, building a tree when it is first needed: the paper's algorithm
///   scalar      `lazy` on graze's own trees, so all of graze's method but the lanes
std::unique_ptr<Engine> make_baseline(const std::string &name, const Scene &scene);

#endif
