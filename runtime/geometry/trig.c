// Sine, cosine and arc tangent from +, -, * and / alone. The C library's differ between CPUs.
#include "geometry/trig.h"

#include "geometry/vec.h"

static double series(double square, const double *terms, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++) {
    sum = (sum + terms[i]) * square;
  }
  return sum;
}

void graze_sin_cos(double degrees, double *sine, double *cosine) {
  if (!(fabs(degrees) < 1e15)) {
    degrees = fmod(degrees, 360);
  }
  if (isnan(degrees)) {
    *sine = *cosine = NAN;
    return;
  }
  // In degrees the reduction to [-45, 45] is exact.
  int64_t quarters = (int64_t)(degrees * (1.0 / 90) + copysign(0.5, degrees));
  double rest = degrees - 90 * (double)quarters;
  double x = rest * GZ_RADIANS_PER_DEGREE;
  double s = x + x * series(x * x, GZ_SINE_TERMS, 8), c = 1 + series(x * x, GZ_COSINE_TERMS, 9);
  if (fabs(rest) == 45) {
    // Equal halves are what make a quarter turn's quaternion exact.
    c = M_SQRT1_2;
    s = copysign(c, rest);
  } else if (fabs(rest) == 30) {
    s = copysign(0.5, rest);
  }
  // Subtracting from 0 avoids -0.
  const double cycle[4] = {s, c, 0 - s, 0 - c};
  *sine = cycle[quarters & 3];
  *cosine = cycle[(quarters + 1) & 3];
}

// For 0 <= ratio <= 1. Two halvings leave |x| < 0.2, where the series' next term is under 1e-18.
static double arc_tangent_degrees(double ratio) {
  if (ratio == 1) {
    return 45;
  }
  double x = ratio;
  for (int halving = 0; halving < 2; halving++) {
    x /= 1 + sqrt(1 + x * x);
  }
  double sum = 0;
  for (int power = 23; power >= 3; power -= 2) {
    sum = (1.0 / power - sum) * (x * x);
  }
  return 4 * (x - x * sum) / GZ_RADIANS_PER_DEGREE;
}

double graze_atan2(double y, double x) {
  double rise = fabs(y), run = fabs(x);
  if (rise == 0 && run == 0) {
    return 0;
  }
  double angle =
      rise <= run ? arc_tangent_degrees(rise / run) : 90 - arc_tangent_degrees(run / rise);
  if (x < 0) {
    angle = 180 - angle;
  }
  return y < 0 ? -angle : angle;
}
