#include "mesh/mesh.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "geometry/triangle.h"
#include "mesh/hash.h"
#include "mesh/round_parts.h"
#include "mesh/topology.h"

graze_status gz_mesh_check_counts(uint64_t vertex_count, uint64_t triangle_count) {
  if (triangle_count > GRAZE_MAX_TRIANGLES) {
    return graze_fail(GRAZE_ERROR_LIMIT, "%" PRIu64 " triangles are more than the limit of %u",
                      triangle_count, GRAZE_MAX_TRIANGLES);
  }
  if (vertex_count > GRAZE_MAX_VERTICES) {
    return graze_fail(GRAZE_ERROR_LIMIT, "%" PRIu64 " vertices are more than the limit of %u",
                      vertex_count, GRAZE_MAX_VERTICES);
  }
  if (vertex_count == 0 || triangle_count == 0) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "a mesh needs at least one %s",
                      triangle_count == 0 ? "triangle" : "vertex");
  }
  return GRAZE_OK;
}

graze_status gz_mesh_adopt(graze_vec3 *vertices, size_t vertex_count, uint32_t *indices,
                           size_t triangle_count, graze_mesh **draft) {
  graze_mesh *mesh = vertices && indices ? gz_alloc_zeroed(1, sizeof *mesh) : NULL;
  if (!mesh) {
    gz_free(vertices);
    gz_free(indices);
    return gz_out_of_memory();
  }
  atomic_init(&mesh->references, 1);
  mesh->vertices = vertices;
  mesh->vertex_count = (uint32_t)vertex_count;
  mesh->indices = indices;
  mesh->triangle_count = (uint32_t)triangle_count;
  *draft = mesh;
  return GRAZE_OK;
}

graze_status gz_mesh_begin(uint64_t vertex_count, uint64_t triangle_count, graze_mesh **draft) {
  GZ_TRY(gz_mesh_check_counts(vertex_count, triangle_count));
  graze_vec3 *vertices = gz_alloc(vertex_count, sizeof *vertices);
  uint32_t *indices = gz_alloc(triangle_count, 3 * sizeof *indices);
  return gz_mesh_adopt(vertices, vertex_count, indices, triangle_count, draft);
}

graze_status gz_refuse_vertex(graze_vec3 v, graze_status if_not_finite) {
  bool finite = isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
  return graze_fail(finite ? GRAZE_ERROR_LIMIT : if_not_finite, "the vertex (%g, %g, %g) is %s",
                    v.x, v.y, v.z, finite ? "past the coordinate limit of 1e30" : "not finite");
}

static graze_status check_contents(const graze_mesh *mesh) {
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    if (!gz_within_limits(mesh->vertices[i])) {
      return gz_refuse_vertex(mesh->vertices[i], GRAZE_ERROR_ARGUMENT);
    }
  }
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    if (mesh->indices[i] >= mesh->vertex_count) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "indices[%zu] is %u, but there are only %u vertices",
                        i, mesh->indices[i], mesh->vertex_count);
    }
  }
  return GRAZE_OK;
}

graze_bounds gz_mesh_bounds_at(const graze_mesh *mesh, const graze_vec3 *vertices) {
  graze_bounds box = gz_bounds_empty();
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    box = gz_bounds_add(box, vertices[mesh->indices[i]]);
  }
  return box;
}

graze_status gz_mesh_finish(graze_mesh *draft, graze_mesh **mesh) {
  graze_status status = check_contents(draft);
  if (status != GRAZE_OK) {
    graze_mesh_release(draft);
    return status;
  }
  draft->bounds = gz_mesh_bounds_at(draft, draft->vertices);
  draft->extent = gz_bounds_of_points(draft->vertices, draft->vertex_count);
  *mesh = draft;
  return GRAZE_OK;
}

graze_status graze_mesh_create(const graze_vec3 *vertices, size_t vertex_count,
                               const uint32_t *indices, size_t triangle_count, graze_mesh **mesh) {
  GZ_TRY(gz_mesh_check_counts(vertex_count, triangle_count));
  if (!vertices || !indices) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "%s is NULL", vertices ? "indices" : "vertices");
  }
  graze_mesh *draft = NULL;
  GZ_TRY(gz_mesh_begin(vertex_count, triangle_count, &draft));
  memcpy(draft->vertices, vertices, vertex_count * sizeof *vertices);
  memcpy(draft->indices, indices, 3 * triangle_count * sizeof *indices);
  return gz_mesh_finish(draft, mesh);
}

graze_mesh *graze_mesh_retain(graze_mesh *mesh) {
  atomic_fetch_add_explicit(&mesh->references, 1, memory_order_relaxed);
  return mesh;
}

void graze_mesh_release(graze_mesh *mesh) {
  if (!mesh || atomic_fetch_sub_explicit(&mesh->references, 1, memory_order_acq_rel) > 1) {
    return;
  }
  struct graze_tree *tree = atomic_load(&mesh->shared_tree);
  if (tree) {
    mesh->destroy_shared_tree(tree);
  }
  gz_topology_destroy(atomic_load(&mesh->topology));
  struct gz_closure *closure = atomic_load(&mesh->closure);
  if (closure) {
    mesh->destroy_closure(closure);
  }
  gz_free(atomic_load(&mesh->surface_order));
  gz_round_parts_destroy(mesh->round);
  gz_free(mesh->objects.starts);
  gz_free(mesh->objects.triangles);
  gz_free(mesh->objects.name_offsets);
  gz_free(mesh->objects.names);
  gz_free(mesh->part_ends);
  gz_free(mesh->vertices);
  gz_free(mesh->indices);
  gz_free(mesh);
}

uint32_t graze_mesh_vertex_count(const graze_mesh *mesh) {
  return mesh->vertex_count;
}

uint32_t graze_mesh_triangle_count(const graze_mesh *mesh) {
  return mesh->triangle_count;
}

const graze_vec3 *graze_mesh_vertices(const graze_mesh *mesh) {
  return mesh->vertices;
}

const uint32_t *graze_mesh_indices(const graze_mesh *mesh) {
  return mesh->indices;
}

graze_bounds graze_mesh_bounds(const graze_mesh *mesh) {
  return mesh->bounds;
}

bool graze_mesh_is_degenerate(const graze_mesh *mesh, uint32_t triangle) {
  if (triangle >= mesh->triangle_count) {
    return false;
  }
  const uint32_t *corners = &mesh->indices[3 * (size_t)triangle];
  const graze_vec3 *v = mesh->vertices;
  return gz_triangle_is_degenerate(&(gz_triangle){{v[corners[0]], v[corners[1]], v[corners[2]]}});
}

bool graze_mesh_same_faces(const graze_mesh *a, const graze_mesh *b) {
  return a->vertex_count == b->vertex_count && a->triangle_count == b->triangle_count &&
         ((a->face_hash != 0 && a->face_hash == b->face_hash) ||
          memcmp(a->indices, b->indices, 3 * (size_t)a->triangle_count * sizeof *a->indices) == 0);
}

double graze_mesh_deflection(const graze_mesh *mesh) {
  return mesh->deflection;
}

uint64_t graze_mesh_hash(const graze_mesh *mesh) {
  uint64_t hash = gz_hash_word(mesh->vertex_count, mesh->triangle_count);
  for (uint32_t i = 0; i < mesh->vertex_count; i++) {
    hash = gz_hash_point(hash, mesh->vertices[i]);
  }
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    hash = gz_hash_word(hash, mesh->indices[i]);
  }
  return hash;
}
