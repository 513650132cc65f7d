#include "query/solid/material.h"

#include "base/sort.h"
#include "query/traverse/iterator.h"

enum {
  /// The triangle tests that nesting may take: this many, and TESTS_PER_TRIANGLE for each.
  SPARE_TESTS = 50000000,
  TESTS_PER_TRIANGLE = 500,
};

#define NO_SHELL UINT32_MAX

/// One block. Shell s is strictly within holders[starts[s]] up to holders[starts[s + 1]].
typedef struct gz_nesting {
  uint32_t *holders;
  uint32_t *cavity_in; ///< for each shell, its innermost holder if it is a cavity, or NO_SHELL
  uint32_t starts[];
} gz_nesting;

typedef struct nesting_builder {
  gz_solid rest;
  gz_context context;
  gz_key_list faces; ///< keys of a shell and each of its triangles, ascending
  gz_key_list pairs; ///< keys of a shell and one that it is strictly within, ascending
} nesting_builder;

static bool is_strictly_within(graze_bounds inner, graze_bounds outer) {
  return inner.min.x > outer.min.x && inner.min.y > outer.min.y && inner.min.z > outer.min.z &&
         inner.max.x < outer.max.x && inner.max.y < outer.max.y && inner.max.z < outer.max.z;
}

static bool may_hold(const gz_closed_shell *outer, const void *with) {
  const gz_closed_shell *inner = with;
  return outer->part == inner->part && is_strictly_within(inner->bounds, outer->bounds);
}

/// Drops from the context's list each shell that meets a triangle.
static void drop_shells_that_meet(nesting_builder *n, uint32_t triangle_id) {
  gz_triangle triangle = gz_world_triangle(&n->rest.instance, triangle_id);
  graze_bounds bounds = gz_bounds_of_points(triangle.corners, 3);
  uint64_t *shells = n->context.shells.items;
  size_t *count = &n->context.shells.count;
  gz_iterator iterator;
  gz_iterator_begin(&iterator, &n->rest.instance, gz_box_meets_bounds, &bounds);
  iterator.wanted = n->rest.closure->senses;
  for (uint32_t id; *count > 0 && gz_iterator_next(&iterator, 0, &id);) {
    n->context.triangle_tests += 1 + *count / 64;
    size_t at = 0;
    while (at < *count && shells[at] != n->rest.closure->shell_of[id]) {
      at++;
    }
    if (at < *count) {
      gz_triangle other = gz_world_triangle(&n->rest.instance, id);
      if (gz_triangles_intersect(&triangle, &other)) {
        memmove(&shells[at], &shells[at + 1], (--*count - at) * sizeof *shells);
      }
    }
  }
}

static graze_status check_effort(const nesting_builder *n) {
  uint64_t triangles = n->rest.instance.tree->mesh->triangle_count;
  if (n->context.triangle_tests > SPARE_TESTS + TESTS_PER_TRIANGLE * triangles ||
      n->pairs.count > SPARE_TESTS) {
    return graze_fail(GRAZE_ERROR_LIMIT,
                      "a mesh's %u shells overlap too much to tell its cavities; "
                      "split it, or spawn it with solid = false",
                      n->rest.closure->shell_count);
  }
  return gz_check_interrupt();
}

/// For the shell whose triangles are the `count` keys at `faces`.
static graze_status list_holders(nesting_builder *n, const uint64_t *faces, size_t count) {
  uint32_t index = gz_pair_of_key(faces[0]).a;
  const gz_closed_shell *shell = &n->rest.closure->shells[index];
  const graze_tree *tree = n->rest.instance.tree;
  if (!is_strictly_within(shell->bounds, tree->mesh->bounds)) {
    return GRAZE_OK;
  }
  bool on_surface = true;
  // A corner that is on a shell says nothing about the others, so a few more may be tried.
  for (size_t i = 0; i < count && on_surface; i += 1 + count / 16) {
    graze_vec3 corner = gz_tree_triangle(tree, (uint32_t)faces[i]).corners[i % 3];
    GZ_TRY(gz_enclosing_shells(&n->context, &n->rest, corner, may_hold, shell, &on_surface));
  }
  n->context.shells.count = on_surface ? 0 : n->context.shells.count;
  for (size_t i = 0; i < count && n->context.shells.count > 0; i++) {
    drop_shells_that_meet(n, (uint32_t)faces[i]);
    GZ_TRY(check_effort(n));
  }
  for (size_t i = 0; i < n->context.shells.count; i++) {
    GZ_TRY(GZ_PUSH(&n->pairs, gz_pair_key(index, (uint32_t)n->context.shells.items[i])));
  }
  return check_effort(n);
}

static graze_status list_all_holders(nesting_builder *n) {
  const gz_closure *closure = n->rest.closure;
  uint32_t triangles = n->rest.instance.tree->mesh->triangle_count;
  GZ_TRY(GZ_RESERVE(&n->faces, 2 * (size_t)triangles));
  uint64_t *faces = n->faces.items;
  for (uint32_t t = 0; t < triangles; t++) {
    faces[n->faces.count] = gz_pair_key(closure->shell_of[t], t);
    n->faces.count += closure->senses[t] &&
                      gz_is_filled(&closure->shells[closure->shell_of[t]], n->rest.instance.solid);
  }
  gz_sort_keys(faces, faces + triangles, n->faces.count);
  for (size_t first = 0, end = 0; first < n->faces.count; first = end) {
    while (end < n->faces.count && faces[end] >> 32 == faces[first] >> 32) {
      end++;
    }
    GZ_TRY(list_holders(n, &faces[first], end - first));
  }
  return GRAZE_OK;
}

static uint32_t holder_count(const gz_nesting *nesting, uint32_t shell) {
  return nesting->starts[shell + 1] - nesting->starts[shell];
}

// A shell has more holders than any of its holders has, so in that order theirs come first, and
// the innermost is the one with the most.
static void find_cavities(gz_nesting *nesting, const gz_closure *closure, uint64_t *order) {
  uint32_t count = closure->shell_count;
  for (uint32_t s = 0; s < count; s++) {
    order[s] = gz_pair_key(holder_count(nesting, s), s);
  }
  gz_sort_keys(order, order + count, count);
  for (uint32_t i = 0; i < count; i++) {
    uint32_t s = (uint32_t)order[i], holder = NO_SHELL;
    for (uint32_t at = nesting->starts[s]; at < nesting->starts[s + 1]; at++) {
      uint32_t other = nesting->holders[at];
      holder = holder == NO_SHELL || holder_count(nesting, other) > holder_count(nesting, holder)
                   ? other
                   : holder;
    }
    bool cavity = holder != NO_SHELL && nesting->cavity_in[holder] == NO_SHELL &&
                  closure->shells[s].winding * closure->shells[holder].winding <= 0;
    nesting->cavity_in[s] = cavity ? holder : NO_SHELL;
  }
}

static graze_status build_nesting(nesting_builder *n, const gz_instance *instance,
                                  gz_nesting **result) {
  gz_instance rest = {.transform = gz_transform_identity(), .solid = instance->solid};
  GZ_TRY(gz_tree_shared(instance->tree->mesh, &rest.tree));
  GZ_TRY(gz_tree_ensure_built(rest.tree));
  GZ_TRY(gz_solid_of(&rest, &n->rest));
  GZ_TRY(list_all_holders(n));
  uint32_t count = n->rest.closure->shell_count;
  size_t words = 2 * (size_t)count + 1 + n->pairs.count;
  gz_nesting *nesting = gz_alloc_zeroed(1, sizeof *nesting + words * sizeof(uint32_t));
  if (!nesting) {
    return gz_out_of_memory();
  }
  nesting->cavity_in = &nesting->starts[count + 1];
  nesting->holders = &nesting->cavity_in[count];
  for (uint32_t s = 0, at = 0; s < count; s++) {
    for (; at < n->pairs.count && gz_pair_of_key(n->pairs.items[at]).a == s; at++) {
      nesting->holders[at] = gz_pair_of_key(n->pairs.items[at]).b;
    }
    nesting->starts[s + 1] = at;
  }
  find_cavities(nesting, n->rest.closure, n->faces.items);
  *result = nesting;
  return GRAZE_OK;
}

static graze_status nesting_of(const gz_solid *solid, gz_nesting **nesting) {
  _Atomic(gz_nesting *) *kept = &solid->closure->nestings[solid->instance.solid];
  *nesting = atomic_load_explicit(kept, memory_order_acquire);
  if (*nesting) {
    return GRAZE_OK;
  }
  nesting_builder n = {0};
  gz_nesting *fresh = NULL;
  graze_status status = build_nesting(&n, &solid->instance, &fresh);
  gz_free(n.context.shells.items);
  gz_free(n.context.listed.items);
  gz_free(n.context.spare.items);
  gz_free(n.faces.items);
  gz_free(n.pairs.items);
  GZ_TRY(status);
  // Threads that race each work it out, and all keep the first result.
  if (atomic_compare_exchange_strong(kept, nesting, fresh)) {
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

/// By their windings a cavity takes away one shell. Without them, it takes all that hold it.
static bool hollows(const gz_nesting *nesting, const gz_closure *closure, uint64_t cavity,
                    uint64_t shell) {
  bool wound = closure->shells[cavity].winding && closure->shells[shell].winding;
  return wound ? nesting->cavity_in[cavity] == shell
               : nesting->cavity_in[cavity] != NO_SHELL && is_within(nesting, cavity, shell);
}

static bool is_any(const gz_closed_shell *shell, const void *with) {
  (void)shell;
  (void)with;
  return true;
}

graze_status gz_in_material(gz_context *context, const gz_solid *solid, graze_vec3 point,
                            bool *within) {
  GZ_TRY(gz_enclosing_shells(context, solid, point, is_any, NULL, within));
  const uint64_t *shells = context->shells.items;
  size_t count = context->shells.count;
  *within |= count == 1;
  if (*within || count == 0) {
    return GRAZE_OK;
  }
  gz_nesting *nesting;
  GZ_TRY(nesting_of(solid, &nesting));
  for (size_t i = 0; i < count && !*within; i++) {
    *within = nesting->cavity_in[shells[i]] == NO_SHELL;
    for (size_t j = 0; j < count && *within; j++) {
      *within = !hollows(nesting, solid->closure, shells[j], shells[i]);
    }
  }
  return GRAZE_OK;
}

static bool is_open(const gz_closed_shell *shell, const void *with) {
  (void)with;
  return shell->fill == GZ_FILL_ALL;
}

/// The share of all directions from a point that a triangle's back covers (Van Oosterom and
/// Strackee, 1983).
static double share_seen(const gz_triangle *triangle, graze_vec3 point) {
  graze_vec3 a = gz_normalize(gz_sub(triangle->corners[0], point));
  graze_vec3 b = gz_normalize(gz_sub(triangle->corners[1], point));
  graze_vec3 c = gz_normalize(gz_sub(triangle->corners[2], point));
  return graze_atan2(gz_dot(a, gz_cross(b, c)), 1 + gz_dot(a, b) + gz_dot(b, c) + gz_dot(c, a)) /
         360;
}

// With its caps a shell winds once around the point, so its own share is what they leave of that.
// Seen from the front, as a valley is in a landscape, it must surround the point more closely.
graze_status gz_in_open_shell(gz_context *context, const gz_instance *instance, graze_vec3 point,
                              bool *within) {
  gz_instance filled = {
      .tree = instance->tree, .transform = instance->transform, .solid = GZ_FILL_ALL};
  gz_solid solid;
  bool on_surface;
  GZ_TRY(gz_solid_of(&filled, &solid));
  GZ_TRY(gz_enclosing_shells(context, &solid, point, is_open, NULL, &on_surface));
  const gz_closure *closure = solid.closure;
  *within = false;
  for (size_t i = 0; i < context->shells.count && !on_surface && !*within; i++) {
    const gz_closed_shell *shell = &closure->shells[context->shells.items[i]];
    double open = 0;
    for (uint32_t cap = closure->cap_counts[GZ_FILL_NEARLY_CLOSED];
         cap < closure->cap_counts[GZ_FILL_ALL]; cap++) {
      uint32_t face = instance->tree->mesh->triangle_count + cap;
      if (&closure->shells[closure->shell_of[face]] == shell) {
        gz_triangle triangle = gz_world_triangle(&solid.caps, cap);
        open += closure->senses[face] * share_seen(&triangle, point);
      }
    }
    *within = 1 - fabs(open) > (shell->winding < 0 ? 0.75 : 0.5);
  }
  return GRAZE_OK;
}
