// The end of a walk: exact decisions on the pairs that the filters left, and the list of hits.
#include "geometry/neighbours.h"
#include "query/walk.h"

static inline double world_coordinate(const gz_placed *placed, graze_vec3 vertex, int axis) {
  const gz_transform *transform = &placed->transform;
  return gz_dot(transform->rows[axis], vertex) + gz_component(transform->pose.position, axis);
}

/// Whether all six world vertices have one value along `axis`.
static bool level_along(const gz_walk_plan *plan, const gz_triangle *a, const gz_triangle *b,
                        int axis) {
  double level = world_coordinate(plan->a, a->corners[0], axis);
  return world_coordinate(plan->a, a->corners[1], axis) == level &&
         world_coordinate(plan->a, a->corners[2], axis) == level &&
         world_coordinate(plan->b, b->corners[0], axis) == level &&
         world_coordinate(plan->b, b->corners[1], axis) == level &&
         world_coordinate(plan->b, b->corners[2], axis) == level;
}

static bool lie_flush(gz_walk *walk, uint32_t triangle_a, uint32_t triangle_b) {
  gz_triangle a = gz_tree_triangle(walk->plan->a->tree, triangle_a);
  gz_triangle b = gz_tree_triangle(walk->plan->b->tree, triangle_b);
  if (level_along(walk->plan, &a, &b, walk->level_axis)) {
    return true;
  }
  walk->level_axis = (walk->level_axis + 1) % 3;
  return false;
}

bool gz_walk_decide(gz_walk *walk, uint32_t triangle_a, uint32_t triangle_b, bool shadows_overlap) {
  const gz_walk_plan *plan = walk->plan;
  if (shadows_overlap && !plan->welded && lie_flush(walk, triangle_a, triangle_b)) {
    return true;
  }
  gz_triangle a = gz_world_triangle(plan->a, triangle_a),
              b = gz_world_triangle(plan->b, triangle_b);
  if (!plan->welded) {
    return gz_triangles_intersect(&a, &b);
  }
  const uint32_t *indices = plan->a->tree->mesh->indices;
  uint32_t ids_a[3], ids_b[3];
  for (size_t i = 0; i < 3; i++) {
    ids_a[i] = plan->welded[indices[3 * (size_t)triangle_a + i]];
    ids_b[i] = plan->welded[indices[3 * (size_t)triangle_b + i]];
  }
  return gz_neighbours_intersect(&a, ids_a, &b, ids_b);
}

graze_status gz_walk_record_slots(gz_walk *walk, const uint32_t *slots_a, const uint32_t *slots_b,
                                  size_t count) {
  gz_walk_plan *plan = walk->plan;
  gz_walker *walker = walk->walker;
  GZ_TRY(GZ_RESERVE(&walker->hits, walker->hits.count + count));
  if (plan->detail == GRAZE_DETAIL_ANY) {
    if (atomic_exchange(&plan->found, true)) {
      return GRAZE_OK;
    }
    plan->found_at = (gz_hint){slots_a[0], slots_b[0]};
    count = 1;
  }
  const uint32_t *triangles_a = plan->a->tree->slot_triangles;
  const uint32_t *triangles_b = plan->b->tree->slot_triangles;
  uint64_t *keys = &walker->hits.items[walker->hits.count];
  for (size_t i = 0; i < count; i++) {
    uint32_t a = triangles_a[slots_a[i]], b = triangles_b[slots_b[i]];
    keys[i] = (plan->welded ? b < a : plan->swapped) ? gz_pair_key(b, a) : gz_pair_key(a, b);
  }
  walker->hits.count += count;
  return gz_check_hit_count(walker->hits.count - walk->first_hit);
}

graze_status gz_check_hit_count(size_t count) {
  if (count > GRAZE_MAX_TRIANGLE_PAIRS) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "a contact has more than %u intersecting triangle pairs, which is the limit; "
                      "detail \"any\" does not list them",
                      GRAZE_MAX_TRIANGLE_PAIRS);
  }
  return GRAZE_OK;
}
