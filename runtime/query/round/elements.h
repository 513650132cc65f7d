// A body as its elements: whole round parts, and the triangles that belong to none.
#ifndef GZ_QUERY_ROUND_ELEMENTS_H
#define GZ_QUERY_ROUND_ELEMENTS_H

#include "query/round/pair.h"
#include "query/round/round.h"
#include "query/solid/faces.h"
#include "query/traverse/iterator.h"

/// Its piece points into it, so it must not be copied.
typedef struct gz_element {
  gz_piece piece;
  gz_round placed;
  const gz_round_part *part; ///< NULL for a triangle
  uint32_t triangle;         ///< in the body's mesh; a part's first
} gz_element;

/// The element that a face of the body belongs to, in the world.
void gz_place_element(gz_element *element, const gz_instance *instance, uint32_t triangle);

void gz_place_part(gz_element *element, const gz_round_part *part, const gz_transform *transform);

/// The body's own number for a triangle of gz_flat_instance.
static inline uint32_t gz_own_triangle(const gz_instance *instance, uint32_t flat_triangle) {
  const gz_round_parts *parts = gz_round_parts_of(instance);
  return parts ? gz_triangle_of_flat(parts, flat_triangle) : flat_triangle;
}

static inline graze_triangle_pair gz_own_pair(const gz_instance *a, const gz_instance *b,
                                              graze_triangle_pair flat) {
  return (graze_triangle_pair){gz_own_triangle(a, flat.a), gz_own_triangle(b, flat.b)};
}

static inline gz_instance gz_faceted(const gz_instance *instance) {
  gz_instance faceted = *instance;
  faceted.faceted = true;
  return faceted;
}

/// Whether a body is one round part and nothing else.
static inline bool gz_is_lone_part(const gz_instance *instance) {
  const gz_round_parts *parts = gz_round_parts_of(instance);
  return parts && parts->count == 1 && !parts->flat;
}

/// Whether it is that, or has no round part.
static inline bool gz_is_one_group(const gz_instance *instance) {
  return !gz_round_parts_of(instance) || gz_is_lone_part(instance);
}

/// The `size` for gz_tolerance_of: that of the smaller body at rest.
double gz_smaller_mesh_size(const graze_mesh *a, const graze_mesh *b);

static inline double gz_smaller_size(const gz_instance *a, const gz_instance *b) {
  return gz_smaller_mesh_size(a->tree->mesh, b->tree->mesh);
}

/// More than twice the loose tolerance of any two of their elements.
double gz_tolerance_bound(const gz_instance *a, const gz_instance *b);

/// The triangle that draws an element nearest to a point of it. `instance` places them both.
uint32_t gz_drawn_triangle(const gz_instance *instance, const gz_round_part *part,
                           graze_vec3 point);

/// The two triangles that name a gap between two elements.
graze_triangle_pair gz_drawn_pair(const gz_instance *const instances[2], const gz_element *a,
                                  const gz_element *b, const gz_piece_gap *gap);

typedef enum gz_element_kinds {
  GZ_TRIANGLES = 1,
  GZ_ROUND_PARTS = 2,
  GZ_ALL_ELEMENTS = 3,
} gz_element_kinds;

/// A walk of one body's elements, as gz_iterator's: its round parts, and then its triangles.
typedef struct gz_element_iterator {
  const gz_instance *instance;
  gz_box_bound *bound;
  const void *context;
  unsigned left;      ///< the gz_element_kinds not yet begun
  uint32_t next_part; ///< of parts that have no index
  bool in_tree, in_skeleton;
  gz_instance indexed;
  gz_iterator iterator;
} gz_element_iterator;

void gz_elements_begin(gz_element_iterator *elements, const gz_instance *instance,
                       gz_element_kinds kinds, gz_box_bound *bound, const void *context);

/// Gives an element's first triangle.
bool gz_elements_next(gz_element_iterator *elements, double limit, uint32_t *triangle);

/// For the gz_round in `context`, a lower bound on the height of a box's points above its surface.
gz_box_bound gz_box_height;

/// Likewise on their distance from its surface.
gz_box_bound gz_box_surface_gap;

/// The other body's elements that one side's round parts are to meet, so that each pair comes once.
static inline gz_element_kinds gz_partners_of(int side) {
  return side == 0 ? GZ_ALL_ELEMENTS : GZ_TRIANGLES;
}

/// A walk of the pairs of two bodies' elements that have a round part.
typedef struct gz_element_walk {
  const gz_instance *instances[2];
  /// Pairs whose surfaces are farther apart may be left out. It may fall, and below 0 ends the
  /// walk.
  double limit;
  graze_status (*visit)(struct gz_element_walk *walk, const gz_element *a, const gz_element *b,
                        gz_round_tolerance tolerance);
  void *data;
} gz_element_walk;

graze_status gz_walk_elements(gz_context *context, gz_element_walk *walk);

#endif
