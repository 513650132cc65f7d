// What the viewer keeps for each mesh that it has drawn lately: OpenGL's buffers, and a tree of its
// own for the overlays. Rigid instances share a model, and each body that deforms has one.
#ifndef GZ_VIEWER_MODELS_H
#define GZ_VIEWER_MODELS_H

#include "viewer/frame.h"
#include "viewer/gl.h"
#include "viewer/surface.h"

typedef struct gz_model {
  graze_mesh *mesh;
  uint32_t body; ///< 0 if it is shared
  gz_surface surface;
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

/// A figure's model, with its present shape in the buffers.
graze_status gz_models_get(gz_models *models, const gz_figure *figure, gz_model **model);

/// Its model's tree, fitted to its present shape.
graze_status gz_models_tree(gz_models *models, const gz_figure *figure, graze_tree **tree);

#endif
