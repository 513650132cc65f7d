// Collects what a reader finds, and makes the mesh. Its arrays grow with what a file holds, never
// with what its header claims.
#ifndef GZ_MESH_FORMATS_BUILDER_H
#define GZ_MESH_FORMATS_BUILDER_H

#include "base/memory.h"
#include "mesh/formats/source.h"
#include "mesh/mesh.h"

/// A face of more than three corners. They wait in the room of its triangles until all the vertices
/// are known.
typedef struct gz_pending_polygon {
  uint32_t first_triangle, corner_count;
} gz_pending_polygon;

/// From `first_triangle` on, triangles belong to the object called `name`.
typedef struct gz_name_run {
  gz_word name;
  uint32_t first_triangle, object;
  bool is_new; ///< it is not more of the last object of that name
} gz_name_run;

/// All zeros is an empty one.
typedef struct gz_builder {
  GZ_ARRAY(graze_vec3) vertices;
  GZ_ARRAY(uint32_t) indices;
  size_t face_start; ///< where in `indices` the face being read begins
  GZ_ARRAY(gz_pending_polygon) polygons;
  GZ_ARRAY(gz_name_run) runs;
  bool weld; ///< the format repeats a vertex for each face: keep only its first appearance
} gz_builder;

graze_status gz_add_vertex(gz_builder *builder, graze_vec3 vertex);
/// Reads three numbers from the present line.
graze_status gz_take_point(gz_source *source, graze_vec3 *point);
/// Adds a corner to the face being read, if it is one of the `vertex_count` that the file has.
graze_status gz_add_corner(gz_builder *builder, int64_t vertex, uint64_t vertex_count);
graze_status gz_end_face(gz_builder *builder);
/// As gz_end_face, but drops a point or a line, for formats whose faces may be those.
graze_status gz_end_face_or_line(gz_builder *builder);
/// The faces that follow belong to `name`, which must last until gz_builder_finish.
graze_status gz_begin_object(gz_builder *builder, gz_word name);
/// The object that has just begun is another than any earlier one of its name.
void gz_separate_object(gz_builder *builder);

/// Refuses a header's counts if they are past the limits.
graze_status gz_check_claim(uint64_t vertex_count, uint64_t face_count);

/// Gives a draft for gz_mesh_finish.
graze_status gz_builder_finish(gz_builder *builder, graze_mesh **draft);
void gz_builder_free(gz_builder *builder);

// The readers. Each starts at the first byte of the file.
graze_status gz_read_obj(gz_source *source, gz_builder *builder);
graze_status gz_read_off(gz_source *source, gz_builder *builder);
graze_status gz_read_ply(gz_source *source, gz_builder *builder);
graze_status gz_read_stl(gz_source *source, gz_builder *builder);

#endif
