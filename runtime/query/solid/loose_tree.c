#include "query/solid/loose_tree.h"

#include "query/traverse/wide_tree.h"
#include "tree/refit/refit.h"

static graze_status prepare(graze_tree *tree) {
  GZ_TRY(gz_tree_ensure_built(tree));
  return tree->refit ? gz_tree_reserve_motion(tree) : gz_tree_widen(tree);
}

graze_status gz_loose_tree_new(const gz_triangle *triangles, size_t count, bool deforms,
                               graze_tree **tree) {
  graze_mesh *draft, *mesh;
  GZ_TRY(gz_mesh_begin(3 * count, count, &draft));
  memcpy(draft->vertices, triangles, count * sizeof *triangles);
  for (uint32_t i = 0; i < 3 * count; i++) {
    draft->indices[i] = i;
  }
  GZ_TRY(gz_mesh_finish(draft, &mesh));
  graze_tree *made = NULL;
  graze_status status = deforms ? gz_tree_new_deforming(mesh, &made) : gz_tree_new(mesh, &made);
  graze_mesh_release(mesh);
  status = status == GRAZE_OK ? prepare(made) : status;
  if (status != GRAZE_OK) {
    graze_tree_release(made);
    return status;
  }
  *tree = made;
  return GRAZE_OK;
}

void gz_loose_tree_move(graze_tree *tree, const gz_triangle *triangles, bool swept) {
  static const graze_refit_def NO_REBUILD = {.method = GRAZE_REFIT_BOTTOM_UP};
  gz_edit edit = gz_whole_edit((const graze_vec3 *)triangles, tree->mesh->vertex_count);
  if (tree->refit->motion.start) {
    gz_tree_end_motion(tree, edit, true);
  }
  (swept ? gz_tree_begin_motion : gz_tree_jump)(tree, &edit, &NO_REBUILD);
}

graze_status gz_renewable_in(graze_tree *tree, int slot, size_t size, void (*destroy)(gz_derived *),
                             gz_renewable **kept) {
  *kept = (gz_renewable *)atomic_load(&tree->derived[slot]);
  if (*kept) {
    return GRAZE_OK;
  }
  gz_renewable *made = gz_alloc_zeroed(1, size);
  if (!made) {
    return gz_out_of_memory();
  }
  made->derived.destroy = destroy;
  made->derived.lasts = tree->refit != NULL;
  pthread_mutex_init(&made->lock, NULL);
  *kept = (gz_renewable *)gz_tree_keep_derived(tree, slot, &made->derived);
  return GRAZE_OK;
}

graze_status gz_renew(gz_renewable *kept, graze_status (*renew)(gz_renewable *, const void *with),
                      const void *with) {
  if (atomic_load_explicit(&kept->derived.state, memory_order_acquire)) {
    return GRAZE_OK;
  }
  pthread_mutex_lock(&kept->lock);
  graze_status status = atomic_load(&kept->derived.state) ? GRAZE_OK : renew(kept, with);
  atomic_store_explicit(&kept->derived.state, status == GRAZE_OK, memory_order_release);
  pthread_mutex_unlock(&kept->lock);
  return status;
}
