// Queries on a solid's boundary. exposed.c works it out.
#include "query/solid/boundary.h"

#include "query/inside.h"
#include "query/round/outside.h"
#include "query/traverse/wide_tree.h"

static uint32_t triangles_of(const gz_boundary *boundary) {
  return boundary->solid.instance.tree->mesh->triangle_count;
}

gz_triangle gz_boundary_face(const gz_boundary *boundary, uint32_t face) {
  if (face >= triangles_of(boundary)) {
    return gz_world_triangle(&boundary->extra, face - triangles_of(boundary));
  }
  gz_triangle t = gz_world_triangle(&boundary->solid.instance, face);
  return boundary->facing[face] > 0 ? t : (gz_triangle){{t.corners[0], t.corners[2], t.corners[1]}};
}

static gz_surface surface_of(const gz_boundary *boundary, bool extra) {
  return (gz_surface){extra ? &boundary->extra : &boundary->solid.instance,
                      extra ? boundary->extra_facing : boundary->facing,
                      boundary->caches ? &boundary->caches[extra] : NULL};
}

void gz_boundary_use_caches(gz_boundary *boundary, gz_face_cache caches[2]) {
  boundary->caches = caches;
  for (int extra = 0; extra <= (boundary->extra.tree != NULL); extra++) {
    memset(caches[extra].tags, 0, sizeof caches->tags);
  }
}

void gz_boundary_outward_face(const gz_boundary *boundary, uint32_t id, gz_face *face) {
  bool extra = id >= triangles_of(boundary);
  gz_surface surface = surface_of(boundary, extra);
  *face = *gz_surface_face(&surface, extra ? id - triangles_of(boundary) : id, face);
  face->normal = gz_scale(face->normal, extra ? 1 : boundary->facing[id]);
}

gz_foot gz_boundary_nearest(const gz_boundary *boundary, graze_vec3 point, double limit,
                            double enough) {
  gz_surface surface = surface_of(boundary, false);
  gz_foot foot = gz_nearest_among(&surface, point, limit, enough);
  if (boundary->extra.tree && foot.distance >= enough) {
    surface = surface_of(boundary, true);
    gz_foot extra = gz_nearest_among(&surface, point, foot.distance, enough);
    extra.triangle += triangles_of(boundary);
    return extra.distance < foot.distance ? extra : foot;
  }
  return foot;
}

double gz_boundary_ray(const gz_boundary *boundary, graze_vec3 origin, graze_vec3 direction,
                       double limit) {
  double distance = INFINITY;
  for (int extra = 0; extra <= (boundary->extra.tree != NULL); extra++) {
    gz_surface surface = surface_of(boundary, extra);
    graze_tree_hit hit = gz_raycast_among(&surface, origin, direction, gz_min(limit, distance));
    distance = gz_min(distance, hit.distance);
  }
  return distance;
}

graze_status gz_boundary_holds(gz_context *context, const gz_boundary *boundary, graze_vec3 point,
                               bool *within) {
  *within = false;
  if (boundary->round) {
    return gz_contains(context, boundary->round->instance, point, within);
  }
  if (!gz_may_hold(&boundary->solid.instance, point)) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_in_material(context, &boundary->solid, point, within));
  double seam = boundary->seam;
  if (!*within && seam > 0) {
    const gz_solid *solid = &boundary->solid;
    gz_foot foot = gz_nearest_among(
        &(gz_surface){&solid->instance, .wanted = solid->closure->senses}, point, seam, 0);
    *within = foot.distance < seam &&
              gz_is_filled(&solid->closure->shells[solid->closure->shell_of[foot.triangle]],
                           solid->instance.solid) &&
              gz_boundary_nearest(boundary, point, 2 * seam, 2 * seam).distance == 2 * seam;
  }
  return GRAZE_OK;
}

graze_status gz_boundary_near(gz_context *context, const gz_boundary *boundary,
                              const gz_triangle *triangle, double margin, gz_key_list *faces) {
  gz_face face = gz_face_of(triangle);
  for (int extra = 0; extra <= (boundary->extra.tree != NULL); extra++) {
    GZ_TRY(gz_list_near_face(extra ? &boundary->extra : &boundary->solid.instance, &face, margin,
                             &context->listed));
    for (size_t i = 0; i < context->listed.count; i++) {
      uint64_t id = context->listed.items[i];
      GZ_TRY((extra ? boundary->extra_facing : boundary->facing)[id]
                 ? GZ_PUSH(faces, id + (extra ? triangles_of(boundary) : 0))
                 : GRAZE_OK);
    }
  }
  return GRAZE_OK;
}
