#include "model/curve.h"

#include <string.h>

#include "base/status.h"
#include "geometry/transform.h"

enum {
  BISECTIONS = 56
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
  if (!gz_within_limits(gz_vec(curve->values[key], handles->in_value, handles->out_value))) {
    return graze_fail(GRAZE_ERROR_FORMAT, "key %zu is not finite, or past the limit of %g", key + 1,
                      GRAZE_MAX_COORDINATE);
  }
  double now = curve->times[key], before = curve->times[key - (key > 0)];
  double after = curve->times[key + (key + 1 < curve->count)];
  handles->in_time = gz_min(gz_max(handles->in_time, before), now);
  handles->out_time = gz_min(gz_max(handles->out_time, now), after);
  return GRAZE_OK;
}

graze_status gz_curve_prepare(gz_curve *curve) {
  for (size_t key = 0; key < curve->count; key++) {
    char segment = curve->segments[key];
    if (segment != GZ_HOLD && segment != GZ_STRAIGHT &&
        (segment != GZ_BEZIER || !curve->handles || curve->is_rotation)) {
      return graze_fail(GRAZE_ERROR_FORMAT, "key %zu has no way to the next", key + 1);
    }
    GZ_TRY(prepare_key(curve, key));
    curve->holds |= segment == GZ_HOLD && key + 1 < curve->count;
  }
  return curve->count > 0 ? GRAZE_OK : graze_fail(GRAZE_ERROR_FORMAT, "a curve has no keys");
}

static double motion_time(gz_clock clock, double lap, double curve_time) {
  return (lap * clock.duration + (curve_time - clock.start)) / clock.speed;
}

/// Every comparison of times goes through this, so that all agree on which side of a corner a
/// moment lies. Corners of a curve that jumps come a little early: otherwise rounding could put a
/// jump just after the step that it was meant for.
static double corner_time(const gz_curve *curve, gz_clock clock, double lap, double curve_time) {
  return motion_time(clock, lap, curve_time) - (curve->holds || clock.loop ? 0x1p-32 : 0);
}

double gz_clock_end(gz_clock clock) {
  return clock.loop ? INFINITY : clock.duration / clock.speed;
}

static place locate(const gz_curve *curve, gz_clock clock, double time) {
  double lap = 0;
  if (clock.loop) {
    lap = floor(time * clock.speed / clock.duration);
    lap += corner_time(curve, clock, lap + 1, clock.start) <= time;
    lap -= corner_time(curve, clock, lap, clock.start) > time;
  }
  size_t low = 0, high = curve->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (corner_time(curve, clock, lap, curve->times[middle]) <= time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return (place){lap, low};
}

static char segment_at(const gz_curve *curve, place at) {
  return at.passed == 0 || at.passed == curve->count ? GZ_HOLD : curve->segments[at.passed - 1];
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
  place at = locate(curve, clock, time);
  size_t key = at.passed - (at.passed > 0), width = curve->is_rotation ? 4 : 1;
  char segment = segment_at(curve, at);
  if (segment == GZ_HOLD) {
    memcpy(values, &curve->values[width * key], width * sizeof *values);
    return;
  }
  double from = motion_time(clock, at.lap, curve->times[key]);
  double fraction = (time - from) / (motion_time(clock, at.lap, curve->times[key + 1]) - from);
  if (curve->is_rotation) {
    graze_quat q = graze_quat_slerp(rotation_at(curve, key), rotation_at(curve, key + 1), fraction);
    memcpy(values, &q, sizeof q);
  } else if (segment == GZ_BEZIER) {
    bezier points = bezier_from(curve, key);
    *values = bezier_value(&points, fraction);
  } else {
    *values = mix(curve->values[key], curve->values[key + 1], fraction);
  }
}

double gz_curve_next_corner(const gz_curve *curve, gz_clock clock, double time) {
  if (time >= gz_clock_end(clock)) {
    return INFINITY;
  }
  place at = locate(curve, clock, time);
  double restart =
      clock.loop ? corner_time(curve, clock, at.lap + 1, clock.start) : gz_clock_end(clock);
  return at.passed == curve->count
             ? restart
             : gz_min(restart, corner_time(curve, clock, at.lap, curve->times[at.passed]));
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
  double pace = 3 * least_time_step(segment);
  bound.acceleration =
      6 * (bend(segment->values) + bound.speed * bend(segment->times)) / (pace * pace);
  return bound;
}

gz_curve_bound gz_curve_bound_at(const gz_curve *curve, gz_clock clock, double time) {
  double end = gz_clock_end(clock), pace = time < end ? clock.speed : 0;
  place at = locate(curve, clock, gz_min(time, end));
  size_t key = at.passed - (at.passed > 0);
  char segment = segment_at(curve, at);
  if (segment == GZ_HOLD) {
    return (gz_curve_bound){.size = curve->is_rotation ? 0 : fabs(curve->values[key])};
  }
  gz_curve_bound bound = {0};
  double span = curve->times[key + 1] - curve->times[key];
  if (curve->is_rotation) {
    graze_quat turn =
        gz_quat_multiply(rotation_at(curve, key + 1), gz_conjugate(rotation_at(curve, key)));
    graze_vec3 along = gz_vec(turn.x, turn.y, turn.z);
    bound.speed = 2 * graze_atan2(gz_length(along), fabs(turn.w)) / span;
    bound.axis = gz_normalize(along);
  } else if (segment == GZ_BEZIER) {
    bezier points = bezier_from(curve, key);
    bound = bezier_bound(&points);
  } else {
    bound.size = gz_max(fabs(curve->values[key]), fabs(curve->values[key + 1]));
    bound.speed = fabs(curve->values[key + 1] - curve->values[key]) / span;
  }
  bound.speed *= pace;
  bound.acceleration *= pace * pace;
  return bound;
}

bool gz_curve_varies(const gz_curve *curve, double tolerance) {
  size_t width = curve->is_rotation ? 4 : 1;
  for (size_t i = 0; i < width * curve->count; i++) {
    if (fabs(curve->values[i] - curve->values[i % width]) > tolerance) {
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
