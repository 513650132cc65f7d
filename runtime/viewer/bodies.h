// Draws a frame's bodies: lit, shadowed, and with one call for all instances of a mesh.
#ifndef GZ_VIEWER_BODIES_H
#define GZ_VIEWER_BODIES_H

#include "viewer/color.h"
#include "viewer/models.h"
#include "viewer/shading.h"

enum {
  GZ_MOST_PALETTE_COLORS = 16
};

typedef struct gz_body_style {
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

/// All zeros is ready for use.
typedef struct gz_body_renderer {
  gz_shading shading;
  GZ_ARRAY(gz_drawn_body) drawn;
  GLuint buffer, empty_array;
} gz_body_renderer;

void gz_body_renderer_free(gz_body_renderer *renderer);

/// Draws into the bound framebuffer, which is `height` pixels high.
graze_status gz_draw_bodies(gz_body_renderer *renderer, gz_models *models, const gz_frame *frame,
                            const gz_camera *camera, const gz_body_style *style, int height);

#endif
