// Whether the surfaces of two whole pieces touch, and how near they are, by branch and bound: hulls
// give lower bounds, and points of the true surfaces upper ones. At least one piece is round.
// The answers depend on the two pieces alone.
#ifndef GZ_QUERY_ROUND_PAIR_H
#define GZ_QUERY_ROUND_PAIR_H

#include "base/status.h"
#include "query/round/gjk.h"

typedef struct gz_round_tolerance {
  double noise; ///< more than rounding can move any length; no gap up to this is a gap
  double touch; ///< a gap up to this may count as a touch
  /// Takes the place of `touch` once a pair has taken GZ_PATIENT_TESTS, as concentric shapes do.
  double loose;
} gz_round_tolerance;

/// The loose tolerance, as a share of the radius.
#define GZ_LOOSE_SHARE 0x1p-18

enum {
  GZ_PATIENT_TESTS = 1024
};

/// `size` caps the radius that the tolerances are shares of. `noise` is added to that of the
/// pieces' coordinates.
gz_round_tolerance gz_tolerance_of(const gz_piece *a, const gz_piece *b, double size, double noise);

typedef struct gz_piece_gap {
  double distance;       ///< never more than the true one
  graze_vec3 on_a, on_b; ///< on the surfaces, and within the tolerance of that far apart
  graze_vec3 direction;  ///< unit, from a to b; sound where the gap is too small to show it
} gz_piece_gap;

/// Two points of the true surfaces near those of the hulls, and how far each had to move.
gz_piece_gap gz_settle_separation(const gz_piece *const pieces[2], const gz_separation *hulls,
                                  double errors[2]);

/// Cuts the piece that is more to blame for the errors, and says which that is. It gives no parts
/// if neither is worth cutting for that tolerance.
int gz_split_worse(const gz_piece *const pieces[2], const double errors[2], double tolerance,
                   gz_piece parts[GZ_MAX_SPLIT], int *side);

/// Lists a few numbers' places, the least number's first.
void gz_order_by_rank(const double *ranks, int count, int order[GZ_MAX_SPLIT]);

/// The gz_nested_gap of the smaller in the larger, or minus infinity if that is not convex. Where
/// it is positive, `near` is set to two points of the surfaces and their distance. It may be NULL.
double gz_either_nested_gap(const gz_piece *const pieces[2], gz_piece_gap *near);

/// Which of them gz_either_nested_gap takes to be the outer.
int gz_outer_side(const gz_piece *const pieces[2]);

/// Whether the surfaces come within `distance`. It errs toward yes, by the tolerance.
graze_status gz_pieces_within(const gz_piece *a, const gz_piece *b, gz_round_tolerance tolerance,
                              double distance, bool *within);

/// For surfaces that touch, a point of each, within the tolerance of each other. Of many, it leans
/// toward `target`, which may be NULL.
graze_status gz_pieces_common_point(const gz_piece *a, const gz_piece *b,
                                    gz_round_tolerance tolerance, const graze_vec3 *target,
                                    gz_piece_gap *gap);

graze_status gz_pieces_distance(const gz_piece *a, const gz_piece *b, gz_round_tolerance tolerance,
                                gz_piece_gap *gap);

#endif
