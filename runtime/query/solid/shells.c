#include "query/solid/shells.h"

#include "base/sort.h"
#include "geometry/predicates.h"
#include "query/traverse/wide_tree.h"

graze_status gz_solid_of(const gz_instance *instance, gz_solid *solid) {
  solid->instance = (gz_instance){
      .tree = instance->tree, .transform = instance->transform, .solid = instance->solid};
  GZ_TRY(gz_mesh_closure(instance->tree->mesh, &solid->closure));
  return gz_caps_of(&solid->instance, &solid->caps);
}

/// The side of an edge that a point is on, once moved by (ε, ε²). So no ray meets an edge.
static int nudged_side(gz_vec2 from, gz_vec2 to, int exact_side) {
  if (exact_side) {
    return exact_side;
  }
  return from.y != to.y ? (from.y > to.y ? 1 : -1) : (to.x > from.x) - (to.x < from.x);
}

/// How the ray from a point along +X meets a triangle.
typedef enum crossing {
  ENTERS = -1, ///< by its front
  MISSES = 0,
  LEAVES = 1,
  HOLDS_POINT = 2,
} crossing;

static crossing crossing_of(const gz_triangle *triangle, graze_vec3 point) {
  const graze_vec3 *corners = triangle->corners;
  graze_bounds box = gz_bounds_of_points(corners, 3);
  if (!gz_bounds_overlap(box, (graze_bounds){point, {INFINITY, point.y, point.z}})) {
    return MISSES;
  }
  if (box.min.x <= point.x &&
      gz_triangles_intersect(triangle, &(gz_triangle){{point, point, point}})) {
    return HOLDS_POINT;
  }
  int winding = 0;
  for (int i = 0; i < 3; i++) {
    gz_vec2 from = gz_drop_axis(corners[i], 0), to = gz_drop_axis(corners[(i + 1) % 3], 0);
    int side = nudged_side(from, to, gz_orient2d(from, to, gz_drop_axis(point, 0)));
    if (!side || side == -winding) {
      return MISSES;
    }
    winding = side;
  }
  return gz_orient3d(corners[0], corners[1], corners[2], point) == -winding ? (crossing)winding
                                                                            : MISSES;
}

/// Every ray gives the same answer, so the one that leaves the bounds soonest is taken.
typedef struct way_out {
  int axis;
  double sense;
} way_out;

static way_out shortest_way_out(const gz_instance *instance, graze_vec3 point) {
  const gz_transform *transform = &instance->transform;
  graze_vec3 half = gz_bounds_half(instance->tree->bounds);
  graze_vec3 offset =
      gz_sub(point, gz_transform_point(transform, gz_bounds_center(instance->tree->bounds)));
  way_out best = {0, 1};
  double least = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    double length = gz_dot(gz_abs(transform->rows[axis]), half) - fabs(gz_component(offset, axis));
    best = length < least ? (way_out){axis, gz_component(offset, axis) < 0 ? -1 : 1} : best;
    least = gz_min(length, least);
  }
  return best;
}

/// An exact rotation that takes the way out to +X.
static graze_vec3 turned(way_out way, graze_vec3 v) {
  gz_vec2 rest = gz_drop_axis(v, way.axis);
  return gz_vec(way.sense * gz_component(v, way.axis), way.sense * rest.x, rest.y);
}

/// The list has twice a shell for each crossing, plus 1 if the ray leaves by it. A shell that
/// overlaps itself winds twice around a point, so signs count where they can be trusted.
static graze_status sum_crossings(gz_context *context, const gz_closure *closure) {
  uint64_t *shells = context->shells.items;
  size_t count = context->shells.count, kept = 0;
  if (count > 1) {
    GZ_TRY(GZ_RESERVE(&context->spare, count));
    gz_sort_keys(shells, context->spare.items, count);
  }
  for (size_t i = 0; i < count;) {
    uint64_t shell = shells[i] / 2;
    int64_t sum = 0;
    for (; i < count && shells[i] / 2 == shell; i++) {
      sum += shells[i] % 2 ? 1 : -1;
    }
    shells[kept] = shell;
    kept += closure->shells[shell].oriented ? sum != 0 : sum % 2 != 0;
  }
  context->shells.count = kept;
  return GRAZE_OK;
}

graze_status gz_enclosing_shells(gz_context *context, const gz_solid *solid, graze_vec3 point,
                                 gz_shell_test *test, const void *with, bool *on_surface) {
  const gz_closure *closure = solid->closure;
  context->shells.count = 0;
  *on_surface = false;
  way_out way = shortest_way_out(&solid->instance, point);
  for (int hidden = 0; hidden <= (solid->caps.tree != NULL); hidden++) {
    const gz_instance *faces = hidden ? &solid->caps : &solid->instance;
    uint32_t first = hidden ? solid->instance.tree->mesh->triangle_count : 0;
    GZ_TRY(gz_list_along_axis(faces, point, way.axis, way.sense, &context->listed));
    for (size_t i = 0; i < context->listed.count; i++) {
      uint32_t id = (uint32_t)context->listed.items[i];
      uint32_t shell = closure->shell_of[first + id];
      context->triangle_tests++;
      gz_triangle triangle = gz_world_triangle(faces, id);
      for (int k = 0; k < 3; k++) {
        triangle.corners[k] = turned(way, triangle.corners[k]);
      }
      crossing met = crossing_of(&triangle, turned(way, point));
      if (met == MISSES || !closure->senses[first + id] ||
          !gz_is_filled(&closure->shells[shell], solid->instance.solid) ||
          !test(&closure->shells[shell], with)) {
        continue;
      }
      if (met == HOLDS_POINT) {
        *on_surface = true;
        return GRAZE_OK;
      }
      bool leaves = (met == LEAVES) == (closure->senses[first + id] > 0);
      GZ_TRY(GZ_PUSH(&context->shells, 2 * (uint64_t)shell + leaves));
    }
  }
  return sum_crossings(context, closure);
}
