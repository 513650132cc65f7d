// A deforming tree: its own vertices, and keeping its boxes around them.
//
// Only gz_tree_freshen and the lazy build may run while other threads use the tree.
#ifndef GZ_TREE_REFIT_H
#define GZ_TREE_REFIT_H

#include "tree/flex.h"
#include "tree/patches.h"
#include "tree/snake.h"

/// New positions for some vertices.
typedef struct gz_edit {
  const graze_vec3 *positions;
  const uint32_t *ids; ///< NULL for all of them, in order
  size_t count;
  bool by_id; ///< `positions` has every vertex, not just those of `ids`
} gz_edit;

static inline uint32_t gz_edit_id(const gz_edit *edit, size_t i) {
  return edit->ids ? edit->ids[i] : (uint32_t)i;
}

static inline graze_vec3 gz_edit_position(const gz_edit *edit, size_t i) {
  return edit->positions[edit->by_id ? gz_edit_id(edit, i) : i];
}

typedef struct gz_refit {
  /// Both have a spare vertex at the end, for vector loads.
  graze_vec3 *vertices;
  graze_vec3 *start; ///< NULL until the tree flexes; outside a step, the same as `vertices`
  gz_flex flex;
  bool in_world; ///< a body's, which only its world may change

  gz_patches patches; ///< once the tree is built
  uint32_t spoiled_zones;
  uint32_t rebuild_debt; ///< refits yet to come before the last rebuilds have paid off
  size_t unmeasured;     ///< until it is built: vertices moved since `bounds` were last tight

  graze_refit_result last;
  gz_snake_trace trace;
} gz_refit;

// edit.c

/// A body's tree with one reference, with its own copy of the mesh's vertices, not yet built.
graze_status gz_tree_new_deforming(graze_mesh *mesh, graze_tree **tree);
/// NULL is allowed.
void gz_refit_destroy(gz_refit *refit);
size_t gz_refit_bytes(const graze_tree *tree);

/// With the spare vertex. NULL if there is no memory.
graze_vec3 *gz_copy_vertices(const graze_vec3 *vertices, size_t count);

graze_status gz_check_refit_def(const graze_refit_def *def);
graze_status gz_check_edit(const graze_mesh *mesh, const gz_edit *edit);
void gz_write_edit(const gz_edit *edit, graze_vec3 *vertices);

/// Makes a checked edit, as a jump. Gives whether any vertex moved.
bool gz_tree_jump(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def);

// flex.c

/// Needed once before gz_tree_begin_flex.
graze_status gz_tree_reserve_flex(graze_tree *tree);

/// Makes a checked edit, with no id twice, as a step's movement. Gives whether any vertex moved.
bool gz_tree_begin_flex(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def);

/// Ends that movement, whose ids are given again: keeps it, or takes the vertices back.
void gz_tree_end_flex(graze_tree *tree, const uint32_t *ids, size_t count, bool keep);

// refit.c

/// Builds and cuts into patches. It replaces any earlier nodes, or on failure leaves them.
graze_status gz_tree_build_patched(graze_tree *tree);

/// Moves the vertices and refits, leaving `start` alone. Gives whether any vertex moved.
bool gz_tree_move_vertices(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def);

// zones.c

/// What an edit does, as far as the Snake must know.
typedef struct gz_displacement {
  graze_bounds moves;   ///< holds each vertex's displacement, and zero
  graze_bounds arrival; ///< holds the new positions of those that move
} gz_displacement;

/// Fits the dirty zones, by the Snake if `displacement` is given and otherwise by min/max. Writes
/// their nodes, and leaves all below them stale.
void gz_refit_zones(graze_tree *tree, const gz_displacement *displacement,
                    const graze_refit_def *def);

/// Fits every zone of a tree that has just been built and cut.
void gz_start_zones(graze_tree *tree);

// refit_kernel.c

GZ_DECLARE_KERNEL(bool, gz_all_within_limits, (const graze_vec3 *points, size_t count));

typedef struct gz_change {
  gz_displacement displacement;
  size_t vertices, patches; ///< that move
} gz_change;

// The next three read the double after each of a tree's vertices.

/// Compares an edit with the present vertices. `patches`, if given, are marked.
GZ_DECLARE_KERNEL(gz_change, gz_survey,
                  (const graze_vec3 *vertices, const gz_edit *edit, gz_patches *patches));
GZ_DECLARE_KERNEL(graze_bounds, gz_bounds_of_listed,
                  (const graze_vec3 *vertices, const uint32_t *ids, size_t count));
/// The greatest distance along each axis between the same vertex of two shapes.
GZ_DECLARE_KERNEL(graze_vec3, gz_widest_moves,
                  (const graze_vec3 *from, const graze_vec3 *to, const uint32_t *ids,
                   size_t count));

/// Fits two siblings below a patch to their vertices. They keep their axes.
GZ_DECLARE_KERNEL(void, gz_refit_pair, (graze_tree * tree, uint32_t pair));

/// Writes the corners of a leaf whose box is set.
GZ_DECLARE_KERNEL(void, gz_refit_corners, (graze_tree * tree, uint32_t leaf));

/// No vector whose parts are at most these, give or take their rounding, is longer.
static inline double gz_travel_within(graze_vec3 widest) {
  return widest.x + widest.y + widest.z == 0
             ? 0
             : gz_dot(widest, gz_normalize(widest)) * (1 + 0x1p-48) + 0x1p-1070;
}

#endif
