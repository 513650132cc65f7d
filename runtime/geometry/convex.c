#include "geometry/convex.h"

// Rounding can dent a polygon, so that a plane crosses it more than twice.
static void add_corner(gz_convex *polygon, graze_vec3 corner) {
  if (polygon && polygon->count < GZ_MAX_CORNERS) {
    polygon->corners[polygon->count++] = corner;
  }
}

/// Where the height passes zero. Starting from the nearer end keeps a long edge accurate.
static graze_vec3 crossing(graze_vec3 p, double height_p, graze_vec3 q, double height_q) {
  return fabs(height_p) <= fabs(height_q) ? gz_lerp(p, q, height_p / (height_p - height_q))
                                          : gz_lerp(q, p, height_q / (height_q - height_p));
}

void gz_convex_cut(gz_convex *polygon, const gz_half_space *half, double tolerance,
                   gz_convex *beyond) {
  double heights[GZ_MAX_CORNERS];
  int count = polygon->count;
  bool reaches_beyond = false;
  for (int i = 0; i < count; i++) {
    double height = gz_dot(gz_sub(polygon->corners[i], half->origin), half->normal) - half->offset;
    heights[i] = fabs(height) <= tolerance ? 0 : height;
    reaches_beyond |= heights[i] > 0;
  }
  if (beyond) {
    beyond->count = 0;
  }
  if (!reaches_beyond) {
    return;
  }
  gz_convex whole;
  gz_convex_copy(&whole, polygon);
  polygon->count = 0;
  for (int i = 0; i < count; i++) {
    int next = i + 1 < count ? i + 1 : 0;
    if (heights[i] <= 0) {
      add_corner(polygon, whole.corners[i]);
    }
    if (heights[i] >= 0) {
      add_corner(beyond, whole.corners[i]);
    }
    bool crosses = (heights[i] < 0 && heights[next] > 0) || (heights[i] > 0 && heights[next] < 0);
    if (crosses && (count > 2 || i == 0)) {
      graze_vec3 cut = crossing(whole.corners[i], heights[i], whole.corners[next], heights[next]);
      add_corner(polygon, cut);
      add_corner(beyond, cut);
    }
  }
}

void gz_convex_diameter(const gz_convex *polygon, graze_vec3 *from, graze_vec3 *to) {
  double longest = 0;
  *from = *to = polygon->corners[0];
  for (int i = 0; i < polygon->count; i++) {
    for (int j = i + 1; j < polygon->count; j++) {
      double length = gz_norm(gz_sub(polygon->corners[j], polygon->corners[i]));
      if (length > longest) {
        longest = length;
        *from = polygon->corners[i];
        *to = polygon->corners[j];
      }
    }
  }
}

static graze_vec3 direction_in(const gz_face *face, double along, double across) {
  double length = gz_norm(gz_vec(along, across, 0));
  return gz_add(gz_scale(face->along, along / length), gz_scale(face->across, across / length));
}

void gz_prism_walls(const gz_face *face, gz_half_space walls[GZ_PRISM_WALLS]) {
  graze_vec3 start = face->triangle.corners[0], end = face->triangle.corners[1];
  walls[0] = (gz_half_space){start, gz_scale(face->across, -1), 0};
  walls[1] = (gz_half_space){end, direction_in(face, face->width, face->length - face->apex), 0};
  walls[2] = (gz_half_space){start, direction_in(face, -face->width, face->apex), 0};
  walls[3] = (gz_half_space){start, gz_scale(face->along, -1), 0};
  walls[4] = (gz_half_space){end, face->along, 0};
}
