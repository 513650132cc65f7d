// A world's lifetime, and its step.
#include "world/world.h"

graze_world_def graze_world_def_default(void) {
  return (graze_world_def){.rate = 60,
                           .detail = GRAZE_DETAIL_ALL,
                           .continuous = true,
                           .refit = graze_refit_def_default()};
}

static graze_status check_detail(graze_detail detail) {
  if ((unsigned)detail > GRAZE_DETAIL_ANY) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "detail %d is not a graze_detail", (int)detail);
  }
  return GRAZE_OK;
}

static graze_status check_def(const graze_world_def *def) {
  const double most = GRAZE_MAX_COORDINATE;
  if (!(def->rate >= 1 / most && def->rate <= most)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "rate must be positive and at most %g, not %g", most,
                      def->rate);
  }
  if (def->threads < 0 || def->threads > GRAZE_MAX_THREADS) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "threads must be from 0 to %d, not %d",
                      GRAZE_MAX_THREADS, def->threads);
  }
  if (!(def->cell_size >= 0 && def->cell_size <= most)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "cell_size must be from 0 to %g, not %g", most,
                      def->cell_size);
  }
  GZ_TRY(gz_check_refit_def(&def->refit));
  return check_detail(def->detail);
}

graze_status graze_world_create(const graze_world_def *def, graze_world **world) {
  graze_world_def chosen = def ? *def : graze_world_def_default();
  GZ_TRY(check_def(&chosen));
  chosen.threads = chosen.threads ? chosen.threads : gz_cpu_count();
  graze_world *made = gz_alloc_zeroed(1, sizeof *made);
  if (!made) {
    return gz_out_of_memory();
  }
  made->def = chosen;
  made->step_index = -1;
  made->round = 1;
  graze_status status = gz_narrow_init(&made->narrow, chosen.threads);
  if (status == GRAZE_OK) {
    status = GZ_PUSH(&made->rules.selectors, (gz_selector){0}); // GRAZE_EVERY_BODY
  }
  if (status != GRAZE_OK) {
    graze_world_destroy(made);
    return status;
  }
  *world = made;
  return GRAZE_OK;
}

void graze_world_destroy(graze_world *world) {
  if (!world) {
    return;
  }
  for (size_t i = 0; i < world->bodies.count; i++) {
    if (world->bodies.items[i].flags & GZ_ALIVE) {
      gz_retire(world, &world->bodies.items[i]);
    }
  }
  gz_forget_removed(world, true);
  gz_contacts_recycle(&world->contact_pool, &world->found_contacts);
  gz_contact_pool_free(&world->contact_pool);
  gz_history_free(&world->history);
  gz_pairs_free(&world->pairs);
  gz_narrow_free(&world->narrow, world->def.threads);
  gz_broad_free(&world->broad);
  gz_deform_room_free(&world->deform);
  gz_rules_free(&world->rules);
  void *blocks[] = {world->bodies.items,       world->names.slots,
                    world->shapes.slots,       world->ranks.items,
                    world->changed.items,      world->animated.items,
                    world->removed.items,      world->vacant.items,
                    world->found_bodies.items, (void *)world->found_contacts.items};
  for (size_t i = 0; i < GZ_COUNT_OF(blocks); i++) {
    gz_free(blocks[i]);
  }
  gz_free(world);
}

static void mark_all_changed(graze_world *world) {
  for (size_t rank = 0; rank < world->ranks.count; rank++) {
    gz_body *body = gz_living_at_rank(world, rank);
    if (body) {
      gz_mark_changed(world, body);
    }
  }
  world->rules_changed = false;
}

static void start_round(graze_world *world) {
  world->changed.count = 0;
  if (++world->round == 0) {
    for (size_t i = 0; i < world->bodies.count; i++) {
      world->bodies.items[i].changed_in = 0;
    }
    world->round = 1;
  }
}

static graze_status try_step(graze_world *world, int64_t step) {
  GZ_TRY(gz_check_interrupt());
  if (world->rules_changed || gz_window_moves(&world->rules, step)) {
    mark_all_changed(world);
  }
  GZ_TRY(gz_vet_new_allowances(world, step));
  double clock = gz_seconds();
  GZ_TRY(gz_animate(world, step));
  gz_charge(&world->stats.motion_seconds, &clock);
  if (world->deform.bodies > 0) {
    GZ_TRY(gz_deform(world, step));
    gz_charge(&world->stats.deform_seconds, &clock);
  }
  return gz_narrow_run(world, step, world->def.detail, false);
}

graze_status graze_world_step(graze_world *world) {
  GZ_TRY(gz_check_idle(world));
  world->busy = true;
  graze_status status = try_step(world, world->step_index + 1);
  double clock = gz_seconds();
  status = status == GRAZE_OK ? gz_events_prepare(world) : status;
  if (status == GRAZE_OK) {
    world->step_index++;
    world->stats.steps++;
    gz_history_commit(world);
  }
  gz_narrow_finish(world);
  gz_deform_finish(world, status == GRAZE_OK);
  gz_animate_finish(world, status == GRAZE_OK);
  if (status == GRAZE_OK) {
    start_round(world);
    gz_broad_tidy(world);
    gz_forget_removed(world, false);
  }
  gz_charge(&world->stats.event_seconds, &clock);
  world->busy = false;
  return status;
}

int64_t graze_world_step_index(const graze_world *world) {
  return world->step_index;
}

double graze_world_time(const graze_world *world) {
  return (double)gz_present_step(world) / world->def.rate;
}

static graze_status list_contacts(graze_world *world, graze_detail detail) {
  if (world->rules_changed) {
    mark_all_changed(world);
  }
  gz_update_world_poses(world);
  GZ_TRY(gz_narrow_run(world, gz_present_step(world), detail, true));
  gz_contact_list *found = &world->found_contacts;
  GZ_TRY(GZ_RESERVE(found, world->narrow.meetings.count));
  gz_contacts_recycle(&world->contact_pool, found);
  for (size_t i = 0; i < world->narrow.meetings.count; i++) {
    const gz_meeting *meeting = &world->narrow.meetings.items[i];
    graze_contact *contact = meeting->outdated ? meeting->contact : meeting->before->contact;
    if (contact) {
      found->items[found->count++] = graze_contact_retain(contact);
    }
  }
  return GRAZE_OK;
}

graze_status graze_world_contacts(graze_world *world, graze_detail detail,
                                  graze_contact *const **contacts, size_t *count) {
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(check_detail(detail));
  graze_status status = list_contacts(world, detail);
  gz_narrow_finish(world);
  GZ_TRY(status);
  *contacts = world->found_contacts.items;
  *count = world->found_contacts.count;
  return GRAZE_OK;
}

graze_world_stats graze_world_get_stats(const graze_world *world) {
  graze_world_stats stats = world->stats;
  for (int i = 0; i < world->def.threads; i++) {
    const gz_examiner *examiner = &world->narrow.examiners[i];
    const gz_walker *walker = examiner->walker, *other = &examiner->scratch.walker;
    stats.box_tests += walker->box_tests + other->box_tests + examiner->sweeper.box_tests;
    stats.triangle_tests +=
        walker->triangle_tests + other->triangle_tests + examiner->sweeper.triangle_tests;
  }
  return stats;
}
