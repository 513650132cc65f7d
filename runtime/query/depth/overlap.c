// If one shape ends within d of where the other begins, along any direction, no common point is
// deeper than d. That settles a part on a flat support without a look at what lies between.
#include "query/depth/search.h"
#include "query/inside.h"
#include "query/overlap/collide.h"

typedef struct ruler {
  graze_vec3 origin, direction;
} ruler;

static double height_of(const ruler *r, graze_vec3 point) {
  return gz_dot(gz_sub(point, r->origin), r->direction);
}

static double top_of_triangle(const ruler *r, const gz_instance *instance, uint32_t id) {
  gz_triangle triangle = gz_world_face(instance, id);
  return gz_max(height_of(r, triangle.corners[0]),
                gz_max(height_of(r, triangle.corners[1]), height_of(r, triangle.corners[2])));
}

static double below_top_of_box(const void *context, const gz_box *box) {
  const ruler *r = context;
  return -(height_of(r, box->center) + gz_box_reach(box, r->direction));
}

/// Raises `top` to the height of the highest vertex, but stops once it is past `enough`.
static double top_of(const ruler *r, const gz_instance *instance, double top, double enough) {
  gz_iterator iterator;
  gz_iterator_begin(&iterator, instance, below_top_of_box, r);
  for (uint32_t id; top <= enough && gz_iterator_next(&iterator, -top, &id);) {
    top = gz_max(top, top_of_triangle(r, instance, id));
  }
  return top;
}

static double overlap_along(const gz_instance *a, const gz_instance *b, graze_triangle_pair pair,
                            graze_vec3 direction, double useful) {
  // From a corner of a huge triangle, heights along a slanted direction would be too coarse.
  gz_triangle on_a = gz_world_face(a, pair.a), on_b = gz_world_face(b, pair.b);
  bool from_a = gz_max_norm(on_a.corners[0]) < gz_max_norm(on_b.corners[0]);
  ruler up = {from_a ? on_a.corners[0] : on_b.corners[0], direction};
  ruler down = {up.origin, gz_scale(direction, -1)};
  double end_of_b = top_of_triangle(&down, b, pair.b);
  double end_of_a = top_of(&up, a, top_of_triangle(&up, a, pair.a), useful - end_of_b);
  if (end_of_a > useful - end_of_b) {
    return INFINITY;
  }
  end_of_b = top_of(&down, b, end_of_b, useful - end_of_a);
  return end_of_b > useful - end_of_a ? INFINITY : gz_max(end_of_a + end_of_b, 0);
}

static graze_vec3 axis_of(const gz_instance *instance, int axis) {
  return gz_rotate(&instance->transform, gz_vec(axis == 0, axis == 1, axis == 2));
}

double gz_least_overlap(const gz_instance *a, const gz_instance *b, graze_triangle_pair pair,
                        double useful) {
  gz_triangle on_a = gz_world_face(a, pair.a), on_b = gz_world_face(b, pair.b);
  graze_vec3 directions[8] = {gz_face_of(&on_a).normal, gz_face_of(&on_b).normal};
  for (int i = 0; i < 6; i++) {
    directions[2 + i] = axis_of(i < 3 ? a : b, i % 3);
  }
  double least = INFINITY;
  for (int i = 0; i < 8; i++) {
    bool skip = gz_max_norm(directions[i]) == 0;
    for (int earlier = 0; earlier < i && !skip; earlier++) {
      skip = fabs(gz_dot(directions[i], directions[earlier])) > 0.5 &&
             gz_max_norm(gz_cross(directions[i], directions[earlier])) == 0;
    }
    for (int sense = -1; sense <= 1 && !skip; sense += 2) {
      graze_vec3 direction = gz_scale(directions[i], sense);
      least = gz_min(least, overlap_along(a, b, pair, direction, gz_min(least, useful)));
    }
  }
  return least;
}

static gz_box box_around(const gz_instance *instance) {
  graze_bounds bounds = instance->tree->bounds;
  return (gz_box){gz_transform_point(&instance->transform, gz_bounds_center(bounds)),
                  gz_bounds_half(bounds),
                  {axis_of(instance, 0), axis_of(instance, 1), axis_of(instance, 2)}};
}

double gz_overlap_of_bounds(const gz_instance *a, const gz_instance *b) {
  gz_box boxes[2] = {box_around(a), box_around(b)};
  graze_vec3 offset = gz_sub(boxes[1].center, boxes[0].center);
  double least = INFINITY;
  for (int i = 0; i < 6; i++) {
    graze_vec3 axis = boxes[i / 3].axes[i % 3];
    least = gz_min(least, gz_box_reach(&boxes[0], axis) + gz_box_reach(&boxes[1], axis) -
                              fabs(gz_dot(offset, axis)));
  }
  return least;
}

graze_status gz_nudge_frees(gz_context *context, const gz_instance *a, const gz_instance *b,
                            double distance, bool *frees) {
  gz_warm_start warm = {0};
  *frees = false;
  for (int i = 0; i < 16 && !*frees; i++) {
    graze_vec3 diagonal = gz_vec(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
    graze_vec3 nudge = gz_rotate(&(i < 8 ? a : b)->transform, diagonal);
    gz_instance moved = *b;
    graze_vec3 *position = &moved.transform.pose.position;
    *position = gz_add(*position, gz_scale(nudge, distance / sqrt(3)));
    context->hits.count = 0;
    GZ_TRY(gz_collide_parallel(context, 1, a, &moved, GRAZE_DETAIL_ANY, &warm));
    gz_inside inside = {.found = true};
    GZ_TRY(context->hits.count == 0 ? gz_find_inside(context, a, &moved, &inside) : GRAZE_OK);
    *frees = !inside.found;
  }
  return GRAZE_OK;
}
