// Scoring triangle pairs in doubles, for both walks of a distance query.
#include "query/distance/search.h"

#include <float.h>

#include "geometry/nearest.h"

static double start_along_heading(const gz_triangle *triangle) {
  const graze_vec3 *corners = triangle->corners;
  return gz_min(gz_dot(corners[0], GZ_HEADING),
                gz_min(gz_dot(corners[1], GZ_HEADING), gz_dot(corners[2], GZ_HEADING)));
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

void gz_search_lower_cutoff(gz_search *search) {
  double cutoff = gz_min((search->score - search->zero) / search->a->tree->unit, FLT_MAX / 2);
  search->cutoff = (float)gz_min(cutoff + 0x1p-22 * fabs(cutoff), search->cutoff);
}

bool gz_search_offer_triangles(gz_search *search, uint32_t id_a, uint32_t id_b) {
  const gz_instance *first = search->swapped ? search->b : search->a;
  const gz_instance *second = search->swapped ? search->a : search->b;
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
  gz_search_lower_cutoff(search);
  return true;
}

void gz_search_offer(gz_search *search, uint32_t slot_a, uint32_t slot_b) {
  if (gz_search_offer_triangles(search, search->a->tree->slot_triangles[slot_a],
                                search->b->tree->slot_triangles[slot_b])) {
    search->slots = (gz_hint){slot_a, slot_b};
  }
}

void gz_search_settle(gz_search *search) {
  for (size_t i = search->undecided_count; i-- > 0;) {
    if (search->undecided[i].bound <= search->cutoff) {
      gz_search_offer(search, search->undecided[i].slot_a, search->undecided[i].slot_b);
    }
  }
  search->undecided_count = 0;
}

graze_status gz_search_check(const gz_search *search) {
  if (search->context->triangle_tests > search->last_test) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "too many triangle pairs are equally near for a distance query; "
                      "are the meshes full of duplicated triangles?");
  }
  return gz_check_interrupt();
}
