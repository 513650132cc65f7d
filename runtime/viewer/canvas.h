// Everything that is not a body: smooth lines, rounded boxes, triangles and text, in pixels.
// Shapes are gathered, and drawn in their order by gz_canvas_flush, which reports any failure.
#ifndef GZ_VIEWER_CANVAS_H
#define GZ_VIEWER_CANVAS_H

#include "viewer/camera.h"
#include "viewer/fonts.h"

typedef enum gz_paint {
  GZ_PAINT_OPAQUE, ///< not blended, which spares a software renderer what is under it
  GZ_PAINT_FLAT,
  GZ_PAINT_ROUNDED, ///< a box with round corners, from its signed distance
  GZ_PAINT_GLYPH,
  GZ_PAINT_COUNT,
} gz_paint;

/// What becomes of the part of a shape that is behind a body.
typedef enum gz_behind {
  GZ_BEHIND_SHOWN,
  GZ_BEHIND_FAINT,
  GZ_BEHIND_HIDDEN,
} gz_behind;

/// All zeros is one that is not started.
typedef struct gz_canvas {
  GZ_ARRAY(struct vertex) vertices;
  GZ_ARRAY(uint32_t) indices;
  GZ_ARRAY(struct draw_call) calls;
  gz_behind behind; ///< applies to the shapes that follow
  bool out_of_memory;
  gz_fonts fonts;
  GLuint programs[GZ_PAINT_COUNT], array, buffers[2];
} gz_canvas;

/// Free it even if this fails.
graze_status gz_canvas_start(gz_canvas *canvas);
void gz_canvas_free(gz_canvas *canvas);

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
