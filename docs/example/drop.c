// Drops a crate on a floor through libgraze, and prints when it lands.
#include <graze/graze.h>

#include <stdio.h>
#include <stdlib.h>

static void check(graze_status status) {
  if (status != GRAZE_OK) {
    (void)fprintf(stderr, "drop: %s\n", graze_last_error());
    exit(EXIT_FAILURE);
  }
}

static void spawn_box(graze_world *world, const char *name, graze_vec3 size, double height,
                      graze_motion *motion) {
  graze_body_def def = graze_body_def_default();
  def.name = name;
  def.pose.position.z = height;
  def.motion = motion;
  check(graze_mesh_box(size, 0, &def.mesh));
  graze_body_id body;
  check(graze_world_spawn(world, &def, &body));
  graze_mesh_release(def.mesh);
}

int main(void) {
  graze_world_def def = graze_world_def_default();
  graze_world *world;
  graze_motion *fall;
  check(graze_world_create(&def, &world));
  check(graze_motion_linear((graze_vec3){0, 0, -1}, (graze_vec3){0, 0, 0}, &fall));
  spawn_box(world, "floor", (graze_vec3){10, 10, 1}, -0.5, NULL);
  spawn_box(world, "crate", (graze_vec3){1, 1, 1}, 2.5, fall);
  graze_motion_release(fall);

  while (graze_world_time(world) < 3) {
    check(graze_world_step(world));
    size_t count;
    const graze_event *events = graze_world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
      if (events[i].type == GRAZE_EVENT_ENTER) {
        printf("%s meets %s at %g s\n", graze_body_name(world, events[i].b),
               graze_body_name(world, events[i].a), graze_world_time(world));
      }
    }
  }
  graze_world_destroy(world);
  return EXIT_SUCCESS;
}
