#include "world/term_index.h"

#include "base/table.h"

_Static_assert(GZ_KEY_FORMS <= 64, "a set of forms is one word");

static uint64_t hash_of(int form, const void *bytes, size_t size) {
  return gz_hash_bytes(bytes, size) + (uint64_t)form;
}

static size_t affix_length(size_t length) {
  return length < GZ_LONGEST_AFFIX ? length : GZ_LONGEST_AFFIX;
}

static gz_term_key key_of(int form, const void *bytes, size_t size) {
  return (gz_term_key){form, hash_of(form, bytes, size)};
}

gz_term_key gz_key_of_term(const char *pattern, graze_body_id body) {
  if (!pattern) {
    return key_of(GZ_KEY_BODY, &body.generation, sizeof body.generation);
  }
  size_t length = strlen(pattern);
  if (pattern[0] == '#') {
    return key_of(GZ_KEY_TAG, pattern + 1, length - 1);
  }
  const char *last_star = strrchr(pattern, '*');
  if (!last_star) {
    return key_of(GZ_KEY_NAME, pattern, length);
  }
  size_t prefix = affix_length(strcspn(pattern, "*")), suffix = affix_length(strlen(last_star + 1));
  return prefix >= suffix ? key_of(GZ_KEY_PREFIX + (int)prefix, pattern, prefix)
                          : key_of(GZ_KEY_SUFFIX + (int)suffix, pattern + length - suffix, suffix);
}

bool gz_key_of_body(const gz_body_record *record, int form, size_t index, uint64_t *hash) {
  if (index >= (form == GZ_KEY_TAG ? record->tags.count : 1)) {
    return false;
  }
  if (form == GZ_KEY_BODY) {
    *hash = gz_key_of_term(NULL, record->id).hash;
    return true;
  }
  const char *text = form == GZ_KEY_TAG ? record->tags.items[index] : record->name;
  size_t length = strlen(text);
  size_t wanted = form < GZ_KEY_PREFIX
                      ? length
                      : (size_t)(form - (form > GZ_KEY_SUFFIX ? GZ_KEY_SUFFIX : GZ_KEY_PREFIX));
  if (wanted > length) {
    return false;
  }
  *hash = hash_of(form, form > GZ_KEY_SUFFIX ? text + length - wanted : text, wanted);
  return true;
}

static graze_status enter_body(gz_body_keys *keys, const gz_body_record *record, int form) {
  GZ_TRY(gz_multimap_reserve(&keys->bodies, 1 + record->tags.count));
  uint64_t hash;
  for (size_t i = 0; gz_key_of_body(record, form, i, &hash); i++) {
    gz_multimap_add(&keys->bodies, hash, (uint64_t)record->id.index << 32 | record->id.generation);
  }
  return GRAZE_OK;
}

static bool is_new(const gz_bodies *bodies, size_t rank, uint32_t entered) {
  uint32_t slot = bodies->ranks.items[rank];
  return slot == GZ_NO_SLOT || gz_body_at(bodies, slot)->generation > entered;
}

graze_status gz_enter_bodies(gz_body_keys *keys, const gz_bodies *bodies, int form) {
  // Starting afresh costs about as much as has been wasted, in time or in memory.
  if (keys->wasted > bodies->ranks.count ||
      keys->bodies.entries.count > GZ_KEY_FORMS * (bodies->ranks.count + 1) * 4) {
    gz_multimap_free(&keys->bodies);
    *keys = (gz_body_keys){0};
  }
  size_t rank = bodies->ranks.count;
  while (keys->entered[form] < bodies->spawned && rank > 0 &&
         is_new(bodies, rank - 1, keys->entered[form])) {
    rank--;
  }
  for (; rank < bodies->ranks.count; rank++) {
    const gz_body *body = gz_living_at_rank(bodies, rank);
    GZ_TRY(body ? enter_body(keys, body->record, form) : GRAZE_OK);
  }
  keys->entered[form] = bodies->spawned;
  return GRAZE_OK;
}

graze_status gz_enter_tags(gz_body_keys *keys, const gz_body_record *record) {
  if (record->id.generation > keys->entered[GZ_KEY_TAG]) {
    return GRAZE_OK;
  }
  if (++keys->wasted > keys->bodies.entries.count / 2) {
    gz_multimap_free(&keys->bodies);
    *keys = (gz_body_keys){0};
    return GRAZE_OK;
  }
  return enter_body(keys, record, GZ_KEY_TAG);
}
