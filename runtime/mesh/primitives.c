// Boxes, sheets, and solids of revolution. A change to the order or the rounding of their vertices
// would change users' logs.
#include "base/memory.h"
#include "geometry/predicates.h"
#include "mesh/round_parts.h"

enum {
  DEFAULT_SEGMENTS = 32
};

static graze_status check_length(const char *name, double length) {
  if (!(length > 0 && length <= GRAZE_MAX_COORDINATE)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "%s must be above 0 and at most 1e30, but is %g", name,
                      length);
  }
  return GRAZE_OK;
}

/// Replaces a count of 0 by its default. Past this check, products of counts fit in 64 bits.
static graze_status choose_count(const char *name, uint32_t *count, uint32_t fallback,
                                 uint32_t least) {
  if (*count == 0) {
    *count = fallback > least ? fallback : least;
  }
  if (*count < least) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "%s must be at least %u, but is %u", name, least,
                      *count);
  }
  if (*count > GRAZE_MAX_TRIANGLES) {
    return graze_fail(GRAZE_ERROR_LIMIT, "%u %s would pass the limit of %u triangles", *count, name,
                      GRAZE_MAX_TRIANGLES);
  }
  return GRAZE_OK;
}

/// Mark `index` of those that cut a centred length into `count` pieces. Exact at both ends.
static double mark(double length, uint32_t index, uint32_t count) {
  return length * (((double)index - 0.5 * count) / count);
}

static uint32_t *put_triangle(uint32_t *out, uint32_t a, uint32_t b, uint32_t c) {
  out[0] = a;
  out[1] = b;
  out[2] = c;
  return out + 3;
}

static uint32_t *put_quad(uint32_t *out, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  return put_triangle(put_triangle(out, a, b, c), a, c, d);
}

graze_status graze_mesh_sheet(double size_x, double size_y, uint32_t segments, uint32_t rings,
                              graze_mesh **mesh) {
  GZ_TRY(check_length("the size along x", size_x));
  GZ_TRY(check_length("the size along y", size_y));
  GZ_TRY(choose_count("segments", &segments, 1, 1));
  GZ_TRY(choose_count("rings", &rings, segments, 1));
  uint32_t row = segments + 1;
  graze_mesh *draft = NULL;
  GZ_TRY(gz_mesh_begin((uint64_t)row * (rings + 1), (uint64_t)2 * segments * rings, &draft));
  uint32_t *out = draft->indices;
  for (uint32_t j = 0, v = 0; j <= rings; j++) {
    for (uint32_t i = 0; i <= segments; i++, v++) {
      draft->vertices[v] = gz_vec(mark(size_x, i, segments), mark(size_y, j, rings), 0);
      if (i < segments && j < rings) {
        out = put_quad(out, v, v + 1, v + row + 1, v + row);
      }
    }
  }
  return gz_mesh_finish(draft, mesh);
}

/// The number of a point on the surface of the lattice from 0 to n, counted with X changing fastest
/// and Z slowest.
static uint32_t box_vertex(const uint32_t point[3], uint32_t n) {
  uint32_t x = point[0], y = point[1], z = point[2], row = n + 1;
  uint32_t below = z == 0 ? 0 : row * row + (z - 1) * 4 * n;
  if (z == 0 || z == n || y == 0) {
    return below + y * row + x;
  }
  return below + row + 2 * (y - 1) + (y == n ? x : x / n);
}

/// Writes the cell of a face whose low corner is `low`.
static uint32_t *put_box_cell(graze_mesh *draft, uint32_t *out, graze_vec3 size, uint32_t n,
                              int axis, const uint32_t low[3]) {
  uint32_t quad[4];
  for (int corner = 0; corner < 4; corner++) {
    uint32_t point[3] = {low[0], low[1], low[2]};
    point[(axis + 1) % 3] += corner == 1 || corner == 2;
    point[(axis + 2) % 3] += corner >= 2;
    quad[corner] = box_vertex(point, n);
    draft->vertices[quad[corner]] =
        gz_vec(mark(size.x, point[0], n), mark(size.y, point[1], n), mark(size.z, point[2], n));
  }
  return low[axis] == n ? put_quad(out, quad[0], quad[1], quad[2], quad[3])
                        : put_quad(out, quad[0], quad[3], quad[2], quad[1]);
}

graze_status graze_mesh_box(graze_vec3 size, uint32_t segments, graze_mesh **mesh) {
  GZ_TRY(check_length("the size along x", size.x));
  GZ_TRY(check_length("the size along y", size.y));
  GZ_TRY(check_length("the size along z", size.z));
  GZ_TRY(choose_count("segments", &segments, 1, 1));
  uint64_t cells = (uint64_t)segments * segments;
  graze_mesh *draft = NULL;
  GZ_TRY(gz_mesh_begin(6 * cells + 2, 12 * cells, &draft));
  uint32_t *out = draft->indices;
  for (int face = 0; face < 6; face++) {
    int axis = face / 2;
    for (uint32_t cell = 0; cell < cells; cell++) {
      uint32_t low[3];
      low[axis] = face % 2 ? segments : 0;
      low[(axis + 1) % 3] = cell % segments;
      low[(axis + 2) % 3] = cell / segments;
      out = put_box_cell(draft, out, size, segments, axis, low);
    }
  }
  return gz_mesh_finish(draft, mesh);
}

/// A solid of revolution: circles about Z, joined in turn from the bottom up.
typedef struct lathe {
  double radius, height, tube_radius;
  uint32_t segments, rings, cap_rings;
  uint32_t circle_count;
  gz_vec2 (*circle)(const struct lathe *shape, uint32_t index); ///< its radius and z
  double pole;  ///< the ends close at z = ±pole; if 0, the last circle joins the first
  bool is_true; ///< no segments were asked for, so the mesh only draws the shape
  gz_round_kind kind;
  double arc; ///< the degrees that one edge of a curved profile spans
} lathe;

static gz_vec2 on_circle(double radius, double degrees) {
  double sine, cosine;
  graze_sin_cos(degrees, &sine, &cosine);
  return (gz_vec2){radius * cosine + 0.0, radius * sine + 0.0};
}

static void join_circles(const lathe *shape, bool poles, uint32_t *out) {
  uint32_t n = shape->segments, circles = shape->circle_count;
  uint32_t bottom = circles * n, last = (circles - 1) * n;
  for (uint32_t i = 0; poles && i < n; i++) {
    out = put_triangle(out, bottom, (i + 1) % n, i);
  }
  for (uint32_t circle = 0; circle < circles - poles; circle++) {
    uint32_t low = circle * n, high = (circle + 1) % circles * n;
    for (uint32_t i = 0; i < n; i++) {
      out = put_quad(out, low + i, low + (i + 1) % n, high + (i + 1) % n, high + i);
    }
  }
  for (uint32_t i = 0; poles && i < n; i++) {
    out = put_triangle(out, bottom + 1, last + i, last + (i + 1) % n);
  }
}

/// How far a chord that spans so many degrees is from its arc, for a radius of 1.
static double sag_of(double degrees) {
  return 1 - on_circle(1, degrees / 2).x;
}

static graze_status finish(const lathe *shape, graze_mesh *draft, graze_mesh **mesh) {
  if (!shape->is_true) {
    return gz_mesh_finish(draft, mesh);
  }
  bool torus = shape->kind == GZ_TORUS;
  double radius = torus ? shape->tube_radius : shape->radius;
  double sag = (shape->radius + shape->tube_radius) * sag_of(360.0 / shape->segments) +
               radius * sag_of(shape->arc);
  gz_round round = gz_round_of(shape->kind, radius, shape->height, torus ? shape->radius : 0);
  return gz_mesh_finish_round(draft, round, sag, mesh);
}

static graze_status revolve(const lathe *shape, graze_mesh **mesh) {
  bool poles = shape->pole > 0;
  uint64_t on_circles = (uint64_t)shape->circle_count * shape->segments;
  graze_mesh *draft = NULL;
  GZ_TRY(gz_mesh_begin(on_circles + (poles ? 2 : 0), 2 * on_circles, &draft));
  graze_vec3 *vertex = draft->vertices;
  for (uint32_t index = 0; index < shape->circle_count; index++) {
    gz_vec2 circle = shape->circle(shape, index);
    for (uint32_t i = 0; i < shape->segments; i++) {
      gz_vec2 point = on_circle(circle.x, 360.0 * i / shape->segments);
      *vertex++ = gz_vec(point.x, point.y, circle.y);
    }
  }
  if (poles) {
    vertex[0] = gz_vec(0, 0, -shape->pole);
    vertex[1] = gz_vec(0, 0, shape->pole);
  }
  join_circles(shape, poles, draft->indices);
  return finish(shape, draft, mesh);
}

static gz_vec2 sphere_circle(const lathe *shape, uint32_t index) {
  return on_circle(shape->radius, mark(180, index + 1, shape->rings));
}

static gz_vec2 cylinder_circle(const lathe *shape, uint32_t index) {
  return (gz_vec2){shape->radius, mark(shape->height, index, shape->rings)};
}

static gz_vec2 cone_circle(const lathe *shape, uint32_t index) {
  return (gz_vec2){shape->radius * ((double)(shape->rings - index) / shape->rings),
                   mark(shape->height, index, shape->rings)};
}

static gz_vec2 capsule_circle(const lathe *shape, uint32_t index) {
  uint32_t low_rim = shape->cap_rings - 1, high_rim = low_rim + shape->rings;
  if (index >= low_rim && index <= high_rim) {
    return cylinder_circle(shape, index - low_rim);
  }
  uint32_t past_rim = index < low_rim ? low_rim - index : index - high_rim;
  gz_vec2 cap = on_circle(shape->radius, 90.0 * past_rim / shape->cap_rings);
  return (gz_vec2){cap.x, (index < low_rim ? -1 : 1) * (shape->height / 2 + cap.y)};
}

static gz_vec2 torus_circle(const lathe *shape, uint32_t index) {
  gz_vec2 tube = on_circle(shape->tube_radius, 360.0 * index / shape->rings);
  return (gz_vec2){shape->radius + tube.x, tube.y};
}

graze_status graze_mesh_sphere(double radius, uint32_t segments, uint32_t rings,
                               graze_mesh **mesh) {
  GZ_TRY(check_length("the radius", radius));
  lathe shape = {.radius = radius, .pole = radius, .is_true = segments == 0, .kind = GZ_CAPSULE};
  GZ_TRY(choose_count("segments", &segments, DEFAULT_SEGMENTS, 3));
  GZ_TRY(choose_count("rings", &rings, segments / 2, 2));
  shape.segments = segments;
  shape.rings = rings;
  shape.arc = 180.0 / rings;
  shape.circle_count = rings - 1;
  shape.circle = sphere_circle;
  return revolve(&shape, mesh);
}

/// Checks and sets what cylinders, cones and capsules have in common.
static graze_status begin_tube(double radius, double height, uint32_t segments, uint32_t rings,
                               lathe *shape) {
  GZ_TRY(check_length("the radius", radius));
  GZ_TRY(check_length("the height", height));
  *shape =
      (lathe){.radius = radius, .height = height, .pole = height / 2, .is_true = segments == 0};
  GZ_TRY(choose_count("segments", &segments, DEFAULT_SEGMENTS, 3));
  GZ_TRY(choose_count("rings", &rings, 1, 1));
  shape->segments = segments;
  shape->rings = rings;
  return GRAZE_OK;
}

graze_status graze_mesh_cylinder(double radius, double height, uint32_t segments, uint32_t rings,
                                 graze_mesh **mesh) {
  lathe shape;
  GZ_TRY(begin_tube(radius, height, segments, rings, &shape));
  shape.circle_count = shape.rings + 1;
  shape.circle = cylinder_circle;
  shape.kind = GZ_CYLINDER;
  return revolve(&shape, mesh);
}

graze_status graze_mesh_cone(double radius, double height, uint32_t segments, uint32_t rings,
                             graze_mesh **mesh) {
  lathe shape;
  GZ_TRY(begin_tube(radius, height, segments, rings, &shape));
  shape.circle_count = shape.rings;
  shape.circle = cone_circle;
  shape.kind = GZ_CONE;
  return revolve(&shape, mesh);
}

graze_status graze_mesh_capsule(double radius, double height, uint32_t segments, uint32_t rings,
                                graze_mesh **mesh) {
  if (height == 0) {
    return graze_mesh_sphere(radius, segments, 0, mesh);
  }
  lathe shape;
  GZ_TRY(begin_tube(radius, height, segments, rings, &shape));
  shape.cap_rings = (shape.segments + 3) / 4;
  shape.circle_count = 2 * shape.cap_rings + shape.rings - 1;
  shape.circle = capsule_circle;
  shape.kind = GZ_CAPSULE;
  shape.arc = 90.0 / shape.cap_rings;
  shape.pole += radius;
  return revolve(&shape, mesh);
}

graze_status graze_mesh_torus(double radius, double tube_radius, uint32_t segments, uint32_t rings,
                              graze_mesh **mesh) {
  GZ_TRY(check_length("the radius", radius));
  GZ_TRY(check_length("the tube's radius", tube_radius));
  if (tube_radius >= radius) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "the tube's radius (%g) must be less than the ring's (%g), which comes first",
                      tube_radius, radius);
  }
  lathe shape = {
      .radius = radius, .tube_radius = tube_radius, .is_true = segments == 0, .kind = GZ_TORUS};
  GZ_TRY(choose_count("segments", &segments, DEFAULT_SEGMENTS, 3));
  GZ_TRY(choose_count("rings", &rings, segments / 2, 3));
  shape.segments = segments;
  shape.arc = 360.0 / rings;
  shape.rings = shape.circle_count = rings;
  shape.circle = torus_circle;
  return revolve(&shape, mesh);
}
