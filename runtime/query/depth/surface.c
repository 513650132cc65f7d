// The deepest point of a surface within a solid: which triangles to carve, and how finely.
#include "base/sort.h"
#include "query/depth/sounding.h"
#include "query/inside.h"

/// Coarse rounds come first, so that only the deepest place is searched finely.
static const double ROUND_PRECISIONS[] = {0x1p-4, 0x1p-12, 0x1p-34};

typedef struct culler {
  gz_sounding *s;
  graze_status *status;
} culler;

/// Minus a bound on the depth within a box, which the solid's bounds often give for nothing.
static double shallowness(const void *context, const gz_box *box) {
  const culler *cull = context;
  const gz_sounding *s = cull->s;
  const gz_placed *solid = &s->solid->placed;
  graze_bounds bounds = solid->tree->bounds;
  graze_vec3 local = gz_untransform_point(&solid->transform, box->center);
  graze_vec3 room = gz_sub(gz_bounds_half(bounds), gz_abs(gz_sub(local, gz_bounds_center(bounds))));
  double bound = INFINITY, depth = INFINITY;
  for (int axis = 0; axis < 3; axis++) {
    graze_vec3 along = gz_rotate(&solid->transform, gz_vec(axis == 0, axis == 1, axis == 2));
    bound = gz_min(bound, gz_component(room, axis) + gz_box_reach(box, along));
  }
  double radius = gz_norm(box->half), level = gz_max(s->floor, s->depth);
  if (bound >= level && *cull->status == GRAZE_OK) {
    // Only a distance within `level` of the radius needs to be known exactly.
    double distance =
        gz_nearest_within(solid, box->center, radius + level, radius - level).distance;
    bool within = true;
    if (distance >= radius - level) {
      *cull->status = gz_contains(s->scratch, s->solid, box->center, &within);
    }
    depth = !within ? -distance : distance < radius + level ? distance : INFINITY;
  }
  return -(gz_min(bound, depth + radius) + s->noise);
}

/// Finds the deepest vertex, and lists by id the triangles that may hold a deeper point. The list
/// depends on the tree, but only in triangles that change nothing.
static graze_status list_suspects(gz_sounding *s) {
  gz_depth_memory *memory = s->scratch->depth;
  graze_status status = GRAZE_OK;
  culler cull = {s, &status};
  memory->suspects.count = 0;
  gz_probe probe;
  gz_probe_begin(&probe, &s->other->placed, shallowness, &cull);
  for (uint32_t id;
       !gz_sounding_is_over(s) && gz_probe_next(&probe, -gz_max(s->floor, s->depth), &id);) {
    GZ_TRY(GZ_PUSH(&memory->suspects, id));
    gz_triangle triangle = gz_world_triangle(&s->other->placed, id);
    // Against a fixed allowance there is no bound to raise, and carving meets the corners anyway.
    for (int i = 0; i < 3 && (s->floor == 0 || memory->suspects.count <= 8); i++) {
      GZ_TRY(gz_sounding_try(s, triangle.corners[i]));
    }
    GZ_TRY(gz_check_interrupt());
  }
  GZ_TRY(status);
  GZ_TRY(GZ_RESERVE(&s->scratch->spare, memory->suspects.count));
  gz_sort_keys(memory->suspects.items, s->scratch->spare.items, memory->suspects.count);
  return GRAZE_OK;
}

graze_status gz_sound_surface(gz_sounding *s) {
  GZ_TRY(list_suspects(s));
  gz_depth_memory *memory = s->scratch->depth;
  size_t rounds = GZ_COUNT_OF(ROUND_PRECISIONS);
  for (size_t round = s->floor > 0 ? rounds - 1 : 0; round < rounds; round++) {
    s->precision = ROUND_PRECISIONS[round];
    size_t kept = 0;
    for (size_t i = 0; i < memory->suspects.count && !gz_sounding_is_over(s); i++) {
      double highest;
      GZ_TRY(gz_carve_triangle(s, (uint32_t)memory->suspects.items[i], &highest));
      if (highest > s->depth + 6 * s->noise) {
        memory->suspects.items[kept++] = memory->suspects.items[i];
      }
    }
    memory->suspects.count = kept;
  }
  return GRAZE_OK;
}
