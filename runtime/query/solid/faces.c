#include "query/solid/faces.h"

#include "query/solid/loose_tree.h"
#include "tree/refit/displacement.h"

typedef struct cap_tree {
  gz_renewable kept;
  graze_tree *tree;
  uint32_t count;
  gz_triangle triangles[]; ///< room to place them in
} cap_tree;

static void destroy(gz_derived *derived) {
  cap_tree *caps = (cap_tree *)derived;
  graze_tree_release(caps->tree);
  pthread_mutex_destroy(&caps->kept.lock);
  gz_free(caps);
}

static const gz_triangle *place(cap_tree *caps, const graze_mesh *mesh,
                                const graze_vec3 *vertices) {
  for (uint32_t i = 0; i < caps->count; i++) {
    caps->triangles[i] = gz_face_at(mesh, vertices, mesh->triangle_count + i);
  }
  return caps->triangles;
}

// Tolerances go by a mesh's rest shape, so the caps' mesh is that of their solid at rest.
static graze_status renew(gz_renewable *kept, const void *with) {
  cap_tree *caps = (cap_tree *)kept;
  const gz_instance *instance = with;
  const graze_tree *tree = instance->tree;
  const graze_mesh *mesh = tree->mesh;
  caps->count = atomic_load(&mesh->closure)->cap_counts[instance->solid];
  GZ_TRY(caps->tree ? GRAZE_OK
                    : gz_loose_tree_new(place(caps, mesh, mesh->vertices), caps->count,
                                        tree->refit != NULL, &caps->tree));
  const graze_vec3 *start = gz_tree_vertex_motion(tree).start;
  if (start) {
    gz_loose_tree_move(caps->tree, place(caps, mesh, start), false);
  }
  if (tree->refit) {
    gz_loose_tree_move(caps->tree, place(caps, mesh, tree->vertices), start != NULL);
  }
  return GRAZE_OK;
}

graze_status gz_caps_of(const gz_instance *instance, gz_instance *caps) {
  caps->tree = NULL;
  gz_closure *closure;
  GZ_TRY(gz_filled_closure(instance, &closure));
  uint32_t count = closure ? closure->cap_counts[instance->solid] : 0;
  if (count == 0) {
    return GRAZE_OK;
  }
  gz_renewable *kept;
  GZ_TRY(gz_renewable_in(instance->tree, GZ_CAPS_SLOT + (instance->solid == GZ_FILL_ALL),
                         sizeof(cap_tree) + count * sizeof(gz_triangle), destroy, &kept));
  GZ_TRY(gz_renew(kept, renew, instance));
  *caps = *instance;
  caps->tree = ((cap_tree *)kept)->tree;
  caps->solid = GZ_FILL_NONE;
  caps->deforming = instance->deforming && gz_tree_vertex_motion(caps->tree).start;
  return GRAZE_OK;
}

graze_status gz_nearest_face(const gz_instance *instance, graze_vec3 point, gz_foot *foot) {
  gz_instance caps;
  GZ_TRY(gz_caps_of(instance, &caps));
  *foot = gz_nearest_on_surface(instance, point);
  if (caps.tree) {
    gz_foot on_cap = gz_nearest_within(&caps, point, foot->distance, 0);
    on_cap.triangle += instance->tree->mesh->triangle_count;
    *foot = on_cap.distance < foot->distance ? on_cap : *foot;
  }
  return GRAZE_OK;
}

graze_status gz_cap_pairs_of(const gz_instance *a, const gz_instance *b, gz_cap_pairs *pairs) {
  gz_instance *caps = pairs->caps;
  pairs->count = 0;
  GZ_TRY(gz_caps_of(a, &caps[0]));
  GZ_TRY(gz_caps_of(b, &caps[1]));
  for (int which = 1; which < 4; which++) {
    bool of_a = which & 2, of_b = which & 1;
    if ((!of_a || caps[0].tree) && (!of_b || caps[1].tree)) {
      pairs->items[pairs->count].a = of_a ? &caps[0] : a;
      pairs->items[pairs->count].b = of_b ? &caps[1] : b;
      pairs->items[pairs->count++].first =
          gz_pair_key(of_a * a->tree->mesh->triangle_count, of_b * b->tree->mesh->triangle_count);
    }
  }
  return GRAZE_OK;
}

uint32_t gz_triangle_for(const gz_instance *instance, uint32_t face, graze_vec3 point) {
  return gz_is_cap(instance, face) ? gz_nearest_on_surface(instance, point).triangle : face;
}
