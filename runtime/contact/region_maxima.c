// Branch and bound over time. Each pair carries a bound on its depth, which grows as it moves. A
// sample is taken only where that bound might pass the pair's allowance, or its greatest so far.
#include "contact/region_maxima.h"

// Shares of a pair's allowance, or if that is more, of the size.
static const double SLACK[2] = {1.0 / 50, 1e-4}; ///< by which a depth may pass it unseen
/// Over this much movement, three samples that lie in line are taken to hide no peak.
static const double UNPROVED[2] = {1.0 / 2, 0x1p-6};
/// A depth can jump: in a fold, or where a deep point comes to be nearest to another region. Pairs
/// that could cause this are sampled at least once in so much movement, or at each interval's end.
static const double UNSEEN[2] = {1.0 / 4, 0x1p-7};
/// A depth that jumps past its allowance for less movement than this share of the size may go
/// unseen.
static const double BRIEFEST_JUMP = 0x1p-4;
/// Past the allowance: the shares by which the greatest depth may be short at the ends of an
/// interval, and within it.
static const double END_ACCURACY = 0.02, PEAK_ACCURACY = 0.25;
/// Deep in a limb, the next bone's skin may be a little nearer than that which a point came in by.
static const double LENIENCE = 0.25;
/// Files round their keys' times, so a corner this near to an end is taken to be at it.
static const double SHORTEST_PART = 0x1p-10;

typedef struct maxima_search {
  gz_region_query *query;
  gz_region_states *pairs; ///< each one's overlap has the bound
  double *lead;            ///< that of the last sample, less the movement since
  double at, width;
  size_t samples;
} maxima_search;

static graze_status add_state(maxima_search *s, uint64_t key, gz_region_state **state) {
  GZ_TRY(GZ_RESERVE(s->pairs, s->pairs->count + 1));
  size_t place = s->pairs->count++;
  for (; place > 0 && s->pairs->items[place - 1].overlap.key > key; place--) {
    s->pairs->items[place] = s->pairs->items[place - 1];
  }
  *state = &s->pairs->items[place];
  **state = (gz_region_state){.overlap = {key, .bend = INFINITY},
                              .allowed = gz_max(gz_allowance_of(s->query, key).depth, 0)};
  return GRAZE_OK;
}

static graze_status take(maxima_search *s, gz_region_sample *sample) {
  GZ_TRY(gz_check_interval_count(++s->samples));
  GZ_TRY(gz_sample_regions(s->query, GZ_TRUE_DEPTHS, sample));
  double fraction = gz_fraction_of_step(s->query, sample->fraction);
  for (size_t i = sample->first; i < sample->end; i++) {
    const gz_region_overlap *overlap = &s->query->memory->overlaps.items[i];
    gz_region_state *state = gz_find_region_state(s->pairs, overlap->key);
    GZ_TRY(state ? GRAZE_OK : add_state(s, overlap->key, &state));
    if (!state->reported || overlap->depth > state->span.depth) {
      state->span = (gz_region_span){-INFINITY, INFINITY, overlap->depth, fraction, *overlap};
      state->reported = true;
    }
  }
  return GRAZE_OK;
}

static void adopt(maxima_search *s, const gz_region_sample *sample) {
  for (size_t i = 0; i < s->pairs->count; i++) {
    gz_region_overlap *own = &s->pairs->items[i].overlap;
    const gz_region_overlap *seen = gz_find_region_overlap(s->query, sample, own->key);
    *own = seen ? *seen : (gz_region_overlap){own->key, .bend = INFINITY};
    s->pairs->items[i].seen = own->depth;
  }
  s->at = sample->fraction;
  s->width = sample->width;
  *s->lead = sample->lead;
}

static double share_of(const maxima_search *s, const double shares[2], double allowed) {
  return gz_max(shares[0] * allowed, shares[1] * s->query->pair->size);
}

/// The depth that a pair must not pass unseen.
static double level_of(const maxima_search *s, const gz_region_state *state, double accuracy) {
  double allowed = state->allowed;
  double greatest = state->span.depth > allowed ? state->span.depth * (1 + accuracy) : 0;
  return gz_max(allowed, greatest) + share_of(s, SLACK, allowed);
}

/// Sets the movement of each pair, and adds those that come near.
static graze_status measure_movement(maxima_search *s, double to) {
  gz_region_query *query = s->query;
  GZ_TRY(gz_sample_region_movement(query, (gz_interval){s->at, to}));
  for (size_t i = 0; i < s->pairs->count; i++) {
    gz_region_state *state = &s->pairs->items[i];
    state->movement = gz_region_movement(query, state->overlap.key, state->overlap.depth);
  }
  for (uint32_t a = 0; a < query->sets[0]->count; a++) {
    for (uint32_t b = query->pair->a == query->pair->b ? a : 0;
         gz_region_has_triangles(query->sets[0], a) && b < query->sets[1]->count; b++) {
      uint64_t key = gz_pair_key(a, b);
      double movement = gz_region_has_triangles(query->sets[1], b) &&
                                gz_regions_may_meet(query, key, 0) &&
                                !gz_find_region_state(s->pairs, key)
                            ? gz_region_movement(query, key, 0)
                            : 0;
      if (movement > 0) {
        gz_region_state *state;
        GZ_TRY(add_state(s, key, &state));
        state->movement = movement;
      }
    }
  }
  return GRAZE_OK;
}

static bool try_coasting(maxima_search *s, double to) {
  gz_region_state *first = s->pairs->items;
  for (size_t i = 0; i < s->pairs->count; i++) {
    const gz_region_overlap *own = &first[i].overlap;
    double allowed = first[i].allowed;
    bool may_jump =
        first[i].seen > allowed || (s->query->pair->a == s->query->pair->b && first[i].reported);
    if (own->depth + first[i].movement > level_of(s, &first[i], END_ACCURACY) ||
        (may_jump &&
         own->depth + first[i].movement - first[i].seen > share_of(s, UNSEEN, allowed))) {
      return false;
    }
  }
  double lead =
      *s->lead - gz_movement_toward_jumps(s->query, s->pairs, &(gz_region_sample){0}, false);
  if (lead < -BRIEFEST_JUMP * s->query->pair->size) {
    return false;
  }
  *s->lead = lead;
  for (size_t i = 0; i < s->pairs->count; i++) {
    first[i].overlap.depth += first[i].movement;
  }
  s->at = to;
  return true;
}

static bool is_settled(const maxima_search *s, const gz_region_state *state,
                       const gz_region_sample *to) {
  const gz_region_overlap *seen = gz_find_region_overlap(s->query, to, state->overlap.key);
  double first = state->overlap.depth, last = seen ? seen->depth : 0;
  double level = level_of(s, state, PEAK_ACCURACY), width = to->fraction - s->at;
  double bend = seen && fabs(to->width - width) <= width / 64 ? seen->bend
                : fabs(s->width - width) <= width / 64        ? state->overlap.bend
                                                              : INFINITY;
  return (first + last + state->movement) / 2 <= level ||
         (state->movement <= share_of(s, UNPROVED, level) && gz_max(first, last) + bend <= level);
}

static graze_status advance(maxima_search *s, gz_region_sample *to) {
  for (;;) {
    GZ_TRY(measure_movement(s, to->fraction));
    if (!to->taken && try_coasting(s, to->fraction)) {
      return GRAZE_OK;
    }
    GZ_TRY(to->taken ? GRAZE_OK : take(s, to));
    bool settled = gz_movement_toward_jumps(s->query, s->pairs, to, false) <=
                   gz_max(*s->lead + to->lead, BRIEFEST_JUMP * s->query->pair->size);
    for (size_t i = 0; settled && i < s->pairs->count; i++) {
      settled = is_settled(s, &s->pairs->items[i], to);
    }
    if (settled || to->fraction - s->at <= GZ_MOMENT) {
      adopt(s, to);
      return GRAZE_OK;
    }
    double width = (to->fraction - s->at) / 2;
    gz_region_sample middle = {s->at + width, .width = width};
    GZ_TRY(take(s, &middle));
    gz_set_bends(s->query, s->pairs, &middle, to);
    GZ_TRY(advance(s, &middle));
    s->query->memory->overlaps.count = middle.first;
  }
}

static double next_breakpoint(const gz_swept_pair *pair, double fraction) {
  double next = INFINITY;
  for (int side = 0; side < 2 && pair->a != pair->b; side++) {
    for (const gz_link *link = (side ? pair->b : pair->a)->link; link; link = link->parent) {
      next = gz_min(next, gz_link_next_breakpoint(link, fraction));
    }
  }
  return next;
}

graze_status gz_seek_region_maxima(gz_region_query *query, gz_region_history *history,
                                   gz_interval interval, bool jumped) {
  maxima_search s = {query, &history->pairs, &history->lead, .at = interval.from};
  query->accuracy = PEAK_ACCURACY;
  query->lenience = LENIENCE;
  if (jumped) {
    gz_region_sample start = {.fraction = interval.from};
    GZ_TRY(take(&s, &start));
    adopt(&s, &start);
  }
  while (s.at < interval.to) {
    GZ_TRY(gz_check_interval_count(++s.samples));
    double end = next_breakpoint(query->pair, s.at + SHORTEST_PART);
    GZ_TRY(advance(&s, &(gz_region_sample){
                           .fraction = end < interval.to - SHORTEST_PART ? end : interval.to}));
  }
  return GRAZE_OK;
}
