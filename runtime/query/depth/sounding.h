// The search for the deepest point of one figure beneath the surface of a solid.
#ifndef GZ_QUERY_DEPTH_SOUNDING_H
#define GZ_QUERY_DEPTH_SOUNDING_H

#include "geometry/convex.h"
#include "query/probe.h"
#include "query/scratch.h"

/// A set of an open surface's vertices that the other surface does not part.
typedef struct gz_flap {
  uint32_t parent; ///< in a union-find forest; the rest holds at a root
  bool needed, has_rim;
  double reach; ///< how far its farthest vertex is from the other surface
} gz_flap;

/// The flaps that reach farthest on each side of one triangle of the other surface.
typedef struct gz_sides {
  uint32_t flaps[2];
} gz_sides;

typedef struct gz_depth_memory {
  GZ_ARRAY(uint64_t) suspects;
  GZ_ARRAY(gz_convex) pieces;
  GZ_ARRAY(graze_bounds) cells;
  GZ_ARRAY(gz_flap) flaps[2];
  GZ_ARRAY(gz_sides) sides[2];
  GZ_ARRAY(uint8_t) cut_edges;
} gz_depth_memory;

typedef struct gz_sounding {
  gz_scratch *scratch;
  const gz_figure *solid;
  const gz_figure *other; ///< NULL for all of space
  double noise;           ///< more than rounding can move any length
  double floor;           ///< depths up to this don't matter
  double goal;            ///< a depth beyond this ends the search
  double precision;       ///< nor does a gain of this share of `depth` matter
  double depth;           ///< the greatest so far, which some point of both really has
  bool has_point;         ///< false if `depth` is that of the search the other way round
  graze_vec3 point;
} gz_sounding;

/// Whatever is no deeper than this may be passed over.
static inline double gz_sounding_level(const gz_sounding *s) {
  return gz_max(s->floor, s->depth * (1 + s->precision)) + 4 * s->noise;
}

static inline bool gz_sounding_is_over(const gz_sounding *s) {
  return s->depth > s->goal;
}

/// Notes a point of both figures.
void gz_sounding_note(gz_sounding *s, graze_vec3 point, double depth);

/// Notes a point of the other figure, if it is within the solid and deep enough to matter.
graze_status gz_sounding_try(gz_sounding *s, graze_vec3 point);

/// The bounds of the present vertices in the mesh's frame, which unlike a tree's are always tight.
graze_bounds gz_tight_bounds(const graze_tree *tree);

/// Searches one triangle of the other figure, and gives a bound on the depth of its points.
graze_status gz_carve_triangle(gz_sounding *s, uint32_t id, double *highest);

/// Searches the other figure's surface, to the full precision.
graze_status gz_sound_surface(gz_sounding *s);

/// Tries the points midway through the solid behind a few triangles of each shell. Then climbs.
graze_status gz_sound_seeds(gz_sounding *s);

/// The same behind a few of the sorted intersecting `pairs`, in which the solid is a or b.
graze_status gz_sound_contact(gz_sounding *s, const uint64_t *pairs, size_t count, bool solid_is_a);

/// Searches the space that both figures enclose, to a limited resolution. Then climbs.
graze_status gz_sound_cells(gz_sounding *s);

/// Goes uphill from a point of both figures, to a peak.
graze_status gz_climb(gz_sounding *s, graze_vec3 from);

/// The least distance that the figures overlap along a few directions, which bounds their depth.
/// Anything above `useful` may be given as infinite. `pair` is two triangles that meet.
double gz_least_overlap(const gz_placed *a, const gz_placed *b, graze_triangle_pair pair,
                        double useful);

/// A bound on that from the trees' bounds alone.
double gz_overlap_of_bounds(const gz_placed *a, const gz_placed *b);

/// Whether moving b by `distance`, along a diagonal of either's frame, frees it from a. If so, that
/// too bounds their depth.
graze_status gz_nudge_frees(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                            double distance, bool *frees);

/// How far two surfaces poke through each other, but at most `cap`, from their sorted intersecting
/// pairs. A corner within `flush` of a plane is on neither side of it.
graze_status gz_poke_depth(gz_depth_memory *memory, const gz_placed *a, const gz_placed *b,
                           const uint64_t *pairs, size_t count, double flush, double cap,
                           double *depth);

#endif
