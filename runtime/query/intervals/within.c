// From a moment apart, a sweep finds the next touch; toward one, a backward sweep finds the last.
// Between two touches, a witness proves that there is no gap, or else the interval is halved.
//
// What is found must not depend on the order of any walk. So a witness that was remembered, or that
// an any-hit walk came upon, may settle only a whole interval, where no sample could differ.
#include "query/intervals/within.h"

#include "query/round/round.h"
#include "query/self/self.h"
#include "query/solid/convex.h"
#include "query/solid/faces.h"

enum {
  CANDIDATES = 8, ///< for a witness, from each sample
  /// The halvings that one contact may take in a step. Each edge that a tip slides over takes up to
  /// 22. A gap that is missed for want of them joins two contacts, and never hides one.
  HALVINGS = 96,
  SELF_HALVINGS = 12, ///< each of which refits and searches a whole mesh
};

/// Whatever the budget, an interval is halved until they move no more than this share of the size.
static const double LONGEST_UNPROVED = 1.0 / 16;

typedef enum standing {
  UNKNOWN,
  BEYOND,
  LINGERING,
  ON_SURFACES,
  INSIDE
} standing;

typedef struct sample {
  double fraction;
  standing standing;
  bool complete; ///< its candidates were chosen from all the pairs that there are
  int count;
  uint64_t candidates[CANDIDATES];
} sample;

typedef struct tracer {
  gz_within *within;
  const gz_swept_pair *pair;
  const sample *start, *end;
  double opened; ///< when the open interval began, or else the start
  int budget;
  size_t samples;
} tracer;

static bool is_self(const gz_swept_pair *pair) {
  return pair->a == pair->b;
}

static uint64_t scramble(uint64_t key) {
  return key * 0x9e3779b97f4a7c15; // one to one
}

/// Keeps those that scramble to the least: a fair spread, whatever order they come in.
static void choose_candidates(sample *at, const uint64_t *keys, size_t count) {
  at->count = 0;
  for (size_t i = 0; i < count; i++) {
    int place = at->count < CANDIDATES ? at->count++ : CANDIDATES;
    for (; place > 0 && scramble(keys[i]) < scramble(at->candidates[place - 1]); place--) {
      if (place < CANDIDATES) {
        at->candidates[place] = at->candidates[place - 1];
      }
    }
    if (place < CANDIDATES) {
      at->candidates[place] = keys[i];
    }
  }
}

static sample sample_of(const gz_impact *impact) {
  sample at = {.fraction = impact->fraction, .standing = ON_SURFACES, .complete = true};
  choose_candidates(&at, impact->pairs, impact->pair_count);
  return at;
}

static graze_status sweep(const gz_swept_pair *pair, double distance, double from, double to,
                          gz_impact *impact) {
  return is_self(pair)
             ? gz_sweep_self(pair->context, pair->a, from, to, impact)
             : gz_sweep_within(pair->context, pair->a, pair->b, distance, from, to, impact);
}

graze_status gz_find_lingering(const gz_swept_pair *pair, double fraction, gz_impact *impact) {
  return sweep(pair, pair->tolerance, fraction, fraction, impact);
}

static graze_status note_touch(const tracer *trace, sample *at, const gz_touch *touch) {
  gz_within *within = trace->within;
  at->standing = touch->inside ? INSIDE : touch->count > 0 ? ON_SURFACES : BEYOND;
  choose_candidates(at, touch->pairs, touch->count);
  if (at == trace->end && within->distance == 0) {
    GZ_TRY(GZ_RESERVE(within->end_pairs, touch->count + 1));
    if (touch->count > 0) {
      memcpy(within->end_pairs->items, touch->pairs, touch->count * sizeof *touch->pairs);
    }
    within->end = *touch;
    within->end.pairs = within->end_pairs->items;
  }
  return GRAZE_OK;
}

/// Any two triangles that are well within the distance will do, and those around a point that is
/// known to come near cost far less than the nearest two.
static graze_status look_near_point(const tracer *trace, const gz_frozen_pair *frozen, sample *at) {
  const gz_gap *known = trace->within->nearest;
  if (!known || gz_either_is_round(frozen->a, frozen->b)) {
    return GRAZE_OK;
  }
  gz_triangle own = gz_world_face(frozen->b, known->triangles.b);
  graze_vec3 point = gz_lerp(own.corners[0], gz_lerp(own.corners[1], own.corners[2], 0.5), 2.0 / 3);
  double distance = trace->within->distance,
         limit = (known->distance + distance) / 2 - trace->pair->rounding;
  gz_foot foot = gz_nearest_within(frozen->a, point, limit, 0);
  uint64_t key = gz_pair_key(foot.triangle, known->triangles.b);
  return foot.distance < limit ? note_touch(trace, at, &(gz_touch){.pairs = &key, .count = 1})
                               : GRAZE_OK;
}

static graze_status look_for_distance(const tracer *trace, const gz_frozen_pair *frozen,
                                      sample *at) {
  const gz_swept_pair *pair = trace->pair;
  double distance = trace->within->distance;
  GZ_TRY(look_near_point(trace, frozen, at));
  if (at->standing == ON_SURFACES) {
    return GRAZE_OK;
  }
  gz_gap gap;
  GZ_TRY(gz_surface_distance(pair->context, frozen->a, frozen->b, distance + pair->tolerance,
                             &(gz_hint){0}, &gap));
  uint64_t key = gap.distance < INFINITY ? gz_pair_key(gap.triangles.a, gap.triangles.b) : 0;
  gz_touch touch = {.pairs = &key, .count = 1};
  bool strictly = gap.distance < distance - gz_min(pair->rounding, distance / 2);
  GZ_TRY(strictly ? GRAZE_OK : gz_find_touch_inside(pair->context, frozen->a, frozen->b, &touch));
  GZ_TRY(note_touch(trace, at, &touch));
  if (at->standing == BEYOND && gap.distance < INFINITY) {
    at->standing = LINGERING;
    choose_candidates(at, &key, 1);
  }
  return GRAZE_OK;
}

static graze_status look_for_touch(const tracer *trace, const gz_frozen_pair *frozen, sample *at,
                                   graze_detail detail) {
  const gz_within *within = trace->within;
  gz_touch touch;
  GZ_TRY(gz_find_touch(trace->pair->context, within->threads, frozen->a, frozen->b, detail,
                       within->warm, &touch));
  return note_touch(trace, at, &touch);
}

/// A sweep can't tell a gap of a few roundings from contact, so that counts as contact.
static graze_status look_for_lingering(const tracer *trace, sample *at) {
  gz_impact touch;
  GZ_TRY(sweep(trace->pair, 0, at->fraction, at->fraction, &touch));
  bool strictly = touch.found;
  GZ_TRY(strictly || is_self(trace->pair) ? GRAZE_OK
                                          : gz_find_lingering(trace->pair, at->fraction, &touch));
  gz_touch faces = gz_touch_of_faces(trace->pair->a, trace->pair->b, touch.pairs, touch.pair_count);
  GZ_TRY(note_touch(trace, at, &faces));
  choose_candidates(at, touch.pairs, touch.pair_count);
  at->standing = strictly ? ON_SURFACES : touch.found ? LINGERING : BEYOND;
  at->complete = true;
  return GRAZE_OK;
}

static graze_status look(tracer *trace, sample *at, graze_detail detail) {
  if (at->standing != UNKNOWN && (at->complete || detail == GRAZE_DETAIL_ANY)) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_check_interval_count(++trace->samples));
  bool for_touch = trace->within->distance == 0;
  gz_frozen_pair frozen;
  GZ_TRY(gz_freeze(trace->pair, at->fraction, &frozen));
  graze_status status = for_touch ? look_for_touch(trace, &frozen, at, detail)
                                  : look_for_distance(trace, &frozen, at);
  gz_thaw(&frozen);
  GZ_TRY(status);
  at->complete = !for_touch || detail == GRAZE_DETAIL_ALL || at->standing != ON_SURFACES;
  return for_touch && at->standing == BEYOND && trace->within->open ? look_for_lingering(trace, at)
                                                                    : GRAZE_OK;
}

/// For surfaces that a sweep has shown to be apart.
static graze_status look_inside(tracer *trace, sample *at) {
  if (at->standing != UNKNOWN || at->fraction < 1 || trace->within->distance > 0) {
    return look(trace, at, trace->within->detail);
  }
  gz_touch touch;
  GZ_TRY(gz_find_touch_inside(trace->pair->context, trace->pair->a, trace->pair->b, &touch));
  at->complete = true;
  return note_touch(trace, at, &touch);
}

static graze_status enter(tracer *trace, const gz_impact *impact) {
  trace->within->open = true;
  trace->opened = impact->fraction;
  return trace->within->enter(trace->within->data, impact);
}

static graze_status leave(tracer *trace, double fraction) {
  trace->within->open = trace->within->lingering = false;
  return trace->within->leave(trace->within->data, fraction);
}

/// Bisects for a change that no surfaces made, as when a solid is turned inside out around a
/// piece. It gives the moment next to the change that is on the side of `inner`.
static graze_status find_unseen_change(tracer *trace, double inner, double outer,
                                       double *fraction) {
  double trial = outer;
  while (fabs(inner - outer) > GZ_MOMENT) {
    sample at = {.fraction = trial};
    GZ_TRY(look(trace, &at, GRAZE_DETAIL_ANY));
    *(at.standing >= ON_SURFACES ? &inner : &outer) = trial;
    trial = (inner + outer) / 2;
  }
  *fraction = inner;
  return GRAZE_OK;
}

static graze_status find_first(tracer *trace, const sample *from, sample *to, gz_impact *impact) {
  const gz_swept_pair *pair = trace->pair;
  double distance = trace->within->distance;
  if (distance > 0) {
    // A pair that only stays at the distance does not come within it.
    GZ_TRY(sweep(pair, distance - gz_min(pair->tolerance, distance / 2), from->fraction,
                 to->fraction, impact));
    GZ_TRY(impact->found ? GRAZE_OK : look(trace, to, GRAZE_DETAIL_ALL));
    if (!impact->found && to->standing < ON_SURFACES) {
      return GRAZE_OK;
    }
  }
  return sweep(pair, distance, from->fraction, to->fraction, impact);
}

static graze_status trace_between(tracer *trace, sample *from, sample *to, int floor);

static graze_status try_witnesses(const tracer *trace, const sample *from, const sample *to,
                                  uint64_t *witness, double sag, bool *lasts) {
  uint64_t keys[2 * CANDIDATES];
  memcpy(keys, to->candidates, (size_t)to->count * sizeof *keys);
  memcpy(&keys[to->count], from->candidates, (size_t)from->count * sizeof *keys);
  gz_witness_goal goal = {{from->fraction, to->fraction}, trace->within->distance, sag};
  return gz_find_witness(trace->pair, &goal, keys, (size_t)to->count + (size_t)from->count, witness,
                         lasts);
}

/// Whether depth proves that the contact lasts, from its end alone or with `both` from each.
static graze_status try_depth(const tracer *trace, const sample *from, const sample *to, bool both,
                              bool *lasts) {
  gz_interval interval = {from->fraction, to->fraction};
  double late, early = 0;
  GZ_TRY(gz_share_kept_by_depth(trace->pair, interval, to->fraction, to->candidates,
                                (size_t)to->count, both ? 0.5 : 1, &late));
  GZ_TRY(both && late < 1
             ? gz_share_kept_by_depth(trace->pair, interval, from->fraction, from->candidates,
                                      (size_t)from->count, 1 - late, &early)
             : GRAZE_OK);
  *lasts = early + late >= 1;
  return GRAZE_OK;
}

/// The distance of two convex solids is convex in a shift of either. So while that runs straight,
/// they are never farther apart than at one of the two ends.
static graze_status try_convexity(const tracer *trace, const sample *from, const sample *to,
                                  bool *lasts) {
  const gz_swept_pair *pair = trace->pair;
  *lasts = !is_self(pair);
  GZ_TRY(*lasts ? gz_runs_straight(pair, (gz_interval){from->fraction, to->fraction}, lasts)
                : GRAZE_OK);
  GZ_TRY(*lasts ? gz_is_convex(pair->a, lasts) : GRAZE_OK);
  return *lasts ? gz_is_convex(pair->b, lasts) : GRAZE_OK;
}

/// A piece stays inside until the surfaces meet: moves `inside` to there, or else to `other`.
static graze_status skip_inside(const tracer *trace, sample *inside, const sample *other) {
  gz_impact impact;
  GZ_TRY(sweep(trace->pair, trace->within->distance, inside->fraction, other->fraction, &impact));
  *inside = impact.found ? sample_of(&impact) : *other;
  return GRAZE_OK;
}

/// Looks for gaps between two moments of an open interval. The budget must not fall below `floor`.
static graze_status find_gaps(tracer *trace, sample *from, sample *to, int floor) {
  bool lasts = trace->within->lasts || to->fraction - from->fraction <= 2 * GZ_MOMENT;
  bool complete = from->complete && to->complete;
  GZ_TRY(lasts || complete ? GRAZE_OK
                           : try_witnesses(trace, from, to, trace->within->witness, 0, &lasts));
  GZ_TRY(lasts || complete ? GRAZE_OK : try_depth(trace, from, to, false, &lasts));
  if (lasts) {
    return GRAZE_OK;
  }
  GZ_TRY(look(trace, from, GRAZE_DETAIL_ALL));
  GZ_TRY(look(trace, to, GRAZE_DETAIL_ALL));
  if (from->standing == BEYOND) {
    GZ_TRY(leave(trace, from->fraction));
    return trace_between(trace, from, to, floor);
  }
  // Convexity waits for the witnesses if there may be some, since the next step starts from one.
  bool inside = from->standing == INSIDE || to->standing == INSIDE;
  GZ_TRY(inside ? try_convexity(trace, from, to, &lasts) : GRAZE_OK);
  if (lasts) {
    return GRAZE_OK;
  }
  sample first = *from, last = *to;
  GZ_TRY(first.standing == INSIDE ? skip_inside(trace, &first, &last) : GRAZE_OK);
  GZ_TRY(last.standing == INSIDE && first.fraction < last.fraction
             ? skip_inside(trace, &last, &first)
             : GRAZE_OK);
  if (last.fraction - first.fraction <= 2 * GZ_MOMENT) {
    return GRAZE_OK;
  }
  uint64_t witness = last.candidates[0];
  GZ_TRY(try_witnesses(trace, &first, &last, &witness, 0, &lasts));
  *trace->within->witness = witness;
  GZ_TRY(lasts ? GRAZE_OK : try_convexity(trace, &first, &last, &lasts));
  GZ_TRY(lasts ? GRAZE_OK : try_depth(trace, &first, &last, true, &lasts));
  if (!lasts && trace->budget <= floor) {
    double speed;
    GZ_TRY(gz_relative_speed(trace->pair, (gz_interval){first.fraction, last.fraction},
                             trace->within->distance, &speed));
    lasts = speed * (last.fraction - first.fraction) <= LONGEST_UNPROVED * trace->pair->size;
  }
  if (lasts) {
    return GRAZE_OK;
  }
  trace->budget -= trace->budget > floor;
  sample middle = {.fraction = (first.fraction + last.fraction) / 2};
  GZ_TRY(look(trace, &middle, GRAZE_DETAIL_ALL));
  GZ_TRY(trace_between(trace, &first, &middle, floor + (trace->budget - floor) / 4));
  return trace_between(trace, &middle, &last, floor);
}

static int halvings(const gz_swept_pair *pair) {
  return is_self(pair) ? SELF_HALVINGS : HALVINGS;
}

/// For an open interval that is over by `to`.
static graze_status find_parting(tracer *trace, sample *from, const sample *to, int floor) {
  gz_within *within = trace->within;
  gz_impact impact;
  GZ_TRY(sweep(trace->pair, within->distance, to->fraction, trace->opened, &impact));
  if (impact.found) {
    sample last = sample_of(&impact);
    // The contact before a true gap gets a budget of its own.
    trace->budget += last.fraction < to->fraction ? halvings(trace->pair) / 2 : 0;
    GZ_TRY(find_gaps(trace, from, &last, floor));
    return within->open ? leave(trace, last.fraction) : GRAZE_OK;
  }
  double fraction = within->lingering ? within->last_touch : trace->opened;
  GZ_TRY(look(trace, from, GRAZE_DETAIL_ANY));
  GZ_TRY(from->standing == INSIDE
             ? find_unseen_change(trace, from->fraction, to->fraction, &fraction)
             : GRAZE_OK);
  return leave(trace, fraction);
}

static graze_status trace_between(tracer *trace, sample *from, sample *to, int floor) {
  sample entry;
  if (!trace->within->open) {
    gz_impact impact;
    GZ_TRY(find_first(trace, from, to, &impact));
    if (!impact.found) {
      // Surfaces that were apart, and have neither moved nor jumped, still are.
      GZ_TRY(impact.apart || !trace->within->disturbed ? look_inside(trace, to)
                                                       : look(trace, to, trace->within->detail));
      if (to->standing < ON_SURFACES) {
        return GRAZE_OK;
      }
      impact = (gz_impact){0};
      GZ_TRY(find_unseen_change(trace, to->fraction, from->fraction, &impact.fraction));
      return enter(trace, &impact);
    }
    entry = sample_of(&impact);
    if (from == trace->start && trace->within->disturbed && entry.fraction > from->fraction &&
        !is_self(trace->pair)) {
      GZ_TRY(look(trace, from, GRAZE_DETAIL_ANY));
      impact = from->standing == INSIDE ? (gz_impact){.fraction = from->fraction} : impact;
    }
    from = &entry;
    GZ_TRY(enter(trace, &impact));
  }
  GZ_TRY(look(trace, to, trace->within->detail));
  return to->standing == BEYOND ? find_parting(trace, from, to, floor)
                                : find_gaps(trace, from, to, floor);
}

graze_status gz_trace_within(gz_within *within, gz_interval interval) {
  sample from = {.fraction = interval.from}, to = {.fraction = interval.to};
  tracer trace = {within, within->pair, &from, &to, interval.from, halvings(within->pair), 0};
  if (within->start.count > 0 && !within->lasts) {
    from.complete = true;
    GZ_TRY(note_touch(&trace, &from, &within->start));
  }
  GZ_TRY(trace_between(&trace, &from, &to, 0));
  bool lingering = within->open && to.standing == LINGERING;
  if (lingering) {
    gz_impact impact;
    GZ_TRY(sweep(within->pair, within->distance, interval.to, trace.opened, &impact));
    within->last_touch = impact.found        ? impact.fraction
                         : within->lingering ? within->last_touch
                                             : trace.opened;
  }
  within->lingering = lingering;
  return GRAZE_OK;
}

graze_status gz_contact_lasts(const gz_swept_pair *pair, double sag, bool *lasts) {
  sample from = {0}, to = {.fraction = 1};
  gz_warm_start cold = {0};
  gz_within within = {.threads = 1, .warm = &cold};
  tracer trace = {.within = &within, .pair = pair};
  // This decides how the step goes on, so no remembered witness may have a say.
  GZ_TRY(look(&trace, &to, GRAZE_DETAIL_ALL));
  uint64_t witness = to.candidates[0];
  *lasts = false;
  return to.standing == ON_SURFACES ? try_witnesses(&trace, &from, &to, &witness, sag, lasts)
                                    : GRAZE_OK;
}

graze_status gz_share_that_lasts(const gz_swept_pair *pair, const gz_touch *start, double *share) {
  assert(start->count > 0);
  sample from = {0};
  choose_candidates(&from, start->pairs, start->count);
  gz_witness_goal goal = {.interval = {0, 1}};
  bool lasts;
  uint64_t witness = from.candidates[0];
  *share = 1;
  GZ_TRY(gz_find_witness(pair, &goal, from.candidates, (size_t)from.count, &witness, &lasts));
  return lasts ? GRAZE_OK
               : gz_share_kept_by_depth(pair, goal.interval, 0, from.candidates, (size_t)from.count,
                                        0, share);
}
