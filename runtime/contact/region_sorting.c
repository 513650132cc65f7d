#include "contact/region_sorting.h"

#include <stdlib.h>

#include "query/depth/depth.h"

/// A depth below this share of the largest coordinate is rounding.
static const double NOISE = 1e-12;

void gz_region_sorter_free(gz_region_sorter *sorter) {
  gz_free(sorter->found.items);
  gz_placed_surface_free(&sorter->surfaces[0]);
  gz_placed_surface_free(&sorter->surfaces[1]);
  gz_burial_memory_free(&sorter->burial);
}

static graze_status add_crossings(gz_region_pairs *found, const gz_crossings *crossings) {
  for (size_t i = 0; i < crossings->count; i++) {
    graze_segment line = crossings->segments ? crossings->segments[i] : (graze_segment){0};
    graze_region_pair pair = {crossings->maps[0].regions[crossings->pairs[i].a],
                              crossings->maps[1].regions[crossings->pairs[i].b],
                              gz_norm(gz_sub(line.to, line.from)), .point = line.from,
                              .crosses = true};
    pair.bounds = gz_bounds_add((graze_bounds){line.from, line.from}, line.to);
    graze_region_pair *last = found->count ? &found->items[found->count - 1] : NULL;
    if (last && last->a == pair.a && last->b == pair.b) {
      last->length += pair.length;
      last->bounds = gz_bounds_merge(last->bounds, pair.bounds);
    } else {
      GZ_TRY(GZ_PUSH(found, pair));
    }
  }
  return GRAZE_OK;
}

static graze_status add_burials(gz_region_sorter *sorter, const gz_crossings *crossings) {
  int last = !crossings->self;
  for (int side = 0; side <= last; side++) {
    gz_placed_surface *own = &sorter->surfaces[side];
    GZ_TRY(gz_place_surface(&crossings->sides[side], crossings->maps[side].vertices,
                            crossings->maps[side].regions, own));
    sorter->has_sheets |= gz_has_sheets(own->closure, own->fill);
  }
  return gz_measure_burial(&sorter->burial, crossings->goal, &sorter->surfaces[0],
                           &sorter->surfaces[last], crossings->pairs, crossings->segments,
                           crossings->count, &sorter->found);
}

/// By regions, and then the deepest first. Ties go by their points.
static int compare_pairs(const void *first, const void *second) {
  const graze_region_pair *x = first, *y = second;
  double keys[][2] = {{x->a, y->a},
                      {x->b, y->b},
                      {y->depth, x->depth},
                      {x->point.x, y->point.x},
                      {x->point.y, y->point.y},
                      {x->point.z, y->point.z},
                      {x->length, y->length},
                      {y->a_enters, x->a_enters}};
  for (size_t i = 0; i < GZ_COUNT_OF(keys); i++) {
    if (keys[i][0] != keys[i][1]) {
      return keys[i][0] < keys[i][1] ? -1 : 1;
    }
  }
  return 0;
}

static void merge_repeats(gz_region_pairs *found, bool self) {
  graze_region_pair *pairs = found->items;
  for (graze_region_pair *pair = pairs; pair < pairs + found->count; pair++) {
    pair->depth = pair->depth > NOISE * gz_max_norm(pair->point) ? pair->depth : 0;
    if (self && pair->a > pair->b) {
      *pair = gz_reversed_regions(*pair);
    }
  }
  qsort(pairs, found->count, sizeof *pairs, compare_pairs);
  size_t last = 0;
  for (size_t i = 1; i < found->count; i++) {
    if (pairs[i].a == pairs[last].a && pairs[i].b == pairs[last].b) {
      pairs[last].length += pairs[i].length;
      pairs[last].bounds = gz_bounds_merge(pairs[last].bounds, pairs[i].bounds);
      pairs[last].crosses |= pairs[i].crosses;
    } else {
      pairs[++last] = pairs[i];
    }
  }
  found->count = last + 1;
}

graze_status gz_sort_by_regions(gz_region_sorter *sorter, const gz_crossings *crossings,
                                bool measure) {
  sorter->found.count = 0;
  sorter->has_sheets = false;
  GZ_TRY(add_crossings(&sorter->found, crossings));
  GZ_TRY(measure ? add_burials(sorter, crossings) : GRAZE_OK);
  if (sorter->found.count > 0) {
    merge_repeats(&sorter->found, crossings->self);
  }
  return GRAZE_OK;
}

void gz_fit_to_true_depth(gz_region_pairs *found, double depth) {
  graze_region_pair *deepest = found->items;
  for (size_t i = 0; i < found->count; i++) {
    graze_region_pair *pair = &found->items[i];
    pair->depth = gz_min(pair->depth, depth);
    deepest = pair->depth > deepest->depth ? pair : deepest;
  }
  if (found->count > 0) {
    deepest->depth = depth;
  }
}

graze_status gz_true_depth(gz_context *context, const gz_instance *a, const gz_instance *b,
                           double *depth) {
  GZ_TRY(gz_depth(context, a, b, depth));
  *depth = *depth > gz_forgiven_depth(a, b) ? *depth : 0;
  return GRAZE_OK;
}
