// Convex solids, of which much is known without a search. Each answer is worked out once for a
// mesh, by any thread, and only for one with few enough triangles for that to be quick.
#ifndef GZ_QUERY_SOLID_CONVEX_H
#define GZ_QUERY_SOLID_CONVEX_H

#include "query/traverse/instance.h"

/// Whether it is known to be a rigid, faceted solid of one closed shell, with no vertex in front of
/// any face by more than 2⁻⁴⁰ of its size.
graze_status gz_is_convex(const gz_instance *instance, bool *convex);

/// No way through it along a face's normal is shorter than this. It is 0 if nothing is known.
graze_status gz_least_chord(const gz_instance *instance, double *chord);

#endif
