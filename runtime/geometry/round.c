#include "geometry/round.h"

/// Axes that are orthonormal to within this are taken to be so. It is a few roundings.
static const double ROUNDING = 0x1p-49;

gz_round gz_round_of(gz_round_kind kind, double radius, double height, double ring_radius) {
  return (gz_round){.kind = kind,
                    .even = true,
                    .symmetric = true,
                    .radius = radius,
                    .half_height = height / 2,
                    .ring_radius = ring_radius,
                    .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                    .duals = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                    .least_stretch = 1,
                    .most_stretch = 1};
}

/// A bound on the greatest singular value, by Gershgorin's discs. It is exact for square axes.
static double stretch_of(const graze_vec3 axes[3]) {
  double most = 0;
  for (int i = 0; i < 3; i++) {
    most = gz_max(most, fabs(gz_dot(axes[i], axes[0])) + fabs(gz_dot(axes[i], axes[1])) +
                            fabs(gz_dot(axes[i], axes[2])));
  }
  return sqrt(most);
}

static bool are_square(graze_vec3 u, graze_vec3 v) {
  return fabs(gz_dot(gz_normalize(u), gz_normalize(v))) <= ROUNDING;
}

static void measure_axes(gz_round *round) {
  const graze_vec3 *axes = round->axes;
  round->symmetric = are_square(axes[0], axes[1]) && are_square(axes[1], axes[2]) &&
                     are_square(axes[2], axes[0]) &&
                     fabs(gz_norm(axes[0]) - gz_norm(axes[1])) <= ROUNDING * gz_norm(axes[0]);
  round->even = round->symmetric && fabs(gz_norm(axes[0]) - gz_norm(axes[2])) <= ROUNDING;
  double volume = gz_dot(axes[0], gz_cross(axes[1], axes[2]));
  for (int i = 0; i < 3; i++) {
    round->duals[i] = round->even
                          ? axes[i]
                          : gz_scale(gz_cross(axes[(i + 1) % 3], axes[(i + 2) % 3]), 1 / volume);
  }
  round->most_stretch = round->even ? 1 : stretch_of(axes);
  round->least_stretch = round->even ? 1 : 1 / stretch_of(round->duals);
}

static graze_vec3 times(graze_vec3 v, graze_vec3 scale) {
  return gz_vec(v.x * scale.x, v.y * scale.y, v.z * scale.z);
}

// As much of the scale as can goes into the lengths, so that a stretched cylinder is still even.
gz_round gz_round_scaled(const gz_round *round, graze_vec3 scale) {
  gz_round scaled = *round;
  scaled.center = times(round->center, scale);
  graze_vec3 *axes = scaled.axes;
  for (int i = 0; i < 3; i++) {
    axes[i] = times(axes[i], scale);
  }
  double across = gz_max(gz_norm(axes[0]), gz_norm(axes[1])), along = gz_norm(axes[2]);
  if (round->kind == GZ_CAPSULE || round->kind == GZ_TORUS) {
    across = along = gz_max(across, along);
  }
  for (int i = 0; i < 3; i++) {
    double length = i < 2 ? across : along;
    axes[i] = gz_vec(axes[i].x / length, axes[i].y / length, axes[i].z / length);
  }
  scaled.radius *= across;
  scaled.ring_radius *= across;
  scaled.half_height *= along;
  measure_axes(&scaled);
  return scaled;
}

void gz_place_round(gz_round *placed, const gz_round *round, const gz_transform *transform) {
  *placed = *round;
  placed->center = gz_transform_point(transform, round->center);
  for (int i = 0; i < 3; i++) {
    placed->axes[i] = gz_rotate(transform, round->axes[i]);
    placed->duals[i] = round->even ? placed->axes[i] : gz_rotate(transform, round->duals[i]);
  }
}

double gz_round_reach(const gz_round *round, graze_vec3 direction) {
  graze_vec3 own = gz_round_own_direction(round, direction);
  double rise = round->half_height * own.z;
  if (round->kind == GZ_CAPSULE) {
    return fabs(rise) + round->radius * (round->even ? 1 : gz_norm(own));
  }
  double outward = gz_norm2((gz_vec2){own.x, own.y});
  if (round->kind == GZ_TORUS) {
    return round->ring_radius * outward + round->radius * (round->even ? 1 : gz_norm(own));
  }
  double rim = round->radius * outward;
  return round->kind == GZ_CYLINDER ? rim + fabs(rise) : gz_max(rim - rise, rise);
}

double gz_round_bounding_radius(const gz_round *round) {
  bool has_rim = round->kind == GZ_CYLINDER || round->kind == GZ_CONE;
  return round->most_stretch * (has_rim ? gz_norm2((gz_vec2){round->radius, round->half_height})
                                        : round->radius + round->half_height + round->ring_radius);
}

graze_bounds gz_round_bounds(const gz_round *round) {
  graze_bounds bounds = {round->center, round->center};
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 direction = gz_vec(axis == 0, axis == 1, axis == 2);
    *gz_part(&bounds.min, axis) -= gz_round_reach(round, gz_scale(direction, -1));
    *gz_part(&bounds.max, axis) += gz_round_reach(round, direction);
  }
  return bounds;
}

/// A foot on the profile.
typedef struct flat_foot {
  gz_vec2 point, normal;
  double height;
} flat_foot;

static flat_foot foot_on_circle(gz_vec2 point, gz_vec2 center, double radius) {
  gz_vec2 offset = {point.x - center.x, point.y - center.y}, normal = gz_unit2(offset);
  return (flat_foot){{center.x + radius * normal.x, center.y + radius * normal.y},
                     normal,
                     gz_norm2(offset) - radius};
}

/// For a convex profile of straight sides, the one whose line the point is highest above. It runs
/// counterclockwise.
static flat_foot foot_on_side(gz_vec2 point, gz_vec2 from, gz_vec2 to, gz_vec2 normal) {
  double height = (point.x - from.x) * normal.x + (point.y - from.y) * normal.y;
  if (height > 0 && (point.y - from.y) * normal.x < (point.x - from.x) * normal.y) {
    return foot_on_circle(point, from, 0);
  }
  if (height > 0 && (point.y - to.y) * normal.x > (point.x - to.x) * normal.y) {
    return foot_on_circle(point, to, 0);
  }
  return (flat_foot){{point.x - height * normal.x, point.y - height * normal.y}, normal, height};
}

static flat_foot foot_on_profile(const gz_round *round, gz_vec2 point) {
  double r = round->radius, h = round->half_height;
  if (round->kind == GZ_CAPSULE || round->kind == GZ_TORUS) {
    return foot_on_circle(point, (gz_vec2){round->ring_radius, gz_min(gz_max(point.y, -h), h)}, r);
  }
  gz_vec2 rim = {r, -h}, top = {round->kind == GZ_CONE ? 0 : r, h};
  gz_vec2 normal = round->kind == GZ_CONE ? gz_unit2((gz_vec2){2 * h, r}) : (gz_vec2){1, 0};
  double over_side = (point.x - r) * normal.x + (point.y + h) * normal.y;
  if (-h - point.y > over_side && (round->kind == GZ_CONE || point.y < 0)) {
    return foot_on_side(point, (gz_vec2){0, -h}, rim, (gz_vec2){0, -1});
  }
  if (round->kind == GZ_CYLINDER && point.y - h > over_side) {
    return foot_on_side(point, top, (gz_vec2){0, h}, (gz_vec2){0, 1});
  }
  return foot_on_side(point, rim, top, normal);
}

gz_round_foot gz_round_foot_of(const gz_round *round, graze_vec3 point) {
  graze_vec3 own = gz_round_own_vector(round, gz_sub(point, round->center));
  gz_vec2 across = {own.x, own.y}, heading = gz_unit2(across);
  flat_foot foot = foot_on_profile(round, (gz_vec2){gz_norm2(across), own.z});
  graze_vec3 own_normal = gz_revolve(foot.normal, heading), normal = {0, 0, 0};
  for (int i = 0; i < 3; i++) {
    normal = gz_add(normal, gz_scale(round->duals[i], gz_component(own_normal, i)));
  }
  return (gz_round_foot){gz_round_point(round, gz_revolve(foot.point, heading)),
                         round->even ? normal : gz_normalize(normal),
                         foot.height * round->least_stretch};
}

double gz_round_height(const gz_round *round, graze_vec3 point) {
  graze_vec3 own = gz_round_own_vector(round, gz_sub(point, round->center));
  gz_vec2 flat = {gz_norm2((gz_vec2){own.x, own.y}), own.z};
  return foot_on_profile(round, flat).height * round->least_stretch;
}

static double slant_of(const gz_round *cone) {
  return gz_norm2((gz_vec2){cone->radius, 2 * cone->half_height});
}

double gz_round_inradius(const gz_round *round) {
  double r = round->radius, h = round->half_height;
  return round->kind == GZ_CONE       ? 2 * h * (r / (r + slant_of(round)))
         : round->kind == GZ_CYLINDER ? gz_min(r, h)
                                      : r;
}

graze_vec3 gz_round_incenter(const gz_round *round, gz_vec2 heading) {
  double z = round->kind == GZ_CONE ? gz_round_inradius(round) - round->half_height : 0;
  return gz_round_point(round, gz_revolve((gz_vec2){round->ring_radius, z}, heading));
}

gz_round gz_round_eroded(const gz_round *round, double depth) {
  gz_round eroded = *round;
  if (round->kind == GZ_CONE) {
    double share = depth / gz_round_inradius(round);
    eroded.center = gz_lerp(round->center, gz_round_incenter(round, (gz_vec2){1, 0}), share);
    eroded.radius *= 1 - share;
    eroded.half_height *= 1 - share;
  } else {
    eroded.radius -= depth;
    eroded.half_height -= round->kind == GZ_CYLINDER ? depth : 0;
  }
  return eroded;
}

double gz_round_sharpness(const gz_round *round) {
  if (round->kind != GZ_CONE) {
    return round->most_stretch * (round->kind == GZ_CYLINDER ? sqrt(2) : 1);
  }
  double inradius = gz_round_inradius(round), tip = 2 * round->half_height - inradius;
  return round->most_stretch * gz_max(tip, gz_norm2((gz_vec2){round->radius, inradius})) / inradius;
}
