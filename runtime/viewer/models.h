// What the viewer keeps for each mesh that it has drawn lately: OpenGL's buffers, and a tree of its
// own for the overlays. Rigid instances share a model, and each body that deforms has one.
#ifndef GZ_VIEWER_MODELS_H
#define GZ_VIEWER_MODELS_H

#include "graze/tree.h"
#include "viewer/frame.h"
#include "viewer/gl.h"

typedef struct gz_shaded_vertex {
  float position[3]; ///< (vertex - origin) / unit
  float normal[3];   ///< of any length
} gz_shaded_vertex;

/// A mesh as it is shaded: smooth across gentle edges, with its vertices split along creases.
typedef struct gz_shaded_mesh {
  uint32_t *indices; ///< three to a triangle
  uint32_t *sources; ///< the mesh's vertex behind each shaded one
  size_t index_count, vertex_count;
  bool faces_out; ///< it is closed and wound outward, so no back face can be seen from outside
} gz_shaded_mesh;

/// The creases are those of the rest shape. Free the surface even if this fails.
graze_status gz_shaded_mesh_build(const graze_mesh *mesh, gz_shaded_mesh *surface);
void gz_shaded_mesh_free(gz_shaded_mesh *surface);

/// Fills `shaded` from the mesh's vertices in any shape.
void gz_shaded_mesh_shade(const gz_shaded_mesh *surface, const graze_vec3 *vertices,
                          graze_vec3 origin, double unit, gz_shaded_vertex *shaded);

typedef struct gz_model {
  graze_mesh *mesh;
  uint32_t owner; ///< 0 if it is shared
  gz_shaded_mesh surface;
  GLuint array, buffers[2];
  graze_vec3 origin; ///< the buffers hold (vertex - origin) / unit, which is within a unit ball
  double unit;
  graze_tree *tree;
  uint64_t buffer_serial, tree_serial; ///< of the shapes that they hold
  uint64_t last_used;
  uint32_t order; ///< the first body that was drawn with it
} gz_model;

/// All zeros is an empty set.
typedef struct gz_models {
  GZ_ARRAY(gz_model *) sorted;
  GZ_ARRAY(gz_shaded_vertex) shaded;
  uint64_t clock;
} gz_models;

void gz_models_free(gz_models *models);

/// Called once for each picture. Frees the models that have long been unused.
void gz_models_age(gz_models *models);

/// A body's model, with its present shape in the buffers.
graze_status gz_models_get(gz_models *models, const gz_frame_body *body, gz_model **model);

/// Its model's tree, fitted to its present shape.
graze_status gz_models_tree(gz_models *models, const gz_frame_body *body, graze_tree **tree);

/// The first body along a ray, and where it is met. For a miss, the distance is infinite.
graze_status gz_models_pick(gz_models *models, const gz_frame *frame, graze_vec3 origin,
                            graze_vec3 direction, uint32_t *id, graze_tree_hit *nearest);

#endif
