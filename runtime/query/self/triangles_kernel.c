// The triangles of one mesh whose boxes overlap, eight pairs at a time, along ever more separating
// axes. Those that none parts are the suspects. u is 2⁻²⁴.
#include "query/self/features.h"
#include "query/self/walk.h"
#include "query/traverse/box_lanes.h"

/// Eight pairs of triangles. Their corners are measured from the first, at each end.
typedef struct own_pair_lanes {
  gz_f8 corners[2][6][3];
  gz_f8 middle[6][3]; ///< halfway through the interval, at some scale
  gz_f8 between[3];   ///< from one centroid to the other then
} own_pair_lanes;

GZ_INLINE void load_pairs(const gz_self_cache *cache, const uint32_t *const vertices[6], int ends,
                          own_pair_lanes *pairs) {
  GZ_UNROLL
  for (int end = 0; end < ends; end++) {
    gz_f8 first[4], point[4];
    gz_self_gather(cache->points[end], vertices[0], first);
    GZ_UNROLL
    for (int i = 0; i < 6; i++) {
      gz_self_gather(cache->points[end], vertices[i], point);
      GZ_UNROLL
      for (int axis = 0; axis < 3; axis++) {
        gz_f8 offset = pairs->corners[end][i][axis] = i ? point[axis] - first[axis] : gz_splat(0);
        pairs->middle[i][axis] = end ? pairs->middle[i][axis] + offset : offset;
      }
    }
  }
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    gz_f8(*at)[3] = pairs->middle;
    pairs->between[axis] = at[3][axis] + at[4][axis] + at[5][axis] - at[1][axis] - at[2][axis];
  }
}

/// The lanes that a direction, or its opposite, parts by more than the pad at each end. A height is
/// off by at most 8u times the direction's gz_sum_norm8.
GZ_INLINE unsigned parted_along(const own_pair_lanes *pairs, const gz_f8 direction[3], float pad,
                                int ends) {
  gz_f8 forward = gz_splat(INFINITY), backward = forward;
  GZ_UNROLL
  for (int end = 0; end < ends; end++) {
    gz_f8 h[6] = {{0}};
    GZ_UNROLL
    for (int i = 1; i < 6; i++) {
      h[i] = gz_dot8(direction, pairs->corners[end][i]);
    }
    forward =
        gz_min8(forward, gz_min8(gz_min8(h[3], h[4]), h[5]) - gz_max8(gz_max8(h[0], h[1]), h[2]));
    backward =
        gz_min8(backward, gz_min8(gz_min8(h[0], h[1]), h[2]) - gz_max8(gz_max8(h[3], h[4]), h[5]));
  }
  gz_f8 least = gz_madd(gz_sum_norm8(direction), gz_splat(pad), gz_splat(0x1p-120f));
  return gz_bits(gz_less(least, gz_max8(forward, backward)));
}

/// Those of `lanes` that are parted neither square to an edge, nor by a face, nor by two edges.
GZ_INLINE unsigned never_parted(const own_pair_lanes *pairs, unsigned lanes, float pad, int ends) {
  gz_f8 edges[6][3], direction[3], across[3];
  for (int i = 0; i < 6 && lanes; i++) {
    GZ_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      edges[i][axis] = pairs->middle[i % 3 == 2 ? i - 2 : i + 1][axis] - pairs->middle[i][axis];
    }
    gz_cross8(edges[i], pairs->between, across);
    gz_cross8(edges[i], across, direction);
    lanes &= ~parted_along(pairs, direction, pad, ends);
  }
  // Each face, each face's own view of its edges, and each two edges.
  for (int face = 0; face < 6 && lanes; face += 3) {
    gz_cross8(edges[face], edges[face + 1], across);
    lanes &= ~parted_along(pairs, across, pad, ends);
    for (int i = 0; i < 6 && lanes; i++) {
      gz_cross8(edges[i], across, direction);
      lanes &= ~parted_along(pairs, direction, pad, ends);
    }
  }
  for (int i = 0; i < 9 && lanes; i++) {
    gz_cross8(edges[i / 3], edges[3 + i % 3], direction);
    lanes &= ~parted_along(pairs, direction, pad, ends);
  }
  return lanes;
}

GZ_INLINE graze_status test_features(gz_self_walker *walk, int ends) {
  size_t count = walk->feature_count;
  walk->feature_count = 0;
  uint64_t noted = 0; // the features of one pair are consecutive, and no pair has this key
  for (int i = 0; i < 6; i++) {
    gz_store_int(&walk->features[i][count], gz_splat_int((int32_t)walk->features[i][0]));
  }
  for (size_t first = 0; first < count && !walk->search->stopped; first += GZ_LANES) {
    const uint32_t *vertices[6];
    for (int i = 0; i < 6; i++) {
      vertices[i] = &walk->features[i][first];
    }
    own_pair_lanes pairs;
    load_pairs(walk->cache, vertices, ends, &pairs);
    unsigned lanes = never_parted(&pairs, gz_first_lanes(count - first), walk->cache->pad, ends);
    for (; lanes && !walk->search->stopped; lanes &= lanes - 1) {
      uint64_t key = walk->keys[first + (size_t)__builtin_ctz(lanes)];
      GZ_TRY(key == noted ? GRAZE_OK : gz_self_note_suspect(walk->cache, walk->search, key));
      noted = key;
    }
  }
  return GRAZE_OK;
}

static graze_status flush_features(gz_self_walker *walk) {
  return walk->cache->ends == 1 ? test_features(walk, 1) : test_features(walk, 2);
}

static void queue_features(gz_self_walker *walk, uint32_t place_a, uint32_t place_b) {
  const gz_self_cache *cache = walk->cache;
  gz_feature_pair features[GZ_MAX_FEATURE_PAIRS], triangles, names;
  for (int i = 0; i < 6; i++) {
    uint32_t place = i < 3 ? place_a : place_b;
    const gz_leaf_corners *leaf = &cache->corners[place / GZ_LANES];
    triangles.corners[i / 3][i % 3] = leaf->vertices[i % 3][place % GZ_LANES];
    names.corners[i / 3][i % 3] = leaf->hubs[i % 3][place % GZ_LANES];
  }
  bool neighbours = false;
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    neighbours |= names.corners[0][i / 3] == names.corners[1][i % 3];
  }
  for (int i = 0; neighbours && i < 6; i++) {
    if (isnan(cache->points[0][names.corners[i / 3][i % 3]][3])) {
      names.corners[i / 3][i % 3] = triangles.corners[i / 3][i % 3];
    }
  }
  features[0] = triangles;
  int count = neighbours ? gz_unshared_features(&triangles, &names, features) : 1;
  for (int feature = 0; feature < count; feature++) {
    for (int i = 0; i < 6; i++) {
      walk->features[i][walk->feature_count] = features[feature].corners[i / 3][i % 3];
    }
    walk->keys[walk->feature_count++] = gz_pair_key(place_a, place_b);
  }
}

/// The line between the centroids parts most triangles whose boxes overlap.
GZ_INLINE graze_status test_centroids(gz_self_walker *walk, int ends) {
  size_t count = walk->count;
  walk->count = 0;
  for (int side = 0; side < 2; side++) {
    gz_store_int(&walk->places[side][count], gz_splat_int(0));
  }
  for (size_t first = 0; first < count && !walk->search->stopped; first += GZ_LANES) {
    uint32_t listed[6][GZ_LANES];
    GZ_UNROLL
    for (int i = 0; i < 2 * GZ_LANES; i++) {
      int side = i / GZ_LANES, lane = i % GZ_LANES;
      uint32_t place = walk->places[side][first + (size_t)lane];
      GZ_UNROLL
      for (int corner = 0; corner < 3; corner++) {
        listed[3 * side + corner][lane] =
            walk->cache->corners[place / GZ_LANES].vertices[corner][place % GZ_LANES];
      }
    }
    own_pair_lanes pairs;
    load_pairs(
        walk->cache,
        (const uint32_t *[]){listed[0], listed[1], listed[2], listed[3], listed[4], listed[5]},
        ends, &pairs);
    unsigned lanes = gz_first_lanes(count - first);
    lanes &= ~parted_along(&pairs, pairs.between, walk->cache->pad, ends);
    for (; lanes; lanes &= lanes - 1) {
      size_t i = first + (size_t)__builtin_ctz(lanes);
      queue_features(walk, walk->places[0][i], walk->places[1][i]);
    }
    GZ_TRY(walk->feature_count >= GZ_SELF_BATCH ? flush_features(walk) : GRAZE_OK);
  }
  return GRAZE_OK;
}

graze_status GZ_KERNEL(gz_self_test_triangles)(gz_self_walker *walk, bool drain) {
  walk->search->context->triangle_tests += walk->count;
  walk->search->work += walk->count / GZ_LANES;
  GZ_TRY(gz_check_interrupt());
  GZ_TRY(walk->cache->ends == 1 ? test_centroids(walk, 1) : test_centroids(walk, 2));
  return drain && walk->feature_count ? flush_features(walk) : GRAZE_OK;
}
