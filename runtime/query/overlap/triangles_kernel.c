// Deciding candidates: in floats from the leaves' stored corners, then in floats from the true
// vertices, and then one at a time, exactly. u is 2⁻²⁴.
#include "base/simd_double.h"
#include "query/overlap/triangle_lanes.h"
#include "query/overlap/walk.h"

/// Slot pairs that are known to intersect.
typedef struct hit_list {
  uint32_t slots_a[GZ_UNDECIDED_CAPACITY], slots_b[GZ_UNDECIDED_CAPACITY];
  size_t count;
} hit_list;

GZ_INLINE void append_slots(uint32_t *to_a, uint32_t *to_b, size_t *count, const uint32_t *slots_a,
                            const uint32_t *slots_b, unsigned lanes) {
  assert(*count + GZ_LANES <= GZ_UNDECIDED_CAPACITY);
  *count = gz_append_lanes(to_a, to_b, *count, gz_load_int(slots_a), gz_load_int(slots_b), lanes);
}

/// Takes vertices of both meshes to the axes and the unit of a's tree.
typedef struct vertex_map {
  gz_d4 columns[3], offset; ///< for b
  double per_unit;          ///< for a
} vertex_map;

static vertex_map map_vertices(const gz_walk_plan *plan) {
  const gz_transform *a = &plan->a->transform, *b = &plan->b->transform;
  vertex_map map = {.per_unit = 1 / plan->a->tree->unit};
  for (int axis = 0; axis < 3; axis++) {
    map.columns[axis] = gz_doubles_of(gz_unrotate(a, gz_transform_axis(b, axis))) * map.per_unit;
  }
  map.offset = gz_doubles_of(gz_untransform_point(a, b->pose.position)) * map.per_unit;
  return map;
}

/// The corners of one pair, measured from the first.
GZ_INLINE void place_corners(const gz_walk_plan *plan, const vertex_map *map, uint32_t slot_a,
                             uint32_t slot_b, gz_f4 corners[6]) {
  const graze_tree *a = plan->a->tree, *b = plan->b->tree;
  const uint32_t *ids_a = &a->mesh->indices[3 * (size_t)a->slot_triangles[slot_a]];
  const uint32_t *ids_b = &b->mesh->indices[3 * (size_t)b->slot_triangles[slot_b]];
  gz_d4 origin = gz_doubles_of(a->vertices[ids_a[0]]) * map->per_unit,
        offset = map->offset - origin;
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    const graze_vec3 *vertex = &b->vertices[ids_b[i]];
    corners[i] = gz_narrow_doubles(gz_doubles_of(a->vertices[ids_a[i]]) * map->per_unit - origin);
    corners[3 + i] = gz_narrow_doubles((vertex->x * map->columns[0] + vertex->y * map->columns[1]) +
                                       (vertex->z * map->columns[2] + offset));
  }
}

// The normal is off by each corner's error times the opposite edge, and by its own rounding.
GZ_INLINE gz_f8 true_normal_error(const triangles *own, gz_f8 point_error, float world_error) {
  gz_f8 first[3], second[3];
  subtract(own->at[1], own->at[0], first);
  subtract(own->at[2], own->at[0], second);
  return (gz_sum_norm8(first) + gz_sum_norm8(second) + point_error) * (point_error + world_error);
}

static decisions filter_true_vertices(const gz_walk_plan *plan, const vertex_map *map,
                                      const uint32_t *slots_a, const uint32_t *slots_b) {
  gz_f4 corners[GZ_LANES][6];
  const void *rows[GZ_LANES];
  for (int lane = 0; lane < GZ_LANES; lane++) {
    place_corners(plan, map, slots_a[lane], slots_b[lane], corners[lane]);
    rows[lane] = corners[lane];
  }
  triangle_pairs pairs;
  gz_f8 reach = {0};
  GZ_UNROLL
  for (int i = 0; i < 6; i++) {
    gz_f8 columns[4];
    gz_gather4(rows, i * sizeof(gz_f4), columns);
    memcpy((i < 3 ? &pairs.a : &pairs.b)->at[i % 3], columns, 3 * sizeof(gz_f8));
    reach = gz_max8(reach, gz_sum_norm8(columns));
  }
  // Each of two corners is rounded by u of its reach, and a determinant by as much as 8u would do.
  float world_error = plan->relation.world_error;
  pairs.point_error = 12 * GZ_ROUNDOFF * reach + world_error;
  pairs.normal_error_a = true_normal_error(&pairs.a, pairs.point_error, world_error);
  pairs.normal_error_b = true_normal_error(&pairs.b, pairs.point_error, world_error);
  return filter_crossing(&pairs);
}

static unsigned decide_exactly(gz_walk *walk, const uint32_t *slots_a, const uint32_t *slots_b,
                               unsigned lanes) {
  unsigned hits = 0;
  for (; lanes && !(hits && walk->plan->detail == GRAZE_DETAIL_ANY); lanes &= lanes - 1) {
    int lane = __builtin_ctz(lanes);
    hits |= (unsigned)gz_walk_decide(walk, slots_a[lane], slots_b[lane]) << lane;
  }
  return hits;
}

static graze_status settle_undecided(gz_walk *walk) {
  const gz_walk_plan *plan = walk->plan;
  size_t count = walk->undecided_count;
  walk->undecided_count = 0;
  assert(count + GZ_LANES <= GZ_UNDECIDED_CAPACITY);
  gz_store_int(&walk->undecided_a[count], gz_splat_int((int32_t)walk->undecided_a[0]));
  gz_store_int(&walk->undecided_b[count], gz_splat_int((int32_t)walk->undecided_b[0]));
  bool worth_filtering = count > 2;
  vertex_map map = worth_filtering ? map_vertices(plan) : (vertex_map){0};
  hit_list hits;
  hits.count = 0;
  for (size_t first = 0; first < count && !gz_walk_has_enough(walk, hits.count);
       first += GZ_LANES) {
    const uint32_t *slots_a = &walk->undecided_a[first], *slots_b = &walk->undecided_b[first];
    decisions sure =
        worth_filtering ? filter_true_vertices(plan, &map, slots_a, slots_b) : (decisions){0};
    unsigned lanes = gz_first_lanes(count - first), found = lanes & sure.hit;
    if (!gz_walk_has_enough(walk, found)) {
      found |= decide_exactly(walk, slots_a, slots_b, lanes & ~(sure.hit | sure.miss));
    }
    append_slots(hits.slots_a, hits.slots_b, &hits.count, slots_a, slots_b, found);
  }
  return gz_walk_record_slots(walk, hits.slots_a, hits.slots_b, hits.count);
}

GZ_INLINE void load_candidates(const gz_triangle_batch *queue, size_t first,
                               triangle_pairs *pairs) {
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    pairs->a.at[i / 3][i % 3] = gz_load(&queue->a[i / 3][i % 3][first]);
    pairs->b.at[i / 3][i % 3] = gz_load(&queue->b[i / 3][i % 3][first]);
  }
  pairs->point_error = gz_load(&queue->errors[GZ_POINT_ERROR][first]);
  pairs->normal_error_a = gz_load(&queue->errors[GZ_NORMAL_ERROR_A][first]);
  pairs->normal_error_b = gz_load(&queue->errors[GZ_NORMAL_ERROR_B][first]);
}

static decisions filter_resting(gz_walk *walk, size_t first, unsigned lanes) {
  const gz_triangle_batch *queue = &walk->candidates;
  triangle_pairs pairs;
  load_candidates(queue, first, &pairs);
  decisions sure = filter_shadows(&pairs);
  sure.hit =
      gz_walk_level_pairs(walk, &queue->slot_a[first], &queue->slot_b[first], lanes & sure.hit);
  return sure;
}

// Resting faces come in long runs, so whichever filter served the last vector goes first.
GZ_INLINE decisions filter_candidates(gz_walk *walk, size_t first, unsigned lanes) {
  decisions sure = {0};
  bool was_resting = walk->resting;
  if (was_resting) {
    sure = filter_resting(walk, first, lanes);
    lanes &= ~(sure.hit | sure.miss);
    walk->resting = sure.hit || !lanes;
    if (!lanes) {
      return sure;
    }
  }
  triangle_pairs pairs;
  load_candidates(&walk->candidates, first, &pairs);
  decisions crossing = filter_crossing(&pairs);
  unsigned grazing = lanes & crossing.grazing;
  if (!was_resting && grazing & (grazing - 1)) {
    sure = filter_resting(walk, first, grazing);
    walk->resting = sure.hit != 0;
  }
  return (decisions){.hit = sure.hit | crossing.hit, .miss = sure.miss | crossing.miss};
}

graze_status GZ_KERNEL(gz_walk_candidates)(gz_walk *walk, bool drain) {
  gz_triangle_batch *queue = &walk->candidates;
  size_t count = queue->count;
  hit_list hits;
  hits.count = queue->count = 0;
  for (size_t first = 0; first < count && !gz_walk_has_enough(walk, hits.count);
       first += GZ_LANES) {
    const uint32_t *slots_a = &queue->slot_a[first], *slots_b = &queue->slot_b[first];
    unsigned lanes = gz_first_lanes(count - first);
    walk->context->triangle_tests += gz_count_lanes(lanes);
    decisions sure = filter_candidates(walk, first, lanes);
    append_slots(hits.slots_a, hits.slots_b, &hits.count, slots_a, slots_b, lanes & sure.hit);
    append_slots(walk->undecided_a, walk->undecided_b, &walk->undecided_count, slots_a, slots_b,
                 lanes & ~(sure.hit | sure.miss));
  }
  GZ_TRY(gz_walk_record_slots(walk, hits.slots_a, hits.slots_b, hits.count));
  if (gz_walk_is_over(walk)) {
    walk->undecided_count = 0;
  }
  return walk->undecided_count >= (drain ? 1 : GZ_UNDECIDED_BATCH) ? settle_undecided(walk)
                                                                   : GRAZE_OK;
}
