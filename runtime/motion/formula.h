// The built-in motions that are a single formula. A step works these out in place.
#ifndef GZ_MOTION_FORMULA_H
#define GZ_MOTION_FORMULA_H

#include "geometry/nearest.h"
#include "motion/path.h"

typedef enum gz_formula_kind {
  GZ_NO_FORMULA,
  GZ_LINEAR,      ///< a velocity, and an acceleration
  GZ_SPIN,        ///< a unit axis, perhaps a pivot, and a speed
  GZ_OSCILLATION, ///< an amplitude, and a period
} gz_formula_kind;

/// It never ends, and has no breakpoints.
typedef struct gz_formula {
  graze_vec3 first, second;
  double number;
  gz_formula_kind kind;
  bool has_pivot;
} gz_formula;

/// Of the kind GZ_NO_FORMULA for any other motion, and for NULL.
gz_formula gz_formula_of(const graze_motion *motion);

/// As a motion's `evaluate`: the pose may still need to be normalised.
static inline void gz_formula_pose(const gz_formula *formula, const graze_pose *start, double time,
                                   graze_pose *pose) {
  graze_vec3 first = formula->first;
  double sine, cosine;
  if (formula->kind == GZ_LINEAR) {
    graze_vec3 mean_velocity = gz_add(first, gz_scale(formula->second, time / 2));
    pose->position = gz_add(start->position, gz_scale(mean_velocity, time));
    pose->rotation = start->rotation;
  } else if (formula->kind == GZ_OSCILLATION) {
    graze_sin_cos(360 * (time / formula->number), &sine, &cosine);
    pose->position = gz_add(start->position, gz_scale(first, sine));
    pose->rotation = start->rotation;
  } else {
    graze_sin_cos(formula->number * time / 2, &sine, &cosine);
    graze_quat turn = {first.x * sine, first.y * sine, first.z * sine, cosine};
    pose->position = start->position;
    if (formula->has_pivot) {
      // Adding the change keeps a coordinate along the axis exactly as it was.
      gz_transform turning = gz_transform_of((graze_pose){.rotation = turn});
      graze_vec3 arm = gz_sub(pose->position, formula->second);
      pose->position = gz_add(pose->position, gz_sub(gz_rotate(&turning, arm), arm));
    }
    pose->rotation = gz_unit_quat(gz_quat_multiply(turn, start->rotation));
  }
}

/// gz_link_travel, for a link that follows the formula.
static inline gz_travel gz_formula_travel(const gz_formula *formula, const gz_link *link) {
  double step = link->to_time - link->from_time;
  if (formula->kind == GZ_SPIN) {
    double turn = fabs(formula->number) * (step * GZ_RADIANS_PER_DEGREE);
    double arm =
        formula->has_pivot ? gz_norm(gz_sub(link->motion_start.position, formula->second)) : 0;
    return (gz_travel){turn * arm, turn, turn * turn * arm, turn * turn};
  }
  if (formula->kind == GZ_LINEAR) {
    graze_vec3 last = gz_add(formula->first, gz_scale(formula->second, link->to_time));
    double push = gz_sum_norm(formula->second) * step * step;
    return (gz_travel){.shift = gz_norm(last) * step + push, .push = push};
  }
  return gz_link_travel(link);
}

#endif
