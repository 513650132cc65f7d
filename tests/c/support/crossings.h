// When a mesh whose vertices move in straight lines first meets itself, by brute force: the roots
// of the cubic that says when a corner and a face, or two edges, lie in one plane.
#ifndef TESTS_SUPPORT_CROSSINGS_H
#define TESTS_SUPPORT_CROSSINGS_H

#include "graze/mesh.h"
#include "support/check.h"

/// The fraction of the way from `first` to `last`, or infinity if it is past `horizon`. The
/// vertices must be in general position.
double first_self_crossing(graze_mesh *mesh, const graze_vec3 *first, const graze_vec3 *last,
                           double horizon);

/// A frame of the data set armadillo-rollers, or NULL without GRAZE_TEST_DATA.
graze_mesh *load_rollers_frame(int frame);

#endif
