// Queries on the present state, to which no rule applies.
#include "geometry/motion.h"
#include "query/depth.h"
#include "query/distance.h"
#include "query/inside.h"
#include "query/ray.h"
#include "world/world.h"

/// Starts a meeting in spawn order. `reversed` says that that is not the order of the arguments.
static graze_status arrange(graze_world *world, graze_body_id a, graze_body_id b,
                            gz_meeting *meeting, bool *reversed) {
  gz_body *first, *second;
  GZ_TRY(gz_find_placed_body(world, a, &first));
  GZ_TRY(gz_find_placed_body(world, b, &second));
  *reversed = a.generation > b.generation;
  *meeting = (gz_meeting){.a = *reversed ? second : first,
                          .b = *reversed ? first : second,
                          .verdict = {.allowed_depth = -1}};
  return GRAZE_OK;
}

static graze_bounds box_of(const gz_body *body) {
  gz_placed placed = gz_body_placed(body);
  return gz_transform_bounds(&placed.transform, gz_local_bounds(body));
}

static graze_status prepare_trees(graze_world *world, const gz_meeting *meeting) {
  GZ_TRY(gz_prepare_tree(world, meeting->a));
  return gz_prepare_tree(world, meeting->b);
}

/// Leaves a contact in the meeting if `recorded` and they touch.
static graze_status look(graze_world *world, gz_meeting *meeting, graze_detail detail,
                         bool recorded) {
  if (!gz_bounds_overlap(box_of(meeting->a), box_of(meeting->b))) {
    return GRAZE_OK;
  }
  GZ_TRY(prepare_trees(world, meeting));
  gz_examiner *examiner = world->narrow.examiners;
  world->narrow.detail = detail;
  examiner->threads = world->def.threads;
  graze_status status = gz_examine(world, examiner, meeting);
  examiner->threads = 1;
  if (status == GRAZE_OK && recorded && meeting->touch == GZ_LOUD) {
    status = gz_record_contact(world, meeting);
  }
  gz_narrow_finish(world);
  if (status != GRAZE_OK) {
    graze_contact_release(meeting->contact);
  }
  return status;
}

graze_status graze_body_intersects(graze_world *world, graze_body_id a, graze_body_id b,
                                   bool *intersects) {
  gz_meeting meeting;
  bool reversed;
  GZ_TRY(arrange(world, a, b, &meeting, &reversed));
  GZ_TRY(look(world, &meeting, GRAZE_DETAIL_ANY, false));
  *intersects = meeting.touch == GZ_LOUD;
  return GRAZE_OK;
}

graze_status graze_body_contact(graze_world *world, graze_body_id a, graze_body_id b,
                                graze_contact **contact) {
  gz_meeting meeting;
  bool reversed;
  GZ_TRY(arrange(world, a, b, &meeting, &reversed));
  GZ_TRY(look(world, &meeting, GRAZE_DETAIL_ALL, true));
  if (!meeting.contact || !reversed) {
    *contact = meeting.contact;
    return GRAZE_OK;
  }
  graze_status status = graze_contact_reverse(meeting.contact, contact);
  graze_contact_release(meeting.contact);
  return status;
}

/// For the queries that need two different bodies, and their trees.
static graze_status find_figures(graze_world *world, graze_body_id a, graze_body_id b,
                                 const char *query, gz_figure figures[2], bool *reversed) {
  gz_meeting meeting;
  GZ_TRY(arrange(world, a, b, &meeting, reversed));
  if (meeting.a == meeting.b) {
    graze_fail(GRAZE_ERROR_ARGUMENT, "%s needs two different bodies, not '%s' twice", query,
               meeting.a->record->name);
    return GRAZE_ERROR_ARGUMENT;
  }
  figures[0] = gz_body_figure(meeting.a);
  figures[1] = gz_body_figure(meeting.b);
  return prepare_trees(world, &meeting);
}

graze_status graze_body_distance(graze_world *world, graze_body_id a, graze_body_id b,
                                 graze_separation *separation) {
  gz_figure figures[2];
  bool reversed;
  GZ_TRY(find_figures(world, a, b, "a distance", figures, &reversed));
  gz_gap gap;
  GZ_TRY(gz_distance(&world->narrow.examiners->scratch, &figures[0], &figures[1], INFINITY, NULL,
                     &gap));
  *separation = (graze_separation){gap.distance, reversed ? gap.point_b : gap.point_a,
                                   reversed ? gap.point_a : gap.point_b};
  return GRAZE_OK;
}

graze_status graze_body_depth(graze_world *world, graze_body_id a, graze_body_id b, double *depth) {
  gz_figure figures[2];
  bool reversed;
  GZ_TRY(find_figures(world, a, b, "a depth", figures, &reversed));
  return gz_depth(&world->narrow.examiners->scratch, &figures[0], &figures[1], depth);
}

graze_status graze_body_contains(graze_world *world, graze_body_id body, graze_vec3 point,
                                 bool *contains) {
  gz_body *found;
  GZ_TRY(gz_find_placed_body(world, body, &found));
  GZ_TRY(gz_check_vector("point", point));
  if (!gz_bounds_overlap(box_of(found), (graze_bounds){point, point})) {
    *contains = false;
    return GRAZE_OK;
  }
  GZ_TRY(gz_prepare_tree(world, found));
  gz_figure figure = gz_body_figure(found);
  return gz_contains(&world->narrow.examiners->scratch, &figure, point, contains);
}

static graze_status check_ray(graze_vec3 origin, graze_vec3 direction, double max_distance) {
  GZ_TRY(gz_check_vector("origin", origin));
  GZ_TRY(gz_check_vector("direction", direction));
  if (gz_max_norm(direction) == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "direction must not be zero");
  }
  if (!(max_distance >= 0)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a ray's length must be at least 0, not %g",
                      max_distance);
  }
  return GRAZE_OK;
}

graze_status graze_world_raycast(graze_world *world, graze_vec3 origin, graze_vec3 direction,
                                 double max_distance, graze_ray_hit *hit) {
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(check_ray(origin, direction, max_distance));
  gz_update_world_poses(world);
  graze_ray_hit nearest = {.distance = INFINITY};
  for (size_t rank = 0; rank < world->ranks.count; rank++) {
    gz_body *body = gz_living_at_rank(world, rank);
    double limit = gz_min(max_distance, nearest.distance);
    if (!body || !body->shape ||
        !gz_ray_may_reach(gz_has_changed(world, body) ? box_of(body)
                                                      : world->broad.boxes.items[rank],
                          origin, direction, limit)) {
      continue;
    }
    GZ_TRY(gz_prepare_tree(world, body));
    gz_placed placed = gz_body_placed(body);
    gz_ray_hit met = gz_raycast(&placed, origin, direction, limit);
    if (met.distance < nearest.distance) {
      nearest =
          (graze_ray_hit){gz_id_of(world, body), met.triangle, met.point, met.normal, met.distance};
    }
  }
  *hit = nearest;
  return GRAZE_OK;
}
