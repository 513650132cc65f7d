// Depth, against closed forms and dense sampling.
#include "query/depth/depth.h"
#include "query/inside.h"
#include "query/traverse/iterator.h"
#include "support/figures.h"

static bool deeper_than(gz_instance a, gz_instance b, double allowed) {
  bool deeper;
  assert_ok(gz_deeper_than(&test_context, &a, &b, allowed, &deeper));
  return deeper;
}

static bool exceeds(gz_instance a, gz_instance b, double depth) {
  bool deeper;
  assert_ok(gz_depth_exceeds(&test_context, &a, &b, depth, &deeper));
  return deeper;
}

/// Also checks that the quick question agrees, in the other order.
static double depth_of(gz_instance a, gz_instance b) {
  double depth;
  assert_ok(gz_depth(&test_context, &a, &b, &depth));
  assert_false(depth > 0 ? exceeds(b, a, depth * 1.02) : deeper_than(b, a, 0));
  assert_true(depth == 0 || (exceeds(b, a, depth * 0.98) && deeper_than(b, a, depth * 0.98)));
  return depth;
}

static uint64_t tests_since_last_asked(void) {
  uint64_t tests = test_context.triangle_tests;
  test_context.triangle_tests = 0;
  return tests;
}

/// A closed ring around Z with flat ends, whose bore is a prism of 64 sides.
static gz_instance bushing(double bore, double outside, double length) {
  enum {
    SIDES = 64
  };
  graze_vec3 vertices[4 * SIDES];
  uint32_t corners[16 * SIDES], counts[4 * SIDES];
  for (uint32_t i = 0; i < 4 * SIDES; i++) {
    uint32_t side = i / 4, k = i % 4, next = 4 * ((side + 1) % SIDES);
    double sine, cosine, radius = k < 2 ? bore : outside;
    graze_sin_cos(360.0 * side / SIDES, &sine, &cosine);
    vertices[i] = gz_vec(radius * cosine, radius * sine, k % 3 ? length / 2 : -length / 2);
    const uint32_t quad[4] = {i, 4 * side + (k + 1) % 4, next + (k + 1) % 4, next + k};
    memcpy(&corners[4 * i], quad, sizeof quad);
    counts[i] = 4;
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_from_polygons(vertices, 4 * SIDES, corners, counts, 4 * SIDES, &mesh));
  return figure_of(mesh);
}

static gz_instance shaft(double radius, double length) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_cylinder(radius, length, 64, 1, &mesh));
  return figure_of(mesh);
}

/// As if it had been saved in a binary STL.
static gz_instance rounded_to_floats(gz_instance figure) {
  const graze_mesh *baked = figure_joined(&figure, 1).tree->mesh;
  graze_vec3 *vertices = gz_alloc(baked->vertex_count, sizeof *vertices);
  for (uint32_t i = 0; i < baked->vertex_count; i++) {
    volatile float x = baked->vertices[i].x, y = baked->vertices[i].y, z = baked->vertices[i].z;
    vertices[i] = gz_vec(x, y, z);
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(vertices, baked->vertex_count, baked->indices, baked->triangle_count,
                              &mesh));
  gz_free(vertices);
  return figure_of(mesh);
}

TEST(flush_boxes_touch_at_depth_zero) {
  gz_instance a = figure_box(gz_vec(0, 0, 0), gz_vec(2, 3, 1));
  assert_near(depth_of(a, figure_box(gz_vec(0, 0, 1), gz_vec(2, 3, 2))), 0, 0);
  assert_near(depth_of(a, figure_box(gz_vec(2, 3, 0), gz_vec(4, 5, 1))), 0, 0);
  assert_near(depth_of(a, figure_box(gz_vec(2, 3, 1), gz_vec(4, 5, 2))), 0, 0);
  assert_near(depth_of(a, figure_box(gz_vec(3, 0, 0), gz_vec(4, 5, 2))), 0, 0);
}

TEST(aligned_overlaps_have_depth_with_no_vertex_inside) {
  gz_instance a = figure_box(gz_vec(0, 0, 0), gz_vec(4, 0.25, 3));
  assert_near(depth_of(a, figure_box(gz_vec(3.875, 0, 0), gz_vec(8, 0.25, 3))), 0.125, 0);
  assert_near(depth_of(a, a), 0.125, 1e-15);
  assert_near(depth_of(a, figure_shifted(a, gz_vec(1e-9, 1e-9, 1e-9))), 0.125, 1e-15);
  assert_true(deeper_than(a, a, 0));
  assert_false(exceeds(a, a, 0.125));
}

/// The point of the common box that is nearest to the solid's middle is the deepest.
static double depth_in_box(graze_bounds solid, graze_bounds other) {
  graze_vec3 p = gz_vec_min(gz_vec_max(gz_bounds_center(solid), other.min), other.max);
  graze_vec3 room = gz_vec_min(gz_sub(p, solid.min), gz_sub(solid.max, p));
  return fmax(fmin(room.x, fmin(room.y, room.z)), 0);
}

TEST(parallel_boxes_match_the_closed_form_in_any_frame_and_at_any_scale) {
  rng random = rng_seeded();
  const double scales[] = {1, 1000, 0x1p-400, 1e20};
  for (int round = 0; round < share_of(80); round++) {
    double scale = scales[round % 4];
    graze_pose frame = round % 3 ? random_pose(&random, scale) : graze_pose_identity();
    graze_bounds boxes[2];
    gz_instance figures[2];
    for (int i = 0; i < 2; i++) {
      graze_vec3 low = rng_point(&random, 1), size = gz_add(rng_point(&random, 1), gz_vec(2, 2, 2));
      if (round % 5 < 2) {
        low = gz_vec(rint(low.x), rint(low.y), rint(low.z));
        size = gz_vec(rint(size.x), rint(size.y), rint(size.z));
      }
      boxes[i] = (graze_bounds){gz_scale(low, scale), gz_scale(gz_add(low, size), scale)};
      figures[i] = figure_moved(figure_fine_box(boxes[i].min, boxes[i].max, 1 + round % 2), frame);
    }
    double expected = fmax(depth_in_box(boxes[0], boxes[1]), depth_in_box(boxes[1], boxes[0]));
    assert_near(depth_of(figures[0], figures[1]), expected, 1e-10 * scale);
  }
}

static double brute_depth_at(const gz_instance *figure, graze_vec3 point) {
  bool within;
  assert_ok(gz_contains(&test_context, figure, point, &within));
  double least = INFINITY;
  for (uint32_t t = 0; t < triangles_in(figure) && within; t++) {
    gz_triangle triangle = gz_world_triangle(figure, t);
    least = fmin(least, gz_nearest_point_triangle(point, &triangle).distance);
  }
  return within ? least : -1;
}

/// The deepest of the points of a lattice, and of a lattice on each triangle.
static double sampled_depth(const gz_instance *solid, const gz_instance *other, int steps) {
  double deepest = 0;
  for (int i = 0; solid->solid && other->solid && i < steps * steps * steps; i++) {
    graze_vec3 p = gz_vec(i % steps, i / steps % steps, (int)(i / steps / steps));
    p = gz_sub(gz_scale(p, 2.0 / steps), gz_vec(1, 1, 1));
    double depth = brute_depth_at(solid, p);
    deepest = depth > deepest && brute_depth_at(other, p) >= 0 ? depth : deepest;
  }
  for (uint32_t t = 0; solid->solid && t < triangles_in(other); t++) {
    gz_triangle face = gz_world_triangle(other, t);
    int cuts = 1 + (int)(gz_face_of(&face).length * steps);
    for (int i = 0; i < (cuts + 1) * (cuts + 1); i++) {
      graze_vec3 p = gz_lerp(face.corners[0], face.corners[1], (double)(i % (cuts + 1)) / cuts);
      int row = i / (cuts + 1);
      deepest = fmax(deepest, brute_depth_at(solid, gz_lerp(p, face.corners[2], 1.0 * row / cuts)));
    }
  }
  return deepest;
}

TEST(random_pairs_match_dense_sampling) {
  rng random = rng_seeded();
  int met = 0;
  for (int round = 0; round < share_of(40); round++) {
    gz_instance a = figure_moved(figure_random(&random, 1), random_pose(&random, 0.2));
    gz_instance b = figure_moved(figure_random(&random, 1), random_pose(&random, 0.3));
    if (a.solid || b.solid) {
      double depth = depth_of(a, b), other_way;
      // The coarse lattice can fall 0.07 short of a peak, and the fine one 0.025.
      double sampled = 0;
      for (int steps = 24; steps == 24 || (steps == 72 && depth > sampled + 0.04); steps *= 3) {
        sampled = fmax(sampled_depth(&a, &b, steps), sampled_depth(&b, &a, steps));
      }
      assert_near(depth, sampled + 0.02, 0.02 + 1e-10);
      assert_ok(gz_depth(&test_context, &b, &a, &other_way));
      assert_near(other_way, depth, 0);
      met += depth > 0;
    }
  }
  assert_came_up(met >= 15 && met <= 40);
}

TEST(a_swallowed_ball_is_as_deep_as_the_middle_of_the_other) {
  gz_instance block = figure_box(gz_vec(0, 0, 0), gz_vec(10, 10, 10));
  assert_near(depth_of(block, figure_ball(gz_vec(5.2, 4.7, 5.1), 1, 16)), 5, 1e-12);
  gz_instance hollow = figure_joined(
      (gz_instance[]){block, figure_inside_out(figure_box(gz_vec(2, 2, 2), gz_vec(8, 8, 8)))}, 2);
  assert_near(depth_of(hollow, figure_ball(gz_vec(5, 5, 5), 1, 16)), 0, 0);
  // In the corner, as far from the three outer faces as from the cavity's corner.
  gz_instance corner = figure_box(gz_vec(0.5, 0.5, 0.5), gz_vec(1.5, 1.5, 1.5));
  assert_near(depth_of(hollow, corner), 3 - sqrt(3), 1e-10);
}

TEST(a_part_on_a_floor_is_quiet_and_cheap_until_it_sinks) {
  rng random = rng_seeded();
  graze_pose frame = random_pose(&random, 1);
  gz_instance floor = figure_moved(figure_box(gz_vec(-3, -3, -1), gz_vec(3, 3, 0)), frame);
  gz_instance part = figure_fine_box(gz_vec(0, 0, 0), gz_vec(1, 1, 1), 30);
  assert_false(deeper_than(floor, figure_moved(part, frame), 0));
  assert_int_equal(tests_since_last_asked(), 0);
  assert_false(
      deeper_than(rounded_to_floats(floor), rounded_to_floats(figure_moved(part, frame)), 0));
  assert_in_range(tests_since_last_asked(), 0, 2000);
  gz_instance sunk = figure_moved(figure_shifted(part, gz_vec(0, 0, -1e-5)), frame);
  assert_true(deeper_than(floor, sunk, 0));
  assert_false(deeper_than(floor, sunk, 1e-5));
  assert_near(depth_of(floor, sunk), 1e-5, 1e-14);

  gz_instance vast = figure_box(gz_vec(-1e6, -1e6, -1), gz_vec(1e6, 1e6, 0));
  assert_near(depth_of(vast, figure_shifted(part, gz_vec(9e5, 9e5, -0.0625))), 0.0625, 0);
  assert_true(deeper_than(vast, figure_shifted(part, gz_vec(9e5, 9e5, -1e-4)), 0));
}

TEST(a_shaft_in_its_bore_is_quiet_until_it_fouls) {
  rng random = rng_seeded();
  graze_pose frame = random_pose(&random, 50);
  gz_instance bore = figure_moved(bushing(10, 20, 30), frame), pin = shaft(10, 80);
  assert_near(depth_of(bore, figure_moved(pin, frame)), 0, 0);
  tests_since_last_asked();
  assert_false(
      deeper_than(rounded_to_floats(bore), rounded_to_floats(figure_moved(pin, frame)), 0));
  assert_in_range(tests_since_last_asked(), 1, 100000);
  // Turned by half a side, its corners dig into the flats.
  gz_instance turned =
      figure_moved(pin, (graze_pose){{0, 0, 7}, graze_quat_euler(0, 0, 180.0 / 64)});
  assert_near(depth_of(bore, figure_moved(turned, frame)), 10 * (1 - cos(M_PI / 64)), 1e-10);
  gz_instance pushed = figure_moved(figure_shifted(pin, gz_vec(1e-3, 0, 0)), frame);
  assert_near(depth_of(bore, pushed), 1e-3, 1e-10);
}

TEST(the_lesser_side_of_two_surfaces_pokes_through) {
  for (uint32_t segments = 1; segments <= 40; segments += 13) {
    gz_instance level = figure_sheet(gz_vec(0, 0, 0), 4, segments);
    gz_instance narrow = figure_sheet(gz_vec(0, 0, 0), 1, segments);
    graze_pose upright = {{0.1, 0.05, 0.25}, graze_quat_euler(90, 0, 0)};
    assert_near(depth_of(level, figure_moved(narrow, upright)), 0.25, 1e-15);
    assert_near(depth_of(narrow, figure_moved(narrow, upright)), 0.25, 1e-15);
    upright.position.z = 0.5;
    assert_near(depth_of(level, figure_moved(narrow, upright)), 0, 0);
    assert_near(depth_of(level, narrow), 0, 0);
    // A ring of its vertices lies in the sheet, so no two triangles cross.
    gz_instance pin = figure_fine_box(gz_vec(0, 0, -0.25), gz_vec(0.3, 0.3, 0.75), 4);
    assert_near(depth_of(level, figure_hollow(pin)), 0.25, 1e-15);
  }
  gz_instance room = figure_hollow(figure_fine_box(gz_vec(-5, -5, -5), gz_vec(5, 5, 5), 9));
  assert_near(depth_of(room, figure_hollow(figure_ball(gz_vec(0, 0, 4.3), 1, 32))), 0.3, 1e-14);
  gz_instance bowl = figure_hollow(figure_ball(gz_vec(0, 0, 0), 5, 64));
  gz_instance spike = figure_triangle(gz_vec(0, 0, 5.2), gz_vec(0, 1, 2), gz_vec(1, 0, 2));
  assert_near(depth_of(bowl, spike), 0.2, 1e-14);
  gz_instance sheet = figure_sheet(gz_vec(0, 0, 0), 9, 3);
  assert_near(depth_of(sheet, figure_box(gz_vec(0, 0, -0.1), gz_vec(1, 1, 1))), 0.1, 1e-15);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(flush_boxes_touch_at_depth_zero),
      FIGURE_TEST(aligned_overlaps_have_depth_with_no_vertex_inside),
      FIGURE_TEST(parallel_boxes_match_the_closed_form_in_any_frame_and_at_any_scale),
      FIGURE_TEST(random_pairs_match_dense_sampling),
      FIGURE_TEST(a_swallowed_ball_is_as_deep_as_the_middle_of_the_other),
      FIGURE_TEST(a_part_on_a_floor_is_quiet_and_cheap_until_it_sinks),
      FIGURE_TEST(a_shaft_in_its_bore_is_quiet_until_it_fouls),
      FIGURE_TEST(the_lesser_side_of_two_surfaces_pokes_through),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
