// The steps that work out a closure, and what they share.
//
// The invariant: the rim of the kept triangles and the caps together is `edges`. Each step replaces
// some edges by others, and adds the triangles in between as caps, until no edge is left.
#ifndef GZ_QUERY_SOLID_REPAIR_H
#define GZ_QUERY_SOLID_REPAIR_H

#include "base/forest.h"
#include "mesh/holes.h"
#include "query/solid/closure.h"

/// Here a *patch* is a shell as the topology has it, before seams and caps join some together.
typedef struct gz_rim_edge {
  uint32_t from, to; ///< welded vertices, in the order of most of the patch's triangles
  uint32_t patch, triangle;
} gz_rim_edge;

typedef struct gz_cap {
  uint32_t corners[3]; ///< wound as its patch is
  uint32_t patch;
} gz_cap;

typedef struct gz_repair {
  graze_mesh *mesh;
  const gz_topology *topology;
  gz_closure *closure;
  GZ_ARRAY(gz_rim_edge) edges;
  GZ_ARRAY(gz_cap) caps;
  uint32_t patch_count;
  uint32_t *forest; ///< of patches
  bool *twisted;    ///< for each patch, whether it closed a ring that no winding suits
} gz_repair;

static inline void gz_join_patches(gz_repair *repair, uint32_t a, uint32_t b, bool reversed) {
  repair->twisted[a] |= !gz_forest_unite(repair->forest, a, b, reversed);
}

static inline graze_vec3 gz_twice_area(const graze_vec3 *vertices, const uint32_t corners[3]) {
  graze_vec3 origin = vertices[corners[0]];
  return gz_cross(gz_sub(vertices[corners[1]], origin), gz_sub(vertices[corners[2]], origin));
}

/// For a mesh that is not manifold. Marks the topology's shells that are `unsound`: open, branched
/// or doubled. Lists their triangles, each face once, with the likeliest inner walls last.
graze_status gz_drop_doubles(const gz_repair *repair, bool *unsound, gz_index_list *kept);

/// Closes cracks and T-junctions.
graze_status gz_sew_cracks(gz_repair *repair);

/// Closes all that is left.
graze_status gz_cap_holes(gz_repair *repair);

#endif
