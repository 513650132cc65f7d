#include "support/worlds.h"

#include <stdio.h>

graze_world *world_with(double rate, int threads, bool continuous) {
  graze_world_def def = graze_world_def_default();
  def.rate = rate;
  def.threads = threads;
  def.continuous = continuous;
  graze_world *world;
  assert_ok(graze_world_create(&def, &world));
  return world;
}

graze_world *world_new(bool continuous) {
#ifdef __SANITIZE_THREAD__
  return world_with(1, 2, continuous);
#else
  return world_with(1, 1, continuous);
#endif
}

void rng_fill(rng *random, uint8_t *bytes, size_t size) {
  for (size_t i = 0; i < size; i++) {
    bytes[i] = (uint8_t)rng_next(random);
  }
}

graze_mesh *mesh_between(graze_vec3 low, graze_vec3 high) {
  static const uint32_t indices[] = {0, 2, 1, 1, 2, 3, 4, 5, 6, 5, 7, 6, 0, 1, 4, 1, 5, 4,
                                     2, 6, 3, 3, 6, 7, 0, 4, 2, 2, 4, 6, 1, 3, 5, 3, 7, 5};
  graze_vec3 corners[8];
  for (int i = 0; i < 8; i++) {
    corners[i] = gz_vec(i & 1 ? high.x : low.x, i & 2 ? high.y : low.y, i & 4 ? high.z : low.z);
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(corners, 8, indices, 12, &mesh));
  return mesh;
}

graze_body_id spawn_mesh(graze_world *world, const char *name, graze_mesh *mesh) {
  graze_body_def def = graze_body_def_default();
  def.name = name;
  def.mesh = mesh;
  graze_body_id body;
  assert_ok(graze_world_spawn(world, &def, &body));
  graze_mesh_release(mesh);
  return body;
}

graze_body_id spawn_box(graze_world *world, const char *name, graze_vec3 low, graze_vec3 high) {
  return spawn_mesh(world, name, mesh_between(low, high));
}

void move_body(graze_world *world, graze_body_id body, graze_vec3 position) {
  graze_pose pose;
  assert_ok(graze_body_pose(world, body, &pose));
  pose.position = position;
  assert_ok(graze_body_jump_to(world, body, pose));
}

void give_motion(graze_world *world, graze_body_id body, graze_motion *motion) {
  assert_ok(graze_body_set_motion(world, body, motion));
  graze_motion_release(motion);
}

void give_velocity(graze_world *world, graze_body_id body, graze_vec3 velocity) {
  graze_motion *motion;
  assert_ok(graze_motion_linear(velocity, gz_vec(0, 0, 0), &motion));
  give_motion(world, body, motion);
}

graze_selector select_one(graze_world *world, const char *pattern) {
  graze_selector selector;
  assert_ok(graze_world_select(world, &(graze_term){.pattern = pattern}, 1, &selector));
  return selector;
}

const char *step_events(graze_world *world) {
  static const char *const types[] = {"near", "enter", "stay", "exit", "clear"};
  static char text[4096];
  assert_ok(graze_world_step(world));
  size_t count, length = 0;
  const graze_event *events = graze_world_events(world, &count);
  text[0] = '\0';
  for (size_t i = 0; i < count && length < sizeof text; i++) {
    length += (size_t)snprintf(text + length, sizeof text - length, "%s%s %s %s", i ? ", " : "",
                               types[events[i].type], graze_body_name(world, events[i].a),
                               graze_body_name(world, events[i].b));
  }
  return text;
}

graze_event only_event(const graze_world *world) {
  size_t count;
  const graze_event *events = graze_world_events(world, &count);
  assert_int_equal(count, 1);
  return events[0];
}

graze_event first_event(const graze_world *world, graze_event_type type) {
  size_t count, at = 0;
  const graze_event *events = graze_world_events(world, &count);
  while (at < count && events[at].type != type) {
    at++;
  }
  assert_true(at < count);
  return events[at];
}
