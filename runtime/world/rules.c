// Adding rules, and finding those of a pair.
#include "mesh/hash.h"
#include "world/world.h"

graze_status gz_check_selector(const gz_rules *rules, graze_selector selector) {
  if (selector >= rules->selectors.count) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "selector %u is not one of this world's", selector);
  }
  return GRAZE_OK;
}

/// No two pairs of selectors have the same.
static uint64_t hash_selectors(graze_selector a, graze_selector b) {
  return gz_hash_word(0, a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a);
}

static graze_status add_rule(graze_world *world, gz_rule rule) {
  gz_rules *rules = &world->rules;
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_check_selector(rules, rule.a));
  GZ_TRY(gz_check_selector(rules, rule.b));
  gz_selector *a = &rules->selectors.items[rule.a], *b = &rules->selectors.items[rule.b];
  GZ_TRY(GZ_RESERVE(&a->rules, a->rules.count + 1));
  GZ_TRY(GZ_RESERVE(&b->rules, b->rules.count + 1));
  GZ_TRY(gz_multimap_reserve(&rules->by_selectors, 1));
  GZ_TRY(gz_reserve_rule_changes(rules));
  uint32_t index = (uint32_t)rules->all.count;
  GZ_TRY(GZ_PUSH(&rules->all, rule));
  a->rules.items[a->rules.count++] = index;
  if (b != a) {
    b->rules.items[b->rules.count++] = index;
  }
  gz_multimap_add(&rules->by_selectors, hash_selectors(rule.a, rule.b), index);
  gz_note_rule(rules);
  world->bodies.revision++;
  return GRAZE_OK;
}

static double to_steps(double time, double rate) {
  double steps = time * rate;
  return fabs(steps - round(steps)) <= GZ_STEP_TOLERANCE ? round(steps) : steps;
}

graze_status gz_add_timed_rule(graze_world *world, gz_rule rule) {
  if (!(rule.from <= rule.to)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "from (%g) must not be after to (%g)", rule.from,
                      rule.to);
  }
  // Nothing comes before step 0, so a window that opens by then has no edge there.
  rule.from = rule.from > 0 ? to_steps(rule.from, world->def.rate) : -INFINITY;
  rule.to = to_steps(rule.to, world->def.rate);
  GZ_TRY(add_rule(world, rule));
  world->rules.has_windows |= rule.from > -INFINITY || rule.to < INFINITY;
  world->rules.has_region_rules |=
      rule.kind == GZ_RULE_ALLOW_REGIONS || rule.kind == GZ_RULE_ALLOW_PRESENT;
  return GRAZE_OK;
}

graze_status graze_world_ignore_during(graze_world *world, graze_selector a, graze_selector b,
                                       double from, double to) {
  return gz_add_timed_rule(world, (gz_rule){GZ_RULE_IGNORE, a, b, .from = from, .to = to});
}

graze_status graze_world_ignore(graze_world *world, graze_selector a, graze_selector b) {
  return graze_world_ignore_during(world, a, b, -INFINITY, INFINITY);
}

graze_status graze_world_block(graze_world *world, graze_selector movers,
                               graze_selector obstacles) {
  GZ_TRY(add_rule(world, (gz_rule){.kind = GZ_RULE_BLOCK, .a = movers, .b = obstacles}));
  world->rules.has_blocks = world->rules.selectors.items[obstacles].blocks = true;
  world->rules.selectors.items[movers].matched_mesh = true; // a bare frame may carry the meshes
  gz_note_selector(&world->rules, obstacles);
  return GRAZE_OK;
}

graze_status graze_world_report_stays(graze_world *world, graze_selector a, graze_selector b) {
  GZ_TRY(add_rule(world, (gz_rule){.kind = GZ_RULE_STAYS, .a = a, .b = b}));
  world->rules.has_stays = true;
  return GRAZE_OK;
}

graze_allow_def graze_allow_def_default(void) {
  return (graze_allow_def){.from = -INFINITY, .to = INFINITY};
}

graze_status graze_world_allow(graze_world *world, graze_selector a, graze_selector b,
                               const graze_allow_def *def) {
  if (!(def->depth >= 0)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "depth must be at least 0, not %g", def->depth);
  }
  return gz_add_timed_rule(
      world, (gz_rule){GZ_RULE_ALLOW, a, b, def->depth, .from = def->from, .to = def->to});
}

graze_status graze_world_clearance(graze_world *world, graze_selector a, graze_selector b,
                                   double distance) {
  return graze_world_clearance_during(world, a, b, distance, -INFINITY, INFINITY);
}

static void widen_margin(gz_rules *rules, graze_selector selector, double margin) {
  if (margin > rules->selectors.items[selector].margin) {
    rules->selectors.items[selector].margin = margin;
    gz_note_selector(rules, selector);
  }
}

graze_status graze_world_clearance_during(graze_world *world, graze_selector a, graze_selector b,
                                          double distance, double from, double to) {
  if (!(distance > 0 && distance <= GRAZE_MAX_COORDINATE)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a clearance must be positive and at most %g, not %g",
                      GRAZE_MAX_COORDINATE, distance);
  }
  GZ_TRY(gz_add_timed_rule(world,
                           (gz_rule){GZ_RULE_CLEARANCE, a, b, distance, .from = from, .to = to}));
  // Growing only the few bodies of one side keeps the many of the other out of each other's way.
  gz_selector *first = &world->rules.selectors.items[a], *second = &world->rules.selectors.items[b];
  double share = first->matches == second->matches ? 0.5 : first->matches < second->matches ? 1 : 0;
  widen_margin(&world->rules, a, distance * share);
  widen_margin(&world->rules, b, distance * (1 - share));
  world->rules.has_clearances = true;
  return GRAZE_OK;
}

static size_t selector_count(const gz_body *body) {
  return 1 + (body->flags & GZ_SELECTED ? body->record->selectors.count : 0);
}

static graze_selector selector_at(const gz_body *body, size_t index) {
  return index == 0 ? GRAZE_EVERY_BODY : body->record->selectors.items[index - 1];
}

/// Goes through the rules of a pair, some of them twice, by way of the body that has fewer
/// selectors. For each, it tries either all its rules or all the other body's selectors.
typedef struct rule_walk {
  const gz_rules *rules;
  const gz_body *own, *other;
  size_t selector, tried;
  const gz_multimap_entry *entry;
} rule_walk;

static rule_walk walk_rules(const gz_rules *rules, const gz_body *a, const gz_body *b) {
  bool by_a = selector_count(a) <= selector_count(b);
  return (rule_walk){.rules = rules, .own = by_a ? a : b, .other = by_a ? b : a};
}

static const gz_rule *next_by_rules(rule_walk *walk, graze_selector id) {
  const gz_selector *selector = &walk->rules->selectors.items[id];
  while (walk->tried < selector->rules.count) {
    const gz_rule *rule = &walk->rules->all.items[selector->rules.items[walk->tried++]];
    if (gz_selector_has(rule->a == id ? rule->b : rule->a, walk->other)) {
      return rule;
    }
  }
  return NULL;
}

static const gz_rule *next_by_selectors(rule_walk *walk, graze_selector id) {
  for (; walk->tried < selector_count(walk->other); walk->tried++) {
    uint64_t hash = hash_selectors(id, selector_at(walk->other, walk->tried));
    walk->entry = gz_multimap_next(&walk->rules->by_selectors, hash, walk->entry);
    if (walk->entry) {
      return &walk->rules->all.items[walk->entry->value];
    }
  }
  return NULL;
}

static const gz_rule *next_rule(rule_walk *walk) {
  for (; walk->selector < selector_count(walk->own); walk->selector++, walk->tried = 0) {
    graze_selector id = selector_at(walk->own, walk->selector);
    const gz_rule *rule =
        walk->rules->selectors.items[id].rules.count <= selector_count(walk->other)
            ? next_by_rules(walk, id)
            : next_by_selectors(walk, id);
    if (rule) {
      return rule;
    }
  }
  return NULL;
}

static bool holds_during(const gz_rule *rule, double from, double to) {
  return rule->kind < GZ_RULE_STAYS && rule->from <= to && from <= rule->to;
}

static bool has_edge(const gz_rule *rule, double from, double to) {
  return holds_during(rule, from, to) && (rule->from >= from || rule->to <= to);
}

static bool allows(const gz_rule *rule) {
  return rule->kind >= GZ_RULE_ALLOW && rule->kind <= GZ_RULE_ALLOW_PRESENT;
}

gz_pair_rule gz_pair_rule_during(const gz_rules *rules, const gz_body *a, const gz_body *b,
                                 double from, double to) {
  gz_pair_rule result = {0};
  rule_walk walk = walk_rules(rules, a, b);
  for (const gz_rule *rule; (rule = next_rule(&walk));) {
    bool is_allowance = allows(rule);
    result.changes |= from < to && (a != b || is_allowance) && has_edge(rule, from, to);
    if (rule->kind == GZ_RULE_STAYS) {
      result.stays = true;
    } else if ((a == b && !is_allowance) || !holds_during(rule, from, to)) {
      continue;
    } else if (rule->kind == GZ_RULE_IGNORE) {
      result.ignored = true;
    } else if (rule->kind == GZ_RULE_CLEARANCE) {
      result.clearance = gz_max(result.clearance, rule->length);
    } else if (rule->kind == GZ_RULE_ALLOW && (a != b || rule->length == INFINITY)) {
      result.allows = true;
      result.allowed_depth = gz_max(result.allowed_depth, rule->length);
    } else {
      result.by_regions = true; // a body's depth in itself is that of its regions
    }
    result.has_depths |= is_allowance && rule->length < INFINITY;
  }
  result.by_regions &= result.changes || result.allowed_depth < INFINITY;
  return result;
}

/// Whether one of a rule's two sides has a body's region.
static bool has_region(const gz_rule *rule, int side, const gz_body *body, uint32_t region) {
  return gz_selector_has(side ? rule->b : rule->a, body) &&
         (rule->kind == GZ_RULE_ALLOW_PRESENT
              ? rule->regions[side] == region
              : gz_region_matches(body->record->regions, region, rule->globs[side]));
}

gz_region_allowance gz_region_allowance_at(const gz_rules *rules, const gz_body *const bodies[2],
                                           const uint32_t regions[2], double step) {
  gz_region_allowance found = {GZ_NOT_ALLOWED, GZ_NOT_ALLOWED};
  rule_walk walk = walk_rules(rules, bodies[0], bodies[1]);
  for (const gz_rule *rule; (rule = next_rule(&walk));) {
    for (int first = 0; first < 2 && allows(rule) && holds_during(rule, step, step); first++) {
      if (has_region(rule, first, bodies[0], regions[0]) &&
          has_region(rule, !first, bodies[1], regions[1])) {
        bool always = rule->kind == GZ_RULE_ALLOW_PRESENT || rule->length == INFINITY ||
                      bodies[0] == bodies[1];
        found.depth = gz_max(found.depth, rule->length);
        found.through = always ? gz_max(found.through, rule->length) : found.through;
      }
    }
  }
  return found;
}

bool graze_world_ignores(const graze_world *world, graze_body_id a, graze_body_id b) {
  const gz_body *first = gz_body_or_removed(&world->bodies, a),
                *second = gz_body_or_removed(&world->bodies, b);
  return first && second &&
         gz_pair_rule_at(&world->rules, first, second, (double)gz_present_step(world)).ignored;
}

double gz_next_rule_edge(const gz_rules *rules, const gz_body *a, const gz_body *b, double step) {
  double edge = INFINITY;
  rule_walk walk = walk_rules(rules, a, b);
  for (const gz_rule *rule; (rule = next_rule(&walk));) {
    if (holds_during(rule, step, INFINITY)) {
      edge = gz_min(edge, rule->from > step ? rule->from : rule->to > step ? rule->to : INFINITY);
    }
  }
  return edge;
}

bool gz_blocks(const gz_rules *rules, const gz_body *mover, const gz_body *obstacle) {
  rule_walk walk = walk_rules(rules, mover, obstacle);
  for (const gz_rule *rule; (rule = next_rule(&walk));) {
    if (rule->kind == GZ_RULE_BLOCK && gz_selector_has(rule->a, mover) &&
        gz_selector_has(rule->b, obstacle)) {
      return true;
    }
  }
  return false;
}

bool gz_is_obstacle(const gz_rules *rules, const gz_body *body) {
  for (size_t i = 0; i < selector_count(body); i++) {
    if (rules->selectors.items[selector_at(body, i)].blocks) {
      return true;
    }
  }
  return false;
}

graze_status gz_list_clearances(const gz_rules *rules, const gz_body *a, const gz_body *b,
                                double step, gz_distance_list *distances) {
  for (double last = INFINITY;;) {
    double next = 0;
    rule_walk walk = walk_rules(rules, a, b);
    for (const gz_rule *rule; (rule = next_rule(&walk));) {
      if (rule->kind == GZ_RULE_CLEARANCE && rule->length < last &&
          holds_during(rule, step, step)) {
        next = gz_max(next, rule->length);
      }
    }
    if (next == 0) {
      return GRAZE_OK;
    }
    GZ_TRY(GZ_PUSH(distances, next));
    last = next;
  }
}

double gz_margin_of(const gz_rules *rules, const gz_body *body) {
  double margin = 0;
  for (size_t i = 0; i < selector_count(body); i++) {
    margin = gz_max(margin, rules->selectors.items[selector_at(body, i)].margin);
  }
  return margin;
}
