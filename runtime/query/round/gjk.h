// The distance between the hulls of two pieces, by the method of Gilbert, Johnson and Keerthi.
#ifndef GZ_QUERY_ROUND_GJK_H
#define GZ_QUERY_ROUND_GJK_H

#include "query/round/piece.h"

/// Both bounds hold, to within the rounding of the coordinates, however the search ended.
typedef struct gz_separation {
  double lower;          ///< the gap along `direction`; negative if none was found
  double upper;          ///< the distance from `on_a` to `on_b`
  graze_vec3 direction;  ///< unit, from a to b
  graze_vec3 on_a, on_b; ///< within the hulls
} gz_separation;

/// The search ends once it meets any of these.
typedef struct gz_separation_goal {
  double near;      ///< the upper bound is at most this
  double far;       ///< the lower bound is above this; `upper` and the points may then be unset
  double precision; ///< the bounds differ by at most this, plus `share` of the way above `near`
  double share;
} gz_separation_goal;

/// A unit direction from a to b: a triangle's normal, or else the line of their centres.
graze_vec3 gz_first_direction(const gz_piece *a, const gz_piece *b);

/// Another, for a triangle that stands on end beside a round shape: the shape's normal under the
/// triangle's lowest corner. Zero for any other pair.
graze_vec3 gz_second_direction(const gz_piece *a, const gz_piece *b);

void gz_separate(const gz_piece *a, const gz_piece *b, const gz_separation_goal *goal,
                 gz_separation *result);

#endif
