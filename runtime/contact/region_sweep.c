#include "contact/region_sweep.h"

#include "query/ccd/advance.h"
#include "query/intervals/within.h"
#include "query/self/self.h"
#include "query/solid/faces.h"

typedef struct filtered {
  const gz_region_query *query;
  gz_region_filter filter;
  const gz_instance *a;
} filtered;

static bool takes_triangles(const void *data, uint32_t a, uint32_t b) {
  const filtered *sweep = data;
  return !sweep->filter.takes ||
         sweep->filter.takes(sweep->filter.data, gz_regions_of(sweep->query, a, b));
}

static graze_status advance_if_taken(gz_relative_motion *relative, const gz_advance_goal *goal,
                                     uint32_t a, uint32_t b, double *progress) {
  const filtered *sweep = goal->data;
  *progress = INFINITY;
  return (relative->a == sweep->a ? takes_triangles(sweep, a, b) : takes_triangles(sweep, b, a))
             ? gz_advance(relative, goal, a, b, progress)
             : GRAZE_OK;
}

/// A cap belongs to no region, so it counts for a triangle at its rim.
static uint32_t triangle_for(const gz_instance *instance, uint32_t face) {
  return gz_triangle_for(instance, face, gz_world_face(instance, face).corners[0]);
}

static graze_status list_overlaps(const gz_region_query *query, gz_region_filter filter,
                                  const gz_impact *impact, gz_region_overlap_list *found) {
  const gz_instance *instances[2] = {query->pair->a, query->pair->b};
  found->count = 0;
  for (size_t i = 0; impact->found && i < impact->pair_count; i++) {
    graze_triangle_pair faces = gz_pair_of_key(impact->pairs[i]);
    gz_region_overlap overlap = {gz_regions_of(query, triangle_for(instances[0], faces.a),
                                               triangle_for(instances[1], faces.b)),
                                 GZ_TOUCHES, .bend = INFINITY};
    if (gz_find_in_region_overlaps(found, overlap.key) ||
        (filter.takes && !filter.takes(filter.data, overlap.key))) {
      continue;
    }
    gz_nearest nearest;
    GZ_TRY(gz_nearest_at(instances, faces, impact->fraction, &nearest));
    overlap.point = nearest.on_a;
    GZ_TRY(GZ_PUSH(found, overlap));
    size_t place = found->count - 1;
    for (; place > 0 && found->items[place - 1].key > overlap.key; place--) {
      found->items[place] = found->items[place - 1];
    }
    found->items[place] = overlap;
  }
  return GRAZE_OK;
}

graze_status gz_sweep_regions(gz_region_query *query, gz_region_filter filter, gz_interval interval,
                              gz_region_overlap_list *found, double *fraction) {
  const gz_swept_pair *pair = query->pair;
  filtered sweep = {query, filter, pair->a};
  gz_impact impact;
  GZ_TRY(pair->a == pair->b ? gz_sweep_self_among(pair->context, pair->a,
                                                  (gz_triangle_filter){takes_triangles, &sweep},
                                                  query->stray, interval, &impact)
                            : gz_sweep_pairs(pair->context, pair->a, pair->b,
                                             &(gz_advance_goal){.distance = query->stray,
                                                                .advance = advance_if_taken,
                                                                .data = &sweep},
                                             interval, &impact));
  *fraction = impact.found ? impact.fraction : INFINITY;
  return list_overlaps(query, (gz_region_filter){0}, &impact, found);
}

graze_status gz_find_near_regions(gz_region_query *query, gz_region_filter filter, double fraction,
                                  gz_region_overlap_list *found) {
  gz_impact impact;
  GZ_TRY(gz_find_lingering(query->pair, fraction, &impact));
  return list_overlaps(query, filter, &impact, found);
}
