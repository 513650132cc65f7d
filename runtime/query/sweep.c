// A sweep's first touch and closest approach, from the searches of its spans.
#include "base/sort.h"
#include "geometry/nearest.h"
#include "query/legs.h"

void gz_sweeper_free(gz_sweeper *sweeper) {
  gz_sweep *sweep = sweeper->sweep;
  if (sweep) {
    gz_node_pairs_free(&sweep->tasks);
    gz_node_pairs_free(&sweep->leaves);
    gz_node_pairs_free(&sweep->deferred);
    gz_free(sweep->passage.joints.items);
    gz_free(sweep->spans.items);
    gz_free(sweep->hits.items);
    gz_free(sweep->spare.items);
    gz_free(sweep);
  }
  *sweeper = (gz_sweeper){0};
}

static double rest_size(const gz_mover *mover) {
  graze_bounds bounds = mover->placed.tree->mesh->bounds;
  return gz_max_norm(gz_sub(bounds.max, bounds.min));
}

static graze_status begin_sweep(gz_sweeper *sweeper, const gz_mover *a, const gz_mover *b) {
  if (!sweeper->sweep && !(sweeper->sweep = gz_alloc_zeroed(1, sizeof *sweeper->sweep))) {
    return gz_out_of_memory();
  }
  gz_sweep *sweep = sweeper->sweep;
  double size_a = rest_size(a), size_b = rest_size(b);
  sweep->sweeper = sweeper;
  sweep->swapped = size_b > size_a;
  sweep->goal.size = gz_min(size_a, size_b);
  return gz_passage_begin(&sweep->passage, sweep->swapped ? b : a, sweep->swapped ? a : b);
}

static bool moves(const gz_passage *passage) {
  return passage->moving_joints > 0 || passage->flex_a.start || passage->flex_b.start;
}

/// Cuts a part of the step at its corners, in order of time.
static graze_status list_spans(gz_sweep *sweep, double low, double high) {
  sweep->spans.count = 0;
  for (double position = low; position <= high;) {
    GZ_TRY(gz_check_span_count(sweep->spans.count + 1));
    double corner = gz_passage_next_corner(&sweep->passage, position);
    gz_span span = gz_span_to_corner(&position, corner, sweep->passage.age);
    GZ_TRY(GZ_PUSH(&sweep->spans, (gz_span){span.from, gz_min(span.to, high)}));
  }
  return GRAZE_OK;
}

static graze_status sort_hits(gz_sweep *sweep) {
  uint64_t *keys = sweep->hits.items;
  GZ_TRY(GZ_RESERVE(&sweep->spare, sweep->hits.count));
  gz_sort_keys(keys, sweep->spare.items, sweep->hits.count);
  size_t kept = 1;
  for (size_t i = 1; i < sweep->hits.count; i++) {
    keys[kept] = keys[i];
    kept += keys[i] != keys[kept - 1];
  }
  sweep->hits.count = kept;
  return GRAZE_OK;
}

/// Finds when the bodies are first within `distance`. There are no hits if they never are.
static graze_status search(gz_sweep *sweep, gz_span whole, double distance) {
  bool backward = whole.to < whole.from;
  GZ_TRY(list_spans(sweep, gz_min(whole.from, whole.to), gz_max(whole.from, whole.to)));
  sweep->goal.distance = distance;
  sweep->hits.count = sweep->span_count = 0;
  for (size_t i = 0, count = sweep->spans.count; i < count; i++) {
    gz_span span = sweep->spans.items[backward ? count - 1 - i : i];
    GZ_TRY(gz_passage_enter(&sweep->passage, backward ? (gz_span){span.to, span.from} : span));
    GZ_TRY(gz_passage_drop_repeats(&sweep->passage));
    GZ_TRY(gz_search_span(sweep));
    if (sweep->hits.count > 0) {
      sweep->fraction = gz_min(gz_max(sweep->fraction, span.from), span.to);
      return sort_hits(sweep);
    }
  }
  return GRAZE_OK;
}

graze_status gz_sweep_impact(gz_sweeper *sweeper, const gz_mover *a, const gz_mover *b, double from,
                             double to, gz_impact *impact) {
  *impact = (gz_impact){0};
  GZ_TRY(begin_sweep(sweeper, a, b));
  gz_sweep *sweep = sweeper->sweep;
  if (from == to || moves(&sweep->passage)) {
    GZ_TRY(search(sweep, (gz_span){from, to}, 0));
    size_t count = sweep->hits.count;
    *impact = (gz_impact){count > 0, count == 0, sweep->fraction, sweep->hits.items, count};
  }
  return GRAZE_OK;
}

/// A search along time for the closest approach of two triangles.
typedef struct descent {
  const gz_mover *movers[2];
  uint32_t triangles[2];
  gz_swept_approach *best;
} descent;

static graze_status probe(const descent *pair, double fraction, double *distance) {
  gz_triangle placed[2];
  for (int i = 0; i < 2; i++) {
    graze_pose pose;
    GZ_TRY(gz_mover_pose(pair->movers[i], fraction, &pose));
    gz_transform transform = gz_transform_of(pose);
    placed[i] = gz_mover_triangle(pair->movers[i], pair->triangles[i], fraction);
    for (int j = 0; j < 3; j++) {
      placed[i].corners[j] = gz_transform_point(&transform, placed[i].corners[j]);
    }
  }
  gz_nearest nearest = gz_nearest_triangles(&placed[0], &placed[1]);
  *distance = nearest.distance;
  if (nearest.distance < pair->best->distance) {
    *pair->best = (gz_swept_approach){true, nearest.distance, fraction, nearest.on_a, nearest.on_b};
  }
  return GRAZE_OK;
}

/// Follows the distance down from `start` to its next minimum.
static graze_status descend(const descent *pair, double start) {
  double low = start, middle = start, high = start, least, distance;
  GZ_TRY(probe(pair, start, &least));
  for (int doublings = -24; middle < 1; doublings += 2) {
    high = gz_min(start + ldexp(1, doublings), 1);
    GZ_TRY(probe(pair, high, &distance));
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
    double trial = middle + 0.382 * (far - middle);
    GZ_TRY(probe(pair, trial, &distance));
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

// Each round asks when the bodies first come closer than the best so far, and follows that pair of
// triangles to its own minimum. Every other round halves the range instead, so a pass along a fine
// mesh doesn't take a round for each triangle.
graze_status gz_sweep_closest(gz_sweeper *sweeper, const gz_mover *a, const gz_mover *b,
                              double limit, gz_swept_approach *approach) {
  *approach = (gz_swept_approach){.distance = limit};
  GZ_TRY(begin_sweep(sweeper, a, b));
  gz_sweep *sweep = sweeper->sweep;
  double floor = 0, tolerance = 2 * GZ_SWEEP_TOLERANCE * (sweep->goal.size + limit);
  for (int round = 0; moves(&sweep->passage) && approach->distance - floor > tolerance; round++) {
    bool halving = round >= 2 && round % 2 == 0;
    double level = halving ? (floor + approach->distance) / 2 : approach->distance - tolerance;
    GZ_TRY(search(sweep, (gz_span){0, 1}, level));
    if (sweep->hits.count == 0) {
      if (!halving) {
        break;
      }
      floor = level;
      continue;
    }
    graze_triangle_pair pair = gz_pair_of_key(sweep->hits.items[0]);
    GZ_TRY(descend(&(descent){{a, b}, {pair.a, pair.b}, approach}, sweep->fraction));
    // Where rounding or the search's own tolerance is the coarser, no finer answer is to be had.
    tolerance *= approach->distance > level + tolerance / 2 ? 2 : 1;
  }
  return GRAZE_OK;
}
