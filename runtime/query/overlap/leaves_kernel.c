// Two overlapping leaves: of their 64 triangle pairs, those whose boxes overlap become candidates.
// All is in the frame of leaf a, where its triangles' boxes are thin. u is 2⁻²⁴.
#include "query/overlap/flush_lanes.h"
#include "query/overlap/walk.h"
#include "query/traverse/leaf_lanes.h"

/// What the triangles of eight leaf pairs need, a pair in each lane.
typedef struct leaf_frames {
  gz_leaf_maps maps;
  gz_f8 normal_b[3], slab_low, slab_high; ///< the range of b's box along its thinnest axis
  gz_f8 thickness_a;                      ///< likewise for a, on either side of 0
  gz_f8 across[3];        ///< a direction in which the triangles of b are narrow, no longer than 1
  unsigned three_axes;    ///< the lanes in which that is worth doing
  gz_f8 half_a[2], reach; ///< no corner of either has a greater |x| + |y|
  gz_f8 point_error, normal_error_a, normal_error_b;
} leaf_frames;

/// The ratio of length to width past which a leaf is slender.
static const float SLENDER = 8;

// A bound on the error of (q - p) × (r - p) for a triangle of a leaf, which is the sum over corners
// of the corner's error × the opposite edge. Along an axis the three edges add up to at most four
// half sizes, so the steps give 8·GZ_STEP_ERROR per face of the box. Errors of `noise` in any
// direction give at most the perimeter times that.
GZ_INLINE gz_f8 normal_error(const gz_f8 half[3], gz_f8 size, gz_f8 noise) {
  gz_f8 faces = gz_madd(half[0], half[1] + half[2], half[1] * half[2]);
  return gz_madd(faces, gz_splat(8.1f * GZ_STEP_ERROR), 6 * noise * (size + noise));
}

GZ_INLINE void bound_errors(const gz_relation *relation, const gz_box_pairs *pairs,
                            leaf_frames *frames) {
  gz_f8 size_a = pairs->half_a[0] + pairs->half_a[1] + pairs->half_a[2];
  gz_f8 size_b = pairs->half_b[0] + pairs->half_b[1] + pairs->half_b[2];
  gz_f8 sizes = size_a + size_b;
  // 12u from storing a corner, 2u from unpacking it and 4u for rounding a cross product. Those of b
  // are also summed with an offset that is at most `sizes` long.
  gz_f8 noise_a = relation->vertex_error_a + 18 * GZ_ROUNDOFF * size_a;
  gz_f8 noise_b = relation->vertex_error_b + GZ_ROUNDOFF * (18 * size_b + 8 * sizes);
  frames->normal_error_a = normal_error(pairs->half_a, size_a, noise_a);
  frames->normal_error_b = normal_error(pairs->half_b, size_b, noise_b);
  // The turn's error is one linear map of a whole leaf. It can be charged to whichever leaf's plane
  // is not in question, so it only moves points: 64u, with 24u for the offset and 24u for rounding
  // the determinants.
  frames->point_error =
      noise_a + noise_b + relation->slack + (GZ_STEP_ERROR + 112 * GZ_ROUNDOFF) * sizes;
}

// The boxes of long, oblique triangles all overlap. Two bundles of them are told apart along the
// one direction that is square to both. Otherwise z will do, and for a thin leaf its slab is
// enough.
GZ_INLINE void find_across(const gz_box_pairs *pairs, leaf_frames *frames) {
  const gz_f8 *half_a = pairs->half_a, *half_b = pairs->half_b;
  gz_i8 second_b = gz_less(half_b[0], half_b[1]);
  gz_i8 along_x = gz_less(SLENDER * half_a[1], half_a[0]);
  gz_i8 along_y = gz_less(SLENDER * half_a[0], half_a[1]);
  gz_f8 length_a[3] = {(gz_f8)((gz_i8)gz_splat(1) & along_x),
                       (gz_f8)((gz_i8)gz_splat(1) & along_y)};
  gz_f8 length_b[3], square[3];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    length_b[i] = gz_select(second_b, pairs->turn[i][1], pairs->turn[i][0]);
  }
  gz_cross8(length_a, length_b, square);
  gz_i8 slender = gz_less(SLENDER * gz_min8(half_b[0], half_b[1]), gz_max8(half_b[0], half_b[1]));
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_f8 width_b = gz_select(second_b, pairs->turn[i][0], pairs->turn[i][1]);
    frames->across[i] =
        gz_select(slender, gz_select(along_x | along_y, square[i], width_b), gz_splat(i == 2));
  }
  gz_i8 thick = gz_less(gz_min8(half_a[0], half_a[1]), 2 * half_a[2]);
  frames->three_axes = gz_bits(slender | thick);
}

static void frame_leaves(const gz_walk *walk, size_t first, leaf_frames *frames) {
  const gz_walk_plan *plan = walk->plan;
  gz_boxes a, b;
  gz_box_pairs pairs;
  gz_load_boxes(plan->a->tree->nodes, &walk->leaves_a[first], &a);
  gz_load_boxes(plan->b->tree->nodes, &walk->leaves_b[first], &b);
  gz_pair_boxes(&plan->relation, &a, &b, &pairs);
  bound_errors(&plan->relation, &pairs, frames);
  find_across(&pairs, frames);
  gz_map_leaves(&a, &b, &pairs, &frames->maps);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    frames->normal_b[i] = pairs.turn[i][2];
  }
  gz_f8 middle = gz_dot8(frames->normal_b, pairs.offset);
  gz_f8 reach = pairs.half_b[2] + 2 * frames->point_error;
  frames->half_a[0] = pairs.half_a[0];
  frames->half_a[1] = pairs.half_a[1];
  frames->reach = gz_max8(pairs.half_a[0] + pairs.half_a[1],
                          gz_abs8(pairs.offset[0]) + gz_abs8(pairs.offset[1]) +
                              1.42f * gz_sum_norm8(pairs.half_b));
  frames->slab_low = middle - reach;
  frames->slab_high = middle + reach;
  frames->thickness_a = pairs.half_a[2] + frames->point_error;
}

GZ_INLINE void prefetch_leaf(const graze_tree *tree, int32_t first) {
  const char *corners = (const char *)&tree->leaf_corners[9 * (size_t)first];
  __builtin_prefetch(corners);
  __builtin_prefetch(corners + GZ_CACHE_LINE);
  __builtin_prefetch(corners + 136); // within the last of a full leaf's nine rows
}

GZ_INLINE gz_ranges range_along(gz_f8 corners[3][3], const gz_f8 directions[3], int lane) {
  return gz_range_along(corners, directions[0][lane], directions[1][lane], directions[2][lane]);
}

GZ_INLINE unsigned reach_slab(gz_ranges heights, float low, float high, int32_t count) {
  gz_i8 apart = gz_less(heights.high, gz_splat(low)) | gz_less(gz_splat(high), heights.low);
  return (0xffu >> (GZ_LANES - count)) & ~gz_bits(apart);
}

/// Lists the pairs in which each reaches the other leaf's slab, and whose ranges overlap along x
/// and y, and with three `axes`, along `across`.
GZ_INLINE void list_candidates(const leaf_frames *frames, int lane, int axes, gz_leaf_pair *pair) {
  gz_f8(*a)[3] = pair->a, (*b)[3] = pair->b;
  gz_ranges of_a[3];
  float low_b[3][GZ_LANES], high_b[3][GZ_LANES];
  gz_f8 error = gz_splat(frames->point_error[lane]);
  GZ_UNROLL
  for (int i = 0; i < axes; i++) {
    gz_ranges own =
        i < 2 ? gz_range_of(a[0][i], a[1][i], a[2][i]) : range_along(a, frames->across, lane);
    gz_ranges of_b =
        i < 2 ? gz_range_of(b[0][i], b[1][i], b[2][i]) : range_along(b, frames->across, lane);
    of_a[i] = (gz_ranges){own.low - error, own.high + error};
    gz_store(low_b[i], of_b.low);
    gz_store(high_b[i], of_b.high);
  }
  // Keeps the compiler from shuffling these out of registers: loading them again is free.
  __asm__("" : "+m"(low_b), "+m"(high_b));
  unsigned lanes_a = reach_slab(range_along(a, frames->normal_b, lane), frames->slab_low[lane],
                                frames->slab_high[lane], frames->maps.count_a[lane]);
  unsigned lanes_b = reach_slab(gz_range_of(b[0][2], b[1][2], b[2][2]), -frames->thickness_a[lane],
                                frames->thickness_a[lane], frames->maps.count_b[lane]);
  unsigned count = 0;
  GZ_UNROLL
  for (unsigned row = 0; row < GZ_LANES; row++) {
    gz_i8 apart = {0};
    GZ_UNROLL
    for (int i = 0; i < axes; i++) {
      apart |= gz_less(of_a[i].high, gz_splat(low_b[i][row])) |
               gz_less(gz_splat(high_b[i][row]), of_a[i].low);
    }
    unsigned overlap = lanes_a & ~gz_bits(apart) & -(lanes_b >> row & 1);
    count = gz_list_pairs(pair, count, row, overlap);
  }
  pair->count = count;
}

GZ_INLINE void test_crossing_leaves(const gz_walk_plan *plan, const leaf_frames *frames, int lane,
                                    gz_leaf_pair *pair) {
  gz_unpack_leaves(plan->a->tree, plan->b->tree, &frames->maps, lane, pair);
  if (frames->three_axes >> lane & 1) {
    list_candidates(frames, lane, 3, pair);
  } else {
    list_candidates(frames, lane, 2, pair);
  }
}

/// Of the leaf pairs from `first` on, the lanes of those that lie in one plane.
GZ_INLINE unsigned flush_lanes(const gz_walk *walk, size_t first, int count) {
  unsigned lanes = 0;
  for (int lane = 0; lane < count; lane++) {
    lanes |= (unsigned)(gz_level_of_leaf(&walk->flush_axes[0], walk->leaves_a[first + lane]) ==
                        gz_level_of_leaf(&walk->flush_axes[1], walk->leaves_b[first + lane]))
             << lane;
  }
  return lanes;
}

/// Records listed pairs of two leaves as hits.
GZ_INLINE graze_status record_listed(gz_walk *walk, const gz_leaf_maps *maps, int lane,
                                     const uint8_t *listed, unsigned count) {
  const gz_walk_plan *plan = walk->plan;
  uint32_t first_a = (uint32_t)maps->first_a[lane], first_b = (uint32_t)maps->first_b[lane];
  if (plan->detail == GRAZE_DETAIL_ANY) {
    return count ? gz_walk_record_slots(walk, &(uint32_t){first_a + listed[0] % GZ_LANES},
                                        &(uint32_t){first_b + listed[0] / GZ_LANES}, 1)
                 : GRAZE_OK;
  }
  gz_key_list *hits = &walk->context->hits;
  GZ_TRY(GZ_RESERVE(hits, hits->count + count + GZ_LANES));
  gz_i8 ids_a = gz_load_int(&plan->a->tree->slot_triangles[first_a]);
  gz_i8 ids_b = gz_load_int(&plan->b->tree->slot_triangles[first_b]);
  for (unsigned first = 0; first < count; first += GZ_LANES) {
    gz_i8 lanes = gz_load_bytes(&listed[first]);
    gz_i8 a = gz_permute_int(ids_a, lanes), b = gz_permute_int(ids_b, lanes >> 3);
    gz_store_keys(&hits->items[hits->count + first], plan->swapped ? b : a, plan->swapped ? a : b);
  }
  hits->count += count;
  return GRAZE_OK;
}

/// Lists the hits of two leaves that lie flush, and gives their number. `pair` gets those that are
/// still undecided.
static unsigned test_flush_leaves(const gz_walk_plan *plan, const leaf_frames *frames, int lane,
                                  gz_leaf_pair *pair, uint8_t *hits) {
  const gz_leaf_maps *maps = &frames->maps;
  float error = frames->point_error[lane];
  gz_leaf_pair seen; // only its x and y are read, so the compiler leaves out z
  gz_unpack_leaves(plan->a->tree, plan->b->tree, maps, lane, &seen);
  unsigned rows = GZ_ALL_LANES;
  GZ_UNROLL
  for (int i = 0; i < 2; i++) {
    float half = frames->half_a[i][lane] + error;
    rows &= reach_slab(gz_range_of(seen.b[0][i], seen.b[1][i], seen.b[2][i]), -half, half,
                       maps->count_b[lane]);
  }
  unsigned count = list_flush_pairs(&seen, pair, gz_first_lanes((size_t)maps->count_a[lane]), rows,
                                    error, frames->reach[lane], hits);
  if (pair->count > 0) {
    gz_unpack_leaves(plan->a->tree, plan->b->tree, maps, lane, pair);
  }
  return count;
}

static graze_status test_leaves(gz_walk *walk, const leaf_frames *frames, size_t first, int count) {
  // In two passes, so that the lists have left the store buffer before they are loaded as vectors.
  gz_leaf_pair pairs[GZ_LANES];
  uint8_t hits[GZ_LANES][sizeof pairs->listed];
  unsigned fruitful = 0, flush = walk->flush ? flush_lanes(walk, first, count) : 0,
           hit_counts[GZ_LANES];
  for (int lane = 0; lane < count; lane++) {
    if (flush >> lane & 1) {
      hit_counts[lane] = test_flush_leaves(walk->plan, frames, lane, &pairs[lane], hits[lane]);
    } else {
      test_crossing_leaves(walk->plan, frames, lane, &pairs[lane]);
    }
    fruitful |= (unsigned)(pairs[lane].count > 0) << lane;
  }
  for (unsigned rest = flush; rest; rest &= rest - 1) {
    int lane = __builtin_ctz(rest);
    walk->context->triangle_tests += hit_counts[lane];
    GZ_TRY(record_listed(walk, &frames->maps, lane, hits[lane], hit_counts[lane]));
  }
  GZ_TRY(flush ? gz_check_hit_count(walk->context->hits.count - walk->first_hit) : GRAZE_OK);
  for (; fruitful; fruitful &= fruitful - 1) {
    int lane = __builtin_ctz(fruitful);
    const gz_f8 errors[] = {[GZ_POINT_ERROR] = gz_splat(frames->point_error[lane]),
                            [GZ_NORMAL_ERROR_A] = gz_splat(frames->normal_error_a[lane]),
                            [GZ_NORMAL_ERROR_B] = gz_splat(frames->normal_error_b[lane])};
    gz_batch_pairs(&walk->candidates, &pairs[lane], frames->maps.first_a[lane],
                   frames->maps.first_b[lane], errors, GZ_COUNT_OF(errors));
    if (walk->candidates.count >= GZ_FULL_BATCH) {
      GZ_TRY(GZ_KERNEL(gz_walk_candidates)(walk, false));
    }
  }
  return GRAZE_OK;
}

static void frame_and_prefetch(const gz_walk *walk, size_t first, leaf_frames *frames) {
  frame_leaves(walk, first, frames);
  for (int lane = 0; lane < GZ_LANES; lane++) {
    prefetch_leaf(walk->plan->a->tree, frames->maps.first_a[lane]);
    prefetch_leaf(walk->plan->b->tree, frames->maps.first_b[lane]);
  }
}

graze_status GZ_KERNEL(gz_walk_leaves)(gz_walk *walk, bool drain) {
  size_t total = walk->leaf_count, kept = drain ? 0 : total % GZ_LANES;
  walk->leaf_count = kept;
  leaf_frames frames[2];
  if (kept < total) {
    assert(total + GZ_LANES <= GZ_COUNT_OF(walk->leaves_a));
    gz_store_int(&walk->leaves_a[total], gz_splat_int((int32_t)walk->leaves_a[0]));
    gz_store_int(&walk->leaves_b[total], gz_splat_int((int32_t)walk->leaves_b[0]));
    frame_and_prefetch(walk, kept, &frames[0]);
  }
  for (size_t first = kept, turn = 0; first < total && !gz_walk_is_over(walk); turn ^= 1) {
    size_t count = total - first < GZ_LANES ? total - first : GZ_LANES;
    first += count;
    if (first < total) {
      frame_and_prefetch(walk, first, &frames[turn ^ 1]);
    }
    GZ_TRY(test_leaves(walk, &frames[turn], first - count, (int)count));
  }
  return drain && walk->candidates.count + walk->undecided_count > 0
             ? GZ_KERNEL(gz_walk_candidates)(walk, true)
             : GRAZE_OK;
}
