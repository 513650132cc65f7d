#include "query/ccd/radial_bounds.h"

typedef struct radial_bounds {
  double inner, outer;
} radial_bounds;

/// For corners that are seen along `axis`, and measured from it.
static radial_bounds radial_bounds_about_origin(const graze_vec3 corners[3], graze_vec3 axis) {
  double inner = INFINITY, outer = 0, least_turn = INFINITY, most_turn = -INFINITY;
  for (int i = 0; i < 3; i++) {
    graze_vec3 from = corners[i], along = gz_sub(corners[(i + 1) % 3], from);
    double length = gz_dot(along, along), reach = -gz_dot(from, along);
    graze_vec3 nearest =
        reach <= 0 ? from : gz_add(from, gz_scale(along, reach < length ? reach / length : 1));
    double turn = gz_dot(gz_cross(from, along), axis);
    inner = gz_min(inner, gz_dot(nearest, nearest));
    outer = gz_max(outer, gz_dot(from, from));
    least_turn = gz_min(least_turn, turn);
    most_turn = gz_max(most_turn, turn);
  }
  bool beside_axis = least_turn < 0 && most_turn > 0;
  return (radial_bounds){beside_axis ? sqrt(inner) : 0, sqrt(outer)};
}

static radial_bounds radial_bounds_of(const gz_relative_motion *relative,
                                      const gz_instance *instance, uint32_t triangle) {
  bool is_b = instance == relative->b;
  gz_triangle_path path = gz_triangle_path_of(instance, triangle);
  double drift = path.displacement + (is_b ? relative->axis_drift : 0);
  double noise = gz_relative_noise(relative, path.reach, drift);
  // In units of the noise, no square overflows, and none that matters underflows.
  graze_vec3 axis = relative->spin->axis, corners[3];
  for (int i = 0; i < 3; i++) {
    graze_vec3 corner = path.last.corners[i];
    corner = is_b ? gz_transform_point(&relative->end, corner) : corner;
    corners[i] = gz_scale(gz_cross(gz_sub(corner, relative->spin->anchor), axis), 1 / noise);
  }
  radial_bounds radial = radial_bounds_about_origin(corners, axis);
  return (radial_bounds){(radial.inner - 1) * noise - drift, (radial.outer + 1) * noise + drift};
}

double gz_radial_gap(const gz_relative_motion *relative, uint32_t triangle_a, uint32_t triangle_b) {
  radial_bounds a = radial_bounds_of(relative, relative->a, triangle_a);
  radial_bounds b = radial_bounds_of(relative, relative->b, triangle_b);
  return gz_max(a.inner - b.outer, b.inner - a.outer);
}
