// Containment and rays, against boxes on a lattice and every triangle in rationals.
#include "query/inside.h"
#include "query/ray.h"
#include "query/traverse/box.h"
#include "query/traverse/iterator.h"
#include "support/figures.h"
#include "support/rational.h"
#include "support/worlds.h"

static bool contains(gz_instance figure, graze_vec3 point) {
  bool within;
  assert_ok(gz_contains(&test_context, &figure, point, &within));
  return within;
}

static gz_inside inside_of(gz_instance a, gz_instance b) {
  gz_inside inside;
  assert_ok(gz_find_inside(&test_context, &a, &b, &inside));
  return inside;
}

static gz_instance cube(double low, double high) {
  return figure_box(gz_vec(low, low, low), gz_vec(high, high, high));
}

static gz_instance joined(gz_instance a, gz_instance b) {
  return figure_joined((gz_instance[]){a, b}, 2);
}

// Rays from lattice points run along faces and through edges and corners.
TEST(lattice_points_in_nested_and_crossing_boxes) {
  rng random = rng_seeded();
  // A block with two crossing cavities and an island, a box that crosses it, and one on its side.
  const graze_bounds boxes[] = {{{0, 0, 0}, {8, 8, 8}},  {{1, 1, 1}, {6, 6, 6}},
                                {{5, 2, 2}, {7, 7, 4}},  {{2, 2, 2}, {3, 4, 4}},
                                {{4, 3, 5}, {10, 5, 9}}, {{8, 0, 0}, {10, 2, 2}}};
  gz_instance pieces[6];
  for (int i = 0; i < 6; i++) {
    pieces[i] = figure_fine_box(boxes[i].min, boxes[i].max, 1 + i % 2);
  }
  gz_instance solid = figure_rewound(figure_joined(pieces, 6), &random);
  for (int round = 0; round < 40000; round++) {
    graze_vec3 p = gz_add(rng_point(&random, 5.4), gz_vec(5, 5, 5));
    p = gz_vec(rint(2 * p.x) / 2, rint(2 * p.y) / 2, rint(2 * p.z) / 2);
    bool in[6], on_surface = false;
    for (int i = 0; i < 6; i++) {
      in[i] = gz_bounds_overlap(boxes[i], (graze_bounds){p, p});
      on_surface |=
          in[i] && !gz_bounds_overlap(gz_bounds_grow(boxes[i], -0.1), (graze_bounds){p, p});
    }
    bool material = (in[0] && !in[1] && !in[2]) || in[3] || in[4] || in[5];
    assert_int_equal(contains(solid, p), on_surface || material);
    assert_int_equal(contains(figure_hollow(solid), p), on_surface);
  }
}

TEST(points_a_rounding_from_a_turned_ball_match_rational_signs) {
  rng random = rng_seeded();
  const double sizes[] = {1, 0x1p-400, 1e25};
  int within = 0;
  for (int round = 0; round < 600; round++) {
    double size = sizes[round % 3];
    // An octahedron stays convex however its corners are rounded.
    gz_instance ball =
        figure_moved(figure_ball(gz_vec(0, 0, 0), size, 4), random_pose(&random, size));
    gz_triangle face = gz_world_triangle(&ball, (uint32_t)rng_int(&random, 0, 7));
    graze_vec3 p = gz_lerp(face.corners[0], face.corners[1], rng_real(&random, 0, 1));
    p = gz_lerp(p, face.corners[2], round % 2 ? 0 : rng_real(&random, 0, 1));
    bool expected = true;
    for (uint32_t t = 0; t < triangles_in(&ball); t++) {
      face = gz_world_triangle(&ball, t);
      expected &= rational_orient3d(face.corners[0], face.corners[1], face.corners[2], p) <= 0;
    }
    assert_int_equal(contains(ball, p), expected);
    within += expected;
  }
  assert_in_range(within, 100, 500);
}

TEST(swallowed_and_hollow) {
  gz_instance block = cube(0, 10), hollow = joined(block, figure_inside_out(cube(2, 8)));
  gz_instance middle = cube(4, 5), corner = cube(0.5, 1.5);
  assert_true(inside_of(middle, block).a_is_inner);
  assert_true(inside_of(block, middle).found && !inside_of(block, middle).a_is_inner);
  assert_false(inside_of(middle, hollow).found);
  assert_true(inside_of(corner, hollow).found);
  assert_true(inside_of(figure_hollow(middle), block).found);
  assert_false(inside_of(middle, figure_hollow(block)).found);
  assert_true(inside_of(cube(1, 9), hollow).found);
}

TEST(one_piece_of_many_is_enough) {
  static gz_instance grains[400];
  for (int i = 0; i < 400; i++) {
    grains[i] = figure_shifted(i ? grains[0] : cube(0, 1), gz_vec(4 * i, 0, 0));
  }
  for (size_t count = 8; count <= 400; count += 392) {
    gz_instance row = figure_joined(grains, count);
    gz_inside inside = inside_of(figure_box(gz_vec(19, -1, -1), gz_vec(26, 2, 2)), row);
    assert_true(inside.found);
    assert_int_equal(inside.triangle, 5 * 12);
    assert_false(inside_of(row, figure_box(gz_vec(22, -1, -1), gz_vec(23, 2, 2))).found);
  }
}

TEST(a_shape_within_another_of_a_union_is_no_cavity) {
  graze_shape shapes[2];
  graze_mesh *meshes[2], *united;
  for (int i = 0; i < 2; i++) {
    meshes[i] = mesh_between(gz_vec(i, i, i), gz_vec(4 - i, 4 - i, 4 - i));
    shapes[i] = (graze_shape){meshes[i], {1, 1, 1}, graze_pose_identity()};
  }
  assert_ok(graze_mesh_unite(shapes, 2, &united));
  assert_true(contains(figure_of(united), gz_vec(2, 2, 2)));
  assert_false(contains(joined(figure_of(meshes[0]), figure_inside_out(figure_of(meshes[1]))),
                        gz_vec(2, 2, 2)));
  // Nor is a shell that touches the one around it.
  gz_instance touching = figure_box(gz_vec(1, 1, 0), gz_vec(3, 3, 3));
  assert_true(contains(joined(cube(0, 4), figure_inside_out(touching)), gz_vec(2, 2, 2)));
}

TEST(neighbours_of_like_size_are_refused_without_a_ray) {
  rng random = rng_seeded();
  gz_instance ball = figure_ball(gz_vec(0, 0, 0), 1, 32);
  for (int round = 0; round < 200; round++) {
    graze_pose pose = random_pose(&random, 1);
    pose.position = gz_scale(gz_normalize(pose.position), 2.01);
    assert_false(inside_of(ball, figure_moved(ball, pose)).found);
  }
  assert_int_equal(test_context.triangle_tests, 0);
}

TEST(no_ray_slips_through_a_shared_edge_or_corner) {
  rng random = rng_seeded();
  gz_instance ball = figure_moved(figure_ball(gz_vec(0, 0, 0), 1, 24), random_pose(&random, 5));
  graze_vec3 center = ball.transform.pose.position;
  for (int round = 0; round < 20000; round++) {
    gz_triangle face = gz_world_triangle(&ball, (uint32_t)round % triangles_in(&ball));
    double along = round % 3 ? rng_real(&random, 0, 1) : 0;
    graze_vec3 target = gz_lerp(face.corners[0], face.corners[1], along);
    graze_vec3 origin = gz_add(center, rng_point(&random, 0.4)), way = gz_sub(target, origin);
    graze_tree_hit hit = gz_raycast(&ball, origin, way, INFINITY);
    assert_near(hit.distance, gz_length(way), 1e-13);
    assert_vec_near(hit.point, target, 1e-13);
    assert_true(gz_dot(hit.normal, way) < 0);
  }
}

static graze_vec3 lattice_point(rng *random, double cell) {
  graze_vec3 p = rng_point(random, 2.4);
  return gz_scale(gz_vec(rint(p.x), rint(p.y), rint(p.z / 2)), cell);
}

// On a lattice a ray is a long needle, so the rational test of two triangles decides it.
TEST(rays_at_degenerate_triangles_match_rational_brute_force) {
  rng random = rng_seeded();
  int hits = 0;
  for (int round = 0; round < 6000; round++) {
    double cell = round % 2 ? 1 : 0x1p-400;
    graze_vec3 p[5];
    for (int i = 0; i < 5; i++) {
      p[i] = lattice_point(&random, cell);
    }
    gz_triangle triangle = {{p[0], p[1], round % 5 ? p[2] : p[1]}};
    gz_instance figure = figure_triangle(p[0], p[1], triangle.corners[2]);
    graze_vec3 origin = p[3], way = gz_max_norm(p[4]) > 0 ? p[4] : gz_vec(0, cell, 0);
    gz_triangle needle = {{origin, origin, gz_add(origin, gz_scale(way, 16))}};
    graze_tree_hit hit = gz_raycast(&figure, origin, way, INFINITY);
    assert_int_equal(hit.distance < INFINITY, rational_triangles_intersect(&needle, &triangle));
    if (hit.distance < INFINITY) {
      hits++;
      assert_near(gz_nearest_point_triangle(hit.point, &triangle).distance, 0, 1e-12 * cell);
      graze_vec3 before = gz_sub(hit.point, gz_scale(way, 1e-6));
      assert_true(hit.distance == 0 ||
                  gz_nearest_point_triangle(before, &triangle).distance > 1e-9 * cell);
    }
  }
  assert_in_range(hits, 500, 5000);
}

TEST(a_ray_finds_the_nearest_of_all_triangles) {
  rng random = rng_seeded();
  int hits = 0;
  for (int round = 0; round < 150; round++) {
    gz_instance figure = figure_moved(figure_random(&random, 2), random_pose(&random, 0.3));
    graze_vec3 origin = rng_point(&random, round % 3 ? 2 : 1e6);
    graze_vec3 way = gz_sub(rng_point(&random, 0.5), origin);
    double least = INFINITY;
    for (uint32_t t = 0; t < triangles_in(&figure); t++) {
      gz_triangle face = gz_world_triangle(&figure, t);
      gz_instance alone = figure_triangle(face.corners[0], face.corners[1], face.corners[2]);
      least = fmin(least, gz_raycast(&alone, origin, way, INFINITY).distance);
    }
    assert_true(gz_raycast(&figure, origin, way, least).distance == least);
    if (least < INFINITY) {
      hits++;
      gz_box around = gz_box_of_bounds(gz_world_bounds(&figure));
      assert_true(gz_box_entry(&around, origin, gz_normalize(way)) <= least);
      assert_true(gz_raycast(&figure, origin, way, least * 0.999).distance == INFINITY);
    }
  }
  assert_in_range(hits, 30, 150);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(lattice_points_in_nested_and_crossing_boxes),
      FIGURE_TEST(points_a_rounding_from_a_turned_ball_match_rational_signs),
      FIGURE_TEST(swallowed_and_hollow),
      FIGURE_TEST(one_piece_of_many_is_enough),
      FIGURE_TEST(a_shape_within_another_of_a_union_is_no_cavity),
      FIGURE_TEST(neighbours_of_like_size_are_refused_without_a_ray),
      FIGURE_TEST(no_ray_slips_through_a_shared_edge_or_corner),
      FIGURE_TEST(rays_at_degenerate_triangles_match_rational_brute_force),
      FIGURE_TEST(a_ray_finds_the_nearest_of_all_triangles),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
