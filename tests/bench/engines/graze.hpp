// graze, through its public interfaces.
#ifndef TESTS_BENCH_ENGINES_GRAZE_HPP
#define TESTS_BENCH_ENGINES_GRAZE_HPP

#include "graze/refit.h"
#include "harness/engine.hpp"

/// Two rigid meshes go through a graze_query. All else is a world of surfaces, sampled, which is
/// the question that the peers answer.
std::unique_ptr<Engine> make_graze(const Scene &scene, Question question, int threads);

/// The same world of rigid bodies, made and stepped from Lua.
std::unique_ptr<Engine> make_graze_lua(const Scene &scene, Question question, bool with_handlers);

/// Its steps only move the vertices and refit the first body. The query waits for answer().
std::unique_ptr<Engine> make_graze_update(const Scene &scene, graze_refit_method method);

/// For Question::self.
std::unique_ptr<Engine> make_graze_self(const Scene &scene, bool swept);

#endif
