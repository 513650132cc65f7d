// A walk of one tree in doubles, for a point, a ray or a polygon: most promising leaf first.
#ifndef GZ_QUERY_PROBE_H
#define GZ_QUERY_PROBE_H

#include "geometry/nearest.h"
#include "tree/tree.h"

/// A node's box in the world, grown so that it holds the rounded world vertices with room to spare
/// for the rounding of a test near it.
typedef struct gz_box {
  graze_vec3 center, half;
  graze_vec3 axes[3];
} gz_box;

static inline double gz_box_margin(const gz_placed *placed) {
  return 16 * gz_transform_error(&placed->transform, placed->tree->bounds);
}

gz_box gz_place_node(const gz_placed *placed, const gz_node *node, double margin);

/// A vector along the box's axes.
static inline graze_vec3 gz_box_view(const gz_box *box, graze_vec3 v) {
  return gz_vec(gz_dot(box->axes[0], v), gz_dot(box->axes[1], v), gz_dot(box->axes[2], v));
}

/// How far the box reaches from its centre along a unit direction.
static inline double gz_box_reach(const gz_box *box, graze_vec3 direction) {
  return gz_dot(gz_abs(gz_box_view(box, direction)), box->half);
}

/// Never more than the distance from a point to the box.
double gz_box_distance(const gz_box *box, graze_vec3 point);

/// Never more than how far a ray with a unit direction goes before it meets the box, or infinite.
double gz_box_entry(const gz_box *box, graze_vec3 origin, graze_vec3 direction);

gz_box gz_box_of_bounds(graze_bounds bounds);

/// A lower bound on what is sought within a box. Infinity always culls it.
typedef double gz_box_bound(const void *context, const gz_box *box);

typedef struct gz_probe {
  const gz_placed *placed;
  gz_box_bound *bound;
  const void *context;
  double error; ///< by which boxes are grown
  int height;
  struct {
    double bound;
    const gz_node *node;
  } stack[GZ_MAX_DEPTH + 1];
  uint32_t slot, end; ///< what is left of the present leaf
} gz_probe;

/// Grows the boxes by a further `margin`.
void gz_probe_begin_with_margin(gz_probe *probe, const gz_placed *placed, double margin,
                                gz_box_bound *bound, const void *context);

static inline void gz_probe_begin(gz_probe *probe, const gz_placed *placed, gz_box_bound *bound,
                                  const void *context) {
  gz_probe_begin_with_margin(probe, placed, 0, bound, context);
}

/// Gives the next triangle in a leaf whose bound is at most `limit`, which may fall between calls.
bool gz_probe_next(gz_probe *probe, double limit, uint32_t *triangle);

/// A bound that is 0 for the boxes that may meet the graze_bounds in `context`.
gz_box_bound gz_box_meets_bounds;

static inline graze_bounds gz_world_bounds(const gz_placed *placed) {
  return gz_transform_bounds(&placed->transform, placed->tree->bounds);
}

static inline graze_vec3 gz_world_vertex(const gz_placed *placed, uint32_t vertex) {
  return gz_transform_point(&placed->transform, placed->tree->vertices[vertex]);
}

/// The point of a surface that is nearest to another point.
typedef struct gz_foot {
  double distance;
  graze_vec3 point;
  uint32_t triangle; ///< of equally near ones, the lowest
} gz_foot;

/// Gives `limit` and no triangle if there is none so near, and any that is nearer than `enough`.
gz_foot gz_nearest_within(const gz_placed *placed, graze_vec3 point, double limit, double enough);

static inline gz_foot gz_nearest_on_surface(const gz_placed *placed, graze_vec3 point) {
  return gz_nearest_within(placed, point, INFINITY, 0);
}

#endif
