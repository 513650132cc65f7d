// Jointed models. Their checks are held to what the world finds when the joints are really set.
// label: threads
#include <stdio.h>
#include <string.h>

#include "geometry/transform.h"
#include "support/worlds.h"

enum {
  MOST_JOINTS = 9,
  ROWS = 42, ///< no multiple of the lanes
};

typedef struct cell {
  graze_world *world;
  graze_model *model;
  graze_body_id root;
  graze_joint joints[MOST_JOINTS];
  uint32_t chosen[MOST_JOINTS];
  size_t joint_count, width;
  double scale;
} cell;

static graze_mesh *united(graze_mesh *a, graze_mesh *b, graze_pose pose_of_b) {
  graze_shape parts[] = {{a, {1, 1, 1}, graze_pose_identity()}, {b, {1, 1, 1}, pose_of_b}};
  graze_mesh *mesh;
  assert_ok(graze_mesh_unite(parts, 2, &mesh));
  graze_mesh_release(a);
  graze_mesh_release(b);
  return mesh;
}

/// A box with a cavity, or without `lid`, with its top left out.
static graze_mesh *hollow_box(double size, bool lid) {
  graze_mesh *box = mesh_between(gz_vec(-size, -size, -size), gz_vec(size, size, size)), *mesh;
  graze_vec3 vertices[16];
  uint32_t indices[72];
  for (int i = 0; i < 16; i++) {
    vertices[i] = gz_scale(graze_mesh_vertices(box)[i % 8], i < 8 ? 1 : 0.8);
  }
  for (int i = 0; i < 72; i++) {
    indices[i] = i < 36 ? graze_mesh_indices(box)[i] : graze_mesh_indices(box)[71 - i] + 8;
  }
  assert_ok(graze_mesh_create(vertices, lid ? 16 : 8, indices, lid ? 24 : 10, &mesh));
  graze_mesh_release(box);
  return mesh;
}

/// Convex or not, solid or not, of one shell or several, and with few points or many.
static graze_mesh *random_mesh(rng *random, double size) {
  graze_mesh *mesh, *other;
  graze_vec3 sides = gz_scale(gz_add(rng_point(random, 0.9), gz_vec(1, 1, 1)), size);
  switch (rng_int(random, 0, 9)) {
  case 0:
    assert_ok(graze_mesh_sphere(size, 24 * rng_int(random, 0, 1), 0, &mesh));
    return mesh;
  case 1:
    assert_ok(graze_mesh_torus(size, size / 4, 12, 6, &mesh));
    return mesh;
  case 2:
    assert_ok(graze_mesh_sheet(sides.x, sides.y, 2, 2, &mesh));
    return mesh;
  case 3:
    assert_ok(graze_mesh_box(sides, 1, &mesh));
    assert_ok(graze_mesh_cylinder(size / 3, 2 * size, 8, 1, &other));
    return united(mesh, other, (graze_pose){rng_point(random, size), rng_rotation(random)});
  case 4:
    return hollow_box(size, rng_int(random, 0, 1));
  case 6: // nearly closed, and so solid
    assert_ok(graze_mesh_torus(size, size / 3, 8, 5, &other));
    assert_ok(graze_mesh_create(graze_mesh_vertices(other), graze_mesh_vertex_count(other),
                                graze_mesh_indices(other), graze_mesh_triangle_count(other) - 2,
                                &mesh));
    graze_mesh_release(other);
    return mesh;
  case 5:
    sides.z = size / 200;
    break;
  default:
    break;
  }
  assert_ok(graze_mesh_box(sides, 1, &mesh));
  return mesh;
}

static graze_body_id spawn(const cell *scene, graze_mesh *mesh, graze_body_id parent,
                           graze_pose pose) {
  graze_body_def def = graze_body_def_default();
  def.mesh = mesh;
  def.parent = parent;
  def.pose = pose;
  graze_body_id body;
  assert_ok(graze_world_spawn(scene->world, &def, &body));
  graze_mesh_release(mesh);
  return body;
}

static graze_pose pose_at(rng *random, double distance) {
  return (graze_pose){gz_scale(gz_normalize(rng_point(random, 1)), distance), rng_rotation(random)};
}

static graze_selector selector_of(const cell *scene, graze_body_id body) {
  graze_selector selector;
  assert_ok(graze_world_select(scene->world, &(graze_term){.body = body}, 1, &selector));
  return selector;
}

static void add_joint(rng *random, cell *scene) {
  static const char *const names[MOST_JOINTS] = {"a", "b", "c", "d", "e", "f", "g", "h", "i"};
  size_t index = scene->joint_count++;
  int above = rng_int(random, 0, 3) ? (int)index - 1 : rng_int(random, -1, (int)index - 1);
  graze_body_id parent = above < 0 ? scene->root : scene->joints[above].body;
  if (rng_int(random, 0, 3) == 0) {
    parent = spawn(scene, NULL, parent, pose_at(random, 0.2 * scene->scale));
  }
  graze_joint *joint = &scene->joints[index];
  *joint = graze_joint_default();
  joint->name = names[index];
  joint->origin = pose_at(random, scene->scale);
  joint->axis = rng_point(random, 1);
  joint->body = spawn(scene, NULL, parent, joint->origin);
  joint->type = rng_int(random, 0, 3) ? GRAZE_JOINT_REVOLUTE : GRAZE_JOINT_PRISMATIC;
  joint->upper = joint->type == GRAZE_JOINT_REVOLUTE ? 200 : scene->scale;
  joint->lower = -joint->upper;
  joint->offset = rng_int(random, 0, 1) * rng_real(random, -0.1, 0.1) * joint->upper;
  if (index > 0 && rng_int(random, 0, 4) == 0) {
    joint->leader = 0;
    joint->factor = rng_real(random, -1, 1) * joint->upper / scene->joints[0].upper;
    joint->shift = 0.1 * joint->upper;
  } else if (index == 0 || rng_int(random, 0, 5)) {
    scene->chosen[scene->width++] = (uint32_t)index;
  }
  spawn(scene, random_mesh(random, 0.17 * scene->scale), joint->body,
        pose_at(random, 0.45 * scene->scale));
}

static void add_obstacle(rng *random, const cell *scene, graze_pose base, double size) {
  graze_pose pose = pose_at(random, rng_real(random, 1.5, 3.5) * scene->scale);
  pose.position = gz_add(pose.position, base.position);
  graze_body_id body = spawn(scene, random_mesh(random, size), (graze_body_id){0}, pose);
  graze_allow_def allowance = graze_allow_def_default();
  int rule = rng_int(random, 0, 9);
  allowance.depth = rule == 0 ? 0.03 * scene->scale : rule == 1 ? INFINITY : 0;
  if (rule <= 2) {
    assert_ok(
        graze_world_allow(scene->world, selector_of(scene, body), GRAZE_EVERY_BODY, &allowance));
  } else if (rule == 3) {
    assert_ok(graze_world_ignore(scene->world, selector_of(scene, body), GRAZE_EVERY_BODY));
  }
}

/// A tree of joints among obstacles, at any scale and far from the origin.
static cell random_cell(rng *random, int threads) {
  cell scene = {world_with(1, threads, true), .scale = ldexp(1.3, rng_int(random, -20, 20))};
  graze_pose base = pose_at(random, rng_int(random, 0, 1) * 1000 * scene.scale);
  scene.root = spawn(&scene, random_mesh(random, 0.1 * scene.scale), (graze_body_id){0}, base);
  for (int joints = rng_int(random, 1, MOST_JOINTS); joints > 0; joints--) {
    add_joint(random, &scene);
  }
  int obstacles = rng_int(random, 0, 3) ? rng_int(random, 1, 5) : 40;
  for (int i = 0; i < obstacles; i++) {
    add_obstacle(random, &scene, base, (obstacles > 5 ? 0.2 : 0.8) * scene.scale);
  }
  assert_ok(
      graze_model_create(scene.world, scene.root, scene.joints, scene.joint_count, &scene.model));
  return scene;
}

static void free_cell(const cell *scene) {
  graze_world_destroy(scene->world);
  graze_model_destroy(scene->model);
}

/// Each second row is within `share` of the range from the one before.
static void random_rows(rng *random, const cell *scene, double share, double *values) {
  for (size_t i = 0; i < ROWS * scene->width; i++) {
    double limit = scene->joints[scene->chosen[i % scene->width]].upper;
    values[i] = rng_real(random, -limit, limit);
    if (i / scene->width % 2) {
      values[i] = values[i - scene->width] * (1 - share) + values[i] * share;
    }
  }
}

static bool in_model(const cell *scene, graze_body_id body) {
  graze_body_info info = {.parent = body};
  while (info.parent.generation && info.parent.generation != scene->root.generation) {
    assert_ok(graze_body_get_info(scene->world, info.parent, &info));
  }
  return info.parent.generation != 0;
}

static bool is_pair(graze_model_hit hit, graze_body_id a, graze_body_id b) {
  return hit.a.generation == a.generation && hit.b.generation == b.generation;
}

static void jump_along(const cell *scene, const double *from, const double *to, double fraction) {
  double row[MOST_JOINTS];
  for (size_t i = 0; i < scene->width; i++) {
    row[i] = fraction == 1 ? to[i] : from[i] + (to[i] - from[i]) * fraction;
  }
  assert_ok(graze_model_jump_joints(scene->model, scene->chosen, scene->width, row));
}

/// Whether the model is in a contact now; with `hit`, in that one.
static bool collides(const cell *scene, const graze_model_hit *hit) {
  graze_contact *const *contacts;
  size_t count;
  assert_ok(graze_world_contacts(scene->world, GRAZE_DETAIL_ANY, &contacts, &count));
  for (size_t i = 0; i < count; i++) {
    graze_contact_info info = graze_contact_get_info(contacts[i]);
    if (hit ? is_pair(*hit, info.a, info.b) : in_model(scene, info.a) || in_model(scene, info.b)) {
      return true;
    }
  }
  return false;
}

TEST(poses_agree_with_the_world) {
  rng random = rng_seeded();
  int hit_count = 0, rounds = 60;
  for (int round = 0; round < share_of(rounds); round++) {
    cell scene = random_cell(&random, 1);
    double values[ROWS * MOST_JOINTS];
    graze_model_hit hits[ROWS];
    random_rows(&random, &scene, 1, values);
    assert_ok(graze_model_check_poses(scene.model, scene.chosen, scene.width, values, ROWS, hits));
    for (int i = 0; i < ROWS; i++) {
      const double *row = &values[i * scene.width];
      jump_along(&scene, row, row, 1);
      bool is_hit = hits[i].a.generation != 0;
      if (collides(&scene, is_hit ? &hits[i] : NULL) != is_hit) {
        fail_msg("round %d, row %d: the check gives %d", round, i, is_hit);
      }
      hit_count += is_hit;
    }
    free_cell(&scene);
  }
  assert_came_up(hit_count >= rounds * ROWS / 10 && hit_count <= rounds * ROWS * 9 / 10);
}

/// Bisects to the very edge of a contact, where the filter's margins are all that keep it right.
TEST(poses_agree_at_the_edge_of_a_contact) {
  rng random = rng_seeded();
  int edges = 0;
  for (int round = 0; round < share_of(60); round++) {
    cell scene = random_cell(&random, 1);
    double values[ROWS * MOST_JOINTS], *ends[2] = {NULL, NULL};
    graze_model_hit hits[ROWS], hit;
    random_rows(&random, &scene, 1, values);
    assert_ok(graze_model_check_poses(scene.model, scene.chosen, scene.width, values, ROWS, hits));
    for (int i = 0; i < ROWS; i++) {
      ends[hits[i].a.generation != 0] = &values[i * scene.width];
    }
    for (int halving = 0; ends[0] && ends[1] && halving < 36; halving++) {
      double row[MOST_JOINTS];
      for (size_t i = 0; i < scene.width; i++) {
        row[i] = (ends[0][i] + ends[1][i]) / 2;
      }
      assert_ok(graze_model_check_poses(scene.model, scene.chosen, scene.width, row, 1, &hit));
      jump_along(&scene, row, row, 1);
      assert_int_equal(collides(&scene, NULL), hit.a.generation != 0);
      memcpy(ends[hit.a.generation != 0], row, scene.width * sizeof *row);
      edges += halving == 0;
    }
    free_cell(&scene);
  }
  assert_came_up(edges >= 20);
}

/// The first `enter` of the model in a step that sweeps it along a path.
static graze_model_hit step_along(const cell *scene, const double *from, const double *to) {
  jump_along(scene, from, to, 0);
  if (collides(scene, NULL)) {
    return (graze_model_hit){.a = scene->root};
  }
  assert_ok(graze_world_step(scene->world));
  double start = graze_world_time(scene->world);
  assert_ok(graze_model_set_joints(scene->model, scene->chosen, scene->width, to));
  assert_ok(graze_world_step(scene->world));
  size_t count;
  const graze_event *events = graze_world_events(scene->world, &count);
  graze_model_hit first = {.fraction = INFINITY};
  for (size_t i = 0; i < count; i++) {
    if (events[i].type == GRAZE_EVENT_ENTER && events[i].impact_time - start < first.fraction) {
      assert_true(events[i].has_impact);
      first = (graze_model_hit){events[i].a, events[i].b, events[i].impact_time - start};
    }
  }
  return first;
}

TEST(paths_agree_with_a_step_and_with_samples) {
  rng random = rng_seeded();
  int free_paths = 0, touches = 0, between_free_ends = 0;
  for (int round = 0; round < share_of(18); round++) {
    cell scene = random_cell(&random, 1);
    double values[ROWS * MOST_JOINTS];
    graze_model_hit any[ROWS / 2], first[ROWS / 2];
    random_rows(&random, &scene, round % 3 == 0 ? 0.02 : round % 3 == 1 ? 0.2 : 0.6, values);
    assert_ok(graze_model_check_paths(scene.model, scene.chosen, scene.width, values, ROWS / 2,
                                      false, any));
    assert_ok(graze_model_check_paths(scene.model, scene.chosen, scene.width, values, ROWS / 2,
                                      true, first));
    for (int i = 0; i < ROWS / 2; i++) {
      const double *from = &values[2 * scene.width * i], *to = from + scene.width;
      bool is_hit = first[i].a.generation != 0;
      assert_int_equal(any[i].a.generation != 0, is_hit);
      for (int sample = 0; sample <= 16; sample++) {
        double fraction = sample == 0 ? 0 : rng_real(&random, 0, is_hit ? first[i].fraction : 1);
        jump_along(&scene, from, to, fraction);
        assert_int_equal(collides(&scene, NULL), is_hit && first[i].fraction == 0);
      }
      graze_model_hit stepped = step_along(&scene, from, to);
      assert_int_equal(stepped.a.generation != 0, is_hit);
      if (is_hit && first[i].fraction > 0) {
        assert_near(first[i].fraction, stepped.fraction, 1e-3);
        between_free_ends += !collides(&scene, NULL);
        touches++;
      }
      free_paths += !is_hit;
    }
    free_cell(&scene);
  }
  assert_came_up(free_paths >= 40 && touches >= 20 && between_free_ends >= 6);
}

TEST(threads_and_the_size_of_a_batch_change_no_answer) {
  enum {
    COPIES = 8
  };
  rng random = rng_seeded();
  for (int round = 0; round < share_of(6); round++) {
    cell scene = random_cell(&random, 2);
    double values[COPIES * ROWS * MOST_JOINTS];
    graze_model_hit hits[COPIES * ROWS], alone;
    for (size_t copy = 0; copy < COPIES; copy++) {
      random_rows(&random, &scene, 0.05, &values[copy * ROWS * scene.width]);
    }
    size_t count = (size_t)COPIES * ROWS, width = scene.width;
    assert_ok(graze_model_check_poses(scene.model, scene.chosen, width, values, count, hits));
    for (size_t i = 0; i < count; i++) {
      assert_ok(
          graze_model_check_poses(scene.model, scene.chosen, width, &values[i * width], 1, &alone));
      assert_memory_equal(&alone, &hits[i], sizeof alone);
    }
    assert_ok(
        graze_model_check_paths(scene.model, scene.chosen, width, values, count / 2, true, hits));
    for (size_t i = 0; i < count / 2; i++) {
      assert_ok(graze_model_check_paths(scene.model, scene.chosen, width, &values[2 * i * width], 1,
                                        true, &alone));
      assert_memory_equal(&alone, &hits[i], sizeof alone);
    }
    free_cell(&scene);
  }
}

TEST(a_body_pose_is_the_one_that_the_joints_give) {
  rng random = rng_seeded();
  for (int round = 0; round < share_of(20); round++) {
    cell scene = random_cell(&random, 1);
    double values[ROWS * MOST_JOINTS];
    random_rows(&random, &scene, 1, values);
    graze_body_id last = scene.joints[scene.joint_count - 1].body;
    graze_pose foretold, found;
    assert_ok(
        graze_model_body_pose(scene.model, scene.chosen, scene.width, values, last, &foretold));
    jump_along(&scene, values, values, 1);
    assert_ok(graze_body_world_pose(scene.world, last, &found));
    assert_true(gz_pose_equal(foretold, found));
    free_cell(&scene);
  }
}

/// A blade from 1 to 2 along X that turns about Z, and a second joint that mimics the first.
static cell fan_cell(void) {
  cell scene = {world_new(true), .joint_count = 2, .width = 1};
  scene.root = spawn(&scene, NULL, (graze_body_id){0}, graze_pose_identity());
  for (int i = 0; i < 2; i++) {
    graze_mesh *mesh = i ? NULL : mesh_between(gz_vec(1, -0.01, 0), gz_vec(2, 0, 1));
    scene.joints[i] = graze_joint_default();
    scene.joints[i].name = i ? "echo" : "fan";
    scene.joints[i].body = spawn(&scene, mesh, scene.root, graze_pose_identity());
  }
  scene.joints[0].lower = -10;
  scene.joints[1].leader = 0;
  assert_ok(graze_model_create(scene.world, scene.root, scene.joints, 2, &scene.model));
  return scene;
}

TEST(a_first_touch_is_where_geometry_puts_it) {
  cell scene = fan_cell();
  graze_body_id post = spawn_box(scene.world, "post", gz_vec(-0.001, 1.4, 0), gz_vec(0, 1.5, 1));
  graze_model_hit hits[3];
  const double paths[] = {0, 720, 0, 89.99, 460, 100};
  assert_ok(graze_model_check_paths(scene.model, scene.chosen, 1, paths, 3, true, hits));
  assert_true(is_pair(hits[0], scene.joints[0].body, post));
  assert_near(hits[0].fraction, 90.0 / 720, 1e-6);
  assert_int_equal(hits[1].a.generation, 0);
  // Backward, the blade's far face meets the post's near corner.
  double degrees =
      90 + graze_atan2(0.001, 1.4) + asin(0.01 / hypot(0.001, 1.4)) / GZ_RADIANS_PER_DEGREE;
  assert_near(hits[2].fraction, (100 - degrees) / 360, 1e-6);
  free_cell(&scene);
}

TEST(a_check_sees_each_change_of_the_world) {
  cell scene = fan_cell();
  graze_model_hit hit;
  const double row[] = {90};
#define assert_hit(expected)                                                                       \
  do {                                                                                             \
    assert_ok(graze_model_check_poses(scene.model, scene.chosen, 1, row, 1, &hit));                \
    assert_int_equal(hit.a.generation != 0, expected);                                             \
  } while (0)
  assert_hit(false);
  graze_body_id room = spawn_box(scene.world, "room", gz_vec(-3, 0.5, -3), gz_vec(3, 3, 3));
  assert_hit(true);
  graze_solidity hollow = GRAZE_SOLID_NO, solid = GRAZE_SOLID_YES;
  assert_ok(graze_body_set(scene.world, room, &(graze_body_changes){.solid = &hollow}));
  assert_hit(false);
  assert_ok(graze_body_set(scene.world, room, &(graze_body_changes){.solid = &solid}));
  assert_hit(true);
  assert_ok(graze_model_set_offsets(scene.model, scene.chosen, 1, (double[]){180}));
  assert_hit(false);
  move_body(scene.world, room, gz_vec(0, -3.5, 0));
  assert_hit(true);
  graze_allow_def allowance = {.depth = INFINITY, .from = 0, .to = 0.5};
  assert_ok(graze_world_allow(scene.world, GRAZE_EVERY_BODY, GRAZE_EVERY_BODY, &allowance));
  assert_hit(false);
  assert_ok(graze_world_step(scene.world));
  assert_ok(graze_world_step(scene.world));
  assert_hit(true);
  assert_ok(graze_world_remove(scene.world, room));
  assert_hit(false);
  free_cell(&scene);
}

TEST(wrong_joints_and_values_are_refused) {
  cell scene = fan_cell();
  graze_model *model = scene.model;
  graze_model_hit hits[2];
  assert_fails(graze_model_check_poses(model, scene.chosen, 1, (double[]){0, -11}, 2, hits),
               GRAZE_ERROR_ARGUMENT, "row 2: the joint \"fan\" can't be at -11");
  assert_fails(
      graze_model_check_paths(model, scene.chosen, 1, (double[]){0, 1, NAN, 2}, 2, false, hits),
      GRAZE_ERROR_ARGUMENT, "row 3: the joint \"fan\" must have a finite value");
  assert_fails(graze_model_check_paths(model, scene.chosen, 1, (double[]){0, 2e6}, 1, false, hits),
               GRAZE_ERROR_LIMIT, "row 2: the joint \"fan\" turns by 2000000 degrees");
  const double zeros[2] = {0};
  assert_fails(graze_model_set_joints(model, (uint32_t[]){1}, 1, zeros), GRAZE_ERROR_ARGUMENT,
               "mimics \"fan\"");
  assert_fails(graze_model_set_joints(model, (uint32_t[]){0, 0}, 2, zeros), GRAZE_ERROR_ARGUMENT,
               "given twice");
  assert_fails(graze_model_set_joints(model, (uint32_t[]){2}, 1, zeros), GRAZE_ERROR_ARGUMENT,
               "no joint 2");
  assert_int_equal(graze_model_find_joint(model, "echo"), 1);
  assert_int_equal(graze_model_find_joint(model, "ech"), GRAZE_NO_JOINT);

  graze_joint joints[2] = {scene.joints[0], scene.joints[0]};
  assert_fails(graze_model_create(scene.world, scene.root, joints, 2, &model), GRAZE_ERROR_ARGUMENT,
               "that name");
  joints[1].name = "twin";
  assert_fails(graze_model_create(scene.world, scene.root, joints, 2, &model), GRAZE_ERROR_ARGUMENT,
               "that body");
  joints[0].body = scene.root;
  assert_fails(graze_model_create(scene.world, scene.root, joints, 1, &model), GRAZE_ERROR_ARGUMENT,
               "below the root");
  assert_ok(graze_world_remove(scene.world, scene.root));
  assert_fails(graze_model_set_joints(model, scene.chosen, 1, zeros), GRAZE_ERROR_STALE, "removed");
  free_cell(&scene);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(poses_agree_with_the_world),
      cmocka_unit_test(poses_agree_at_the_edge_of_a_contact),
      cmocka_unit_test(paths_agree_with_a_step_and_with_samples),
      cmocka_unit_test(threads_and_the_size_of_a_batch_change_no_answer),
      cmocka_unit_test(a_body_pose_is_the_one_that_the_joints_give),
      cmocka_unit_test(a_first_touch_is_where_geometry_puts_it),
      cmocka_unit_test(a_check_sees_each_change_of_the_world),
      cmocka_unit_test(wrong_joints_and_values_are_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
