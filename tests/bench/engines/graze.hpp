// graze, through its public C interface.
#ifndef TESTS_BENCH_ENGINES_GRAZE_HPP
#define TESTS_BENCH_ENGINES_GRAZE_HPP

#include "graze/refit.h"
#include "harness/engine.hpp"

/// Two rigid meshes go through a graze_query. All else is a world of surfaces, sampled, which is
/// the question that the peers answer.
std::unique_ptr<Engine> make_graze(const Scene &scene, Question question, int threads);

/// Its steps only move the vertices and refit the first body. The query waits for answer().
std::unique_ptr<Engine> make_graze_update(const Scene &scene, graze_refit_method method);

#endif
