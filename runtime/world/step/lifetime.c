// Making and destroying a world, together with its stepper.
#include "world/step/stepper.h"

static graze_status init_stepper(graze_world *world) {
  world->stepper = gz_alloc_zeroed(1, sizeof *world->stepper);
  if (!world->stepper) {
    return gz_out_of_memory();
  }
  world->stepper->broad.fixed_cell_size = world->def.cell_size;
  return gz_narrow_init(&world->stepper->narrow, world->contexts, world->def.threads,
                        &world->contact_pool);
}

graze_status graze_world_create(const graze_world_def *def, graze_world **world) {
  graze_world *made = gz_alloc_zeroed(1, sizeof *made);
  if (!made) {
    return gz_out_of_memory();
  }
  graze_status status = gz_world_init(made, def ? *def : graze_world_def_default());
  status = status == GRAZE_OK ? init_stepper(made) : status;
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
  gz_stepper *stepper = world->stepper;
  if (stepper) {
    gz_broad_free(&stepper->broad);
    gz_candidates_free(&stepper->candidates);
    gz_narrow_free(&stepper->narrow);
    gz_pieces_free(&stepper->pieces);
    gz_region_tracks_free(&stepper->regions);
    gz_study_free(&stepper->study);
    gz_free(stepper->stops.items);
    gz_free(stepper->doubts.items);
    gz_free(stepper->pending.events.items);
    gz_free(stepper->pending.allowed_events.items);
    gz_free(stepper->pending.newly_near.items);
    gz_free(stepper);
  }
  gz_world_free(world);
  gz_free(world);
}
