// A pair's events: a pure function of how the last step left it, and of its intervals in this one.
#ifndef GZ_WORLD_STEP_EVENTS_H
#define GZ_WORLD_STEP_EVENTS_H

#include "world/history.h"
#include "world/step/intervals.h"
#include "world/step/step.h"

typedef struct gz_event_source {
  graze_body_id a, b;
  const gz_pair_state *before;
  const gz_pair_interval *intervals;
  size_t count;
  double closest; ///< that they came in this step
  bool timed;     ///< the ends of the intervals are moments, and not just the step
  bool stays;     ///< a rule asks for GRAZE_EVENT_STAY
} gz_event_source;

graze_status gz_append_events(const gz_event_source *pair, const gz_step *step,
                              gz_event_list *events);

/// An enter and an exit for each allowed interval.
graze_status gz_append_allowed_events(const gz_event_source *pair, const gz_step *step,
                                      gz_event_list *events);

/// For a zone and a body that it watches, or did.
graze_status gz_append_zone_events(const gz_event_source *pair, bool b_is_zone, const gz_step *step,
                                   gz_event_list *events);

#endif
