// Hermite splines: the polynomial that has given values and rates at two keys, as a ROS trajectory
// controller joins waypoints.
#ifndef GZ_MOTION_SPLINE_H
#define GZ_MOTION_SPLINE_H

#include "motion/curve.h"

enum {
  GZ_SPLINE_TERMS = 6
};

/// A polynomial in the fraction of a segment, lowest term first.
typedef struct gz_spline {
  double terms[GZ_SPLINE_TERMS];
} gz_spline;

/// The segment after `key`, which is straight, cubic or quintic.
gz_spline gz_spline_from(const gz_curve *curve, size_t key);

double gz_spline_value(const gz_spline *spline, double fraction);
gz_spline gz_spline_derivative(const gz_spline *spline);

/// The least and greatest values, and the fractions at which it takes them.
typedef struct gz_spline_range {
  double least, most, least_at, most_at;
} gz_spline_range;

/// Over the fractions from 0 to 1, to within rounding.
gz_spline_range gz_spline_range_of(const gz_spline *spline);

/// No less than its magnitude anywhere from 0 to 1, and no more than rounding above the greatest.
double gz_spline_bound(const gz_spline *spline);

#endif
