// The exact predicates and triangle tests, against rational arithmetic.
#include "geometry/neighbours.h"
#include "geometry/predicates.h"
#include "support/check.h"
#include "support/rational.h"

static gz_triangle scaled(gz_triangle triangle, double factor) {
  for (int i = 0; i < 3; i++) {
    triangle.corners[i] = gz_scale(triangle.corners[i], factor);
  }
  return triangle;
}

static bool meet(gz_triangle a, gz_triangle b) {
  assert_int_equal(gz_triangles_intersect(&a, &b), gz_triangles_intersect(&b, &a));
  return gz_triangles_intersect(&a, &b);
}

TEST(coplanar_triangles) {
  gz_triangle a = {{{0, 0, 0}, {6, 0, 6}, {3, 6, 9}}};
  assert_true(meet(a, (gz_triangle){{{0, 4, 4}, {6, 4, 10}, {3, -2, 1}}}));
  assert_true(meet(a, (gz_triangle){{{2, 1, 3}, {4, 1, 5}, {3, 2, 5}}}));
  assert_true(meet(a, (gz_triangle){{{2, 1, 3}, {3, 3, 6}, {7, 0, 7}}}));
  assert_false(meet(a, (gz_triangle){{{5, 4, 9}, {7, 4, 11}, {6, 6, 12}}}));
}

TEST(zero_area_triangles) {
  gz_triangle a = {{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}};
  gz_triangle far_needle = {{{3, 3, -1}, {3, 3, 0}, {3, 3, 1}}};
  gz_triangle far_point = {{{3, 3, 0}, {3, 3, 0}, {3, 3, 0}}};
  assert_true(meet(a, (gz_triangle){{{1, 1, -1}, {1, 1, 2}, {1, 1, 2}}}));
  assert_true(meet(a, (gz_triangle){{{1, 1, 0}, {1, 1, 0}, {1, 1, 0}}}));
  assert_false(meet(a, far_needle));
  assert_false(meet(a, far_point));
  assert_true(meet(far_point, far_needle));
  assert_true(gz_triangle_is_degenerate(&far_needle));
  assert_false(gz_triangle_is_degenerate(&a));
}

TEST(any_scale) {
  const double scales[] = {1, 0x1p-20, 0x1p-400, 0x1p400, 0x1p-1074};
  for (int i = 0; i < 5; i++) {
    gz_triangle a = scaled((gz_triangle){{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}}, scales[i]);
    assert_true(meet(a, scaled((gz_triangle){{{1, 1, -1}, {1, 1, 1}, {5, 5, 1}}}, scales[i])));
    assert_false(meet(a, scaled((gz_triangle){{{3, 3, -1}, {3, 3, 1}, {5, 5, 1}}}, scales[i])));
  }
}

TEST(orientation_of_nearly_coplanar_points) {
  rng random = rng_seeded();
  for (int round = 0; round < 6000; round++) {
    // Mixed exponents reach the integer path and the GMP path, with underflow in the filter.
    graze_vec3 p[3];
    double scale = ldexp(1, rng_int(&random, -600, 90));
    graze_vec3 shift = rng_point(&random, round % 2 ? 100 * scale : 0);
    for (int i = 0; i < 3; i++) {
      p[i] = gz_add(shift,
                    rng_point(&random, ldexp(scale, round % 3 ? 0 : -rng_int(&random, 0, 450))));
    }
    graze_vec3 edge = gz_lerp(p[0], p[1], rng_int(&random, -2, 4) / 4.0);
    graze_vec3 d = gz_lerp(edge, p[2], rng_int(&random, -2, 4) / 4.0);
    assert_int_equal(gz_orient3d(p[0], p[1], p[2], d), rational_orient3d(p[0], p[1], p[2], d));
    p[0].z = p[1].z = edge.z = 0;
    assert_int_equal(
        gz_orient2d(gz_drop_axis(p[0], 2), gz_drop_axis(p[1], 2), gz_drop_axis(edge, 2)),
        rational_orient3d(p[0], p[1], edge, gz_vec(0, 0, 1)));
  }
}

/// Six points of a tiny lattice, where most pairs are degenerate in some way. Some lattices are
/// flat, some are sheared exactly, and some are turned so that rounding breaks the ties.
static void lattice_pair(rng *random, gz_triangle pair[2]) {
  int side = rng_int(random, 1, 4), height = rng_int(random, 0, 2), kind = rng_int(random, 0, 3);
  graze_pose pose = {rng_point(random, 1), rng_rotation(random)};
  for (int i = 0; i < 6; i++) {
    graze_vec3 p = {rng_int(random, 0, side), 0, 0};
    p.y = rng_int(random, 0, side / 2 + 1);
    p.z = rng_int(random, 0, height);
    graze_vec3 sheared = {p.z + 2 * p.x - p.y, p.x + p.y, p.y + 3 * p.z};
    graze_vec3 swapped = {p.z, p.x, p.y};
    pair[i / 3].corners[i % 3] =
        (graze_vec3[]){p, swapped, sheared, graze_pose_apply(pose, p)}[kind];
  }
}

TEST(random_pairs_match_clipping) {
  rng random = rng_seeded();
  int hits = 0;
  for (int round = 0; round < 20000; round++) {
    gz_triangle pair[2];
    lattice_pair(&random, pair);
    bool expected = rational_triangles_intersect(&pair[0], &pair[1]);
    assert_int_equal(meet(pair[0], pair[1]), expected);
    hits += expected;
  }
  assert_in_range(hits, 5000, 15000);
}

TEST(neighbours_skip_only_what_they_share) {
  rng random = rng_seeded();
  int hits = 0;
  for (int round = 0; round < 10000; round++) {
    gz_triangle pair[2];
    lattice_pair(&random, pair);
    uint32_t ids_a[3] = {0, 1, 2}, ids_b[3] = {3, 4, 5};
    int shared = rng_int(&random, 1, 2), start_a = rng_int(&random, 0, 2);
    int start_b = rng_int(&random, 0, 2), stride = rng_int(&random, 1, 2);
    gz_triangle common;
    for (int i = 0; i < 3; i++) {
      int in_a = (start_a + i % shared) % 3, in_b = (start_b + i % shared * stride) % 3;
      common.corners[i] = pair[1].corners[in_b] = pair[0].corners[in_a];
      ids_b[in_b] = ids_a[in_a];
    }
    bool expected = rational_triangles_intersect_beyond(&pair[0], &pair[1], &common);
    assert_int_equal(gz_neighbours_intersect(&pair[0], ids_a, &pair[1], ids_b), expected);
    hits += expected;
  }
  assert_in_range(hits, 1000, 9000);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(coplanar_triangles),
      cmocka_unit_test(zero_area_triangles),
      cmocka_unit_test(any_scale),
      cmocka_unit_test(orientation_of_nearly_coplanar_points),
      cmocka_unit_test(random_pairs_match_clipping),
      cmocka_unit_test(neighbours_skip_only_what_they_share),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
