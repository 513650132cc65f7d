// Queries on the present state, to which no rule applies.
#include "contact/snapshot.h"
#include "motion/motion.h"
#include "query/depth/depth.h"
#include "query/distance/distance.h"
#include "query/inside.h"
#include "world/world.h"

/// Two bodies, in spawn order.
typedef struct body_pair {
  gz_body *bodies[2];
  gz_instance instances[2];
  bool reversed; ///< that is not the order of the arguments
} body_pair;

static graze_status find_pair(graze_world *world, graze_body_id a, graze_body_id b,
                              body_pair *pair) {
  pair->reversed = a.generation > b.generation;
  GZ_TRY(gz_find_placed_body(world, a, &pair->bodies[pair->reversed]));
  GZ_TRY(gz_find_placed_body(world, b, &pair->bodies[!pair->reversed]));
  gz_set_instance(&pair->instances[0], pair->bodies[0]);
  gz_set_instance(&pair->instances[1], pair->bodies[1]);
  return GRAZE_OK;
}

static graze_status prepare_trees(graze_world *world, const body_pair *pair) {
  GZ_TRY(gz_prepare_tree(world, pair->bodies[0]));
  return gz_prepare_tree(world, pair->bodies[1]);
}

static graze_status find_touch(graze_world *world, const body_pair *pair, graze_detail detail,
                               gz_touch *touch) {
  *touch = (gz_touch){0};
  const gz_instance *a = &pair->instances[0],
                    *b = &pair->instances[pair->bodies[0] != pair->bodies[1]];
  if (!gz_bounds_overlap(gz_body_bounds(pair->bodies[0]), gz_body_bounds(pair->bodies[1])) ||
      gz_is_hidden(a, false) || gz_is_hidden(b, false)) {
    return GRAZE_OK;
  }
  GZ_TRY(prepare_trees(world, pair));
  return gz_find_touch(world->contexts, world->def.threads, a, b, detail, &(gz_warm_start){0},
                       touch);
}

graze_status graze_body_intersects(graze_world *world, graze_body_id a, graze_body_id b,
                                   bool *intersects) {
  body_pair pair;
  gz_touch touch;
  GZ_TRY(find_pair(world, a, b, &pair));
  GZ_TRY(find_touch(world, &pair, GRAZE_DETAIL_ANY, &touch));
  *intersects = gz_touches(&touch);
  return GRAZE_OK;
}

graze_status graze_body_contact(graze_world *world, graze_body_id a, graze_body_id b,
                                graze_contact **contact) {
  body_pair pair;
  GZ_TRY(find_pair(world, a, b, &pair));
  graze_body_id ids[2] = {pair.reversed ? b : a, pair.reversed ? a : b};
  gz_snapshot_def def = {ids, pair.instances, GRAZE_DETAIL_ALL, .fraction = 1};
  GZ_TRY(find_touch(world, &pair, def.detail, &def.touch));
  graze_contact *made = NULL;
  GZ_TRY(gz_touches(&def.touch)
             ? gz_take_snapshot(&world->contact_pool, world->contexts, &def, &made)
             : GRAZE_OK);
  if (!made || !pair.reversed) {
    *contact = made;
    return GRAZE_OK;
  }
  graze_status status = graze_contact_reverse(made, contact);
  graze_contact_release(made);
  return status;
}

/// For the queries that need two different bodies, and their trees.
static graze_status find_two(graze_world *world, graze_body_id a, graze_body_id b,
                             const char *query, body_pair *pair) {
  GZ_TRY(find_pair(world, a, b, pair));
  if (pair->bodies[0] == pair->bodies[1]) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "%s needs two different bodies, not '%s' twice", query,
                      pair->bodies[0]->record->name);
  }
  return prepare_trees(world, pair);
}

graze_status gz_body_distance(graze_world *world, graze_body_id a, graze_body_id b, double limit,
                              graze_separation *separation) {
  body_pair pair;
  GZ_TRY(find_two(world, a, b, "a distance", &pair));
  gz_gap gap;
  GZ_TRY(gz_distance(world->contexts, &pair.instances[0], &pair.instances[1], limit, &(gz_hint){0},
                     &gap));
  *separation = (graze_separation){gap.distance, pair.reversed ? gap.point_b : gap.point_a,
                                   pair.reversed ? gap.point_a : gap.point_b};
  return GRAZE_OK;
}

graze_status graze_body_distance(graze_world *world, graze_body_id a, graze_body_id b,
                                 graze_separation *separation) {
  return gz_body_distance(world, a, b, INFINITY, separation);
}

graze_status graze_body_depth(graze_world *world, graze_body_id a, graze_body_id b, double *depth) {
  body_pair pair;
  GZ_TRY(find_two(world, a, b, "a depth", &pair));
  if (gz_is_hidden(&pair.instances[0], false) || gz_is_hidden(&pair.instances[1], false)) {
    *depth = 0;
    return GRAZE_OK;
  }
  return gz_depth(world->contexts, &pair.instances[0], &pair.instances[1], depth);
}

graze_status graze_body_contains(graze_world *world, graze_body_id body, graze_vec3 point,
                                 bool *contains) {
  gz_body *found;
  GZ_TRY(gz_find_placed_body(world, body, &found));
  GZ_TRY(gz_check_vector("point", point));
  gz_instance instance = gz_body_instance(found);
  if (!gz_bounds_overlap(gz_body_bounds(found), (graze_bounds){point, point}) ||
      gz_is_hidden(&instance, false)) {
    *contains = false;
    return GRAZE_OK;
  }
  GZ_TRY(gz_prepare_tree(world, found));
  return gz_contains(world->contexts, &instance, point, contains);
}

size_t graze_world_warm_starts(const graze_world *world, graze_pair_start *starts,
                               size_t capacity) {
  const gz_bodies *bodies = &world->bodies;
  size_t count = 0;
  for (size_t i = 0; i < world->pairs.all.count; i++) {
    const gz_pair *pair = world->pairs.all.items[i].pair;
    const gz_warm_start *warm = &pair->state.memory.warm;
    if (pair->state.touching && warm->last_kind != GZ_FULL_WALK && count++ < capacity) {
      starts[count - 1] = (graze_pair_start){gz_id_of(bodies, gz_body_at(bodies, pair->slots[0])),
                                             gz_id_of(bodies, gz_body_at(bodies, pair->slots[1])),
                                             gz_start_of_last_walk(warm)};
    }
  }
  return count;
}
