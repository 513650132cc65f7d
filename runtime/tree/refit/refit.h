// A deforming tree: its own vertices, and keeping its boxes around them.
//
// Only gz_tree_freshen and the lazy build may run while other threads use the tree.
#ifndef GZ_TREE_REFIT_REFIT_H
#define GZ_TREE_REFIT_REFIT_H

#include "tree/refit/displacement.h"
#include "tree/refit/patches.h"
#include "tree/refit/snake.h"

/// New positions for some vertices.
typedef struct gz_edit {
  const graze_vec3 *positions;
  const uint32_t *ids; ///< unused if it is `whole`
  size_t count;
  bool whole; ///< it is of every vertex, in order
  bool by_id; ///< `positions` has every vertex, not just those of `ids`
} gz_edit;

static inline gz_edit gz_whole_edit(const graze_vec3 *positions, size_t vertex_count) {
  return (gz_edit){.positions = positions, .count = vertex_count, .whole = true};
}

/// From the arguments of a public function, in which no ids mean every vertex.
static inline gz_edit gz_edit_of_arguments(const graze_vec3 *positions, const uint32_t *ids,
                                           size_t count) {
  return (gz_edit){.positions = positions, .ids = ids, .count = count, .whole = !ids};
}

static inline uint32_t gz_edit_id(const gz_edit *edit, size_t i) {
  return edit->whole ? (uint32_t)i : edit->ids[i];
}

static inline graze_vec3 gz_edit_position(const gz_edit *edit, size_t i) {
  return edit->positions[edit->by_id ? gz_edit_id(edit, i) : i];
}

typedef struct gz_refit {
  /// Both have a spare vertex at the end, for vector loads.
  graze_vec3 *vertices;
  graze_vec3 *start; ///< NULL until its vertices are swept; outside a step, the same as `vertices`
  gz_vertex_motion motion;
  graze_tree *frozen; ///< see gz_tree_lock_frozen
  graze_vec3 *frozen_vertices;
  bool in_world; ///< a body's, which only its world may change

  gz_patches patches; ///< once the tree is built
  uint32_t degraded_count;
  uint32_t rebuild_debt; ///< refits yet to come before the last rebuilds have paid off
  size_t unmeasured;     ///< until it is built: vertices moved since `bounds` were last tight

  uint64_t revision, build_revision; ///< the count of refits and builds, and that at the last build
  graze_refit_result last;
  gz_snake_trace trace;
} gz_refit;

// edit.c

/// A body's tree with one reference, with its own copy of the mesh's vertices, not yet built.
graze_status gz_tree_new_deforming(graze_mesh *mesh, graze_tree **tree);

/// With the spare vertex. NULL if there is no memory.
graze_vec3 *gz_copy_vertices(const graze_vec3 *vertices, size_t count);

graze_status gz_check_refit_def(const graze_refit_def *def);
graze_status gz_check_edit(const graze_mesh *mesh, const gz_edit *edit);

/// Makes a checked edit, as a jump. Gives whether any vertex moved.
bool gz_tree_jump(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def);

// displacement.c

/// Needed once before gz_tree_begin_motion.
graze_status gz_tree_reserve_motion(graze_tree *tree);

/// Makes a checked edit, with no id twice, as a step's movement, or as more of it. Gives whether
/// any vertex moved.
bool gz_tree_begin_motion(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def);

/// Ends that movement: keeps it, or takes the vertices back. `moved` names them again, and needs no
/// positions.
void gz_tree_end_motion(graze_tree *tree, gz_edit moved, bool keep);

// frozen.c

/// Gives a moving tree's copy, refitted to a fraction of its step. One thread at a time has it,
/// until gz_tree_unlock_frozen.
graze_status gz_tree_lock_frozen(graze_tree *tree, double fraction, graze_tree **frozen);
void gz_tree_unlock_frozen(graze_tree *tree);

// refit.c

void gz_write_edit(const gz_edit *edit, graze_vec3 *vertices);
void gz_tree_freshen(graze_tree *tree, uint32_t pair);

/// Builds and cuts into patches. It replaces any earlier nodes, or on failure leaves them.
graze_status gz_tree_build_patched(graze_tree *tree);

/// Moves the vertices and refits, leaving `start` alone. Gives whether any vertex moved.
bool gz_tree_move_vertices(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def);

// upper_nodes.c

/// What an edit does, as far as the Snake must know.
typedef struct gz_displacement {
  graze_bounds moves;   ///< holds each vertex's displacement, and zero
  graze_bounds arrival; ///< holds the new positions of those that move
} gz_displacement;

/// Fits the dirty upper nodes, by the Snake or by min/max as `method` says. Writes their nodes, and
/// leaves all below them stale.
void gz_refit_upper_nodes(graze_tree *tree, graze_refit_method method,
                          const gz_displacement *displacement, const graze_refit_def *def);

/// Fits every upper node of a tree that has just been built and cut.
void gz_start_upper_nodes(graze_tree *tree);

// refit_kernel.c

GZ_DECLARE_KERNEL(bool, gz_all_within_limits, (const graze_vec3 *points, size_t count));

typedef struct gz_change {
  gz_displacement displacement;
  size_t vertices, patches; ///< that move
} gz_change;

// The next three read the double after each of a tree's vertices.

/// Compares an edit with the present vertices. If the tree is built, it marks the patches that
/// move.
GZ_DECLARE_KERNEL(gz_change, gz_compare_edit, (graze_tree * tree, const gz_edit *edit));
GZ_DECLARE_KERNEL(graze_bounds, gz_bounds_of_listed,
                  (const graze_vec3 *vertices, const uint32_t *ids, size_t count));
/// The greatest distance along each axis that an edit's vertices are from their `start`.
GZ_DECLARE_KERNEL(graze_vec3, gz_widest_moves, (const gz_refit *refit, const gz_edit *edit));

/// Fits two siblings below a patch to their vertices. They keep their axes.
GZ_DECLARE_KERNEL(void, gz_refit_pair, (graze_tree * tree, uint32_t pair));

/// Writes the corners of a leaf whose box is set.
GZ_DECLARE_KERNEL(void, gz_refit_corners, (graze_tree * tree, uint32_t leaf));

/// No vector whose parts are at most these, give or take their rounding, is longer.
static inline double gz_longest_within(graze_vec3 widest) {
  return widest.x + widest.y + widest.z == 0
             ? 0
             : gz_dot(widest, gz_normalize(widest)) * (1 + 0x1p-48) + 0x1p-1070;
}

#endif
