// Random worlds against brute force, and against themselves on other threads and cell sizes.
// label: threads
#include <stdlib.h>

#include "support/player.h"
#include "support/rational.h"
#include "support/worlds.h"
#include "world/step/stepper.h"

TEST(random_calls_give_the_events_of_brute_force) {
  single_threaded();
  rng random = rng_seeded();
  uint64_t events[GRAZE_EVENT_CLEAR + 1] = {0};
  for (int round = 0; round < share_of(14); round++) {
    uint8_t bytes[1500];
    rng_fill(&random, bytes, sizeof bytes);
    play_result result = play_calls(bytes, sizeof bytes, (play_options){1, .audited = true});
    for (int type = 0; type <= GRAZE_EVENT_CLEAR; type++) {
      events[type] += result.events[type];
    }
  }
  for (int type = 0; type <= GRAZE_EVENT_CLEAR; type++) {
    assert_came_up(events[type] > 30);
  }
}

TEST(threads_and_cell_sizes_change_no_bit) {
  rng random = rng_seeded();
  const play_options others[] = {{.threads = 2, .cell_size = 0.3},
                                 {.threads = 5, .cell_size = 100}};
  for (int round = 0; round < share_of(4); round++) {
    uint8_t bytes[2000];
    rng_fill(&random, bytes, sizeof bytes);
    uint64_t expected = play_calls(bytes, sizeof bytes, (play_options){.threads = 1}).digest;
    assert_int_equal(play_calls(bytes, sizeof bytes, others[round % 2]).digest, expected);
  }
}

enum {
  SOUPS = 30,
  SOUP_TRIANGLES = 4,
  SOUP_VERTICES = 3 * SOUP_TRIANGLES,
};

static graze_vec3 lattice_point(rng *random, int reach) {
  return gz_vec(rng_int(random, -reach, reach), rng_int(random, -reach, reach),
                rng_int(random, -1, 1));
}

static void check_triangles(graze_world *world, graze_body_id a, graze_body_id b,
                            graze_contact *const **contacts, size_t *left) {
  gz_triangle of_a[SOUP_TRIANGLES], of_b[SOUP_TRIANGLES];
  assert_ok(graze_body_world_vertices(world, a, (graze_vec3 *)of_a));
  assert_ok(graze_body_world_vertices(world, b, (graze_vec3 *)of_b));
  graze_triangle_pair expected[SOUP_TRIANGLES * SOUP_TRIANGLES];
  size_t expected_count = 0, count;
  for (uint32_t i = 0; i < SOUP_TRIANGLES; i++) {
    for (uint32_t j = 0; j < SOUP_TRIANGLES; j++) {
      expected[expected_count] = (graze_triangle_pair){i, j};
      expected_count += gz_bounds_overlap(gz_bounds_of_points(of_a[i].corners, 3),
                                          gz_bounds_of_points(of_b[j].corners, 3)) &&
                        rational_triangles_intersect(&of_a[i], &of_b[j]);
    }
  }
  if (expected_count > 0) {
    assert_true((*left)-- > 0);
    graze_contact *contact = *(*contacts)++;
    const graze_triangle_pair *pairs;
    assert_ok(graze_contact_triangles(contact, &pairs, &count));
    assert_int_equal(graze_contact_get_info(contact).b.generation, b.generation);
    assert_int_equal(count, expected_count);
    assert_memory_equal(pairs, expected, count * sizeof *pairs);
  }
}

TEST(lattice_soups_give_the_triangle_pairs_of_rational_arithmetic) {
  single_threaded();
  rng random = rng_seeded();
  graze_world *world = world_new(true);
  graze_body_id bodies[SOUPS];
  for (int i = 0; i < SOUPS; i++) {
    graze_vec3 vertices[SOUP_VERTICES];
    uint32_t indices[SOUP_VERTICES];
    for (uint32_t j = 0; j < SOUP_VERTICES; j++) {
      vertices[j] = lattice_point(&random, 1);
      indices[j] = j;
    }
    graze_mesh *mesh;
    assert_ok(graze_mesh_create(vertices, SOUP_VERTICES, indices, SOUP_TRIANGLES, &mesh));
    bodies[i] = spawn_mesh(world, NULL, mesh);
  }
  for (int step = 0; step < 12; step++) {
    for (int i = 0; i < SOUPS; i += step % 3 ? rng_int(&random, 1, 20) : 1) {
      double yaw = rng_int(&random, 0, 3) * (i % 4 ? 90 : 30);
      assert_ok(graze_body_jump_to(
          world, bodies[i], (graze_pose){lattice_point(&random, 4), graze_quat_euler(0, 0, yaw)}));
    }
    assert_ok(graze_world_step(world));
    size_t left;
    graze_contact *const *contacts = graze_world_step_contacts(world, &left);
    assert_true(left > 10);
    for (int a = 0; a < SOUPS; a++) {
      for (int b = a + 1; b < SOUPS; b++) {
        check_triangles(world, bodies[a], bodies[b], &contacts, &left);
      }
    }
    assert_int_equal(left, 0);
  }
  graze_world_destroy(world);
}

enum {
  FLIERS = 24,
  FINE = 40, ///< sampled steps to each swept one
};

/// Fast boxes on swinging arms; the same for the same generator.
static graze_world *fliers(rng random, double rate, bool continuous) {
  graze_world *world = world_with(rate, 0, continuous);
  graze_body_id last = {0};
  for (int i = 0; i < FLIERS; i++) {
    graze_body_def def = graze_body_def_default();
    assert_ok(graze_mesh_box(gz_vec(0.2, 0.5, rng_real(&random, 0.1, 2)), 1, &def.mesh));
    graze_vec3 vector = rng_point(&random, 3);
    assert_ok(i % 2 ? graze_motion_oscillate(vector, 2.3, &def.motion)
                    : graze_motion_spin(vector, 140, NULL, &def.motion));
    def.pose.position = rng_point(&random, 2);
    def.pose.rotation = rng_rotation(&random);
    def.parent = i % 3 ? last : (graze_body_id){0};
    assert_ok(graze_world_spawn(world, &def, &last));
    graze_mesh_release(def.mesh);
    graze_motion_release(def.motion);
  }
  return world;
}

/// Steps, and notes for each pair that is not `met` the time of its first enter.
static void note_enters(graze_world *world, double met[FLIERS][FLIERS]) {
  assert_ok(graze_world_step(world));
  size_t count;
  const graze_event *events = graze_world_events(world, &count);
  for (const graze_event *event = events; event < events + count; event++) {
    double *time = &met[event->a.generation - 1][event->b.generation - 1];
    if (event->type == GRAZE_EVENT_ENTER && *time == 0) {
      *time = 1 + (event->has_impact ? event->impact_time : graze_world_time(world));
    }
  }
}

TEST(sweeps_find_whatever_dense_sampling_does_and_no_later) {
  rng random = rng_seeded();
  int found = 0, on_time = 0;
  for (int round = 0; round < share_of(6); round++, rng_next(&random)) {
    graze_world *swept = fliers(random, 1, true), *sampled = fliers(random, FINE, false);
    double swept_at[FLIERS][FLIERS] = {0}, sampled_at[FLIERS][FLIERS] = {0};
    for (int step = 0; step <= 4 * FINE; step++) {
      note_enters(sampled, sampled_at);
      if (step % FINE == 0) {
        note_enters(swept, swept_at);
      }
    }
    for (int i = 0; i < FLIERS * FLIERS; i++) {
      double impact = swept_at[i / FLIERS][i % FLIERS], sample = sampled_at[i / FLIERS][i % FLIERS];
      assert_true(sample == 0 || (impact > 0 && impact <= sample + 1e-9));
      found += sample > 0;
      on_time += sample > 0 && impact > sample - 1.0 / FINE;
    }
    graze_world_destroy(swept);
    graze_world_destroy(sampled);
  }
  assert_came_up(found > 100 && on_time > 0.8 * found);
}

TEST(one_large_pair_is_split_over_threads_with_the_same_pairs) {
  graze_contact *contacts[2];
  const graze_triangle_pair *pairs[2];
  size_t counts[2];
  for (int i = 0; i < 2; i++) {
    graze_world *world = world_with(1, 1 + 2 * i, true);
    graze_mesh *torus;
    assert_ok(graze_mesh_torus(1, 0.4, 100, 0, &torus));
    spawn_mesh(world, "a", graze_mesh_retain(torus));
    move_body(world, spawn_mesh(world, "b", torus), gz_vec(0.01, 0.02, 0.03));
    assert_step(world, "enter a b");
    contacts[i] = graze_contact_retain(only_event(world).contact);
    assert_ok(graze_contact_triangles(contacts[i], &pairs[i], &counts[i]));
    graze_world_destroy(world);
  }
  assert_true(counts[0] > 500 && counts[0] == counts[1]);
  assert_memory_equal(pairs[0], pairs[1], counts[0] * sizeof **pairs);
  graze_contact_release(contacts[0]);
  graze_contact_release(contacts[1]);
}

enum {
  DRIFTERS = 120
};

typedef struct drifter {
  graze_body_id id;
  graze_vec3 velocity;
} drifter;

static drifter spawn_drifter(graze_world *world, rng *random, graze_vec3 middle, bool has_motion) {
  drifter made = {spawn_box(world, NULL, gz_vec(0, 0, 0), gz_vec(1, 1, 1)),
                  rng_point(random, 0.04)};
  move_body(world, made.id, gz_add(middle, rng_point(random, 5)));
  if (has_motion) {
    give_velocity(world, made.id, made.velocity);
    made.velocity = gz_vec(0, 0, 0);
  }
  return made;
}

/// Upright cubes of one size are in contact just when their bounds overlap.
static size_t count_overlaps(graze_world *world, const drifter *drifters) {
  graze_bounds boxes[DRIFTERS];
  size_t count = 0;
  for (int i = 0; i < DRIFTERS; i++) {
    assert_ok(graze_body_bounds(world, drifters[i].id, &boxes[i]));
    for (int j = 0; j < i; j++) {
      count += gz_bounds_overlap(boxes[i], boxes[j]);
    }
  }
  return count;
}

TEST(a_slow_crowd_misses_no_pair_while_its_shortlist_stands_in_for_the_grid) {
  rng random = rng_seeded();
  for (int round = 0; round < share_of(3); round++) {
    graze_world *world = world_new(round == 1);
    graze_vec3 middle = gz_vec(round == 2 ? 1e12 : 0, 0, 0);
    drifter drifters[DRIFTERS];
    for (int i = 0; i < DRIFTERS; i++) {
      drifters[i] = spawn_drifter(world, &random, middle, round == 1);
    }
    int sifted = 0;
    for (int step = 0; step < 200; step++) {
      // Now and then only a few move, one jumps, or most are replaced, which renumbers the rest.
      for (int i = 0; round != 1 && i < (step % 10 < 8 ? DRIFTERS : 10); i++) {
        graze_pose pose;
        assert_ok(graze_body_pose(world, drifters[i].id, &pose));
        move_body(world, drifters[i].id, gz_add(pose.position, drifters[i].velocity));
      }
      if (step % 17 == 16) {
        move_body(world, drifters[step % DRIFTERS].id, gz_add(middle, rng_point(&random, 5)));
      }
      for (int i = 1; step % 45 == 44 && i < DRIFTERS; i++) {
        assert_ok(graze_world_remove(world, drifters[i].id));
        drifters[i] = spawn_drifter(world, &random, middle, round == 1);
      }
      assert_ok(graze_world_step(world));
      assert_int_equal(graze_world_get_stats(world).contacts, count_overlaps(world, drifters));
      sifted += world->stepper->broad.shortlist.margin > 0;
    }
    assert_in_range(sifted, 100, 199);
    graze_world_destroy(world);
  }
}

TEST(bodies_that_move_in_turn_meet_those_that_have_stopped) {
  single_threaded();
  rng random = rng_seeded();
  graze_world *world = world_new(false);
  drifter drifters[DRIFTERS];
  for (int i = 0; i < DRIFTERS; i++) {
    drifters[i] = spawn_drifter(world, &random, gz_vec(0, 0, 0), false);
  }
  for (int i = 0; i < 3000; i++) { // bystanders, which make a new grid costly
    spawn_box(world, NULL, gz_vec(20 + 2 * i, 0, 0), gz_vec(21 + 2 * i, 1, 1));
  }
  int with_parked = 0;
  for (int step = 0; step < 600; step++) {
    drifter *moved = &drifters[rng_int(&random, 0, DRIFTERS - 1)];
    if (step % 7 == 6) {
      assert_ok(graze_world_remove(world, moved->id));
      *moved = spawn_drifter(world, &random, gz_vec(0, 0, 0), false);
    }
    move_body(world, moved->id, rng_point(&random, 3));
    assert_ok(graze_world_step(world));
    assert_int_equal(graze_world_get_stats(world).contacts, count_overlaps(world, drifters));
    with_parked += world->stepper->broad.parked.tree.root != 0;
  }
  assert_in_range(with_parked, 300, 590);
  graze_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_calls_give_the_events_of_brute_force),
      cmocka_unit_test(threads_and_cell_sizes_change_no_bit),
      cmocka_unit_test(lattice_soups_give_the_triangle_pairs_of_rational_arithmetic),
      cmocka_unit_test(sweeps_find_whatever_dense_sampling_does_and_no_later),
      cmocka_unit_test(one_large_pair_is_split_over_threads_with_the_same_pairs),
      cmocka_unit_test(a_slow_crowd_misses_no_pair_while_its_shortlist_stands_in_for_the_grid),
      cmocka_unit_test(bodies_that_move_in_turn_meet_those_that_have_stopped),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
