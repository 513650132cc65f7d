// True spheres, capsules, cylinders, cones and tori, under any affine map.
//
// Each is a profile in the half-plane (distance from Z, z), revolved about Z in a frame of its own.
#ifndef GZ_GEOMETRY_ROUND_H
#define GZ_GEOMETRY_ROUND_H

#include "geometry/nearest.h"
#include "geometry/predicates.h"
#include "geometry/transform.h"

typedef enum gz_round_kind {
  GZ_CAPSULE, ///< a sphere is one of no height
  GZ_CYLINDER,
  GZ_CONE,
  GZ_TORUS,
} gz_round_kind;

typedef struct gz_round {
  gz_round_kind kind;
  bool even;      ///< its axes are orthonormal, so its own frame has true lengths
  bool symmetric; ///< a spin about its Z axis leaves it as it is
  double radius;  ///< for a torus, the tube's
  double half_height, ring_radius;
  graze_vec3 center, axes[3];
  graze_vec3 duals[3];                ///< the rows of the axes' inverse
  double least_stretch, most_stretch; ///< bounds on what the axes do to a length
} gz_round;

/// At the origin, along Z. A capsule's height leaves out its caps.
gz_round gz_round_of(gz_round_kind kind, double radius, double height, double ring_radius);

gz_round gz_round_scaled(const gz_round *round, graze_vec3 scale);

/// `placed` must not be `round`.
void gz_place_round(gz_round *placed, const gz_round *round, const gz_transform *transform);

static inline bool gz_round_is_sphere(const gz_round *round) {
  return round->kind == GZ_CAPSULE && round->half_height == 0 && round->even;
}

/// A vector of its own frame, in the frame that it is placed in.
static inline graze_vec3 gz_round_vector(const gz_round *round, graze_vec3 own) {
  const graze_vec3 *axes = round->axes;
  return gz_add(gz_add(gz_scale(axes[0], own.x), gz_scale(axes[1], own.y)),
                gz_scale(axes[2], own.z));
}

static inline graze_vec3 gz_round_point(const gz_round *round, graze_vec3 own) {
  return gz_add(round->center, gz_round_vector(round, own));
}

/// The inverse of gz_round_vector.
static inline graze_vec3 gz_round_own_vector(const gz_round *round, graze_vec3 v) {
  const graze_vec3 *duals = round->duals;
  return gz_vec(gz_dot(duals[0], v), gz_dot(duals[1], v), gz_dot(duals[2], v));
}

/// What measures, in its own frame, heights along `direction`.
static inline graze_vec3 gz_round_own_direction(const gz_round *round, graze_vec3 direction) {
  const graze_vec3 *axes = round->axes;
  return gz_vec(gz_dot(axes[0], direction), gz_dot(axes[1], direction), gz_dot(axes[2], direction));
}

static inline double gz_norm2(gz_vec2 v) {
  return gz_norm(gz_vec(v.x, v.y, 0));
}

/// The unit vector along `v`, or X for zero.
static inline gz_vec2 gz_unit2(gz_vec2 v) {
  double length = gz_norm2(v);
  return length > 0x1p-1000 ? (gz_vec2){v.x / length, v.y / length} : (gz_vec2){1, 0};
}

/// A point of the profile's half-plane, turned about Z to a unit heading.
static inline graze_vec3 gz_revolve(gz_vec2 point, gz_vec2 heading) {
  return gz_vec(point.x * heading.x, point.x * heading.y, point.y);
}

/// How far it reaches from its centre along a unit direction.
double gz_round_reach(const gz_round *round, graze_vec3 direction);

/// No point of it is farther from its centre.
double gz_round_bounding_radius(const gz_round *round);

graze_bounds gz_round_bounds(const gz_round *round);

/// The nearest point of the surface, as measured in the shape's own frame.
typedef struct gz_round_foot {
  graze_vec3 point, normal; ///< the normal is unit and outward
  /// Negative within. It is the distance if the shape is even, and otherwise a lower bound on it.
  double height;
} gz_round_foot;

gz_round_foot gz_round_foot_of(const gz_round *round, graze_vec3 point);

/// The foot's height alone.
double gz_round_height(const gz_round *round, graze_vec3 point);

/// The radius of the largest ball within it, in its own frame.
double gz_round_inradius(const gz_round *round);

/// The centre of such a ball. For a torus, it is the one at that heading.
graze_vec3 gz_round_incenter(const gz_round *round, gz_vec2 heading);

/// Its points that are at least `depth` beneath its surface, in its own frame. The depth is at most
/// the inradius.
gz_round gz_round_eroded(const gz_round *round, double depth);

/// No point of it is farther from its erosion than this times the depth.
double gz_round_sharpness(const gz_round *round);

#endif
