// Finding the vertices that have equal positions. -0 equals 0.
#ifndef GZ_MESH_WELD_H
#define GZ_MESH_WELD_H

#include "graze/pose.h"

/// Sets welded[i] to the lowest vertex at the position of vertex i.
graze_status gz_weld(const graze_vec3 *vertices, uint32_t count, uint32_t *welded);

#endif
