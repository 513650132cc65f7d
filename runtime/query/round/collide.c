// Whether round bodies touch, which triangles say so, and what they contain.
#include "base/sort.h"
#include "query/inside.h"
#include "query/round/elements.h"
#include "query/round/memory.h"

/// Stands for all of a body's flat triangles.
static const uint32_t FLAT = UINT32_MAX;

static graze_status collide_flat(gz_context *contexts, int threads, const gz_instance *a,
                                 const gz_instance *b, graze_detail detail, gz_warm_start *warm) {
  gz_instance flat_a, flat_b;
  if (!gz_flat_instance(a, &flat_a) || !gz_flat_instance(b, &flat_b)) {
    return GRAZE_OK;
  }
  gz_key_list *hits = &contexts->hits;
  size_t first = hits->count;
  GZ_TRY(gz_collide_parallel(contexts, threads, &flat_a, &flat_b, detail, warm));
  for (size_t i = first; i < hits->count; i++) {
    graze_triangle_pair pair = gz_own_pair(a, b, gz_pair_of_key(hits->items[i]));
    hits->items[i] = gz_pair_key(pair.a, pair.b);
  }
  return GRAZE_OK;
}

static graze_status stop_at_touch(gz_element_walk *walk, const gz_element *a, const gz_element *b,
                                  gz_round_tolerance tolerance) {
  bool touches;
  GZ_TRY(gz_pieces_within(&a->piece, &b->piece, tolerance, 0, &touches));
  if (touches) {
    *(uint64_t *)walk->data = gz_pair_key(a->triangle, b->triangle);
    walk->limit = -1;
  }
  return GRAZE_OK;
}

static uint32_t group_of(const gz_round_part *part) {
  return part ? part->first_triangle : FLAT;
}

/// Lists in context->round->groups, sorted, the two parts of each hit from `first` on.
static graze_status list_groups(gz_context *context, const gz_instance *a, const gz_instance *b,
                                size_t first) {
  size_t count = context->round->groups.count = context->hits.count - first;
  GZ_TRY(GZ_RESERVE(&context->round->groups, count));
  GZ_TRY(GZ_RESERVE(&context->round->spare, count));
  for (size_t i = 0; i < count; i++) {
    graze_triangle_pair pair = gz_pair_of_key(context->hits.items[first + i]);
    context->round->groups.items[i] =
        gz_pair_key(group_of(gz_part_drawn_by(a, pair.a)), group_of(gz_part_drawn_by(b, pair.b)));
  }
  gz_sort_keys(context->round->groups.items, context->round->spare.items, count);
  return GRAZE_OK;
}

static bool has_key(const gz_key_list *sorted, uint64_t key) {
  size_t low = 0;
  for (size_t high = sorted->count; low < high;) {
    size_t middle = low + (high - low) / 2;
    if (sorted->items[middle] < key) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < sorted->count && sorted->items[low] == key;
}

static graze_status name_unlisted_touch(gz_element_walk *walk, const gz_element *a,
                                        const gz_element *b, gz_round_tolerance tolerance) {
  gz_context *context = walk->data;
  bool touches = false;
  if (!has_key(&context->round->groups, gz_pair_key(group_of(a->part), group_of(b->part)))) {
    GZ_TRY(gz_pieces_within(&a->piece, &b->piece, tolerance, 0, &touches));
  }
  if (!touches) {
    return GRAZE_OK;
  }
  gz_piece_gap common;
  GZ_TRY(gz_pieces_common_point(&a->piece, &b->piece, tolerance, NULL, &common));
  graze_triangle_pair pair = gz_drawn_pair(walk->instances, a, b, &common);
  return GZ_PUSH(&context->hits, gz_pair_key(pair.a, pair.b));
}

graze_status gz_round_collide(gz_context *contexts, int threads, const gz_instance *a,
                              const gz_instance *b, graze_detail detail, gz_warm_start *warm) {
  uint64_t key = 0;
  gz_element_walk walk = {{a, b}, 0, stop_at_touch, &key};
  GZ_TRY(gz_walk_elements(contexts, &walk));
  if (walk.limit == 0) {
    return collide_flat(contexts, threads, a, b, detail, warm);
  }
  if (detail == GRAZE_DETAIL_ANY) {
    return GZ_PUSH(&contexts->hits, key);
  }
  gz_instance drawn_a = gz_faceted(a), drawn_b = gz_faceted(b);
  size_t first = contexts->hits.count;
  GZ_TRY(gz_collide_parallel(contexts, threads, &drawn_a, &drawn_b, detail, warm));
  if (contexts->hits.count > first && gz_is_one_group(a) && gz_is_one_group(b)) {
    return GRAZE_OK;
  }
  GZ_TRY(gz_reserve_round_memory(contexts));
  GZ_TRY(list_groups(contexts, a, b, first));
  return gz_walk_elements(contexts, &(gz_element_walk){{a, b}, 0, name_unlisted_touch, contexts});
}

graze_status gz_round_contains(gz_context *context, const gz_instance *instance, graze_vec3 point,
                               bool *contains) {
  graze_vec3 local = gz_untransform_point(&instance->transform, point);
  double noise = gz_transform_error(&instance->transform, instance->tree->bounds);
  graze_bounds dot = {point, point};
  gz_element_iterator elements;
  gz_elements_begin(&elements, instance, GZ_ROUND_PARTS, gz_box_meets_bounds, &dot);
  *contains = false;
  for (uint32_t id; !*contains && gz_elements_next(&elements, 0, &id);) {
    double height = gz_round_height(&gz_part_drawn_by(instance, id)->round, local);
    *contains = (instance->solid ? height : fabs(height)) <= noise;
  }
  gz_instance flat;
  return !*contains && gz_flat_instance(instance, &flat)
             ? gz_contains(context, &flat, point, contains)
             : GRAZE_OK;
}
