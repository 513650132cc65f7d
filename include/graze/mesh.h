/// Triangle meshes: immutable, counted, and safe to share between worlds and threads.
#ifndef GRAZE_MESH_H
#define GRAZE_MESH_H

#include "graze/pose.h"

typedef struct graze_mesh graze_mesh;

/// Copies the vertices, and three indices for each triangle, in their order.
GRAZE_API graze_status graze_mesh_create(const graze_vec3 *vertices, size_t vertex_count,
                                         const uint32_t *indices, size_t triangle_count,
                                         graze_mesh **mesh);
GRAZE_API graze_mesh *graze_mesh_retain(graze_mesh *mesh);
/// Drops a reference. NULL is allowed.
GRAZE_API void graze_mesh_release(graze_mesh *mesh);

#endif
