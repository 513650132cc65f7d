// Meshes, primitives, topology and polygons.
// label: threads
#include <stdlib.h>
#include <string.h>

#include "base/pool.h"
#include "mesh/topology.h"
#include "support/check.h"

static const graze_vec3 ONE = {1, 1, 1};

static graze_vec3 corner(const graze_mesh *mesh, size_t triangle, size_t which) {
  return mesh->vertices[mesh->indices[3 * triangle + which]];
}

static graze_vec3 normal_of(const graze_mesh *mesh, size_t t) {
  return gz_cross(gz_sub(corner(mesh, t, 1), corner(mesh, t, 0)),
                  gz_sub(corner(mesh, t, 2), corner(mesh, t, 0)));
}

static double volume_of(const graze_mesh *mesh) {
  double sum = 0;
  for (size_t t = 0; t < mesh->triangle_count; t++) {
    sum += gz_dot(corner(mesh, t, 0), normal_of(mesh, t));
  }
  return sum / 6;
}

static const gz_topology *topology_of(graze_mesh *mesh) {
  const gz_topology *topology = NULL;
  assert_ok(gz_mesh_topology(mesh, &topology));
  return topology;
}

/// Checks that it is one closed shell, wound the same way throughout, and releases it.
static void check_solid(graze_mesh *mesh, graze_vec3 half, double volume, double tolerance) {
  assert_true(topology_of(mesh)->closed);
  assert_int_equal(topology_of(mesh)->shell_count, 1);
  for (uint32_t v = 0; v < mesh->vertex_count; v++) {
    assert_int_equal(topology_of(mesh)->welded[v], v);
  }
  graze_vec3 normal_sum = {0};
  for (size_t t = 0; t < mesh->triangle_count; t++) {
    assert_true(gz_length(normal_of(mesh, t)) > 0);
    normal_sum = gz_add(normal_sum, normal_of(mesh, t));
  }
  assert_near(gz_length(normal_sum), 0, 1e-10);
  assert_vec_near(mesh->bounds.max, half, 0);
  assert_vec_near(mesh->bounds.min, gz_scale(half, -1), 0);
  assert_near(volume_of(mesh), volume, tolerance * volume);
  graze_mesh_release(mesh);
}

TEST(primitives_are_closed_and_wound_outward) {
  graze_mesh *mesh = NULL;
  for (uint32_t cuts = 0; cuts < 5; cuts++) {
    assert_ok(graze_mesh_box(gz_vec(0.1, 2, 3), cuts, &mesh));
    check_solid(mesh, gz_vec(0.05, 1, 1.5), 0.6, 1e-14);
    assert_ok(graze_mesh_cylinder(2, 3, 4, cuts, &mesh));
    check_solid(mesh, gz_vec(2, 2, 1.5), 24, 1e-14);
    assert_ok(graze_mesh_cone(2, 3, 4, cuts, &mesh));
    check_solid(mesh, gz_vec(2, 2, 1.5), 8, 1e-14);
    assert_ok(graze_mesh_capsule(1, 3, 64, cuts, &mesh));
    check_solid(mesh, gz_vec(1, 1, 2.5), M_PI * (3 + 4.0 / 3), 0.004);
  }
  assert_ok(graze_mesh_sphere(2, 64, 0, &mesh));
  check_solid(mesh, gz_vec(2, 2, 2), M_PI * 32 / 3, 0.005);
  assert_ok(graze_mesh_capsule(1, 0, 4, 0, &mesh));
  check_solid(mesh, ONE, 4.0 / 3, 1e-14);
  assert_ok(graze_mesh_torus(3, 1, 64, 0, &mesh));
  check_solid(mesh, gz_vec(4, 4, 1), 6 * M_PI * M_PI, 0.01);
}

TEST(a_sheet_is_open_and_faces_up) {
  graze_mesh *mesh = NULL;
  assert_ok(graze_mesh_sheet(3, 2, 3, 2, &mesh));
  assert_int_equal(mesh->triangle_count, 12);
  assert_vec_near(mesh->vertices[5], gz_vec(-0.5, 0, 0), 0);
  for (size_t t = 0; t < mesh->triangle_count; t++) {
    assert_vec_near(normal_of(mesh, t), gz_vec(0, 0, 1), 0);
  }
  assert_false(topology_of(mesh)->closed);
  assert_false(topology_of(mesh)->shells[0].closed);
  assert_int_equal(topology_of(mesh)->open_edge_count, 10);
  graze_mesh_release(mesh);
}

TEST(bad_arguments_are_refused) {
  graze_mesh *mesh = NULL;
  const uint32_t indices[] = {0, 0, 1};
  assert_fails(graze_mesh_create(&ONE, 1, indices, 1, &mesh), GRAZE_ERROR_ARGUMENT, "indices[2]");
  assert_fails(graze_mesh_create(&ONE, 1, indices, 0, &mesh), GRAZE_ERROR_ARGUMENT, "triangle");
  assert_fails(graze_mesh_create((graze_vec3[]){ONE, {NAN, 0, 0}}, 2, indices, 1, &mesh),
               GRAZE_ERROR_ARGUMENT, "not finite");
  assert_fails(graze_mesh_create((graze_vec3[]){ONE, {2e30, 0, 0}}, 2, indices, 1, &mesh),
               GRAZE_ERROR_LIMIT, "1e30");
  assert_fails(graze_mesh_box(gz_vec(1, 0, 1), 0, &mesh), GRAZE_ERROR_ARGUMENT, "along y");
  assert_fails(graze_mesh_box(ONE, 100000000, &mesh), GRAZE_ERROR_LIMIT, "limit");
  assert_fails(graze_mesh_sphere(1, 2, 0, &mesh), GRAZE_ERROR_ARGUMENT, "at least 3");
  assert_fails(graze_mesh_sphere(1, UINT32_MAX, 0, &mesh), GRAZE_ERROR_LIMIT, "limit");
  assert_fails(graze_mesh_torus(1, 2, 0, 0, &mesh), GRAZE_ERROR_ARGUMENT, "tube");
  assert_null(mesh);
}

TEST(a_mirrored_copy_still_faces_outward) {
  graze_mesh *box = NULL, *copy = NULL;
  assert_ok(graze_mesh_box(ONE, 0, &box));
  assert_fails(graze_mesh_scaled(box, gz_vec(1, 0, 1), &copy), GRAZE_ERROR_ARGUMENT, "scale");
  assert_ok(graze_mesh_scaled(box, gz_vec(2, -3, 4), &copy));
  assert_int_not_equal(graze_mesh_hash(copy), graze_mesh_hash(box));
  check_solid(copy, gz_vec(1, 1.5, 2), 24, 0);
  graze_mesh_release(box);
}

static graze_mesh *two_cubes(graze_vec3 offset) {
  graze_mesh *box = NULL, *both = NULL;
  assert_ok(graze_mesh_box(ONE, 0, &box));
  graze_shape shapes[] = {{box, ONE, graze_pose_identity()}, {box, ONE, {offset, {0, 0, 0, 1}}}};
  assert_ok(graze_mesh_unite(shapes, 2, &both));
  graze_mesh_release(box);
  return both;
}

TEST(solids_that_touch_stay_separate_shells) {
  const graze_vec3 offsets[] = {{5, 0, 0}, {1, 1, 1}, {1, 1, 0}, {1, 0, 0}, {0, 0, 0}};
  for (size_t i = 0; i < 5; i++) {
    graze_mesh *meshes[3] = {two_cubes(offsets[i])};
    assert_ok(graze_mesh_scaled(meshes[0], ONE, &meshes[1]));
    assert_ok(graze_mesh_create(meshes[0]->vertices, 16, meshes[0]->indices, 24, &meshes[2]));
    for (int k = 0; k < 3; k++) {
      const gz_topology *topology = topology_of(meshes[k]);
      assert_true(topology->closed);
      assert_int_equal(topology->shell_count, 2);
      assert_int_equal(topology->shells[1].part, k < 2);
      assert_vec_near(gz_bounds_center(topology->shells[1].bounds), offsets[i], 0);
      for (uint32_t t = 0; t < 24; t++) {
        assert_int_equal(topology->shell_of[t], t / 12);
        assert_int_equal(topology->shell_triangles[t], t);
      }
      graze_mesh_release(meshes[k]);
    }
  }
}

/// By brute force, among the triangles of one shell, or of all if `shell` is negative.
static bool has_odd_edge(graze_mesh *mesh, int64_t shell) {
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    graze_vec3 a = corner(mesh, i / 3, i % 3), b = corner(mesh, i / 3, (i + 1) % 3);
    bool odd = false;
    for (size_t k = 0; k < 3 * (size_t)mesh->triangle_count; k++) {
      graze_vec3 c = corner(mesh, k / 3, k % 3), d = corner(mesh, k / 3, (k + 1) % 3);
      odd ^= (shell < 0 || topology_of(mesh)->shell_of[k / 3] == shell) &&
             ((gz_equal(a, c) && gz_equal(b, d)) || (gz_equal(a, d) && gz_equal(b, c)));
    }
    if (odd && !gz_equal(a, b)) {
      return true;
    }
  }
  return false;
}

TEST(random_soups_are_closed_exactly_when_brute_force_says) {
  static const uint32_t faces[] = {0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3};
  rng random = rng_seeded();
  for (int round = 0; round < 300; round++) {
    graze_vec3 vertices[16];
    uint32_t indices[48];
    for (int v = 0; v < 16; v++) {
      double zero = rng_int(&random, 0, 1) ? -0.0 : 0.0;
      vertices[v] = gz_vec(rng_int(&random, 0, 2), rng_int(&random, 0, 2), zero);
    }
    for (uint32_t i = 0; i < 48; i++) {
      indices[i] = i / 3 % 4 * 4 + faces[i / 12 * 3 + i % 3];
    }
    graze_mesh *mesh = NULL;
    assert_ok(graze_mesh_create(vertices, 16, indices, (size_t)rng_int(&random, 15, 16), &mesh));
    const gz_topology *topology = topology_of(mesh);
    assert_int_equal(topology->closed, !has_odd_edge(mesh, -1));
    for (uint32_t s = 0; s < topology->shell_count; s++) {
      assert_true(!topology->shells[s].closed || !has_odd_edge(mesh, s));
      assert_true(topology->shells[s].closed || !topology->closed);
    }
    graze_mesh_release(mesh);
  }
}

static graze_status ask_closed(void *mesh, size_t index, int worker) {
  (void)index;
  (void)worker;
  bool closed = false;
  GZ_TRY(graze_mesh_is_closed(mesh, &closed));
  return closed ? GRAZE_OK : graze_fail(GRAZE_ERROR_CALLBACK, "open");
}

TEST(threads_may_ask_for_the_topology_at_once) {
  graze_mesh *mesh = NULL;
  assert_ok(graze_mesh_sphere(1, 200, 0, &mesh));
  assert_ok(gz_parallel_for(4, 8, ask_closed, mesh));
  graze_mesh_release(mesh);
}

/// The triangles cover a polygon with integer corners exactly if none is flipped, as their signed
/// areas always add up to the polygon's.
static void check_polygon(const graze_vec3 *points, uint32_t count, graze_vec3 normal) {
  uint32_t *corners = calloc(count, sizeof *corners);
  double twice_area = 0, covered = 0;
  for (uint32_t i = 0; i < count; i++) {
    corners[i] = i;
    twice_area += gz_dot(gz_cross(points[i], points[(i + 1) % count]), normal);
  }
  graze_mesh *mesh = NULL;
  assert_ok(graze_mesh_from_polygons(points, count, corners, &count, 1, &mesh));
  assert_int_equal(mesh->triangle_count, count - 2);
  for (size_t t = 0; t < mesh->triangle_count; t++) {
    covered += gz_length(normal_of(mesh, t));
  }
  assert_near(covered, fabs(twice_area), 0);
  graze_mesh_release(mesh);
  free(corners);
}

/// A band between two random skylines: concave, and rich in collinear and repeated corners.
static uint32_t make_skyline(rng *random, int columns, graze_vec3 *points) {
  uint32_t count = 0;
  for (int side = 0; side < 2; side++) {
    for (int i = 0; i < columns; i++) {
      double y = (side ? 1 : -1) * rng_int(random, 1, 4);
      points[count++] = gz_vec(side ? columns - i : i, y, 0);
      points[count++] = gz_vec(side ? columns - i - 1 : i + 1, y, 0);
    }
  }
  return count;
}

TEST(concave_polygons_are_covered_exactly) {
  rng random = rng_seeded();
  graze_vec3 points[48], turned[48];
  for (int round = 0; round < 2000; round++) {
    uint32_t count = make_skyline(&random, rng_int(&random, 1, 12), points);
    uint32_t shift = (uint32_t)rng_int(&random, 0, 47);
    for (uint32_t i = 0; i < count; i++) {
      graze_vec3 p = points[(i + shift) % count];
      turned[i] = gz_vec(p.x + round % 3 * p.y, 7, round % 2 ? p.y : -p.y);
    }
    check_polygon(turned, count, gz_vec(0, 1, 0));
  }
}

TEST(a_polygon_may_reach_its_holes_along_doubled_edges) {
  const graze_vec3 ring[] = {{0, 0, 0}, {9, 0, 0}, {9, 6, 0}, {7, 4, 0}, {7, 2, 0},
                             {5, 2, 0}, {5, 4, 0}, {7, 4, 0}, {9, 6, 0}, {0, 6, 0},
                             {0, 0, 0}, {1, 1, 0}, {1, 3, 0}, {3, 1, 0}, {1, 1, 0}};
  for (uint32_t shift = 0; shift < 30; shift++) {
    graze_vec3 points[15];
    for (uint32_t i = 0; i < 15; i++) {
      points[shift < 15 ? i : 14 - i] = ring[(i + shift) % 15];
    }
    check_polygon(points, 15, gz_vec(0, 0, 1));
  }
}

TEST(long_and_tangled_polygons_finish) {
  rng random = rng_seeded();
  graze_vec3 *points = calloc(8000, sizeof *points);
  check_polygon(points, make_skyline(&random, 2000, points), gz_vec(0, 0, 1));
  uint32_t corners[200], count = 200;
  for (uint32_t i = 0; i < count; i++) {
    points[i] = rng_point(&random, 1);
    corners[i] = i;
  }
  graze_mesh *mesh = NULL;
  assert_ok(graze_mesh_from_polygons(points, count, corners, &count, 1, &mesh));
  assert_int_equal(mesh->triangle_count, count - 2);
  graze_mesh_release(mesh);
  free(points);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(primitives_are_closed_and_wound_outward),
      cmocka_unit_test(a_sheet_is_open_and_faces_up),
      cmocka_unit_test(bad_arguments_are_refused),
      cmocka_unit_test(a_mirrored_copy_still_faces_outward),
      cmocka_unit_test(solids_that_touch_stay_separate_shells),
      cmocka_unit_test(random_soups_are_closed_exactly_when_brute_force_says),
      cmocka_unit_test(threads_may_ask_for_the_topology_at_once),
      cmocka_unit_test(concave_polygons_are_covered_exactly),
      cmocka_unit_test(a_polygon_may_reach_its_holes_along_doubled_edges),
      cmocka_unit_test(long_and_tangled_polygons_finish),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
