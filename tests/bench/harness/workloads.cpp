// Every step of a workload is new: each body has moved, and no pass repeats another's poses.
#include "workloads.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <stdexcept>

#include "geometry/transform.h"
#include "shapes.hpp"

namespace {

const double step_seconds = 1.0 / 60;
const graze_quat unturned = {0, 0, 0, 1};

Scene two_bodies(Mesh a, Mesh b, uint32_t deforming, std::function<Frame(int)> frame) {
  return {{std::move(a), std::move(b)}, {0, 1}, deforming, std::move(frame)};
}

/// Any two rotations, with the centres 0.3 to 1.5 apart.
Frame random_pair(int step) {
  Random random(step);
  graze_vec3 offset = random.vector(random.real(0.3, 1.5));
  return {{{{0, 0, 0}, random.rotation()}, {offset, random.rotation()}}, {}};
}

Workload pair_of(const char *a, const char *b) {
  return {two_bodies(named_mesh(a), named_mesh(b), 0, random_pair), 200, 100, 24};
}

/// Forty open pipes of 96 triangles each, all lying near the diagonal of the mesh's axes.
Mesh pipe_bundle(uint64_t seed) {
  const uint32_t sides = 48;
  Random random(seed);
  Mesh mesh;
  for (int pipe = 0; pipe < 40; pipe++) {
    graze_vec3 along = gz_normalize(gz_add({1, 1, 1}, random.point(0.1)));
    graze_vec3 across = gz_normalize(gz_cross(along, {0, 0, 1})), up = gz_cross(along, across);
    graze_vec3 center =
        gz_add(gz_scale(across, random.real(-0.4, 0.4)), gz_scale(up, random.real(-0.4, 0.4)));
    uint32_t first = mesh.vertices.size();
    for (uint32_t side = 0; side < sides; side++) {
      double angle = 2 * M_PI * side / sides;
      graze_vec3 outward = gz_add(gz_scale(across, cos(angle)), gz_scale(up, sin(angle)));
      graze_vec3 middle = gz_add(center, gz_scale(outward, 0.012));
      mesh.vertices.insert(mesh.vertices.end(), {gz_sub(middle, along), gz_add(middle, along)});
      uint32_t here = first + 2 * side, next = first + 2 * ((side + 1) % sides);
      mesh.indices.insert(mesh.indices.end(), {here, next, here + 1, next, next + 1, here + 1});
    }
  }
  return mesh;
}

Workload pipes(size_t) {
  return {two_bodies(pipe_bundle(1), pipe_bundle(2), 0, random_pair), 60, 30, 4};
}

Workload flush(size_t) {
  Mesh sheet = mesh_from(graze_mesh_sheet, 2.0, 2.0, 50, 50);
  auto frame = [](int step) {
    double time = step * step_seconds;
    graze_vec3 position = {0.4 * sin(13 * time + 1), 0.4 * sin(17 * time + 2), 0};
    return Frame{{{{0, 0, 0}, unturned}, {position, graze_quat_euler(0, 0, 10 + 170 * time)}}, {}};
  };
  return {two_bodies(sheet, sheet, 0, frame), 32, 8, 3};
}

/// A bumpy torus of radius 1 and about this many triangles.
Mesh bumpy_torus(size_t triangles) {
  auto rings = static_cast<uint32_t>(lround(sqrt(triangles / 5.0)));
  Mesh mesh = mesh_from(graze_mesh_torus, 0.7, 0.25, rings * 5 / 2, rings);
  for (graze_vec3 &v : mesh.vertices) {
    v = gz_scale(v, 1 + 0.05 * sin(19 * v.x) * sin(23 * v.y) * cos(17 * v.z));
  }
  return mesh;
}

/// Two meshes that have `triangles` between them.
Workload large_pair(size_t triangles) {
  Mesh torus = bumpy_torus((triangles ? triangles : 1000000) / 2);
  return {two_bodies(torus, torus, 0, random_pair), 100, 20, 2};
}

/// Bodies that drift and spin, and bounce off the walls of a cube that gives each this volume.
Scene drifting(std::vector<Mesh> meshes, size_t count, double volume) {
  struct Drifter {
    graze_pose start;
    graze_vec3 velocity, axis;
    double turn_rate;
  };
  double half_side = cbrt(count * volume) / 2;
  Random random(1);
  std::vector<Drifter> drifters;
  std::vector<uint32_t> body_meshes;
  for (size_t i = 0; i < count; i++) {
    drifters.push_back({{random.point(half_side), random.rotation()},
                        random.vector(random.real(0.5, 2)),
                        random.vector(1),
                        random.real(20, 90)});
    body_meshes.push_back(i % meshes.size());
  }
  auto frame = [drifters = std::move(drifters), half_side](int step) {
    auto bounce = [&](double x) {
      return fabs(remainder(x + half_side, 4 * half_side)) - half_side;
    };
    double time = step * step_seconds;
    Frame frame;
    frame.poses.reserve(drifters.size());
    for (const Drifter &body : drifters) {
      graze_vec3 free = gz_add(body.start.position, gz_scale(body.velocity, time));
      graze_quat turn = graze_quat_axis_angle(body.axis, body.turn_rate * time);
      frame.poses.push_back({{bounce(free.x), bounce(free.y), bounce(free.z)},
                             graze_quat_multiply(turn, body.start.rotation)});
    }
    return frame;
  };
  return {std::move(meshes), std::move(body_meshes), 0, std::move(frame)};
}

std::vector<Mesh> named_meshes(std::initializer_list<const char *> names) {
  std::vector<Mesh> meshes;
  for (const char *name : names) {
    meshes.push_back(named_mesh(name));
  }
  return meshes;
}

Workload crowd(size_t bodies) {
  std::vector<Mesh> meshes = named_meshes(
      {"ChineseDragon-10kv", "camel", "turbine", "lion", "bull", "fandisk", "knot2", "homer"});
  return {drifting(std::move(meshes), bodies ? bodies : 1000, 16), 4, 1, 1};
}

Workload swarm(size_t bodies) {
  Mesh cube = mesh_from(graze_mesh_box, graze_vec3{1, 1, 1}, 1);
  return {drifting({cube}, bodies ? bodies : 50000, 64), 6, 1, 1};
}

/// The scenes of Song et al.: sparse, and each body with a mesh, and so a tree, of its own. One
/// body in seven keeps to the one before it, so that the contacts grow with the scene.
Workload sparse(size_t bodies) {
  std::vector<Mesh> kinds = named_meshes({"hand", "cactus", "elk", "pinion"}), meshes;
  for (size_t i = 0; i < std::max<size_t>(bodies ? bodies : 100, 2); i++) {
    meshes.push_back(kinds[i % kinds.size()]);
  }
  size_t count = meshes.size();
  Scene scene = drifting(std::move(meshes), count, 256);
  scene.frame = [drift = std::move(scene.frame)](int step) {
    Frame frame = drift(step);
    for (size_t i = 1; i < frame.poses.size(); i += 7) {
      frame.poses[i].position = gz_add(frame.poses[i - 1].position, {0.3, 0.2, 0.1});
    }
    return frame;
  };
  return {std::move(scene), 20, 10, 1};
}

Edit edit_of(uint32_t body, std::vector<uint32_t> ids, std::vector<graze_vec3> positions) {
  Edit edit = {body, std::move(ids), std::move(positions), {}};
  for (graze_vec3 v : edit.positions) {
    edit.float_positions.push_back({float(v.x), float(v.y), float(v.z)});
  }
  return edit;
}

/// A ball presses in the hundredth of the vertices that is nearest to the mesh's flank.
Workload dent(size_t) {
  Mesh mesh = named_mesh("refined_elephant");
  std::vector<graze_vec3> rest = mesh.vertices;
  graze_vec3 spot = *std::max_element(rest.begin(), rest.end(), [](graze_vec3 a, graze_vec3 b) {
    return a.z - std::hypot(a.x, a.y) < b.z - std::hypot(b.x, b.y);
  });
  auto reach = [rest, spot](uint32_t id) { return gz_length(gz_sub(rest[id], spot)); };
  std::vector<uint32_t> ids(rest.size());
  std::iota(ids.begin(), ids.end(), 0);
  std::sort(ids.begin(), ids.end(), [&](uint32_t a, uint32_t b) { return reach(a) < reach(b); });
  ids.resize(ids.size() / 100);
  double radius = reach(ids.back());
  std::sort(ids.begin(), ids.end());
  auto frame = [=](int step) {
    double depth = radius * (0.3 + 0.25 * sin(step * 0.21));
    std::vector<graze_vec3> positions;
    for (uint32_t id : ids) {
      double falloff = (1 + cos(M_PI * reach(id) / radius)) / 2;
      positions.push_back(gz_sub(rest[id], {0, 0, depth * falloff}));
    }
    graze_vec3 tool = gz_add(spot, {0, 0, 0.45 * radius - depth});
    return Frame{{{{0, 0, 0}, unturned}, {tool, unturned}}, {edit_of(0, ids, positions)}};
  };
  Mesh ball = mesh_from(graze_mesh_sphere, radius / 2, 32, 16);
  return {two_bodies(std::move(mesh), ball, 1, frame), 60, 10, 8};
}

/// A wave runs along each of two meshes, as they pass to and fro through each other.
Workload swim(size_t) {
  std::vector<Mesh> rest = named_meshes({"diplodocus", "armadillo"});
  auto frame = [rest](int step) {
    double travel = 0.9 * sin(step * 0.157);
    Frame frame = {{{{0, 0, 0}, unturned}, {{travel, 0.05, 0.1}, graze_quat_euler(0, 0, 30)}}, {}};
    for (uint32_t body : {0, 1}) {
      std::vector<graze_vec3> positions = rest[body].vertices;
      for (graze_vec3 &v : positions) {
        double phase = 3 * (v.x + v.y + v.z) - 0.2 * step + body;
        v = gz_add(v, {0.06 * sin(phase), -0.06 * sin(phase), 0.02 * cos(phase)});
      }
      frame.edits.push_back(edit_of(body, {}, std::move(positions)));
    }
    return frame;
  };
  return {two_bodies(rest[0], rest[1], 2, frame), 40, 1, 4};
}

} // namespace

Workload make_workload(const std::string &name, size_t size) {
  const std::map<std::string, Workload (*)(size_t)> makers = {
      {"pair", [](size_t) { return pair_of("armadillo", "bunny00"); }},
      {"pair_cad", [](size_t) { return pair_of("blade", "fandisk_large"); }},
      {"large_pair", large_pair},
      {"pipes", pipes},
      {"flush", flush},
      {"crowd", crowd},
      {"swarm", swarm},
      {"sparse", sparse},
      {"dent", dent},
      {"swim", swim},
  };
  auto maker = makers.find(name);
  if (maker == makers.end()) {
    throw std::runtime_error("no workload is called " + name);
  }
  return maker->second(size);
}
