#include "query/traverse/wide_tree.h"

#include "query/traverse/iterator.h"
#include "query/traverse/relation.h"

/// In the tree's units. Beyond it floats would rule little out.
static const double FARTHEST = 4096;

typedef struct wide_tree {
  gz_derived derived;
  GZ_ARRAY(gz_wide_node) nodes;
} wide_tree;

static void destroy(gz_derived *derived) {
  gz_free(((wide_tree *)derived)->nodes.items);
  gz_free(derived);
}

static float size_of(const gz_node *node) {
  return node->count ? -1 : gz_node_half(node, 0) + gz_node_half(node, 1) + gz_node_half(node, 2);
}

/// Opens the largest inner nodes below one, until there are eight. Until the caller has been there,
/// an inner lane's `first` is its node in the tree.
static gz_wide_node gather(const graze_tree *tree, uint32_t top) {
  uint32_t members[GZ_WIDTH] = {top}, count = 1;
  for (; count < GZ_WIDTH; count++) {
    uint32_t largest = 0;
    for (uint32_t i = 1; i < count; i++) {
      largest =
          size_of(&tree->nodes[members[i]]) > size_of(&tree->nodes[members[largest]]) ? i : largest;
    }
    const gz_node *node = &tree->nodes[members[largest]];
    if (node->count) {
      break;
    }
    members[largest] = node->first;
    members[count] = node->first + 1;
  }
  gz_wide_node wide = {.lanes = (1u << count) - 1};
  for (uint32_t lane = 0; lane < count; lane++) {
    const gz_node *node = &tree->nodes[members[lane]];
    gz_transform box = gz_node_transform(node);
    for (int i = 0; i < 3; i++) {
      wide.center[i][lane] = node->center[i];
      wide.half[i][lane] = gz_node_half(node, i);
      for (int j = 0; j < 3; j++) {
        wide.axes[i][j][lane] = (float)gz_component(box.rows[j], i);
      }
    }
    wide.first[lane] = node->count ? node->first : members[lane];
    wide.count[lane] = (uint8_t)node->count;
  }
  return wide;
}

static graze_status fill(const graze_tree *tree, wide_tree *wide) {
  GZ_TRY(GZ_PUSH(&wide->nodes, gather(tree, 0)));
  for (size_t i = 0; i < wide->nodes.count; i++) {
    for (int lane = 0; lane < GZ_WIDTH; lane++) {
      gz_wide_node *node = &wide->nodes.items[i];
      if (node->lanes >> lane & 1 && !node->count[lane]) {
        uint32_t below = node->first[lane];
        node->first[lane] = (uint32_t)wide->nodes.count;
        GZ_TRY(GZ_PUSH(&wide->nodes, gather(tree, below)));
      }
    }
  }
  return GRAZE_OK;
}

graze_status gz_tree_widen(graze_tree *tree) {
  if (tree->refit || atomic_load(&tree->derived[GZ_WIDE_SLOT])) {
    return GRAZE_OK;
  }
  wide_tree *wide = gz_alloc_zeroed(1, sizeof *wide);
  if (!wide) {
    return gz_out_of_memory();
  }
  wide->derived.destroy = destroy;
  graze_status status = fill(tree, wide);
  if (status == GRAZE_OK) {
    gz_tree_keep_derived(tree, GZ_WIDE_SLOT, &wide->derived);
  } else {
    destroy(&wide->derived);
  }
  return status;
}

static void to_floats(graze_vec3 v, float out[3]) {
  out[0] = (float)v.x;
  out[1] = (float)v.y;
  out[2] = (float)v.z;
}

// With u = 2⁻²⁴, a point comes into a box's frame within 8u of its own and the tree's reach, a
// stored corner is within 22u of that reach beside its step, and a test adds as much again.
bool gz_wide_begin(const gz_instance *instance, const graze_vec3 *points, int count,
                   gz_wide_query *query) {
  const graze_tree *tree = instance->tree;
  const wide_tree *wide = (const wide_tree *)atomic_load_explicit(
      &instance->tree->derived[GZ_WIDE_SLOT], memory_order_acquire);
  if (!wide) {
    return false;
  }
  double per_unit = 1 / tree->unit, farthest = 0;
  for (int i = 0; i < count; i++) {
    graze_vec3 local = gz_untransform_point(&instance->transform, points[i]);
    local = gz_scale(gz_sub(local, tree->origin), per_unit);
    farthest = gz_max(farthest, gz_sum_norm(local));
    to_floats(farthest < FARTHEST ? local : gz_vec(0, 0, 0), query->points[i]);
  }
  double error = 64 * GZ_ROUNDOFF * (farthest + tree->reach) + gz_box_margin(instance) * per_unit;
  query->tree = tree;
  query->nodes = wide->nodes.items;
  query->error = (float)gz_min(error, 1);
  return farthest < FARTHEST && error < 1;
}

static graze_status list_by_iterator(gz_iterator *iterator, double limit, gz_key_list *triangles) {
  for (uint32_t id; gz_iterator_next(iterator, limit, &id);) {
    GZ_TRY(GZ_PUSH(triangles, id));
  }
  return GRAZE_OK;
}

graze_status gz_list_near_face(const gz_instance *instance, const gz_face *face, double margin,
                               gz_key_list *triangles) {
  const graze_vec3 *corners = face->triangle.corners;
  triangles->count = 0;
  gz_wide_query query;
  if (margin > instance->tree->unit || !gz_wide_begin(instance, corners, 3, &query)) {
    gz_iterator iterator;
    gz_iterator_begin_with_margin(&iterator, instance, margin, gz_box_meets_face, face);
    return list_by_iterator(&iterator, 0, triangles);
  }
  float axes[4][3];
  to_floats(gz_unrotate(&instance->transform, face->normal), axes[3]);
  for (int i = 0; i < 3; i++) {
    graze_vec3 across = gz_cross(face->normal, gz_sub(corners[(i + 1) % 3], corners[i]));
    double length = gz_norm(across);
    to_floats(
        gz_unrotate(&instance->transform, gz_scale(across, length > 0x1p-1000 ? 1 / length : 0)),
        axes[i]);
  }
  query.error += 1.001f * (float)(margin / instance->tree->unit);
  return GZ_DISPATCH(gz_wide_list_near)(&query, axes, triangles);
}

/// The context is an origin and a direction.
static double entry_of_ray(const void *context, const gz_box *box) {
  const graze_vec3 *ray = context;
  return gz_box_entry(box, ray[0], ray[1]);
}

graze_status gz_list_along_axis(const gz_instance *instance, graze_vec3 point, int axis,
                                double sense, gz_key_list *triangles) {
  triangles->count = 0;
  gz_wide_query query;
  if (!gz_wide_begin(instance, &point, 1, &query)) {
    gz_iterator iterator;
    graze_vec3 ray[2] = {point, gz_scale(gz_vec(axis == 0, axis == 1, axis == 2), sense)};
    gz_iterator_begin(&iterator, instance, entry_of_ray, ray);
    return list_by_iterator(&iterator, INFINITY, triangles);
  }
  float axes[3][3];
  for (int i = 0; i < 3; i++) {
    to_floats(gz_scale(instance->transform.rows[(axis + i) % 3], sense), axes[i]);
  }
  return GZ_DISPATCH(gz_wide_list_along)(&query, axes, triangles);
}
