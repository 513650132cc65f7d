// On real meshes, graze's intersecting triangle pairs are CGAL's.
#include <algorithm>
#include <cstdlib>

#include "shapes.hpp"

extern "C" {
#include "support/check.h"
}

namespace {

const graze_pose identity = {{0, 0, 0}, {0, 0, 0, 1}};

Mesh load(Mesh (*read)(const std::string &), const char *name) {
  if (!getenv("GRAZE_MESHES")) {
    skip();
  }
  return read(name);
}

class Comparison {
public:
  Comparison(Mesh mesh_a, Mesh mesh_b) : a(std::move(mesh_a)), b(std::move(mesh_b)) {}

  /// Checks both details, on one thread and two, and gives the number of pairs.
  size_t check(graze_pose pose_a, graze_pose pose_b) {
    TrianglePairs expected = exact_pairs(placed(a, pose_a), placed(b, pose_b));
    for (int threads : {1, 2}) {
      TrianglePairs all = run(pose_a, pose_b, {GRAZE_DETAIL_ALL, threads, false});
      assert_int_equal(all.size(), expected.size());
      assert_true(all == expected);
      TrianglePairs any = run(pose_a, pose_b, {GRAZE_DETAIL_ANY, threads, false});
      assert_int_equal(any.size(), expected.empty() ? 0 : 1);
      assert_true(std::includes(expected.begin(), expected.end(), any.begin(), any.end()));
    }
    return expected.size();
  }

private:
  TrianglePairs run(graze_pose pose_a, graze_pose pose_b, graze_query_def def) {
    graze_query_result result;
    assert_ok(
        graze_query_run(query.get(), tree_a.get(), pose_a, tree_b.get(), pose_b, &def, &result));
    TrianglePairs pairs;
    for (size_t i = 0; i < result.pair_count; i++) {
      pairs.emplace_back(result.pairs[i].a, result.pairs[i].b);
    }
    assert_int_equal(result.hit, !pairs.empty());
    return pairs;
  }

  Mesh a, b;
  Owned<graze_tree> tree_a = tree_of(a), tree_b = tree_of(b);
  Owned<graze_query> query = make_owned(graze_query_destroy, graze_query_create);
};

/// Crossing poses around `place`. Gives the number of pairs.
size_t check_crossings(const char *name_a, const char *name_b, graze_vec3 place, rng *random) {
  Comparison comparison(load(named_mesh, name_a), load(named_mesh, name_b));
  size_t pairs = 0;
  for (int i = 0; i < 8; i++) {
    pairs += comparison.check({place, rng_rotation(random)},
                              {gz_add(place, rng_point(random, 0.5)), rng_rotation(random)});
  }
  return pairs;
}

TEST(scans_and_cad_parts_crossing) {
  rng random = rng_seeded();
  assert_true(check_crossings("armadillo", "bunny00", {0, 0, 0}, &random) > 0);
  assert_true(check_crossings("blade", "fandisk_large", {0, 0, 0}, &random) > 0);
  assert_true(check_crossings("turbine", "elephant-with-holes", {0, 0, 0}, &random) > 0);
}

// At 1e11 a world vertex is rounded by about a thousandth of a triangle.
TEST(crossing_far_from_the_origin) {
  rng random = rng_seeded();
  for (double far : {1e6, 1e11}) {
    assert_true(check_crossings("cow", "fandisk", {far, -far, far}, &random) > 0);
  }
}

// Each triangle lies on its copy, and touches the copies of its neighbours.
TEST(a_mesh_on_its_own_copy) {
  rng random = rng_seeded();
  for (const char *name : {"cow", "anchor"}) {
    Mesh mesh = load(stored_mesh, name);
    Comparison comparison(mesh, mesh);
    graze_pose turned = {rng_point(&random, 10), rng_rotation(&random)};
    assert_true(comparison.check(identity, identity) > mesh.triangle_count());
    assert_true(comparison.check(turned, turned) > mesh.triangle_count());
    graze_pose nudged = turned;
    nudged.position.x = nextafter(nudged.position.x, INFINITY);
    assert_true(comparison.check(turned, nudged) > 0);
  }
}

/// The mesh with its highest vertex at z = 0 exactly.
Mesh lowered(Mesh mesh) {
  double top = gz_bounds_of_points(mesh.vertices.data(), mesh.vertices.size()).max.z;
  return placed(std::move(mesh), {{0, 0, -top}, identity.rotation});
}

Mesh mirrored_in_z(Mesh mesh) {
  for (graze_vec3 &vertex : mesh.vertices) {
    vertex.z = -vertex.z;
  }
  return mesh;
}

// The smallest double is enough to part them.
void check_resting(Comparison *comparison, graze_pose pose) {
  assert_true(comparison->check(identity, pose) > 0);
  pose.position.z = 0x1p-1074;
  assert_int_equal(comparison->check(identity, pose), 0);
  pose.position.z = -0x1p-60;
  assert_true(comparison->check(identity, pose) > 0);
}

TEST(a_scan_touching_its_mirror_image) {
  for (const char *name : {"bunny00", "femur"}) {
    Mesh mesh = lowered(load(named_mesh, name));
    Comparison comparison(mesh, mirrored_in_z(mesh));
    check_resting(&comparison, identity);
  }
}

TEST(flat_faces_sliding_flush) {
  rng random = rng_seeded();
  Mesh mesh = load(named_mesh, "elephant");
  for (graze_vec3 &vertex : mesh.vertices) {
    vertex.z = gz_min(0, vertex.z - 0.1); // planes off a flank
  }
  Comparison comparison(mesh, mirrored_in_z(mesh));
  for (double degrees : {0.0, 90.0, rng_real(&random, 0, 360)}) {
    graze_vec3 shift = {rng_real(&random, -0.1, 0.1), rng_real(&random, -0.1, 0.1), 0};
    graze_pose slid = {shift, graze_quat_euler(0, 0, degrees)};
    check_resting(&comparison, slid);
    // In an oblique frame, rounding decides which of the faces still meet.
    graze_pose frame = {rng_point(&random, 1), rng_rotation(&random)};
    assert_true(comparison.check(frame, graze_pose_compose(frame, slid)) > 0);
  }
}

// On a coarse lattice most triangles lose their area, and the rest are coplanar or touch.
TEST(meshes_snapped_to_a_lattice) {
  auto snapped = [](const char *name) {
    Mesh mesh = load(named_mesh, name);
    for (graze_vec3 &vertex : mesh.vertices) {
      vertex = {round(vertex.x * 24), round(vertex.y * 24), round(vertex.z * 24)};
    }
    return mesh;
  };
  rng random = rng_seeded();
  Comparison comparison(snapped("cow"), snapped("elephant"));
  for (int i = 0; i < 4; i++) {
    graze_vec3 shift = gz_vec(rng_int(&random, -2, 2), rng_int(&random, -2, 2), 0);
    assert_true(comparison.check(identity, {shift, graze_quat_euler(90.0 * i, 0, 90)}) > 0);
  }
}

} // namespace

int main() {
  const CMUnitTest tests[] = {
      cmocka_unit_test(scans_and_cad_parts_crossing),
      cmocka_unit_test(crossing_far_from_the_origin),
      cmocka_unit_test(a_mesh_on_its_own_copy),
      cmocka_unit_test(a_scan_touching_its_mirror_image),
      cmocka_unit_test(flat_faces_sliding_flush),
      cmocka_unit_test(meshes_snapped_to_a_lattice),
  };
  return cmocka_run_group_tests(tests, nullptr, nullptr);
}
