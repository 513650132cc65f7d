// Bodies, selectors, rules and events, on scenes small enough to work out on paper.
#include "base/text.h"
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

TEST(a_contact_describes_its_own_step_after_the_world_is_gone) {
  graze_world *world = world_new(true);
  graze_body_id floor = spawn_box(world, "floor", V(-4, -4, -1), V(4, 4, 0));
  graze_body_id crate = spawn_box(world, "crate", V(1, 1, -0.125), V(2, 2, 1));
  assert_step(world, "enter floor crate");
  graze_contact *contact = graze_contact_retain(only_event(world).contact), *reversed;
  move_body(world, crate, V(0, 0, 9));
  assert_step(world, "exit floor crate");
  assert_ptr_equal(only_event(world).contact, contact);
  graze_world_destroy(world);

  assert_ok(graze_contact_reverse(contact, &reversed));
  graze_vec3 point, normal, same_point, opposite, rest;
  assert_ok(graze_contact_point(reversed, &same_point, &opposite));
  assert_ok(graze_contact_point(contact, &point, &normal));
  assert_vec_near(normal, V(0, 0, 1), 1e-12);
  assert_vec_near(opposite, V(0, 0, -1), 1e-12);
  assert_vec_near(same_point, point, 0);
  assert_vec_near(point, V(1.5, 1.5, 0), 0.75);
  assert_ok(graze_contact_rest_point(reversed, floor, &rest));
  assert_vec_near(rest, point, 1e-12);
  assert_int_equal(graze_contact_get_info(reversed).a.generation, crate.generation);

  const graze_triangle_pair *pairs, *swapped;
  const graze_segment *segments, *same_segments;
  size_t count, matches = 0;
  assert_ok(graze_contact_segments(reversed, &same_segments, &count));
  assert_ok(graze_contact_segments(contact, &segments, &count));
  assert_ok(graze_contact_triangles(contact, &pairs, &count));
  assert_ok(graze_contact_triangles(reversed, &swapped, &count));
  for (size_t i = 0; i < count * count; i++) {
    if (pairs[i / count].a == swapped[i % count].b && pairs[i / count].b == swapped[i % count].a) {
      assert_memory_equal(&segments[i / count], &same_segments[i % count], sizeof *segments);
      matches++;
    }
  }
  assert_true(count >= 8 && matches == count);
  graze_contact_release(contact);
  graze_contact_release(reversed);
}

TEST(globs_stop_at_slashes_unless_doubled) {
  const char *matching[][2] = {{"*", "arm"},          {"arm/*", "arm/hand"}, {"**", "a/b/c"},
                               {"**/c", "a/b/c"},     {"a*c*", "abcabc"},    {"*/*", "a/b"},
                               {"**b/*d", "ab/b/cd"}, {"a**", "a"}};
  const char *failing[][2] = {{"*", "arm/hand"},
                              {"arm/*", "arm/hand/finger"},
                              {"a*c", "ab/c"},
                              {"arm", "arms"},
                              {"**/c", "c"}};
  for (size_t i = 0; i < GZ_COUNT_OF(matching); i++) {
    assert_true(gz_glob_matches(matching[i][0], matching[i][1]));
  }
  for (size_t i = 0; i < GZ_COUNT_OF(failing); i++) {
    assert_false(gz_glob_matches(failing[i][0], failing[i][1]));
  }
}

TEST(rules_cover_later_bodies_and_follow_tags) {
  graze_world *world = world_new(true);
  graze_selector ghosts = select_one(world, "#ghost");
  assert_ok(graze_world_ignore(world, ghosts, GRAZE_EVERY_BODY));
  graze_body_id a = spawn_cube(world, "a", 0), b = spawn_cube(world, "b", 0.5);
  assert_step(world, "enter a b");
  assert_fails(graze_selector_check(world, ghosts), GRAZE_ERROR_ARGUMENT, "'#ghost'");
  const char *tags[] = {"ghost"};
  assert_ok(graze_body_set(world, b, &(graze_body_changes){.tags = tags, .tag_count = 1}));
  assert_true(graze_world_ignores(world, a, b));
  assert_step(world, "exit a b");
  assert_ok(graze_selector_check(world, ghosts));
  assert_ok(graze_body_set(world, b, &(graze_body_changes){.tags = tags}));
  assert_step(world, "enter a b");
  assert_ok(graze_world_ignore(world, select_one(world, "b"), select_one(world, "a")));
  assert_int_equal(contact_count(world), 0);
  assert_step(world, "exit a b");
  graze_world_destroy(world);
}

TEST(children_follow_their_parents_and_keep_their_world_pose) {
  graze_world *world = world_new(true);
  graze_body_id arm = spawn_mesh(world, "arm", NULL), hand = spawn_cube(world, "hand", 3);
  spawn_box(world, "post", V(-0.75, 3.25, 0), V(-0.25, 3.75, 2));
  assert_ok(graze_body_set_parent(world, hand, arm));
  assert_fails(graze_body_set_parent(world, arm, hand), GRAZE_ERROR_ARGUMENT, "cycle");
  assert_fails(graze_body_set_parent(world, arm, arm), GRAZE_ERROR_ARGUMENT, "cycle");
  assert_step(world, "");
  assert_ok(graze_body_set_pose(world, arm, (graze_pose){.rotation = graze_quat_euler(0, 0, 90)}));
  graze_bounds bounds;
  assert_ok(graze_body_bounds(world, hand, &bounds));
  assert_vec_near(bounds.min, V(-1, 3, 0), 0);
  assert_step(world, "enter hand post");
  assert_ok(graze_body_set_parent(world, hand, (graze_body_id){0}));
  move_body(world, arm, V(50, 0, 0));
  assert_step(world, "");
  assert_ok(graze_body_set_parent(world, hand, arm));
  assert_ok(graze_world_remove(world, arm));
  assert_step(world, "exit hand post");
  graze_world_destroy(world);
}

TEST(only_what_changed_is_tested_and_only_neighbours_get_trees) {
  graze_world *world = world_new(true);
  graze_mesh *cube = mesh_between(V(0, 0, 0), V(1, 1, 1));
  graze_body_id last = {0};
  for (int i = 0; i < 1000; i++) {
    last = spawn_mesh(world, NULL, graze_mesh_retain(cube));
    move_body(world, last, V(i, 0, 0));
  }
  graze_mesh_release(cube);
  spawn_cube(world, "loner", -50);
  assert_ok(graze_world_step(world));
  assert_step(world, "");
  assert_int_equal(contact_count(world), 999);
  graze_world_stats stats = graze_world_get_stats(world);
  assert_int_equal(stats.pairs_tested, 999);
  assert_int_equal(stats.trees_built, 1);
  move_body(world, last, V(998.5, 0, 0));
  assert_step(world, "");
  assert_int_equal(graze_world_get_stats(world).pairs_tested, 1000);
  assert_int_equal(graze_world_get_stats(world).contacts, 999);
  graze_world_destroy(world);
}

typedef struct meddler {
  graze_world *world;
  graze_body_id body;
  bool meddles;
} meddler;

static graze_status meddle(void *state, const graze_pose *start, double time, graze_pose *pose) {
  meddler *culprit = state;
  *pose = (graze_pose){V(10 * time, 9, 0), start->rotation};
  return culprit->meddles ? graze_world_remove(culprit->world, culprit->body) : GRAZE_OK;
}

TEST(a_failed_step_changes_nothing) {
  graze_world *world = world_new(true);
  spawn_cube(world, "a", 0);
  graze_body_id b = spawn_cube(world, "b", 1);
  give_velocity(world, b, V(1, 0, 0));
  meddler culprit = {world, b, false};
  graze_motion *motion;
  assert_ok(graze_motion_create(&(graze_motion_def){.state = &culprit, meddle}, &motion));
  give_motion(world, spawn_cube(world, "c", 0), motion);
  assert_step(world, "enter a b");
  culprit.meddles = true;
  assert_fails(graze_world_step(world), GRAZE_ERROR_BUSY, "may not change");
  culprit.meddles = false;
  graze_set_interrupted(true);
  graze_status interrupted = graze_world_step(world);
  graze_set_interrupted(false);
  assert_int_equal(interrupted, GRAZE_ERROR_INTERRUPTED);
  assert_int_equal(graze_world_step_index(world), 0);
  assert_int_equal(only_event(world).type, GRAZE_EVENT_ENTER);
  assert_int_equal(contact_count(world), 1);
  assert_step(world, "exit a b");
  graze_world_destroy(world);
}

TEST(bad_arguments_are_named) {
  graze_world *world = world_new(true), *other;
  assert_fails(graze_world_create(&(graze_world_def){.rate = NAN}, &other), GRAZE_ERROR_ARGUMENT,
               "rate");
  graze_body_id cube = spawn_cube(world, "cube", 0), frame = spawn_mesh(world, "frame", NULL);
  graze_body_def def = graze_body_def_default();
  def.name = "cube";
  assert_fails(graze_world_spawn(world, &def, NULL), GRAZE_ERROR_ARGUMENT, "already a body");
  def.name = "sheet";
  def.solid = GRAZE_SOLID_YES;
  assert_ok(graze_mesh_sheet(1, 1, 0, 0, &def.mesh));
  assert_fails(graze_world_spawn(world, &def, NULL), GRAZE_ERROR_ARGUMENT, "not closed");
  graze_mesh_release(def.mesh);
  bool answer;
  graze_separation gap;
  graze_ray_hit hit;
  assert_fails(graze_body_intersects(world, cube, frame, &answer), GRAZE_ERROR_ARGUMENT, "bare");
  assert_fails(graze_body_distance(world, cube, cube, &gap), GRAZE_ERROR_ARGUMENT, "twice");
  assert_fails(graze_body_contains(world, cube, V(NAN, 0, 0), &answer), GRAZE_ERROR_ARGUMENT,
               "point");
  assert_fails(graze_world_raycast(world, V(0, 0, 0), V(0, 0, 0), 1, &hit), GRAZE_ERROR_ARGUMENT,
               "direction");
  assert_fails(graze_world_clearance(world, 0, 0, -1), GRAZE_ERROR_ARGUMENT, "clearance");
  assert_fails(graze_world_ignore(world, 0, 7), GRAZE_ERROR_ARGUMENT, "selector 7");
  assert_int_equal(graze_world_get_stats(world).bodies, 2);
  graze_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_pair_enters_stays_and_exits),
      cmocka_unit_test(negative_cells_give_each_pair_once),
      cmocka_unit_test(a_huge_floor_meets_only_what_touches_it),
      cmocka_unit_test(removal_gives_one_exit_that_names_the_body),
      cmocka_unit_test(a_contact_describes_its_own_step_after_the_world_is_gone),
      cmocka_unit_test(globs_stop_at_slashes_unless_doubled),
      cmocka_unit_test(rules_cover_later_bodies_and_follow_tags),
      cmocka_unit_test(children_follow_their_parents_and_keep_their_world_pose),
      cmocka_unit_test(only_what_changed_is_tested_and_only_neighbours_get_trees),
      cmocka_unit_test(a_failed_step_changes_nothing),
      cmocka_unit_test(bad_arguments_are_named),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
