// The inside of a deformer: its numbers at a moment, where it acts, and what it does there.
#ifndef GZ_DEFORM_DEFORMER_H
#define GZ_DEFORM_DEFORMER_H

#include <stdatomic.h>

#include "base/cpu.h"
#include "base/memory.h"
#include "geometry/vec.h"
#include "graze/deform.h"

struct graze_deformer {
  graze_deformer_def def; ///< `target` is the array below
  atomic_size_t references;
  atomic_bool tried, reached; ///< see graze_deformer_use; worlds on several threads may share it
  graze_vec3 target[];
};

/// A deformer at one moment.
typedef struct gz_deformer_state {
  graze_deformation numbers; ///< checked, and with unit directions
  double time;
  graze_bounds reach; ///< holds the rest position of every vertex that it may move
} gz_deformer_state;

graze_status gz_deformer_at(const graze_deformer *deformer, double time, gz_deformer_state *moment);

/// Whether it is known to do the same at both moments.
bool gz_deformer_is_still(const graze_deformer *deformer, const gz_deformer_state *from,
                          const gz_deformer_state *to);

/// Notes whether a batch, which lies in its region, has a vertex that it moves.
void gz_deformer_note_reach(graze_deformer *deformer, const gz_deformer_state *state,
                            const graze_vertex_batch *batch);

/// The time after which it changes nothing more, or infinity.
double gz_deformer_duration(const graze_deformer *deformer);

/// From 0, outside, to 1.
static inline double gz_region_weight(const graze_region *region, graze_vec3 rest) {
  double inside = INFINITY;
  if (region->kind == GRAZE_REGION_BOX) {
    graze_vec3 gaps = gz_vec_min(gz_sub(rest, region->box.min), gz_sub(region->box.max, rest));
    inside = gz_least_component(gaps);
  } else if (region->kind == GRAZE_REGION_SPHERE) {
    inside = region->radius - gz_length(gz_sub(rest, region->center));
  }
  if (inside < 0 || inside >= region->falloff) {
    return inside >= 0;
  }
  double part = inside / region->falloff;
  return part * part * (3 - 2 * part);
}

static inline bool gz_is_curving(graze_deformation_kind kind) {
  return kind == GRAZE_DEFORM_WAVE || kind == GRAZE_DEFORM_BEND || kind == GRAZE_DEFORM_TWIST;
}

/// For those kinds: moves each vertex by its weight in the region, and says whether any had one.
/// `rest_bounds` is the rest shape's box.
GZ_DECLARE_KERNEL(bool, gz_curve_batch,
                  (const gz_deformer_state *moment, graze_bounds rest_bounds,
                   const graze_vertex_batch *batch));

/// For the other kinds: moves every vertex of the batch, whatever the region.
graze_status gz_deformer_apply(const graze_deformer *deformer, const gz_deformer_state *moment,
                               const graze_vertex_batch *batch);

static inline bool gz_bounds_hold(graze_bounds box, graze_vec3 point) {
  return gz_bounds_overlap(box, (graze_bounds){point, point});
}

typedef GZ_ARRAY(uint32_t) gz_id_list;

/// Finds a rest shape's vertices that lie in a box, in time proportional to their number.
/// One block, for gz_free. It is good for as long as its mesh is.
typedef struct gz_vertex_index gz_vertex_index;

graze_status gz_vertex_index_create(const graze_mesh *mesh, gz_vertex_index **index);

/// Appends their ids. The box is closed.
graze_status gz_vertex_index_find(const gz_vertex_index *index, graze_bounds box, gz_id_list *ids);

#endif
