// A contact's point and normal, from its intersecting triangles.
#ifndef GZ_QUERY_MANIFOLD_H
#define GZ_QUERY_MANIFOLD_H

#include "geometry/segment.h"
#include "query/distance.h"

/// One body of a contact, as it was. No tree is needed, so this may be a stored copy.
typedef struct gz_contact_side {
  graze_mesh *mesh;
  bool solid;
  /// The middle of the body's bounds in its own frame, placed in the world. It must come from
  /// vertices alone; the rest shape's will do.
  graze_vec3 center;
} gz_contact_side;

typedef struct gz_contact_faces {
  gz_contact_side sides[2];
  const graze_triangle_pair *pairs; ///< sorted
  size_t count;                     ///< at least 1
  /// Gives the two world triangles of pairs[index].
  void (*triangles)(const void *context, size_t index, gz_triangle *a, gz_triangle *b);
  const void *context;
} gz_contact_faces;

/// A point of a mesh that follows its vertices.
typedef struct gz_surface_point {
  uint32_t triangle;
  double weights[3]; ///< of its corners
} gz_surface_point;

typedef struct gz_manifold {
  graze_vec3 point, normal; ///< the normal is unit, from a to b
  gz_surface_point on_a, on_b;
} gz_manifold;

/// Fills in a segment for each pair.
void gz_contact_segments(const gz_contact_faces *faces, graze_segment *segments);

/// `segments` are those of gz_contact_segments. Where the triangles leave the normal's sign open,
/// it builds the shared tree of a solid side's mesh, and so may run out of memory.
graze_status gz_surface_manifold(const gz_contact_faces *faces, const graze_segment *segments,
                                 gz_manifold *manifold);

/// For an inside contact. The point is the inner body's nearest point, and the normal runs from a's
/// nearest point to b's.
graze_status gz_inside_manifold(gz_scratch *scratch, const gz_placed *a, const gz_placed *b,
                                bool a_is_inner, gz_manifold *manifold);

/// Where the point lies on the mesh at rest.
graze_vec3 gz_rest_point(const graze_mesh *mesh, const gz_surface_point *point);

#endif
