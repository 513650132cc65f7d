// A mesh as it is shaded: smooth across gentle edges, with its vertices split along creases.
#ifndef GZ_VIEWER_SURFACE_H
#define GZ_VIEWER_SURFACE_H

#include "base/memory.h"
#include "graze/mesh.h"

typedef struct gz_shaded_vertex {
  float position[3]; ///< (vertex - origin) / unit
  float normal[3];   ///< of any length
} gz_shaded_vertex;

typedef struct gz_surface {
  uint32_t *indices; ///< three to a triangle
  uint32_t *sources; ///< the mesh's vertex behind each shaded one
  size_t index_count, vertex_count;
  bool faces_out; ///< it is closed and wound outward, so no back face can be seen from outside
} gz_surface;

/// The creases are those of the rest shape. Free the surface even if this fails.
graze_status gz_surface_build(const graze_mesh *mesh, gz_surface *surface);
void gz_surface_free(gz_surface *surface);

/// Fills `shaded` from the mesh's vertices in any shape.
void gz_surface_shade(const gz_surface *surface, const graze_vec3 *vertices, graze_vec3 origin,
                      double unit, gz_shaded_vertex *shaded);

#endif
