// Sweeps of true round shapes, against closed forms and dense sampling.
#include "query/depth/depth.h"
#include "query/round/round.h"
#include "support/rounds.h"
#include "tree/refit/refit.h"

enum {
  SAMPLES = 40
};

/// A body that hangs from up to two links. The step lasts one second.
typedef struct rig {
  gz_instance instance;
  gz_link links[2];
  graze_motion *motions[2];
  int count;
} rig;

/// Hangs a link below the others, and takes over its motion.
static void hang(rig *body, graze_pose from, graze_motion *motion) {
  const gz_link *parent = body->instance.link;
  gz_link *link = &body->links[body->count];
  *link = (gz_link){.parent = parent,
                    .depth = parent ? parent->depth + 1 : 0,
                    .motion = motion,
                    .motion_start = from,
                    .to_time = 1};
  assert_ok(graze_motion_evaluate(motion, from, 0, &link->from));
  assert_ok(graze_motion_evaluate(motion, from, 1, &link->to));
  body->motions[body->count++] = motion;
  body->instance.link = link;
  graze_pose pose;
  assert_ok(gz_path_pose(link, 1, &pose));
  body->instance.transform = gz_transform_of(pose);
}

static void release(rig *body) {
  for (int i = 0; i < body->count; i++) {
    graze_motion_release(body->motions[i]);
  }
}

static graze_pose at(double x, double y, double z) {
  return (graze_pose){{x, y, z}, {0, 0, 0, 1}};
}

static graze_motion *linear(graze_vec3 velocity, graze_vec3 acceleration) {
  graze_motion *motion;
  assert_ok(graze_motion_linear(velocity, acceleration, &motion));
  return motion;
}

static graze_motion *spin(graze_vec3 axis, double degrees, const graze_vec3 *pivot) {
  graze_motion *motion;
  assert_ok(graze_motion_spin(axis, degrees, pivot, &motion));
  return motion;
}

static gz_impact sweep(const rig *a, const rig *b, double distance, double from, double to) {
  gz_impact impact;
  assert_ok(
      gz_sweep_within(&test_context, &a->instance, &b->instance, distance, from, to, &impact));
  return impact;
}

static gz_instance frozen(const rig *body, double fraction) {
  gz_instance instance = {.tree = body->instance.tree, .solid = body->instance.solid};
  graze_pose pose;
  assert_ok(gz_instance_pose(&body->instance, fraction, &pose));
  if (body->instance.deforming) {
    graze_vec3 corners[3 * 64];
    uint32_t indices[3 * 64], count = triangles_in(&instance);
    for (uint32_t i = 0; i < 3 * count; i++) {
      corners[i] = gz_instance_triangle(&body->instance, i / 3, fraction).corners[i % 3];
      indices[i] = i;
    }
    graze_mesh *mesh;
    assert_ok(graze_mesh_create(corners, 3 * (size_t)count, indices, count, &mesh));
    instance = figure_hollow(figure_of(mesh));
  }
  instance.transform = gz_transform_of(pose);
  return instance;
}

static double distance_at(const rig *a, const rig *b, double fraction, double limit, bool solid) {
  gz_instance first = frozen(a, fraction), second = frozen(b, fraction);
  gz_gap gap;
  assert_ok((solid ? gz_distance : gz_surface_distance)(&test_context, &first, &second, limit,
                                                        &(gz_hint){0}, &gap));
  return gap.distance;
}

TEST(any_shape_meets_a_wall_when_its_support_does) {
  rng random = rng_seeded();
  rig wall = {figure_fine_box(gz_vec(-9, -9, 4), gz_vec(9, 9, 4.01), 3), .count = 0};
  for (int trial = 0; trial < share_of(150); trial++) {
    specimen s = specimen_random(&random, trial % 2);
    s.pose = random_pose(&random, 1);
    rig body = {specimen_figure(&s, 0), .count = 0};
    double speed = rng_real(&random, 8, 3000), push = trial % 3 ? 0 : rng_real(&random, 0, 50);
    hang(&body, s.pose, linear(gz_vec(1, 2, speed), gz_vec(0, 0, push)));
    double level = trial % 4 ? 0 : 0.25, way = 4 - level - specimen_top(&s, gz_vec(0, 0, 1));
    double time = 2 * way / (speed + sqrt(speed * speed + 2 * push * way));
    gz_impact impact = sweep(&body, &wall, level, 0, 1);
    assert_true(impact.found);
    assert_near(impact.fraction, time, 1e-6 / speed + 1e-9);
    assert_true(impact.fraction <= time + 1e-9);
    assert_true(sweep(&wall, &body, level, 0, time - 1e-5 / speed).apart);
    release(&body);
  }
}

TEST(balls_that_graze_or_just_miss) {
  rng random = rng_seeded();
  for (int trial = 0; trial < share_of(200); trial++) {
    specimen a = specimen_of(trial % 2 ? SPHERE : CYLINDER, 1, trial % 2 ? 0 : 3);
    specimen b = specimen_of(SPHERE, 0.5, 0);
    double gap = random_magnitude(&random, -5.5, -1) * (trial % 4 < 2 ? 1 : -1), side = 1.5 + gap;
    rig still = {specimen_figure(&a, 0), .count = 0}, ball = {specimen_figure(&b, 0), .count = 0};
    hang(&still, at(0, 0, 0), spin(gz_vec(0, 0, 1), 20000, NULL));
    hang(&ball, at(-5, side, 0), linear(gz_vec(10, 0, 0), gz_vec(0, 0, 0)));
    hang(&ball, at(0, 0, 0), spin(random_direction(&random), 20000, NULL));
    gz_impact impact = sweep(&still, &ball, 0, 0, 1);
    assert_true(impact.found == (gap < 0));
    if (gap < 0) {
      double half = sqrt(1.5 * 1.5 - side * side) / 10;
      assert_near(impact.fraction, 0.5 - half, 1e-5);
      assert_near(sweep(&still, &ball, 0, 1, 0).fraction, 0.5 + half, 1e-5);
    } else {
      gz_swept_approach approach;
      assert_ok(gz_sweep_closest(&test_context, &still.instance, &ball.instance, 1,
                                 (gz_interval){0, 1}, &approach));
      assert_near(approach.distance, gap, 1e-6);
      assert_near(approach.fraction, 0.5, 1e-3);
    }
    release(&still);
    release(&ball);
  }
}

static void hang_at_random(rng *random, rig *body, double reach) {
  for (int left = rng_int(random, 1, 2); left > 0; left--) {
    graze_pose pose = random_pose(random, reach);
    graze_vec3 pivot = rng_point(random, reach),
               axis = graze_pose_apply((graze_pose){.rotation = pose.rotation}, gz_vec(0, 0, 1));
    graze_motion *motion = NULL;
    switch (rng_int(random, 0, 3)) {
    case 0:
      motion = linear(gz_scale(pose.position, -2), rng_point(random, reach));
      break;
    case 1:
      motion = spin(random_direction(random), rng_real(random, 10, 400), &pivot);
      break;
    case 2:
      motion = spin(axis, rng_real(random, 10, 900), NULL);
      break;
    default:
      assert_ok(
          graze_motion_oscillate(rng_point(random, reach), rng_real(random, 0.5, 3), &motion));
    }
    hang(body, pose, motion);
    reach /= 4;
  }
}

static gz_instance rippling_sheet(rng *random) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_sheet(3, 3, 3, 3, &mesh));
  gz_instance sheet = {.transform = gz_transform_identity(), .deforming = true};
  assert_ok(gz_tree_new_deforming(mesh, &sheet.tree));
  assert_ok(gz_tree_ensure_built(sheet.tree));
  assert_ok(gz_tree_reserve_motion(sheet.tree));
  graze_vec3 moved[16];
  for (int i = 0; i < 16; i++) {
    moved[i] = gz_add(mesh->vertices[i], rng_point(random, 1));
  }
  graze_refit_def def = graze_refit_def_default();
  gz_tree_begin_motion(sheet.tree, &(gz_edit){moved, .count = 16, .whole = true}, &def);
  graze_mesh_release(mesh);
  return sheet;
}

static gz_instance many_parts(rng *random) {
  graze_shape shapes[14];
  for (int i = 0; i < 14; i++) {
    specimen s = specimen_random(random, true);
    gz_instance part =
        i % 4 ? specimen_figure(&s, 0) : figure_box(gz_vec(0, 0, 0), gz_vec(1, 1, 1));
    shapes[i] = (graze_shape){part.tree->mesh, {0.3, 0.3, 0.3}, random_pose(random, 1)};
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_unite(shapes, rng_int(random, 0, 1) ? 14 : 3, &mesh));
  return figure_of(mesh);
}

/// Another round shape, a large one that holds it, a mesh, a union, or a deforming sheet.
static void make_pair(rng *random, int trial, rig *a, rig *b) {
  specimen first = specimen_random(random, trial % 3), second = specimen_random(random, trial % 4);
  int kind = trial % 5;
  second.scale = gz_scale(second.scale, kind == 1 ? 12 : 1);
  *a = (rig){trial % 11 ? specimen_figure(&first, 0) : many_parts(random), .count = 0};
  *b = (rig){kind == 0   ? specimen_figure(&second, 0)
             : kind == 1 ? figure_hollow(specimen_figure(&second, 0))
             : kind == 2 ? figure_random(random, 2)
             : kind == 3 ? many_parts(random)
                         : rippling_sheet(random),
             .count = 0};
  hang_at_random(random, a, 2);
  if (trial % 7 == 0) {
    b->instance.link = a->links;
  }
  if (trial % 2 || trial % 7 == 0) {
    hang_at_random(random, b, 1);
  }
}

static void release_pair(rig *a, rig *b) {
  if (b->instance.deforming) {
    graze_tree_release(b->instance.tree);
  }
  release(a);
  release(b);
}

TEST(first_and_last_touches_agree_with_sampling) {
  rng random = rng_seeded();
  int hits = 0, misses = 0;
  for (int trial = 0; trial < share_of(200); trial++) {
    rig a, b;
    make_pair(&random, trial, &a, &b);
    double level = trial % 6 ? 0 : 0.1, from = rng_int(&random, 0, 1);
    gz_impact impact =
        trial % 2 ? sweep(&a, &b, level, from, 1 - from) : sweep(&b, &a, level, from, 1 - from);
    double end = impact.found ? impact.fraction : 1 - from;
    assert_true(!impact.found || distance_at(&a, &b, end, 1, false) <= level + 1e-5);
    for (int i = 0; i < SAMPLES && (impact.found || impact.apart) && fabs(end - from) > 1e-6; i++) {
      double share = i % 2 ? (double)i / SAMPLES : 1 - pow(0.7, i);
      double fraction = from + share * (end - from) * (1 - 1e-4);
      assert_true(distance_at(&a, &b, fraction, level, false) >= fmax(level - 2e-5, 1e-300));
    }
    hits += impact.found && end != from;
    misses += impact.apart;
    release_pair(&a, &b);
  }
  assert_came_up(hits > 20 && misses > 20);
}

TEST(what_is_proved_of_a_contact_holds_at_every_sample) {
  rng random = rng_seeded();
  int lasting = 0, shallow = 0;
  for (int trial = 0; trial < share_of(150); trial++) {
    rig a, b;
    make_pair(&random, trial, &a, &b);
    gz_impact impact = sweep(&a, &b, 0, 0, 1);
    graze_triangle_pair pair = gz_pair_of_key(impact.found ? impact.pairs[0] : 0);
    gz_interval interval = {impact.fraction,
                            fmin(impact.fraction + random_magnitude(&random, -2, 0), 1)};
    if (impact.found && gz_is_round_pair(&a.instance, &b.instance, pair)) {
      bool lasts;
      assert_ok(gz_round_contact_lasts(&test_context, &a.instance, &b.instance, pair, interval,
                                       1e-5, &lasts));
      for (int i = 0; lasts && i <= 10; i++) {
        assert_true(distance_at(&a, &b, interval.from + (interval.to - interval.from) * i / 10, 1,
                                true) <= 1e-5);
      }
      lasting += lasts;
    }
    if (impact.found && impact.fraction > 0 && trial % 5 != 3 && trial % 11) {
      gz_instance start[2] = {frozen(&a, interval.from), frozen(&b, interval.from)};
      double until;
      assert_ok(gz_round_shallow_until(
          &test_context, (const gz_instance *[]){&a.instance, &b.instance},
          (const gz_instance *[]){&start[0], &start[1]}, 0.02, interval, &until));
      for (int i = 1; until > interval.from && i <= 3; i++) {
        double fraction = interval.from + (fmin(until, interval.to) - interval.from) * i / 3;
        gz_instance then[2] = {frozen(&a, fraction), frozen(&b, fraction)};
        bool deeper;
        assert_ok(gz_deeper_than(&test_context, &then[0], &then[1], 0.02 + 1e-6, &deeper));
        assert_false(deeper);
      }
      shallow += until > interval.from;
    }
    release_pair(&a, &b);
  }
  assert_came_up(lasting > 15 && shallow > 10);
}

TEST(a_shaft_that_spins_in_its_bore_does_not_move) {
  specimen rod = specimen_of(CYLINDER, 9.99, 30), tube = specimen_of(CYLINDER, 10, 40);
  graze_pose tilted = {{3, 4, 5}, {0.6, 0, 0, 0.8}};
  tube.pose = tilted;
  for (uint32_t segments = 0; segments <= 256; segments += 256) {
    rig shaft = {specimen_figure(&rod, 0), .count = 0};
    rig bore = {figure_hollow(specimen_figure(&tube, segments)), .count = 0};
    hang(&shaft, tilted, spin(gz_transform_axis(&bore.instance.transform, 2), 18000, NULL));
    test_context.triangle_tests = 0;
    gz_impact impact = sweep(&shaft, &bore, 0, 0, 1);
    assert_true(!impact.found && !impact.apart && test_context.triangle_tests == 0);
    assert_near(distance_at(&shaft, &bore, 0.3, 1, false), 0.01, segments ? 0.001 : 1e-4);
    release(&shaft);
  }
}

TEST(rolling_is_proved_to_last_and_stay_flush_in_one_stride) {
  for (round_kind kind = SPHERE; kind <= CYLINDER; kind++) {
    specimen s = specimen_of(kind, 0.5, kind == SPHERE ? 0 : 1);
    rig wheel = {specimen_figure(&s, 0), .count = 0};
    rig floor = {figure_triangle(gz_vec(-50, -50, 0), gz_vec(50, -50, 0), gz_vec(0, 90, 0)),
                 .count = 0};
    hang(&wheel, at(0, 0, 0.5), linear(gz_vec(0, -10, 0), gz_vec(0, 0, 0)));
    hang(&wheel, (graze_pose){.rotation = {0, M_SQRT1_2, 0, M_SQRT1_2}},
         spin(gz_vec(1, 0, 0), 1146, NULL));
    bool lasts;
    assert_ok(gz_round_contact_lasts(&test_context, &wheel.instance, &floor.instance,
                                     (graze_triangle_pair){0, 0}, (gz_interval){0, 1}, 1e-6,
                                     &lasts));
    assert_true(lasts);
    gz_instance start = frozen(&wheel, 0);
    double until;
    test_context.triangle_tests = 0;
    assert_ok(gz_round_shallow_until(
        &test_context, (const gz_instance *[]){&wheel.instance, &floor.instance},
        (const gz_instance *[]){&start, &floor.instance}, 1e-5, (gz_interval){0, 1}, &until));
    assert_true(until == INFINITY && test_context.triangle_tests <= 1);
    release(&wheel);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(any_shape_meets_a_wall_when_its_support_does),
      FIGURE_TEST(balls_that_graze_or_just_miss),
      FIGURE_TEST(first_and_last_touches_agree_with_sampling),
      FIGURE_TEST(what_is_proved_of_a_contact_holds_at_every_sample),
      FIGURE_TEST(a_shaft_that_spins_in_its_bore_does_not_move),
      FIGURE_TEST(rolling_is_proved_to_last_and_stay_flush_in_one_stride),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
