// The end of a walk: exact decisions on the pairs that the filters left, and the list of hits.
#include "geometry/neighbours.h"
#include "query/walk.h"

/// A body's own axis that lies along a world axis, so that it alone decides that coordinate.
typedef struct gauge {
  const graze_tree *tree;
  size_t offset; ///< of that axis in a vertex
  double factor, shift;
} gauge;

static bool find_gauge(const gz_placed *placed, int world_axis, gauge *found) {
  graze_vec3 row = placed->transform.rows[world_axis];
  int axis = row.x != 0 ? 0 : row.y != 0 ? 1 : 2;
  *found = (gauge){placed->tree, axis * sizeof(double), gz_component(row, axis),
                   gz_component(placed->transform.pose.position, world_axis)};
  return (row.x != 0) + (row.y != 0) + (row.z != 0) == 1;
}

/// The world coordinate that a triangle's three corners share, or else NaN.
static inline double level_of(const gauge *along, uint32_t slot) {
  const graze_tree *tree = along->tree;
  const uint32_t *ids = &tree->mesh->indices[3 * (size_t)tree->slot_triangles[slot]];
  double values[3];
  for (int i = 0; i < 3; i++) {
    memcpy(&values[i], (const char *)&tree->vertices[ids[i]] + along->offset, sizeof(double));
  }
  return values[0] == values[1] && values[0] == values[2] ? along->factor * values[0] + along->shift
                                                          : NAN;
}

unsigned gz_walk_level_pairs(const gz_walk *walk, const uint32_t *slots_a, const uint32_t *slots_b,
                             unsigned lanes) {
  unsigned level = 0;
  for (int axis = 2; axis >= 0 && lanes & ~level; axis--) {
    gauge a, b;
    if (find_gauge(walk->plan->a, axis, &a) && find_gauge(walk->plan->b, axis, &b)) {
      for (unsigned rest = lanes & ~level; rest; rest &= rest - 1) {
        int lane = __builtin_ctz(rest);
        level |= (unsigned)(level_of(&a, slots_a[lane]) == level_of(&b, slots_b[lane])) << lane;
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
  if (count == 0) {
    return GRAZE_OK;
  }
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
