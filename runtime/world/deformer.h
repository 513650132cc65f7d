// The inside of a deformer: its numbers at a moment, where it acts, and what it does there.
#ifndef GZ_WORLD_DEFORMER_H
#define GZ_WORLD_DEFORMER_H

#include <stdatomic.h>

#include "geometry/vec.h"
#include "graze/deform.h"

struct graze_deformer {
  graze_deformer_def def; ///< `target` is the array below
  atomic_size_t references;
  graze_vec3 target[];
};

/// A deformer at one moment.
typedef struct gz_moment {
  graze_deformation numbers; ///< checked, and with unit directions
  double time;
  graze_bounds reach; ///< holds the rest position of every vertex that it may move
} gz_moment;

graze_status gz_deformer_at(const graze_deformer *deformer, double time, gz_moment *moment);

/// Whether it is known to do the same at both moments.
bool gz_deformer_is_still(const graze_deformer *deformer, const gz_moment *from,
                          const gz_moment *to);

/// From 0, outside, to 1.
double gz_region_weight(const graze_region *region, graze_vec3 rest);

/// Moves every vertex of the batch, whatever the region. `rest_bounds` is the rest shape's box.
graze_status gz_deformer_apply(const graze_deformer *deformer, const gz_moment *moment,
                               graze_bounds rest_bounds, const graze_vertex_batch *batch);

static inline bool gz_bounds_hold(graze_bounds box, graze_vec3 point) {
  return gz_bounds_overlap(box, (graze_bounds){point, point});
}

#endif
