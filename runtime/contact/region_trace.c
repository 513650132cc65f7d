// Sweeps that pass over the pairs which meet already find each first touch, and backward ones each
// last. In between, the pairs are sampled. A depth changes no faster than its two regions move, so
// two samples settle the time between them, or else it is halved.
#include "contact/region_trace.h"

#include "contact/region_sweep.h"
#include "query/depth/depth.h"
#include "query/round/round.h"

// Shares of the size.
static const double SLACK = 1e-4; ///< by which a depth may pass its level unseen
/// Over this much movement, a contact is taken to have no gap, and three samples that lie in line
/// to hide no peak. A part that slides at its allowance would otherwise take endless samples.
static const double UNPROVED = 0x1p-6;
/// A depth that jumps past its level for less movement than this may go unseen.
static const double BRIEFEST_JUMP = 0x1p-8;
/// The share of itself by which a greatest depth may be short.
static const double PEAK_ACCURACY = 0.01;
/// A part is through at a peak of its depth, so where that matters, peaks are found to this share.
static const double THROUGH_ACCURACY = 1.0 / 16;

typedef struct region_tracer {
  gz_region_trace *trace;
  gz_region_query *query;
  const gz_swept_pair *pair;
  gz_region_states *pairs;
  double at, end;
  double width; ///< that of the sample at `at`
  double touch; ///< the next first touch, ∞ if there is none, and -∞ until a sweep has told
  double forgiven;
  bool round;        ///< a sample may lack what only the true shape touches
  bool takes_buried; ///< a pair may begin without crossing
  size_t samples;
} region_tracer;

/// Goes through the pairs of the history and of a sample together.
typedef struct cursor {
  const region_tracer *t;
  const gz_region_sample *sample;
  size_t next_state, next_overlap;
  uint64_t key;
  gz_region_state *state;     ///< NULL if they did not meet before
  gz_region_overlap *overlap; ///< NULL if they don't in the sample
  bool parted;                ///< and a sweep has shown that they did until then
} cursor;

static cursor begin_pairs(const region_tracer *t, const gz_region_sample *sample) {
  return (cursor){t, sample, .next_overlap = sample->first};
}

static bool next_pair(cursor *c) {
  do {
    gz_region_state *state =
        c->next_state < c->t->pairs->count ? &c->t->pairs->items[c->next_state] : NULL;
    gz_region_overlap *overlap = c->next_overlap < c->sample->end
                                     ? &c->t->query->memory->overlaps.items[c->next_overlap]
                                     : NULL;
    if (!state && !overlap) {
      return false;
    }
    c->key = !overlap || (state && state->overlap.key < overlap->key) ? state->overlap.key
                                                                      : overlap->key;
    c->state = state && state->overlap.key == c->key ? state : NULL;
    c->overlap = overlap && overlap->key == c->key ? overlap : NULL;
    c->next_state += c->state != NULL;
    c->next_overlap += c->overlap != NULL;
    c->parted = c->overlap && c->overlap->kind == GZ_PARTED;
    bool unheeded = c->overlap && c->overlap->kind == GZ_BURIED && !c->state && !c->t->takes_buried;
    c->overlap = c->parted || unheeded ? NULL : c->overlap;
  } while (!c->state && !c->overlap);
  return true;
}

static bool was_reported(const cursor *c) {
  return c->state && c->state->reported;
}

static double allowed_depth(const cursor *c) {
  gz_region_allowance allowance = gz_allowance_of(c->t->query, c->key);
  double depth = c->overlap && c->overlap->through ? allowance.through : allowance.depth;
  return depth < 0 ? depth : gz_max(depth, c->t->forgiven);
}

/// One that stays at its allowance does not flicker, since it must pass that by the tolerance.
static bool is_reported(const cursor *c) {
  double allowed = allowed_depth(c);
  return c->overlap && (allowed < 0 || c->overlap->depth >
                                           allowed + (was_reported(c) ? 0 : c->t->pair->tolerance));
}

static graze_status end_span(gz_region_history *history, gz_region_span span, double fraction) {
  span.to = gz_max(fraction, span.from);
  return GZ_PUSH(&history->ended, span);
}

/// Takes up the pair's last one, if that has only just ended.
static gz_region_span begin_span(gz_region_history *history, const gz_region_overlap *overlap,
                                 double fraction) {
  for (size_t i = history->ended.count; i-- > 0;) {
    gz_region_span span = history->ended.items[i];
    if (span.overlap.key == overlap->key && span.to >= fraction - 4 * GZ_MOMENT) {
      history->ended.items[i] = history->ended.items[--history->ended.count];
      span.to = INFINITY;
      return span;
    }
  }
  return (gz_region_span){fraction, INFINITY, overlap->depth, fraction, *overlap};
}

static graze_status update_pair(const cursor *c, double fraction) {
  gz_region_history *history = c->t->trace->history;
  bool reported = is_reported(c);
  GZ_TRY(was_reported(c) && !reported ? end_span(history, c->state->span, fraction) : GRAZE_OK);
  if (!c->overlap) {
    return GRAZE_OK;
  }
  gz_region_state state = {*c->overlap, .reported = reported};
  if (reported) {
    state.span = was_reported(c) ? c->state->span : begin_span(history, c->overlap, fraction);
    state.span.deepest = c->overlap->depth > state.span.depth ? fraction : state.span.deepest;
    state.span.depth = gz_max(state.span.depth, c->overlap->depth);
  }
  return GZ_PUSH(&c->t->query->memory->merged, state);
}

/// Moves on to a sample. With `keeps`, it only adds to the pairs that there are.
static graze_status adopt(region_tracer *t, const gz_region_sample *sample, bool keeps) {
  gz_region_states *merged = &t->query->memory->merged;
  merged->count = 0;
  for (cursor c = begin_pairs(t, sample); next_pair(&c);) {
    GZ_TRY(keeps && c.state ? GZ_PUSH(merged, *c.state)
                            : update_pair(&c, gz_fraction_of_step(t->query, sample->fraction)));
    t->touch = keeps || c.overlap || allowed_depth(&c) == INFINITY ? t->touch : -INFINITY;
  }
  GZ_TRY(GZ_RESERVE(t->pairs, merged->count));
  bool reported = false;
  for (t->pairs->count = 0; t->pairs->count < merged->count; t->pairs->count++) {
    t->pairs->items[t->pairs->count] = merged->items[t->pairs->count];
    reported |= merged->items[t->pairs->count].reported;
  }
  gz_region_trace *trace = t->trace;
  t->at = sample->fraction;
  t->width = keeps ? t->width : sample->width;
  t->touch = t->touch > t->at ? t->touch : -INFINITY;
  trace->history->drift = keeps ? trace->history->drift : 0;
  trace->history->lead = keeps ? trace->history->lead : sample->lead;
  bool changes = reported != trace->reported && trace->change;
  trace->reported = reported;
  return changes ? trace->change(trace, t->at) : GRAZE_OK;
}

static graze_status take(region_tracer *t, gz_region_sample *sample, gz_measuring least) {
  GZ_TRY(gz_check_interval_count(++t->samples));
  if (!t->trace->measures && !t->round && least == GZ_CROSSINGS_ONLY && t->pairs->count > 0 &&
      t->touch > sample->fraction) {
    GZ_TRY(gz_sample_by_witnesses(t->query, t->pairs, sample));
    if (sample->taken) {
      return GRAZE_OK;
    }
  }
  return gz_sample_regions(t->query, t->trace->measures ? GZ_PASSING_THROUGH : least, sample);
}

static bool is_new(const void *data, uint64_t key) {
  const region_tracer *t = data;
  return !gz_find_region_state(t->pairs, key) && gz_allowance_of(t->query, key).depth < INFINITY;
}

static graze_status sweep_ahead(region_tracer *t) {
  return gz_sweep_regions(t->query, (gz_region_filter){is_new, t}, (gz_interval){t->at, t->end},
                          &t->query->memory->touches, &t->touch);
}

/// Whether any contact at all of the pair is reported, and the sample has it no longer.
static bool has_vanished(const cursor *c) {
  return was_reported(c) && !c->overlap && !c->parted &&
         gz_allowance_of(c->t->query, c->key).depth < 0;
}

static bool any_has_vanished(const region_tracer *t, const gz_region_sample *sample) {
  bool any = false;
  for (cursor c = begin_pairs(t, sample); !any && next_pair(&c);) {
    any = has_vanished(&c);
  }
  return any;
}

static bool is_reported_now(const void *data, uint64_t key) {
  const gz_region_state *state = gz_find_region_state(((const region_tracer *)data)->pairs, key);
  return state && state->reported;
}

static graze_status add_lingering(region_tracer *t, gz_region_sample *sample,
                                  gz_region_filter filter) {
  gz_region_overlap_list *near = &t->query->memory->partings;
  GZ_TRY(gz_find_near_regions(t->query, filter, sample->fraction, near));
  return gz_add_region_overlaps(t->query, sample, near->items, near->count);
}

/// Takes the sample if need be. A pair that no longer crosses may be buried, or within the
/// tolerance.
static graze_status complete(region_tracer *t, gz_region_sample *sample) {
  const gz_region_overlap_list *touches = &t->query->memory->touches;
  GZ_TRY(sample->taken ? GRAZE_OK : take(t, sample, GZ_CROSSINGS_ONLY));
  GZ_TRY(!sample->measured && any_has_vanished(t, sample) ? take(t, sample, GZ_BURIALS) : GRAZE_OK);
  // Once some facets of a round shape cross, a sample has no pair that only the true shape touches.
  gz_region_filter near = t->round ? (gz_region_filter){0} : (gz_region_filter){is_reported_now, t};
  GZ_TRY(t->round || any_has_vanished(t, sample) ? add_lingering(t, sample, near) : GRAZE_OK);
  return t->touch == sample->fraction
             ? gz_add_region_overlaps(t->query, sample, touches->items, touches->count)
             : GRAZE_OK;
}

static bool is_listed(const void *data, uint64_t key) {
  return gz_find_in_region_overlaps(data, key) != NULL;
}

/// Takes a sample just after the last touch of the pairs that have vanished from `to`, if some of
/// those had surfaces that met.
static graze_status find_parting(region_tracer *t, gz_region_sample *to, gz_region_sample *next) {
  gz_region_overlap_list *vanished = &t->query->memory->vanished,
                         *last = &t->query->memory->partings;
  vanished->count = 0;
  // A round sweep's touch may be a small gap, so the next sweep would find the pair again at once.
  for (cursor c = begin_pairs(t, to); !t->round && next_pair(&c);) {
    GZ_TRY(has_vanished(&c) && c.state->overlap.kind != GZ_BURIED
               ? GZ_PUSH(vanished, c.state->overlap)
               : GRAZE_OK);
  }
  if (vanished->count == 0) {
    return GRAZE_OK;
  }
  double fraction;
  GZ_TRY(gz_sweep_regions(t->query, (gz_region_filter){is_listed, vanished},
                          (gz_interval){to->fraction, t->at}, last, &fraction));
  last = fraction < INFINITY ? last : vanished;
  for (size_t i = 0; i < last->count; i++) {
    last->items[i].kind = GZ_PARTED;
  }
  next->fraction = gz_min((fraction < INFINITY ? fraction : t->at) + 2 * GZ_MOMENT, to->fraction);
  GZ_TRY(take(t, next, GZ_BURIALS));
  return gz_add_region_overlaps(t->query, next, last->items, last->count);
}

/// The bend that a sample at either end shows for an interval of just this width.
static double bend_of(const cursor *c) {
  double width = c->sample->fraction - c->t->at;
  return c->overlap && fabs(c->sample->width - width) <= width / 64 ? c->overlap->bend
         : c->state && fabs(c->t->width - width) <= width / 64      ? c->state->overlap.bend
                                                                    : INFINITY;
}

/// Whether nothing happens to a pair between the present and the sample, but at the sample itself.
static bool is_settled(const cursor *c) {
  const region_tracer *t = c->t;
  double allowed = allowed_depth(c), size = t->pair->size;
  bool was = was_reported(c), is = is_reported(c);
  bool swept_to =
      !c->state && t->touch == c->sample->fraction && allowed < 0 && c->overlap->kind != GZ_BURIED;
  if (swept_to || (allowed == INFINITY && !was)) {
    return true;
  }
  double first = c->state ? c->state->overlap.depth : 0, last = c->overlap ? c->overlap->depth : 0;
  double level = !was              ? allowed
                 : t->trace->peaks ? gz_max(c->state->span.depth, last) * (1 + PEAK_ACCURACY)
                                   : INFINITY;
  double reach = gz_max(gz_max(first, last), level < INFINITY ? level : 0);
  double movement = gz_region_movement(t->query, c->key, reach);
  if (was != is && !c->parted) {
    // What was not near enough to move has changed for some other cause, which gives no measure.
    return movement > 0 ? movement <= GZ_REGION_FINENESS * size
                        : c->sample->fraction - t->at <= GZ_REGION_FINENESS;
  }
  bool brief = movement <= UNPROVED * size;
  if (was && !brief && (first + last - movement) / 2 <= gz_max(allowed, 0)) {
    return false;
  }
  // The depth of a fold jumps as a face comes to count, which no bound foresees.
  if (!was && !brief && t->pair->a == t->pair->b && allowed >= 0) {
    return false;
  }
  gz_region_allowance allowance = gz_allowance_of(t->query, c->key);
  if (!was && allowance.through < allowance.depth) {
    level = gz_min(level, gz_max(gz_max(first, last) * (1 + THROUGH_ACCURACY), allowance.through));
  }
  level += SLACK * size;
  return (first + last + movement) / 2 <= level ||
         (brief && gz_max(first, last) + bend_of(c) <= level);
}

static bool may_jump(const region_tracer *t, const gz_region_sample *to) {
  return t->trace->measures &&
         gz_movement_toward_jumps(t->query, t->pairs, to, true) >
             gz_max(t->trace->history->lead + to->lead, BRIEFEST_JUMP * t->pair->size);
}

static graze_status take_middle(region_tracer *t, const gz_region_sample *to,
                                gz_region_sample *middle) {
  middle->width = (to->fraction - t->at) / 2;
  middle->fraction = t->at + middle->width;
  GZ_TRY(take(t, middle, GZ_CROSSINGS_ONLY));
  gz_set_bends(t->query, t->pairs, middle, to);
  return GRAZE_OK;
}

/// Takes the sample that must come before `to`, unless none need.
static graze_status look_between(region_tracer *t, gz_region_sample *to, gz_region_sample *next) {
  if (to->fraction - t->at <= 4 * GZ_MOMENT) {
    return GRAZE_OK;
  }
  GZ_TRY(find_parting(t, to, next));
  if (next->taken) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_begin_region_movement(t->query, (gz_interval){t->at, to->fraction}));
  bool settled = !may_jump(t, to);
  for (cursor c = begin_pairs(t, to); settled && next_pair(&c);) {
    settled = is_settled(&c);
  }
  return settled ? GRAZE_OK : take_middle(t, to, next);
}

static graze_status advance(region_tracer *t, gz_region_sample *to) {
  gz_region_memory *memory = t->query->memory;
  while (!t->trace->stopped) {
    GZ_TRY(t->touch == -INFINITY ? sweep_ahead(t) : GRAZE_OK);
    gz_region_sample next = {.fraction = t->touch};
    GZ_TRY(t->touch < to->fraction ? GRAZE_OK : complete(t, to));
    size_t top = memory->overlaps.count;
    if (t->touch <= t->at) {
      GZ_TRY(gz_add_region_overlaps(t->query, &next, memory->touches.items, memory->touches.count));
      GZ_TRY(adopt(t, &next, true));
    } else if (t->touch < to->fraction) {
      GZ_TRY(advance(t, &next));
    } else {
      GZ_TRY(look_between(t, to, &next));
      if (!next.taken) {
        return adopt(t, to, false);
      }
      GZ_TRY(advance(t, &next));
    }
    memory->overlaps.count = top;
  }
  return GRAZE_OK;
}

static graze_status start_afresh(region_tracer *t) {
  gz_region_sample start = {.fraction = t->at};
  if (t->trace->at_impact && t->pairs->count == 0) {
    // At an impact nothing is deep yet, and a sweep that ends at once is quicker than a sample.
    gz_region_overlap_list *touches = &t->query->memory->touches;
    double fraction;
    GZ_TRY(gz_sweep_regions(t->query, (gz_region_filter){0},
                            (gz_interval){t->at, gz_min(t->at + 4 * GZ_MOMENT, t->end)}, touches,
                            &fraction));
    GZ_TRY(gz_add_region_overlaps(t->query, &start, touches->items, touches->count));
    if (touches->count > 0) {
      return adopt(t, &start, false);
    }
  }
  GZ_TRY(take(t, &start, t->trace->jumped ? GZ_BURIALS : GZ_CROSSINGS_ONLY));
  // The bodies are in contact, if only by rounding.
  GZ_TRY(start.end == start.first ? add_lingering(t, &start, (gz_region_filter){0}) : GRAZE_OK);
  GZ_TRY(complete(t, &start));
  t->takes_buried = true;
  GZ_TRY(adopt(t, &start, false));
  t->takes_buried = t->trace->measures;
  return GRAZE_OK;
}

/// Pairs that only ride together need no sample, nor does a contact's only pair, whose times are
/// the bodies' own.
static graze_status try_coasting(region_tracer *t, bool *coasts) {
  GZ_TRY(sweep_ahead(t));
  *coasts =
      t->touch == INFINITY && t->pairs->count == 1 && !t->query->allowance && !t->trace->measures;
  if (*coasts) {
    t->trace->history->drift = INFINITY;
    return GRAZE_OK;
  }
  GZ_TRY(gz_begin_region_movement(t->query, (gz_interval){t->at, t->end}));
  double most = 0, *drift = &t->trace->history->drift;
  *coasts = t->touch == INFINITY && t->pairs->count > 0;
  for (size_t i = 0; *coasts && i < t->pairs->count; i++) {
    const gz_region_overlap *overlap = &t->pairs->items[i].overlap;
    most = gz_max(most, gz_region_movement(t->query, overlap->key, overlap->depth));
    *coasts = *drift + most <= t->pair->tolerance;
  }
  *drift += *coasts ? most : 0;
  return GRAZE_OK;
}

static void begin(gz_region_trace *trace, gz_interval interval, region_tracer *t) {
  const gz_swept_pair *pair = trace->query->pair;
  trace->query->buries = trace->measures;
  trace->query->accuracy = trace->peaks      ? PEAK_ACCURACY
                           : trace->is_first ? GZ_FINEST_ACCURACY
                                             : INFINITY;
  *t = (region_tracer){trace,
                       trace->query,
                       pair,
                       &trace->history->pairs,
                       interval.from,
                       interval.to,
                       .touch = -INFINITY,
                       .forgiven = gz_forgiven_depth(pair->a, pair->b),
                       .round = gz_either_is_round(pair->a, pair->b),
                       .takes_buried = trace->measures};
}

graze_status gz_trace_regions(gz_region_trace *trace, gz_interval interval) {
  region_tracer t;
  begin(trace, interval, &t);
  GZ_TRY(trace->resumes ? GRAZE_OK : start_afresh(&t));
  bool coasts = trace->stopped || interval.from == interval.to;
  GZ_TRY(coasts ? GRAZE_OK : try_coasting(&t, &coasts));
  return coasts ? GRAZE_OK : advance(&t, &(gz_region_sample){.fraction = interval.to});
}

graze_status gz_pass_steady_regions(gz_region_trace *trace, bool *steady) {
  region_tracer t;
  begin(trace, (gz_interval){0, 1}, &t);
  GZ_TRY(try_coasting(&t, steady));
  if (*steady || t.touch < INFINITY) {
    return GRAZE_OK;
  }
  gz_region_sample end = {.fraction = 1};
  GZ_TRY(take(&t, &end, GZ_CROSSINGS_ONLY));
  GZ_TRY(!end.measured && any_has_vanished(&t, &end) ? take(&t, &end, GZ_BURIALS) : GRAZE_OK);
  GZ_TRY(gz_begin_region_movement(t.query, (gz_interval){0, 1}));
  *steady = !may_jump(&t, &end);
  for (cursor c = begin_pairs(&t, &end); *steady && next_pair(&c);) {
    // A pair that has parted may touch again, which the sweep did not look for.
    *steady = c.overlap && was_reported(&c) == is_reported(&c) && is_settled(&c);
  }
  return *steady ? adopt(&t, &end, false) : GRAZE_OK;
}

graze_status gz_end_region_spans(gz_region_history *history, double fraction) {
  size_t kept = 0;
  for (size_t i = 0; i < history->pairs.count; i++) {
    gz_region_state state = history->pairs.items[i];
    GZ_TRY(state.reported ? end_span(history, state.span, fraction) : GRAZE_OK);
    history->pairs.items[kept] = state;
    kept += !state.reported;
  }
  history->pairs.count = kept;
  return GRAZE_OK;
}
