#include "query/depth/depth.h"

#include "query/depth/search.h"
#include "query/depth/through.h"
#include "query/distance/distance.h"
#include "query/round/elements.h"
#include "query/solid/convex.h"

/// Seven digits are off by up to 5·10⁻⁷ of a coordinate, on each of three axes.
static const double SEVEN_DIGITS = 8.7e-7;
/// However large the other body or far the origin, rounding stays the first share of the smaller
/// body's radius; or the second, if that body's own vertices are so far out that they need it.
static const double MOST_ROUNDING = 1e-4, MOST_OWN_ROUNDING = 2e-3;

/// A tip that dips by up to this share of the smaller body's radius may be spared; see through.h.
static const double LONGEST_TIP = 0x1p-4;

static double magnitude_of(const graze_mesh *mesh) {
  return gz_max(gz_max_norm(mesh->bounds.min), gz_max_norm(mesh->bounds.max));
}

static double radius_of(graze_bounds bounds) {
  return gz_norm(gz_bounds_half(bounds));
}

static double rounding_of(const gz_instance *a, const gz_instance *b) {
  const graze_mesh *first = a->tree->mesh, *second = b->tree->mesh;
  const graze_mesh *smaller =
      radius_of(first->bounds) <= radius_of(second->bounds) ? first : second;
  double radius = radius_of(smaller->bounds);
  double own = gz_min(4 * SEVEN_DIGITS * magnitude_of(smaller), MOST_OWN_ROUNDING * radius);
  double all = (magnitude_of(first) + gz_max_norm(a->transform.pose.position)) +
               (magnitude_of(second) + gz_max_norm(b->transform.pose.position));
  return gz_min(SEVEN_DIGITS * all, gz_max(own, MOST_ROUNDING * radius));
}

double gz_forgiven_depth(const gz_instance *a, const gz_instance *b) {
  return rounding_of(a, b) + (a->tree->mesh->deflection + b->tree->mesh->deflection);
}

/// No side of a crossing is taken to reach farther.
static double smaller_radius(const gz_instance *a, const gz_instance *b) {
  return gz_min(radius_of(gz_tight_bounds(a->tree)), radius_of(gz_tight_bounds(b->tree)));
}

typedef enum stage {
  SEEDS, ///< first, since what they find in a duplicate spares its whole surface
  CONTACT,
  SURFACE,
  INTERIOR,
} stage;

static graze_status run_stage(gz_depth_search *s, stage which) {
  bool proved;
  switch (which) {
  case SEEDS:
    return gz_search_seeds(s);
  case CONTACT:
    return gz_search_contact(s);
  case SURFACE:
    return gz_search_surface(s);
  default:
    GZ_TRY(gz_search_cells(s, &proved));
    return proved ? GRAZE_OK : gz_search_offset_faces(s);
  }
}

/// Searches each solid for points of the other shape. `setup` gives the tolerances.
static graze_status search_both(gz_depth_search setup, const gz_instance *a, const gz_instance *b,
                                double *depth) {
  GZ_TRY(gz_reserve_depth_memory(setup.context));
  gz_boundary boundaries[2] = {0};
  gz_depth_search searches[2] = {setup, setup};
  for (int side = 0; side < 2; side++) {
    const gz_instance *own = side ? b : a;
    GZ_TRY(own->solid ? gz_boundary_of(own, &boundaries[side]) : GRAZE_OK);
    gz_boundary_use_caches(&boundaries[side], setup.context->depth->caches[side]);
    searches[side].solid_is_a = side == 0;
    searches[side].solid = &boundaries[side];
    searches[side].other = side ? a : b;
  }
  *depth = 0;
  setup.context->depth->has_met = false;
  for (int turn = 0; turn < 2 * (INTERIOR + 1) && *depth <= setup.goal; turn++) {
    gz_depth_search *s = &searches[turn % 2];
    stage which = (stage)(turn / 2);
    if (*depth > s->depth) {
      s->depth = *depth;
      s->has_point = false;
    }
    GZ_TRY(s->solid->has_faces && (which == SURFACE || s->other->solid) ? run_stage(s, which)
                                                                        : GRAZE_OK);
    *depth = s->depth;
  }
  for (int side = 0; side < 2 && setup.floor == 0 && *depth <= setup.goal; side++) {
    GZ_TRY(searches[side].depth == *depth ? gz_finish_peak(&searches[side]) : GRAZE_OK);
    *depth = gz_max(*depth, searches[side].depth);
  }
  return GRAZE_OK;
}

graze_status gz_find_deepest(gz_context *context, const gz_instance *solid,
                             const gz_instance *other, double least, gz_depth_sample *deepest) {
  GZ_TRY(gz_reserve_depth_memory(context));
  gz_boundary boundary;
  GZ_TRY(gz_boundary_of(solid, &boundary));
  gz_depth_search s = {context,          &boundary,     other, gz_depth_noise(solid, other),
                       .goal = INFINITY, .depth = least};
  gz_boundary_use_caches(&boundary, context->depth->caches[0]);
  context->depth->has_met = false;
  for (stage which = SEEDS; which <= INTERIOR && boundary.has_faces; which++) {
    GZ_TRY(which == SURFACE || other->solid ? run_stage(&s, which) : GRAZE_OK);
  }
  *deepest = (gz_depth_sample){s.point, .depth = s.has_point ? s.depth : 0};
  return GRAZE_OK;
}

/// What is known of a contact without a search.
typedef struct quick_bound {
  double depth; ///< a move by this much parts the two; infinite if none was found
  bool settled; ///< that is within the depth that matters
} quick_bound;

/// `negligible` is the depth that does not matter. Overlaps beyond `useful` are not worked out.
static graze_status bound_quickly(gz_context *context, const gz_instance *a, const gz_instance *b,
                                  double negligible, double useful, quick_bound *bound) {
  double noise = gz_depth_noise(a, b);
  *bound = (quick_bound){gz_overlap_of_bounds(a, b), true};
  if (bound->depth <= negligible + noise) {
    return GRAZE_OK;
  }
  gz_gap gap;
  GZ_TRY(gz_distance(context, a, b, 0, &(gz_hint){0}, &gap));
  bound->depth = gap.distance > 0 ? 0 : gz_least_overlap(a, b, gap.triangles, useful + 4 * noise);
  if (bound->depth <= negligible + 4 * noise) {
    return GRAZE_OK;
  }
  bound->settled = false;
  GZ_TRY(a->solid || b->solid
             ? gz_nudge_frees(context, a, b, negligible + 3 * noise, &bound->settled)
             : GRAZE_OK);
  bound->depth = bound->settled ? negligible + 3 * noise : bound->depth;
  return GRAZE_OK;
}

// Taking them in an order of their own makes an answer the same both ways, to the last bit.
static void put_in_order(const gz_instance **a, const gz_instance **b) {
  gz_triangle first_a = gz_world_triangle(*a, 0), first_b = gz_world_triangle(*b, 0);
  if (gz_triangle_precedes(&first_b, &first_a)) {
    const gz_instance *first = *b;
    *b = *a;
    *a = first;
  }
}

static graze_status cross_surfaces(gz_context *context, const gz_instance *a, const gz_instance *b,
                                   double cap, gz_surface_crossing *crossing) {
  // A float's rounding, where seven digits would hide shallow crossings from a measurement.
  double flush = rounding_of(a, b) / 8 + gz_depth_noise(a, b);
  return gz_cross_surfaces(context, a, b, flush, cap, crossing);
}

graze_status gz_depth(gz_context *context, const gz_instance *a, const gz_instance *b,
                      double *depth) {
  put_in_order(&a, &b);
  if (gz_either_is_round(a, b)) {
    return gz_round_depth_of(context, a, b, depth);
  }
  *depth = 0;
  quick_bound bound;
  GZ_TRY(bound_quickly(context, a, b, 0, INFINITY, &bound));
  if (bound.settled) {
    return GRAZE_OK;
  }
  double noise = gz_depth_noise(a, b), found;
  gz_depth_search setup = {.context = context, .noise = noise, .goal = bound.depth - noise};
  GZ_TRY(search_both(setup, a, b, &found));
  // Which point ended the search depends on the trees; the overlap doesn't.
  found = found > setup.goal ? bound.depth : found;
  gz_surface_crossing crossing;
  GZ_TRY(cross_surfaces(context, a, b, gz_min(bound.depth, smaller_radius(a, b)), &crossing));
  found = gz_max(found, crossing.depth);
  *depth = found > 4 * noise ? found : 0;
  return GRAZE_OK;
}

/// For solids. `parting` gets a move that is known to part the two, or else infinity.
static graze_status solids_exceed(gz_context *context, const gz_instance *a, const gz_instance *b,
                                  double allowed, double *parting, bool *exceeds) {
  quick_bound bound;
  GZ_TRY(bound_quickly(context, a, b, allowed, allowed, &bound));
  *parting = bound.settled ? bound.depth : INFINITY;
  double noise = gz_depth_noise(a, b), found = 0;
  gz_depth_search setup = {
      .context = context, .noise = noise, .floor = allowed, .goal = allowed + 4 * noise};
  GZ_TRY(bound.settled ? GRAZE_OK : search_both(setup, a, b, &found));
  *exceeds = found > setup.goal;
  return GRAZE_OK;
}

/// The same for the triangles that bound nothing, whose crossing it measures to twice the
/// allowance.
static graze_status surfaces_exceed(gz_context *context, const gz_instance *a, const gz_instance *b,
                                    double allowed, double parting, gz_surface_crossing *crossing,
                                    bool *exceeds) {
  allowed += 4 * gz_depth_noise(a, b);
  GZ_TRY(cross_surfaces(context, a, b, gz_min(2 * allowed, parting), crossing));
  *exceeds = crossing->depth > allowed && smaller_radius(a, b) > allowed;
  return GRAZE_OK;
}

graze_status gz_depth_exceeds(gz_context *context, const gz_instance *a, const gz_instance *b,
                              double depth, bool *exceeds) {
  put_in_order(&a, &b);
  if (gz_either_is_round(a, b)) {
    gz_round_allowance allowance = {depth, rounding_of(a, b), gz_depth_exceeds, false};
    return gz_round_exceeds(context, a, b, &allowance, exceeds);
  }
  double parting;
  gz_surface_crossing crossing;
  GZ_TRY(solids_exceed(context, a, b, depth, &parting, exceeds));
  return *exceeds || parting < INFINITY
             ? GRAZE_OK
             : surfaces_exceed(context, a, b, depth, parting, &crossing, exceeds);
}

/// A convex solid has one true middle, at its greatest depth. So two that a move of this much would
/// part, or one and a sheet, meet at most by tips. It is 0 for any other solid.
static graze_status find_safe_dip(const gz_instance *a, const gz_instance *b, double *dip) {
  *dip = LONGEST_TIP * smaller_radius(a, b);
  for (int side = 0; side < 2 && *dip > 0; side++) {
    const gz_instance *own = side ? b : a;
    if (!own->solid) {
      continue;
    }
    const gz_round_parts *parts = gz_round_parts_of(own);
    bool convex = gz_is_lone_part(own) && parts->parts->round.kind != GZ_TORUS;
    GZ_TRY(parts ? GRAZE_OK : gz_is_convex(own, &convex));
    double depth = 0;
    GZ_TRY(convex ? gz_depth_of_center(own, &depth) : GRAZE_OK);
    *dip = gz_min(*dip, depth / 2);
  }
  return GRAZE_OK;
}

static graze_status is_parted_by(gz_context *context, const gz_instance *a, const gz_instance *b,
                                 double move, bool *parted) {
  gz_instance drawn_a = gz_faceted(a), drawn_b = gz_faceted(b);
  quick_bound parting;
  GZ_TRY(bound_quickly(context, &drawn_a, &drawn_b, move, move, &parting));
  *parted = parting.settled;
  return GRAZE_OK;
}

/// For a pair that is no deeper than `bound`, and is not merely `touching`.
static graze_status solids_pass_through(gz_context *context, const gz_instance *a,
                                        const gz_instance *b, double touching, double bound,
                                        bool *through) {
  double least, parting;
  GZ_TRY(gz_least_through_depth(context, a, b, bound, &least));
  *through = least < bound;
  if (gz_either_is_round(a, b)) {
    GZ_TRY(*through ? gz_depth_exceeds(context, a, b, gz_max(least, touching), through) : GRAZE_OK);
  } else if (*through && least > touching) {
    // A press fit ends here, at the cost of one more search, however many faces it has.
    GZ_TRY(solids_exceed(context, a, b, least, &parting, through));
  } else if (*through) {
    quick_bound touch;
    GZ_TRY(bound_quickly(context, a, b, touching, touching, &touch));
    *through = !touch.settled;
  }
  if (!*through) {
    return GRAZE_OK;
  }
  bool dips;
  double tip = gz_min(bound, LONGEST_TIP * smaller_radius(a, b)), safe = 0;
  GZ_TRY(is_parted_by(context, a, b, tip, &dips));
  GZ_TRY(dips ? find_safe_dip(a, b, &safe) : GRAZE_OK);
  // That move parts the drawn meshes, which the true shapes may reach beyond.
  *through = tip + a->tree->mesh->sag + b->tree->mesh->sag > safe;
  return *through ? gz_reaches_both_middles(context, a, b, bound, dips, through) : GRAZE_OK;
}

/// For two surfaces, the depth at which the smaller is passing through for its size alone: a closed
/// one that is nearly halfway, or an open one that is too small for a round shape's triangles to
/// show it.
static graze_status find_passing_depth(const gz_instance *a, const gz_instance *b, double *depth) {
  bool a_is_smaller = radius_of(a->tree->mesh->bounds) <= radius_of(b->tree->mesh->bounds);
  const gz_instance *smaller = a_is_smaller ? a : b, *larger = a_is_smaller ? b : a;
  gz_closure *closure;
  GZ_TRY(gz_mesh_closure(smaller->tree->mesh, &closure));
  graze_vec3 half = gz_bounds_half(gz_tight_bounds(smaller->tree));
  bool is_tiny = gz_round_parts_of(larger) && gz_norm(half) < 16 * larger->tree->mesh->sag;
  *depth = !gz_has_sheets(closure, GZ_FILL_NEARLY_CLOSED)
               ? gz_least_component(half) / GZ_MIDDLE_GAIN
           : is_tiny ? gz_norm(half) / 4
                     : INFINITY;
  return GRAZE_OK;
}

graze_status gz_deeper_than(gz_context *context, const gz_instance *a, const gz_instance *b,
                            double allowed, bool *deeper) {
  put_in_order(&a, &b);
  double touching = rounding_of(a, b), parting = INFINITY, passing = INFINITY;
  GZ_TRY(allowed > 0 && !a->solid && !b->solid ? find_passing_depth(a, b, &passing) : GRAZE_OK);
  allowed = allowed > 0 ? gz_min(allowed, gz_max(passing, touching)) : gz_forgiven_depth(a, b);
  bool settled;
  if (gz_either_is_round(a, b)) {
    gz_round_allowance allowance = {allowed, touching,
                                    passing < INFINITY ? gz_depth_exceeds : gz_deeper_than, false};
    GZ_TRY(gz_round_exceeds(context, a, b, &allowance, deeper));
    settled = !allowance.may_pass_through;
  } else {
    GZ_TRY(solids_exceed(context, a, b, allowed, &parting, deeper));
    settled = parting <= touching + 4 * gz_depth_noise(a, b);
  }
  if (*deeper || settled) {
    return GRAZE_OK;
  }
  gz_surface_crossing crossing;
  gz_instance drawn_a = gz_faceted(a), drawn_b = gz_faceted(b);
  GZ_TRY(surfaces_exceed(context, &drawn_a, &drawn_b, allowed, parting, &crossing, deeper));
  *deeper =
      *deeper || (crossing.depth > touching && gz_cuts_through(&crossing, smaller_radius(a, b)));
  return *deeper || !(a->solid || b->solid)
             ? GRAZE_OK
             : solids_pass_through(context, a, b, touching, gz_min(allowed, parting), deeper);
}

graze_status gz_least_passing_depth(gz_context *context, const gz_instance *a, const gz_instance *b,
                                    double useful, double *least) {
  put_in_order(&a, &b);
  if (a->solid || b->solid) {
    // A round part's proofs bound the move that would free it, and not just its depth.
    double safe = 0;
    bool by_round = (a->solid && gz_is_lone_part(a)) || (b->solid && gz_is_lone_part(b));
    GZ_TRY(by_round ? find_safe_dip(a, b, &safe) : GRAZE_OK);
    *least = INFINITY;
    return safe > useful ? GRAZE_OK : gz_least_through_depth(context, a, b, useful, least);
  }
  GZ_TRY(find_passing_depth(a, b, least));
  *least = gz_min(*least, smaller_radius(a, b) / 4) / 2;
  return GRAZE_OK;
}

graze_status gz_outward_sign(const gz_instance *instance, uint32_t triangle, int *sign) {
  gz_boundary boundary;
  GZ_TRY(instance->solid ? gz_boundary_of(instance, &boundary) : GRAZE_OK);
  *sign = instance->solid ? boundary.facing[triangle] : 0;
  return GRAZE_OK;
}
