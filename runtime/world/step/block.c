#include "world/step/block.h"

#include <stdlib.h>

#include "motion/track.h"
#include "query/depth/depth.h"
#include "query/intervals/deeper.h"
#include "world/regions.h"

/// A second sweep of a path that was cut short finds its impact again, to within this fraction.
static const double SAME_IMPACT = 0x1p-20;

/// The highest of `body` and those that carry it which a rule makes a mover against `obstacle`.
static gz_body *find_mover(const graze_world *world, gz_body *body, const gz_body *obstacle) {
  gz_body *mover = NULL;
  for (; body && !gz_is_at_or_below(&world->bodies, obstacle, body);
       body = gz_parent_of(&world->bodies, body)) {
    mover = gz_blocks(&world->rules, body, obstacle) ? body : mover;
  }
  return mover;
}

/// An impact is rounded, and a sampled shape is not exact, so this goes on to where they surely
/// touch.
static graze_status settle_impact(const gz_pair_test *test, const gz_swept_pair *pair,
                                  double *fraction) {
  double speed, impact = *fraction;
  GZ_TRY(gz_relative_speed(pair, (gz_interval){impact, 1}, 0, &speed));
  double latest = gz_min(impact + 2 * pair->tolerance / speed, 1);
  if (speed == 0 || test->sag > 0 || test->rule.by_regions) {
    *fraction = speed > 0 ? latest : impact;
    return GRAZE_OK;
  }
  for (int doublings = 0; *fraction < latest; doublings += 2) {
    double delay = ldexp(GZ_MOMENT, doublings);
    gz_impact touch;
    GZ_TRY(gz_sweep_impact(pair->context, pair->a, pair->b, *fraction, *fraction, &touch));
    if (touch.found) {
      break;
    }
    *fraction = gz_min(impact + delay, latest);
  }
  return GRAZE_OK;
}

/// A mover that starts the step against its obstacle may slide or leave, but not push on. One that
/// was put well into it is not held.
static graze_status find_push(const gz_pair_test *test, const gz_swept_pair *pair, double until,
                              gz_stop *stop) {
  double depth =
      gz_max(test->rule.allowed_depth, gz_forgiven_depth(pair->a, pair->b)) + pair->tolerance;
  bool buried = depth == INFINITY;
  GZ_TRY(buried ? GRAZE_OK : gz_is_deeper_at(pair, 0, depth + 4 * pair->tolerance, &buried));
  gz_depth_goal goal = {
      depth, {0, gz_min(until, 1)}, test->result->memory.witness, .exact_end = true};
  gz_depth_crossing crossing = {0};
  GZ_TRY(buried ? GRAZE_OK : gz_sweep_deeper(pair, &goal, &crossing));
  stop->impact = stop->fraction = crossing.found ? crossing.before : INFINITY;
  return GRAZE_OK;
}

/// The same, where what is allowed depends on the regions.
static graze_status find_push_by_regions(const gz_pair_test *test, const gz_swept_pair *pair,
                                         double until, gz_stop *stop) {
  double least = gz_forgiven_depth(pair->a, pair->b) + pair->tolerance, buried;
  gz_ruled_pair ruled = {test->rules,
                         {test->a, test->b},
                         (double)test->step->index - 0.5,
                         least + 4 * pair->tolerance + GZ_REGION_FINENESS * pair->size};
  GZ_TRY(gz_find_reported_regions(&ruled, pair, (gz_interval){0, 0}, &buried));
  ruled.least = least;
  double fraction = INFINITY;
  GZ_TRY(buried == 0 ? GRAZE_OK
                     : gz_find_reported_regions(&ruled, pair, (gz_interval){0, gz_min(until, 1)},
                                                &fraction));
  stop->impact = stop->fraction = fraction;
  return GRAZE_OK;
}

/// Whether a window that excused the pair closed just as this step began.
static bool was_excused(const gz_pair_test *test) {
  double start = (double)(test->step->index - 1), soon = start + 2 * GZ_STEP_TOLERANCE;
  gz_pair_rule then = gz_pair_rule_during(test->rules, test->a, test->b, start, start),
               now = gz_pair_rule_during(test->rules, test->a, test->b, soon, soon);
  return then.ignored || then.allows > now.allows || then.by_regions > now.by_regions ||
         then.allowed_depth > now.allowed_depth;
}

/// A mover that only rests against its obstacle as the run begins is left to find_push.
static graze_status find_first_stop(const gz_pair_test *test, const gz_swept_pair *pair,
                                    gz_stop *stop) {
  bool buried;
  GZ_TRY(gz_deeper_than(pair->context, pair->a, pair->b, test->rule.allowed_depth, &buried));
  stop->impact = stop->fraction = buried ? 1 : INFINITY;
  return GRAZE_OK;
}

/// Sets when the pair first blocks, or infinity.
static graze_status find_stop(const gz_pair_test *test, gz_stop *stop) {
  gz_swept_pair pair = gz_swept_pair_for(test);
  const gz_pair_result *result = test->result;
  const gz_pair_interval *intervals = gz_intervals_of(result);
  stop->impact = INFINITY;
  for (uint32_t i = 0; i < result->count && stop->impact == INFINITY; i++) {
    if (intervals[i].kind != GZ_REPORTED) {
      continue;
    }
    if (test->step->index == 0 && test->step->continuous) {
      GZ_TRY(find_first_stop(test, &pair, stop));
    } else if (intervals[i].from > 0 || (intervals[i].from == 0 && was_excused(test))) {
      stop->impact = stop->fraction = intervals[i].from;
      GZ_TRY(result->timed ? settle_impact(test, &pair, &stop->fraction) : GRAZE_OK);
    } else if (result->timed && intervals[i].to > 0) {
      GZ_TRY((test->rule.by_regions ? find_push_by_regions : find_push)(test, &pair,
                                                                        intervals[i].to, stop));
    }
  }
  return GRAZE_OK;
}

static graze_status list_stops(gz_stop_list *stops, gz_candidate *candidate, graze_world *world,
                               const gz_step *step, gz_worker *worker) {
  gz_body *bodies[2] = {candidate->a, candidate->b};
  gz_body *movers[2] = {find_mover(world, bodies[0], bodies[1]),
                        find_mover(world, bodies[1], bodies[0])};
  if (!movers[0] && !movers[1]) {
    return GRAZE_OK;
  }
  gz_pair_test test;
  gz_set_pair_test(&test, world, step, candidate, worker);
  gz_stop stop = {0};
  GZ_TRY(gz_blame_pair(candidate, find_stop(&test, &stop)));
  for (int side = 0; side < 2 && stop.impact < INFINITY; side++) {
    GZ_TRY(movers[side] ? GZ_PUSH(stops, (gz_stop){stop.impact, stop.fraction, bodies[side],
                                                   movers[side], bodies[!side]})
                        : GRAZE_OK);
  }
  return GRAZE_OK;
}

/// Stops one body's own movement, unless it has none, or is stopped by then.
static graze_status stop_body(gz_bodies *bodies, gz_body *body, const gz_stop *stop,
                              bool *stopped) {
  gz_body_record *record = body->record;
  if (!(body->flags & (GZ_HAS_MOTION | GZ_MOVING)) ||
      (body->flags & GZ_STOPPED && record->stopped_at <= stop->impact + SAME_IMPACT)) {
    return GRAZE_OK;
  }
  body->flags |= GZ_STOPPED;
  record->stopped_at = stop->impact;
  record->cut_at = stop->fraction;
  if (body->flags & GZ_MOVING && stop->fraction < 1) {
    GZ_TRY(gz_track_stop(&record->track, &body->frame->link, stop->fraction));
    body->pose = body->frame->link.to;
    body->flags |= GZ_POSED | GZ_JUST_STOPPED;
    gz_mark_moved(bodies, body);
    for (gz_body *each = body; each; each = gz_next_below(bodies, body, each, false)) {
      each->frame->travel.push = INFINITY; // a stop is sudden
    }
    *stopped = true;
  }
  return GRAZE_OK;
}

/// The mover can't stand still unless all that moves it past the obstacle does.
static graze_status stop_mover(gz_bodies *bodies, const gz_stop *stop, bool *stopped) {
  for (gz_body *each = stop->mover; each; each = gz_next_below(bodies, stop->mover, each, false)) {
    GZ_TRY(stop_body(bodies, each, stop, stopped));
  }
  for (gz_body *each = gz_parent_of(bodies, stop->mover);
       each && !gz_is_at_or_below(bodies, stop->obstacle, each);
       each = gz_parent_of(bodies, each)) {
    GZ_TRY(stop_body(bodies, each, stop, stopped));
  }
  return GRAZE_OK;
}

/// Whether a body's path was cut, since the last detection, before a fraction.
static bool has_changed_by(const gz_bodies *bodies, const gz_body *body, double fraction) {
  for (; body; body = gz_parent_of(bodies, body)) {
    if (body->flags & GZ_JUST_STOPPED && body->record->stopped_at < fraction) {
      return true;
    }
  }
  return false;
}

static int by_impact(const void *left, const void *right) {
  const gz_stop *a = left, *b = right;
  uint64_t key_a = gz_key_of_bodies(a->body, a->obstacle),
           key_b = gz_key_of_bodies(b->body, b->obstacle);
  return a->impact != b->impact ? (a->impact > b->impact) - (a->impact < b->impact)
                                : (key_a > key_b) - (key_a < key_b);
}

graze_status gz_block(gz_stop_list *stops, const gz_candidate_list *candidates, graze_world *world,
                      const gz_step *step, gz_worker *worker, bool *stopped) {
  gz_bodies *bodies = &world->bodies;
  stops->count = 0;
  for (size_t i = 0; i < candidates->all.count; i++) {
    gz_candidate *candidate = &candidates->all.items[i];
    GZ_TRY(candidate->result.count > 0 && candidate->a != candidate->b
               ? list_stops(stops, candidate, world, step, worker)
               : GRAZE_OK);
  }
  if (stops->count > 1) {
    qsort(stops->items, stops->count, sizeof *stops->items, by_impact);
  }
  *stopped = false;
  // Once an obstacle has stopped, it may be in the way of any mover sooner than that one's impact.
  bool obstacles_changed = false;
  for (size_t i = 0; i < stops->count &&
                     !(obstacles_changed && stops->items[i].impact > stops->items[i - 1].impact);
       i++) {
    const gz_stop *stop = &stops->items[i];
    bool cut = false;
    if (!has_changed_by(bodies, stop->body, stop->impact) &&
        !has_changed_by(bodies, stop->obstacle, stop->impact)) {
      GZ_TRY(stop_mover(bodies, stop, &cut));
    }
    obstacles_changed |= cut && gz_is_obstacle(&world->rules, stop->body);
    *stopped |= cut;
  }
  for (size_t i = 0; *stopped && i < bodies->changed.count; i++) {
    gz_body_at(bodies, bodies->changed.items[i])->flags &= ~(uint32_t)GZ_JUST_STOPPED;
  }
  gz_update_world_poses(bodies);
  return GRAZE_OK;
}
