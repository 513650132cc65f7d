// Allowing the contacts that there are now.
#include "contact/region_sweep.h"
#include "query/depth/depth.h"
#include "query/intervals/within.h"
#include "query/touch.h"
#include "world/regions.h"
#include "world/step/stepper.h"

/// Depths are found to this share, and a pair must not be reported for standing as it does.
static const double DEPTH_ACCURACY = 1e-3;

static graze_status list_regions(graze_world *world, const gz_body *const bodies[2],
                                 const gz_swept_pair *pair, graze_present_rule rule) {
  GZ_TRY(gz_ensure_regions(bodies[0]));
  GZ_TRY(gz_ensure_regions(bodies[1]));
  gz_ruled_pair ruled = {
      &world->rules, {bodies[0], bodies[1]}, (double)gz_present_step(world), GZ_NOT_ALLOWED};
  gz_region_query query;
  GZ_TRY(gz_query_regions(&ruled, pair, &query));
  gz_region_sample sample = {.fraction = 1};
  gz_region_overlap_list *near = &query.memory->touches;
  GZ_TRY(gz_sample_regions(&query, GZ_TRUE_DEPTHS, &sample));
  // Flush faces that rounding keeps apart now will touch once they have moved together.
  GZ_TRY(gz_find_near_regions(&query, (gz_region_filter){0}, 1, near));
  GZ_TRY(gz_add_region_overlaps(&query, &sample, near->items, near->count));
  rule.of_regions = true;
  for (size_t i = sample.first; i < sample.end; i++) {
    const gz_region_overlap *overlap = &query.memory->overlaps.items[i];
    rule.region_a = (uint32_t)(overlap->key >> 32);
    rule.region_b = (uint32_t)overlap->key;
    rule.depth = overlap->depth;
    GZ_TRY(GZ_PUSH(&world->present_rules, rule));
  }
  return GRAZE_OK;
}

static graze_status list_rules(graze_world *world, graze_body_id a, graze_body_id b) {
  graze_present_rule rule = {.a = a, .b = b};
  const gz_body *bodies[2] = {gz_body_or_removed(&world->bodies, rule.a),
                              gz_body_or_removed(&world->bodies, rule.b)};
  gz_instance both[2] = {gz_body_instance(bodies[0]), gz_body_instance(bodies[1])};
  gz_swept_pair pair = gz_swept_pair_of(world->contexts, both, &both[bodies[0] != bodies[1]], 0);
  bool by_regions =
      bodies[0] == bodies[1] || gz_has_named_regions(bodies[0]) || gz_has_named_regions(bodies[1]);
  if (!by_regions) {
    GZ_TRY(gz_true_depth(world->contexts, pair.a, pair.b, &rule.depth));
    GZ_TRY(GZ_PUSH(&world->present_rules, rule));
    // No rule between bodies allows them to pass through each other.
    GZ_TRY(gz_deeper_than(world->contexts, pair.a, pair.b, rule.depth * (1 + DEPTH_ACCURACY),
                          &by_regions));
  }
  return by_regions ? list_regions(world, bodies, &pair, rule) : GRAZE_OK;
}

/// Flush faces that only rounding keeps apart make no contact now, but will once they move.
static graze_status list_flush_rules(graze_world *world, const gz_body *a, const gz_body *b) {
  if (a == b || !(a->flags & b->flags & GZ_ALIVE) || !a->shape || !b->shape || a->record->zone ||
      b->record->zone) {
    return GRAZE_OK;
  }
  double now = (double)gz_present_step(world);
  gz_pair_rule rule = gz_pair_rule_during(&world->rules, a, b, now, now);
  if (rule.ignored || rule.allows) {
    return GRAZE_OK;
  }
  gz_instance both[2] = {gz_body_instance(a), gz_body_instance(b)};
  gz_swept_pair pair = gz_swept_pair_of(world->contexts, &both[0], &both[1], 0);
  gz_touch touch;
  gz_impact near = {0};
  GZ_TRY(gz_find_touch(pair.context, 1, pair.a, pair.b, GRAZE_DETAIL_ANY, &(gz_warm_start){0},
                       &touch));
  GZ_TRY(gz_touches(&touch) ? GRAZE_OK : gz_find_lingering(&pair, 1, &near));
  return near.found ? list_rules(world, gz_id_of(&world->bodies, a), gz_id_of(&world->bodies, b))
                    : GRAZE_OK;
}

static graze_status list_all_rules(graze_world *world) {
  // A pair that is apart is a candidate only if it has changed.
  gz_bodies *bodies = &world->bodies;
  for (size_t rank = 0; rank < bodies->ranks.count; rank++) {
    gz_body *body = gz_living_at_rank(bodies, rank);
    if (body) {
      gz_mark_changed(bodies, body);
    }
  }
  graze_contact *const *contacts;
  size_t count;
  GZ_TRY(graze_world_contacts(world, GRAZE_DETAIL_ANY, &contacts, &count));
  world->present_rules.count = 0;
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(list_rules(world, contacts[i]->sides[0].id, contacts[i]->sides[1].id));
  }
  const gz_item_pairs *neighbours = &world->stepper->candidates.keys;
  for (size_t i = 0; i < neighbours->keys.count; i++) {
    uint64_t key = neighbours->keys.items[i];
    GZ_TRY(list_flush_rules(world, gz_body_of_rank(bodies, key >> 32),
                            gz_body_of_rank(bodies, (uint32_t)key)));
  }
  return GRAZE_OK;
}

static graze_status add_rule(graze_world *world, const graze_present_rule *present) {
  gz_rule rule = {present->of_regions ? GZ_RULE_ALLOW_PRESENT : GZ_RULE_ALLOW,
                  .length = present->depth, .from = -INFINITY, .to = INFINITY};
  if (present->of_regions) {
    rule.regions[0] = present->region_a;
    rule.regions[1] = present->region_b;
  }
  GZ_TRY(graze_world_select(world, &(graze_term){.body = present->a}, 1, &rule.a));
  GZ_TRY(graze_world_select(world, &(graze_term){.body = present->b}, 1, &rule.b));
  return gz_add_timed_rule(world, rule);
}

graze_status graze_world_allow_present(graze_world *world, double margin,
                                       const graze_present_rule **rules, size_t *count) {
  if (!(margin >= 0 && margin <= GRAZE_MAX_COORDINATE)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "the margin must be from 0 to %g, not %g",
                      GRAZE_MAX_COORDINATE, margin);
  }
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(list_all_rules(world));
  for (size_t i = 0; i < world->present_rules.count; i++) {
    graze_present_rule *rule = &world->present_rules.items[i];
    rule->depth = rule->depth * (1 + DEPTH_ACCURACY) + margin;
    GZ_TRY(add_rule(world, rule));
  }
  *rules = world->present_rules.items;
  *count = world->present_rules.count;
  return GRAZE_OK;
}
