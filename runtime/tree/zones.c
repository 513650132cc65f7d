// The upper part of a deforming tree: fitting patches, merging them upward, and writing the nodes.
//
// A zone's box is kept in doubles, in the mesh's frame. It is never derived from its node, so
// rounding cannot add up from one refit to the next.
#include "tree/fit.h"
#include "tree/refit.h"

/// A zone is spoiled once it is this many times looser than when it was built.
static const float SPOILING_FACTOR = 3;
/// About the looseness of a flat, square patch, and of any box around two halves.
static const float LEAST_LOOSENESS = 0.5f;

typedef struct zone_pass {
  graze_tree *tree;
  gz_patches *patches;
  const gz_displacement *displacement; ///< NULL for min/max
  gz_snake_job snake;
  uint32_t touched_count;
  size_t faces_moved;
} zone_pass;

// A vertex ends no farther out than the old face plus its displacement, nor than the farthest of
// all that moved. The margin covers the rounding of the displacement and of the sum.
static graze_bounds grow(graze_bounds box, const gz_displacement *displacement) {
  const graze_bounds *moves = &displacement->moves, *arrival = &displacement->arrival;
  for (int axis = 0; axis < 3; axis++) {
    double *low = gz_part(&box.min, axis), down = gz_component(moves->min, axis);
    double *high = gz_part(&box.max, axis), up = gz_component(moves->max, axis);
    if (down < 0) {
      double reached = *low + down - 0x1p-50 * (fabs(*low) - down);
      *low = gz_min(*low, gz_max(reached, gz_component(arrival->min, axis)));
    }
    if (up > 0) {
      double reached = *high + up + 0x1p-50 * (fabs(*high) + up);
      *high = gz_max(*high, gz_min(reached, gz_component(arrival->max, axis)));
    }
  }
  return box;
}

static size_t count_differences(graze_vec3 a, graze_vec3 b) {
  return (size_t)(a.x != b.x) + (a.y != b.y) + (a.z != b.z);
}

static void fit_patch(zone_pass *pass, gz_zone *patch) {
  const gz_refit *refit = pass->tree->refit;
  const uint32_t *ids = &pass->patches->patch_vertices[patch->vertices.begin];
  size_t count = patch->vertices.end - patch->vertices.begin;
  graze_bounds before = patch->box;
  if (pass->displacement) {
    pass->snake.ids = ids;
    pass->snake.count = count;
    pass->snake.node = patch->node;
    patch->box = grow(before, pass->displacement);
    GZ_DISPATCH(gz_snake_shrink)(&pass->snake, &patch->box);
  } else {
    patch->box = GZ_DISPATCH(gz_bounds_of_listed)(refit->vertices, ids, count);
  }
  pass->faces_moved +=
      count_differences(before.min, patch->box.min) + count_differences(before.max, patch->box.max);
  if (refit->flex.start) {
    patch->travel =
        gz_travel_within(GZ_DISPATCH(gz_widest_moves)(refit->start, refit->vertices, ids, count));
  }
}

static void fit_zone(zone_pass *pass, uint32_t index) {
  gz_zone *zones = pass->patches->zones, *zone = &zones[index];
  if (!zone->dirty) {
    return;
  }
  zone->dirty = false;
  __builtin_prefetch(&pass->tree->nodes[zone->node], 1);
  if (zone->left) {
    fit_zone(pass, zone->left);
    fit_zone(pass, zone->left + 1);
    zone->box = gz_bounds_merge(zones[zone->left].box, zones[zone->left + 1].box);
    zone->travel = gz_max(zones[zone->left].travel, zones[zone->left + 1].travel);
  } else {
    fit_patch(pass, zone);
  }
  pass->patches->touched[pass->touched_count++] = index;
}

static graze_bounds in_tree_frame(const graze_tree *tree, graze_bounds box) {
  return (graze_bounds){gz_scale(gz_sub(box.min, tree->origin), 1 / tree->unit),
                        gz_scale(gz_sub(box.max, tree->origin), 1 / tree->unit)};
}

/// Floats serve only while the shape is about one unit across, and near the origin. Gives whether
/// the frame had to change.
static bool follow_with_frame(graze_tree *tree, graze_bounds root) {
  graze_vec3 center = gz_bounds_center(root);
  // The floor keeps the rounding of the mesh's own doubles small in the tree's units.
  double size = gz_max(gz_max_norm(gz_bounds_half(root)), 0x1p-44 * gz_max_norm(center));
  size = gz_max(size, 0x1p-1000);
  double away = gz_max_norm(gz_sub(center, tree->origin));
  bool changes = size + away > 4 * tree->unit || 8 * size < tree->unit;
  if (changes) {
    int exponent;
    frexp(size, &exponent);
    tree->origin = center;
    tree->unit = ldexp(1, exponent);
  }
  root = in_tree_frame(tree, root);
  double farthest = gz_length(gz_vec_max(gz_abs(root.min), gz_abs(root.max)));
  tree->reach = 1.001f * (float)gz_max(farthest, 0.5);
  return changes;
}

static void write_node(graze_tree *tree, const gz_zone *zone) {
  gz_node *node = &tree->nodes[zone->node];
  graze_bounds box = in_tree_frame(tree, zone->box);
  memcpy(node->rotation, (int16_t[]){0, 0, 0, GZ_AABB_ROTATION}, sizeof node->rotation);
  for (int axis = 0; axis < 3; axis++) {
    double low = gz_component(box.min, axis), high = gz_component(box.max, axis);
    float center = node->center[axis] = (float)((low + high) / 2);
    gz_node_set_half(node, axis, (float)(gz_max(high - center, center - low) + 0x1p-24));
  }
  if (node->count) {
    GZ_DISPATCH(gz_refit_corners)(tree, zone->node);
  }
}

static void mark_stale(gz_patches *patches, const gz_zone *zone) {
  memset(&patches->freshness[zone->pairs.begin], GZ_STALE, zone->pairs.end - zone->pairs.begin);
}

static double squared_size(const graze_tree *tree, graze_bounds box) {
  graze_vec3 diagonal = gz_scale(gz_sub(box.max, box.min), 1 / tree->unit);
  return gz_dot(diagonal, diagonal);
}

// How much larger a zone is than its parts call for. That grows when parts that were built together
// drift apart, which a rebuild mends, and not when the triangles themselves stretch.
static float looseness(const graze_tree *tree, const gz_zone *zone) {
  double parts;
  if (zone->left) {
    const gz_zone *left = &tree->refit->patches.zones[zone->left];
    parts = squared_size(tree, left[0].box) + squared_size(tree, left[1].box);
  } else {
    graze_bounds sample = gz_bounds_empty();
    for (int corner = 0; corner < 3; corner++) {
      sample = gz_bounds_add(sample, tree->vertices[zone->sample[corner]]);
    }
    parts = zone->triangle_count * squared_size(tree, sample);
  }
  return (float)gz_max(squared_size(tree, zone->box) / (parts + 0x1p-40), LEAST_LOOSENESS);
}

static void set_up_snake(zone_pass *pass, const graze_refit_def *def, gz_contour *contour) {
  graze_tree *tree = pass->tree;
  const graze_bounds *moves = &pass->displacement->moves;
  graze_refit_def usual = graze_refit_def_default();
  gz_contour_init(contour, def->points ? def->points : usual.points,
                  def->resolution ? def->resolution : usual.resolution);
  // A node's floats cannot show anything thinner.
  double thinnest = 0x1p-24 * gz_max_norm(gz_bounds_half(tree->mesh->bounds));
  pass->snake = (gz_snake_job){.contour = contour,
                               .vertices = tree->vertices,
                               .thinnest = gz_max(thinnest, 0x1p-899),
                               .trace = def->trace ? &tree->refit->trace : NULL};
  for (int axis = 0; axis < 3; axis++) {
    pass->snake.axes |= (unsigned)(gz_component(moves->min, axis) < gz_component(moves->max, axis))
                        << axis;
  }
}

void gz_refit_zones(graze_tree *tree, const gz_displacement *displacement,
                    const graze_refit_def *def) {
  gz_refit *refit = tree->refit;
  gz_patches *patches = &refit->patches;
  zone_pass pass = {.tree = tree, .patches = patches, .displacement = displacement};
  gz_contour contour;
  if (displacement) {
    set_up_snake(&pass, def, &contour);
  }
  fit_zone(&pass, 0);
  tree->bounds = patches->zones[0].box;
  bool reframed = follow_with_frame(tree, tree->bounds);
  uint32_t count = reframed ? patches->zone_count : pass.touched_count;
  for (uint32_t i = 0; i < count; i++) {
    gz_zone *zone = &patches->zones[reframed ? i : patches->touched[i]];
    write_node(tree, zone);
    mark_stale(patches, zone);
    bool spoiled = looseness(tree, zone) > zone->looseness_limit;
    refit->spoiled_zones += (uint32_t)spoiled - zone->spoiled;
    zone->spoiled = spoiled;
  }
  refit->last.nodes_updated = count;
  refit->last.faces_moved = pass.faces_moved;
}

// Other threads may be reading the tree's bounds during a lazy build, so those stay as they are.
void gz_start_zones(graze_tree *tree) {
  gz_patches *patches = &tree->refit->patches;
  for (uint32_t i = 0; i < patches->zone_count; i++) {
    patches->zones[i].dirty = true;
  }
  fit_zone(&(zone_pass){.tree = tree, .patches = patches}, 0);
  bool reframed = follow_with_frame(tree, patches->zones[0].box);
  for (uint32_t i = 0; i < patches->zone_count; i++) {
    gz_zone *zone = &patches->zones[i];
    write_node(tree, zone);
    if (reframed) {
      mark_stale(patches, zone);
    }
    zone->looseness_limit = SPOILING_FACTOR * looseness(tree, zone);
  }
  tree->refit->spoiled_zones = 0;
}
