// The named objects of a mesh that was read from a file.
#include "base/memory.h"
#include "base/sort.h"
#include "mesh/mesh.h"

uint32_t graze_mesh_object_count(const graze_mesh *mesh) {
  return mesh->objects.count;
}

const char *graze_mesh_object_name(const graze_mesh *mesh, uint32_t object) {
  const gz_objects *objects = &mesh->objects;
  return object < objects->count ? &objects->names[objects->name_offsets[object]] : NULL;
}

/// `uses` holds a vertex << 32 | the place of its corner for each corner, sorted.
static graze_status extract(const graze_mesh *mesh, const uint64_t *uses, size_t corner_count,
                            graze_mesh **result) {
  size_t vertex_count = 1;
  for (size_t i = 1; i < corner_count; i++) {
    vertex_count += uses[i] >> 32 != uses[i - 1] >> 32;
  }
  graze_mesh *draft = NULL;
  GZ_TRY(gz_mesh_begin(vertex_count, corner_count / 3, &draft));
  uint32_t vertex = 0;
  for (size_t i = 0; i < corner_count; i++) {
    vertex += i > 0 && uses[i] >> 32 != uses[i - 1] >> 32;
    draft->vertices[vertex] = mesh->vertices[uses[i] >> 32];
    draft->indices[(uint32_t)uses[i]] = vertex;
  }
  return gz_mesh_finish(draft, result);
}

graze_status graze_mesh_object(const graze_mesh *mesh, uint32_t object, graze_mesh **result) {
  const gz_objects *objects = &mesh->objects;
  if (object >= objects->count) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "there is no object %u: the mesh has %u", object,
                      objects->count);
  }
  // Sorting, unlike a table of all vertices, keeps the cost to the size of the object.
  const uint32_t *triangles = &objects->triangles[objects->starts[object]];
  size_t corner_count = 3 * (size_t)(objects->starts[object + 1] - objects->starts[object]);
  uint64_t *uses = gz_alloc(corner_count, 2 * sizeof *uses);
  if (!uses) {
    return gz_out_of_memory();
  }
  for (size_t i = 0; i < corner_count; i++) {
    uses[i] = (uint64_t)mesh->indices[3 * (size_t)triangles[i / 3] + i % 3] << 32 | i;
  }
  gz_sort_keys(uses, uses + corner_count, corner_count);
  graze_status status = extract(mesh, uses, corner_count, result);
  gz_free(uses);
  return status;
}
