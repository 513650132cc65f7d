// If one figure ends within d of where the other begins, along any direction, no common point is
// deeper than d. That settles a part on a flat support without a look at what lies between.
#include "query/depth/sounding.h"
#include "query/inside.h"

typedef struct ruler {
  graze_vec3 origin, direction;
} ruler;

static double height_of(const ruler *r, graze_vec3 point) {
  return gz_dot(gz_sub(point, r->origin), r->direction);
}

static double top_of_triangle(const ruler *r, const gz_placed *placed, uint32_t id) {
  gz_triangle triangle = gz_world_triangle(placed, id);
  return gz_max(height_of(r, triangle.corners[0]),
                gz_max(height_of(r, triangle.corners[1]), height_of(r, triangle.corners[2])));
}

static double below_top_of_box(const void *context, const gz_box *box) {
  const ruler *r = context;
  return -(height_of(r, box->center) + gz_box_reach(box, r->direction));
}

/// Raises `top` to the height of the highest vertex, but stops once it is past `enough`.
static double top_of(const ruler *r, const gz_placed *placed, double top, double enough) {
  gz_probe probe;
  gz_probe_begin(&probe, placed, below_top_of_box, r);
  for (uint32_t id; top <= enough && gz_probe_next(&probe, -top, &id);) {
    top = gz_max(top, top_of_triangle(r, placed, id));
  }
  return top;
}

static double overlap_along(const gz_placed *a, const gz_placed *b, graze_triangle_pair pair,
                            graze_vec3 direction, double useful) {
  // From a corner of a huge triangle, heights along a slanted direction would be too coarse.
  gz_triangle on_a = gz_world_triangle(a, pair.a), on_b = gz_world_triangle(b, pair.b);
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

static graze_vec3 axis_of(const gz_placed *placed, int axis) {
  return gz_rotate(&placed->transform, gz_vec(axis == 0, axis == 1, axis == 2));
}

double gz_least_overlap(const gz_placed *a, const gz_placed *b, graze_triangle_pair pair,
                        double useful) {
  gz_triangle on_a = gz_world_triangle(a, pair.a), on_b = gz_world_triangle(b, pair.b);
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

static gz_box box_around(const gz_placed *placed) {
  graze_bounds bounds = placed->tree->bounds;
  return (gz_box){gz_transform_point(&placed->transform, gz_bounds_center(bounds)),
                  gz_bounds_half(bounds),
                  {axis_of(placed, 0), axis_of(placed, 1), axis_of(placed, 2)}};
}

double gz_overlap_of_bounds(const gz_placed *a, const gz_placed *b) {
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

graze_status gz_nudge_frees(gz_scratch *scratch, const gz_figure *a, const gz_figure *b,
                            double distance, bool *frees) {
  gz_walker *walker = &scratch->walker;
  gz_trail trail = {0};
  *frees = false;
  for (int i = 0; i < 16 && !*frees; i++) {
    graze_vec3 diagonal = gz_vec(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
    graze_vec3 nudge = gz_rotate(&(i < 8 ? a : b)->placed.transform, diagonal);
    gz_figure moved = *b;
    graze_vec3 *position = &moved.placed.transform.pose.position;
    *position = gz_add(*position, gz_scale(nudge, distance / sqrt(3)));
    walker->hits.count = 0;
    GZ_TRY(gz_collide(walker, &a->placed, &moved.placed, GRAZE_DETAIL_ANY, &trail));
    gz_inside inside = {.found = true};
    GZ_TRY(walker->hits.count == 0 ? gz_find_inside(scratch, a, &moved, &inside) : GRAZE_OK);
    *frees = !inside.found;
  }
  return GRAZE_OK;
}
