// A moving tree at one moment of its step: a second tree, refitted to the vertices of that moment.
#include "tree/refit/refit.h"

static graze_status refit_frozen(graze_tree *tree, double fraction) {
  gz_refit *refit = tree->refit;
  uint32_t count = tree->mesh->vertex_count;
  if (!refit->frozen_vertices &&
      !(refit->frozen_vertices = gz_copy_vertices(refit->start, count))) {
    return gz_out_of_memory();
  }
  GZ_TRY(refit->frozen ? GRAZE_OK : gz_tree_new_deforming(tree->mesh, &refit->frozen));
  for (uint32_t i = 0; i < count; i++) {
    refit->frozen_vertices[i] = gz_lerp(refit->start[i], refit->vertices[i], fraction);
  }
  graze_refit_def def = graze_refit_def_default();
  gz_edit edit = gz_whole_edit(refit->frozen_vertices, count);
  gz_tree_jump(refit->frozen, &edit, &def);
  return gz_tree_ensure_built(refit->frozen);
}

// A moving tree is built already, so its build lock is free for this.
graze_status gz_tree_lock_frozen(graze_tree *tree, double fraction, graze_tree **frozen) {
  assert(gz_tree_is_built(tree) && tree->refit->motion.start);
  pthread_mutex_lock(&tree->build_lock);
  graze_status status = refit_frozen(tree, fraction);
  if (status != GRAZE_OK) {
    gz_tree_unlock_frozen(tree);
  }
  *frozen = status == GRAZE_OK ? tree->refit->frozen : NULL;
  return status;
}

void gz_tree_unlock_frozen(graze_tree *tree) {
  pthread_mutex_unlock(&tree->build_lock);
}
