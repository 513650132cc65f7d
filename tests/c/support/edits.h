// Seeded changes of shape, of the kinds that break refits.
#ifndef TESTS_SUPPORT_EDITS_H
#define TESTS_SUPPORT_EDITS_H

#include "graze/mesh.h"
#include "support/check.h"

/// A mesh's vertices as they stand, and the last change to them.
typedef struct editor {
  const graze_vec3 *rest;
  size_t vertex_count;
  graze_vec3 *shape;
  double size; ///< of the rest shape
  graze_vec3 *positions;
  uint32_t *ids; ///< NULL after an edit that is given as the whole shape
  size_t count;
  uint32_t *id_room;
} editor;

editor editor_create(const graze_mesh *mesh);
void editor_free(editor *edits);

/// A dent, a spike, growth, a shift, noise, a collapse to a plane or a point, or a return to rest.
void editor_next(editor *edits, rng *random);

/// The same triangles with no vertex shared, as an STL file has them. Takes over the mesh.
graze_mesh *unwelded(graze_mesh *mesh);

#endif
