// A perspective camera. Points reach OpenGL in the stage's frame, (world - target) / distance, so
// floats and one depth range serve a scene of any size, anywhere.
#ifndef GZ_VIEWER_CAMERA_H
#define GZ_VIEWER_CAMERA_H

#include <cglm/cglm.h>

#include "geometry/vec.h"

typedef struct gz_camera {
  graze_vec3 target, right, up, forward; ///< the three axes are orthonormal
  double distance;                       ///< from the eye to the target
  double slope;                          ///< the tangent of half the vertical field of view
  int width, height; ///< of what it shows, in pixels from the picture's top left
  /// A section: bodies are cut away where dot(section_normal, point) > section_offset. All zeros is
  /// none.
  graze_vec3 section_normal;
  double section_offset;
} gz_camera;

/// A place in the picture, in pixels, and its depth from -1 to 1.
typedef struct gz_pixel {
  float x, y, depth;
} gz_pixel;

static inline graze_vec3 gz_camera_to_stage(const gz_camera *camera, graze_vec3 point) {
  return gz_scale(gz_sub(point, camera->target), 1 / camera->distance);
}

static inline graze_vec3 gz_camera_eye(const gz_camera *camera) {
  return gz_sub(camera->target, gz_scale(camera->forward, camera->distance));
}

static inline void gz_to_floats(graze_vec3 v, float *floats) {
  floats[0] = (float)v.x;
  floats[1] = (float)v.y;
  floats[2] = (float)v.z;
}

void gz_camera_matrix(const gz_camera *camera, mat4 clip_from_stage);

/// The direction of the ray from the eye through a pixel.
graze_vec3 gz_camera_ray(const gz_camera *camera, double x, double y);

/// Whether any of a sphere may be in the picture.
bool gz_camera_sees(const gz_camera *camera, graze_vec3 center, double radius);

enum {
  GZ_MOST_CLIPPED_CORNERS = 8
};

/// Projects a point, a segment or a triangle, cut to what is in view. Gives the number of corners
/// that are left: none, or at least as many as it was given.
int gz_camera_project(const gz_camera *camera, const graze_vec3 *corners, int count,
                      gz_pixel pixels[GZ_MOST_CLIPPED_CORNERS]);

#endif
