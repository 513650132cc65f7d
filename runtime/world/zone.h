// Zones: volumes that meet nothing, and only watch. A zone is a bare frame to everything but the
// step's detection, so no rule, ray or query can take it for a part.
#ifndef GZ_WORLD_ZONE_H
#define GZ_WORLD_ZONE_H

#include "world/bodies.h"

/// A body that is only flush with the boundary, as a robot on its cell's floor is, has not crossed
/// it. So it is outside unless it meets `inner`, and within unless it leaves `outer`.
typedef struct gz_zone {
  graze_mesh *mesh;
  gz_shape *inner, *outer;
  double skin; ///< no point of the one is farther than this from the other
  graze_selector watch;
} gz_zone;

/// Makes a body a bare frame again, if it is a zone.
void gz_drop_zone(graze_world *world, gz_body *body);

/// Gives each zone its outer shape, for a detection; or takes it away again.
void gz_lend_zone_shapes(graze_world *world, bool lend);

#endif
