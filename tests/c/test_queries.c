// What all the geometric queries promise: deforming trees, threads, memory and limits.
// label: threads
#include <stdlib.h>

#include "base/pool.h"
#include "graze/refit.h"
#include "query/depth/depth.h"
#include "query/distance/distance.h"
#include "query/inside.h"
#include "query/ray.h"
#include "support/figures.h"

enum {
  POSES = 12
};

typedef struct answers {
  double distance, ray, contains, depth, deeper;
  graze_vec3 point_a, point_b;
} answers;

/// Every query once. It makes no assertion, so any thread may call it.
static graze_status ask(gz_context *context, const gz_instance *a, const gz_instance *b,
                        answers *out) {
  gz_gap gap;
  bool contains, deeper;
  double depth;
  graze_vec3 middle = b->transform.pose.position;
  GZ_TRY(gz_distance(context, a, b, INFINITY, &(gz_hint){0}, &gap));
  GZ_TRY(gz_contains(context, a, gz_scale(middle, 0.6), &contains));
  GZ_TRY(gz_depth(context, a, b, &depth));
  GZ_TRY(gz_deeper_than(context, a, b, 0.1, &deeper));
  double ray = gz_raycast(a, middle, gz_scale(middle, -1), INFINITY).distance;
  *out = (answers){gap.distance, ray, contains, depth, deeper, gap.point_a, gap.point_b};
  return GRAZE_OK;
}

/// A thick ball with a cavity, whose top is deformed if it has a `method`.
static gz_instance hollow_ball(const graze_refit_method *method) {
  gz_instance shells[2] = {figure_ball(gz_vec(0, 0, 0), 1, 40),
                           figure_ball(gz_vec(0, 0, 0), 0.4, 8)};
  gz_instance ball = figure_joined(shells, 2);
  const graze_mesh *mesh = ball.tree->mesh;
  static graze_vec3 positions[3000];
  static uint32_t ids[3000];
  size_t count = 0;
  for (uint32_t id = 0; method && id < mesh->vertex_count; id++) {
    graze_vec3 rest = mesh->vertices[id];
    if (rest.z > 0.5) {
      positions[count] = gz_vec(rest.x, rest.y, 0.5 + (rest.z - 0.5) * (1 + rest.x));
      ids[count++] = id;
    }
  }
  if (method) {
    graze_refit_def def = {.method = *method};
    assert_ok(graze_tree_refit(ball.tree, positions, ids, count, &def, NULL));
  }
  return ball;
}

typedef struct survey {
  gz_instance ball, others[POSES];
  gz_context contexts[3];
  answers found[POSES];
} survey;

static void place_others(survey *s, rng *random) {
  gz_instance shapes[2] = {figure_box(gz_vec(-0.2, -0.1, -0.3), gz_vec(0.2, 0.1, 0.3)),
                           figure_sheet(gz_vec(0, 0, 0), 0.5, 2)};
  for (int i = 0; i < POSES; i++) {
    graze_pose pose = random_pose(random, 0.6);
    pose.position.z += 0.9;
    s->others[i] = figure_moved(shapes[i % 2], pose);
  }
}

static graze_status ask_about(void *context, size_t index, int worker) {
  survey *s = context;
  gz_instance ball = index % 4 == 3 ? figure_hollow(s->ball) : s->ball;
  return ask(&s->contexts[worker], &ball, &s->others[index], &s->found[index]);
}

static void free_scratches(survey *s) {
  for (size_t i = 0; i < GZ_COUNT_OF(s->contexts); i++) {
    gz_context_free(&s->contexts[i]);
  }
}

TEST(a_deforming_tree_answers_alike_after_any_refit_and_on_threads) {
  rng random = rng_seeded();
  static survey s;
  place_others(&s, &random);
  answers first[POSES];
  for (graze_refit_method method = GRAZE_REFIT_AUTO; method <= GRAZE_REFIT_REBUILD; method++) {
    s.ball = hollow_ball(&method);
    assert_ok(gz_parallel_for(method == GRAZE_REFIT_AUTO ? 1 : 3, POSES, ask_about, &s));
    if (method == GRAZE_REFIT_AUTO) {
      memcpy(first, s.found, sizeof first);
    }
    assert_memory_equal(s.found, first, sizeof first);
  }
  // And as a rigid mesh of the same triangles does.
  s.ball = figure_joined(&s.ball, 1);
  assert_ok(gz_parallel_for(1, POSES, ask_about, &s));
  for (int i = 0; i < POSES; i++) {
    assert_near(s.found[i].depth, first[i].depth, 1e-9);
    s.found[i].depth = first[i].depth;
  }
  assert_memory_equal(s.found, first, sizeof first);
  free_scratches(&s);
}

/// Fails the allocation that brings `context` to zero.
static void *count_down(void *context, void *block, size_t size) {
  if (size == 0) {
    free(block);
    return NULL;
  }
  return --*(int *)context == 0 ? NULL : realloc(block, size);
}

TEST(any_allocation_may_fail_and_warm_queries_make_none) {
  rng random = rng_seeded();
  static survey s;
  place_others(&s, &random);
  s.ball = hollow_ball(NULL);
  int failures = 0, left;
  graze_set_allocator(count_down, &left);
  for (size_t i = 0; i < POSES; i++) {
    graze_status status;
    for (int turn = 1; left = turn, (status = ask_about(&s, i, 0)) != GRAZE_OK; turn++) {
      assert_int_equal(status, GRAZE_ERROR_MEMORY);
      failures++;
    }
  }
  left = 0;
  for (size_t i = 0; i < POSES; i++) {
    assert_ok(ask_about(&s, i, 0));
  }
  graze_set_allocator(NULL, NULL);
  assert_int_equal(left, 0);
  assert_in_range(failures, 10, 1000);
  free_scratches(&s);
}

TEST(long_queries_can_be_interrupted) {
  gz_instance inner = figure_ball(gz_vec(0, 0, 0), 1, 64),
              outer = figure_ball(gz_vec(0, 0, 0), 2, 64);
  gz_gap gap;
  double depth;
  graze_set_interrupted(true);
  graze_status of_distance =
      gz_surface_distance(&test_context, &inner, &outer, INFINITY, &(gz_hint){0}, &gap);
  graze_status of_depth = gz_depth(&test_context, &inner, &outer, &depth);
  graze_set_interrupted(false);
  assert_int_equal(of_distance, GRAZE_ERROR_INTERRUPTED);
  assert_int_equal(of_depth, GRAZE_ERROR_INTERRUPTED);
}

TEST(thousands_of_identical_shells_unite) {
  static gz_instance copies[3000];
  for (size_t i = 0; i < GZ_COUNT_OF(copies); i++) {
    copies[i] = i ? copies[0] : figure_box(gz_vec(0, 0, 0), gz_vec(1, 1, 1));
  }
  gz_instance heap = figure_joined(copies, GZ_COUNT_OF(copies));
  gz_instance grain = figure_box(gz_vec(0.25, 0.25, 0.25), gz_vec(0.5, 0.5, 0.5));
  gz_gap gap;
  assert_ok(gz_distance(&test_context, &heap, &grain, INFINITY, &(gz_hint){0}, &gap));
  assert_near(gap.distance, 0, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(a_deforming_tree_answers_alike_after_any_refit_and_on_threads),
      FIGURE_TEST(any_allocation_may_fail_and_warm_queries_make_none),
      FIGURE_TEST(long_queries_can_be_interrupted),
      FIGURE_TEST(thousands_of_identical_shells_unite),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
