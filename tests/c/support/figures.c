#include "support/figures.h"

#include "geometry/neighbours.h"
#include "mesh/topology.h"
#include "support/worlds.h"

gz_context test_context;

static GZ_ARRAY(graze_tree *) trees;

int figures_teardown(void **state __attribute__((unused))) {
  for (size_t i = 0; i < trees.count; i++) {
    graze_tree_release(trees.items[i]);
  }
  gz_free(trees.items);
  memset(&trees, 0, sizeof trees);
  gz_context_free(&test_context);
  return 0;
}

gz_instance figure_of(graze_mesh *mesh) {
  gz_instance figure = {.transform = gz_transform_of(graze_pose_identity())};
  assert_ok(graze_tree_create(mesh, &figure.tree));
  assert_ok(GZ_PUSH(&trees, figure.tree));
  graze_enclosure enclosure;
  assert_ok(graze_mesh_get_enclosure(mesh, &enclosure));
  figure.solid = enclosure.solid_shells ? GZ_FILL_NEARLY_CLOSED : GZ_FILL_NONE;
  graze_mesh_release(mesh);
  return figure;
}

gz_instance figure_box(graze_vec3 low, graze_vec3 high) {
  return figure_of(mesh_between(low, high));
}

gz_instance figure_fine_box(graze_vec3 low, graze_vec3 high, uint32_t segments) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_box(gz_sub(high, low), segments, &mesh));
  return figure_shifted(figure_of(mesh), gz_lerp(low, high, 0.5));
}

gz_instance figure_ball(graze_vec3 center, double radius, uint32_t segments) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_sphere(radius, segments, 0, &mesh));
  return figure_shifted(figure_of(mesh), center);
}

gz_instance figure_sheet(graze_vec3 center, double side, uint32_t segments) {
  graze_mesh *mesh;
  assert_ok(graze_mesh_sheet(side, side, segments, 0, &mesh));
  return figure_shifted(figure_of(mesh), center);
}

typedef GZ_ARRAY(gz_triangle) triangle_list;

/// Frees the list.
static gz_instance figure_of_triangles(triangle_list *list) {
  uint32_t *indices = gz_alloc(3 * list->count, sizeof *indices);
  assert_non_null(indices);
  for (uint32_t i = 0; i < 3 * list->count; i++) {
    indices[i] = i;
  }
  graze_mesh *mesh;
  assert_ok(
      graze_mesh_create((graze_vec3 *)list->items, 3 * list->count, indices, list->count, &mesh));
  gz_free(indices);
  gz_free(list->items);
  return figure_of(mesh);
}

gz_instance figure_triangle(graze_vec3 a, graze_vec3 b, graze_vec3 c) {
  triangle_list list = {0};
  assert_ok(GZ_PUSH(&list, (gz_triangle){{a, b, c}}));
  return figure_hollow(figure_of_triangles(&list));
}

gz_instance figure_joined(const gz_instance *figures, size_t count) {
  triangle_list list = {0};
  for (size_t i = 0; i < count; i++) {
    for (uint32_t t = 0; t < triangles_in(&figures[i]); t++) {
      assert_ok(GZ_PUSH(&list, gz_world_triangle(&figures[i], t)));
    }
  }
  return figure_of_triangles(&list);
}

gz_instance figure_inside_out(gz_instance figure) {
  triangle_list list = {0};
  for (uint32_t t = 0; t < triangles_in(&figure); t++) {
    gz_triangle was = gz_tree_triangle(figure.tree, t);
    assert_ok(GZ_PUSH(&list, (gz_triangle){{was.corners[0], was.corners[2], was.corners[1]}}));
  }
  figure.tree = figure_of_triangles(&list).tree;
  return figure;
}

gz_instance figure_rewound(gz_instance figure, rng *random) {
  triangle_list list = {0};
  for (uint32_t t = 0; t < triangles_in(&figure); t++) {
    gz_triangle was = gz_tree_triangle(figure.tree, t);
    int flip = rng_int(random, 0, 1);
    assert_ok(
        GZ_PUSH(&list, (gz_triangle){{was.corners[flip], was.corners[!flip], was.corners[2]}}));
  }
  figure.tree = figure_of_triangles(&list).tree;
  return figure;
}

/// Among them are needles and points.
static gz_instance loose_triangles(rng *random, double size) {
  triangle_list list = {0};
  for (int left = rng_int(random, 1, 60); left > 0; left--) {
    graze_vec3 a = rng_point(random, size / 2), b = gz_add(a, rng_point(random, size / 4));
    graze_vec3 c = gz_add(a, rng_point(random, size / 4));
    int kind = rng_int(random, 0, 9);
    c = kind == 0 ? gz_lerp(a, b, 0.3) : kind < 3 ? a : c;
    assert_ok(GZ_PUSH(&list, (gz_triangle){{a, kind == 1 ? a : b, c}}));
  }
  return figure_hollow(figure_of_triangles(&list));
}

gz_instance figure_random(rng *random, double size) {
  graze_mesh *mesh = NULL;
  uint32_t segments = (uint32_t)rng_int(random, 5, 12);
  switch (rng_int(random, 0, 4)) {
  case 0:
    assert_ok(graze_mesh_torus(size / 2, size / 5, segments, 6, &mesh));
    break;
  case 1:
    assert_ok(graze_mesh_cylinder(size / 10, 2 * size, segments, 1, &mesh));
    break;
  case 2:
    assert_ok(graze_mesh_box(gz_vec(size, size / 2, size / 4), segments / 4, &mesh));
    break;
  case 3:
    assert_ok(graze_mesh_sphere(size / 2, segments, 0, &mesh));
    break;
  default:
    return loose_triangles(random, size);
  }
  return figure_of(mesh);
}

gz_instance figure_moved(gz_instance figure, graze_pose pose) {
  figure.transform = gz_transform_of(graze_pose_compose(pose, figure.transform.pose));
  return figure;
}

gz_instance figure_shifted(gz_instance figure, graze_vec3 by) {
  return figure_moved(figure, (graze_pose){by, {0, 0, 0, 1}});
}

gz_instance figure_hollow(gz_instance figure) {
  figure.solid = GZ_FILL_NONE;
  return figure;
}

graze_pose random_pose(rng *random, double reach) {
  graze_vec3 position = rng_point(random, reach);
  return (graze_pose){position, rng_rotation(random)};
}

size_t count_self_pairs(const gz_instance *placed) {
  const gz_topology *topology;
  graze_mesh *mesh = placed->tree->mesh;
  assert_ok(gz_mesh_topology(mesh, &topology));
  size_t count = 0;
  for (uint32_t i = 0; i < mesh->triangle_count; i++) {
    for (uint32_t j = 0; j < i; j++) {
      gz_triangle a = gz_world_triangle(placed, i), b = gz_world_triangle(placed, j);
      uint32_t ids_a[3], ids_b[3];
      for (uint32_t k = 0; k < 3; k++) {
        ids_a[k] = topology->welded[mesh->indices[3 * i + k]];
        ids_b[k] = topology->welded[mesh->indices[3 * j + k]];
      }
      count += gz_neighbours_intersect(&a, ids_a, &b, ids_b);
    }
  }
  return count;
}
