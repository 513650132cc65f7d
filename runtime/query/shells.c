#include "query/shells.h"

#include "base/sort.h"
#include "geometry/predicates.h"
#include "query/probe.h"

enum {
  /// The triangle tests that nesting may take: this many, and TESTS_PER_TRIANGLE for each.
  SPARE_TESTS = 50000000,
  TESTS_PER_TRIANGLE = 500,
};

/// One block. Shell s is strictly within holders[starts[s]] up to holders[starts[s + 1]].
typedef struct gz_nesting {
  uint32_t *holders;
  uint32_t *levels; ///< the longest chain of shells around each; odd for a cavity
  uint32_t starts[];
} gz_nesting;

/// The side of an edge that a point is on, once moved by (ε, ε²). So no ray meets an edge.
static int nudged_side(gz_vec2 from, gz_vec2 to, int exact_side) {
  if (exact_side) {
    return exact_side;
  }
  return from.y != to.y ? (from.y > to.y ? 1 : -1) : (to.x > from.x) - (to.x < from.x);
}

typedef enum crossing {
  MISSES,
  CROSSES,
  HOLDS_POINT,
} crossing;

/// How the ray from a point along +X meets a triangle.
static crossing crossing_of(const gz_triangle *triangle, graze_vec3 point) {
  const graze_vec3 *corners = triangle->corners;
  graze_bounds box = gz_bounds_of_points(corners, 3);
  if (!gz_bounds_overlap(box, (graze_bounds){point, {INFINITY, point.y, point.z}})) {
    return MISSES;
  }
  if (box.min.x <= point.x &&
      gz_triangles_intersect(triangle, &(gz_triangle){{point, point, point}})) {
    return HOLDS_POINT;
  }
  int winding = 0;
  for (int i = 0; i < 3; i++) {
    gz_vec2 from = gz_drop_axis(corners[i], 0), to = gz_drop_axis(corners[(i + 1) % 3], 0);
    int side = nudged_side(from, to, gz_orient2d(from, to, gz_drop_axis(point, 0)));
    if (!side || side == -winding) {
      return MISSES;
    }
    winding = side;
  }
  return gz_orient3d(corners[0], corners[1], corners[2], point) == -winding ? CROSSES : MISSES;
}

static double entry_along_x(const void *context, const gz_box *box) {
  return gz_box_entry(box, *(const graze_vec3 *)context, gz_vec(1, 0, 0));
}

static bool is_strictly_within(graze_bounds inner, graze_bounds outer) {
  return inner.min.x > outer.min.x && inner.min.y > outer.min.y && inner.min.z > outer.min.z &&
         inner.max.x < outer.max.x && inner.max.y < outer.max.y && inner.max.z < outer.max.z;
}

static bool may_hold(const gz_shell *outer, const gz_shell *inner) {
  return outer->part == inner->part && is_strictly_within(inner->bounds, outer->bounds);
}

/// Sorts the list, and keeps the shells that occur an odd number of times.
static graze_status keep_odd(gz_scratch *scratch) {
  uint64_t *shells = scratch->shells.items;
  size_t count = scratch->shells.count, kept = 0;
  if (count < 2) {
    return GRAZE_OK;
  }
  GZ_TRY(GZ_RESERVE(&scratch->spare, count));
  gz_sort_keys(shells, scratch->spare.items, count);
  for (size_t i = 0; i < count; i++) {
    if (kept > 0 && shells[kept - 1] == shells[i]) {
      kept--;
    } else {
      shells[kept++] = shells[i];
    }
  }
  scratch->shells.count = kept;
  return GRAZE_OK;
}

graze_status gz_enclosing_shells(gz_scratch *scratch, const gz_placed *placed,
                                 const gz_topology *topology, graze_vec3 point,
                                 const gz_shell *inner, bool *on_surface) {
  scratch->shells.count = 0;
  *on_surface = false;
  gz_probe probe;
  gz_probe_begin(&probe, placed, entry_along_x, &point);
  for (uint32_t id; gz_probe_next(&probe, INFINITY, &id);) {
    uint32_t shell = topology->shell_of[id];
    scratch->walker.triangle_tests++;
    if (inner && !may_hold(&topology->shells[shell], inner)) {
      continue;
    }
    gz_triangle triangle = gz_world_triangle(placed, id);
    crossing met = crossing_of(&triangle, point);
    if (met == HOLDS_POINT && !inner) {
      *on_surface = true;
      return GRAZE_OK;
    }
    size_t count = scratch->shells.count;
    if (met == CROSSES && count > 0 && scratch->shells.items[count - 1] == shell) {
      scratch->shells.count--;
    } else if (met == CROSSES) {
      GZ_TRY(GZ_PUSH(&scratch->shells, shell));
    }
  }
  return keep_odd(scratch);
}

typedef struct nester {
  gz_placed rest;
  const gz_topology *topology;
  gz_scratch scratch;
  GZ_ARRAY(uint64_t) pairs; ///< keys of a shell and one that it is strictly within, ascending
} nester;

/// Drops from the scratch's list each shell that meets a triangle.
static void drop_shells_that_meet(nester *n, uint32_t triangle_id) {
  gz_triangle triangle = gz_world_triangle(&n->rest, triangle_id);
  graze_bounds bounds = gz_bounds_of_points(triangle.corners, 3);
  uint64_t *shells = n->scratch.shells.items;
  size_t *count = &n->scratch.shells.count;
  gz_probe probe;
  gz_probe_begin(&probe, &n->rest, gz_box_meets_bounds, &bounds);
  for (uint32_t id; *count > 0 && gz_probe_next(&probe, 0, &id);) {
    n->scratch.walker.triangle_tests += 1 + *count / 64;
    size_t at = 0;
    while (at < *count && shells[at] != n->topology->shell_of[id]) {
      at++;
    }
    if (at < *count) {
      gz_triangle other = gz_world_triangle(&n->rest, id);
      if (gz_triangles_intersect(&triangle, &other)) {
        memmove(&shells[at], &shells[at + 1], (--*count - at) * sizeof *shells);
      }
    }
  }
}

static graze_status check_effort(const nester *n) {
  uint64_t triangles = n->rest.tree->mesh->triangle_count;
  if (n->scratch.walker.triangle_tests > SPARE_TESTS + TESTS_PER_TRIANGLE * triangles ||
      n->pairs.count > SPARE_TESTS) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "a mesh's %u shells overlap too much to tell its cavities; "
                      "split it, or spawn it with solid = false",
                      n->topology->shell_count);
  }
  return gz_check_interrupt();
}

static graze_status list_holders(nester *n, uint32_t index) {
  const gz_shell *shell = &n->topology->shells[index];
  const graze_mesh *mesh = n->rest.tree->mesh;
  if (!is_strictly_within(shell->bounds, mesh->bounds)) {
    return GRAZE_OK;
  }
  bool on_surface;
  GZ_TRY(gz_enclosing_shells(&n->scratch, &n->rest, n->topology, mesh->vertices[shell->vertex],
                             shell, &on_surface));
  for (uint32_t i = 0; i < shell->count && n->scratch.shells.count > 0; i++) {
    drop_shells_that_meet(n, n->topology->shell_triangles[shell->first + i]);
    GZ_TRY(check_effort(n));
  }
  for (size_t i = 0; i < n->scratch.shells.count; i++) {
    GZ_TRY(GZ_PUSH(&n->pairs, gz_pair_key(index, (uint32_t)n->scratch.shells.items[i])));
  }
  return check_effort(n);
}

// A shell has more holders than any of its holders has, so in that order theirs come first.
static void set_levels(gz_nesting *nesting, uint32_t count, uint64_t *order, uint64_t *spare) {
  for (uint32_t s = 0; s < count; s++) {
    order[s] = gz_pair_key(nesting->starts[s + 1] - nesting->starts[s], s);
  }
  gz_sort_keys(order, spare, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t s = (uint32_t)order[i];
    for (uint32_t at = nesting->starts[s]; at < nesting->starts[s + 1]; at++) {
      uint32_t level = nesting->levels[nesting->holders[at]] + 1;
      nesting->levels[s] = level > nesting->levels[s] ? level : nesting->levels[s];
    }
  }
}

static graze_status build_nesting(nester *n, gz_nesting **result) {
  uint32_t count = n->topology->shell_count;
  GZ_TRY(gz_tree_ensure_built(n->rest.tree));
  for (uint32_t s = 0; s < count; s++) {
    GZ_TRY(list_holders(n, s));
  }
  GZ_TRY(GZ_RESERVE(&n->scratch.spare, 2 * (size_t)count));
  size_t words = 2 * (size_t)count + 1 + n->pairs.count;
  gz_nesting *nesting = gz_alloc_zeroed(1, sizeof *nesting + words * sizeof(uint32_t));
  if (!nesting) {
    return gz_out_of_memory();
  }
  nesting->levels = &nesting->starts[count + 1];
  nesting->holders = &nesting->levels[count];
  for (uint32_t s = 0, at = 0; s < count; s++) {
    for (; at < n->pairs.count && gz_pair_of_key(n->pairs.items[at]).a == s; at++) {
      nesting->holders[at] = gz_pair_of_key(n->pairs.items[at]).b;
    }
    nesting->starts[s + 1] = at;
  }
  set_levels(nesting, count, n->scratch.spare.items, &n->scratch.spare.items[count]);
  *result = nesting;
  return GRAZE_OK;
}

static graze_status nesting_of(graze_mesh *mesh, const gz_topology *topology,
                               gz_nesting **nesting) {
  *nesting = atomic_load_explicit(&mesh->nesting, memory_order_acquire);
  if (*nesting) {
    return GRAZE_OK;
  }
  nester n = {.rest.transform = gz_transform_of((graze_pose){.rotation.w = 1}),
              .topology = topology};
  GZ_TRY(gz_tree_shared(mesh, &n.rest.tree));
  gz_nesting *fresh = NULL;
  graze_status status = build_nesting(&n, &fresh);
  gz_scratch_free(&n.scratch);
  gz_free(n.pairs.items);
  GZ_TRY(status);
  // Threads that race each work it out, and all keep the first result.
  if (atomic_compare_exchange_strong(&mesh->nesting, nesting, fresh)) {
    *nesting = fresh;
  } else {
    gz_free(fresh);
  }
  return GRAZE_OK;
}

static bool is_within(const gz_nesting *nesting, uint64_t inner, uint64_t outer) {
  uint32_t low = nesting->starts[inner], end = nesting->starts[inner + 1];
  for (uint32_t high = end; low < high;) {
    uint32_t middle = low + (high - low) / 2;
    if (nesting->holders[middle] < outer) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < end && nesting->holders[low] == outer;
}

// Material is what a solid shell encloses and none of its cavities does.
graze_status gz_shells_hold_material(const gz_scratch *scratch, graze_mesh *mesh,
                                     const gz_topology *topology, bool *material) {
  const uint64_t *shells = scratch->shells.items;
  size_t count = scratch->shells.count;
  *material = count == 1;
  if (count < 2) {
    return GRAZE_OK;
  }
  gz_nesting *nesting;
  GZ_TRY(nesting_of(mesh, topology, &nesting));
  for (size_t i = 0; i < count && !*material; i++) {
    *material = nesting->levels[shells[i]] % 2 == 0;
    for (size_t j = 0; j < count && *material; j++) {
      *material = nesting->levels[shells[j]] % 2 == 0 || !is_within(nesting, shells[j], shells[i]);
    }
  }
  return GRAZE_OK;
}
