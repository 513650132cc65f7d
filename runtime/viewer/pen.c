#include "viewer/pen.h"

#define DASH_PERIOD 11
#define HEAD_LENGTH 10
/// A triangle of more square pixels than this starts to fade.
#define SOLID_AREA 900
#define OUTLINED_AREA 40
#define FILL_ALPHA 0.5

gz_box gz_box_of_bounds(graze_bounds bounds) {
  graze_vec3 half = gz_bounds_half(bounds);
  return (gz_box){gz_bounds_center(bounds), {{half.x, 0, 0}, {0, half.y, 0}, {0, 0, half.z}}};
}

gz_box gz_box_placed(gz_box box, const gz_transform *transform) {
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

void gz_pen_triangle(const gz_pen *pen, const graze_vec3 corners[3], gz_color color) {
  gz_pixel seen[GZ_MOST_CLIPPED_CORNERS];
  int count = gz_camera_project(pen->camera, corners, 3, seen);
  double area = 0;
  for (int i = 0; i < count; i++) {
    gz_pixel next = seen[(i + 1) % count];
    area += (seen[i].x * next.y - next.x * seen[i].y) / 2;
  }
  double fade = gz_min(sqrt(SOLID_AREA / (fabs(area) + 1)) * pen->scale, 1);
  gz_canvas_polygon(pen->canvas, seen, count, gz_color_fade(color, FILL_ALPHA * fade));
  gz_color edge = gz_color_fade(color, fade);
  for (int i = 0; i < count && fabs(area) > OUTLINED_AREA; i++) {
    gz_canvas_line(pen->canvas, seen[i], seen[(i + 1) % count], pen->scale, edge, edge);
  }
}

void gz_pen_box(const gz_pen *pen, gz_box box, float width, gz_color color, bool dashed) {
  for (int axis = 0; axis < 3; axis++) {
    for (int corner = 0; corner < 4; corner++) {
      graze_vec3 first = gz_scale(box.edges[(axis + 1) % 3], corner & 1 ? 1 : -1);
      graze_vec3 second = gz_scale(box.edges[(axis + 2) % 3], corner & 2 ? 1 : -1);
      graze_vec3 middle = gz_add(box.center, gz_add(first, second));
      (dashed ? gz_pen_dashes : gz_pen_line)(pen, gz_sub(middle, box.edges[axis]),
                                             gz_add(middle, box.edges[axis]), width, color);
    }
  }
}
