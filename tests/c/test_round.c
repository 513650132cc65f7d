// True round shapes at one moment, against closed forms and against fine polyhedra.
#include "contact/snapshot.h"
#include "geometry/nearest.h"
#include "query/depth/depth.h"
#include "query/inside.h"
#include "query/ray.h"
#include "query/round/round.h"
#include "query/touch.h"
#include "support/rounds.h"

/// Of the least radius that a specimen has.
static const double PROMISE = 1e-5 * 0.1;

static gz_gap gap_of(gz_instance a, gz_instance b) {
  gz_gap gap;
  assert_ok(gz_distance(&test_context, &a, &b, INFINITY, &(gz_hint){0}, &gap));
  return gap;
}

static double depth_of(gz_instance a, gz_instance b) {
  double depth;
  assert_ok(gz_depth(&test_context, &a, &b, &depth));
  return depth;
}

static bool deeper_than(gz_instance a, gz_instance b, double allowed) {
  bool deeper;
  assert_ok(gz_deeper_than(&test_context, &a, &b, allowed, &deeper));
  return deeper;
}

/// Both details must agree.
static gz_touch touch_of(gz_instance a, gz_instance b) {
  gz_touch any, all;
  assert_ok(gz_find_touch(&test_context, 1, &a, &b, GRAZE_DETAIL_ANY, &(gz_warm_start){0}, &any));
  assert_ok(gz_find_touch(&test_context, 1, &a, &b, GRAZE_DETAIL_ALL, &(gz_warm_start){0}, &all));
  assert_true((any.count > 0) == (all.count > 0) && any.inside == all.inside);
  return all;
}

static bool touches(gz_instance a, gz_instance b) {
  gz_touch touch = touch_of(a, b);
  return gz_touches(&touch);
}

static void contact_of(gz_instance a, gz_instance b, graze_vec3 *point, graze_vec3 *normal) {
  gz_snapshot_def def = {.ids = (graze_body_id[2]){{0}},
                         .instances = (gz_instance[]){a, b},
                         .touch = touch_of(a, b),
                         .detail = GRAZE_DETAIL_ALL,
                         .fraction = 1};
  graze_contact *contact;
  assert_ok(gz_take_snapshot(&(gz_contact_pool){0}, &test_context, &def, &contact));
  assert_ok(graze_contact_point(contact, point, normal));
  graze_contact_release(contact);
}

static gz_instance at(gz_instance figure, graze_pose pose) {
  figure.transform = gz_transform_of(pose);
  return figure;
}

/// Either sign, and any size from a hair up.
static double random_gap(rng *random, double largest) {
  return random_magnitude(random, -5.5, log10(largest)) * (rng_int(random, 0, 1) ? 1 : -1);
}

static void check_gap(gz_instance a, gz_instance b, double gap) {
  assert_true(touches(a, b) == (gap <= 0));
  double distance = gap_of(a, b).distance;
  assert_near(distance, fmax(gap, 0), 1e-5 * gz_least_radius(&a, &b));
  assert_true(distance <= fmax(gap, 0) + 1e-12);
}

static void check_depth(gz_instance a, gz_instance b, double depth) {
  assert_near(depth_of(a, b), depth, 10 * PROMISE);
  assert_true(depth_of(a, b) == depth_of(b, a));
  assert_false(deeper_than(a, b, depth + 1e-9));
  assert_true(depth < 2e-5 || deeper_than(a, b, depth - 1e-5));
}

TEST(any_shape_against_a_slab) {
  rng random = rng_seeded();
  for (int shape = 0; shape < 60; shape++) {
    specimen s = specimen_random(&random, shape % 2);
    gz_instance figure = specimen_figure(&s, 0);
    double side = shape % 3 ? 8 : 5000;
    gz_instance slab =
        figure_fine_box(gz_vec(-side, -side, 0), gz_vec(side, side, side), 1 + shape % 4);
    for (int trial = 0; trial < share_of(20); trial++) {
      s.pose = random_pose(&random, 1);
      graze_pose pose = {.rotation = trial < 4 ? s.pose.rotation : rng_rotation(&random)};
      pose.rotation =
          trial < 2 ? gz_quat_multiply(pose.rotation, (graze_quat){M_SQRT1_2, 0, 0, M_SQRT1_2})
                    : pose.rotation;
      graze_vec3 up = graze_pose_apply(pose, gz_vec(0, 0, 1));
      double gap = trial % 5 == 0 ? 0 : random_gap(&random, 0.01);
      pose.position = gz_scale(up, specimen_top(&s, up) + gap);
      gz_instance a = at(shape % 5 ? figure : figure_hollow(figure), s.pose),
                  b = figure_moved(slab, pose);
      check_gap(a, b, gap);
      check_depth(a, b, fmax(-gap, 0));
      assert_true(gap < 0 || !deeper_than(a, b, 0));
      if (gap <= 0) {
        graze_vec3 point, normal;
        contact_of(a, b, &point, &normal);
        assert_vec_near(normal, up, 1e-3);
        assert_near(specimen_height(&s, point), 0, 4e-5);
        assert_near(gz_dot(gz_sub(point, pose.position), up), 0, PROMISE);
      }
    }
  }
}

static graze_vec3 normal_of(const specimen *s, graze_vec3 point) {
  graze_vec3 slope;
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 step = gz_scale(gz_vec(axis == 0, axis == 1, axis == 2), 1e-6);
    *gz_part(&slope, axis) =
        specimen_height(s, gz_add(point, step)) - specimen_height(s, gz_sub(point, step));
  }
  return gz_normalize(slope);
}

TEST(a_ball_against_any_even_shape_from_both_sides) {
  rng random = rng_seeded();
  for (int shape = 0; shape < 60; shape++) {
    specimen s = specimen_random(&random, true);
    s.pose = random_pose(&random, 3);
    gz_instance solid = specimen_figure(&s, 0);
    for (int trial = 0; trial < share_of(10); trial++) {
      graze_vec3 center = gz_add(s.pose.position, rng_point(&random, trial % 2 ? 1.5 : 0.5));
      double height = specimen_height(&s, center), gap = random_gap(&random, 0.02);
      if (fabs(height) < 0.12) {
        continue;
      }
      specimen b = specimen_of(SPHERE, fabs(height) - gap, 0);
      b.pose = (graze_pose){center, rng_rotation(&random)};
      gz_instance ball = specimen_figure(&b, 0), other = height < 0 ? figure_hollow(solid) : solid;
      check_gap(ball, other, gap);
      check_depth(ball, other, fmax(-gap, 0));
      if (gap < 0) {
        graze_vec3 point, normal;
        contact_of(other, ball, &point, &normal);
        assert_vec_near(normal, gz_scale(normal_of(&s, center), height < 0 ? -1 : 1), 2e-3);
        assert_near(specimen_height(&s, point), 0, 1e-5);
        assert_near(specimen_height(&b, point), 0, 1e-5);
      }
      assert_true(height > 0 || touch_of(ball, solid).inside == (gap > 0));
    }
  }
}

TEST(rollers_side_by_side_and_crossed) {
  rng random = rng_seeded();
  for (int trial = 0; trial < share_of(150); trial++) {
    specimen a = specimen_of(trial % 3 ? CYLINDER : CAPSULE, rng_real(&random, 0.1, 1), 6);
    specimen b = specimen_of(CYLINDER, rng_real(&random, 0.1, 1), 5);
    double gap = trial % 7 ? random_gap(&random, 0.05) : 0;
    double half = trial % 2 ? 0 : rng_real(&random, 0, 3), spin = rng_real(&random, 0, 3);
    graze_pose offset = {{a.radius + b.radius + gap, 0, rng_real(&random, -1, 1)},
                         gz_quat_multiply((graze_quat){sin(half), 0, 0, cos(half)},
                                          (graze_quat){0, 0, sin(spin), cos(spin)})};
    a.pose = random_pose(&random, 5);
    b.pose = graze_pose_compose(a.pose, offset);
    gz_instance first = specimen_figure(&a, 0), second = specimen_figure(&b, 0);
    check_gap(first, second, gap);
    check_depth(first, second, fmax(-gap, 0));
    if (gap <= 0) {
      graze_vec3 point, normal;
      contact_of(first, second, &point, &normal);
      assert_vec_near(normal, gz_transform_axis(&first.transform, 0), 1e-3);
      assert_near(specimen_height(&a, point), 0, 1e-5);
      assert_near(specimen_height(&b, point), 0, 1e-5);
    }
  }
}

TEST(shapes_that_conform_all_the_way_round) {
  rng random = rng_seeded();
  for (int trial = 0; trial < share_of(12); trial++) {
    double gap = random_gap(&random, 0.01);
    graze_pose pose = random_pose(&random, 2);
    specimen shaft = specimen_of(CYLINDER, 1 - gap, 2), ring = specimen_of(TORUS, 0.25, 1.25);
    specimen drum = specimen_of(CYLINDER, 1, 3), shell = specimen_of(SPHERE, 1, 0);
    specimen ball = specimen_of(SPHERE, 1 - gap, 0);
    gz_instance inner = at(specimen_figure(trial % 2 ? &shaft : &ball, 0), pose);
    check_gap(inner, at(specimen_figure(&ring, 0), pose), gap);
    check_gap(inner, figure_hollow(at(specimen_figure(&drum, 0), pose)), gap);
    check_gap(at(specimen_figure(&ball, 0), pose),
              figure_hollow(at(specimen_figure(&shell, 0), pose)), gap);
    assert_near(depth_of(inner, at(specimen_figure(&ring, 0), pose)), fmax(-gap, 0), 10 * PROMISE);
  }
}

enum {
  FINE = 96
};

typedef struct twins {
  specimen s;
  gz_instance round, fine;
  double sag;
} twins;

static twins twins_of(rng *random, int number) {
  twins t = {.s = specimen_random(random, number % 2)};
  if (number % 5 == 4) {
    t.round = t.fine = figure_random(random, 2);
    t.s.kind = ROUND_KINDS;
    return t;
  }
  t.round = specimen_figure(&t.s, 0);
  t.fine = specimen_figure(&t.s, FINE);
  t.sag = specimen_sag(&t.s, FINE) + PROMISE;
  return t;
}

static void place_twins(twins *t, graze_pose pose, bool solid) {
  t->s.pose = pose;
  t->round.transform = t->fine.transform = gz_transform_of(pose);
  if (t->s.kind != ROUND_KINDS) {
    t->round.solid = t->fine.solid = solid;
  }
}

static void check_on(const twins *t, graze_vec3 point, uint32_t triangle) {
  gz_triangle drawn = gz_world_triangle(&t->round, triangle);
  assert_true(gz_nearest_point_triangle(point, &drawn).distance <= t->round.tree->mesh->sag + 1e-5);
  if (t->s.kind != ROUND_KINDS) {
    assert_near(specimen_height(&t->s, point), 0, 2e-5);
  }
}

TEST(any_two_agree_with_fine_polyhedra) {
  rng random = rng_seeded();
  twins all[20];
  for (int i = 0; i < 20; i++) {
    all[i] = twins_of(&random, i);
  }
  int apart = 0, crossing = 0, inside = 0;
  for (int trial = 0; trial < share_of(600); trial++) {
    twins a = all[rng_int(&random, 0, 19)], b = all[rng_int(&random, 0, 19)];
    place_twins(&a, random_pose(&random, trial % 3 ? 1.2 : 0.2), rng_int(&random, 0, 3));
    place_twins(&b, random_pose(&random, 0.1), rng_int(&random, 0, 3));
    gz_gap gap, fine;
    assert_ok(
        gz_surface_distance(&test_context, &a.round, &b.round, INFINITY, &(gz_hint){0}, &gap));
    assert_ok(gz_surface_distance(&test_context, &a.fine, &b.fine, INFINITY, &(gz_hint){0}, &fine));
    double sag = a.sag + b.sag;
    assert_near(gap.distance, fine.distance, sag);
    assert_near(gz_length(gz_sub(gap.point_a, gap.point_b)), gap.distance, 4 * PROMISE);
    check_on(&a, gap.point_a, gap.triangles.a);
    check_on(&b, gap.point_b, gap.triangles.b);
    gz_touch touch = touch_of(a.round, b.round);
    assert_true((touch.count > 0) == (gap.distance == 0));
    assert_true(gap.distance <= sag || touch.inside == touch_of(a.fine, b.fine).inside);
    apart += !gz_touches(&touch);
    crossing += touch.count > 0;
    inside += touch.inside;
    if (gz_touches(&touch) && (a.round.solid || b.round.solid) && trial % 8 == 0) {
      // The polyhedra's search may settle for a peak that is 2% low.
      double depth = depth_of(a.round, b.round);
      double expected = depth_of(a.fine, b.fine);
      assert_true(depth >= expected - sag && depth <= 1.02 * expected + sag);
    }
  }
  assert_came_up(apart > 50 && crossing > 50 && inside > 0);
}

TEST(rays_and_points_agree_with_closed_forms) {
  rng random = rng_seeded();
  for (int shape = 0; shape < 60; shape++) {
    specimen s = specimen_random(&random, shape % 2);
    s.pose = random_pose(&random, 2);
    gz_instance figure = specimen_figure(&s, 0);
    for (int trial = 0; trial < share_of(40); trial++) {
      graze_vec3 origin = gz_add(s.pose.position, rng_point(&random, trial % 2 ? 3 : 0.5));
      graze_vec3 unit =
          gz_normalize(gz_sub(gz_add(s.pose.position, rng_point(&random, 0.8)), origin));
      bool within = specimen_height(&s, origin) < 0, contains;
      assert_ok(gz_contains(&test_context, &figure, origin, &contains));
      assert_true(contains == within);
      graze_tree_hit hit = gz_raycast(&figure, origin, gz_scale(unit, 3), INFINITY);
      for (int step = 0, steps = (int)ceil(100 * fmin(hit.distance, 9)); step < steps; step++) {
        double t = step / 100.0;
        assert_true((specimen_height(&s, gz_add(origin, gz_scale(unit, t))) < 0) == within);
      }
      if (hit.distance < INFINITY) {
        assert_near(specimen_height(&s, hit.point), 0, 1e-12);
        assert_vec_near(hit.normal, gz_scale(normal_of(&s, hit.point), within ? -1 : 1), 1e-4);
        check_on(&(twins){s, figure, .sag = 0}, hit.point, hit.triangle);
        gz_instance hollow = figure_hollow(figure);
        assert_ok(gz_contains(&test_context, &hollow, hit.point, &contains));
        assert_true(contains);
        assert_true(gz_raycast(&figure, origin, unit, hit.distance * 0.999).distance == INFINITY);
      }
    }
  }
}

TEST(a_ray_that_grazes_hits) {
  specimen rod = specimen_of(CYLINDER, 1, 2), ring = specimen_of(TORUS, 0.5, 2);
  gz_instance cylinder = specimen_figure(&rod, 0), torus = specimen_figure(&ring, 0);
  assert_near(gz_raycast(&cylinder, gz_vec(0.6, 0.8, 5), gz_vec(0, 0, -1), 9).distance, 4, 1e-12);
  assert_near(gz_raycast(&cylinder, gz_vec(5, 0, 1), gz_vec(-1, 0, 0), 9).distance, 4, 1e-12);
  assert_near(gz_raycast(&torus, gz_vec(5, 0, 0.5), gz_vec(-1, 0, 0), 9).distance, 3, 1e-6);
  assert_true(gz_raycast(&torus, gz_vec(5, 0, 0.5 + 1e-9), gz_vec(-1, 0, 0), 9).distance ==
              INFINITY);
  assert_true(gz_raycast(&torus, gz_vec(0, 0, 5), gz_vec(0, 0, -1), 9).distance == INFINITY);
}

TEST(bounds_hold_the_true_shape_tightly) {
  rng random = rng_seeded();
  for (int shape = 0; shape < 100; shape++) {
    specimen s = specimen_random(&random, shape % 2);
    graze_bounds bounds = graze_mesh_bounds(specimen_figure(&s, 0).tree->mesh);
    for (int axis = 0; axis < 3; axis++) {
      graze_vec3 along = gz_vec(axis == 0, axis == 1, axis == 2);
      assert_near(gz_component(bounds.max, axis), specimen_top(&s, along), 1e-14);
      assert_near(gz_component(bounds.min, axis), -specimen_top(&s, gz_scale(along, -1)), 1e-14);
    }
  }
}

/// Round parts and boxes by turns, and each as a body of its own.
static gz_instance random_union(rng *random, int count, gz_instance *each) {
  graze_shape shapes[32];
  for (int i = 0; i < count; i++) {
    specimen s = specimen_random(random, true);
    each[i] = i % 3 == 1 ? figure_box(gz_vec(-0.5, -0.3, -0.4), gz_vec(0.5, 0.3, 0.4))
                         : specimen_figure(&s, 0);
    shapes[i] = (graze_shape){each[i].tree->mesh, {1, 1, 1}, random_pose(random, 0.2 * count)};
    each[i].transform = gz_transform_of(shapes[i].pose);
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_unite(shapes, (size_t)count, &mesh));
  return figure_of(mesh);
}

TEST(a_union_is_as_near_as_its_nearest_part) {
  rng random = rng_seeded();
  for (int trial = 0; trial < share_of(12); trial++) {
    int counts[2] = {trial % 2 ? 20 : 3, trial % 3 ? 4 : 16};
    gz_instance each[2][32], a = random_union(&random, counts[0], each[0]);
    gz_instance b = random_union(&random, counts[1], each[1]);
    for (int move = 0; move < 5; move++) {
      graze_pose pose = random_pose(&random, 7);
      double least = INFINITY;
      for (int i = 0; i < counts[0] * counts[1]; i++) {
        gz_instance other = figure_moved(each[1][i % counts[1]], pose);
        least = fmin(least, gap_of(each[0][i / counts[1]], other).distance);
      }
      gz_instance moved = at(b, pose);
      gz_gap gap = gap_of(a, moved);
      assert_near(gap.distance, least, PROMISE);
      assert_true(touches(a, moved) == (least == 0));
      gz_triangle drawn = gz_world_triangle(&moved, gap.triangles.b);
      assert_true(least == 0 || gz_nearest_point_triangle(gap.point_b, &drawn).distance <=
                                    b.tree->mesh->sag + 1e-9);
    }
  }
}

TEST(depths_that_neither_surface_alone_shows) {
  specimen pin = specimen_of(CYLINDER, 0.2, 6), ball = specimen_of(SPHERE, 0.5, 0);
  specimen ring = specimen_of(TORUS, 0.3, 1), cone = specimen_of(CONE, 3, 4);
  gz_instance block = figure_box(gz_vec(-2, -2, -1), gz_vec(2, 2, 1));
  assert_near(depth_of(specimen_figure(&pin, 0), block), 1, 1e-5);
  assert_near(depth_of(specimen_figure(&ring, 0), specimen_figure(&ring, 0)), 0.3, 1e-6);
  assert_near(depth_of(specimen_figure(&cone, 0), specimen_figure(&cone, 0)), 1.5, 1e-6);
  ball.pose = (graze_pose){{0.3, 0.2, 0.8}, {0.36, 0.48, 0, 0.8}};
  assert_near(depth_of(specimen_figure(&ball, 0), block), 0.7, 1e-5);
  gz_instance shell = figure_hollow(specimen_figure(&ball, 0));
  assert_near(depth_of(shell, block), 0.7, 1e-5);
  assert_near(depth_of(shell, figure_sheet(gz_vec(0, 0, 0.31), 4, 3)), 0.01, 1e-5);
  assert_false(deeper_than(shell, figure_sheet(gz_vec(0, 0, 0.3), 4, 3), 0));
}

TEST(any_size_and_far_from_the_origin) {
  static const double sizes[] = {1e-25, 1e-6, 1e6, 1e25};
  for (size_t i = 0; i < 2 * GZ_COUNT_OF(sizes); i++) {
    double size = sizes[i / 2];
    specimen a = specimen_of(CYLINDER, size, 3 * size), b = specimen_of(TORUS, size / 2, 2 * size);
    a.pose.position = gz_vec(0, i % 2 ? 1e4 * size : 0, 0);
    b.pose = (graze_pose){gz_add(a.pose.position, gz_vec(3.501 * size, 0, 0)), {0.6, 0, 0, 0.8}};
    assert_near(gap_of(specimen_figure(&a, 0), specimen_figure(&b, 0)).distance / size, 0.001,
                1e-6);
    b.pose.position.x = 3.499 * size;
    assert_near(depth_of(specimen_figure(&a, 0), specimen_figure(&b, 0)) / size, 0.001, 1e-5);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(any_shape_against_a_slab),
      FIGURE_TEST(a_ball_against_any_even_shape_from_both_sides),
      FIGURE_TEST(rollers_side_by_side_and_crossed),
      FIGURE_TEST(shapes_that_conform_all_the_way_round),
      FIGURE_TEST(any_two_agree_with_fine_polyhedra),
      FIGURE_TEST(rays_and_points_agree_with_closed_forms),
      FIGURE_TEST(a_ray_that_grazes_hits),
      FIGURE_TEST(bounds_hold_the_true_shape_tightly),
      FIGURE_TEST(a_union_is_as_near_as_its_nearest_part),
      FIGURE_TEST(depths_that_neither_surface_alone_shows),
      FIGURE_TEST(any_size_and_far_from_the_origin),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
