// Which selectors have a body, when it is spawned or changes its tags or its parent.
#include "world/world.h"

/// Goes through the terms that have one of a body's keys.
typedef struct term_walk {
  const gz_rules *rules;
  const gz_body_record *record;
  uint64_t forms; ///< those still to do
  size_t key;     ///< within the lowest of them
  const gz_multimap_entry *entry;
} term_walk;

static term_walk walk_terms(const gz_rules *rules, const gz_body_record *record) {
  return (term_walk){.rules = rules, .record = record, .forms = rules->key_forms};
}

static bool next_term(term_walk *walk) {
  while (walk->forms) {
    uint64_t hash = walk->entry ? walk->entry->hash : 0;
    if (!walk->entry &&
        !gz_key_of_body(walk->record, __builtin_ctzll(walk->forms), walk->key++, &hash)) {
      walk->forms &= walk->forms - 1;
      walk->key = 0;
    } else if ((walk->entry = gz_multimap_next(&walk->rules->terms, hash, walk->entry))) {
      return true;
    }
  }
  return false;
}

static size_t count_terms(const gz_rules *rules, const gz_body_record *record) {
  size_t count = 0;
  for (term_walk walk = walk_terms(rules, record); next_term(&walk);) {
    count++;
  }
  return count;
}

/// Those that a body may be in by way of its parent.
static gz_selector_list inherited(const graze_world *world, const gz_body_record *record) {
  return record->frame->parent != GZ_NO_SLOT && world->rules.carrying_selectors
             ? gz_body_at(&world->bodies, record->frame->parent)->record->selectors
             : (gz_selector_list){0};
}

graze_status gz_reserve_own_matches(const graze_world *world, gz_body_record *record) {
  size_t most = count_terms(&world->rules, record) + inherited(world, record).count;
  return GZ_RESERVE(&record->selectors, most);
}

/// Only an "under:" selector lets a body's change reach those that it carries.
static gz_body *next_affected(const graze_world *world, const gz_body *top, const gz_body *body) {
  return world->rules.carrying_selectors ? gz_next_below(&world->bodies, top, body, false) : NULL;
}

graze_status gz_reserve_matches(graze_world *world, gz_body *top, size_t more) {
  more += count_terms(&world->rules, top->record);
  for (gz_body *each = top; each; each = next_affected(world, top, each)) {
    gz_selector_list *own = &each->record->selectors;
    GZ_TRY(GZ_RESERVE(own, own->count + more));
  }
  return GRAZE_OK;
}

/// Where a selector is in an ascending list, or would go.
static size_t place_of(const gz_selector_list *list, graze_selector selector) {
  size_t low = 0, high = list->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (list->items[middle] < selector) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

bool gz_selector_has(graze_selector selector, const gz_body *body) {
  if (selector == GRAZE_EVERY_BODY || !(body->flags & GZ_SELECTED)) {
    return selector == GRAZE_EVERY_BODY;
  }
  const gz_selector_list *own = &body->record->selectors;
  size_t place = place_of(own, selector);
  return place < own->count && own->items[place] == selector;
}

static void join(graze_world *world, gz_body *body, graze_selector id, size_t term) {
  gz_selector *selector = &world->rules.selectors.items[id];
  gz_selector_list *own = &body->record->selectors;
  gz_note_match(selector, &selector->terms[term], body);
  if (!gz_selector_has(id, body)) {
    assert(own->count < own->capacity);
    size_t place = place_of(own, id);
    memmove(&own->items[place + 1], &own->items[place], (own->count++ - place) * sizeof id);
    own->items[place] = id;
    body->flags |= GZ_SELECTED;
    selector->matches++;
  }
}

/// Its parent's selectors must be up to date.
static void match(graze_world *world, gz_body *body) {
  gz_body_record *record = body->record;
  record->selectors.count = 0;
  gz_selector_list above = inherited(world, record);
  for (size_t i = 0; i < above.count; i++) {
    const gz_selector *selector = &world->rules.selectors.items[above.items[i]];
    for (size_t place = 0; selector->carries && place < selector->term_count; place++) {
      const gz_term *term = &selector->terms[place];
      if (selector->term_count == 1 ||
          (gz_carrier_pattern(term->pattern) &&
           gz_term_matches(world, term->pattern, term->body, record))) {
        join(world, body, above.items[i], place);
      }
    }
  }
  for (term_walk walk = walk_terms(&world->rules, record); next_term(&walk);) {
    graze_selector id = (graze_selector)(walk.entry->value >> 32);
    size_t place = (uint32_t)walk.entry->value;
    const gz_term *term = &world->rules.selectors.items[id].terms[place];
    if (gz_term_matches(world, term->pattern, term->body, record)) {
      join(world, body, id, place);
    }
  }
}

void gz_match_again(graze_world *world, gz_body *top) {
  for (gz_body *each = top; each; each = next_affected(world, top, each)) {
    match(world, each);
    gz_mark_changed(&world->bodies, each);
  }
}
