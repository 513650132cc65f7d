#include "world/step/study.h"

#include "query/distance/distance.h"

/// A body with any of these may not follow on from where it was.
static const uint32_t UNBOUNDED = GZ_EDITED | GZ_DISTURBED | GZ_PATH_JUMPS;

/// A preview measures once in this many steps. About a minimum, the study itself sweeps as many.
enum {
  PREVIEW_STRIDE = 8
};

typedef struct pair_study {
  gz_study *study;
  gz_pieces *pieces;
  gz_worker *worker;
  graze_world *world;
  const gz_step *step;
  const gz_study_body *a, *b;
  graze_studied_pair *pair;
  gz_pair_watch *watch;
  gz_swept_pair swept;
} pair_study;

static double sag_of(const gz_body *body) {
  return body->flags & GZ_CURVED ? body->record->deforming->sag.distance : 0;
}

static bool may_jump(const gz_bodies *bodies, const gz_body *body) {
  return gz_has_changed(bodies, body) && (body->flags & UNBOUNDED || !(body->flags & GZ_SWEPT));
}

/// Measures its speed in the frame of a body that stands still at the origin.
static graze_status find_travel(gz_context *context, gz_study_body *own) {
  gz_instance still = {.tree = own->body->shape->tree, .transform = gz_transform_identity()};
  gz_smooth_parts parts;
  GZ_TRY(gz_smooth_parts_begin(context, &still, &own->instance, (gz_interval){0, 1}, &parts));
  for (bool found;;) {
    GZ_TRY(gz_smooth_parts_next(&parts, &found));
    if (!found) {
      return GRAZE_OK;
    }
    own->travel += parts.relative->length > 0 ? gz_measure_guest(parts.relative).speed : 0;
  }
}

static graze_status place_body(graze_world *world, gz_study_body *own) {
  gz_body *body = own->body;
  gz_set_instance(&own->instance, body);
  own->box = gz_body_bounds(body);
  own->travel = may_jump(&world->bodies, body) ? INFINITY : 2 * sag_of(body);
  return body->flags & GZ_SWEPT && own->travel < INFINITY ? find_travel(world->contexts, own)
                                                          : GRAZE_OK;
}

static gz_pair_rule rule_at(const pair_study *work, double fraction) {
  return gz_pair_rule_at(&work->world->rules, work->a->body, work->b->body,
                         (double)(work->step->index - 1) + fraction);
}

static bool counts_at(const pair_study *work, double fraction) {
  return gz_filter_takes(work->study->def.pairs, rule_at(work, fraction));
}

static double record_of(const pair_study *work) {
  return work->study->def.least_only ? work->study->least : work->pair->gap.distance;
}

/// An approach is news if it beats the record, or equals one that is known to come later. So a pair
/// that slides along at one distance keeps its first time, whatever the rounding.
static bool is_news(const pair_study *work, double record, double distance, double time) {
  bool is_earlier = time < work->pair->time;
  if (distance <= 0 || record == 0) {
    return distance <= 0 && (work->pair->gap.distance > 0 || is_earlier);
  }
  return distance < record + (is_earlier ? 1 : -1) * work->swept.rounding;
}

static bool may_hold_news(const pair_study *work, double least) {
  return is_news(work, record_of(work), least, gz_step_time(work->step, 0));
}

static void offer(const pair_study *work, double fraction, graze_separation gap) {
  graze_studied_pair *pair = work->pair;
  double time = gz_max(gz_step_time(work->step, fraction), 0);
  if (is_news(work, pair->gap.distance, gap.distance, time)) {
    pair->gap = gap;
    pair->time = time;
    pair->allowed = rule_at(work, fraction).allows;
    work->study->least = gz_min(work->study->least, gap.distance);
  }
}

/// Measures the pair as it is at a fraction, and offers that if it counts.
static graze_status measure(const pair_study *work, double fraction, bool counts, gz_gap *gap) {
  gz_frozen_pair frozen;
  GZ_TRY(gz_freeze(&work->swept, fraction, &frozen));
  graze_status status =
      gz_distance(work->swept.context, frozen.a, frozen.b, INFINITY, &work->watch->hint, gap);
  gz_thaw(&frozen);
  if (status == GRAZE_OK && counts) {
    offer(work, fraction, (graze_separation){gap->distance, gap->point_a, gap->point_b});
  }
  return status;
}

static graze_status sweep_interval(const pair_study *work, gz_interval interval, double least) {
  const gz_swept_pair *swept = &work->swept;
  gz_gap gap;
  // A window's edge, or a jump, may put one inside the other with no surfaces meeting.
  GZ_TRY(interval.from > 0 || least == -INFINITY ? measure(work, interval.from, true, &gap)
                                                 : GRAZE_OK);
  gz_impact impact = {0};
  GZ_TRY(least <= 0 ? gz_sweep_impact(swept->context, swept->a, swept->b, interval.from,
                                      interval.to, &impact)
                    : GRAZE_OK);
  if (impact.found) {
    GZ_TRY(measure(work, impact.fraction, false, &gap));
    offer(work, impact.fraction, (graze_separation){0, gap.point_a, gap.point_a});
    return GRAZE_OK;
  }
  GZ_TRY(interval.to < 1 || !counts_at(work, 1) ? measure(work, interval.to, true, &gap)
                                                : GRAZE_OK);
  gz_swept_approach closest = {0};
  GZ_TRY(record_of(work) > 0 ? gz_sweep_closest(swept->context, swept->a, swept->b, record_of(work),
                                                interval, &closest)
                             : GRAZE_OK);
  if (closest.found) {
    offer(work, closest.fraction,
          (graze_separation){closest.distance, closest.point_a, closest.point_b});
  }
  return GRAZE_OK;
}

/// Vertices that leave their straight lines need the step's own test, in pieces. The pair is given
/// a clearance rule at its record, and may touch freely.
static graze_status sweep_curved(const pair_study *work) {
  double limit = gz_max(record_of(work), work->swept.tolerance);
  gz_nearness nearness = {.record = limit};
  gz_candidate candidate = {work->a->body, work->b->body,
                            .rule = {.allows = true, .allowed_depth = INFINITY, .clearance = limit},
                            .kind = GZ_UNDECIDED, .result.nearness = &nearness};
  nearness.present = nearness.closest = (graze_approach){.distance = INFINITY};
  gz_candidate_list alone = {.all = {&candidate, 1, 1}};
  GZ_TRY(gz_test_in_pieces(work->pieces, work->worker, &alone, work->world, work->step));
  const graze_approach *closest = &nearness.closest;
  if (closest->distance < INFINITY) {
    offer(work, closest->time * work->step->rate - (double)(work->step->index - 1),
          (graze_separation){closest->distance, closest->point_a, closest->point_b});
  }
  return GRAZE_OK;
}

/// `least` is a lower bound on their distance all through the step.
static graze_status sweep_step(const pair_study *work, double least) {
  if (gz_either_hides(work->swept.a, work->swept.b) ||
      sag_of(work->a->body) + sag_of(work->b->body) > work->swept.tolerance) {
    return counts_at(work, 0.5) && record_of(work) < INFINITY ? sweep_curved(work) : GRAZE_OK;
  }
  double start = (double)(work->step->index - 1);
  for (gz_interval part = {0, 0}; part.to < 1;) {
    double edge = gz_next_rule_edge(&work->world->rules, work->a->body, work->b->body,
                                    start + part.to + GZ_STEP_TOLERANCE / 2);
    part = (gz_interval){part.to, gz_min(edge - start, 1)};
    GZ_TRY(counts_at(work, (part.from + part.to) / 2) ? sweep_interval(work, part, least)
                                                      : GRAZE_OK);
  }
  return GRAZE_OK;
}

/// The most that their distance can change in the step, which may be far less than they travel.
static graze_status find_change(const pair_study *work, double *change) {
  // Of a deforming body, any vertex may be the nearest; its own travel has them all.
  if (*change > 0 && *change < INFINITY &&
      !(work->a->instance.deforming || work->b->instance.deforming)) {
    double speed;
    GZ_TRY(gz_relative_speed(&work->swept, (gz_interval){0, 1}, 0, &speed));
    *change = gz_min(*change, speed);
  }
  work->pair->moves |= *change > 0 && work->watch->step != INT64_MIN;
  return GRAZE_OK;
}

static graze_status measure_pair(pair_study *work, double first, double change) {
  gz_pair_watch *watch = work->watch;
  bool is_swept =
      !work->study->def.preview && (work->a->body->flags | work->b->body->flags) & GZ_SWEPT;
  GZ_TRY(gz_prepare_tree(work->world, work->a->body));
  GZ_TRY(gz_prepare_tree(work->world, work->b->body));
  GZ_TRY(find_change(work, &change));
  watch->least = gz_max(watch->least, first - change);
  watch->is_exact &= change == 0;
  if (!watch->is_exact && may_hold_news(work, gz_min(watch->least, first - change))) {
    gz_gap gap;
    GZ_TRY(measure(work, 1, counts_at(work, 1), &gap));
    // A hidden body may be anywhere when it is next seen.
    watch->least = gap.distance < INFINITY ? gap.distance : 0;
    watch->is_exact = counts_at(work, 1) && gap.distance < INFINITY;
  }
  // Falling from the one end and rising to the other, it cannot dip below this.
  double least = (first + watch->least - change) / 2;
  return is_swept && change > 0 && may_hold_news(work, least) ? sweep_step(work, least) : GRAZE_OK;
}

static graze_status study_pair(pair_study *work) {
  gz_pair_watch *watch = work->watch;
  bool follows = watch->step == work->step->index - 1;
  double change = follows ? work->a->travel + work->b->travel : INFINITY;
  double first = follows ? watch->least : 0;
  if (change == 0 && watch->is_exact) {
    watch->step++;
    return GRAZE_OK;
  }
  work->swept = gz_swept_pair_of(work->world->contexts, &work->a->instance, &work->b->instance,
                                 work->step->tolerance);
  watch->least = gz_max(first - change, gz_bounds_gap(work->a->box, work->b->box));
  graze_status status = GRAZE_OK;
  if ((!work->study->def.preview || work->step->index % PREVIEW_STRIDE == 0) &&
      may_hold_news(work, (first + watch->least - change) / 2) &&
      (counts_at(work, 1) || counts_at(work, 0) || work->world->rules.has_windows)) {
    status = measure_pair(work, first, change);
  } else {
    watch->is_exact &= change == 0;
    work->pair->moves |= follows && change > 0;
  }
  watch->step = work->step->index;
  return status;
}

graze_status gz_study_step(gz_study *study, gz_pieces *pieces, gz_worker *worker,
                           graze_world *world, const gz_step *step) {
  GZ_TRY(gz_study_list(study, world));
  gz_study_body *bodies = study->bodies.items;
  for (size_t i = 0; i < study->bodies.count; i++) {
    GZ_TRY(place_body(world, &bodies[i]));
  }
  pair_study work = {study, pieces, worker, world, .step = step};
  for (size_t i = 0; i < study->present.count; i++) {
    gz_present_pair present = study->present.items[i];
    work.a = &bodies[present.a];
    work.b = &bodies[present.b];
    work.pair = &study->pairs.items[present.pair];
    work.watch = &study->watches.items[present.pair];
    GZ_TRY(i % 1024 ? GRAZE_OK : gz_check_interrupt());
    GZ_TRY(gz_blame_pair(&(gz_candidate){work.a->body, .b = work.b->body}, study_pair(&work)));
  }
  return GRAZE_OK;
}
