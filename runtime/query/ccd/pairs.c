// The triangle pairs of a sub-interval: through the float filters, and on to gz_advance.
#include "geometry/nearest.h"
#include "query/ccd/radial_bounds.h"
#include "query/ccd/search.h"

enum {
  MOST_CACHED_LEAVES = 2048 ///< which bounds the memory that a thread keeps for a large tree
};

/// Pairs that a sub-interval this short can't part are left to gz_advance, whose strides adapt.
static const double LEAST_PAIR_LENGTH = 1.0 / 64;

graze_status gz_sweep_shorten(gz_sweep *sweep, gz_subinterval *sub) {
  if (sweep->goal.horizon >= sub->to) {
    return GRAZE_OK;
  }
  sub->to = gz_max(sweep->goal.horizon, sub->from);
  return gz_relative_transform(&sweep->relative, sub->to, &sub->end);
}

/// Keeps a touch unless an earlier one is known, and then looks no further than it.
static graze_status note_touch(gz_sweep *sweep, uint64_t key, double progress) {
  gz_interval interval = sweep->relative.interval;
  double fraction = gz_round_to_tick(gz_relative_fraction(&sweep->relative, progress));
  if (sweep->hits.count == 0 || gz_comes_before(interval, fraction, sweep->fraction)) {
    sweep->hits.count = 0;
    sweep->fraction = fraction;
    sweep->goal.horizon = gz_horizon_of(interval, fraction);
  }
  GZ_TRY(fraction == sweep->fraction ? GZ_PUSH(&sweep->hits, key) : GRAZE_OK);
  return gz_check_hit_count(sweep->hits.count);
}

/// An answer holds for the whole interval, so a pair that comes up again needs none.
static bool is_repeat(gz_sweep *sweep, uint64_t key) {
  gz_advanced_pair *last = &sweep->advanced[(key * 0x9e3779b97f4a7c15 >> 32) % GZ_ADVANCED_PAIRS];
  bool repeat = last->key == key && last->search_number == sweep->search_number;
  *last = (gz_advanced_pair){key, sweep->search_number};
  return repeat;
}

graze_status gz_sweep_pair(gz_sweep *sweep, gz_subinterval *sub, uint32_t a, uint32_t b) {
  uint64_t key = sweep->swapped ? gz_pair_key(b, a) : gz_pair_key(a, b);
  if (is_repeat(sweep, key) ||
      !gz_takes_faces(sweep->goal.filter, (uint32_t)(key >> 32), (uint32_t)key) ||
      (sweep->relative.spin && gz_radial_gap(&sweep->relative, a, b) > sweep->goal.distance)) {
    return GRAZE_OK;
  }
  double progress;
  sweep->context->triangle_tests++;
  GZ_TRY(sweep->goal.advance(&sweep->relative, &sweep->goal, a, b, &progress));
  GZ_TRY(progress <= 1 ? note_touch(sweep, key, progress) : GRAZE_OK);
  return gz_sweep_shorten(sweep, sub);
}

static void set_floats(graze_vec3 v, float floats[3]) {
  memcpy(floats, (float[]){(float)v.x, (float)v.y, (float)v.z}, 3 * sizeof(float));
}

/// The axis along which b's points accelerate least, or most: that of a turn, or else of a shift.
static graze_vec3 telling_axis(const gz_relative_motion *relative) {
  graze_vec3 axis = {0, 0, 1};
  for (size_t i = 0; i < relative->joints.count; i++) {
    const gz_chain_joint *joint = &relative->joints.items[i];
    if (joint->moves && joint->movement.turn_rate > 0 && gz_max_norm(joint->axis) > 0) {
      return gz_normalize(joint->axis);
    }
    if (joint->moves && joint->acceleration_count == 1) {
      axis = gz_normalize(joint->accelerations[0]);
    }
  }
  return axis;
}

static void bound_acceleration(const gz_sweep *sweep, gz_float_frame *frame) {
  const gz_relative_motion *relative = &sweep->relative;
  graze_vec3 axis = telling_axis(relative);
  graze_vec3 side =
      gz_normalize(gz_cross(axis, fabs(axis.x) < 0.5 ? gz_vec(1, 0, 0) : gz_vec(0, 1, 0)));
  graze_vec3 across = {
      gz_relative_acceleration_along(relative, GZ_WHOLE_BODY, side),
      gz_relative_acceleration_along(relative, GZ_WHOLE_BODY, gz_cross(axis, side)), 0};
  double scale = 1.001 * frame->per_unit;
  set_floats(axis, frame->axis);
  frame->along = (float)(gz_relative_acceleration_along(relative, GZ_WHOLE_BODY, axis) * scale);
  frame->across = (float)(gz_min(gz_norm(across), sweep->acceleration) * scale);
  frame->acceleration = (float)(sweep->acceleration * scale);
}

/// The centre is the point of the axis that is nearest to `middle`, as that of a ball would be.
static void place_spin_axis(const gz_relative_motion *relative, graze_vec3 middle,
                            gz_float_frame *frame) {
  graze_vec3 center = relative->spin->anchor, axis = relative->spin->axis;
  center = gz_add(center, gz_scale(axis, gz_dot(gz_sub(middle, center), axis)));
  for (int side = 0; side < 2; side++) {
    if (side) {
      center = gz_untransform_point(&relative->end, center);
      axis = gz_unrotate(&relative->end, axis);
    }
    set_floats(gz_scale(gz_sub(center, frame->origins[side]), frame->per_unit),
               frame->spin_centers[side]);
    set_floats(axis, frame->spin_axes[side]);
  }
  double drift = 0;
  for (size_t i = 0; i < relative->joints.count; i++) {
    const gz_chain_joint *joint = &relative->joints.items[i];
    drift += joint->moves ? gz_norm(joint->movement.speed) : 0;
  }
  frame->spin_drifts[GZ_FROM_AXIS] = (float)(1.001 * relative->axis_drift * frame->per_unit);
  frame->spin_drifts[GZ_FROM_CENTER] = (float)(1.001 * drift * frame->per_unit);
}

const gz_float_frame *gz_sweep_frame(gz_sweep *sweep) {
  const gz_relative_motion *relative = &sweep->relative;
  if (sweep->frame.search_number == sweep->search_number) {
    return &sweep->frame;
  }
  const graze_tree *a = relative->a->tree, *b = relative->b->tree;
  graze_vec3 near = gz_transform_point(&relative->end, b->origin);
  sweep->frame = (gz_float_frame){
      .search_number = sweep->search_number,
      .origins = {gz_vec_min(gz_vec_max(near, a->bounds.min), a->bounds.max), b->origin},
      .per_unit = 1 / b->unit,
      .margin = (float)(sweep->margin / b->unit * (1 + 0x1p-20))};
  if (sweep->acceleration > 0) {
    bound_acceleration(sweep, &sweep->frame);
  }
  if (relative->spin) {
    place_spin_axis(relative, near, &sweep->frame);
  }
  return &sweep->frame;
}

static gz_float_motion motion_of(gz_sweep *sweep, const gz_subinterval *sub) {
  const gz_float_frame *frame = gz_sweep_frame(sweep);
  double length = sub->to - sub->from, reach = 0;
  gz_float_motion motion = {.sag = (float)(length * length / 8 + 0x1p-120),
                            .can_halve = length > LEAST_PAIR_LENGTH && sweep->acceleration > 0};
  for (int end = 0; end < 2; end++) {
    const gz_transform *to_a = end ? &sub->end : &sub->start;
    graze_vec3 offset = gz_sub(gz_transform_point(to_a, frame->origins[1]), frame->origins[0]);
    offset = gz_scale(offset, frame->per_unit);
    reach = gz_max(reach, gz_max_norm(offset));
    for (int i = 0; i < 3; i++) {
      set_floats(to_a->rows[i], motion.ends[end][i]);
      motion.ends[end][i][3] = (float)gz_component(offset, i);
    }
  }
  reach += sweep->relative.b->tree->reach;
  bool fits = reach < 0x1p20 && frame->acceleration < 0x1p60f;
  motion.margin = fits ? frame->margin + GZ_FLOAT_PAIR_ERROR * (float)reach : INFINITY;
  return motion;
}

// Once a touch has shortened the sub-interval, most of the other close pairs are no longer close.
graze_status gz_sweep_flush(gz_sweep *sweep, gz_subinterval *sub) {
  gz_float_pairs *candidates = &sweep->candidates, *close = &sweep->close_pairs;
  while (candidates->count > 0) {
    size_t count = candidates->count < GZ_SWEEP_BATCH ? candidates->count : GZ_SWEEP_BATCH;
    GZ_TRY(GZ_RESERVE(close, GZ_SWEEP_BATCH));
    GZ_TRY(GZ_RESERVE(&sweep->deferred_pairs, sweep->deferred_pairs.count + count));
    gz_float_motion motion = motion_of(sweep, sub);
    candidates->count -= count;
    close->count = 0;
    GZ_DISPATCH(gz_sweep_candidates)(sweep, &motion, &candidates->items[candidates->count], count);
    for (double to = sub->to; close->count > 0 && sub->to == to;) {
      const gz_float_pair *pair = &close->items[--close->count];
      GZ_TRY(gz_sweep_pair(sweep, sub, pair->a.id, pair->b.id));
    }
    memcpy(&candidates->items[candidates->count], close->items,
           close->count * sizeof *close->items);
    candidates->count += close->count;
  }
  return GRAZE_OK;
}

static graze_status fit_cache(gz_leaf_cache *cache, const graze_tree *tree) {
  if (cache->capacity >= tree->node_count || cache->capacity == MOST_CACHED_LEAVES) {
    return GRAZE_OK;
  }
  uint32_t capacity = 16;
  while (capacity < tree->node_count && capacity < MOST_CACHED_LEAVES) {
    capacity *= 2;
  }
  gz_free_aligned(cache->leaves);
  gz_free(cache->tags);
  cache->leaves = gz_alloc_aligned(capacity, sizeof *cache->leaves);
  cache->tags = gz_alloc_zeroed(capacity, sizeof *cache->tags);
  cache->capacity = cache->leaves && cache->tags ? capacity : 0;
  return cache->capacity ? GRAZE_OK : gz_out_of_memory();
}

graze_status gz_sweep_rigid_leaves(gz_sweep *sweep, gz_subinterval *sub) {
  while (sweep->leaves.a.count > 0) {
    GZ_TRY(fit_cache(&sweep->leaf_caches[0], sweep->relative.a->tree));
    GZ_TRY(fit_cache(&sweep->leaf_caches[1], sweep->relative.b->tree));
    gz_float_motion motion = motion_of(sweep, sub);
    GZ_TRY(GZ_DISPATCH(gz_sweep_leaves)(sweep, &motion));
    GZ_TRY(gz_sweep_flush(sweep, sub));
  }
  return GRAZE_OK;
}
