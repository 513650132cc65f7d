// Fine triangles slide off each other at once, however deep the contact. But if a ball around some
// point lies in each solid, the two overlap until that point of the one has moved by both radii.
#include "query/inside.h"
#include "query/intervals/witness.h"
#include "query/solid/faces.h"

enum {
  /// Points just within the crossing of two triangles, tried when the middle of them all is no use.
  MOST_SIDE_POINTS = 3
};

/// How far a point of b, given in its frame, would go in a's if it kept its greatest speed.
static graze_status measure_travel(const gz_swept_pair *pair, gz_interval interval,
                                   graze_vec3 point, double *travel) {
  gz_smooth_parts parts;
  GZ_TRY(gz_smooth_parts_begin(pair->context, pair->a, pair->b, interval, &parts));
  *travel = 0;
  for (bool found;;) {
    GZ_TRY(gz_smooth_parts_next(&parts, &found));
    if (!found) {
      return GRAZE_OK;
    }
    graze_vec3 end = gz_transform_point(&parts.relative->end, point);
    double length = gz_relative_measure(parts.relative, GZ_ONE_TRIANGLE, &end, 1, 0).speed;
    *travel = gz_max(*travel, length * (interval.to - interval.from) /
                                  gz_max(parts.relative->length, 0x1p-60));
  }
}

/// The way into both solids from where two triangles meet, if they are wound outward. A step along
/// it goes behind each plane by its length squared.
static graze_vec3 find_way_in(const gz_frozen_pair *frozen, uint64_t key, graze_vec3 *start) {
  graze_triangle_pair ids = gz_pair_of_key(key);
  graze_vec3 way = {0, 0, 0};
  for (int side = 0; side < 2; side++) {
    gz_triangle triangle = gz_world_face(&frozen->instances[side], side ? ids.b : ids.a);
    const graze_vec3 *c = triangle.corners;
    way =
        gz_sub(way, gz_scale(gz_normalize(gz_cross(gz_sub(c[1], c[0]), gz_sub(c[2], c[0]))), 0.5));
    *start = c[0];
  }
  return way;
}

/// No larger ball fits in it.
static double half_thickness(const gz_instance *instance) {
  return gz_least_component(gz_bounds_half(instance->tree->bounds));
}

typedef struct depth_proof {
  const gz_swept_pair *pair;
  gz_frozen_pair frozen;
  gz_interval interval;
  double share; ///< the best so far
} depth_proof;

static graze_status travel_of(const depth_proof *proof, graze_vec3 point, double *travel) {
  return measure_travel(proof->pair, proof->interval,
                        gz_untransform_point(&proof->frozen.b->transform, point), travel);
}

/// `travel` is the point's, or negative if that has yet to be measured.
static graze_status try_point(depth_proof *proof, graze_vec3 point, double travel) {
  const gz_swept_pair *pair = proof->pair;
  bool within = true;
  for (int side = 0; side < 2 && within; side++) {
    GZ_TRY(gz_contains(pair->context, &proof->frozen.instances[side], point, &within));
  }
  if (within) {
    gz_foot feet[2];
    GZ_TRY(gz_nearest_face(proof->frozen.a, point, &feet[0]));
    GZ_TRY(gz_nearest_face(proof->frozen.b, point, &feet[1]));
    GZ_TRY(travel < 0 ? travel_of(proof, point, &travel) : GRAZE_OK);
    double radii = feet[0].distance + feet[1].distance;
    proof->share = gz_max(proof->share, (radii - pair->tolerance) / (travel + pair->rounding));
  }
  return GRAZE_OK;
}

/// Where two surfaces cross in one loop, its middle is about the deepest point of their overlap.
static graze_vec3 middle_of(const depth_proof *proof, const uint64_t *keys, size_t count) {
  graze_vec3 sum = {0, 0, 0};
  for (size_t i = 0; i < count; i++) {
    graze_triangle_pair ids = gz_pair_of_key(keys[i]);
    gz_triangle a = gz_world_face(proof->frozen.a, ids.a),
                b = gz_world_face(proof->frozen.b, ids.b);
    graze_bounds first = gz_bounds_of_points(a.corners, 3),
                 second = gz_bounds_of_points(b.corners, 3);
    sum = gz_add(sum, gz_add(gz_vec_max(first.min, second.min), gz_vec_min(first.max, second.max)));
  }
  return gz_scale(sum, 0.5 / (double)count);
}

graze_status gz_share_kept_by_depth(const gz_swept_pair *pair, gz_interval interval,
                                    double fraction, const uint64_t *keys, size_t count,
                                    double enough, double *share) {
  *share = 0;
  if (pair->a == pair->b || !pair->a->solid || !pair->b->solid || pair->a->deforming ||
      pair->b->deforming || count == 0) {
    return GRAZE_OK;
  }
  depth_proof proof = {.pair = pair, .interval = interval};
  GZ_TRY(gz_freeze(pair, fraction, &proof.frozen)); // of rigid bodies, so it locks nothing
  graze_vec3 middle = middle_of(&proof, keys, count);
  double travel;
  GZ_TRY(travel_of(&proof, middle, &travel));
  if (enough * travel > half_thickness(pair->a) + half_thickness(pair->b)) {
    return GRAZE_OK;
  }
  GZ_TRY(try_point(&proof, middle, travel));
  for (size_t i = 0; i < count && i < MOST_SIDE_POINTS && proof.share < enough; i++) {
    graze_vec3 point, way = find_way_in(&proof.frozen, keys[i], &point);
    double squared = gz_dot(way, way);
    GZ_TRY(
        squared >= 1.0 / 16
            ? try_point(&proof, gz_add(point, gz_scale(way, 0.8 * enough * travel / squared)), -1)
            : GRAZE_OK);
  }
  *share = proof.share;
  return GRAZE_OK;
}
