#include "measure.hpp"

#include <algorithm>
#include <cstdio>
#include <fstream>

#include <malloc.h>

namespace {

/// A field of /proc/self/status, such as "VmRSS:".
double status_bytes(const std::string &field) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != field) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return 1024 * kibibytes;
}

} // namespace

double milliseconds(clockid_t clock) {
  timespec time = {};
  clock_gettime(clock, &time);
  return 1e3 * time.tv_sec + 1e-6 * time.tv_nsec;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double reset_peak_bytes() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  return status_bytes("VmRSS:");
}

double peak_bytes() {
  return status_bytes("VmHWM:");
}

int run_program(int count, char **arguments, const char *usage, Options defaults,
                void (*run)(const std::string &name, const Options &options)) {
  if (count < 2 || arguments[1][0] == '-') {
    fputs(usage, stderr);
    return 2;
  }
  try {
    for (int i = 2; i < count; i++) {
      std::string argument = arguments[i], name = argument.substr(0, argument.find('='));
      if (name == argument || !defaults.count(name)) {
        throw std::runtime_error("unknown option " + argument + "\n" + usage);
      }
      defaults[name] = argument.substr(name.size() + 1);
    }
    run(arguments[1], defaults);
  } catch (const std::exception &error) {
    fprintf(stderr, "%s: %s\n", arguments[0], error.what());
    return 2;
  }
  return 0;
}
