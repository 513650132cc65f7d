// Exact geometry in GMP's rationals. It shares no method with the engine, which it checks: one
// triangle is clipped by the half-spaces that bound the other.
#ifndef TESTS_SUPPORT_RATIONAL_H
#define TESTS_SUPPORT_RATIONAL_H

#include "geometry/triangle.h"

int rational_orient3d(graze_vec3 a, graze_vec3 b, graze_vec3 c, graze_vec3 d);

bool rational_triangles_intersect(const gz_triangle *a, const gz_triangle *b);

/// Whether they have a common point that is not in `excused`, which may be a segment or a point.
bool rational_triangles_intersect_beyond(const gz_triangle *a, const gz_triangle *b,
                                         const gz_triangle *excused);

#endif
