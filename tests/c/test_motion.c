// The built-in motions against closed forms, and their bounds against dense sampling.
#include "geometry/transform.h"
#include "motion/motion.h"
#include "support/check.h"

#define V gz_vec

static const graze_pose START = {{1, 2, 3}, {0, 0, 0, 1}};

static graze_pose pose_at(const graze_motion *motion, graze_pose start, double time) {
  graze_pose pose;
  assert_ok(graze_motion_evaluate(motion, start, time, &pose));
  return pose;
}

static void check_position(const graze_motion *motion, double time, graze_vec3 expected) {
  assert_vec_near(pose_at(motion, START, time).position, expected, 0);
}

TEST(formulas_give_their_closed_forms) {
  graze_motion *linear, *spin, *swing;
  assert_ok(graze_motion_linear(V(1, 0, 0), V(0, 0, -2), &linear));
  check_position(linear, 3, V(4, 2, -6));
  assert_ok(graze_motion_spin(V(0, 0, 5), 90, &(graze_vec3){1, 0, 0}, &spin));
  check_position(spin, 1, V(-1, 0, 3));
  assert_vec_near(graze_pose_apply(pose_at(spin, START, 1), V(1, 0, 0)), V(-1, 1, 3), 0);
  assert_ok(graze_motion_oscillate(V(0, 2, 0), 4, &swing));
  check_position(swing, 1, V(1, 4, 3));
  check_position(swing, 4002, V(1, 2, 3));
  graze_motion_release(linear);
  graze_motion_release(spin);
  graze_motion_release(swing);
}

TEST(a_move_eases_and_then_holds) {
  const double quarter[] = {4, 1, 7, 2.5, 0};
  for (graze_ease ease = GRAZE_EASE_LINEAR; ease <= GRAZE_EASE_STEP; ease++) {
    graze_motion *move;
    assert_ok(graze_motion_move_to(&(graze_vec3){17, 2, 3}, NULL, 2, ease, &move));
    check_position(move, 0.5, V(1 + quarter[ease], 2, 3));
    check_position(move, 2, V(17, 2, 3));
    check_position(move, 9, V(17, 2, 3));
    graze_motion_release(move);
  }
}

TEST(keyframes_loop_and_sequences_carry_on) {
  graze_keyframe keys[] = {{1, {.position = {0, 0, 0}}, true, false},
                           {3, {.position = {4, 0, 0}}, true, false}};
  graze_motion *loop, *drift, *sequence;
  assert_ok(graze_motion_keyframes(keys, 2, GRAZE_EASE_LINEAR, true, &loop));
  check_position(loop, 0.5, V(0, 0, 0));
  check_position(loop, 5, V(2, 0, 0));
  assert_ok(graze_motion_linear(V(0, 1, 0), V(0, 0, 0), &drift));
  graze_sequence_part parts[] = {{drift, 1}, {NULL, 1}, {loop, 2}, {drift, 2}};
  assert_ok(graze_motion_sequence(parts, 4, &sequence));
  check_position(sequence, 1.5, V(1, 3, 3));
  check_position(sequence, 5, V(2, 1, 0));
  check_position(sequence, 50, V(2, 2, 0));
  assert_near(graze_motion_duration(sequence), 6, 0);
  keys[1].time = 1;
  assert_fails(graze_motion_keyframes(keys, 2, GRAZE_EASE_LINEAR, false, &loop),
               GRAZE_ERROR_ARGUMENT, "must increase");
  graze_motion_release(loop);
  graze_motion_release(drift);
  graze_motion_release(sequence);
}

static graze_motion *random_simple_motion(rng *random) {
  graze_motion *motion;
  graze_vec3 first = rng_point(random, 3), second = rng_point(random, 3);
  graze_ease ease = (graze_ease)rng_int(random, GRAZE_EASE_LINEAR, GRAZE_EASE_STEP);
  graze_keyframe keys[4];
  for (int i = 0; i < 4; i++) {
    int has = rng_int(random, 1, 3);
    keys[i] = (graze_keyframe){0.7 * i + rng_real(random, 0, 0.5),
                               {rng_point(random, 3), rng_rotation(random)},
                               has & 1,
                               has & 2};
  }
  int kind = rng_int(random, 0, 4);
  assert_ok(kind == 0   ? graze_motion_linear(first, second, &motion)
            : kind == 1 ? graze_motion_spin(first, rng_real(random, -400, 400),
                                            rng_int(random, 0, 1) ? &second : NULL, &motion)
            : kind == 2 ? graze_motion_oscillate(first, rng_real(random, 0.5, 3), &motion)
            : kind == 3 ? graze_motion_move_to(&first, &keys[0].pose.rotation, 2, ease, &motion)
                        : graze_motion_keyframes(keys, 4, ease, rng_int(random, 0, 1), &motion));
  return motion;
}

static graze_motion *random_motion(rng *random) {
  if (rng_int(random, 0, 2)) {
    return random_simple_motion(random);
  }
  graze_sequence_part parts[] = {
      {random_simple_motion(random), 1.1}, {NULL, 0.1}, {random_simple_motion(random), 2}};
  graze_motion *sequence;
  assert_ok(graze_motion_sequence(parts, 3, &sequence));
  graze_motion_release(parts[0].motion);
  graze_motion_release(parts[2].motion);
  return sequence;
}

enum {
  SAMPLES = 64
};

static void check_bound(double sampled, double bound) {
  assert_true(sampled <= bound * (1 + 1e-6) + 1e-5);
  assert_true(bound <= sampled * 1.25 + 0.3);
}

static void check_movement(const graze_motion *motion, graze_pose start, double from, double to) {
  graze_movement movement;
  motion->def.bound(motion->def.state, &start, from, to, &movement);
  double tick = (to - from) / (SAMPLES + 1), turn_rate = 0;
  graze_vec3 speed = {0}, acceleration = {0}, last_velocity = {0}, axis;
  graze_pose last = pose_at(motion, start, from);
  for (int i = 1; i <= SAMPLES; i++) {
    graze_pose pose = pose_at(motion, start, from + i * tick);
    graze_vec3 velocity = gz_scale(
        gz_sub(graze_pose_apply(pose, movement.anchor), graze_pose_apply(last, movement.anchor)),
        1 / tick);
    speed = gz_vec_max(speed, gz_abs(velocity));
    acceleration =
        gz_vec_max(acceleration, gz_scale(gz_abs(gz_sub(velocity, last_velocity)), (i > 1) / tick));
    double turn = gz_shortest_turn(last.rotation, pose.rotation, &axis);
    assert_true(turn < 1e-6 || gz_length(gz_cross(axis, movement.turn_axis)) < 1e-5);
    turn_rate = gz_max(turn_rate, turn / tick);
    last = pose;
    last_velocity = velocity;
  }
  check_bound(turn_rate, movement.turn_rate);
  for (int i = 0; i < 3; i++) {
    check_bound(gz_component(speed, i), gz_component(movement.speed, i));
    check_bound(gz_component(acceleration, i), gz_component(movement.acceleration, i));
  }
}

TEST(movement_bounds_hold_and_are_tight_between_corners) {
  rng random = rng_seeded();
  for (int round = 0; round < 600; round++) {
    graze_motion *motion = random_motion(&random);
    graze_pose start = {rng_point(&random, 3), rng_rotation(&random)};
    double from = 0;
    while (from < 4) {
      double to = from + rng_real(&random, 0.05, 0.5);
      to = motion->def.next_corner ? gz_min(to, motion->def.next_corner(motion->def.state, from))
                                   : to;
      assert_true(to > from);
      if (to - from > 0.01) {
        check_movement(motion, start, from, to);
      }
      from = to;
    }
    graze_motion_release(motion);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(formulas_give_their_closed_forms),
      cmocka_unit_test(a_move_eases_and_then_holds),
      cmocka_unit_test(keyframes_loop_and_sequences_carry_on),
      cmocka_unit_test(movement_bounds_hold_and_are_tight_between_corners),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
