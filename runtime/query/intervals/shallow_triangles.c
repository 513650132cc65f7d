// A point that sinks deeper than d passes at the distance d from some triangle, behind it. So every
// two triangles that come within d must be cleared, over each part of the time, in one of three
// ways:
//
//   apart     they are farther apart than d;
//   sliding   along some direction they overlap by less than d, and that doesn't change;
//   outside   one stays in front of the other's face, but for d.
//
// The gap along a direction that turns with them is bounded by a quadratic, as in ccd/advance.c.
#include "query/ccd/advance.h"
#include "query/depth/depth.h"
#include "query/intervals/shallow.h"
#include "query/ray.h"
#include "query/round/elements.h"
#include "query/solid/faces.h"
#include "query/traverse/iterator.h"

enum {
  FACES = 2,
  EDGE_PAIRS = 9,
  /// And for each edge, the direction across it in its own face.
  DIRECTIONS = FACES + EDGE_PAIRS + 6,
};

/// Two triangles at one moment, in a's frame.
typedef struct triangle_sample {
  double progress;
  gz_triangle triangles[2];
  gz_transform to_a; ///< from b's frame
} triangle_sample;

/// How one triangle stands in its solid. It is worked out when first needed.
typedef struct face_role {
  bool has_sign, has_share;
  int sign; ///< as gz_outward_sign gives it
  /// The solid is known to reach this far behind it, where it is nearest to the other triangle.
  double thickness;
  double share; ///< of a depth that is safe behind its plane
} face_role;

typedef struct shallow_pair {
  const gz_swept_pair *pair;
  const gz_shallow_goal *goal;
  gz_relative_motion *relative;
  uint32_t ids[2];
  face_role roles[2];
  double speed; ///< over the relative motion's interval
} shallow_pair;

static const gz_instance *instance_of(const shallow_pair *search, int side) {
  return side ? search->relative->b : search->relative->a;
}

static graze_status take_sample(const shallow_pair *search, double progress, triangle_sample *at) {
  const gz_relative_motion *relative = search->relative;
  double fraction = gz_relative_fraction(relative, progress);
  gz_transform to_a;
  GZ_TRY(gz_relative_transform(relative, progress, &to_a));
  *at = (triangle_sample){
      progress,
      {gz_instance_triangle(relative->a, search->ids[0], fraction),
       gz_transform_triangle(&to_a, gz_instance_triangle(relative->b, search->ids[1], fraction))},
      to_a};
  return GRAZE_OK;
}

static graze_vec3 edge_of(const gz_triangle *triangle, int edge) {
  return gz_sub(triangle->corners[(edge + 1) % 3], triangle->corners[edge]);
}

static graze_vec3 normal_of(const gz_triangle *triangle) {
  return gz_normalize(gz_cross(edge_of(triangle, 0), edge_of(triangle, 1)));
}

/// Unit, or zero.
static graze_vec3 direction_of(const triangle_sample *at, int which) {
  const gz_triangle *both = at->triangles;
  int edges = which - FACES, across = edges - EDGE_PAIRS;
  return edges < 0 ? normal_of(&both[which])
         : across < 0
             ? gz_normalize(gz_cross(edge_of(&both[0], edges / 3), edge_of(&both[1], edges % 3)))
             : gz_normalize(
                   gz_cross(normal_of(&both[across / 3]), edge_of(&both[across / 3], across % 3)));
}

/// How far b's triangle lies beyond a's, along a direction that turns from `first` to `last`.
typedef struct gap_bound {
  double start, least, most;
  double extent; ///< of the one that is shorter along it
} gap_bound;

static void lower_gap(gap_bound *gap, double start, double least, double most) {
  gap->start = gz_min(gap->start, start);
  gap->least = gz_min(gap->least, least);
  gap->most = gz_min(gap->most, most);
}

/// The second is along the opposite direction.
static void bound_gaps(const shallow_pair *search, const triangle_sample *from,
                       const triangle_sample *to, graze_vec3 first, graze_vec3 last,
                       gap_bound gaps[2]) {
  double stride = to->progress - from->progress;
  double sag = gz_max(gz_relative_acceleration_along(search->relative, GZ_ONE_TRIANGLE, first),
                      gz_relative_acceleration_along(search->relative, GZ_ONE_TRIANGLE, last)) *
               (stride * stride / 4);
  double heights[2][3][3]; // each corner's, as Bernstein coefficients
  gap_bound gap = {INFINITY, INFINITY, INFINITY, INFINITY};
  for (int side = 0; side < 2; side++) {
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < 3; i++) {
      graze_vec3 start = from->triangles[side].corners[i], end = to->triangles[side].corners[i];
      double *height = heights[side][i];
      height[0] = gz_dot(first, start);
      height[1] = (gz_dot(first, end) + gz_dot(last, start)) / 2;
      height[2] = gz_dot(last, end);
      low = gz_min(low, height[0]);
      high = gz_max(high, height[0]);
    }
    gap.extent = gz_min(gap.extent, high - low);
  }
  gaps[0] = gaps[1] = gap;
  for (int i = 0; i < 9; i++) {
    const double *a = heights[0][i / 3], *b = heights[1][i % 3];
    double start = b[0] - a[0], middle = b[1] - a[1], end = b[2] - a[2];
    // A quadratic lies within the hull of its two halves' control points.
    double early = (start + middle) / 2, late = (middle + end) / 2;
    double least = gz_min(gz_min(start, end), gz_min(early, late) - sag / 2);
    double most = gz_max(gz_max(start, end), gz_max(early, late) + sag / 2);
    lower_gap(&gaps[0], start, least, most);
    lower_gap(&gaps[1], -start, -most, -least);
  }
}

// Behind a concave edge, the nearest way out is farther than either plane. Where three faces meet
// whose normals have the cosine c, it is farther by a factor of up to √(3 / (1 + 2c)).
static double safe_share(const gz_instance *instance, uint32_t id, int sign) {
  gz_instance local = {.tree = instance->tree, .transform = gz_transform_identity()};
  gz_triangle own = gz_tree_triangle(local.tree, id);
  graze_vec3 normal = gz_scale(normal_of(&own), sign);
  graze_bounds around = gz_bounds_of_points(own.corners, 3);
  double cosine = 1, flat = 0x1p-20 * gz_max_norm(gz_sub(around.max, around.min));
  gz_iterator iterator;
  gz_iterator_begin(&iterator, &local, gz_box_meets_bounds, &around);
  for (uint32_t other_id; gz_iterator_next(&iterator, 0, &other_id);) {
    gz_triangle other = gz_tree_triangle(local.tree, other_id);
    double rise = 0;
    for (int i = 0; i < 3; i++) {
      rise = gz_max(rise, gz_dot(gz_sub(other.corners[i], own.corners[0]), normal));
    }
    if (rise > flat && gz_triangles_intersect(&own, &other)) {
      cosine = gz_min(cosine, fabs(gz_dot(normal, normal_of(&other))));
    }
  }
  return sqrt((1 + 2 * cosine) / 3);
}

static graze_status find_sign(shallow_pair *search, int side) {
  face_role *role = &search->roles[side];
  bool known = role->has_sign;
  role->has_sign = true;
  return known ? GRAZE_OK
               : gz_outward_sign(instance_of(search, side), search->ids[side], &role->sign);
}

/// `gap` is along the face's normal times `sign`.
static graze_status is_outside(shallow_pair *search, int side, int sign, const gap_bound *gap,
                               double margin, bool *outside) {
  const gz_shallow_goal *goal = search->goal;
  face_role *role = &search->roles[side];
  double sunk = margin - gap->least - goal->slack;
  *outside = false;
  if (sunk > goal->depth) {
    return GRAZE_OK;
  }
  GZ_TRY(find_sign(search, side));
  if (role->sign != sign) {
    return GRAZE_OK;
  }
  if (2 * sunk > goal->depth && !role->has_share) {
    role->share = safe_share(instance_of(search, side), search->ids[side], sign);
    role->has_share = true;
  }
  *outside = 2 * sunk <= goal->depth || sunk <= role->share * goal->depth;
  return GRAZE_OK;
}

/// Looks for the solid's far side, up to `length` behind the point of a face that has these
/// weights.
static graze_status probe_thickness(shallow_pair *search, int side, const double weights[3],
                                    double length) {
  gz_instance local = {.tree = instance_of(search, side)->tree,
                       .transform = gz_transform_identity(),
                       .solid = instance_of(search, side)->solid,
                       .faceted = true};
  gz_triangle own = gz_tree_triangle(local.tree, search->ids[side]);
  graze_vec3 inward = gz_scale(normal_of(&own), -search->roles[side].sign);
  graze_vec3 start = gz_scale(inward, search->goal->slack / 16);
  for (int i = 0; i < 3; i++) {
    // Off the triangle's edge, a ray does not graze its neighbour.
    start = gz_add(start, gz_scale(own.corners[i], weights[i] + 0x1p-20 * (1.0 / 3 - weights[i])));
  }
  if (gz_max_norm(inward) > 0) {
    graze_tree_hit hit = {.distance = INFINITY};
    GZ_TRY(gz_raycast_faces(&local, start, inward, length, &hit));
    search->roles[side].thickness = gz_min(hit.distance + search->goal->slack / 16, length);
  }
  return GRAZE_OK;
}

// The goal's depth suits the places where the two met at its start. Two thinner ones could pass
// right through each other within it, so each two faces that close in are held to their own limit.
static graze_status is_short_of_passing(shallow_pair *search, const triangle_sample *at,
                                        double sunk, bool *is_short) {
  const gz_shallow_goal *goal = search->goal;
  double needed = GZ_CHORDS_PER_DEPTH * (sunk - goal->slack);
  *is_short = goal->thick || sunk <= 5 * goal->slack ||
              !(instance_of(search, 0)->solid || instance_of(search, 1)->solid) ||
              gz_max(search->roles[0].thickness, search->roles[1].thickness) >= needed;
  if (*is_short) {
    return GRAZE_OK;
  }
  gz_nearest nearest = gz_nearest_triangles(&at->triangles[0], &at->triangles[1]);
  for (int side = 0; side < 2 && !*is_short; side++) {
    double weights[3];
    gz_corner_weights(&at->triangles[side], side ? nearest.on_b : nearest.on_a, weights);
    GZ_TRY(find_sign(search, side));
    GZ_TRY(
        probe_thickness(search, side, weights, GZ_CHORDS_PER_DEPTH * (goal->depth + goal->slack)));
    *is_short = search->roles[side].thickness >= needed;
  }
  return GRAZE_OK;
}

// A sheet has no outside, but a triangle that stays within the depth of its plane is shallow from
// either side, and one that stands well out on one side is not passing through.
static bool is_clear_of_sheet(const shallow_pair *search, int side, const gap_bound *front,
                              const gap_bound *back, double margin) {
  double depth = search->goal->depth + search->goal->slack - margin;
  return !instance_of(search, side)->solid && front->least >= -depth &&
         (back->least >= -depth || back->most < -2 * depth);
}

static bool is_sliding(const shallow_pair *search, int which, const gap_bound *gap, double stride) {
  const gz_shallow_goal *goal = search->goal;
  double depth = goal->depth + goal->slack;
  // Small triangles overlap but little in any direction, so that must be a small part of them.
  double overlap = which < FACES ? depth : gz_min(depth, gap->extent / 4);
  double drift = goal->drift > 0 ? goal->drift * search->relative->length /
                                       (goal->interval.to - goal->interval.from)
                                 : goal->slack / 4;
  drift = drift * stride + search->pair->rounding;
  return (which < FACES || goal->drift == 0) && gap->start >= -overlap &&
         gap->least >= gap->start - drift && gap->most <= gap->start + drift;
}

// A sheet can slide into a body edgewise, along a ring of that body's edges, with every triangle to
// one side of it. So along its normal, only the side of the body's middle counts, unless the body's
// own face lies flat on it. `direction` runs from a to b.
static bool may_part_along(const shallow_pair *search, const triangle_sample *at, int which,
                           graze_vec3 direction) {
  for (int sheet = 0; sheet < 2; sheet++) {
    const gz_instance *other = instance_of(search, !sheet);
    if (instance_of(search, sheet)->solid || which == !sheet ||
        fabs(gz_dot(direction, normal_of(&at->triangles[sheet]))) < 1 - 0x1p-20 ||
        (!other->solid && fabs(gz_dot(direction, normal_of(&at->triangles[!sheet]))) > 0.5)) {
      continue;
    }
    graze_vec3 middle = gz_bounds_center(other->tree->mesh->bounds);
    middle = sheet ? middle : gz_transform_point(&at->to_a, middle);
    double height = gz_dot(gz_sub(middle, at->triangles[sheet].corners[0]), direction);
    return (sheet ? -height : height) > search->goal->slack;
  }
  return true;
}

/// With a `margin`, they must be clear by that much more, and sliding doesn't count.
static graze_status is_clear(shallow_pair *search, const triangle_sample *from,
                             const triangle_sample *to, double margin, bool *clear) {
  double apart = search->goal->depth + 2 * search->goal->slack + margin;
  *clear = false;
  for (int which = 0; which < DIRECTIONS && !*clear; which++) {
    graze_vec3 first = direction_of(from, which), last = direction_of(to, which);
    last = gz_dot(first, last) > 0.5 ? last : first;
    if (gz_max_norm(first) == 0) {
      continue;
    }
    gap_bound gaps[2];
    bound_gaps(search, from, to, first, last, gaps);
    for (int way = 0; way < 2 && !*clear; way++) {
      *clear =
          gaps[way].least > apart ||
          (margin == 0 && is_sliding(search, which, &gaps[way], to->progress - from->progress) &&
           may_part_along(search, from, which, gz_scale(first, way ? -1 : 1)));
    }
    for (int way = 0; way < 2 && which < FACES && search->goal->drift == 0 && !*clear; way++) {
      *clear = is_clear_of_sheet(search, which, &gaps[way], &gaps[!way], margin) &&
               may_part_along(search, from, which, gz_scale(first, way ? -1 : 1));
      // b's face looks toward a when its normal is against the direction.
      GZ_TRY(instance_of(search, which)->solid
                 ? is_outside(search, which, way == which ? 1 : -1, &gaps[way], margin, clear)
                 : GRAZE_OK);
      GZ_TRY(*clear ? is_short_of_passing(search, from, margin - gaps[way].least, clear)
                    : GRAZE_OK);
    }
  }
  if (!*clear) {
    gz_nearest nearest = gz_nearest_triangles(&from->triangles[0], &from->triangles[1]);
    graze_vec3 direction = gz_normalize(gz_sub(nearest.on_b, nearest.on_a));
    gap_bound gaps[2];
    bound_gaps(search, from, to, direction, direction, gaps);
    *clear = nearest.distance > apart && gaps[0].least > apart;
  }
  return GRAZE_OK;
}

static graze_status first_unclear(shallow_pair *search, const triangle_sample *from,
                                  const triangle_sample *to, double horizon, double *progress) {
  bool clear = from->progress > horizon;
  GZ_TRY(clear ? GRAZE_OK : is_clear(search, from, to, 0, &clear));
  if (clear) {
    return GRAZE_OK;
  }
  // Halving is of use only while they are clear, with something to spare, where it starts.
  double margin = search->goal->slack / 4, stride = to->progress - from->progress;
  GZ_TRY(search->speed * stride > margin && stride > GZ_MOMENT
             ? is_clear(search, from, from, margin, &clear)
             : GRAZE_OK);
  if (!clear) {
    *progress = from->progress;
    return GRAZE_OK;
  }
  triangle_sample middle;
  GZ_TRY(take_sample(search, from->progress + stride / 2, &middle));
  GZ_TRY(first_unclear(search, from, &middle, horizon, progress));
  return *progress == INFINITY ? first_unclear(search, &middle, to, horizon, progress) : GRAZE_OK;
}

/// The triangle seen along a spin's axis, which is then at the origin.
static gz_triangle along_axis(const gz_chain_joint *spin, gz_triangle triangle, double radii[2]) {
  radii[1] = 0;
  for (int i = 0; i < 3; i++) {
    graze_vec3 arm = gz_sub(triangle.corners[i], spin->anchor);
    triangle.corners[i] = gz_sub(arm, gz_scale(spin->axis, gz_dot(arm, spin->axis)));
    radii[1] = gz_max(radii[1], gz_norm(triangle.corners[i]));
  }
  radii[0] = gz_nearest_triangles(&triangle, &(gz_triangle){{{0, 0, 0}}}).distance;
  return triangle;
}

// Facets of a shaft and its bore keep passing behind each other's planes. But a spin keeps every
// distance from its axis, and behind a face that looks along a radius, that distance changes with
// the depth.
static graze_status is_outside_radially(shallow_pair *search, const triangle_sample *at,
                                        bool *outside) {
  const gz_relative_motion *relative = search->relative;
  *outside = false;
  if (!relative->spin || search->goal->drift > 0 || relative->a->deforming ||
      relative->b->deforming) {
    return GRAZE_OK;
  }
  double radii[2][2];
  gz_triangle seen[2] = {along_axis(relative->spin, at->triangles[0], radii[0]),
                         along_axis(relative->spin, at->triangles[1], radii[1])};
  for (int i = 0; i < 4 && !*outside; i++) {
    int side = i / 2, sign = i % 2 ? -1 : 1;
    double least = INFINITY, most = -INFINITY;
    for (int corner = 0; corner < 3; corner++) {
      double reach = sign * gz_dot(normal_of(&at->triangles[side]), seen[side].corners[corner]);
      least = gz_min(least, reach);
      most = gz_max(most, reach);
    }
    // A tenth is left for the curve of the radius, which is a twentieth at most.
    double slope = gz_max(least, -most) / radii[side][1] - 0.1;
    double overlap =
        least > 0 ? radii[side][1] - radii[!side][0] : radii[!side][1] - radii[side][0];
    gap_bound gap = {.least = -(overlap + 2 * relative->axis_drift) / slope};
    bool applies = instance_of(search, side)->solid && slope > 0.5 &&
                   10 * (search->goal->depth + search->goal->slack) < radii[side][0];
    GZ_TRY(applies ? is_outside(search, side, sign, &gap, 0, outside) : GRAZE_OK);
  }
  return GRAZE_OK;
}

static shallow_pair begin_pair(gz_relative_motion *relative, const gz_advance_goal *goal,
                               uint32_t triangle_a, uint32_t triangle_b) {
  shallow_pair search = *(const shallow_pair *)goal->data;
  search.relative = relative;
  search.ids[0] = triangle_a;
  search.ids[1] = triangle_b;
  return search;
}

static graze_status advance_pair(gz_relative_motion *relative, const gz_advance_goal *goal,
                                 uint32_t triangle_a, uint32_t triangle_b, double *progress) {
  shallow_pair search = begin_pair(relative, goal, triangle_a, triangle_b);
  triangle_sample from, to;
  GZ_TRY(take_sample(&search, 0, &from));
  GZ_TRY(take_sample(&search, 1, &to));
  search.speed = gz_relative_measure(relative, GZ_ONE_TRIANGLE, to.triangles[1].corners, 3,
                                     gz_triangle_path_of(relative->b, triangle_b).displacement)
                     .speed +
                 gz_triangle_path_of(relative->a, triangle_a).displacement * relative->length;
  *progress = INFINITY;
  bool outside;
  GZ_TRY(is_outside_radially(&search, &to, &outside));
  GZ_TRY(outside ? GRAZE_OK : first_unclear(&search, &from, &to, goal->horizon, progress));
  if (*progress == INFINITY) {
    return GRAZE_OK;
  }
  // Only a pair that comes within the walk's distance may count, or else which pairs the walk
  // happened to visit would have a say.
  double arrival;
  GZ_TRY(gz_advance(relative, goal, triangle_a, triangle_b, &arrival));
  *progress = gz_max(*progress, arrival);
  return GRAZE_OK;
}

graze_status gz_triangles_shallow_until(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                                        double *fraction) {
  gz_advance_goal walk = {.distance = goal->depth + 2 * goal->slack,
                          .advance = advance_pair,
                          .data = &(shallow_pair){.pair = pair, .goal = goal}};
  gz_impact impact;
  GZ_TRY(gz_sweep_pairs(pair->context, pair->a, pair->b, &walk, goal->interval, &impact));
  *fraction = impact.found ? impact.fraction : INFINITY;
  return GRAZE_OK;
}

static graze_status advance_thin_pair(gz_relative_motion *relative, const gz_advance_goal *goal,
                                      uint32_t triangle_a, uint32_t triangle_b, double *progress) {
  GZ_TRY(gz_advance(relative, goal, triangle_a, triangle_b, progress));
  *progress = *progress > 0 ? *progress : INFINITY;
  if (*progress <= 1) {
    shallow_pair search = begin_pair(relative, goal, triangle_a, triangle_b);
    triangle_sample at;
    bool thick;
    GZ_TRY(take_sample(&search, *progress, &at));
    GZ_TRY(is_short_of_passing(&search, &at, search.goal->depth, &thick));
    *progress = thick ? INFINITY : *progress;
  }
  return GRAZE_OK;
}

graze_status gz_thin_touch(const gz_swept_pair *pair, const gz_shallow_goal *goal,
                           double *fraction) {
  gz_advance_goal walk = {.advance = advance_thin_pair,
                          .data = &(shallow_pair){.pair = pair, .goal = goal}};
  gz_instance drawn[2] = {gz_faceted(pair->a), gz_faceted(pair->b)};
  gz_impact impact;
  GZ_TRY(gz_sweep_pairs(pair->context, &drawn[0], &drawn[1], &walk, goal->interval, &impact));
  *fraction = impact.found ? impact.fraction : INFINITY;
  return GRAZE_OK;
}
