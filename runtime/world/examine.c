// What happens between the two bodies of one meeting.
#include "world/world.h"

static graze_status collide(gz_examiner *examiner, gz_meeting *meeting, graze_detail detail) {
  gz_walker *walker = examiner->walker;
  gz_placed a = gz_body_placed(meeting->a), b = gz_body_placed(meeting->b);
  meeting->first_hit = walker->hits.count;
  GZ_TRY(meeting->a == meeting->b
             ? gz_collide_self(walker, &a, detail)
             : gz_collide_parallel(walker, examiner->threads, &a, &b, detail, &meeting->hint));
  meeting->hit_count = (uint32_t)(walker->hits.count - meeting->first_hit);
  return GRAZE_OK;
}

graze_status gz_examine(const graze_world *world, gz_examiner *examiner, gz_meeting *meeting) {
  meeting->examiner = examiner->index;
  meeting->hint = meeting->before ? meeting->before->hint : (gz_hint){0};
  GZ_TRY(collide(examiner, meeting, world->narrow.detail));
  meeting->touch = meeting->hit_count ? GZ_LOUD : GZ_APART;
  return GRAZE_OK;
}

graze_status gz_record_contact(graze_world *world, gz_meeting *meeting) {
  gz_contact_def def = {.ids = {gz_id_of(world, meeting->a), gz_id_of(world, meeting->b)},
                        .bodies = {meeting->a, meeting->b},
                        .kind = meeting->kind,
                        .detail = world->narrow.detail,
                        .keys = world->narrow.walkers[meeting->examiner].hits.items +
                                meeting->first_hit,
                        .count = meeting->hit_count};
  return gz_contact_make(&world->contact_pool, &def, &meeting->contact);
}
