// The walk of a mesh against itself: one child's box against those of a whole group at a time.
#include "query/self/walk.h"
#include "query/traverse/box_lanes.h"
#include "tree/refit/displacement.h"

/// Has the sign bit for each child of `group` whose box may meet that in one lane of `other`.
GZ_INLINE gz_i8 overlaps(const gz_self_cache *cache, uint32_t group, uint32_t other, unsigned lane,
                         int ends) {
  gz_i8 overlap = gz_splat_int(-1);
  GZ_UNROLL
  for (size_t face = 0; face < 6; face++) {
    gz_i8 crosses = {0};
    GZ_UNROLL
    for (int end = 0; end < ends; end++) {
      const float *opposite = (const float *)&gz_boxes_of(cache, end, other)[(face + 3) % 6];
      crosses |= (gz_i8)(gz_boxes_of(cache, end, group)[face] + opposite[lane]);
    }
    overlap &= crosses;
  }
  return overlap;
}

/// Likewise for the triangles of leaves, but both halves of a lane must have their top bit.
GZ_INLINE gz_u8 triangles_overlap(const gz_self_cache *cache, uint32_t leaf, uint32_t other,
                                  unsigned lane, int ends) {
  gz_u8 overlap = (gz_u8){0} + 0x80008000;
  GZ_UNROLL
  for (int axis = 0; axis < 3; axis++) {
    gz_u8 crosses = {0};
    GZ_UNROLL
    for (int end = 0; end < ends; end++) {
      gz_u8 own = cache->leaf_boxes[end][leaf].axes[axis];
      crosses |= (own << 16 | own >> 16) +
                 ((const uint32_t *)&cache->leaf_boxes[end][other].axes[axis])[lane];
    }
    overlap &= crosses;
  }
  return overlap;
}

/// The children of a that are worth testing against those of b.
GZ_INLINE unsigned rows_of(const gz_self_cache *cache, uint32_t a, uint32_t b, int ends) {
  const gz_group *groups = cache->groups;
  uint32_t parent = groups[b].parent;
  return gz_bits(overlaps(cache, a, parent, b - groups[parent].first, ends));
}

/// Notes which triangles of two leaves share a hub, if a has room, and gives the entry or GZ_LANES.
static unsigned add_neighbour(const gz_self_cache *cache, uint32_t a, uint32_t b) {
  gz_leaf_neighbours *known = &cache->neighbours[a];
  unsigned unused = gz_bits(gz_equal_int(gz_load_int(known->leaves), gz_splat_int(0)));
  unsigned entry = (unsigned)__builtin_ctz(unused | 1u << GZ_LANES);
  for (int column = 0; unused && column < GZ_LANES; column++) {
    gz_i8 shared = {0};
    GZ_UNROLL
    for (int i = 0; i < 9; i++) {
      shared |= gz_equal_int(gz_splat_int((int32_t)cache->corners[b].hubs[i / 3][column]),
                             gz_load_int(cache->corners[a].hubs[i % 3]));
    }
    known->leaves[entry] = b + 1;
    known->shared[entry][column] = (uint8_t)gz_bits(shared);
  }
  return entry;
}

/// For each triangle of leaf b, those of a that a flat fan has cleared. Of two leaves at least one
/// has just been fitted, so if both are flat, the fans that they share are.
GZ_INLINE const uint8_t *cleared_triangles(const gz_self_cache *cache, uint32_t a, uint32_t b) {
  static const uint8_t none[GZ_LANES];
  const gz_leaf_neighbours *known = &cache->neighbours[a];
  if (!(cache->groups[a].flat & cache->groups[b].flat)) {
    return none;
  }
  unsigned found = gz_bits(gz_equal_int(gz_load_int(known->leaves), gz_splat_int((int32_t)b + 1)));
  unsigned entry = found ? (unsigned)__builtin_ctz(found) : add_neighbour(cache, a, b);
  return entry < GZ_LANES ? known->shared[entry] : none;
}

/// The triangles of leaf b whose boxes overlap one of a's that is not cleared.
GZ_INLINE unsigned open_triangles(const gz_self_cache *cache, uint32_t a, uint32_t b,
                                  const uint8_t *cleared, int ends) {
  gz_u8 rows = {0};
  GZ_UNROLL
  for (unsigned row = 0; row < GZ_LANES; row++) {
    rows |= triangles_overlap(cache, b, a, row, ends) >> (GZ_LANES - 1 - row);
  }
  rows = rows >> 24 & rows >> 8 & ~(gz_u8)gz_load_bytes(cleared);
  return gz_bits(-(gz_i8)rows) & ((1u << cache->groups[b].count) - 1);
}

/// Queues the rows of the listed pairs of two groups' leaves. In separate passes no pair waits for
/// the one before.
GZ_INLINE void queue_rows(gz_self_walker *walk, uint32_t first_a, uint32_t first_b,
                          const uint8_t *pairs, unsigned count, int ends) {
  const gz_self_cache *cache = walk->cache;
  const uint8_t *cleared[GZ_LANES * GZ_LANES];
  uint16_t open[GZ_LANES * GZ_LANES + 1]; // a pair, and its rows above that
  unsigned open_count = 0;
  for (unsigned i = 0; i < count; i++) {
    cleared[i] =
        cleared_triangles(cache, first_a + pairs[i] / GZ_LANES, first_b + pairs[i] % GZ_LANES);
  }
  for (unsigned i = 0; i < count; i++) {
    unsigned rows = open_triangles(cache, first_a + pairs[i] / GZ_LANES,
                                   first_b + pairs[i] % GZ_LANES, cleared[i], ends);
    open[open_count] = (uint16_t)(rows << 8 | pairs[i]);
    open_count += rows != 0;
  }
  size_t row_count = walk->row_count;
  for (unsigned i = 0; i < open_count; i++) {
    unsigned pair = (uint8_t)open[i], rows = open[i] >> 8;
    gz_store_int(&walk->row_places[row_count],
                 (int32_t)((first_b + pair % GZ_LANES) * GZ_LANES) + gz_packing_order(rows));
    gz_store_int(&walk->row_leaves[row_count], gz_splat_int((int32_t)(first_a + pair / GZ_LANES)));
    row_count += gz_count_lanes(rows);
  }
  walk->row_count = row_count;
}

GZ_INLINE graze_status test_rows(gz_self_walker *walk, int ends) {
  const gz_self_cache *cache = walk->cache;
  const gz_leaf_corners *corners = cache->corners;
  size_t count = walk->count, row_count = walk->row_count;
  walk->row_count = 0;
  for (size_t i = 0; i < row_count; i++) {
    uint32_t place = walk->row_places[i], a = place / GZ_LANES, row = place % GZ_LANES;
    uint32_t b = walk->row_leaves[i];
    gz_u8 halves = triangles_overlap(cache, b, a, row, ends);
    gz_i8 open = (gz_i8)(halves & halves << 16);
    GZ_UNROLL
    for (int j = 0; j < 9; j++) {
      gz_i8 flat = gz_splat_int(cache->flat_hubs[corners[a].hubs[j / 3][row]]);
      open &= ~gz_equal_int(flat, gz_load_int(corners[b].hubs[j % 3]));
    }
    unsigned earlier = (unsigned)(a == b) * ((2u << row) - 1);
    unsigned lanes = gz_bits(open) & ((1u << cache->groups[b].count) - 1) & ~earlier;
    if (!lanes) {
      continue;
    }
    gz_store_int(&walk->places[0][count], gz_splat_int((int32_t)place));
    gz_store_int(&walk->places[1][count], (int32_t)(b * GZ_LANES) + gz_packing_order(lanes));
    count += gz_count_lanes(lanes);
    if (count >= GZ_SELF_BATCH) {
      walk->count = count;
      GZ_TRY(GZ_KERNEL(gz_self_test_triangles)(walk, false));
      count = 0;
    }
  }
  walk->count = count;
  return GRAZE_OK;
}

static graze_status flush_rows(gz_self_walker *walk) {
  return walk->cache->ends == 1 ? test_rows(walk, 1) : test_rows(walk, 2);
}

/// Drops the listed pairs of two groups' children whose oriented boxes, in the tree, keep apart.
static unsigned drop_by_oriented_boxes(const gz_self_walker *walk, const gz_group *const groups[2],
                                       uint8_t *pairs, unsigned count) {
  const gz_self_cache *cache = walk->cache;
  graze_tree *tree = walk->search->instance->tree;
  unsigned kept = 0;
  for (unsigned first = 0; first < count; first += GZ_LANES) {
    gz_boxes boxes[2];
    gz_f8 pad = gz_splat((float)(cache->distance / tree->unit));
    for (int side = 0; side < 2; side++) {
      uint32_t nodes[GZ_LANES];
      for (unsigned lane = 0; lane < GZ_LANES; lane++) {
        unsigned pair = pairs[first + lane < count ? first + lane : first];
        nodes[lane] =
            cache->groups[groups[side]->first + (side ? pair % GZ_LANES : pair / GZ_LANES)].node;
        gz_tree_node(tree, nodes[lane]);
        pad[lane] += (float)(gz_node_displacement(tree, nodes[lane]) * (1 - cache->interval.from) /
                             tree->unit);
      }
      gz_load_boxes(tree->nodes, nodes, &boxes[side]);
    }
    gz_box_pairs both;
    gz_pair_boxes(&walk->unmoved, &boxes[0], &boxes[1], &both);
    gz_f8 sizes = gz_sum_norm8(both.half_a) + gz_sum_norm8(both.half_b) + 2 * pad;
    unsigned apart =
        gz_bits(gz_less(pad + gz_gap_error(&walk->unmoved, sizes), gz_widest_gap(&both)));
    for (unsigned rest = gz_first_lanes(count - first) & ~apart; rest; rest &= rest - 1) {
      pairs[kept++] = pairs[first + (unsigned)__builtin_ctz(rest)];
    }
  }
  return kept;
}

/// Drops those that hold no pair of triangles which the filter takes.
static unsigned drop_by_classes(const gz_self_walker *walk, const gz_group *const groups[2],
                                uint8_t *pairs, unsigned count) {
  gz_self_cache *cache = walk->cache;
  unsigned kept = 0;
  for (unsigned i = 0; i < count; i++) {
    uint64_t partners = 0;
    for (uint64_t rest = cache->classes[groups[0]->first + pairs[i] / GZ_LANES]; rest;
         rest &= rest - 1) {
      partners |= walk->search->filter->partners[0][__builtin_ctzll(rest)];
    }
    pairs[kept] = pairs[i];
    kept += (partners & cache->classes[groups[1]->first + pairs[i] % GZ_LANES]) != 0;
  }
  cache->complete &= kept == count;
  return kept;
}

static graze_status walk_groups(gz_self_walker *walk, uint32_t a, uint32_t b);

GZ_INLINE graze_status walk_children(gz_self_walker *walk, uint32_t a, uint32_t b, int ends) {
  const gz_self_cache *cache = walk->cache;
  gz_self_search *search = walk->search;
  const gz_group *group_a = &cache->groups[a], *group_b = &cache->groups[b];
  uint8_t pairs[GZ_LANES * GZ_LANES + GZ_LANES]; // each 8 · row + column
  // An inner group has been walked against itself already.
  unsigned count = 0, later = group_a->first < cache->leaf_count ? ~0u : ~1u;
  unsigned rows = a == b ? gz_first_lanes(group_a->count) : rows_of(cache, a, b, ends);
  for (; rows; rows &= rows - 1) {
    unsigned row = (unsigned)__builtin_ctz(rows);
    unsigned columns = gz_bits(overlaps(cache, b, a, row, ends)) & (a == b ? later << row : ~0u);
    columns &= group_a->dirty >> row & 1 ? GZ_ALL_LANES : group_b->dirty;
    count = gz_list_lanes(pairs, count, row, columns);
  }
  if (search->filter) {
    count = drop_by_classes(walk, (const gz_group *[]){group_a, group_b}, pairs, count);
  }
  if (group_a->oblique && group_b->oblique) {
    count = drop_by_oriented_boxes(walk, (const gz_group *[]){group_a, group_b}, pairs, count);
  }
  search->context->box_tests += count;
  search->work += count;
  search->stopped |= search->work > search->budget;
  if (group_a->first >= cache->leaf_count) {
    for (unsigned i = 0; i < count && !search->stopped; i++) {
      GZ_TRY(walk_groups(walk, group_a->first + pairs[i] / GZ_LANES,
                         group_b->first + pairs[i] % GZ_LANES));
    }
    return GRAZE_OK;
  }
  queue_rows(walk, group_a->first, group_b->first, pairs, count, ends);
  return walk->row_count >= GZ_SELF_BATCH ? flush_rows(walk) : GRAZE_OK;
}

static graze_status walk_groups(gz_self_walker *walk, uint32_t a, uint32_t b) {
  return walk->cache->ends == 1 ? walk_children(walk, a, b, 1) : walk_children(walk, a, b, 2);
}

// Each group is searched as soon as it is fitted, while its boxes are still in the CPU's cache.
static graze_status fit_and_walk(gz_self_walker *walk, uint32_t index) {
  const gz_group *group = &walk->cache->groups[index];
  for (unsigned rest = group->first < walk->cache->leaf_count ? 0 : group->dirty; rest;
       rest &= rest - 1) {
    GZ_TRY(fit_and_walk(walk, group->first + (uint32_t)__builtin_ctz(rest)));
  }
  if (walk->search->stopped) {
    return GRAZE_OK;
  }
  GZ_KERNEL(gz_self_fit_group)(walk->cache, index);
  return walk_groups(walk, index, index);
}

graze_status GZ_KERNEL(gz_self_walk)(gz_self_cache *cache, gz_self_search *search) {
  gz_self_walker walk;
  walk.cache = cache;
  walk.search = search;
  walk.row_count = walk.count = walk.feature_count = 0;
  gz_instance unmoved = {.tree = search->instance->tree, .transform = gz_transform_identity()};
  gz_relate(&unmoved, &unmoved, &walk.unmoved);
  GZ_TRY(fit_and_walk(&walk, cache->group_count - 1));
  GZ_TRY(flush_rows(&walk));
  return GZ_KERNEL(gz_self_test_triangles)(&walk, true);
}
