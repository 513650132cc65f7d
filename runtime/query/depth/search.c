#include "query/depth/search.h"

#include "base/sort.h"
#include "query/inside.h"
#include "query/overlap/collide.h"
#include "query/round/elements.h"
#include "query/round/outside.h"

enum {
  CENTER_CORNERS = 24
};

graze_status gz_reserve_depth_memory(gz_context *context) {
  if (!context->depth) {
    context->depth = gz_alloc_zeroed(1, sizeof *context->depth);
  }
  return context->depth ? GRAZE_OK : gz_out_of_memory();
}

// It comes from rest shapes and poses, since a tree's bounds vary with its refits.
double gz_depth_noise(const gz_instance *a, const gz_instance *b) {
  return 2 * gz_transform_error(&a->transform, a->tree->mesh->bounds) +
         2 * gz_transform_error(&b->transform, b->tree->mesh->bounds);
}

graze_status gz_list_pairs_met(gz_context *context, const gz_instance *a, const gz_instance *b) {
  context->hits.count = 0;
  GZ_TRY(gz_collide(context, a, b, GRAZE_DETAIL_ALL));
  GZ_TRY(GZ_RESERVE(&context->spare, context->hits.count));
  gz_sort_keys(context->hits.items, context->spare.items, context->hits.count);
  return GRAZE_OK;
}

graze_status gz_find_met(const gz_depth_search *s) {
  gz_context *context = s->context;
  gz_depth_memory *memory = context->depth;
  if (memory->has_met) {
    return GRAZE_OK;
  }
  gz_instance solid = gz_faceted(&s->solid->solid.instance);
  GZ_TRY(gz_list_pairs_met(context, s->solid_is_a ? &solid : s->other,
                           s->solid_is_a ? s->other : &solid));
  memory->met.count = 0;
  for (size_t i = 0; i < context->hits.count; i++) {
    GZ_TRY(GZ_PUSH(&memory->met, context->hits.items[i]));
  }
  memory->has_met = true;
  return GRAZE_OK;
}

void gz_depth_note(gz_depth_search *s, graze_vec3 point, double depth) {
  if (depth > s->depth || (depth == s->depth && s->has_point && gz_precedes(point, s->point))) {
    s->depth = depth;
    s->point = point;
    s->has_point = true;
  }
}

graze_status gz_depth_try(gz_depth_search *s, graze_vec3 point) {
  // Most points are too near the boundary to matter, which is quicker to learn than their side.
  double least = gz_max(s->floor, s->depth);
  if (!gz_may_hold(&s->solid->solid.instance, point) ||
      gz_boundary_nearest(s->solid, point, least, least).distance < least) {
    return GRAZE_OK;
  }
  bool within;
  GZ_TRY(gz_boundary_holds(s->context, s->solid, point, &within));
  double depth = within ? gz_sample_depth(s->solid, point).depth : 0;
  if (depth > s->floor) {
    gz_depth_note(s, point, depth);
  }
  return GRAZE_OK;
}

gz_depth_sample gz_sample_depth(const gz_boundary *solid, graze_vec3 point) {
  if (solid->round) {
    graze_vec3 way_in = gz_sub(point, gz_round_way_out(solid, point));
    return (gz_depth_sample){point, gz_normalize(way_in), gz_norm(way_in)};
  }
  gz_foot foot = gz_boundary_nearest(solid, point, INFINITY, 0);
  return (gz_depth_sample){point, gz_normalize(gz_sub(point, foot.point)), foot.distance};
}

graze_status gz_depth_of_center(const gz_instance *solid, double *depth) {
  gz_boundary boundary;
  GZ_TRY(gz_boundary_of(solid, &boundary));
  uint64_t count = solid->tree->mesh->triangle_count;
  graze_vec3 center = {0, 0, 0};
  for (uint64_t i = 0; i < CENTER_CORNERS; i++) {
    gz_triangle triangle = gz_world_triangle(solid, (uint32_t)(i * count / CENTER_CORNERS));
    center = gz_lerp(center, triangle.corners[i % 3], 1 / (double)(i + 1));
  }
  *depth = boundary.has_faces ? gz_sample_depth(&boundary, center).depth : 0;
  return GRAZE_OK;
}

graze_status gz_sample_overlap(gz_context *context, const gz_boundary *solid,
                               const gz_instance *other, graze_vec3 point,
                               gz_depth_sample *sample) {
  bool within = false;
  GZ_TRY(other->solid ? gz_contains(context, other, point, &within) : GRAZE_OK);
  if (!within) {
    gz_instance flat;
    gz_foot foot = {.point = {0x1p500, 0, 0}};
    GZ_TRY(gz_flat_instance(other, &flat) ? gz_nearest_face(&flat, point, &foot) : GRAZE_OK);
    gz_approach_round_parts(other, point, &foot.point);
    point = foot.point;
  }
  GZ_TRY(gz_boundary_holds(context, solid, point, &within));
  *sample = within ? gz_sample_depth(solid, point) : (gz_depth_sample){.point = point};
  return GRAZE_OK;
}

graze_bounds gz_tight_bounds(const graze_tree *tree) {
  return tree->vertices == tree->mesh->vertices ? tree->mesh->bounds
                                                : gz_mesh_bounds_at(tree->mesh, tree->vertices);
}
