// The outside of a solid: the faces, and pieces of faces, that have material on just one side.
// Depth is measured to it, and so never to a face that is buried where shells touch or cross.
#ifndef GZ_QUERY_SOLID_BOUNDARY_H
#define GZ_QUERY_SOLID_BOUNDARY_H

#include "query/ray.h"
#include "query/solid/material.h"
#include "query/traverse/iterator.h"

/// Its *faces* are the mesh's triangles and, counting on from those, the `extra` ones.
typedef struct gz_boundary {
  gz_solid solid;
  /// For each of the mesh's triangles: 1 if it is wound outward, -1 if inward, and 0 if it is not
  /// wholly part of the boundary.
  const int8_t *facing;
  /// Caps, and the exposed pieces of other faces, wound outward. Without a tree if there are none.
  gz_instance extra;
  const int8_t *extra_facing; ///< 1 for each of those, and 0 for the tree's spare triangles
  double seam;    ///< shells that are no farther apart than this touch; 0 if nothing is buried
  bool has_faces; ///< false if it is pressed flat
  const struct gz_round_solid *round; ///< see gz_true_boundary_of; otherwise NULL
  gz_face_cache *caches;              ///< see gz_boundary_use_caches; otherwise NULL
} gz_boundary;

/// An order of points, which settles ties whatever order a tree gives them in.
static inline bool gz_precedes(graze_vec3 a, graze_vec3 b) {
  return a.x != b.x ? a.x < b.x : a.y != b.y ? a.y < b.y : a.z < b.z;
}

/// For a filled instance. It is worked out once, and lasts until the instance's vertices move.
graze_status gz_boundary_of(const gz_instance *instance, gz_boundary *boundary);

/// In the world, and wound outward.
gz_triangle gz_boundary_face(const gz_boundary *boundary, uint32_t face);

/// The same in a frame of its own. Its normal is outward, however it is wound.
void gz_boundary_outward_face(const gz_boundary *boundary, uint32_t id, gz_face *face);

/// Has its queries keep the faces that they work out, for a search that makes many.
void gz_boundary_use_caches(gz_boundary *boundary, gz_face_cache caches[2]);

/// As gz_nearest_within.
gz_foot gz_boundary_nearest(const gz_boundary *boundary, graze_vec3 point, double limit,
                            double enough);

/// How far a ray goes before it meets the boundary, or infinity beyond `limit`.
double gz_boundary_ray(const gz_boundary *boundary, graze_vec3 origin, graze_vec3 direction,
                       double limit);

/// Whether a point is in the material, or in a seam between two shells.
graze_status gz_boundary_holds(gz_context *context, const gz_boundary *boundary, graze_vec3 point,
                               bool *within);

/// Appends, in no order, the faces that may come within `margin` of a triangle.
graze_status gz_boundary_near(gz_context *context, const gz_boundary *boundary,
                              const gz_triangle *triangle, double margin, gz_key_list *faces);

#endif
