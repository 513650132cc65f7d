// Cutting polygons into triangles.
#ifndef GZ_MESH_POLYGON_H
#define GZ_MESH_POLYGON_H

#include "base/memory.h"
#include "geometry/predicates.h"

typedef struct gz_polygon_corner {
  gz_vec2 point;
  uint32_t vertex, previous, next;
  bool clipped;
} gz_polygon_corner;

/// Memory that one polygon after another reuses. All zeros is a fresh one.
typedef struct gz_polygon_scratch {
  GZ_ARRAY(gz_polygon_corner) corners;
  GZ_ARRAY(uint32_t) cells;
} gz_polygon_scratch;

graze_status gz_check_corner_count(uint64_t count);

/// Replaces the `count` corners at the start of `indices` by count - 2 triangles, wound as the
/// polygon is. If it doesn't cross itself they cover it exactly; it may be concave, and may reach
/// its holes along edges that it walks twice. A convex one becomes a fan from its first corner.
graze_status gz_triangulate(gz_polygon_scratch *scratch, const graze_vec3 *vertices,
                            uint32_t *indices, uint32_t count);

void gz_polygon_scratch_free(gz_polygon_scratch *scratch);

#endif
