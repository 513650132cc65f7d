/// Triangle meshes: immutable, counted, and safe to share between worlds and threads.
/// Each call that makes a mesh gives the caller one reference to it.
#ifndef GRAZE_MESH_H
#define GRAZE_MESH_H

#include "graze/pose.h"

/// The largest mesh file that is read.
#define GRAZE_MAX_FILE_BYTES 8000000000u
/// The most corners of one polygon in a file.
#define GRAZE_MAX_POLYGON_CORNERS 100000u

typedef struct graze_mesh graze_mesh;

/// Copies the vertices, and three indices for each triangle, in their order.
GRAZE_API graze_status graze_mesh_create(const graze_vec3 *vertices, size_t vertex_count,
                                         const uint32_t *indices, size_t triangle_count,
                                         graze_mesh **mesh);
/// The same from polygons, which may be concave. `corners` lists the vertices of each in turn, and
/// one with n corners, at least 3, becomes n - 2 triangles.
GRAZE_API graze_status graze_mesh_from_polygons(const graze_vec3 *vertices, size_t vertex_count,
                                                const uint32_t *corners,
                                                const uint32_t *corner_counts, size_t polygon_count,
                                                graze_mesh **mesh);
GRAZE_API graze_mesh *graze_mesh_retain(graze_mesh *mesh);
/// Drops a reference. NULL is allowed.
GRAZE_API void graze_mesh_release(graze_mesh *mesh);

GRAZE_API uint32_t graze_mesh_vertex_count(const graze_mesh *mesh);
GRAZE_API uint32_t graze_mesh_triangle_count(const graze_mesh *mesh);
GRAZE_API const graze_vec3 *graze_mesh_vertices(const graze_mesh *mesh);
/// Three to a triangle.
GRAZE_API const uint32_t *graze_mesh_indices(const graze_mesh *mesh);
/// Of its triangles: a vertex that none uses is left out.
GRAZE_API graze_bounds graze_mesh_bounds(const graze_mesh *mesh);

/// Whether, with equal positions welded, every edge has an even number of triangles.
/// The first call works that out, and so may run out of memory.
GRAZE_API graze_status graze_mesh_is_closed(graze_mesh *mesh, bool *closed);

/// How a mesh's triangles hang together, with equal positions welded.
typedef struct graze_mesh_survey {
  uint32_t shell_count; ///< connected pieces of surface
  /// Two vertices for each edge that has an odd number of triangles. They last as long as the mesh.
  const uint32_t *open_edges;
  size_t open_edge_count;
} graze_mesh_survey;

GRAZE_API graze_status graze_mesh_get_survey(graze_mesh *mesh, graze_mesh_survey *survey);

/// What a mesh encloses, once doubled faces count once, cracks are sewn and holes are capped.
typedef struct graze_enclosure {
  uint32_t solid_shells; ///< closed, or with holes of at most 5% of their area
  uint32_t open_shells;  ///< with larger holes: solid only for GRAZE_SOLID_YES
  uint32_t flat_shells;  ///< that enclose nothing
  uint32_t doubled_triangles, sewn_edges, holes;
  /// The largest share of a shell's area that is cracks and holes: among the solid and the open.
  double closed_share, open_share;
} graze_enclosure;

GRAZE_API graze_status graze_mesh_get_enclosure(graze_mesh *mesh, graze_enclosure *enclosure);

/// Whether a triangle's corners lie exactly on one line. False if there is no such triangle.
GRAZE_API bool graze_mesh_is_degenerate(const graze_mesh *mesh, uint32_t triangle);

/// A fingerprint of the vertices and triangles, the same on every machine and in every release.
/// A file's line ends, comments and encoding don't affect it. It is not cryptographic.
GRAZE_API uint64_t graze_mesh_hash(const graze_mesh *mesh);

/// Whether two meshes differ at most in where their vertices are. Files with the same polygons
/// count as alike, though a polygon's triangles depend on its shape.
GRAZE_API bool graze_mesh_same_faces(const graze_mesh *a, const graze_mesh *b);

/// How far its triangles may lie from the curved surface that they were made from; 0 if they are
/// the surface. Scaled copies and unions keep it, multiplied by the largest factor.
GRAZE_API double graze_mesh_deflection(const graze_mesh *mesh);
/// A copy that has this deflection, which must be finite and at least 0.
GRAZE_API graze_status graze_mesh_with_deflection(const graze_mesh *mesh, double deflection,
                                                  graze_mesh **copy);

/// A copy with each coordinate multiplied by its factor, none of which may be zero. A mirroring
/// scale swaps each triangle's last two corners, so that what faced outward still does.
GRAZE_API graze_status graze_mesh_scaled(const graze_mesh *mesh, graze_vec3 scale,
                                         graze_mesh **scaled);

/// One shape of a union: scaled, then placed.
typedef struct graze_shape {
  const graze_mesh *mesh;
  graze_vec3 scale;
  graze_pose pose;
} graze_shape;

/// One mesh from all the shapes, in their order. A shape within another is not a cavity in it.
GRAZE_API graze_status graze_mesh_unite(const graze_shape *shapes, size_t count, graze_mesh **mesh);

// Primitives are centred on the origin, with Z as their axis. All but the sheet are closed and
// wound outward, and their vertices lie on the ideal surface. For `segments` and `rings`, 0 gives
// the default. A sphere, cylinder, capsule, cone or torus with 0 segments is the true shape to a
// world's queries and steps, also when it is scaled or united; its triangles only draw it.

/// `size` holds the full lengths. Each edge is cut into `segments` (1).
GRAZE_API graze_status graze_mesh_box(graze_vec3 size, uint32_t segments, graze_mesh **mesh);
/// `segments` (32) around the axis, and `rings` (half as many) from pole to pole.
GRAZE_API graze_status graze_mesh_sphere(double radius, uint32_t segments, uint32_t rings,
                                         graze_mesh **mesh);
/// `segments` (32) around the axis, and `rings` (1) along it.
GRAZE_API graze_status graze_mesh_cylinder(double radius, double height, uint32_t segments,
                                           uint32_t rings, graze_mesh **mesh);
/// A cylinder of `height`, which may be 0, with half a sphere added at each end.
GRAZE_API graze_status graze_mesh_capsule(double radius, double height, uint32_t segments,
                                          uint32_t rings, graze_mesh **mesh);
/// Its base is at -height / 2 and its tip at height / 2. Cut as a cylinder is.
GRAZE_API graze_status graze_mesh_cone(double radius, double height, uint32_t segments,
                                       uint32_t rings, graze_mesh **mesh);
/// `segments` (32) around the axis, and `rings` (half as many) around the tube.
GRAZE_API graze_status graze_mesh_torus(double radius, double tube_radius, uint32_t segments,
                                        uint32_t rings, graze_mesh **mesh);
/// A rectangle in the plane z = 0, facing up, cut into `segments` (1) along X and `rings` (as
/// many) along Y. Its vertices go row by row from the low corner, X changing fastest.
GRAZE_API graze_status graze_mesh_sheet(double size_x, double size_y, uint32_t segments,
                                        uint32_t rings, graze_mesh **mesh);

/// A closed polygon, which may be concave and may run either way, but must not cross itself.
typedef struct graze_outline {
  const double (*points)[2];
  size_t count;
} graze_outline;

/// Turns an outline of (radius, z) about Z, in `segments`. For 0 it takes 32, and the mesh has the
/// deflection of those from the round shape.
GRAZE_API graze_status graze_mesh_lathe(const graze_outline *outline, uint32_t segments,
                                        graze_mesh **mesh);
/// Draws an outline of (x, y) out from z = -height / 2 to height / 2. Those after the first are
/// holes in it.
GRAZE_API graze_status graze_mesh_extrude(const graze_outline *outlines, size_t count,
                                          double height, graze_mesh **mesh);

/// The axis that points up in a file. It is turned onto Z.
typedef enum graze_up {
  GRAZE_UP_DEFAULT, ///< what the format or the file says, and else Z
  GRAZE_UP_X,
  GRAZE_UP_Y,
  GRAZE_UP_Z,
} graze_up;

typedef struct graze_load_def {
  graze_up up;
  graze_vec3 scale; ///< applied after the turn
} graze_load_def;

GRAZE_API graze_load_def graze_load_def_default(void);

/// Reads an OBJ, STL, PLY or OFF file, chosen by its extension. `def` may be NULL.
GRAZE_API graze_status graze_mesh_load(const char *path, const graze_load_def *def,
                                       graze_mesh **mesh);
/// The same for a file held in memory. `name` gives the extension, and starts each message.
GRAZE_API graze_status graze_mesh_parse(const char *name, const void *bytes, size_t size,
                                        const graze_load_def *def, graze_mesh **mesh);

/// The named objects of the file that a mesh was read from; 0 for any other mesh.
GRAZE_API uint32_t graze_mesh_object_count(const graze_mesh *mesh);
/// Empty for the triangles that the file puts in no object; NULL if there is no such object.
GRAZE_API const char *graze_mesh_object_name(const graze_mesh *mesh, uint32_t object);
/// A mesh of one object's triangles and the vertices that they use, both in their order.
GRAZE_API graze_status graze_mesh_object(const graze_mesh *mesh, uint32_t object,
                                         graze_mesh **result);

#endif
