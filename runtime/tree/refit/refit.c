// Moving a deforming tree's vertices: what changed, which method suits it, and when to rebuild.
#include "tree/refit/refit.h"

#include <sched.h>

#include "tree/build.h"

enum {
  /// A rebuild costs about this many refits of the whole mesh, so `auto` makes at most one for each
  /// so many, after the first few.
  REFITS_PER_REBUILD = 64,
  FREE_REBUILDS = 3,
  SAMPLES = 16, ///< vertices that tell a wide edit from a local one
  /// A thread that is refitting a pair needs a microsecond or so, unless it has lost its core.
  SPINS_BEFORE_YIELDING = 4096,
};

void gz_tree_freshen(graze_tree *tree, uint32_t pair) {
  atomic_uchar *freshness = &tree->freshness[pair];
  unsigned char expected = GZ_STALE;
  if (atomic_compare_exchange_strong(freshness, &expected, GZ_REFITTING)) {
    GZ_DISPATCH(gz_refit_pair)(tree, pair);
    atomic_store_explicit(freshness, GZ_FRESH, memory_order_release);
  }
  for (int spins = 0; atomic_load_explicit(freshness, memory_order_acquire) != GZ_FRESH; spins++) {
    if (spins > SPINS_BEFORE_YIELDING) {
      sched_yield();
    }
  }
}

graze_status gz_tree_build_patched(graze_tree *tree) {
  graze_tree fresh = {.mesh = tree->mesh, .vertices = tree->vertices, .padded = true};
  GZ_TRY(gz_tree_build(&fresh));
  gz_patches patches;
  graze_status status = gz_patches_create(&fresh, &patches);
  if (status != GRAZE_OK) {
    gz_tree_free_nodes(&fresh);
    return status;
  }
  gz_tree_take_nodes(tree, &fresh);
  gz_patches_free(&tree->refit->patches);
  tree->refit->patches = patches;
  tree->freshness = patches.freshness;
  tree->padded = true;
  gz_start_upper_nodes(tree);
  return GRAZE_OK;
}

void gz_write_edit(const gz_edit *edit, graze_vec3 *vertices) {
  if (edit->whole) {
    memmove(vertices, edit->positions, edit->count * sizeof *vertices);
    return;
  }
  for (size_t i = 0; i < edit->count; i++) {
    vertices[edit->ids[i]] = gz_edit_position(edit, i);
  }
}

/// Whether an edit of every vertex moves so many that listing them would not pay.
static bool moves_most(const graze_vec3 *vertices, const gz_edit *edit) {
  if (!edit->whole) {
    return false;
  }
  int moved = 0;
  for (size_t sample = 0; sample < SAMPLES; sample++) {
    size_t id = (2 * sample + 1) * edit->count / (2 * (size_t)SAMPLES);
    moved += !gz_equal(edit->positions[id], vertices[id]);
  }
  return 4 * moved >= 3 * SAMPLES;
}

// With no tree to consult, the bounds only grow. They are measured again when that has been paid
// for, or when a vertex has gone far enough to leave them much too large.
static bool move_without_tree(graze_tree *tree, const gz_edit *edit) {
  gz_refit *refit = tree->refit;
  size_t vertex_count = tree->mesh->vertex_count;
  bool measure = moves_most(refit->vertices, edit);
  if (!measure) {
    gz_change found = GZ_DISPATCH(gz_compare_edit)(tree, edit);
    if (found.vertices == 0) {
      return false;
    }
    refit->unmeasured += edit->count;
    measure = refit->unmeasured >= vertex_count ||
              4 * gz_max_norm(gz_bounds_half(found.displacement.moves)) >
                  gz_max_norm(gz_bounds_half(tree->bounds));
    tree->bounds = gz_bounds_merge(tree->bounds, found.displacement.arrival);
  }
  gz_write_edit(edit, refit->vertices);
  if (measure) {
    tree->bounds = gz_bounds_of_points(refit->vertices, vertex_count);
    refit->unmeasured = 0;
  }
  return true;
}

// The Snake pays while at most an eighth of the vertices move, in few patches.
static bool is_local(const graze_tree *tree, const gz_change *found) {
  size_t patch_count = tree->refit->patches.upper_count / 2 + 1;
  return 8 * found->vertices <= tree->mesh->vertex_count &&
         (found->patches <= 8 || 4 * found->patches <= patch_count);
}

// A spike degrades only the patch or two that it is in, and a rebuild would not mend that.
static bool wants_rebuild(gz_refit *refit) {
  refit->rebuild_debt -= refit->rebuild_debt > 0;
  if (refit->degraded_count < 3 || 6 * refit->degraded_count < refit->patches.upper_count ||
      refit->rebuild_debt > (FREE_REBUILDS - 1) * REFITS_PER_REBUILD) {
    return false;
  }
  refit->rebuild_debt += REFITS_PER_REBUILD;
  return true;
}

static void refit_every_box(graze_tree *tree) {
  for (uint32_t pair = 0; pair < tree->node_count / 2; pair++) {
    if (atomic_load_explicit(&tree->freshness[pair], memory_order_relaxed) != GZ_FRESH) {
      GZ_DISPATCH(gz_refit_pair)(tree, pair);
      atomic_store_explicit(&tree->freshness[pair], GZ_FRESH, memory_order_relaxed);
    }
  }
  tree->refit->last.nodes_updated = tree->node_count - 1;
}

// The tree is refitted before any rebuild, so it is sound even if there is no memory for that.
static void rebuild(graze_tree *tree) {
  if (gz_tree_build_patched(tree) == GRAZE_OK) {
    tree->refit->last.method = GRAZE_REFIT_REBUILD;
    tree->refit->last.nodes_updated = tree->node_count - 1;
  }
}

static void report_snakes(gz_refit *refit) {
  gz_snake_trace_finish(&refit->trace);
  refit->last.snakes = refit->trace.snakes.items;
  refit->last.snake_count = refit->trace.snakes.count;
  refit->last.snakes_dropped = refit->trace.dropped;
}

bool gz_tree_move_vertices(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def) {
  if (!gz_tree_is_built(tree)) {
    return move_without_tree(tree, edit);
  }
  gz_refit *refit = tree->refit;
  graze_refit_method method = def->method;
  bool wide = method != GRAZE_REFIT_SNAKE && moves_most(refit->vertices, edit);
  gz_change found = wide ? (gz_change){0} : GZ_DISPATCH(gz_compare_edit)(tree, edit);
  bool moved = wide || found.vertices > 0;
  bool every_box = method == GRAZE_REFIT_FULL || method == GRAZE_REFIT_REBUILD;
  if (!moved && !every_box) {
    return false;
  }
  for (uint32_t i = 0; (wide || every_box) && i < refit->patches.upper_count; i++) {
    refit->patches.uppers[i].dirty = true;
  }
  if (moved) {
    gz_tree_drop_derived(tree);
    gz_write_edit(edit, refit->vertices);
  }

  bool snake = method == GRAZE_REFIT_SNAKE ||
               (method == GRAZE_REFIT_AUTO && !wide && is_local(tree, &found));
  refit->last = (graze_refit_result){.method = snake ? GRAZE_REFIT_SNAKE : GRAZE_REFIT_BOTTOM_UP};
  gz_snake_trace_clear(&refit->trace);
  gz_refit_upper_nodes(tree, refit->last.method, &found.displacement, def);
  if (method == GRAZE_REFIT_REBUILD || (method == GRAZE_REFIT_AUTO && wants_rebuild(refit))) {
    rebuild(tree);
  } else if (method == GRAZE_REFIT_FULL) {
    refit->last.method = GRAZE_REFIT_FULL;
    refit_every_box(tree);
  } else {
    report_snakes(refit);
  }
  return moved;
}
