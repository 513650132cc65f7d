// The boxes and float filters of a sweep drop no pair: mechanisms with little play get the answer
// of advancing every pair of triangles.
#include "query/ccd/advance.h"
#include "query/ccd/screw.h"
#include "support/figures.h"

/// A body that turns within a frame that shifts, over a step of one second.
typedef struct part {
  gz_instance instance;
  gz_link links[2];
  graze_motion *motions[2];
} part;

static void set_part(part *body, graze_mesh *mesh, const graze_pose poses[2]) {
  for (uint32_t i = 0; i < 2; i++) {
    gz_link *link = &body->links[i];
    *link = (gz_link){.parent = i ? link - 1 : NULL,
                      .depth = i,
                      .from = poses[i],
                      .to = poses[i],
                      .motion = body->motions[i],
                      .motion_start = poses[i],
                      .to_time = 1};
    if (link->motion) {
      assert_ok(graze_motion_evaluate(link->motion, poses[i], 1, &link->to));
    }
  }
  graze_pose end;
  assert_ok(gz_path_pose(&body->links[1], 1, &end));
  body->instance = figure_moved(figure_of(mesh), end);
  body->instance.link = &body->links[1];
}

/// A rod with a wavy outline, twisted into a thread of `turns` over its height of 1.
static graze_mesh *fine_thread(double radius, double depth, double turns, int lobes, uint32_t sides,
                               uint32_t layers) {
  uint32_t count = (layers + 1) * sides;
  graze_vec3 *vertices = gz_alloc(count, sizeof *vertices);
  uint32_t(*indices)[6] = gz_alloc(count, sizeof *indices);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t layer = i / sides, next = layer * sides + (i + 1) % sides;
    double height = (double)layer / layers - 0.5, bearing = 2 * M_PI * i / sides;
    double r = radius + depth * cos(lobes * bearing), angle = bearing + 2 * M_PI * turns * height;
    vertices[i] = gz_vec(r * cos(angle), r * sin(angle), height);
    memcpy(indices[i], (uint32_t[]){i, next, next + sides, i, next + sides, i + sides},
           sizeof indices[i]);
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(vertices, count, indices[0], 2 * (size_t)(count - sides), &mesh));
  gz_free(vertices);
  gz_free(indices);
  return mesh;
}

static graze_mesh *threaded(double radius, double depth, double turns, int lobes) {
  return fine_thread(radius, depth, turns, lobes, 16, 6);
}

static void release_motions(const part parts[2]) {
  for (int i = 0; i < 4; i++) {
    graze_motion_release(parts[i / 2].motions[i % 2]);
  }
}

enum {
  SCREW,
  BALL,
  GEARS,
  TUMBLER,
  KINDS
};

static void make_mechanism(rng *random, int kind, part parts[2]) {
  const graze_vec3 up = {0, 0, 1}, zero = {0, 0, 0};
  graze_pose mount = random_pose(random, rng_int(random, 0, 1) ? 1 : 1000);
  graze_pose poses[2][2] = {{mount, graze_pose_identity()}, {mount, graze_pose_identity()}};
  graze_mesh *meshes[2];
  double speed = rng_real(random, -28, 28), play = rng_real(random, 0.01, 0.08);
  graze_vec3 axis = kind == BALL || kind == TUMBLER ? rng_point(random, 1) : up, shift = zero;
  parts[0] = parts[1] = (part){0};
  if (kind == SCREW) {
    double turns = rng_real(random, -0.3, 0.3);
    meshes[0] = threaded(1 + play, 0.1, turns, 1);
    meshes[1] = threaded(1, 0.1, turns, 1);
    shift.z = fabs(turns) > 0.05 ? speed / 360 / turns : 0;
  } else if (kind == BALL) {
    assert_ok(graze_mesh_sphere(1.03 + play, 14, 7, &meshes[0]));
    assert_ok(graze_mesh_sphere(1, 12, 8, &meshes[1]));
    shift = rng_point(random, 0.01 * rng_int(random, 0, 1));
  } else {
    meshes[0] = threaded(1, 0.15, 0, 4);
    meshes[1] = threaded(1, 0.15, kind == GEARS ? 0 : 0.2, 4);
    poses[1][1] =
        (graze_pose){{2.02 + (kind == GEARS ? 1 : 4) * play, 0, 0}, graze_quat_axis_angle(up, 45)};
    assert_ok(graze_motion_spin(up, -speed / 2, NULL, &parts[0].motions[1]));
    shift = rng_point(random, kind == GEARS ? 0 : 0.1);
  }
  assert_ok(graze_motion_spin(axis, speed, NULL, &parts[1].motions[1]));
  if (gz_max_norm(shift) > 0) {
    gz_transform turn = gz_transform_of(mount);
    shift = gz_rotate(&turn, shift);
    assert_ok(graze_motion_linear(shift, rng_int(random, 0, 2) ? zero : shift, parts[1].motions));
  }
  for (int i = 0; i < 2; i++) {
    set_part(&parts[i], meshes[i], poses[i]);
  }
}

/// The first progress at which any two triangles come within the distance.
static double advance_all(const part parts[2], gz_interval interval, double distance) {
  gz_relative_motion relative = {0};
  assert_ok(gz_relative_begin(&relative, &parts[0].instance, &parts[1].instance));
  assert_ok(gz_relative_enter(&relative, interval));
  gz_advance_goal goal = {.distance = distance, .size = 1e-3, .horizon = 1};
  double first = INFINITY;
  for (uint32_t a = 0; a < triangles_in(&parts[0].instance); a++) {
    for (uint32_t b = 0; b < triangles_in(&parts[1].instance); b++) {
      double progress;
      assert_ok(gz_advance(&relative, &goal, a, b, &progress));
      goal.horizon = gz_min(goal.horizon, first = gz_min(first, progress));
    }
  }
  gz_free(relative.joints.items);
  return first;
}

TEST(mechanisms_get_the_answers_of_all_their_pairs) {
  rng random = rng_seeded();
  int touches = 0, approaches[KINDS] = {0};
  for (int round = 0; round < share_of(12 * KINDS); round++) {
    part parts[2];
    make_mechanism(&random, round % KINDS, parts);
    const gz_instance *a = &parts[0].instance, *b = &parts[1].instance;
    gz_interval interval = round / KINDS % 3 ? (gz_interval){0, 1} : (gz_interval){1, 0};
    gz_impact impact;
    assert_ok(gz_sweep_impact(&test_context, a, b, interval.from, interval.to, &impact));
    if (impact.found) {
      assert_near(fabs(impact.fraction - interval.from), advance_all(parts, interval, 0), 1e-8);
      touches += impact.fraction != interval.from;
    } else {
      gz_swept_approach approach;
      assert_ok(gz_sweep_closest(&test_context, a, b, 1, (gz_interval){0, 1}, &approach));
      assert_true(approach.found && approach.distance > 0);
      assert_true(advance_all(parts, interval, approach.distance - 2e-6) > 1);
      approaches[round % KINDS]++;
    }
    release_motions(parts);
  }
  print_message("%d touch; %d, %d, %d and %d keep apart\n", touches, approaches[SCREW],
                approaches[BALL], approaches[GEARS], approaches[TUMBLER]);
  assert_came_up(touches && approaches[SCREW] && approaches[BALL] && approaches[GEARS]);
}

/// Takes over the meshes. The turn and the advance may each belong to either body.
static void make_screw(rng *random, graze_mesh *meshes[2], double degrees, double advance,
                       part parts[2]) {
  graze_pose poses[2] = {random_pose(random, 10), graze_pose_identity()};
  gz_transform mount = gz_transform_of(poses[0]);
  int turner = rng_int(random, 0, 1), feeder = rng_int(random, 0, 1);
  parts[0] = parts[1] = (part){0};
  assert_ok(graze_motion_spin(gz_vec(0, 0, 1), turner ? degrees : -degrees, NULL,
                              &parts[turner].motions[1]));
  assert_ok(graze_motion_linear(gz_rotate(&mount, gz_vec(0, 0, feeder ? advance : -advance)),
                                gz_vec(0, 0, 0), &parts[feeder].motions[0]));
  for (int i = 0; i < 2; i++) {
    set_part(&parts[i], meshes[i], poses);
  }
}

TEST(a_screws_profiles_claim_no_more_play_than_it_has) {
  rng random = rng_seeded();
  int cleared = 0;
  bool tight = false;
  for (int round = 0; round < share_of(30); round++) {
    double turns = rng_real(&random, 0.1, 0.4) * (round % 2 ? 1 : -1);
    double depth = rng_real(&random, 0, 0.1), play = rng_real(&random, 0.04, 0.14);
    int lobes = rng_int(&random, 1, 2), inner = rng_int(&random, 0, 1);
    graze_mesh *meshes[2];
    meshes[!inner] = threaded(1 + play, depth, turns, lobes);
    meshes[inner] = threaded(1, depth, turns, lobes);
    if (round % 5 == 0) { // its ends cross the axis
      graze_mesh_release(meshes[inner]);
      assert_ok(graze_mesh_box(gz_vec(1.4, 1.3, 0.5), 1, &meshes[inner]));
    }
    part parts[2];
    double degrees = rng_real(&random, 20, 45) * (rng_int(&random, 0, 1) ? 1 : -1);
    double slip = round % 3 ? 1 : rng_real(&random, 0.8, 1.2);
    make_screw(&random, meshes, degrees, slip * degrees / 360 / turns, parts);
    gz_interval interval = round % 4 ? (gz_interval){0, 1} : (gz_interval){1, 0};
    gz_relative_motion relative = {0};
    assert_ok(gz_relative_begin(&relative, &parts[0].instance, &parts[1].instance));
    assert_ok(gz_relative_enter(&relative, interval));
    gz_screw screw;
    bool found;
    assert_ok(gz_find_screw(&relative, 1e-9, &screw, &found));
    assert_true(found);
    double claimed = 0;
    for (int halvings = 5; halvings < 13; halvings++) {
      screw.margin = claimed + ldexp(1, -halvings);
      claimed = GZ_DISPATCH(gz_screw_is_clear)(&screw) ? screw.margin : claimed;
    }
    if (claimed > 0) {
      cleared++;
      assert_true(advance_all(parts, interval, claimed) > 1);
      tight = tight || advance_all(parts, interval, 2 * claimed) <= 1;
    }
    gz_free(relative.joints.items);
    release_motions(parts);
  }
  print_message("%d cleared\n", cleared);
  assert_came_up(cleared >= 5 && tight);
}

TEST(a_screw_runs_through_its_nut_at_little_cost_unless_it_binds) {
  rng random = rng_seeded();
  for (int round = 0; round < share_of(4); round++) {
    graze_mesh *meshes[2] = {fine_thread(1.03, 0.1, 2, 1, 48, 64),
                             fine_thread(1, 0.1, 2, 1, 48, 64)};
    part parts[2];
    make_screw(&random, meshes, 360, round % 2 ? 0.55 : 0.5, parts);
    gz_impact impact;
    test_context.box_tests = 0;
    assert_ok(
        gz_sweep_impact(&test_context, &parts[0].instance, &parts[1].instance, 0, 1, &impact));
    assert_int_equal(impact.found, round % 2);
    assert_true(impact.found ? impact.fraction > 0.1 : test_context.box_tests < 20000);
    release_motions(parts);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      FIGURE_TEST(mechanisms_get_the_answers_of_all_their_pairs),
      FIGURE_TEST(a_screws_profiles_claim_no_more_play_than_it_has),
      FIGURE_TEST(a_screw_runs_through_its_nut_at_little_cost_unless_it_binds),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
