// The programs that light bodies, and the shadow map that they read.
#ifndef GZ_VIEWER_SHADING_H
#define GZ_VIEWER_SHADING_H

#include "viewer/camera.h"
#include "viewer/gl.h"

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
typedef struct gz_instance {
  float rows[3][4]; ///< from the model's frame to the stage's
  float color[4];   ///< sRGB
  float stripes;    ///< how much light they take away, from 0 to 1
} gz_instance;

/// All zeros is ready for use. Closing the window frees what it holds.
typedef struct gz_shading {
  GLuint programs[GZ_SHADOWS_COUNT][GZ_PASS_COUNT];
  GLuint shadow_maps[GZ_SHADOWS_COUNT], framebuffers[GZ_SHADOWS_COUNT];
} gz_shading;

/// Binds and clears the shadow map, for GZ_PASS_DEPTH.
void gz_shading_bind_shadow_map(gz_shading *shading, gz_shadows shadows);

graze_status gz_shading_use(gz_shading *shading, gz_pass pass, gz_shadows shadows,
                            const gz_camera *camera);

#endif
