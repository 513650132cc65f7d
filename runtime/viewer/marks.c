#include "viewer/marks.h"

#include <stdlib.h>

/// These two are by the height of the view at the camera's target.
#define GRID_REACH 1.15
#define NORMAL_LENGTH 0.085

enum {
  GRID_PIECES = 8,
  MAJOR_EVERY = 5,
  MOST_GRID_LINES = 100,
  MOST_NORMALS = 200,
};

static double view_height(const gz_pen *pen) {
  return 2 * pen->camera->slope * pen->camera->distance;
}

/// A chord of the grid's disc, `offset` from its middle; both are by its radius.
static void draw_chord(const gz_pen *pen, graze_vec3 middle, graze_vec3 radius, double offset,
                       float width, gz_color color) {
  double reach = sqrt(gz_max(1 - offset * offset, 0));
  graze_vec3 last = middle;
  gz_color last_color = 0;
  for (int i = 0; i <= GRID_PIECES; i++) {
    double along = reach * (2.0 * i / GRID_PIECES - 1);
    double strength = gz_max(1 - offset * offset - along * along, 0);
    graze_vec3 point = gz_add(middle, gz_scale(radius, along));
    gz_color faded = gz_color_fade(color, strength * strength);
    if (i > 0) {
      gz_pen_fading_line(pen, last, point, width, last_color, faded);
    }
    last = point;
    last_color = faded;
  }
}

void gz_draw_ground_grid(const gz_pen *pen, double height, double spacing, gz_color color,
                         const gz_color axes[2]) {
  graze_vec3 target = pen->camera->target;
  double radius = gz_min(GRID_REACH * view_height(pen), MOST_GRID_LINES * spacing);
  int count = (int)(radius / spacing) + 1;
  pen->canvas->behind = GZ_BEHIND_HIDDEN;
  for (int axis = 0; axis < 2; axis++) {
    double center = axis ? target.x : target.y;
    for (int i = -count; i <= count; i++) {
      double line = round(center / spacing) + i, across = line * spacing;
      graze_vec3 middle =
          axis ? gz_vec(across, target.y, height) : gz_vec(target.x, across, height);
      gz_color shade = fmod(line, MAJOR_EVERY) == 0 ? color : gz_color_fade(color, 0.45);
      draw_chord(pen, middle, axis ? gz_vec(0, radius, 0) : gz_vec(radius, 0, 0),
                 (across - center) / radius, line == 0 ? 1.5f : 1, line == 0 ? axes[axis] : shade);
    }
  }
  pen->canvas->behind = GZ_BEHIND_SHOWN;
}

typedef struct hit_triangle {
  const gz_frame_body *body;
  uint32_t id;
  graze_pose pose;
} hit_triangle;

typedef GZ_ARRAY(hit_triangle) hit_list;

static int compare_hits(const void *first, const void *second) {
  const hit_triangle *a = first, *b = second;
  if (a->body != b->body) {
    return a->body < b->body ? -1 : 1;
  }
  return (a->id > b->id) - (a->id < b->id);
}

static graze_status list_hits(hit_list *hits, const gz_frame *frame, graze_contact *contact,
                              size_t stride) {
  graze_contact_info info = graze_contact_get_info(contact);
  const graze_triangle_pair *pairs;
  size_t count = 0;
  GZ_TRY(info.count > 0 ? graze_contact_triangles(contact, &pairs, &count) : GRAZE_OK);
  const gz_frame_body *a = gz_frame_find(frame, info.a.generation);
  const gz_frame_body *b = gz_frame_find(frame, info.b.generation);
  for (size_t i = 0; a && b && i < count; i += stride) {
    GZ_TRY(GZ_PUSH(hits, (hit_triangle){a, pairs[i].a, info.pose_a}));
    GZ_TRY(GZ_PUSH(hits, (hit_triangle){b, pairs[i].b, info.pose_b}));
  }
  return GRAZE_OK;
}

static gz_triangle place_hit(const hit_triangle *hit) {
  const uint32_t *corners = &graze_mesh_indices(hit->body->look->mesh)[3 * (size_t)hit->id];
  gz_transform transform = gz_transform_of(hit->pose);
  gz_triangle triangle;
  for (int i = 0; i < 3; i++) {
    triangle.corners[i] =
        gz_transform_point(&transform, gz_frame_body_vertices(hit->body)[corners[i]]);
  }
  return triangle;
}

/// Draws each triangle once, however many pairs and contacts it is in.
static graze_status draw_hits(const gz_pen *pen, hit_triangle *hits, size_t count, gz_color color) {
  gz_triangle *triangles = gz_alloc(count, sizeof *triangles);
  if (!triangles) {
    return gz_out_of_memory();
  }
  qsort(hits, count, sizeof *hits, compare_hits);
  size_t placed = 0;
  for (size_t i = 0; i < count; i++) {
    if (i == 0 || compare_hits(&hits[i - 1], &hits[i]) != 0 ||
        !gz_pose_equal(hits[i - 1].pose, hits[i].pose)) {
      triangles[placed++] = place_hit(&hits[i]);
    }
  }
  pen->canvas->behind = GZ_BEHIND_FAINT;
  gz_pen_triangles(pen, triangles, placed, color);
  pen->canvas->behind = GZ_BEHIND_SHOWN;
  gz_free(triangles);
  return GRAZE_OK;
}

static bool is_hidden(const gz_frame *frame, graze_body_id a, graze_body_id b) {
  const gz_frame_body *one = gz_frame_find(frame, a.generation),
                      *other = gz_frame_find(frame, b.generation);
  return (one && one->hidden) || (other && other->hidden);
}

static bool shows_details(const gz_frame *frame, const graze_contact *contact) {
  graze_contact_info info = graze_contact_get_info(contact);
  return info.detail == GRAZE_DETAIL_ALL && !is_hidden(frame, info.a, info.b);
}

static graze_status draw_triangles(const gz_pen *pen, const gz_frame *frame, size_t stride,
                                   gz_color color) {
  hit_list hits = {0};
  graze_status status = GRAZE_OK;
  for (size_t i = 0; i < frame->touches.count && status == GRAZE_OK; i++) {
    graze_contact *contact = frame->touches.items[i].contact;
    status = shows_details(frame, contact) ? list_hits(&hits, frame, contact, stride) : GRAZE_OK;
  }
  if (status == GRAZE_OK && hits.count > 0) {
    status = draw_hits(pen, hits.items, hits.count, color);
  }
  gz_free(hits.items);
  return status;
}

static graze_status draw_segments(const gz_pen *pen, graze_contact *contact, size_t stride,
                                  const gz_contact_style *style) {
  const graze_segment *segments;
  size_t count;
  GZ_TRY(graze_contact_segments(contact, &segments, &count));
  for (int halo = 1; halo >= 0; halo--) {
    for (size_t i = 0; i < count; i += stride) {
      gz_pen_line(pen, segments[i].from, segments[i].to, halo ? 4.5f : 2.2f,
                  halo ? gz_color_fade(style->halo, 0.6) : style->segments);
    }
  }
  return GRAZE_OK;
}

static graze_status draw_normal(const gz_pen *pen, graze_contact *contact, float size,
                                const gz_contact_style *style) {
  gz_pen small = {pen->canvas, pen->camera, pen->scale * size};
  graze_vec3 point, normal;
  GZ_TRY(graze_contact_point(contact, &point, &normal));
  graze_vec3 tip = gz_add(point, gz_scale(normal, size * NORMAL_LENGTH * view_height(pen)));
  for (int halo = 1; halo >= 0; halo--) {
    gz_color color = halo ? style->halo : style->normals;
    gz_pen_arrow(&small, point, tip, halo ? 5 : 2.5f, color);
    gz_pen_line(&small, point, point, halo ? 10 : 7, color);
  }
  return GRAZE_OK;
}

static void draw_clearance(const gz_pen *pen, const graze_approach *approach,
                           const gz_contact_style *style) {
  for (int halo = 1; halo >= 0; halo--) {
    gz_color color = halo ? style->halo : style->clearances;
    gz_pen_line(pen, approach->point_a, approach->point_b, halo ? 4.5f : 2, color);
    gz_pen_line(pen, approach->point_a, approach->point_a, halo ? 9 : 6, color);
    gz_pen_line(pen, approach->point_b, approach->point_b, halo ? 9 : 6, color);
  }
}

graze_status gz_draw_contacts(const gz_pen *pen, const gz_frame *frame,
                              const gz_contact_style *style) {
  const gz_frame_contact *touches = frame->touches.items;
  size_t pairs = 0;
  for (size_t i = 0; i < frame->touches.count; i++) {
    pairs += graze_contact_get_info(touches[i].contact).count;
  }
  size_t stride = pairs / style->most_pairs + 1;
  GZ_TRY(draw_triangles(pen, frame, stride, style->triangles));
  for (size_t i = 0; i < frame->touches.count; i++) {
    if (shows_details(frame, touches[i].contact)) {
      GZ_TRY(draw_segments(pen, touches[i].contact, stride, style));
    }
  }
  for (size_t i = 0; i < frame->approaches.count; i++) {
    const graze_approach *approach = &frame->approaches.items[i];
    if (approach->distance > 0 && !is_hidden(frame, approach->a, approach->b)) {
      draw_clearance(pen, approach, style);
    }
  }
  // The more there are, the smaller, or they would hide the bodies.
  float normal_size = glm_clamp(2 / sqrtf(frame->touches.count + 1), 0.5f, 1);
  for (size_t i = 0; i < frame->touches.count && i < MOST_NORMALS; i++) {
    if (shows_details(frame, touches[i].contact)) {
      GZ_TRY(draw_normal(pen, touches[i].contact, normal_size, style));
    }
  }
  return GRAZE_OK;
}
