// What a world allocates, and what it does when it can't.
// label: threads
#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "mesh/mesh.h"
#include "support/player.h"
#include "support/worlds.h"

#define V gz_vec

typedef struct ledger {
  atomic_long allocations, blocks, bytes;
  long failing; ///< the allocation that fails, from 1
} ledger;

static void *counting_allocator(void *context, void *block, size_t size) {
  ledger *books = context;
  if (size > 0 && ++books->allocations == books->failing) {
    return NULL;
  }
  books->blocks += (size > 0) - (block != NULL);
  books->bytes -= (long)malloc_usable_size(block);
  if (size == 0) {
    free(block);
    return NULL;
  }
  block = realloc(block, size);
  books->bytes += (long)malloc_usable_size(block);
  return block;
}

static void close_books(ledger *books) {
  graze_set_allocator(NULL, NULL);
  assert_int_equal(books->blocks, 0);
}

/// A failed call is made again, so if it changed nothing the play ends as an untroubled one does.
static void fail_each_allocation(const uint8_t *bytes, size_t size, play_options options) {
  play_result expected = play_calls(bytes, size, options);
  uint64_t retries = 0;
  for (long failing = 1, made = 1; failing <= made; failing += 100 / share_of(100)) {
    ledger books = {.failing = failing};
    graze_set_allocator(counting_allocator, &books);
    play_result result = play_calls(bytes, size, options);
    close_books(&books);
    assert_int_equal(result.digest, expected.digest);
    retries += result.retries;
    made = books.allocations;
  }
  assert_came_up(retries > 50);
}

TEST(each_allocation_of_a_world_may_fail) {
  rng random = rng_seeded();
  for (int round = 0; round < share_of(4); round++) {
    uint8_t bytes[350];
    rng_fill(&random, bytes, sizeof bytes);
    bytes[0] = (uint8_t)round;
    fail_each_allocation(bytes, sizeof bytes, (play_options){.threads = 1 + (round == 0)});
  }
}

static graze_status use_grid(graze_grid **grid, int64_t *inserted, size_t *pair_count) {
  graze_status status = *grid ? GRAZE_OK : graze_grid_create(1, grid);
  for (; status == GRAZE_OK && *inserted < 40; *inserted += status == GRAZE_OK) {
    double x = (double)*inserted;
    status = graze_grid_insert(*grid, *inserted, (graze_bounds){{x, 0, 0}, {x + 1, 0, 0}});
  }
  const int64_t *ids;
  const graze_grid_pair *pairs;
  status = status == GRAZE_OK ? graze_grid_neighbours(*grid, 3, &ids, pair_count) : status;
  return status == GRAZE_OK ? graze_grid_pairs(*grid, &pairs, pair_count) : status;
}

TEST(each_allocation_of_a_grid_may_fail) {
  for (long failing = 1, made = 1; failing <= made; failing++) {
    ledger books = {.failing = failing};
    graze_set_allocator(counting_allocator, &books);
    graze_grid *grid = NULL;
    int64_t inserted = 0;
    size_t count = 0;
    graze_status first = use_grid(&grid, &inserted, &count);
    assert_int_equal(first, failing <= books.allocations ? GRAZE_ERROR_MEMORY : GRAZE_OK);
    assert_ok(use_grid(&grid, &inserted, &count));
    assert_int_equal(count, 39);
    graze_grid_destroy(grid);
    close_books(&books);
    made = books.allocations;
  }
}

enum {
  PERIOD = 16 ///< in steps
};

static void give_wave(graze_world *world, graze_body_id body) {
  graze_deformer_def wave = graze_deformer_def_default(GRAZE_DEFORM_WAVE);
  wave.deformation.amplitude = 0.1;
  wave.deformation.period = PERIOD;
  graze_deformer *deformer;
  assert_ok(graze_deformer_create(&wave, &deformer));
  assert_ok(graze_body_add_deformer(world, body, deformer));
  graze_deformer_release(deformer);
}

/// Balls that swing through each other and a floor, under every kind of rule.
static graze_world *busy_world(int threads, int balls) {
  graze_world *world = world_with(1, threads, true);
  spawn_box(world, "floor", V(-50, -50, -9), V(50, 50, 0));
  rng random = rng_seeded();
  graze_mesh *ball;
  assert_ok(graze_mesh_sphere(1, 10, 0, &ball));
  graze_body_id body = {0};
  for (int i = 0; i < balls; i++) {
    graze_motion *swing;
    assert_ok(graze_motion_oscillate(rng_point(&random, 4), PERIOD, &swing));
    body = spawn_mesh(world, NULL, graze_mesh_retain(ball));
    move_body(world, body, rng_point(&random, 4));
    give_motion(world, body, swing);
  }
  graze_mesh_release(ball);
  move_body(world, body, V(0, 0, 1)); // so that it swings into the floor as it deforms
  give_wave(world, body);
  graze_selector floor = select_one(world, "floor"), some = select_one(world, "body1*");
  assert_ok(graze_world_allow(world, floor, some, &(graze_allow_def){0.2, 0, INFINITY}));
  graze_selector waving = select_one(world, graze_body_name(world, body));
  assert_ok(graze_world_allow(world, floor, waving, &(graze_allow_def){0.2, 0, INFINITY}));
  assert_ok(graze_world_clearance(world, some, GRAZE_EVERY_BODY, 0.5));
  assert_ok(graze_world_report_stays(world, floor, GRAZE_EVERY_BODY));
  return world;
}

static void take_steps(graze_world *world, int count) {
  for (int i = 0; i < count; i++) {
    assert_ok(graze_world_step(world));
  }
}

TEST(a_warm_step_allocates_nothing) {
  single_threaded();
  ledger books = {0};
  graze_set_allocator(counting_allocator, &books);
  graze_world *world = busy_world(1, 30);
  take_steps(world, 4 * PERIOD);
  long warm = books.allocations;
  uint64_t events = graze_world_get_stats(world).events;
  take_steps(world, 2 * PERIOD);
  assert_int_equal(books.allocations, warm);
  assert_true(graze_world_get_stats(world).events > events + 200);
  graze_world_destroy(world);
  close_books(&books);
}

/// A ball with a hole, or two that cross, which ripple as they dip into a floor under an allowance.
static graze_world *mended_world(bool holed) {
  graze_world *world = world_with(1, 1, true);
  spawn_box(world, "floor", V(-5, -5, -9), V(5, 5, 0));
  graze_mesh *ball, *mesh;
  assert_ok(graze_mesh_sphere(1, 10, 0, &ball));
  uint32_t vertices = ball->vertex_count, triangles = ball->triangle_count;
  assert_ok(gz_mesh_begin(2 * (uint64_t)vertices, holed ? triangles - 1 : 2 * triangles, &mesh));
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    mesh->vertices[i] = gz_add(ball->vertices[i % vertices], V(i < vertices ? 0 : 0.7, 0, 0));
  }
  for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
    mesh->indices[i] = ball->indices[i % (3 * triangles)] + (i < 3 * triangles ? 0 : vertices);
  }
  graze_mesh_release(ball);
  assert_ok(gz_mesh_finish(mesh, &mesh));
  graze_body_id body = spawn_mesh(world, "ball", mesh);
  graze_motion *swing;
  assert_ok(graze_motion_oscillate(V(0.1, 0, 0.4), PERIOD, &swing));
  move_body(world, body, V(0, 0, 1));
  give_motion(world, body, swing);
  give_wave(world, body);
  assert_ok(graze_world_allow(world, select_one(world, "floor"), select_one(world, "ball"),
                              &(graze_allow_def){0.2, 0, INFINITY}));
  return world;
}

TEST(nor_does_one_of_a_deforming_solid_with_caps_or_several_shells) {
  single_threaded();
  for (int holed = 0; holed < 2; holed++) {
    ledger books = {0};
    graze_set_allocator(counting_allocator, &books);
    graze_world *world = mended_world(holed);
    take_steps(world, 2 * PERIOD);
    long warm = books.allocations;
    uint64_t events = graze_world_get_stats(world).events;
    take_steps(world, PERIOD);
    assert_int_equal(books.allocations, warm);
    assert_true(graze_world_get_stats(world).events >= events + 2);
    graze_world_destroy(world);
    close_books(&books);
  }
}

TEST(a_million_steps_hold_steady_memory) {
  ledger books = {0};
  graze_set_allocator(counting_allocator, &books);
  graze_world *world = world_with(1, 2, true);
  graze_mesh *cube = mesh_between(V(0, 0, 0), V(1, 1, 1));
  spawn_mesh(world, "post", graze_mesh_retain(cube));
  graze_body_id visitor = spawn_mesh(world, NULL, graze_mesh_retain(cube));
  long settled = 0;
  int laps = share_of(10000);
  for (int lap = 1; lap <= laps; lap++) {
    assert_ok(graze_world_remove(world, visitor));
    visitor = spawn_mesh(world, "visitor", graze_mesh_retain(cube));
    move_body(world, visitor, V(-4.25, 0.5, 0.25));
    give_velocity(world, visitor, V(1, 0, 0));
    take_steps(world, 100);
    settled = lap == 100 ? books.bytes : settled;
  }
  assert_int_equal(graze_world_get_stats(world).events, 2 * laps);
  assert_in_range(books.bytes, 1, settled + 256); // the C library rounds blocks as it likes
  graze_mesh_release(cube);
  graze_world_destroy(world);
  close_books(&books);
}

static long bytes_for_row(int count) {
  ledger books = {0};
  graze_set_allocator(counting_allocator, &books);
  graze_world *world = world_new(true);
  graze_mesh *cube = mesh_between(V(0, 0, 0), V(1, 1, 1));
  for (int i = 0; i < count; i++) {
    move_body(world, spawn_mesh(world, NULL, graze_mesh_retain(cube)), V(i * 1.25 - i % 2, 0, 0));
  }
  take_steps(world, 2);
  long bytes = books.bytes;
  graze_mesh_release(cube);
  graze_world_destroy(world);
  close_books(&books);
  return bytes;
}

TEST(ten_times_the_bodies_take_at_most_twelve_times_the_memory) {
  single_threaded();
  assert_true(bytes_for_row(10000) <= 12 * bytes_for_row(1000));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_allocation_of_a_world_may_fail),
      cmocka_unit_test(each_allocation_of_a_grid_may_fail),
      cmocka_unit_test(a_warm_step_allocates_nothing),
      cmocka_unit_test(nor_does_one_of_a_deforming_solid_with_caps_or_several_shells),
      cmocka_unit_test(a_million_steps_hold_steady_memory),
      cmocka_unit_test(ten_times_the_bodies_take_at_most_twelve_times_the_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
