#include "mesh/holes.h"

#include <stdlib.h>
#include <string.h>

graze_vec3 gz_ring_normal(const graze_vec3 *vertices, gz_ring ring) {
  graze_vec3 origin = vertices[ring.corners[0]], sum = {0, 0, 0};
  for (uint32_t i = 1; i + 1 < ring.count; i++) {
    sum = gz_add(sum, gz_cross(gz_sub(vertices[ring.corners[i]], origin),
                               gz_sub(vertices[ring.corners[i + 1]], origin)));
  }
  return sum;
}

/// The outline so far, seen so that it runs counterclockwise.
typedef struct outline {
  const graze_vec3 *vertices;
  int axis;
  double flip;
  uint32_t *corners, count;
} outline;

typedef struct inner_ring {
  gz_ring ring;
  uint32_t start; ///< its rightmost corner
  gz_vec2 point;
} inner_ring;

static gz_vec2 seen(const outline *o, uint32_t vertex) {
  gz_vec2 point = gz_drop_axis(o->vertices[vertex], o->axis);
  return (gz_vec2){point.x, point.y * o->flip};
}

static gz_vec2 corner_at(const outline *o, uint32_t index) {
  return seen(o, o->corners[index % o->count]);
}

/// Whether a bridge from a corner to a point leaves it inward, and crosses no edge.
static bool sees(const outline *o, uint32_t index, gz_vec2 point) {
  gz_vec2 before = corner_at(o, index + o->count - 1), at = corner_at(o, index);
  gz_vec2 after = corner_at(o, index + 1);
  int sides = (gz_orient2d(before, at, point) > 0) + (gz_orient2d(at, after, point) > 0);
  bool clear = sides >= (gz_orient2d(before, at, after) > 0 ? 2 : 1);
  for (uint32_t i = 0; i < o->count && clear; i++) {
    gz_vec2 p = corner_at(o, i), q = corner_at(o, i + 1);
    clear = gz_max(p.x, q.x) < point.x || gz_min(p.x, q.x) > at.x ||
            gz_orient2d(point, at, p) * gz_orient2d(point, at, q) >= 0 ||
            gz_orient2d(p, q, point) * gz_orient2d(p, q, at) >= 0;
  }
  return clear;
}

/// The nearest corner to the right that sees the point. Any will do for a hole that is misplaced.
static uint32_t bridge_end(const outline *o, gz_vec2 point) {
  double tried = -1;
  for (uint32_t last = 0;;) {
    double least = INFINITY;
    uint32_t nearest = 0;
    for (uint32_t i = 0; i < o->count; i++) {
      gz_vec2 p = corner_at(o, i);
      double far = fabs(p.x - point.x) + fabs(p.y - point.y);
      if (p.x >= point.x && far < least && (far > tried || (far == tried && i > last))) {
        least = far;
        nearest = i;
      }
    }
    if (least == INFINITY || sees(o, nearest, point)) {
      return nearest;
    }
    tried = least;
    last = nearest;
  }
}

static void splice(outline *o, const inner_ring *hole) {
  uint32_t at = bridge_end(o, hole->point), count = hole->ring.count;
  bool backward = gz_component(gz_ring_normal(o->vertices, hole->ring), o->axis) * o->flip > 0;
  memmove(&o->corners[at + count + 2], &o->corners[at], (o->count - at) * sizeof *o->corners);
  for (uint32_t i = 0; i <= count; i++) {
    o->corners[at + 1 + i] = hole->ring.corners[(hole->start + (backward ? count - i : i)) % count];
  }
  o->count += count + 2;
}

static int rightmost_first(const void *left, const void *right) {
  gz_vec2 a = ((const inner_ring *)left)->point, b = ((const inner_ring *)right)->point;
  return a.x != b.x ? (a.x < b.x) - (a.x > b.x) : (a.y < b.y) - (a.y > b.y);
}

// In that order, no hole that is still loose can be in the way of a bridge.
static graze_status join_holes(outline *o, const gz_ring *rings, size_t count) {
  inner_ring *holes = gz_alloc(count, sizeof *holes);
  if (!holes) {
    return gz_out_of_memory();
  }
  for (size_t h = 0; h < count; h++) {
    holes[h] = (inner_ring){rings[h], 0, seen(o, rings[h].corners[0])};
    for (uint32_t i = 1; i < rings[h].count; i++) {
      gz_vec2 point = seen(o, rings[h].corners[i]);
      holes[h] = point.x > holes[h].point.x ? (inner_ring){rings[h], i, point} : holes[h];
    }
  }
  qsort(holes, count, sizeof *holes, rightmost_first);
  graze_status status = GRAZE_OK;
  for (size_t h = 0; h < count && status == GRAZE_OK; h++) {
    splice(o, &holes[h]);
    status = gz_check_interrupt();
  }
  gz_free(holes);
  return status;
}

graze_status gz_triangulate_rings(const graze_vec3 *vertices, const gz_ring *rings, size_t count,
                                  gz_index_list *triangles) {
  size_t total = 2 * (count - 1);
  for (size_t i = 0; i < count; i++) {
    total += rings[i].count;
  }
  GZ_TRY(GZ_RESERVE(triangles, triangles->count + 3 * total));
  graze_vec3 normal = gz_ring_normal(vertices, rings[0]);
  int axis = gz_widest_view(normal);
  outline o = {vertices, axis, gz_component(normal, axis) < 0 ? -1 : 1,
               &triangles->items[triangles->count], rings[0].count};
  memcpy(o.corners, rings[0].corners, o.count * sizeof *o.corners);
  GZ_TRY(count > 1 ? join_holes(&o, rings + 1, count - 1) : GRAZE_OK);
  gz_polygon_scratch scratch = {0};
  graze_status status = gz_triangulate(&scratch, vertices, o.corners, o.count);
  gz_polygon_scratch_free(&scratch);
  triangles->count += status == GRAZE_OK ? 3 * (total - 2) : 0;
  return status;
}
