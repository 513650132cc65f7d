#include "world/zone.h"

#include "geometry/nearest.h"
#include "mesh/round_parts.h"
#include "mesh/topology.h"
#include "query/depth/depth.h"
#include "world/world.h"

/// How far a vertex moves in and out, as a share of the zone's size. It is above a sweep's
/// tolerance, and above the rounding of a file's floats.
static const double OFFSET = 0x1p-20;

/// Adds a triangle's outward normal to its vertices, by its angle at each.
static graze_status add_normal(const gz_instance *solid, const uint32_t *welded, uint32_t id,
                               graze_vec3 *normals) {
  const graze_mesh *mesh = solid->tree->mesh;
  const uint32_t *corners = &mesh->indices[3 * (size_t)id];
  int sign;
  GZ_TRY(gz_outward_sign(solid, id, &sign));
  for (int i = 0; i < 3; i++) {
    graze_vec3 next = gz_sub(mesh->vertices[corners[(i + 1) % 3]], mesh->vertices[corners[i]]),
               last = gz_sub(mesh->vertices[corners[(i + 2) % 3]], mesh->vertices[corners[i]]),
               normal = gz_cross(next, last), *sum = &normals[welded[corners[i]]];
    if (sign == 0 && gz_norm(normal) > OFFSET * gz_norm(next) * gz_norm(last)) {
      return graze_fail(GRAZE_ERROR_ARGUMENT,
                        "a zone's mesh must enclose a volume, with no face loose or buried; for "
                        "parts that overlap, extrude their outline");
    }
    double angle = graze_atan2(gz_norm(normal), gz_dot(next, last));
    *sum = gz_add(*sum, gz_scale(gz_normalize(normal), sign * angle));
  }
  return GRAZE_OK;
}

static graze_status find_normals(graze_mesh *mesh, const uint32_t *welded, graze_vec3 *normals) {
  gz_instance solid = {.transform = gz_transform_identity(), .solid = GZ_FILL_NEARLY_CLOSED};
  GZ_TRY(gz_tree_shared(mesh, &solid.tree));
  GZ_TRY(gz_tree_ensure_built(solid.tree));
  for (uint32_t id = 0; id < mesh->triangle_count; id++) {
    GZ_TRY(add_normal(&solid, welded, id, normals));
  }
  return GRAZE_OK;
}

/// The offset of a lone round shape is that shape, a little larger or smaller.
static graze_status finish_offset(const graze_mesh *mesh, double offset, graze_mesh **moved) {
  const gz_round_parts *parts = mesh->round;
  if (!parts || parts->count > 1 || parts->flat) {
    return gz_mesh_finish(*moved, moved);
  }
  const gz_round *own = &parts->parts[0].round;
  gz_round round =
      gz_round_eroded(own, gz_min(-offset / own->most_stretch, gz_round_inradius(own) / 2));
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    (*moved)->vertices[i] = gz_round_foot_of(&round, (*moved)->vertices[i]).point;
  }
  return gz_mesh_finish_round(*moved, round, mesh->sag + fabs(offset), moved);
}

static graze_status offset_shape(graze_world *world, const graze_mesh *mesh, const uint32_t *welded,
                                 const graze_vec3 *normals, double offset, gz_shape **shape) {
  graze_mesh *moved;
  GZ_TRY(gz_mesh_begin(mesh->vertex_count, mesh->triangle_count, &moved));
  memcpy(moved->indices, mesh->indices, 3 * (size_t)mesh->triangle_count * sizeof *mesh->indices);
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    moved->vertices[i] =
        gz_add(mesh->vertices[i], gz_scale(gz_normalize(normals[welded[i]]), offset));
  }
  GZ_TRY(finish_offset(mesh, offset, &moved));
  graze_status status = gz_shape_acquire(world, moved, gz_vec(1, 1, 1), shape);
  graze_mesh_release(moved);
  return status == GRAZE_OK ? gz_tree_ensure_built((*shape)->tree) : status;
}

static graze_status make_shapes(graze_world *world, gz_zone *zone) {
  graze_mesh *mesh = zone->mesh;
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  graze_vec3 *normals = gz_alloc_zeroed(mesh->vertex_count, sizeof *normals);
  if (!normals) {
    return gz_out_of_memory();
  }
  double offset = OFFSET * gz_norm(gz_sub(mesh->bounds.max, mesh->bounds.min));
  zone->skin = 2 * offset;
  graze_status status = find_normals(mesh, topology->welded, normals);
  for (int side = 0; side < 2 && status == GRAZE_OK; side++) {
    status = offset_shape(world, mesh, topology->welded, normals, side ? offset : -offset,
                          side ? &zone->outer : &zone->inner);
  }
  gz_free(normals);
  return status;
}

static void free_zone(graze_world *world, gz_zone *zone) {
  gz_shape_release(world, zone->inner);
  gz_shape_release(world, zone->outer);
  graze_mesh_release(zone->mesh);
  gz_free(zone);
}

graze_status graze_body_make_zone(graze_world *world, graze_body_id frame, graze_mesh *mesh,
                                  graze_selector watch) {
  GZ_TRY(gz_check_idle(world));
  gz_body *body;
  GZ_TRY(gz_find_body(world, frame, &body));
  GZ_TRY(gz_check_selector(&world->rules, watch));
  if (!mesh || body->shape || body->record->zone) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a zone is made of a bare frame and a mesh");
  }
  GZ_TRY(GZ_RESERVE(&world->zones, world->zones.count + 1));
  GZ_TRY(gz_reserve_matches(world, body, 0));
  gz_zone *zone = gz_alloc(1, sizeof *zone);
  if (!zone) {
    return gz_out_of_memory();
  }
  *zone = (gz_zone){.mesh = graze_mesh_retain(mesh), .watch = watch};
  graze_status status = make_shapes(world, zone);
  if (status != GRAZE_OK) {
    free_zone(world, zone);
    return status;
  }
  body->record->zone = zone;
  world->zones.items[world->zones.count++] = gz_slot_of(&world->bodies, body);
  gz_match_again(world, body);
  gz_mark_changed(&world->bodies, body);
  return GRAZE_OK;
}

void gz_drop_zone(graze_world *world, gz_body *body) {
  if (!body->record->zone) {
    return;
  }
  uint32_t *slot = &world->zones.items[world->zones.count - 1];
  while (*slot != gz_slot_of(&world->bodies, body)) {
    slot--;
  }
  *slot = world->zones.items[--world->zones.count];
  free_zone(world, body->record->zone);
  body->record->zone = NULL;
}

void gz_lend_zone_shapes(graze_world *world, bool lend) {
  for (size_t i = 0; i < world->zones.count; i++) {
    gz_body *body = gz_body_at(&world->bodies, world->zones.items[i]);
    body->shape = lend ? body->record->zone->outer : NULL;
  }
}
