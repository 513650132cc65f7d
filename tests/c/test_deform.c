// Deformers against closed forms, and deforming bodies in a world.
// label: threads
#include <stdlib.h>
#include <string.h>

#include "geometry/trig.h"
#include "support/edits.h"
#include "support/worlds.h"

static graze_deformer *make(graze_deformer_def def) {
  graze_deformer *deformer;
  assert_ok(graze_deformer_create(&def, &deformer));
  return deformer;
}

static void add(graze_world *world, graze_body_id body, graze_deformer_def def) {
  graze_deformer *deformer = make(def);
  assert_ok(graze_body_add_deformer(world, body, deformer));
  graze_deformer_release(deformer);
}

static graze_body_info info_of(graze_world *world, graze_body_id body) {
  graze_body_info info;
  assert_ok(graze_body_get_info(world, body, &info));
  return info;
}

static graze_body_id spawn_sheet(graze_world *world, const char *name, uint32_t segments) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_sheet(4, 4, segments, 0, &mesh));
  return spawn_mesh(world, name, mesh);
}

static graze_deformer_def dent_at(graze_vec3 point, double radius, double depth) {
  graze_deformer_def def = graze_deformer_def_default(GRAZE_DEFORM_DENT);
  def.deformation.origin = point;
  def.deformation.radius = radius;
  def.deformation.depth = depth;
  return def;
}

TEST(many_sines_agree_with_one_at_a_time) {
  rng random = rng_seeded();
  double angles[1000], sines[1000], cosines[1000];
  for (int i = 0; i < 1000; i++) {
    angles[i] = i < 20 ? 90 * (i - 10) : rng_real(&random, -1, 1) * pow(10, i % 20);
  }
  GZ_DISPATCH(gz_sin_cos_many)(angles, 1000, sines, cosines);
  for (int i = 0; i < 1000; i++) {
    double sine, cosine;
    graze_sin_cos(angles[i], &sine, &cosine);
    assert_near(sines[i], sine, i < 20 ? 0 : 3e-16);
    assert_near(cosines[i], cosine, i < 20 ? 0 : 3e-16);
  }
}

/// What each built-in of the next test makes of a point of the box from -2 to 2, at time 1.
static graze_vec3 closed_form(graze_deformation_kind kind, graze_vec3 p) {
  double turn = M_PI / 2 * p.z / 4, radius = 1 / (M_PI / 2), arc = fmin(fmax(p.x, 0), 1) / radius;
  double beyond = p.x - fmin(fmax(p.x, 0), 1);
  double nearness = fmax(0, 1 - (pow(p.x - 1, 2) + p.y * p.y + pow(p.z - 2, 2)) / 2.25);
  switch (kind) {
  case GRAZE_DEFORM_WAVE:
    return gz_vec(p.x, p.y, p.z + 0.3 * sin(2 * M_PI * (p.x / 3 - 0.2) + M_PI / 6));
  case GRAZE_DEFORM_BEND:
    return gz_vec((radius - p.z) * sin(arc) + beyond * cos(arc), p.y,
                  radius - (radius - p.z) * cos(arc) + beyond * sin(arc));
  case GRAZE_DEFORM_TWIST:
    return gz_vec(p.x * cos(turn) - p.y * sin(turn), p.x * sin(turn) + p.y * cos(turn), p.z);
  case GRAZE_DEFORM_SQUASH:
    return gz_vec(2 * p.x, 2 * p.y, p.z / 4);
  case GRAZE_DEFORM_DENT:
    return gz_vec(p.x, p.y, p.z - 0.5 * nearness * nearness);
  default:
    return gz_scale(p, 0.75);
  }
}

TEST(the_built_in_deformers_match_their_closed_forms) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_box(gz_vec(4, 4, 4), 12, &mesh));
  size_t count = graze_mesh_vertex_count(mesh);
  graze_vec3 *zeros = calloc(count, sizeof *zeros);
  for (graze_deformation_kind kind = GRAZE_DEFORM_WAVE; kind <= GRAZE_DEFORM_MORPH; kind++) {
    graze_deformer_def def = kind == GRAZE_DEFORM_DENT ? dent_at(gz_vec(1, 0, 2), 1.5, 0.5)
                                                       : graze_deformer_def_default(kind);
    graze_deformation *d = &def.deformation;
    d->amplitude = 0.3, d->wavelength = 3, d->period = 5, d->phase = 30;
    d->angle = 90, d->factor = 0.25, d->bulge = 1, d->weight = 0.25;
    d->axis = gz_scale(d->axis, 7);
    if (kind == GRAZE_DEFORM_BEND) {
      d->from = 0, d->to = 1;
    }
    def.target = zeros, def.vertex_count = count;
    graze_world *world = world_new(false);
    graze_body_id twin = spawn_mesh(world, "twin", graze_mesh_retain(mesh));
    graze_body_id body = spawn_mesh(world, "body", graze_mesh_retain(mesh));
    move_body(world, twin, gz_vec(100, 0, 0));
    add(world, body, def);
    assert_step(world, "");
    assert_step(world, "");
    for (size_t i = 0; i < count; i++) {
      assert_vec_near(info_of(world, body).vertices[i],
                      closed_form(kind, graze_mesh_vertices(mesh)[i]), 1e-14);
    }
    assert_ptr_equal(info_of(world, twin).vertices, graze_mesh_vertices(mesh));
    assert_int_equal(graze_world_get_stats(world).trees_built, 0);
    graze_world_destroy(world);
  }
  free(zeros);
  graze_mesh_release(mesh);
}

/// A custom deformer: shears z by x and lifts it with time, within a ball that drifts.
typedef struct lifter {
  graze_vec3 center, velocity;
  double radius, falloff, rate;
  int64_t start_step;
  size_t vertices_seen;
} lifter;

static graze_status drift(void *state, double time, graze_deformation *deformation) {
  const lifter *lift = state;
  deformation->region =
      (graze_region){.kind = GRAZE_REGION_SPHERE,
                     .center = gz_add(lift->center, gz_scale(lift->velocity, time)),
                     .radius = lift->radius,
                     .falloff = lift->falloff};
  return GRAZE_OK;
}

static graze_vec3 lifted(const lifter *lift, double time, graze_vec3 p) {
  return gz_vec(p.x + 0.1 * p.z, p.y, 0.2 * p.x + 0.5 * p.z + lift->rate * time);
}

static graze_status lift_batch(void *state, double time, const graze_vertex_batch *batch) {
  lifter *lift = state;
  lift->vertices_seen += batch->count;
  for (size_t i = 0; i < batch->count; i++) {
    batch->positions[i] = lifted(lift, time, batch->positions[i]);
  }
  return GRAZE_OK;
}

static bool lift_is_still(void *state, double from, double to) {
  return ((const lifter *)state)->rate == 0 || from == to;
}

static graze_deformer_def lifting(lifter *lift) {
  graze_deformer_def def = graze_deformer_def_default(GRAZE_DEFORM_CUSTOM);
  def.state = lift, def.vary = drift, def.apply = lift_batch, def.is_still = lift_is_still;
  return def;
}

/// The whole stack on one vertex, with nothing skipped. A lifter with no radius is not on it.
static graze_vec3 plainly(const lifter *lifts, int count, int64_t step, graze_vec3 rest,
                          graze_vec3 p) {
  for (const lifter *lift = lifts; lift < lifts + count; lift++) {
    double time = (double)(step - lift->start_step);
    graze_vec3 center = gz_add(lift->center, gz_scale(lift->velocity, time));
    double inside = lift->radius - gz_length(gz_sub(rest, center));
    double u = lift->falloff > 0 ? fmin(inside / lift->falloff, 1) : 1;
    if (lift->radius > 0 && inside > 0) {
      p = gz_lerp(p, lifted(lift, time, p), u * u * (3 - 2 * u));
    }
  }
  return p;
}

static lifter random_lifter(rng *random, int64_t step) {
  lifter lift = {.center = rng_point(random, 1), .start_step = step < 0 ? 0 : step};
  lift.velocity = rng_point(random, 0.1 * rng_int(random, 0, 1));
  lift.radius = rng_int(random, 0, 5) ? rng_real(random, 0.5, 1.5) : 50;
  lift.falloff = 0.4 * rng_int(random, 0, 1);
  lift.rate = 0.1 * rng_int(random, 0, 1);
  return lift;
}

TEST(a_changing_stack_of_regions_gives_what_evaluating_it_all_would) {
  enum {
    STEPS = 16
  };
  rng random = rng_seeded();
  for (int round = 0; round < share_of(60); round++) {
    graze_world *world = world_new(round % 2);
    graze_body_id body = spawn_sheet(world, "sheet", 20);
    editor base = editor_create(info_of(world, body).mesh);
    lifter lifts[STEPS];
    graze_deformer *deformers[STEPS];
    int count = 0;
    for (int64_t step = 0; step < STEPS; step++) {
      int action = rng_int(&random, 0, 4), pick = rng_int(&random, 0, STEPS / 4);
      if (action < 2) {
        lifts[count] = random_lifter(&random, step - 1);
        deformers[count] = make(lifting(&lifts[count]));
        assert_ok(graze_body_add_deformer(world, body, deformers[count]));
        graze_deformer_release(deformers[count++]);
      } else if (action == 2 && pick < count && lifts[pick].radius > 0) {
        assert_ok(graze_body_replace_deformer(world, body, deformers[pick], NULL));
        lifts[pick].radius = 0;
      }
      if (rng_int(&random, 0, 3) == 0) {
        editor_next(&base, &random);
        assert_ok(graze_body_set_vertices(world, body, base.positions, base.ids, base.count));
      }
      if (rng_int(&random, 0, 5) == 0) {
        assert_ok(graze_body_apply_deformers(world, body));
      }
      assert_step(world, "");
      const graze_vec3 *vertices = info_of(world, body).vertices;
      for (size_t i = 0; i < base.vertex_count; i++) {
        assert_vec_near(vertices[i], plainly(lifts, count, step, base.rest[i], base.shape[i]),
                        1e-13 * (1 + gz_max_norm(base.shape[i])));
      }
    }
    editor_free(&base);
    graze_world_destroy(world);
  }
}

TEST(a_local_deformer_works_on_its_region_and_a_still_one_not_at_all) {
  graze_world *world = world_new(false);
  graze_body_id body = spawn_sheet(world, "sheet", 200);
  graze_tree *tree;
  lifter moving = {.center = {1, 1, 0}, .radius = 0.101, .rate = 0.001};
  lifter still = {.center = {-1, 0, 0}, .radius = 0.101};
  add(world, body, lifting(&still));
  add(world, body, lifting(&moving));
  assert_ok(graze_body_tree(world, body, &tree));
  for (int step = 0; step < 10; step++) {
    assert_step(world, "");
  }
  assert_int_equal(still.vertices_seen, 81);
  assert_int_equal(moving.vertices_seen, 10 * 81);
  assert_in_range(graze_world_get_stats(world).nodes_refitted, 10, 400);
  graze_refit_result last;
  assert_ok(graze_body_last_refit(world, body, &last));
  assert_int_equal(last.method, GRAZE_REFIT_SNAKE);
  graze_world_destroy(world);
}

TEST(moved_vertices_raise_events_with_no_refresh_call) {
  graze_world *world = world_new(true);
  graze_body_id bar = spawn_box(world, "bar", gz_vec(0, 0, 0), gz_vec(1, 1, 1));
  spawn_box(world, "peg", gz_vec(5, 0.25, 0.25), gz_vec(6, 0.75, 0.75));
  const graze_vec3 *rest = info_of(world, bar).vertices;
  graze_vec3 stretched[8];
  for (int i = 0; i < 8; i++) {
    stretched[i] = gz_vec(5.5 * rest[i].x, rest[i].y, rest[i].z);
  }
  assert_step(world, "");
  assert_ok(graze_body_set_vertices(world, bar, stretched, NULL, 8));
  assert_step(world, "enter bar peg");
  size_t count;
  graze_contact *kept = graze_contact_retain(graze_world_events(world, &count)->contact);
  assert_ok(graze_body_set_vertices(world, bar, rest, NULL, 8));
  assert_step(world, "exit bar peg");
  graze_world_destroy(world);
  graze_vec3 point, on_rest;
  assert_ok(graze_contact_point(kept, &point, NULL));
  assert_ok(graze_contact_rest_point(kept, bar, &on_rest));
  assert_near(point.x, 5.5, 1e-15);
  assert_vec_near(on_rest, gz_vec(1, point.y, point.z), 1e-15);
  graze_contact_release(kept);
}

static graze_status go_wrong(void *state, double time, const graze_vertex_batch *batch) {
  (void)time;
  int how = *(const int *)state;
  batch->positions[batch->count - 1].y += how == 1 ? NAN : how == 2 ? 1e31 : 0;
  return how == 3 ? graze_fail(GRAZE_ERROR_CALLBACK, "it broke") : GRAZE_OK;
}

TEST(a_failed_step_keeps_every_bodys_last_good_shape) {
  graze_world *world = world_new(true);
  graze_deformer_def wave = graze_deformer_def_default(GRAZE_DEFORM_WAVE);
  wave.deformation.amplitude = 0.2, wave.deformation.period = 7, wave.deformation.wavelength = 3;
  graze_body_id bodies[3] = {spawn_sheet(world, "early", 4), spawn_sheet(world, "late", 4)};
  add(world, bodies[0], wave);
  assert_step(world, "enter early late");
  bodies[2] = spawn_sheet(world, "newborn", 4);
  move_body(world, bodies[2], gz_vec(0, 0, 9));
  int how = 0;
  graze_deformer_def faulty = graze_deformer_def_default(GRAZE_DEFORM_CUSTOM);
  faulty.state = &how, faulty.apply = go_wrong;
  graze_body_id culprit = spawn_sheet(world, "culprit", 1);
  move_body(world, culprit, gz_vec(0, 0, -9));
  add(world, bodies[2], wave);
  add(world, bodies[1], dent_at(gz_vec(0, 0, 0), 1.5, 0.1));
  add(world, culprit, faulty);
  graze_vec3 before[3][25];
  for (int i = 0; i < 3; i++) {
    memcpy(before[i], info_of(world, bodies[i]).vertices, sizeof before[i]);
  }
  const graze_status statuses[] = {0, GRAZE_ERROR_ARGUMENT, GRAZE_ERROR_LIMIT,
                                   GRAZE_ERROR_CALLBACK};
  const char *messages[] = {"", "deformer of 'culprit', at t = 0: it takes the vertex at (2, 2, 0)",
                            "past the coordinate limit", "it broke"};
  for (how = 1; how <= 3; how++) {
    assert_fails(graze_world_step(world), statuses[how], messages[how]);
    for (int i = 0; i < 3; i++) {
      assert_memory_equal(info_of(world, bodies[i]).vertices, before[i], sizeof before[i]);
    }
  }
  how = 0;
  assert_step(world, "");
  assert_near(info_of(world, bodies[1]).vertices[12].z, -0.1, 0);
  assert_memory_equal(info_of(world, bodies[0]).vertices, info_of(world, bodies[2]).vertices,
                      sizeof before[0]);
  graze_world_destroy(world);
}

TEST(bad_deformers_are_refused) {
  graze_deformer *deformer;
  graze_deformer_def def = dent_at(gz_vec(0, 0, 0), -1, 1);
  assert_fails(graze_deformer_create(&def, &deformer), GRAZE_ERROR_ARGUMENT, "radius must be");
  def = graze_deformer_def_default(GRAZE_DEFORM_BEND);
  def.deformation.direction = gz_vec(-2, 0, 0);
  assert_fails(graze_deformer_create(&def, &deformer), GRAZE_ERROR_ARGUMENT, "along its axis");
  def = graze_deformer_def_default(GRAZE_DEFORM_MORPH);
  assert_fails(graze_deformer_create(&def, &deformer), GRAZE_ERROR_ARGUMENT, "needs a target");
  def.target = (graze_vec3[]){{1, 2, 3}}, def.vertex_count = 1;
  deformer = make(def);
  graze_world *world = world_new(true);
  graze_body_id body = spawn_sheet(world, "sheet", 1);
  assert_fails(graze_body_add_deformer(world, body, deformer), GRAZE_ERROR_ARGUMENT,
               "target has 1 vertices, but body 'sheet' has 4");
  assert_fails(graze_body_replace_deformer(world, body, deformer, NULL), GRAZE_ERROR_ARGUMENT,
               "does not have that deformer");
  graze_body_def frame = graze_body_def_default();
  frame.deformers = &deformer, frame.deformer_count = 1;
  assert_fails(graze_world_spawn(world, &frame, NULL), GRAZE_ERROR_ARGUMENT, "no mesh to deform");
  graze_deformer_release(deformer);
  graze_world_destroy(world);
}

static graze_status deepen(void *state, double time, graze_deformation *deformation) {
  (void)state;
  deformation->depth = time < 3 ? 0.8 * time * time : 0;
  return GRAZE_OK;
}

TEST(a_ball_meets_itself_only_while_a_dent_goes_through_it) {
  single_threaded();
  for (int soup = 0; soup < 2; soup++) {
    graze_world *world = world_new(true);
    graze_mesh *mesh;
    assert_ok(graze_mesh_sphere(1, 40, 0, &mesh));
    graze_body_id ball = spawn_mesh(world, "ball", soup ? unwelded(mesh) : mesh);
    assert_ok(graze_body_set(world, ball, &(graze_body_changes){.self_collision = &(bool){true}}));
    graze_deformer_def def = dent_at(gz_vec(0, 0, 1), 0.8, 0);
    def.vary = deepen;
    add(world, ball, def);
    def = graze_deformer_def_default(GRAZE_DEFORM_TWIST);
    def.deformation.angle = 20;
    add(world, ball, def);
    assert_step(world, "");
    assert_step(world, "");
    assert_step(world, "enter ball ball");
    assert_step(world, "exit ball ball");
    graze_world_destroy(world);
  }
}

static graze_status count_step(graze_world *world, size_t *allocations,
                               void *(*counter)(void *, void *, size_t)) {
  graze_set_allocator(counter, allocations);
  graze_status status = graze_world_step(world);
  graze_set_allocator(NULL, NULL);
  return status;
}

static void *count_allocation(void *allocations, void *block, size_t size) {
  if (size == 0) {
    free(block);
    return NULL;
  }
  ++*(size_t *)allocations;
  return realloc(block, size);
}

TEST(warm_steps_of_deforming_bodies_allocate_nothing) {
  single_threaded();
  graze_world *world = world_new(true);
  graze_deformer_def wave = graze_deformer_def_default(GRAZE_DEFORM_WAVE);
  wave.deformation.amplitude = 0.2, wave.deformation.period = 4, wave.deformation.wavelength = 3;
  add(world, spawn_sheet(world, "all over", 30), wave);
  wave.deformation.region = (graze_region){GRAZE_REGION_SPHERE, .radius = 0.5, .falloff = 0.3};
  wave.deformation.axis = gz_vec(0, 1, 0);
  add(world, spawn_sheet(world, "in the middle", 30), wave);
  size_t cold = 0, warm = 0;
  for (int step = 0; step < 40; step++) {
    assert_ok(count_step(world, step < 24 ? &cold : &warm, count_allocation));
  }
  assert_true(cold > 0);
  assert_int_equal(warm, 0);
  graze_world_destroy(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(many_sines_agree_with_one_at_a_time),
      cmocka_unit_test(the_built_in_deformers_match_their_closed_forms),
      cmocka_unit_test(a_changing_stack_of_regions_gives_what_evaluating_it_all_would),
      cmocka_unit_test(a_local_deformer_works_on_its_region_and_a_still_one_not_at_all),
      cmocka_unit_test(moved_vertices_raise_events_with_no_refresh_call),
      cmocka_unit_test(a_failed_step_keeps_every_bodys_last_good_shape),
      cmocka_unit_test(bad_deformers_are_refused),
      cmocka_unit_test(a_ball_meets_itself_only_while_a_dent_goes_through_it),
      cmocka_unit_test(warm_steps_of_deforming_bodies_allocate_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
