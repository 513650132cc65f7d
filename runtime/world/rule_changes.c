// Which bodies must be tested again when a rule is added, or its window opens or closes. Each of a
// rule's pairs has a body of either selector, so those of the smaller are enough.
#include "mesh/hash.h"
#include "world/world.h"

graze_status gz_reserve_rule_changes(gz_rules *rules) {
  GZ_TRY(GZ_RESERVE(&rules->changed, rules->selectors.count));
  return gz_multimap_reserve(&rules->by_edges, 2);
}

void gz_note_selector(gz_rules *rules, graze_selector selector) {
  if (!rules->selectors.items[selector].changed) {
    assert(rules->changed.count < rules->changed.capacity);
    rules->selectors.items[selector].changed = true;
    rules->changed.items[rules->changed.count++] = selector;
  }
}

static size_t size_of(const gz_rules *rules, graze_selector selector) {
  return selector == GRAZE_EVERY_BODY ? SIZE_MAX : rules->selectors.items[selector].matches;
}

static void note_pairs(gz_rules *rules, const gz_rule *rule) {
  gz_note_selector(rules, size_of(rules, rule->a) <= size_of(rules, rule->b) ? rule->a : rule->b);
}

void gz_note_rule(gz_rules *rules) {
  const gz_rule *rule = &rules->all.items[rules->all.count - 1];
  note_pairs(rules, rule);
  const double edges[] = {rule->from, rule->to};
  for (int i = 0; i < 2; i++) {
    if (rule->kind < GZ_RULE_STAYS && isfinite(edges[i])) {
      gz_multimap_add(&rules->by_edges, gz_hash_number(0, floor(edges[i])), rules->all.count - 1);
    }
  }
}

void gz_note_windows(gz_rules *rules, int64_t step) {
  for (int64_t before = step - 1; rules->has_windows && before <= step; before++) {
    uint64_t hash = gz_hash_number(0, (double)before);
    for (const gz_multimap_entry *entry = NULL;
         (entry = gz_multimap_next(&rules->by_edges, hash, entry));) {
      const gz_rule *rule = &rules->all.items[entry->value];
      if (before < step || rule->from == (double)step || rule->to == (double)step) {
        note_pairs(rules, rule);
      }
    }
  }
}

static bool is_gone(const gz_bodies *bodies, const gz_term *term) {
  const gz_body *body = gz_body_or_removed(bodies, term->body);
  return !term->pattern && !(body && body->flags & GZ_ALIVE);
}

/// Lists the ranks of the noted selectors' bodies. It gives up once it has as many as the world,
/// which selectors that overlap could otherwise exceed many times.
static graze_status find_changed(graze_world *world, gz_item_pairs *ranks, bool *all) {
  const gz_rules *rules = &world->rules;
  *all = rules->selectors.items[GRAZE_EVERY_BODY].changed;
  for (size_t i = 0; i < rules->changed.count; i++) {
    const gz_selector *selector = &rules->selectors.items[rules->changed.items[i]];
    for (size_t k = 0; k < selector->term_count && !*all; k++) {
      const gz_term *term = &selector->terms[k];
      GZ_TRY(is_gone(&world->bodies, term)
                 ? GRAZE_OK
                 : gz_find_term(world, &(graze_term){term->pattern, term->body}, ranks));
      *all = ranks->keys.count >= world->bodies.ranks.count;
    }
  }
  return GRAZE_OK;
}

graze_status gz_mark_rule_changes(graze_world *world) {
  gz_rules *rules = &world->rules;
  gz_bodies *bodies = &world->bodies;
  if (rules->changed.count == 0) {
    return GRAZE_OK;
  }
  gz_item_pairs ranks = {0};
  bool all;
  graze_status status = find_changed(world, &ranks, &all);
  for (size_t i = 0; i < (all ? bodies->ranks.count : ranks.keys.count); i++) {
    gz_body *body = gz_living_at_rank(bodies, all ? i : ranks.keys.items[i]);
    if (body) {
      gz_mark_changed(bodies, body);
    }
  }
  gz_item_pairs_free(&ranks);
  while (status == GRAZE_OK && rules->changed.count > 0) {
    rules->selectors.items[rules->changed.items[--rules->changed.count]].changed = false;
  }
  return status;
}
