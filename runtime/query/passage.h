// The passage of body b through the frame of body a: where it is, and how its path can curve.
// What moves both alike, above their common ancestor, is left out.
#ifndef GZ_QUERY_PASSAGE_H
#define GZ_QUERY_PASSAGE_H

#include "base/memory.h"
#include "query/sweep.h"
#include "tree/flex.h"

/// What of b has been measured. A passage remembers one of each.
typedef enum gz_subject {
  GZ_WHOLE_BODY,
  GZ_ONE_TRIANGLE,
} gz_subject;

/// A link between the two frames. Its vectors are in a's frame, at the end of the span.
typedef struct gz_joint {
  const gz_link *link;
  bool inverse; ///< it is one of a's, and so is crossed from child to parent
  bool moves;
  graze_movement movement;
  graze_vec3 anchor, axis;
  graze_vec3 parent_axes[3];
  /// Its anchor's acceleration is a sum of these, each times a factor from -1 to 1.
  graze_vec3 pushes[3];
  int push_count;
  double turning[2]; ///< the acceleration that its turn gives the points of each gz_subject
} gz_joint;

/// A triangle in its body's frame, over the whole step.
typedef struct gz_course {
  gz_triangle first, last;
  double flex;  ///< the farthest that a corner moves
  double reach; ///< the greatest gz_sum_norm of one
} gz_course;

gz_course gz_course_of(const gz_mover *mover, uint32_t triangle);

typedef struct gz_passage {
  const gz_mover *a, *b;
  gz_flex flex_a, flex_b;
  GZ_ARRAY(gz_joint) joints; ///< from a to b
  gz_link still_a, still_b;  ///< for a body that has no link
  size_t moving_joints;
  double age;      ///< the greatest gz_link_age
  double rounding; ///< the share of a magnitude by which a point may be misplaced

  // What follows belongs to one span without corners.
  gz_span span;
  uint64_t span_number;    ///< from 1, and never used again
  double length;           ///< in steps
  gz_transform start, end; ///< from b's frame to a's
  double magnitude;        ///< of the links' positions
  const gz_joint *spindle; ///< the only joint that turns, if it has a fixed axis
  double wobble;           ///< how far the other movement takes b across that axis
} gz_passage;

graze_status gz_passage_begin(gz_passage *passage, const gz_mover *a, const gz_mover *b);

double gz_passage_next_corner(const gz_passage *passage, double fraction);

/// Makes `span` the present one.
graze_status gz_passage_enter(gz_passage *passage, gz_span span);

/// Whether the span is short enough for the bounds below to be useful.
bool gz_passage_is_gentle(const gz_passage *passage);

/// If all the span's movement is a steady spin of several turns, cuts it to the first.
graze_status gz_passage_drop_repeats(gz_passage *passage);

/// The fraction of the step at which `progress` of the span, from 0 to 1, has passed.
static inline double gz_passage_fraction(const gz_passage *passage, double progress) {
  gz_span span = passage->span;
  return progress == 1 ? span.to : span.from + progress * (span.to - span.from);
}

graze_status gz_passage_transform(const gz_passage *passage, double progress,
                                  gz_transform *transform);

/// Bounds on the movement of some points of b, with the span as the unit of time.
typedef struct gz_pace {
  double speed, acceleration;
} gz_pace;

/// Measures all points within the hull of some, given in a's frame at the end of the span. They
/// move within b by at most `flex` in a whole step.
gz_pace gz_passage_measure(gz_passage *passage, gz_subject subject, const graze_vec3 *points,
                           int count, double flex);

/// The acceleration, along a unit vector, of the points last measured.
double gz_passage_acceleration_along(const gz_passage *passage, gz_subject subject,
                                     graze_vec3 direction);

/// How far rounding may misplace two points relative to each other. `reach` is the sum of their
/// distances from their bodies' origins, and `speed` is per span: time is rounded too.
static inline double gz_passage_noise(const gz_passage *passage, double reach, double speed) {
  double drift = passage->length > 0 ? speed / passage->length * passage->age : 0;
  return passage->rounding * (passage->magnitude + reach) + 0x1p-45 * drift + 0x1p-1000;
}

#endif
