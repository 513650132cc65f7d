// The distance between the surfaces of round bodies.
#include <float.h>

#include "query/round/elements.h"

/// The best pair of elements so far. Of equally near ones, it is the lowest.
typedef struct nearest_elements {
  gz_piece_gap gap;
  uint64_t key; ///< UINT64_MAX for none
  double slack;
} nearest_elements;

// A pair is passed over only if it is so far that its own answer, which errs low, would lose.
static graze_status offer_pair(gz_element_walk *walk, const gz_element *a, const gz_element *b,
                               gz_round_tolerance tolerance) {
  nearest_elements *best = walk->data;
  uint64_t key = gz_pair_key(a->triangle, b->triangle);
  bool near = walk->limit > 0 || key < best->key, touches = false;
  if (near && walk->limit > 0 && walk->limit < INFINITY) {
    GZ_TRY(gz_pieces_within(&a->piece, &b->piece, tolerance, walk->limit + best->slack, &near));
  }
  GZ_TRY(near ? gz_pieces_within(&a->piece, &b->piece, tolerance, 0, &touches) : GRAZE_OK);
  gz_piece_gap gap = {.distance = touches ? 0 : INFINITY};
  if (near && !touches && walk->limit > 0) {
    GZ_TRY(gz_pieces_distance(&a->piece, &b->piece, tolerance, &gap));
    gap.distance = gz_max(gap.distance, DBL_TRUE_MIN);
  }
  if (gap.distance < INFINITY &&
      (gap.distance < walk->limit || (gap.distance == walk->limit && key < best->key))) {
    best->gap = gap;
    best->key = key;
    walk->limit = gap.distance;
  }
  return GRAZE_OK;
}

static graze_status describe(const gz_instance *const instances[2], nearest_elements *best,
                             gz_gap *gap) {
  graze_triangle_pair pair = gz_pair_of_key(best->key);
  gz_element a, b;
  gz_place_element(&a, instances[0], pair.a);
  gz_place_element(&b, instances[1], pair.b);
  double distance = best->gap.distance, size = gz_smaller_size(instances[0], instances[1]);
  if (distance == 0) {
    GZ_TRY(gz_pieces_common_point(&a.piece, &b.piece, gz_tolerance_of(&a.piece, &b.piece, size, 0),
                                  NULL, &best->gap));
    best->gap.on_a = best->gap.on_b = b.part ? best->gap.on_a : best->gap.on_b;
  }
  *gap = (gz_gap){distance, best->gap.on_a, best->gap.on_b,
                  gz_drawn_pair(instances, &a, &b, &best->gap)};
  return GRAZE_OK;
}

graze_status gz_round_surface_distance(gz_context *context, const gz_instance *a,
                                       const gz_instance *b, double limit, gz_hint *hint,
                                       gz_gap *gap) {
  *gap = (gz_gap){.distance = INFINITY};
  gz_instance flat_a, flat_b;
  if (gz_flat_instance(a, &flat_a) && gz_flat_instance(b, &flat_b)) {
    GZ_TRY(gz_distance_without_caps(context, &flat_a, &flat_b, limit, hint, gap));
    gap->triangles = gz_own_pair(a, b, gap->triangles);
  }
  nearest_elements best = {.key = UINT64_MAX, .slack = gz_tolerance_bound(a, b)};
  gz_element_walk walk = {{a, b}, gz_min(limit, gap->distance), offer_pair, &best};
  GZ_TRY(gap->distance > 0 ? gz_walk_elements(context, &walk) : GRAZE_OK);
  return best.key == UINT64_MAX ? GRAZE_OK : describe(walk.instances, &best, gap);
}
