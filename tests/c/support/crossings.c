#include "support/crossings.h"

#include <stdio.h>
#include <stdlib.h>

#include "mesh/topology.h"

/// Three points, measured from a fourth: a face's two edges and a corner, or an edge and the ends
/// of another.
typedef struct tetrahedron {
  graze_vec3 first[3], move[3];
  bool is_edges;
} tetrahedron;

static double triple(graze_vec3 a, graze_vec3 b, graze_vec3 c) {
  return gz_dot(gz_cross(a, b), c);
}

static void points_at(const tetrahedron *shape, double time, graze_vec3 points[3]) {
  for (int i = 0; i < 3; i++) {
    points[i] = gz_add(shape->first[i], gz_scale(shape->move[i], time));
  }
}

static bool is_positive(const tetrahedron *shape, double time) {
  graze_vec3 p[3];
  points_at(shape, time, p);
  return triple(p[0], p[1], p[2]) > 0;
}

/// For a time at which it is flat.
static bool features_meet(const tetrahedron *shape, double time) {
  graze_vec3 p[3];
  points_at(shape, time, p);
  graze_vec3 u = p[0], v = shape->is_edges ? gz_sub(p[2], p[1]) : p[1], normal = gz_cross(u, v);
  double s = triple(p[2], v, normal) / gz_dot(normal, normal);
  double t = triple(u, p[2], normal) / gz_dot(normal, normal);
  return s >= 0 && t >= 0 && (shape->is_edges ? s <= 1 && t <= 1 : s + t <= 1);
}

static double first_meeting(const tetrahedron *shape, double horizon) {
  const graze_vec3 *p = shape->first, *m = shape->move;
  double a = 3 * triple(m[0], m[1], m[2]);
  double b = 2 * (triple(p[0], m[1], m[2]) + triple(m[0], p[1], m[2]) + triple(m[0], m[1], p[2]));
  double c = triple(m[0], p[1], p[2]) + triple(p[0], m[1], p[2]) + triple(p[0], p[1], m[2]);
  double start = triple(p[0], p[1], p[2]);
  if (fabs(start) > horizon * (fabs(c) + horizon * (fabs(b) / 2 + horizon * fabs(a) / 3))) {
    return INFINITY;
  }
  double q = -(b + copysign(sqrt(b * b - 4 * a * c), b)) / 2;
  double cuts[4] = {0, fmin(q / a, c / q), fmax(q / a, c / q), horizon};
  for (int i = 1; i < 4; i++) {
    cuts[i] = fmin(fmax(cuts[i], cuts[i - 1]), horizon);
    double low = cuts[i - 1], high = cuts[i];
    bool sign = is_positive(shape, low);
    if (sign != is_positive(shape, high)) {
      while (high - low > 1e-15) {
        *(is_positive(shape, (low + high) / 2) == sign ? &low : &high) = (low + high) / 2;
      }
      if (features_meet(shape, low)) {
        return low;
      }
    }
  }
  return INFINITY;
}

typedef struct moving_triangle {
  graze_bounds box;
  uint32_t corners[3];
} moving_triangle;

static int compare_low_x(const void *a, const void *b) {
  double left = ((const moving_triangle *)a)->box.min.x;
  double right = ((const moving_triangle *)b)->box.min.x;
  return (left > right) - (left < right);
}

static double pair_crossing(const uint32_t *a, const uint32_t *b, const graze_vec3 *first,
                            const graze_vec3 *last, double horizon) {
  double least = INFINITY;
  for (int i = 0; i < 15; i++) {
    const uint32_t *face = i < 3 ? a : b, *other = i < 3 ? b : a;
    const uint32_t corner[4] = {face[0], face[1], face[2], other[i % 3]};
    const uint32_t edges[4] = {a[i % 3], a[(i + 1) % 3], b[i / 3 % 3], b[(i / 3 + 1) % 3]};
    const uint32_t *ids = i < 6 ? corner : edges;
    tetrahedron shape = {.is_edges = i >= 6};
    bool distinct = ids[0] != ids[2] && ids[1] != ids[3];
    for (int j = 0; j < 3; j++) {
      distinct &= ids[j + 1] != ids[j] && ids[0] != ids[3];
      shape.first[j] = gz_sub(first[ids[j + 1]], first[ids[0]]);
      shape.move[j] = gz_sub(gz_sub(last[ids[j + 1]], last[ids[0]]), shape.first[j]);
    }
    least = distinct ? gz_min(least, first_meeting(&shape, horizon)) : least;
  }
  return least;
}

double first_self_crossing(graze_mesh *mesh, const graze_vec3 *first, const graze_vec3 *last,
                           double horizon) {
  const gz_topology *topology;
  assert_ok(gz_mesh_topology(mesh, &topology));
  size_t count = mesh->triangle_count;
  moving_triangle *all = calloc(count, sizeof *all);
  for (size_t i = 0; i < 3 * count; i++) {
    uint32_t id = all[i / 3].corners[i % 3] = topology->welded[mesh->indices[i]];
    graze_bounds box = gz_bounds_add(i % 3 ? all[i / 3].box : gz_bounds_empty(), first[id]);
    all[i / 3].box = gz_bounds_add(box, gz_lerp(first[id], last[id], horizon));
  }
  qsort(all, count, sizeof *all, compare_low_x);
  double least = INFINITY;
  for (size_t i = 0; i < count; i++) {
    for (size_t j = i + 1; j < count && all[j].box.min.x <= all[i].box.max.x; j++) {
      if (gz_bounds_overlap(all[i].box, all[j].box)) {
        least = gz_min(least, pair_crossing(all[i].corners, all[j].corners, first, last,
                                            gz_min(horizon, least)));
      }
    }
  }
  free(all);
  return least;
}

graze_mesh *load_rollers_frame(int frame) {
  const char *data = getenv("GRAZE_TEST_DATA");
  graze_mesh *mesh = NULL;
  if (data) {
    char path[4096];
    snprintf(path, sizeof path, "%s/armadillo-rollers/%d.ply", data, 326 + frame);
    assert_ok(graze_mesh_load(path, NULL, &mesh));
  }
  return mesh;
}
