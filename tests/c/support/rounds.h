// Round shapes for tests, with closed forms that owe nothing to the engine's.
#ifndef TESTS_SUPPORT_ROUNDS_H
#define TESTS_SUPPORT_ROUNDS_H

#include "support/figures.h"

typedef enum round_kind {
  SPHERE,
  CAPSULE,
  CYLINDER,
  CONE,
  TORUS,
  ROUND_KINDS
} round_kind;

/// A primitive that is scaled, turned, scaled again, and then placed.
typedef struct specimen {
  round_kind kind;
  double radius, height; ///< for a torus, the tube's radius and the ring's
  graze_vec3 scale, outer_scale;
  graze_quat turn;
  graze_pose pose;
} specimen;

/// Unscaled, at the origin.
specimen specimen_of(round_kind kind, double radius, double height);

/// About 1 in size, at the origin. An even one may still be mirrored; an uneven one may be skewed.
specimen specimen_random(rng *random, bool even);

/// The true shape if `segments` is 0.
graze_mesh *specimen_mesh(const specimen *s, uint32_t segments);
gz_instance specimen_figure(const specimen *s, uint32_t segments);

/// How far its polyhedron may be from it.
double specimen_sag(const specimen *s, uint32_t segments);

/// The signed distance of a world point, as measured before any scaling.
double specimen_height(const specimen *s, graze_vec3 point);

/// The greatest height of its points along a unit direction, in the world.
double specimen_top(const specimen *s, graze_vec3 direction);

graze_vec3 random_direction(rng *random);

/// From 10^low to 10^high, evenly in the exponent.
double random_magnitude(rng *random, double low, double high);

#endif
