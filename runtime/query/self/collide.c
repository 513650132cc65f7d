// Self-collision at one moment: the exact test of each suspect.
#include "geometry/neighbours.h"
#include "mesh/topology.h"
#include "query/overlap/walk.h"
#include "query/self/search.h"
#include "query/self/self.h"

typedef struct collision {
  gz_self_search search;
  const uint32_t *welded;
  graze_detail detail;
  size_t first_hit;
} collision;

static graze_status decide(gz_self_search *search, uint32_t a, uint32_t b) {
  const collision *query = (const collision *)search;
  const uint32_t *indices = search->instance->tree->mesh->indices;
  uint32_t ids_a[3], ids_b[3];
  for (size_t i = 0; i < 3; i++) {
    ids_a[i] = query->welded[indices[3 * (size_t)a + i]];
    ids_b[i] = query->welded[indices[3 * (size_t)b + i]];
  }
  gz_triangle first = gz_world_triangle(search->instance, a);
  gz_triangle second = gz_world_triangle(search->instance, b);
  if (!gz_neighbours_intersect(&first, ids_a, &second, ids_b)) {
    return GRAZE_OK;
  }
  search->stopped |= query->detail == GRAZE_DETAIL_ANY;
  GZ_TRY(GZ_PUSH(&search->context->hits, gz_pair_key(a, b)));
  return gz_check_hit_count(search->context->hits.count - query->first_hit);
}

graze_status gz_collide_self(gz_context *context, const gz_instance *instance,
                             graze_detail detail) {
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(instance->tree->mesh, &topology));
  collision query = {
      .search = {.context = context,
                 .instance = instance,
                 .interval = {1, 1},
                 .distance = 2 * gz_transform_error(&instance->transform, instance->tree->bounds),
                 .visit = decide,
                 .budget = SIZE_MAX},
      .welded = topology->welded,
      .detail = detail,
      .first_hit = context->hits.count};
  return gz_self_search_run(&query.search);
}
