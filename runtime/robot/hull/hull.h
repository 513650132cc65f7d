// Convex pieces that cover a body, in floats: what the filter of poses and paths sees of it.
//
// Nothing here depends on a tree's shape, which differs between CPUs.
#ifndef GZ_ROBOT_HULL_HULL_H
#define GZ_ROBOT_HULL_HULL_H

#include "base/simd.h"
#include "query/traverse/context.h"

/// A rigid map: each row is three of a rotation, and one of a position.
typedef struct gz_float_pose {
  float rows[3][4];
} gz_float_pose;

typedef struct gz_point_block {
  float x[GZ_LANES], y[GZ_LANES], z[GZ_LANES];
} gz_point_block;

/// Each has a unit normal; a point's height above it is normal · point + offset.
typedef struct gz_plane_block {
  gz_point_block normals;
  float offsets[GZ_LANES];
} gz_plane_block;

/// All that is within `radius` of the convex hull of some points. A last block repeats its items.
typedef struct gz_hull_piece {
  float center[3], half[3]; ///< a box that holds it
  uint32_t size;            ///< itself and the pieces below it, which follow it
  float radius;
  gz_point_block *points; ///< only for the root and the leaves
  /// What lies beneath all of these is within the body, which is solid. There may be none.
  gz_plane_block *planes;
  uint32_t point_blocks, plane_blocks;
} gz_hull_piece;

/// A tree of pieces. Its leaves hold the body's surface and, if it is solid, all that it encloses;
/// so does its root. They are in the frame of the root's box, and in multiples of `unit`.
typedef struct gz_hull {
  graze_mesh *mesh; ///< retained; NULL if it was made from bounds
  gz_fill solid;
  double unit;
  graze_pose frame; ///< in the mesh's frame and lengths
  float half[3];    ///< a box about the frame's origin that holds the body
  float reach;      ///< no point of the body is farther from there
  bool used;        ///< by its workcell's present layout
  GZ_ARRAY(gz_hull_piece) pieces;
} gz_hull;

/// For a rigid instance, wherever it is. `unit` is a power of two.
graze_status gz_hull_of_instance(gz_context *context, const gz_instance *instance, double unit,
                                 gz_hull **hull);
graze_status gz_hull_of_bounds(graze_bounds bounds, double unit, gz_hull **hull);
/// NULL is allowed.
void gz_hull_free(gz_hull *hull);

#endif
