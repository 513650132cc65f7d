#include "motion/curve.h"

#include <string.h>

#include "base/status.h"
#include "geometry/transform.h"
#include "motion/motion.h"
#include "motion/spline.h"

enum {
  FEW_KEYS = 16,  ///< up to this many are only bisected
  BISECTIONS = 56 ///< past the last bit of a double
};

/// A moment, among a curve's keys.
typedef struct place {
  double lap;
  size_t passed; ///< the keys at or before it
} place;

/// The four control points of a Bézier segment.
typedef struct bezier {
  double times[4], values[4];
} bezier;

static graze_quat rotation_at(const gz_curve *curve, size_t key) {
  const double *v = &curve->values[4 * key];
  return (graze_quat){v[0], v[1], v[2], v[3]};
}

static graze_status prepare_key(gz_curve *curve, size_t key) {
  if (!(fabs(curve->times[key]) <= GRAZE_MAX_COORDINATE) ||
      (key > 0 && curve->times[key] < curve->times[key - 1])) {
    return graze_fail(GRAZE_ERROR_FORMAT, "key %zu has the time %g: times must be finite and rise",
                      key + 1, curve->times[key]);
  }
  if (curve->is_rotation) {
    graze_pose pose = {.rotation = rotation_at(curve, key)};
    GZ_TRY(graze_pose_normalize(&pose));
    memcpy(&curve->values[4 * key], &pose.rotation, sizeof pose.rotation);
    return GRAZE_OK;
  }
  gz_handles none = {0}, *handles = curve->handles ? &curve->handles[key] : &none;
  gz_rates rates = curve->rates ? curve->rates[key] : (gz_rates){0};
  if (!gz_within_limits(gz_vec(curve->values[key], handles->in_value, handles->out_value)) ||
      !gz_within_limits(gz_vec(rates.velocity, rates.acceleration, 0))) {
    return graze_fail(GRAZE_ERROR_FORMAT, "key %zu is not finite, or past the limit of %g", key + 1,
                      GRAZE_MAX_COORDINATE);
  }
  double now = curve->times[key], before = curve->times[key - (key > 0)];
  double after = curve->times[key + (key + 1 < curve->count)];
  handles->in_time = gz_min(gz_max(handles->in_time, before), now);
  handles->out_time = gz_min(gz_max(handles->out_time, now), after);
  return GRAZE_OK;
}

static bool is_spline(char segment) {
  return segment == GZ_CUBIC || segment == GZ_QUINTIC;
}

static void bound_spline(gz_curve *curve, size_t key) {
  gz_spline spline = gz_spline_from(curve, key), slope = gz_spline_derivative(&spline);
  gz_spline curvature = gz_spline_derivative(&slope);
  double span = curve->times[key + 1] - curve->times[key];
  curve->rates[key].most_size = gz_spline_bound(&spline);
  curve->rates[key].most_speed = gz_spline_bound(&slope) / span;
  curve->rates[key].most_acceleration = gz_spline_bound(&curvature) / span / span;
}

graze_status gz_curve_prepare(gz_curve *curve) {
  for (size_t key = 0; key < curve->count; key++) {
    char segment = curve->segments[key];
    bool is_curved =
        (segment == GZ_BEZIER && curve->handles) || (is_spline(segment) && curve->rates);
    if (segment != GZ_HOLD && segment != GZ_STRAIGHT && (!is_curved || curve->is_rotation)) {
      return graze_fail(GRAZE_ERROR_FORMAT, "key %zu has no way to the next", key + 1);
    }
    GZ_TRY(prepare_key(curve, key));
    if (key > 0 && is_spline(curve->segments[key - 1]) &&
        curve->times[key] > curve->times[key - 1]) {
      bound_spline(curve, key - 1);
    }
  }
  return curve->count > 0 ? GRAZE_OK : graze_fail(GRAZE_ERROR_FORMAT, "a curve has no keys");
}

static double motion_time(gz_clock clock, double lap, double curve_time) {
  return (lap * clock.duration + (curve_time - clock.start)) / clock.speed;
}

/// Every comparison of times goes through this, so that all agree on which side of a key a moment
/// lies.
static double due_time(gz_clock clock, double lap, double curve_time) {
  return gz_due(motion_time(clock, lap, curve_time));
}

double gz_clock_end(gz_clock clock) {
  return clock.loop ? INFINITY : clock.duration / clock.speed;
}

static place locate(const gz_curve *curve, gz_clock clock, double time) {
  double lap = 0;
  if (clock.loop) {
    lap = floor(time * clock.speed / clock.duration);
    lap += due_time(clock, lap + 1, clock.start) <= time;
    lap -= due_time(clock, lap, clock.start) > time;
  }
  size_t low = 0, high = curve->count;
  // A recording's keys are nearly even, so the time itself says which are around it.
  if (high > FEW_KEYS) {
    double elapsed = time * clock.speed - lap * clock.duration + clock.start - curve->times[0];
    double guess = elapsed / (curve->times[high - 1] - curve->times[0]) * (double)(high - 1);
    size_t key = guess >= 1 && guess < (double)(high - 2) ? (size_t)guess : 1;
    low = due_time(clock, lap, curve->times[key - 1]) <= time ? key : low;
    high = due_time(clock, lap, curve->times[key + 2]) > time ? key + 2 : high;
  }
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (due_time(clock, lap, curve->times[middle]) <= time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return (place){lap, low};
}

gz_curve_segment gz_curve_segment_at(const gz_curve *curve, gz_clock clock, double time) {
  place at = locate(curve, clock, time);
  size_t from = at.passed - (at.passed > 0), to = at.passed - (at.passed == curve->count);
  return (gz_curve_segment){from, to, motion_time(clock, at.lap, curve->times[from]),
                            motion_time(clock, at.lap, curve->times[to])};
}

double gz_curve_fraction(const gz_curve_segment *segment, double time) {
  bool at_start = segment->from == segment->to || gz_due(time) <= segment->start;
  return at_start ? 0 : gz_min((time - segment->start) / (segment->end - segment->start), 1);
}

static char kind_of(const gz_curve *curve, const gz_curve_segment *segment) {
  return segment->from == segment->to ? GZ_HOLD : curve->segments[segment->from];
}

static bezier bezier_from(const gz_curve *curve, size_t key) {
  const gz_handles *first = &curve->handles[key], *second = first + 1;
  return (bezier){{curve->times[key], first->out_time, second->in_time, curve->times[key + 1]},
                  {curve->values[key], first->out_value, second->in_value, curve->values[key + 1]}};
}

static double mix(double from, double to, double fraction) {
  return from + (to - from) * fraction;
}

static double cubic(const double points[4], double s) {
  double middle = mix(points[1], points[2], s);
  return mix(mix(mix(points[0], points[1], s), middle, s),
             mix(middle, mix(points[2], points[3], s), s), s);
}

static double bezier_value(const bezier *segment, double fraction) {
  double span = segment->times[3] - segment->times[0];
  double time = segment->times[0] + span * fraction;
  // With handles at the thirds, as all of glTF's are, the parameter is the fraction.
  if (fabs(cubic(segment->times, fraction) - time) <= 0x1p-44 * span) {
    return cubic(segment->values, fraction);
  }
  double low = 0, high = 1;
  for (int i = 0; i < BISECTIONS; i++) {
    double middle = (low + high) / 2;
    *(cubic(segment->times, middle) <= time ? &low : &high) = middle;
  }
  return cubic(segment->values, low);
}

void gz_curve_evaluate(const gz_curve *curve, gz_clock clock, double time, double *values) {
  time = gz_min(time, gz_clock_end(clock));
  gz_curve_segment at = gz_curve_segment_at(curve, clock, time);
  size_t key = at.from, width = curve->is_rotation ? 4 : 1;
  char segment = kind_of(curve, &at);
  if (segment == GZ_HOLD) {
    memcpy(values, &curve->values[width * key], width * sizeof *values);
    return;
  }
  double fraction = gz_curve_fraction(&at, time);
  if (curve->is_rotation) {
    graze_quat q = graze_quat_slerp(rotation_at(curve, key), rotation_at(curve, key + 1), fraction);
    memcpy(values, &q, sizeof q);
  } else if (segment == GZ_BEZIER) {
    bezier points = bezier_from(curve, key);
    *values = bezier_value(&points, fraction);
  } else if (is_spline(segment)) {
    gz_spline spline = gz_spline_from(curve, key);
    *values = gz_spline_value(&spline, fraction);
  } else {
    *values = mix(curve->values[key], curve->values[key + 1], fraction);
  }
}

double gz_curve_next_breakpoint(const gz_curve *curve, gz_clock clock, double time) {
  if (time >= gz_due(gz_clock_end(clock))) {
    return INFINITY;
  }
  place at = locate(curve, clock, time);
  double restart =
      clock.loop ? due_time(clock, at.lap + 1, clock.start) : gz_due(gz_clock_end(clock));
  return at.passed == curve->count
             ? restart
             : gz_min(restart, due_time(clock, at.lap, curve->times[at.passed]));
}

static double least_time_step(const bezier *segment) {
  const double *t = segment->times;
  return gz_min(gz_min(t[1] - t[0], t[2] - t[1]), t[3] - t[2]);
}

/// At least a sixth of the second derivative.
static double bend(const double p[4]) {
  return gz_max(fabs(p[0] - 2 * p[1] + p[2]), fabs(p[1] - 2 * p[2] + p[3]));
}

/// A Bézier curve and its derivatives lie within the hulls of their control points. With ′ along
/// the parameter, the speed is v′ / t′ and the acceleration (v″ - speed · t″) / t′².
static gz_curve_bound bezier_bound(const bezier *segment) {
  gz_curve_bound bound = {.size = fabs(segment->values[3])};
  for (int i = 0; i < 3; i++) {
    double rise = segment->values[i + 1] - segment->values[i];
    bound.size = gz_max(bound.size, fabs(segment->values[i]));
    bound.speed = gz_max(bound.speed, fabs(rise) / (segment->times[i + 1] - segment->times[i]));
  }
  double slowest = 3 * least_time_step(segment);
  bound.acceleration =
      6 * (bend(segment->values) + bound.speed * bend(segment->times)) / (slowest * slowest);
  return bound;
}

gz_curve_bound gz_curve_bound_at(const gz_curve *curve, gz_clock clock, double time) {
  double end = gz_clock_end(clock), rate = time < end ? clock.speed : 0;
  gz_curve_segment at = gz_curve_segment_at(curve, clock, gz_min(time, end));
  size_t key = at.from;
  char segment = kind_of(curve, &at);
  if (segment == GZ_HOLD) {
    return (gz_curve_bound){.size = curve->is_rotation ? 0 : fabs(curve->values[key])};
  }
  gz_curve_bound bound = {0};
  double span = curve->times[key + 1] - curve->times[key];
  if (curve->is_rotation) {
    bound.speed =
        gz_shortest_turn(rotation_at(curve, key), rotation_at(curve, key + 1), &bound.axis) / span;
  } else if (segment == GZ_BEZIER) {
    bezier points = bezier_from(curve, key);
    bound = bezier_bound(&points);
  } else if (is_spline(segment)) {
    const gz_rates *rates = &curve->rates[key];
    bound = (gz_curve_bound){.size = rates->most_size,
                             .speed = rates->most_speed,
                             .acceleration = rates->most_acceleration};
  } else {
    bound.size = gz_max(fabs(curve->values[key]), fabs(curve->values[key + 1]));
    bound.speed = fabs(curve->values[key + 1] - curve->values[key]) / span;
  }
  bound.speed *= rate;
  bound.acceleration *= rate * rate;
  return bound;
}

bool gz_curve_varies(const gz_curve *curve, double tolerance) {
  size_t width = curve->is_rotation ? 4 : 1;
  for (size_t i = 0; i < width * curve->count; i++) {
    if (fabs(curve->values[i] - curve->values[i % width]) > tolerance) {
      return true;
    }
  }
  for (size_t key = 0; curve->rates && key < curve->count; key++) {
    if (curve->rates[key].velocity != 0 || curve->rates[key].acceleration != 0) {
      return true;
    }
  }
  for (size_t key = 0; curve->handles && key + 1 < curve->count; key++) {
    bezier points = bezier_from(curve, key);
    if (curve->segments[key] == GZ_BEZIER &&
        gz_max(fabs(points.values[1] - curve->values[0]),
               fabs(points.values[2] - curve->values[0])) > tolerance) {
      return true;
    }
  }
  return false;
}

bool gz_curve_is_bounded(const gz_curve *curve) {
  for (size_t key = 0; curve->handles && key + 1 < curve->count; key++) {
    bezier points = bezier_from(curve, key);
    double span = points.times[3] - points.times[0];
    if (curve->segments[key] == GZ_BEZIER && span > 0 && least_time_step(&points) < span / 100) {
      return false;
    }
  }
  return true;
}
