// Rigs, against plain matrix products and against differences of their own poses.
#include <stdlib.h>

#include "model/rig.h"
#include "motion/motion.h"
#include "support/check.h"

enum {
  NODES = 4,
  PER_NODE = 4,
  OPERATIONS = NODES * PER_NODE,
  STRIDE = 9,
  KEYS = 4,
};

static void add_curve(rng *random, gz_rig *rig, uint32_t slot, double reach, bool is_rotation) {
  double times[KEYS], values[4 * KEYS];
  char segments[KEYS];
  gz_handles handles[KEYS];
  gz_rates rates[KEYS];
  for (int key = 0; key < KEYS; key++) {
    times[key] = key + rng_real(random, 0, 0.4);
    segments[key] = "SSHBCQ"[rng_int(random, 0, is_rotation ? 2 : 5)];
    rates[key] = (gz_rates){.velocity = rng_real(random, -reach, reach),
                            .acceleration = rng_real(random, -reach, reach)};
    handles[key] =
        (gz_handles){times[key] - rng_real(random, 0.05, 0.25), rng_real(random, -reach, reach),
                     times[key] + rng_real(random, 0.05, 0.25), rng_real(random, -reach, reach)};
  }
  for (int i = 0; i < 4 * KEYS; i++) {
    values[i] = rng_real(random, -reach, reach);
  }
  gz_curve curve = {KEYS, is_rotation, times, values, segments, is_rotation ? NULL : handles,
                    rates};
  assert_ok(gz_rig_set_curve(rig, slot, &curve));
}

/// A chain of nodes with random operations, half of which move.
static gz_rig *random_rig(rng *random, bool scales_move) {
  gz_rig *rig = gz_rig_begin(NODES, OPERATIONS, OPERATIONS * STRIDE);
  rig->clock = (gz_clock){rng_real(random, 0.5, 2), 0.5, 2.5, rng_int(random, 0, 1)};
  for (uint32_t i = 0; i < NODES; i++) {
    rig->nodes[i] = (gz_rig_node){
        .parent = (int32_t)i - 1, .first_operation = i * PER_NODE, .operation_count = PER_NODE};
  }
  for (uint32_t i = 0; i < OPERATIONS * STRIDE; i++) {
    rig->values[i] = rng_real(random, -1.5, 1.5);
  }
  for (uint32_t i = 0; i < OPERATIONS; i++) {
    gz_operation_kind kind = (gz_operation_kind)rng_int(random, GZ_MOVE, GZ_STRETCH);
    rig->operations[i] = (gz_operation){.kind = kind, .slot = i * STRIDE};
    if (rng_int(random, 0, 1) && (scales_move || kind < GZ_SCALE)) {
      int place = kind == GZ_HINGE || kind == GZ_SLIDE ? 3
                  : kind == GZ_TURN                    ? 0
                                                       : rng_int(random, 0, 2);
      add_curve(random, rig, i * STRIDE + place, kind == GZ_HINGE ? 200 : 1.5, kind == GZ_TURN);
    }
  }
  assert_ok(gz_rig_finish(rig));
  return rig;
}

static graze_vec3 turned(graze_vec3 v, graze_vec3 axis, double radians) {
  graze_vec3 k = gz_normalize(axis), along = gz_scale(k, gz_dot(k, v));
  return gz_add(gz_add(along, gz_scale(gz_sub(v, along), cos(radians))),
                gz_scale(gz_cross(k, v), sin(radians)));
}

static graze_vec3 apply_directly(const gz_rig *rig, gz_operation operation, double time,
                                 graze_vec3 p) {
  double v[STRIDE];
  for (uint32_t i = STRIDE; i-- > 0;) {
    v[i] = rig->values[operation.slot + i];
    if (rig->curves[operation.slot + i]) {
      gz_curve_evaluate(rig->curves[operation.slot + i], rig->clock, time, &v[i]);
    }
  }
  graze_vec3 first = gz_vec_at(v);
  switch (operation.kind) {
  case GZ_MOVE:
    return gz_add(p, first);
  case GZ_SLIDE:
    return gz_add(p, gz_scale(first, v[3]));
  case GZ_TURN:
    return turned(p, first, 2 * atan2(gz_length(first), v[3]));
  case GZ_HINGE:
    return turned(p, first, v[3] * GZ_RADIANS_PER_DEGREE);
  case GZ_SCALE:
    return gz_vec(p.x * v[0], p.y * v[1], p.z * v[2]);
  default:
    return gz_vec(gz_dot(first, p), gz_dot(gz_vec_at(v + 3), p), gz_dot(gz_vec_at(v + 6), p));
  }
}

TEST(poses_and_stretches_make_up_the_product_of_the_operations) {
  rng random = rng_seeded();
  for (int trial = 0; trial < 2000; trial++) {
    gz_rig *rig = random_rig(&random, true);
    double time = rng_real(&random, 0, 6);
    graze_vec3 point = rng_point(&random, 1), expected = point;
    for (uint32_t i = OPERATIONS; i-- > 0;) {
      expected = apply_directly(rig, rig->operations[i], time, expected);
    }
    for (uint32_t node = NODES; node-- > 0;) {
      gz_linear inherited = gz_rig_inherited(rig, node, time);
      gz_node_map frame = gz_rig_map(rig, node, &inherited, time);
      point = graze_pose_apply(frame.pose,
                               node == NODES - 1 ? gz_linear_apply(&frame.stretch, point) : point);
    }
    assert_vec_near(point, expected, 1e-9);
    gz_rig_release(rig);
  }
}

static graze_vec3 turn_between(graze_pose from, graze_pose to, double span) {
  graze_vec3 axis;
  double degrees = gz_shortest_turn(from.rotation, to.rotation, &axis);
  return gz_scale(axis, degrees / span);
}

static void check_within(graze_vec3 v, graze_vec3 bound) {
  for (int axis = 0; axis < 3; axis++) {
    assert_true(fabs(gz_component(v, axis)) <= gz_component(bound, axis) * 1.001 + 1e-3);
  }
}

static void check_bound(const graze_motion_def *def, double time, double span, double end) {
  graze_pose at[3], start = graze_pose_identity();
  graze_movement movement;
  def->bound(def->state, &start, time, end, &movement);
  for (int i = 0; i < 3; i++) {
    assert_ok(def->evaluate(def->state, &start, time + i * span, &at[i]));
  }
  graze_vec3 before = gz_scale(gz_sub(at[1].position, at[0].position), 1 / span);
  graze_vec3 after = gz_scale(gz_sub(at[2].position, at[1].position), 1 / span);
  check_within(before, movement.speed);
  check_within(gz_scale(gz_sub(after, before), 1 / span), movement.acceleration);
  before = turn_between(at[0], at[1], span);
  after = turn_between(at[1], at[2], span);
  assert_true(gz_length(before) <= movement.turn_rate * 1.001 + 1e-3);
  assert_true(gz_length(gz_sub(after, before)) / span <= movement.turn_acceleration * 1.001 + 1e-2);
  assert_true(gz_length(gz_cross(before, movement.turn_axis)) <= 1e-4);
}

TEST(bounds_hold_up_to_the_next_corner) {
  rng random = rng_seeded();
  int checked = 0;
  for (int trial = 0; trial < 3000; trial++) {
    gz_rig *rig = random_rig(&random, trial % 4 == 0);
    graze_motion *motion = NULL;
    assert_ok(gz_rig_motion(rig, (uint32_t)rng_int(&random, 0, NODES - 1), &motion));
    gz_rig_release(rig);
    const graze_motion_def *def = &motion->def;
    for (double time = 0; def->bound && time < 6;) {
      double corner = gz_min(def->next_corner(def->state, time), 6), span = 1e-4;
      assert_true(corner > time);
      if (corner - time > 3 * span) {
        check_bound(def, time, span, corner);
        check_bound(def, rng_real(&random, time, corner - 3 * span), span, corner);
        checked++;
      }
      time = corner;
    }
    graze_motion_release(motion);
  }
  assert_true(checked > 3000);
}

TEST(a_joint_has_exact_bounds) {
  gz_rig *rig = gz_rig_begin(1, 2, 7);
  rig->clock.duration = 2;
  rig->nodes[0] = (gz_rig_node){.parent = -1, .operation_count = 2};
  rig->operations[0] = (gz_operation){.kind = GZ_MOVE};
  rig->operations[1] = (gz_operation){.kind = GZ_HINGE, .slot = 3};
  rig->values[0] = rig->values[4] = 5;
  gz_curve curve = {2, false, (double[]){0, 2}, (double[]){0, 700}, (char[]){'S', 'S'}, NULL, NULL};
  assert_ok(gz_rig_set_curve(rig, 6, &curve));
  assert_ok(gz_rig_finish(rig));
  graze_motion *motion = NULL;
  assert_ok(gz_rig_motion(rig, 0, &motion));
  graze_movement movement;
  motion->def.bound(motion->def.state, NULL, 1, 2, &movement);
  assert_memory_equal(&movement, (&(graze_movement){.turn_rate = 350, .turn_axis = {0, 1, 0}}),
                      sizeof movement);
  graze_motion_release(motion);
  gz_rig_release(rig);
}

TEST(a_matrix_splits_into_a_turn_and_a_stretch) {
  rng random = rng_seeded();
  for (int trial = 0; trial < 1000; trial++) {
    bool is_quarter = trial % 2;
    graze_quat turn =
        is_quarter ? graze_quat_euler(90 * rng_int(&random, 0, 3), 90 * rng_int(&random, 0, 3),
                                      90 * rng_int(&random, 0, 3))
                   : rng_rotation(&random);
    double factor = rng_int(&random, 0, 1) ? 3 : -0.25;
    gz_linear scale = gz_diagonal(gz_vec(factor, factor, factor)), stretch;
    gz_linear rotation = gz_linear_of_rotation(turn), map = gz_linear_multiply(&rotation, &scale);
    gz_linear found = gz_linear_of_rotation(gz_split_rotation(&map, &stretch));
    assert_true(gz_linear_near(&found, &rotation, is_quarter ? 0 : 1e-14));
    assert_true(gz_linear_near(&stretch, &scale, is_quarter ? 0 : 1e-14));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(poses_and_stretches_make_up_the_product_of_the_operations),
      cmocka_unit_test(bounds_hold_up_to_the_next_corner),
      cmocka_unit_test(a_joint_has_exact_bounds),
      cmocka_unit_test(a_matrix_splits_into_a_turn_and_a_stretch),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
