// Depth changes no faster than position, so a patch is no deeper in a mesh than its flat facet by
// more than its sag. Patches are split while that matters.
#include "query/depth/search.h"
#include "query/round/under.h"

enum {
  /// For one part, with PATCHES_PER_TRIANGLE more for each triangle of the solid.
  MOST_PATCHES = 50000,
  PATCHES_PER_TRIANGLE = 64,
};

/// An ordinary search, for what is deeper than `floor`.
static gz_depth_search search_from(const gz_mesh_search *s, double floor) {
  double noise = gz_depth_noise(&s->solid->solid.instance, s->body);
  return (gz_depth_search){s->context, s->solid, s->body, noise, floor, .goal = INFINITY};
}

static double best_of(const gz_mesh_search *s) {
  return gz_max(s->found->floor, s->found->depth);
}

/// Notes a point of the true surface, or with `climbs`, the peak within the body that it leads to.
static graze_status try_point(const gz_mesh_search *s, graze_vec3 point, graze_vec3 outward,
                              bool climbs) {
  gz_depth_search search = search_from(s, best_of(s));
  GZ_TRY(gz_depth_try(&search, point));
  GZ_TRY(search.has_point && climbs && !s->found->deciding ? gz_climb(&search, point) : GRAZE_OK);
  gz_round_note(s->found, search.depth, outward);
  return GRAZE_OK;
}

graze_status gz_try_farthest_point(const gz_mesh_search *s, const gz_piece *piece,
                                   graze_vec3 direction) {
  graze_vec3 point =
      gz_add(gz_piece_support(piece, direction), gz_scale(direction, gz_piece_margin(piece)));
  return try_point(s, point, direction, false);
}

graze_status gz_search_peaks(const gz_mesh_search *s) {
  GZ_TRY(gz_reserve_depth_memory(s->context));
  gz_depth_search search = search_from(s, s->found->deciding ? s->found->floor : 0);
  search.depth = s->found->depth;
  search.goal = s->found->deciding ? s->found->floor : INFINITY;
  GZ_TRY(gz_search_seeds(&search));
  bool proved;
  GZ_TRY(gz_depth_is_settled(&search) ? GRAZE_OK : gz_search_cells(&search, &proved));
  gz_round_note(s->found, search.depth, gz_vec(0, 0, 0));
  return GRAZE_OK;
}

static double gap_to_box(const void *context, const gz_box *box) {
  const gz_piece *piece = context;
  double gap = -INFINITY;
  for (int i = 0; i < 6; i++) {
    graze_vec3 direction = gz_scale(box->axes[i / 2], i % 2 ? -1 : 1);
    gap = gz_max(gap, gz_dot(gz_sub(box->center, gz_piece_support(piece, direction)), direction) -
                          gz_component(box->half, i / 2));
  }
  return gap - gz_piece_margin(piece);
}

static bool hull_meets(const gz_piece *piece, const gz_instance *faces, double noise) {
  gz_iterator iterator;
  gz_iterator_begin(&iterator, faces, gap_to_box, piece);
  bool meets = false;
  for (uint32_t id; !meets && gz_iterator_next(&iterator, 2 * noise, &id);) {
    gz_piece flat;
    gz_set_flat_piece(&flat, gz_world_triangle(faces, id));
    gz_separation hulls;
    gz_separate(piece, &flat, &(gz_separation_goal){noise, noise, 0, 0}, &hulls);
    meets = hulls.lower <= 0;
  }
  return meets;
}

static graze_status is_outside(const gz_mesh_search *s, const gz_piece *piece, bool *outside) {
  const gz_instance *mesh = &s->solid->solid.instance, *extra = &s->solid->extra;
  double noise = 8 * gz_depth_noise(mesh, s->body);
  bool meets = hull_meets(piece, mesh, noise) || (extra->tree && hull_meets(piece, extra, noise));
  graze_vec3 point = gz_piece_support(piece, gz_vec(0, 0, 1));
  GZ_TRY(meets ? GRAZE_OK : gz_boundary_holds(s->context, s->solid, point, &meets));
  *outside = !meets;
  return GRAZE_OK;
}

/// Gives a bound on the depth of a patch's points, which is infinite if it is too coarse to tell.
static graze_status bound_depth(const gz_mesh_search *s, const gz_piece *piece, double *highest) {
  bool outside;
  GZ_TRY(is_outside(s, piece, &outside));
  *highest = outside ? 0 : INFINITY;
  if (outside || !piece->patch.has_profile || !piece->patch.has_turn) {
    return GRAZE_OK;
  }
  gz_convex facet = {.count = 4};
  gz_piece_corners(piece, facet.corners);
  double sag = gz_piece_sag(piece), level = gz_round_level(s->found);
  gz_depth_search search =
      search_from(s, gz_max(level - sag - s->found->tolerance / 2, s->found->tolerance / 4));
  search.precision = gz_min(0x1p-4, sag / (4 * level));
  GZ_TRY(gz_search_polygon(&search, &facet, highest));
  *highest =
      (*highest < INFINITY ? *highest : gz_max(search.unproved, gz_depth_threshold(&search))) + sag;
  return search.has_point
             ? try_point(s, gz_piece_settle(piece, search.point), gz_vec(0, 0, 0), s->body->solid)
             : GRAZE_OK;
}

/// `ceiling` bounds all depths in the solid.
static graze_status search_parts(const gz_mesh_search *s, const gz_piece *piece, double ceiling) {
  gz_piece parts[GZ_MAX_SPLIT];
  double ranks[GZ_MAX_SPLIT];
  int order[GZ_MAX_SPLIT], count = gz_piece_split(piece, INFINITY, parts);
  for (int i = 0; i < count; i++) {
    double highest = 0;
    bool over = gz_round_is_settled(s->found) || ceiling <= gz_round_level(s->found);
    GZ_TRY(over ? GRAZE_OK : bound_depth(s, &parts[i], &highest));
    ranks[i] = -highest;
  }
  s->found->effort += (size_t)count;
  size_t most = MOST_PATCHES +
                PATCHES_PER_TRIANGLE * (size_t)s->solid->solid.instance.tree->mesh->triangle_count;
  gz_order_by_rank(ranks, count, order);
  for (int i = 0; i < count; i++) {
    const gz_piece *part = &parts[order[i]];
    double highest = -ranks[order[i]];
    if (highest > gz_round_level(s->found) && gz_piece_sag(part) > s->found->tolerance / 8 &&
        (s->found->effort < most || highest == INFINITY)) {
      GZ_TRY(search_parts(s, part, ceiling));
    } else if (highest > gz_round_level(s->found)) {
      // What could not be proved shallower counts as deep.
      gz_round_note(s->found, gz_min(highest, ceiling), gz_vec(0, 0, 0));
    }
  }
  return gz_check_interrupt();
}

graze_status gz_search_under_mesh(const gz_mesh_search *s, const gz_round *round) {
  GZ_TRY(gz_reserve_depth_memory(s->context));
  s->found->effort = 0;
  graze_vec3 half = gz_bounds_half(gz_tight_bounds(s->solid->solid.instance.tree));
  return search_parts(s, &(gz_piece){.round = round}, gz_least_component(half));
}
