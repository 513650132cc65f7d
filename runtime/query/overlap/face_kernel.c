// One large triangle against a subtree of the other mesh. The triangle becomes four slabs in that
// tree's frame, worked out in doubles, so floats serve however large it is. u is 2⁻²⁴.
#include "query/overlap/walk.h"
#include "query/traverse/task_lanes.h"

enum {
  SLABS = 4 ///< along its normal, and inward from each edge
};

typedef struct face_slab {
  float direction[3]; ///< unit, or zero
  float low, high;    ///< the triangle lies between these
  float inner;        ///< all of its edge lies below this
} face_slab;

typedef struct face_walk {
  gz_walk *walk;
  graze_tree *tree;
  uint32_t slot;
  bool is_b; ///< the large triangle is one of b's
  face_slab slabs[SLABS];
} face_walk;

/// Eight boxes along one slab's direction.
typedef struct projection {
  gz_f8 middle, arms[3];
} projection;

static graze_vec3 any_normal(const gz_triangle *triangle) {
  const graze_vec3 *corners = triangle->corners;
  graze_vec3 first = gz_sub(corners[1], corners[0]), second = gz_sub(corners[2], corners[0]);
  graze_vec3 normal = gz_cross(first, second);
  if (gz_max_norm(normal) == 0) {
    graze_vec3 along = gz_max_norm(first) > 0 ? first : second;
    normal = along.x == 0 && along.y == 0 ? gz_vec(1, 0, 0) : gz_vec(-along.y, along.x, 0);
  }
  return gz_normalize(normal);
}

// A slab holds the triangle whatever its direction, so only the heights need an error bound. Those
// of a box or a stored corner are off by under 128u of the tree's reach, beside the corner's step.
static void set_slabs(face_walk *face, const gz_instance *own, const gz_instance *other) {
  const graze_tree *tree = face->tree;
  gz_triangle triangle = gz_world_triangle(own, own->tree->slot_triangles[face->slot]);
  graze_vec3 *corners = triangle.corners;
  double per_unit = 1 / tree->unit, farthest = 0;
  for (int i = 0; i < 3; i++) {
    corners[i] = gz_untransform_point(&other->transform, corners[i]);
    corners[i] = gz_scale(gz_sub(corners[i], tree->origin), per_unit);
    farthest = gz_max(farthest, gz_sum_norm(corners[i]));
  }
  double error = 128 * GZ_ROUNDOFF * tree->reach + 0x1p-46 * farthest +
                 2 * per_unit * gz_transform_error(&other->transform, tree->bounds);
  graze_vec3 normal = any_normal(&triangle);
  for (int i = 0; i < SLABS; i++) {
    graze_vec3 from = corners[i % 3], to = corners[(i + 1) % 3];
    graze_vec3 direction = i == 0 ? normal : gz_cross(normal, gz_sub(to, from));
    double squared = gz_dot(direction, direction);
    direction = gz_scale(direction, squared > 0x1p-900 ? 1 / sqrt(squared) : 0);
    double p = gz_dot(direction, from), q = gz_dot(direction, to);
    double r = gz_dot(direction, corners[(i + 2) % 3]);
    face->slabs[i] = (face_slab){{(float)direction.x, (float)direction.y, (float)direction.z},
                                 (float)(gz_min(gz_min(p, q), r) - error),
                                 (float)(gz_max(gz_max(p, q), r) + error),
                                 (float)(gz_max(p, q) + error)};
  }
}

/// Gives the boxes that reach every slab.
GZ_INLINE unsigned project_boxes(const face_walk *face, const gz_boxes *boxes,
                                 projection along[SLABS]) {
  gz_f8 axes[3][3];
  gz_quat_matrix8(boxes->rotation, axes);
  gz_i8 apart = {0};
  for (int i = 0; i < SLABS; i++) {
    const face_slab *within = &face->slabs[i];
    const float *d = within->direction;
    gz_f8 direction[3] = {gz_splat(d[0]), gz_splat(d[1]), gz_splat(d[2])};
    along[i].middle = gz_dot8(direction, boxes->center);
    GZ_UNROLL
    for (int j = 0; j < 3; j++) {
      along[i].arms[j] =
          boxes->half[j] * gz_dot8(direction, (gz_f8[]){axes[0][j], axes[1][j], axes[2][j]});
    }
    gz_f8 reach = gz_sum_norm8(along[i].arms);
    apart |= gz_less(along[i].middle + reach, gz_splat(within->low)) |
             gz_less(gz_splat(within->high), along[i].middle - reach);
  }
  return ~gz_bits(apart);
}

// A triangle that crosses the plane, and is within all three edges, is sure to meet the face.
GZ_INLINE unsigned filter_leaf(const face_walk *face, const gz_boxes *boxes,
                               const projection along[SLABS], int lane, unsigned *hits) {
  gz_f8 corners[3][3];
  gz_load_leaf(face->tree, (uint32_t)boxes->first[lane], (uint32_t)boxes->count[lane], corners);
  gz_i8 apart = {0}, sure = gz_splat_int(-1);
  GZ_UNROLL
  for (int i = 0; i < SLABS; i++) {
    const face_slab *within = &face->slabs[i];
    const gz_f8 *arms = along[i].arms;
    gz_f8 weights[3] = {gz_splat(arms[0][lane]), gz_splat(arms[1][lane]), gz_splat(arms[2][lane])};
    gz_f8 p = gz_dot8(weights, corners[0]), q = gz_dot8(weights, corners[1]);
    gz_f8 r = gz_dot8(weights, corners[2]), step = gz_splat(1.0f / GZ_LEAF_STEPS);
    gz_f8 middle = gz_splat(along[i].middle[lane]), error = GZ_STEP_ERROR * gz_sum_norm8(weights);
    gz_f8 low = gz_madd(gz_min8(gz_min8(p, q), r), step, middle);
    gz_f8 high = gz_madd(gz_max8(gz_max8(p, q), r), step, middle);
    apart |= gz_less(high, within->low - error) | gz_less(within->high + error, low);
    sure &= i > 0 ? gz_less(within->inner + error, low)
                  : gz_less(low, within->low - error) & gz_less(within->high + error, high);
  }
  unsigned lanes = gz_first_lanes((size_t)boxes->count[lane]) & ~gz_bits(apart);
  *hits = lanes & gz_bits(sure);
  return lanes;
}

static graze_status decide_leaf(const face_walk *face, uint32_t first, unsigned lanes,
                                unsigned hits) {
  gz_walk *walk = face->walk;
  uint32_t slots_a[GZ_LANES], slots_b[GZ_LANES];
  size_t count = 0;
  walk->context->triangle_tests += gz_count_lanes(lanes);
  for (; lanes && !gz_walk_has_enough(walk, count); lanes &= lanes - 1) {
    uint32_t lane = (uint32_t)__builtin_ctz(lanes);
    uint32_t a = slots_a[count] = face->is_b ? first + lane : face->slot;
    uint32_t b = slots_b[count] = face->is_b ? face->slot : first + lane;
    count += hits >> lane & 1 || gz_walk_decide(walk, a, b);
  }
  return gz_walk_record_slots(walk, slots_a, slots_b, count);
}

graze_status GZ_KERNEL(gz_walk_face)(gz_walk *walk, bool is_b, uint32_t slot, uint32_t node) {
  const gz_instance *own = is_b ? walk->plan->b : walk->plan->a;
  const gz_instance *other = is_b ? walk->plan->a : walk->plan->b;
  face_walk face = {.walk = walk, .tree = other->tree, .slot = slot, .is_b = is_b};
  set_slabs(&face, own, other);
  // Each round takes the deepest eight, and leaves at most eight more for each level.
  uint32_t stack[2 * GZ_LANES * (GZ_MAX_DEPTH + 1)];
  stack[0] = node;
  for (size_t height = 1; height > 0 && !gz_walk_is_over(walk);) {
    size_t count = height < GZ_LANES ? height : GZ_LANES;
    uint32_t nodes[GZ_LANES];
    height -= count;
    assert(height + 2 * (size_t)GZ_LANES <= GZ_COUNT_OF(stack));
    gz_pop_nodes(face.tree, &stack[height], count, nodes);
    walk->context->box_tests += count;
    gz_boxes boxes;
    projection along[SLABS];
    gz_load_boxes(face.tree->nodes, nodes, &boxes);
    unsigned reached = gz_first_lanes(count) & project_boxes(&face, &boxes, along);
    unsigned inner = reached & gz_bits(gz_equal_int(boxes.count, gz_splat_int(0)));
    for (unsigned rest = inner; rest; rest &= rest - 1) {
      uint32_t left = (uint32_t)boxes.first[__builtin_ctz(rest)];
      __builtin_prefetch(&face.tree->nodes[left]);
      stack[height++] = left;
      stack[height++] = left + 1;
    }
    for (unsigned rest = reached & ~inner; rest && !gz_walk_is_over(walk); rest &= rest - 1) {
      int lane = __builtin_ctz(rest);
      unsigned hits, lanes = filter_leaf(&face, &boxes, along, lane, &hits);
      GZ_TRY(decide_leaf(&face, (uint32_t)boxes.first[lane], lanes, hits));
    }
  }
  return GRAZE_OK;
}
