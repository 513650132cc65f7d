// A piece of surface, known by the support function of its convex hull: a flat triangle, or a patch
// of a round shape. From outside, a convex shape's hull is the shape itself, so only a torus, or a
// surface that is met from within, is ever split.
#ifndef GZ_QUERY_ROUND_PIECE_H
#define GZ_QUERY_ROUND_PIECE_H

#include "geometry/round.h"

/// A line from one point to another or, with a radius, at most a quarter of a circle,
/// counterclockwise from one unit direction to another.
typedef struct gz_arc {
  gz_vec2 from, to, center;
  double radius;
} gz_arc;

/// A stretch of the profile, revolved through a stretch of the turn. All zeros is the whole shape.
typedef struct gz_patch {
  bool has_profile, has_turn; ///< whether each has been cut
  gz_arc profile, turn;
} gz_patch;

typedef struct gz_piece {
  const gz_round *round; ///< NULL for a triangle
  union {
    gz_patch patch;
    gz_triangle triangle;
  };
} gz_piece;

enum {
  GZ_MAX_SPLIT = 4
};

static inline void gz_set_whole_piece(gz_piece *piece, const gz_round *round) {
  piece->round = round;
  piece->patch.has_profile = piece->patch.has_turn = false;
}

static inline void gz_set_flat_piece(gz_piece *piece, gz_triangle triangle) {
  piece->round = NULL;
  piece->triangle = triangle;
}

/// Whether it is all the surface of its hull, or is its hull.
static inline bool gz_piece_is_convex(const gz_piece *piece) {
  return !piece->round || (piece->round->kind != GZ_TORUS && !piece->patch.has_profile);
}

/// The hull is a core grown by this radius, which makes a sphere a point and a capsule a segment.
static inline double gz_piece_margin(const gz_piece *piece) {
  const gz_round *round = piece->round;
  return round && round->even && !piece->patch.has_profile &&
                 (round->kind == GZ_CAPSULE || round->kind == GZ_TORUS)
             ? round->radius
             : 0;
}

/// A point of the core that is farthest along a unit direction.
graze_vec3 gz_piece_support(const gz_piece *piece, graze_vec3 direction);

/// How far b's hull lies beyond a's along a unit direction.
static inline double gz_gap_along(const gz_piece *a, const gz_piece *b, graze_vec3 direction) {
  graze_vec3 between =
      gz_sub(gz_piece_support(b, gz_scale(direction, -1)), gz_piece_support(a, direction));
  return gz_dot(between, direction) - gz_piece_margin(a) - gz_piece_margin(b);
}

/// A point of the true surface near one of the hull.
static inline graze_vec3 gz_piece_settle(const gz_piece *piece, graze_vec3 point) {
  return piece->round ? gz_round_foot_of(piece->round, point).point : point;
}

/// No point of the hull is farther from the true surface.
double gz_piece_sag(const gz_piece *piece);

/// Cuts a round piece whose hull was found to stray by `error`, and gives the number of parts.
int gz_piece_split(const gz_piece *piece, double error, gz_piece parts[GZ_MAX_SPLIT]);

/// The corners of a patch that has been cut both ways, in order around it. They lie in one plane,
/// and the patch and the quadrilateral are within the sag of each other.
void gz_piece_corners(const gz_piece *piece, graze_vec3 corners[4]);

/// For a piece within a convex shape, a lower bound on its distance from that surface; at most 0
/// for any other. `shallowest` is set to a point near which that is least.
double gz_nested_gap(const gz_round *outer, const gz_piece *inner, graze_vec3 *shallowest);

#endif
