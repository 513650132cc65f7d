// One pair of bodies in one step: what is asked about them, and what is found.
#ifndef GZ_WORLD_MEETING_H
#define GZ_WORLD_MEETING_H

#include "query/scratch.h"
#include "query/sweep.h"
#include "world/pairs.h"

typedef enum gz_touch {
  GZ_APART,
  GZ_QUIET, ///< in a contact that a rule allows
  GZ_LOUD,
} gz_touch;

/// For a pair under a clearance rule. A distance that is not within the rule's is infinite.
typedef struct gz_nearness {
  graze_approach present;
  graze_approach closest; ///< in this step; it may be overstated where that changes nothing
  gz_hint hint;
} gz_nearness;

typedef struct gz_meeting {
  gz_body *a, *b;  ///< a was spawned first; equal for self-collision
  gz_pair *before; ///< as the last step left them, or NULL
  gz_verdict verdict;
  bool outdated; ///< `before` may no longer hold
  bool tested;   ///< it is outdated, and neither its boxes nor a rule keep it apart
  bool large;    ///< it is tested, and worth splitting over threads

  // What was found.
  uint8_t touch;   ///< at the end of the step
  bool inside;     ///< that contact is of a piece within a solid
  bool a_is_inner; ///< with `inside`
  /// They end the step apart, but only by rounding. A sweep can't tell that from contact, so it
  /// counts as contact; or else they would enter and exit at every step.
  bool lingering;
  bool fleeting; ///< a loud contact began and ended within the step
  bool has_impact;
  double impact; ///< the fraction of the step at which they first touched
  /// The triangle pairs at the impact if it is fleeting, and otherwise at the end.
  uint16_t examiner;
  uint32_t hit_count;
  size_t first_hit; ///< in that examiner's walker
  gz_trail trail;
  gz_nearness *nearness;  ///< if it is tested and has a clearance
  graze_contact *contact; ///< a reference, if it is tested, and loud or fleeting
} gz_meeting;

/// One thread's memory.
typedef struct gz_examiner {
  gz_scratch scratch;
  gz_sweeper sweeper;
  gz_distance_list clearances;
  gz_walker *walker;
  uint16_t index;
  int threads; ///< that one of its pairs may be split over, with the walkers after its own
} gz_examiner;

/// A meeting while it is examined.
typedef struct gz_inquiry {
  const graze_world *world;
  gz_examiner *examiner;
  gz_meeting *meeting;
  gz_mover movers[2];
  gz_figure figures[2];
  bool swept; ///< either body moves during the step
} gz_inquiry;

static inline gz_figure gz_body_figure(const gz_body *body) {
  return (gz_figure){gz_body_placed(body), body->flags & GZ_SOLID};
}

static inline void gz_set_mover(gz_mover *mover, const gz_body *body) {
  mover->placed.tree = gz_body_tree(body);
  gz_set_transform(&mover->placed.transform, gz_world_pose(body));
  mover->link = body->flags & GZ_TRAVELING ? &body->record->link : NULL;
  mover->flexing = body->flags & GZ_FLEXING;
}

static inline gz_mover gz_body_mover(const gz_body *body) {
  gz_mover mover;
  gz_set_mover(&mover, body);
  return mover;
}

static inline bool gz_ends_near(const gz_meeting *meeting) {
  return meeting->nearness && meeting->nearness->present.distance < INFINITY;
}

/// Whether the next step needs to know of an outdated meeting.
static inline bool gz_is_remembered(const gz_meeting *meeting) {
  return meeting->touch != GZ_APART || gz_ends_near(meeting);
}

// examine.c

/// Fills in what is found about a tested meeting. Any thread may call it.
graze_status gz_examine(const graze_world *world, gz_examiner *examiner, gz_meeting *meeting);

// allowance.c

/// Whether a contact at the end of the step is deeper than the rules allow.
graze_status gz_is_too_deep(const gz_inquiry *inquiry, bool *too_deep);

/// For a pair that touched at meeting->impact and is not loud at the end: whether it was between.
graze_status gz_was_loud_between(const gz_inquiry *inquiry, bool *loud);

/// Fails if the pair is too thin ever to exceed a finite allowed `depth`.
graze_status gz_vet_allowance(graze_world *world, const gz_body *a, const gz_body *b, double depth);

/// Vets each allowance that is new, on some of the pairs that it covers.
graze_status gz_vet_new_allowances(graze_world *world, int64_t step);

// clearance.c

/// Fills in meeting->nearness. `impact_pair` is a pair of triangles that touch at meeting->impact.
graze_status gz_measure_nearness(const gz_inquiry *inquiry, uint64_t impact_pair);

#endif
