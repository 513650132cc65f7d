// Which shells enclose a point, by the crossings of a ray along a world axis, with exact signs.
#ifndef GZ_QUERY_SOLID_SHELLS_H
#define GZ_QUERY_SOLID_SHELLS_H

#include "query/solid/faces.h"

/// A filled instance, with all its faces.
typedef struct gz_solid {
  gz_instance instance;
  gz_instance caps; ///< its triangle i is cap i; without a tree if there are none
  gz_closure *closure;
} gz_solid;

/// It lasts until the instance's vertices move.
graze_status gz_solid_of(const gz_instance *instance, gz_solid *solid);

typedef bool gz_shell_test(const gz_closed_shell *shell, const void *with);

/// Lists in context->shells, ascending, those that enclose a point, of the filled shells that pass
/// a test. If the point is on one of them, it says so instead.
graze_status gz_enclosing_shells(gz_context *context, const gz_solid *solid, graze_vec3 point,
                                 gz_shell_test *test, const void *with, bool *on_surface);

#endif
