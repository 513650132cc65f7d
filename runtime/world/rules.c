// Adding rules, and finding those of a pair.
#include "world/world.h"

// A time this close to a step's, in steps, means that step.
static const double STEP_TOLERANCE = 1e-6;

graze_status gz_check_selector(const gz_rules *rules, graze_selector selector) {
  if (selector >= rules->selectors.count) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "selector %u is not one of this world's", selector);
  }
  return GRAZE_OK;
}

static graze_status add_rule(graze_world *world, gz_rule rule) {
  gz_rules *rules = &world->rules;
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_check_selector(rules, rule.a));
  GZ_TRY(gz_check_selector(rules, rule.b));
  gz_selector *a = &rules->selectors.items[rule.a], *b = &rules->selectors.items[rule.b];
  GZ_TRY(GZ_RESERVE(&a->rules, a->rules.count + 1));
  GZ_TRY(GZ_RESERVE(&b->rules, b->rules.count + 1));
  uint32_t index = (uint32_t)rules->all.count;
  GZ_TRY(GZ_PUSH(&rules->all, rule));
  a->rules.items[a->rules.count++] = index;
  if (b != a) {
    b->rules.items[b->rules.count++] = index;
  }
  world->rules_changed = true;
  return GRAZE_OK;
}

graze_status graze_world_ignore(graze_world *world, graze_selector a, graze_selector b) {
  return add_rule(world, (gz_rule){.kind = GZ_RULE_IGNORE, .a = a, .b = b});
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
  if (!(def->from <= def->to)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "from (%g) must not be after to (%g)", def->from,
                      def->to);
  }
  double rate = world->def.rate;
  GZ_TRY(
      add_rule(world, (gz_rule){GZ_RULE_ALLOW, a, b, def->depth, def->from * rate - STEP_TOLERANCE,
                                def->to * rate + STEP_TOLERANCE}));
  world->rules.has_windows |= def->from > 0 || def->to < INFINITY;
  return GRAZE_OK;
}

graze_status graze_world_clearance(graze_world *world, graze_selector a, graze_selector b,
                                   double distance) {
  if (!(distance > 0 && distance <= GRAZE_MAX_COORDINATE)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a clearance must be positive and at most %g, not %g",
                      GRAZE_MAX_COORDINATE, distance);
  }
  GZ_TRY(add_rule(world, (gz_rule){.kind = GZ_RULE_CLEARANCE, .a = a, .b = b, .length = distance}));
  // Growing only the few bodies of one side keeps the many of the other out of each other's way.
  gz_selector *first = &world->rules.selectors.items[a], *second = &world->rules.selectors.items[b];
  double share = first->first_matches == second->first_matches  ? 0.5
                 : first->first_matches < second->first_matches ? 1
                                                                : 0;
  first->margin = gz_max(first->margin, distance * share);
  second->margin = gz_max(second->margin, distance * (1 - share));
  world->rules.has_clearances = true;
  return GRAZE_OK;
}

static size_t selector_count(const gz_body *body) {
  return 1 + (body->flags & GZ_SELECTED ? body->record->selectors.count : 0);
}

static graze_selector selector_at(const gz_body *body, size_t index) {
  return index == 0 ? GRAZE_EVERY_BODY : body->record->selectors.items[index - 1];
}

static size_t rules_naming(const gz_rules *rules, const gz_body *body) {
  size_t count = 0;
  for (size_t i = 0; i < selector_count(body); i++) {
    count += rules->selectors.items[selector_at(body, i)].rules.count;
  }
  return count;
}

/// Goes through the rules of a pair, some of them twice, by way of the body that has fewer.
typedef struct rule_walk {
  const gz_rules *rules;
  const gz_body *own, *other;
  size_t selector, rule;
} rule_walk;

static rule_walk walk_rules(const gz_rules *rules, const gz_body *a, const gz_body *b) {
  bool by_a = rules_naming(rules, a) <= rules_naming(rules, b);
  return (rule_walk){.rules = rules, .own = by_a ? a : b, .other = by_a ? b : a};
}

static const gz_rule *next_rule(rule_walk *walk) {
  for (; walk->selector < selector_count(walk->own); walk->selector++, walk->rule = 0) {
    graze_selector id = selector_at(walk->own, walk->selector);
    const gz_selector *selector = &walk->rules->selectors.items[id];
    while (walk->rule < selector->rules.count) {
      const gz_rule *rule = &walk->rules->all.items[selector->rules.items[walk->rule++]];
      if (gz_selector_has(rule->a == id ? rule->b : rule->a, walk->other)) {
        return rule;
      }
    }
  }
  return NULL;
}

static bool holds_at(const gz_rule *rule, double step) {
  return rule->from <= step && step <= rule->to;
}

gz_verdict gz_judge(const gz_rules *rules, const gz_body *a, const gz_body *b, double step) {
  gz_verdict verdict = GZ_NO_VERDICT;
  rule_walk walk = walk_rules(rules, a, b);
  for (const gz_rule *rule; (rule = next_rule(&walk));) {
    if (rule->kind == GZ_RULE_STAYS) {
      verdict.stays = true;
    } else if (a == b) {
      continue;
    } else if (rule->kind == GZ_RULE_IGNORE) {
      verdict.ignored = true;
    } else if (rule->kind == GZ_RULE_CLEARANCE) {
      verdict.clearance = gz_max(verdict.clearance, rule->length);
    } else if (holds_at(rule, step)) {
      verdict.allowed_depth = gz_max(verdict.allowed_depth, rule->length);
    }
  }
  return verdict;
}

bool graze_world_ignores(const graze_world *world, graze_body_id a, graze_body_id b) {
  const gz_body *first = gz_body_or_removed(world, a), *second = gz_body_or_removed(world, b);
  return first && second && gz_judge(&world->rules, first, second, 0).ignored;
}

graze_status gz_list_clearances(const gz_rules *rules, const gz_body *a, const gz_body *b,
                                gz_distance_list *distances) {
  for (double last = INFINITY;;) {
    double next = 0;
    rule_walk walk = walk_rules(rules, a, b);
    for (const gz_rule *rule; (rule = next_rule(&walk));) {
      if (rule->kind == GZ_RULE_CLEARANCE && rule->length < last) {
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

bool gz_window_moves(const gz_rules *rules, int64_t step) {
  for (size_t i = 0; rules->has_windows && i < rules->all.count; i++) {
    const gz_rule *rule = &rules->all.items[i];
    if (rule->kind == GZ_RULE_ALLOW &&
        holds_at(rule, (double)step) != holds_at(rule, (double)(step - 1))) {
      return true;
    }
  }
  return false;
}
