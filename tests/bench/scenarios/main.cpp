// Times a scenario with graze's defaults and as surfaces, sampled. Prints a line of JSON for each.
#include <algorithm>
#include <cstdio>

#include "harness/measure.hpp"
#include "scenarios.hpp"

namespace {

const char usage[] =
    "Usage: graze_scenarios SCENARIO [NAME=VALUE...]\n"
    "  SCENARIO    crowd, swarm, crates, rounded_crates, resting, lifting, hair, bore or together\n"
    "  mode=both   or defaults, or sampled\n"
    "  moving=100  the percentage of the bodies that move, in the first four\n"
    "  passes=5    timed passes, of which the median is reported\n"
    "  steps=N     in each pass, instead of the scenario's own number\n";

class Run {
public:
  Run(std::string mode, const Scenario &scenario, double moving)
      : mode(std::move(mode)), stage(this->mode == "defaults") {
    scenario.fill(&stage, moving);
    step(); // builds the trees
    step(); // the first sweep
  }

  void run_pass(int steps) {
    double total_ms = 0, worst_ms = 0;
    for (int i = 0; i < steps; i++) {
      double ms = step();
      total_ms += ms;
      worst_ms = std::max(worst_ms, ms);
    }
    pass_ms.push_back(total_ms / steps);
    pass_worst_ms.push_back(worst_ms);
  }

  void report() const {
    printf(R"({"mode":"%s","ms":%.6g,"worst_ms":%.6g,"steps":%zu,"enters":%zu,)"
           R"("triangle_pairs":%zu})"
           "\n",
           mode.c_str(), median(pass_ms), median(pass_worst_ms),
           size_t(graze_world_step_index(stage.get()) + 1), enters, triangle_pairs);
  }

private:
  double step() {
    double start = milliseconds(CLOCK_PROCESS_CPUTIME_ID);
    require(graze_world_step(stage.get()));
    double ms = milliseconds(CLOCK_PROCESS_CPUTIME_ID) - start;
    size_t count = 0;
    const graze_event *events = graze_world_events(stage.get(), &count);
    enters += std::count_if(events, events + count, [](const graze_event &event) {
      return event.type == GRAZE_EVENT_ENTER;
    });
    graze_contact *const *contacts = graze_world_step_contacts(stage.get(), &count);
    for (size_t i = 0; i < count; i++) {
      triangle_pairs += graze_contact_get_info(contacts[i]).count;
    }
    return ms;
  }

  std::string mode;
  Stage stage;
  std::vector<double> pass_ms, pass_worst_ms;
  size_t enters = 0, triangle_pairs = 0; ///< over all steps
};

void run(const std::string &name, const Options &options) {
  Scenario scenario = scenario_named(name);
  int steps = std::stoi(options.at("steps"));
  std::vector<Run> runs;
  for (const char *mode : {"defaults", "sampled"}) {
    if (options.at("mode") == mode || options.at("mode") == "both") {
      runs.emplace_back(mode, scenario, std::stod(options.at("moving")) / 100);
    }
  }
  for (int pass = 0; pass < std::max(1, std::stoi(options.at("passes"))); pass++) {
    for (Run &each : runs) {
      each.run_pass(steps > 0 ? steps : scenario.steps);
    }
  }
  for (const Run &each : runs) {
    each.report();
  }
}

} // namespace

int main(int count, char **arguments) {
  return run_program(count, arguments, usage,
                     {{"mode", "both"}, {"moving", "100"}, {"passes", "5"}, {"steps", "0"}}, run);
}
