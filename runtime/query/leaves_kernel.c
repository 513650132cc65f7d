// Two overlapping leaves: of their 64 triangle pairs, those whose boxes overlap become candidates.
// All is in the frame of leaf a, where its triangles' boxes are thin. u is 2⁻²⁴.
#include "query/box_lanes.h"
#include "query/walk.h"

/// What the triangles of eight leaf pairs need, a pair in each lane.
typedef struct leaf_frames {
  gz_f8 step_a[3];    ///< a corner of a is its steps times these
  gz_f8 step_b[3][3]; ///< a corner of b is this matrix times its steps, plus `offset`
  gz_f8 offset[3];
  gz_f8 normal_b[3], slab_low, slab_high; ///< the range of b's box along its thinnest axis
  gz_f8 thickness_a;                      ///< likewise for a, on either side of 0
  gz_f8 across[3];     ///< a direction in which the triangles of b are narrow, no longer than 1
  unsigned three_axes; ///< the lanes in which that is worth doing
  gz_f8 point_error, normal_error_a, normal_error_b;
  gz_i8 first_a, first_b, count_a, count_b;
} leaf_frames;

/// The triangles of one leaf pair, and its candidates as 8 * lane of b + lane of a.
typedef struct leaf_pair {
  gz_f8 a[3][3], b[3][3];
  uint8_t candidates[GZ_LANES * GZ_LANES + GZ_LANES];
  unsigned count;
} leaf_pair;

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
  frames->first_a = a.first;
  frames->first_b = b.first;
  frames->count_a = a.count;
  frames->count_b = b.count;
  gz_pair_boxes(&plan->relation, &a, &b, &pairs);
  bound_errors(&plan->relation, &pairs, frames);
  find_across(&pairs, frames);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    frames->step_a[i] = pairs.half_a[i] * (1.0f / GZ_LEAF_STEPS);
    frames->offset[i] = pairs.offset[i];
    frames->normal_b[i] = pairs.turn[i][2];
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      frames->step_b[i][j] = pairs.turn[i][j] * (pairs.half_b[j] * (1.0f / GZ_LEAF_STEPS));
    }
  }
  gz_f8 middle = gz_dot8(frames->normal_b, frames->offset);
  gz_f8 reach = pairs.half_b[2] + 2 * frames->point_error;
  frames->slab_low = middle - reach;
  frames->slab_high = middle + reach;
  frames->thickness_a = pairs.half_a[2] + frames->point_error;
}

GZ_INLINE void prefetch_leaf(const graze_tree *tree, int32_t first) {
  const char *corners = (const char *)&tree->leaf_corners[9 * (size_t)first];
  __builtin_prefetch(corners);
  __builtin_prefetch(corners + 64);
  __builtin_prefetch(corners + 136);
}

GZ_INLINE void unpack_triangles(const gz_walk_plan *plan, const leaf_frames *frames, int lane,
                                leaf_pair *pair) {
  gz_f8 a[3][3], b[3][3];
  gz_load_leaf(plan->a->tree, (uint32_t)frames->first_a[lane], (uint32_t)frames->count_a[lane], a);
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    pair->a[i / 3][i % 3] = a[i / 3][i % 3] * frames->step_a[i % 3][lane];
  }
  gz_load_leaf(plan->b->tree, (uint32_t)frames->first_b[lane], (uint32_t)frames->count_b[lane], b);
  GZ_UNROLL
  for (int i = 0; i < 9; i++) {
    int corner = i % 3, axis = i / 3;
    gz_f8 sum = gz_splat(frames->offset[axis][lane]);
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      sum = gz_madd(gz_splat(frames->step_b[axis][j][lane]), b[corner][j], sum);
    }
    pair->b[corner][axis] = sum;
  }
}

typedef struct ranges {
  gz_f8 low, high;
} ranges;

GZ_INLINE ranges range_of(gz_f8 p, gz_f8 q, gz_f8 r) {
  return (ranges){gz_min8(gz_min8(p, q), r), gz_max8(gz_max8(p, q), r)};
}

GZ_INLINE ranges range_along(const gz_f8 corners[3][3], const gz_f8 directions[3], int lane) {
  gz_f8 along[3] = {gz_splat(directions[0][lane]), gz_splat(directions[1][lane]),
                    gz_splat(directions[2][lane])};
  return range_of(gz_dot8(along, corners[0]), gz_dot8(along, corners[1]),
                  gz_dot8(along, corners[2]));
}

GZ_INLINE unsigned reach_slab(ranges heights, float low, float high, int32_t count) {
  gz_i8 apart = gz_less(heights.high, gz_splat(low)) | gz_less(gz_splat(high), heights.low);
  return (0xffu >> (GZ_LANES - count)) & ~gz_bits(apart);
}

/// Lists the pairs in which each reaches the other leaf's slab, and whose ranges overlap along x
/// and y, and with three `axes`, along `across`.
GZ_INLINE void list_candidates(const leaf_frames *frames, int lane, int axes, leaf_pair *pair) {
  const gz_f8(*a)[3] = (const gz_f8(*)[3])pair->a, (*b)[3] = (const gz_f8(*)[3])pair->b;
  ranges of_a[3];
  float low_b[3][GZ_LANES], high_b[3][GZ_LANES];
  gz_f8 error = gz_splat(frames->point_error[lane]);
  GZ_UNROLL
  for (int i = 0; i < axes; i++) {
    ranges own = i < 2 ? range_of(a[0][i], a[1][i], a[2][i]) : range_along(a, frames->across, lane);
    ranges of_b =
        i < 2 ? range_of(b[0][i], b[1][i], b[2][i]) : range_along(b, frames->across, lane);
    of_a[i] = (ranges){own.low - error, own.high + error};
    gz_store(low_b[i], of_b.low);
    gz_store(high_b[i], of_b.high);
  }
  // Keeps the compiler from shuffling these out of registers: loading them again is free.
  __asm__("" : "+m"(low_b), "+m"(high_b));
  unsigned lanes_a = reach_slab(range_along(a, frames->normal_b, lane), frames->slab_low[lane],
                                frames->slab_high[lane], frames->count_a[lane]);
  unsigned lanes_b = reach_slab(range_of(b[0][2], b[1][2], b[2][2]), -frames->thickness_a[lane],
                                frames->thickness_a[lane], frames->count_b[lane]);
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
    uint64_t listed = gz_lane_lists[overlap] + row * UINT64_C(0x0808080808080808);
    memcpy(&pair->candidates[count], &listed, sizeof listed);
    count += gz_count_lanes(overlap);
  }
  pair->count = count;
}

GZ_INLINE void queue_candidates(const leaf_frames *frames, int lane, const leaf_pair *pair,
                                gz_candidates *queue) {
  unsigned first = 0;
  do {
    size_t to = queue->count + first;
    gz_i8 lanes_a = gz_load_bytes(&pair->candidates[first]), lanes_b = lanes_a >> 3;
    GZ_UNROLL
    for (int i = 0; i < 9; i++) {
      gz_store(&queue->a[i / 3][i % 3][to], gz_permute(pair->a[i / 3][i % 3], lanes_a));
      gz_store(&queue->b[i / 3][i % 3][to], gz_permute(pair->b[i / 3][i % 3], lanes_b));
    }
    gz_store(&queue->point_error[to], gz_splat(frames->point_error[lane]));
    gz_store(&queue->normal_error_a[to], gz_splat(frames->normal_error_a[lane]));
    gz_store(&queue->normal_error_b[to], gz_splat(frames->normal_error_b[lane]));
    gz_store_int(&queue->slot_a[to], frames->first_a[lane] + (lanes_a & 7));
    gz_store_int(&queue->slot_b[to], frames->first_b[lane] + lanes_b);
    first += GZ_LANES;
  } while (first < pair->count);
  queue->count += pair->count;
}

static graze_status test_leaves(gz_walk *walk, const leaf_frames *frames, int count) {
  // In two passes, so that the lists have left the store buffer before they are loaded as vectors.
  leaf_pair pairs[GZ_LANES];
  unsigned fruitful = 0;
  for (int lane = 0; lane < count; lane++) {
    unpack_triangles(walk->plan, frames, lane, &pairs[lane]);
    if (frames->three_axes >> lane & 1) {
      list_candidates(frames, lane, 3, &pairs[lane]);
    } else {
      list_candidates(frames, lane, 2, &pairs[lane]);
    }
    fruitful |= (unsigned)(pairs[lane].count > 0) << lane;
  }
  for (; fruitful; fruitful &= fruitful - 1) {
    int lane = __builtin_ctz(fruitful);
    queue_candidates(frames, lane, &pairs[lane], &walk->candidates);
    if (walk->candidates.count >= GZ_CANDIDATE_BATCH) {
      GZ_TRY(GZ_KERNEL(gz_walk_candidates)(walk, false));
    }
  }
  return GRAZE_OK;
}

static void frame_and_prefetch(const gz_walk *walk, size_t first, leaf_frames *frames) {
  frame_leaves(walk, first, frames);
  for (int lane = 0; lane < GZ_LANES; lane++) {
    prefetch_leaf(walk->plan->a->tree, frames->first_a[lane]);
    prefetch_leaf(walk->plan->b->tree, frames->first_b[lane]);
  }
}

graze_status GZ_KERNEL(gz_walk_leaves)(gz_walk *walk, bool drain) {
  size_t total = walk->leaf_count, kept = drain ? 0 : total % GZ_LANES;
  walk->leaf_count = kept;
  leaf_frames frames[2];
  if (kept < total) {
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
    GZ_TRY(test_leaves(walk, &frames[turn], (int)count));
  }
  return drain && walk->candidates.count + walk->doubt_count > 0
             ? GZ_KERNEL(gz_walk_candidates)(walk, true)
             : GRAZE_OK;
}
