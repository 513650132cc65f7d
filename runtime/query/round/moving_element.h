// An element's movement over one interval, in some frame. A round shape that spins about its axis
// doesn't move, so it is followed by its centre and its axis alone.
#ifndef GZ_QUERY_ROUND_MOVING_ELEMENT_H
#define GZ_QUERY_ROUND_MOVING_ELEMENT_H

#include "query/ccd/relative_motion.h"
#include "query/round/pair.h"

typedef struct gz_moving_element {
  const gz_round *round; ///< in its body's frame; NULL for a triangle
  gz_relative_motion
      *relative; ///< from that frame, for this element alone; unset if it has no speed
  bool despun;   ///< it turns only as far as its axis does
  union {
    gz_round rounds[2]; ///< at the interval's start and end
    gz_triangle triangles[2];
  };
  // Bounds for any of its points, with the interval as the unit of time.
  double speed, acceleration, turn;
  double tilt_acceleration; ///< the part of that which may point anywhere
  double noise;
} gz_moving_element;

/// Follows a round part of the relative motion's b, through its present interval.
void gz_follow_round(gz_moving_element *element, const gz_round *round,
                     gz_relative_motion *relative);

/// Follows an element in its own body's frame.
void gz_follow_element(gz_moving_element *element, const gz_instance *instance, uint32_t triangle,
                       gz_interval interval);

/// Whether the interval must be halved before its bounds are used.
static inline bool gz_turns_too_far(const gz_moving_element *element) {
  return element->turn > 0.5;
}

/// Whether it goes round, or to and fro, so often that halving is quicker than striding.
static inline bool gz_is_winding(const gz_moving_element *element) {
  return element->acceleration > 8 * element->speed && element->speed > element->noise;
}

/// A bound on its points' acceleration along a unit direction.
double gz_element_acceleration_along(const gz_moving_element *element, graze_vec3 direction);

/// Two pieces at one moment. They point into it, so it must not be copied.
typedef struct gz_moment {
  gz_piece pieces[2];
  gz_round rounds[2];
} gz_moment;

/// Puts them where they are at that progress through the interval. Their patches stay as they are.
graze_status gz_place_moment(gz_moment *moment, const gz_moving_element *const moving[2],
                             double progress);

/// The acceleration of any point of the inner in the frame of the outer.
static inline double gz_acceleration_within(const gz_moving_element *outer,
                                            const gz_moving_element *inner) {
  return inner->acceleration + (outer->turn > 0 ? 3 : 1) * outer->acceleration +
         2 * outer->turn * (inner->speed + outer->speed);
}

/// The share of a stride for which a gap stays positive. The gap is at least its chord from `first`
/// to `last`, less what `acceleration` can take from it in the stride.
double gz_positive_share(double first, double last, double acceleration, double stride);

/// The progress at which two elements' surfaces first come within `distance`, or infinity. It is
/// never late. Any answer beyond `horizon` may be given as infinity.
graze_status gz_advance_elements(const gz_moving_element *const moving[2], double size,
                                 double distance, double horizon, double *progress);

#endif
