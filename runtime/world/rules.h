// Selectors, and the rules that pairs of them set. Each body lists the selectors that have it.
#ifndef GZ_WORLD_RULES_H
#define GZ_WORLD_RULES_H

#include "world/body.h"

typedef struct gz_term {
  char *pattern; ///< NULL for a body
  graze_body_id body;
  bool matched; ///< ever
} gz_term;

typedef struct gz_selector {
  gz_term *terms;
  size_t term_count;
  size_t first_matches;     ///< the bodies that it had when it was made
  bool matched_mesh;        ///< ever
  double margin;            ///< its bodies' share of the distances of clearance rules
  GZ_ARRAY(uint32_t) rules; ///< those that name it
} gz_selector;

typedef enum gz_rule_kind {
  GZ_RULE_IGNORE,
  GZ_RULE_ALLOW,
  GZ_RULE_CLEARANCE,
  GZ_RULE_STAYS,
} gz_rule_kind;

typedef struct gz_rule {
  gz_rule_kind kind;
  graze_selector a, b;
  double length;   ///< an allowed depth, or a clearance
  double from, to; ///< when an allowance holds, in steps
} gz_rule;

typedef struct gz_rules {
  GZ_ARRAY(gz_selector) selectors; ///< from GRAZE_EVERY_BODY on
  GZ_ARRAY(gz_rule) all;
  size_t vetted; ///< the rules before this have been checked against the bodies
  bool has_windows, has_clearances, has_stays;
} gz_rules;

typedef GZ_ARRAY(double) gz_distance_list;

/// What the rules say about one pair.
typedef struct gz_verdict {
  bool ignored, stays;
  double allowed_depth; ///< negative if no contact is allowed
  double clearance;     ///< the greatest, or 0
} gz_verdict;

/// For a pair that no rule covers.
#define GZ_NO_VERDICT ((gz_verdict){.allowed_depth = -1})

// selector.c

void gz_rules_free(gz_rules *rules);

/// Appends the selectors that have a body with this record and these tags.
graze_status gz_match_selectors(const gz_rules *rules, const gz_body_record *record,
                                const gz_tags *tags, gz_selector_list *selectors);

/// Records that the body's selectors, and their terms, have matched it.
void gz_note_matches(gz_rules *rules, gz_body *body);

bool gz_selector_has(graze_selector selector, const gz_body *body);

/// `*` stands for any run of characters but `/`, and `**` for any run at all.
bool gz_glob_matches(const char *pattern, const char *text);

// rules.c

/// Fails if the world did not make it.
graze_status gz_check_selector(const gz_rules *rules, graze_selector selector);

/// The rules for two bodies, or for the self-collision of one, at a step that may be fractional.
gz_verdict gz_judge(const gz_rules *rules, const gz_body *a, const gz_body *b, double step);

/// Appends the different distances of the pair's clearance rules, greatest first.
graze_status gz_list_clearances(const gz_rules *rules, const gz_body *a, const gz_body *b,
                                gz_distance_list *distances);

/// How far to grow the body's box. The margins of a pair add up to at least its clearance.
double gz_margin_of(const gz_rules *rules, const gz_body *body);

/// Whether some allowance holds at just one of `step` and the step before.
bool gz_window_moves(const gz_rules *rules, int64_t step);

#endif
