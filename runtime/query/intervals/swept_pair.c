#include "query/intervals/swept_pair.h"

#include "query/round/round.h"
#include "query/traverse/iterator.h"
#include "tree/refit/refit.h"

static double magnitude_of(const gz_instance *instance) {
  return gz_sum_norm(instance->transform.pose.position) +
         gz_bounds_reach(gz_swept_local_bounds(instance));
}

gz_swept_pair gz_swept_pair_of(gz_context *context, const gz_instance *a, const gz_instance *b,
                               double path_error) {
  double size_a = gz_mesh_size(a->tree->mesh), size_b = gz_mesh_size(b->tree->mesh);
  // A point has no size to go by.
  double size = size_a > 0 && size_b > 0 ? gz_min(size_a, size_b) : size_a + size_b;
  double rounding = 0x1p-42 * (magnitude_of(a) + magnitude_of(b)) + 0x1p-1000;
  // Both paths may err, and in opposite ways.
  double share = gz_max(2 * GZ_SWEEP_TOLERANCE, 2.5 * path_error);
  double tolerance = gz_max(share * size, gz_either_is_round(a, b) ? gz_round_error(a, b) : 0);
  return (gz_swept_pair){context, a, b, size, rounding, tolerance + rounding};
}

graze_bounds gz_swept_local_bounds(const gz_instance *instance) {
  const graze_tree *tree = instance->tree;
  return instance->deforming
             ? gz_bounds_merge(tree->bounds, gz_tree_vertex_motion(tree).start_bounds)
             : tree->bounds;
}

graze_status gz_smooth_parts_begin(gz_context *context, const gz_instance *host,
                                   const gz_instance *guest, gz_interval interval,
                                   gz_smooth_parts *parts) {
  if (!context->relative && !(context->relative = gz_alloc_zeroed(1, sizeof *context->relative))) {
    return gz_out_of_memory();
  }
  *parts = (gz_smooth_parts){context->relative, interval.from, interval.to, 0};
  return gz_relative_begin(context->relative, host, guest);
}

graze_status gz_smooth_parts_next(gz_smooth_parts *parts, bool *found) {
  *found = parts->position < parts->end;
  if (!*found) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_check_interval_count(++parts->count));
  double breakpoint = gz_relative_next_breakpoint(parts->relative, parts->position);
  gz_interval part = gz_interval_to_breakpoint(&parts->position, breakpoint, parts->relative->age);
  return gz_relative_enter(parts->relative, (gz_interval){part.from, gz_min(part.to, parts->end)});
}

gz_motion_bound gz_measure_guest(gz_relative_motion *relative) {
  graze_bounds box = gz_swept_local_bounds(relative->b);
  graze_vec3 corners[8];
  for (int i = 0; i < 8; i++) {
    corners[i] = gz_transform_point(&relative->end, gz_vec((i & 1 ? box.max : box.min).x,
                                                           (i & 2 ? box.max : box.min).y,
                                                           (i & 4 ? box.max : box.min).z));
  }
  return gz_relative_measure(relative, GZ_WHOLE_BODY, corners, 8,
                             relative->vertices_b.displacement);
}

/// The farthest that a vertex of the host moves in a step, among the triangles that the guest may
/// come within `reach` of. A limb that swings elsewhere says nothing of this contact.
static double displacement_nearby(const gz_relative_motion *relative, double reach) {
  if (!relative->a->deforming || reach == INFINITY) {
    return relative->vertices_a.displacement;
  }
  graze_bounds near = gz_bounds_grow(
      gz_transform_bounds(&relative->end, gz_swept_local_bounds(relative->b)), reach);
  double most = 0;
  gz_instance host = {.tree = relative->a->tree, .transform = gz_transform_identity()};
  gz_iterator iterator;
  gz_iterator_begin_with_margin(&iterator, &host, relative->vertices_a.displacement,
                                gz_box_meets_bounds, &near);
  for (uint32_t id; gz_iterator_next(&iterator, 0, &id);) {
    gz_triangle_path path = gz_triangle_path_of(relative->a, id);
    if (path.displacement > most &&
        gz_bounds_overlap(near, gz_bounds_merge(gz_bounds_of_points(path.first.corners, 3),
                                                gz_bounds_of_points(path.last.corners, 3)))) {
      most = path.displacement;
    }
  }
  return most;
}

// Nearest and deepest points are points of the smaller body, so its speed is all that counts.
graze_status gz_relative_speed(const gz_swept_pair *pair, gz_interval interval, double reach,
                               double *speed) {
  bool a_is_larger = gz_mesh_size(pair->a->tree->mesh) >= gz_mesh_size(pair->b->tree->mesh);
  gz_smooth_parts parts;
  GZ_TRY(gz_smooth_parts_begin(pair->context, a_is_larger ? pair->a : pair->b,
                               a_is_larger ? pair->b : pair->a, interval, &parts));
  *speed = 0;
  for (bool found;;) {
    GZ_TRY(gz_smooth_parts_next(&parts, &found));
    if (!found) {
      return GRAZE_OK;
    }
    gz_relative_motion *relative = parts.relative;
    if (relative->length > 0) {
      double travel = gz_measure_guest(relative).speed, unspun = INFINITY;
      double own = travel / relative->length +
                   displacement_nearby(relative, reach + travel + pair->size / 8);
      GZ_TRY(gz_either_is_round(pair->a, pair->b)
                 ? gz_round_speed(pair->context, pair->a, pair->b, relative->interval, &unspun)
                 : GRAZE_OK);
      *speed = gz_max(*speed, gz_min(own, unspun));
    }
  }
}

graze_status gz_runs_straight(const gz_swept_pair *pair, gz_interval interval, bool *straight) {
  gz_smooth_parts parts;
  *straight = !pair->a->deforming && !pair->b->deforming;
  GZ_TRY(gz_smooth_parts_begin(pair->context, pair->a, pair->b, interval, &parts));
  GZ_TRY(*straight ? gz_smooth_parts_next(&parts, straight) : GRAZE_OK);
  *straight = *straight && parts.position >= parts.end &&
              gz_measure_guest(parts.relative).acceleration <= pair->rounding;
  return GRAZE_OK;
}

static graze_status freeze_one(const gz_instance *instance, double fraction, gz_instance *frozen,
                               graze_tree **locked) {
  *frozen = *instance;
  frozen->link = NULL;
  frozen->deforming = false;
  if (instance->link && fraction < 1) {
    graze_pose pose;
    GZ_TRY(gz_instance_pose(instance, fraction, &pose));
    gz_set_transform(&frozen->transform, &pose);
  }
  if (instance->deforming && fraction < 1) {
    GZ_TRY(gz_tree_lock_frozen(instance->tree, fraction, &frozen->tree));
    *locked = instance->tree;
  }
  return GRAZE_OK;
}

// A world's pairs are in spawn order, so its threads take the locks in one order.
graze_status gz_freeze(const gz_swept_pair *pair, double fraction, gz_frozen_pair *frozen) {
  frozen->locked[0] = frozen->locked[1] = NULL;
  frozen->a = &frozen->instances[0];
  frozen->b = &frozen->instances[pair->a != pair->b];
  GZ_TRY(freeze_one(pair->a, fraction, &frozen->instances[0], &frozen->locked[0]));
  if (pair->a == pair->b) {
    frozen->instances[1] = frozen->instances[0];
    return GRAZE_OK;
  }
  graze_status status = freeze_one(pair->b, fraction, &frozen->instances[1], &frozen->locked[1]);
  if (status != GRAZE_OK) {
    gz_thaw(frozen);
  }
  return status;
}

void gz_thaw(gz_frozen_pair *frozen) {
  for (int side = 0; side < 2; side++) {
    if (frozen->locked[side]) {
      gz_tree_unlock_frozen(frozen->locked[side]);
    }
  }
}
