// Distances between trees, against every triangle pair and closed forms.
#include "geometry/nearest.h"
#include "query/distance/distance.h"
#include "support/figures.h"

static gz_gap gap_within(gz_instance a, gz_instance b, double limit, gz_hint *hint) {
  gz_gap gap;
  assert_ok(gz_distance(&test_context, &a, &b, limit, hint, &gap));
  return gap;
}

static gz_gap gap_of(gz_instance a, gz_instance b) {
  return gap_within(a, b, INFINITY, &(gz_hint){0});
}

static double brute_distance(const gz_instance *a, const gz_instance *b) {
  double least = INFINITY;
  for (uint32_t i = 0; i < triangles_in(a) && least > 0; i++) {
    gz_triangle on_a = gz_world_triangle(a, i);
    for (uint32_t j = 0; j < triangles_in(b); j++) {
      gz_triangle on_b = gz_world_triangle(b, j);
      least = fmin(least, gz_nearest_triangles(&on_a, &on_b).distance);
    }
  }
  return least;
}

static void assert_on_triangle(graze_vec3 point, const gz_instance *figure, uint32_t id,
                               double error) {
  gz_triangle triangle = gz_world_triangle(figure, id);
  assert_near(gz_nearest_point_triangle(point, &triangle).distance, 0, error);
}

static void assert_same_gap(gz_gap actual, gz_gap expected) {
  assert_memory_equal(&actual, &expected, sizeof actual);
}

TEST(random_pairs_match_brute_force_at_any_size_and_range) {
  rng random = rng_seeded();
  const double sizes[] = {1, 1e-3, 0x1p-400, 1e20}, ranges[] = {0.3, 1, 1, 3, 300, 1e7};
  const double ratios[] = {1, 1, 0.3, 1, 0.01, 1, 1e-5};
  gz_hint hint = {0};
  int touching = 0;
  for (int round = 0; round < 168; round++) {
    double size = sizes[round / 6 % 4], range = ranges[round % 6] * size;
    graze_pose frame = random_pose(&random, round % 5 ? 0 : 1e5 * size);
    gz_instance a = figure_moved(figure_hollow(figure_random(&random, size)), frame);
    gz_instance b = figure_hollow(figure_random(&random, size * ratios[round % 7]));
    b = figure_moved(figure_moved(b, random_pose(&random, range)), frame);
    double error = 4 * GZ_NEAREST_ERROR * (2 * size + 2 * range + gz_max_norm(frame.position));

    gz_gap gap = gap_of(a, b);
    double expected = brute_distance(&a, &b);
    touching += expected == 0;
    assert_true((gap.distance == 0) == (expected == 0));
    assert_near(gap.distance, expected, error);
    assert_near(gz_norm(gz_sub(gap.point_a, gap.point_b)), expected, error);
    assert_on_triangle(gap.point_a, &a, gap.triangles.a, error);
    assert_on_triangle(gap.point_b, &b, gap.triangles.b, error);
    assert_true(gap_of(b, a).distance == gap.distance);
    // A stale hint, a fresh one and the tightest limit all change nothing.
    assert_same_gap(gap_within(a, b, INFINITY, &hint), gap);
    assert_same_gap(gap_within(a, b, gap.distance, &hint), gap);
    assert_same_gap(gap_within(a, b, gap.distance, &(gz_hint){0}), gap);
    assert_true(gap_within(a, b, nextafter(gap.distance, -1), &hint).distance == INFINITY);
  }
  assert_in_range(touching, 10, 100);
}

TEST(the_answer_does_not_depend_on_the_trees) {
  rng random = rng_seeded();
  gz_instance ball = figure_ball(gz_vec(0, 0, 0), 1, 40);
  gz_instance box = figure_fine_box(gz_vec(-1, -1, -1), gz_vec(1, 1, 1), 12);
  for (int round = 0; round < 24; round++) {
    gz_instance a = figure_moved(round % 2 ? ball : box, random_pose(&random, 0));
    gz_instance b = figure_moved(ball, random_pose(&random, 2));
    // With its pose baked in, a figure has the same world triangles and quite another tree.
    assert_same_gap(gap_of(figure_joined(&a, 1), figure_joined(&b, 1)), gap_of(a, b));
  }
}

TEST(ties_go_to_the_lowest_pair) {
  gz_instance sheet = figure_sheet(gz_vec(0, 0, 0), 2, 16);
  gz_gap gap = gap_of(sheet, figure_shifted(sheet, gz_vec(0, 0, 0.25)));
  assert_near(gap.distance, 0.25, 0);
  assert_int_equal(gap.triangles.a, 0);
  assert_int_equal(gap.triangles.b, 0);
}

TEST(a_piece_within_a_solid_is_in_contact) {
  gz_instance block = figure_box(gz_vec(0, 0, 0), gz_vec(10, 10, 10));
  gz_instance hollow = figure_joined(
      (gz_instance[]){block, figure_inside_out(figure_box(gz_vec(2, 2, 2), gz_vec(8, 8, 8)))}, 2);
  gz_instance pebble = figure_box(gz_vec(4, 4, 4), gz_vec(5, 5, 5));
  gz_gap buried = gap_within(block, pebble, 0, &(gz_hint){0});
  assert_near(buried.distance, 0, 0);
  assert_vec_near(buried.point_a, gz_vec(4, 4, 4), 0);
  assert_near(gap_of(pebble, hollow).distance, 2, 0);
  assert_near(gap_of(pebble, figure_hollow(block)).distance, 4, 0);
}

TEST(cost_does_not_grow_with_the_floor_or_the_range) {
  gz_instance ball = figure_ball(gz_vec(9e5, 9e5, 1.0625), 1, 128);
  gz_instance floor = figure_box(gz_vec(-1e6, -1e6, -1), gz_vec(1e6, 1e6, 0));
  assert_near(gap_of(ball, floor).distance, 0.0625, 0);
  assert_near(gap_of(ball, figure_shifted(ball, gz_vec(0, 0, 1e9))).distance, 1e9 - 2, 0);
  assert_in_range(test_context.box_tests + test_context.triangle_tests, 1, 80000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(random_pairs_match_brute_force_at_any_size_and_range),
      FIGURE_TEST(the_answer_does_not_depend_on_the_trees),
      FIGURE_TEST(ties_go_to_the_lowest_pair),
      FIGURE_TEST(a_piece_within_a_solid_is_in_contact),
      FIGURE_TEST(cost_does_not_grow_with_the_floor_or_the_range),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
