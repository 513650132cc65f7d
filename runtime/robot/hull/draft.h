// A hull in the making: hull.c chooses its pieces, and piece.c fills them in.
#ifndef GZ_ROBOT_HULL_DRAFT_H
#define GZ_ROBOT_HULL_DRAFT_H

#include "query/solid/closure.h"
#include "robot/hull/hull.h"

enum {
  /// Past this many triangles, a piece gets no planes and is not asked whether it is convex.
  GZ_MOST_PIECE_TRIANGLES = 1024
};

/// Its points and boxes are in the hull's frame and units.
typedef struct gz_hull_draft {
  gz_hull *hull;
  gz_context *context;
  gz_instance instance; ///< at the identity, and faceted
  const gz_topology *topology;
  gz_closure *closure; ///< NULL for a surface
  gz_transform frame;
  double sag; ///< pieces grow by it to hold a round shape, and their planes sink by it
  double tolerance;
  graze_vec3 *vertices;
  uint32_t *seen_in, visit; ///< for each vertex, the last visit that took it
  // Of the piece in hand.
  GZ_ARRAY(graze_vec3) points;
  graze_bounds box;
  /// A stack of lists of triangles, one for each piece from the root to that one.
  GZ_ARRAY(uint32_t) triangles;
} gz_hull_draft;

/// The draft's triangles are the mesh's and, counting on from those, the caps of a solid's holes.
static inline const uint32_t *gz_draft_corners(const gz_hull_draft *draft, uint32_t triangle) {
  const graze_mesh *mesh = draft->hull->mesh;
  return triangle < mesh->triangle_count ? &mesh->indices[3 * (size_t)triangle]
                                         : draft->closure->caps[triangle - mesh->triangle_count];
}

static inline gz_triangle gz_draft_triangle(const gz_hull_draft *draft, uint32_t triangle) {
  const uint32_t *corners = gz_draft_corners(draft, triangle);
  const graze_vec3 *vertices = draft->vertices;
  return (gz_triangle){{vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]}};
}

/// Twice its area, along its normal.
static inline graze_vec3 gz_triangle_area(const gz_triangle *triangle) {
  const graze_vec3 *corners = triangle->corners;
  return gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
}

static inline graze_vec3 gz_box_corner(graze_bounds box, int corner) {
  return gz_vec(corner & 1 ? box.max.x : box.min.x, corner & 2 ? box.max.y : box.min.y,
                corner & 4 ? box.max.z : box.min.z);
}

/// Whether a point is within the body, which is solid.
graze_status gz_draft_contains(const gz_hull_draft *draft, graze_vec3 point, bool *contains);

/// Adds a piece with the box of the draft's points, and sets draft->box.
graze_status gz_begin_piece(gz_hull_draft *draft);

/// Gives the last piece the draft's points, or fewer that stand for them. It may use them up.
graze_status gz_set_piece_points(gz_hull_draft *draft);

/// Gives the last piece the planes of its triangles, the draft's from `first` on, if they are few.
/// With `whole_shell` those are one closed shell; otherwise all the triangles that enter its box.
graze_status gz_set_piece_planes(gz_hull_draft *draft, size_t first, bool whole_shell);

/// Whether the draft's points lie to one side of each of those triangles, within the tolerance.
graze_status gz_draft_is_convex(const gz_hull_draft *draft, size_t first, bool *convex);

#endif
