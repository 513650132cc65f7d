// The scenes that are timed.
#ifndef TESTS_BENCH_HARNESS_WORKLOADS_HPP
#define TESTS_BENCH_HARNESS_WORKLOADS_HPP

#include <string>

#include "engine.hpp"

struct Workload {
  Scene scene;
  int steps;         ///< in one timed pass
  int batch;         ///< steps between two readings of the clock, which costs a system call
  int checked_steps; ///< the first ones, which are not timed and so also warm the engines up
};

/// `size` is the number of bodies or triangles, where that can vary; 0 gives the usual one.
Workload make_workload(const std::string &name, size_t size);

#endif
