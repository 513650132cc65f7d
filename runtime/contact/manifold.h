// A contact's point and normal, from its intersecting triangles.
#ifndef GZ_CONTACT_MANIFOLD_H
#define GZ_CONTACT_MANIFOLD_H

#include "geometry/segment.h"
#include "graze/contact.h"
#include "query/distance/distance.h"

/// One body of a contact, as it was. No tree is needed, so this may be a stored copy.
typedef struct gz_contact_side {
  graze_body_id id;
  graze_mesh *mesh; ///< its rest shape
  graze_pose pose;
  /// For a deforming body, its triangle of each pair, in its own frame. Otherwise NULL.
  gz_triangle *triangles;
  gz_fill solid;
  bool deforms;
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
  graze_vec3 offset; ///< from there to a round part's true surface, or to a cap
} gz_surface_point;

typedef struct gz_manifold {
  graze_vec3 point, normal; ///< the normal is unit, from a to b
  gz_surface_point on_a, on_b;
} gz_manifold;

/// Fills in a segment for each pair.
graze_status gz_contact_segments(const gz_contact_faces *faces, graze_segment *segments);

/// `segments` are those of gz_contact_segments. Where the triangles leave the normal's sign open,
/// it builds the shared tree of a solid side's mesh, and so may run out of memory.
graze_status gz_surface_manifold(const gz_contact_faces *faces, const graze_segment *segments,
                                 gz_manifold *manifold);

/// For an inside contact. The point is the inner body's nearest point, and the normal runs from a's
/// nearest point to b's.
graze_status gz_inside_manifold(gz_context *context, const gz_instance *a, const gz_instance *b,
                                bool a_is_inner, gz_manifold *manifold);

/// Where the point lies on the mesh at rest.
graze_vec3 gz_rest_point(const graze_mesh *mesh, const gz_surface_point *point);

/// A contact's normal, chosen among those of its faces: unit, from a to b. `point` is the
/// contact's.
graze_status gz_contact_normal(const gz_contact_faces *faces, const graze_segment *segments,
                               graze_vec3 point, graze_vec3 *normal);

// For contacts of round parts.

/// A pair of drawn triangles that only stands for a touch gets the point of that touch.
graze_status gz_mend_round_segments(const gz_contact_faces *faces, graze_segment *segments);

/// Moves a manifold that was found from the drawn triangles, at the pair `chosen`, to the true
/// shapes.
graze_status gz_refine_round_manifold(const gz_contact_faces *faces, size_t chosen,
                                      gz_manifold *manifold);

/// Sets the offset that takes a point of a drawn triangle to a world point.
void gz_lift_to_round(gz_surface_point *anchor, const graze_mesh *mesh,
                      const gz_transform *transform, graze_vec3 point);

#endif
