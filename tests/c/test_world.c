// Bodies, selectors, rules and events, on scenes small enough to work out on paper.
#include "support/worlds.h"
#include "world/rules.h"

#define V gz_vec

static graze_body_id spawn_cube(graze_world *world, const char *name, double x) {
  graze_body_id body = spawn_box(world, name, V(0, 0, 0), V(1, 1, 1));
  move_body(world, body, V(x, 0, 0));
  return body;
}

static size_t contact_count(graze_world *world) {
  graze_contact *const *contacts;
  size_t count;
  assert_ok(graze_world_contacts(world, GRAZE_DETAIL_ALL, &contacts, &count));
  return count;
}

TEST(a_pair_enters_stays_and_exits) {
  graze_world *world = world_new(false);
  spawn_cube(world, "a", 0);
  give_velocity(world, spawn_cube(world, "b", -2), V(1, 0, 0));
  assert_ok(graze_world_report_stays(world, GRAZE_EVERY_BODY, select_one(world, "b")));
  const char *expected[] = {"", "enter a b", "stay a b", "stay a b", "exit a b", ""};
  for (int step = 0; step < 6; step++) {
    assert_step(world, expected[step]);
    assert_int_equal(graze_world_step_index(world), step);
  }
  graze_world_destroy(world);
}

TEST(negative_cells_give_each_pair_once) {
  const double shifts[] = {-1024, -1, 0, 1, 1024};
  for (size_t i = 0; i < GZ_COUNT_OF(shifts); i++) {
    graze_world *world = world_new(true);
    const double ends[][2] = {{-0.75, -0.25}, {-0.375, 0.25}, {-1.5, -0.625}};
    const char *names[] = {"A", "B", "C"};
    for (int j = 0; j < 3; j++) {
      double low = ends[j][0] + shifts[i], high = ends[j][1] + shifts[i];
      spawn_box(world, names[j], V(low, low, low), V(high, high, high));
    }
    assert_step(world, "enter A B, enter A C");
    graze_world_destroy(world);
  }
}

TEST(a_huge_floor_meets_only_what_touches_it) {
  graze_world *world = world_new(true);
  spawn_box(world, "floor", V(-1e6, -1e6, -1), V(1e6, 1e6, 0));
  const graze_vec3 corners[] = {{0, 0, -0.0625}, {9e5, 9e5, -0.0625}, {-9e5, -9e5, 0.0625}};
  for (int i = 0; i < 3; i++) {
    spawn_box(world, NULL, corners[i], gz_add(corners[i], V(0.125, 0.125, 0.125)));
  }
  assert_step(world, "enter floor body2, enter floor body3");
  assert_int_equal(graze_world_get_stats(world).trees_built, 3);
  graze_world_destroy(world);
}

TEST(removal_gives_one_exit_that_names_the_body) {
  graze_world *world = world_new(true);
  spawn_cube(world, "a", 0);
  graze_body_id b = spawn_cube(world, "b", 0.5);
  assert_step(world, "enter a b");
  assert_ok(graze_world_remove(world, b));
  assert_int_equal(contact_count(world), 0);
  spawn_cube(world, "b", 0.5);
  assert_step(world, "exit a b, enter a b");
  assert_step(world, "");
  assert_null(graze_body_name(world, b));
  assert_fails(graze_body_set_pose(world, b, graze_pose_identity()), GRAZE_ERROR_STALE, "removed");
  graze_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pair_enters_stays_and_exits),
      cmocka_unit_test(negative_cells_give_each_pair_once),
      cmocka_unit_test(a_huge_floor_meets_only_what_touches_it),
      cmocka_unit_test(removal_gives_one_exit_that_names_the_body),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
