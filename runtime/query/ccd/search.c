#include "query/ccd/search.h"

#include "geometry/nearest.h"

enum {
  LEAST_SCREW_TRIANGLES = 256 ///< for fewer, looking for a thread costs more than the sweep
};

/// As measured on gears and screws.
static const float WIDTH_PER_SAG = 24;

/// A body's box throughout the step, in its own frame.
static graze_bounds local_bounds(const gz_instance *instance, const gz_vertex_motion *vertices) {
  const graze_tree *tree = instance->tree;
  return vertices->start ? gz_bounds_merge(tree->bounds, vertices->start_bounds) : tree->bounds;
}

/// Whether the whole of b keeps more than `margins` from a along one of a's axes.
static bool roots_are_apart(const gz_sweep *sweep, const gz_transform *start,
                            const gz_transform *end, graze_vec3 margins) {
  const gz_relative_motion *relative = &sweep->relative;
  graze_bounds local = local_bounds(relative->b, &relative->vertices_b);
  graze_bounds box =
      gz_bounds_merge(gz_transform_bounds(start, local), gz_transform_bounds(end, local));
  box = (graze_bounds){gz_sub(box.min, margins), gz_add(box.max, margins)};
  sweep->context->box_tests++;
  return !gz_bounds_overlap(box, local_bounds(relative->a, &relative->vertices_a));
}

static gz_subinterval_lanes lanes_of(const gz_sweep *sweep, const gz_subinterval *sub) {
  const gz_relative_motion *relative = &sweep->relative;
  graze_tree *tree_a = relative->a->tree, *tree_b = relative->b->tree;
  gz_subinterval_lanes lanes = {.can_halve = sub->to - sub->from > 0x1p-48,
                                .keeps_distance = sweep->goal.distance > 0};
  gz_relate(&(gz_instance){.tree = tree_a, .transform = gz_transform_identity()},
            &(gz_instance){.tree = tree_b, .transform = sub->end}, &lanes.end);
  double per_unit = 1 / tree_a->unit, half_scale = tree_b->unit * per_unit / 2, squares = 0;
  graze_vec3 back = gz_scale(gz_sub(gz_transform_point(&sub->start, tree_b->origin),
                                    gz_transform_point(&sub->end, tree_b->origin)),
                             per_unit / 2);
  for (int i = 0; i < 3; i++) {
    graze_vec3 row = gz_sub(sub->start.rows[i], sub->end.rows[i]);
    squares += gz_dot(row, row);
    for (int j = 0; j < 3; j++) {
      lanes.back[i][j] = (float)(gz_component(row, j) * half_scale);
    }
    lanes.back[i][3] = (float)gz_component(back, i);
  }
  // The difference of two rotations has two equal singular values, and one of 0.
  double twist = 1.001 * sqrt(squares / 2);
  double error = 32 * GZ_ROUNDOFF * (gz_sum_norm(back) + twist * 2 * half_scale * tree_b->reach);
  double earliest =
      gz_min(gz_relative_fraction(relative, sub->from), gz_relative_fraction(relative, sub->to));
  lanes.twist = (float)twist;
  if (twist > 1.0 / 16) {
    graze_quat turn =
        gz_quat_multiply(gz_conjugate(sub->end.pose.rotation), sub->start.pose.rotation);
    graze_vec3 axis = gz_normalize(gz_vec(turn.x, turn.y, turn.z));
    memcpy(lanes.twist_axis, (float[]){(float)axis.x, (float)axis.y, (float)axis.z},
           sizeof lanes.twist_axis);
    lanes.has_twist_axis = true;
  }
  lanes.reach = (float)(sub->reach * per_unit + error);
  // No sub-interval is made much shorter than the margin, however small the boxes.
  double distance = sweep->goal.distance, least = sweep->margin - distance + distance / 64;
  lanes.halving_bias = (float)((sub->reach - sweep->margin - least) * per_unit);
  lanes.least_width = WIDTH_PER_SAG * lanes.halving_bias;
  lanes.displacement = (1 - earliest) * per_unit;
  return lanes;
}

// Many screws are settled sooner by their boxes, so the profiles wait until the search has cost
// about as much as they will.
static graze_status look_for_screw(gz_sweep *sweep) {
  const gz_relative_motion *relative = &sweep->relative;
  uint64_t triangles =
      (uint64_t)relative->a->tree->mesh->triangle_count + relative->b->tree->mesh->triangle_count;
  bool found = false;
  if (triangles >= LEAST_SCREW_TRIANGLES && gz_sweep_is_rigid(sweep)) {
    GZ_TRY(gz_find_screw(relative, sweep->margin, &sweep->screw, &found));
  }
  sweep->screw_due = found ? sweep->context->box_tests + triangles / 2 : UINT64_MAX;
  sweep->screw_is_clear = false;
  return GRAZE_OK;
}

static void try_screw(gz_sweep *sweep) {
  sweep->screw_due = UINT64_MAX;
  sweep->screw_is_clear = sweep->hits.count == 0 && GZ_DISPATCH(gz_screw_is_clear)(&sweep->screw);
  if (sweep->screw_is_clear) {
    sweep->tasks.a.count = sweep->candidates.count = 0;
  }
}

static graze_status run_tasks(gz_sweep *sweep, gz_subinterval *sub) {
  gz_node_pairs *faces = &sweep->faces;
  while (sweep->tasks.a.count > 0) {
    gz_subinterval_lanes lanes = lanes_of(sweep, sub);
    sweep->leaves.a.count = faces->a.count = 0;
    GZ_TRY(GZ_DISPATCH(gz_sweep_tasks)(sweep, &lanes));
    for (size_t i = 0; i < faces->a.count; i++) {
      GZ_TRY(gz_sweep_faces(sweep, sub, faces->a.items[i], faces->b.items[i]));
    }
    GZ_TRY(gz_sweep_rigid_leaves(sweep, sub));
    GZ_TRY(gz_check_interrupt());
    if (sweep->context->box_tests >= sweep->screw_due) {
      try_screw(sweep);
    }
  }
  return gz_sweep_flush(sweep, sub);
}

/// Places in the two lists of what is deferred.
typedef struct deferred_mark {
  size_t nodes, pairs;
} deferred_mark;

static deferred_mark end_of_deferred(const gz_sweep *sweep) {
  return (deferred_mark){sweep->deferred.a.count, sweep->deferred_pairs.count};
}

static graze_status resume_deferred(gz_sweep *sweep, deferred_mark first) {
  gz_node_pairs *deferred = &sweep->deferred, *tasks = &sweep->tasks;
  size_t count = deferred->a.count - first.nodes;
  tasks->a.count = 0;
  GZ_TRY(gz_node_pairs_reserve(tasks, count));
  tasks->a.count = count;
  memcpy(tasks->a.items, &deferred->a.items[first.nodes], count * sizeof(uint32_t));
  memcpy(tasks->b.items, &deferred->b.items[first.nodes], count * sizeof(uint32_t));
  count = sweep->candidates.count = sweep->deferred_pairs.count - first.pairs;
  if (count > 0) {
    GZ_TRY(GZ_RESERVE(&sweep->candidates, count));
    memcpy(sweep->candidates.items, &sweep->deferred_pairs.items[first.pairs],
           count * sizeof(gz_float_pair));
  }
  return GRAZE_OK;
}

/// Searches a sub-interval, starting from what is deferred at `first` and after.
static graze_status search_subinterval(gz_sweep *sweep, gz_subinterval *sub, deferred_mark first) {
  if (sub->from > sweep->goal.horizon || sub->to < sweep->clear_progress || sweep->screw_is_clear) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_sweep_shorten(sweep, sub));
  double length = sub->to - sub->from;
  sub->reach = sweep->margin + sweep->acceleration * length * length / 8;
  deferred_mark end = end_of_deferred(sweep);
  if (length < 1 && end.pairs == first.pairs &&
      roots_are_apart(sweep, &sub->start, &sub->end, gz_vec(sub->reach, sub->reach, sub->reach))) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_check_interval_count(++sweep->interval_count));
  GZ_TRY(resume_deferred(sweep, first));
  GZ_TRY(gz_sweep_flush(sweep, sub));
  GZ_TRY(run_tasks(sweep, sub));
  if (sweep->deferred.a.count > end.nodes || sweep->deferred_pairs.count > end.pairs) {
    gz_subinterval half = {.from = sub->from, .to = (sub->from + sub->to) / 2, .start = sub->start};
    GZ_TRY(gz_relative_transform(&sweep->relative, half.to, &half.end));
    gz_subinterval rest = {.from = half.to, .to = sub->to, .start = half.end, .end = sub->end};
    GZ_TRY(search_subinterval(sweep, &half, end));
    GZ_TRY(search_subinterval(sweep, &rest, end));
    sweep->deferred.a.count = end.nodes;
    sweep->deferred_pairs.count = end.pairs;
  }
  return GRAZE_OK;
}

/// Sets the interval's acceleration and margin, and says whether the two bodies may meet in it.
static bool measure_interval(gz_sweep *sweep) {
  gz_relative_motion *relative = &sweep->relative;
  graze_bounds box = local_bounds(relative->b, &relative->vertices_b);
  graze_vec3 corners[8] = {gz_transform_point(&relative->end, box.min)};
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 edge = gz_scale(gz_transform_axis(&relative->end, axis),
                               gz_component(gz_sub(box.max, box.min), axis));
    for (int i = 0; i < 1 << axis; i++) {
      corners[(1 << axis) + i] = gz_add(corners[i], edge);
    }
  }
  double moved_a = relative->vertices_a.displacement, moved_b = relative->vertices_b.displacement;
  gz_motion_bound bound = gz_relative_measure(relative, GZ_WHOLE_BODY, corners, 8, moved_b);
  double reach =
      gz_bounds_reach(box) + gz_bounds_reach(local_bounds(relative->a, &relative->vertices_a));
  double sure = sweep->goal.distance +
                3 * gz_relative_noise(relative, reach, bound.speed + moved_a * relative->length);
  double sag_bound = gz_min(bound.acceleration / 8, bound.speed);
  sweep->acceleration = bound.acceleration;
  sweep->margin =
      sure + 2 * GZ_SWEEP_TOLERANCE * (sweep->goal.size + sag_bound + moved_a + moved_b);

  // A rigid body's box depends on its vertices alone, so it needs no room for the tolerance.
  double margin = relative->a->tree->refit || relative->b->tree->refit ? sweep->margin : sure;
  graze_vec3 sag = {0, 0, 0};
  if (sag_bound > 0) {
    sag = gz_vec(gz_relative_acceleration_along(relative, GZ_WHOLE_BODY, gz_vec(1, 0, 0)),
                 gz_relative_acceleration_along(relative, GZ_WHOLE_BODY, gz_vec(0, 1, 0)),
                 gz_relative_acceleration_along(relative, GZ_WHOLE_BODY, gz_vec(0, 0, 1)));
    sag = gz_vec_min(gz_scale(sag, 0.125), gz_vec(sag_bound, sag_bound, sag_bound));
  }
  return !roots_are_apart(sweep, &relative->start, &relative->end,
                          gz_add(sag, gz_vec(margin, margin, margin)));
}

static graze_status search_measured(gz_sweep *sweep);

static graze_status search_halves(gz_sweep *sweep) {
  gz_interval interval = sweep->relative.interval;
  double ends[3] = {interval.from, gz_relative_fraction(&sweep->relative, 0.5), interval.to};
  // Entering an interval costs about as much as 16 sub-intervals.
  GZ_TRY(gz_check_interval_count(sweep->interval_count += 16));
  for (int half = 0; half < 2 && sweep->hits.count == 0 && !sweep->screw_is_clear; half++) {
    GZ_TRY(gz_relative_enter(&sweep->relative, (gz_interval){ends[half], ends[half + 1]}));
    GZ_TRY(measure_interval(sweep) ? search_measured(sweep) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static graze_status search_measured(gz_sweep *sweep) {
  gz_relative_motion *relative = &sweep->relative;
  if (!gz_relative_is_short(relative)) {
    // An interval this short is all rounding, and halving it would not end.
    GZ_TRY(relative->length > 0x1p-40 ? GRAZE_OK : gz_check_interval_count(SIZE_MAX));
    return search_halves(sweep);
  }
  gz_node_pairs *deferred = &sweep->deferred;
  deferred->a.count = 0;
  GZ_TRY(gz_node_pairs_reserve(deferred, 1));
  deferred->a.items[0] = deferred->b.items[0] = 0;
  deferred->a.count = 1;
  sweep->deferred_pairs.count = 0;
  sweep->goal.horizon = 1;
  sweep->search_number++;
  // An earlier search at a wider distance has cleared the time before its first touch.
  sweep->clear_progress =
      sweep->margin < sweep->cleared.distance && relative->length > 0
          ? (sweep->cleared.fraction - relative->interval.from) / relative->length
          : 0;
  gz_subinterval whole = {.from = 0, .to = 1, .start = relative->start, .end = relative->end};
  return search_subinterval(sweep, &whole, (deferred_mark){0, 0});
}

graze_status gz_search_interval(gz_sweep *sweep) {
  if (!measure_interval(sweep)) {
    return GRAZE_OK;
  }
  GZ_TRY(look_for_screw(sweep));
  return search_measured(sweep);
}
