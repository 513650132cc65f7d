#include "scenarios.hpp"

#include <map>
#include <stdexcept>

#include "harness/workloads.hpp"

extern "C" {
#include "geometry/transform.h"
}

Stage::Stage(bool defaults) : defaults(defaults) {
  graze_world_def def = graze_world_def_default();
  def.threads = 1;
  def.continuous = defaults;
  world = make_owned(graze_world_destroy, graze_world_create, &def);
}

graze_body_id Stage::spawn(graze_mesh *mesh, graze_pose pose, graze_motion *motion,
                           graze_body_id parent) {
  graze_body_def def = graze_body_def_default();
  def.mesh = mesh;
  def.pose = pose;
  def.motion = motion;
  def.parent = parent;
  def.solid = defaults ? GRAZE_SOLID_IF_CLOSED : GRAZE_SOLID_NO;
  graze_body_id body;
  require(graze_world_spawn(world.get(), &def, &body));
  return body;
}

namespace {

const double rate = 60;
const graze_vec3 up = {0, 0, 1};
const graze_quat level = {0, 0, 0, 1};

graze_pose at(graze_vec3 position) {
  return {position, level};
}

template <class Make, class... Arguments> auto shape(Make make, Arguments... arguments) {
  return make_owned(graze_mesh_release, make, arguments...);
}

template <class Make, class... Arguments> auto motion(Make make, Arguments... arguments) {
  return make_owned(graze_motion_release, make, arguments...);
}

auto linear(graze_vec3 velocity) {
  return motion(graze_motion_linear, velocity, graze_vec3{});
}

auto spin(graze_vec3 axis, double speed) {
  return motion(graze_motion_spin, axis, speed, nullptr);
}

/// A workload's bodies, going on as they start: each spins within a bare frame that drifts.
void fill_drifting(Stage *stage, const Scene &scene, double moving) {
  std::vector<Owned<graze_mesh>> meshes;
  for (const Mesh &mesh : scene.meshes) {
    meshes.push_back(to_graze(mesh));
  }
  Frame first = scene.frame(0), second = scene.frame(1);
  for (size_t i = 0; i < scene.body_count(); i++) {
    graze_mesh *mesh = meshes[scene.body_meshes[i]].get();
    graze_pose from = first.poses[i], to = second.poses[i];
    if (i >= moving * scene.body_count()) {
      stage->spawn(mesh, from);
      continue;
    }
    graze_vec3 axis, velocity = gz_scale(gz_sub(to.position, from.position), rate);
    double speed = rate * gz_shortest_turn(from.rotation, to.rotation, &axis);
    graze_body_id frame = stage->spawn(nullptr, at(from.position), linear(velocity).get());
    stage->spawn(mesh, {{}, from.rotation}, spin(axis, speed).get(), frame);
  }
}

void crowd(Stage *stage, double moving) {
  fill_drifting(stage, make_workload("crowd", 0).scene, moving);
}

void swarm(Stage *stage, double moving) {
  fill_drifting(stage, make_workload("swarm", 0).scene, moving);
}

/// A thousand crates of 192 triangles on a floor, into which they may sink by a thousandth.
void fill_crates(Stage *stage, double moving, graze_pose floor_pose, bool rounded) {
  auto crate = shape(graze_mesh_box, graze_vec3{1, 1, 1}, 4);
  graze_body_id floor =
      stage->spawn(shape(graze_mesh_box, graze_vec3{90, 90, 1}, 30).get(), floor_pose);
  Random random(1);
  for (int i = 0; i < 1000; i++) {
    double height = 1 + (rounded ? random.real(-1e-6, 0) : 0);
    int row = i / 32, column = i % 32;
    graze_pose pose = {{2.5 * column - 39, 2.5 * row - 39, height},
                       graze_quat_euler(0, 0, random.real(0, 90))};
    auto slide = motion(graze_motion_oscillate, graze_vec3{0.3, 0.4, 0}, random.real(1, 2));
    stage->spawn(crate.get(), pose, i < moving * 1000 ? slide.get() : nullptr, floor);
  }
  graze_allow_def allowance = graze_allow_def_default();
  allowance.depth = 0.001;
  require(graze_world_allow(stage->get(), GRAZE_EVERY_BODY, GRAZE_EVERY_BODY, &allowance));
}

void crates(Stage *stage, double moving) {
  fill_crates(stage, moving, at({}), false);
}

/// On a slope, and sunk by as much as rounding to float32 would sink them.
void rounded_crates(Stage *stage, double moving) {
  fill_crates(stage, moving, {{}, graze_quat_euler(10, 20, 30)}, true);
}

/// A block of 1,200 triangles, `gap` above a slab of 4,800, both turned by `tilt`.
void fill_block_on_slab(Stage *stage, double gap, graze_quat tilt, graze_motion *movement) {
  graze_pose block = {{0, 0, 0.5 + gap}, graze_quat_euler(0, 0, 20)};
  stage->spawn(shape(graze_mesh_box, graze_vec3{4, 4, 1}, 20).get(),
               graze_pose_compose({{}, tilt}, at({0, 0, -0.5})));
  stage->spawn(shape(graze_mesh_box, graze_vec3{1, 1, 1}, 10).get(),
               graze_pose_compose({{}, tilt}, block), movement);
}

void fill_sliding_block(Stage *stage, double gap, graze_quat tilt) {
  auto slide = motion(graze_motion_oscillate, graze_pose_apply({{}, tilt}, {1, 0.3, 0}), 0.5);
  fill_block_on_slab(stage, gap, tilt, slide.get());
}

void resting(Stage *stage, double) {
  fill_sliding_block(stage, 0, level);
}

/// It rests flush at every fourth step, and hops in between.
void lifting(Stage *stage, double) {
  auto key = [](double time, double height) {
    return graze_keyframe{time, at({0, 0, 0.5 + height}), true, false};
  };
  const graze_keyframe keys[] = {key(0, 0), key(0.25 / rate, 0), key(2 / rate, 0.01),
                                 key(3.75 / rate, 0), key(4 / rate, 0)};
  auto hop = motion(graze_motion_keyframes, keys, std::size(keys), GRAZE_EASE_IN_OUT, true);
  fill_block_on_slab(stage, 0, level, hop.get());
}

/// On a slope, so that no axis-aligned box tells the two apart.
void hair(Stage *stage, double) {
  fill_sliding_block(stage, 1e-5, graze_quat_euler(10, 20, 30));
}

/// A closed tube about Z, of height 2.
Mesh tube(double inner_radius, double outer_radius, uint32_t segments) {
  Mesh mesh;
  for (uint32_t i = 0; i < segments; i++) {
    graze_vec3 outward = {cos(2 * M_PI * i / segments), sin(2 * M_PI * i / segments), 0};
    graze_vec3 inner = gz_scale(outward, inner_radius), outer = gz_scale(outward, outer_radius);
    mesh.vertices.insert(mesh.vertices.end(), {gz_sub(inner, up), gz_sub(outer, up),
                                               gz_add(outer, up), gz_add(inner, up)});
    for (uint32_t side = 0; side < 4; side++) {
      uint32_t here = 4 * i, next = 4 * ((i + 1) % segments), other = (side + 1) % 4;
      mesh.indices.insert(mesh.indices.end(), {here + side, next + side, next + other, here + side,
                                               next + other, here + other});
    }
  }
  return mesh;
}

/// At 1,000 turns a minute, with a thousandth of the radius to spare.
void bore(Stage *stage, double) {
  stage->spawn(to_graze(tube(1, 1.5, 128)).get(), at({}));
  stage->spawn(shape(graze_mesh_cylinder, 0.999, 3.0, 128, 1).get(), at({}), spin(up, 6000).get());
}

/// Two links of a chain, nearly taut, each with its own motion: a length of theirs a step.
void together(Stage *stage, double) {
  auto link = shape(graze_mesh_torus, 1.0, 0.25, 64, 32);
  auto flight = motion(graze_motion_linear, graze_vec3{120, 80, 40}, graze_vec3{0, 0, -9.8});
  stage->spawn(link.get(), at({}), flight.get());
  stage->spawn(link.get(), {{1.495, 0, 0}, graze_quat_euler(90, 0, 0)}, flight.get());
}

} // namespace

Scenario scenario_named(const std::string &name) {
  const std::map<std::string, Scenario> scenarios = {
      {"crowd", {crowd, 6}},        {"swarm", {swarm, 6}},
      {"crates", {crates, 10}},     {"rounded_crates", {rounded_crates, 10}},
      {"resting", {resting, 30}},   {"lifting", {lifting, 32}},
      {"hair", {hair, 30}},         {"bore", {bore, 30}},
      {"together", {together, 30}},
  };
  auto scenario = scenarios.find(name);
  if (scenario == scenarios.end()) {
    throw std::runtime_error("no scenario is called " + name);
  }
  return scenario->second;
}
