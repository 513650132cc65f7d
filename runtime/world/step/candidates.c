// In a large world every body that a pair names is a cache miss, so each loop here and in the
// stages that follow fetches some pairs ahead.
#include "world/step/candidates.h"

#include "base/pool.h"
#include "world/step/ends.h"
#include "world/step/lookahead.h"
#include "world/zone.h"

enum {
  /// With no more pairs than this for each changed body, taking them all beats following lists.
  PAIRS_PER_CHANGE = 2,
};

void gz_candidates_free(gz_candidate_list *candidates) {
  gz_item_pairs_free(&candidates->keys);
  gz_item_pairs_free(&candidates->unbuilt);
  gz_free(candidates->all.items);
  gz_free(candidates->nearnesses.items);
}

static graze_status add_all_pairs(gz_item_pairs *keys, const gz_pairs *pairs) {
  GZ_TRY(GZ_RESERVE(&keys->keys, keys->keys.count + pairs->all.count));
  for (size_t i = 0; i < pairs->all.count; i++) {
    keys->keys.items[keys->keys.count++] = pairs->all.items[i].ranks;
  }
  return GRAZE_OK;
}

static graze_status add_changed_and_staying_pairs(gz_item_pairs *keys, const graze_world *world) {
  const gz_listed_pair *listed = world->pairs.all.items;
  for (size_t i = 0; i < world->bodies.changed.count; i++) {
    uint32_t slot = world->bodies.changed.items[i];
    const gz_pair *pair = gz_body_at(&world->bodies, slot)->record->first_pair;
    for (; pair; pair = pair->next[gz_side_of(pair, slot)]) {
      GZ_TRY(GZ_PUSH(&keys->keys, listed[pair->place].ranks));
    }
  }
  for (size_t i = 0; i < world->history.staying.count; i++) {
    GZ_TRY(GZ_PUSH(&keys->keys, listed[world->history.staying.items[i]->place].ranks));
  }
  return GRAZE_OK;
}

static graze_status complete_keys(gz_item_pairs *keys, const graze_world *world,
                                  const gz_step *step) {
  const gz_bodies *bodies = &world->bodies;
  for (size_t i = 0; bodies->has_self_collision && i < bodies->changed.count; i++) {
    const gz_body *body = gz_body_at(bodies, bodies->changed.items[i]);
    if (body->flags & GZ_SELF_COLLISION && body->shape) {
      GZ_TRY(GZ_PUSH(&keys->keys, gz_pair_key(body->rank, body->rank)));
    }
  }
  GZ_TRY(step->contacts_only || world->pairs.all.count <= PAIRS_PER_CHANGE * bodies->changed.count
             ? add_all_pairs(keys, &world->pairs)
             : add_changed_and_staying_pairs(keys, world));
  return gz_item_pairs_sort(keys);
}

static graze_status queue_tree(gz_candidate_list *candidates, graze_world_stats *stats,
                               const gz_body *body) {
  gz_count_tree(stats, body);
  graze_tree *tree = gz_body_tree(body);
  return gz_tree_is_built(tree) ? GRAZE_OK : GZ_PUSH(&candidates->unbuilt.keys, (uintptr_t)tree);
}

/// A pair that is not remembered came from the grid. For one that is, reading the grid's boxes
/// again would cost more than the test that they rarely save.
static bool may_meet(const gz_body *a, const gz_body *b) {
  return a->flags & b->flags & (a == b ? GZ_SELF_COLLISION : GZ_ALIVE);
}

/// Whether the rest shapes' own boxes settle that there is nothing to find. For a remembered pair
/// they seldom would, and one that lingers needs a closer look anyway.
static bool are_plainly_apart(const gz_candidate *candidate) {
  const gz_body *a = candidate->a, *b = candidate->b;
  return !candidate->pair && !((a->flags | b->flags) & GZ_DEFORMS) &&
         gz_boxes_stay_apart(a, b, candidate->rule.clearance);
}

/// For neighbours that have changed, and that no rule ignores.
static graze_status plan_test(gz_candidate_list *candidates, graze_world_stats *stats,
                              gz_candidate *candidate) {
  const gz_body *a = candidate->a, *b = candidate->b;
  GZ_TRY(queue_tree(candidates, stats, a));
  GZ_TRY(queue_tree(candidates, stats, b));
  stats->pairs_tested++;
  stats->pairs_swept += (a->flags | b->flags) & GZ_SWEPT && a != b;
  candidate->kind = are_plainly_apart(candidate) ? GZ_SEPARATED : GZ_TO_TEST;
  return GRAZE_OK;
}

/// Whether nothing but one carrier has moved them, so that they keep their answer.
static bool ride_together(const gz_body *a, const gz_body *b) {
  return a->flags & b->flags & GZ_CARRIED && !((a->flags | b->flags) & GZ_EDITED) &&
         !(a->flags & b->flags & GZ_MOVING) && a->frame->carrier == b->frame->carrier;
}

static gz_pair_rule zone_rule(const gz_body *a, const gz_body *b, const gz_step *step) {
  const gz_body *zone = a->record->zone ? a : b, *other = zone == a ? b : a;
  bool watches = !other->record->zone && !step->contacts_only &&
                 gz_selector_has(zone->record->zone->watch, other);
  return (gz_pair_rule){.ignored = !watches, .zone = watches};
}

/// Adds a candidate, unless nothing can be new about the pair and it was not in contact.
static graze_status consider(gz_candidate_list *candidates, graze_world *world, const gz_step *step,
                             gz_body *a, gz_body *b) {
  gz_pair *pair =
      a->flags & b->flags & GZ_PAIRED ? gz_pairs_find(&world->pairs, gz_key_of_bodies(a, b)) : NULL;
  bool outdated = gz_has_changed(&world->bodies, a) || gz_has_changed(&world->bodies, b) ||
                  (pair && pair->state.contact && step->detail != world->def.detail);
  // What a caller can see of a pair has world points, which must be found again.
  if (outdated && ride_together(a, b) &&
      !(pair && (pair->state.contact || pair->state.breached.count))) {
    return GRAZE_OK;
  }
  bool may_rest = step->swept && world->rules.all.count > 0; // which spares a look at the pair
  if (may_rest && pair && gz_rests(&pair->state.memory.ahead, &world->bodies, a, b, step)) {
    return GRAZE_OK;
  }
  bool neighbours = outdated && may_meet(a, b);
  if (!neighbours && !(pair && (outdated || pair->state.contact))) {
    return GRAZE_OK;
  }
  gz_candidate *candidate = &candidates->all.items[candidates->all.count];
  *candidate = (gz_candidate){a, b, pair, .kind = outdated ? GZ_SEPARATED : GZ_UNCHANGED};
  if (world->zones.count > 0 && (a->record->zone || b->record->zone)) {
    candidate->rule = zone_rule(a, b, step);
  } else if (world->rules.all.count > 0) {
    candidate->rule = gz_pair_rule_during(&world->rules, a, b, (double)(step->index - step->swept),
                                          (double)step->index);
    candidate->rule.ignored &= !candidate->rule.changes;
  }
  world->stats.grid_pairs += neighbours && a != b;
  GZ_TRY(neighbours && !candidate->rule.ignored ? plan_test(candidates, &world->stats, candidate)
                                                : GRAZE_OK);
  candidates->all.count += candidate->kind == GZ_TO_TEST || pair;
  return GRAZE_OK;
}

static void fetch_placement(const gz_body *body) {
  if (body->flags & (GZ_CARRIED | GZ_HAS_PARENT)) {
    gz_fetch_frame(body, GZ_PLACEMENT);
  }
}

/// Each fetch needs what the one before brought: a rank's slot, its body, and the body's pair.
static void fetch_ahead(const graze_world *world, const uint64_t *keys) {
  const gz_bodies *bodies = &world->bodies;
  uint64_t far = keys[2 * GZ_FETCH_AHEAD], near = keys[GZ_FETCH_AHEAD];
  __builtin_prefetch(&bodies->ranks.items[(uint32_t)keys[3 * GZ_FETCH_AHEAD]]);
  gz_fetch(gz_body_of_rank(bodies, far >> 32), sizeof(gz_body));
  gz_fetch(gz_body_of_rank(bodies, (uint32_t)far), sizeof(gz_body));
  const gz_body *a = gz_body_of_rank(bodies, near >> 32),
                *b = gz_body_of_rank(bodies, (uint32_t)near);
  fetch_placement(a);
  fetch_placement(b);
  if (a->flags & b->flags & GZ_PAIRED) {
    gz_pairs_fetch(&world->pairs, gz_key_of_bodies(a, b));
  }
}

static bool has_clearance(const gz_candidate *candidate) {
  return candidate->kind == GZ_TO_TEST && candidate->rule.clearance > 0;
}

static graze_status give_nearnesses(gz_candidate_list *candidates, const gz_history *history) {
  size_t count = 0;
  for (size_t i = 0; i < candidates->all.count; i++) {
    count += has_clearance(&candidates->all.items[i]);
  }
  GZ_TRY(GZ_RESERVE(&candidates->nearnesses, count));
  gz_candidate *each = candidates->all.items;
  for (size_t given = 0; given < count; each++) {
    if (has_clearance(each)) {
      const graze_approach *best = gz_find_closest(history, gz_key_of_bodies(each->a, each->b));
      each->result.nearness = &candidates->nearnesses.items[given++];
      each->result.nearness->record = best ? best->distance : INFINITY;
    }
  }
  return GRAZE_OK;
}

graze_status gz_list_candidates(gz_candidate_list *candidates, graze_world *world,
                                const gz_step *step) {
  candidates->all.count = candidates->unbuilt.keys.count = 0;
  GZ_TRY(complete_keys(&candidates->keys, world, step));
  const uint64_t *keys = candidates->keys.keys.items;
  size_t count = candidates->keys.keys.count;
  GZ_TRY(GZ_RESERVE(&candidates->all, count));
  for (size_t i = 0; i < count; i++) {
    if (i + 3 * GZ_FETCH_AHEAD < count) {
      fetch_ahead(world, &keys[i]);
    }
    GZ_TRY(consider(candidates, world, step, gz_body_of_rank(&world->bodies, keys[i] >> 32),
                    gz_body_of_rank(&world->bodies, (uint32_t)keys[i])));
  }
  return world->rules.has_clearances && !step->contacts_only
             ? give_nearnesses(candidates, &world->history)
             : GRAZE_OK;
}

static graze_tree *tree_of_key(uint64_t key) {
  graze_tree *tree;
  uintptr_t address = (uintptr_t)key;
  memcpy((void *)&tree, &address, sizeof address);
  return tree;
}

static graze_status build_tree(void *keys, size_t index, int worker) {
  (void)worker;
  return gz_tree_ensure_built(tree_of_key(((const uint64_t *)keys)[index]));
}

graze_status gz_build_trees(gz_candidate_list *candidates, int threads) {
  gz_item_pairs *unbuilt = &candidates->unbuilt;
  GZ_TRY(gz_item_pairs_sort(unbuilt));
  enum {
    LEAST_SHARED = 1000 ///< triangles: fewer are built sooner than a thread is started
  };
  size_t triangles = 0;
  for (size_t i = 0; i < unbuilt->keys.count; i++) {
    triangles += tree_of_key(unbuilt->keys.items[i])->mesh->triangle_count;
  }
  return gz_parallel_for(triangles < LEAST_SHARED ? 1 : threads, unbuilt->keys.count, build_tree,
                         unbuilt->keys.items);
}
