// A world's options, memory and statistics.
#include "world/world.h"

/// Below the least, following a path closely would take millions of samples.
static const double DEFAULT_TOLERANCE = 1e-5, LEAST_TOLERANCE = 1e-9, MOST_TOLERANCE = 0.1;

graze_world_def graze_world_def_default(void) {
  return (graze_world_def){.rate = 60,
                           .detail = GRAZE_DETAIL_ALL,
                           .continuous = true,
                           .tolerance = DEFAULT_TOLERANCE,
                           .refit = graze_refit_def_default()};
}

graze_status gz_check_detail(graze_detail detail) {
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
  if (!(def->tolerance >= LEAST_TOLERANCE && def->tolerance <= MOST_TOLERANCE)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "tolerance must be from %g to %g, not %g",
                      LEAST_TOLERANCE, MOST_TOLERANCE, def->tolerance);
  }
  GZ_TRY(gz_check_refit_def(&def->refit));
  return gz_check_detail(def->detail);
}

graze_status gz_world_init(graze_world *world, graze_world_def def) {
  pthread_mutex_init(&world->contact_pool.lock, NULL);
  def.tolerance = def.tolerance == 0 ? DEFAULT_TOLERANCE : def.tolerance;
  GZ_TRY(check_def(&def));
  def.threads = def.threads ? def.threads : graze_cpu_count();
  world->contexts = gz_alloc_aligned((size_t)def.threads, sizeof(gz_context));
  if (!world->contexts) {
    return gz_out_of_memory();
  }
  memset(world->contexts, 0, (size_t)def.threads * sizeof(gz_context));
  world->def = def;
  world->step_index = -1;
  world->bodies.round = 1;
  world->bodies.least_size = INFINITY;
  world->deform.rate = def.rate;
  world->contact_pool.shared = def.threads > 1;
  return GZ_PUSH(&world->rules.selectors, (gz_selector){0}); // GRAZE_EVERY_BODY
}

void gz_world_free(graze_world *world) {
  gz_bodies *bodies = &world->bodies;
  for (size_t i = 0; i < bodies->slots.count; i++) {
    if (bodies->slots.items[i].flags & GZ_ALIVE) {
      gz_retire(world, &bodies->slots.items[i]);
    }
  }
  gz_forget_removed(bodies, INT64_MAX);
  gz_contacts_recycle(&world->contact_pool, &world->found_contacts);
  gz_contact_pool_free(&world->contact_pool);
  gz_history_free(&world->history);
  gz_pairs_free(&world->pairs);
  gz_deform_room_free(&world->deform);
  gz_box_tree_free(&bodies->index);
  gz_rules_free(&world->rules);
  for (int i = 0; i < world->def.threads; i++) {
    gz_context_free(&world->contexts[i]);
  }
  gz_free_aligned(world->contexts);
  void *blocks[] = {
      bodies->slots.items,       bodies->ranks.items,       bodies->boxes.items,
      bodies->changed.items,     bodies->animated.items,    bodies->posed.items,
      world->zones.items,        bodies->removed.items,     bodies->vacant.items,
      bodies->unindexed.items,   bodies->leaves.items,      world->names.slots,
      world->shapes.slots,       world->found_bodies.items, (void *)world->found_contacts.items,
      world->present_rules.items};
  for (size_t i = 0; i < GZ_COUNT_OF(blocks); i++) {
    gz_free(blocks[i]);
  }
  for (size_t i = 0; i < GZ_COUNT_OF(bodies->frames); i++) {
    gz_free_aligned(bodies->frames[i]);
  }
}

int64_t graze_world_step_index(const graze_world *world) {
  return world->step_index;
}

double graze_world_time(const graze_world *world) {
  return (double)gz_present_step(world) / world->def.rate;
}

graze_world_stats graze_world_get_stats(const graze_world *world) {
  graze_world_stats stats = world->stats;
  stats.nodes_refitted = world->deform.nodes_refitted;
  for (int i = 0; i < world->def.threads; i++) {
    stats.box_tests += world->contexts[i].box_tests;
    stats.triangle_tests += world->contexts[i].triangle_tests;
  }
  return stats;
}
