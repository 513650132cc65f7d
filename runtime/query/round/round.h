// The queries for bodies with true round parts. Each ordinary query hands such a pair over to its
// twin here, which hands back what is between flat triangles. docs/round-shapes.md gives the
// method.
#ifndef GZ_QUERY_ROUND_ROUND_H
#define GZ_QUERY_ROUND_ROUND_H

#include "mesh/round_parts.h"
#include "query/ccd/sweep.h"
#include "query/distance/distance.h"
#include "query/ray.h"

/// NULL for a body that is just its triangles, as any that deforms is.
static inline const gz_round_parts *gz_round_parts_of(const gz_instance *instance) {
  const graze_tree *tree = instance->tree;
  const graze_mesh *mesh = tree->mesh;
  return mesh->round && tree->vertices == mesh->vertices && !instance->faceted ? mesh->round : NULL;
}

/// A body meets itself by its triangles.
static inline bool gz_either_is_round(const gz_instance *a, const gz_instance *b) {
  return (gz_round_parts_of(a) || gz_round_parts_of(b)) && a != b;
}

/// The round part that one of a body's triangles draws, or NULL.
static inline const gz_round_part *gz_part_drawn_by(const gz_instance *instance,
                                                    uint32_t triangle) {
  const gz_round_parts *parts = gz_round_parts_of(instance);
  return parts ? gz_round_part_of(parts, triangle) : NULL;
}

static inline bool gz_is_round_pair(const gz_instance *a, const gz_instance *b,
                                    graze_triangle_pair pair) {
  return (gz_part_drawn_by(a, pair.a) || gz_part_drawn_by(b, pair.b)) && a != b;
}

/// Whether two pairs of triangles draw the same two elements.
static inline bool gz_same_elements(const gz_instance *a, const gz_instance *b, uint64_t one,
                                    uint64_t other) {
  graze_triangle_pair first = gz_pair_of_key(one), second = gz_pair_of_key(other);
  const gz_round_part *of_a = a != b ? gz_part_drawn_by(a, first.a) : NULL;
  const gz_round_part *of_b = a != b ? gz_part_drawn_by(b, first.b) : NULL;
  return (of_a ? of_a == gz_part_drawn_by(a, second.a) : first.a == second.a) &&
         (of_b ? of_b == gz_part_drawn_by(b, second.b) : first.b == second.b);
}

/// The least radius of any of their round parts, or infinity.
static inline double gz_least_radius(const gz_instance *a, const gz_instance *b) {
  const gz_round_parts *of_a = gz_round_parts_of(a), *of_b = gz_round_parts_of(b);
  return gz_min(of_a ? of_a->least_radius : INFINITY, of_b ? of_b->least_radius : INFINITY);
}

/// No answer about them is off by more, but for rounding.
double gz_round_error(const gz_instance *a, const gz_instance *b);

/// The triangles of no round part, as a body of their own. False if there are none.
bool gz_flat_instance(const gz_instance *instance, gz_instance *flat);

/// For GRAZE_DETAIL_ALL the hits are the drawn triangles that intersect and, where a round part
/// touches though its triangles don't, those nearest the touch.
graze_status gz_round_collide(gz_context *contexts, int threads, const gz_instance *a,
                              const gz_instance *b, graze_detail detail, gz_warm_start *warm);

graze_status gz_round_contains(gz_context *context, const gz_instance *instance, graze_vec3 point,
                               bool *contains);

graze_status gz_round_surface_distance(gz_context *context, const gz_instance *a,
                                       const gz_instance *b, double limit, gz_hint *hint,
                                       gz_gap *gap);

graze_tree_hit gz_round_raycast(const gz_instance *instance, graze_vec3 origin,
                                graze_vec3 direction, double max_distance);

graze_status gz_round_depth_of(gz_context *context, const gz_instance *a, const gz_instance *b,
                               double *depth);

typedef graze_status gz_depth_question(gz_context *context, const gz_instance *a,
                                       const gz_instance *b, double allowed, bool *answer);

typedef struct gz_round_allowance {
  double depth;             ///< above 0
  double touching;          ///< the depth that rounding can make
  gz_depth_question *asked; ///< gz_deeper_than or gz_depth_exceeds, for the flat triangles
  bool may_pass_through;    ///< set if the caller has yet to ask whether a solid does
} gz_round_allowance;

graze_status gz_round_exceeds(gz_context *context, const gz_instance *a, const gz_instance *b,
                              gz_round_allowance *allowance, bool *exceeds);

/// As gz_sweep_surfaces. A round part that only spins about its axis doesn't move. The filter is
/// asked about the triangles that draw the first touch of each two elements.
graze_status gz_round_sweep(gz_context *context, const gz_instance *a, const gz_instance *b,
                            const gz_face_filter *filter, double distance, gz_interval interval,
                            gz_impact *impact);

/// The gap, at a fraction of the step, between the elements of a gz_is_round_pair. Unless `named`,
/// its triangles are those given.
graze_status gz_round_gap_at(const gz_instance *a, const gz_instance *b, graze_triangle_pair pair,
                             double fraction, bool named, gz_gap *gap);

/// Whether those elements provably stay within `reach`, through an interval without breakpoints.
graze_status gz_round_contact_lasts(gz_context *context, const gz_instance *a, const gz_instance *b,
                                    graze_triangle_pair pair, gz_interval interval, double reach,
                                    bool *lasts);

/// The fastest that their distance or depth can change in such an interval, for each whole step.
/// Infinity unless each is a lone round part or has none.
graze_status gz_round_speed(gz_context *context, const gz_instance *a, const gz_instance *b,
                            gz_interval interval, double *speed);

/// The first fraction at which the contacts of their round parts can't be shown to be within
/// `depth`, or infinity. `at_start` are the two as they stand when the interval begins.
graze_status gz_round_shallow_until(gz_context *context, const gz_instance *const moving[2],
                                    const gz_instance *const at_start[2], double depth,
                                    gz_interval interval, double *fraction);

/// NULL is allowed.
void gz_round_memory_destroy(struct gz_round_memory *memory);

#endif
