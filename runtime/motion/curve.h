// Animation curves: a number, a point or a rotation that runs through keys.
#ifndef GZ_MOTION_CURVE_H
#define GZ_MOTION_CURVE_H

#include "graze/pose.h"

/// How a curve gets from a key to the next.
enum {
  GZ_HOLD = 'H',
  GZ_STRAIGHT = 'S', ///< for a rotation, the shortest turn
  GZ_BEZIER = 'B',   ///< only for numbers, like those below
  GZ_CUBIC = 'C',    ///< with the two keys' velocities
  GZ_QUINTIC = 'Q',  ///< and their accelerations
};

/// The control points before and after a key.
typedef struct gz_handles {
  double in_time, in_value, out_time, out_value;
} gz_handles;

/// A key's own rates.
typedef struct gz_rates {
  double velocity, acceleration;
  /// Derived: bounds over the segment that follows, which sweeps ask for many times.
  double most_size, most_speed, most_acceleration;
} gz_rates;

/// The first key holds before its time, and the last one after.
typedef struct gz_curve {
  size_t count;
  bool is_rotation;
  double *times;       ///< they never fall
  double *values;      ///< one for each key, or the four of a unit quaternion; keyframes keep three
  char *segments;      ///< one for each key
  gz_handles *handles; ///< NULL without Bézier segments
  gz_rates *rates;     ///< one for each key; NULL without cubic and quintic segments
} gz_curve;

/// Turns a motion's time into a curve's.
typedef struct gz_clock {
  double speed;
  double start, duration; ///< the part of the curves that is played
  bool loop;              ///< needs a duration above 0
} gz_clock;

/// The motion's time from which the curves stand still.
double gz_clock_end(gz_clock clock);

/// Two consecutive keys, or the same one twice before the first and after the last.
typedef struct gz_curve_segment {
  size_t from, to;
  double start, end; ///< in the motion's time
} gz_curve_segment;

/// At a key's time, the segment that follows it. It reads the curve's times alone.
gz_curve_segment gz_curve_segment_at(const gz_curve *curve, gz_clock clock, double time);

/// How much of the segment's time has passed, from 0 to 1.
double gz_curve_fraction(const gz_curve_segment *segment, double time);

/// Upper bounds over one segment, in the motion's time. A rotation's are in degrees.
typedef struct gz_curve_bound {
  double size, speed, acceleration;
  graze_vec3 axis; ///< of a rotation
} gz_curve_bound;

/// Checks a curve from a file, normalises its rotations, and keeps its handles within their
/// segments.
graze_status gz_curve_prepare(gz_curve *curve);

/// Writes one value, or four. At a breakpoint, those that follow it.
void gz_curve_evaluate(const gz_curve *curve, gz_clock clock, double time, double *values);
double gz_curve_next_breakpoint(const gz_curve *curve, gz_clock clock, double time);
/// Over the segment that holds `time`.
gz_curve_bound gz_curve_bound_at(const gz_curve *curve, gz_clock clock, double time);

/// Whether it strays from its first key by more than `tolerance`.
bool gz_curve_varies(const gz_curve *curve, double tolerance);
/// False if a Bézier segment stands upright somewhere, so that its speed has no bound.
bool gz_curve_is_bounded(const gz_curve *curve);

#endif
