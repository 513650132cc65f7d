// The wide tree's float filters, against brute force.
#include "query/traverse/iterator.h"
#include "query/traverse/wide_tree.h"
#include "support/figures.h"

static gz_instance wide_figure(rng *random, int round) {
  double size = (double[]){1, 1e-9, 1e12}[round % 3];
  gz_instance figure = figure_random(random, size);
  figure = round % 2 ? figure_moved(figure, random_pose(random, size * (round % 4 == 1 ? 1e6 : 1)))
                     : figure;
  assert_ok(gz_tree_widen(figure.tree));
  return figure;
}

/// A corner, a point of an edge, or one that is a little or far off.
static graze_vec3 point_near(const gz_instance *figure, rng *random) {
  gz_triangle at =
      gz_world_triangle(figure, (uint32_t)rng_int(random, 0, (int)triangles_in(figure) - 1));
  graze_vec3 point =
      gz_lerp(at.corners[0], at.corners[1], rng_int(random, 0, 1) * rng_real(random, 0, 1));
  double off = rng_int(random, 0, 3) ? figure->tree->unit * exp(rng_real(random, -20, 3)) : 0;
  return gz_add(point, rng_point(random, off));
}

static void assert_lists(const gz_instance *figure, const gz_triangle *other, double margin) {
  for (uint32_t t = 0; t < triangles_in(figure); t++) {
    gz_triangle at = gz_world_triangle(figure, t);
    bool listed = false;
    for (size_t i = 0; i < test_context.listed.count; i++) {
      listed |= test_context.listed.items[i] == t;
    }
    assert_true(listed || gz_nearest_triangles(&at, other).distance > margin);
  }
}

TEST(the_nearest_triangle_is_that_of_brute_force) {
  rng random = rng_seeded();
  for (int round = 0; round < 120; round++) {
    gz_instance figure = wide_figure(&random, round);
    for (int i = 0; i < 20; i++) {
      graze_vec3 point = point_near(&figure, &random);
      gz_foot best = {.distance = INFINITY}, found = gz_nearest_on_surface(&figure, point);
      for (uint32_t t = 0; t < triangles_in(&figure); t++) {
        gz_triangle at = gz_world_triangle(&figure, t);
        double distance = gz_nearest_point_triangle(point, &at).distance;
        best = distance < best.distance ? (gz_foot){distance, .triangle = t} : best;
      }
      assert_near(found.distance, best.distance, 0);
      assert_int_equal(found.triangle, best.triangle);
    }
  }
}

TEST(no_triangle_that_a_ray_or_a_face_meets_is_ruled_out) {
  rng random = rng_seeded();
  for (int round = 0; round < 120; round++) {
    gz_instance figure = wide_figure(&random, round);
    for (int axis = 0; axis < 3; axis++) {
      double sense = rng_int(&random, 0, 1) ? 1 : -1;
      graze_vec3 from = point_near(&figure, &random), to = from;
      *gz_part(&from, axis) -= sense * figure.tree->unit * rng_int(&random, 0, 1);
      *gz_part(&to, axis) += sense * 100 * figure.tree->unit;
      assert_ok(gz_list_along_axis(&figure, from, axis, sense, &test_context.listed));
      assert_lists(&figure, &(gz_triangle){{from, to, to}}, 0);

      gz_triangle other = {{from, point_near(&figure, &random), point_near(&figure, &random)}};
      gz_face face = gz_face_of(&other);
      double margin = axis * 0.01 * figure.tree->unit;
      assert_ok(gz_list_near_face(&figure, &face, margin, &test_context.listed));
      assert_lists(&figure, &other, margin);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(the_nearest_triangle_is_that_of_brute_force),
      FIGURE_TEST(no_triangle_that_a_ray_or_a_face_meets_is_ruled_out),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
