// Taking a snapshot of two bodies that touch: a contact, which outlasts the step.
#ifndef GZ_CONTACT_SNAPSHOT_H
#define GZ_CONTACT_SNAPSHOT_H

#include "contact/contact.h"
#include "query/touch.h"

typedef struct gz_snapshot_def {
  const graze_body_id *ids;     ///< of both bodies
  const gz_instance *instances; ///< of both
  graze_detail detail;
  gz_touch touch;
  double fraction;                ///< of the step, at which they touch so
  const graze_pose *impact_poses; ///< of both, if a sweep found when they met
} gz_snapshot_def;

/// Gives one reference. The touch's pairs may be the context's hits.
graze_status gz_take_snapshot(gz_contact_pool *pool, gz_context *context,
                              const gz_snapshot_def *def, graze_contact **contact);

#endif
