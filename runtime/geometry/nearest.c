#include "geometry/nearest.h"

#include <float.h>

#include "geometry/segment.h"

static const int NEXT[3] = {1, 2, 0};

static double clamp(double value, double high) {
  return gz_min(gz_max(value, 0), high);
}

static graze_vec3 divided(graze_vec3 v, double divisor) {
  return gz_vec(v.x / divisor, v.y / divisor, v.z / divisor);
}

/// What is left of `v` at right angles to a unit vector.
static graze_vec3 rejected(graze_vec3 v, graze_vec3 unit) {
  return gz_sub(v, gz_scale(unit, gz_dot(v, unit)));
}

// Working in lengths along unit vectors multiplies no two lengths, and so nothing underflows.
typedef struct edge {
  graze_vec3 from, to, unit;
  double length;
} edge;

static edge edge_of(graze_vec3 from, graze_vec3 to) {
  graze_vec3 span = gz_sub(to, from);
  double length = gz_norm(span);
  return (edge){from, to, length > 0 ? divided(span, length) : span, length};
}

static graze_vec3 point_along(const edge *line, double at) {
  return at >= line->length ? line->to : gz_add(line->from, gz_scale(line->unit, gz_max(at, 0)));
}

static double position_on(const edge *line, graze_vec3 point) {
  return gz_dot(gz_sub(point, line->from), line->unit);
}

static gz_nearest between(graze_vec3 on_a, graze_vec3 on_b) {
  return (gz_nearest){gz_norm(gz_sub(on_b, on_a)), on_a, on_b};
}

static void keep_nearer(gz_nearest *best, gz_nearest other) {
  if (other.distance < best->distance) {
    *best = other;
  }
}

static int longest_edge(const gz_triangle *triangle) {
  const graze_vec3 *corners = triangle->corners;
  graze_vec3 spans[3] = {gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[1]),
                         gz_sub(corners[0], corners[2])};
  double scale = gz_sum_norm(spans[0]) + gz_sum_norm(spans[1]) < 0x1p-400 ? 0x1p600 : 1, sizes[3];
  for (int i = 0; i < 3; i++) {
    graze_vec3 span = gz_scale(spans[i], scale);
    sizes[i] = gz_dot(span, span);
  }
  return sizes[0] >= sizes[1] && sizes[0] >= sizes[2] ? 0 : sizes[1] >= sizes[2] ? 1 : 2;
}

// A cross product of two nearly parallel edges points anywhere. Rejecting twice does not.
gz_face gz_face_of(const gz_triangle *triangle) {
  int first = longest_edge(triangle);
  const graze_vec3 *corners = triangle->corners;
  edge base = edge_of(corners[first], corners[NEXT[first]]);
  graze_vec3 tip = corners[NEXT[NEXT[first]]];
  graze_vec3 rise = rejected(rejected(gz_sub(tip, base.from), base.unit), base.unit);
  gz_face face = {.triangle = {{base.from, base.to, tip}},
                  .along = base.unit,
                  .length = base.length,
                  .apex = clamp(position_on(&base, tip), base.length)};
  double width = gz_norm(rise);
  if (width > 0x1p-51 * base.length) {
    face.width = width;
    face.across = divided(rise, width);
    // Dividing by its length makes the normal of a level or upright face exact.
    graze_vec3 normal = gz_cross(face.along, face.across);
    face.normal = divided(normal, gz_length(normal));
  }
  return face;
}

gz_nearest gz_nearest_point_segment(graze_vec3 point, graze_vec3 from, graze_vec3 to) {
  edge line = edge_of(from, to);
  return between(point, point_along(&line, position_on(&line, point)));
}

/// The edges that a point lies beyond, seen along the normal, as bits.
static unsigned edges_beyond(graze_vec3 point, const gz_face *face) {
  if (face->width == 0) {
    return 1;
  }
  graze_vec3 offset = gz_sub(point, face->triangle.corners[0]);
  double x = gz_dot(offset, face->along), rise = gz_dot(offset, face->across) / face->width;
  return (unsigned)((rise < 0) | (face->length - x < rise * (face->length - face->apex)) << 1 |
                    (x < rise * face->apex) << 2);
}

static gz_nearest drop_onto(graze_vec3 point, const gz_face *face) {
  double height = gz_dot(gz_sub(point, face->triangle.corners[0]), face->normal);
  return (gz_nearest){fabs(height), point, gz_sub(point, gz_scale(face->normal, height))};
}

gz_nearest gz_nearest_point_face(graze_vec3 point, const gz_face *face) {
  unsigned beyond = edges_beyond(point, face);
  if (!beyond) {
    return drop_onto(point, face);
  }
  gz_nearest best = {.distance = INFINITY};
  const graze_vec3 *corners = face->triangle.corners;
  for (int i = 0; i < 3; i++) {
    if (beyond >> i & 1) {
      keep_nearer(&best, gz_nearest_point_segment(point, corners[i], corners[NEXT[i]]));
    }
  }
  return best;
}

/// From a point of a face's plane to the edge from the origin to (x, y), squared.
static double squared_to_edge(double point_x, double point_y, double x, double y) {
  double share = clamp((point_x * x + point_y * y) / (x * x + y * y), 1);
  return (point_x - share * x) * (point_x - share * x) +
         (point_y - share * y) * (point_y - share * y);
}

double gz_distance_to_face(graze_vec3 point, const gz_face *face, double limit) {
  graze_vec3 offset = gz_sub(point, face->triangle.corners[0]);
  double height = fabs(gz_dot(offset, face->normal));
  if (height > limit) {
    return height;
  }
  if (face->width < 0x1p-200) { // its squares might underflow
    return gz_nearest_point_face(point, face).distance;
  }
  double x = gz_dot(offset, face->along), y = gz_dot(offset, face->across), least = INFINITY;
  double back = face->length - x, rest = face->length - face->apex;
  if (y < 0) {
    double past = gz_max(gz_max(-x, -back), 0);
    least = past * past + y * y;
  } else {
    least =
        x * face->width < y * face->apex ? squared_to_edge(x, y, face->apex, face->width) : least;
    least = back * face->width < y * rest
                ? gz_min(least, squared_to_edge(back, y, rest, face->width))
                : least;
  }
  return least < INFINITY ? sqrt(least + height * height) : height;
}

gz_nearest gz_nearest_point_triangle(graze_vec3 point, const gz_triangle *triangle) {
  gz_face face = gz_face_of(triangle);
  return gz_nearest_point_face(point, &face);
}

// Seen along a, that edge is a point, and the place on b nearest to it is well conditioned.
static gz_nearest nearest_edges(const edge *a, const edge *b) {
  graze_vec3 slant = rejected(b->unit, a->unit);
  graze_vec3 offset = rejected(gz_sub(a->from, b->from), a->unit);
  double squared = gz_dot(slant, slant);
  graze_vec3 on_b = point_along(b, squared > 0x1p-200 ? gz_dot(offset, slant) / squared : 0);
  double at = position_on(a, on_b);
  graze_vec3 on_a = point_along(a, at);
  if (at <= 0 || at >= a->length) {
    on_b = point_along(b, position_on(b, on_a));
  }
  return between(on_a, on_b);
}

static gz_nearest reversed(gz_nearest nearest) {
  return (gz_nearest){nearest.distance, nearest.on_b, nearest.on_a};
}

static gz_nearest nearest_in_order(const gz_triangle *a, const gz_triangle *b) {
  gz_face face_a = gz_face_of(a), face_b = gz_face_of(b);
  gz_nearest best = {.distance = INFINITY};
  edge edges_a[3], edges_b[3];
  for (int i = 0; i < 3; i++) {
    edges_a[i] = edge_of(a->corners[i], a->corners[NEXT[i]]);
    edges_b[i] = edge_of(b->corners[i], b->corners[NEXT[i]]);
    if (!edges_beyond(a->corners[i], &face_b)) {
      keep_nearer(&best, drop_onto(a->corners[i], &face_b));
    }
    if (!edges_beyond(b->corners[i], &face_a)) {
      keep_nearer(&best, reversed(drop_onto(b->corners[i], &face_a)));
    }
  }
  for (int i = 0; i < 9; i++) {
    keep_nearer(&best, nearest_edges(&edges_a[i / 3], &edges_b[i % 3]));
  }
  return best;
}

bool gz_triangle_precedes(const gz_triangle *a, const gz_triangle *b) {
  for (int i = 0; i < 9; i++) {
    double lead = gz_component(gz_sub(a->corners[i / 3], b->corners[i / 3]), i % 3);
    if (lead != 0) {
      return lead < 0;
    }
  }
  return false;
}

// Taking them in an order of their own makes the distance the same both ways, to the last bit.
gz_nearest gz_nearest_features(const gz_triangle *a, const gz_triangle *b) {
  return gz_triangle_precedes(b, a) ? reversed(nearest_in_order(b, a)) : nearest_in_order(a, b);
}

gz_nearest gz_nearest_triangles(const gz_triangle *a, const gz_triangle *b) {
  if (gz_triangles_intersect(a, b)) {
    graze_segment common = gz_common_segment(a, b);
    graze_vec3 middle = gz_lerp(common.from, common.to, 0.5);
    return (gz_nearest){0, middle, middle};
  }
  gz_nearest nearest = gz_nearest_features(a, b);
  nearest.distance = gz_max(nearest.distance, DBL_TRUE_MIN);
  return nearest;
}

void gz_corner_weights(const gz_triangle *triangle, graze_vec3 point, double weights[3]) {
  gz_face face = gz_face_of(triangle);
  graze_vec3 offset = gz_sub(point, face.triangle.corners[0]);
  double tip = 0, end = 0;
  if (face.length > 0) {
    double x = clamp(gz_dot(offset, face.along), face.length);
    if (face.width > 0) {
      // The triangle's own height at x bounds the tip's share, which is unsure in a needle.
      double most = x < face.apex   ? x / face.apex
                    : x > face.apex ? (face.length - x) / (face.length - face.apex)
                                    : 1;
      tip = clamp(gz_dot(offset, face.across) / face.width, most);
    }
    end = clamp((x - tip * face.apex) / face.length, 1 - tip);
  }
  int first = longest_edge(triangle);
  weights[first] = 1 - tip - end;
  weights[NEXT[first]] = end;
  weights[NEXT[NEXT[first]]] = tip;
}
