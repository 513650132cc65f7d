// What a pair test finds: the intervals of a step in which two bodies are near, or in contact.
#ifndef GZ_WORLD_STEP_INTERVALS_H
#define GZ_WORLD_STEP_INTERVALS_H

#include "graze/world.h"

typedef enum gz_interval_kind {
  GZ_NEAR,     ///< within a clearance rule's distance
  GZ_ALLOWED,  ///< in a contact that a rule allows
  GZ_REPORTED, ///< in any other contact
  GZ_CROSSING, ///< a body lies across a zone's boundary
  GZ_WITHIN,   ///< it is wholly in the zone
} gz_interval_kind;

static inline gz_interval_kind gz_kind_of_zone_state(graze_zone_state state) {
  return state == GRAZE_ZONE_WITHIN ? GZ_WITHIN : GZ_CROSSING;
}

static inline graze_zone_state gz_zone_state_of(gz_interval_kind kind) {
  return kind == GZ_WITHIN     ? GRAZE_ZONE_WITHIN
         : kind == GZ_CROSSING ? GRAZE_ZONE_CROSSING
                               : GRAZE_ZONE_OUTSIDE;
}

/// Outside all of its intervals, a pair is apart.
typedef struct gz_pair_interval {
  /// Fractions of the step. `from` is -∞ if it goes on from the step before, and `to` is ∞ if it
  /// lasts to the end of this one. A contact that lingered may have parted before this step began.
  double from, to;
  gz_interval_kind kind;
  union {
    /// For GZ_REPORTED, a reference: at the step's end if it lasts, or else at its impact. It is
    /// NULL for one that goes on from the step before, and ends in this one.
    graze_contact *contact;
    double clearance; ///< for GZ_NEAR, the rule's distance
  };
} gz_pair_interval;

#endif
