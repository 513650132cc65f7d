// The inside of a mesh, for the layers above.
#ifndef GZ_MESH_MESH_H
#define GZ_MESH_MESH_H

#include <stdatomic.h>

#include "graze/mesh.h"

/// The named objects of a file. Object i has triangles[starts[i]] up to triangles[starts[i + 1]].
typedef struct gz_objects {
  uint32_t count;
  uint32_t *starts, *triangles;
  size_t *name_offsets;
  char *names;
} gz_objects;

struct graze_mesh {
  atomic_size_t references;
  uint32_t vertex_count, triangle_count; ///< both at least 1
  graze_vec3 *vertices;
  uint32_t *indices;   ///< three to a triangle
  double deflection;   ///< see graze_mesh_deflection
  graze_bounds bounds; ///< of the triangles
  graze_bounds extent; ///< of all the vertices, used or not
  /// The tree that all rigid instances share. tree/ sets both, and the mesh calls the second last.
  _Atomic(struct graze_tree *) shared_tree;
  void (*destroy_shared_tree)(struct graze_tree *tree);
  /// For a union of shapes or a file's objects, the triangle after the last of each part; else 0
  /// and NULL.
  uint32_t part_count, *part_ends;
  _Atomic(struct gz_topology *) topology; ///< read it through gz_mesh_topology
  /// What it encloses. query/solid sets both when first needed.
  _Atomic(struct gz_closure *) closure;
  void (*destroy_closure)(struct gz_closure *closure);
  _Atomic(struct gz_surface_order *) surface_order; ///< one block, which contact/ makes
  gz_objects objects;
  struct gz_round_parts *round; ///< the true shapes that its triangles stand for, or NULL
  double sag;                   ///< those and the triangles are within this of each other
  uint64_t face_hash;           ///< of a file's faces before they were cut; 0 if all were triangles
};

/// The bounds of its triangles, if its vertices were these.
graze_bounds gz_mesh_bounds_at(const graze_mesh *mesh, const graze_vec3 *vertices);

/// Refuses counts that are zero or past the limits.
graze_status gz_mesh_check_counts(uint64_t vertex_count, uint64_t triangle_count);

/// A mesh whose arrays the caller fills in, and then hands to gz_mesh_finish.
graze_status gz_mesh_begin(uint64_t vertex_count, uint64_t triangle_count, graze_mesh **draft);

/// As gz_mesh_begin, but takes over two arrays from gz_alloc, even when it fails.
graze_status gz_mesh_adopt(graze_vec3 *vertices, size_t vertex_count, uint32_t *indices,
                           size_t triangle_count, graze_mesh **draft);

/// Checks a draft and works out its bounds. Releases it on failure.
graze_status gz_mesh_finish(graze_mesh *draft, graze_mesh **mesh);

/// Fails, saying why `v` is not within the limits.
graze_status gz_refuse_vertex(graze_vec3 v, graze_status if_not_finite);

graze_status gz_check_scale(graze_vec3 scale);

/// Scales a draft in place, as graze_mesh_scaled describes.
void gz_mesh_scale_draft(graze_mesh *draft, graze_vec3 scale);

/// Sets welded[i] to the lowest vertex at the position of vertex i. -0 equals 0.
graze_status gz_weld(const graze_vec3 *vertices, uint32_t count, uint32_t *welded);

#endif
