// Self-collision, swept and after local changes, against brute force.
#include <stdlib.h>

#include "geometry/neighbours.h"
#include "query/self/self.h"
#include "support/crossings.h"
#include "support/edits.h"
#include "support/figures.h"
#include "support/worlds.h"
#include "tree/refit/refit.h"

/// A deforming body, and the shapes at the two ends of its step.
typedef struct cloth {
  gz_instance instance;
  graze_mesh *mesh;
  graze_vec3 *first, *last;
  size_t count;
} cloth;

/// Takes over the mesh.
static cloth cloth_of(graze_mesh *mesh) {
  size_t count = mesh->vertex_count;
  cloth made = {{.transform = gz_transform_identity(), .deforming = true},
                mesh,
                gz_copy_vertices(mesh->vertices, count),
                gz_copy_vertices(mesh->vertices, count),
                count};
  assert_ok(gz_tree_new_deforming(mesh, &made.instance.tree));
  assert_ok(gz_tree_ensure_built(made.instance.tree));
  assert_ok(gz_tree_reserve_motion(made.instance.tree));
  return made;
}

static void cloth_free(cloth *body) {
  graze_tree_release(body->instance.tree);
  graze_mesh_release(body->mesh);
  gz_free(body->first);
  gz_free(body->last);
}

static void begin_step(cloth *body) {
  graze_refit_def def = graze_refit_def_default();
  gz_tree_begin_motion(body->instance.tree,
                       &(gz_edit){body->last, .count = body->count, .whole = true}, &def);
}

static void end_step(cloth *body, bool keep) {
  gz_tree_end_motion(body->instance.tree, gz_whole_edit(body->last, body->count), keep);
  memcpy(keep ? body->first : body->last, keep ? body->last : body->first,
         body->count * sizeof(graze_vec3));
}

static gz_impact sweep(const cloth *body, double from, double to) {
  gz_impact impact;
  assert_ok(gz_sweep_self(&test_context, &body->instance, from, to, &impact));
  return impact;
}

static bool may_meet(const cloth *body, double margin) {
  bool result;
  assert_ok(gz_self_may_meet(&test_context, &body->instance, margin, &result));
  return result;
}

static size_t count_hits(const gz_instance *instance, graze_detail detail) {
  test_context.hits.count = 0;
  assert_ok(gz_collide_self(&test_context, instance, detail));
  return test_context.hits.count;
}

static graze_mesh *sheet(uint32_t segments) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_sheet(2, 2, segments, segments, &mesh));
  return mesh;
}

static graze_mesh *random_surface(rng *random, uint32_t segments) {
  graze_mesh *mesh;
  int kind = rng_int(random, 0, 4);
  assert_ok(kind == 0   ? graze_mesh_sphere(1, 2 * segments, segments, &mesh)
            : kind == 1 ? graze_mesh_torus(0.7, 0.3, 2 * segments, segments, &mesh)
            : kind == 2 ? graze_mesh_box(gz_vec(2, 1, 0.2), segments / 2, &mesh)
            : kind == 3 ? graze_mesh_cone(1, 1, 4 * segments, 2, &mesh)
                        : graze_mesh_sheet(2, 2, segments, segments, &mesh));
  return rng_int(random, 0, 3) ? mesh : unwelded(mesh);
}

/// Adds a wave of the rest positions, so that twins stay together, within `radius` of a vertex.
static void add_wave(cloth *body, rng *random, double height, double frequency, double radius) {
  graze_vec3 center = body->mesh->vertices[rng_int(random, 0, (int)body->count - 1)];
  graze_vec3 along[3], phase = rng_point(random, 3);
  for (int axis = 0; axis < 3; axis++) {
    along[axis] = rng_point(random, frequency);
  }
  for (size_t i = 0; i < body->count; i++) {
    graze_vec3 rest = body->mesh->vertices[i];
    graze_vec3 wave = {sin(gz_dot(along[0], rest) + phase.x), sin(gz_dot(along[1], rest) + phase.y),
                       sin(gz_dot(along[2], rest) + phase.z)};
    double weight = gz_max(0, 1 - gz_length(gz_sub(rest, center)) / radius);
    body->last[i] = gz_add(body->last[i], gz_scale(wave, height * weight));
  }
}

static bool are_neighbours(const cloth *body, uint64_t key) {
  graze_triangle_pair pair = gz_pair_of_key(key);
  gz_triangle a = gz_tree_triangle(body->instance.tree, pair.a);
  gz_triangle b = gz_tree_triangle(body->instance.tree, pair.b);
  bool shared = false;
  for (int i = 0; i < 9; i++) {
    shared |= gz_equal(a.corners[i / 3], b.corners[i % 3]);
  }
  return shared;
}

static void check_impact(gz_impact impact, double expected) {
  assert_int_equal(impact.found, expected <= 1);
  assert_int_equal(impact.apart, !impact.found);
  if (impact.found) {
    assert_near(impact.fraction, expected, 1e-8);
  }
  for (size_t i = 0; i < impact.pair_count; i++) {
    assert_true(gz_pair_of_key(impact.pairs[i]).a < gz_pair_of_key(impact.pairs[i]).b);
    assert_true(i == 0 || impact.pairs[i - 1] < impact.pairs[i]);
  }
}

TEST(first_touch_matches_brute_force) {
  rng random = rng_seeded();
  int misses = 0, touches = 0, neighbours = 0, backward = 0;
  for (int round = 0; round < share_of(17); round++) {
    bool large = round % 8 == 0;
    cloth body = cloth_of(random_surface(&random, large ? 18 : 5));
    add_wave(&body, &random, 1e-3, 5, INFINITY);
    begin_step(&body);
    end_step(&body, true);
    for (int step = 0; step < 8; step++) {
      double frequency = pow(10, rng_real(&random, 0, 1.5));
      add_wave(&body, &random, rng_real(&random, 0.3, 3) / frequency, frequency,
               large && step % 4 ? 0.3 : INFINITY);
      begin_step(&body);
      gz_impact impact = sweep(&body, 0, 1);
      double horizon = impact.found ? gz_min(impact.fraction + 1e-3, 1) : 1;
      double expected = first_self_crossing(body.mesh, body.first, body.last, horizon);
      check_impact(impact, expected);
      neighbours += impact.found && are_neighbours(&body, impact.pairs[0]);
      touches += impact.found;
      misses += !impact.found;
      assert_int_equal(may_meet(&body, 0), impact.found);
      if (expected <= 1) {
        check_impact(sweep(&body, 0, 0.99 * expected), INFINITY);
        check_impact(sweep(&body, 0.5 * expected, (1 + expected) / 2), expected);
      }
      if (count_hits(&body.instance, GRAZE_DETAIL_ANY) == 0) {
        double back = first_self_crossing(body.mesh, body.last, body.first, 1);
        check_impact(sweep(&body, 1, 0), back <= 1 ? 1 - back : INFINITY);
        backward += back <= 1;
      }
      end_step(&body, expected > 1);
    }
    cloth_free(&body);
  }
  print_message("%d apart, %d touch, %d of them neighbours, %d apart again\n", misses, touches,
                neighbours, backward);
  assert_came_up(misses >= 20 && touches >= 20 && neighbours >= 5);
}

TEST(local_changes_keep_the_answer_of_a_new_tree) {
  rng random = rng_seeded();
  size_t pairs = 0;
  for (int round = 0; round < share_of(4); round++) {
    cloth body = cloth_of(random_surface(&random, 40));
    for (int step = 0; step < 25; step++) {
      add_wave(&body, &random, step % 3 ? 0.01 : 0.2, 20, 0.2);
      // One vertex of several twins may move alone.
      body.last[rng_int(&random, 0, (int)body.count - 1)].z += step % 4 ? 0 : 0.1;
      begin_step(&body);
      if (rng_int(&random, 0, 1)) {
        sweep(&body, 0, rng_int(&random, 1, 2) / 2.0);
      }
      if (rng_int(&random, 0, 2) == 0) {
        count_hits(&body.instance, GRAZE_DETAIL_ANY);
      }
      bool early = rng_int(&random, 0, 1);
      size_t count = early ? count_hits(&body.instance, GRAZE_DETAIL_ALL) : 0;
      end_step(&body, early || rng_int(&random, 0, 2));
      count = early ? count : count_hits(&body.instance, GRAZE_DETAIL_ALL);
      cloth fresh = cloth_of(graze_mesh_retain(body.mesh));
      memcpy(fresh.last, body.last, body.count * sizeof(graze_vec3));
      begin_step(&fresh);
      assert_int_equal(count, count_hits(&fresh.instance, GRAZE_DETAIL_ALL));
      cloth_free(&fresh);
      pairs += count;
    }
    cloth_free(&body);
  }
  assert_in_range(pairs, 100, SIZE_MAX);
}

TEST(a_dent_costs_in_proportion_to_the_dent) {
  rng random = rng_seeded();
  cloth body = cloth_of(sheet(160));
  uint64_t tests[4];
  for (int step = 0; step < 4; step++) {
    add_wave(&body, &random, 0.01, 3, step ? 0.05 : INFINITY);
    begin_step(&body);
    test_context.box_tests = 0;
    assert_true(sweep(&body, 0, 1).apart);
    assert_int_equal(count_hits(&body.instance, GRAZE_DETAIL_ALL), 0);
    tests[step] = test_context.box_tests;
    end_step(&body, true);
  }
  assert_in_range(tests[3], 1, tests[0] / 8);
  cloth_free(&body);
}

TEST(long_oblique_triangles_take_work_in_proportion) {
  graze_mesh *rod, *mesh;
  assert_ok(graze_mesh_sheet(2, 2, 2000, 1, &rod));
  gz_transform turn = gz_transform_of((graze_pose){{0, 0, 0}, graze_quat_euler(40, 20, 50)});
  graze_vec3 *vertices = gz_copy_vertices(rod->vertices, rod->vertex_count);
  for (size_t i = 0; i < rod->vertex_count; i++) {
    // Rolled up by more than a turn, it crosses itself along one line.
    double angle = 3.5 * vertices[i].x, radius = 0.2 + 0.01 * (angle - M_PI) * (angle + M_PI);
    vertices[i] = gz_transform_point(
        &turn, gz_vec(radius * sin(angle), radius * cos(angle), 3 * vertices[i].y));
  }
  assert_ok(
      graze_mesh_create(vertices, rod->vertex_count, rod->indices, rod->triangle_count, &mesh));
  gz_instance rolled = figure_of(mesh);
  assert_in_range(count_hits(&rolled, GRAZE_DETAIL_ALL), 3, 16);
  assert_in_range(test_context.triangle_tests, 0, 50 * rod->triangle_count);
  graze_mesh_release(rod);
  gz_free(vertices);
}

/// A sheet with a triangle collapsed onto an edge of each, and with `wire`, one onto a longer line.
static graze_mesh *with_collapsed_triangles(bool wire) {
  graze_mesh *plain = sheet(20), *mesh;
  size_t count = plain->triangle_count;
  uint32_t(*triangles)[3] = gz_alloc(2 * count + 1, sizeof *triangles);
  memcpy(triangles, plain->indices, count * sizeof *triangles);
  for (size_t i = 0; i < count; i++) {
    memcpy(triangles[count + i], triangles[i], sizeof *triangles);
    triangles[count + i][i % 3] = triangles[i][(i + 1 + i / 3 % 2) % 3];
  }
  memcpy(triangles[2 * count], (uint32_t[]){220, 220, 222}, sizeof *triangles);
  assert_ok(
      graze_mesh_create(plain->vertices, plain->vertex_count, *triangles, 2 * count + wire, &mesh));
  gz_free(triangles);
  graze_mesh_release(plain);
  return mesh;
}

TEST(collapsed_triangles_meet_what_the_exact_test_says) {
  for (int wire = 0; wire < 2; wire++) {
    cloth body = cloth_of(with_collapsed_triangles(wire));
    const uint32_t *ids = body.mesh->indices;
    size_t expected = 0;
    for (size_t a = 0; a < body.mesh->triangle_count; a++) {
      gz_triangle first = gz_tree_triangle(body.instance.tree, (uint32_t)a);
      graze_bounds box = gz_bounds_of_points(first.corners, 3);
      for (size_t b = 0; b < a; b++) {
        gz_triangle second = gz_tree_triangle(body.instance.tree, (uint32_t)b);
        expected += gz_bounds_overlap(box, gz_bounds_of_points(second.corners, 3)) &&
                    gz_neighbours_intersect(&first, &ids[3 * a], &second, &ids[3 * b]);
      }
    }
    assert_int_equal(expected > 0, wire);
    assert_int_equal(count_hits(&body.instance, GRAZE_DETAIL_ALL), expected);
    cloth_free(&body);
  }
}

TEST(smooth_sheets_raise_no_alarm) {
  for (int round = 0; round < share_of(6); round++) {
    cloth body = cloth_of(round % 2 ? unwelded(sheet(20)) : sheet(20));
    gz_transform turn = gz_transform_of((graze_pose){{30, 0, 0}, graze_quat_euler(40, 20, 110)});
    for (size_t i = 0; i < body.count; i++) {
      graze_vec3 p = body.first[i];
      const graze_vec3 shapes[] = {{2 * p.x + p.y, p.y / 2, 0},
                                   {sin(2.5 * p.x) / 2.5, p.y, (1 - cos(2.5 * p.x)) / 2.5},
                                   gz_transform_point(&turn, p)};
      body.last[i] = shapes[round / 2];
    }
    begin_step(&body);
    assert_true(sweep(&body, 0, 1).apart);
    assert_true(sweep(&body, 1, 0).apart);
    assert_true(sweep(&body, 1, 1).apart);
    assert_false(may_meet(&body, 0.002));
    assert_true(may_meet(&body, 0.04));
    cloth_free(&body);
  }
}

static cloth two_triangles(const graze_vec3 *vertices, size_t count, const uint32_t indices[6]) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(vertices, count, indices, 2, &mesh));
  return cloth_of(mesh);
}

TEST(a_fold_touches_when_it_lies_flat) {
  const graze_vec3 hinge[] = {{0, 0, 0}, {0, 1, 0}, {1, 0, 0}, {0.5, 0.2, 1}};
  const graze_vec3 apexes[] = {{0.5, 0.2, -3}, {5, 0.2, -3}, {4, 9, -3}, {4, -9, -3}, {-4, 0, -3}};
  for (int i = 0; i < 5; i++) {
    cloth body = two_triangles(hinge, 4, (uint32_t[]){0, 1, 2, 1, 0, 3});
    body.last[3] = apexes[i];
    begin_step(&body);
    check_impact(sweep(&body, 0, 1), i < 4 ? 0.25 : INFINITY);
    check_impact(sweep(&body, 1, 0), i < 4 ? 0.25 : INFINITY);
    cloth_free(&body);
  }
}

TEST(neighbours_touch_within_their_plane) {
  const graze_vec3 bow[] = {{0, 0, 0}, {1, 0, 0}, {1, -1, 0}, {2, 1, 0}, {0, 1, 0}};
  cloth body = two_triangles(bow, 5, (uint32_t[]){0, 1, 2, 0, 3, 4});
  body.last[3].y = -1;
  begin_step(&body);
  check_impact(sweep(&body, 0, 1), 0.5);
  cloth_free(&body);
}

TEST(a_seam_opens_and_closes_without_touching) {
  const graze_vec3 halves[] = {{0, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, 0, 0}, {0, 1, 0}, {1, 0, 0}};
  const graze_vec3 moves[] = {{0.1, 0, 0}, {0, 0, 0.3}, {1e-9, 0, 0}, {-0.1, 0, 0}};
  for (int i = 0; i < 8; i++) {
    cloth body = two_triangles(halves, 6, (uint32_t[]){0, 1, 2, 4, 3, 5});
    for (int vertex = 3 + i % 2; vertex < 6; vertex++) {
      body.last[vertex] = gz_add(halves[vertex], moves[i / 2]);
    }
    begin_step(&body);
    check_impact(sweep(&body, 0, 1), i < 6 ? INFINITY : 0);
    if (i < 6) {
      assert_true(sweep(&body, 1, 0).apart);
    }
    cloth_free(&body);
  }
}

TEST(the_margin_is_that_of_each_vertex) {
  const graze_vec3 layers[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}};
  cloth body = two_triangles(layers, 6, (uint32_t[]){0, 1, 2, 3, 4, 5});
  assert_false(sweep(&body, 0, 1).apart || may_meet(&body, 0.49));
  body.last[3].z = 0.2;
  begin_step(&body);
  assert_false(may_meet(&body, 0.0999));
  assert_true(may_meet(&body, 0.1001));
  assert_true(may_meet(&body, 1e30));
  cloth_free(&body);
}

TEST(the_rollers_first_touch_matches_brute_force) {
  graze_mesh *first = load_rollers_frame(0), *last = load_rollers_frame(1);
  if (!first) {
    skip();
  }
  cloth body = cloth_of(first);
  memcpy(body.last, last->vertices, body.count * sizeof(graze_vec3));
  begin_step(&body);
  gz_impact impact = sweep(&body, 0, 1);
  assert_true(impact.found);
  print_message("at %.9f\n", impact.fraction);
  check_impact(impact, first_self_crossing(first, body.first, body.last, impact.fraction + 1e-3));
  graze_mesh_release(last);
  cloth_free(&body);
}

TEST(the_rollers_step_gives_an_enter_in_a_world) {
  graze_mesh *first = load_rollers_frame(0), *last = load_rollers_frame(1);
  if (!first) {
    skip();
  }
  graze_world *world = world_new(true);
  graze_body_def def = graze_body_def_default();
  def.mesh = first;
  def.self_collision = true;
  graze_body_id body;
  assert_ok(graze_world_spawn(world, &def, &body));
  assert_ok(graze_body_set_vertices(world, body, first->vertices, NULL, first->vertex_count));
  assert_step(world, "");
  assert_ok(graze_body_set_vertices(world, body, last->vertices, NULL, last->vertex_count));
  assert_ok(graze_world_step(world));
  double time = first_event(world, GRAZE_EVENT_ENTER).impact_time;
  assert_near(time, first_self_crossing(first, first->vertices, last->vertices, time + 1e-3), 1e-8);
  graze_world_destroy(world);
  graze_mesh_release(first);
  graze_mesh_release(last);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(first_touch_matches_brute_force),
      FIGURE_TEST(local_changes_keep_the_answer_of_a_new_tree),
      FIGURE_TEST(a_dent_costs_in_proportion_to_the_dent),
      FIGURE_TEST(long_oblique_triangles_take_work_in_proportion),
      FIGURE_TEST(collapsed_triangles_meet_what_the_exact_test_says),
      FIGURE_TEST(smooth_sheets_raise_no_alarm),
      FIGURE_TEST(a_fold_touches_when_it_lies_flat),
      FIGURE_TEST(neighbours_touch_within_their_plane),
      FIGURE_TEST(a_seam_opens_and_closes_without_touching),
      FIGURE_TEST(the_margin_is_that_of_each_vertex),
      FIGURE_TEST(the_rollers_first_touch_matches_brute_force),
      FIGURE_TEST(the_rollers_step_gives_an_enter_in_a_world),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
