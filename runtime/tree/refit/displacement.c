#include "tree/refit/displacement.h"

#include "tree/refit/refit.h"

gz_vertex_motion gz_tree_vertex_motion(const graze_tree *tree) {
  return tree->refit ? tree->refit->motion : (gz_vertex_motion){0};
}

double gz_node_displacement(const graze_tree *tree, uint32_t node) {
  if (!tree->refit) {
    return 0;
  }
  const gz_patches *patches = &tree->refit->patches;
  return patches->uppers[patches->upper_of[node]].displacement;
}

graze_status gz_tree_reserve_motion(graze_tree *tree) {
  gz_refit *refit = tree->refit;
  if (!refit->start) {
    refit->start = gz_copy_vertices(refit->vertices, tree->mesh->vertex_count);
  }
  return refit->start ? GRAZE_OK : gz_out_of_memory();
}

bool gz_tree_begin_motion(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def) {
  gz_refit *refit = tree->refit;
  gz_vertex_motion before = refit->motion;
  if (!before.start) {
    refit->motion = (gz_vertex_motion){.start = refit->start, .start_bounds = tree->bounds};
  }
  if (!gz_tree_move_vertices(tree, edit, def)) {
    refit->motion = before;
    return false;
  }
  refit->motion.displacement =
      gz_max(before.displacement, gz_longest_within(GZ_DISPATCH(gz_widest_moves)(refit, edit)));
  return true;
}

static void clear_displacement(gz_upper_node *uppers, gz_upper_node *upper) {
  if (upper->displacement > 0 && upper->left) {
    clear_displacement(uppers, &uppers[upper->left]);
    clear_displacement(uppers, &uppers[upper->left + 1]);
  }
  upper->displacement = 0;
}

void gz_tree_end_motion(graze_tree *tree, gz_edit moved, bool keep) {
  gz_refit *refit = tree->refit;
  refit->motion = (gz_vertex_motion){0};
  if (gz_tree_is_built(tree)) {
    clear_displacement(refit->patches.uppers, refit->patches.uppers);
  }
  moved.positions = keep ? refit->vertices : refit->start;
  moved.by_id = true;
  if (keep) {
    gz_write_edit(&moved, refit->start);
  } else {
    gz_tree_move_vertices(tree, &moved, &(graze_refit_def){.method = GRAZE_REFIT_BOTTOM_UP});
  }
}
