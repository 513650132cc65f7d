// Swept self-collision: conservative advancement of each suspect's unshared features.
#include "geometry/nearest.h"
#include "mesh/topology.h"
#include "query/ccd/advance.h"
#include "query/overlap/walk.h"
#include "query/self/features.h"
#include "query/self/search.h"
#include "query/self/self.h"

enum {
  /// Twins that part or join count as shared until they are this many times the noise apart. So a
  /// seam that opens is no touch.
  SEAM_NOISES = 64,
  /// A search of a smooth mesh takes about one unit of work for each triangle.
  WORK_PER_TRIANGLE = 4,
  /// No search is given up before it has done this much.
  LEAST_RESTART_WORK = 4096,
};

typedef struct self_sweep {
  gz_self_search search;
  const uint32_t *welded;
  const graze_vec3 *first, *last; ///< the vertices at each end of the step
  gz_interval whole;
  double distance; ///< that counts as a touch
  double horizon;  ///< the progress through `whole` past which a touch is of no use
  double early;    ///< a horizon before this makes a shorter stride worth starting
  double fraction; ///< of the first touch so far
} self_sweep;

/// Two triangles, and the progress over which each corner of one is a twin to each of the other.
typedef struct suspect {
  gz_feature_pair triangles;
  double noise;
  gz_interval shared[3][3];
} suspect;

static double fraction_at(const self_sweep *sweep, double progress) {
  gz_interval whole = sweep->whole;
  return progress == 1 ? whole.to : whole.from + progress * (whole.to - whole.from);
}

static graze_vec3 vertex_at(const self_sweep *sweep, uint32_t vertex, double progress) {
  double fraction = fraction_at(sweep, progress);
  return fraction == 1 ? sweep->last[vertex]
                       : gz_lerp(sweep->first[vertex], sweep->last[vertex], fraction);
}

/// It covers the rounding of the lines, of the time, and of the world vertices.
static double noise_of(const self_sweep *sweep, double reach) {
  graze_vec3 position = sweep->search.instance->transform.pose.position;
  return 0x1p-44 * reach + 0x1p-46 * gz_sum_norm(position) + 0x1p-1000;
}

static gz_interval shared_progress(const self_sweep *sweep, uint32_t a, uint32_t b, double noise) {
  const gz_interval never = {INFINITY, INFINITY}, always = {-INFINITY, INFINITY};
  if (sweep->welded[a] != sweep->welded[b]) {
    return never;
  }
  graze_vec3 start = gz_sub(vertex_at(sweep, a, 0), vertex_at(sweep, b, 0));
  graze_vec3 move = gz_sub(gz_sub(vertex_at(sweep, a, 1), vertex_at(sweep, b, 1)), start);
  double speed = gz_norm(move);
  if (speed <= noise) {
    return gz_norm(start) <= noise ? always : never;
  }
  double nearest = gz_min(gz_max(-gz_dot(start, gz_normalize(move)) / speed, 0), 1);
  double half = SEAM_NOISES * noise / speed;
  return gz_norm(gz_add(start, gz_scale(move, nearest))) <= noise
             ? (gz_interval){nearest - half, nearest + half}
             : never;
}

static suspect suspect_of(const self_sweep *sweep, uint32_t a, uint32_t b) {
  const uint32_t *indices = sweep->search.instance->tree->mesh->indices;
  suspect pair;
  double reach = 0;
  for (size_t i = 0; i < 6; i++) {
    uint32_t vertex = indices[3 * (size_t)(i < 3 ? a : b) + i % 3];
    pair.triangles.corners[i / 3][i % 3] = vertex;
    reach =
        gz_max(reach, gz_max(gz_sum_norm(sweep->first[vertex]), gz_sum_norm(sweep->last[vertex])));
  }
  pair.noise = noise_of(sweep, reach);
  for (int i = 0; i < 9; i++) {
    pair.shared[i / 3][i % 3] = shared_progress(sweep, pair.triangles.corners[0][i / 3],
                                                pair.triangles.corners[1][i % 3], pair.noise);
  }
  return pair;
}

/// Gives equal names to the corners that are shared just after `progress`, and says until when.
static double name_corners(const suspect *pair, double progress, gz_feature_pair *names) {
  *names = (gz_feature_pair){{{0, 1, 2}, {3, 4, 5}}};
  double until = 1;
  for (int i = 0; i < 9; i++) {
    gz_interval shared = pair->shared[i / 3][i % 3];
    if (shared.from > progress) {
      until = gz_min(until, shared.from);
    } else if (shared.to > progress) {
      until = gz_min(until, shared.to);
      uint32_t kept = names->corners[0][i / 3], lost = names->corners[1][i % 3];
      for (int j = 0; j < 6; j++) {
        uint32_t *name = &names->corners[j / 3][j % 3];
        *name = *name == lost ? kept : *name;
      }
    }
  }
  return until;
}

static graze_status advance_features(const self_sweep *sweep, const gz_feature_pair *features,
                                     gz_interval part, double noise, double *progress) {
  gz_straight_pair pair = {.distance = sweep->distance, .noise = noise};
  for (int i = 0; i < 6; i++) {
    uint32_t vertex = features->corners[i / 3][i % 3];
    pair.first[i / 3].corners[i % 3] = vertex_at(sweep, vertex, part.from);
    pair.last[i / 3].corners[i % 3] = vertex_at(sweep, vertex, part.to);
  }
  double length = part.to - part.from, share;
  GZ_TRY(gz_advance_straight(&pair, (sweep->horizon - part.from) / length, &share));
  *progress = gz_min(*progress, part.from + share * length);
  return GRAZE_OK;
}

/// Like gz_advance, it depends on the two triangles and the interval alone.
static graze_status first_touch(const self_sweep *sweep, uint32_t a, uint32_t b, double *progress) {
  suspect pair = suspect_of(sweep, a, b);
  *progress = INFINITY;
  for (gz_interval part = {0, 0}; part.to < 1 && part.to <= sweep->horizon && *progress > 1;) {
    gz_feature_pair names, features[GZ_MAX_FEATURE_PAIRS];
    part = (gz_interval){part.to, name_corners(&pair, part.to, &names)};
    for (int i = gz_unshared_features(&pair.triangles, &names, features); i-- > 0;) {
      GZ_TRY(advance_features(sweep, &features[i], part, pair.noise, progress));
    }
  }
  return GRAZE_OK;
}

static graze_status keep_first_touch(gz_self_search *search, uint32_t a, uint32_t b) {
  self_sweep *sweep = (self_sweep *)search;
  gz_key_list *hits = &search->context->self_hits;
  double progress = INFINITY;
  GZ_TRY(gz_takes_faces(search->filter, a, b) ? first_touch(sweep, a, b, &progress) : GRAZE_OK);
  if (progress > 1) {
    return GRAZE_OK;
  }
  double fraction = gz_round_to_tick(fraction_at(sweep, progress));
  if (hits->count == 0 || gz_comes_before(sweep->whole, fraction, sweep->fraction)) {
    hits->count = 0;
    sweep->fraction = fraction;
    sweep->horizon = gz_horizon_of(sweep->whole, fraction);
    // Most of a stride that holds many touches is past the first.
    search->stopped |= sweep->horizon < sweep->early && search->work > LEAST_RESTART_WORK;
  }
  GZ_TRY(fraction == sweep->fraction ? GZ_PUSH(hits, gz_pair_key(a, b)) : GRAZE_OK);
  return gz_check_hit_count(hits->count);
}

static graze_status stop_at_touch(gz_self_search *search, uint32_t a, uint32_t b) {
  self_sweep *sweep = (self_sweep *)search;
  double progress;
  GZ_TRY(first_touch(sweep, a, b, &progress));
  if (progress <= 1) {
    sweep->horizon = -1;
    search->stopped = true;
  }
  return GRAZE_OK;
}

static graze_status begin_sweep(gz_context *context, const gz_instance *instance, gz_interval whole,
                                double distance, self_sweep *sweep) {
  const graze_tree *tree = instance->tree;
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(tree->mesh, &topology));
  gz_vertex_motion motion =
      instance->deforming ? gz_tree_vertex_motion(tree) : (gz_vertex_motion){0};
  *sweep = (self_sweep){.search = {context, instance, .budget = SIZE_MAX},
                        .welded = topology->welded,
                        .first = motion.start ? motion.start : tree->vertices,
                        .last = tree->vertices,
                        .whole = whole,
                        .distance = distance,
                        .horizon = 1};
  // No pair that keeps farther apart is found to touch, or to share a corner.
  graze_bounds box =
      motion.start ? gz_bounds_merge(tree->bounds, motion.start_bounds) : tree->bounds;
  sweep->search.distance = distance + 2 * SEAM_NOISES * noise_of(sweep, gz_bounds_reach(box)) +
                           2 * GZ_SWEEP_TOLERANCE * gz_max_norm(gz_sub(box.max, box.min));
  return GRAZE_OK;
}

static graze_status search_between(self_sweep *sweep, double from, double to, size_t budget) {
  from = fraction_at(sweep, from);
  to = fraction_at(sweep, to);
  sweep->search.interval = (gz_interval){gz_min(from, to), gz_max(from, to)};
  sweep->search.budget = budget;
  return gz_self_search_run(&sweep->search);
}

// Boxes that move far against each other overlap far too many others. A search that costs several
// times what the mesh does at rest is given up, and the interval is taken in shorter strides.
static graze_status search_in_strides(self_sweep *sweep) {
  size_t triangles = sweep->search.instance->tree->mesh->triangle_count;
  size_t least = WORK_PER_TRIANGLE * triangles + LEAST_RESTART_WORK, budget = least;
  bool measured = false;
  for (double at = 0, stride = 1; at <= sweep->horizon;) {
    double target = gz_min(at + stride, sweep->horizon);
    bool shortest = target - at < 0x1p-20 || sweep->whole.from == sweep->whole.to;
    sweep->early = shortest ? -INFINITY : at + (target - at) / 4;
    GZ_TRY(search_between(sweep, at, target, shortest ? SIZE_MAX : budget));
    if (sweep->search.stopped && sweep->horizon < sweep->early) {
      continue;
    }
    sweep->early = -INFINITY;
    if (sweep->search.stopped && at <= sweep->horizon) {
      stride = (target - at) / 4;
      GZ_TRY(measured ? GRAZE_OK : search_between(sweep, at, at, SIZE_MAX));
      budget = measured ? budget : least + 4 * sweep->search.work;
      measured = true;
    } else if (target < sweep->horizon) {
      at = target;
      stride *= 2 * sweep->search.work < budget ? 2 : 1;
      measured = false;
    } else {
      break;
    }
  }
  return GRAZE_OK;
}

graze_status gz_sweep_self(gz_context *context, const gz_instance *instance, double from, double to,
                           gz_impact *impact) {
  return gz_sweep_self_among(context, instance, NULL, 0, (gz_interval){from, to}, impact);
}

graze_status gz_sweep_self_among(gz_context *context, const gz_instance *instance,
                                 const gz_face_filter *filter, double distance,
                                 gz_interval interval, gz_impact *impact) {
  *impact = (gz_impact){0};
  double from = interval.from, to = interval.to;
  self_sweep sweep;
  GZ_TRY(begin_sweep(context, instance, interval, distance, &sweep));
  sweep.search.filter = filter;
  if (sweep.first == sweep.last && from != to) {
    return GRAZE_OK;
  }
  gz_key_list *hits = &context->self_hits;
  hits->count = 0;
  sweep.search.visit = keep_first_touch;
  GZ_TRY(search_in_strides(&sweep));
  GZ_TRY(gz_sort_unique(hits, &context->spare));
  double fraction = gz_min(gz_max(sweep.fraction, gz_min(from, to)), gz_max(from, to));
  *impact = (gz_impact){hits->count > 0, hits->count == 0, fraction, hits->items, hits->count};
  return GRAZE_OK;
}

graze_status gz_self_may_meet(gz_context *context, const gz_instance *instance, double margin,
                              bool *may_meet) {
  self_sweep sweep;
  GZ_TRY(begin_sweep(context, instance, (gz_interval){0, 1}, 2 * margin, &sweep));
  sweep.search.visit = stop_at_touch;
  GZ_TRY(search_in_strides(&sweep));
  *may_meet = sweep.horizon < 0;
  return GRAZE_OK;
}
