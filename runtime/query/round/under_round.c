// Depth beneath a sphere, capsule or torus is its radius less the distance from its core. For the
// rest it is found by cutting planes: the tangent plane at a point's foot bounds the depth
// everywhere, and cuts from a triangle the part that is not deep enough to matter. A curved surface
// is searched as flat facets, which are split while their sag matters.
#include "geometry/convex.h"
#include "query/round/under.h"

enum {
  MOST_CUTS = 200,  ///< each takes at least 4/9 of the area
  FOOT_STEPS = 256, ///< a shape that is nearly even needs many
  TORUS_MIDDLES = 32,
  GOLDEN_SECTIONS = 32, ///< to 2·10⁻⁷ of the solid's height
  /// A round of the search against one element may make this many cuts. An exact foot counts as the
  /// second number of them.
  MOST_EFFORT = 200000,
  EXACT_EFFORT = 40,
  ROUNDS = 4,
  ROUND_RATIO = 16, ///< of their tolerances
};

/// A share of the radius.
static const double LEAST_FOOT_GAIN = 0x1p-28;

typedef struct under_search {
  gz_round_depth *found;
  const gz_round *solid;
  gz_piece whole; ///< the solid's
  gz_round_tolerance tolerance;
  double ceiling; ///< no point of the solid is deeper
} under_search;

static bool is_over(const under_search *s) {
  return gz_round_is_settled(s->found) || s->ceiling <= gz_round_level(s->found) ||
         s->found->effort > MOST_EFFORT;
}

/// A foot that is near the nearest, or a local best. Its height may be too low.
static gz_round_foot rough_foot(const gz_round *solid, graze_vec3 point) {
  gz_round_foot foot = gz_round_foot_of(solid, point);
  if (solid->even || foot.height >= 0) {
    return foot;
  }
  if (solid->kind == GZ_TORUS) {
    return gz_foot_in_torus(solid, point);
  }
  foot.height = -gz_norm(gz_sub(foot.point, point));
  for (int i = 0; i < FOOT_STEPS; i++) {
    double rise = gz_dot(gz_sub(foot.point, point), foot.normal);
    gz_round_foot next = gz_round_foot_of(solid, gz_add(point, gz_scale(foot.normal, rise)));
    next.height = -gz_norm(gz_sub(next.point, point));
    if (next.height <= foot.height + LEAST_FOOT_GAIN * solid->radius) {
      break;
    }
    foot = next;
  }
  return foot;
}

/// Replaces the rough foot of a point within an uneven shape by the nearest.
static graze_status make_exact(const under_search *s, graze_vec3 point, gz_round_foot *foot) {
  if (!s->solid->even && s->solid->kind != GZ_TORUS && foot->height < 0) {
    s->found->effort += EXACT_EFFORT;
    gz_piece dot;
    gz_set_flat_piece(&dot, (gz_triangle){{point, point, point}});
    gz_piece_gap gap;
    GZ_TRY(gz_pieces_distance(&s->whole, &dot, s->tolerance, &gap));
    *foot = gz_round_foot_of(s->solid, gap.on_a);
    foot->height = -gap.distance;
  }
  return GRAZE_OK;
}

/// Notes a point of the other body.
static graze_status try_point(const under_search *s, graze_vec3 point, gz_round_foot *foot) {
  *foot = rough_foot(s->solid, point);
  bool gains = -foot->height > gz_round_level(s->found) - s->found->tolerance * 3 / 4;
  if (s->solid->even || gains) {
    GZ_TRY(make_exact(s, point, foot));
    gz_round_note(s->found, -foot->height, foot->normal);
  }
  return GRAZE_OK;
}

/// A convex bound on the depth at `point`: its distance from what is known to be outside. That is
/// all beyond the tangent plane at the foot or, for a torus, a ball that touches it there.
static double bound_at(const gz_round *solid, const gz_round_foot *foot, graze_vec3 point) {
  if (solid->kind != GZ_TORUS) {
    return gz_round_reach(solid, foot->normal) - gz_dot(gz_sub(point, solid->center), foot->normal);
  }
  double radius = (solid->ring_radius - solid->radius) * solid->least_stretch *
                  (solid->least_stretch / solid->most_stretch);
  return gz_norm(gz_sub(point, gz_add(foot->point, gz_scale(foot->normal, radius)))) - radius;
}

static graze_vec3 centroid_of(const gz_convex *polygon) {
  const graze_vec3 *corners = polygon->corners;
  graze_vec3 sum = {0, 0, 0};
  double total = 0;
  for (int i = 2; i < polygon->count; i++) {
    graze_vec3 u = gz_sub(corners[i - 1], corners[0]), v = gz_sub(corners[i], corners[0]);
    double area = fabs(gz_cross(u, v).z);
    sum = gz_add(sum, gz_scale(gz_add(u, v), area / 3));
    total += area;
  }
  return total > 0x1p-1000 ? gz_add(corners[0], gz_scale(sum, 1 / total))
                           : gz_lerp(corners[0], corners[polygon->count / 2], 0.5);
}

/// A flat triangle, and the piece that it is within `sag` of.
typedef struct flat_facet {
  const gz_piece *piece;
  gz_triangle triangle;
  double sag;
} flat_facet;

/// Keeps the part of a polygon, in corner weights, where a function with these values at the
/// corners is above `level`. False unless that cuts off `at`.
static bool keep_above(gz_convex *polygon, const double values[3], double level, graze_vec3 at) {
  graze_vec3 slope = gz_vec(values[0] - values[1], values[0] - values[2], 0);
  gz_convex_cut(polygon, &(gz_half_space){{0, 0, 0}, slope, values[0] - level}, 0, NULL);
  return gz_dot(slope, at) > values[0] - level;
}

static graze_status search_facet(const under_search *s, const flat_facet *f, bool *cleared);

static graze_status search_halves(const under_search *s, const flat_facet *f, bool *cleared) {
  gz_face face = gz_face_of(&f->triangle);
  const graze_vec3 *corners = face.triangle.corners;
  graze_vec3 middle = gz_lerp(corners[0], corners[1], 0.5);
  for (int i = 0; i < 2 && face.length > s->found->tolerance / 4; i++) {
    GZ_TRY(search_facet(s, &(flat_facet){f->piece, {{corners[i], middle, corners[2]}}, f->sag},
                        cleared));
  }
  return gz_check_interrupt();
}

/// Clears `cleared` if the sag leaves room for a point that matters.
static graze_status search_facet(const under_search *s, const flat_facet *f, bool *cleared) {
  const graze_vec3 *corners = f->triangle.corners;
  gz_convex polygon = {3, {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
  double highest = -INFINITY;
  for (int cuts = 0; polygon.count > 0 && !is_over(s); cuts++) {
    s->found->effort++;
    graze_vec3 at = centroid_of(&polygon);
    graze_vec3 point = gz_add(gz_lerp(corners[0], corners[1], at.x),
                              gz_scale(gz_sub(corners[2], corners[0]), at.y));
    gz_round_foot foot = rough_foot(s->solid, point), own;
    if (f->sag - foot.height > gz_max(s->found->floor, s->found->depth)) {
      GZ_TRY(try_point(s, gz_piece_settle(f->piece, point), &own));
      foot = bound_at(s->solid, &own, point) < bound_at(s->solid, &foot, point) && foot.height < 0
                 ? own
                 : foot;
    }
    // A facet that can't be cleared is still searched to its own precision, for a good bound.
    double bound = bound_at(s->solid, &foot, point);
    highest = gz_max(highest, s->solid->kind == GZ_TORUS ? gz_min(bound, -foot.height) : bound);
    double level = gz_round_level(s->found) - f->sag;
    if (f->sag > 0 && highest + f->sag / 2 > level) {
      level = highest + f->sag / 2;
      *cleared = false;
    }
    double values[2][3];
    for (int i = 0; i < 3; i++) {
      values[0][i] = bound_at(s->solid, &foot, corners[i]);
      values[1][i] = gz_norm(gz_sub(corners[i], point)) - foot.height;
    }
    bool cut = keep_above(&polygon, values[0], level, at);
    if (s->solid->kind == GZ_TORUS && foot.height > 0 && polygon.count > 0) {
      cut |= keep_above(&polygon, values[1], level, at);
    }
    if (polygon.count > 0 && (!cut || cuts == MOST_CUTS || polygon.count >= GZ_MAX_CORNERS - 2)) {
      return *cleared ? search_halves(s, f, cleared) : GRAZE_OK;
    }
  }
  return GRAZE_OK;
}

/// Whether the two overlap so little along a direction that nothing matters.
static bool overlaps_little(const under_search *s, const gz_piece *piece, graze_vec3 outward) {
  return gz_max_norm(outward) > 0 &&
         -gz_gap_along(&s->whole, piece, outward) <= gz_round_level(s->found);
}

/// Tries a point of the piece that is likely to be its deepest, and gives that point's foot.
static graze_status try_likely_point(const under_search *s, const gz_piece *piece,
                                     gz_round_foot *foot) {
  graze_vec3 outward = gz_first_direction(&s->whole, piece), point;
  if (piece->round) {
    graze_vec3 near = gz_piece_support(piece, gz_scale(outward, -1));
    graze_vec3 inward = gz_scale(gz_round_foot_of(s->solid, near).normal, -1);
    point = gz_add(gz_piece_support(piece, inward), gz_scale(inward, gz_piece_margin(piece)));
    point = gz_piece_settle(piece, point);
  } else {
    point = gz_nearest_point_triangle(gz_piece_support(&s->whole, outward), &piece->triangle).on_b;
  }
  return try_point(s, point, foot);
}

static graze_status search_piece(const under_search *s, const gz_piece *piece,
                                 const gz_round_foot *likely) {
  if (is_over(s) || overlaps_little(s, piece, likely->normal) ||
      overlaps_little(s, piece, s->found->outward) ||
      overlaps_little(s, piece, gz_first_direction(&s->whole, piece))) {
    return GRAZE_OK;
  }
  bool cleared = !piece->round || (piece->patch.has_profile && piece->patch.has_turn);
  double sag = gz_piece_sag(piece);
  graze_vec3 corners[4];
  if (!piece->round) {
    return search_facet(s, &(flat_facet){piece, piece->triangle, 0}, &cleared);
  }
  if (cleared) {
    gz_piece_corners(piece, corners);
    for (int i = 1; i < 3; i++) {
      gz_triangle half = {{corners[0], corners[i], corners[i + 1]}};
      GZ_TRY(search_facet(s, &(flat_facet){piece, half, sag}, &cleared));
    }
  }
  if (cleared || sag <= s->found->tolerance / 8) {
    return GRAZE_OK;
  }
  gz_piece parts[GZ_MAX_SPLIT];
  gz_round_foot feet[GZ_MAX_SPLIT];
  double heights[GZ_MAX_SPLIT];
  int order[GZ_MAX_SPLIT], count = gz_piece_split(piece, INFINITY, parts);
  for (int i = 0; i < count; i++) {
    GZ_TRY(try_likely_point(s, &parts[i], &feet[i]));
    heights[i] = feet[i].height;
  }
  gz_order_by_rank(heights, count, order);
  for (int i = 0; i < count; i++) {
    GZ_TRY(search_piece(s, &parts[order[i]], &feet[order[i]]));
  }
  return gz_check_interrupt();
}

static graze_status search_from_core(const under_search *s, const gz_piece *piece) {
  double radius = s->solid->radius, reach = radius - gz_max(s->found->floor, s->found->depth);
  gz_round core = gz_round_eroded(s->solid, radius);
  gz_piece own;
  gz_set_whole_piece(&own, &core);
  bool near = reach > 0;
  GZ_TRY(near ? gz_pieces_within(&own, piece, s->tolerance, reach, &near) : GRAZE_OK);
  if (near) {
    gz_piece_gap gap;
    GZ_TRY(gz_pieces_distance(&own, piece, s->tolerance, &gap));
    double distance = gz_norm(gz_sub(gap.on_b, gap.on_a));
    gz_round_note(s->found, distance > s->tolerance.touch ? radius - distance : radius,
                  gap.direction);
  }
  return GRAZE_OK;
}

/// No point of it is deeper.
static double half_thickness(const gz_round *round) {
  double least = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 across = gz_normalize(round->duals[axis]);
    least =
        gz_min(least, gz_round_reach(round, across) + gz_round_reach(round, gz_scale(across, -1)));
  }
  return least / 2;
}

static under_search search_in(gz_round_depth *found, const gz_round *solid, const gz_piece *piece,
                              double size) {
  under_search s = {.found = found, .solid = solid, .whole.round = solid};
  s.tolerance = gz_tolerance_of(&s.whole, piece ? piece : &s.whole, size, 0);
  return s;
}

/// Coarse rounds come first, or the search would creep up a ridge by one tolerance at a time. If a
/// round runs out, what the one before could not rule out counts as deep.
static graze_status search_in_rounds(const under_search *s, const gz_piece *piece,
                                     const gz_round_foot *likely) {
  gz_round_depth *found = s->found;
  double finest = found->tolerance, bound = s->ceiling;
  for (int left = s->solid->even && !piece->round ? 1 : ROUNDS; left > 0; left--) {
    found->effort = 0;
    found->tolerance = finest;
    for (int i = 1; i < left; i++) {
      found->tolerance *= ROUND_RATIO;
    }
    GZ_TRY(search_piece(s, piece, likely));
    if (found->effort > MOST_EFFORT) {
      gz_round_note(found, bound, gz_vec(0, 0, 0));
      break;
    }
    bound = gz_min(bound, gz_round_level(found));
  }
  found->tolerance = finest;
  return GRAZE_OK;
}

graze_status gz_search_under_round(gz_round_depth *found, const gz_round *solid,
                                   const gz_piece *piece, double size) {
  under_search s = search_in(found, solid, piece, size);
  if (gz_piece_margin(&s.whole) > 0) {
    return search_from_core(&s, piece);
  }
  s.ceiling = half_thickness(solid);
  gz_round_foot foot;
  for (int i = 0; i < 3 && !piece->round; i++) {
    GZ_TRY(try_point(&s, piece->triangle.corners[i], &foot));
  }
  GZ_TRY(try_likely_point(&s, piece, &foot));
  return search_in_rounds(&s, piece, &foot);
}

/// The deepest point on the axis of a cone that has been stretched unevenly.
static graze_status find_cone_middle(const under_search *s, graze_vec3 *middle) {
  double low = -s->solid->half_height, high = -low;
  for (int i = 0; i < GOLDEN_SECTIONS; i++) {
    double step = 0.382 * (high - low);
    gz_round_foot feet[2];
    for (int end = 0; end < 2; end++) {
      graze_vec3 point = gz_round_point(s->solid, gz_vec(0, 0, end ? high - step : low + step));
      feet[end] = gz_round_foot_of(s->solid, point);
      GZ_TRY(make_exact(s, point, &feet[end]));
    }
    *(feet[0].height < feet[1].height ? &high : &low) +=
        feet[0].height < feet[1].height ? -step : step;
  }
  *middle = gz_round_point(s->solid, gz_vec(0, 0, low));
  return GRAZE_OK;
}

// From any point the depth rises all the way to the middle. So if the other body doesn't hold that,
// its surface has the deepest point.
graze_status gz_search_middle(gz_round_depth *found, const gz_round_overlap *overlap,
                              const gz_round *solid) {
  under_search s = search_in(found, solid, NULL, overlap->size);
  int count = solid->kind == GZ_TORUS && !solid->even ? TORUS_MIDDLES : 1;
  bool misses = !overlap->other->solid;
  if (!misses && solid->kind == GZ_CONE && !solid->even) {
    // Its middle is costly to find, and is at least this deep in its own frame.
    double depth = gz_round_inradius(solid) * solid->least_stretch / solid->most_stretch;
    gz_round core = gz_round_eroded(solid, depth / 2);
    gz_round_overlap filled = *overlap;
    filled.solid = true;
    GZ_TRY(gz_round_misses(&filled, &core, &misses));
  }
  for (int i = 0; i < count && !misses; i++) {
    gz_vec2 heading;
    graze_sin_cos(360.0 * i / count, &heading.y, &heading.x);
    graze_vec3 middle = gz_round_incenter(solid, heading);
    GZ_TRY(solid->kind == GZ_CONE && !solid->even ? find_cone_middle(&s, &middle) : GRAZE_OK);
    bool held;
    gz_round_foot foot;
    GZ_TRY(gz_other_holds(overlap, middle, &held));
    GZ_TRY(held ? try_point(&s, middle, &foot) : GRAZE_OK);
  }
  return GRAZE_OK;
}
