// A sweep's first touch and closest approach, from the searches of its intervals.
#include "geometry/nearest.h"
#include "query/ccd/search.h"
#include "query/round/round.h"
#include "query/solid/faces.h"

static const double GOLDEN_SHARE = 0.382; ///< 2 minus the golden ratio
/// A cap counts only if it is met this much sooner than the triangles, since a seam lies flush with
/// those beside it.
static const double CAP_LEAD = 0x1p-26;

static double rest_size(const gz_instance *instance) {
  graze_bounds bounds = instance->tree->mesh->bounds;
  return gz_max_norm(gz_sub(bounds.max, bounds.min));
}

static graze_status begin_sweep(gz_context *context, const gz_instance *a, const gz_instance *b) {
  if (!context->sweep && !(context->sweep = gz_alloc_zeroed(1, sizeof *context->sweep))) {
    return gz_out_of_memory();
  }
  gz_sweep *sweep = context->sweep;
  double size_a = rest_size(a), size_b = rest_size(b);
  sweep->context = context;
  sweep->cleared.distance = 0;
  sweep->swapped = size_b > size_a;
  sweep->goal = (gz_advance_goal){.size = gz_min(size_a, size_b), .advance = gz_advance};
  return gz_relative_begin(&sweep->relative, sweep->swapped ? b : a, sweep->swapped ? a : b);
}

static bool moves(const gz_relative_motion *relative) {
  return relative->moving_joints > 0 || relative->vertices_a.start || relative->vertices_b.start;
}

/// Cuts a part of the step at its breakpoints, in order of time.
static graze_status list_intervals(gz_sweep *sweep, double low, double high) {
  sweep->intervals.count = 0;
  for (double position = low; position <= high;) {
    GZ_TRY(gz_check_interval_count(sweep->intervals.count + 1));
    double breakpoint = gz_relative_next_breakpoint(&sweep->relative, position);
    gz_interval interval = gz_interval_to_breakpoint(&position, breakpoint, sweep->relative.age);
    GZ_TRY(GZ_PUSH(&sweep->intervals, (gz_interval){interval.from, gz_min(interval.to, high)}));
  }
  return GRAZE_OK;
}

/// Finds when the bodies are first within `distance`. There are no hits if they never are.
static graze_status search(gz_sweep *sweep, gz_interval whole, double distance) {
  bool backward = whole.to < whole.from;
  GZ_TRY(list_intervals(sweep, gz_min(whole.from, whole.to), gz_max(whole.from, whole.to)));
  sweep->goal.distance = distance;
  sweep->hits.count = sweep->interval_count = 0;
  for (size_t i = 0, count = sweep->intervals.count; i < count; i++) {
    gz_interval interval = sweep->intervals.items[backward ? count - 1 - i : i];
    GZ_TRY(gz_relative_enter(&sweep->relative,
                             backward ? (gz_interval){interval.to, interval.from} : interval));
    GZ_TRY(gz_relative_drop_repeats(&sweep->relative));
    GZ_TRY(gz_search_interval(sweep));
    if (sweep->hits.count > 0) {
      sweep->fraction = gz_min(gz_max(sweep->fraction, interval.from), interval.to);
      return gz_sort_unique(&sweep->hits, &sweep->context->spare);
    }
  }
  return GRAZE_OK;
}

graze_status gz_sweep_pairs(gz_context *context, const gz_instance *a, const gz_instance *b,
                            const gz_advance_goal *goal, gz_interval interval, gz_impact *impact) {
  *impact = (gz_impact){0};
  GZ_TRY(begin_sweep(context, a, b));
  gz_sweep *sweep = context->sweep;
  sweep->goal.advance = goal->advance;
  sweep->goal.data = goal->data;
  sweep->goal.filter = goal->filter;
  if (interval.from == interval.to || moves(&sweep->relative)) {
    GZ_TRY(search(sweep, interval, goal->distance));
    size_t count = sweep->hits.count;
    *impact = (gz_impact){count > 0, count == 0, sweep->fraction, sweep->hits.items, count};
  }
  return GRAZE_OK;
}

graze_status gz_sweep_surfaces(gz_context *context, const gz_instance *a, const gz_instance *b,
                               const gz_face_filter *filter, double distance, gz_interval interval,
                               gz_impact *impact) {
  if (gz_either_is_round(a, b)) {
    return gz_round_sweep(context, a, b, filter, distance, interval, impact);
  }
  return gz_sweep_pairs(
      context, a, b,
      &(gz_advance_goal){.distance = distance, .advance = gz_advance, .filter = filter}, interval,
      impact);
}

/// Moves the pairs to where the next sweep leaves them alone, and adds `first` to each.
static graze_status set_aside(gz_context *context, uint64_t first, gz_impact *impact) {
  GZ_TRY(GZ_RESERVE(&context->first_hits, impact->pair_count));
  for (size_t i = 0; i < impact->pair_count; i++) {
    context->first_hits.items[i] = first + impact->pairs[i];
  }
  impact->pairs = context->first_hits.items;
  return GRAZE_OK;
}

graze_status gz_sweep_within(gz_context *context, const gz_instance *a, const gz_instance *b,
                             double distance, double from, double to, gz_impact *impact) {
  GZ_TRY(gz_sweep_surfaces(context, a, b, NULL, distance, (gz_interval){from, to}, impact));
  gz_cap_pairs caps;
  GZ_TRY(gz_cap_pairs_of(a, b, &caps));
  GZ_TRY(caps.count > 0 ? set_aside(context, 0, impact) : GRAZE_OK);
  for (int i = 0; i < caps.count && !(impact->found && fabs(impact->fraction - from) <= CAP_LEAD);
       i++) {
    gz_interval before = {from,
                          impact->found ? impact->fraction - copysign(CAP_LEAD, to - from) : to};
    gz_impact met;
    GZ_TRY(
        gz_sweep_surfaces(context, caps.items[i].a, caps.items[i].b, NULL, distance, before, &met));
    impact->apart &= met.apart;
    if (met.found) {
      *impact = met;
      GZ_TRY(set_aside(context, caps.items[i].first, impact));
    }
  }
  return GRAZE_OK;
}

graze_status gz_sweep_impact(gz_context *context, const gz_instance *a, const gz_instance *b,
                             double from, double to, gz_impact *impact) {
  return gz_sweep_within(context, a, b, 0, from, to, impact);
}

graze_status gz_nearest_at(const gz_instance *const instances[2], graze_triangle_pair pair,
                           double fraction, gz_nearest *nearest) {
  if (gz_is_round_pair(instances[0], instances[1], pair)) {
    gz_gap gap;
    GZ_TRY(gz_round_gap_at(instances[0], instances[1], pair, fraction, false, &gap));
    *nearest = (gz_nearest){gap.distance, gap.point_a, gap.point_b};
    return GRAZE_OK;
  }
  gz_triangle placed[2];
  for (int i = 0; i < 2; i++) {
    graze_pose pose;
    GZ_TRY(gz_instance_pose(instances[i], fraction, &pose));
    gz_transform transform = gz_transform_of(pose);
    placed[i] = gz_transform_triangle(
        &transform, gz_instance_triangle(instances[i], i ? pair.b : pair.a, fraction));
  }
  *nearest = gz_nearest_triangles(&placed[0], &placed[1]);
  return GRAZE_OK;
}

/// A search along time for the closest approach of two triangles.
typedef struct descent {
  const gz_instance *instances[2];
  graze_triangle_pair triangles;
  double end; ///< the last fraction that counts
  gz_swept_approach *best;
} descent;

static graze_status sample_distance(const descent *pair, double fraction, double *distance) {
  gz_nearest nearest;
  GZ_TRY(gz_nearest_at(pair->instances, pair->triangles, fraction, &nearest));
  *distance = nearest.distance;
  if (nearest.distance < pair->best->distance) {
    *pair->best = (gz_swept_approach){true, nearest.distance, fraction, nearest.on_a, nearest.on_b};
  }
  return GRAZE_OK;
}

/// Follows the distance down from `start` to its next minimum.
static graze_status descend(const descent *pair, double start) {
  double low = start, middle = start, high = start, least, distance;
  GZ_TRY(sample_distance(pair, start, &least));
  for (int doublings = -24; middle < pair->end; doublings += 2) {
    high = gz_min(start + ldexp(1, doublings), pair->end);
    GZ_TRY(sample_distance(pair, high, &distance));
    if (distance > least) {
      break;
    }
    low = distance < least ? middle : low;
    middle = high;
    least = distance;
  }
  // A golden section of the wider side, which keeps the earlier of two equal distances.
  while (high - low > 0x1p-40) {
    double far = high - middle > middle - low ? high : low;
    double trial = middle + GOLDEN_SHARE * (far - middle);
    GZ_TRY(sample_distance(pair, trial, &distance));
    if (distance < least || (distance == least && trial < middle)) {
      *(trial < middle ? &high : &low) = middle;
      middle = trial;
      least = distance;
    } else {
      *(trial < middle ? &low : &high) = trial;
    }
  }
  return GRAZE_OK;
}

/// As gz_sweep_within, for one of several rounds of a sweep that has begun.
static graze_status first_within(gz_sweep *sweep, const gz_instance *a, const gz_instance *b,
                                 double level, gz_interval interval, gz_impact *impact) {
  if (gz_either_is_round(a, b)) {
    return gz_round_sweep(sweep->context, a, b, NULL, level, interval, impact);
  }
  GZ_TRY(search(sweep, interval, level));
  *impact =
      (gz_impact){sweep->hits.count > 0, .fraction = sweep->fraction, .pairs = sweep->hits.items};
  if (impact->found) {
    sweep->cleared.distance = level;
    sweep->cleared.fraction = sweep->fraction - 1 / GZ_TICKS;
  }
  return GRAZE_OK;
}

// Each round asks when the bodies first come closer than the best so far, and follows that pair of
// triangles to its own minimum. Every other round halves the range instead, so a pass along a fine
// mesh doesn't take a round for each triangle.
static graze_status come_closer(gz_context *context, const gz_instance *a, const gz_instance *b,
                                gz_interval interval, gz_swept_approach *approach) {
  GZ_TRY(begin_sweep(context, a, b));
  gz_sweep *sweep = context->sweep;
  double floor = 0, tolerance = 2 * GZ_SWEEP_TOLERANCE * (sweep->goal.size + approach->distance);
  for (int round = 0; moves(&sweep->relative) && approach->distance - floor > tolerance; round++) {
    bool halving = round >= 2 && round % 2 == 0;
    double level = halving ? (floor + approach->distance) / 2 : approach->distance - tolerance;
    gz_impact impact;
    GZ_TRY(first_within(sweep, a, b, level, interval, &impact));
    if (!impact.found) {
      if (!halving) {
        break;
      }
      floor = level;
      continue;
    }
    GZ_TRY(descend(&(descent){{a, b}, gz_pair_of_key(impact.pairs[0]), interval.to, approach},
                   impact.fraction));
    // Where rounding or the search's own tolerance is the coarser, no finer answer is to be had.
    tolerance *= approach->distance > level + tolerance / 2 ? 2 : 1;
  }
  return GRAZE_OK;
}

graze_status gz_sweep_closest(gz_context *context, const gz_instance *a, const gz_instance *b,
                              double limit, gz_interval interval, gz_swept_approach *approach) {
  *approach = (gz_swept_approach){.distance = limit};
  GZ_TRY(come_closer(context, a, b, interval, approach));
  gz_cap_pairs caps;
  GZ_TRY(gz_cap_pairs_of(a, b, &caps));
  for (int i = 0; i < caps.count; i++) {
    GZ_TRY(come_closer(context, caps.items[i].a, caps.items[i].b, interval, approach));
  }
  return GRAZE_OK;
}
