// The contacts as things stand: a step's detection, with no movement and no commit.
#include "world/step/stepper.h"
#include "world/zone.h"

static graze_status list_contacts(graze_world *world, graze_detail detail) {
  GZ_TRY(gz_mark_rule_changes(world));
  gz_update_world_poses(&world->bodies);
  GZ_TRY(gz_detect(world, &(gz_step){gz_present_step(world), world->def.rate, detail,
                                     .tolerance = world->def.tolerance, .contacts_only = true}));
  const gz_candidate_list *candidates = &world->stepper->candidates;
  gz_contact_list *found = &world->found_contacts;
  GZ_TRY(GZ_RESERVE(found, candidates->all.count));
  gz_contacts_recycle(&world->contact_pool, found);
  for (size_t i = 0; i < candidates->all.count; i++) {
    const gz_candidate *candidate = &candidates->all.items[i];
    const gz_pair_interval *interval = gz_intervals_of(&candidate->result);
    if (candidate->kind == GZ_UNCHANGED) {
      found->items[found->count++] = graze_contact_retain(candidate->pair->state.contact);
    } else if (interval->kind == GZ_REPORTED) {
      found->items[found->count++] = graze_contact_retain(interval->contact);
    }
  }
  return GRAZE_OK;
}

graze_status graze_world_contacts(graze_world *world, graze_detail detail,
                                  graze_contact *const **contacts, size_t *count) {
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_check_detail(detail));
  gz_lend_zone_shapes(world, true); // so that the grid keeps their boxes
  graze_status status = list_contacts(world, detail);
  gz_lend_zone_shapes(world, false);
  gz_narrow_finish(&world->stepper->narrow, &world->contact_pool);
  GZ_TRY(status);
  *contacts = world->found_contacts.items;
  *count = world->found_contacts.count;
  return GRAZE_OK;
}
