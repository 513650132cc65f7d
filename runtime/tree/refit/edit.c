// Giving a tree vertices of its own, and checking the edits that move them.
#include "tree/refit/refit.h"

static void destroy_refit(gz_refit *refit) {
  gz_free(refit->vertices);
  gz_free(refit->start);
  gz_free(refit->frozen_vertices);
  graze_tree_release(refit->frozen);
  gz_patches_free(&refit->patches);
  gz_snake_trace_free(&refit->trace);
  gz_free(refit);
}

static size_t count_bytes(const graze_tree *tree) {
  const gz_refit *refit = tree->refit;
  size_t shape = (tree->mesh->vertex_count + 1) * sizeof(graze_vec3);
  return sizeof *refit + refit->patches.bytes + (refit->start ? 2 : 1) * shape;
}

static const gz_refit_methods METHODS = {gz_tree_build_patched, gz_tree_freshen, count_bytes,
                                         destroy_refit};

static graze_status give_own_vertices(graze_tree *tree) {
  const graze_mesh *mesh = tree->mesh;
  gz_refit *refit = gz_alloc_zeroed(1, sizeof *refit);
  if (!refit || !(refit->vertices = gz_copy_vertices(mesh->vertices, mesh->vertex_count))) {
    gz_free(refit);
    return gz_out_of_memory();
  }
  tree->refit = refit;
  tree->methods = &METHODS;
  tree->vertices = refit->vertices;
  return GRAZE_OK;
}

graze_vec3 *gz_copy_vertices(const graze_vec3 *vertices, size_t count) {
  graze_vec3 *copy = gz_alloc(count + 1, sizeof *copy);
  if (copy) {
    memcpy(copy, vertices, count * sizeof *copy);
    copy[count] = gz_vec(0, 0, 0);
  }
  return copy;
}

graze_status gz_tree_new_deforming(graze_mesh *mesh, graze_tree **tree) {
  graze_tree *made;
  GZ_TRY(gz_tree_new(mesh, &made));
  if (give_own_vertices(made) != GRAZE_OK) {
    graze_tree_release(made);
    return GRAZE_ERROR_MEMORY;
  }
  made->refit->in_world = true;
  *tree = made;
  return GRAZE_OK;
}

static graze_status check_range(const char *name, int value, int least, int most) {
  if (value != 0 && (value < least || value > most)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "%s must be from %d to %d, not %d", name, least, most,
                      value);
  }
  return GRAZE_OK;
}

graze_status gz_check_refit_def(const graze_refit_def *def) {
  GZ_TRY(check_range("the refit method", (int)def->method, GRAZE_REFIT_AUTO, GRAZE_REFIT_REBUILD));
  GZ_TRY(check_range("points", def->points, GRAZE_MIN_SNAKE_POINTS, GRAZE_MAX_SNAKE_POINTS));
  return check_range("resolution", def->resolution, GRAZE_MIN_SNAKE_RESOLUTION,
                     GRAZE_MAX_SNAKE_RESOLUTION);
}

graze_status gz_check_edit(const graze_mesh *mesh, const gz_edit *edit) {
  if (edit->whole && edit->count != mesh->vertex_count) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "without vertex ids, there must be a position for each of the %u vertices, "
                      "not %zu",
                      mesh->vertex_count, edit->count);
  }
  for (size_t i = 0; !edit->whole && i < edit->count; i++) {
    if (edit->ids[i] >= mesh->vertex_count) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "vertex id %u is out of range: there are %u vertices",
                        edit->ids[i], mesh->vertex_count);
    }
  }
  if (GZ_DISPATCH(gz_all_within_limits)(edit->positions, edit->count)) {
    return GRAZE_OK;
  }
  const graze_vec3 *bad = edit->positions;
  while (gz_within_limits(*bad)) {
    bad++;
  }
  return gz_refuse_vertex(*bad, GRAZE_ERROR_ARGUMENT);
}

bool gz_tree_jump(graze_tree *tree, const gz_edit *edit, const graze_refit_def *def) {
  bool moved = gz_tree_move_vertices(tree, edit, def);
  if (moved && tree->refit->start) {
    gz_write_edit(edit, tree->refit->start);
  }
  return moved;
}

// A rigid tree's leaves are packed too closely to be refitted one by one, so it is built again.
static graze_status make_deforming(graze_tree *tree) {
  GZ_TRY(give_own_vertices(tree));
  graze_status status = gz_tree_build_patched(tree);
  if (status != GRAZE_OK) {
    destroy_refit(tree->refit);
    tree->refit = NULL;
    tree->vertices = tree->mesh->vertices;
  }
  return status;
}

graze_status graze_tree_refit(graze_tree *tree, const graze_vec3 *positions, const uint32_t *ids,
                              size_t count, const graze_refit_def *def,
                              graze_refit_result *result) {
  if (tree->shared || (tree->refit && tree->refit->in_world)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT,
                      "a body's tree follows the body: set the body's vertices instead");
  }
  gz_edit edit = gz_edit_of_arguments(positions, ids, count);
  GZ_TRY(gz_check_refit_def(def));
  GZ_TRY(gz_check_edit(tree->mesh, &edit));
  if (!tree->refit) {
    GZ_TRY(make_deforming(tree));
  }
  tree->refit->last = (graze_refit_result){.method = def->method};
  gz_tree_jump(tree, &edit, def);
  if (result) {
    *result = tree->refit->last;
  }
  return GRAZE_OK;
}
