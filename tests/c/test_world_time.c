// Time between steps, through the C interface. tests/spec/time holds the model itself to account.
#include <math.h>

#include "support/worlds.h"

#define V gz_vec

/// A unit cube, 10 short of a wall's middle. It is in the wall from 8.5 to 10.5 along its way.
static graze_world *approach(graze_body_id *cube) {
  graze_world *world = world_new(true);
  spawn_box(world, "wall", V(-0.5, -2, -2), V(0.5, 2, 2));
  *cube = spawn_box(world, "cube", V(0, 0, 0), V(1, 1, 1));
  move_body(world, *cube, V(-10, 0, 0));
  return world;
}

static void assert_times(const graze_world *world, const double *times, size_t expected) {
  size_t count;
  const graze_event *events = graze_world_events(world, &count);
  assert_int_equal(count, expected);
  for (size_t i = 0; i < count; i++) {
    assert_true(events[i].timed);
    assert_near(events[i].time, times[i], 1e-7);
  }
}

TEST(windows_open_and_close_within_a_step) {
  graze_body_id cube;
  graze_world *world = approach(&cube);
  give_velocity(world, cube, V(20, 0, 0));
  assert_ok(graze_world_ignore_during(world, GRAZE_EVERY_BODY, GRAZE_EVERY_BODY, 0.45, 0.5));
  assert_ok(graze_world_clearance_during(world, GRAZE_EVERY_BODY, GRAZE_EVERY_BODY, 2, 0.6, 9));
  assert_step(world, "");
  assert_step(world, "enter wall cube, exit wall cube, enter wall cube, exit wall cube, "
                     "near wall cube, clear wall cube");
  assert_times(world, (double[]){0.425, 0.45, 0.5, 0.525, 0.6, 0.625}, 6);
  graze_world_destroy(world);
}

TEST(poses_that_are_set_at_every_step_are_swept) {
  graze_body_id cube;
  graze_world *world = approach(&cube);
  graze_pose pose = {V(-10, 0, 0), {0, 0, 0, 1}};
  assert_ok(graze_body_set_pose(world, cube, pose));
  assert_step(world, "");
  pose.position.x = 10;
  assert_ok(graze_world_set_poses(world, &cube, &pose, 1));
  assert_step(world, "enter wall cube, exit wall cube");
  assert_times(world, (double[]){0.425, 0.525}, 2);
  pose.position.x = -10;
  assert_ok(graze_body_jump_to(world, cube, pose));
  assert_step(world, "");
  graze_world_destroy(world);
}

TEST(a_block_stops_a_mover_and_the_world_comes_to_rest) {
  graze_body_id cube;
  graze_world *world = approach(&cube);
  give_velocity(world, cube, V(20, 0, 0));
  assert_ok(graze_world_block(world, select_one(world, "cube"), select_one(world, "wall")));
  assert_step(world, "");
  assert_true(graze_world_rest(world).time == INFINITY);
  assert_step(world, "enter wall cube");
  graze_pose pose;
  assert_ok(graze_body_pose(world, cube, &pose));
  assert_near(pose.position.x, -1.5, 1e-7);
  assert_true(graze_world_rest(world).time <= 1);
  assert_step(world, "");
  graze_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(windows_open_and_close_within_a_step),
      cmocka_unit_test(poses_that_are_set_at_every_step_are_swept),
      cmocka_unit_test(a_block_stops_a_mover_and_the_world_comes_to_rest),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
