// The loops of a refit that visit every vertex, and the lazy fit of the boxes below a patch.
#include "base/simd_double.h"
#include "tree/fit.h"
#include "tree/refit/refit.h"

bool GZ_KERNEL(gz_all_within_limits)(const graze_vec3 *points, size_t count) {
  // As integers, magnitudes keep their order, and infinity and NaN come last.
  gz_l4 limit = (gz_l4)gz_splat_double(GRAZE_MAX_COORDINATE), beyond = {0};
  size_t whole = count / 4 * 4;
  for (size_t i = 0; i < whole; i += 4) {
    GZ_UNROLL
    for (int part = 0; part < 3; part++) {
      beyond |=
          limit - (gz_l4)gz_abs_doubles(gz_load_doubles((const double *)&points[i] + 4 * part));
    }
  }
  bool within = (beyond[0] | beyond[1] | beyond[2] | beyond[3]) >= 0;
  for (size_t i = whole; i < count; i++) {
    within &= gz_within_limits(points[i]);
  }
  return within;
}

static inline graze_vec3 vec_of(gz_d4 lanes) {
  return gz_vec(lanes[0], lanes[1], lanes[2]);
}

gz_change GZ_KERNEL(gz_compare_edit)(graze_tree *tree, const gz_edit *edit) {
  const graze_vec3 *vertices = tree->vertices;
  gz_patches *patches = &tree->refit->patches;
  bool marks = gz_tree_is_built(tree);
  gz_change found = {0};
  gz_d4 least_move = {0}, most_move = {0}, low = gz_splat_double(INFINITY), high = -low;
  uint64_t stamp = ++patches->edits;
  const gz_edit own = *edit;
  for (size_t i = 0; i < own.count; i++) {
    uint32_t id = gz_edit_id(&own, i);
    gz_d4 position = gz_doubles_of(gz_edit_position(&own, i));
    gz_d4 move = position - gz_load_doubles(&vertices[id]);
    if (gz_nonzero_doubles(move) & 7) {
      least_move = gz_min_doubles(least_move, move);
      most_move = gz_max_doubles(most_move, move);
      low = gz_min_doubles(low, position);
      high = gz_max_doubles(high, position);
      found.vertices++;
      if (marks && patches->owners.items[patches->owners_of[id]].marked != stamp) {
        found.patches += gz_mark_owners(patches, patches->owners_of[id]);
      }
    }
  }
  found.displacement =
      (gz_displacement){{vec_of(least_move), vec_of(most_move)}, {vec_of(low), vec_of(high)}};
  return found;
}

graze_bounds GZ_KERNEL(gz_bounds_of_listed)(const graze_vec3 *vertices, const uint32_t *ids,
                                            size_t count) {
  gz_d4 low = gz_load_doubles(&vertices[ids[0]]), high = low;
  for (size_t i = count % 2; i < count; i += 2) {
    gz_d4 a = gz_load_doubles(&vertices[ids[i]]), b = gz_load_doubles(&vertices[ids[i + 1]]);
    low = gz_min_doubles(low, gz_min_doubles(a, b));
    high = gz_max_doubles(high, gz_max_doubles(a, b));
  }
  return (graze_bounds){vec_of(low), vec_of(high)};
}

graze_vec3 GZ_KERNEL(gz_widest_moves)(const gz_refit *refit, const gz_edit *edit) {
  const graze_vec3 *from = refit->start, *to = refit->vertices;
  gz_d4 widest = {0};
  for (size_t i = 0; i < edit->count; i++) {
    size_t id = gz_edit_id(edit, i);
    widest = gz_max_doubles(widest,
                            gz_abs_doubles(gz_load_doubles(&to[id]) - gz_load_doubles(&from[id])));
  }
  return vec_of(widest);
}

/// The two vector paths may differ in the last bit, which only a box sees.
GZ_INLINE gz_d4 project(const graze_vec3 *point, const gz_d4 columns[3]) {
  gz_d4 sum = gz_madd_doubles(point->y, columns[1], point->x * columns[0]);
  return gz_madd_doubles(point->z, columns[2], sum);
}

// Projects in the mesh's frame, and only then goes to the tree's. That costs up to 2⁻⁵⁰·|origin|
// more than the 12u·reach of gz_fit_box.
GZ_INLINE void fit_inner(const graze_tree *tree, gz_node *node, gz_range listed) {
  const uint32_t *ids = tree->refit->patches.leaf_vertices;
  gz_axes axes = gz_node_axes(node);
  gz_d4 columns[3];
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    columns[i] = (gz_d4){axes.row[0][i], axes.row[1][i], axes.row[2][i], 0};
  }
  gz_d4 low = project(&tree->vertices[ids[listed.begin]], columns), high = low;
  for (uint32_t i = listed.begin + (listed.end - listed.begin) % 2; i < listed.end; i += 2) {
    gz_d4 a = project(&tree->vertices[ids[i]], columns);
    gz_d4 b = project(&tree->vertices[ids[i + 1]], columns);
    low = gz_min_doubles(low, gz_min_doubles(a, b));
    high = gz_max_doubles(high, gz_max_doubles(a, b));
  }
  double per_unit = 1 / tree->unit;
  double padding = 12 * 0x1p-24 * tree->reach + 0x1p-49 * gz_sum_norm(tree->origin) * per_unit;
  gz_d4 middle = ((low + high) * 0.5 - project(&tree->origin, columns)) * per_unit;
  gz_f4 half = gz_narrow_doubles((high - low) * (0.5 * per_unit) + padding);
  GZ_UNROLL
  for (int i = 0; i < 3; i++) {
    gz_d4 terms = middle * columns[i];
    node->center[i] = (float)(terms[0] + terms[1] + terms[2]);
    gz_node_set_half(node, i, half[i]);
  }
}

/// Rounds as gz_tree_point does.
GZ_INLINE void load_corners(const graze_tree *tree, uint32_t leaf, gz_corners *corners) {
  const gz_patches *patches = &tree->refit->patches;
  gz_range listed = gz_vertices_below(patches, leaf);
  gz_d4 origin = gz_doubles_of(tree->origin);
  gz_d4 per_unit = gz_doubles_of(gz_scale(gz_vec(1, 1, 1), 1 / tree->unit));
  gz_f4 points[3 * GRAZE_LEAF_TRIANGLES];
  for (uint32_t i = listed.begin; i < listed.end; i++) {
    gz_d4 vertex = gz_load_doubles(&tree->vertices[patches->leaf_vertices[i]]);
    points[i - listed.begin] = gz_narrow_doubles((vertex - origin) * per_unit);
  }
  const gz_leaf_shape *shape =
      &patches->leaf_shapes[tree->nodes[leaf].first / GRAZE_LEAF_TRIANGLES];
  GZ_UNROLL
  for (int corner = 0; corner < 3; corner++) {
    const void *from[GZ_LANES];
    GZ_UNROLL
    for (int lane = 0; lane < GZ_LANES; lane++) {
      from[lane] = &points[shape->corners[corner][lane]];
    }
    gz_f8 rows[4];
    gz_gather4(from, 0, rows);
    memcpy(corners->at[corner], rows, sizeof corners->at[corner]);
  }
}

/// Asks for what a leaf is about to need, or for what an inner node's children soon may.
GZ_INLINE void prefetch_below(const graze_tree *tree, const gz_node *node) {
  const gz_patches *patches = &tree->refit->patches;
  if (node->count) {
    const int16_t *corners = &tree->leaf_corners[9 * (size_t)node->first];
    __builtin_prefetch(&patches->leaf_shapes[node->first / GRAZE_LEAF_TRIANGLES]);
    __builtin_prefetch(corners, 1);
    __builtin_prefetch(corners + 32, 1);
    __builtin_prefetch(corners + 64, 1);
  } else {
    __builtin_prefetch(&tree->nodes[node->first], 1);
    __builtin_prefetch(&patches->spans[node->first / 2]);
  }
}

void GZ_KERNEL(gz_refit_pair)(graze_tree *tree, uint32_t pair) {
  prefetch_below(tree, &tree->nodes[2 * pair]);
  prefetch_below(tree, &tree->nodes[2 * pair + 1]);
  for (uint32_t index = 2 * pair; index < 2 * pair + 2; index++) {
    gz_node *node = &tree->nodes[index];
    if (node->count) {
      gz_corners corners;
      load_corners(tree, index, &corners);
      gz_fit_leaf(tree, node, &corners);
    } else {
      fit_inner(tree, node, gz_vertices_below(&tree->refit->patches, index));
    }
  }
}

void GZ_KERNEL(gz_refit_corners)(graze_tree *tree, uint32_t leaf) {
  gz_corners corners;
  load_corners(tree, leaf, &corners);
  gz_axes axes = gz_node_axes(&tree->nodes[leaf]);
  gz_store_leaf(tree, &tree->nodes[leaf], &axes, &corners);
}
