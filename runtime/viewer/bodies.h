// Draws a frame's bodies: lit, shadowed, and with one call for all instances of a mesh.
#ifndef GZ_VIEWER_BODIES_H
#define GZ_VIEWER_BODIES_H

#include "viewer/camera.h"
#include "viewer/models.h"

typedef enum gz_pass {
  GZ_PASS_DEPTH, ///< into the shadow map
  GZ_PASS_LIT,
  GZ_PASS_PLAIN,  ///< an instance's colour, unlit
  GZ_PASS_GROUND, ///< a pool of light that shadows fall on; it makes its own four vertices
  GZ_PASS_COUNT,
} gz_pass;

typedef enum gz_shadows {
  GZ_SHADOWS_NONE,
  GZ_SHADOWS_HARD,
  GZ_SHADOWS_SOFT,
  GZ_SHADOWS_COUNT,
} gz_shadows;

/// Attributes 2 to 6, beside a model's position and normal.
typedef struct gz_draw_instance {
  float rows[3][4]; ///< from the model's frame to the stage's
  float color[4];   ///< sRGB
  float stripes;    ///< how much light they take away, from 0 to 1
  float faded;      ///< 1 if the alpha is over the background alone, and else 0
} gz_draw_instance;

/// All zeros is ready for use. Closing the window frees what it holds.
typedef struct gz_shading {
  GLuint programs[GZ_SHADOWS_COUNT][GZ_PASS_COUNT];
  GLuint shadow_maps[GZ_SHADOWS_COUNT], framebuffers[GZ_SHADOWS_COUNT];
} gz_shading;

/// Binds and clears the shadow map, for GZ_PASS_DEPTH.
void gz_shading_bind_shadow_map(gz_shading *shading, gz_shadows shadows);

graze_status gz_shading_use(gz_shading *shading, gz_pass pass, gz_shadows shadows,
                            const gz_camera *camera);

enum {
  GZ_MOST_PALETTE_COLORS = 16
};

/// One of a pair that is shown alone: a body, or one region of it.
typedef struct gz_isolated {
  uint32_t id;
  gz_color color;
  const uint32_t *regions; ///< of each triangle; NULL for the whole body
  uint32_t region;
} gz_isolated;

typedef struct gz_body_style {
  /// If the first has an id, these two are drawn over the others, which are `faded`.
  gz_isolated isolated[2];
  gz_color faded;
  gz_color palette[GZ_MOST_PALETTE_COLORS]; ///< for bodies with no colour, by spawn order
  size_t palette_count;
  gz_color floor; ///< for a floor with no colour
  /// Each is laid over a body's own colour, as thickly as its alpha says. Of two bodies in
  /// contact, the smaller is `touching` and the larger `touched`, so that they can be told apart.
  gz_color touching, touched, near, selected;
  gz_color wire;   ///< of triangles' edges; 0 for none
  gz_color ground; ///< of the ground where there is no floor; 0 for none
  double ground_height;
  uint32_t selected_id;
  bool see_through;
  bool
      cull; ///< leave out the back faces of opaque, closed bodies: only the camera inside sees them
  gz_shadows shadows;
  size_t most_shadowed_triangles; ///< a scene with more casts no shadows
} gz_body_style;

typedef struct gz_drawn_body gz_drawn_body;

/// All zeros is ready for use. Its owner frees `drawn`.
typedef struct gz_body_renderer {
  gz_shading shading;
  GZ_ARRAY(gz_drawn_body) drawn;
  GLuint buffer, empty_array;
} gz_body_renderer;

/// Draws into the bound framebuffer, which is `height` pixels high.
graze_status gz_draw_bodies(gz_body_renderer *renderer, gz_models *models, const gz_frame *frame,
                            const gz_camera *camera, const gz_body_style *style, int height);

#endif
