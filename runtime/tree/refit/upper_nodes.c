// The upper part of a deforming tree: fitting patches, merging them upward, and writing the nodes.
//
// An upper node's box is kept in doubles, in the mesh's frame. It is never derived from its node,
// so rounding cannot add up from one refit to the next.
#include "tree/fit.h"
#include "tree/refit/refit.h"

/// An upper node is degraded once it is this many times looser than when it was built.
static const float DEGRADING_FACTOR = 3;
/// About the looseness of a flat, square patch, and of any box around two halves.
static const float LEAST_LOOSENESS = 0.5f;

typedef struct upper_pass {
  graze_tree *tree;
  gz_patches *patches;
  bool by_snake; ///< or else by min/max
  const gz_displacement *displacement;
  gz_snake_job snake;
  uint32_t touched_count;
  size_t faces_moved;
} upper_pass;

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

static void fit_patch(upper_pass *pass, gz_upper_node *patch) {
  const gz_refit *refit = pass->tree->refit;
  const uint32_t *ids = &pass->patches->patch_vertices[patch->vertices.begin];
  size_t count = patch->vertices.end - patch->vertices.begin;
  graze_bounds before = patch->box;
  if (pass->by_snake) {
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
  if (refit->motion.start) {
    patch->displacement = gz_longest_within(
        GZ_DISPATCH(gz_widest_moves)(refit, &(gz_edit){.ids = ids, .count = count}));
  }
}

static void fit_upper_node(upper_pass *pass, uint32_t index) {
  gz_upper_node *uppers = pass->patches->uppers, *upper = &uppers[index];
  if (!upper->dirty) {
    return;
  }
  upper->dirty = false;
  upper->revision = pass->tree->refit->revision;
  __builtin_prefetch(&pass->tree->nodes[upper->node], 1);
  if (upper->left) {
    fit_upper_node(pass, upper->left);
    fit_upper_node(pass, upper->left + 1);
    upper->box = gz_bounds_merge(uppers[upper->left].box, uppers[upper->left + 1].box);
    upper->displacement =
        gz_max(uppers[upper->left].displacement, uppers[upper->left + 1].displacement);
  } else {
    fit_patch(pass, upper);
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

static void write_node(graze_tree *tree, const gz_upper_node *upper) {
  gz_node *node = &tree->nodes[upper->node];
  graze_bounds box = in_tree_frame(tree, upper->box);
  memcpy(node->rotation, (int16_t[]){0, 0, 0, GZ_AABB_ROTATION}, sizeof node->rotation);
  for (int axis = 0; axis < 3; axis++) {
    double low = gz_component(box.min, axis), high = gz_component(box.max, axis);
    float center = node->center[axis] = (float)((low + high) / 2);
    gz_node_set_half(node, axis, (float)(gz_max(high - center, center - low) + 0x1p-24));
  }
  if (node->count) {
    GZ_DISPATCH(gz_refit_corners)(tree, upper->node);
  }
}

static void mark_stale(gz_patches *patches, const gz_upper_node *upper) {
  memset(&patches->freshness[upper->pairs.begin], GZ_STALE, upper->pairs.end - upper->pairs.begin);
}

static double squared_size(const graze_tree *tree, graze_bounds box) {
  graze_vec3 diagonal = gz_scale(gz_sub(box.max, box.min), 1 / tree->unit);
  return gz_dot(diagonal, diagonal);
}

// How much larger an upper node is than its parts call for. That grows when parts that were built
// together drift apart, which a rebuild mends, and not when the triangles themselves stretch.
static float looseness(const graze_tree *tree, const gz_upper_node *upper) {
  double parts;
  if (upper->left) {
    const gz_upper_node *left = &tree->refit->patches.uppers[upper->left];
    parts = squared_size(tree, left[0].box) + squared_size(tree, left[1].box);
  } else {
    graze_bounds sample = gz_bounds_empty();
    for (int corner = 0; corner < 3; corner++) {
      sample = gz_bounds_add(sample, tree->vertices[upper->sample[corner]]);
    }
    parts = upper->triangle_count * squared_size(tree, sample);
  }
  return (float)gz_max(squared_size(tree, upper->box) / (parts + 0x1p-40), LEAST_LOOSENESS);
}

static void set_up_snake(upper_pass *pass, const graze_refit_def *def, gz_contour *contour) {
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

void gz_refit_upper_nodes(graze_tree *tree, graze_refit_method method,
                          const gz_displacement *displacement, const graze_refit_def *def) {
  gz_refit *refit = tree->refit;
  gz_patches *patches = &refit->patches;
  upper_pass pass = {.tree = tree,
                     .patches = patches,
                     .by_snake = method == GRAZE_REFIT_SNAKE,
                     .displacement = displacement};
  gz_contour contour;
  if (pass.by_snake) {
    set_up_snake(&pass, def, &contour);
  }
  refit->revision++;
  fit_upper_node(&pass, 0);
  tree->bounds = patches->uppers[0].box;
  bool reframed = follow_with_frame(tree, tree->bounds);
  uint32_t count = reframed ? patches->upper_count : pass.touched_count;
  for (uint32_t i = 0; i < count; i++) {
    gz_upper_node *upper = &patches->uppers[reframed ? i : patches->touched[i]];
    write_node(tree, upper);
    mark_stale(patches, upper);
    bool degraded = looseness(tree, upper) > upper->looseness_limit;
    refit->degraded_count += (uint32_t)degraded - upper->degraded;
    upper->degraded = degraded;
  }
  refit->last.nodes_updated = count;
  refit->last.faces_moved = pass.faces_moved;
}

// Other threads may be reading the tree's bounds during a lazy build, so those stay as they are.
void gz_start_upper_nodes(graze_tree *tree) {
  gz_patches *patches = &tree->refit->patches;
  for (uint32_t i = 0; i < patches->upper_count; i++) {
    patches->uppers[i].dirty = true;
  }
  tree->refit->build_revision = ++tree->refit->revision;
  fit_upper_node(&(upper_pass){.tree = tree, .patches = patches}, 0);
  bool reframed = follow_with_frame(tree, patches->uppers[0].box);
  for (uint32_t i = 0; i < patches->upper_count; i++) {
    gz_upper_node *upper = &patches->uppers[i];
    write_node(tree, upper);
    if (reframed) {
      mark_stale(patches, upper);
    }
    upper->looseness_limit = DEGRADING_FACTOR * looseness(tree, upper);
  }
  tree->refit->degraded_count = 0;
}
