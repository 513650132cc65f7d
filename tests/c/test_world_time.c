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

enum {
  SWARM = 30,
  LINKS = 3,    ///< a body and the frames above it
  SAMPLES = 24, ///< in a step
};

/// It moves by about `pace` in a second, and may come back within one.
static graze_motion *random_motion(rng *random, double pace) {
  graze_vec3 first = rng_point(random, pace), second = rng_point(random, 1);
  graze_motion *motion = NULL;
  int kind = rng_int(random, 0, 4);
  if (kind == 0) {
    assert_ok(graze_motion_linear(first, gz_scale(first, -rng_real(random, 0, 2)), &motion));
  } else if (kind == 1) {
    assert_ok(graze_motion_oscillate(first, rng_real(random, 1, 4), &motion));
  } else if (kind < 4) {
    assert_ok(graze_motion_spin(first, 200 * pace, kind == 2 ? &second : NULL, &motion));
  }
  return motion;
}

/// A heap of boxes and tetrahedra, some hollow. Half are spawned before the frames that carry them.
static graze_world *random_swarm(rng random, double rate, bool continuous) {
  graze_world *world = world_with(rate, 1, continuous);
  graze_mesh *meshes[2] = {mesh_between(V(-0.5, -0.4, -0.1), V(0.5, 0.4, 0.3))};
  assert_ok(graze_mesh_create((graze_vec3[]){{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, 4,
                              (uint32_t[]){0, 2, 1, 0, 1, 3, 1, 2, 3, 0, 3, 2}, 4, &meshes[1]));
  double pace = rng_real(&random, 0.02, 0.25);
  for (int i = 0; i < SWARM; i++) {
    graze_body_id ids[LINKS];
    graze_vec3 place = rng_point(&random, 1.2);
    for (int j = 0; j < LINKS; j++) {
      int level = i % 2 ? j : LINKS - 1 - j;
      graze_body_def def = graze_body_def_default();
      def.pose = (graze_pose){gz_add(place, rng_point(&random, 0.3)), rng_rotation(&random)};
      def.mesh = level == LINKS - 1 ? meshes[i % 3 == 0] : NULL;
      def.solid = i % 5 ? def.solid : GRAZE_SOLID_NO;
      assert_ok(graze_world_spawn(world, &def, &ids[level]));
    }
    for (int level = 0; level < LINKS; level++) {
      assert_ok(level > 0 ? graze_body_set_parent(world, ids[level], ids[level - 1]) : GRAZE_OK);
      give_motion(world, ids[level], random_motion(&random, pace));
    }
  }
  graze_mesh_release(meshes[0]);
  graze_mesh_release(meshes[1]);
  assert_ok(graze_world_step(world));
  return world;
}

/// Adds to each pair's count of contacts `sign` times what the last step's events do to it, for
/// those from after one time up to another.
static void count_contacts(const graze_world *world, double after, double until, int sign,
                           int counts[SWARM][SWARM]) {
  size_t count;
  const graze_event *events = graze_world_events(world, &count);
  for (const graze_event *each = events; each < events + count; each++) {
    if (!each->timed || (each->time > after && each->time <= until)) {
      counts[each->a.index / LINKS][each->b.index / LINKS] +=
          each->type == GRAZE_EVENT_ENTER ? sign : -sign;
    }
  }
}

// Most of these pairs are settled by the two ends of a step, and a bound on their paths' curves.
TEST(a_swarm_is_in_contact_just_when_fine_samples_find_it_so) {
  single_threaded();
  rng random = rng_seeded();
  for (int round = share_of(12); round > 0; round--) {
    rng scene = {rng_next(&random)};
    graze_world *swept = random_swarm(scene, 1, true), *fine = random_swarm(scene, SAMPLES, false);
    int differences[SWARM][SWARM] = {0};
    static const int none[SWARM][SWARM];
    for (int sample = 0; sample < 3 * SAMPLES; sample++) {
      assert_ok(sample % SAMPLES == 0 ? graze_world_step(swept) : GRAZE_OK);
      double after = graze_world_time(fine);
      assert_ok(graze_world_step(fine));
      count_contacts(swept, after, graze_world_time(fine), 1, differences);
      count_contacts(fine, after, INFINITY, -1, differences);
      assert_memory_equal(differences, none, sizeof none);
    }
    graze_world_destroy(swept);
    graze_world_destroy(fine);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(windows_open_and_close_within_a_step),
      cmocka_unit_test(poses_that_are_set_at_every_step_are_swept),
      cmocka_unit_test(a_block_stops_a_mover_and_the_world_comes_to_rest),
      cmocka_unit_test(a_swarm_is_in_contact_just_when_fine_samples_find_it_so),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
