// The deepest point of one element beneath the surface of a round part, and of a round part beneath
// that of a mesh.
#ifndef GZ_QUERY_ROUND_UNDER_H
#define GZ_QUERY_ROUND_UNDER_H

#include "query/round/offset.h"
#include "query/solid/boundary.h"

typedef struct gz_round_depth {
  double floor;     ///< depths up to this don't matter
  bool deciding;    ///< any depth beyond it ends the search
  double tolerance; ///< nor does a gain of this much matter
  double depth;     ///< the greatest so far, which some point of both really has; or 0
  /// The way out of the solid from that point, or zero. A flat bottom is as deep all over, and only
  /// this direction shows that it is no deeper.
  graze_vec3 outward;
  size_t effort; ///< of the present round of a search
} gz_round_depth;

/// Whatever is no deeper than this may be passed over.
static inline double gz_round_level(const gz_round_depth *s) {
  return gz_max(s->floor, s->depth) + s->tolerance;
}

static inline bool gz_round_is_settled(const gz_round_depth *s) {
  return s->deciding && s->depth > 0;
}

static inline void gz_round_note(gz_round_depth *s, double depth, graze_vec3 outward) {
  if (depth > gz_max(s->floor, s->depth)) {
    s->depth = depth;
    s->outward = outward;
  }
}

/// The nearest point of an uneven torus to one within it.
gz_round_foot gz_foot_in_torus(const gz_round *torus, graze_vec3 point);

/// Searches the surface of a whole piece. `size` is for gz_tolerance_of.
graze_status gz_search_under_round(gz_round_depth *found, const gz_round *solid,
                                   const gz_piece *piece, double size);

/// Tries the middle of the round part, in case the other body holds it.
graze_status gz_search_middle(gz_round_depth *found, const gz_round_overlap *overlap,
                              const gz_round *solid);

/// A search for the points of a round body beneath the outside of a solid of flat triangles.
typedef struct gz_mesh_search {
  gz_context *context;
  gz_round_depth *found;
  const gz_boundary *solid;
  const gz_instance *body;
} gz_mesh_search;

/// Tries the point of a whole part that is farthest along a unit direction.
graze_status gz_try_farthest_point(const gz_mesh_search *s, const gz_piece *piece,
                                   graze_vec3 direction);

/// Searches the inside of a solid body, as gz_depth does.
graze_status gz_search_peaks(const gz_mesh_search *s);

/// Searches one part's surface.
graze_status gz_search_under_mesh(const gz_mesh_search *s, const gz_round *round);

#endif
