// Flat convex polygons in space, and cutting them with planes.
#ifndef GZ_GEOMETRY_CONVEX_H
#define GZ_GEOMETRY_CONVEX_H

#include "geometry/nearest.h"

enum {
  GZ_MAX_CORNERS = 16
};

/// With two corners it is a segment, with one a point, and with none it is empty.
typedef struct gz_convex {
  int count;
  graze_vec3 corners[GZ_MAX_CORNERS];
} gz_convex;

/// The points for which (point - origin) · normal is at most `offset`. The normal is unit.
typedef struct gz_half_space {
  graze_vec3 origin, normal;
  double offset;
} gz_half_space;

static inline gz_convex gz_convex_of(const gz_triangle *triangle) {
  return (gz_convex){3, {triangle->corners[0], triangle->corners[1], triangle->corners[2]}};
}

/// Far cheaper than an assignment, since most have few corners.
static inline void gz_convex_copy(gz_convex *copy, const gz_convex *polygon) {
  copy->count = polygon->count;
  for (int i = 0; i < 4; i++) {
    copy->corners[i] = polygon->corners[i];
  }
  for (int i = 4; i < polygon->count; i++) {
    copy->corners[i] = polygon->corners[i];
  }
}

/// Leaves in `polygon` the part within the half-space, and puts the rest in `beyond`, which may be
/// NULL. Corners within `tolerance` of the plane count as on it. Each part gains at most a corner.
void gz_convex_cut(gz_convex *polygon, const gz_half_space *half, double tolerance,
                   gz_convex *beyond);

/// The mean of its corners. The polygon must not be empty.
static inline graze_vec3 gz_convex_center(const gz_convex *polygon) {
  graze_vec3 sum = {0, 0, 0};
  for (int i = 1; i < polygon->count; i++) {
    sum = gz_add(sum, gz_sub(polygon->corners[i], polygon->corners[0]));
  }
  return gz_add(polygon->corners[0], gz_scale(sum, 1.0 / polygon->count));
}

/// The two corners that are farthest apart. The polygon must not be empty.
void gz_convex_diameter(const gz_convex *polygon, graze_vec3 *from, graze_vec3 *to);

enum {
  GZ_PRISM_WALLS = 5
};

/// The walls that stand on a face with a width: one on each edge, then one at each end of the
/// longest, which blunt the sharp corners when the walls are moved outward.
void gz_prism_walls(const gz_face *face, gz_half_space walls[GZ_PRISM_WALLS]);

#endif
