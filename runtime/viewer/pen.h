// Draws shapes of the world on a canvas, through a camera.
#ifndef GZ_VIEWER_PEN_H
#define GZ_VIEWER_PEN_H

#include "geometry/transform.h"
#include "geometry/triangle.h"
#include "viewer/canvas.h"

typedef struct gz_pen {
  gz_canvas *canvas;
  const gz_camera *camera;
  float scale; ///< pixels for each unit of a line's width
} gz_pen;

/// A box about `center`, whose three `edges` each run from there to the middle of a face.
typedef struct gz_wire_box {
  graze_vec3 center, edges[3];
} gz_wire_box;

gz_wire_box gz_wire_box_of_bounds(graze_bounds bounds);
gz_wire_box gz_wire_box_placed(gz_wire_box box, const gz_transform *transform);

typedef void gz_stroke(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width,
                       gz_color color);
gz_stroke gz_pen_line, gz_pen_dashes, gz_pen_arrow;
/// Only the two ends of a line.
gz_stroke gz_pen_brackets;

void gz_pen_fading_line(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width,
                        gz_color from_color, gz_color to_color);
/// Each is the fainter the larger it looks, so that a floor's hide nothing.
void gz_pen_triangles(const gz_pen *pen, const gz_triangle *triangles, size_t count,
                      gz_color color);
void gz_pen_box(const gz_pen *pen, gz_wire_box box, gz_stroke *stroke, float width, gz_color color);

#endif
