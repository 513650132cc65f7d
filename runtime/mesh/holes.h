// Cutting a flat polygon with holes into triangles. Each hole is joined to the outline by a bridge
// that is walked twice (Eberly, "Triangulation by ear clipping"), which leaves one polygon.
#ifndef GZ_MESH_HOLES_H
#define GZ_MESH_HOLES_H

#include "mesh/polygon.h"

typedef GZ_ARRAY(uint32_t) gz_index_list;

/// A closed run of vertices.
typedef struct gz_ring {
  const uint32_t *corners;
  uint32_t count;
} gz_ring;

/// Twice its area, along its normal.
graze_vec3 gz_ring_normal(const graze_vec3 *vertices, gz_ring ring);

/// The axis along which a face with this normal looks largest.
static inline int gz_widest_view(graze_vec3 normal) {
  graze_vec3 n = gz_abs(normal);
  return n.x >= n.y && n.x >= n.z ? 0 : n.y >= n.z ? 1 : 2;
}

/// Appends triangles, wound as rings[0] is, whose rim is the rings. If the other rings are holes in
/// the first, running either way, the triangles cover what is left of it exactly.
graze_status gz_triangulate_rings(const graze_vec3 *vertices, const gz_ring *rings, size_t count,
                                  gz_index_list *triangles);

#endif
