// Sweeps of deforming bodies, through a world: labelled queries, and dense sampling.
// label: threads
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "geometry/nearest.h"
#include "geometry/transform.h"
#include "support/worlds.h"

enum {
  MAX_VERTICES = 36,
  SAMPLES = 100
};

/// Loose triangles that go from one shape at step 0 to another at step 1.
typedef struct flexer {
  graze_vec3 shapes[2][MAX_VERTICES];
  uint32_t count;
  graze_motion *motion;
} flexer;

static graze_status take_shape(void *state, double time, const graze_vertex_batch *batch) {
  const flexer *body = state;
  for (size_t i = 0; i < batch->count; i++) {
    size_t id = batch->ids ? batch->ids[i] : i;
    batch->positions[i] =
        time < 1 ? gz_lerp(body->shapes[0][id], body->shapes[1][id], time) : body->shapes[1][id];
  }
  return GRAZE_OK;
}

static void spawn_flexer(graze_world *world, flexer *body, graze_refit_method method) {
  uint32_t indices[MAX_VERTICES];
  for (uint32_t i = 0; i < body->count; i++) {
    indices[i] = i;
  }
  graze_body_def def = graze_body_def_default();
  assert_ok(graze_mesh_create(body->shapes[0], body->count, indices, body->count / 3, &def.mesh));
  def.solid = GRAZE_SOLID_NO;
  def.motion = body->motion;
  graze_body_id id;
  assert_ok(graze_world_spawn(world, &def, &id));
  graze_mesh_release(def.mesh);

  graze_refit_def refit;
  assert_ok(graze_body_get_refit(world, id, &refit));
  refit.method = method;
  assert_ok(graze_body_set_refit(world, id, &refit));
  graze_deformer_def deformer_def = graze_deformer_def_default(GRAZE_DEFORM_CUSTOM);
  deformer_def.state = body;
  deformer_def.apply = take_shape;
  graze_deformer *deformer;
  assert_ok(graze_deformer_create(&deformer_def, &deformer));
  assert_ok(graze_body_add_deformer(world, id, deformer));
  graze_deformer_release(deformer);
}

/// The time of their first enter in steps 0 and 1, or -1.
static double first_enter(flexer bodies[2], graze_refit_method method) {
  graze_world *world = world_new(true);
  spawn_flexer(world, &bodies[0], method);
  spawn_flexer(world, &bodies[1], method);
  double time = -1;
  for (int step = 0; step < 2 && time < 0; step++) {
    size_t count;
    assert_ok(graze_world_step(world));
    const graze_event *events = graze_world_events(world, &count);
    if (count > 0) {
      assert_int_equal(events->type, GRAZE_EVENT_ENTER);
      assert_int_equal(events->has_impact, step == 1);
      time = step ? events->impact_time : 0;
    }
  }
  graze_world_destroy(world);
  return time;
}

static gz_triangle triangle_at(const flexer *body, uint32_t first, double time) {
  graze_pose pose = graze_pose_identity();
  if (body->motion) {
    assert_ok(graze_motion_evaluate(body->motion, pose, time, &pose));
  }
  gz_transform transform = gz_transform_of(pose);
  gz_triangle triangle;
  for (uint32_t i = 0; i < 3; i++) {
    graze_vec3 corner = gz_lerp(body->shapes[0][first + i], body->shapes[1][first + i], time);
    triangle.corners[i] = gz_transform_point(&transform, corner);
  }
  return triangle;
}

static double distance_at(const flexer bodies[2], double time) {
  gz_triangle others[MAX_VERTICES / 3];
  for (uint32_t j = 0; j < bodies[1].count; j += 3) {
    others[j / 3] = triangle_at(&bodies[1], j, time);
  }
  double least = INFINITY;
  for (uint32_t i = 0; i < bodies[0].count; i += 3) {
    gz_triangle own = triangle_at(&bodies[0], i, time);
    graze_bounds around = gz_bounds_grow(gz_bounds_of_points(own.corners, 3), 1e-3);
    for (uint32_t j = 0; j < bodies[1].count / 3; j++) {
      if (gz_bounds_overlap(around, gz_bounds_of_points(others[j].corners, 3))) {
        least = gz_min(least, gz_nearest_triangles(&own, &others[j]).distance);
      }
    }
  }
  return least;
}

static flexer random_flexer(rng *random) {
  flexer body = {.count = 3 * (uint32_t)rng_int(random, 1, MAX_VERTICES / 3)};
  graze_vec3 corner = {0, 0, 0}, flight = {0, 0, 0};
  for (uint32_t i = 0; i < body.count; i++) {
    if (i % 3 == 0) {
      corner = rng_point(random, 1);
      flight = rng_int(random, 0, 2) ? rng_point(random, 1) : gz_vec(0, 0, 0);
    }
    body.shapes[0][i] = gz_add(corner, rng_point(random, 0.25));
    graze_vec3 own = gz_scale(rng_point(random, 0.3), gz_max_norm(flight));
    body.shapes[1][i] = gz_add(body.shapes[0][i], gz_add(flight, own));
  }
  if (rng_int(random, 0, 1)) {
    graze_vec3 axis = rng_point(random, 1), pivot = rng_point(random, 1);
    assert_ok(graze_motion_spin(axis, rng_real(random, -120, 120), &pivot, &body.motion));
  }
  return body;
}

TEST(flexing_and_spinning_soups_agree_with_dense_sampling) {
  rng random = rng_seeded();
  int between_steps = 0, rounds = 400;
  for (int round = 0; round < share_of(rounds); round++) {
    flexer bodies[2] = {random_flexer(&random)};
    bodies[1] = random_flexer(&random);
    double time = first_enter(bodies, GRAZE_REFIT_SNAKE);
    assert_near(first_enter(bodies, round % 2 ? GRAZE_REFIT_REBUILD : GRAZE_REFIT_FULL), time, 0);
    assert_true(time < 0 || distance_at(bodies, time) < 1e-6);
    for (int sample = 0; sample <= SAMPLES && (time < 0 || sample < (time - 1e-9) * SAMPLES);
         sample++) {
      assert_true(distance_at(bodies, (double)sample / SAMPLES) > 0);
    }
    between_steps += time > 0;
    graze_motion_release(bodies[0].motion);
    graze_motion_release(bodies[1].motion);
  }
  assert_came_up(between_steps >= rounds / 10 && between_steps <= rounds - rounds / 10);
}

/// Reads four points at the start, the same at the end, and whether they meet.
static bool read_query(FILE *file, graze_vec3 points[2][4], bool *meet) {
  for (int row = 0; row < 8; row++) {
    char line[4096], *rest = line;
    if (!fgets(line, sizeof line, file)) {
      return false;
    }
    // A denominator may be past the range of a double.
    long double numbers[7];
    for (int i = 0; i < 7; i++, rest++) {
      numbers[i] = strtold(rest, &rest);
    }
    points[row / 4][row % 4] =
        gz_vec((double)(numbers[0] / numbers[1]), (double)(numbers[2] / numbers[3]),
               (double)(numbers[4] / numbers[5]));
    *meet = numbers[6] != 0;
  }
  return true;
}

typedef struct tally {
  int hits, misses, false_positives;
  double widest; ///< the greatest distance at which one of those was reported
} tally;

// A vertex or an edge is a triangle without area.
static void run_queries(const char *path, tally *counts) {
  static const int edges[2][3] = {{0, 1, 1}, {2, 3, 3}}, vertex_face[2][3] = {{0, 0, 0}, {1, 2, 3}};
  const int(*corners)[3] = strstr(path, "edge-edge/") ? edges : vertex_face;
  FILE *file = fopen(path, "r");
  assert_non_null(file);
  graze_vec3 points[2][4];
  for (bool meet; read_query(file, points, &meet);) {
    flexer bodies[2] = {{.count = 3}, {.count = 3}};
    for (int i = 0; i < 12; i++) {
      bodies[i / 6].shapes[i / 3 % 2][i % 3] = points[i / 3 % 2][corners[i / 6][i % 3]];
    }
    double time = first_enter(bodies, GRAZE_REFIT_AUTO);
    if (meet && time < 0) {
      fail_msg("%s: a contact was missed", path);
    }
    *(meet ? &counts->hits : &counts->misses) += 1;
    if (!meet && time >= 0) {
      counts->false_positives++;
      counts->widest = gz_max(counts->widest, distance_at(bodies, time));
    }
  }
  fclose(file);
}

TEST(no_labelled_contact_is_missed) {
  const char *data = getenv("GRAZE_TEST_DATA");
  if (!data) {
    skip();
  }
  char pattern[4096];
  snprintf(pattern, sizeof pattern, "%s/ccd-queries/*/*/*.csv", data);
  glob_t paths;
  assert_int_equal(glob(pattern, 0, NULL, &paths), 0);
  tally counts = {0};
  for (size_t i = 0; i < paths.gl_pathc; i++) {
    run_queries(paths.gl_pathv[i], &counts);
  }
  globfree(&paths);
  print_message("all %d contacts found; %d of %d others reported, at most %.2g apart\n",
                counts.hits, counts.false_positives, counts.misses, counts.widest);
  assert_in_range(counts.hits, 1, INT32_MAX);
  assert_true(counts.widest < 1e-6);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(flexing_and_spinning_soups_agree_with_dense_sampling),
      cmocka_unit_test(no_labelled_contact_is_missed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
