// Whether two convex pieces meet: the distance algorithm of Gilbert, Johnson and Keerthi (1988).
//
// The search only proposes. "Apart" is proved by a plane between the pieces, and "overlap" by a
// point beneath all the planes of both, so no rounding within the search can give a wrong answer.
#ifndef GZ_ROBOT_HULL_GJK_H
#define GZ_ROBOT_HULL_GJK_H

#include "robot/hull/hull.h"

typedef struct gz_gjk {
  const gz_hull_piece *a, *b;
  /// Where a is, in b's frame. With two poses, a is the convex hull of both placements.
  const gz_float_pose *poses;
  int pose_count;
  float margin;      ///< at least the error of any point's place, and of a dot product with one
  bool seek_overlap; ///< go on to prove one; it needs a single pose
  graze_vec3 away;   ///< from b toward a, and not zero: given as a guess, and then improved
  double distance;   ///< found: the hulls of the two sets of points are no farther apart
} gz_gjk;

typedef enum gz_gjk_result {
  GZ_PIECES_APART, ///< by more than the margin
  GZ_PIECES_CLOSE,
  GZ_PIECES_OVERLAP,
} gz_gjk_result;

GZ_DECLARE_KERNEL(gz_gjk_result, gz_run_gjk, (gz_gjk * gjk));

/// The number of a point that lies farthest along `direction`, or very nearly.
GZ_DECLARE_KERNEL(uint32_t, gz_farthest_point, (const gz_hull_piece *piece, graze_vec3 direction));

#endif
