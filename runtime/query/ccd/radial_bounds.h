// A spin keeps each point's distance from its axis, which settles a shaft in a bore at once.
#ifndef GZ_QUERY_CCD_RADIAL_BOUNDS_H
#define GZ_QUERY_CCD_RADIAL_BOUNDS_H

#include "query/ccd/relative_motion.h"

/// How far apart two triangles' distances from the spin axis keep during the interval. Like
/// gz_advance, it depends on the triangles and the interval alone.
double gz_radial_gap(const gz_relative_motion *relative, uint32_t triangle_a, uint32_t triangle_b);

#endif
