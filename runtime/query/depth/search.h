// The search for the deepest point of one shape beneath the surface of a solid.
#ifndef GZ_QUERY_DEPTH_SEARCH_H
#define GZ_QUERY_DEPTH_SEARCH_H

#include "query/solid/boundary.h"
#include "query/solid/split.h"

/// A peak within both shapes is sought only if it is deeper, by this share, than any point so far.
#define GZ_PEAK_PRECISION 0x1p-6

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

/// A polygon that a coarse round has set aside, and a bound on the depth of its points.
typedef struct gz_shelved_piece {
  gz_convex polygon;
  double bound;
} gz_shelved_piece;

typedef struct gz_depth_memory {
  gz_key_list candidates, faces;
  /// Once `has_met`, the pairs of a's and b's triangles that meet, sorted.
  gz_key_list met;
  bool has_met;
  gz_key_list crossings; ///< the same for one search: a triangle of the other, and a solid's face
  gz_face_cache caches[2][2];
  GZ_ARRAY(gz_convex) pieces;
  GZ_ARRAY(gz_shelved_piece) shelved;
  GZ_ARRAY(graze_bounds) cells;
  GZ_ARRAY(gz_flap) flaps[2];
  GZ_ARRAY(gz_sides) sides[2];
  GZ_ARRAY(uint8_t) cut_edges;
  gz_splitter splitter;
} gz_depth_memory;

typedef struct gz_depth_search {
  gz_context *context;
  const gz_boundary *solid;
  const gz_instance *other;
  double noise;     ///< more than rounding can move any length
  double floor;     ///< depths up to this don't matter
  double goal;      ///< a depth beyond this ends the search
  double precision; ///< nor does a gain of this share of `depth` matter
  double depth;     ///< the greatest so far, which some point of both really has
  bool shelves;     ///< what only `precision` lets pass goes in the memory's `shelved`
  int curved_cuts;  ///< so far, of those that share one budget
  bool has_point;   ///< false if `depth` is that of the search the other way round
  graze_vec3 point;
  bool solid_is_a;
  double unproved; ///< a bound on what a search had to leave, for want of its budget
} gz_depth_search;

graze_status gz_reserve_depth_memory(gz_context *context);

/// More than rounding can move any length between the two.
double gz_depth_noise(const gz_instance *a, const gz_instance *b);

/// Lists in context->hits, sorted, the triangle pairs that meet.
graze_status gz_list_pairs_met(gz_context *context, const gz_instance *a, const gz_instance *b);

/// Whatever is no deeper than this may be passed over.
static inline double gz_depth_threshold(const gz_depth_search *s) {
  return gz_max(s->floor, s->depth * (1 + s->precision)) + 4 * s->noise;
}

/// Whether what has this bound could still be deeper than any point so far, rounding aside.
static inline bool gz_depth_may_rise(const gz_depth_search *s, double bound) {
  return bound > s->depth + 6 * s->noise;
}

static inline bool gz_depth_is_settled(const gz_depth_search *s) {
  return s->depth > s->goal;
}

/// What could not be proved shallower counts as deep.
static inline void gz_depth_concede(gz_depth_search *s) {
  if (s->unproved > gz_depth_threshold(s)) {
    s->depth = s->unproved;
    s->has_point = false;
  }
}

/// Notes a point of both shapes.
void gz_depth_note(gz_depth_search *s, graze_vec3 point, double depth);

/// Notes a point of the other shape, if it is within the solid and deep enough to matter.
graze_status gz_depth_try(gz_depth_search *s, graze_vec3 point);

/// The bounds of the present vertices in the mesh's frame, which unlike a tree's are always tight.
graze_bounds gz_tight_bounds(const graze_tree *tree);

/// Searches a flat polygon of the other shape, and gives a bound on the depth of its points.
graze_status gz_search_polygon(gz_depth_search *s, const gz_convex *polygon, double *highest);

/// The same for a triangle that meets no faces of the solid but those in the low halves of the
/// sorted `crossings`. With none, it must be within the solid.
graze_status gz_search_triangle(gz_depth_search *s, const gz_triangle *triangle,
                                const uint64_t *crossings, size_t count);

/// Fills in the memory's `met`, unless that is done.
graze_status gz_find_met(const gz_depth_search *s);

/// Searches the other shape's surface, to the full precision.
graze_status gz_search_surface(gz_depth_search *s);

/// Tries the points midway through the solid behind a few triangles of each shell. Then climbs.
graze_status gz_search_seeds(gz_depth_search *s);

/// The same behind a few of the triangles that meet the other shape.
graze_status gz_search_contact(gz_depth_search *s);

/// Searches the space that both shapes enclose, to a limited resolution, and then climbs. Says
/// whether that has shown that no point is deeper than the threshold.
graze_status gz_search_cells(gz_depth_search *s, bool *proved);

/// For when no point of the other shape's surface is below the threshold: finds one within it.
graze_status gz_search_offset_faces(gz_depth_search *s);

/// A point, and its depth within a solid.
typedef struct gz_depth_sample {
  graze_vec3 point, uphill;
  double depth;
} gz_depth_sample;

gz_depth_sample gz_sample_depth(const gz_boundary *solid, graze_vec3 point);

/// The depth within a convex solid, as drawn, of the mean of some of its corners.
graze_status gz_depth_of_center(const gz_instance *solid, double *depth);

/// As gz_sample_depth, at the point of `other` that is nearest. Outside the solid, its depth is 0.
graze_status gz_sample_overlap(gz_context *context, const gz_boundary *solid,
                               const gz_instance *other, graze_vec3 point, gz_depth_sample *sample);

/// The deepest point that is no farther, along any of the solid's axes, than half the depth at
/// `start`; or any such point that is deeper than `enough`.
gz_depth_sample gz_stride(const gz_boundary *solid, gz_depth_sample start, double enough,
                          double noise);

/// Goes uphill from a point of both shapes, to a peak.
graze_status gz_climb(gz_depth_search *s, graze_vec3 from);

/// The same along the other shape's surface too, to within a `tolerance`, and for true shapes.
graze_status gz_climb_overlap(gz_context *context, const gz_boundary *solid,
                              const gz_instance *other, double tolerance, gz_depth_sample *here);

/// If the search's point is strictly within the other shape, climbs on from it in shorter strides.
/// Beside a convex cavity, the planes of a long one cut off the peak.
graze_status gz_finish_peak(gz_depth_search *s);

/// The deepest point of `other` within a solid, if it is deeper than `least`; else a depth of 0.
graze_status gz_find_deepest(gz_context *context, const gz_instance *solid,
                             const gz_instance *other, double least, gz_depth_sample *deepest);

/// The least distance that the shapes overlap along a few directions, which bounds their depth.
/// Anything above `useful` may be given as infinite. `pair` is two triangles that meet.
double gz_least_overlap(const gz_instance *a, const gz_instance *b, graze_triangle_pair pair,
                        double useful);

/// A bound on that from the trees' bounds alone.
double gz_overlap_of_bounds(const gz_instance *a, const gz_instance *b);

/// Whether moving b by `distance`, along a diagonal of either's frame, frees it from a. If so, that
/// too bounds their depth.
graze_status gz_nudge_frees(gz_context *context, const gz_instance *a, const gz_instance *b,
                            double distance, bool *frees);

/// How two surfaces with no inside cross.
typedef struct gz_surface_crossing {
  double depth; ///< how far they reach through each other, up to a cap
  double width; ///< of the place where they cross
  bool has_rim; ///< what reaches so far ends in an open edge, and is no mere bump
} gz_surface_crossing;

/// Measures that for the triangles that bound no solid. It is all zeros if those don't cross.
/// A corner within `flush` of a plane is on neither side of it.
graze_status gz_cross_surfaces(gz_context *context, const gz_instance *a, const gz_instance *b,
                               double flush, double cap, gz_surface_crossing *crossing);

#endif
