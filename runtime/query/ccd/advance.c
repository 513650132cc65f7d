// Conservative advancement, with a separating direction that turns as the triangles do.
//
// Over a stride, let the direction n and the vector d between two corners each run straight from
// their first to their last value. Then n·d is a quadratic, the corners' true paths stray from it
// by another, and the triangles are apart until the first root of the difference. That bound is
// good to second order, so a hair's gap costs few strides and an impact is reached as by Newton.
#include "query/ccd/advance.h"

enum {
  /// A clean hit needs a handful of strides. After this many, the tolerance will do.
  PATIENT_STRIDES = 48,
  FACE_FEATURES = 2,
  EDGE_FEATURES = 9,
  /// The two faces, the nine edge pairs, and the nearest corner and edge.
  FEATURES = FACE_FEATURES + EDGE_FEATURES + 1,
  CORNER_EDGE_PAIRS = 18,
};

/// Lengths are scaled to make the noise this, so that no product overflows or underflows.
static const double NOISE = 0x1p-45;

/// The two triangles at one moment, in a's frame.
typedef struct moment {
  graze_vec3 corners[2][3];
  graze_vec3 edges[2][3]; ///< from each corner to the next
} moment;

typedef struct moving_pair {
  gz_relative_motion *relative; ///< NULL if both are in one frame
  gz_triangle_path a, b;
  double scale;
  double level; ///< the distance sought plus the noise, scaled
  bool curved;
} moving_pair;

static void find_edges(moment *at) {
  for (int i = 0; i < 6; i++) {
    at->edges[i / 3][i % 3] = gz_sub(at->corners[i / 3][(i + 1) % 3], at->corners[i / 3][i % 3]);
  }
}

static graze_status find_moment(const moving_pair *pair, double progress, moment *result) {
  gz_transform to_a;
  double fraction = progress;
  if (pair->relative) {
    GZ_TRY(gz_relative_transform(pair->relative, progress, &to_a));
    fraction = gz_relative_fraction(pair->relative, progress);
  }
  for (int i = 0; i < 3; i++) {
    graze_vec3 a = gz_lerp(pair->a.first.corners[i], pair->a.last.corners[i], fraction);
    graze_vec3 b = gz_lerp(pair->b.first.corners[i], pair->b.last.corners[i], fraction);
    result->corners[0][i] = gz_scale(a, pair->scale);
    result->corners[1][i] =
        gz_scale(pair->relative ? gz_transform_point(&to_a, b) : b, pair->scale);
  }
  find_edges(result);
  return GRAZE_OK;
}

// Cancellation can leave a direction leaning along the long edge that it should be square to.
static inline graze_vec3 squared_to(graze_vec3 v, graze_vec3 edge) {
  double length = gz_dot(edge, edge);
  return length > 0x1p-300 ? gz_sub(v, gz_scale(edge, gz_dot(v, edge) / length)) : v;
}

static inline graze_vec3 across_both(graze_vec3 u, graze_vec3 v) {
  return squared_to(gz_cross(u, v), gz_dot(u, u) > gz_dot(v, v) ? u : v);
}

/// From an edge of one triangle to a corner of the other.
__attribute__((always_inline)) static inline graze_vec3 edge_to_corner(const moment *at,
                                                                       int which) {
  int body = which / 9, edge = which / 3 % 3;
  graze_vec3 along = at->edges[body][edge], corner = at->corners[!body][which % 3];
  graze_vec3 offset = gz_sub(corner, at->corners[body][edge]);
  double reach = gz_dot(offset, along);
  if (reach >= gz_dot(along, along)) {
    return gz_sub(corner, at->corners[body][(edge + 1) % 3]);
  }
  return reach <= 0 ? offset : squared_to(squared_to(offset, along), along);
}

/// The same from the edge's whole line.
static graze_vec3 line_to_corner(const moment *at, int which) {
  int body = which / 9, edge = which / 3 % 3;
  graze_vec3 along = at->edges[body][edge];
  graze_vec3 offset = gz_sub(at->corners[!body][which % 3], at->corners[body][edge]);
  return squared_to(squared_to(offset, along), along);
}

static int nearest_corner_and_edge(const moment *at) {
  int nearest = 0;
  double least = INFINITY;
#pragma GCC unroll 18
  for (int which = 0; which < CORNER_EDGE_PAIRS; which++) {
    graze_vec3 offset = edge_to_corner(at, which);
    if (gz_dot(offset, offset) < least) {
      least = gz_dot(offset, offset);
      nearest = which;
    }
  }
  return nearest;
}

/// A feature's unit direction, of either sign, or zero. Two triangles that are apart are as far
/// apart along one of these.
static graze_vec3 direction_of(const moment *at, int feature) {
  int edges = feature - FACE_FEATURES;
  graze_vec3 v = edges < 0 ? across_both(at->edges[feature][0], at->edges[feature][2])
                 : edges < EDGE_FEATURES
                     ? across_both(at->edges[0][edges / 3], at->edges[1][edges % 3])
                 : edges < EDGE_FEATURES + CORNER_EDGE_PAIRS
                     ? edge_to_corner(at, edges - EDGE_FEATURES)
                     : line_to_corner(at, edges - EDGE_FEATURES - CORNER_EDGE_PAIRS);
  double squared = gz_dot(v, v);
  return gz_scale(v, squared > 0x1p-600 ? 1 / sqrt(squared) : 0);
}

/// How far b lies beyond a along `direction`. `*sign` is -1 where that is along its opposite.
static double gap_along(const moment *at, graze_vec3 direction, double *sign) {
  double low[2], high[2];
  for (int body = 0; body < 2; body++) {
    const graze_vec3 *corners = at->corners[body];
    double p = gz_dot(direction, corners[0]), q = gz_dot(direction, corners[1]);
    double r = gz_dot(direction, corners[2]);
    low[body] = gz_min(gz_min(p, q), r);
    high[body] = gz_max(gz_max(p, q), r);
  }
  double forward = low[1] - high[0], backward = low[0] - high[1];
  *sign = forward >= backward ? 1 : -1;
  return gz_max(forward, backward);
}

/// The first root, or 1, of the quadratic with these Bernstein coefficients. `start` is positive.
static double first_root(double start, double middle, double end) {
  double discriminant = middle * middle - start * end;
  if (end > 0 && (middle >= 0 || discriminant < 0)) {
    return 1;
  }
  return gz_min(start / (start - middle + sqrt(discriminant)), 1);
}

/// The share of a stride for which a direction that turns from `first` to `last` separates. If
/// that is no more than `to_beat`, so is the answer.
static double clear_share(const moving_pair *pair, const moment *now, const moment *ahead,
                          double stride, graze_vec3 first, graze_vec3 last, double to_beat) {
  double sag = 0, share = 1;
  if (pair->curved) {
    sag = gz_max(gz_relative_acceleration_along(pair->relative, GZ_ONE_TRIANGLE, first),
                 gz_relative_acceleration_along(pair->relative, GZ_ONE_TRIANGLE, last)) *
          (pair->scale * stride * stride / 4);
  }
  double heights[2][3][3];
#pragma GCC unroll 6
  for (int i = 0; i < 6; i++) {
    graze_vec3 from = now->corners[i / 3][i % 3], to = ahead->corners[i / 3][i % 3];
    double *height = heights[i / 3][i % 3];
    height[0] = gz_dot(first, from);
    height[1] = (gz_dot(first, to) + gz_dot(last, from)) / 2;
    height[2] = gz_dot(last, to);
  }
  for (int i = 0; i < 9 && share > to_beat; i++) {
    const double *a = heights[0][i / 3], *b = heights[1][i % 3];
    share = gz_min(share, first_root(b[0] - a[0] - pair->level, b[1] - a[1] - pair->level - sag,
                                     b[2] - a[2] - pair->level));
  }
  return share;
}

/// The most of a stride that any feature proves clear. It is 0 if no gap exceeds `enough`.
static double best_share(const moving_pair *pair, const moment *now, const moment *ahead,
                         double stride, double enough) {
  double best = 0;
  // Across a seam that has barely opened, rounding hides which corner and edge are the nearest. So
  // the triangles of one mesh try them all before they count as touching.
  int count = pair->relative ? FEATURES : FEATURES + CORNER_EDGE_PAIRS;
  for (int i = 0; i < count && (i < FEATURES ? best < 1 : best == 0); i++) {
    int feature = i < FEATURES - 1 ? i
                  : i < FEATURES   ? i + nearest_corner_and_edge(now)
                                   : i - 1 + CORNER_EDGE_PAIRS;
    double sign;
    graze_vec3 first = direction_of(now, feature);
    if (gap_along(now, first, &sign) > enough) {
      graze_vec3 last = direction_of(ahead, feature);
      last = gz_dot(first, last) > 0.5 ? last : first;
      best = gz_max(best, clear_share(pair, now, ahead, stride, gz_scale(first, sign),
                                      gz_scale(last, sign), best));
    }
  }
  return best;
}

static graze_status advance(const moving_pair *pair, moment ahead, double horizon, double tolerance,
                            double *progress) {
  moment now;
  GZ_TRY(find_moment(pair, 0, &now));
  double at = 0, stride = 1;
  for (size_t count = 1; at <= horizon; count++) {
    double enough = pair->level + (count > PATIENT_STRIDES ? NOISE + tolerance : NOISE);
    double target = gz_min(at + stride, 1);
    if (count > 1) {
      GZ_TRY(gz_check_interval_count(count));
      GZ_TRY(find_moment(pair, target, &ahead));
    }
    stride = target - at;
    double share = best_share(pair, &now, &ahead, stride, enough);
    if (share == 0 || (share == 1 && target == 1)) {
      *progress = share == 0 ? at : INFINITY;
      break;
    }
    if (share == 1) {
      at = target;
      now = ahead;
      stride *= 4;
    } else {
      at += share * stride;
      GZ_TRY(find_moment(pair, at, &now));
      // Where curvature limits a stride, this tends to the longest one that is wholly clear.
      stride = gz_max(stride * sqrt(share), 0x1p-50);
    }
  }
  return GRAZE_OK;
}

graze_status gz_advance(gz_relative_motion *relative, const gz_advance_goal *goal,
                        uint32_t triangle_a, uint32_t triangle_b, double *progress) {
  *progress = INFINITY;
  moving_pair pair = {relative, gz_triangle_path_of(relative->a, triangle_a),
                      gz_triangle_path_of(relative->b, triangle_b), .scale = 1};
  double moved_a = pair.a.displacement, moved_b = pair.b.displacement,
         reach = pair.a.reach + pair.b.reach;
  moment end;
  GZ_TRY(find_moment(&pair, 1, &end));
  gz_motion_bound bound =
      gz_relative_measure(relative, GZ_ONE_TRIANGLE, end.corners[1], 3, moved_b);
  double noise = gz_relative_noise(relative, reach, bound.speed + moved_a * relative->length);
  double tolerance = GZ_SWEEP_TOLERANCE * (goal->size + bound.acceleration / 8 + moved_a + moved_b);
  pair.scale = NOISE / noise;
  pair.level = (goal->distance + noise) * pair.scale;
  pair.curved = bound.acceleration > 0;
  for (int i = 0; i < 6; i++) {
    end.corners[i / 3][i % 3] = gz_scale(end.corners[i / 3][i % 3], pair.scale);
  }
  find_edges(&end);
  return advance(&pair, end, goal->horizon, tolerance * pair.scale, progress);
}

graze_status gz_advance_straight(const gz_straight_pair *pair, double horizon, double *progress) {
  *progress = INFINITY;
  double scale = NOISE / pair->noise;
  moving_pair moving = {.a = {.first = pair->first[0], .last = pair->last[0]},
                        .b = {.first = pair->first[1], .last = pair->last[1]},
                        .scale = scale,
                        .level = (pair->distance + pair->noise) * scale};
  graze_bounds box = gz_bounds_empty();
  for (int i = 0; i < 6; i++) {
    box = gz_bounds_add(box, pair->first[i / 3].corners[i % 3]);
    box = gz_bounds_add(box, pair->last[i / 3].corners[i % 3]);
  }
  double tolerance = GZ_SWEEP_TOLERANCE * gz_max_norm(gz_sub(box.max, box.min));
  moment end;
  GZ_TRY(find_moment(&moving, 1, &end));
  return advance(&moving, end, horizon, tolerance * scale, progress);
}
