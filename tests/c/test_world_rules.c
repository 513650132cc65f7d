// Solids, allowances, clearances, sweeps and rays, as a world reports them.
// label: threads
#include "support/worlds.h"

#define V gz_vec

static void allow(graze_world *world, double depth, double from, double to) {
  assert_ok(graze_world_allow(world, GRAZE_EVERY_BODY, GRAZE_EVERY_BODY,
                              &(graze_allow_def){depth, from, to}));
}

static double distance_of(graze_world *world, graze_body_id a, graze_body_id b) {
  graze_separation gap;
  assert_ok(graze_body_distance(world, a, b, &gap));
  assert_near(gz_length(gz_sub(gap.point_a, gap.point_b)), gap.distance, 1e-12);
  return gap.distance;
}

static double depth_of(graze_world *world, graze_body_id a, graze_body_id b) {
  double depth;
  assert_ok(graze_body_depth(world, a, b, &depth));
  return depth;
}

static graze_mesh *hollow_box(void) {
  graze_mesh *shells[] = {mesh_between(V(0, 0, 0), V(10, 10, 10)),
                          mesh_between(V(2, 2, 2), V(8, 8, 8))};
  graze_vec3 vertices[16];
  uint32_t indices[72];
  for (uint32_t i = 0; i < 72; i++) {
    indices[i] = graze_mesh_indices(shells[i / 36])[i < 36 ? i : 71 - i] + 8 * (i / 36);
    vertices[i % 16] = graze_mesh_vertices(shells[i % 16 / 8])[i % 8];
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(vertices, 16, indices, 24, &mesh));
  graze_mesh_release(shells[0]);
  graze_mesh_release(shells[1]);
  return mesh;
}

TEST(a_swallowed_body_is_inside_but_one_in_a_cavity_is_not) {
  graze_world *world = world_new(true);
  graze_body_id solid = spawn_box(world, "S", V(0, 0, 0), V(10, 10, 10));
  graze_body_id hollow = spawn_mesh(world, "H", hollow_box());
  graze_body_id peg = spawn_box(world, "P", V(4, 4, 4), V(5, 5, 5));
  spawn_box(world, "Q", V(0.5, 0.5, 0.5), V(1.5, 1.5, 1.5));
  assert_ok(graze_world_ignore(world, select_one(world, "S"), select_one(world, "H")));
  assert_step(world, "enter S P, enter S Q, enter H Q");
  graze_contact *contact = first_event(world, GRAZE_EVENT_ENTER).contact;
  assert_int_equal(graze_contact_get_info(contact).kind, GRAZE_CONTACT_INSIDE);
  assert_int_equal(graze_contact_get_info(contact).count, 0);
  graze_vec3 point, normal;
  assert_ok(graze_contact_point(contact, &point, &normal));
  assert_near(gz_sum_norm(normal), 1, 0);
  bool contains;
  assert_ok(graze_body_contains(world, peg, point, &contains));
  assert_true(contains);
  assert_ok(graze_body_contains(world, hollow, point, &contains));
  assert_false(contains);
  assert_near(distance_of(world, peg, hollow), 2, 0);
  assert_near(distance_of(world, peg, solid), 0, 0);
  graze_body_changes surface = {.solid = &(graze_solidity){GRAZE_SOLID_NO}};
  assert_ok(graze_body_set(world, solid, &surface));
  assert_ok(graze_body_set(world, hollow, &surface));
  assert_step(world, "exit S P, exit S Q, exit H Q");
  graze_world_destroy(world);
}

TEST(flush_boxes_touch_at_depth_zero) {
  graze_world *world = world_new(true);
  graze_body_id a = spawn_box(world, "A", V(0, 0, 0), V(2, 3, 1));
  graze_body_id others[] = {spawn_box(world, "B", V(0, 0, 1), V(2, 3, 2)),
                            spawn_box(world, "C", V(2, 3, 0), V(4, 5, 1)),
                            spawn_box(world, "D", V(2, 3, 1), V(4, 5, 2))};
  assert_step(world, "enter A B, enter A C, enter A D, enter B C, enter B D, enter C D");
  for (int i = 0; i < 3; i++) {
    assert_near(depth_of(world, a, others[i]), 0, 0);
  }
  allow(world, 0, -INFINITY, INFINITY);
  assert_step(world, "exit A B, exit A C, exit A D, exit B C, exit B D, exit C D");
  graze_world_destroy(world);
}

TEST(an_aligned_overlap_is_too_deep_to_be_quiet) {
  graze_world *world = world_new(true);
  graze_body_id a = spawn_box(world, "A", V(0, 0, 0), V(4, 0.25, 3));
  graze_body_id b = spawn_box(world, "B", V(3.875, 0, 0), V(8, 0.25, 3));
  graze_body_id c = spawn_box(world, "C", V(0, 0, 0), V(4, 0.25, 3));
  allow(world, 0.1, -INFINITY, INFINITY);
  assert_step(world, "enter A B, enter A C, enter B C");
  assert_true(graze_contact_get_info(first_event(world, GRAZE_EVENT_ENTER).contact).count > 1);
  assert_near(depth_of(world, a, b), 0.125, 1e-9);
  assert_near(depth_of(world, a, c), 0.125, 1e-9);
  graze_world_destroy(world);
}

/// A unit crate that rests on a plate.
static graze_world *resting_crate(graze_body_id *crate) {
  graze_world *world = world_new(true);
  spawn_box(world, "plate", V(-9, -9, -0.5), V(9, 9, 0));
  *crate = spawn_box(world, "crate", V(0, 0, 0), V(1, 1, 1));
  return world;
}

TEST(a_resting_part_is_quiet_until_it_sinks) {
  graze_body_id crate;
  graze_world *world = resting_crate(&crate);
  allow(world, 0.1, -INFINITY, INFINITY);
  give_velocity(world, crate, V(1, 0, -0.04));
  const char *expected[] = {"", "", "", "enter plate crate"};
  for (int step = 0; step < 4; step++) {
    assert_step(world, expected[step]);
  }
  give_velocity(world, crate, V(0, 0, 0.1));
  assert_step(world, "exit plate crate");
  assert_step(world, "");
  assert_step(world, "");
  graze_world_destroy(world);
}

TEST(a_resting_part_may_lift_off_but_not_go_through) {
  for (int way = -1; way <= 1; way += 2) {
    graze_body_id crate;
    graze_world *world = resting_crate(&crate);
    allow(world, 0.01, -INFINITY, INFINITY);
    assert_step(world, "");
    give_velocity(world, crate, V(0, 0, 5 * way));
    assert_step(world, way > 0 ? "" : "enter plate crate, exit plate crate");
    graze_world_destroy(world);
  }
}

TEST(an_allowance_holds_only_in_its_window) {
  graze_body_id crate;
  graze_world *world = resting_crate(&crate);
  allow(world, INFINITY, 1, 2 - 1e-9);
  const char *expected[] = {"enter plate crate", "exit plate crate", "", "enter plate crate", ""};
  for (int step = 0; step < 5; step++) {
    assert_step(world, expected[step]);
  }
  graze_world_destroy(world);
}

TEST(a_pair_too_thin_for_its_allowance_is_reported_only_if_it_passes_through) {
  graze_body_id crate;
  graze_world *world = resting_crate(&crate);
  allow(world, 5, -INFINITY, INFINITY);
  assert_step(world, "");
  assert_ok(graze_world_remove(world, crate));
  spawn_box(world, "late", V(0, 0, -4), V(0.5, 0.5, 4));
  assert_step(world, "enter plate late");
  graze_world_destroy(world);
}

/// A unit cube that flies from x = -10 to 10 in one step, `height` above a post's top.
static graze_world *flyby(bool continuous, double height, graze_body_id *bullet) {
  graze_world *world = world_new(continuous);
  spawn_box(world, "post", V(0, -2, -9), V(1, 2, 0));
  *bullet = spawn_box(world, "bullet", V(0, 0, 0), V(1, 1, 1));
  move_body(world, *bullet, V(-10, 0, height));
  give_velocity(world, *bullet, V(20, 0, 0));
  return world;
}

TEST(a_contact_between_steps_enters_and_exits_in_one) {
  for (int continuous = 0; continuous <= 1; continuous++) {
    graze_body_id bullet;
    graze_world *world = flyby(continuous, -3, &bullet);
    assert_step(world, "");
    assert_step(world, continuous ? "enter post bullet, exit post bullet" : "");
    if (continuous) {
      graze_event enter = first_event(world, GRAZE_EVENT_ENTER);
      assert_true(enter.has_impact);
      assert_near(enter.impact_time, 0.45, 1e-6);
      graze_pose pose;
      graze_vec3 point, normal;
      assert_ok(graze_contact_impact_pose(enter.contact, bullet, &pose));
      assert_vec_near(pose.position, V(-1, 0, -3), 2e-5);
      assert_ok(graze_contact_point(enter.contact, &point, &normal));
      assert_near(point.x, 0, 2e-5);
      assert_vec_near(normal, V(-1, 0, 0), 1e-6);
    }
    assert_step(world, "");
    graze_world_destroy(world);
  }
}

TEST(a_jump_is_not_swept) {
  graze_body_id bullet;
  graze_world *world = flyby(true, -3, &bullet);
  assert_step(world, "");
  move_body(world, bullet, V(10, 0, -3));
  assert_step(world, "");
  graze_world_destroy(world);
}

TEST(an_allowed_depth_is_judged_midway_through_a_contact_between_steps) {
  for (int deep = 0; deep <= 1; deep++) {
    graze_body_id bullet;
    graze_world *world = flyby(true, deep ? -0.2 : -0.05, &bullet);
    allow(world, 0.1, -INFINITY, INFINITY);
    assert_step(world, "");
    assert_step(world, deep ? "enter post bullet, exit post bullet" : "");
    graze_world_destroy(world);
  }
}

TEST(a_blade_hits_a_post_halfway_round_even_on_a_chain_of_parents) {
  for (int links = 0; links <= 5; links += 5) {
    graze_world *world = world_new(true);
    graze_vec3 corners[] = {{0, 0, -1}, {4, 0, -1}, {4, 0, 1}, {0, 0, 1}};
    graze_mesh *rectangle;
    assert_ok(graze_mesh_create(corners, 4, (uint32_t[]){0, 1, 2, 0, 2, 3}, 2, &rectangle));
    graze_body_id top = spawn_mesh(world, "blade", rectangle);
    spawn_box(world, "post", V(2, 2.25, -0.5), V(2.25, 2.5, 0.5));
    for (int i = links - 1; i >= 0; i--) {
      graze_body_id frame = spawn_mesh(world, NULL, NULL);
      move_body(world, frame, V(i, -i, 1));
      assert_ok(graze_body_set_parent(world, top, frame));
      top = frame;
    }
    graze_motion *spin;
    assert_ok(graze_motion_spin(V(0, 0, 1), 90, NULL, &spin));
    give_motion(world, top, spin);
    assert_step(world, "");
    assert_step(world, "enter blade post, exit blade post");
    assert_near(first_event(world, GRAZE_EVENT_ENTER).impact_time, 0.5, 1e-6);
    graze_world_destroy(world);
  }
}

TEST(rounding_does_not_make_a_pass_enter_twice) {
  for (int tenths = 1; tenths < 10; tenths++) {
    graze_world *world = world_new(true);
    spawn_box(world, "a", V(0, 0, 0), V(0.1 * tenths, 1, 1));
    graze_body_id b = spawn_box(world, "b", V(-0.3, 0.25, 0.25), V(0, 2, 2));
    move_body(world, b, V(-0.1 * tenths - 0.2, 0, 0));
    give_velocity(world, b, V(0.1, 0, 0));
    for (int step = 0; step < 30; step++) {
      assert_step(world, step == tenths + 2       ? "enter a b"
                         : step == 2 * tenths + 6 ? "exit a b"
                                                  : "");
    }
    graze_world_destroy(world);
  }
}

static graze_approach only_closest(const graze_world *world) {
  size_t count;
  const graze_approach *approaches = graze_world_closest_approaches(world, &count);
  assert_int_equal(count, 1);
  return approaches[0];
}

TEST(each_clearance_gets_its_own_near_and_clear) {
  graze_world *world = world_new(true);
  spawn_box(world, "a", V(0, 0, 0), V(1, 1, 1));
  graze_body_id b = spawn_box(world, "b", V(1, 0, 0), V(2, 1, 1));
  assert_ok(graze_world_clearance(world, select_one(world, "a"), select_one(world, "b"), 1));
  assert_ok(graze_world_clearance(world, GRAZE_EVERY_BODY, GRAZE_EVERY_BODY, 3));
  const double gaps[] = {3, 2, 0.5, 1, 9, 0.75, 0};
  const char *expected[] = {"",          "near a b",           "near a b", "clear a b",
                            "clear a b", "near a b, near a b", "enter a b"};
  for (int step = 0; step < 7; step++) {
    move_body(world, b, V(gaps[step], 0, 0));
    assert_step(world, expected[step]);
    size_t count;
    const graze_approach *near = graze_world_step_approaches(world, &count);
    assert_int_equal(count, gaps[step] < 3);
    assert_true(count == 0 || near->distance == gaps[step]);
    assert_true(step < 2 || step > 5 ||
                (only_closest(world).distance == 0.5 && only_closest(world).time == 2));
  }
  assert_ok(graze_world_remove(world, b));
  assert_step(world, "exit a b, clear a b, clear a b");
  assert_near(only_closest(world).distance, 0, 0);
  graze_world_destroy(world);
}

TEST(a_clearance_is_swept) {
  const double heights[] = {0.25, 0.75, -0.5};
  const char *expected[] = {
      "near post bullet, clear post bullet", "",
      "near post bullet, enter post bullet, exit post bullet, clear post bullet"};
  for (int i = 0; i < 3; i++) {
    graze_body_id bullet;
    graze_world *world = flyby(true, heights[i], &bullet);
    assert_ok(graze_world_clearance(world, GRAZE_EVERY_BODY, GRAZE_EVERY_BODY, 0.5));
    assert_step(world, "");
    assert_step(world, expected[i]);
    if (expected[i][0]) {
      assert_near(only_closest(world).distance, gz_max(heights[i], 0), 1e-6);
      assert_near(only_closest(world).time, 0.5, 0.051);
    }
    graze_world_destroy(world);
  }
}

TEST(a_ray_meets_the_nearest_body_as_it_stands) {
  graze_world *world = world_new(true);
  spawn_box(world, "aside", V(0, 5, 0), V(1, 6, 1));
  graze_body_id far = spawn_box(world, "far", V(4, 0, 0), V(5, 1, 1));
  graze_body_id near = spawn_box(world, "near", V(2, 0, 0), V(3, 1, 1));
  assert_step(world, "");
  graze_ray_hit hit;
  assert_ok(graze_world_raycast(world, V(0, 0.5, 0.5), V(7, 0, 0), INFINITY, &hit));
  assert_int_equal(hit.body.generation, near.generation);
  assert_near(hit.distance, 2, 0);
  assert_vec_near(hit.normal, V(-1, 0, 0), 0);
  assert_ok(graze_world_raycast(world, V(0, 0.5, 0.5), V(1, 0, 0), 1.5, &hit));
  assert_int_equal(hit.body.generation, 0);
  move_body(world, far, V(-2, 0, 0));
  assert_ok(graze_world_raycast(world, V(0, 0.5, 0.5), V(1, 0, 0), 2, &hit));
  assert_int_equal(hit.body.generation, far.generation);
  assert_int_equal(graze_world_get_stats(world).trees_built, 2);
  graze_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_swallowed_body_is_inside_but_one_in_a_cavity_is_not),
      cmocka_unit_test(flush_boxes_touch_at_depth_zero),
      cmocka_unit_test(an_aligned_overlap_is_too_deep_to_be_quiet),
      cmocka_unit_test(a_resting_part_is_quiet_until_it_sinks),
      cmocka_unit_test(a_resting_part_may_lift_off_but_not_go_through),
      cmocka_unit_test(an_allowance_holds_only_in_its_window),
      cmocka_unit_test(a_pair_too_thin_for_its_allowance_is_reported_only_if_it_passes_through),
      cmocka_unit_test(a_contact_between_steps_enters_and_exits_in_one),
      cmocka_unit_test(a_jump_is_not_swept),
      cmocka_unit_test(an_allowed_depth_is_judged_midway_through_a_contact_between_steps),
      cmocka_unit_test(a_blade_hits_a_post_halfway_round_even_on_a_chain_of_parents),
      cmocka_unit_test(rounding_does_not_make_a_pass_enter_twice),
      cmocka_unit_test(each_clearance_gets_its_own_near_and_clear),
      cmocka_unit_test(a_clearance_is_swept),
      cmocka_unit_test(a_ray_meets_the_nearest_body_as_it_stands),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
