// Short ways to build worlds and to read their events.
#ifndef TESTS_SUPPORT_WORLDS_H
#define TESTS_SUPPORT_WORLDS_H

#include "graze/graze.h"
#include "support/check.h"

graze_world *world_with(double rate, int threads, bool continuous);
/// One step a second, on one thread.
graze_world *world_new(bool continuous);

void rng_fill(rng *random, uint8_t *bytes, size_t size);

/// A 12-triangle box with these very corners.
graze_mesh *mesh_between(graze_vec3 low, graze_vec3 high);

/// Takes over the reference to `mesh`.
graze_body_id spawn_mesh(graze_world *world, const char *name, graze_mesh *mesh);
graze_body_id spawn_box(graze_world *world, const char *name, graze_vec3 low, graze_vec3 high);

/// Keeps the rotation.
void move_body(graze_world *world, graze_body_id body, graze_vec3 position);
/// Takes over the reference to `motion`.
void give_motion(graze_world *world, graze_body_id body, graze_motion *motion);
void give_velocity(graze_world *world, graze_body_id body, graze_vec3 velocity);

graze_selector select_one(graze_world *world, const char *pattern);

/// Steps, and gives the events as "enter a b, exit a c". The text lasts until the next call.
const char *step_events(graze_world *world);

/// Fails unless the last step had just one.
graze_event only_event(const graze_world *world);
/// The last step's first of this type.
graze_event first_event(const graze_world *world, graze_event_type type);

#define assert_step(world, expected) assert_string_equal(step_events(world), (expected))

#endif
