// Which pairs a clearance study has.
#include "mesh/hash.h"
#include "world/step/stepper.h"

void gz_study_free(gz_study *study) {
  gz_free(study->pairs.items);
  gz_free(study->watches.items);
  gz_multimap_free(&study->places);
  gz_free(study->members.items);
  gz_free(study->next_members.items);
  gz_free(study->bodies.items);
  gz_free(study->present.items);
}

/// Adds the pair if it is new.
static graze_status find_pair(gz_study *study, graze_body_id a, graze_body_id b, uint32_t *place) {
  uint64_t key = gz_pair_key(a.generation, b.generation);
  uint64_t hash = gz_hash_word(0, key); // which is one to one
  const gz_multimap_entry *entry = gz_multimap_next(&study->places, hash, NULL);
  *place = (uint32_t)(entry ? entry->value : study->pairs.count);
  if (!entry) {
    if (*place == GRAZE_MAX_STUDIED_PAIRS) {
      return graze_fail(GRAZE_ERROR_LIMIT,
                        "a clearance study's limit is %u pairs of bodies; choose fewer",
                        GRAZE_MAX_STUDIED_PAIRS);
    }
    GZ_TRY(GZ_RESERVE(&study->watches, *place + 1));
    GZ_TRY(gz_multimap_reserve(&study->places, 1));
    GZ_TRY(GZ_PUSH(&study->pairs, (graze_studied_pair){.gap.distance = INFINITY}));
    study->watches.items[study->watches.count++] = (gz_pair_watch){.step = INT64_MIN};
    gz_multimap_add(&study->places, hash, *place);
  }
  study->pairs.items[*place].a = a;
  study->pairs.items[*place].b = b;
  return GRAZE_OK;
}

static graze_status add_pairs_of(gz_study *study, uint32_t own) {
  const gz_study_member *members = study->next_members.items;
  for (uint32_t other = 0; other < study->next_members.count; other++) {
    // Two bodies that are each in both selectors are a pair once.
    bool comes_again = (members[own].sides & members[other].sides) == 3 && other <= own;
    if (members[other].sides & 2 && !comes_again) {
      gz_present_pair pair = {own < other ? own : other, own < other ? other : own, 0};
      GZ_TRY(find_pair(study, members[pair.a].id, members[pair.b].id, &pair.pair));
      GZ_TRY(GZ_PUSH(&study->present, pair));
    }
  }
  return GRAZE_OK;
}

graze_status gz_study_list(gz_study *study, graze_world *world) {
  study->next_members.count = study->bodies.count = 0;
  for (size_t rank = 0; rank < world->bodies.ranks.count; rank++) {
    gz_body *body = gz_living_at_rank(&world->bodies, rank);
    uint32_t sides = body && body->shape ? (uint32_t)gz_selector_has(study->def.a, body) |
                                               (uint32_t)gz_selector_has(study->def.b, body) << 1
                                         : 0;
    if (sides) {
      GZ_TRY(GZ_PUSH(&study->next_members, (gz_study_member){body->record->id, sides}));
      GZ_TRY(GZ_PUSH(&study->bodies, (gz_study_body){.body = body}));
    }
  }
  size_t count = study->next_members.count, size = count * sizeof(gz_study_member);
  if (count > 0 && count == study->members.count &&
      memcmp(study->members.items, study->next_members.items, size) == 0) {
    return GRAZE_OK;
  }
  study->present.count = study->members.count = 0;
  for (uint32_t own = 0; own < count; own++) {
    GZ_TRY(study->next_members.items[own].sides & 1 ? add_pairs_of(study, own) : GRAZE_OK);
  }
  for (size_t i = 0; i < count; i++) {
    GZ_TRY(GZ_PUSH(&study->members, study->next_members.items[i]));
  }
  return GRAZE_OK;
}

static graze_status add_known(gz_study *study, const graze_study_def *def) {
  for (const graze_studied_pair *known = def->known; known < def->known + def->known_count;
       known++) {
    uint32_t place;
    GZ_TRY(find_pair(study, known->a, known->b, &place));
    study->pairs.items[place] = *known;
    study->pairs.items[place].moves = false;
    study->least = gz_min(study->least, known->gap.distance);
  }
  return GRAZE_OK;
}

graze_status graze_world_study(graze_world *world, const graze_study_def *def) {
  GZ_TRY(gz_check_idle(world));
  GZ_TRY(gz_check_selector(&world->rules, def->a));
  GZ_TRY(gz_check_selector(&world->rules, def->b));
  GZ_TRY(gz_check_pair_filter(def->pairs));
  gz_study made = {.active = true, .def = *def, .least = INFINITY};
  made.def.known = NULL;
  graze_status status = def->known_count ? add_known(&made, def) : GRAZE_OK;
  gz_study_free(status == GRAZE_OK ? &world->stepper->study : &made);
  if (status == GRAZE_OK) {
    world->stepper->study = made;
  }
  return status;
}

const graze_studied_pair *graze_world_studied_pairs(const graze_world *world, size_t *count) {
  *count = world->stepper->study.pairs.count;
  return world->stepper->study.pairs.items;
}
