// The end of a walk: exact decisions on the pairs that the filters left, and the list of hits.
#include "query/overlap/walk.h"

static bool find_aligned_axis(const gz_instance *instance, int world_axis, gz_aligned_axis *found) {
  graze_vec3 row = instance->transform.rows[world_axis];
  int axis = row.x != 0 ? 0 : row.y != 0 ? 1 : 2;
  *found = (gz_aligned_axis){instance->tree, axis, gz_component(row, axis),
                             gz_component(instance->transform.pose.position, world_axis)};
  return (row.x != 0) + (row.y != 0) + (row.z != 0) == 1;
}

double gz_level_of_slots(const gz_aligned_axis *along, uint32_t first, uint32_t count) {
  const graze_tree *tree = along->tree;
  const char *coordinates = (const char *)tree->vertices + along->axis * sizeof(double);
  double low = INFINITY, high = -INFINITY;
  for (uint32_t slot = first; slot < first + count; slot++) {
    const uint32_t *ids = &tree->mesh->indices[3 * (size_t)tree->slot_triangles[slot]];
    double values[3];
    for (int i = 0; i < 3; i++) {
      memcpy(&values[i], coordinates + ids[i] * sizeof(graze_vec3), sizeof(double));
    }
    low = gz_min(low, gz_min(gz_min(values[0], values[1]), values[2]));
    high = gz_max(high, gz_max(gz_max(values[0], values[1]), values[2]));
  }
  return low == high ? along->factor * low + along->shift : NAN;
}

unsigned gz_walk_level_pairs(gz_walk *walk, const uint32_t *slots_a, const uint32_t *slots_b,
                             unsigned lanes) {
  unsigned level = 0;
  for (int axis = 2; axis >= 0 && lanes & ~level; axis--) {
    gz_aligned_axis a, b;
    if (find_aligned_axis(walk->plan->a, axis, &a) && find_aligned_axis(walk->plan->b, axis, &b)) {
      unsigned before = level;
      for (unsigned rest = lanes & ~level; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        level |= (unsigned)(gz_level_of_slots(&a, slots_a[lane], 1) ==
                            gz_level_of_slots(&b, slots_b[lane], 1))
                 << lane;
      }
      if (level != before) {
        walk->flush = true;
        walk->flush_axes[0] = a;
        walk->flush_axes[1] = b;
      }
    }
  }
  return level;
}

bool gz_walk_decide(const gz_walk *walk, uint32_t slot_a, uint32_t slot_b) {
  const gz_walk_plan *plan = walk->plan;
  uint32_t triangle_a = plan->a->tree->slot_triangles[slot_a];
  uint32_t triangle_b = plan->b->tree->slot_triangles[slot_b];
  gz_triangle a = gz_world_triangle(plan->a, triangle_a);
  gz_triangle b = gz_world_triangle(plan->b, triangle_b);
  return gz_triangles_intersect(&a, &b);
}

graze_status gz_walk_record_slots(gz_walk *walk, const uint32_t *slots_a, const uint32_t *slots_b,
                                  size_t count) {
  gz_walk_plan *plan = walk->plan;
  gz_context *context = walk->context;
  if (count == 0) {
    return GRAZE_OK;
  }
  GZ_TRY(GZ_RESERVE(&context->hits, context->hits.count + count));
  if (plan->detail == GRAZE_DETAIL_ANY) {
    if (atomic_exchange(&plan->found, true)) {
      return GRAZE_OK;
    }
    plan->found_at = (gz_hint){slots_a[0], slots_b[0]};
    count = 1;
  }
  const uint32_t *triangles_a = plan->a->tree->slot_triangles;
  const uint32_t *triangles_b = plan->b->tree->slot_triangles;
  uint64_t *keys = &context->hits.items[context->hits.count];
  for (size_t i = 0; i < count; i++) {
    uint32_t a = triangles_a[slots_a[i]], b = triangles_b[slots_b[i]];
    keys[i] = plan->swapped ? gz_pair_key(b, a) : gz_pair_key(a, b);
  }
  context->hits.count += count;
  return gz_check_hit_count(context->hits.count - walk->first_hit);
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
