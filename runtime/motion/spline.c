#include "motion/spline.h"

#include "geometry/vec.h"

enum {
  /// A turning point that is off by 2⁻³⁰ puts the value there off by 2⁻⁶¹ of the second derivative.
  BISECTIONS = 30
};

gz_spline gz_spline_from(const gz_curve *curve, size_t key) {
  double start = curve->values[key], rise = curve->values[key + 1] - start;
  if (curve->segments[key] == GZ_STRAIGHT) {
    return (gz_spline){{start, rise}};
  }
  const gz_rates *first = &curve->rates[key], *second = first + 1;
  double span = curve->times[key + 1] - curve->times[key];
  double v0 = first->velocity * span, v1 = second->velocity * span;
  if (curve->segments[key] == GZ_CUBIC) {
    return (gz_spline){{start, v0, 3 * rise - 2 * v0 - v1, v0 + v1 - 2 * rise}};
  }
  double a0 = first->acceleration * span * span / 2, a1 = second->acceleration * span * span / 2;
  return (gz_spline){{start, v0, a0, 10 * rise - 6 * v0 - 4 * v1 - 3 * a0 + a1,
                      -15 * rise + 8 * v0 + 7 * v1 + 3 * a0 - 2 * a1,
                      6 * rise - 3 * v0 - 3 * v1 - a0 + a1}};
}

double gz_spline_value(const gz_spline *spline, double fraction) {
  double value = 0;
  for (int i = GZ_SPLINE_TERMS - 1; i >= 0; i--) {
    value = value * fraction + spline->terms[i];
  }
  return value;
}

gz_spline gz_spline_derivative(const gz_spline *spline) {
  gz_spline derivative = {{0}};
  for (int i = 1; i < GZ_SPLINE_TERMS; i++) {
    derivative.terms[i - 1] = i * spline->terms[i];
  }
  return derivative;
}

static double sum_of_magnitudes(const gz_spline *spline) {
  double sum = 0;
  for (int i = 0; i < GZ_SPLINE_TERMS; i++) {
    sum += fabs(spline->terms[i]);
  }
  return sum;
}

/// Where it changes sign between 0 and 1, in order. Between two such points of its derivative it is
/// monotonic, and so has at most one.
static int find_sign_changes(const gz_spline *spline, double changes[GZ_SPLINE_TERMS]) {
  if (2 * fabs(spline->terms[0]) >= sum_of_magnitudes(spline)) {
    return 0; // the constant outweighs the rest
  }
  double ends[GZ_SPLINE_TERMS];
  gz_spline derivative = gz_spline_derivative(spline);
  int end_count = find_sign_changes(&derivative, ends), count = 0;
  ends[end_count++] = 1;
  for (int i = 0; i < end_count; i++) {
    double low = i > 0 ? ends[i - 1] : 0, high = ends[i];
    bool starts_below = gz_spline_value(spline, low) < 0;
    if (starts_below == (gz_spline_value(spline, high) < 0)) {
      continue;
    }
    for (int step = 0; step < BISECTIONS; step++) {
      double middle = (low + high) / 2;
      *((gz_spline_value(spline, middle) < 0) == starts_below ? &low : &high) = middle;
    }
    changes[count++] = low;
  }
  return count;
}

gz_spline_range gz_spline_range_of(const gz_spline *spline) {
  double places[GZ_SPLINE_TERMS];
  gz_spline derivative = gz_spline_derivative(spline);
  int count = find_sign_changes(&derivative, places);
  places[count++] = 1;
  gz_spline_range range = {spline->terms[0], spline->terms[0], 0, 0};
  for (int i = 0; i < count; i++) {
    double value = gz_spline_value(spline, places[i]);
    if (value < range.least) {
      range.least = value;
      range.least_at = places[i];
    } else if (value > range.most) {
      range.most = value;
      range.most_at = places[i];
    }
  }
  return range;
}

/// Horner's rule errs by under 2⁻⁴⁹ of the sum of the terms' magnitudes. A sign that rounding
/// misjudges, or a turning point that bisection misplaces, costs no more than that again.
double gz_spline_bound(const gz_spline *spline) {
  gz_spline_range range = gz_spline_range_of(spline);
  return gz_max(-range.least, range.most) + 0x1p-44 * sum_of_magnitudes(spline);
}
