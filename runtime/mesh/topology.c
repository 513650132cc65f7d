#include "mesh/topology.h"

#include <string.h>

#include "base/memory.h"
#include "base/sort.h"
#include "geometry/vec.h"
#include "mesh/weld.h"

#define NONE UINT32_MAX

typedef struct builder {
  const graze_mesh *mesh;
  gz_topology *topology;
  /// Each use of an edge by a triangle, as its higher vertex << 32 | the triangle. Those whose
  /// lower vertex is v start at starts[v].
  uint64_t *uses;
  uint32_t *starts;
  uint32_t *parents; ///< a union-find forest of triangles, each root the lowest of its tree
  bool *open;        ///< for each triangle, whether it was left over at an edge
  GZ_ARRAY(uint64_t) spare;
  GZ_ARRAY(uint32_t) open_edges;
} builder;

static uint64_t key_of(uint32_t high, uint32_t low) {
  return (uint64_t)high << 32 | low;
}

static uint32_t root_of(uint32_t *parents, uint32_t triangle) {
  while (parents[triangle] != triangle) {
    parents[triangle] = parents[parents[triangle]];
    triangle = parents[triangle];
  }
  return triangle;
}

static void unite(uint32_t *parents, uint32_t a, uint32_t b) {
  a = root_of(parents, a);
  b = root_of(parents, b);
  parents[a > b ? a : b] = a > b ? b : a;
}

static uint32_t part_of(const graze_mesh *mesh, uint32_t triangle) {
  uint32_t low = 0, high = mesh->part_count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (mesh->part_ends[middle] <= triangle) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

static graze_status sort(builder *b, uint64_t *keys, size_t count) {
  GZ_TRY(GZ_RESERVE(&b->spare, count));
  gz_sort_keys(keys, b->spare.items, count);
  return GRAZE_OK;
}

/// Gives the welded corners in ascending order. False if two are the same: such a triangle covers
/// its one edge twice, and so never opens or closes anything.
static bool sorted_corners(const builder *b, uint32_t triangle, uint32_t corners[3]) {
  const uint32_t *indices = &b->mesh->indices[3 * (size_t)triangle], *welded = b->topology->welded;
  uint32_t p = welded[indices[0]], q = welded[indices[1]], r = welded[indices[2]];
  uint32_t low = p < q ? p : q, high = p < q ? q : p;
  corners[0] = low < r ? low : r;
  corners[2] = high > r ? high : r;
  corners[1] = p ^ q ^ r ^ corners[0] ^ corners[2];
  return p != q && q != r && p != r;
}

static void list_edge_uses(builder *b) {
  const graze_mesh *mesh = b->mesh;
  uint32_t corners[3];
  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    if (sorted_corners(b, t, corners)) {
      b->starts[corners[0]] += 2;
      b->starts[corners[1]]++;
    }
  }
  for (uint32_t v = 0; v < mesh->vertex_count; v++) {
    b->starts[v + 1] += b->starts[v];
  }
  for (uint32_t t = mesh->triangle_count; t-- > 0;) {
    b->parents[t] = t;
    if (sorted_corners(b, t, corners)) {
      b->uses[--b->starts[corners[0]]] = key_of(corners[2], t);
      b->uses[--b->starts[corners[0]]] = key_of(corners[1], t);
      b->uses[--b->starts[corners[1]]] = key_of(corners[2], t);
    }
  }
}

/// Connects neighbours in `keys` that have the same high half, and packs the other triangles at the
/// front. Gives their number.
static size_t pair_equals(builder *b, uint64_t *keys, size_t count) {
  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    if (i + 1 < count && keys[i] >> 32 == keys[i + 1] >> 32) {
      unite(b->parents, (uint32_t)keys[i], (uint32_t)keys[i + 1]);
      i++;
    } else {
      keys[left++] = (uint32_t)keys[i];
    }
  }
  return left;
}

/// Pairs off the triangles at an edge that has one, or more than two. Overwrites `uses`.
static graze_status pair_irregular(builder *b, uint32_t vertex, uint64_t *uses, size_t count) {
  if (count % 2) {
    GZ_TRY(GZ_PUSH(&b->open_edges, vertex));
    GZ_TRY(GZ_PUSH(&b->open_edges, (uint32_t)(uses[0] >> 32)));
  }
  for (size_t i = 0; i < count; i++) {
    uses[i] = key_of(root_of(b->parents, (uint32_t)uses[i]), (uint32_t)uses[i]);
  }
  GZ_TRY(sort(b, uses, count));
  count = pair_equals(b, uses, count);

  for (size_t i = 0; i < count; i++) {
    uses[i] = key_of(part_of(b->mesh, (uint32_t)uses[i]), (uint32_t)uses[i]);
  }
  GZ_TRY(sort(b, uses, count));
  count = pair_equals(b, uses, count);

  if (pair_equals(b, uses, count) > 0) {
    b->open[uses[0]] = true;
  }
  return GRAZE_OK;
}

/// Pairs the triangles at the edges that have exactly two, or else at all the others.
static graze_status pair_at_edges(builder *b, bool regular) {
  for (uint32_t v = 0; v < b->mesh->vertex_count; v++) {
    uint64_t *uses = &b->uses[b->starts[v]];
    size_t count = b->starts[v + 1] - b->starts[v];
    if (regular) {
      GZ_TRY(sort(b, uses, count));
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
      while (end < count && uses[end] >> 32 == uses[first] >> 32) {
        end++;
      }
      if (regular && end - first == 2) {
        unite(b->parents, (uint32_t)uses[first], (uint32_t)uses[first + 1]);
      } else if (!regular && end - first != 2) {
        GZ_TRY(pair_irregular(b, v, &uses[first], end - first));
      }
    }
  }
  return GRAZE_OK;
}

/// Joins each triangle with a repeated corner to one that shares its first corner, so that such
/// slivers don't each count as a shell. Overwrites `starts`.
static void attach_collapsed(builder *b) {
  const graze_mesh *mesh = b->mesh;
  uint32_t *user_of = b->starts, corners[3];
  if (b->starts[mesh->vertex_count] == 3 * mesh->triangle_count) {
    return;
  }
  memset(user_of, 0xff, mesh->vertex_count * sizeof *user_of);
  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    if (sorted_corners(b, t, corners)) {
      user_of[corners[0]] = user_of[corners[1]] = user_of[corners[2]] = t;
    }
  }
  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    if (!sorted_corners(b, t, corners)) {
      uint32_t *user = &user_of[b->topology->welded[mesh->indices[3 * (size_t)t]]];
      if (*user == NONE) {
        *user = t;
      } else if (part_of(mesh, t) == part_of(mesh, *user)) {
        unite(b->parents, t, *user);
      }
    }
  }
}

static graze_status list_shells(builder *b) {
  const graze_mesh *mesh = b->mesh;
  gz_topology *topology = b->topology;
  // A parent precedes its children, so it has its shell by the time they need it.
  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    uint32_t parent = b->parents[t];
    topology->shell_of[t] = parent == t ? topology->shell_count++ : topology->shell_of[parent];
  }
  topology->shells = gz_alloc_zeroed(topology->shell_count, sizeof *topology->shells);
  if (!topology->shells) {
    return gz_out_of_memory();
  }

  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    gz_shell *shell = &topology->shells[topology->shell_of[t]];
    const uint32_t *corners = &mesh->indices[3 * (size_t)t];
    if (shell->count == 0) {
      *shell = (gz_shell){0, 0, corners[0], part_of(mesh, t), true, gz_bounds_empty()};
    }
    shell->count++;
    shell->closed = shell->closed && !b->open[t];
    for (int i = 0; i < 3; i++) {
      shell->bounds = gz_bounds_add(shell->bounds, mesh->vertices[corners[i]]);
    }
  }
  for (uint32_t s = 0, end = 0; s < topology->shell_count; s++) {
    end += topology->shells[s].count;
    topology->shells[s].first = end;
  }
  for (uint32_t t = mesh->triangle_count; t-- > 0;) {
    topology->shell_triangles[--topology->shells[topology->shell_of[t]].first] = t;
  }
  return GRAZE_OK;
}

static graze_status build(builder *b) {
  const graze_mesh *mesh = b->mesh;
  gz_topology *topology = b->topology;
  topology->welded = gz_alloc(mesh->vertex_count, sizeof *topology->welded);
  topology->shell_of = gz_alloc(mesh->triangle_count, sizeof *topology->shell_of);
  topology->shell_triangles = gz_alloc(mesh->triangle_count, sizeof *topology->shell_triangles);
  b->uses = gz_alloc(mesh->triangle_count, 3 * sizeof *b->uses);
  b->starts = gz_alloc_zeroed((size_t)mesh->vertex_count + 1, sizeof *b->starts);
  b->parents = gz_alloc(mesh->triangle_count, sizeof *b->parents);
  b->open = gz_alloc_zeroed(mesh->triangle_count, sizeof *b->open);
  if (!topology->welded || !topology->shell_of || !topology->shell_triangles || !b->uses ||
      !b->starts || !b->parents || !b->open) {
    return gz_out_of_memory();
  }

  GZ_TRY(gz_weld(mesh->vertices, mesh->vertex_count, topology->welded));
  list_edge_uses(b);
  GZ_TRY(pair_at_edges(b, true));
  GZ_TRY(pair_at_edges(b, false));
  attach_collapsed(b);
  return list_shells(b);
}

static graze_status create(const graze_mesh *mesh, gz_topology **result) {
  gz_topology *topology = gz_alloc_zeroed(1, sizeof *topology);
  if (!topology) {
    return gz_out_of_memory();
  }
  builder b = {.mesh = mesh, .topology = topology};
  graze_status status = build(&b);
  topology->open_edges = (uint32_t(*)[2])b.open_edges.items;
  topology->open_edge_count = b.open_edges.count / 2;
  topology->closed = b.open_edges.count == 0;
  gz_free(b.uses);
  gz_free(b.starts);
  gz_free(b.parents);
  gz_free(b.open);
  gz_free(b.spare.items);
  if (status != GRAZE_OK) {
    gz_topology_destroy(topology);
    return status;
  }
  *result = topology;
  return GRAZE_OK;
}

graze_status gz_mesh_topology(graze_mesh *mesh, const gz_topology **topology) {
  gz_topology *known = atomic_load_explicit(&mesh->topology, memory_order_acquire);
  if (!known) {
    // Threads that race each work it out, and all keep the first result.
    gz_topology *fresh = NULL;
    GZ_TRY(create(mesh, &fresh));
    if (atomic_compare_exchange_strong(&mesh->topology, &known, fresh)) {
      known = fresh;
    } else {
      gz_topology_destroy(fresh);
    }
  }
  *topology = known;
  return GRAZE_OK;
}

void gz_topology_destroy(gz_topology *topology) {
  if (topology) {
    gz_free(topology->welded);
    gz_free(topology->shells);
    gz_free(topology->shell_of);
    gz_free(topology->shell_triangles);
    gz_free(topology->open_edges);
    gz_free(topology);
  }
}

graze_status graze_mesh_is_closed(graze_mesh *mesh, bool *closed) {
  const gz_topology *topology = NULL;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  *closed = topology->closed;
  return GRAZE_OK;
}
