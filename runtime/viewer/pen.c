#include "viewer/pen.h"

#define DASH_PERIOD 11
#define HEAD_LENGTH 10
/// A triangle with a longer perimeter than this, in points, starts to fade.
#define SOLID_PERIMETER 160
#define FILL_ALPHA 0.55
/// The part of an edge that a bracket covers.
#define BRACKET 0.15

gz_wire_box gz_wire_box_of_bounds(graze_bounds bounds) {
  graze_vec3 half = gz_bounds_half(bounds);
  return (gz_wire_box){gz_bounds_center(bounds), {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}}};
}

gz_wire_box gz_wire_box_placed(gz_wire_box box, const gz_transform *transform) {
  box.center = gz_transform_point(transform, box.center);
  for (int i = 0; i < 3; i++) {
    box.edges[i] = gz_rotate(transform, box.edges[i]);
  }
  return box;
}

static bool project_ends(const gz_pen *pen, graze_vec3 from, graze_vec3 to, gz_pixel *ends) {
  return gz_camera_project(pen->camera, (graze_vec3[]){from, to}, 2, ends) == 2;
}

void gz_pen_fading_line(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width,
                        gz_color from_color, gz_color to_color) {
  gz_pixel ends[GZ_MOST_CLIPPED_CORNERS];
  if (project_ends(pen, from, to, ends)) {
    gz_canvas_line(pen->canvas, ends[0], ends[1], width * pen->scale, from_color, to_color);
  }
}

void gz_pen_line(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width, gz_color color) {
  gz_pen_fading_line(pen, from, to, width, color, color);
}

static gz_pixel between(const gz_pixel ends[2], float fraction) {
  return (gz_pixel){glm_lerp(ends[0].x, ends[1].x, fraction),
                    glm_lerp(ends[0].y, ends[1].y, fraction),
                    glm_lerp(ends[0].depth, ends[1].depth, fraction)};
}

static float span(const gz_pixel ends[2]) {
  return hypotf(ends[1].x - ends[0].x, ends[1].y - ends[0].y);
}

void gz_pen_dashes(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width, gz_color color) {
  gz_pixel ends[GZ_MOST_CLIPPED_CORNERS];
  if (!project_ends(pen, from, to, ends)) {
    return;
  }
  // A dash at each end, and gaps as long as dashes.
  int parts = 2 * (int)fminf(span(ends) / (DASH_PERIOD * pen->scale), 2000) + 1;
  for (int i = 0; i < parts; i += 2) {
    gz_canvas_line(pen->canvas, between(ends, (float)i / parts),
                   between(ends, (float)(i + 1) / parts), width * pen->scale, color, color);
  }
}

void gz_pen_arrow(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width, gz_color color) {
  gz_pixel ends[GZ_MOST_CLIPPED_CORNERS];
  if (!project_ends(pen, from, to, ends)) {
    return;
  }
  width *= pen->scale;
  gz_canvas_line(pen->canvas, ends[0], ends[1], width, color, color);
  gz_pixel tip = ends[1],
           neck = between(ends, 1 - fminf(HEAD_LENGTH * pen->scale / span(ends), 0.5f));
  for (int side = -1; side <= 1; side += 2) {
    gz_pixel barb = {neck.x + side * (tip.y - neck.y) / 2, neck.y - side * (tip.x - neck.x) / 2,
                     neck.depth};
    gz_canvas_line(pen->canvas, barb, tip, width, color, color);
  }
}

void gz_pen_triangles(const gz_pen *pen, const gz_triangle *triangles, size_t count,
                      gz_color color) {
  // All the faces, and then all the edges, make two calls to OpenGL.
  for (int edges = 0; edges < 2; edges++) {
    for (size_t i = 0; i < count; i++) {
      gz_pixel seen[GZ_MOST_CLIPPED_CORNERS];
      int corners = gz_camera_project(pen->camera, triangles[i].corners, 3, seen);
      float perimeter = 1;
      for (int k = 0; k < corners; k++) {
        perimeter += span((gz_pixel[]){seen[k], seen[(k + 1) % corners]}) / pen->scale;
      }
      double fade = gz_min(SOLID_PERIMETER / perimeter, 1);
      if (!edges) {
        gz_canvas_polygon(pen->canvas, seen, corners, gz_color_fade(color, FILL_ALPHA * fade));
        continue;
      }
      gz_color edge = gz_color_fade(color, sqrt(fade) * gz_min(perimeter / 40, 0.8));
      for (int k = 0; k < corners; k++) {
        gz_canvas_line(pen->canvas, seen[k], seen[(k + 1) % corners], pen->scale, edge, edge);
      }
    }
  }
}

void gz_pen_brackets(const gz_pen *pen, graze_vec3 from, graze_vec3 to, float width,
                     gz_color color) {
  gz_pen_line(pen, from, gz_lerp(from, to, BRACKET), width, color);
  gz_pen_line(pen, to, gz_lerp(to, from, BRACKET), width, color);
}

void gz_pen_box(const gz_pen *pen, gz_wire_box box, gz_stroke *stroke, float width,
                gz_color color) {
  for (int axis = 0; axis < 3; axis++) {
    for (int corner = 0; corner < 4; corner++) {
      graze_vec3 first = gz_scale(box.edges[(axis + 1) % 3], corner & 1 ? 1 : -1);
      graze_vec3 second = gz_scale(box.edges[(axis + 2) % 3], corner & 2 ? 1 : -1);
      graze_vec3 middle = gz_add(box.center, gz_add(first, second));
      stroke(pen, gz_sub(middle, box.edges[axis]), gz_add(middle, box.edges[axis]), width, color);
    }
  }
}
