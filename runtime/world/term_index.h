// Finds the terms that may match a body, and the bodies that may match a term, without trying all.
//
// Each term has a key that every body it matches must have too: its body, name or tag, or for a
// glob the longer of its literal start and end. A body has a key or two of each form in use.
#ifndef GZ_WORLD_TERM_INDEX_H
#define GZ_WORLD_TERM_INDEX_H

#include "base/multimap.h"
#include "world/bodies.h"

enum {
  GZ_LONGEST_AFFIX = 29, ///< of a glob's key; the rest of a longer one is left to the match
  // The forms of keys.
  GZ_KEY_BODY = 0,
  GZ_KEY_NAME,
  GZ_KEY_TAG,
  GZ_KEY_PREFIX,                                    ///< plus its length, from 0
  GZ_KEY_SUFFIX = GZ_KEY_PREFIX + GZ_LONGEST_AFFIX, ///< plus its length, from 1
  GZ_KEY_FORMS = GZ_KEY_SUFFIX + GZ_LONGEST_AFFIX + 1,
};

typedef struct gz_term_key {
  int form;
  uint64_t hash;
} gz_term_key;

/// `pattern` is NULL for a body, and has no "under:".
gz_term_key gz_key_of_term(const char *pattern, graze_body_id body);

/// The hash of a body's key number `index` of a form. False if it has no more.
bool gz_key_of_body(const gz_body_record *record, int form, size_t index, uint64_t *hash);

/// All zeros is an empty one.
typedef struct gz_body_keys {
  /// To a slot << 32 | generation. It is filled as searches need, and may hold what has since been
  /// removed or retagged.
  gz_multimap bodies;
  uint32_t entered[GZ_KEY_FORMS]; ///< for each form, the last generation that it has
  size_t wasted;                  ///< entries that searches have met in vain
} gz_body_keys;

/// Brings one form up to date.
graze_status gz_enter_bodies(gz_body_keys *keys, const gz_bodies *bodies, int form);

/// For a body that is about to have the tags of `record`.
graze_status gz_enter_tags(gz_body_keys *keys, const gz_body_record *record);

#endif
