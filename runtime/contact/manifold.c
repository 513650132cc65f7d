#include "contact/manifold.h"

#include "geometry/nearest.h"
#include "query/round/round.h"
#include "query/solid/faces.h"

/// Within this share of a solid's size, a body is on a cap, and has the normal of a touch there.
static const double ON_CAP = 0x1p-14;

graze_status gz_contact_segments(const gz_contact_faces *faces, graze_segment *segments) {
  for (size_t i = 0; i < faces->count; i++) {
    gz_triangle a, b;
    faces->triangles(faces->context, i, &a, &b);
    segments[i] = gz_common_segment(&a, &b);
  }
  bool round = faces->sides[0].mesh->round || faces->sides[1].mesh->round;
  return round ? gz_mend_round_segments(faces, segments) : GRAZE_OK;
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
  return gz_refine_round_manifold(faces, chosen, manifold);
}

/// A point of a round part or of a cap is given from the nearest triangle.
static gz_surface_point point_on_face(const gz_instance *instance, uint32_t face,
                                      graze_vec3 point) {
  uint32_t id = gz_triangle_for(instance, face, point);
  gz_triangle triangle = gz_world_triangle(instance, id);
  gz_surface_point result = surface_point(id, &triangle, point);
  if (gz_part_drawn_by(instance, face)) {
    gz_lift_to_round(&result, instance->tree->mesh, &instance->transform, point);
  } else if (id != face) {
    graze_vec3 foot = gz_nearest_point_triangle(point, &triangle).on_b;
    result.offset = gz_unrotate(&instance->transform, gz_sub(point, foot));
  }
  return result;
}

/// Unit, or zero for a seam of no width.
static graze_vec3 outward_of_cap(const gz_instance *instance, uint32_t cap) {
  const gz_closure *closure = atomic_load(&instance->tree->mesh->closure);
  gz_triangle triangle = gz_world_face(instance, cap);
  return gz_scale(gz_face_of(&triangle).normal,
                  closure->senses[cap] *
                      (closure->shells[closure->shell_of[cap]].faces_in ? -1 : 1));
}

graze_status gz_inside_manifold(gz_context *context, const gz_instance *a, const gz_instance *b,
                                bool a_is_inner, gz_manifold *manifold) {
  gz_gap gap;
  GZ_TRY(gz_surface_distance(context, a, b, INFINITY, &(gz_hint){0}, &gap));
  const gz_instance *outer = a_is_inner ? b : a;
  uint32_t face = a_is_inner ? gap.triangles.b : gap.triangles.a;
  graze_vec3 normal = gz_normalize(gz_sub(gap.point_b, gap.point_a));
  if (gz_is_cap(outer, face) &&
      gap.distance <= ON_CAP * gz_max_norm(gz_bounds_half(outer->tree->mesh->bounds))) {
    normal = gz_scale(outward_of_cap(outer, face), a_is_inner ? -1 : 1);
  } else if (gz_max_norm(normal) == 0) {
    // The gap is lost in rounding, so the outer face stands in for it.
    gz_triangle triangle = gz_world_face(outer, face);
    normal = gz_face_of(&triangle).normal;
  }
  *manifold = (gz_manifold){a_is_inner ? gap.point_a : gap.point_b,
                            gz_max_norm(normal) > 0 ? normal : gz_vec(0, 0, 1),
                            point_on_face(a, gap.triangles.a, gap.point_a),
                            point_on_face(b, gap.triangles.b, gap.point_b)};
  return GRAZE_OK;
}

graze_vec3 gz_rest_point(const graze_mesh *mesh, const gz_surface_point *point) {
  const uint32_t *corners = &mesh->indices[3 * (size_t)point->triangle];
  graze_vec3 first = mesh->vertices[corners[0]], sum = point->offset;
  for (int i = 1; i < 3; i++) {
    sum = gz_add(sum, gz_scale(gz_sub(mesh->vertices[corners[i]], first), point->weights[i]));
  }
  return gz_add(first, sum);
}
