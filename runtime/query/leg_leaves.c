// The bottom of a leg's task tree, in doubles: the triangles of one leaf of a, against the boxes
// and then the triangles of b. All is in a's frame, and each shape is the hull of its two ends.
#include "geometry/nearest.h"
#include "query/legs.h"

enum {
  /// Fractions are rounded to this many parts, so that touches at one moment are seen as such.
  TICKS = 1 << 30
};

typedef struct swept_triangle {
  uint32_t id;
  int count;
  graze_vec3 corners[6];
  graze_bounds bounds;
} swept_triangle;

/// What lies beyond `low` or `high` along the unit `direction` is out of a triangle's reach.
typedef struct slab {
  graze_vec3 direction;
  double low, high;
} slab;

typedef struct target {
  swept_triangle triangle; ///< its bounds are grown by the leg's reach
  slab flat;               ///< along its normal
  slab facing;             ///< toward the last box of b, if a distance is to be kept
} target;

typedef struct swept_box {
  graze_vec3 centers[2], arms[2][3];
  double radius; ///< around that
} swept_box;

typedef struct leaf_search {
  gz_sweep *sweep;
  gz_leg *leg;
  target targets[GRAZE_LEAF_TRIANGLES];
  const gz_leaf_rings *rings; ///< the targets', if there is a spindle
} leaf_search;

static void range_along(const swept_triangle *triangle, graze_vec3 direction, double *low,
                        double *high) {
  *low = INFINITY;
  *high = -INFINITY;
  for (int i = 0; i < triangle->count; i++) {
    double height = gz_dot(direction, triangle->corners[i]);
    *low = gz_min(*low, height);
    *high = gz_max(*high, height);
  }
}

static slab slab_around(const leaf_search *search, const swept_triangle *triangle,
                        graze_vec3 toward) {
  const gz_sweep *sweep = search->sweep;
  double squared = gz_dot(toward, toward), reach = search->leg->reach;
  slab result = {.direction = squared > 0x1p-900 ? gz_scale(toward, 1 / sqrt(squared))
                                                 : gz_normalize(toward)};
  if (sweep->acceleration > 0) {
    double along = gz_passage_acceleration_along(&sweep->passage, GZ_WHOLE_BODY, result.direction);
    reach = gz_min(reach, sweep->margin + (reach - sweep->margin) * along / sweep->acceleration);
  }
  range_along(triangle, result.direction, &result.low, &result.high);
  result.low -= reach;
  result.high += reach;
  return result;
}

static bool triangle_reaches(const swept_triangle *triangle, const slab *within) {
  double low, high;
  range_along(triangle, within->direction, &low, &high);
  return low <= within->high && high >= within->low;
}

static bool box_reaches(const swept_box *box, const slab *within) {
  double low = INFINITY, high = -INFINITY;
  for (int end = 0; end < 2; end++) {
    double middle = gz_dot(within->direction, box->centers[end]), half = box->radius;
    for (int axis = 0; axis < 3; axis++) {
      half += fabs(gz_dot(within->direction, box->arms[end][axis]));
    }
    low = gz_min(low, middle - half);
    high = gz_max(high, middle + half);
  }
  return low <= within->high && high >= within->low;
}

/// `to_a` is NULL for a triangle of a.
static void sweep_triangle(const leaf_search *search, const gz_mover *mover, uint32_t slot,
                           const gz_transform *const to_a[2], swept_triangle *swept) {
  const graze_tree *tree = mover->placed.tree;
  swept->id = tree->slot_triangles[slot];
  swept->count = to_a || mover->flexing ? 6 : 3;
  gz_triangle triangle = gz_tree_triangle(tree, swept->id);
  for (int end = 0; end < swept->count / 3; end++) {
    if (mover->flexing) {
      double progress = end ? search->leg->to : search->leg->from;
      triangle = gz_mover_triangle(mover, swept->id,
                                   gz_passage_fraction(&search->sweep->passage, progress));
    }
    for (int i = 0; i < 3; i++) {
      graze_vec3 corner = triangle.corners[i];
      swept->corners[3 * end + i] = to_a ? gz_transform_point(to_a[end], corner) : corner;
    }
  }
  swept->bounds = gz_bounds_of_points(swept->corners, (size_t)swept->count);
}

static graze_bounds sweep_box(const leaf_search *search, uint32_t index, const gz_node *node,
                              swept_box *box) {
  const gz_passage *passage = &search->sweep->passage;
  const graze_tree *tree = passage->b->placed.tree;
  graze_vec3 center, arms[3];
  gz_node_box(tree, node, &center, arms);
  box->radius = passage->flex_b.start ? gz_node_travel(tree, index) : 0;
  graze_bounds bounds = gz_bounds_empty();
  for (int end = 0; end < 2; end++) {
    const gz_transform *to_a = end ? &search->leg->end : &search->leg->start;
    graze_vec3 half = {0, 0, 0}, middle = box->centers[end] = gz_transform_point(to_a, center);
    for (int axis = 0; axis < 3; axis++) {
      box->arms[end][axis] = gz_rotate(to_a, arms[axis]);
      half = gz_add(half, gz_abs(box->arms[end][axis]));
    }
    bounds = gz_bounds_merge(bounds, (graze_bounds){gz_sub(middle, half), gz_add(middle, half)});
  }
  return gz_bounds_grow(bounds, box->radius);
}

/// Keeps a touch unless an earlier one is known, and then looks no further than it.
static graze_status note_touch(const leaf_search *search, uint64_t key, double progress) {
  gz_sweep *sweep = search->sweep;
  gz_span span = sweep->passage.span;
  double forward = span.to < span.from ? -1 : 1;
  double fraction = floor(gz_passage_fraction(&sweep->passage, progress) * TICKS + 0.5) / TICKS;
  if (sweep->hits.count == 0 || forward * fraction < forward * sweep->fraction) {
    sweep->hits.count = 0;
    sweep->fraction = fraction;
    double past = forward * (fraction - span.from) + 1.0 / TICKS;
    sweep->goal.horizon = past < sweep->passage.length ? past / sweep->passage.length : 1;
    gz_leg *leg = search->leg;
    if (sweep->goal.horizon < leg->to) {
      leg->to = gz_max(sweep->goal.horizon, leg->from);
      GZ_TRY(gz_passage_transform(&sweep->passage, leg->to, &leg->end));
    }
  }
  return fraction == sweep->fraction ? GZ_PUSH(&sweep->hits, key) : GRAZE_OK;
}

/// Those of the `live` targets whose rings reach another.
static unsigned within_ring(const leaf_search *search, unsigned live, gz_ring ring) {
  for (unsigned rest = live; rest; rest &= rest - 1) {
    int i = __builtin_ctz(rest);
    live ^= (unsigned)(gz_ring_gap(search->rings->each[i], ring) > search->sweep->goal.distance)
            << i;
  }
  return live;
}

static const gz_leaf_rings *rings_of_b(gz_sweep *sweep, uint32_t leaf) {
  return gz_rings_of(&sweep->rings_b, &sweep->passage, sweep->passage.b, leaf);
}

static graze_status search_triangles(const leaf_search *search, unsigned live, uint32_t index,
                                     const gz_node *leaf) {
  gz_sweep *sweep = search->sweep;
  const gz_leaf_rings *rings = search->rings ? rings_of_b(sweep, index) : NULL;
  const gz_transform *const ends[2] = {&search->leg->start, &search->leg->end};
  for (uint32_t slot = leaf->first; slot < leaf->first + leaf->count; slot++) {
    unsigned rest = rings ? within_ring(search, live, rings->each[slot - leaf->first]) : live;
    if (!rest) {
      continue;
    }
    swept_triangle b;
    sweep_triangle(search, sweep->passage.b, slot, ends, &b);
    for (; rest; rest &= rest - 1) {
      const target *a = &search->targets[__builtin_ctz(rest)];
      if (!gz_bounds_overlap(a->triangle.bounds, b.bounds) || !triangle_reaches(&b, &a->flat) ||
          (sweep->goal.distance > 0 && !triangle_reaches(&b, &a->facing))) {
        continue;
      }
      double progress;
      uint32_t id = a->triangle.id;
      sweep->sweeper->triangle_tests++;
      GZ_TRY(gz_advance(&sweep->passage, &sweep->goal, id, b.id, &progress));
      if (progress <= 1) {
        GZ_TRY(note_touch(search, sweep->swapped ? gz_pair_key(b.id, id) : gz_pair_key(id, b.id),
                          progress));
      }
    }
  }
  return gz_check_hit_count(sweep->hits.count);
}

static bool target_reaches(const leaf_search *search, target *a, const swept_box *box,
                           graze_bounds bounds) {
  if (!gz_bounds_overlap(a->triangle.bounds, bounds) || !box_reaches(box, &a->flat)) {
    return false;
  }
  if (search->sweep->goal.distance == 0) {
    return true;
  }
  const graze_vec3 *corners = a->triangle.corners;
  gz_nearest nearest =
      gz_nearest_point_triangle(gz_lerp(box->centers[0], box->centers[1], 0.5),
                                &(gz_triangle){{corners[0], corners[1], corners[2]}});
  a->facing = slab_around(search, &a->triangle, gz_sub(nearest.on_a, nearest.on_b));
  return box_reaches(box, &a->facing);
}

/// `live` has a bit for each target that may reach the node.
static graze_status search_node(leaf_search *search, unsigned live, uint32_t index) {
  const gz_node *node = gz_tree_node(search->sweep->passage.b->placed.tree, index);
  swept_box box;
  graze_bounds bounds = sweep_box(search, index, node, &box);
  search->sweep->sweeper->box_tests++;
  for (unsigned rest = live; rest; rest &= rest - 1) {
    int i = __builtin_ctz(rest);
    live &= target_reaches(search, &search->targets[i], &box, bounds) ? ~0u : ~(1u << i);
  }
  if (!live || node->count) {
    return live ? search_triangles(search, live, index, node) : GRAZE_OK;
  }
  GZ_TRY(search_node(search, live, node->first));
  return search_node(search, live, node->first + 1);
}

graze_status gz_leg_leaf(gz_sweep *sweep, gz_leg *leg, uint32_t leaf_a, uint32_t node_b) {
  leaf_search search;
  search.sweep = sweep;
  search.leg = leg;
  const gz_passage *passage = &sweep->passage;
  search.rings =
      passage->spindle ? gz_rings_of(&sweep->rings_a, passage, passage->a, leaf_a) : NULL;
  if (search.rings && gz_tree_node(passage->b->placed.tree, node_b)->count &&
      gz_ring_gap(search.rings->all, rings_of_b(sweep, node_b)->all) > sweep->goal.distance) {
    return GRAZE_OK;
  }
  const gz_node *leaf = gz_tree_node(passage->a->placed.tree, leaf_a);
  for (uint32_t i = 0; i < leaf->count; i++) {
    target *a = &search.targets[i];
    sweep_triangle(&search, passage->a, leaf->first + i, NULL, &a->triangle);
    const graze_vec3 *corners = a->triangle.corners;
    graze_vec3 normal = gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
    a->flat = slab_around(&search, &a->triangle, normal);
    a->triangle.bounds = gz_bounds_grow(a->triangle.bounds, leg->reach);
  }
  return search_node(&search, (1u << leaf->count) - 1, node_b);
}
