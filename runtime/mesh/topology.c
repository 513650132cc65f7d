#include "mesh/topology.h"

#include <string.h>

#include "base/forest.h"
#include "base/sort.h"
#include "geometry/vec.h"

/// What pairing finds out about a triangle.
enum {
  OPEN = 1,     ///< it was left over at an edge
  TWISTED = 2,  ///< it closed a ring that no winding suits
  BRANCHED = 4, ///< it is at an edge with an odd number of triangles, above one
};

typedef struct builder {
  const graze_mesh *mesh;
  gz_topology *topology;
  const uint32_t *welded;
  /// Each use of an edge by a triangle, as its higher vertex << 32 | the use. Those whose lower
  /// vertex is v start at starts[v]. A use is 2 * the triangle, plus 1 if it runs the edge
  /// downward.
  uint64_t *uses;
  uint32_t *starts;
  uint32_t *forest; ///< of triangles
  uint8_t *marks;
  GZ_ARRAY(uint64_t) spare;
  GZ_ARRAY(uint32_t) open_edges;
  GZ_ARRAY(gz_loose_edge) loose_edges;
} builder;

static uint64_t key_of(uint32_t high, uint32_t low) {
  return (uint64_t)high << 32 | low;
}

static uint32_t triangle_of(uint64_t use) {
  return (uint32_t)use / 2;
}

/// Two triangles that are wound alike run their common edge in opposite ways.
static void pair(builder *b, uint64_t first, uint64_t second) {
  if (!gz_forest_unite(b->forest, triangle_of(first), triangle_of(second),
                       !((first ^ second) & 1))) {
    b->marks[triangle_of(first)] |= TWISTED;
  }
}

uint32_t gz_mesh_part_of(const graze_mesh *mesh, uint32_t triangle) {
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

/// Gives the welded corners. False if two are the same: such a triangle covers its one edge twice,
/// and so never opens or closes anything.
static bool welded_corners(const builder *b, uint32_t triangle, uint32_t corners[3]) {
  for (size_t i = 0; i < 3; i++) {
    corners[i] = b->welded[b->mesh->indices[3 * (size_t)triangle + i]];
  }
  return corners[0] != corners[1] && corners[1] != corners[2] && corners[0] != corners[2];
}

static graze_status list_edge_uses(builder *b) {
  const graze_mesh *mesh = b->mesh;
  b->uses = gz_alloc(mesh->triangle_count, 3 * sizeof *b->uses);
  b->starts = gz_alloc_zeroed((size_t)mesh->vertex_count + 1, sizeof *b->starts);
  if (!b->uses || !b->starts) {
    return gz_out_of_memory();
  }
  uint32_t corners[3];
  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    for (int i = welded_corners(b, t, corners) ? 0 : 3; i < 3; i++) {
      b->starts[corners[i] < corners[(i + 1) % 3] ? corners[i] : corners[(i + 1) % 3]]++;
    }
  }
  for (uint32_t v = 0; v < mesh->vertex_count; v++) {
    b->starts[v + 1] += b->starts[v];
  }
  for (uint32_t t = mesh->triangle_count; t-- > 0;) {
    for (int i = welded_corners(b, t, corners) ? 0 : 3; i < 3; i++) {
      uint32_t from = corners[i], to = corners[(i + 1) % 3];
      b->uses[--b->starts[from < to ? from : to]] =
          key_of(from < to ? to : from, 2 * t + (from > to));
    }
  }
  for (uint32_t v = 0; v < mesh->vertex_count; v++) {
    GZ_TRY(sort(b, &b->uses[b->starts[v]], b->starts[v + 1] - b->starts[v]));
  }
  return GRAZE_OK;
}

/// The number of uses of the edge whose first one this is, among those that end at `end`.
static size_t count_uses(const builder *b, size_t first, size_t end) {
  size_t count = 1;
  while (first + count < end && b->uses[first + count] >> 32 == b->uses[first] >> 32) {
    count++;
  }
  return count;
}

/// Connects neighbours in `keys` that have the same high half, and packs the other uses at the
/// front. Gives their number.
static size_t pair_equals(builder *b, uint64_t *keys, size_t count) {
  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    if (i + 1 < count && keys[i] >> 32 == keys[i + 1] >> 32) {
      pair(b, keys[i], keys[i + 1]);
      i++;
    } else {
      keys[left++] = (uint32_t)keys[i];
    }
  }
  return left;
}

/// Pairs off the triangles at an edge that has one, or more than two. Overwrites `uses`.
static graze_status pair_irregular(builder *b, uint32_t vertex, uint64_t *uses, size_t count) {
  uint32_t high = (uint32_t)(uses[0] >> 32);
  b->topology->manifold &= count == 1;
  for (size_t i = 0; i < count; i++) {
    b->marks[triangle_of(uses[i])] |= count > 1 && count % 2 ? BRANCHED : 0;
    uses[i] = key_of(gz_forest_root(b->forest, triangle_of(uses[i])), (uint32_t)uses[i]);
  }
  GZ_TRY(sort(b, uses, count));
  count = pair_equals(b, uses, count);

  for (size_t i = 0; i < count; i++) {
    uses[i] = key_of(gz_mesh_part_of(b->mesh, triangle_of(uses[i])), (uint32_t)uses[i]);
  }
  GZ_TRY(sort(b, uses, count));
  count = pair_equals(b, uses, count);

  if (pair_equals(b, uses, count) == 0) {
    return GRAZE_OK;
  }
  uint32_t triangle = triangle_of(uses[0]);
  b->marks[triangle] |= OPEN;
  GZ_TRY(GZ_PUSH(&b->open_edges, vertex));
  GZ_TRY(GZ_PUSH(&b->open_edges, high));
  return GZ_PUSH(&b->loose_edges, uses[0] & 1 ? (gz_loose_edge){high, vertex, triangle}
                                              : (gz_loose_edge){vertex, high, triangle});
}

/// Pairs the triangles at the edges that have exactly two, or else at all the others.
static graze_status pair_at_edges(builder *b, bool regular) {
  for (uint32_t v = 0; v < b->mesh->vertex_count; v++) {
    for (size_t first = b->starts[v], count; first < b->starts[v + 1]; first += count) {
      count = count_uses(b, first, b->starts[v + 1]);
      if (regular && count == 2) {
        pair(b, b->uses[first], b->uses[first + 1]);
      } else if (!regular && count != 2) {
        GZ_TRY(pair_irregular(b, v, &b->uses[first], count));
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
    if (welded_corners(b, t, corners)) {
      user_of[corners[0]] = user_of[corners[1]] = user_of[corners[2]] = t;
    }
  }
  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    if (!welded_corners(b, t, corners)) {
      uint32_t *user = &user_of[corners[0]];
      if (*user == GZ_NO_TRIANGLE) {
        *user = t;
      } else if (gz_mesh_part_of(mesh, t) == gz_mesh_part_of(mesh, *user)) {
        gz_forest_unite(b->forest, t, *user, false);
      }
    }
  }
}

static graze_status list_shells(builder *b) {
  const graze_mesh *mesh = b->mesh;
  gz_topology *topology = b->topology;
  // A parent precedes its children, so it has its shell by the time they need it.
  for (uint32_t t = 0; t < mesh->triangle_count; t++) {
    uint32_t parent = b->forest[t] / 2;
    topology->reversed[t] = parent != t && topology->reversed[parent] != (b->forest[t] & 1);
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
      *shell = (gz_shell){0,    0,    corners[0], gz_mesh_part_of(mesh, t),
                          true, true, false,      gz_bounds_empty()};
    }
    shell->count++;
    shell->closed &= !(b->marks[t] & OPEN);
    shell->orientable &= !(b->marks[t] & TWISTED);
    shell->branched |= (b->marks[t] & BRANCHED) != 0;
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
  topology->reversed = gz_alloc(mesh->triangle_count, sizeof *topology->reversed);
  b->forest = gz_forest_new(mesh->triangle_count);
  b->marks = gz_alloc_zeroed(mesh->triangle_count, sizeof *b->marks);
  if (!topology->welded || !topology->shell_of || !topology->shell_triangles ||
      !topology->reversed || !b->forest || !b->marks) {
    return gz_out_of_memory();
  }

  GZ_TRY(gz_weld(mesh->vertices, mesh->vertex_count, topology->welded));
  b->welded = topology->welded;
  topology->manifold = true;
  GZ_TRY(list_edge_uses(b));
  GZ_TRY(pair_at_edges(b, true));
  GZ_TRY(pair_at_edges(b, false));
  attach_collapsed(b);
  return list_shells(b);
}

static void free_builder(builder *b) {
  gz_free(b->uses);
  gz_free(b->starts);
  gz_free(b->forest);
  gz_free(b->marks);
  gz_free(b->spare.items);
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
  topology->loose_edges = b.loose_edges.items;
  free_builder(&b);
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

static void add_neighbour(uint32_t own[3], uint32_t other) {
  own[(own[0] != GZ_NO_TRIANGLE) + (own[1] != GZ_NO_TRIANGLE)] = other;
}

graze_status gz_mesh_neighbours(graze_mesh *mesh, uint32_t (*neighbours)[3]) {
  const gz_topology *topology;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  builder b = {.mesh = mesh, .welded = topology->welded};
  graze_status status = list_edge_uses(&b);
  memset(neighbours, 0xff, mesh->triangle_count * sizeof *neighbours);
  for (uint32_t v = 0; v < mesh->vertex_count && status == GRAZE_OK; v++) {
    for (size_t first = b.starts[v], count; first < b.starts[v + 1]; first += count) {
      count = count_uses(&b, first, b.starts[v + 1]);
      for (size_t i = 0; count == 2 && i < 2; i++) {
        add_neighbour(neighbours[triangle_of(b.uses[first + i])],
                      triangle_of(b.uses[first + 1 - i]));
      }
    }
  }
  free_builder(&b);
  return status;
}

void gz_topology_destroy(gz_topology *topology) {
  if (topology) {
    gz_free(topology->welded);
    gz_free(topology->shells);
    gz_free(topology->shell_of);
    gz_free(topology->shell_triangles);
    gz_free(topology->reversed);
    gz_free(topology->open_edges);
    gz_free(topology->loose_edges);
    gz_free(topology);
  }
}

graze_status graze_mesh_is_closed(graze_mesh *mesh, bool *closed) {
  const gz_topology *topology = NULL;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  *closed = topology->closed;
  return GRAZE_OK;
}

graze_status graze_mesh_get_survey(graze_mesh *mesh, graze_mesh_survey *survey) {
  const gz_topology *topology = NULL;
  GZ_TRY(gz_mesh_topology(mesh, &topology));
  *survey = (graze_mesh_survey){topology->shell_count, (const uint32_t *)topology->open_edges,
                                topology->open_edge_count};
  return GRAZE_OK;
}
