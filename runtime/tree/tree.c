// A tree's lifetime, and its lazy build.
#include "tree/tree.h"

#include "mesh/round_parts.h"
#include "tree/build.h"

graze_status gz_tree_new(graze_mesh *mesh, graze_tree **tree) {
  graze_tree *made = gz_alloc_zeroed(1, sizeof *made);
  if (!made) {
    return gz_out_of_memory();
  }
  made->mesh = graze_mesh_retain(mesh);
  made->vertices = mesh->vertices;
  made->bounds = mesh->bounds;
  atomic_init(&made->references, 1);
  pthread_mutex_init(&made->build_lock, NULL);
  *tree = made;
  return GRAZE_OK;
}

void gz_tree_drop_derived(graze_tree *tree) {
  for (int slot = 0; slot < GZ_DERIVED_SLOTS; slot++) {
    gz_derived *derived = atomic_load_explicit(&tree->derived[slot], memory_order_relaxed);
    if (derived && derived->lasts) {
      atomic_store(&derived->state, 0);
    } else if (derived) {
      derived->destroy(derived);
      atomic_store(&tree->derived[slot], NULL);
    }
  }
}

gz_derived *gz_tree_keep_derived(graze_tree *tree, int slot, gz_derived *made) {
  gz_derived *first = NULL;
  if (atomic_compare_exchange_strong(&tree->derived[slot], &first, made)) {
    return made;
  }
  made->destroy(made);
  return first;
}

static void destroy(graze_tree *tree) {
  if (tree->self_cache) {
    tree->destroy_self_cache(tree->self_cache);
  }
  for (int slot = 0; slot < GZ_DERIVED_SLOTS; slot++) {
    gz_derived *derived = atomic_load(&tree->derived[slot]);
    if (derived) {
      derived->destroy(derived);
    }
  }
  if (tree->refit) {
    tree->methods->destroy(tree->refit);
  }
  gz_tree_free_nodes(tree);
  pthread_mutex_destroy(&tree->build_lock);
  if (!tree->shared) {
    graze_mesh_release(tree->mesh);
  }
  gz_free(tree);
}

graze_status gz_tree_shared(graze_mesh *mesh, graze_tree **tree) {
  *tree = atomic_load(&mesh->shared_tree);
  if (*tree) {
    return GRAZE_OK;
  }
  graze_tree *made;
  GZ_TRY(gz_tree_new(mesh, &made));
  // The mesh owns this tree, so the tree must not keep the mesh alive.
  made->shared = true;
  graze_mesh_release(mesh);
  if (atomic_compare_exchange_strong(&mesh->shared_tree, tree, made)) {
    mesh->destroy_shared_tree = destroy;
    *tree = made;
  } else {
    destroy(made);
  }
  return GRAZE_OK;
}

/// The queries of a round mesh walk the trees of its hidden meshes instead.
static graze_status build_rigid(graze_tree *tree) {
  const gz_round_parts *parts = tree->mesh->round;
  for (int i = 0; parts && i < 2; i++) {
    graze_mesh *hidden = i ? parts->skeleton : parts->flat;
    graze_tree *own;
    GZ_TRY(hidden ? gz_tree_shared(hidden, &own) : GRAZE_OK);
    GZ_TRY(hidden ? gz_tree_ensure_built(own) : GRAZE_OK);
  }
  return gz_tree_build(tree);
}

graze_status gz_tree_ensure_built(graze_tree *tree) {
  if (gz_tree_is_built(tree)) {
    return GRAZE_OK;
  }
  pthread_mutex_lock(&tree->build_lock);
  graze_status status = GRAZE_OK;
  if (!gz_tree_is_built(tree)) {
    status = tree->refit ? tree->methods->build(tree) : build_rigid(tree);
  }
  atomic_store_explicit(&tree->built, status == GRAZE_OK, memory_order_release);
  pthread_mutex_unlock(&tree->build_lock);
  return status;
}

graze_status graze_tree_create(graze_mesh *mesh, graze_tree **tree) {
  graze_tree *made;
  GZ_TRY(gz_tree_new(mesh, &made));
  graze_status status = gz_tree_ensure_built(made);
  if (status != GRAZE_OK) {
    destroy(made);
    return status;
  }
  *tree = made;
  return GRAZE_OK;
}

graze_tree *graze_tree_retain(graze_tree *tree) {
  if (tree->shared) {
    graze_mesh_retain(tree->mesh);
  } else {
    atomic_fetch_add(&tree->references, 1);
  }
  return tree;
}

void graze_tree_release(graze_tree *tree) {
  if (tree && tree->shared) {
    graze_mesh_release(tree->mesh);
  } else if (tree && atomic_fetch_sub(&tree->references, 1) == 1) {
    destroy(tree);
  }
}
