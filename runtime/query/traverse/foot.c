// The point of a surface that is nearest to another, by branch and bound.
#include "query/traverse/iterator.h"
#include "query/traverse/wide_tree.h"

/// Whether the corners are all farther than `distance` along a direction, or against it.
static bool are_beyond(const graze_vec3 corners[3], graze_vec3 direction, double distance) {
  double a = gz_dot(corners[0], direction), b = gz_dot(corners[1], direction);
  double c = gz_dot(corners[2], direction);
  double least = gz_max(gz_min(a, gz_min(b, c)), -gz_max(a, gz_max(b, c)));
  return least > distance * gz_norm(direction) + 0x1p-1000;
}

/// Any direction gives a true bound. These are cheap, and one of them is mostly close.
static bool is_beyond(const gz_triangle *triangle, graze_vec3 point, double distance) {
  graze_vec3 corners[3];
  for (int i = 0; i < 3; i++) {
    corners[i] = gz_sub(triangle->corners[i], point);
  }
  graze_vec3 normal = gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
  return are_beyond(corners, gz_add(gz_add(corners[0], corners[1]), corners[2]), distance) ||
         are_beyond(corners, normal, distance);
}

static void offer(const gz_surface *surface, uint32_t id, graze_vec3 point, gz_foot *best) {
  gz_face room;
  gz_nearest nearest = gz_nearest_point_face(point, gz_surface_face(surface, id, &room));
  if (nearest.distance < best->distance ||
      (nearest.distance == best->distance && id < best->triangle)) {
    *best = (gz_foot){nearest.distance, nearest.on_b, id};
  }
}

/// False if the tree is not wide, or too many triangles are about as near.
static bool find_in_floats(const gz_surface *surface, graze_vec3 point, double enough,
                           gz_foot *best) {
  const gz_instance *instance = surface->instance;
  gz_wide_query query;
  if (!gz_wide_begin(instance, &point, 1, &query)) {
    return false;
  }
  double per_unit = 1 / instance->tree->unit;
  gz_wide_nearest nearest;
  nearest.wanted = surface->wanted;
  nearest.cutoff = (float)gz_min(best->distance * per_unit * (1 + 0x1p-22), 0x1p100);
  nearest.enough = (float)gz_min(enough * per_unit * (1 - 0x1p-22), 0x1p100);
  nearest.count = 0;
  GZ_DISPATCH(gz_wide_find_nearest)(&query, &nearest);
  if (nearest.count > (int)GZ_COUNT_OF(nearest.found)) {
    return false;
  }
  for (int i = nearest.count; i-- > 0 && best->distance >= enough;) {
    if (nearest.found[i].bound <= gz_min(nearest.cutoff, best->distance * per_unit)) {
      offer(surface, nearest.found[i].triangle, point, best);
    }
  }
  return true;
}

gz_foot gz_nearest_among(const gz_surface *surface, graze_vec3 point, double limit, double enough) {
  const gz_instance *instance = surface->instance;
  gz_foot best = {.distance = limit, .triangle = UINT32_MAX};
  if (find_in_floats(surface, point, enough, &best)) {
    return best;
  }
  gz_iterator iterator;
  gz_iterator_begin(&iterator, instance, gz_box_from_point, &point);
  iterator.wanted = surface->wanted;
  for (uint32_t id; best.distance >= enough && gz_iterator_next(&iterator, best.distance, &id);) {
    gz_triangle triangle = gz_world_triangle(instance, id);
    if (!is_beyond(&triangle, point, best.distance * (1 + GZ_BOX_ERROR) + iterator.error)) {
      offer(surface, id, point, &best);
    }
  }
  return best;
}
