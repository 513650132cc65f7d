#include "model/rig.h"

#include <stdlib.h>
#include <string.h>

#include "base/status.h"

enum {
  MAX_WIDTH = 9
};

uint32_t gz_operation_width(gz_operation_kind kind) {
  return kind == GZ_STRETCH ? MAX_WIDTH : kind == GZ_MOVE || kind == GZ_SCALE ? 3 : 4;
}

gz_rig *gz_rig_begin(uint32_t node_count, uint32_t operation_count, uint32_t slot_count) {
  gz_rig *rig = calloc(1, sizeof *rig);
  if (!rig) {
    return NULL;
  }
  atomic_init(&rig->references, 1);
  rig->clock.speed = 1;
  rig->nodes = calloc(node_count + 1, sizeof *rig->nodes);
  rig->operations = calloc(operation_count + 1, sizeof *rig->operations);
  rig->values = calloc(slot_count + 1, sizeof *rig->values);
  rig->curves = calloc(slot_count + 1, sizeof *rig->curves);
  if (!rig->nodes || !rig->operations || !rig->values || !rig->curves) {
    gz_rig_release(rig);
    return NULL;
  }
  rig->node_count = node_count;
  rig->operation_count = operation_count;
  rig->slot_count = slot_count;
  return rig;
}

gz_rig *gz_rig_retain(gz_rig *rig) {
  atomic_fetch_add(&rig->references, 1);
  return rig;
}

void gz_rig_release(gz_rig *rig) {
  if (!rig || atomic_fetch_sub(&rig->references, 1) > 1) {
    return;
  }
  for (uint32_t slot = 0; slot < rig->slot_count; slot++) {
    free(rig->curves[slot]);
  }
  free(rig->nodes);
  free(rig->operations);
  free(rig->values);
  free(rig->curves);
  free(rig);
}

static void *append(char **end, const void *bytes, size_t size) {
  void *copy = bytes ? memcpy(*end, bytes, size) : NULL;
  *end += size;
  return copy;
}

graze_status gz_rig_set_curve(gz_rig *rig, uint32_t slot, const gz_curve *curve) {
  size_t count = curve->count, width = curve->is_rotation ? 4 : 1;
  if (slot + width > rig->slot_count) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a curve has no slot");
  }
  size_t time_size = count * sizeof(double), value_size = width * time_size;
  size_t handle_size = curve->handles ? count * sizeof(gz_handles) : 0;
  size_t rate_size = curve->rates ? count * sizeof(gz_rates) : 0;
  gz_curve *copy = malloc(sizeof *copy + time_size + value_size + handle_size + rate_size + count);
  if (!copy) {
    return gz_out_of_memory();
  }
  char *end = (char *)(copy + 1);
  *copy = *curve;
  copy->times = append(&end, curve->times, time_size);
  copy->values = append(&end, curve->values, value_size);
  copy->handles = append(&end, curve->handles, handle_size);
  copy->rates = append(&end, curve->rates, rate_size);
  copy->segments = append(&end, curve->segments, count);
  for (size_t i = 0; i < width; i++) {
    free(rig->curves[slot + i]);
    rig->curves[slot + i] = NULL;
  }
  rig->curves[slot] = copy;
  return gz_curve_prepare(copy);
}

double gz_rig_value(const gz_rig *rig, uint32_t slot, double time) {
  double values[4] = {rig->values[slot]};
  if (rig->curves[slot]) {
    gz_curve_evaluate(rig->curves[slot], rig->clock, time, values);
  }
  return values[0];
}

static void read_values(const gz_rig *rig, const gz_operation *operation, double time,
                        double values[MAX_WIDTH]) {
  uint32_t width = gz_operation_width(operation->kind);
  memcpy(values, &rig->values[operation->slot], width * sizeof *values);
  for (uint32_t i = 0; operation->moving && i < width; i++) {
    const gz_curve *curve = rig->curves[operation->slot + i];
    if (curve) {
      gz_curve_evaluate(curve, rig->clock, time, &values[i]);
    }
  }
  if (operation->offset != 0) {
    values[3] += operation->offset;
  }
}

static bool is_uniform(const gz_linear *stretch, double tolerance) {
  double factor = stretch->rows[0].x;
  gz_linear uniform = gz_diagonal(gz_vec(factor, factor, factor));
  return gz_linear_near(stretch, &uniform, tolerance);
}

/// stretch · turn = turn · (turn⁻¹ · stretch · turn), and a uniform stretch passes unchanged.
static void apply_turn(gz_node_map *frame, graze_quat rotation, bool moving) {
  graze_pose turn = {.rotation = rotation};
  if (graze_pose_normalize(&turn) != GRAZE_OK) {
    return; // a spline through quaternions may pass through zero
  }
  frame->pose.rotation = graze_quat_multiply(frame->pose.rotation, turn.rotation);
  if (!is_uniform(&frame->stretch, moving ? GZ_SCALE_TOLERANCE : 0)) {
    gz_linear forth = gz_linear_of_rotation(turn.rotation), back = gz_transposed(&forth);
    gz_linear turned = gz_linear_multiply(&frame->stretch, &forth);
    frame->stretch = gz_linear_multiply(&back, &turned);
  }
}

void gz_rig_apply(const gz_rig *rig, const gz_operation *operation, double time,
                  gz_node_map *frame) {
  double values[MAX_WIDTH] = {0};
  read_values(rig, operation, time, values);
  graze_vec3 v = gz_vec_at(values);
  gz_linear more = {{v, gz_vec_at(values + 3), gz_vec_at(values + 6)}};
  switch (operation->kind) {
  case GZ_MOVE:
  case GZ_SLIDE:
    v = operation->kind == GZ_SLIDE ? gz_scale(v, values[3]) : v;
    frame->pose.position = graze_pose_apply(frame->pose, gz_linear_apply(&frame->stretch, v));
    break;
  case GZ_TURN:
    apply_turn(frame, (graze_quat){v.x, v.y, v.z, values[3]}, operation->moving);
    break;
  case GZ_HINGE:
    if (gz_max_norm(v) > 0) {
      apply_turn(frame, graze_quat_axis_angle(v, values[3]), operation->moving);
    }
    break;
  case GZ_SCALE:
  case GZ_STRETCH:
    more = operation->kind == GZ_SCALE ? gz_diagonal(v) : more;
    frame->stretch = gz_linear_multiply(&frame->stretch, &more);
    break;
  }
}

gz_node_map gz_rig_map(const gz_rig *rig, uint32_t node, const gz_linear *inherited, double time) {
  const gz_rig_node *n = &rig->nodes[node];
  gz_node_map frame = {graze_pose_identity(), *inherited};
  for (uint32_t i = 0; i < n->operation_count; i++) {
    gz_rig_apply(rig, &rig->operations[n->first_operation + i], time, &frame);
  }
  return frame;
}

gz_linear gz_rig_inherited(const gz_rig *rig, uint32_t node, double time) {
  uint32_t unsteady[GZ_MAX_NODE_DEPTH], count = 0;
  int32_t above = rig->nodes[node].parent;
  for (; above >= 0 && !rig->nodes[above].steady; above = rig->nodes[above].parent) {
    unsteady[count++] = (uint32_t)above;
  }
  gz_linear stretch = above < 0 ? gz_diagonal(gz_vec(1, 1, 1)) : rig->nodes[above].stretch;
  while (count > 0) {
    stretch = gz_rig_map(rig, unsteady[--count], &stretch, time).stretch;
  }
  return stretch;
}

gz_operation *gz_rig_joint(const gz_rig *rig, uint32_t node) {
  const gz_rig_node *n = &rig->nodes[node];
  gz_operation *last =
      n->operation_count ? &rig->operations[n->first_operation + n->operation_count - 1] : NULL;
  return last && (last->kind == GZ_HINGE || last->kind == GZ_SLIDE) ? last : NULL;
}

gz_node_map gz_rig_origin(const gz_rig *rig, uint32_t node) {
  const gz_rig_node *n = &rig->nodes[node];
  gz_node_map frame = {graze_pose_identity(), gz_rig_inherited(rig, node, 0)};
  for (uint32_t i = 0; i + 1 < n->operation_count; i++) {
    gz_rig_apply(rig, &rig->operations[n->first_operation + i], 0, &frame);
  }
  return frame;
}

static bool stretches(const gz_operation *operation) {
  return operation->kind == GZ_SCALE || operation->kind == GZ_STRETCH;
}

/// Exporters key every number of every node. Curves that stay put become plain values.
static graze_status settle(gz_rig *rig, gz_operation *operation) {
  uint32_t width = gz_operation_width(operation->kind);
  gz_curve **curves = &rig->curves[operation->slot];
  double *values = &rig->values[operation->slot], largest = 0;
  for (uint32_t i = 0; i < width; i++) {
    if (curves[i] && curves[i]->is_rotation && (i > 0 || operation->kind != GZ_TURN)) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "a curve of rotations drives something else");
    }
    if (curves[i]) {
      memcpy(&values[i], curves[i]->values, (curves[i]->is_rotation ? 4 : 1) * sizeof *values);
    }
    if (!(fabs(values[i]) <= GRAZE_MAX_COORDINATE)) {
      return graze_fail(GRAZE_ERROR_FORMAT, "a transform holds %g, which is past the limit of %g",
                        values[i], GRAZE_MAX_COORDINATE);
    }
    largest = gz_max(largest, fabs(values[i]));
  }
  double tolerance = stretches(operation) ? GZ_SCALE_TOLERANCE * largest : 0;
  for (uint32_t i = 0; i < width; i++) {
    if (curves[i] && !gz_curve_varies(curves[i], tolerance)) {
      free(curves[i]);
      curves[i] = NULL;
    }
    operation->moving |= curves[i] != NULL;
  }
  return GRAZE_OK;
}

/// A turn has bounds when it follows a curve of rotations, and a hinge when its axis stays.
static bool has_bounds(const gz_rig *rig, const gz_operation *operation) {
  for (uint32_t i = 0; i < gz_operation_width(operation->kind); i++) {
    const gz_curve *curve = rig->curves[operation->slot + i];
    bool simple = operation->kind == GZ_TURN ? curve && curve->is_rotation
                                             : operation->kind == GZ_MOVE || i == 3;
    if (curve && !(simple && gz_curve_is_bounded(curve))) {
      return false;
    }
  }
  return true;
}

static void classify(gz_rig *rig, gz_rig_node *node) {
  const gz_rig_node *parent = node->parent < 0 ? NULL : &rig->nodes[node->parent];
  gz_node_map frame = {graze_pose_identity(),
                       parent ? parent->stretch : gz_diagonal(gz_vec(1, 1, 1))};
  node->steady = !parent || parent->steady;
  node->bounded = true;
  for (uint32_t i = 0; i < node->operation_count; i++) {
    const gz_operation *operation = &rig->operations[node->first_operation + i];
    bool shifts = operation->kind == GZ_MOVE || operation->kind == GZ_SLIDE;
    if (shifts && !node->steady) {
      node->moving = true;
      node->bounded = false;
    }
    if (operation->moving && !stretches(operation)) {
      node->moving = true;
      node->bounded &= has_bounds(rig, operation);
    }
    if (operation->moving && !shifts) {
      node->steady &= !stretches(operation) && is_uniform(&frame.stretch, GZ_SCALE_TOLERANCE);
    }
    gz_rig_apply(rig, operation, 0, &frame);
  }
  node->stretch = frame.stretch;
}

graze_status gz_rig_finish(gz_rig *rig) {
  for (uint32_t i = 0; i < rig->operation_count; i++) {
    GZ_TRY(settle(rig, &rig->operations[i]));
  }
  for (uint32_t i = 0; i < rig->node_count; i++) {
    gz_rig_node *node = &rig->nodes[i];
    node->depth = node->parent < 0 ? 1 : rig->nodes[node->parent].depth + 1;
    if (node->depth > GZ_MAX_NODE_DEPTH) {
      return graze_fail(GRAZE_ERROR_LIMIT, "parts are nested deeper than the limit of %d",
                        GZ_MAX_NODE_DEPTH);
    }
    classify(rig, node);
  }
  return GRAZE_OK;
}
