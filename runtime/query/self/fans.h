// The fan of triangles around each welded vertex of a mesh.
#ifndef GZ_QUERY_SELF_FANS_H
#define GZ_QUERY_SELF_FANS_H

#include "mesh/mesh.h"

/// Twins are vertices with one rest position. The first that a triangle uses is the hub of them
/// all, and stands for them.
typedef struct gz_fans {
  uint32_t *hub_of;    ///< for each vertex that a triangle uses
  uint32_t *next_twin; ///< likewise; it leads in a circle
  /// A hub's rim is rims[starts[hub]] up to rims[starts[hub + 1]]: the hubs around it, in order.
  /// That of a closed fan ends as it begins. Where the triangles form no single fan, the rim is
  /// the hub alone.
  uint32_t *starts, *rims;
  /// Every hub. Within each few hundred, those with rims of one length are together, which fills
  /// the vector lanes.
  uint32_t *hubs, hub_count;
} gz_fans;

/// The caller frees them, even after a failure.
graze_status gz_fans_create(graze_mesh *mesh, gz_fans *fans);
void gz_fans_free(gz_fans *fans);

#endif
