// Two instances during a step: what the searches for their intervals of contact have in common.
#ifndef GZ_QUERY_INTERVALS_SWEPT_PAIR_H
#define GZ_QUERY_INTERVALS_SWEPT_PAIR_H

#include "geometry/nearest.h"
#include "query/ccd/relative_motion.h"

/// Fractions of a step that are closer than this are one moment.
#define GZ_MOMENT 0x1p-30

typedef struct gz_swept_pair {
  gz_context *context;
  const gz_instance *a, *b; ///< equal for self-collision
  double size;              ///< the diagonal of the smaller one's box
  double rounding;          ///< of a world coordinate, with room to spare
  double tolerance;         ///< a gap no wider than this ends no contact
} gz_swept_pair;

/// `path_error` is the share of the size by which each path may differ from the true one.
gz_swept_pair gz_swept_pair_of(gz_context *context, const gz_instance *a, const gz_instance *b,
                               double path_error);

/// The diagonal of a mesh's box.
static inline double gz_mesh_size(const graze_mesh *mesh) {
  return gz_norm(gz_sub(mesh->bounds.max, mesh->bounds.min));
}

/// A box in the instance's frame that holds it all through the step.
graze_bounds gz_swept_local_bounds(const gz_instance *instance);

/// Goes through the parts of an interval that lie between breakpoints.
typedef struct gz_smooth_parts {
  gz_relative_motion *relative; ///< of the guest in the host's frame, entered at the present part
  double position, end;
  size_t count;
} gz_smooth_parts;

/// A context has one of these at a time.
graze_status gz_smooth_parts_begin(gz_context *context, const gz_instance *host,
                                   const gz_instance *guest, gz_interval interval,
                                   gz_smooth_parts *parts);
graze_status gz_smooth_parts_next(gz_smooth_parts *parts, bool *found);

/// Measures all of the guest over the present part, as GZ_WHOLE_BODY.
gz_motion_bound gz_measure_guest(gz_relative_motion *relative);

/// The fastest that their distance or depth can change in the interval, for each whole step,
/// while it is less than `reach` and an eighth of the size.
graze_status gz_relative_speed(const gz_swept_pair *pair, gz_interval interval, double reach,
                               double *speed);

/// Whether the one moves steadily in a straight line in the other's frame, and neither deforms.
graze_status gz_runs_straight(const gz_swept_pair *pair, gz_interval interval, bool *straight);

/// The pair as it stands at one fraction.
typedef struct gz_frozen_pair {
  gz_instance instances[2];
  const gz_instance *a, *b; ///< among those; equal for self-collision
  graze_tree *locked[2];
} gz_frozen_pair;

/// If this succeeds, gz_thaw must follow before the thread freezes another: a deforming tree has
/// one copy for this, which is refitted and locked.
graze_status gz_freeze(const gz_swept_pair *pair, double fraction, gz_frozen_pair *frozen);
void gz_thaw(gz_frozen_pair *frozen);

#endif
