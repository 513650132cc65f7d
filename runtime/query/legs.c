#include "query/legs.h"

#include "geometry/nearest.h"

/// A body's box throughout the step, in its own frame.
static graze_bounds local_bounds(const gz_mover *mover, const gz_flex *flex) {
  const graze_tree *tree = mover->placed.tree;
  return flex->start ? gz_bounds_merge(tree->bounds, flex->start_bounds) : tree->bounds;
}

/// Whether the whole of b keeps more than `margins` from a along one of a's axes.
static bool roots_are_apart(const gz_sweep *sweep, const gz_leg *leg, graze_vec3 margins) {
  const gz_passage *passage = &sweep->passage;
  graze_bounds local = local_bounds(passage->b, &passage->flex_b);
  graze_bounds box = gz_bounds_merge(gz_transform_bounds(&leg->start, local),
                                     gz_transform_bounds(&leg->end, local));
  box = (graze_bounds){gz_sub(box.min, margins), gz_add(box.max, margins)};
  sweep->sweeper->box_tests++;
  return !gz_bounds_overlap(box, local_bounds(passage->a, &passage->flex_a));
}

static gz_leg_lanes lanes_of(const gz_sweep *sweep, const gz_leg *leg) {
  const gz_passage *passage = &sweep->passage;
  graze_tree *tree_a = passage->a->placed.tree, *tree_b = passage->b->placed.tree;
  gz_leg_lanes lanes = {.can_halve = leg->to - leg->from > 0x1p-48,
                        .keeps_distance = sweep->goal.distance > 0};
  gz_relate(&(gz_placed){tree_a, gz_transform_identity()}, &(gz_placed){tree_b, leg->end},
            &lanes.end);
  double per_unit = 1 / tree_a->unit, half_scale = tree_b->unit * per_unit / 2, squares = 0;
  graze_vec3 back = gz_scale(gz_sub(gz_transform_point(&leg->start, tree_b->origin),
                                    gz_transform_point(&leg->end, tree_b->origin)),
                             per_unit / 2);
  for (int i = 0; i < 3; i++) {
    graze_vec3 row = gz_sub(leg->start.rows[i], leg->end.rows[i]);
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
      gz_min(gz_passage_fraction(passage, leg->from), gz_passage_fraction(passage, leg->to));
  lanes.twist = (float)twist;
  if (twist > 1.0 / 16) {
    graze_quat turn =
        gz_quat_multiply(gz_conjugate(leg->end.pose.rotation), leg->start.pose.rotation);
    graze_vec3 axis = gz_normalize(gz_vec(turn.x, turn.y, turn.z));
    memcpy(lanes.twist_axis, (float[]){(float)axis.x, (float)axis.y, (float)axis.z},
           sizeof lanes.twist_axis);
    lanes.has_twist_axis = true;
  }
  lanes.reach = (float)(leg->reach * per_unit + error);
  // No leg is made much shorter than the margin, however small the boxes.
  double distance = sweep->goal.distance, least = sweep->margin - distance + distance / 64;
  lanes.restlessness = (float)((leg->reach - sweep->margin - least) * per_unit);
  lanes.flex = (1 - earliest) * per_unit;
  return lanes;
}

static graze_status run_tasks(gz_sweep *sweep, const gz_leg *leg) {
  gz_leg shortened = *leg;
  while (sweep->tasks.a.count > 0) {
    gz_leg_lanes lanes = lanes_of(sweep, &shortened);
    sweep->leaves.a.count = 0;
    GZ_TRY(GZ_DISPATCH(gz_leg_tasks)(sweep, &lanes));
    for (size_t i = 0; i < sweep->leaves.a.count; i++) {
      GZ_TRY(gz_leg_leaf(sweep, &shortened, sweep->leaves.a.items[i], sweep->leaves.b.items[i]));
    }
    GZ_TRY(gz_check_interrupt());
  }
  return GRAZE_OK;
}

/// Searches a leg, starting from the deferred pairs at `first` and after.
static graze_status search_leg(gz_sweep *sweep, gz_leg *leg, size_t first) {
  double length = leg->to - leg->from;
  leg->reach = sweep->margin + sweep->acceleration * length * length / 8;
  if (leg->from > sweep->goal.horizon ||
      (length < 1 && roots_are_apart(sweep, leg, gz_vec(leg->reach, leg->reach, leg->reach)))) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_check_span_count(++sweep->span_count));
  gz_node_pairs *deferred = &sweep->deferred, *tasks = &sweep->tasks;
  size_t end = deferred->a.count;
  tasks->a.count = 0;
  GZ_TRY(gz_node_pairs_reserve(tasks, end - first));
  tasks->a.count = end - first;
  memcpy(tasks->a.items, &deferred->a.items[first], (end - first) * sizeof(uint32_t));
  memcpy(tasks->b.items, &deferred->b.items[first], (end - first) * sizeof(uint32_t));
  GZ_TRY(run_tasks(sweep, leg));
  if (deferred->a.count > end) {
    gz_leg half = {.from = leg->from, .to = leg->from + length / 2, .start = leg->start};
    GZ_TRY(gz_passage_transform(&sweep->passage, half.to, &half.end));
    GZ_TRY(search_leg(sweep, &half, end));
    half = (gz_leg){.from = half.to, .to = leg->to, .start = half.end, .end = leg->end};
    GZ_TRY(search_leg(sweep, &half, end));
    deferred->a.count = end;
  }
  return GRAZE_OK;
}

/// Sets the span's acceleration and margin, and says whether the two bodies may meet in it.
static bool measure_span(gz_sweep *sweep, const gz_leg *whole) {
  gz_passage *passage = &sweep->passage;
  graze_bounds box = local_bounds(passage->b, &passage->flex_b);
  graze_vec3 corners[8] = {gz_transform_point(&passage->end, box.min)};
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 edge = gz_scale(gz_transform_axis(&passage->end, axis),
                               gz_component(gz_sub(box.max, box.min), axis));
    for (int i = 0; i < 1 << axis; i++) {
      corners[(1 << axis) + i] = gz_add(corners[i], edge);
    }
  }
  double flex_a = passage->flex_a.travel, flex_b = passage->flex_b.travel;
  gz_pace pace = gz_passage_measure(passage, GZ_WHOLE_BODY, corners, 8, flex_b);
  double reach = gz_bounds_reach(box) + gz_bounds_reach(local_bounds(passage->a, &passage->flex_a));
  double sure = sweep->goal.distance +
                3 * gz_passage_noise(passage, reach, pace.speed + flex_a * passage->length);
  double stray = gz_min(pace.acceleration / 8, pace.speed);
  sweep->acceleration = pace.acceleration;
  sweep->margin = sure + 2 * GZ_SWEEP_TOLERANCE * (sweep->goal.size + stray + flex_a + flex_b);

  // A rigid body's box depends on its vertices alone, so it needs no room for the tolerance.
  double margin =
      passage->a->placed.tree->refit || passage->b->placed.tree->refit ? sweep->margin : sure;
  graze_vec3 sag = {0, 0, 0};
  if (stray > 0) {
    sag = gz_vec(gz_passage_acceleration_along(passage, GZ_WHOLE_BODY, gz_vec(1, 0, 0)),
                 gz_passage_acceleration_along(passage, GZ_WHOLE_BODY, gz_vec(0, 1, 0)),
                 gz_passage_acceleration_along(passage, GZ_WHOLE_BODY, gz_vec(0, 0, 1)));
    sag = gz_vec_min(gz_scale(sag, 0.125), gz_vec(stray, stray, stray));
  }
  return !roots_are_apart(sweep, whole, gz_add(sag, gz_vec(margin, margin, margin)));
}

static graze_status search_halves(gz_sweep *sweep) {
  gz_span span = sweep->passage.span;
  double middle = gz_passage_fraction(&sweep->passage, 0.5);
  GZ_TRY(gz_check_span_count(sweep->span_count += 16));
  GZ_TRY(gz_passage_enter(&sweep->passage, (gz_span){span.from, middle}));
  GZ_TRY(gz_search_span(sweep));
  if (sweep->hits.count > 0) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_passage_enter(&sweep->passage, (gz_span){middle, span.to}));
  return gz_search_span(sweep);
}

graze_status gz_search_span(gz_sweep *sweep) {
  gz_passage *passage = &sweep->passage;
  gz_leg whole = {.from = 0, .to = 1, .start = passage->start, .end = passage->end};
  if (!measure_span(sweep, &whole)) {
    return GRAZE_OK;
  }
  if (!gz_passage_is_gentle(passage)) {
    // A span this short is all rounding, and halving it would not end.
    GZ_TRY(passage->length > 0x1p-40 ? GRAZE_OK : gz_check_span_count(SIZE_MAX));
    return search_halves(sweep);
  }
  gz_node_pairs *deferred = &sweep->deferred;
  deferred->a.count = 0;
  GZ_TRY(gz_node_pairs_reserve(deferred, 1));
  deferred->a.items[0] = deferred->b.items[0] = 0;
  deferred->a.count = 1;
  sweep->goal.horizon = 1;
  return search_leg(sweep, &whole, 0);
}
