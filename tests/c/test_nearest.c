// Nearest points and common segments, against a search in long doubles that shares no method.
#include "geometry/nearest.h"
#include "geometry/segment.h"
#include "geometry/transform.h"
#include "support/check.h"

typedef struct wide {
  long double x, y, z;
} wide;

static wide widen(graze_vec3 v) {
  return (wide){v.x, v.y, v.z};
}

static wide mix(wide a, wide b, long double t) {
  return (wide){a.x + t * (b.x - a.x), a.y + t * (b.y - a.y), a.z + t * (b.z - a.z)};
}

static long double to_segment(wide p, wide a, wide b) {
  wide d = {b.x - a.x, b.y - a.y, b.z - a.z};
  long double squared = d.x * d.x + d.y * d.y + d.z * d.z;
  long double t = (p.x - a.x) * d.x + (p.y - a.y) * d.y + (p.z - a.z) * d.z;
  wide q = t <= 0 ? a : t >= squared ? b : mix(a, b, t / squared);
  return sqrtl((p.x - q.x) * (p.x - q.x) + (p.y - q.y) * (p.y - q.y) + (p.z - q.z) * (p.z - q.z));
}

/// A point that slides from `from` to `to`, and a segment whose ends slide likewise.
typedef struct slide {
  wide from[3], to[3];
} slide;

/// Golden-section search, which is sure because the distance is convex.
static long double least_of(const slide *s) {
  long double low = 0, high = 1, value = 0;
  for (int step = 0; step < 92; step++) {
    long double at[2] = {high - 0.618L * (high - low), low + 0.618L * (high - low)}, values[2];
    for (int i = 0; i < 2; i++) {
      values[i] = to_segment(mix(s->from[0], s->to[0], at[i]), mix(s->from[1], s->to[1], at[i]),
                             mix(s->from[2], s->to[2], at[i]));
    }
    *(values[0] < values[1] ? &high : &low) = at[values[0] < values[1]];
    value = fminl(values[0], values[1]);
  }
  return value;
}

static double searched_point(graze_vec3 point, const gz_triangle *t) {
  wide p = widen(point), tip = widen(t->corners[2]);
  return (double)least_of(&(slide){{p, widen(t->corners[0]), widen(t->corners[1])}, {p, tip, tip}});
}

static double searched_triangles(const gz_triangle *a, const gz_triangle *b) {
  double least = INFINITY;
  for (int i = 0; i < 3; i++) {
    least = fmin(least, fmin(searched_point(a->corners[i], b), searched_point(b->corners[i], a)));
    for (int j = 0; j < 3; j++) {
      wide from = widen(b->corners[j]), to = widen(b->corners[(j + 1) % 3]);
      slide s = {{widen(a->corners[i]), from, to}, {widen(a->corners[(i + 1) % 3]), from, to}};
      least = fmin(least, (double)least_of(&s));
    }
  }
  return least;
}

/// Squashed to nearly a line or a plane, by any amount, or on a small lattice.
static void awkward_pair(rng *random, double scale, gz_triangle pair[2]) {
  gz_transform turn = gz_transform_of((graze_pose){{0, 0, 0}, rng_rotation(random)});
  double thin = ldexp(1, -rng_int(random, 0, 60));
  int kind = rng_int(random, 0, 4);
  for (int i = 0; i < 6; i++) {
    graze_vec3 p = rng_point(random, 0.5);
    if (kind >= 3) {
      p = gz_vec(round(3 * p.x) / 4, round(3 * p.y) / 4, round(2 * p.z) / 4);
    } else if (kind > 0 || i < 3) {
      p = gz_vec(p.x, kind == 2 ? p.y : thin * p.y, thin * p.z);
    }
    pair[i / 3].corners[i % 3] = gz_scale(kind == 4 ? p : gz_rotate(&turn, p), scale);
  }
}

TEST(awkward_triangles_match_a_search_at_any_scale) {
  rng random = rng_seeded();
  const double scales[] = {1, 0x1p-20, 0x1p-400, 0x1p-900, 1e29};
  int met = 0;
  for (int round = 0; round < 2000; round++) {
    double scale = scales[round % 5], error = GZ_NEAREST_ERROR * scale;
    gz_triangle t[2];
    awkward_pair(&random, scale, t);
    assert_near(gz_nearest_point_triangle(t[1].corners[0], &t[0]).distance,
                searched_point(t[1].corners[0], &t[0]), error);
    if (gz_triangles_intersect(&t[0], &t[1])) {
      graze_segment common = gz_common_segment(&t[0], &t[1]);
      for (int i = 0; i < 4; i++) {
        assert_near(searched_point(i % 2 ? common.from : common.to, &t[i / 2]), 0, 4 * error);
      }
      met++;
      continue;
    }
    gz_nearest nearest = gz_nearest_triangles(&t[0], &t[1]);
    assert_true(nearest.distance > 0);
    assert_true(nearest.distance == gz_nearest_triangles(&t[1], &t[0]).distance);
    assert_near(nearest.distance, searched_triangles(&t[0], &t[1]), error);
    assert_near(gz_norm(gz_sub(nearest.on_a, nearest.on_b)), nearest.distance, error);
    assert_near(searched_point(nearest.on_b, &t[1]), 0, error);

    double weights[3];
    gz_corner_weights(&t[0], nearest.on_a, weights);
    graze_vec3 rebuilt = {0, 0, 0};
    for (int i = 0; i < 3; i++) {
      assert_true(weights[i] >= 0);
      rebuilt = gz_add(rebuilt, gz_scale(t[0].corners[i], weights[i]));
    }
    assert_vec_near(rebuilt, nearest.on_a, error);
  }
  assert_in_range(met, 300, 3000);
}

TEST(coplanar_and_zero_area_triangles_are_at_their_known_distances) {
  gz_triangle slanted = {{{0, 0, 0}, {6, 0, 6}, {3, 6, 9}}},
              a = {{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}};
  gz_triangle e = {{{5, 4, 9}, {7, 4, 11}, {6, 6, 12}}};
  gz_triangle needle = {{{3, 3, -1}, {3, 3, 0}, {3, 3, 1}}};
  gz_triangle dot = {{{3, 3, 0}, {3, 3, 0}, {3, 3, 0}}};
  assert_near(gz_nearest_triangles(&slanted, &e).distance, sqrt(2), 1e-15);
  assert_near(gz_nearest_triangles(&a, &needle).distance, sqrt(2), 1e-15);
  assert_near(gz_nearest_triangles(&a, &dot).distance, sqrt(2), 1e-15);
  assert_vec_near(gz_nearest_triangles(&dot, &needle).on_a, gz_vec(3, 3, 0), 0);

  gz_nearest to_needle =
      gz_nearest_point_triangle(gz_vec(3, 1, 2), &(gz_triangle){{{0, 0, 0}, {4, 4, 4}, {4, 4, 4}}});
  assert_near(to_needle.distance, sqrt(2), 1e-15);
  assert_vec_near(to_needle.on_b, gz_vec(2, 2, 2), 1e-15);
}

static double common_length(const gz_triangle *a, gz_triangle b) {
  graze_segment common = gz_common_segment(a, &b);
  return gz_norm(gz_sub(common.to, common.from));
}

TEST(a_common_segment_is_the_whole_of_it) {
  gz_triangle a = {{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}}};
  assert_near(common_length(&a, (gz_triangle){{{1, 1, -1}, {1, 1, 1}, {5, 5, 1}}}), sqrt(2), 1e-15);
  assert_near(common_length(&a, (gz_triangle){{{1, 0, 0}, {9, 0, 0}, {5, -1, 3}}}), 3, 1e-15);
  assert_near(common_length(&a, (gz_triangle){{{1, 1, 0}, {9, 1, 0}, {1, 9, 0}}}), sqrt(8), 1e-14);
  assert_near(common_length(&a, (gz_triangle){{{1, 1, 0}, {1, 1, 2}, {1, 2, 2}}}), 0, 0);
  gz_triangle needle = {{{0, 0, 0}, {0, 0, 0}, {0, 0, 4}}};
  assert_near(common_length(&needle, (gz_triangle){{{0, 0, 3}, {0, 0, 5}, {0, 0, 6}}}), 1, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(awkward_triangles_match_a_search_at_any_scale),
      cmocka_unit_test(coplanar_and_zero_area_triangles_are_at_their_known_distances),
      cmocka_unit_test(a_common_segment_is_the_whole_of_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
