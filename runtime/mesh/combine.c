// Meshes made from other meshes: scaled copies and unions.
#include <string.h>

#include "base/memory.h"
#include "geometry/transform.h"
#include "mesh/round_parts.h"

graze_status gz_check_scale(graze_vec3 scale) {
  for (int axis = 0; axis < 3; axis++) {
    double factor = gz_component(scale, axis);
    if (!isfinite(factor) || factor == 0) {
      return graze_fail(GRAZE_ERROR_ARGUMENT, "scale must be finite and not zero, but is %g",
                        factor);
    }
  }
  return GRAZE_OK;
}

void gz_mesh_scale_draft(graze_mesh *draft, graze_vec3 scale) {
  for (uint32_t i = 0; i < draft->vertex_count; i++) {
    graze_vec3 v = draft->vertices[i];
    // Adding 0 keeps a mirrored 0 from becoming -0.
    draft->vertices[i] = gz_vec(v.x * scale.x + 0.0, v.y * scale.y + 0.0, v.z * scale.z + 0.0);
  }
  if ((scale.x < 0) ^ (scale.y < 0) ^ (scale.z < 0)) {
    for (size_t i = 0; i < 3 * (size_t)draft->triangle_count; i += 3) {
      uint32_t second = draft->indices[i + 1];
      draft->indices[i + 1] = draft->indices[i + 2];
      draft->indices[i + 2] = second;
    }
  }
}

/// Writes a shape into `draft`, after the vertices, triangles and parts that `filled` counts.
static void append(graze_mesh *draft, const graze_shape *shape, graze_mesh *filled) {
  const graze_mesh *mesh = shape->mesh;
  graze_mesh slice = {.vertices = &draft->vertices[filled->vertex_count],
                      .vertex_count = mesh->vertex_count,
                      .indices = &draft->indices[3 * (size_t)filled->triangle_count],
                      .triangle_count = mesh->triangle_count};
  memcpy(slice.vertices, mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
  for (size_t i = 0; i < 3 * (size_t)mesh->triangle_count; i++) {
    slice.indices[i] = filled->vertex_count + mesh->indices[i];
  }
  gz_mesh_scale_draft(&slice, shape->scale);
  draft->deflection = gz_max(draft->deflection, mesh->deflection * gz_max_norm(shape->scale));

  graze_pose pose = shape->pose;
  if (!gz_pose_equal(pose, graze_pose_identity()) && graze_pose_normalize(&pose) == GRAZE_OK) {
    gz_transform transform = gz_transform_of(pose);
    for (uint32_t i = 0; i < slice.vertex_count; i++) {
      slice.vertices[i] = gz_transform_point(&transform, slice.vertices[i]);
    }
  }

  for (uint32_t i = 0; i + 1 < mesh->part_count; i++) {
    draft->part_ends[filled->part_count++] = filled->triangle_count + mesh->part_ends[i];
  }
  filled->vertex_count += mesh->vertex_count;
  filled->triangle_count += mesh->triangle_count;
  if (draft->part_ends) {
    draft->part_ends[filled->part_count++] = filled->triangle_count;
  }
}

graze_status graze_mesh_unite(const graze_shape *shapes, size_t count, graze_mesh **mesh) {
  uint64_t vertex_count = 0, triangle_count = 0, part_count = 0;
  for (size_t i = 0; i < count; i++) {
    graze_pose pose = shapes[i].pose;
    GZ_TRY(graze_pose_normalize(&pose));
    GZ_TRY(gz_check_scale(shapes[i].scale));
    vertex_count += shapes[i].mesh->vertex_count;
    triangle_count += shapes[i].mesh->triangle_count;
    part_count += shapes[i].mesh->part_count ? shapes[i].mesh->part_count : 1;
  }
  graze_mesh *draft = NULL;
  GZ_TRY(gz_mesh_begin(vertex_count, triangle_count, &draft));
  if (part_count > 1) {
    draft->part_count = (uint32_t)part_count;
    draft->part_ends = gz_alloc(part_count, sizeof *draft->part_ends);
    if (!draft->part_ends) {
      graze_mesh_release(draft);
      return gz_out_of_memory();
    }
  }
  graze_mesh filled = {0};
  for (size_t i = 0; i < count; i++) {
    append(draft, &shapes[i], &filled);
  }
  return gz_mesh_finish_union(draft, shapes, count, mesh);
}

graze_status graze_mesh_scaled(const graze_mesh *mesh, graze_vec3 scale, graze_mesh **scaled) {
  return graze_mesh_unite(&(graze_shape){mesh, scale, graze_pose_identity()}, 1, scaled);
}

graze_status graze_mesh_with_deflection(const graze_mesh *mesh, double deflection,
                                        graze_mesh **copy) {
  if (!(deflection >= 0 && deflection < INFINITY)) {
    return graze_fail(GRAZE_ERROR_ARGUMENT, "deflection must be finite and at least 0, but is %g",
                      deflection);
  }
  GZ_TRY(graze_mesh_scaled(mesh, gz_vec(1, 1, 1), copy));
  (*copy)->deflection = deflection;
  return GRAZE_OK;
}
