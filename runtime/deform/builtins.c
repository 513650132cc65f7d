// What each built-in deformer does to a vertex. Each adds a displacement, so that a vertex which it
// doesn't move keeps its very bits.
#include "deform/deformer.h"
#include "geometry/trig.h"

enum {
  RUN = 128 ///< vertices whose sines are taken together
};

/// Some consecutive vertices of a batch, and an angle for each.
typedef struct vertex_run {
  graze_vec3 *positions;
  size_t count;
  double degrees[RUN], sines[RUN], cosines[RUN];
} vertex_run;

/// The part of the axis over which a bend or a twist is spread.
typedef struct span {
  double from, to;
  double anchor; ///< the cross-section that stays put: the one nearest to the origin
} span;

static double along(const graze_deformation *d, graze_vec3 point) {
  return gz_dot(gz_sub(point, d->origin), d->axis);
}

static graze_vec3 shifted(graze_vec3 point, graze_vec3 direction, double distance) {
  return gz_add(point, gz_scale(direction, distance));
}

static double clamp_to(const span *spread, double s) {
  return gz_min(gz_max(s, spread->from), spread->to);
}

static span span_of(const graze_deformation *d, graze_bounds rest) {
  double middle = along(d, gz_bounds_center(rest));
  double half = gz_dot(gz_bounds_half(rest), gz_abs(d->axis));
  span spread = {isinf(d->from) ? middle - half : d->from, isinf(d->to) ? middle + half : d->to, 0};
  spread.anchor = clamp_to(&spread, 0);
  return spread;
}

static void take_sines(vertex_run *part) {
  GZ_DISPATCH(gz_sin_cos_many)(part->degrees, part->count, part->sines, part->cosines);
}

static void wave(graze_deformation d, double time, vertex_run *part) {
  double start = d.phase - 360 * (time / d.period), per_length = 360 / d.wavelength;
  for (size_t i = 0; i < part->count; i++) {
    part->degrees[i] = start + per_length * along(&d, part->positions[i]);
  }
  take_sines(part);
  for (size_t i = 0; i < part->count; i++) {
    part->positions[i] = shifted(part->positions[i], d.direction, d.amplitude * part->sines[i]);
  }
}

/// Gives each vertex its share of `angle`.
static void spread_angle(const graze_deformation *d, const span *spread, double angle,
                         vertex_run *part) {
  for (size_t i = 0; i < part->count; i++) {
    double arc = clamp_to(spread, along(d, part->positions[i])) - spread->anchor;
    part->degrees[i] = angle * (arc / (spread->to - spread->from));
  }
  take_sines(part);
}

// The axis becomes a circular arc of the same length, and goes straight on beyond the span. Half
// angles keep this accurate for the gentlest bend.
static void bend(graze_deformation d, span spread, vertex_run *part) {
  spread_angle(&d, &spread, d.angle / 2, part);
  double half_curvature = d.angle / 2 * GZ_RADIANS_PER_DEGREE / (spread.to - spread.from);
  for (size_t i = 0; i < part->count; i++) {
    graze_vec3 point = part->positions[i];
    double s = along(&d, point), height = gz_dot(gz_sub(point, d.origin), d.direction);
    double arc = clamp_to(&spread, s) - spread.anchor, beyond = s - clamp_to(&spread, s);
    double half_sine = part->sines[i], half_cosine = part->cosines[i];
    double chord = fabs(half_sine) > 0x1p-30 ? half_sine / half_curvature : arc;
    double sine = 2 * half_sine * half_cosine, versine = 2 * half_sine * half_sine;
    point = shifted(point, d.axis, chord * half_cosine - arc - height * sine - beyond * versine);
    part->positions[i] =
        shifted(point, d.direction, chord * half_sine - height * versine + beyond * sine);
  }
}

static graze_vec3 off_axis(const graze_deformation *d, graze_vec3 point) {
  return shifted(gz_sub(point, d->origin), d->axis, -along(d, point));
}

static void twist(graze_deformation d, span spread, vertex_run *part) {
  spread_angle(&d, &spread, d.angle, part);
  for (size_t i = 0; i < part->count; i++) {
    graze_vec3 arm = off_axis(&d, part->positions[i]);
    graze_vec3 point = shifted(part->positions[i], arm, part->cosines[i] - 1);
    part->positions[i] = shifted(point, gz_cross(d.axis, arm), part->sines[i]);
  }
}

static void squash(graze_deformation d, const graze_vertex_batch *batch) {
  double widening = d.bulge == 0 ? 0 : d.bulge * (1 / sqrt(d.factor) - 1);
  for (size_t i = 0; i < batch->count; i++) {
    graze_vec3 point = batch->positions[i];
    graze_vec3 pressed = shifted(point, d.axis, (d.factor - 1) * along(&d, point));
    batch->positions[i] = shifted(pressed, off_axis(&d, point), widening);
  }
}

static size_t id_of(const graze_vertex_batch *batch, size_t i) {
  return batch->ids ? batch->ids[i] : i;
}

static void dent(graze_deformation d, const graze_vertex_batch *batch) {
  double per_radius = 1 / d.radius;
  for (size_t i = 0; i < batch->count && d.radius > 0; i++) {
    graze_vec3 offset = gz_scale(gz_sub(batch->rest[id_of(batch, i)], d.origin), per_radius);
    double nearness = 1 - gz_dot(offset, offset);
    if (nearness > 0) {
      batch->positions[i] =
          shifted(batch->positions[i], d.direction, d.depth * nearness * nearness);
    }
  }
}

// Taken as rest + (target - rest), a weight of 1 would miss the target by a rounding.
static void morph(const graze_vec3 *targets, double weight, const graze_vertex_batch *batch) {
  graze_vec3 scale = batch->scale;
  for (size_t i = 0; i < batch->count; i++) {
    graze_vec3 rest = batch->rest[id_of(batch, i)], target = targets[id_of(batch, i)];
    target = gz_vec(target.x * scale.x, target.y * scale.y, target.z * scale.z);
    batch->positions[i] = weight == 1 ? gz_add(target, gz_sub(batch->positions[i], rest))
                                      : shifted(batch->positions[i], gz_sub(target, rest), weight);
  }
}

static void apply_in_runs(const gz_deformer_state *moment, graze_bounds rest_bounds,
                          const graze_vertex_batch *batch) {
  const graze_deformation *d = &moment->numbers;
  span spread = span_of(d, rest_bounds);
  vertex_run part;
  for (size_t first = 0; first < batch->count; first += RUN) {
    part.positions = &batch->positions[first];
    part.count = batch->count - first < RUN ? batch->count - first : RUN;
    if (d->kind == GRAZE_DEFORM_WAVE) {
      wave(*d, moment->time, &part);
    } else if (spread.from < spread.to) {
      (d->kind == GRAZE_DEFORM_BEND ? bend : twist)(*d, spread, &part);
    }
  }
}

graze_status gz_deformer_apply(const graze_deformer *deformer, const gz_deformer_state *moment,
                               graze_bounds rest_bounds, const graze_vertex_batch *batch) {
  switch (moment->numbers.kind) {
  case GRAZE_DEFORM_CUSTOM:
    return deformer->def.apply(deformer->def.state, moment->time, batch);
  case GRAZE_DEFORM_WAVE:
  case GRAZE_DEFORM_BEND:
  case GRAZE_DEFORM_TWIST:
    apply_in_runs(moment, rest_bounds, batch);
    break;
  case GRAZE_DEFORM_SQUASH:
    squash(moment->numbers, batch);
    break;
  case GRAZE_DEFORM_DENT:
    dent(moment->numbers, batch);
    break;
  case GRAZE_DEFORM_MORPH:
    morph(deformer->target, moment->numbers.weight, batch);
    break;
  }
  return GRAZE_OK;
}
