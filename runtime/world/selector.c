// Naming bodies: by id, name, glob or tag.
#include "world/world.h"

// On a mismatch the last `*` takes one more character; when it meets a slash, the last `**` does.
// Earlier stars never need to, so the time is polynomial and there is no recursion.
bool gz_glob_matches(const char *pattern, const char *text) {
  const char *star_pattern = NULL, *star_text = NULL, *any_pattern = NULL, *any_text = NULL;
  while (*pattern || *text) {
    if (*pattern == '*') {
      size_t stars = strspn(pattern, "*");
      pattern += stars;
      star_pattern = stars == 1 ? pattern : NULL;
      star_text = text;
      if (stars > 1) {
        any_pattern = pattern;
        any_text = text;
      }
    } else if (*pattern == *text) {
      pattern++;
      text++;
    } else if (star_pattern && *star_text && *star_text != '/') {
      pattern = star_pattern;
      text = ++star_text;
    } else if (any_pattern && *any_text) {
      pattern = any_pattern;
      text = ++any_text;
      star_pattern = NULL;
    } else {
      return false;
    }
  }
  return true;
}

static bool term_matches(const char *pattern, graze_body_id body, const gz_body_record *record,
                         const gz_tags *tags) {
  if (!pattern) {
    return body.generation == record->id.generation;
  }
  if (pattern[0] != '#') {
    return gz_glob_matches(pattern, record->name);
  }
  for (size_t i = 0; i < tags->count; i++) {
    if (strcmp(tags->items[i], pattern + 1) == 0) {
      return true;
    }
  }
  return false;
}

graze_status gz_match_selectors(const gz_rules *rules, const gz_body_record *record,
                                const gz_tags *tags, gz_selector_list *selectors) {
  for (graze_selector id = 0; id < rules->selectors.count; id++) {
    const gz_selector *selector = &rules->selectors.items[id];
    for (size_t i = 0; i < selector->term_count; i++) {
      if (term_matches(selector->terms[i].pattern, selector->terms[i].body, record, tags)) {
        GZ_TRY(GZ_PUSH(selectors, id));
        break;
      }
    }
  }
  return GRAZE_OK;
}

static void note_match(gz_selector *selector, const gz_body *body) {
  selector->matched_mesh |= body->shape != NULL;
  for (size_t i = 0; i < selector->term_count; i++) {
    gz_term *term = &selector->terms[i];
    term->matched =
        term->matched || term_matches(term->pattern, term->body, body->record, &body->record->tags);
  }
}

void gz_note_matches(gz_rules *rules, gz_body *body) {
  const gz_selector_list *own = &body->record->selectors;
  body->flags |= own->count ? GZ_SELECTED : 0;
  for (size_t i = 0; i < own->count; i++) {
    note_match(&rules->selectors.items[own->items[i]], body);
  }
}

bool gz_selector_has(graze_selector selector, const gz_body *body) {
  if (selector == GRAZE_EVERY_BODY || !(body->flags & GZ_SELECTED)) {
    return selector == GRAZE_EVERY_BODY;
  }
  const gz_selector_list *own = &body->record->selectors;
  size_t low = 0, high = own->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (own->items[middle] < selector) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < own->count && own->items[low] == selector;
}

/// Appends the ranks of the bodies that one term matches now.
static graze_status find_term(const graze_world *world, const graze_term *term,
                              gz_item_pairs *ranks) {
  const char *pattern = term->pattern;
  if (pattern && (pattern[0] == '#' || strchr(pattern, '*'))) {
    for (size_t rank = 0; rank < world->ranks.count; rank++) {
      const gz_body *body = gz_living_at_rank(world, rank);
      if (body && term_matches(pattern, term->body, body->record, &body->record->tags)) {
        GZ_TRY(GZ_PUSH(&ranks->keys, rank));
      }
    }
    return GRAZE_OK;
  }
  graze_body_id id = pattern ? graze_world_find(world, pattern) : term->body;
  if (pattern && !id.generation) {
    return GRAZE_OK;
  }
  gz_body *body;
  GZ_TRY(gz_find_body(world, id, &body));
  return GZ_PUSH(&ranks->keys, body->rank);
}

static graze_status matches_nothing(const char *pattern) {
  return graze_fail(GRAZE_ERROR_ARGUMENT, "selector '%s' has matched no body", pattern);
}

/// Lists the ranks of the bodies that match now, ascending.
static graze_status find_terms(const graze_world *world, const graze_term *terms, size_t count,
                               bool each_must_match, gz_item_pairs *ranks) {
  for (size_t i = 0; i < count; i++) {
    size_t before = ranks->keys.count;
    GZ_TRY(find_term(world, &terms[i], ranks));
    if (each_must_match && ranks->keys.count == before) {
      return matches_nothing(terms[i].pattern);
    }
  }
  return gz_item_pairs_sort(ranks);
}

static gz_body *found_body(const graze_world *world, const gz_item_pairs *ranks, size_t index) {
  return gz_body_at(world, world->ranks.items[ranks->keys.items[index]]);
}

graze_status graze_world_bodies(graze_world *world, const graze_term *terms, size_t term_count,
                                const graze_body_id **bodies, size_t *count) {
  const graze_term all = {.pattern = "**"};
  gz_item_pairs ranks = {0};
  graze_status status = term_count ? find_terms(world, terms, term_count, true, &ranks)
                                   : find_terms(world, &all, 1, false, &ranks);
  if (status == GRAZE_OK) {
    status = GZ_RESERVE(&world->found_bodies, ranks.keys.count);
  }
  if (status == GRAZE_OK) {
    for (size_t i = 0; i < ranks.keys.count; i++) {
      world->found_bodies.items[i] = gz_id_of(world, found_body(world, &ranks, i));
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

static graze_status add_selector(graze_world *world, const graze_term *terms, size_t count,
                                 gz_item_pairs *ranks) {
  gz_rules *rules = &world->rules;
  GZ_TRY(find_terms(world, terms, count, false, ranks));
  GZ_TRY(GZ_RESERVE(&rules->selectors, rules->selectors.count + 1));
  for (size_t i = 0; i < ranks->keys.count; i++) {
    gz_selector_list *own = &found_body(world, ranks, i)->record->selectors;
    GZ_TRY(GZ_RESERVE(own, own->count + 1));
  }
  gz_selector made = {copy_terms(terms, count), count, .first_matches = ranks->keys.count};
  if (!made.terms) {
    return gz_out_of_memory();
  }
  for (size_t i = 0; i < ranks->keys.count; i++) {
    gz_body *body = found_body(world, ranks, i);
    gz_selector_list *own = &body->record->selectors;
    own->items[own->count++] = (graze_selector)rules->selectors.count;
    body->flags |= GZ_SELECTED;
    note_match(&made, body);
  }
  rules->selectors.items[rules->selectors.count++] = made;
  return GRAZE_OK;
}

graze_status graze_world_select(graze_world *world, const graze_term *terms, size_t count,
                                graze_selector *selector) {
  GZ_TRY(gz_check_idle(world));
  if (count == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a selector must not be an empty list");
  }
  gz_item_pairs ranks = {0};
  graze_status status = add_selector(world, terms, count, &ranks);
  gz_item_pairs_free(&ranks);
  if (status == GRAZE_OK) {
    *selector = (graze_selector)world->rules.selectors.count - 1;
  }
  return status;
}

bool graze_selector_matches(const graze_world *world, graze_selector selector, graze_body_id body) {
  const gz_body *found = gz_body_or_removed(world, body);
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
    if (!found->terms[i].matched) {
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
  for (size_t i = 0; i < rules->selectors.count; i++) {
    gz_free(rules->selectors.items[i].terms);
    gz_free(rules->selectors.items[i].rules.items);
  }
  gz_free(rules->selectors.items);
  gz_free(rules->all.items);
}
