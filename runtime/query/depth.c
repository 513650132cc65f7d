#include "query/depth.h"

#include "base/sort.h"
#include "query/depth/sounding.h"
#include "query/distance.h"

// The tolerances come from rest shapes and poses, since a tree's bounds vary with its refits.

static double noise_of(const gz_placed *placed) {
  return 2 * gz_transform_error(&placed->transform, placed->tree->mesh->bounds);
}

static double magnitude_of(const gz_placed *placed) {
  graze_bounds bounds = placed->tree->mesh->bounds;
  return gz_max(gz_max_norm(bounds.min), gz_max_norm(bounds.max)) +
         gz_max_norm(placed->transform.pose.position);
}

static double radius_of(graze_bounds bounds) {
  return gz_norm(gz_bounds_half(bounds));
}

/// What rounding both bodies' coordinates to float32 can add to a depth. However large the other
/// body or far the origin, it stays a small share of the smaller body.
static double float_rounding(const gz_placed *a, const gz_placed *b) {
  double radius = gz_min(radius_of(a->tree->mesh->bounds), radius_of(b->tree->mesh->bounds));
  return gz_min(0x1p-23 * (magnitude_of(a) + magnitude_of(b)), 0x1p-14 * radius);
}

/// No side of a crossing is taken to reach farther.
static double smaller_radius(const gz_figure *a, const gz_figure *b) {
  return gz_min(radius_of(gz_tight_bounds(a->placed.tree)),
                radius_of(gz_tight_bounds(b->placed.tree)));
}

static graze_status reserve_memory(gz_scratch *scratch) {
  if (!scratch->depth) {
    scratch->depth = gz_alloc_zeroed(1, sizeof *scratch->depth);
  }
  return scratch->depth ? GRAZE_OK : gz_out_of_memory();
}

static graze_status list_pairs(gz_scratch *scratch, const gz_figure *a, const gz_figure *b) {
  gz_walker *walker = &scratch->walker;
  walker->hits.count = 0;
  GZ_TRY(gz_collide(walker, &a->placed, &b->placed, GRAZE_DETAIL_ALL, NULL));
  GZ_TRY(GZ_RESERVE(&scratch->spare, walker->hits.count));
  gz_sort_keys(walker->hits.items, scratch->spare.items, walker->hits.count);
  return GRAZE_OK;
}

typedef enum stage {
  SEEDS, ///< first, since what they find in a duplicate spares its whole surface
  CONTACT,
  SURFACE,
  CELLS,
} stage;

static graze_status run_stage(gz_sounding *s, stage which, bool solid_is_a) {
  const gz_walker *walker = &s->scratch->walker;
  if (!s->solid->solid || gz_sounding_is_over(s) || (which != SURFACE && !s->other->solid)) {
    return GRAZE_OK;
  }
  switch (which) {
  case SEEDS:
    return gz_sound_seeds(s);
  case CONTACT:
    GZ_TRY(solid_is_a ? list_pairs(s->scratch, s->solid, s->other) : GRAZE_OK);
    return gz_sound_contact(s, walker->hits.items, walker->hits.count, solid_is_a);
  case SURFACE:
    return gz_sound_surface(s);
  default:
    return gz_sound_cells(s);
  }
}

/// Sounds each solid for points of the other figure. `setup` gives the tolerances.
static graze_status sound_both(gz_sounding setup, const gz_figure *a, const gz_figure *b,
                               double *depth) {
  gz_sounding soundings[2] = {setup, setup};
  soundings[0].solid = soundings[1].other = a;
  soundings[1].solid = soundings[0].other = b;
  *depth = 0;
  for (int turn = 0; turn < 2 * (CELLS + 1); turn++) {
    gz_sounding *s = &soundings[turn % 2];
    if (*depth > s->depth) {
      s->depth = *depth;
      s->has_point = false;
    }
    GZ_TRY(run_stage(s, (stage)(turn / 2), turn % 2 == 0));
    *depth = s->depth;
  }
  return GRAZE_OK;
}

/// Gives the depth, or with `allowed` above 0, a value that is above that just if the depth is.
static graze_status measure(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                            double allowed, double *depth) {
  const gz_placed *placed_a = &a->placed, *placed_b = &b->placed;
  double noise = noise_of(placed_a) + noise_of(placed_b), negligible = allowed + 4 * noise;
  *depth = 0;
  if (gz_overlap_of_bounds(placed_a, placed_b) <= allowed + noise) {
    return GRAZE_OK;
  }
  gz_gap gap;
  GZ_TRY(gz_distance(scratch, a, b, 0, NULL, &gap));
  if (gap.distance > 0) {
    return GRAZE_OK;
  }
  bool solid = a->solid || b->solid, deciding = allowed > 0;
  double overlap =
      gz_least_overlap(placed_a, placed_b, gap.triangles, deciding ? negligible : INFINITY);
  bool shallow = overlap <= negligible;
  GZ_TRY(!shallow && solid ? gz_nudge_frees(scratch, a, b, allowed + 3 * noise, &shallow)
                           : GRAZE_OK);
  if (shallow) {
    return GRAZE_OK;
  }
  GZ_TRY(reserve_memory(scratch));
  double found;
  if (solid) {
    double goal = deciding ? negligible : overlap - noise;
    gz_sounding setup = {.scratch = scratch, .noise = noise, .floor = allowed, .goal = goal};
    GZ_TRY(sound_both(setup, a, b, &found));
    // Which point ended the search depends on the trees; the overlap doesn't.
    found = found > goal && !deciding ? overlap : found;
  } else {
    double cap = gz_min(deciding ? 2 * negligible : overlap, smaller_radius(a, b));
    GZ_TRY(list_pairs(scratch, a, b));
    GZ_TRY(gz_poke_depth(scratch->depth, placed_a, placed_b, scratch->walker.hits.items,
                         scratch->walker.hits.count, float_rounding(placed_a, placed_b) + noise,
                         cap, &found));
  }
  *depth = found > negligible ? found : 0;
  return GRAZE_OK;
}

// Taking them in an order of their own makes the depth the same both ways, to the last bit.
static graze_status measure_in_order(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                                     double allowed, double *depth) {
  gz_triangle first_a = gz_world_triangle(&a->placed, 0),
              first_b = gz_world_triangle(&b->placed, 0);
  bool swap = gz_triangle_precedes(&first_b, &first_a);
  return measure(scratch, swap ? b : a, swap ? a : b, allowed, depth);
}

graze_status gz_depth(gz_scratch *scratch, const gz_figure *a, const gz_figure *b, double *depth) {
  return measure_in_order(scratch, a, b, 0, depth);
}

graze_status gz_deeper_than(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                            double allowed, bool *deeper) {
  double depth;
  allowed = allowed > 0 ? allowed : float_rounding(&a->placed, &b->placed);
  GZ_TRY(measure_in_order(scratch, a, b, allowed, &depth));
  *deeper = depth > 0;
  return GRAZE_OK;
}

/// The radius of the largest ball within a solid.
static graze_status thickness_of(gz_scratch *scratch, const gz_figure *figure, double allowed,
                                 double *radius) {
  gz_figure unmoved = {{figure->placed.tree, gz_transform_of(graze_pose_identity())}, true};
  gz_sounding s = {.scratch = scratch, .solid = &unmoved, .noise = noise_of(&unmoved.placed)};
  s.goal = allowed + 8 * s.noise;
  GZ_TRY(reserve_memory(scratch));
  GZ_TRY(gz_sound_seeds(&s));
  GZ_TRY(gz_sounding_is_over(&s) ? GRAZE_OK : gz_sound_cells(&s));
  *radius = gz_sounding_is_over(&s) ? s.depth : gz_min(s.depth, allowed);
  return GRAZE_OK;
}

graze_status gz_depth_ceiling(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                              double allowed, double *ceiling) {
  double of_a = 0, of_b = 0;
  GZ_TRY(a->solid ? thickness_of(scratch, a, allowed, &of_a) : GRAZE_OK);
  GZ_TRY(b->solid && of_a <= allowed ? thickness_of(scratch, b, allowed, &of_b) : GRAZE_OK);
  *ceiling = a->solid || b->solid ? gz_max(of_a, of_b) : smaller_radius(a, b);
  return GRAZE_OK;
}
