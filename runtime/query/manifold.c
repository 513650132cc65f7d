#include "query/manifold.h"

#include "geometry/nearest.h"
#include "query/normal.h"

void gz_contact_segments(const gz_contact_faces *faces, graze_segment *segments) {
  for (size_t i = 0; i < faces->count; i++) {
    gz_triangle a, b;
    faces->triangles(faces->context, i, &a, &b);
    segments[i] = gz_common_segment(&a, &b);
  }
}

/// The middle of the segments' bounds, which unlike a mean doesn't lean to where the mesh is fine.
static graze_vec3 middle_of(const graze_segment *segments, size_t count) {
  graze_bounds bounds = gz_bounds_empty();
  for (size_t i = 0; i < count; i++) {
    bounds = gz_bounds_add(gz_bounds_add(bounds, segments[i].from), segments[i].to);
  }
  return gz_bounds_center(bounds);
}

static gz_surface_point surface_point(uint32_t id, const gz_triangle *triangle, graze_vec3 point) {
  gz_surface_point result = {.triangle = id};
  gz_corner_weights(triangle, point, result.weights);
  return result;
}

graze_status gz_surface_manifold(const gz_contact_faces *faces, const graze_segment *segments,
                                 gz_manifold *manifold) {
  graze_vec3 middle = middle_of(segments, faces->count);
  gz_nearest best = {.distance = INFINITY};
  size_t chosen = 0;
  for (size_t i = 0; i < faces->count; i++) {
    gz_nearest nearest = gz_nearest_point_segment(middle, segments[i].from, segments[i].to);
    if (nearest.distance < best.distance) {
      best = nearest;
      chosen = i;
    }
  }
  // Along an axis where it is only a rounding off the middle, the point takes the middle's value.
  double rounding =
      0x1p-50 * gz_max(gz_max_norm(segments[chosen].from), gz_max_norm(segments[chosen].to));
  graze_vec3 off = gz_abs(gz_sub(best.on_b, middle)), normal;
  graze_vec3 point = {(off.x <= rounding ? middle : best.on_b).x,
                      (off.y <= rounding ? middle : best.on_b).y,
                      (off.z <= rounding ? middle : best.on_b).z};
  GZ_TRY(gz_contact_normal(faces, segments, point, &normal));
  gz_triangle a, b;
  faces->triangles(faces->context, chosen, &a, &b);
  *manifold = (gz_manifold){point, normal, surface_point(faces->pairs[chosen].a, &a, point),
                            surface_point(faces->pairs[chosen].b, &b, point)};
  return GRAZE_OK;
}

graze_status gz_inside_manifold(gz_scratch *scratch, const gz_placed *a, const gz_placed *b,
                                bool a_is_inner, gz_manifold *manifold) {
  gz_gap gap;
  GZ_TRY(gz_surface_distance(scratch, a, b, INFINITY, NULL, &gap));
  gz_triangle on_a = gz_world_triangle(a, gap.triangles.a);
  gz_triangle on_b = gz_world_triangle(b, gap.triangles.b);
  graze_vec3 normal = gz_normalize(gz_sub(gap.point_b, gap.point_a));
  if (gz_max_norm(normal) == 0) {
    // The gap is lost in rounding, so the outer face stands in for it.
    normal = gz_face_of(a_is_inner ? &on_b : &on_a).normal;
    normal = gz_max_norm(normal) > 0 ? normal : gz_vec(0, 0, 1);
  }
  *manifold = (gz_manifold){a_is_inner ? gap.point_a : gap.point_b, normal,
                            surface_point(gap.triangles.a, &on_a, gap.point_a),
                            surface_point(gap.triangles.b, &on_b, gap.point_b)};
  return GRAZE_OK;
}

graze_vec3 gz_rest_point(const graze_mesh *mesh, const gz_surface_point *point) {
  const uint32_t *corners = &mesh->indices[3 * (size_t)point->triangle];
  graze_vec3 first = mesh->vertices[corners[0]], sum = {0, 0, 0};
  for (int i = 1; i < 3; i++) {
    sum = gz_add(sum, gz_scale(gz_sub(mesh->vertices[corners[i]], first), point->weights[i]));
  }
  return gz_add(first, sum);
}
