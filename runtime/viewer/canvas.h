// Everything that is not a body: smooth lines, rounded boxes, triangles and text, in pixels.
// Shapes are gathered, and drawn in their order by gz_canvas_flush, which reports any failure.
#ifndef GZ_VIEWER_CANVAS_H
#define GZ_VIEWER_CANVAS_H

#include "viewer/camera.h"
#include "viewer/color.h"
#include "viewer/fonts.h"

typedef struct gz_canvas gz_canvas;

/// What becomes of the part of a shape that is behind a body.
typedef enum gz_behind {
  GZ_BEHIND_SHOWN,
  GZ_BEHIND_FAINT,
  GZ_BEHIND_HIDDEN,
} gz_behind;

graze_status gz_canvas_create(gz_canvas **canvas);
/// NULL is allowed.
void gz_canvas_destroy(gz_canvas *canvas);
gz_fonts *gz_canvas_fonts(gz_canvas *canvas);

/// Applies to the shapes that follow.
void gz_canvas_set_behind(gz_canvas *canvas, gz_behind behind);

void gz_canvas_box(gz_canvas *canvas, float x, float y, float width, float height, float radius,
                   gz_color color);
/// With round ends, so a line of no length is a dot. Its colour runs from one to the other.
void gz_canvas_line(gz_canvas *canvas, gz_pixel from, gz_pixel to, float width, gz_color from_color,
                    gz_color to_color);
/// A convex polygon.
void gz_canvas_polygon(gz_canvas *canvas, const gz_pixel *corners, int count, gz_color color);
/// From its top left corner.
void gz_canvas_text(gz_canvas *canvas, int font, int x, int y, const char *text, gz_color color);

/// Draws into the bound framebuffer, which has this size, and starts afresh.
graze_status gz_canvas_flush(gz_canvas *canvas, int width, int height);

#endif
