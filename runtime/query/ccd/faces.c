// The bottom of a sub-interval's task tree where floats won't do, for a leaf that is far larger
// than what it meets, or for vertices that move: the triangles of one leaf of a, against the boxes
// and then the triangles of b. All is in a's frame, and each shape is the hull of its two ends.
#include "query/ccd/search.h"
#include "query/traverse/box.h"

enum {
  CLASS_LEVELS = 3 ///< below a node, that are read to learn whether a filter takes any of it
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
  swept_triangle triangle; ///< its bounds are grown by the sub-interval's reach
  slab flat;               ///< along its normal
  slab facing;             ///< toward the last box of b, if a distance is to be kept
} target;

typedef struct swept_box {
  graze_vec3 centers[2], arms[2][3];
  double radius; ///< around that
} swept_box;

typedef struct leaf_search {
  gz_sweep *sweep;
  gz_subinterval *sub;
  target targets[GRAZE_LEAF_TRIANGLES];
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
  double squared = gz_dot(toward, toward), reach = search->sub->reach;
  slab result = {.direction = squared > 0x1p-900 ? gz_scale(toward, 1 / sqrt(squared))
                                                 : gz_normalize(toward)};
  if (sweep->acceleration > 0) {
    double along =
        gz_relative_acceleration_along(&sweep->relative, GZ_WHOLE_BODY, result.direction);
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

static void sweep_triangle(const leaf_search *search, bool is_b, uint32_t slot,
                           swept_triangle *swept) {
  const gz_instance *instance = is_b ? search->sweep->relative.b : search->sweep->relative.a;
  const gz_transform *const to_a[2] = {&search->sub->start, &search->sub->end};
  const graze_tree *tree = instance->tree;
  swept->id = tree->slot_triangles[slot];
  swept->count = is_b || instance->deforming ? 6 : 3;
  gz_triangle triangle = gz_tree_triangle(tree, swept->id);
  for (int end = 0; end < swept->count / 3; end++) {
    if (instance->deforming) {
      double progress = end ? search->sub->to : search->sub->from;
      triangle = gz_instance_triangle(instance, swept->id,
                                      gz_relative_fraction(&search->sweep->relative, progress));
    }
    for (int i = 0; i < 3; i++) {
      graze_vec3 corner = triangle.corners[i];
      swept->corners[3 * end + i] = is_b ? gz_transform_point(to_a[end], corner) : corner;
    }
  }
  swept->bounds = gz_bounds_of_points(swept->corners, (size_t)swept->count);
}

static graze_bounds sweep_box(const leaf_search *search, uint32_t index, const gz_node *node,
                              swept_box *box) {
  const gz_relative_motion *relative = &search->sweep->relative;
  const graze_tree *tree = relative->b->tree;
  static const gz_transform unmoved = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .pose.rotation.w = 1};
  gz_box own = gz_world_box(tree, &unmoved, node, 0);
  box->radius = relative->vertices_b.start ? gz_node_displacement(tree, index) : 0;
  graze_bounds bounds = gz_bounds_empty();
  for (int end = 0; end < 2; end++) {
    const gz_transform *to_a = end ? &search->sub->end : &search->sub->start;
    graze_vec3 half = {0, 0, 0}, middle = box->centers[end] = gz_transform_point(to_a, own.center);
    for (int axis = 0; axis < 3; axis++) {
      box->arms[end][axis] =
          gz_rotate(to_a, gz_scale(own.axes[axis], gz_component(own.half, axis)));
      half = gz_add(half, gz_abs(box->arms[end][axis]));
    }
    bounds = gz_bounds_merge(bounds, (graze_bounds){gz_sub(middle, half), gz_add(middle, half)});
  }
  return gz_bounds_grow(bounds, box->radius);
}

static graze_status pass_on(gz_sweep *sweep, gz_subinterval *sub, uint32_t a, uint32_t b) {
  if (!gz_sweep_is_rigid(sweep)) {
    return gz_sweep_pair(sweep, sub, a, b);
  }
  const gz_float_frame *frame = gz_sweep_frame(sweep);
  gz_float_pair pair = {gz_float_triangle_of(frame, 0, sweep->relative.a->tree, a),
                        gz_float_triangle_of(frame, 1, sweep->relative.b->tree, b)};
  GZ_TRY(GZ_PUSH(&sweep->candidates, pair));
  return sweep->candidates.count < GZ_SWEEP_BATCH ? GRAZE_OK : gz_sweep_flush(sweep, sub);
}

static graze_status search_triangles(const leaf_search *search, unsigned live,
                                     const gz_node *leaf) {
  gz_sweep *sweep = search->sweep;
  for (uint32_t slot = leaf->first; slot < leaf->first + leaf->count; slot++) {
    swept_triangle b;
    sweep_triangle(search, true, slot, &b);
    for (unsigned rest = live; rest; rest &= rest - 1) {
      const target *a = &search->targets[__builtin_ctz(rest)];
      if (gz_bounds_overlap(a->triangle.bounds, b.bounds) && triangle_reaches(&b, &a->flat) &&
          (sweep->goal.distance == 0 || triangle_reaches(&b, &a->facing))) {
        GZ_TRY(pass_on(sweep, search->sub, a->triangle.id, b.id));
      }
    }
  }
  return GRAZE_OK;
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

/// Whether one node of b is ahead of another, along a direction in a's frame.
static bool leads(const leaf_search *search, uint32_t index, uint32_t other, graze_vec3 way) {
  graze_tree *tree = search->sweep->relative.b->tree;
  const float *own = gz_tree_node(tree, index)->center, *behind = gz_tree_node(tree, other)->center;
  graze_vec3 lead = {own[0] - behind[0], own[1] - behind[1], own[2] - behind[2]};
  return gz_dot(lead, gz_unrotate(&search->sub->end, way)) > 0;
}

/// `live` has a bit for each target that may reach the node.
static graze_status search_node(leaf_search *search, unsigned live, uint32_t index) {
  const gz_node *node = gz_tree_node(search->sweep->relative.b->tree, index);
  swept_box box;
  graze_bounds bounds = sweep_box(search, index, node, &box);
  search->sweep->context->box_tests++;
  for (unsigned rest = live; rest; rest &= rest - 1) {
    int i = __builtin_ctz(rest);
    live &= target_reaches(search, &search->targets[i], &box, bounds) ? ~0u : ~(1u << i);
  }
  if (!live) {
    return GRAZE_OK;
  }
  // A fast body's front is searched first, since a touch there cuts the time short for the rest.
  graze_vec3 way = gz_sub(box.centers[1], box.centers[0]);
  bool fast = 2 * gz_sum_norm(way) > gz_sum_norm(gz_sub(bounds.max, bounds.min));
  if (node->count) {
    GZ_TRY(search_triangles(search, live, node));
    return fast ? gz_sweep_flush(search->sweep, search->sub) : GRAZE_OK;
  }
  uint32_t second_leads = fast && leads(search, node->first + 1, node->first, way);
  GZ_TRY(search_node(search, live, node->first + second_leads));
  return search_node(search, live, node->first + !second_leads);
}

/// A bit for the class of each triangle below a node of b. All, if it is far above its leaves.
static uint64_t classes_below(const gz_sweep *sweep, uint32_t index, int levels) {
  const graze_tree *tree = sweep->relative.b->tree;
  const gz_node *node = gz_tree_node(sweep->relative.b->tree, index);
  uint64_t classes = 0;
  for (uint32_t slot = node->first; slot < node->first + node->count; slot++) {
    classes |=
        (uint64_t)1 << gz_class_of(sweep->goal.filter, !sweep->swapped, tree->slot_triangles[slot]);
  }
  return node->count   ? classes
         : levels == 0 ? UINT64_MAX
                       : classes_below(sweep, node->first, levels - 1) |
                             classes_below(sweep, node->first + 1, levels - 1);
}

/// A bit for each triangle of a leaf of a that the filter may take with one below a node of b.
static unsigned heeded_triangles(const gz_sweep *sweep, const gz_node *leaf, uint32_t node_b) {
  const gz_face_filter *filter = sweep->goal.filter;
  if (!filter) {
    return (1u << leaf->count) - 1;
  }
  uint64_t classes = classes_below(sweep, node_b, CLASS_LEVELS);
  unsigned heeded = 0;
  for (uint32_t i = 0; i < leaf->count; i++) {
    unsigned own = gz_class_of(filter, sweep->swapped,
                               sweep->relative.a->tree->slot_triangles[leaf->first + i]);
    heeded |= (unsigned)((filter->partners[sweep->swapped][own] & classes) != 0) << i;
  }
  return heeded;
}

graze_status gz_sweep_faces(gz_sweep *sweep, gz_subinterval *sub, uint32_t leaf_a,
                            uint32_t node_b) {
  leaf_search search;
  search.sweep = sweep;
  search.sub = sub;
  const gz_relative_motion *relative = &sweep->relative;
  const gz_node *leaf = gz_tree_node(relative->a->tree, leaf_a);
  unsigned live = heeded_triangles(sweep, leaf, node_b);
  for (unsigned rest = live; rest; rest &= rest - 1) {
    uint32_t i = (uint32_t)__builtin_ctz(rest);
    target *a = &search.targets[i];
    sweep_triangle(&search, false, leaf->first + i, &a->triangle);
    const graze_vec3 *corners = a->triangle.corners;
    graze_vec3 normal = gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
    a->flat = slab_around(&search, &a->triangle, normal);
    a->triangle.bounds = gz_bounds_grow(a->triangle.bounds, sub->reach);
  }
  return live ? search_node(&search, live, node_b) : GRAZE_OK;
}
