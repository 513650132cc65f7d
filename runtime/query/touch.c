#include "query/touch.h"

#include "query/inside.h"
#include "query/self/self.h"
#include "query/solid/faces.h"
#include "tree/refit/displacement.h"

gz_touch gz_touch_of_faces(const gz_instance *a, const gz_instance *b, const uint64_t *pairs,
                           size_t count) {
  graze_triangle_pair first = gz_pair_of_key(count > 0 ? pairs[0] : 0);
  return gz_is_cap(a, first.a) || gz_is_cap(b, first.b)
             ? (gz_touch){.inside = true, .a_is_inner = gz_is_cap(b, first.b)}
             : (gz_touch){.pairs = pairs, .count = count};
}

bool gz_is_hidden(const gz_instance *instance, bool at_start) {
  const graze_tree *tree = instance->tree;
  const graze_mesh *mesh = tree->mesh;
  const graze_vec3 *vertices =
      at_start && instance->deforming ? gz_tree_vertex_motion(tree).start : tree->vertices;
  if (vertices == mesh->vertices) {
    return false;
  }
  for (uint32_t i = 1; i < mesh->vertex_count; i++) {
    if (!gz_equal(vertices[i], vertices[0])) {
      return false;
    }
  }
  // A mesh that is a point at rest is meant as one.
  return !gz_equal(mesh->bounds.min, mesh->bounds.max);
}

graze_status gz_find_touch_inside(gz_context *context, const gz_instance *a, const gz_instance *b,
                                  gz_touch *touch) {
  gz_inside inside = {0};
  GZ_TRY(a != b && (a->solid || b->solid) ? gz_find_inside(context, a, b, &inside) : GRAZE_OK);
  *touch = (gz_touch){.inside = inside.found, .a_is_inner = inside.found && inside.a_is_inner};
  return GRAZE_OK;
}

graze_status gz_find_touch(gz_context *contexts, int threads, const gz_instance *a,
                           const gz_instance *b, graze_detail detail, gz_warm_start *warm,
                           gz_touch *touch) {
  contexts->hits.count = 0;
  GZ_TRY(a == b ? gz_collide_self(contexts, a, detail)
                : gz_collide_parallel(contexts, threads, a, b, detail, warm));
  *touch = (gz_touch){.pairs = contexts->hits.items, .count = contexts->hits.count};
  return touch->count > 0 ? GRAZE_OK : gz_find_touch_inside(contexts, a, b, touch);
}
