// Draws shapes of the world on a canvas, through a camera.
#ifndef GZ_VIEWER_PEN_H
#define GZ_VIEWER_PEN_H

#include "geometry/transform.h"
#include "viewer/canvas.h"

typedef struct gz_pen {
  gz_canvas *canvas;
  const gz_camera *camera;
  float scale; ///< pixels for each unit of a line's width
} gz_pen;

/// A box about `center`, whose three `edges` each run from there to the middle of a face.
typedef struct gz_box {
  graze_vec3 center, edges[3];
} gz_box;

gz_box gz_box_of_bounds(graze_bounds bounds);
gz_box gz_box_placed(gz_box box, const gz_transform *transform);

void gz_pen_line(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width, gz_color color);
void gz_pen_fading_line(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width,
                        gz_color from_color, gz_color to_color);
void gz_pen_dashes(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width, gz_color color);
void gz_pen_arrow(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width, gz_color color);
/// Filled, and the fainter the more of the picture it covers, so that a floor hides nothing.
void gz_pen_triangle(const gz_pen *pen, const graze_vec3 corners[3], gz_color color);
void gz_pen_box(const gz_pen *pen, gz_box box, float width, gz_color color, bool dashed);

#endif
