// Counted motions, and the built-in ones that are a single formula.
#include "motion/motion.h"

#include "base/memory.h"
#include "motion/formula.h"

static graze_status copy_of(const graze_motion *model, graze_motion **motion) {
  graze_motion *made = gz_alloc(1, sizeof *made);
  if (!made) {
    return gz_out_of_memory();
  }
  made->def = model->def;
  made->duration = model->duration;
  made->nesting = model->nesting;
  made->relative = model->relative;
  atomic_init(&made->references, 1);
  *motion = made;
  return GRAZE_OK;
}

graze_status graze_motion_create(const graze_motion_def *def, graze_motion **motion) {
  if (!def->evaluate) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a motion needs an evaluate function");
  }
  return copy_of(
      &(graze_motion){.def = *def, .duration = def->duration > 0 ? def->duration : INFINITY},
      motion);
}

graze_status gz_motion_adopt(const graze_motion *model, graze_motion **motion) {
  if (!model->def.state) {
    return gz_out_of_memory();
  }
  graze_status status = copy_of(model, motion);
  if (status != GRAZE_OK) {
    model->def.destroy(model->def.state);
  }
  return status;
}

graze_motion *graze_motion_retain(graze_motion *motion) {
  if (motion) {
    atomic_fetch_add_explicit(&motion->references, 1, memory_order_relaxed);
  }
  return motion;
}

void graze_motion_release(graze_motion *motion) {
  if (motion && atomic_fetch_sub_explicit(&motion->references, 1, memory_order_acq_rel) == 1) {
    if (motion->def.destroy) {
      motion->def.destroy(motion->def.state);
    }
    gz_free(motion);
  }
}

graze_status graze_motion_evaluate(const graze_motion *motion, graze_pose start, double time,
                                   graze_pose *pose) {
  if (!(time >= 0 && time < INFINITY)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a motion's time must be finite and at least 0, not %g",
                      time);
  }
  graze_pose result = start;
  GZ_TRY(motion->def.evaluate(motion->def.state, &start, time, &result));
  GZ_TRY(gz_pose_is_normal(&result) ? GRAZE_OK : graze_pose_normalize(&result));
  *pose = result;
  return GRAZE_OK;
}

double graze_motion_duration(const graze_motion *motion) {
  return motion->duration;
}

static graze_status evaluate_formula(void *state, const graze_pose *start, double time,
                                     graze_pose *pose) {
  gz_formula_pose(state, start, time, pose);
  return GRAZE_OK;
}

gz_formula gz_formula_of(const graze_motion *motion) {
  return motion && motion->def.evaluate == evaluate_formula ? *(const gz_formula *)motion->def.state
                                                            : (gz_formula){0};
}

static graze_status make_formula(gz_formula numbers, graze_motion_def def, graze_motion **motion) {
  gz_formula *state = gz_alloc(1, sizeof *state);
  if (state) {
    *state = numbers;
  }
  def.state = state;
  def.evaluate = evaluate_formula;
  def.destroy = gz_free;
  return gz_motion_adopt(&(graze_motion){.def = def, .duration = INFINITY, .relative = true},
                         motion);
}

graze_status gz_check_vector(const char *name, graze_vec3 v) {
  if (!gz_within_limits(v)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "%s (%g, %g, %g) must be finite and within the limit of %g", name, v.x, v.y,
                      v.z, GRAZE_MAX_COORDINATE);
  }
  return GRAZE_OK;
}

static void bound_linear(void *state, const graze_pose *start, double from, double to,
                         graze_movement *movement) {
  (void)start;
  const gz_formula *numbers = state;
  graze_vec3 velocity = numbers->first, acceleration = numbers->second;
  *movement =
      (graze_movement){.speed = gz_vec_max(gz_abs(gz_add(velocity, gz_scale(acceleration, from))),
                                           gz_abs(gz_add(velocity, gz_scale(acceleration, to)))),
                       .acceleration = gz_abs(acceleration),
                       .push_axis = acceleration};
}

graze_status graze_motion_linear(graze_vec3 velocity, graze_vec3 acceleration,
                                 graze_motion **motion) {
  GZ_TRY(gz_check_vector("velocity", velocity));
  GZ_TRY(gz_check_vector("acceleration", acceleration));
  return make_formula((gz_formula){.kind = GZ_LINEAR, .first = velocity, .second = acceleration},
                      (graze_motion_def){.bound = bound_linear}, motion);
}

static void bound_spin(void *state, const graze_pose *start, double from, double to,
                       graze_movement *movement) {
  (void)from;
  (void)to;
  const gz_formula *numbers = state;
  *movement = (graze_movement){.turn_rate = fabs(numbers->number), .turn_axis = numbers->first};
  if (numbers->has_pivot) {
    gz_transform placed = gz_transform_of(*start);
    movement->anchor = gz_untransform_point(&placed, numbers->second);
  }
}

graze_status graze_motion_spin(graze_vec3 axis, double speed, const graze_vec3 *pivot,
                               graze_motion **motion) {
  GZ_TRY(gz_check_vector("axis", axis));
  if (gz_max_norm(axis) == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "axis must not be zero");
  }
  if (!(fabs(speed) <= GRAZE_MAX_COORDINATE)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "speed %g must be finite and within the limit of %g",
                      speed, GRAZE_MAX_COORDINATE);
  }
  gz_formula numbers = {
      .kind = GZ_SPIN, .first = gz_normalize(axis), .number = speed, .has_pivot = pivot != NULL};
  if (pivot) {
    GZ_TRY(gz_check_vector("pivot", *pivot));
    numbers.second = *pivot;
  }
  return make_formula(numbers, (graze_motion_def){.bound = bound_spin}, motion);
}

/// The greatest size of a sine between two angles, at which it has these values.
static double peak_sine(double from, double to, const double ends[2]) {
  return floor((from + 90) / 180) != floor((to + 90) / 180) ? 1
                                                            : gz_max(fabs(ends[0]), fabs(ends[1]));
}

static void bound_oscillation(void *state, const graze_pose *start, double from, double to,
                              graze_movement *movement) {
  (void)start;
  const gz_formula *numbers = state;
  graze_vec3 amplitude = gz_abs(numbers->first);
  double period = numbers->number, frequency = 360 * GZ_RADIANS_PER_DEGREE / period;
  double first = 360 * (from / period), last = 360 * (to / period);
  double sines[2], cosines[2];
  graze_sin_cos(first, &sines[0], &cosines[0]);
  graze_sin_cos(last, &sines[1], &cosines[1]);
  *movement = (graze_movement){
      .speed = gz_scale(amplitude, frequency * peak_sine(first - 90, last - 90, cosines)),
      .acceleration = gz_scale(amplitude, frequency * frequency * peak_sine(first, last, sines)),
      .push_axis = numbers->first};
}

graze_status graze_motion_oscillate(graze_vec3 amplitude, double period, graze_motion **motion) {
  GZ_TRY(gz_check_vector("amplitude", amplitude));
  if (!(period >= 1 / GRAZE_MAX_COORDINATE && period < INFINITY)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "period must be positive and finite, not %g", period);
  }
  return make_formula((gz_formula){.kind = GZ_OSCILLATION, .first = amplitude, .number = period},
                      (graze_motion_def){.bound = bound_oscillation}, motion);
}
