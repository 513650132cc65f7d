// A walk of one tree in doubles, for a point, a ray or a polygon: most promising leaf first.
#ifndef GZ_QUERY_TRAVERSE_ITERATOR_H
#define GZ_QUERY_TRAVERSE_ITERATOR_H

#include "geometry/nearest.h"
#include "query/traverse/box.h"

/// A lower bound on what is sought within a box. Infinity always culls it.
typedef double gz_box_bound(const void *context, const gz_box *box);

typedef struct gz_iterator {
  const gz_instance *instance;
  gz_box_bound *bound;
  const void *context;
  const int8_t *wanted; ///< the caller may set it, to skip each triangle whose entry is 0
  double error;         ///< by which boxes are grown
  int height;
  struct {
    double bound;
    const gz_node *node;
  } stack[GZ_MAX_DEPTH + 1];
  uint32_t slot, end; ///< what is left of the present leaf
} gz_iterator;

/// Grows the boxes by a further `margin`.
void gz_iterator_begin_with_margin(gz_iterator *iterator, const gz_instance *instance,
                                   double margin, gz_box_bound *bound, const void *context);

static inline void gz_iterator_begin(gz_iterator *iterator, const gz_instance *instance,
                                     gz_box_bound *bound, const void *context) {
  gz_iterator_begin_with_margin(iterator, instance, 0, bound, context);
}

/// Gives the next triangle in a leaf whose bound is at most `limit`, which may fall between calls.
bool gz_iterator_next(gz_iterator *iterator, double limit, uint32_t *triangle);

/// A bound that is 0 for the boxes that may meet the graze_bounds in `context`.
gz_box_bound gz_box_meets_bounds;
/// Likewise for a gz_face.
gz_box_bound gz_box_meets_face;
/// The distance from the graze_vec3 in `context`.
gz_box_bound gz_box_from_point;

static inline graze_bounds gz_world_bounds(const gz_instance *instance) {
  return gz_transform_bounds(&instance->transform, instance->tree->bounds);
}

/// Whether a world point may be within the tree's bounds, with room for the rounding of bringing it
/// into their frame.
static inline bool gz_may_hold(const gz_instance *instance, graze_vec3 point) {
  graze_bounds bounds = instance->tree->bounds;
  graze_vec3 local = gz_untransform_point(&instance->transform, point);
  bounds = gz_bounds_grow(bounds, 8 * gz_transform_error(&instance->transform, bounds));
  return gz_bounds_overlap(bounds, (graze_bounds){local, local});
}

static inline graze_vec3 gz_world_vertex(const gz_instance *instance, uint32_t vertex) {
  return gz_transform_point(&instance->transform, instance->tree->vertices[vertex]);
}

/// The point of a surface that is nearest to another point.
typedef struct gz_foot {
  double distance;
  graze_vec3 point;
  uint32_t triangle; ///< of equally near ones, the lowest
} gz_foot;

enum {
  GZ_CACHED_FACES = 512
};

/// The world faces of one instance that were used last. It is empty if `tags` are all zeros.
typedef struct gz_face_cache {
  uint32_t tags[GZ_CACHED_FACES]; ///< a triangle, plus 1
  gz_face faces[GZ_CACHED_FACES];
} gz_face_cache;

/// Some of an instance's triangles.
typedef struct gz_surface {
  const gz_instance *instance;
  const int8_t *wanted; ///< as in gz_iterator
  gz_face_cache *cache; ///< optional
} gz_surface;

/// It is in the cache, or else in `room`.
static inline const gz_face *gz_surface_face(const gz_surface *surface, uint32_t id,
                                             gz_face *room) {
  gz_face_cache *cache = surface->cache;
  uint32_t slot = id % GZ_CACHED_FACES;
  if (cache && cache->tags[slot] == id + 1) {
    return &cache->faces[slot];
  }
  if (cache) {
    cache->tags[slot] = id + 1;
    room = &cache->faces[slot];
  }
  gz_triangle triangle = gz_world_triangle(surface->instance, id);
  *room = gz_face_of(&triangle);
  return room;
}

/// Gives `limit` and no triangle if there is none so near, and any that is nearer than `enough`.
gz_foot gz_nearest_among(const gz_surface *surface, graze_vec3 point, double limit, double enough);

static inline gz_foot gz_nearest_within(const gz_instance *instance, graze_vec3 point, double limit,
                                        double enough) {
  return gz_nearest_among(&(gz_surface){.instance = instance}, point, limit, enough);
}

static inline gz_foot gz_nearest_on_surface(const gz_instance *instance, graze_vec3 point) {
  return gz_nearest_within(instance, point, INFINITY, 0);
}

#endif
