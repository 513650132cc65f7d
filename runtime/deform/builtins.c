// What a squash, a dent and a morph do to a vertex. Each adds a displacement, so that a vertex
// which it doesn't move keeps its very bits.
#include "deform/deformer.h"

static double along(const graze_deformation *d, graze_vec3 point) {
  return gz_dot(gz_sub(point, d->origin), d->axis);
}

static graze_vec3 shifted(graze_vec3 point, graze_vec3 direction, double distance) {
  return gz_add(point, gz_scale(direction, distance));
}

static graze_vec3 off_axis(const graze_deformation *d, graze_vec3 point) {
  return shifted(gz_sub(point, d->origin), d->axis, -along(d, point));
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

graze_status gz_deformer_apply(const graze_deformer *deformer, const gz_deformer_state *moment,
                               const graze_vertex_batch *batch) {
  switch (moment->numbers.kind) {
  case GRAZE_DEFORM_CUSTOM:
    return deformer->def.apply(deformer->def.state, moment->time, batch);
  case GRAZE_DEFORM_SQUASH:
    squash(moment->numbers, batch);
    break;
  case GRAZE_DEFORM_DENT:
    dent(moment->numbers, batch);
    break;
  default:
    assert(moment->numbers.kind == GRAZE_DEFORM_MORPH);
    morph(deformer->target, moment->numbers.weight, batch);
    break;
  }
  return GRAZE_OK;
}
