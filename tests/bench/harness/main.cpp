// Times engines on one workload, and prints a line of JSON for each. scripts/bench drives it.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <sstream>

#include "baselines/baselines.hpp"
#include "engines/graze.hpp"
#include "measure.hpp"
#include "referee.hpp"
#include "workloads.hpp"

namespace {

const char usage[] =
    "Usage: graze_bench WORKLOAD [NAME=VALUE...]\n"
    "  WORKLOAD       pair, pair_cad, large_pair, pipes, flush, crowd, swarm, sparse, dent or "
    "swim\n"
    "  question=all   or any, distance or self\n"
    "  engines=graze  with commas, the likely fastest rival first: graze, graze_two_threads, fcl,\n"
    "                 embree, embree_rebuilt, cgal, or a name from baselines/baselines.hpp;\n"
    "                 graze_lua drives rigid bodies from Lua, with scripts/bench's paths, and\n"
    "                 graze_lua_handlers also gives each contact to a handler;\n"
    "                 graze_snake, graze_bottom_up and graze_full time a refit alone;\n"
    "                 for self: graze, graze_swept, embree or embree_rebuilt\n"
    "  passes=5       timed passes, of which the median is reported\n"
    "  steps=N        in each pass, instead of the workload's own number\n"
    "  size=N         bodies or triangles, where that can vary\n"
    "  check=0        percentage of the workload's checked answers to hold to CGAL's\n"
    "  patience=3     a rival this many times slower than an earlier one stops early\n"
    "  replay=0       1 has later passes repeat a fifth of the first, so they build no trees\n"
    "  clock=cpu      or wall, for engines that use threads\n";

Question question_named(const std::string &name) {
  const std::map<std::string, Question> questions = {{"all", Question::all},
                                                     {"any", Question::any},
                                                     {"distance", Question::distance},
                                                     {"self", Question::self}};
  if (!questions.count(name)) {
    throw std::runtime_error("no question is called " + name);
  }
  return questions.at(name);
}

std::unique_ptr<Engine> make_engine(const std::string &name, const Scene &scene,
                                    Question question) {
  if (question == Question::self) {
    return name == "graze" || name == "graze_swept"
               ? make_graze_self(scene, name != "graze")
               : make_embree(scene, question, name == "embree");
  }
  if (name == "graze" || name == "graze_two_threads") {
    return make_graze(scene, question, name == "graze" ? 1 : 2);
  }
  if (name == "graze_lua" || name == "graze_lua_handlers") {
    return make_graze_lua(scene, question, name != "graze_lua");
  }
  const std::map<std::string, graze_refit_method> updates = {
      {"graze_snake", GRAZE_REFIT_SNAKE},
      {"graze_bottom_up", GRAZE_REFIT_BOTTOM_UP},
      {"graze_full", GRAZE_REFIT_FULL}};
  if (updates.count(name)) {
    return make_graze_update(scene, updates.at(name));
  }
  if (name == "fcl") {
    return make_fcl(scene, question);
  }
  if (name == "embree" || name == "embree_rebuilt") {
    return make_embree(scene, question, name == "embree");
  }
  if (name == "cgal") {
    return make_cgal(scene, question);
  }
  if (std::unique_ptr<Engine> baseline = make_baseline(name, scene)) {
    return baseline;
  }
  throw std::runtime_error("no engine is called " + name);
}

struct Entrant {
  std::string name;
  std::unique_ptr<Engine> engine;
  double setup_ms = 0;
  double cold_ms = 0;               ///< from nothing to the end of the first pass
  std::vector<double> pass_ms = {}; ///< a step's mean time, in each pass
  double sum = 0;                   ///< of what the timed steps gave
  int timed_steps = 0;
  bool stopped = false;
  Verdict verdict = {};

  bool is_graze() const {
    return name.rfind("graze", 0) == 0;
  }

  bool is_exact() const {
    return name != "fcl" && name != "cgal" && name.rfind("embree", 0) != 0;
  }
};

class Contest {
public:
  Contest(Workload workload, const Options &options)
      : workload(std::move(workload)), question(question_named(options.at("question"))),
        clock(options.at("clock") == "wall" ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID),
        patience(std::stod(options.at("patience"))) {}

  void enter(const std::string &name) {
    double start = now();
    if (std::unique_ptr<Engine> engine = make_engine(name, workload.scene, question)) {
      double setup_ms = now() - start;
      entrants.push_back({name, std::move(engine), setup_ms, setup_ms});
    }
  }

  /// Checks a share of the steps, or in a crowd that share of the bodies.
  void warm_up(double checked_share) {
    size_t bodies = workload.scene.body_count();
    size_t checked_bodies = std::ceil(bodies * checked_share);
    for (int step = 0; step < workload.checked_steps; step++) {
      Frame frame = workload.scene.frame(step);
      for (Entrant &entrant : entrants) {
        if (!entrant.stopped) {
          double start = now();
          entrant.engine->step(frame);
          entrant.cold_ms += now() - start;
        }
      }
      if (step < workload.checked_steps * checked_share) {
        Referee referee(workload.scene, question, frame, checked_bodies);
        for (Entrant &entrant : entrants) {
          if (!entrant.stopped) {
            referee.judge(entrant.engine->answer(), entrant.is_exact(), &entrant.verdict);
          }
        }
      }
      stop_hopeless_rivals(step + 1);
    }
  }

  /// The engines take turns, so that a change in the machine's speed falls on them all.
  void run_pass(int pass) {
    double best_rival_ms = INFINITY;
    for (Entrant &entrant : entrants) {
      if (entrant.stopped) {
        continue;
      }
      double limit_ms = entrant.is_graze() ? INFINITY : patience * best_rival_ms;
      double ms = time_steps(&entrant, workload.checked_steps + pass * workload.steps, limit_ms);
      if (!entrant.is_graze()) {
        best_rival_ms = std::min(best_rival_ms, ms);
      }
    }
  }

  void shorten_passes(int divisor) {
    workload.steps = std::max(workload.steps / divisor, std::min(workload.steps, 3));
  }

  void report(double peak) const {
    for (const Entrant &entrant : entrants) {
      printf(R"({"engine":"%s","exact":%s,"ms":%.6g,"setup_ms":%.6g,"cold_ms":%.6g,"steps":%d,)"
             R"("mean_answer":%.12g,"checked":%zu,"differences":%zu,"triangles":%zu,)"
             R"("tree_bytes":%zu,"peak_bytes":%.0f})"
             "\n",
             entrant.name.c_str(), entrant.is_exact() ? "true" : "false", median(entrant.pass_ms),
             entrant.setup_ms, entrant.cold_ms, entrant.timed_steps,
             entrant.sum / std::max(entrant.timed_steps, 1), entrant.verdict.expected,
             entrant.verdict.differences, workload.scene.mesh_of(0).triangle_count(),
             entrant.engine->tree_bytes(), peak);
    }
  }

private:
  double now() const {
    return milliseconds(clock);
  }

  /// Some rivals take a second for a step that another does in a millisecond.
  void stop_hopeless_rivals(int steps) {
    double best_rival_ms = INFINITY;
    for (Entrant &entrant : entrants) {
      if (entrant.is_graze() || entrant.stopped) {
        continue;
      }
      double ms = entrant.cold_ms - entrant.setup_ms;
      if (ms > std::max(100.0, 3 * patience * best_rival_ms)) {
        entrant.stopped = true;
        entrant.pass_ms.push_back(ms / steps);
      }
      best_rival_ms = std::min(best_rival_ms, ms);
    }
  }

  double time_steps(Entrant *entrant, int first, double limit_ms) {
    double ms = 0;
    int done = 0;
    while (done < workload.steps && !entrant->stopped) {
      std::vector<Frame> frames;
      size_t batch = std::isinf(limit_ms) ? workload.batch : std::min(workload.batch, done + 1);
      for (; done < workload.steps && frames.size() < batch; done++) {
        frames.push_back(workload.scene.frame(first + done));
        entrant->engine->prepare(frames.back());
      }
      double start = now();
      for (const Frame &frame : frames) {
        entrant->sum += entrant->engine->step(frame);
      }
      ms += now() - start;
      entrant->sum += entrant->engine->count_later();
      entrant->stopped = ms > limit_ms;
    }
    entrant->cold_ms += entrant->pass_ms.empty() ? ms : 0;
    entrant->pass_ms.push_back(ms / done);
    entrant->timed_steps += done;
    return ms;
  }

  Workload workload;
  Question question;
  clockid_t clock;
  double patience;
  std::vector<Entrant> entrants;
};

/// Makes the triangles that share a position share a vertex, which is all that a peer can see.
void weld(Mesh *mesh) {
  std::map<std::array<double, 3>, uint32_t> firsts;
  for (uint32_t &index : mesh->indices) {
    graze_vec3 v = mesh->vertices[index];
    index = firsts.emplace(std::array{v.x, v.y, v.z}, index).first->second;
  }
}

void run(const std::string &name, const Options &options) {
  Workload workload = make_workload(name, std::stoul(options.at("size")));
  if (int steps = std::stoi(options.at("steps")); steps > 0) {
    workload.steps = steps;
  }
  for (size_t i = 0; options.at("question") == "self" && i < workload.scene.meshes.size(); i++) {
    weld(&workload.scene.meshes[i]);
  }
  Contest contest(std::move(workload), options);
  double bytes_before = reset_peak_bytes();
  std::istringstream engines(options.at("engines"));
  for (std::string engine; std::getline(engines, engine, ',');) {
    contest.enter(engine);
  }
  contest.warm_up(std::stod(options.at("check")) / 100);
  for (int pass = 0; pass < std::max(1, std::stoi(options.at("passes"))); pass++) {
    contest.run_pass(options.at("replay") == "1" ? 0 : pass);
    if (options.at("replay") == "1" && pass == 0) {
      contest.shorten_passes(5);
    }
  }
  contest.report(peak_bytes() - bytes_before);
}

} // namespace

int main(int count, char **arguments) {
  Options defaults = {{"question", "all"}, {"engines", "graze"}, {"passes", "5"},
                      {"steps", "0"},      {"size", "0"},        {"check", "0"},
                      {"patience", "3"},   {"clock", "cpu"},     {"replay", "0"}};
  return run_program(count, arguments, usage, defaults, run);
}
