// The true round shapes that some or all of a mesh's triangles stand for.
#ifndef GZ_MESH_ROUND_PARTS_H
#define GZ_MESH_ROUND_PARTS_H

#include "geometry/round.h"
#include "mesh/mesh.h"

typedef struct gz_round_part {
  gz_round round;                          ///< in the mesh's frame
  uint32_t first_triangle, triangle_count; ///< those that draw it
  uint32_t flat_before;                    ///< how many earlier triangles are in no round part
} gz_round_part;

/// One block.
typedef struct gz_round_parts {
  graze_mesh *flat; ///< the triangles of no round part, in their order; NULL if there are none
  /// An index for many parts, else NULL. Its triangle i is part i's axis, and no point of the part
  /// is farther from that than `skeleton_margin`.
  graze_mesh *skeleton;
  double skeleton_margin;
  double least_radius;
  uint32_t count;
  gz_round_part parts[]; ///< in the order of their triangles
} gz_round_parts;

/// As gz_mesh_finish, for a draft that stands for one round shape.
graze_status gz_mesh_finish_round(graze_mesh *draft, gz_round round, double sag, graze_mesh **mesh);

/// As gz_mesh_finish, for the union of some shapes, whose round parts it keeps.
graze_status gz_mesh_finish_union(graze_mesh *draft, const graze_shape *shapes, size_t count,
                                  graze_mesh **mesh);

/// NULL is allowed.
void gz_round_parts_destroy(gz_round_parts *parts);

/// The mesh's own number for a triangle of `flat`.
uint32_t gz_triangle_of_flat(const gz_round_parts *parts, uint32_t flat_triangle);

/// The part that one of the mesh's triangles draws, or NULL.
const gz_round_part *gz_round_part_of(const gz_round_parts *parts, uint32_t triangle);

/// No point of a round part is farther from `point`. `parts` may be NULL.
double gz_round_parts_farthest(const gz_round_parts *parts, graze_vec3 point);

#endif
