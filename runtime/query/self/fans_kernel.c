// The floats of the vertices that have changed, and the test of their fans. u is 2⁻²⁴.
//
// Seen along some direction, let a fan's triangles all turn one way, and go round its hub once. If
// every altitude then exceeds the pad, so does every distance between their unshared features.
// That clears all the neighbours of a smooth mesh with one test for each vertex.
#include "base/simd_double.h"
#include "query/self/cache.h"
#include "query/traverse/box_lanes.h"
#include "tree/refit/displacement.h"

enum {
  /// The spokes of larger fans are loaded twice.
  KEPT_SPOKES = 16
};

static void list_hubs(gz_self_cache *cache, uint32_t index) {
  const gz_group *group = &cache->groups[index];
  if (index >= cache->leaf_count) {
    for (unsigned rest = group->dirty; rest; rest &= rest - 1) {
      list_hubs(cache, group->first + (uint32_t)__builtin_ctz(rest));
    }
    return;
  }
  uint32_t *listed = cache->dirty_hubs, count = cache->dirty_hub_count;
  uint8_t *is_listed = cache->is_listed;
  for (int corner = 0; corner < 3; corner++) {
    GZ_UNROLL
    for (int lane = 0; lane < GZ_LANES; lane++) {
      uint32_t hub = listed[count] = cache->corners[index].hubs[corner][lane];
      count += !is_listed[hub];
      is_listed[hub] = true;
    }
  }
  cache->dirty_hub_count = count;
}

static void list_dirty_hubs(gz_self_cache *cache) {
  cache->dirty_hub_count = 0;
  if (cache->dirty_leaf_count < cache->leaf_count) {
    list_hubs(cache, cache->group_count - 1);
    return;
  }
  cache->dirty_hub_count = cache->fans.hub_count;
  memcpy(cache->dirty_hubs, cache->fans.hubs, cache->fans.hub_count * sizeof(uint32_t));
}

GZ_INLINE void place_points(gz_self_cache *cache, const graze_tree *tree, int ends, bool moving) {
  const graze_vec3 *last = tree->vertices;
  const graze_vec3 *first = moving ? gz_tree_vertex_motion(tree).start : last;
  const double to_go[2] = {1 - cache->interval.to, 1 - cache->interval.from};
  gz_d4 origin = gz_doubles_of(cache->origin), per_unit = gz_splat_double(1 / cache->unit);
  for (uint32_t i = 0, count = cache->dirty_hub_count; i < count; i++) {
    uint32_t hub = cache->dirty_hubs[i], vertex = hub;
    bool torn = false;
    do {
      vertex = cache->fans.next_twin[vertex];
      torn |= vertex != hub &&
              !(gz_equal(last[vertex], last[hub]) && gz_equal(first[vertex], first[hub]));
      gz_d4 point = gz_doubles_of(last[vertex]), back = gz_doubles_of(first[vertex]) - point;
      GZ_UNROLL
      for (int end = 0; end < ends; end++) {
        gz_d4 offset = moving ? point - origin + to_go[end] * back : point - origin;
        cache->points[end][vertex] = gz_narrow_doubles(offset * per_unit);
      }
    } while (vertex != hub);
    if (torn) {
      cache->points[0][hub][3] = NAN;
    }
    cache->is_listed[hub] = false;
  }
}

/// Eight fans, one in each lane.
typedef struct fan_lanes {
  const uint32_t *rims[GZ_LANES];
  int lasts[GZ_LANES]; ///< the last place on each
  int longest;
  gz_f8 hubs[2][4];
} fan_lanes;

/// For each end, from the hubs to a vertex of their rims, or past a rim's end, to its last. Gives
/// NaN where that vertex is torn, or else 0.
GZ_INLINE gz_f8 load_spokes(const gz_self_cache *cache, const fan_lanes *fans, int place, int ends,
                            bool alike, gz_f8 spokes[2][3]) {
  uint32_t rim[GZ_LANES];
  GZ_UNROLL
  for (int lane = 0; lane < GZ_LANES; lane++) {
    rim[lane] = fans->rims[lane][alike || place < fans->lasts[lane] ? place : fans->lasts[lane]];
  }
  gz_f8 points[4];
  GZ_UNROLL
  for (int end = ends - 1; end >= 0; end--) {
    gz_self_gather(cache->points[end], rim, points);
    GZ_UNROLL
    for (int axis = 0; axis < 3; axis++) {
      spokes[end][axis] = points[axis] - fans->hubs[end][axis];
    }
  }
  return points[3];
}

/// Two unit vectors square to each other and to `normal`, after Duff and others (2017).
GZ_INLINE void plane_across(const gz_f8 normal[3], gz_f8 plane[2][3]) {
  gz_f8 scale = 1 / gz_sqrt8(gz_dot8(normal, normal));
  gz_f8 x = normal[0] * scale, y = normal[1] * scale, z = normal[2] * scale;
  gz_f8 sign = gz_select((gz_i8)z, gz_splat(-1), gz_splat(1));
  gz_f8 a = -1 / (sign + z), b = x * y * a;
  memcpy(plane[0], (gz_f8[]){1 + sign * x * x * a, sign * b, -sign * x}, sizeof plane[0]);
  memcpy(plane[1], (gz_f8[]){b, sign + y * y * a, -y}, sizeof plane[1]);
}

/// Spokes as seen along their fans' normals.
typedef struct flat_spokes {
  gz_f8 x[2], y[2]; ///< for each end
  gz_f8 length;     ///< neither is longer
} flat_spokes;

GZ_INLINE flat_spokes flatten(gz_f8 plane[2][3], gz_f8 spokes[2][3], int ends) {
  flat_spokes flat = {0};
  GZ_UNROLL
  for (int end = 0; end < ends; end++) {
    flat.x[end] = gz_dot8(plane[0], spokes[end]);
    flat.y[end] = gz_dot8(plane[1], spokes[end]);
    flat.length = gz_max8(flat.length, gz_abs8(flat.x[end]) + gz_abs8(flat.y[end]));
  }
  return flat;
}

typedef struct winding {
  gz_i8 failed;
  gz_i8 crossings; ///< of the x axis
} winding;

// Twice a triangle's area is a quadratic in time, and no less than its least Bernstein coefficient.
// A flat spoke is within 20u of the true one, and a product's rounding is worth 8u of altitude.
GZ_INLINE void turn(winding *state, const flat_spokes *from, const flat_spokes *to, gz_f8 pad,
                    int ends, gz_i8 lanes) {
  gz_f8 least = pad * (from->length + to->length);
  gz_i8 wide = gz_less(least, gz_nmadd(from->y[0], to->x[0], from->x[0] * to->y[0]));
  if (ends == 2) {
    gz_f8 middle = gz_nmadd(from->y[0], to->x[1], from->x[0] * to->y[1]) +
                   gz_nmadd(from->y[1], to->x[0], from->x[1] * to->y[0]);
    wide &= gz_less(least + least, middle) &
            gz_less(least, gz_nmadd(from->y[1], to->x[1], from->x[1] * to->y[1]));
  }
  state->failed |= lanes & ~wide;
  state->crossings -= lanes & ((gz_i8)from->y[0] ^ (gz_i8)to->y[0]) >> 31;
}

/// The lanes whose fans keep apart. An open fan is closed by a spoke opposite the mean of its own.
/// Most are `alike`, closed and of one length, for which the compiler leaves that out.
GZ_INLINE gz_i8 test_fans(const gz_self_cache *cache, const fan_lanes *fans, gz_i8 open, int ends,
                          bool alike) {
  gz_f8 spokes[2][3], previous[2][3], opposite[2][3], normal[3] = {{0}}, plane[2][3];
  gz_f8 pad = cache->pad + fans->hubs[0][3] + load_spokes(cache, fans, 0, ends, alike, spokes);
  gz_i8 lengths = gz_load_int((const uint32_t *)fans->lasts) + 1;
  gz_f8 kept[KEPT_SPOKES][2][3];
  gz_f8 share = -1 / gz_to_float(lengths);
  GZ_UNROLL
  for (int i = 0; i < 3 * ends; i++) {
    opposite[i / 3][i % 3] = share * spokes[i / 3][i % 3];
  }
  for (int place = 1; place < fans->longest; place++) {
    GZ_UNROLL
    for (int i = 0; i < 3 * ends; i++) {
      kept[(place - 1) % KEPT_SPOKES][i / 3][i % 3] = previous[i / 3][i % 3] = spokes[i / 3][i % 3];
    }
    pad += load_spokes(cache, fans, place, ends, alike, spokes);
    gz_f8 weight = gz_select(place - lengths, share, gz_splat(0));
    GZ_UNROLL
    for (int end = 0; end < ends; end++) {
      gz_f8 area[3];
      gz_cross8(previous[end], spokes[end], area);
      GZ_UNROLL
      for (int axis = 0; axis < 3; axis++) {
        normal[axis] += area[axis];
        opposite[end][axis] = gz_madd(weight, spokes[end][axis], opposite[end][axis]);
      }
    }
  }
  memcpy(kept[(fans->longest - 1) % KEPT_SPOKES], spokes, ends * sizeof spokes[0]);
  plane_across(normal, plane);
  winding state = {0};
  // A closed rim ends as it begins.
  flat_spokes from = flatten(plane, spokes, ends),
              to = alike ? from : flatten(plane, opposite, ends);
  if (!alike) {
    turn(&state, &from, &to, pad, ends, open);
  }
  for (int place = alike; place < fans->longest; place++) {
    from = to;
    if (fans->longest > KEPT_SPOKES) {
      load_spokes(cache, fans, place, ends, alike, kept[place % KEPT_SPOKES]);
    }
    to = flatten(plane, kept[place % KEPT_SPOKES], ends);
    turn(&state, &from, &to, pad, ends,
         alike   ? gz_splat_int(-1)
         : place ? (place - lengths) >> 31
                 : open);
  }
  return ~state.failed & gz_equal_int(state.crossings, gz_splat_int(2));
}

static void mark_not_flat(gz_self_cache *cache, uint32_t hub) {
  cache->flat_hubs[hub] = GZ_NO_HUB;
  uint32_t vertex = hub;
  do {
    cache->points[0][vertex][3] = -fabsf(cache->points[0][vertex][3]);
    vertex = cache->fans.next_twin[vertex];
  } while (vertex != hub);
}

GZ_INLINE void test_dirty_fans(gz_self_cache *cache, int ends) {
  const uint32_t *starts = cache->fans.starts, *rims = cache->fans.rims;
  uint32_t *hubs = cache->dirty_hubs;
  gz_store_int(&hubs[cache->dirty_hub_count], gz_splat_int((int32_t)hubs[0]));
  for (; hubs < cache->dirty_hubs + cache->dirty_hub_count; hubs += GZ_LANES) {
    fan_lanes fans;
    fans.longest = 0;
    uint32_t open[GZ_LANES];
    bool alike = true;
    GZ_UNROLL
    for (int lane = 0; lane < GZ_LANES; lane++) {
      uint32_t start = starts[hubs[lane]], end = starts[hubs[lane] + 1];
      int last = fans.lasts[lane] = (int)(end - start - 1);
      fans.rims[lane] = &rims[start];
      fans.longest = last < fans.longest ? fans.longest : last + 1;
      open[lane] = rims[start] != rims[end - 1] ? UINT32_MAX : 0;
      alike &= !open[lane] & (last == fans.lasts[0]);
    }
    GZ_UNROLL
    for (int end = 0; end < ends; end++) {
      gz_self_gather(cache->points[end], hubs, fans.hubs[end]);
    }
    unsigned flat = gz_bits(alike ? test_fans(cache, &fans, (gz_i8){0}, ends, true)
                                  : test_fans(cache, &fans, gz_load_int(open), ends, false));
    GZ_UNROLL
    for (int lane = 0; lane < GZ_LANES; lane++) {
      cache->flat_hubs[hubs[lane]] = (int32_t)hubs[lane];
    }
    for (unsigned rest = GZ_ALL_LANES & ~flat; rest; rest &= rest - 1) {
      mark_not_flat(cache, hubs[__builtin_ctz(rest)]);
    }
  }
}

void GZ_KERNEL(gz_self_test_fans)(gz_self_cache *cache, const graze_tree *tree) {
  list_dirty_hubs(cache);
  if (cache->ends == 1 && cache->interval.from == 1) {
    place_points(cache, tree, 1, false);
  } else {
    place_points(cache, tree, 2, cache->interval.from < 1);
  }
  if (cache->ends == 1) {
    test_dirty_fans(cache, 1);
  } else {
    test_dirty_fans(cache, 2);
  }
}
