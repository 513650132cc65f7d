// Making deformers, and checking their numbers.
#include "deform/deformer.h"

#include <string.h>

#include "base/memory.h"
#include "mesh/mesh.h"

typedef enum number_rule {
  FINITE,
  NOT_NEGATIVE,
  MAY_BE_INFINITE,
} number_rule;

#define NUMBERS(name, member, count, rule)                                                         \
  { name, offsetof(graze_deformation, member), count, rule }

/// Every number of a deformation.
static const struct number {
  const char *name;
  size_t offset;
  int count;
  number_rule rule;
} NUMBERS[] = {
    NUMBERS("the region's min", region.box.min, 3, MAY_BE_INFINITE),
    NUMBERS("the region's max", region.box.max, 3, MAY_BE_INFINITE),
    NUMBERS("the region's center", region.center, 3, FINITE),
    NUMBERS("the region's radius", region.radius, 1, NOT_NEGATIVE),
    NUMBERS("the region's falloff", region.falloff, 1, NOT_NEGATIVE),
    NUMBERS("origin", origin, 3, FINITE),
    NUMBERS("axis", axis, 3, FINITE),
    NUMBERS("direction", direction, 3, FINITE),
    NUMBERS("amplitude", amplitude, 1, FINITE),
    NUMBERS("wavelength", wavelength, 1, MAY_BE_INFINITE),
    NUMBERS("phase", phase, 1, FINITE),
    NUMBERS("period", period, 1, MAY_BE_INFINITE),
    NUMBERS("angle", angle, 1, FINITE),
    NUMBERS("from", from, 1, MAY_BE_INFINITE),
    NUMBERS("to", to, 1, MAY_BE_INFINITE),
    NUMBERS("factor", factor, 1, FINITE),
    NUMBERS("bulge", bulge, 1, FINITE),
    NUMBERS("radius", radius, 1, NOT_NEGATIVE),
    NUMBERS("depth", depth, 1, FINITE),
    NUMBERS("weight", weight, 1, FINITE),
};

static const double *values_of(const graze_deformation *deformation, const struct number *number) {
  return (const double *)((const char *)deformation + number->offset);
}

graze_deformer_def graze_deformer_def_default(graze_deformation_kind kind) {
  bool along_x = kind == GRAZE_DEFORM_WAVE || kind == GRAZE_DEFORM_BEND;
  return (graze_deformer_def){
      .deformation = {.kind = kind,
                      .axis = {along_x, 0, !along_x},
                      .direction = {0, 0, kind == GRAZE_DEFORM_DENT ? -1 : 1},
                      .wavelength = 1,
                      .period = 1,
                      .from = -INFINITY,
                      .to = INFINITY,
                      .factor = 1,
                      .weight = 1}};
}

static graze_status check_number(const struct number *number, double value) {
  bool in_range = number->rule == MAY_BE_INFINITE ? !isnan(value) : isfinite(value);
  if (!in_range || (number->rule == NOT_NEGATIVE && value < 0)) {
    const char *wanted[] = {"finite", "finite and not negative", "a number"};
    return graze_fail(GRAZE_ERROR_ARGUMENT, "%s must be %s, not %g", number->name,
                      wanted[number->rule], isnan(value) ? NAN : value);
  }
  return GRAZE_OK;
}

static graze_status check_numbers(const graze_deformation *d) {
#pragma GCC unroll 32 // which leaves a comparison for each: a step asks for them several times
  for (const struct number *number = NUMBERS; number < NUMBERS + GZ_COUNT_OF(NUMBERS); number++) {
    for (int i = 0; i < number->count; i++) {
      GZ_TRY(check_number(number, values_of(d, number)[i]));
    }
  }
  return GRAZE_OK;
}

static graze_status require(bool condition, const char *complaint) {
  return condition ? GRAZE_OK : graze_fail(GRAZE_ERROR_ARGUMENT, "%s", complaint);
}

/// Also makes the directions unit, and a bend's square to its axis.
static graze_status check_deformation(graze_deformation *d) {
  GZ_TRY(check_numbers(d));
  GZ_TRY(
      require((unsigned)d->region.kind <= GRAZE_REGION_SPHERE, "the region is of no known kind"));
  GZ_TRY(require(gz_bounds_overlap(d->region.box, d->region.box),
                 "the region's min must not be above its max"));
  GZ_TRY(require(gz_max_norm(d->axis) > 0, "axis must not be zero"));
  GZ_TRY(require(gz_max_norm(d->direction) > 0, "direction must not be zero"));
  GZ_TRY(require(d->wavelength != 0, "wavelength must not be zero"));
  GZ_TRY(require(d->period != 0, "period must not be zero"));
  GZ_TRY(require(d->from < d->to, "from must be less than to"));
  GZ_TRY(require(d->bulge == 0 || d->factor > 0, "with a bulge, factor must be positive"));
  d->axis = gz_normalize(d->axis);
  d->direction = gz_normalize(d->direction);
  if (d->kind == GRAZE_DEFORM_BEND) {
    graze_vec3 across = gz_sub(d->direction, gz_scale(d->axis, gz_dot(d->axis, d->direction)));
    GZ_TRY(require(gz_length(across) > 1e-9, "a bend's direction must not be along its axis"));
    d->direction = gz_normalize(across);
  }
  return GRAZE_OK;
}

static graze_status check_def(const graze_deformer_def *def) {
  graze_deformation numbers = def->deformation;
  GZ_TRY(require((unsigned)numbers.kind <= GRAZE_DEFORM_MORPH, "the deformer is of no known kind"));
  GZ_TRY(require(numbers.kind != GRAZE_DEFORM_CUSTOM || def->apply,
                 "a custom deformer needs a function to apply"));
  if (numbers.kind == GRAZE_DEFORM_MORPH) {
    GZ_TRY(require(def->target && def->vertex_count > 0, "a morph needs a target"));
    GZ_TRY(gz_mesh_check_counts(def->vertex_count, 1));
    for (size_t i = 0; i < def->vertex_count; i++) {
      if (!gz_within_limits(def->target[i])) {
        return gz_refuse_vertex(def->target[i], GRAZE_ERROR_ARGUMENT);
      }
    }
  }
  // Whether numbers that vary agree with each other shows only when they are asked for.
  return def->vary ? check_numbers(&numbers) : check_deformation(&numbers);
}

graze_status graze_deformer_create(const graze_deformer_def *def, graze_deformer **deformer) {
  GZ_TRY(check_def(def));
  bool morphs = def->deformation.kind == GRAZE_DEFORM_MORPH;
  size_t target_size = morphs ? def->vertex_count * sizeof(graze_vec3) : 0;
  graze_deformer *made = gz_alloc(1, sizeof *made + target_size);
  if (!made) {
    return gz_out_of_memory();
  }
  made->def = *def;
  made->def.target = morphs ? memcpy(made->target, def->target, target_size) : NULL;
  atomic_init(&made->references, 1);
  atomic_init(&made->tried, false);
  atomic_init(&made->reached, false);
  *deformer = made;
  return GRAZE_OK;
}

graze_deformer *graze_deformer_retain(graze_deformer *deformer) {
  if (deformer) {
    atomic_fetch_add(&deformer->references, 1);
  }
  return deformer;
}

void graze_deformer_release(graze_deformer *deformer) {
  if (deformer && atomic_fetch_sub(&deformer->references, 1) == 1) {
    if (deformer->def.destroy) {
      deformer->def.destroy(deformer->def.state);
    }
    gz_free(deformer);
  }
}

graze_deformer_use graze_deformer_get_use(const graze_deformer *deformer) {
  return deformer->reached ? GRAZE_DEFORMER_REACHED
         : deformer->tried ? GRAZE_DEFORMER_MISSED
                           : GRAZE_DEFORMER_UNUSED;
}

void gz_deformer_note_reach(graze_deformer *deformer, const gz_deformer_state *state,
                            const graze_vertex_batch *batch) {
  const graze_deformation *d = &state->numbers;
  for (size_t i = 0; i < batch->count && !deformer->reached; i++) {
    graze_vec3 rest = batch->rest[batch->ids ? batch->ids[i] : i];
    if (d->kind != GRAZE_DEFORM_DENT || gz_length(gz_sub(rest, d->origin)) < d->radius) {
      deformer->reached = true;
    }
  }
}

static graze_bounds around_ball(graze_vec3 center, double radius) {
  double rounding = 0x1p-50 * (radius + gz_max_norm(center));
  return gz_bounds_grow((graze_bounds){center, center}, radius + rounding);
}

static graze_bounds reach_of(const graze_deformation *d) {
  graze_bounds reach = {gz_bounds_empty().max, gz_bounds_empty().min};
  if (d->region.kind == GRAZE_REGION_BOX) {
    reach = d->region.box;
  } else if (d->region.kind == GRAZE_REGION_SPHERE) {
    reach = around_ball(d->region.center, d->region.radius);
  }
  if (d->kind == GRAZE_DEFORM_DENT) {
    graze_bounds dent = around_ball(d->origin, d->radius);
    reach = (graze_bounds){gz_vec_max(reach.min, dent.min), gz_vec_min(reach.max, dent.max)};
  }
  return reach;
}

graze_status gz_deformer_at(const graze_deformer *deformer, double time,
                            gz_deformer_state *moment) {
  const graze_deformer_def *def = &deformer->def;
  moment->numbers = def->deformation;
  moment->time = time;
  if (def->vary) {
    GZ_TRY(def->vary(def->state, time, &moment->numbers));
    moment->numbers.kind = def->deformation.kind;
  }
  GZ_TRY(check_deformation(&moment->numbers));
  moment->reach = reach_of(&moment->numbers);
  return GRAZE_OK;
}

static bool same_numbers(const graze_deformation *a, const graze_deformation *b) {
  bool same = a->region.kind == b->region.kind;
  for (const struct number *number = NUMBERS; number < NUMBERS + GZ_COUNT_OF(NUMBERS); number++) {
    for (int i = 0; i < number->count; i++) {
      same &= values_of(a, number)[i] == values_of(b, number)[i];
    }
  }
  return same;
}

bool gz_deformer_is_still(const graze_deformer *deformer, const gz_deformer_state *from,
                          const gz_deformer_state *to) {
  const graze_deformer_def *def = &deformer->def;
  if (def->vary && !same_numbers(&from->numbers, &to->numbers)) {
    return false;
  }
  switch (def->deformation.kind) {
  case GRAZE_DEFORM_CUSTOM:
    return def->is_still && def->is_still(def->state, from->time, to->time);
  case GRAZE_DEFORM_WAVE:
    return isinf(to->numbers.period) || to->numbers.amplitude == 0;
  default:
    return true;
  }
}

double gz_deformer_duration(const graze_deformer *deformer) {
  const graze_deformer_def *def = &deformer->def;
  const graze_deformation *d = &def->deformation;
  if (d->kind == GRAZE_DEFORM_WAVE && !isinf(d->period) && (def->vary || d->amplitude != 0)) {
    return INFINITY;
  }
  return !def->vary && d->kind != GRAZE_DEFORM_CUSTOM ? 0
         : def->duration > 0                          ? def->duration
                                                      : INFINITY;
}
