// Naming bodies: by id, name, glob or tag, or by a body that carries them.
#include "base/text.h"
#include "mesh/hash.h"
#include "world/world.h"

static const char UNDER[] = "under:";

const char *gz_carrier_pattern(const char *pattern) {
  return pattern && strncmp(pattern, UNDER, strlen(UNDER)) == 0 ? pattern + strlen(UNDER) : NULL;
}

static bool pattern_matches(const char *pattern, const gz_body_record *record) {
  if (pattern[0] != '#') {
    return gz_glob_matches(pattern, record->name);
  }
  for (size_t i = 0; i < record->tags.count; i++) {
    if (strcmp(record->tags.items[i], pattern + 1) == 0) {
      return true;
    }
  }
  return false;
}

bool gz_term_matches(const graze_world *world, const char *pattern, graze_body_id body,
                     const gz_body_record *record) {
  const char *carrier = gz_carrier_pattern(pattern);
  if (!carrier) {
    return pattern ? pattern_matches(pattern, record) : body.generation == record->id.generation;
  }
  while (!pattern_matches(carrier, record)) {
    if (record->frame->parent == GZ_NO_SLOT) {
      return false;
    }
    record = gz_body_at(&world->bodies, record->frame->parent)->record;
  }
  return true;
}

void gz_note_match(gz_selector *selector, gz_term *term, const gz_body *body) {
  selector->matched_mesh |= body->shape || body->record->zone;
  term->witness = body->shape || !term->witness.generation ? body->record->id : term->witness;
}

static graze_status add_found(const graze_world *world, const gz_body *top, bool with_carried,
                              gz_item_pairs *ranks) {
  for (const gz_body *each = top; each;) {
    GZ_TRY(GZ_PUSH(&ranks->keys, each->rank));
    each = with_carried ? gz_next_below(&world->bodies, top, each, false) : NULL;
  }
  return GRAZE_OK;
}

/// For a tag or a glob. What a body carries is added with the highest body that matches.
static graze_status find_by_key(graze_world *world, const char *pattern, bool with_carried,
                                gz_item_pairs *ranks) {
  gz_body_keys *keys = &world->rules.body_keys;
  gz_term_key key = gz_key_of_term(pattern, (graze_body_id){0});
  GZ_TRY(gz_enter_bodies(keys, &world->bodies, key.form));
  for (const gz_multimap_entry *entry = NULL;
       (entry = gz_multimap_next(&keys->bodies, key.hash, entry));) {
    graze_body_id id = {(uint32_t)(entry->value >> 32), (uint32_t)entry->value};
    if (!graze_body_exists(world, id)) {
      keys->wasted++;
      continue;
    }
    const gz_body *body = gz_body_at(&world->bodies, id.index);
    const gz_body_record *record = body->record;
    bool comes_with_parent =
        with_carried && record->frame->parent != GZ_NO_SLOT &&
        pattern_matches(pattern, gz_body_at(&world->bodies, record->frame->parent)->record);
    if (pattern_matches(pattern, record) && !comes_with_parent) {
      GZ_TRY(add_found(world, body, with_carried, ranks));
    }
  }
  return GRAZE_OK;
}

graze_status gz_find_term(graze_world *world, const graze_term *term, gz_item_pairs *ranks) {
  const char *carrier = gz_carrier_pattern(term->pattern);
  const char *pattern = carrier ? carrier : term->pattern;
  if (pattern && (pattern[0] == '#' || strchr(pattern, '*'))) {
    return find_by_key(world, pattern, carrier != NULL, ranks);
  }
  graze_body_id id = pattern ? graze_world_find(world, pattern) : term->body;
  if (pattern && !id.generation) {
    return GRAZE_OK;
  }
  gz_body *body;
  GZ_TRY(gz_find_body(world, id, &body));
  return add_found(world, body, carrier != NULL, ranks);
}

static gz_body *found_body(const graze_world *world, const gz_item_pairs *ranks, size_t index) {
  return gz_body_of_rank(&world->bodies, ranks->keys.items[index]);
}

static graze_status matches_nothing(const char *pattern) {
  return graze_fail(GRAZE_ERROR_ARGUMENT, "selector '%s' has matched no body", pattern);
}

/// Lists the ranks of the bodies that match now, ascending. With no terms, that is all of them.
static graze_status find_terms(graze_world *world, const graze_term *terms, size_t count,
                               gz_item_pairs *ranks) {
  for (size_t rank = 0; count == 0 && rank < world->bodies.ranks.count; rank++) {
    GZ_TRY(gz_living_at_rank(&world->bodies, rank) ? GZ_PUSH(&ranks->keys, rank) : GRAZE_OK);
  }
  for (size_t i = 0; i < count; i++) {
    size_t before = ranks->keys.count;
    GZ_TRY(gz_find_term(world, &terms[i], ranks));
    if (ranks->keys.count == before) {
      return matches_nothing(terms[i].pattern);
    }
  }
  return gz_item_pairs_sort(ranks);
}

graze_status graze_world_bodies(graze_world *world, const graze_term *terms, size_t term_count,
                                const graze_body_id **bodies, size_t *count) {
  gz_item_pairs ranks = {0};
  graze_status status = find_terms(world, terms, term_count, &ranks);
  if (status == GRAZE_OK) {
    status = GZ_RESERVE(&world->found_bodies, ranks.keys.count);
  }
  if (status == GRAZE_OK) {
    for (size_t i = 0; i < ranks.keys.count; i++) {
      world->found_bodies.items[i] = gz_id_of(&world->bodies, found_body(world, &ranks, i));
    }
    *bodies = world->found_bodies.items;
    *count = ranks.keys.count;
  }
  gz_item_pairs_free(&ranks);
  return status;
}

/// Copies the terms into one block, with their text after them.
static gz_term *copy_terms(const graze_term *terms, size_t count) {
  size_t size = count * sizeof(gz_term);
  for (size_t i = 0; i < count; i++) {
    size += terms[i].pattern ? strlen(terms[i].pattern) + 1 : 0;
  }
  gz_term *copy = gz_alloc(size, 1);
  if (!copy) {
    return NULL;
  }
  char *text = (char *)(copy + count);
  for (size_t i = 0; i < count; i++) {
    copy[i] = (gz_term){.body = terms[i].body};
    if (terms[i].pattern) {
      copy[i].pattern = text;
      text = stpcpy(text, terms[i].pattern) + 1;
    }
  }
  return copy;
}

/// Does all that can fail in making a selector, and lists the ranks of its bodies.
static graze_status draft_selector(graze_world *world, const graze_term *terms, gz_selector *made,
                                   gz_item_pairs *ranks) {
  gz_rules *rules = &world->rules;
  for (size_t i = 0; i < made->term_count; i++) {
    size_t first = ranks->keys.count;
    GZ_TRY(gz_find_term(world, &terms[i], ranks));
    for (size_t found = first; found < ranks->keys.count; found++) {
      gz_body *body = found_body(world, ranks, found);
      GZ_TRY(GZ_RESERVE(&body->record->selectors, body->record->selectors.count + 1));
      gz_note_match(made, &made->terms[i], body);
    }
    made->carries |= gz_carrier_pattern(terms[i].pattern) != NULL;
  }
  GZ_TRY(GZ_RESERVE(&rules->selectors, rules->selectors.count + 1));
  GZ_TRY(gz_multimap_reserve(&rules->same_terms, 1));
  GZ_TRY(gz_multimap_reserve(&rules->terms, made->term_count));
  return gz_item_pairs_sort(ranks);
}

static graze_selector admit_selector(graze_world *world, gz_selector made,
                                     const gz_item_pairs *ranks) {
  gz_rules *rules = &world->rules;
  graze_selector id = (graze_selector)rules->selectors.count++;
  for (size_t i = 0; i < ranks->keys.count; i++) {
    gz_body *body = found_body(world, ranks, i);
    gz_selector_list *own = &body->record->selectors;
    own->items[own->count++] = id;
    body->flags |= GZ_SELECTED;
  }
  for (size_t i = 0; i < made.term_count; i++) {
    const char *carrier = gz_carrier_pattern(made.terms[i].pattern);
    gz_term_key key = gz_key_of_term(carrier ? carrier : made.terms[i].pattern, made.terms[i].body);
    gz_multimap_add(&rules->terms, key.hash, (uint64_t)id << 32 | i);
    rules->key_forms |= UINT64_C(1) << key.form;
  }
  made.matches = ranks->keys.count;
  rules->carrying_selectors += made.carries;
  rules->selectors.items[id] = made;
  return id;
}

static uint64_t hash_of_terms(const graze_term *terms, size_t count) {
  uint64_t hash = 0;
  for (size_t i = 0; i < count; i++) {
    const char *pattern = terms[i].pattern;
    hash = gz_hash_word(hash, pattern ? gz_hash_bytes(pattern, strlen(pattern))
                                      : terms[i].body.generation);
  }
  return hash;
}

/// Whether a selector has these terms, and all that it has matched so far is borne out now, so that
/// graze_selector_check would say the same of a new one.
static bool can_stand_in(const graze_world *world, const gz_selector *old, const graze_term *terms,
                         size_t count) {
  bool same = old->term_count == count, has_mesh = false;
  for (size_t i = 0; same && i < count; i++) {
    const gz_term *own = &old->terms[i];
    const char *pattern = terms[i].pattern;
    same = pattern && own->pattern ? strcmp(pattern, own->pattern) == 0
                                   : !pattern && !own->pattern &&
                                         memcmp(&own->body, &terms[i].body, sizeof own->body) == 0;
    if (same && own->witness.generation) {
      const gz_body *body = gz_body_or_removed(&world->bodies, own->witness);
      same = body && body->flags & GZ_ALIVE &&
             gz_term_matches(world, pattern, own->body, body->record);
      has_mesh |= same && body->shape;
    }
  }
  return same && has_mesh == old->matched_mesh;
}

// A floor that a thousand rules name is in one selector, and not in a thousand.
graze_status graze_world_select(graze_world *world, const graze_term *terms, size_t count,
                                graze_selector *selector) {
  gz_rules *rules = &world->rules;
  GZ_TRY(gz_check_idle(world));
  if (count == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a selector must not be an empty list");
  }
  uint64_t hash = hash_of_terms(terms, count);
  const gz_multimap_entry *same = gz_multimap_next(&rules->same_terms, hash, NULL);
  if (same && can_stand_in(world, &rules->selectors.items[same->value], terms, count)) {
    *selector = (graze_selector)same->value;
    return GRAZE_OK;
  }
  gz_item_pairs ranks = {0};
  gz_selector made = {.terms = copy_terms(terms, count), .term_count = count};
  graze_status status =
      made.terms ? draft_selector(world, terms, &made, &ranks) : gz_out_of_memory();
  if (status == GRAZE_OK) {
    *selector = admit_selector(world, made, &ranks);
    gz_multimap_add(&rules->same_terms, hash, *selector);
  } else {
    gz_free(made.terms);
  }
  gz_item_pairs_free(&ranks);
  return status;
}

const graze_selector *graze_body_selectors(const graze_world *world, graze_body_id body,
                                           size_t *count) {
  const gz_body *found = gz_body_or_removed(&world->bodies, body);
  *count = found ? found->record->selectors.count : 0;
  return found ? found->record->selectors.items : NULL;
}

bool graze_selector_matches(const graze_world *world, graze_selector selector, graze_body_id body) {
  const gz_body *found = gz_body_or_removed(&world->bodies, body);
  return found && gz_selector_has(selector, found);
}

graze_match graze_event_match(const graze_world *world, const graze_event *event, graze_selector a,
                              graze_selector b) {
  if (graze_selector_matches(world, a, event->a) && graze_selector_matches(world, b, event->b)) {
    return GRAZE_MATCH_IN_ORDER;
  }
  if (graze_selector_matches(world, a, event->b) && graze_selector_matches(world, b, event->a)) {
    return GRAZE_MATCH_REVERSED;
  }
  return GRAZE_MATCH_NONE;
}

graze_status graze_selector_check(const graze_world *world, graze_selector selector) {
  GZ_TRY(gz_check_selector(&world->rules, selector));
  const gz_selector *found = &world->rules.selectors.items[selector];
  for (size_t i = 0; i < found->term_count; i++) {
    if (!found->terms[i].witness.generation) {
      return matches_nothing(found->terms[i].pattern);
    }
  }
  if (found->term_count > 0 && !found->matched_mesh) {
    const gz_term *term = found->terms;
    const char *name = term->pattern ? term->pattern : graze_body_name(world, term->body);
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "selector '%s' has matched only bare frames, which have no mesh to meet",
                      name ? name : "a removed body");
  }
  return GRAZE_OK;
}

void gz_rules_free(gz_rules *rules) {
  for (size_t i = 0; i < rules->all.count; i++) {
    gz_free_globs(&rules->all.items[i]);
  }
  for (size_t i = 0; i < rules->selectors.count; i++) {
    gz_free(rules->selectors.items[i].terms);
    gz_free(rules->selectors.items[i].rules.items);
  }
  gz_free(rules->selectors.items);
  gz_free(rules->all.items);
  gz_free(rules->changed.items);
  gz_multimap_free(&rules->by_selectors);
  gz_multimap_free(&rules->by_edges);
  gz_multimap_free(&rules->same_terms);
  gz_multimap_free(&rules->terms);
  gz_multimap_free(&rules->body_keys.bodies);
}
