#include "viewer/camera.h"

#include <string.h>

#define NEAR_PLANE 0.02
#define FAR_PLANE 1e4
/// Marks are drawn this much nearer than they are, so that one on a surface shows.
#define MARK_BIAS 0.998

enum {
  PLANE_COUNT = 5
};

static double aspect(const gz_camera *camera) {
  return (double)camera->width / camera->height;
}

void gz_camera_matrix(const gz_camera *camera, mat4 clip_from_stage) {
  vec3 eye, up;
  gz_to_floats(gz_scale(camera->forward, -1), eye);
  gz_to_floats(camera->up, up);
  mat4 view, projection;
  glm_lookat(eye, GLM_VEC3_ZERO, up, view);
  glm_perspective(2 * atan(camera->slope), aspect(camera), NEAR_PLANE, FAR_PLANE, projection);
  glm_mat4_mul(projection, view, clip_from_stage);
}

graze_vec3 gz_camera_ray(const gz_camera *camera, double x, double y) {
  double per_pixel = 2 * camera->slope / camera->height;
  double across = (x - camera->width / 2.0) * per_pixel;
  double above = (camera->height / 2.0 - y) * per_pixel;
  return gz_add(camera->forward,
                gz_add(gz_scale(camera->right, across), gz_scale(camera->up, above)));
}

/// To the right of the eye, above it and ahead of it, in units of the camera's distance.
static graze_vec3 to_eye(const gz_camera *camera, graze_vec3 point) {
  graze_vec3 p = gz_camera_to_stage(camera, point);
  return gz_vec(gz_dot(p, camera->right), gz_dot(p, camera->up), gz_dot(p, camera->forward) + 1);
}

/// Negative outside that plane of the frustum.
static double margin(const gz_camera *camera, graze_vec3 p, int plane) {
  double height = p.z * camera->slope, width = height * aspect(camera);
  double margins[PLANE_COUNT] = {p.z - NEAR_PLANE, width - p.x, width + p.x, height - p.y,
                                 height + p.y};
  return margins[plane];
}

bool gz_camera_sees(const gz_camera *camera, graze_vec3 center, double radius) {
  graze_vec3 p = to_eye(camera, center);
  // No margin changes faster than this with distance.
  double steepest = 1 + camera->slope * gz_max(aspect(camera), 1);
  for (int plane = 0; plane < PLANE_COUNT; plane++) {
    if (margin(camera, p, plane) < -steepest * radius / camera->distance) {
      return false;
    }
  }
  return true;
}

/// Sutherland and Hodgman's step, which for a segment does not return from its end to its start.
static int clip(const gz_camera *camera, int plane, graze_vec3 *corners, int count) {
  graze_vec3 kept[2 * GZ_MOST_CLIPPED_CORNERS];
  int kept_count = 0;
  for (int i = 0; i < count; i++) {
    graze_vec3 from = corners[i], to = corners[(i + 1) % count];
    double before = margin(camera, from, plane), after = margin(camera, to, plane);
    if (before >= 0) {
      kept[kept_count++] = from;
    }
    if ((before >= 0) != (after >= 0) && (count > 2 || i == 0)) {
      kept[kept_count++] = gz_lerp(from, to, before / (before - after));
    }
  }
  kept_count = kept_count < GZ_MOST_CLIPPED_CORNERS ? kept_count : GZ_MOST_CLIPPED_CORNERS;
  memcpy(corners, kept, (size_t)kept_count * sizeof *kept);
  return kept_count;
}

int gz_camera_project(const gz_camera *camera, const graze_vec3 *corners, int count,
                      gz_pixel pixels[GZ_MOST_CLIPPED_CORNERS]) {
  graze_vec3 seen[GZ_MOST_CLIPPED_CORNERS];
  for (int i = 0; i < count; i++) {
    seen[i] = to_eye(camera, corners[i]);
  }
  for (int plane = 0; plane < PLANE_COUNT; plane++) {
    count = clip(camera, plane, seen, count);
  }
  for (int i = 0; i < count; i++) {
    double ahead = gz_max(seen[i].z, NEAR_PLANE);
    double scale = camera->height / (2 * camera->slope * ahead);
    double depth = (FAR_PLANE + NEAR_PLANE - 2 * FAR_PLANE * NEAR_PLANE / (ahead * MARK_BIAS)) /
                   (FAR_PLANE - NEAR_PLANE);
    pixels[i] =
        (gz_pixel){camera->width / 2.0 + seen[i].x * scale,
                   camera->height / 2.0 - seen[i].y * scale, gz_max(gz_min(depth, 0.999999), -1)};
  }
  return count;
}
