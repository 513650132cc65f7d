#include "support/rational.h"

#include <gmp.h>

enum {
  MAX_PLANES = 17,
  MAX_POINTS = 3 + MAX_PLANES
};

/// A point, or with its fourth number the half-space of points p with at·p >= at[3].
typedef struct exact {
  mpq_t at[4];
} exact;

static struct {
  bool ready;
  exact corners[3], edges[3], axis, normal, planes[MAX_PLANES], polygons[2][MAX_POINTS];
  mpq_t term, heights[MAX_POINTS];
  int plane_count;
} work;

static void init_all(exact *values, int count) {
  for (int i = 0; i < count; i++) {
    mpq_inits(values[i].at[0], values[i].at[1], values[i].at[2], values[i].at[3], NULL);
  }
}

static void prepare(void) {
  if (work.ready) {
    return;
  }
  work.ready = true;
  init_all(work.corners, 3);
  init_all(work.edges, 3);
  init_all(&work.axis, 1);
  init_all(&work.normal, 1);
  init_all(work.planes, MAX_PLANES);
  init_all(work.polygons[0], MAX_POINTS);
  init_all(work.polygons[1], MAX_POINTS);
  mpq_init(work.term);
  for (int i = 0; i < MAX_POINTS; i++) {
    mpq_init(work.heights[i]);
  }
}

static void set_point(exact *out, graze_vec3 point) {
  for (int i = 0; i < 3; i++) {
    mpq_set_d(out->at[i], gz_component(point, i));
  }
}

static void cross(exact *out, const exact *a, const exact *b) {
  for (int i = 0; i < 3; i++) {
    mpq_mul(out->at[i], a->at[(i + 1) % 3], b->at[(i + 2) % 3]);
    mpq_mul(work.term, a->at[(i + 2) % 3], b->at[(i + 1) % 3]);
    mpq_sub(out->at[i], out->at[i], work.term);
  }
}

static void dot(mpq_t out, const exact *a, const exact *b) {
  mpq_set_ui(out, 0, 1);
  for (int i = 0; i < 3; i++) {
    mpq_mul(work.term, a->at[i], b->at[i]);
    mpq_add(out, out, work.term);
  }
}

static bool is_zero(const exact *v) {
  return !mpq_sgn(v->at[0]) && !mpq_sgn(v->at[1]) && !mpq_sgn(v->at[2]);
}

static void load_triangle(const gz_triangle *triangle) {
  prepare();
  for (int i = 0; i < 3; i++) {
    set_point(&work.corners[i], triangle->corners[i]);
  }
  for (int i = 0; i < 9; i++) {
    mpq_sub(work.edges[i / 3].at[i % 3], work.corners[(i / 3 + 1) % 3].at[i % 3],
            work.corners[i / 3].at[i % 3]);
  }
  cross(&work.normal, &work.edges[0], &work.edges[1]);
}

int rational_orient3d(graze_vec3 a, graze_vec3 b, graze_vec3 c, graze_vec3 d) {
  load_triangle(&(gz_triangle){{a, b, c}});
  set_point(&work.axis, d);
  dot(work.heights[0], &work.normal, &work.axis);
  dot(work.heights[1], &work.normal, &work.corners[0]);
  int order = mpq_cmp(work.heights[0], work.heights[1]);
  return (order > 0) - (order < 0);
}

/// Adds the half-space facing along (or against) `direction` that just holds the loaded triangle.
static void add_plane(const exact *direction, bool against) {
  exact *plane = &work.planes[work.plane_count++];
  for (int i = 0; i < 3; i++) {
    (against ? mpq_neg : mpq_set)(plane->at[i], direction->at[i]);
  }
  for (int i = 0; i < 3; i++) {
    dot(work.heights[0], plane, &work.corners[i]);
    if (i == 0 || mpq_cmp(work.heights[0], plane->at[3]) < 0) {
      mpq_set(plane->at[3], work.heights[0]);
    }
  }
}

static void add_slab(const exact *direction) {
  add_plane(direction, false);
  add_plane(direction, true);
}

static void bound_by_planes(const gz_triangle *triangle) {
  load_triangle(triangle);
  work.plane_count = 0;
  bool has_area = !is_zero(&work.normal);
  if (has_area) {
    add_slab(&work.normal);
  }
  for (int i = 0; i < 3; i++) {
    if (has_area) {
      cross(&work.axis, &work.normal, &work.edges[i]);
      add_plane(&work.axis, false);
    } else {
      set_point(&work.axis, gz_vec(i == 0, i == 1, i == 2));
      add_slab(&work.axis);
      cross(&work.normal, &work.axis, &work.edges[is_zero(&work.edges[0])]);
      add_slab(&work.normal);
    }
  }
}

static int clip(const exact *plane, const exact *points, int count, exact *out) {
  for (int i = 0; i < count; i++) {
    dot(work.heights[i], plane, &points[i]);
    mpq_sub(work.heights[i], work.heights[i], plane->at[3]);
  }
  int kept = 0;
  for (int i = 0; i < count; i++) {
    int next = (i + 1) % count;
    if (mpq_sgn(work.heights[i]) >= 0) {
      for (int k = 0; k < 3; k++) {
        mpq_set(out[kept].at[k], points[i].at[k]);
      }
      kept++;
    }
    if (mpq_sgn(work.heights[i]) * mpq_sgn(work.heights[next]) < 0) {
      mpq_sub(work.term, work.heights[i], work.heights[next]);
      mpq_div(work.term, work.heights[i], work.term);
      for (int k = 0; k < 3; k++) {
        mpq_sub(out[kept].at[k], points[next].at[k], points[i].at[k]);
        mpq_mul(out[kept].at[k], out[kept].at[k], work.term);
        mpq_add(out[kept].at[k], out[kept].at[k], points[i].at[k]);
      }
      kept++;
    }
  }
  return kept;
}

static int common_corners(const gz_triangle *a, const gz_triangle *b, const exact **corners) {
  bound_by_planes(b);
  int count = 3, turn = 0;
  for (int i = 0; i < 3; i++) {
    set_point(&work.polygons[0][i], a->corners[i]);
  }
  for (int plane = 0; plane < work.plane_count && count > 0; plane++, turn ^= 1) {
    count = clip(&work.planes[plane], work.polygons[turn], count, work.polygons[turn ^ 1]);
  }
  *corners = work.polygons[turn];
  return count;
}

bool rational_triangles_intersect(const gz_triangle *a, const gz_triangle *b) {
  const exact *corners;
  return gz_bounds_overlap(gz_bounds_of_points(a->corners, 3),
                           gz_bounds_of_points(b->corners, 3)) &&
         common_corners(a, b, &corners) > 0;
}

bool rational_triangles_intersect_beyond(const gz_triangle *a, const gz_triangle *b,
                                         const gz_triangle *excused) {
  const exact *corners;
  int count = common_corners(a, b, &corners);
  bound_by_planes(excused);
  for (int i = 0; i < count * work.plane_count; i++) {
    const exact *plane = &work.planes[i / count];
    dot(work.heights[0], plane, &corners[i % count]);
    if (mpq_cmp(work.heights[0], plane->at[3]) < 0) {
      return true;
    }
  }
  return false;
}
