// Refits: no box cuts its geometry, every method gives the same answers, and the Snake is tight.
// label: threads
#include <stdlib.h>

#include "base/pool.h"
#include "query/overlap/collide.h"
#include "query/self/self.h"
#include "support/edits.h"
#include "support/figures.h"
#include "tree/refit/refit.h"

enum {
  METHODS = GRAZE_REFIT_REBUILD + 1
};

static graze_tree *tree_of(graze_mesh *mesh) {
  graze_tree *tree;
  assert_ok(graze_tree_create(mesh, &tree));
  return tree;
}

static graze_mesh *torus(uint32_t segments) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_torus(0.7, 0.3, segments, 0, &mesh));
  return mesh;
}

/// Takes over the mesh.
static graze_mesh *moved(graze_mesh *mesh, double scale, double offset) {
  graze_shape shape = {mesh, {scale, scale, scale}, {{offset * scale, 0, 0}, {0, 0, 0, 1}}};
  graze_mesh *result;
  assert_ok(graze_mesh_unite(&shape, 1, &result));
  graze_mesh_release(mesh);
  return result;
}

static graze_refit_def using(graze_refit_method method) {
  graze_refit_def def = graze_refit_def_default();
  def.method = method;
  return def;
}

static graze_refit_result apply(graze_tree *tree, const editor *edits, graze_refit_def def) {
  graze_refit_result result;
  assert_ok(graze_tree_refit(tree, edits->positions, edits->ids, edits->count, &def, &result));
  return result;
}

static void assert_sound(graze_tree *tree) {
  uint32_t bad_node;
  if (!graze_tree_validate(tree, &bad_node)) {
    fail_msg("node %u cuts its geometry", bad_node);
  }
}

/// Sorted, as a query's are.
static size_t brute_force(const graze_mesh *mesh, const graze_vec3 *shape,
                          const gz_instance *sample, graze_triangle_pair *pairs) {
  gz_triangle others[16];
  uint32_t other_count = sample->tree->mesh->triangle_count;
  for (uint32_t b = 0; b < other_count; b++) {
    others[b] = gz_world_triangle(sample, b);
  }
  graze_bounds around = gz_bounds_of_points(others->corners, 3 * (size_t)other_count);
  size_t count = 0;
  for (uint32_t a = 0; a < mesh->triangle_count; a++) {
    const uint32_t *corners = &mesh->indices[3 * (size_t)a];
    gz_triangle triangle = {{shape[corners[0]], shape[corners[1]], shape[corners[2]]}};
    bool near = gz_bounds_overlap(gz_bounds_of_points(triangle.corners, 3), around);
    for (uint32_t b = 0; near && b < other_count; b++) {
      if (gz_triangles_intersect(&triangle, &others[b])) {
        pairs[count++] = (graze_triangle_pair){a, b};
      }
    }
  }
  return count;
}

/// Takes over the mesh, and gives the number of pairs that were compared.
static size_t check_edits(graze_mesh *mesh, int rounds, rng *random) {
  editor edits = editor_create(mesh);
  graze_tree *trees[METHODS + 1];
  for (int i = 0; i <= METHODS; i++) {
    trees[i] = tree_of(mesh);
  }
  graze_mesh *box;
  assert_ok(graze_mesh_box(gz_scale(gz_vec(0.9, 0.5, 0.3), edits.size), 1, &box));
  gz_instance sample = {.tree = tree_of(box)};
  graze_query *query;
  assert_ok(graze_query_create(&query));
  graze_triangle_pair *expected = malloc(12 * sizeof *expected * mesh->triangle_count);
  size_t total = 0;
  for (int round = 0; round < share_of(rounds); round++) {
    editor_next(&edits, random);
    graze_vec3 near = edits.shape[rng_int(random, 0, (int)edits.vertex_count - 1)];
    near = gz_add(near, rng_point(random, 0.2 * edits.size));
    graze_pose pose = {near, rng_rotation(random)};
    assert_ok(graze_pose_normalize(&pose));
    sample.transform = gz_transform_of(pose);
    size_t count = brute_force(mesh, edits.shape, &sample, expected);
    total += count;
    for (int i = 0; i <= METHODS; i++) {
      // The last tree changes its method and its Snake's settings at every edit.
      graze_refit_def def = using(i < METHODS ? i : rng_int(random, 0, GRAZE_REFIT_FULL));
      if (i == METHODS) {
        def.points = rng_int(random, GRAZE_MIN_SNAKE_POINTS, 70);
        def.resolution = rng_int(random, GRAZE_MIN_SNAKE_RESOLUTION, 100);
        def.trace = round % 2;
      }
      apply(trees[i], &edits, def);
      graze_query_result result;
      assert_ok(graze_query_run(query, trees[i], graze_pose_identity(), sample.tree, pose,
                                &(graze_query_def){.threads = 1}, &result));
      assert_int_equal(result.pair_count, count);
      assert_true(count == 0 || !memcmp(result.pairs, expected, count * sizeof *expected));
      // Validation leaves no node stale, so most trees go a few edits without it.
      if (i == GRAZE_REFIT_SNAKE || (round + i) % 6 == 0) {
        assert_sound(trees[i]);
      }
    }
  }
  for (int i = 0; i <= METHODS; i++) {
    graze_tree_release(trees[i]);
  }
  free(expected);
  graze_query_destroy(query);
  graze_tree_release(sample.tree);
  graze_mesh_release(box);
  graze_mesh_release(mesh);
  editor_free(&edits);
  return total;
}

TEST(no_box_cuts_and_every_method_gives_the_pairs_of_brute_force) {
  rng random = rng_seeded();
  graze_mesh *sheet, *lone_leaf, *ball;
  assert_ok(graze_mesh_sheet(2, 2, 18, 0, &sheet));
  assert_ok(graze_mesh_sheet(2, 2, 2, 0, &lone_leaf));
  assert_ok(graze_mesh_sphere(1, 12, 0, &ball));
  size_t pairs = check_edits(torus(40), 250, &random) + check_edits(sheet, 350, &random) +
                 check_edits(lone_leaf, 600, &random) + check_edits(ball, 1000, &random) +
                 check_edits(moved(torus(24), 1e-3, 1e9), 100, &random) +
                 check_edits(moved(torus(10), 0x1p-400, 0), 30, &random) +
                 check_edits(moved(torus(24), 1e14, 3), 100, &random);
  assert_came_up(pairs > 10000);
}

TEST(a_deforming_mesh_meets_itself_where_brute_force_says) {
  rng random = rng_seeded();
  gz_context context = {0};
  size_t pairs = 0;
  for (int kind = 0; kind < 4; kind++) {
    graze_mesh *mesh;
    assert_ok(kind % 2 ? graze_mesh_sphere(1, 8, 0, &mesh) : graze_mesh_sheet(2, 2, 5, 0, &mesh));
    // Edits tear a soup's welded corners apart.
    mesh = kind < 2 ? mesh : unwelded(mesh);
    editor edits = editor_create(mesh);
    gz_instance placed = {.tree = tree_of(mesh)};
    for (int round = 0; round < share_of(100); round++) {
      editor_next(&edits, &random);
      apply(placed.tree, &edits, using(GRAZE_REFIT_AUTO));
      graze_pose pose = {{0, 0, 0}, round % 2 ? rng_rotation(&random) : (graze_quat){0, 0, 0, 1}};
      placed.transform = gz_transform_of(pose);
      context.hits.count = 0;
      assert_ok(gz_collide_self(&context, &placed, GRAZE_DETAIL_ALL));
      assert_int_equal(context.hits.count, count_self_pairs(&placed));
      pairs += context.hits.count;
    }
    editor_free(&edits);
    graze_tree_release(placed.tree);
    graze_mesh_release(mesh);
  }
  assert_true(pairs > 1000);
  gz_context_free(&context);
}

static graze_bounds tight_box(const graze_tree *tree, const gz_upper_node *patch) {
  graze_bounds box = gz_bounds_empty();
  for (uint32_t i = patch->vertices.begin; i < patch->vertices.end; i++) {
    box = gz_bounds_add(box, tree->vertices[tree->refit->patches.patch_vertices[i]]);
  }
  return box;
}

static void assert_snake_is_tight(const graze_tree *tree, const graze_snake *snake) {
  const gz_patches *patches = &tree->refit->patches;
  graze_bounds tight = tight_box(tree, &patches->uppers[patches->upper_of[snake->node]]);
  for (int i = 0; i < 2; i++) {
    int axis = snake->axes[i];
    double low = gz_component(snake->after.min, axis), high = gz_component(snake->after.max, axis);
    double pixel = 2 * gz_component(gz_bounds_half(snake->before), axis) / 32;
    double below = gz_component(tight.min, axis) - low,
           above = high - gz_component(tight.max, axis);
    assert_true(below >= 0 && above >= 0);
    // The first axis is always free to move.
    assert_true(below <= 2.001 * pixel || (i && low == gz_component(snake->before.min, axis)));
    assert_true(above <= 2.001 * pixel || (i && high == gz_component(snake->before.max, axis)));
  }
}

TEST(a_snake_ends_within_two_pixels_and_boxes_do_not_creep) {
  rng random = rng_seeded();
  graze_mesh *mesh = torus(48);
  graze_tree *tree = tree_of(mesh);
  editor edits = editor_create(mesh);
  graze_refit_def def = using(GRAZE_REFIT_SNAKE);
  def.trace = true;
  size_t snakes = 0;
  for (int round = 0; round < share_of(2000); round++) {
    editor_next(&edits, &random);
    graze_refit_result result = apply(tree, &edits, def);
    for (size_t i = 0; i < result.snake_count; i++, snakes++) {
      assert_snake_is_tight(tree, &result.snakes[i]);
    }
    // However long it has run, a box exceeds its patch by at most a quarter of its own size.
    const gz_patches *patches = &tree->refit->patches;
    for (const gz_upper_node *upper = patches->uppers;
         upper < patches->uppers + patches->upper_count; upper++) {
      graze_vec3 half = gz_bounds_half(upper->box);
      graze_vec3 excess = gz_sub(gz_scale(half, 0.75), gz_bounds_half(tight_box(tree, upper)));
      double grain = 1e-7 + 1e-10 * gz_max_norm(upper->box.min);
      assert_true(upper->left || gz_max(excess.x, gz_max(excess.y, excess.z)) <= grain);
    }
  }
  assert_came_up(snakes > 10000);
  editor_free(&edits);
  graze_tree_release(tree);
  graze_mesh_release(mesh);
}

static double pixel_at(const graze_snake *snake, int x, int y) {
  bool inside = x >= 0 && y >= 0 && x < snake->resolution && y < snake->resolution;
  return inside ? snake->image[y * snake->resolution + x] : 0;
}

static double image_energy(const graze_snake *snake, int x, int y) {
  return -8 * hypot(pixel_at(snake, x + 1, y) - pixel_at(snake, x, y + 1),
                    pixel_at(snake, x, y) - pixel_at(snake, x + 1, y + 1));
}

/// Where point i of 24 sits in the first iteration, on an image 32 pixels across.
static graze_vec3 first_seat(int i) {
  int edge = (i + 24) % 24 / 6;
  double along = 31 * ((i + 24) % 6) / 6.0, back = 31 - along;
  const double seats[4][2] = {{along, 0}, {31, along}, {back, 31}, {0, back}};
  return gz_vec(floor(seats[edge][0] + 0.5), floor(seats[edge][1] + 0.5), 0);
}

static double internal_energy(int i, graze_vec3 at) {
  graze_vec3 stretch = gz_sub(at, first_seat(i - 1));
  graze_vec3 bend = gz_sub(gz_sub(first_seat(i + 1), at), stretch);
  return (gz_dot(stretch, stretch) + (i % 6 != 0) * gz_dot(bend, bend)) / 2;
}

static double whole_energy(const graze_snake *snake, int i, graze_vec3 at) {
  graze_vec3 seat = first_seat(i);
  graze_vec3 inward = gz_vec((seat.x == 0) - (seat.x == 31), (seat.y == 0) - (seat.y == 31), 0);
  return internal_energy(i, at) + image_energy(snake, (int)at.x, (int)at.y) -
         4 * gz_dot(gz_sub(at, seat), inward);
}

TEST(the_trace_has_the_energies_of_the_paper_and_each_move_is_the_greedy_one) {
  graze_mesh *mesh = torus(16);
  graze_tree *tree = tree_of(mesh);
  editor edits = editor_create(mesh);
  edits.count = edits.vertex_count;
  for (size_t i = 0; i < edits.count; i++) {
    graze_vec3 at = edits.rest[i];
    edits.positions[i] = gz_vec(gz_min(at.x, 0.6), gz_max(at.y, -0.7), at.z);
  }
  graze_refit_def def = using(GRAZE_REFIT_SNAKE);
  def.trace = true;
  graze_refit_result result = apply(tree, &edits, def);
  assert_int_equal(result.snake_count, 1);
  assert_int_equal(result.faces_moved, 2);
  const graze_snake *snake = result.snakes;
  assert_int_equal(snake->iteration_count, 7);
  assert_vec_near(snake->after.max, gz_vec(0.625, 1, 0.3), 1e-9);
  assert_vec_near(snake->after.min, gz_vec(-1, -0.75, -0.3), 1e-9);
  assert_memory_equal(&tree->bounds, &snake->after, sizeof tree->bounds);
  int attracted = 0;
  for (int i = 0; i < 24 * snake->iteration_count; i++) {
    graze_snake_point point = snake->points[i];
    assert_near(point.image, image_energy(snake, point.x, point.y), 1e-5);
    assert_near(point.total, point.internal + point.image, 1e-5);
    attracted += point.image < 0;
  }
  assert_true(attracted > 0);
  for (int i = 0; i < 24; i++) {
    graze_snake_point point = snake->points[i];
    assert_near(point.internal, internal_energy(i, gz_vec(point.x, point.y, 0)), 1e-5);
    double least = INFINITY;
    for (int k = 0; k < 9; k++) {
      graze_vec3 step = gz_vec(k % 3 - 1, floor(k / 3.0) - 1, 0);
      least = gz_min(least, whole_energy(snake, i, gz_add(first_seat(i), step)));
    }
    assert_near(point.total + point.pressure, least, 1e-2);
  }
  editor_free(&edits);
  graze_tree_release(tree);
  graze_mesh_release(mesh);
}

TEST(a_local_edit_touches_few_nodes_and_a_tree_stays_within_80_bytes_a_triangle) {
  graze_mesh *mesh = torus(200);
  graze_tree *tree = tree_of(mesh);
  graze_vec3 pushed = gz_scale(mesh->vertices[5], 1.01);
  editor edits = {.positions = &pushed, .ids = (uint32_t[]){5}, .count = 1};
  graze_refit_result result = apply(tree, &edits, using(GRAZE_REFIT_AUTO));
  assert_int_equal(result.method, GRAZE_REFIT_SNAKE);
  assert_in_range(result.nodes_updated, 2, 40);
  assert_int_equal(apply(tree, &edits, using(GRAZE_REFIT_AUTO)).nodes_updated, 0);
  assert_int_equal(apply(tree, &edits, using(GRAZE_REFIT_FULL)).nodes_updated,
                   graze_tree_get_stats(tree).nodes);
  assert_ok(gz_tree_reserve_motion(tree));
  assert_in_range(graze_tree_get_stats(tree).bytes, 1, 80 * mesh->triangle_count);
  graze_tree_release(tree);
  graze_mesh_release(mesh);
}

/// Small triangles in a row, which share no vertex.
static void line_up(graze_vec3 *vertices, const uint32_t *places, uint32_t count) {
  for (uint32_t i = 0; i < 3 * count; i++) {
    uint32_t row = places[i / 3] / 64;
    vertices[i] = gz_vec(places[i / 3] % 64 + (i % 3 == 1) * 0.9, row + (i % 3 == 2) * 0.9, 0);
  }
}

TEST(auto_rebuilds_a_degraded_tree_but_not_a_stretched_one_nor_at_every_edit) {
  enum {
    COUNT = 4096
  };
  static graze_vec3 vertices[3 * COUNT];
  static uint32_t places[3 * COUNT];
  for (uint32_t i = 0; i < 3 * COUNT; i++) {
    places[i] = i;
  }
  line_up(vertices, places, COUNT);
  graze_mesh *mesh;
  assert_ok(graze_mesh_create(vertices, 3 * COUNT, places, COUNT, &mesh));
  graze_tree *tree = tree_of(mesh);
  editor edits = {.positions = vertices, .count = 3 * COUNT};
  for (uint32_t i = 0; i < 3 * COUNT; i++) {
    vertices[i] = gz_vec(50 * vertices[i].x, 20 * vertices[i].y, 1);
  }
  assert_int_equal(apply(tree, &edits, using(GRAZE_REFIT_AUTO)).method, GRAZE_REFIT_BOTTOM_UP);
  int rebuilds = 0;
  for (int round = 0; round < share_of(100); round++) {
    for (uint32_t i = 0; i < COUNT; i++) {
      places[i] = (places[i] * 1237 + 11) % COUNT;
    }
    line_up(vertices, places, COUNT);
    rebuilds += apply(tree, &edits, using(GRAZE_REFIT_AUTO)).method == GRAZE_REFIT_REBUILD;
    assert_true(rebuilds > 0);
  }
  assert_in_range(rebuilds, 3, 5);
  assert_sound(tree);
  graze_tree_release(tree);
  graze_mesh_release(mesh);
}

TEST(a_bad_edit_is_refused_and_changes_nothing) {
  graze_mesh *mesh = torus(8);
  graze_tree *tree = tree_of(mesh), *shared;
  graze_refit_def def = graze_refit_def_default();
  graze_vec3 positions[32] = {{0}};
  assert_ok(graze_tree_refit(tree, NULL, (uint32_t[]){0}, 0, &def, NULL));
  for (int i = 0; i < 3 * 31; i++) {
    uint32_t ids[31] = {0};
    *gz_part(&positions[i / 3], i % 3) = i % 2 ? NAN : -INFINITY;
    assert_fails(graze_tree_refit(tree, positions, ids, 31, &def, NULL), GRAZE_ERROR_ARGUMENT,
                 "not finite");
    positions[i / 3] = gz_vec(0, 0, 0);
  }
  assert_fails(graze_tree_refit(tree, positions, (uint32_t[]){0, 32}, 2, &def, NULL),
               GRAZE_ERROR_ARGUMENT, "id 32 is out of range");
  assert_fails(graze_tree_refit(tree, positions, NULL, 31, &def, NULL), GRAZE_ERROR_ARGUMENT,
               "each of the 32 vertices");
  positions[9].y = 2e30;
  assert_fails(graze_tree_refit(tree, positions, NULL, 32, &def, NULL), GRAZE_ERROR_LIMIT, "1e30");
  assert_ok(gz_tree_shared(mesh, &shared));
  assert_fails(graze_tree_refit(shared, mesh->vertices, NULL, 32, &def, NULL), GRAZE_ERROR_ARGUMENT,
               "set the body's vertices");
  def.resolution = 1000;
  assert_fails(graze_tree_refit(tree, mesh->vertices, NULL, 32, &def, NULL), GRAZE_ERROR_ARGUMENT,
               "resolution must be from 4 to 256");
  assert_memory_equal(tree->vertices, mesh->vertices, 32 * sizeof(graze_vec3));
  graze_tree_release(tree);
  graze_mesh_release(mesh);
}

static graze_status validate_job(void *tree, size_t index, int worker) {
  (void)index, (void)worker;
  uint32_t bad_node;
  return graze_tree_validate(tree, &bad_node) ? GRAZE_OK : graze_fail(GRAZE_ERROR_STALE, "a cut");
}

TEST(threads_may_race_to_the_same_stale_nodes) {
  rng random = rng_seeded();
  graze_mesh *mesh = torus(48);
  graze_tree *tree = tree_of(mesh);
  editor edits = editor_create(mesh);
  for (int round = 0; round < share_of(40); round++) {
    editor_next(&edits, &random);
    apply(tree, &edits, using(GRAZE_REFIT_BOTTOM_UP));
    assert_ok(gz_parallel_for(4, 4, validate_job, tree));
  }
  editor_free(&edits);
  graze_tree_release(tree);
  graze_mesh_release(mesh);
}

/// Checks the displacement of every node below one, and gives the true figure.
static double check_displacement(graze_tree *tree, uint32_t index) {
  const gz_node *node = &tree->nodes[index];
  double farthest = 0;
  for (uint32_t i = 0; i < 3u * node->count; i++) {
    uint32_t id = tree->mesh->indices[3 * tree->slot_triangles[node->first + i / 3] + i % 3];
    farthest = gz_max(farthest, gz_length(gz_sub(tree->vertices[id], tree->refit->start[id])));
  }
  if (!node->count) {
    farthest =
        gz_max(check_displacement(tree, node->first), check_displacement(tree, node->first + 1));
  }
  assert_true(gz_node_displacement(tree, index) >= farthest);
  assert_true(node->rotation[3] != GZ_AABB_ROTATION ||
              gz_node_displacement(tree, index) <= 2 * farthest);
  return farthest;
}

TEST(a_motion_bounds_each_nodes_displacement_and_can_be_undone) {
  rng random = rng_seeded();
  graze_mesh *mesh = torus(40);
  graze_tree *tree;
  assert_ok(gz_tree_new_deforming(mesh, &tree));
  assert_ok(gz_tree_reserve_motion(tree));
  editor edits = editor_create(mesh);
  size_t bytes = edits.vertex_count * sizeof(graze_vec3);
  for (int round = 0; round < share_of(200); round++) {
    assert_memory_equal(tree->refit->start, edits.shape, bytes);
    editor_next(&edits, &random);
    graze_refit_def def = using(round % METHODS);
    gz_edit edit = gz_edit_of_arguments(edits.positions, edits.ids, edits.count);
    if (!gz_tree_begin_motion(tree, &edit, &def)) {
      continue;
    }
    graze_bounds tight = gz_bounds_of_points(edits.shape, edits.vertex_count);
    graze_bounds merged = gz_bounds_merge(tight, tree->bounds);
    assert_true(gz_equal(merged.min, tree->bounds.min) && gz_equal(merged.max, tree->bounds.max));
    // The first edits find no tree, and then it is built in the middle of one.
    if (round > 50) {
      assert_ok(gz_tree_ensure_built(tree));
      assert_true(gz_tree_vertex_motion(tree).displacement >= check_displacement(tree, 0));
    }
    bool keep = round % 3;
    if (!keep) {
      memcpy(edits.shape, tree->refit->start, bytes);
    }
    gz_tree_end_motion(tree, edit, keep);
    assert_memory_equal(tree->vertices, edits.shape, bytes);
    if (round > 50) {
      check_displacement(tree, 0);
      assert_sound(tree);
    }
  }
  editor_free(&edits);
  graze_tree_release(tree);
  graze_mesh_release(mesh);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_box_cuts_and_every_method_gives_the_pairs_of_brute_force),
      cmocka_unit_test(a_deforming_mesh_meets_itself_where_brute_force_says),
      cmocka_unit_test(a_snake_ends_within_two_pixels_and_boxes_do_not_creep),
      cmocka_unit_test(the_trace_has_the_energies_of_the_paper_and_each_move_is_the_greedy_one),
      cmocka_unit_test(a_local_edit_touches_few_nodes_and_a_tree_stays_within_80_bytes_a_triangle),
      cmocka_unit_test(auto_rebuilds_a_degraded_tree_but_not_a_stretched_one_nor_at_every_edit),
      cmocka_unit_test(a_bad_edit_is_refused_and_changes_nothing),
      cmocka_unit_test(threads_may_race_to_the_same_stale_nodes),
      cmocka_unit_test(a_motion_bounds_each_nodes_displacement_and_can_be_undone),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
