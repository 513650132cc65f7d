// Exact tests on triangles as closed sets. A zero-area triangle is its segment or its point.
#ifndef GZ_GEOMETRY_TRIANGLE_H
#define GZ_GEOMETRY_TRIANGLE_H

#include "geometry/vec.h"

typedef struct gz_triangle {
  graze_vec3 corners[3];
} gz_triangle;

/// Whether the two have a point in common.
bool gz_triangles_intersect(const gz_triangle *a, const gz_triangle *b);

/// Whether its corners are collinear.
bool gz_triangle_is_degenerate(const gz_triangle *triangle);

#endif
