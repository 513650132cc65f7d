// The driver of a distance query: which score it seeks, and which walk suits the pair.
#include "query/distance/distance.h"

#include "query/distance/search.h"
#include "query/inside.h"
#include "query/round/round.h"
#include "query/solid/faces.h"
#include "query/touch.h"

enum {
  /// Past these ratios to the smaller tree's size, floats blur too many of its triangles together.
  MOST_UNEQUAL = 512,
  FARTHEST = 512,
  /// A query may test GRAZE_MAX_TRIANGLE_PAIRS pairs, and this many more for each triangle.
  TESTS_PER_TRIANGLE = 100,
};

static graze_status begin_search(gz_context *context, const gz_instance *a, const gz_instance *b) {
  if (!context->search && !(context->search = gz_alloc_aligned_zeroed(1, sizeof(gz_search)))) {
    return gz_out_of_memory();
  }
  gz_search *search = context->search;
  search->context = context;
  search->swapped = b->tree->unit > a->tree->unit;
  search->a = search->swapped ? b : a;
  search->b = search->swapped ? a : b;
  search->batch.count = search->undecided_count = search->queue.count = 0;
  uint64_t triangles = (uint64_t)a->tree->mesh->triangle_count + b->tree->mesh->triangle_count;
  search->last_test =
      context->triangle_tests + GRAZE_MAX_TRIANGLE_PAIRS + TESTS_PER_TRIANGLE * triangles;
  search->key = UINT64_MAX;
  search->slots = (gz_hint){0};
  search->gap = (gz_gap){.distance = INFINITY};
  search->cutoff = INFINITY;
  return GRAZE_OK;
}

static bool fits_floats(gz_search *search) {
  const gz_relation *relation = &search->relation;
  if (!gz_relate(search->a, search->b, &search->relation)) {
    return false;
  }
  graze_vec3 offset = gz_vec(relation->offset[0], relation->offset[1], relation->offset[2]);
  return MOST_UNEQUAL * relation->scale >= 1 && gz_max_norm(offset) <= FARTHEST * relation->scale;
}

static graze_status list_hits(gz_search *search, graze_detail detail) {
  search->context->hits.count = 0;
  return gz_collide(search->context, search->a, search->b, detail);
}

static void offer_hits(gz_search *search) {
  for (size_t i = 0; i < search->context->hits.count; i++) {
    graze_triangle_pair pair = gz_pair_of_key(search->context->hits.items[i]);
    gz_search_offer_triangles(search, pair.a, pair.b);
  }
}

static graze_status find_common_point(gz_search *search) {
  const gz_instance *a = search->a;
  graze_vec3 heading = gz_unrotate(&a->transform, GZ_HEADING);
  for (int axis = 0; axis < 3; axis++) {
    search->heading[axis] = (float)gz_component(heading, axis);
  }
  search->zero = gz_dot(gz_transform_point(&a->transform, a->tree->origin), GZ_HEADING);
  search->score = INFINITY;
  bool in_lanes = fits_floats(search);
  GZ_TRY(in_lanes ? GRAZE_OK : list_hits(search, GRAZE_DETAIL_ALL));
  offer_hits(search);
  GZ_TRY(in_lanes ? GZ_DISPATCH(gz_search_lanes)(search) : GRAZE_OK);

  gz_gap *gap = &search->gap;
  gz_triangle first = gz_world_triangle(search->swapped ? search->b : a, gap->triangles.a);
  gz_triangle second = gz_world_triangle(search->swapped ? a : search->b, gap->triangles.b);
  gap->point_a = gap->point_b = gz_nearest_triangles(&first, &second).on_a;
  return GRAZE_OK;
}

static graze_status find_nearest(gz_search *search, double limit, gz_hint hint) {
  search->zero = 0;
  search->score = limit;
  gz_search_lower_cutoff(search);
  if ((hint.slot_a || hint.slot_b) && hint.slot_a < search->a->tree->slot_count &&
      hint.slot_b < search->b->tree->slot_count) {
    gz_search_offer(search, hint.slot_a, hint.slot_b);
  }
  return fits_floats(search) ? GZ_DISPATCH(gz_search_lanes)(search) : gz_search_wide(search);
}

graze_status gz_distance_without_caps(gz_context *context, const gz_instance *a,
                                      const gz_instance *b, double limit, gz_hint *hint,
                                      gz_gap *gap) {
  graze_bounds within_limit = gz_bounds_grow(gz_world_bounds(a), limit * (1 + 0x1p-50));
  if (limit < 0 || !gz_bounds_overlap(within_limit, gz_world_bounds(b))) {
    *gap = (gz_gap){.distance = INFINITY};
    return GRAZE_OK;
  }
  if (gz_either_is_round(a, b)) {
    return gz_round_surface_distance(context, a, b, limit, hint, gap);
  }
  GZ_TRY(begin_search(context, a, b));
  gz_search *search = context->search;
  GZ_TRY(list_hits(search, GRAZE_DETAIL_ANY));
  search->touching = context->hits.count > 0;
  GZ_TRY(search->touching ? find_common_point(search) : find_nearest(search, limit, *hint));
  *hint = search->slots;
  *gap = search->gap;
  return GRAZE_OK;
}

graze_status gz_surface_distance(gz_context *context, const gz_instance *a, const gz_instance *b,
                                 double limit, gz_hint *hint, gz_gap *gap) {
  GZ_TRY(gz_distance_without_caps(context, a, b, limit, hint, gap));
  gz_cap_pairs caps;
  GZ_TRY(gz_cap_pairs_of(a, b, &caps));
  for (int i = 0; i < caps.count && gap->distance > 0; i++) {
    gz_gap own;
    GZ_TRY(gz_distance_without_caps(context, caps.items[i].a, caps.items[i].b,
                                    gz_min(limit, gap->distance), &(gz_hint){0}, &own));
    if (own.distance < gap->distance) {
      *gap = own;
      gap->triangles =
          gz_pair_of_key(caps.items[i].first + gz_pair_key(own.triangles.a, own.triangles.b));
    }
  }
  return GRAZE_OK;
}

graze_status gz_distance(gz_context *context, const gz_instance *a, const gz_instance *b,
                         double limit, gz_hint *hint, gz_gap *gap) {
  if (gz_is_hidden(a, false) || gz_is_hidden(b, false)) {
    *gap = (gz_gap){.distance = INFINITY};
    return GRAZE_OK;
  }
  GZ_TRY(gz_surface_distance(context, a, b, limit, hint, gap));
  gz_inside inside = {0};
  if (gap->distance > 0 && limit >= 0) {
    GZ_TRY(gz_find_inside(context, a, b, &inside));
  }
  if (inside.found) {
    *gap = (gz_gap){0, inside.point, inside.point, {0, 0}};
    *(inside.a_is_inner ? &gap->triangles.a : &gap->triangles.b) = inside.triangle;
  }
  return GRAZE_OK;
}
