// One body of a contact, in the world, for finding what lies beneath a part of its surface. The
// search passes over triangles by shell and region, which a body's own tree cannot do.
#ifndef GZ_CONTACT_PLACED_SURFACE_H
#define GZ_CONTACT_PLACED_SURFACE_H

#include "base/simd.h"
#include "contact/manifold.h"
#include "geometry/nearest.h"
#include "query/solid/closure.h"

#define GZ_ANY_REGION UINT32_MAX

/// What no pose or shape changes. A mesh keeps it.
typedef struct gz_surface_order {
  /// Eight to a leaf, shell after shell, and within one, neighbours together. A shell's last leaf
  /// is filled up with repeats. Caps are among them.
  uint32_t *faces;
  uint32_t (*corners)[3];      ///< of each face
  uint32_t *cap_owners;        ///< for each cap, a triangle at its rim
  uint32_t *shell_starts;      ///< each one's first leaf
  uint32_t *fan_starts, *fans; ///< the triangles at each welded vertex
} gz_surface_order;

/// Works it out on the first call; any thread may make that.
graze_status gz_mesh_surface_order(graze_mesh *mesh, const gz_surface_order **found);

/// The triangle whose region a face is in. For a cap, the mesh must have its order.
static inline uint32_t gz_owner_of_face(const graze_mesh *mesh, uint32_t face) {
  return face < mesh->triangle_count
             ? face
             : atomic_load(&mesh->surface_order)->cap_owners[face - mesh->triangle_count];
}

enum {
  GZ_MOST_BOX_LEVELS = 12
};

typedef struct gz_eight_boxes {
  float min[3][GZ_LANES], max[3][GZ_LANES];
} gz_eight_boxes;

/// A leaf's triangles. Each lies within its box, between two planes, and behind three more.
typedef struct gz_leaf_prisms {
  gz_eight_boxes boxes;
  float normals[4][3][GZ_LANES]; ///< of its face, and then across each edge; unit or zero
  float highs[4][GZ_LANES], low[GZ_LANES];
} gz_leaf_prisms;

/// All zeros is a new one. It keeps its memory from one placing to the next.
typedef struct gz_placed_surface {
  const graze_mesh *mesh;
  const gz_topology *topology;
  gz_closure *closure;
  const gz_surface_order *order;
  const uint32_t *regions; ///< of each triangle
  gz_fill fill;
  uint32_t face_count; ///< the triangles, and the caps of the shells that are filled
  bool deforms;
  GZ_ARRAY(graze_vec3) vertices;
  GZ_ARRAY(graze_bounds) shell_boxes;
  GZ_ARRAY(gz_face) faces; ///< each made when first needed
  GZ_ARRAY(bool) has_face;

  // The filter's floats are in units of the surface's size, about its middle.
  graze_vec3 origin;
  double per_unit;
  GZ_ARRAY(gz_f4) points;
  /// Level 0 has a box for each leaf, and each next level one for each eight of those.
  GZ_ARRAY(gz_eight_boxes) boxes;
  uint32_t level_starts[GZ_MOST_BOX_LEVELS];
  GZ_ARRAY(gz_leaf_prisms) prisms; ///< each made when first needed
  GZ_ARRAY(bool) has_prisms;
  /// For each box, the gz_region_bit of each of its faces. It is empty until it is needed.
  GZ_ARRAY(uint64_t) region_bits;
} gz_placed_surface;

/// `vertices` are in the body's frame.
graze_status gz_place_surface(const gz_contact_side *side, const graze_vec3 *vertices,
                              const uint32_t *regions, gz_placed_surface *surface);
void gz_placed_surface_free(gz_placed_surface *surface);

static inline gz_triangle gz_placed_triangle(const gz_placed_surface *surface, uint32_t triangle) {
  return gz_closure_face(surface->closure, surface->mesh, surface->vertices.items, triangle);
}

static inline uint32_t gz_placed_region(const gz_placed_surface *surface, uint32_t face) {
  return surface->regions[gz_owner_of_face(surface->mesh, face)];
}

static inline const gz_face *gz_placed_face(const gz_placed_surface *surface, uint32_t face) {
  if (!surface->has_face.items[face]) {
    gz_triangle triangle = gz_placed_triangle(surface, face);
    surface->faces.items[face] = gz_face_of(&triangle);
    surface->has_face.items[face] = true;
  }
  return &surface->faces.items[face];
}

static inline uint64_t gz_region_bit(uint32_t region) {
  return (uint64_t)1 << region % 64;
}

/// Sets `region_bits`, unless that is done.
graze_status gz_mark_surface_regions(gz_placed_surface *surface);

/// False if a shell's box shows that a point is not on its `material` side.
static inline bool gz_shell_may_hold(const gz_placed_surface *surface, uint32_t shell, int material,
                                     graze_vec3 point) {
  return material == 0 || material != -surface->closure->shells[shell].winding ||
         gz_bounds_overlap(surface->shell_boxes.items[shell], (graze_bounds){point, point});
}

/// A part of a surface: a shell, or what it has of one region.
typedef struct gz_patch_query {
  uint32_t shell, region;
  /// For a fold of a shell into itself, the point's place at rest. What lay near it then is its
  /// own neighbourhood, and is passed over.
  const graze_vec3 *rest_point;
  uint32_t hint; ///< a triangle to try first, which the search updates
  /// Unless this is NULL, it takes only some regions, and looks no farther than `limit`.
  bool (*takes)(const void *data, uint32_t region);
  const void *data;
  double limit;
  uint64_t region_bits; ///< 0, or those of all that it takes, if the surface's regions are marked
} gz_patch_query;

typedef struct gz_patch_foot {
  uint32_t triangle, region;
  double distance;
  graze_vec3 point;
  /// 1 if the point is before the patch, as its shell is wound; -1 if behind; 0 if on or beside it.
  int side;
} gz_patch_foot;

/// It gives up, with no side, once it finds the patch to be nearer than `floor`.
GZ_DECLARE_KERNEL(gz_patch_foot, gz_nearest_on_patch,
                  (const gz_placed_surface *surface, gz_patch_query *query, graze_vec3 point,
                   double floor));

/// Appends the triangles of one shell that meet a face of another surface, or of another shell.
GZ_DECLARE_KERNEL(graze_status, gz_list_crossers,
                  (const gz_placed_surface *surface, uint32_t shell, const gz_triangle *face,
                   gz_node_list *found));

/// Sets the boxes from the points, for gz_place_surface.
GZ_DECLARE_KERNEL(void, gz_fit_surface_boxes, (gz_placed_surface * surface));

/// From a foot to the nearest open edge of its shell, but no more than its own distance.
double gz_distance_to_rim(const gz_placed_surface *surface, const gz_patch_foot *foot);

/// The side of a shell that its material is on, or 0 for a sheet.
int gz_material_side(const gz_placed_surface *surface, uint32_t shell);

#endif
