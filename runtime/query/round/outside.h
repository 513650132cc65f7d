// The outside of a solid with round parts, and the surface of any body with them, as seen from a
// point.
#ifndef GZ_QUERY_ROUND_OUTSIDE_H
#define GZ_QUERY_ROUND_OUTSIDE_H

#include "query/solid/boundary.h"

typedef struct gz_round_solid {
  const gz_instance *instance;
  gz_boundary flat; ///< of its triangles that are in no round part
} gz_round_solid;

/// As gz_boundary_of, but gz_sample_depth and gz_boundary_holds then go by the true shape. The
/// boundary points to `room`.
graze_status gz_true_boundary_of(const gz_instance *instance, gz_round_solid *room,
                                 gz_boundary *boundary);

/// The nearest point of the true outside, for a point within a boundary that has `round`.
graze_vec3 gz_round_way_out(const gz_boundary *solid, graze_vec3 point);

/// The nearest point of a body's round parts, if it has any that is nearer than `*nearest`.
void gz_approach_round_parts(const gz_instance *instance, graze_vec3 point, graze_vec3 *nearest);

#endif
