// Scenes that would overflow a stack, or never end, if something recursed or went quadratic.
#include <stdlib.h>

#include "support/worlds.h"

#define V gz_vec

static size_t events_of_step(graze_world *world) {
  size_t count;
  assert_ok(graze_world_step(world));
  graze_world_events(world, &count);
  return count;
}

/// Each link is 2 along X from its parent. Gives the last.
static graze_body_id spawn_chain(graze_world *world, int length, graze_motion *motion) {
  graze_body_def def = graze_body_def_default();
  def.mesh = mesh_between(V(0, 0, 0), V(1, 1, 1));
  def.pose.position.x = 2;
  def.motion = motion;
  for (int i = 0; i < length; i++) {
    assert_ok(graze_world_spawn(world, &def, &def.parent));
  }
  graze_mesh_release(def.mesh);
  return def.parent;
}

TEST(a_chain_of_100000_parents_is_swept_and_removed) {
  graze_world *world = world_new(true);
  graze_body_id tip = spawn_chain(world, 100000, NULL), root = graze_world_find(world, "body1");
  spawn_box(world, "wire", V(200000.25, 5, 0), V(200000.75, 5.125, 1));
  assert_fails(graze_body_set_parent(world, root, tip), GRAZE_ERROR_ARGUMENT, "cycle");
  give_velocity(world, root, V(0, 10, 0));
  assert_step(world, "");
  assert_step(world, "enter body100000 wire, exit body100000 wire");
  assert_ok(graze_world_remove(world, root));
  assert_step(world, "");
  assert_int_equal(graze_world_get_stats(world).bodies, 1);
  graze_world_destroy(world);
}

TEST(a_chain_with_too_many_moving_links_is_sampled_but_not_swept) {
  graze_motion *drift;
  assert_ok(graze_motion_linear(V(0, 0.001, 0), V(0, 0, 0), &drift));
  for (int continuous = 0; continuous <= 1; continuous++) {
    graze_world *world = world_new(continuous);
    spawn_chain(world, 50000, drift);
    assert_step(world, "");
    if (continuous) {
      assert_fails(graze_world_step(world), GRAZE_ERROR_LIMIT, "moving parents");
      assert_ok(graze_world_remove(world, graze_world_find(world, "body1001")));
    }
    assert_step(world, "");
    graze_world_destroy(world);
  }
  graze_motion_release(drift);
}

static graze_world *heap(int count, graze_detail detail) {
  graze_world_def def = graze_world_def_default();
  def.detail = detail;
  graze_world *world;
  assert_ok(graze_world_create(&def, &world));
  graze_mesh *cube = mesh_between(V(0, 0, 0), V(1, 1, 1));
  for (int i = 0; i < count; i++) {
    spawn_mesh(world, NULL, graze_mesh_retain(cube));
  }
  graze_mesh_release(cube);
  return world;
}

TEST(a_thousand_bodies_in_one_spot_all_meet) {
  graze_world *world = heap(1000, GRAZE_DETAIL_ANY);
  assert_int_equal(events_of_step(world), 1000 * 999 / 2);
  assert_ok(graze_world_remove(world, graze_world_find(world, "body500")));
  assert_int_equal(events_of_step(world), 999);
  graze_world_destroy(world);
}

TEST(too_many_bodies_in_one_spot_are_refused) {
  graze_world *world = heap(20000, GRAZE_DETAIL_ALL);
  assert_fails(graze_world_step(world), GRAZE_ERROR_LIMIT, "pairs of boxes");
  graze_world_destroy(world);
}

TEST(a_million_identical_triangles_meet_a_pin_and_themselves) {
  const size_t count = 1000000;
  uint32_t *indices = malloc(3 * count * sizeof *indices);
  assert_non_null(indices);
  for (size_t i = 0; i < 3 * count; i++) {
    indices[i] = i % 3;
  }
  graze_mesh *pile;
  graze_vec3 corners[] = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}};
  assert_ok(graze_mesh_create(corners, 3, indices, count, &pile));
  graze_world *world = world_new(true);
  graze_body_id body = spawn_mesh(world, "pile", pile);
  graze_vec3 ends[] = {{1, 1, -1}, {1, 1, 1}, {1, 1.5, 1}};
  graze_mesh *pin;
  assert_ok(graze_mesh_create(ends, 3, indices, 1, &pin));
  free(indices);
  spawn_mesh(world, "pin", pin);
  assert_step(world, "enter pile pin");
  assert_int_equal(graze_contact_get_info(only_event(world).contact).count, count);
  bool intersects;
  assert_ok(graze_body_intersects(world, body, body, &intersects));
  assert_true(intersects);
  graze_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_chain_of_100000_parents_is_swept_and_removed),
      cmocka_unit_test(a_chain_with_too_many_moving_links_is_sampled_but_not_swept),
      cmocka_unit_test(a_thousand_bodies_in_one_spot_all_meet),
      cmocka_unit_test(too_many_bodies_in_one_spot_are_refused),
      cmocka_unit_test(a_million_identical_triangles_meet_a_pin_and_themselves),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
