#include "geometry/transform.h"
#include "support/check.h"

TEST(sine_and_cosine_match_long_double) {
  rng random = rng_seeded();
  for (int round = 0; round < 20000; round++) {
    double degrees = rng_real(&random, -720, 720), sine, cosine;
    graze_sin_cos(degrees, &sine, &cosine);
    assert_near(sine, (double)sinl(degrees * M_PIl / 180), 3e-16);
    assert_near(cosine, (double)cosl(degrees * M_PIl / 180), 3e-16);
    assert_near(graze_atan2(sine, cosine), (double)(atan2l(sine, cosine) * 180 / M_PIl), 1e-13);
  }
}

TEST(products_of_quarter_turns_are_exact) {
  rng random = rng_seeded();
  graze_pose pose = graze_pose_identity();
  graze_vec3 expected = {0.1, 0.7, 1.3};
  for (int round = 0; round < 2000; round++) {
    int axis = rng_int(&random, 0, 2), quarters = rng_int(&random, 1, 7);
    graze_quat turn = graze_quat_euler(90.0 * quarters * (axis == 0), 90.0 * quarters * (axis == 1),
                                       90.0 * quarters * (axis == 2));
    pose.rotation = graze_quat_multiply(turn, pose.rotation);
    for (int i = 0; i < quarters; i++) {
      graze_vec3 p = expected;
      expected = (graze_vec3[]){{p.x, -p.z, p.y}, {p.z, p.y, -p.x}, {-p.y, p.x, p.z}}[axis];
    }
    assert_vec_near(graze_pose_apply(pose, gz_vec(0.1, 0.7, 1.3)), expected, 0);
    // Spun about the vertical, it still rests exactly.
    graze_quat yaw = graze_quat_euler(0, 0, rng_real(&random, 0, 360));
    graze_pose spun = {{0, 0, 0}, graze_quat_multiply(yaw, pose.rotation)};
    assert_near(graze_pose_apply(spun, gz_vec(0.1, 0.7, 1.3)).z, expected.z, 0);
  }
}

TEST(a_pose_undoes_its_inverse) {
  rng random = rng_seeded();
  for (int round = 0; round < 200; round++) {
    graze_pose pose = {rng_point(&random, 10), rng_rotation(&random)};
    graze_vec3 point = rng_point(&random, 10);
    assert_vec_near(graze_pose_apply(graze_pose_compose(graze_pose_inverse(pose), pose), point),
                    point, 1e-13);
  }
}

TEST(slerp_takes_the_short_way) {
  graze_quat from = graze_quat_euler(0, 0, 10), to = graze_quat_euler(0, 0, 350);
  graze_pose middle = {{0, 0, 0}, graze_quat_slerp(from, to, 0.5)};
  assert_vec_near(graze_pose_apply(middle, gz_vec(1, 0, 0)), gz_vec(1, 0, 0), 1e-15);
}

TEST(bad_poses_are_refused) {
  assert_fails(graze_pose_normalize(&(graze_pose){{NAN, 0, 0}, {0, 0, 0, 1}}), GRAZE_ERROR_ARGUMENT,
               "position");
  assert_fails(graze_pose_normalize(&(graze_pose){{1e31, 0, 0}, {0, 0, 0, 1}}), GRAZE_ERROR_LIMIT,
               "1e+30");
  assert_fails(graze_pose_normalize(&(graze_pose){{0, 0, 0}, {0, 0, 0, 0}}), GRAZE_ERROR_ARGUMENT,
               "rotation");
  graze_pose tiny = {{0, 0, 0}, {0, 0, 3e-200, 4e-200}};
  assert_ok(graze_pose_normalize(&tiny));
  assert_near(tiny.rotation.w, 0.8, 1e-15);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sine_and_cosine_match_long_double),
      cmocka_unit_test(products_of_quarter_turns_are_exact),
      cmocka_unit_test(a_pose_undoes_its_inverse),
      cmocka_unit_test(slerp_takes_the_short_way),
      cmocka_unit_test(bad_poses_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
