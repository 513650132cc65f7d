// Which shells of a closed mesh enclose a point, and which of them are cavities.
#ifndef GZ_QUERY_SHELLS_H
#define GZ_QUERY_SHELLS_H

#include "mesh/topology.h"
#include "query/scratch.h"

/// Lists in scratch->shells, ascending, the shells that enclose a point, unless it is on the
/// surface. With `inner`, only the shells whose part and bounds would let them hold it count.
graze_status gz_enclosing_shells(gz_scratch *scratch, const gz_placed *placed,
                                 const gz_topology *topology, graze_vec3 point,
                                 const gz_shell *inner, bool *on_surface);

/// Whether a point that just the shells in scratch->shells enclose is in the material. The first
/// call for a mesh with several works out their nesting, on its rest shape.
graze_status gz_shells_hold_material(const gz_scratch *scratch, graze_mesh *mesh,
                                     const gz_topology *topology, bool *material);

#endif
