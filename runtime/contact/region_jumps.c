// A depth jumps when a point that is buried beneath one region comes to be nearest to another of
// the same shell. So each sample has a lead: how far such a point must move for that to matter.
#include "contact/region_query.h"

/// A point that was too shallow at both samples has no lead. Its movement counts this many times.
static const double UNSEEN_WEIGHT = 8;

typedef struct risk {
  gz_region_query *query;
  const gz_region_states *states;
  const gz_region_sample *to;
  bool all;
  double movement;
} risk;

static bool is_past_allowance(gz_region_query *query, const gz_region_overlap *overlap) {
  return overlap && overlap->depth > gz_allowance_of(query, overlap->key).depth;
}

double gz_least_lead(gz_region_query *query, const gz_region_sample *sample) {
  const gz_burial_memory *burial = &query->memory->sorter.burial;
  if (sample->end == sample->first) {
    return GZ_GREATEST_LEAD * query->pair->size;
  }
  double least = burial->has_unknown_rivals ? 0 : GZ_GREATEST_LEAD * query->pair->size;
  for (size_t i = 0; i < burial->rivals.count; i++) {
    const gz_burial_rival *rival = &burial->rivals.items[i];
    uint64_t key = gz_region_key(query, rival->a, rival->b);
    if (!is_past_allowance(query, gz_find_region_overlap(query, sample, key))) {
      least = gz_min(least, rival->lead);
    }
  }
  return least;
}

/// For a pair that may take over a depth, which the samples have `seen` to be less.
static void add_taker(risk *r, uint64_t key, double depth, double seen) {
  double allowed = gz_allowance_of(r->query, key).depth;
  if (allowed >= depth || !gz_regions_may_meet(r->query, key, depth)) {
    return;
  }
  const gz_region_state *state = gz_find_region_state(r->states, key);
  if (!is_past_allowance(r->query, state ? &state->overlap : NULL) &&
      !is_past_allowance(r->query, gz_find_region_overlap(r->query, r->to, key))) {
    double weight = seen > gz_max(allowed, 0) / 2 ? 1 : UNSEEN_WEIGHT;
    r->movement = gz_max(r->movement, weight * gz_region_movement(r->query, key, depth));
  }
}

/// For a pair with these depths at the two ends. Shells that are regions take over nothing.
static void add_giver(risk *r, uint64_t key, double first, double last) {
  gz_region_query *query = r->query;
  double seen = gz_max(first, last);
  if (!r->all && seen > gz_allowance_of(query, key).depth) {
    return;
  }
  double depth = (first + last + gz_region_movement(query, key, seen)) / 2;
  graze_triangle_pair own = gz_pair_of_key(key);
  for (int side = 0; side < 2 && depth > 0; side++) {
    const gz_region_set *set = query->sets[side];
    for (uint32_t region = 0; set->names && region < set->count; region++) {
      uint64_t taker = gz_region_key(query, side ? own.a : region, side ? region : own.b);
      if (taker != key && gz_region_has_triangles(set, region)) {
        add_taker(r, taker, depth, seen);
      }
    }
  }
}

double gz_movement_toward_jumps(gz_region_query *query, const gz_region_states *states,
                                const gz_region_sample *to, bool all) {
  risk r = {query, states, to, all, 0};
  for (size_t i = 0; i < states->count; i++) {
    const gz_region_overlap *first = &states->items[i].overlap,
                            *last = gz_find_region_overlap(query, to, first->key);
    add_giver(&r, first->key, first->depth, last ? last->depth : 0);
  }
  for (size_t i = to->first; i < to->end; i++) {
    const gz_region_overlap *last = &query->memory->overlaps.items[i];
    if (!gz_find_region_state(states, last->key)) {
      add_giver(&r, last->key, 0, last->depth);
    }
  }
  return r.movement;
}
