// graze_model_check_poses and graze_model_check_paths beside FCL. Wherever the two disagree, CGAL's
// exact predicates must side with graze.
#include <algorithm>
#include <functional>
#include <numeric>
#include <stdexcept>

#include "cell.hpp"
#include "graze/graze.h"
#include "harness/measure.hpp"
#include "shapes.hpp"

namespace {

const char *const usage = R"(Usage: graze_arm FILE [NAME=VALUE...]

Times the poses and paths in a file from tests/bench/programs/arm.lua, and prints JSON.

  passes=5   the timed passes
  alone=0    1 leaves out FCL, and the check of the answers
)";

/// The radians between FCL's samples when it is timed, and when it checks graze's verdicts.
const double timed_spacing = 0.01, checked_spacing = 0.001;

using Hits = std::vector<graze_model_hit>;

class GrazeArm {
public:
  GrazeArm(const Cell &cell, int threads) : columns(cell.joint_count) {
    graze_world_def def = graze_world_def_default();
    def.threads = threads;
    world = make_owned(graze_world_destroy, graze_world_create, &def);
    std::vector<graze_joint> joints(cell.joint_count, graze_joint_default());
    std::vector<std::string> names(cell.joint_count);
    for (const CellBody &body : cell.bodies) {
      spawn(body);
      if (body.joint >= 0) {
        graze_joint &joint = joints[body.joint];
        joint.name = (names[body.joint] = std::to_string(body.joint)).c_str();
        joint.body = ids.back();
        joint.origin = body.pose;
        joint.axis = body.axis;
      }
    }
    for (auto [a, b] : cell.ignored) {
      require(graze_world_ignore(world.get(), select(a), select(b)));
    }
    std::iota(columns.begin(), columns.end(), 0);
    model = make_owned(graze_model_destroy, graze_model_create, world.get(), ids[0], joints.data(),
                       joints.size());
  }

  void check_poses(const double *rows, size_t count, graze_model_hit *hits) {
    require(
        graze_model_check_poses(model.get(), columns.data(), columns.size(), rows, count, hits));
  }

  void check_paths(const double *rows, size_t count, bool first, graze_model_hit *hits) {
    require(graze_model_check_paths(model.get(), columns.data(), columns.size(), rows, count, first,
                                    hits));
  }

  /// A body's mesh, with the world vertices that a row gives it.
  Mesh placed_mesh(const Cell &cell, int body, const double *row) {
    graze_pose pose;
    require(
        graze_model_body_pose(model.get(), columns.data(), columns.size(), row, ids[body], &pose));
    return placed(cell.bodies[body].mesh, pose);
  }

private:
  void spawn(const CellBody &body) {
    Owned<graze_mesh> mesh = {nullptr, graze_mesh_release};
    if (!body.mesh.indices.empty()) {
      mesh = to_graze(body.mesh);
    }
    graze_body_def def = graze_body_def_default();
    def.mesh = mesh.get();
    def.pose = body.pose;
    def.parent = body.parent < 0 ? graze_body_id{} : ids[body.parent];
    require(graze_world_spawn(world.get(), &def, &ids.emplace_back()));
  }

  graze_selector select(int body) {
    graze_term term = {nullptr, ids[body]};
    graze_selector selector;
    require(graze_world_select(world.get(), &term, 1, &selector));
    return selector;
  }

  Owned<graze_world> world = {nullptr, graze_world_destroy};
  Owned<graze_model> model = {nullptr, graze_model_destroy};
  std::vector<graze_body_id> ids;
  std::vector<uint32_t> columns;
};

bool is_hit(const graze_model_hit &hit) {
  return hit.a.generation != 0;
}

bool surfaces_meet(const Cell &cell, GrazeArm &arm, const double *row) {
  auto pairs = pairs_to_test(cell);
  return std::any_of(pairs.begin(), pairs.end(), [&](std::pair<int, int> pair) {
    return !exact_pairs(arm.placed_mesh(cell, pair.first, row),
                        arm.placed_mesh(cell, pair.second, row))
                .empty();
  });
}

void expect(bool holds, const char *what, size_t index) {
  if (!holds) {
    throw std::runtime_error(std::string("graze is wrong on ") + what + std::to_string(index + 1));
  }
}

/// Gives the number of FCL's errors.
int check_poses(const Cell &cell, GrazeArm &arm, ArmPeer &fcl, const Hits &hits) {
  int errors = 0;
  for (size_t i = 0; i < hits.size(); i++) {
    const double *row = &cell.poses[i * cell.joint_count];
    if (fcl.collides(row) != is_hit(hits[i])) {
      expect(surfaces_meet(cell, arm, row) == is_hit(hits[i]), "pose ", i);
      errors++;
    }
  }
  return errors;
}

/// A contact that FCL misses must show in a pose soon after the first touch that graze gives.
int check_paths(const Cell &cell, GrazeArm &arm, ArmPeer &fcl, const Hits &hits,
                const Hits &firsts) {
  int errors = 0;
  for (size_t i = 0; i < hits.size(); i++) {
    const double *from = &cell.paths[2 * i * cell.joint_count];
    auto meet_at = [&](double fraction) {
      return fraction <= 1 && surfaces_meet(cell, arm, row_along(cell, from, fraction).data());
    };
    double sample = fcl.sample_path(from, checked_spacing);
    expect(is_hit(hits[i]) == is_hit(firsts[i]), "the first touch of path ", i);
    if (sample >= 0 && (!is_hit(hits[i]) || sample < firsts[i].fraction)) {
      expect(!meet_at(sample), "path ", i);
      errors++;
    } else if (sample < 0 && is_hit(hits[i])) {
      bool shown = false;
      for (double later = 1e-8; later < 1e-2 && !shown; later *= 2) {
        shown = meet_at(firsts[i].fraction + later);
      }
      expect(shown, "path ", i);
      errors++;
    }
  }
  return errors;
}

struct Entrant {
  const char *name;
  size_t count;
  std::function<void()> pass;
  clockid_t clock = CLOCK_THREAD_CPUTIME_ID;
  std::vector<double> times = {};
};

/// They take turns, so that a change in the machine's speed falls on all.
void print_times(std::vector<Entrant> entrants, int passes) {
  for (int pass = 0; pass < passes; pass++) {
    for (Entrant &entrant : entrants) {
      double start = milliseconds(entrant.clock);
      entrant.pass();
      entrant.times.push_back(1000 * (milliseconds(entrant.clock) - start) / entrant.count);
    }
  }
  for (const Entrant &entrant : entrants) {
    printf("\"%s\":%g,", entrant.name, median(entrant.times));
  }
}

void run(const std::string &file, const Options &options) {
  Cell cell = read_cell(file);
  size_t width = cell.joint_count, poses = cell.poses.size() / width;
  size_t paths = cell.paths.size() / width / 2;
  GrazeArm arm(cell, 1), threaded(cell, 2);
  std::unique_ptr<ArmPeer> fcl = make_fcl_arm(cell);
  Hits of_poses(poses), of_paths(paths), firsts(paths), scratch(poses + paths);
  const double *pose_rows = cell.poses.data(), *path_rows = cell.paths.data();
  auto each = [](size_t count, auto call) {
    return [=] {
      for (size_t i = 0; i < count; i++) {
        call(i);
      }
    };
  };
  std::vector<Entrant> entrants = {
      {"poses", poses, [&] { arm.check_poses(pose_rows, poses, of_poses.data()); }},
      {"paths", paths, [&] { arm.check_paths(path_rows, paths, false, of_paths.data()); }},
      {"first", paths, [&] { arm.check_paths(path_rows, paths, true, firsts.data()); }},
      {"lone_poses", poses,
       each(poses, [&](size_t i) { arm.check_poses(pose_rows + i * width, 1, &scratch[i]); })},
      {"lone_paths", paths,
       each(paths,
            [&](size_t i) { arm.check_paths(path_rows + 2 * i * width, 1, false, &scratch[i]); })},
      {"threaded_poses", poses, [&] { threaded.check_poses(pose_rows, poses, scratch.data()); },
       CLOCK_MONOTONIC},
      {"threaded_paths", paths,
       [&] { threaded.check_paths(path_rows, paths, false, scratch.data()); }, CLOCK_MONOTONIC},
  };
  for (GrazeArm *each : {&arm, &threaded}) { // the first call lays out the cell
    each->check_poses(pose_rows, 1, scratch.data());
  }
  bool alone = options.at("alone") == "1";
  size_t sampled_hits = 0;
  if (!alone) {
    entrants.push_back(
        {"fcl_poses", poses, each(poses, [&](size_t i) { fcl->collides(pose_rows + i * width); })});
    entrants.push_back({"fcl_paths", paths, each(paths, [&](size_t i) {
                          sampled_hits =
                              (i ? sampled_hits : 0) +
                              (fcl->sample_path(path_rows + 2 * i * width, timed_spacing) >= 0);
                        })});
  }
  printf("{");
  print_times(entrants, std::stoi(options.at("passes")));
  size_t path_hits = std::count_if(of_paths.begin(), of_paths.end(), is_hit);
  if (!alone) {
    printf(R"("pose_errors":%d,"path_errors":%d,"sampled_misses":%td,)",
           check_poses(cell, arm, *fcl, of_poses), check_paths(cell, arm, *fcl, of_paths, firsts),
           ptrdiff_t(path_hits - sampled_hits));
  }
  printf("\"pose_share\":%g,\"path_share\":%g}\n",
         double(std::count_if(of_poses.begin(), of_poses.end(), is_hit)) / poses,
         double(path_hits) / paths);
}

} // namespace

int main(int count, char **arguments) {
  return run_program(count, arguments, usage, {{"passes", "5"}, {"alone", "0"}}, run);
}
