#include "query/ray.h"

#include "geometry/convex.h"
#include "geometry/predicates.h"
#include "geometry/segment.h"
#include "motion/motion.h"
#include "query/round/round.h"
#include "query/solid/faces.h"

/// Below this sine of its angle to a face, a ray's distance is not taken from the face's plane.
static const double GRAZING = 0x1p-10;

typedef struct ray {
  graze_vec3 origin;
  graze_vec3 direction; ///< as given, for the exact tests
  graze_vec3 unit;
} ray;

/// Which way the edge from p to q passes the ray's line; 0 if they are in one plane.
static int passing_side(const ray *r, graze_vec3 p, graze_vec3 q) {
  gz_plane plane = gz_plane_through(r->origin, p, q);
  double value = gz_dot(plane.normal, r->unit);
  // As in gz_plane_side, with room for the rounding of the unit direction.
  if (fabs(value) > 0x1p-49 * gz_sum_norm(plane.magnitude) + 0x1p-1000) {
    return value > 0 ? 1 : -1;
  }
  return gz_exact_determinant3((graze_vec3[]){p, q, r->direction},
                               (graze_vec3[]){r->origin, r->origin, {0, 0, 0}});
}

static int side_of_line(const ray *r, graze_vec3 point, int axis) {
  return gz_exact_determinant2(
      (gz_vec2[]){gz_drop_axis(r->direction, axis), gz_drop_axis(point, axis)},
      (gz_vec2[]){{0, 0}, gz_drop_axis(r->origin, axis)});
}

static bool is_behind(const ray *r, graze_vec3 point_on_line) {
  graze_vec3 offset = gz_sub(point_on_line, r->origin);
  for (int axis = 0; axis < 3; axis++) {
    if (gz_component(offset, axis) != 0) {
      return (gz_component(offset, axis) < 0) != (gz_component(r->direction, axis) < 0);
    }
  }
  return false;
}

/// For an edge in one plane with the ray: whether the ray meets p, or passes between p and q.
static bool meets_edge_in_plane(const ray *r, graze_vec3 p, graze_vec3 q) {
  for (int axis = 0; axis < 3; axis++) {
    int side = side_of_line(r, p, axis);
    if (side) {
      return side_of_line(r, q, axis) == -side &&
             gz_orient2d(gz_drop_axis(r->origin, axis), gz_drop_axis(p, axis),
                         gz_drop_axis(q, axis)) != side;
    }
  }
  return !is_behind(r, p);
}

static bool meets_triangle(const ray *r, const gz_triangle *triangle) {
  const graze_vec3 *corners = triangle->corners;
  int winding = 0;
  for (int i = 0; i < 3; i++) {
    int side = passing_side(r, corners[i], corners[(i + 1) % 3]);
    if (side * winding < 0) {
      return false;
    }
    winding = side ? side : winding;
  }
  if (winding) {
    return gz_orient3d(corners[0], corners[1], corners[2], r->origin) != winding;
  }
  return meets_edge_in_plane(r, corners[0], corners[1]) ||
         meets_edge_in_plane(r, corners[1], corners[2]) ||
         meets_edge_in_plane(r, corners[2], corners[0]);
}

/// Where the ray first comes within rounding of a triangle that it meets.
static double grazing_distance(const ray *r, const gz_triangle *triangle) {
  graze_vec3 other = fabs(r->unit.x) < 0.5 ? gz_vec(1, 0, 0) : gz_vec(0, 1, 0);
  graze_vec3 sideways[2] = {gz_normalize(gz_cross(r->unit, other))};
  sideways[1] = gz_cross(r->unit, sideways[0]);
  double error = GZ_NEAREST_ERROR * gz_max(gz_triangle_magnitude(triangle), gz_max_norm(r->origin));
  gz_convex part = gz_convex_of(triangle);
  for (int i = 0; i < 4; i++) {
    gz_half_space wall = {r->origin, gz_scale(sideways[i / 2], i % 2 ? -1 : 1), error};
    gz_convex_cut(&part, &wall, 0, NULL);
  }
  if (part.count == 0) {
    part = gz_convex_of(triangle);
  }
  double distance = INFINITY;
  for (int i = 0; i < part.count; i++) {
    distance = gz_min(distance, gz_dot(gz_sub(part.corners[i], r->origin), r->unit));
  }
  return distance;
}

static graze_tree_hit hit_on(const ray *r, const gz_triangle *triangle, uint32_t id) {
  gz_face face = gz_face_of(triangle);
  double rate = gz_dot(face.normal, r->unit);
  double distance = fabs(rate) >= GRAZING
                        ? gz_dot(face.normal, gz_sub(triangle->corners[0], r->origin)) / rate
                        : grazing_distance(r, triangle);
  if (gz_triangles_intersect(triangle, &(gz_triangle){{r->origin, r->origin, r->origin}})) {
    distance = 0;
  }
  distance = gz_max(distance, 0);
  graze_vec3 along_ray = rate == 0 ? r->unit : gz_scale(face.normal, rate > 0 ? 1 : -1);
  return (graze_tree_hit){distance, id, gz_add(r->origin, gz_scale(r->unit, distance)),
                          gz_sub(gz_vec(0, 0, 0), along_ray)};
}

static double entry_into(const void *context, const gz_box *box) {
  const ray *r = context;
  return gz_box_entry(box, r->origin, r->unit);
}

graze_tree_hit gz_raycast_among(const gz_surface *surface, graze_vec3 origin, graze_vec3 direction,
                                double max_distance) {
  const gz_instance *instance = surface->instance;
  ray r = {origin, direction, gz_normalize(direction)};
  graze_tree_hit best = {.distance = max_distance, .triangle = UINT32_MAX};
  gz_iterator iterator;
  gz_iterator_begin(&iterator, instance, entry_into, &r);
  iterator.wanted = surface->wanted;
  // A computed distance may fall this far short of its box.
  double error = (iterator.error + 4 * GZ_NEAREST_ERROR * gz_max_norm(origin)) / GRAZING;
  for (uint32_t id; gz_iterator_next(&iterator, best.distance + error, &id);) {
    gz_triangle triangle = gz_world_triangle(instance, id);
    if (meets_triangle(&r, &triangle)) {
      graze_tree_hit hit = hit_on(&r, &triangle, id);
      if (hit.distance < best.distance || (hit.distance == best.distance && id < best.triangle)) {
        best = hit;
      }
    }
  }
  return best.triangle == UINT32_MAX ? (graze_tree_hit){.distance = INFINITY} : best;
}

graze_tree_hit gz_raycast(const gz_instance *instance, graze_vec3 origin, graze_vec3 direction,
                          double max_distance) {
  return gz_round_parts_of(instance) ? gz_round_raycast(instance, origin, direction, max_distance)
                                     : gz_raycast_among(&(gz_surface){.instance = instance}, origin,
                                                        direction, max_distance);
}

graze_status gz_raycast_faces(const gz_instance *instance, graze_vec3 origin, graze_vec3 direction,
                              double max_distance, graze_tree_hit *hit) {
  gz_instance caps;
  GZ_TRY(gz_caps_of(instance, &caps));
  *hit = gz_raycast(instance, origin, direction, max_distance);
  if (caps.tree) {
    graze_tree_hit met = gz_raycast(&caps, origin, direction, gz_min(hit->distance, max_distance));
    // On an edge that it shares with a triangle, a cap is as near but for rounding.
    double rounding = GZ_NEAREST_ERROR * (gz_max_norm(origin) + met.distance) / GRAZING;
    if (met.distance + rounding < hit->distance) {
      *hit = met;
      hit->triangle = gz_nearest_on_surface(instance, met.point).triangle;
    }
  }
  return GRAZE_OK;
}

graze_status gz_check_ray(graze_vec3 origin, graze_vec3 direction, double max_distance) {
  GZ_TRY(gz_check_vector("origin", origin));
  GZ_TRY(gz_check_vector("direction", direction));
  if (gz_max_norm(direction) == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "direction must not be zero");
  }
  if (!(max_distance >= 0)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a ray's length must be at least 0, not %g",
                      max_distance);
  }
  return GRAZE_OK;
}

graze_status graze_tree_raycast(graze_tree *tree, graze_pose pose, graze_vec3 origin,
                                graze_vec3 direction, double max_distance, graze_tree_hit *hit) {
  GZ_TRY(gz_check_ray(origin, direction, max_distance));
  GZ_TRY(graze_pose_normalize(&pose));
  GZ_TRY(gz_tree_ensure_built(tree));
  gz_instance instance = {.tree = tree, .transform = gz_transform_of(pose)};
  *hit = gz_raycast(&instance, origin, direction, max_distance);
  return GRAZE_OK;
}
