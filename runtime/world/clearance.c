// How near a pair under a clearance rule is, and how near it came during the step.
#include "geometry/segment.h"
#include "query/distance.h"
#include "world/world.h"

static graze_approach approach_at(const gz_inquiry *inquiry, double fraction, double distance,
                                  graze_vec3 point_a, graze_vec3 point_b) {
  const graze_world *world = inquiry->world;
  const gz_meeting *meeting = inquiry->meeting;
  return (graze_approach){.a = gz_id_of(world, meeting->a),
                          .b = gz_id_of(world, meeting->b),
                          .distance = distance,
                          .time = gz_time_within_step(world, fraction),
                          .point_a = point_a,
                          .point_b = point_b,
                          .clearance = meeting->verdict.clearance};
}

static graze_status approach_at_impact(const gz_inquiry *inquiry, graze_triangle_pair pair,
                                       graze_approach *approach) {
  double fraction = inquiry->meeting->impact;
  gz_triangle triangles[2];
  for (int side = 0; side < 2; side++) {
    graze_pose pose;
    GZ_TRY(gz_mover_pose(&inquiry->movers[side], fraction, &pose));
    gz_transform transform = gz_transform_of(pose);
    triangles[side] = gz_transform_triangle(
        &transform, gz_mover_triangle(&inquiry->movers[side], side ? pair.b : pair.a, fraction));
  }
  graze_vec3 point = gz_common_segment(&triangles[0], &triangles[1]).from;
  *approach = approach_at(inquiry, fraction, 0, point, point);
  return GRAZE_OK;
}

/// The distance below which an approach is news: it breaches one more rule, or is the closest yet.
static graze_status news_distance(const gz_inquiry *inquiry, double *limit) {
  const graze_world *world = inquiry->world;
  const gz_meeting *meeting = inquiry->meeting;
  const graze_approach *best =
      gz_find_closest(&world->history, gz_key_of_bodies(meeting->a, meeting->b));
  *limit = best ? gz_min(best->distance, meeting->verdict.clearance) : meeting->verdict.clearance;
  gz_distance_list *clearances = &inquiry->examiner->clearances;
  clearances->count = 0;
  GZ_TRY(gz_list_clearances(&world->rules, meeting->a, meeting->b, clearances));
  for (size_t i = 0; i < clearances->count; i++) {
    if (!gz_has_breached(meeting->before, clearances->items[i])) {
      *limit = gz_max(*limit, clearances->items[i]);
    }
  }
  return GRAZE_OK;
}

static graze_status sweep_for_closest(const gz_inquiry *inquiry, gz_nearness *nearness) {
  double limit;
  GZ_TRY(news_distance(inquiry, &limit));
  limit = gz_min(limit, nearness->present.distance);
  gz_swept_approach swept = {0};
  GZ_TRY(limit > 0 ? gz_sweep_closest(&inquiry->examiner->sweeper, &inquiry->movers[0],
                                      &inquiry->movers[1], limit, &swept)
                   : GRAZE_OK);
  if (swept.found) {
    nearness->closest =
        approach_at(inquiry, swept.fraction, swept.distance, swept.point_a, swept.point_b);
  }
  return GRAZE_OK;
}

graze_status gz_measure_nearness(const gz_inquiry *inquiry, uint64_t impact_pair) {
  const gz_meeting *meeting = inquiry->meeting;
  gz_nearness *nearness = meeting->nearness;
  double clearance = meeting->verdict.clearance;
  nearness->hint = meeting->before ? meeting->before->distance_hint : (gz_hint){0};
  gz_gap gap;
  GZ_TRY(gz_distance(&inquiry->examiner->scratch, &inquiry->figures[0], &inquiry->figures[1],
                     clearance, &nearness->hint, &gap));
  nearness->present = gap.distance < clearance
                          ? approach_at(inquiry, 1, gap.distance, gap.point_a, gap.point_b)
                          : (graze_approach){.distance = INFINITY};
  nearness->closest = nearness->present;
  if (meeting->has_impact) {
    return approach_at_impact(inquiry, gz_pair_of_key(impact_pair), &nearness->closest);
  }
  return inquiry->swept ? sweep_for_closest(inquiry, nearness) : GRAZE_OK;
}
