// A step: its stages, in order. docs/architecture.md tells what each does.
#include "world/step/stepper.h"
#include "world/zone.h"

graze_status gz_detect(graze_world *world, const gz_step *step) {
  gz_stepper *stepper = world->stepper;
  graze_world_stats *stats = &world->stats;
  double clock = gz_seconds();
  GZ_TRY(gz_find_overlapping_boxes(&stepper->broad, &world->bodies, &world->rules,
                                   &stepper->candidates.keys));
  stats->cell_size = stepper->broad.cell_size;
  GZ_TRY(gz_list_candidates(&stepper->candidates, world, step));
  GZ_TRY(gz_give_region_tracks(&stepper->regions, &stepper->candidates, world, step));
  gz_charge(&stats->grid_seconds, &clock);
  if (stepper->candidates.unbuilt.keys.count > 0) { // reading the clock shows in a small world
    GZ_TRY(gz_build_trees(&stepper->candidates, world->def.threads));
    gz_charge(&stats->build_seconds, &clock);
  }
  GZ_TRY(gz_test_candidates(&stepper->narrow, &stepper->candidates, world, step));
  if (world->bodies.deforming > 0) {
    GZ_TRY(gz_test_in_pieces(&stepper->pieces, stepper->narrow.workers, &stepper->candidates, world,
                             step));
  }
  gz_charge(&stats->query_seconds, &clock);
  return GRAZE_OK;
}

/// All that can fail. Nothing that it changes is beyond undoing.
static graze_status prepare(graze_world *world, const gz_step *step) {
  gz_stepper *stepper = world->stepper;
  GZ_TRY(gz_check_interrupt());
  gz_note_windows(&world->rules, step->index);
  GZ_TRY(gz_mark_rule_changes(world));
  double clock = gz_seconds();
  GZ_TRY(gz_move(&world->bodies, step));
  gz_charge(&world->stats.motion_seconds, &clock);
  if (world->bodies.deforming > 0) {
    GZ_TRY(gz_deform(&world->bodies, &world->deform, step));
    gz_charge(&world->stats.deform_seconds, &clock);
  }
  for (bool again = true; again;) {
    again = false;
    gz_narrow_finish(&stepper->narrow, &world->contact_pool);
    GZ_TRY(gz_detect(world, step));
    if (world->rules.has_blocks) {
      GZ_TRY(gz_block(&stepper->stops, &stepper->candidates, world, step, stepper->narrow.workers,
                      &again));
    }
  }
  GZ_TRY(step->following == GRAZE_FOLLOW_MAXIMA
             ? GRAZE_OK
             : gz_find_doubts(&stepper->doubts, &stepper->candidates, world, step));
  if (stepper->study.active) {
    gz_lend_zone_shapes(world, false);
    GZ_TRY(gz_study_step(&stepper->study, &stepper->pieces, stepper->narrow.workers, world, step));
  }
  GZ_TRY(gz_list_region_spans(&stepper->regions, &stepper->candidates, world, step));
  return gz_prepare_commit(&stepper->pending, &stepper->candidates, world, step);
}

graze_status graze_world_step(graze_world *world) {
  GZ_TRY(gz_check_idle(world));
  gz_stepper *stepper = world->stepper;
  gz_step step = {.index = world->step_index + 1,
                  .rate = world->def.rate,
                  .detail = world->def.detail,
                  .tolerance = world->def.tolerance,
                  .continuous = world->def.continuous,
                  .swept = world->def.continuous && world->step_index >= 0,
                  .following = world->following};
  world->busy = true;
  gz_lend_zone_shapes(world, true);
  graze_status status = prepare(world, &step);
  gz_lend_zone_shapes(world, false);
  bool keep = status == GRAZE_OK;
  double clock = gz_seconds();
  if (keep) {
    gz_commit_doubts(&stepper->doubts, &world->history);
    gz_commit_region_tracks(&stepper->regions, world);
    gz_commit(&stepper->pending, &stepper->candidates, world);
  }
  gz_narrow_finish(&stepper->narrow, &world->contact_pool);
  gz_deform_finish(&world->bodies, &world->deform, keep);
  gz_move_finish(&world->bodies, &step, keep);
  if (keep) {
    gz_start_round(world, &stepper->broad);
  }
  gz_charge(&world->stats.event_seconds, &clock);
  world->busy = false;
  return status;
}
