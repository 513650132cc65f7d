#include "mesh/round_parts.h"

#include "base/memory.h"

enum {
  MOST_UNINDEXED_PARTS = 8
};

static graze_status allocate_parts(graze_mesh *mesh, size_t count) {
  mesh->round = gz_alloc_zeroed(1, sizeof *mesh->round + count * sizeof(gz_round_part));
  return mesh->round ? GRAZE_OK : gz_out_of_memory();
}

static void add_part(graze_mesh *mesh, gz_round_part part) {
  gz_round_parts *parts = mesh->round;
  double radius = part.round.radius * part.round.least_stretch;
  parts->least_radius = parts->count > 0 ? gz_min(parts->least_radius, radius) : radius;
  parts->parts[parts->count++] = part;
  mesh->bounds = gz_bounds_merge(mesh->bounds, gz_round_bounds(&part.round));
}

static graze_status hand_over(graze_mesh *draft, graze_status status, graze_mesh **mesh) {
  if (status == GRAZE_OK) {
    *mesh = draft;
  } else {
    graze_mesh_release(draft);
  }
  return status;
}

graze_status gz_mesh_finish_round(graze_mesh *draft, gz_round round, double sag,
                                  graze_mesh **mesh) {
  GZ_TRY(gz_mesh_finish(draft, &draft));
  graze_status status = allocate_parts(draft, 1);
  if (status == GRAZE_OK) {
    add_part(draft, (gz_round_part){.round = round, .triangle_count = draft->triangle_count});
    draft->sag = sag;
  }
  return hand_over(draft, status, mesh);
}

static const graze_mesh *flat_of(const graze_mesh *mesh) {
  return mesh->round ? mesh->round->flat : mesh;
}

static graze_status place_parts(graze_mesh *mesh, const graze_shape *shapes, size_t count) {
  uint32_t triangles = 0, flat_triangles = 0;
  for (const graze_shape *shape = shapes; shape < shapes + count; shape++) {
    graze_pose pose = shape->pose;
    GZ_TRY(graze_pose_normalize(&pose));
    gz_transform transform = gz_transform_of(pose);
    const gz_round_parts *own = shape->mesh->round;
    for (uint32_t i = 0; own && i < own->count; i++) {
      gz_round_part part = own->parts[i];
      gz_round scaled = gz_round_scaled(&part.round, shape->scale);
      gz_place_round(&part.round, &scaled, &transform);
      part.first_triangle += triangles;
      part.flat_before += flat_triangles;
      add_part(mesh, part);
    }
    mesh->sag = gz_max(mesh->sag, shape->mesh->sag * gz_max_norm(shape->scale));
    triangles += shape->mesh->triangle_count;
    flat_triangles += flat_of(shape->mesh) ? flat_of(shape->mesh)->triangle_count : 0;
  }
  return GRAZE_OK;
}

static graze_status unite_flat(gz_round_parts *parts, const graze_shape *shapes, size_t count) {
  graze_shape *flat = gz_alloc(count, sizeof *flat);
  if (!flat) {
    return gz_out_of_memory();
  }
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    flat[kept] = shapes[i];
    flat[kept].mesh = flat_of(shapes[i].mesh);
    kept += flat[kept].mesh != NULL;
  }
  graze_status status = kept > 0 ? graze_mesh_unite(flat, kept, &parts->flat) : GRAZE_OK;
  gz_free(flat);
  return status;
}

static graze_status build_skeleton(gz_round_parts *parts) {
  graze_mesh *draft = NULL;
  GZ_TRY(gz_mesh_begin(2 * (uint64_t)parts->count, parts->count, &draft));
  for (size_t i = 0; i < parts->count; i++) {
    const gz_round *round = &parts->parts[i].round;
    draft->vertices[2 * i] = gz_round_point(round, gz_vec(0, 0, -round->half_height));
    draft->vertices[2 * i + 1] = gz_round_point(round, gz_vec(0, 0, round->half_height));
    draft->indices[3 * i] = (uint32_t)(2 * i);
    draft->indices[3 * i + 1] = draft->indices[3 * i + 2] = (uint32_t)(2 * i + 1);
    parts->skeleton_margin =
        gz_max(parts->skeleton_margin, (round->radius + round->ring_radius) * round->most_stretch);
  }
  return gz_mesh_finish(draft, &parts->skeleton);
}

static graze_status unite_parts(graze_mesh *mesh, const graze_shape *shapes, size_t count) {
  size_t total = 0;
  for (size_t i = 0; i < count; i++) {
    total += shapes[i].mesh->round ? shapes[i].mesh->round->count : 0;
  }
  if (total == 0) {
    return GRAZE_OK;
  }
  GZ_TRY(allocate_parts(mesh, total));
  GZ_TRY(place_parts(mesh, shapes, count));
  GZ_TRY(unite_flat(mesh->round, shapes, count));
  return total > MOST_UNINDEXED_PARTS ? build_skeleton(mesh->round) : GRAZE_OK;
}

graze_status gz_mesh_finish_union(graze_mesh *draft, const graze_shape *shapes, size_t count,
                                  graze_mesh **mesh) {
  GZ_TRY(gz_mesh_finish(draft, &draft));
  return hand_over(draft, unite_parts(draft, shapes, count), mesh);
}

void gz_round_parts_destroy(gz_round_parts *parts) {
  if (parts) {
    graze_mesh_release(parts->flat);
    graze_mesh_release(parts->skeleton);
    gz_free(parts);
  }
}

/// The last part that starts at or before a triangle of the mesh, or of `flat`. NULL if none does.
static const gz_round_part *part_before(const gz_round_parts *parts, uint32_t triangle, bool flat) {
  uint32_t low = 0, high = parts->count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    const gz_round_part *part = &parts->parts[middle];
    if ((flat ? part->flat_before : part->first_triangle) <= triangle) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low > 0 ? &parts->parts[low - 1] : NULL;
}

uint32_t gz_triangle_of_flat(const gz_round_parts *parts, uint32_t flat_triangle) {
  const gz_round_part *part = part_before(parts, flat_triangle, true);
  return flat_triangle +
         (part ? part->first_triangle + part->triangle_count - part->flat_before : 0);
}

const gz_round_part *gz_round_part_of(const gz_round_parts *parts, uint32_t triangle) {
  const gz_round_part *part = part_before(parts, triangle, false);
  return part && triangle - part->first_triangle < part->triangle_count ? part : NULL;
}

double gz_round_parts_farthest(const gz_round_parts *parts, graze_vec3 point) {
  double farthest = 0;
  for (uint32_t i = 0; parts && i < parts->count; i++) {
    const gz_round *round = &parts->parts[i].round;
    farthest =
        gz_max(farthest, gz_norm(gz_sub(round->center, point)) + gz_round_bounding_radius(round));
  }
  return farthest;
}
