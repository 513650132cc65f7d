// Sweeps of rigid bodies, against closed forms and dense sampling.
// label: threads
#include "geometry/nearest.h"
#include "query/ccd/sweep.h"
#include "query/overlap/collide.h"
#include "support/check.h"

enum {
  MAX_LINKS = 3,
  SAMPLES = 160
};

/// A body, and the links that it hangs from. Each step lasts one second.
typedef struct rig {
  gz_instance instance;
  gz_link links[MAX_LINKS];
  graze_motion *motions[MAX_LINKS];
  int count;
} rig;

static graze_pose at(double x, double y, double z) {
  return (graze_pose){{x, y, z}, {0, 0, 0, 1}};
}

/// Hangs a link below the others, and takes over its motion. With none, it goes straight to `to`.
static void hang(rig *body, graze_pose from, graze_motion *motion, const graze_pose *to) {
  const gz_link *parent = body->instance.link;
  gz_link *link = &body->links[body->count];
  *link =
      (gz_link){from, parent, to ? *to : from, motion, from, 0, 1, parent ? parent->depth + 1 : 0};
  if (motion) {
    assert_ok(graze_motion_evaluate(motion, from, 0, &link->from));
    assert_ok(graze_motion_evaluate(motion, from, 1, &link->to));
  }
  body->motions[body->count++] = motion;
  body->instance.link = link;
}

/// Takes over the mesh.
static void shape(rig *body, graze_mesh *mesh) {
  graze_pose pose;
  assert_ok(gz_path_pose(body->instance.link, 1, &pose));
  body->instance.transform = gz_transform_of(pose);
  assert_ok(graze_tree_create(mesh, &body->instance.tree));
  graze_mesh_release(mesh);
}

static void make(rig *body, graze_mesh *mesh, graze_pose pose, graze_motion *motion) {
  *body = (rig){0};
  hang(body, pose, motion, NULL);
  shape(body, mesh);
  body->instance.link = motion ? body->instance.link : NULL;
}

static void release(rig *body) {
  graze_tree_release(body->instance.tree);
  for (int i = 0; i < body->count; i++) {
    graze_motion_release(body->motions[i]);
  }
}

static graze_mesh *box(double x, double y, double z) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_box(gz_vec(x, y, z), 0, &mesh));
  return mesh;
}

static graze_mesh *ball(double radius, uint32_t segments) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_sphere(radius, segments, 0, &mesh));
  return mesh;
}

static graze_mesh *rod(double radius, double height) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_cylinder(radius, height, 32, 0, &mesh));
  return mesh;
}

static graze_motion *moving(double x, double y, double z) {
  graze_motion *motion;
  assert_ok(graze_motion_linear(gz_vec(x, y, z), gz_vec(0, 0, 0), &motion));
  return motion;
}

static graze_motion *spinning(double speed, const graze_vec3 *pivot) {
  graze_motion *motion;
  assert_ok(graze_motion_spin(gz_vec(0, 0, 1), speed, pivot, &motion));
  return motion;
}

/// Frees both, and gives the fraction of their first touch or -1. It takes at most `work` tests.
static double impact_of(rig *a, rig *b, uint64_t work) {
  gz_context context = {0};
  gz_impact impact, reversed;
  assert_ok(gz_sweep_impact(&context, &a->instance, &b->instance, 0, 1, &impact));
  assert_in_range(context.box_tests + context.triangle_tests, 0, work);
  assert_ok(gz_sweep_impact(&context, &b->instance, &a->instance, 0, 1, &reversed));
  assert_int_equal(impact.found, reversed.found);
  gz_context_free(&context);
  release(a);
  release(b);
  return impact.found ? impact.fraction : -1;
}

TEST(a_spinning_blade_meets_a_post_at_half_the_step) {
  graze_vec3 corners[] = {{0, 0, -1}, {4, 0, -1}, {4, 0, 1}, {0, 0, 1}};
  graze_mesh *blade;
  assert_ok(graze_mesh_create(corners, 4, (uint32_t[]){0, 1, 2, 0, 2, 3}, 2, &blade));
  rig a, b;
  make(&a, blade, at(0, 0, 0), spinning(90, NULL));
  make(&b, box(0.25, 0.25, 1), at(2.125, 2.375, 0), NULL);
  assert_near(impact_of(&a, &b, 1000), 0.5, 1e-9);
}

TEST(a_bullet_meets_a_plate_at_any_speed_and_scale) {
  const double speeds[] = {4, 1e3, 1e9}, scales[] = {1, 0x1p-400, 0x1p40};
  for (int i = 0; i < 9; i++) {
    double speed = speeds[i % 3], scale = scales[i / 3];
    for (int misses = 0; misses < 2; misses++) {
      rig a, b;
      make(&a, box(scale / 64, scale, scale), at(0, 0, 0), NULL);
      make(&b, ball(scale / 8, 16), at(-0.75 * speed * scale, 0, (misses ? 0.626 : 0.3) * scale),
           moving(speed * scale, 0, 0));
      double expected = misses ? -1 : 0.75 - (1.0 / 8 + 1.0 / 128) / speed;
      assert_near(impact_of(&a, &b, 5000), expected, 1e-9);
    }
  }
}

TEST(a_fine_mesh_lands_on_a_vast_floor_without_visiting_its_triangles) {
  rig a, b;
  make(&a, box(2e6, 2e6, 1), at(0, 0, -0.5), NULL);
  make(&b, ball(0.5, 128), at(9e5, 1e5, 1.5), moving(0, 0, -4));
  assert_near(impact_of(&a, &b, 6000), 0.25, 1e-6);
}

TEST(a_hairs_gap_is_silent_and_cheap) {
  const double gaps[] = {1e-3, 1e-6, 1e-9};
  for (size_t i = 0; i < GZ_COUNT_OF(gaps); i++) {
    double gap = gaps[i];
    rig a, b;
    make(&a, box(10, 10, 1), at(0, 0, -0.5), NULL);
    make(&b, box(1, 1, 1), at(-3, 0, 0.5 + gap), moving(6, 1, 0));
    assert_near(impact_of(&a, &b, 10), -1, 0);

    make(&a, box(10, 10, 1), at(0, 0, -0.5), NULL);
    make(&b, rod(1, 1), at(1, 0, 0.5 + gap), spinning(1e5, NULL));
    assert_near(impact_of(&a, &b, 10), -1, 0);

    // Inside a room, where no box tells them apart.
    make(&a, box(10, 10, 10), at(0, 0, 5), NULL);
    make(&b, rod(1, 1), at(1, 0, 0.5 + gap), spinning(30, &(graze_vec3){0, 1, 0}));
    assert_near(impact_of(&a, &b, 1000), -1, 0);
  }
}

TEST(a_shaft_spins_in_its_bore_and_fouls_a_tight_one) {
  double sine, cosine;
  graze_sin_cos(180.0 / 32, &sine, &cosine);
  const double speeds[] = {20, 1e4, 1e12};
  for (size_t i = 0; i < GZ_COUNT_OF(speeds); i++) {
    rig a, b;
    make(&a, rod((1 + 1e-9) / cosine, 6), at(0, 0, 0), NULL);
    make(&b, rod(1, 5), at(0, 0, 0), spinning(speeds[i], NULL));
    assert_near(impact_of(&a, &b, 60000), -1, 0);

    // A corner of the shaft reaches a side of the bore 1° before that side's middle.
    double sine_1, cosine_1;
    graze_sin_cos(1, &sine_1, &cosine_1);
    make(&a, rod(cosine_1 / cosine, 6), at(0, 0, 0), NULL);
    make(&b, rod(1, 5), at(0, 0, 0), spinning(speeds[i], NULL));
    assert_near(impact_of(&a, &b, 60000), (180.0 / 32 - 1) / speeds[i], 1e-8);
  }
}

TEST(bodies_that_travel_together_are_silent) {
  rig a, b;
  graze_vec3 pivot = {5, 0, 0};
  make(&a, box(1, 1, 1), at(0, 0, 0), spinning(3, &pivot));
  make(&b, box(1, 1, 1), at(1 + 1e-5, 0, 0), spinning(3, &pivot));
  assert_near(impact_of(&a, &b, 200), -1, 0);

  make(&a, box(1, 1, 1), at(0, 0, 0), moving(1e3, 7, 0));
  make(&b, box(1, 1, 1), at(1 + 1e-9, 0, 0), moving(1e3, 7, 0));
  assert_near(impact_of(&a, &b, 10), -1, 0);

  make(&a, box(1, 1, 1), at(0, 0, 0), spinning(1e5, &pivot));
  b = (rig){.instance.link = a.instance.link};
  hang(&b, at(1 + 1e-15, 0, 0), NULL, NULL);
  shape(&b, box(1, 1, 1));
  assert_near(impact_of(&a, &b, 0), -1, 0);
}

TEST(a_jump_is_not_swept_but_its_landing_is) {
  for (int lands = 0; lands < 2; lands++) {
    graze_keyframe keys[] = {{0, at(-3, 0, 0), true, false},
                             {0.25, at(lands ? 0.5 : 3, 0, 0), true, false},
                             {0.5, at(6, 0, 0), true, false}};
    graze_motion *motion;
    assert_ok(graze_motion_keyframes(keys, 3, GRAZE_EASE_STEP, false, &motion));
    rig a, b;
    make(&a, box(1, 1, 1), at(0, 0, 0), NULL);
    make(&b, box(1, 1, 1), at(-3, 0, 0), motion);
    assert_near(impact_of(&a, &b, 1000), lands ? 0.25 : -1, 1e-9);
  }
}

TEST(a_motion_too_wild_to_follow_is_refused) {
  single_threaded();
  graze_motion *motion;
  assert_ok(graze_motion_oscillate(gz_vec(0.1, 0.1, 0), 1e-12, &motion));
  rig a, b;
  make(&a, box(3, 3, 3), at(0, 0, 0), NULL);
  make(&b, box(1, 1, 1), at(0, 0, 0), motion);
  gz_context context = {0};
  gz_impact impact;
  assert_fails(gz_sweep_impact(&context, &a.instance, &b.instance, 0, 1, &impact),
               GRAZE_ERROR_LIMIT, "raise the world's rate");
  gz_context_free(&context);
  release(&a);
  release(&b);
}

static graze_pose random_pose(rng *random, double reach) {
  graze_vec3 position = rng_point(random, reach);
  return (graze_pose){position, rng_rotation(random)};
}

static graze_motion *random_motion(rng *random, int kind) {
  graze_vec3 u = rng_point(random, 1.5), v = rng_point(random, 1);
  graze_pose goal = random_pose(random, 1);
  graze_motion *motion = NULL;
  if (kind == 0) {
    assert_ok(graze_motion_linear(u, gz_scale(v, 3), &motion));
  } else if (kind == 1) {
    assert_ok(graze_motion_spin(u, rng_real(random, -500, 500), &v, &motion));
  } else if (kind == 2) {
    assert_ok(graze_motion_oscillate(v, rng_real(random, 0.3, 3), &motion));
  } else if (kind == 3) {
    assert_ok(graze_motion_move_to(&u, &goal.rotation, rng_real(random, 0.4, 2),
                                   (graze_ease)rng_int(random, 0, 4), &motion));
  } else if (kind == 4) {
    graze_keyframe keys[] = {{0.1, random_pose(random, 1), true, true},
                             {0.3, goal, true, false},
                             {0.7, random_pose(random, 1), true, true}};
    assert_ok(graze_motion_keyframes(keys, 3, (graze_ease)rng_int(random, 0, 3), true, &motion));
  }
  return motion;
}

/// Small triangles, some without area.
static graze_mesh *random_soup(rng *random) {
  graze_vec3 vertices[36], corner = {0, 0, 0};
  uint32_t indices[36], count = 3 * (uint32_t)rng_int(random, 1, 12);
  for (uint32_t i = 0; i < count; i++) {
    corner = i % 3 ? corner : rng_point(random, 0.5);
    vertices[i] = rng_int(random, 0, 3) ? gz_add(corner, rng_point(random, 0.3)) : corner;
    indices[i] = i;
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(vertices, count, indices, count / 3, &mesh));
  return mesh;
}

static void random_rig(rng *random, const gz_link *parent, rig *body) {
  *body = (rig){.instance.link = parent};
  for (int links = rng_int(random, 1, MAX_LINKS); links > 0; links--) {
    int kind = rng_int(random, 0, 7);
    graze_pose from = random_pose(random, 0.5), to = random_pose(random, 1);
    hang(body, from, random_motion(random, kind), kind == 5 ? &to : NULL);
  }
  shape(body, random_soup(random));
}

static gz_instance placed_at(const rig *body, double fraction) {
  graze_pose pose;
  assert_ok(gz_instance_pose(&body->instance, fraction, &pose));
  return (gz_instance){.tree = body->instance.tree, .transform = gz_transform_of(pose)};
}

/// The distance at a fraction, or `limit` if that is less.
static double distance_at(const rig *a, const rig *b, double fraction, double limit) {
  gz_instance placed_a = placed_at(a, fraction), placed_b = placed_at(b, fraction);
  for (uint32_t i = 0; i < placed_a.tree->mesh->triangle_count; i++) {
    gz_triangle first = gz_world_triangle(&placed_a, i);
    graze_bounds around = gz_bounds_grow(gz_bounds_of_points(first.corners, 3), limit);
    for (uint32_t j = 0; j < placed_b.tree->mesh->triangle_count; j++) {
      gz_triangle second = gz_world_triangle(&placed_b, j);
      if (gz_bounds_overlap(around, gz_bounds_of_points(second.corners, 3))) {
        limit = gz_min(limit, gz_nearest_triangles(&first, &second).distance);
      }
    }
  }
  return limit;
}

static void check_bounds(const rig *body) {
  const graze_mesh *mesh = body->instance.tree->mesh;
  graze_bounds swept;
  assert_ok(gz_path_bounds(body->instance.link, &body->instance.transform, mesh->bounds, &swept));
  for (int sample = 0; sample <= SAMPLES; sample++) {
    gz_instance placed = placed_at(body, (double)sample / SAMPLES);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
      graze_vec3 vertex = gz_transform_point(&placed.transform, mesh->vertices[i]);
      assert_true(gz_bounds_overlap(swept, (graze_bounds){vertex, vertex}));
    }
  }
}

/// Says whether they touch.
static bool check_against_samples(gz_context *context, const rig *a, const rig *b) {
  const double limit = 0.5;
  gz_impact first, last;
  gz_swept_approach closest;
  assert_ok(gz_sweep_impact(context, &a->instance, &b->instance, 0, 1, &first));
  assert_ok(gz_sweep_impact(context, &a->instance, &b->instance, 1, 0, &last));
  assert_ok(
      gz_sweep_closest(context, &a->instance, &b->instance, limit, (gz_interval){0, 1}, &closest));
  if (!first.found && !first.apart) {
    assert_near(distance_at(a, b, 0, 9), distance_at(a, b, 1, 9), 1e-12);
    return false;
  }
  assert_int_equal(first.found, last.found);
  if (first.found) {
    assert_near(distance_at(a, b, first.fraction, 1e-3), 0, 1e-6);
    assert_near(distance_at(a, b, last.fraction, 1e-3), 0, 1e-6);
  }
  if (closest.found) {
    assert_near(distance_at(a, b, closest.fraction, limit), closest.distance, 1e-6);
    assert_near(gz_length(gz_sub(closest.point_a, closest.point_b)), closest.distance, 1e-12);
  }
  for (int sample = 0; sample <= SAMPLES; sample++) {
    double fraction = (double)sample / SAMPLES;
    double distance = distance_at(a, b, fraction, closest.distance + 1e-9);
    assert_true(distance >= closest.distance - 1e-6);
    if (distance == 0) {
      assert_true(first.found && first.fraction <= fraction + 1e-9);
      assert_true(last.fraction >= fraction - 1e-9);
    }
  }
  return first.found;
}

TEST(random_chains_of_motions_agree_with_dense_sampling) {
  rng random = rng_seeded();
  gz_context context = {0};
  int touching = 0, rounds = 400;
  for (int round = 0; round < share_of(rounds); round++) {
    rig a, b;
    random_rig(&random, NULL, &a);
    random_rig(&random, round % 3 ? NULL : &a.links[0], &b);
    check_bounds(&b);
    touching += check_against_samples(&context, &a, &b);
    release(&a);
    release(&b);
  }
  assert_came_up(touching >= rounds / 10 && touching <= rounds - rounds / 10);
  gz_context_free(&context);
}

TEST(two_fine_balls_pass_at_the_distance_of_their_poles) {
  rig a, b;
  make(&a, ball(1, 96), at(0, 0, 0), NULL);
  make(&b, ball(0.5, 96), at(-3, 0, 1.75), moving(8, 0, 0));
  gz_context context = {0};
  gz_swept_approach closest;
  assert_ok(gz_sweep_closest(&context, &a.instance, &b.instance, 1, (gz_interval){0, 1}, &closest));
  assert_near(closest.distance, 0.25, 1e-9);
  assert_near(closest.fraction, 0.375, 1e-5);
  assert_vec_near(closest.point_a, gz_vec(0, 0, 1), 1e-4);
  assert_in_range(context.triangle_tests, 1, 100000);
  assert_ok(
      gz_sweep_closest(&context, &a.instance, &b.instance, 0.25, (gz_interval){0, 1}, &closest));
  assert_false(closest.found);
  gz_context_free(&context);
  release(&a);
  release(&b);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_spinning_blade_meets_a_post_at_half_the_step),
      cmocka_unit_test(a_bullet_meets_a_plate_at_any_speed_and_scale),
      cmocka_unit_test(a_fine_mesh_lands_on_a_vast_floor_without_visiting_its_triangles),
      cmocka_unit_test(a_hairs_gap_is_silent_and_cheap),
      cmocka_unit_test(a_shaft_spins_in_its_bore_and_fouls_a_tight_one),
      cmocka_unit_test(bodies_that_travel_together_are_silent),
      cmocka_unit_test(a_jump_is_not_swept_but_its_landing_is),
      cmocka_unit_test(a_motion_too_wild_to_follow_is_refused),
      cmocka_unit_test(random_chains_of_motions_agree_with_dense_sampling),
      cmocka_unit_test(two_fine_balls_pass_at_the_distance_of_their_poles),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
