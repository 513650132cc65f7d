// The exact triangle test of self-collision.
#ifndef GZ_GEOMETRY_NEIGHBOURS_H
#define GZ_GEOMETRY_NEIGHBOURS_H

#include "geometry/triangle.h"

/// Whether two triangles of one mesh meet anywhere but in the corners and edges that they share.
/// They share a corner that has the same id and the same position in both.
bool gz_neighbours_intersect(const gz_triangle *a, const uint32_t ids_a[3], const gz_triangle *b,
                             const uint32_t ids_b[3]);

#endif
