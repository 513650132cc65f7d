// Whether a point is in a solid's material: within a shell, and in none of that shell's cavities.
//
// A shell is a cavity if it is strictly within a solid shell of its part, and not wound the same
// way. All other shells unite. Which shell is within which is judged once, on the rest shape.
#ifndef GZ_QUERY_SOLID_MATERIAL_H
#define GZ_QUERY_SOLID_MATERIAL_H

#include "query/solid/shells.h"

/// The faces of filled shells count, and no others.
graze_status gz_in_material(gz_context *context, const gz_solid *solid, graze_vec3 point,
                            bool *within);

/// Whether the generalised winding number (Jacobson, Kavan and Sorkine-Hornung, 2013) of a shell
/// that only GZ_FILL_ALL fills says that a point is within it.
graze_status gz_in_open_shell(gz_context *context, const gz_instance *instance, graze_vec3 point,
                              bool *within);

#endif
