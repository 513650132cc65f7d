// Queries on the present state, to which no rule applies.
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
