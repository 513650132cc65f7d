#include "mesh/formats/builder.h"

#include <inttypes.h>
#include <string.h>

#include "base/sort.h"
#include "base/table.h"
#include "mesh/hash.h"
#include "mesh/polygon.h"

enum {
  INTERRUPT_PERIOD = 1 << 16
};

graze_status gz_check_claim(uint64_t vertex_count, uint64_t face_count) {
  return gz_mesh_check_counts(vertex_count ? vertex_count : 1, face_count ? face_count : 1);
}

graze_status gz_add_vertex(gz_builder *builder, graze_vec3 vertex) {
  if (!gz_within_limits(vertex)) {
    return gz_refuse_vertex(vertex, GRAZE_ERROR_FORMAT);
  }
  size_t count = builder->vertices.count;
  if (count % INTERRUPT_PERIOD == 0 || count == GRAZE_MAX_VERTICES) {
    GZ_TRY(gz_check_interrupt());
    GZ_TRY(gz_check_claim(count + 1, 0));
  }
  return GZ_PUSH(&builder->vertices, vertex);
}

graze_status gz_take_point(gz_source *source, graze_vec3 *point) {
  GZ_TRY(gz_take_number(source, &point->x));
  GZ_TRY(gz_take_number(source, &point->y));
  return gz_take_number(source, &point->z);
}

graze_status gz_add_corner(gz_builder *builder, int64_t vertex, uint64_t vertex_count) {
  if (vertex < 0 || (uint64_t)vertex >= vertex_count) {
    return graze_fail(GRAZE_ERROR_FORMAT,
                      "a face uses vertex %" PRId64 ", but there are %" PRIu64 ", counted from 0",
                      vertex, vertex_count);
  }
  if (builder->indices.count - builder->face_start == GRAZE_MAX_POLYGON_CORNERS) {
    return gz_check_corner_count(GRAZE_MAX_POLYGON_CORNERS + 1);
  }
  return GZ_PUSH(&builder->indices, (uint32_t)vertex);
}

graze_status gz_end_face(gz_builder *builder) {
  size_t corner_count = builder->indices.count - builder->face_start;
  size_t first = builder->face_start / 3, end = first + corner_count - 2;
  if (corner_count != 3) {
    GZ_TRY(gz_check_corner_count(corner_count));
    GZ_TRY(GZ_RESERVE(&builder->indices, 3 * end));
    GZ_TRY(
        GZ_PUSH(&builder->polygons, (gz_pending_polygon){(uint32_t)first, (uint32_t)corner_count}));
  }
  if (first % INTERRUPT_PERIOD == 0 || end > GRAZE_MAX_TRIANGLES) {
    GZ_TRY(gz_check_interrupt());
    GZ_TRY(gz_check_claim(0, end));
  }
  builder->face_start = builder->indices.count = 3 * end;
  return GRAZE_OK;
}

graze_status gz_end_face_or_line(gz_builder *builder) {
  if (builder->indices.count - builder->face_start < 3) {
    builder->indices.count = builder->face_start;
    return GRAZE_OK;
  }
  return gz_end_face(builder);
}

graze_status gz_begin_object(gz_builder *builder, gz_word name) {
  uint32_t first = (uint32_t)(builder->face_start / 3);
  if (builder->runs.count == 0) {
    GZ_TRY(GZ_PUSH(&builder->runs, (gz_name_run){.name = {"", 0}}));
  }
  builder->runs.count -= builder->runs.items[builder->runs.count - 1].first_triangle == first;
  return GZ_PUSH(&builder->runs, (gz_name_run){.name = name, .first_triangle = first});
}

void gz_separate_object(gz_builder *builder) {
  builder->runs.items[builder->runs.count - 1].is_new = true;
}

/// Of the corners of every face, while the polygons are still pending.
static uint64_t hash_faces(const gz_builder *builder) {
  uint64_t hash = 0;
  const gz_pending_polygon *polygon = builder->polygons.items;
  const gz_pending_polygon *end = polygon + builder->polygons.count;
  for (size_t triangle = 0; 3 * triangle < builder->indices.count;) {
    uint32_t count =
        polygon < end && polygon->first_triangle == triangle ? (polygon++)->corner_count : 3;
    uint64_t face = count;
    for (uint32_t corner = 0; corner < count; corner++) {
      face = gz_hash_word(face, builder->indices.items[3 * triangle + corner]);
    }
    hash = gz_hash_word(hash, face);
    triangle += count - 2;
  }
  return hash;
}

static graze_status triangulate_polygons(gz_builder *builder) {
  gz_polygon_scratch scratch = {0};
  graze_status status = GRAZE_OK;
  for (size_t i = 0; i < builder->polygons.count && status == GRAZE_OK; i++) {
    gz_pending_polygon polygon = builder->polygons.items[i];
    status = gz_triangulate(&scratch, builder->vertices.items,
                            &builder->indices.items[3 * (size_t)polygon.first_triangle],
                            polygon.corner_count);
  }
  gz_polygon_scratch_free(&scratch);
  return status;
}

static graze_status drop_repeated_vertices(gz_builder *builder) {
  uint32_t count = (uint32_t)builder->vertices.count, kept = 0;
  graze_vec3 *vertices = builder->vertices.items;
  uint32_t *numbers = gz_alloc(count, sizeof *numbers);
  graze_status status = numbers ? gz_weld(vertices, count, numbers) : gz_out_of_memory();
  if (status == GRAZE_OK) {
    for (uint32_t v = 0; v < count; v++) {
      if (numbers[v] == v) {
        vertices[kept] = vertices[v];
        numbers[v] = kept++;
      } else {
        numbers[v] = numbers[numbers[v]];
      }
    }
    for (size_t i = 0; i < builder->indices.count; i++) {
      builder->indices.items[i] = numbers[builder->indices.items[i]];
    }
    builder->vertices.count = kept;
  }
  gz_free(numbers);
  return status;
}

static bool same_name(gz_word a, gz_word b) {
  return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/// Sets each run's `object` to the first run of its object.
static graze_status match_names(gz_name_run *runs, uint32_t count) {
  uint64_t *keys = gz_alloc(count, 2 * sizeof *keys);
  if (!keys) {
    return gz_out_of_memory();
  }
  for (uint32_t i = 0; i < count; i++) {
    keys[i] = gz_hash_bytes(runs[i].name.start, runs[i].name.length) << 32 | i;
  }
  gz_sort_keys(keys, keys + count, count);
  for (uint32_t i = 0; i < count; i++) {
    gz_name_run *run = &runs[(uint32_t)keys[i]];
    run->object = (uint32_t)keys[i];
    for (uint32_t k = i; !run->is_new && k-- > 0 && keys[k] >> 32 == keys[i] >> 32;) {
      if (same_name(runs[(uint32_t)keys[k]].name, run->name)) {
        run->object = runs[(uint32_t)keys[k]].object;
        break;
      }
    }
  }
  gz_free(keys);
  return GRAZE_OK;
}

/// Numbers the objects in the order in which they first appear, and copies their names.
static graze_status name_objects(gz_name_run *runs, uint32_t run_count, gz_objects *objects) {
  size_t size = 0;
  for (uint32_t i = 0; i < run_count; i++) {
    size += runs[i].object == i ? runs[i].name.length + 1 : 0;
  }
  objects->names = gz_alloc_zeroed(size, 1);
  objects->name_offsets = gz_alloc(run_count, sizeof *objects->name_offsets);
  if (!objects->names || !objects->name_offsets) {
    return gz_out_of_memory();
  }
  size = 0;
  for (uint32_t i = 0; i < run_count; i++) {
    if (runs[i].object == i) {
      memcpy(&objects->names[size], runs[i].name.start, runs[i].name.length);
      objects->name_offsets[objects->count] = size;
      size += runs[i].name.length + 1;
      runs[i].object = objects->count++;
    } else {
      runs[i].object = runs[runs[i].object].object;
    }
  }
  return GRAZE_OK;
}

static graze_status list_objects(gz_builder *builder, graze_mesh *mesh) {
  // An empty last run marks where the others end.
  GZ_TRY(gz_begin_object(builder, (gz_word){"", 0}));
  gz_name_run *runs = builder->runs.items;
  uint32_t run_count = (uint32_t)builder->runs.count - 1;
  if (run_count == 1 && runs[0].name.length == 0) {
    return GRAZE_OK;
  }
  gz_objects *objects = &mesh->objects;
  GZ_TRY(match_names(runs, run_count));
  GZ_TRY(name_objects(runs, run_count, objects));
  objects->starts = gz_alloc_zeroed((size_t)objects->count + 1, sizeof *objects->starts);
  objects->triangles = gz_alloc(mesh->triangle_count, sizeof *objects->triangles);
  mesh->part_ends = gz_alloc(run_count, sizeof *mesh->part_ends);
  if (!objects->starts || !objects->triangles || !mesh->part_ends) {
    return gz_out_of_memory();
  }
  mesh->part_count = run_count;
  for (uint32_t i = 0; i < run_count; i++) {
    mesh->part_ends[i] = runs[i + 1].first_triangle;
    objects->starts[runs[i].object] += runs[i + 1].first_triangle - runs[i].first_triangle;
  }
  for (uint32_t i = 0; i < objects->count; i++) {
    objects->starts[i + 1] += objects->starts[i];
  }
  for (uint32_t i = run_count; i-- > 0;) {
    for (uint32_t t = runs[i + 1].first_triangle; t-- > runs[i].first_triangle;) {
      objects->triangles[--objects->starts[runs[i].object]] = t;
    }
  }
  return GRAZE_OK;
}

/// Shrinks an array to its contents and hands it over. Frees it and gives NULL on failure.
static void *trimmed(void *items, size_t count, size_t size) {
  void *smaller = gz_realloc(items, count, size);
  if (!smaller) {
    gz_free(items);
  }
  return smaller;
}

graze_status gz_builder_finish(gz_builder *builder, graze_mesh **draft) {
  if (builder->indices.count == 0) {
    return graze_fail(GRAZE_ERROR_FORMAT, "it has %s",
                      builder->vertices.count
                          ? "vertices but no faces: it is a point cloud, only lines, or cut off"
                          : "no vertices and no faces");
  }
  uint64_t face_hash = builder->polygons.count > 0 && !builder->weld ? hash_faces(builder) : 0;
  GZ_TRY(triangulate_polygons(builder));
  if (builder->weld) {
    GZ_TRY(drop_repeated_vertices(builder));
  }
  size_t vertex_count = builder->vertices.count, index_count = builder->indices.count;
  graze_vec3 *vertices = trimmed(builder->vertices.items, vertex_count, sizeof *vertices);
  uint32_t *indices = trimmed(builder->indices.items, index_count, sizeof *indices);
  builder->vertices.items = NULL;
  builder->indices.items = NULL;
  GZ_TRY(gz_mesh_adopt(vertices, vertex_count, indices, index_count / 3, draft));
  (*draft)->face_hash = face_hash;
  graze_status status = list_objects(builder, *draft);
  if (status != GRAZE_OK) {
    graze_mesh_release(*draft);
  }
  return status;
}

void gz_builder_free(gz_builder *builder) {
  gz_free(builder->vertices.items);
  gz_free(builder->indices.items);
  gz_free(builder->polygons.items);
  gz_free(builder->runs.items);
}
