#include "query/ray.h"

#include "geometry/convex.h"
#include "geometry/predicates.h"
#include "geometry/segment.h"
#include "query/probe.h"

/// Below this sine of its angle to a face, a ray's distance is not taken from the face's plane.
static const double GRAZING = 0x1p-10;

typedef struct ray {
  graze_vec3 origin;
  graze_vec3 direction; ///< as given, for the exact tests
  graze_vec3 unit;
} ray;

bool gz_ray_may_reach(graze_bounds bounds, graze_vec3 origin, graze_vec3 direction,
                      double max_distance) {
  gz_box box = gz_box_of_bounds(bounds);
  double entry = gz_box_entry(&box, origin, gz_normalize(direction));
  return entry < INFINITY && entry <= max_distance;
}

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

static gz_ray_hit hit_on(const ray *r, const gz_triangle *triangle, uint32_t id) {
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
  return (gz_ray_hit){distance, id, gz_add(r->origin, gz_scale(r->unit, distance)),
                      gz_sub(gz_vec(0, 0, 0), along_ray)};
}

static double entry_into(const void *context, const gz_box *box) {
  const ray *r = context;
  return gz_box_entry(box, r->origin, r->unit);
}

gz_ray_hit gz_raycast(const gz_placed *placed, graze_vec3 origin, graze_vec3 direction,
                      double max_distance) {
  ray r = {origin, direction, gz_normalize(direction)};
  gz_ray_hit best = {.distance = max_distance, .triangle = UINT32_MAX};
  gz_probe probe;
  gz_probe_begin(&probe, placed, entry_into, &r);
  // A computed distance may fall this far short of its box.
  double error = (probe.error + 4 * GZ_NEAREST_ERROR * gz_max_norm(origin)) / GRAZING;
  for (uint32_t id; gz_probe_next(&probe, best.distance + error, &id);) {
    gz_triangle triangle = gz_world_triangle(placed, id);
    if (meets_triangle(&r, &triangle)) {
      gz_ray_hit hit = hit_on(&r, &triangle, id);
      if (hit.distance < best.distance || (hit.distance == best.distance && id < best.triangle)) {
        best = hit;
      }
    }
  }
  return best.triangle == UINT32_MAX ? (gz_ray_hit){.distance = INFINITY} : best;
}
