// Trees and the task tree, against brute force in rational arithmetic.
// label: threads
#include "graze/graze.h"
#include "query/overlap/collide.h"
#include "query/self/self.h"
#include "support/figures.h"
#include "support/rational.h"

enum {
  MAX_SOUP = 90
};

/// Small triangles on a lattice, many of them coplanar, touching or without area.
static graze_mesh *lattice_soup(rng *random, double cell, graze_vec3 corner) {
  graze_vec3 vertices[3 * MAX_SOUP];
  uint32_t indices[3 * MAX_SOUP];
  int count = rng_int(random, 1, MAX_SOUP), height = rng_int(random, 0, 3);
  graze_vec3 start = {0, 0, 0};
  for (int i = 0; i < 3 * count; i++) {
    graze_vec3 step = {rng_int(random, 0, 2), 0, 0};
    step.y = rng_int(random, 0, 2);
    step.z = rng_int(random, 0, height > 0);
    if (i % 3 == 0) {
      start = gz_vec(rng_int(random, 0, 7), 0, 0);
      start.y = rng_int(random, 0, 7);
      start.z = rng_int(random, 0, height);
    }
    vertices[i] = gz_add(corner, gz_scale(gz_add(start, step), cell));
    indices[i] = (uint32_t)i;
  }
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(vertices, 3 * (size_t)count, indices, (size_t)count, &mesh));
  return mesh;
}

/// Takes over the mesh.
static gz_instance place(graze_mesh *mesh, graze_pose pose) {
  gz_instance placed = {.transform = gz_transform_of(pose)};
  assert_ok(graze_tree_create(mesh, &placed.tree));
  graze_mesh_release(mesh);
  uint32_t bad_node;
  assert_true(graze_tree_validate(placed.tree, &bad_node));
  return placed;
}

static graze_query_result run(graze_query *query, const gz_instance *a, const gz_instance *b,
                              graze_query_def def) {
  graze_query_result result;
  assert_ok(graze_query_run(query, a->tree, a->transform.pose, b->tree, b->transform.pose, &def,
                            &result));
  return result;
}

typedef bool triangle_test(const gz_triangle *a, const gz_triangle *b);

static void assert_brute_force_pairs(const gz_instance *a, const gz_instance *b,
                                     triangle_test *meet, const graze_query_result *result) {
  size_t found = 0;
  for (uint32_t j = 0, count_b = b->tree->mesh->triangle_count; j < count_b; j++) {
    gz_triangle triangle_b = gz_world_triangle(b, j);
    for (uint32_t i = 0; i < a->tree->mesh->triangle_count; i++) {
      gz_triangle triangle_a = gz_world_triangle(a, i);
      found += meet(&triangle_a, &triangle_b);
    }
  }
  assert_int_equal(result->pair_count, found);
  for (size_t k = 0; k < found; k++) {
    graze_triangle_pair pair = result->pairs[k], before = result->pairs[k ? k - 1 : 0];
    gz_triangle triangle_a = gz_world_triangle(a, pair.a),
                triangle_b = gz_world_triangle(b, pair.b);
    assert_true(meet(&triangle_a, &triangle_b));
    assert_true(k == 0 || gz_pair_key(before.a, before.b) < gz_pair_key(pair.a, pair.b));
  }
}

/// Each pair of trees is given the warm start that the last pair left, and then its own.
static void check_warm_starts(const gz_instance *a, const gz_instance *b, triangle_test *meet,
                              bool hit) {
  static gz_warm_start warm;
  gz_context context = {0};
  for (int round = 0; round < share_of(3); round++) {
    // Without its triangles, the walk starts from the fork.
    warm.triangles = round == 1 ? (gz_hint){0} : warm.triangles;
    context.hits.count = 0;
    assert_ok(gz_collide_parallel(&context, 1, a, b, GRAZE_DETAIL_ANY, &warm));
    assert_int_equal(context.hits.count, hit);
    if (hit) {
      graze_triangle_pair pair = gz_pair_of_key(context.hits.items[0]);
      gz_triangle first = gz_world_triangle(a, pair.a), second = gz_world_triangle(b, pair.b);
      assert_true(meet(&first, &second));
    }
  }
  gz_context_free(&context);
}

/// Checks every way of asking, frees both trees, and gives the number of pairs.
static size_t check_pair(gz_instance a, gz_instance b, triangle_test *meet) {
  graze_query *query;
  assert_ok(graze_query_create(&query));
  graze_query_result all = run(query, &a, &b, (graze_query_def){.threads = 3});
  assert_brute_force_pairs(&a, &b, meet, &all);
  size_t count = all.pair_count;
  assert_int_equal(run(query, &b, &a, (graze_query_def){.threads = 1}).pair_count, count);
  assert_int_equal(run(query, &a, &b, (graze_query_def){.trace = true}).pair_count, count);
  graze_query_result any = run(query, &a, &b, (graze_query_def){GRAZE_DETAIL_ANY, 2, false});
  assert_int_equal(any.pair_count, count > 0);
  if (any.hit) {
    gz_triangle triangle_a = gz_world_triangle(&a, any.pairs->a);
    gz_triangle triangle_b = gz_world_triangle(&b, any.pairs->b);
    assert_true(meet(&triangle_a, &triangle_b));
  }
  check_warm_starts(&a, &b, meet, count > 0);
  graze_query_destroy(query);
  graze_tree_release(a.tree);
  graze_tree_release(b.tree);
  return count;
}

TEST(degenerate_soups_match_rational_brute_force) {
  rng random = rng_seeded();
  const double cells[] = {1, 0.1, 0x1p-400, 1e25, 1e-3};
  size_t pairs = 0;
  for (int round = 0; round < share_of(120); round++) {
    double cell = cells[round % 5];
    // Far from the origin in the mesh, in the world, or so far that world vertices merge.
    graze_vec3 corner = rng_point(&random, round % 4 == 1 ? 1e4 * cell : 0);
    double reach = round % 7 == 2 ? 1e4 : round % 35 == 4 ? 3e15 : 0;
    graze_pose pose_a = {rng_point(&random, reach * cell), {0, 0, 0, 1}};
    if (round % 3 == 1) {
      pose_a.rotation = rng_rotation(&random);
    }
    // Turned about the lattice's middle by quarters, or in its plane, and perhaps nudged.
    double yaw = round % 2 ? 90 * rng_int(&random, 0, 3) : rng_real(&random, 0, 360);
    graze_pose turn = {gz_add(corner, gz_vec(4 * cell, 4 * cell, 0)), {0, 0, 0, 1}};
    graze_pose relative = graze_pose_inverse(turn);
    turn.rotation = graze_quat_euler(0, 0, yaw);
    if (round % 4 == 3) {
      turn.position =
          gz_add(turn.position, rng_point(&random, ldexp(cell, -rng_int(&random, 5, 50))));
    }
    graze_pose pose_b = graze_pose_compose(pose_a, graze_pose_compose(turn, relative));
    gz_instance a = place(lattice_soup(&random, cell, corner), pose_a);
    pairs += check_pair(a, place(lattice_soup(&random, cell, corner), pose_b),
                        rational_triangles_intersect);
  }
  assert_came_up(pairs >= 1000);
}

static graze_mesh *random_primitive(rng *random, double size) {
  graze_mesh *mesh = NULL;
  uint32_t segments = (uint32_t)rng_int(random, 8, 28);
  switch (rng_int(random, 0, 3)) {
  case 0:
    assert_ok(graze_mesh_torus(size, size / 3, segments, 12, &mesh));
    break;
  case 1:
    assert_ok(graze_mesh_cylinder(size / 50, 4 * size, 2 * segments, 1, &mesh));
    break;
  case 2:
    assert_ok(graze_mesh_box(gz_vec(size, 2 * size, size), segments / 4, &mesh));
    break;
  default:
    assert_ok(graze_mesh_sphere(size, segments, 0, &mesh));
  }
  return mesh;
}

// test_triangle.c holds gz_triangles_intersect to rational arithmetic; this holds the filters to
// it.
TEST(primitives_match_brute_force) {
  rng random = rng_seeded();
  size_t pairs = 0;
  for (int round = 0; round < share_of(60); round++) {
    graze_pose pose_a = {rng_point(&random, 5), rng_rotation(&random)};
    graze_mesh *mesh_a = random_primitive(&random, 1), *mesh_b;
    graze_pose relative = {{0, 0, 0}, rng_rotation(&random)};
    if (round % 3 == 0) {
      // A copy, out of place by about as much as the filters can resolve.
      double nudge = ldexp(1, -rng_int(&random, 10, 26));
      mesh_b = graze_mesh_retain(mesh_a);
      relative = (graze_pose){rng_point(&random, nudge),
                              graze_quat_axis_angle(rng_point(&random, 1), 50 * nudge)};
    } else {
      // Centred on a vertex, and up to a million times smaller.
      mesh_b = random_primitive(&random, round % 3 == 1 ? 1 : ldexp(1, -rng_int(&random, 1, 20)));
      relative.position = mesh_a->vertices[rng_int(&random, 0, (int)mesh_a->vertex_count - 1)];
    }
    gz_instance a = place(mesh_a, pose_a);
    pairs +=
        check_pair(a, place(mesh_b, graze_pose_compose(pose_a, relative)), gz_triangles_intersect);
  }
  assert_came_up(pairs >= 2000);
}

/// A box, or triangles among a few points, which share edges in any number and either winding.
static graze_mesh *random_small_mesh(rng *random, double size) {
  graze_mesh *mesh;
  if (rng_int(random, 0, 1)) {
    assert_ok(graze_mesh_box(gz_vec(size, size, ldexp(size, -rng_int(random, 0, 12))), 1, &mesh));
    return mesh;
  }
  graze_vec3 points[12];
  uint32_t indices[3 * 16];
  int point_count = rng_int(random, 4, 12), count = rng_int(random, 1, 16);
  for (int i = 0; i < point_count; i++) {
    points[i] = rng_point(random, size / 2);
  }
  for (int i = 0; i < 3 * count; i++) {
    int next = i % 3 ? (int)indices[i - 1] + rng_int(random, 1, (point_count - 1) / 2)
                     : rng_int(random, 0, point_count);
    indices[i] = (uint32_t)(next % point_count);
  }
  assert_ok(graze_mesh_create(points, (size_t)point_count, indices, (size_t)count, &mesh));
  return mesh;
}

TEST(small_meshes_match_brute_force) {
  rng random = rng_seeded();
  size_t pairs = 0, tabulated = 0;
  for (int round = 0; round < share_of(3000); round++) {
    graze_mesh *mesh_a = random_small_mesh(&random, 1);
    graze_mesh *mesh_b =
        random_small_mesh(&random, round % 2 ? 1 : ldexp(1, -rng_int(&random, 0, 9)));
    graze_pose pose_a = {rng_point(&random, round % 5 ? 1 : ldexp(1, rng_int(&random, 20, 45))),
                         rng_rotation(&random)};
    // A corner of b, or a point of an edge, lies about as near to an edge or a face of a as floats
    // can resolve. A third of them turn about z alone, which keeps edges parallel.
    const graze_mesh *meshes[] = {mesh_a, mesh_b};
    graze_vec3 spots[2];
    for (int side = 0; side < 2; side++) {
      int last = (int)meshes[side]->triangle_count - 1;
      const uint32_t *ids = &meshes[side]->indices[3 * (size_t)rng_int(&random, 0, last)];
      spots[side] = meshes[side]->vertices[ids[0]];
      for (int i = rng_int(&random, 1 - side, 2 - side); i > 0; i--) {
        spots[side] = gz_lerp(spots[side], meshes[side]->vertices[ids[i]], rng_real(&random, 0, 1));
      }
    }
    graze_pose turn = {gz_add(spots[0], rng_point(&random, ldexp(1, -rng_int(&random, 2, 30)))),
                       round % 3 ? rng_rotation(&random) : graze_quat_euler(0, 0, round)};
    graze_pose relative =
        graze_pose_compose(turn, (graze_pose){gz_scale(spots[1], -1), {0, 0, 0, 1}});
    gz_instance a = place(mesh_a, pose_a), b = place(mesh_b, graze_pose_compose(pose_a, relative));
    tabulated += a.tree->small && b.tree->small;
    pairs += check_pair(a, b, gz_triangles_intersect);
  }
  assert_came_up(tabulated >= 1500 && pairs >= 10000);
}

TEST(faces_that_lie_flush_match_brute_force) {
  rng random = rng_seeded();
  size_t pairs = 0;
  for (int round = 0; round < share_of(12); round++) {
    graze_mesh *slab, *block;
    assert_ok(graze_mesh_sheet(4, 4, 16, 16, &slab));
    assert_ok(round % 2 ? graze_mesh_sheet(3, 3, 12, 12, &block)
                        : graze_mesh_box(gz_vec(3, 3, 1), 8, &block));
    // Some are on the lattice, so that corners lie on edges, and some are one rounding apart.
    double gap = round % 6 == 5 ? 0x1p-60 : 0, angle = round < 4 ? 90 : rng_real(&random, 0, 90);
    graze_vec3 position = {rng_int(&random, -4, 4) / 8.0, 0.25, (round % 2 ? 0 : 0.5) + gap};
    pairs += check_pair(place(slab, graze_pose_identity()),
                        place(block, (graze_pose){position, graze_quat_euler(0, 0, angle)}),
                        gz_triangles_intersect);
  }
  assert_came_up(pairs >= 10000);
}

TEST(cost_does_not_grow_with_the_floor) {
  graze_query *query;
  assert_ok(graze_query_create(&query));
  graze_mesh *mesh;
  assert_ok(graze_mesh_sphere(1, 128, 0, &mesh));
  gz_instance ball = place(mesh, (graze_pose){{3, 1, 0.9}, {0, 0, 0, 1}});
  for (int digits = 1; digits <= 12; digits++) {
    assert_ok(graze_mesh_box(gz_vec(pow(10, digits), pow(10, digits), 2), 1, &mesh));
    gz_instance floor = place(mesh, (graze_pose){{0, 0, -1}, {0, 0, 0, 1}});
    graze_query_result result = run(query, &floor, &ball, graze_query_def_default());
    assert_in_range(result.pair_count, 256, 260);
    assert_true(result.box_tests + result.triangle_tests < 6000);
    graze_tree_release(floor.tree);
  }
  graze_tree_release(ball.tree);
  graze_query_destroy(query);
}

TEST(a_fine_mesh_among_a_few_large_faces_is_not_searched_through) {
  rng random = rng_seeded();
  graze_query *query;
  assert_ok(graze_query_create(&query));
  graze_mesh *ball, *room;
  assert_ok(graze_mesh_sphere(1, 96, 0, &ball));
  for (int round = 0; round < share_of(24); round++) {
    // From a box that is smaller than the ball to one that hides it, and a wall that it touches.
    double side = round % 4 ? rng_real(&random, 0.9, 2.5) : ldexp(1, round / 2 + 2);
    assert_ok(graze_mesh_box(gz_vec(side, side, side), 1, &room));
    graze_pose pose = {rng_point(&random, 0.6), rng_rotation(&random)};
    if (round % 4 == 0) {
      pose = (graze_pose){{0, 0, side / 2 - (round % 8 ? 1 : 0.5)}, {0, 0, 0, 1}};
    }
    gz_instance a = place(room, pose), b = place(graze_mesh_retain(ball), graze_pose_identity());
    graze_query_result result = run(query, &a, &b, graze_query_def_default());
    assert_in_range(result.box_tests, 1, 2000 + 10 * result.pair_count);
    check_pair(a, b, gz_triangles_intersect);
  }
  graze_mesh_release(ball);
  graze_query_destroy(query);
}

TEST(a_trace_is_the_task_tree) {
  rng random = rng_seeded();
  graze_query *query;
  assert_ok(graze_query_create(&query));
  for (int round = 0; round < share_of(60); round++) {
    gz_instance a = place(random_primitive(&random, 1), graze_pose_identity());
    double size = round < 20 ? rng_real(&random, 0.3, 3) : exp(rng_real(&random, -9, -1));
    gz_instance b = place(random_primitive(&random, size),
                          (graze_pose){rng_point(&random, 1), rng_rotation(&random)});
    uint64_t untraced = run(query, &a, &b, (graze_query_def){round % 2, 1, false}).box_tests;
    graze_query_result result = run(query, &a, &b, (graze_query_def){round % 2, 1, true});
    assert_int_equal(result.box_tests, untraced);
    uint64_t face_tests = 0;
    for (const graze_task *task = result.tasks; task < result.tasks + result.task_count; task++) {
      graze_node node_a, node_b;
      assert_ok(graze_tree_node(a.tree, task->node_a, &node_a));
      assert_ok(graze_tree_node(b.tree, task->node_b, &node_b));
      assert_int_equal(node_a.kind, task->node_a == 0 ? GRAZE_BOX_AABB : GRAZE_BOX_OBB);
      bool opens =
          task->overlap && !task->face_tests && !(node_a.triangle_count && node_b.triangle_count);
      assert_true(opens ? round % 2 || task->subtask_count == 2 || task->subtask_count == 4
                        : task->subtask_count == 0);
      face_tests += task->face_tests;
    }
    assert_int_equal(result.task_count + face_tests, result.box_tests);
    graze_tree_release(a.tree);
    graze_tree_release(b.tree);
  }
  graze_query_destroy(query);
}

TEST(a_trace_repeats_the_walk_of_a_step) {
  graze_mesh *torus;
  graze_tree *tree;
  graze_query *query;
  graze_world *world;
  graze_world_def def = graze_world_def_default();
  def.detail = GRAZE_DETAIL_ANY;
  def.continuous = false;
  def.threads = 1;
  assert_ok(graze_mesh_torus(1, 0.3, 64, 32, &torus));
  assert_ok(graze_tree_create(torus, &tree));
  assert_ok(graze_query_create(&query));
  assert_ok(graze_world_create(&def, &world));
  graze_body_def body = graze_body_def_default();
  body.mesh = torus;
  graze_body_id ids[2];
  assert_ok(graze_world_spawn(world, &body, &ids[0]));
  assert_ok(graze_world_spawn(world, &body, &ids[1]));
  int without_boxes = 0, warm_descents = 0;
  for (int step = 0; step < 200; step++) {
    graze_pose pose = {{0.3 + 4e-5 * step * step, 0.1, 0.05}, graze_quat_euler(70, 0.1 * step, 0)};
    uint64_t before = graze_world_get_stats(world).box_tests;
    assert_ok(graze_body_set_pose(world, ids[1], pose));
    assert_ok(graze_world_step(world));
    graze_pair_start pair;
    if (graze_world_warm_starts(world, &pair, 1) == 0) {
      continue;
    }
    graze_query_result result;
    assert_ok(graze_query_run_from(query, tree, graze_pose_identity(), tree, pose,
                                   &(graze_query_def){GRAZE_DETAIL_ANY, 1, true}, &pair.start,
                                   &result));
    assert_true(result.hit);
    assert_int_equal(result.task_count, graze_world_get_stats(world).box_tests - before);
    without_boxes += result.task_count == 0;
    warm_descents += result.task_count > 1 && result.tasks[1].warm;
  }
  assert_true(without_boxes > 5 && warm_descents > 5);
  graze_world_destroy(world);
  graze_query_destroy(query);
  graze_tree_release(tree);
  graze_mesh_release(torus);
}

TEST(self_collision_matches_brute_force) {
  rng random = rng_seeded();
  gz_context context = {0};
  size_t pairs = 0;
  for (int round = 0; round < share_of(80); round++) {
    bool clean = round % 4 == 0;
    graze_pose pose = {{0, 0, 0}, round % 3 ? rng_rotation(&random) : (graze_quat){0, 0, 0, 1}};
    gz_instance placed =
        place(clean ? random_primitive(&random, 1) : lattice_soup(&random, 1, pose.position), pose);
    context.hits.count = 0;
    assert_ok(gz_collide_self(&context, &placed, GRAZE_DETAIL_ALL));
    size_t count = context.hits.count;
    assert_int_equal(count, clean ? 0 : count_self_pairs(&placed));
    assert_ok(gz_collide_self(&context, &placed, GRAZE_DETAIL_ANY));
    assert_int_equal(context.hits.count, count + (count > 0));
    pairs += count;
    graze_tree_release(placed.tree);
  }
  assert_came_up(pairs >= 200);
  gz_context_free(&context);
}

TEST(identical_and_ever_smaller_triangles_make_shallow_trees) {
  enum {
    COUNT = 20000
  };
  static graze_vec3 vertices[3 * COUNT];
  static uint32_t indices[3 * COUNT];
  for (int shrink = 0; shrink <= 1; shrink++) {
    for (int i = 0; i < 3 * COUNT; i++) {
      int triangle = i / 3;
      vertices[i] = gz_scale(gz_vec(1, i % 3 == 1, i % 3 == 2), pow(0.99, shrink * triangle));
      indices[i] = (uint32_t)i;
    }
    graze_mesh *mesh;
    assert_ok(graze_mesh_create(vertices, GZ_COUNT_OF(vertices), indices, COUNT, &mesh));
    graze_tree *tree = place(mesh, graze_pose_identity()).tree;
    assert_in_range(graze_tree_get_stats(tree).depth, 12, GZ_MAX_DEPTH);
    graze_tree_release(tree);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(degenerate_soups_match_rational_brute_force),
      cmocka_unit_test(primitives_match_brute_force),
      cmocka_unit_test(small_meshes_match_brute_force),
      cmocka_unit_test(faces_that_lie_flush_match_brute_force),
      cmocka_unit_test(cost_does_not_grow_with_the_floor),
      cmocka_unit_test(a_fine_mesh_among_a_few_large_faces_is_not_searched_through),
      cmocka_unit_test(a_trace_is_the_task_tree),
      cmocka_unit_test(a_trace_repeats_the_walk_of_a_step),
      cmocka_unit_test(self_collision_matches_brute_force),
      cmocka_unit_test(identical_and_ever_smaller_triangles_make_shallow_trees),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
