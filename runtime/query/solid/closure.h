// What a mesh encloses: its shells, once its faults are mended.
//
// Doubled faces count once, cracks are sewn, and each hole that is left gets a cap. Seams and caps
// are hidden triangles between the mesh's own vertices, so they follow it as it deforms. With them
// every shell is closed exactly, and counting a ray's crossings says what is within it.
#ifndef GZ_QUERY_SOLID_CLOSURE_H
#define GZ_QUERY_SOLID_CLOSURE_H

#include "mesh/topology.h"
#include "query/traverse/context.h"

/// A shell is nearly closed if its caps are no more than this share of its area, theirs included.
#define GZ_MOST_HOLE_SHARE 0.05

typedef struct gz_closed_shell {
  gz_fill fill;      ///< the least that fills it; GZ_FILL_NONE if it encloses nothing
  bool oriented;     ///< with `senses` its faces all agree, so crossings can be counted with signs
  bool faces_in;     ///< with `senses`, its faces are wound toward what it encloses
  int winding;       ///< 1 if it is wound outward, -1 if inward, and 0 if there is no telling
  uint32_t part;     ///< it can be a cavity only in shells of the same part
  uint32_t triangle; ///< its first
  double area, cap_area; ///< in units of the mesh's size
  graze_bounds bounds;   ///< at rest
} gz_closed_shell;

/// A *face* is one of the mesh's triangles or, counting on from those, a cap.
typedef struct gz_closure {
  uint32_t shell_count;
  gz_closed_shell *shells;
  uint32_t *shell_of; ///< for each face
  /// For each face: 1 if it is wound as its shell is, -1 if against it, and 0 if it is a double.
  int8_t *senses;
  /// The caps' corners. Those of the shells that a fill takes in come first.
  uint32_t (*caps)[3];
  uint32_t cap_counts[GZ_FILL_ALL + 1];
  uint32_t filled_counts[GZ_FILL_ALL + 1];                ///< shells
  uint32_t doubled_count, sewn_count, hole_count;         ///< triangles, pairs of edges, and holes
  _Atomic(struct gz_nesting *) nestings[GZ_FILL_ALL + 1]; ///< each one block, made when needed
  // convex.c sets these when first asked. Each is 0 until then, and -1 for "no" or "none".
  atomic_int convexity;
  _Atomic double least_chord;
} gz_closure;

static inline bool gz_is_filled(const gz_closed_shell *shell, gz_fill fill) {
  return shell->fill != GZ_FILL_NONE && shell->fill <= fill;
}

/// Whether some of its triangles bound nothing under this fill.
static inline bool gz_has_sheets(const gz_closure *closure, gz_fill fill) {
  return closure->filled_counts[fill] < closure->shell_count;
}

/// Works it out on the first call; any thread may make that. It lasts as long as the mesh.
graze_status gz_mesh_closure(graze_mesh *mesh, gz_closure **closure);

/// The same for an instance, but NULL for one with no fill, which needs none.
static inline graze_status gz_filled_closure(const gz_instance *instance, gz_closure **closure) {
  *closure = NULL;
  return instance->solid ? gz_mesh_closure(instance->tree->mesh, closure) : GRAZE_OK;
}

/// Whether a triangle bounds nothing, and is no double of one that may.
static inline bool gz_is_sheet(const gz_closure *closure, gz_fill fill, uint32_t triangle) {
  return !fill || (closure->senses[triangle] &&
                   !gz_is_filled(&closure->shells[closure->shell_of[triangle]], fill));
}

/// A face at these vertices.
static inline gz_triangle gz_closure_face(const gz_closure *closure, const graze_mesh *mesh,
                                          const graze_vec3 *vertices, uint32_t face) {
  const uint32_t *ids = face < mesh->triangle_count ? &mesh->indices[3 * (size_t)face]
                                                    : closure->caps[face - mesh->triangle_count];
  return (gz_triangle){{vertices[ids[0]], vertices[ids[1]], vertices[ids[2]]}};
}

#endif
