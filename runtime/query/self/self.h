// Self-collision: where one mesh meets itself, beyond the corners and edges that its triangles
// share. Pairs are keys with the lower triangle first.
#ifndef GZ_QUERY_SELF_SELF_H
#define GZ_QUERY_SELF_SELF_H

#include "query/ccd/sweep.h"

/// Appends the pairs that meet at the end of the step to context->hits; for GRAZE_DETAIL_ANY just
/// one, and which one is not fixed. It is exact for the world vertices.
graze_status gz_collide_self(gz_context *context, const gz_instance *instance, graze_detail detail);

/// The first touch on the way from one fraction of the step to another, as gz_sweep_impact finds it
/// for two bodies.
graze_status gz_sweep_self(gz_context *context, const gz_instance *instance, double from, double to,
                           gz_impact *impact);

/// The same for coming within a distance, among the pairs that a filter takes.
graze_status gz_sweep_self_among(gz_context *context, const gz_instance *instance,
                                 const gz_face_filter *filter, double distance,
                                 gz_interval interval, gz_impact *impact);

/// False if it can't meet itself during the step, even if each vertex strays by up to `margin`
/// from its straight line.
graze_status gz_self_may_meet(gz_context *context, const gz_instance *instance, double margin,
                              bool *may_meet);

#endif
