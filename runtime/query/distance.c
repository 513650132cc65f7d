#include "query/distance.h"

#include <float.h>

#include "query/inside.h"
#include "query/probe.h"
#include "query/search.h"

enum {
  /// Past these ratios to the smaller tree's size, floats blur too many of its triangles together.
  MOST_UNEQUAL = 512,
  FARTHEST = 512,
  /// A query may test GRAZE_MAX_TRIANGLE_PAIRS pairs, and this many more for each triangle.
  TESTS_PER_TRIANGLE = 100,
};

/// A unit direction that no face or edge of a real part is likely to be square to.
static const graze_vec3 HEADING = {0.36, 0.48, 0.8};

static double start_along_heading(const gz_triangle *triangle) {
  const graze_vec3 *corners = triangle->corners;
  return gz_min(gz_dot(corners[0], HEADING),
                gz_min(gz_dot(corners[1], HEADING), gz_dot(corners[2], HEADING)));
}

/// A floor under the distance that is exact for level faces, which tie in their thousands.
static double gap_along_axes(const gz_triangle *a, const gz_triangle *b) {
  graze_bounds box_a = gz_bounds_of_points(a->corners, 3);
  graze_bounds box_b = gz_bounds_of_points(b->corners, 3);
  graze_vec3 gaps = gz_vec_max(gz_sub(box_a.min, box_b.max), gz_sub(box_b.min, box_a.max));
  return gz_max(gz_max(gaps.x, gaps.y), gz_max(gaps.z, DBL_TRUE_MIN));
}

static bool would_win(const gz_search *search, double score, uint64_t key) {
  return score < search->score || (score == search->score && key < search->key);
}

static void lower_cutoff(gz_search *search) {
  double cutoff = gz_min((search->score - search->zero) / search->a->tree->unit, FLT_MAX / 2);
  search->cutoff = (float)gz_min(cutoff + 0x1p-22 * fabs(cutoff), search->cutoff);
}

static bool offer_triangles(gz_search *search, uint32_t id_a, uint32_t id_b) {
  const gz_placed *first = search->swapped ? search->b : search->a;
  const gz_placed *second = search->swapped ? search->a : search->b;
  uint64_t key = search->swapped ? gz_pair_key(id_b, id_a) : gz_pair_key(id_a, id_b);
  graze_triangle_pair pair = gz_pair_of_key(key);
  gz_triangle a = gz_world_triangle(first, pair.a), b = gz_world_triangle(second, pair.b);
  double score = search->touching ? gz_max(start_along_heading(&a), start_along_heading(&b))
                                  : gap_along_axes(&a, &b);
  if (!would_win(search, score, key) || (search->touching && !gz_triangles_intersect(&a, &b))) {
    return false;
  }
  gz_nearest nearest = {0};
  if (!search->touching) {
    nearest = gz_nearest_features(&a, &b);
    score = nearest.distance = gz_max(nearest.distance, score);
    if (!would_win(search, score, key)) {
      return false;
    }
  }
  search->score = score;
  search->key = key;
  search->gap = (gz_gap){nearest.distance, nearest.on_a, nearest.on_b, pair};
  lower_cutoff(search);
  return true;
}

void gz_search_offer(gz_search *search, uint32_t slot_a, uint32_t slot_b) {
  if (offer_triangles(search, search->a->tree->slot_triangles[slot_a],
                      search->b->tree->slot_triangles[slot_b])) {
    search->slots = (gz_hint){slot_a, slot_b};
  }
}

void gz_search_settle(gz_search *search) {
  for (size_t i = search->finalist_count; i-- > 0;) {
    if (search->finalists[i].bound <= search->cutoff) {
      gz_search_offer(search, search->finalists[i].slot_a, search->finalists[i].slot_b);
    }
  }
  search->finalist_count = 0;
}

graze_status gz_search_check(const gz_search *search) {
  if (search->walker->triangle_tests > search->last_test) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "too many triangle pairs are equally near for a distance query; "
                      "are the meshes full of duplicated triangles?");
  }
  return gz_check_interrupt();
}

static graze_status begin_search(gz_scratch *scratch, const gz_placed *a, const gz_placed *b) {
  if (!scratch->search) {
    scratch->search = gz_alloc_aligned(1, sizeof *scratch->search);
    if (!scratch->search) {
      return gz_out_of_memory();
    }
    memset(scratch->search, 0, sizeof *scratch->search);
  }
  gz_search *search = scratch->search;
  search->walker = &scratch->walker;
  search->swapped = b->tree->unit > a->tree->unit;
  search->a = search->swapped ? b : a;
  search->b = search->swapped ? a : b;
  search->batch.count = search->finalist_count = search->leads.count = 0;
  uint64_t triangles = (uint64_t)a->tree->mesh->triangle_count + b->tree->mesh->triangle_count;
  search->last_test =
      scratch->walker.triangle_tests + GRAZE_MAX_TRIANGLE_PAIRS + TESTS_PER_TRIANGLE * triangles;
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
  search->walker->hits.count = 0;
  return gz_collide(search->walker, search->a, search->b, detail, NULL);
}

static void offer_hits(gz_search *search) {
  for (size_t i = 0; i < search->walker->hits.count; i++) {
    graze_triangle_pair pair = gz_pair_of_key(search->walker->hits.items[i]);
    offer_triangles(search, pair.a, pair.b);
  }
}

static graze_status find_common_point(gz_search *search) {
  const gz_placed *a = search->a;
  graze_vec3 heading = gz_unrotate(&a->transform, HEADING);
  for (int axis = 0; axis < 3; axis++) {
    search->heading[axis] = (float)gz_component(heading, axis);
  }
  search->zero = gz_dot(gz_transform_point(&a->transform, a->tree->origin), HEADING);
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
  lower_cutoff(search);
  if ((hint.slot_a || hint.slot_b) && hint.slot_a < search->a->tree->slot_count &&
      hint.slot_b < search->b->tree->slot_count) {
    gz_search_offer(search, hint.slot_a, hint.slot_b);
  }
  return fits_floats(search) ? GZ_DISPATCH(gz_search_lanes)(search) : gz_search_wide(search);
}

graze_status gz_surface_distance(gz_scratch *scratch, const gz_placed *a, const gz_placed *b,
                                 double limit, gz_hint *hint, gz_gap *gap) {
  graze_bounds within_limit = gz_bounds_grow(gz_world_bounds(a), limit * (1 + 0x1p-50));
  if (limit < 0 || !gz_bounds_overlap(within_limit, gz_world_bounds(b))) {
    *gap = (gz_gap){.distance = INFINITY};
    return GRAZE_OK;
  }
  GZ_TRY(begin_search(scratch, a, b));
  gz_search *search = scratch->search;
  GZ_TRY(list_hits(search, GRAZE_DETAIL_ANY));
  search->touching = scratch->walker.hits.count > 0;
  GZ_TRY(search->touching ? find_common_point(search)
                          : find_nearest(search, limit, hint ? *hint : (gz_hint){0}));
  if (hint) {
    *hint = search->slots;
  }
  *gap = search->gap;
  return GRAZE_OK;
}

graze_status gz_distance(gz_scratch *scratch, const gz_figure *a, const gz_figure *b, double limit,
                         gz_hint *hint, gz_gap *gap) {
  GZ_TRY(gz_surface_distance(scratch, &a->placed, &b->placed, limit, hint, gap));
  gz_inside inside = {0};
  if (gap->distance > 0 && limit >= 0) {
    GZ_TRY(gz_find_inside(scratch, a, b, &inside));
  }
  if (inside.found) {
    *gap = (gz_gap){0, inside.point, inside.point, {0, 0}};
    *(inside.a_is_inner ? &gap->triangles.a : &gap->triangles.b) = inside.triangle;
  }
  return GRAZE_OK;
}
