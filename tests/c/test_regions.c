// Rules about regions, and their spans, from C.
#include <stdlib.h>

#include "support/worlds.h"

#define V gz_vec

/// A fork whose long tine stands in a wall. The short one, 0.5 from it, swings 0.7 each way.
static graze_world *fork_world(int threads) {
  graze_world *world = world_with(3, threads, true);
  graze_mesh *tines[] = {mesh_between(V(-2, 0.3, 0), V(2, 0.4, 0.1)),
                         mesh_between(V(-0.5, 0, 0), V(0.5, 0.1, 0.1))};
  graze_vec3 vertices[16];
  uint32_t indices[72];
  for (uint32_t i = 0; i < 72; i++) {
    vertices[i % 16] = graze_mesh_vertices(tines[i % 16 / 8])[i % 8];
    indices[i] = graze_mesh_indices(tines[i / 36])[i % 36] + i / 36 * 8;
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(vertices, 16, indices, 24, &mesh));
  graze_mesh_release(tines[0]);
  graze_mesh_release(tines[1]);
  graze_motion *swing;
  assert_ok(graze_motion_oscillate(V(0.7, 0, 0), 1, &swing));
  give_motion(world, spawn_mesh(world, "fork", mesh), swing);
  spawn_box(world, "wall", V(1, -2, -2), V(9, 2, 2));
  return world;
}

static graze_status name_tines(graze_world *world) {
  uint32_t regions[24];
  for (uint32_t i = 0; i < 24; i++) {
    regions[i] = i / 12;
  }
  return graze_body_set_regions(
      world, graze_world_find(world, "fork"),
      &(graze_regions_def){regions, (const char *[]){"long", "short"}, 2});
}

static void allow_tine(graze_world *world, const char *name, double depth) {
  assert_ok(graze_world_allow_regions(world,
                                      (graze_region_selector){select_one(world, "fork"), name},
                                      (graze_region_selector){select_one(world, "wall"), NULL},
                                      &(graze_allow_def){depth, -INFINITY, INFINITY}));
}

static graze_world *ruled_world(int threads) {
  graze_world *world = fork_world(threads);
  assert_ok(name_tines(world));
  allow_tine(world, "l*", INFINITY);
  allow_tine(world, "short", 0.15);
  return world;
}

TEST(a_region_passes_its_allowance_between_steps) {
  graze_world *world = ruled_world(2);
  assert_string_equal(step_events(world), "");
  assert_string_equal(step_events(world), "enter fork wall, exit fork wall");
  size_t count;
  const graze_region_span *span = graze_world_region_spans(world, &count);
  double from = asin(0.65 / 0.7) / (2 * acos(-1));
  assert_true(count == 1 && span->region_a == 1 && span->begins && span->ends && span->timed);
  assert_near(span->from, from, 1e-5);
  assert_near(span->to, 0.5 - from, 1e-5);
  assert_near(first_event(world, GRAZE_EVENT_ENTER).impact_time, span->from, 0);
  graze_world_destroy(world);
}

TEST(what_is_present_is_allowed_region_by_region) {
  graze_world *world = fork_world(1);
  const graze_present_rule *rules;
  size_t count;
  assert_ok(name_tines(world));
  assert_ok(graze_world_allow_present(world, 1, &rules, &count));
  assert_true(count == 1 && rules->of_regions && rules->region_a == 0);
  assert_near(rules->depth, 2, 0.01);
  assert_string_equal(step_events(world), "");
  assert_string_equal(step_events(world), "enter fork wall");
  assert_near(only_event(world).impact_time, asin(0.5 / 0.7) / (2 * acos(-1)), 1e-6);
  graze_world_destroy(world);
}

TEST(regions_that_make_no_sense_are_refused) {
  graze_world *world = fork_world(1);
  graze_regions_def def = {(uint32_t[24]){[5] = 1}, (const char *[]){"all"}, 1};
  assert_fails(graze_body_set_regions(world, graze_world_find(world, "fork"), &def),
               GRAZE_ERROR_ARGUMENT, "triangle 5 is in region 1");
  step_events(world);
  assert_fails(graze_world_follow_regions(world, GRAZE_FOLLOW_NAMED), GRAZE_ERROR_ARGUMENT,
               "before the first step");
  graze_world_destroy(world);
}

typedef struct ledger {
  long allocations, failing;
} ledger;

static void *counting_allocator(void *context, void *block, size_t size) {
  ledger *books = context;
  if (size == 0) {
    free(block);
    return NULL;
  }
  return ++books->allocations == books->failing ? NULL : realloc(block, size);
}

/// Gives the sum of the times of its spans.
static double run_despite_failure(graze_world *world, int steps) {
  double sum = 0;
  for (int i = 0; i < steps; i++) {
    assert_true(graze_world_step(world) == GRAZE_OK || graze_world_step(world) == GRAZE_OK);
    size_t count;
    const graze_region_span *spans = graze_world_region_spans(world, &count);
    while (count-- > 0) {
      sum += spans[count].from + spans[count].to;
    }
  }
  return sum;
}

TEST(a_step_may_fail_at_any_allocation_and_a_warm_one_has_none) {
  double expected = 0;
  for (long failing = 0, made = 0; failing <= made; failing++) {
    ledger books = {0};
    graze_set_allocator(counting_allocator, &books);
    graze_world *world = ruled_world(1);
    books = (ledger){0, failing};
    double sum = run_despite_failure(world, 2);
    if (failing == 0) {
      expected = sum;
      made = books.allocations;
      run_despite_failure(world, 12);
      books.allocations = 0;
      assert_true(run_despite_failure(world, 6) > 0 && books.allocations == 0);
    }
    assert_near(sum, expected, 0);
    graze_world_destroy(world);
    graze_set_allocator(NULL, NULL);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_region_passes_its_allowance_between_steps),
      cmocka_unit_test(what_is_present_is_allowed_region_by_region),
      cmocka_unit_test(regions_that_make_no_sense_are_refused),
      cmocka_unit_test(a_step_may_fail_at_any_allocation_and_a_warm_one_has_none),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
