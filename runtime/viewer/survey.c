#include "viewer/survey.h"

/// A floor's height is less than this part of its width.
#define FLATNESS 0.15

static bool is_flat(graze_bounds box) {
  graze_vec3 half = gz_bounds_half(box);
  return half.z < FLATNESS * gz_min(half.x, half.y);
}

static bool lies_under(graze_bounds flat, graze_bounds others) {
  graze_vec3 half = gz_bounds_half(flat), other_half = gz_bounds_half(others);
  return gz_bounds_center(flat).z < others.min.z + other_half.z / 4 &&
         half.x * half.y > other_half.x * other_half.y / 2;
}

void gz_frame_survey(gz_frame *frame) {
  gz_figure *figures = frame->figures.items;
  graze_bounds upright = gz_bounds_empty();
  double lowest = INFINITY;
  for (size_t i = 0; i < frame->figures.count; i++) {
    if (figures[i].look->mesh) {
      graze_bounds box = gz_figure_bounds(&figures[i]);
      figures[i].floor = is_flat(box) && !figures[i].shape;
      upright = figures[i].floor ? upright : gz_bounds_merge(upright, box);
      lowest = gz_min(lowest, box.min.z);
    }
  }
  frame->ground = isfinite(lowest) ? lowest : 0;
  for (size_t i = 0; i < frame->figures.count; i++) {
    if (figures[i].floor) {
      graze_bounds box = gz_figure_bounds(&figures[i]);
      figures[i].floor = upright.min.x <= upright.max.x && lies_under(box, upright);
      frame->has_floor |= figures[i].floor;
      frame->ground = figures[i].floor ? gz_max(frame->ground, box.max.z) : frame->ground;
    }
  }
}

/// How far along the ray it meets the triangle, by Möller and Trumbore's method; else infinity.
static double meet_triangle(graze_vec3 origin, graze_vec3 direction, graze_vec3 a, graze_vec3 b,
                            graze_vec3 c) {
  graze_vec3 first = gz_sub(b, a), second = gz_sub(c, a), offset = gz_sub(origin, a);
  graze_vec3 p = gz_cross(direction, second), q = gz_cross(offset, first);
  double volume = gz_dot(first, p);
  double u = gz_dot(offset, p) / volume, v = gz_dot(direction, q) / volume;
  double along = gz_dot(second, q) / volume;
  return u >= 0 && v >= 0 && u + v <= 1 && along > 0 ? along : INFINITY;
}

static double meet_figure(const gz_figure *figure, graze_vec3 origin, graze_vec3 direction) {
  gz_transform transform = gz_transform_of(figure->pose);
  origin = gz_untransform_point(&transform, origin);
  direction = gz_unrotate(&transform, direction);
  graze_bounds box = gz_figure_local_bounds(figure);
  double miss = gz_length(gz_cross(gz_sub(gz_bounds_center(box), origin), direction));
  if (miss > gz_length(gz_bounds_half(box))) {
    return INFINITY;
  }
  const graze_vec3 *vertices = gz_figure_vertices(figure);
  const uint32_t *corners = graze_mesh_indices(figure->look->mesh);
  double nearest = INFINITY;
  for (uint32_t left = graze_mesh_triangle_count(figure->look->mesh); left > 0; left--) {
    nearest = gz_min(nearest, meet_triangle(origin, direction, vertices[corners[0]],
                                            vertices[corners[1]], vertices[corners[2]]));
    corners += 3;
  }
  return nearest;
}

const gz_figure *gz_frame_pick(const gz_frame *frame, graze_vec3 origin, graze_vec3 direction,
                               graze_vec3 *point) {
  direction = gz_normalize(direction);
  const gz_figure *picked = NULL;
  double nearest = INFINITY;
  for (size_t i = 0; i < frame->figures.count; i++) {
    const gz_figure *figure = &frame->figures.items[i];
    double along = figure->look->mesh ? meet_figure(figure, origin, direction) : INFINITY;
    if (along < nearest) {
      nearest = along;
      picked = figure;
      *point = gz_add(origin, gz_scale(direction, along));
    }
  }
  return picked;
}
