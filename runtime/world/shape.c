// Scaled meshes, shared so that equal bodies share one tree.
#include "geometry/nearest.h"
#include "mesh/hash.h"
#include "mesh/round_parts.h"
#include "world/world.h"

static uint64_t hash_of(const gz_shape *shape) {
  return gz_hash_point((uintptr_t)shape->source, shape->scale);
}

static bool same_shape(const void *record, const void *key) {
  const gz_shape *a = record, *b = key;
  return a->source == b->source && gz_equal(a->scale, b->scale);
}

static void measure(gz_shape *shape) {
  const graze_mesh *mesh = shape->mesh;
  shape->center = gz_bounds_center(mesh->bounds);
  shape->half =
      gz_vec_max(gz_sub(mesh->bounds.max, shape->center), gz_sub(shape->center, mesh->bounds.min));
  shape->size = gz_norm(gz_sub(mesh->bounds.max, mesh->bounds.min));
  shape->reach = gz_norm(gz_add(gz_abs(shape->center), shape->half)) * (1 + 0x1p-48);
  double farthest = gz_round_parts_farthest(mesh->round, shape->center);
  farthest *= farthest;
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    graze_vec3 arm = gz_sub(mesh->vertices[i], shape->center);
    farthest = gz_max(farthest, gz_dot(arm, arm));
  }
  // The sum norm serves a mesh so small that the squares underflow.
  shape->radius = (farthest > 0x1p-900 ? sqrt(farthest) : gz_sum_norm(shape->half)) * (1 + 0x1p-48);
}

static graze_status fill(gz_shape *shape) {
  if (gz_equal(shape->scale, gz_vec(1, 1, 1))) {
    shape->mesh = graze_mesh_retain(shape->source);
  } else {
    GZ_TRY(graze_mesh_scaled(shape->source, shape->scale, &shape->mesh));
  }
  measure(shape);
  return gz_tree_shared(shape->mesh, &shape->tree);
}

graze_status gz_shape_acquire(graze_world *world, graze_mesh *mesh, graze_vec3 scale,
                              gz_shape **shape) {
  gz_shape wanted = {.source = mesh, .scale = scale};
  gz_shape *found = gz_table_find(&world->shapes, hash_of(&wanted), same_shape, &wanted);
  if (!found) {
    GZ_TRY(gz_table_reserve(&world->shapes, 1));
    found = gz_alloc(1, sizeof *found);
    if (!found) {
      return gz_out_of_memory();
    }
    *found = wanted;
    graze_status status = fill(found);
    if (status != GRAZE_OK) {
      graze_mesh_release(found->mesh);
      gz_free(found);
      return status;
    }
    graze_mesh_retain(mesh);
    gz_table_insert(&world->shapes, hash_of(found), found);
  }
  found->users++;
  *shape = found;
  return GRAZE_OK;
}

void gz_shape_release(graze_world *world, gz_shape *shape) {
  if (shape && --shape->users == 0) {
    gz_table_remove(&world->shapes, hash_of(shape), shape);
    graze_mesh_release(shape->mesh);
    graze_mesh_release(shape->source);
    gz_free(shape->vertex_index);
    gz_free(shape);
  }
}
