// Solids from flat outlines: turned about Z, or drawn out along it.
#include "mesh/holes.h"
#include "mesh/mesh.h"

enum {
  DEFAULT_SEGMENTS = 32
};

/// Checked outlines, without repeated points: the first counterclockwise, and its holes clockwise.
typedef struct section {
  GZ_ARRAY(graze_vec3) points; ///< at z = 0
  GZ_ARRAY(gz_ring) rings;
  gz_index_list corners, triangles;
} section;

static void free_section(section *s) {
  gz_free(s->points.items);
  gz_free(s->rings.items);
  gz_free(s->corners.items);
  gz_free(s->triangles.items);
}

static graze_status add_ring(section *s, const graze_outline *outline) {
  const char *name = s->rings.count ? "a hole" : "the outline";
  size_t first = s->points.count;
  for (size_t i = 0; i < outline->count; i++) {
    const double *p = outline->points[i], *next = outline->points[(i + 1) % outline->count];
    graze_vec3 point = gz_vec(p[0] + 0.0, p[1] + 0.0, 0);
    if (!gz_within_limits(point)) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "%s has the point (%g, %g), which is out of range",
                        name, p[0], p[1]);
    }
    if (p[0] != next[0] || p[1] != next[1]) {
      s->corners.items[s->points.count] = (uint32_t)s->points.count;
      GZ_TRY(GZ_PUSH(&s->points, point));
    }
  }
  gz_ring ring = {&s->corners.items[first], (uint32_t)(s->points.count - first)};
  double area = ring.count < 3 ? 0 : gz_ring_normal(s->points.items, ring).z;
  if (area == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "%s encloses no area, or crosses itself", name);
  }
  for (uint32_t i = 0; (area > 0) != (first == 0) && i < ring.count; i++) {
    s->corners.items[first + i] = (uint32_t)(first + ring.count - 1 - i);
  }
  return GZ_PUSH(&s->rings, ring);
}

// Outlines that cross leave a triangle that is wound backward.
static graze_status read_section(const graze_outline *outlines, size_t count, section *s) {
  size_t total = 0;
  for (size_t i = 0; i < count; i++) {
    total += outlines[i].count;
  }
  if (total < 3 || total > GRAZE_MAX_POLYGON_CORNERS) {
    return graze_fail(total < 3 ? GRAZE_ERROR_ARGUMENT : GRAZE_ERROR_LIMIT,
                      "an outline needs from 3 to %u points, but has %zu",
                      GRAZE_MAX_POLYGON_CORNERS, total);
  }
  GZ_TRY(GZ_RESERVE(&s->corners, total));
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(add_ring(s, &outlines[i]));
  }
  GZ_TRY(gz_triangulate_rings(s->points.items, s->rings.items, count, &s->triangles));
  double least = -0x1p-40 * gz_ring_normal(s->points.items, s->rings.items[0]).z;
  for (size_t i = 0; i < s->triangles.count; i += 3) {
    if (gz_ring_normal(s->points.items, (gz_ring){&s->triangles.items[i], 3}).z < least) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "the outline crosses itself%s",
                        count > 1 ? ", or a hole is not within it and clear of the others" : "");
    }
  }
  return GRAZE_OK;
}

/// Leaves out a triangle with a repeated corner, as on the axis.
static graze_status add_triangle(gz_index_list *list, uint32_t a, uint32_t b, uint32_t c) {
  if (a != b && b != c && a != c) {
    GZ_TRY(GZ_PUSH(list, a));
    GZ_TRY(GZ_PUSH(list, b));
    GZ_TRY(GZ_PUSH(list, c));
  }
  return GRAZE_OK;
}

static graze_status add_quad(gz_index_list *list, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  GZ_TRY(add_triangle(list, a, b, c));
  return add_triangle(list, a, c, d);
}

static graze_status finish(const section *s, graze_mesh **mesh) {
  return graze_mesh_create(s->points.items, s->points.count, s->triangles.items,
                           s->triangles.count / 3, mesh);
}

static graze_status draw_out(section *s, double height, graze_mesh **mesh) {
  uint32_t n = (uint32_t)s->points.count;
  for (uint32_t i = 0; i < n; i++) {
    graze_vec3 point = s->points.items[i];
    s->points.items[i].z = height / 2;
    GZ_TRY(GZ_PUSH(&s->points, gz_vec(point.x, point.y, -height / 2)));
  }
  for (size_t i = 0, top = s->triangles.count; i < top; i += 3) {
    const uint32_t *t = &s->triangles.items[i];
    GZ_TRY(add_triangle(&s->triangles, n + t[0], n + t[2], n + t[1]));
  }
  for (const gz_ring *ring = s->rings.items; ring < s->rings.items + s->rings.count; ring++) {
    for (uint32_t i = 0; i < ring->count; i++) {
      uint32_t from = ring->corners[i], to = ring->corners[(i + 1) % ring->count];
      GZ_TRY(add_quad(&s->triangles, n + from, n + to, to, from));
    }
  }
  return finish(s, mesh);
}

graze_status graze_mesh_extrude(const graze_outline *outlines, size_t count, double height,
                                graze_mesh **mesh) {
  if (!(height > 0 && height <= GRAZE_MAX_COORDINATE)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "the height must be above 0 and at most 1e30, but is %g", height);
  }
  section s = {0};
  graze_status status = read_section(outlines, count, &s);
  status = status == GRAZE_OK ? draw_out(&s, height, mesh) : status;
  free_section(&s);
  return status;
}

/// A radius such as sin(π) is meant to be 0. As it stands, it would drill a hole down the axis.
static void snap_to_axis(section *s) {
  double rounding = 0x1p-40 * gz_bounds_of_points(s->points.items, s->points.count).max.x;
  for (graze_vec3 *point = s->points.items; point < s->points.items + s->points.count; point++) {
    point->x = fabs(point->x) <= rounding ? 0 : point->x;
  }
}

/// Adds a point's circle of vertices, or its one vertex if it is on the axis.
static graze_status add_circle(section *turned, graze_vec3 point, uint32_t segments) {
  if (point.x < 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "the outline's points are {radius, z}, and a radius must not be negative, "
                      "but one is {%g, %g}",
                      point.x, point.y);
  }
  for (uint32_t i = 0; i < (point.x > 0 ? segments : 1); i++) {
    double sine, cosine;
    graze_sin_cos(360.0 * i / segments, &sine, &cosine);
    GZ_TRY(GZ_PUSH(&turned->points, gz_vec(point.x * cosine + 0.0, point.x * sine + 0.0, point.y)));
  }
  return GRAZE_OK;
}

static graze_status turn(const section *s, uint32_t segments, section *turned, graze_mesh **mesh) {
  gz_ring ring = s->rings.items[0];
  GZ_TRY(gz_mesh_check_counts((uint64_t)ring.count * segments, 2ull * ring.count * segments));
  for (uint32_t i = 0; i <= ring.count; i++) {
    GZ_TRY(GZ_PUSH(&turned->corners, (uint32_t)turned->points.count));
    GZ_TRY(i < ring.count ? add_circle(turned, s->points.items[ring.corners[i]], segments)
                          : GRAZE_OK);
  }
  const uint32_t *starts = turned->corners.items;
  for (uint32_t i = 0; i < ring.count; i++) {
    uint32_t next = (i + 1) % ring.count, low = starts[i], high = starts[next];
    uint32_t lows = starts[i + 1] - low, highs = starts[next + 1] - high;
    for (uint32_t j = 0; j < segments; j++) {
      GZ_TRY(add_quad(&turned->triangles, low + j % lows, low + (j + 1) % lows,
                      high + (j + 1) % highs, high + j % highs));
    }
  }
  return finish(turned, mesh);
}

graze_status graze_mesh_lathe(const graze_outline *outline, uint32_t segments, graze_mesh **mesh) {
  if (segments == 1 || segments == 2) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "segments must be at least 3, but is %u", segments);
  }
  section s = {0}, turned = {0};
  graze_status status = read_section(outline, 1, &s);
  if (status == GRAZE_OK) {
    snap_to_axis(&s);
    status = turn(&s, segments ? segments : DEFAULT_SEGMENTS, &turned, mesh);
  }
  if (status == GRAZE_OK && segments == 0) {
    double sine, cosine;
    graze_sin_cos(180.0 / DEFAULT_SEGMENTS, &sine, &cosine);
    (*mesh)->deflection = (*mesh)->bounds.max.x * (1 - cosine);
  }
  free_section(&s);
  free_section(&turned);
  return status;
}
