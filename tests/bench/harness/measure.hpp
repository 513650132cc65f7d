// Clocks, memory and the command line, for the benchmark's programs.
#ifndef TESTS_BENCH_HARNESS_MEASURE_HPP
#define TESTS_BENCH_HARNESS_MEASURE_HPP

#include <ctime>
#include <map>
#include <string>
#include <vector>

double milliseconds(clockid_t clock);

double median(std::vector<double> values);

/// Starts the count of peak memory again, and gives the memory now in use.
double reset_peak_bytes();
double peak_bytes();

using Options = std::map<std::string, std::string>;

/// Calls `run` with the first argument, and with `defaults` as the NAME=VALUE arguments change
/// them. Reports what it throws, and gives the exit status.
int run_program(int count, char **arguments, const char *usage, Options defaults,
                void (*run)(const std::string &name, const Options &options));

#endif
