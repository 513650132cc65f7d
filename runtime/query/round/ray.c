// Rays against round parts. In a part's own frame, the height above its surface is convex along a
// line; a torus's changes sign at most once between the turning points of its quartic. Bisection
// does the rest, and needs no special case for a ray that grazes.
#include "query/round/elements.h"

enum {
  MOST_BISECTIONS = 80, ///< past a double's 53 bits, for a root that is near zero
  /// Both ends of the line, and three turning points.
  MOST_MARKS = 5,
};

typedef struct line {
  const gz_round *round;
  graze_vec3 origin, unit;
  double level;       ///< the height at which the surface is taken to be
  double cubic[2];    ///< a torus's quartic turns where x³ + cubic[1]·x + cubic[0] is 0
  double zero, scale; ///< x is (distance - zero) times scale
} line;

typedef double line_function(const line *l, double distance);

static graze_vec3 point_at(const line *l, double distance) {
  return gz_add(l->origin, gz_scale(l->unit, distance));
}

static double height_at(const line *l, double distance) {
  return gz_round_height(l->round, point_at(l, distance)) - l->level;
}

static double slope_at(const line *l, double distance) {
  return gz_dot(gz_round_foot_of(l->round, point_at(l, distance)).normal, l->unit);
}

static double cubic_at(const line *l, double distance) {
  double x = (distance - l->zero) * l->scale;
  return (x * x + l->cubic[1]) * x + l->cubic[0];
}

/// The first place between two at which a function has left the sign that it has at the first.
static double bisect(const line *l, line_function *f, double low, double high) {
  double sign = f(l, low) > 0 ? 1 : -1;
  for (int i = 0; i < MOST_BISECTIONS; i++) {
    double middle = low + (high - low) / 2;
    if (middle <= low || middle >= high) {
      break;
    }
    *(sign * f(l, middle) > 0 ? &low : &high) = middle;
  }
  return high;
}

// With p = o + x·d, d unit, o square to d, and the ring's radius 1, the torus is where
// (|p|² + 1 - r²)² = 4·(p.x² + p.y²).
static int mark_torus(line *l, double from, double to, double *marks) {
  const gz_round *torus = l->round;
  double unit = 1 / torus->ring_radius, tube = torus->radius * unit;
  graze_vec3 o = gz_scale(gz_round_own_vector(torus, gz_sub(l->origin, torus->center)), unit);
  graze_vec3 step = gz_scale(gz_round_own_vector(torus, l->unit), unit), d = gz_normalize(step);
  l->scale = gz_norm(step);
  l->zero = -gz_dot(o, d) / l->scale;
  o = gz_sub(o, gz_scale(d, gz_dot(o, d)));
  l->cubic[1] = gz_dot(o, o) + 1 - tube * tube - 2 * (d.x * d.x + d.y * d.y);
  l->cubic[0] = -2 * (o.x * d.x + o.y * d.y);
  double bend = sqrt(gz_max(-l->cubic[1] / 3, 0)) / l->scale;
  double ends[4] = {from, gz_min(gz_max(l->zero - bend, from), to),
                    gz_min(gz_max(l->zero + bend, from), to), to};
  int count = 0;
  for (int i = 0; i < 3; i++) {
    if ((cubic_at(l, ends[i]) > 0) != (cubic_at(l, ends[i + 1]) > 0)) {
      marks[count++] = bisect(l, cubic_at, ends[i], ends[i + 1]);
    }
  }
  return count;
}

/// Where the line first meets the surface after `from`, or infinity. A height within `noise` of 0
/// is on the surface.
static double first_crossing(line *l, double from, double to, double noise) {
  double start = height_at(l, from);
  if (fabs(start) <= noise) {
    return from;
  }
  double marks[MOST_MARKS] = {from};
  int count = 1;
  if (l->round->kind == GZ_TORUS) {
    count += mark_torus(l, from, to, &marks[1]);
  } else if (start > 0 && slope_at(l, from) < 0) {
    marks[count++] = bisect(l, slope_at, from, to);
  }
  marks[count++] = to;
  for (int i = 1; i < count; i++) {
    double height = height_at(l, marks[i]);
    if ((start > 0 ? height : -height) <= noise) {
      // A ray that only grazes meets the surface where it comes within the noise.
      l->level = fabs(height) <= noise ? copysign(noise, start) : 0;
      return bisect(l, height_at, marks[i - 1], marks[i]);
    }
  }
  return INFINITY;
}

static double distance_to(const gz_round *round, graze_vec3 origin, graze_vec3 unit) {
  double reach = gz_round_bounding_radius(round);
  graze_vec3 offset = gz_sub(round->center, origin);
  double noise = GZ_NEAREST_ERROR * (gz_max_norm(origin) + gz_max_norm(round->center) + reach);
  double middle = gz_dot(offset, unit), room = 1.25 * reach + 4 * noise;
  if (middle + room < 0 || gz_norm(gz_cross(offset, unit)) > room) {
    return INFINITY;
  }
  line l = {.round = round, .origin = origin, .unit = unit};
  return first_crossing(&l, gz_max(middle - room, 0), middle + room, noise);
}

static double entry_into(const void *context, const gz_box *box) {
  const line *l = context;
  return gz_box_entry(box, l->origin, l->unit);
}

graze_tree_hit gz_round_raycast(const gz_instance *instance, graze_vec3 origin,
                                graze_vec3 direction, double max_distance) {
  graze_tree_hit best = {.distance = INFINITY};
  gz_instance flat;
  if (gz_flat_instance(instance, &flat)) {
    best = gz_raycast(&flat, origin, direction, max_distance);
    best.triangle = gz_own_triangle(instance, best.triangle);
  }
  line ray = {.origin = origin, .unit = gz_normalize(direction)};
  gz_element_iterator elements;
  gz_elements_begin(&elements, instance, GZ_ROUND_PARTS, entry_into, &ray);
  for (uint32_t id; gz_elements_next(&elements, gz_min(best.distance, max_distance), &id);) {
    gz_element element;
    gz_place_element(&element, instance, id);
    double distance = distance_to(&element.placed, origin, ray.unit);
    if (distance < INFINITY && distance <= max_distance &&
        (distance < best.distance || (distance == best.distance && id < best.triangle))) {
      graze_vec3 point = point_at(&ray, distance);
      graze_vec3 normal = gz_round_foot_of(&element.placed, point).normal;
      // Adding zero turns -0 into 0.
      normal = gz_add(gz_scale(normal, gz_dot(normal, ray.unit) > 0 ? -1 : 1), gz_vec(0, 0, 0));
      best = (graze_tree_hit){distance, gz_drawn_triangle(instance, element.part, point), point,
                              normal};
    }
  }
  return best;
}
