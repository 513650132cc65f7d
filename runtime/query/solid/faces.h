// The faces of a solid: its mesh's triangles and, counting on from those, its caps. The caps are an
// instance of their own, so a query takes them in by running once more for each pairing with them.
#ifndef GZ_QUERY_SOLID_FACES_H
#define GZ_QUERY_SOLID_FACES_H

#include "query/solid/closure.h"
#include "query/traverse/iterator.h"

static inline bool gz_is_cap(const gz_instance *instance, uint32_t face) {
  return face >= instance->tree->mesh->triangle_count;
}

/// A face at these vertices. Only the mesh's closure gives out a cap's number, so there is one
/// then.
static inline gz_triangle gz_face_at(const graze_mesh *mesh, const graze_vec3 *vertices,
                                     uint32_t face) {
  const gz_closure *closure = face < mesh->triangle_count ? NULL : atomic_load(&mesh->closure);
  return gz_closure_face(closure, mesh, vertices, face);
}

static inline gz_triangle gz_world_face(const gz_instance *instance, uint32_t face) {
  const graze_tree *tree = instance->tree;
  return gz_transform_triangle(&instance->transform, gz_face_at(tree->mesh, tree->vertices, face));
}

/// The face itself or, for a cap, the triangle that is nearest to a world point of it.
uint32_t gz_triangle_for(const gz_instance *instance, uint32_t face, graze_vec3 point);

/// A surface whose triangle i is cap i, and which moves and deforms as the instance does. It has no
/// tree if there are no caps. Any thread may ask, and it lasts until the instance's vertices move.
graze_status gz_caps_of(const gz_instance *instance, gz_instance *caps);

/// As gz_nearest_on_surface, with the caps.
graze_status gz_nearest_face(const gz_instance *instance, graze_vec3 point, gz_foot *foot);

/// The surfaces of two instances that remain to be paired once their own triangles have been.
typedef struct gz_cap_pairs {
  int count;
  struct {
    const gz_instance *a, *b;
    uint64_t first; ///< add it to the key of a pair of their triangles, for that of the faces
  } items[3];
  gz_instance caps[2]; ///< the items point to these, so it must not be copied
} gz_cap_pairs;

graze_status gz_cap_pairs_of(const gz_instance *a, const gz_instance *b, gz_cap_pairs *pairs);

#endif
