// Selectors, and the rules that pairs of them set. Each body lists the selectors that have it.
#ifndef GZ_WORLD_RULES_H
#define GZ_WORLD_RULES_H

#include "contact/region_query.h"
#include "grid/index.h"
#include "world/term_index.h"

typedef struct gz_term {
  char *pattern; ///< NULL for a body
  graze_body_id body;
  graze_body_id witness; ///< the last that it matched, one with a mesh if it can be; or no body
} gz_term;

typedef struct gz_selector {
  gz_term *terms;
  size_t term_count;
  size_t matches;           ///< about how many bodies it has had
  bool carries;             ///< it has an "under:" term
  bool matched_mesh;        ///< ever
  bool blocks;              ///< it is the obstacles of some rule
  bool changed;             ///< it is among the rules' `changed`
  double margin;            ///< its bodies' share of the distances of clearance rules
  GZ_ARRAY(uint32_t) rules; ///< those that name it
} gz_selector;

typedef enum gz_rule_kind {
  GZ_RULE_IGNORE,
  GZ_RULE_ALLOW,
  GZ_RULE_ALLOW_REGIONS,
  GZ_RULE_ALLOW_PRESENT, ///< two regions, even while their bodies pass through each other
  GZ_RULE_CLEARANCE,
  // The rest have no windows.
  GZ_RULE_STAYS,
  GZ_RULE_BLOCK, ///< a has the movers
} gz_rule_kind;

typedef struct gz_rule {
  gz_rule_kind kind;
  graze_selector a, b;
  double length;   ///< an allowed depth, or a clearance
  double from, to; ///< when it holds, in steps, both included
  union {
    char *globs[2];      ///< for GZ_RULE_ALLOW_REGIONS, its own; NULL for all
    uint32_t regions[2]; ///< for GZ_RULE_ALLOW_PRESENT
  };
} gz_rule;

static inline void gz_free_globs(gz_rule *rule) {
  for (int side = 0; side < 2 && rule->kind == GZ_RULE_ALLOW_REGIONS; side++) {
    gz_free(rule->globs[side]);
  }
}

typedef struct gz_rules {
  GZ_ARRAY(gz_selector) selectors; ///< from GRAZE_EVERY_BODY on
  gz_multimap same_terms;          ///< from a hash of all of a selector's terms, to it
  gz_multimap terms;               ///< from a term's key, to its selector << 32 | its place there
  uint64_t key_forms;              ///< a bit for each form that those keys have
  gz_body_keys body_keys;
  GZ_ARRAY(gz_rule) all;
  gz_multimap by_selectors;  ///< from a hash of a rule's two selectors, to its place in `all`
  gz_multimap by_edges;      ///< the same, from the step at or before each edge of its window
  size_t carrying_selectors; ///< how many have an "under:" term
  GZ_ARRAY(graze_selector) changed; ///< their bodies have every pair that a new rule bears on
  bool has_windows, has_clearances, has_stays, has_blocks;
  bool has_region_rules;
} gz_rules;

typedef GZ_ARRAY(double) gz_distance_list;

/// What the rules say about one pair. All zeros is nothing.
typedef struct gz_pair_rule {
  bool changes; ///< a window has an edge in the time that was asked about
  bool ignored, stays, allows;
  bool
      by_regions; ///< what is allowed depends on the regions that meet, and `allows` is only a part
  bool has_depths;      ///< some allowance, of either kind, is finite
  bool zone;            ///< one is a zone that watches the other, and no rule applies
  double allowed_depth; ///< with `allows`
  double clearance;     ///< the greatest, or 0
} gz_pair_rule;

// selector.c

void gz_rules_free(gz_rules *rules);

/// What follows "under:" in a pattern, or NULL if it is not one of those.
const char *gz_carrier_pattern(const char *pattern);

/// Whether the term matches a body with this name, tags and parent.
bool gz_term_matches(const graze_world *world, const char *pattern, graze_body_id body,
                     const gz_body_record *record);

/// Lists the ranks of the bodies that a term matches now, some perhaps twice.
graze_status gz_find_term(graze_world *world, const graze_term *term, gz_item_pairs *ranks);

/// Records that a term of a selector has matched a body.
void gz_note_match(gz_selector *selector, gz_term *term, const gz_body *body);

// matching.c

/// Makes room in a record for all the selectors that its name, tags and parent may give it.
graze_status gz_reserve_own_matches(const graze_world *world, gz_body_record *record);

/// The same for a body, with the tags that it is about to have, and for all that it carries. Each
/// also gets room for `more` selectors, from a new parent.
graze_status gz_reserve_matches(graze_world *world, gz_body *top, size_t more);

/// Lists the selectors that have a body, and all that it carries. There must be room.
void gz_match_again(graze_world *world, gz_body *top);

bool gz_selector_has(graze_selector selector, const gz_body *body);

// rules.c

/// Fails if the world did not make it.
graze_status gz_check_selector(const gz_rules *rules, graze_selector selector);

/// `rule` has its window in seconds.
graze_status gz_add_timed_rule(graze_world *world, gz_rule rule);

/// A time this close to a step's, in steps, means that step.
#define GZ_STEP_TOLERANCE 1e-6

/// The rules for two bodies, or for the self-collision of one, that hold at some time from one step
/// to another. Steps may be fractional.
gz_pair_rule gz_pair_rule_during(const gz_rules *rules, const gz_body *a, const gz_body *b,
                                 double from, double to);

static inline gz_pair_rule gz_pair_rule_at(const gz_rules *rules, const gz_body *a,
                                           const gz_body *b, double step) {
  return gz_pair_rule_during(rules, a, b, step, step);
}

/// What those rules allow two regions at a step. Both bodies must have their sets.
gz_region_allowance gz_region_allowance_at(const gz_rules *rules, const gz_body *const bodies[2],
                                           const uint32_t regions[2], double step);

/// The first edge of a window of the pair's rules after a step, or infinity.
double gz_next_rule_edge(const gz_rules *rules, const gz_body *a, const gz_body *b, double step);

/// Appends the different distances of the pair's clearance rules at a step, greatest first.
graze_status gz_list_clearances(const gz_rules *rules, const gz_body *a, const gz_body *b,
                                double step, gz_distance_list *distances);

bool gz_blocks(const gz_rules *rules, const gz_body *mover, const gz_body *obstacle);

/// Whether it blocks anything.
bool gz_is_obstacle(const gz_rules *rules, const gz_body *body);

/// How far to grow the body's box. The margins of a pair add up to at least its clearance.
double gz_margin_of(const gz_rules *rules, const gz_body *body);

// rule_changes.c

/// Makes room to note a rule, so that gz_note_rule and gz_note_selector cannot fail.
graze_status gz_reserve_rule_changes(gz_rules *rules);

/// For the rule that was added last.
void gz_note_rule(gz_rules *rules);

/// Has the next detection test all the pairs of a selector's bodies again.
void gz_note_selector(gz_rules *rules, graze_selector selector);

/// Does so for the rules whose windows have an edge at `step`, at the step before, or between.
void gz_note_windows(gz_rules *rules, int64_t step);

/// Marks the bodies of the selectors that have been noted.
graze_status gz_mark_rule_changes(graze_world *world);

#endif
