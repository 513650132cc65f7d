// Finding the faces that a mesh stores more than once. Triangles are gathered into flat facets, so
// that a polygon's two copies match even if they were cut into triangles differently.
#include <stdlib.h>

#include "geometry/nearest.h"
#include "mesh/hash.h"
#include "query/solid/repair.h"

/// The cosine of the greatest bend within a facet, which leaves room for a warped quad.
static const double FLAT = 0.85;

typedef struct facet {
  uint64_t hash;        ///< of its set of vertices
  uint32_t root, shell; ///< its first triangle, and the topology's shell
  bool doubled, dropped;
  double area;
} facet;

typedef struct finder {
  const gz_repair *repair;
  uint32_t (*neighbours)[3];
  uint32_t *forest, *next; ///< of triangles; `next` chains each facet's from its root
  uint32_t *last_facet;    ///< for each vertex, 1 + the last facet that had it
  GZ_ARRAY(facet) facets;
} finder;

/// From the edge that a triangle shares with another, straight toward its own third corner.
static graze_vec3 away_from_edge(const gz_repair *repair, uint32_t own, uint32_t other) {
  const uint32_t *welded = repair->topology->welded, *indices = repair->mesh->indices;
  const uint32_t *mine = &indices[3 * (size_t)own], *theirs = &indices[3 * (size_t)other];
  const graze_vec3 *vertices = repair->mesh->vertices;
  for (int i = 0; i < 3; i++) {
    uint32_t tip = welded[mine[i]];
    if (tip != welded[theirs[0]] && tip != welded[theirs[1]] && tip != welded[theirs[2]]) {
      graze_vec3 edge = gz_sub(vertices[mine[(i + 2) % 3]], vertices[mine[(i + 1) % 3]]);
      return gz_normalize(gz_cross(gz_normalize(gz_twice_area(vertices, mine)), edge));
    }
  }
  return gz_vec(0, 0, 0);
}

static void join_facets(finder *f) {
  uint32_t count = f->repair->mesh->triangle_count;
  for (uint32_t t = 0; t < count; t++) {
    f->next[t] = GZ_NO_TRIANGLE;
    for (int i = 0; i < 3; i++) {
      uint32_t other = f->neighbours[t][i];
      if (other < t && gz_dot(away_from_edge(f->repair, t, other),
                              away_from_edge(f->repair, other, t)) < -FLAT) {
        gz_forest_unite(f->forest, t, other, false);
      }
    }
  }
  for (uint32_t t = count; t-- > 0;) {
    uint32_t root = gz_forest_root(f->forest, t);
    if (root != t) {
      f->next[t] = f->next[root];
      f->next[root] = t;
    }
  }
}

static facet measure_facet(finder *f, uint32_t root) {
  const graze_mesh *mesh = f->repair->mesh;
  facet made = {.root = root, .shell = f->repair->topology->shell_of[root]};
  for (uint32_t t = root; t != GZ_NO_TRIANGLE; t = f->next[t]) {
    const uint32_t *corners = &mesh->indices[3 * (size_t)t];
    made.area += gz_norm(gz_twice_area(mesh->vertices, corners));
    for (int i = 0; i < 3; i++) {
      uint32_t vertex = f->repair->topology->welded[corners[i]];
      made.hash += f->last_facet[vertex] == root + 1 ? 0 : gz_hash_word(0, vertex);
      f->last_facet[vertex] = root + 1;
    }
  }
  return made;
}

static int by_hash(const void *left, const void *right) {
  const facet *a = left, *b = right;
  return a->hash != b->hash     ? (a->hash > b->hash) - (a->hash < b->hash)
         : a->shell != b->shell ? (a->shell > b->shell) - (a->shell < b->shell)
                                : (a->root > b->root) - (a->root < b->root);
}

// Of three faces at an edge, the topology leaves the last one over. A wall between two solids was
// stored with each, or else is flat, and so has less area than either's outside.
static int inner_walls_last(const void *left, const void *right) {
  const facet *a = left, *b = right;
  return a->doubled != b->doubled ? a->doubled - b->doubled
         : a->area != b->area     ? (a->area < b->area) - (a->area > b->area)
                                  : (a->root > b->root) - (a->root < b->root);
}

/// Two copies in one shell make it unsound. Of the copies in unsound shells, the first is kept.
static void match_facets(finder *f, bool *unsound) {
  facet *facets = f->facets.items;
  qsort(facets, f->facets.count, sizeof *facets, by_hash);
  for (size_t i = 1; i < f->facets.count; i++) {
    unsound[facets[i].shell] |=
        facets[i - 1].hash == facets[i].hash && facets[i - 1].shell == facets[i].shell;
  }
  facet *first = NULL;
  for (facet *at = facets; at < facets + f->facets.count; at++) {
    if (unsound[at->shell]) {
      at->dropped = first && first->hash == at->hash;
      first = at->dropped ? first : at;
      first->doubled = at->dropped;
    }
  }
}

/// Makes `area` that of all that hangs together with the facet, without a branch.
static void measure_sheets(finder *f) {
  for (uint32_t t = 0; t < f->repair->mesh->triangle_count; t++) {
    for (int i = 0; i < 3; i++) {
      if (f->neighbours[t][i] < t) {
        gz_forest_unite(f->forest, t, f->neighbours[t][i], false);
      }
    }
  }
  // The neighbours have served, and their memory holds a sum for each root.
  double *areas = memset(f->neighbours, 0, f->repair->mesh->triangle_count * sizeof(double));
  for (facet *at = f->facets.items; at < f->facets.items + f->facets.count; at++) {
    areas[gz_forest_root(f->forest, at->root)] += at->area;
  }
  for (facet *at = f->facets.items; at < f->facets.items + f->facets.count; at++) {
    at->area = areas[gz_forest_root(f->forest, at->root)];
  }
}

static graze_status find_doubles(finder *f, bool *unsound, gz_index_list *kept) {
  const gz_topology *topology = f->repair->topology;
  GZ_TRY(gz_mesh_neighbours(f->repair->mesh, f->neighbours));
  join_facets(f);
  for (uint32_t t = 0; t < f->repair->mesh->triangle_count; t++) {
    GZ_TRY(gz_forest_root(f->forest, t) == t ? GZ_PUSH(&f->facets, measure_facet(f, t)) : GRAZE_OK);
  }
  for (uint32_t s = 0; s < topology->shell_count; s++) {
    unsound[s] = !topology->shells[s].closed || topology->shells[s].branched;
  }
  match_facets(f, unsound);
  measure_sheets(f);
  qsort(f->facets.items, f->facets.count, sizeof(facet), inner_walls_last);
  for (const facet *at = f->facets.items; at < f->facets.items + f->facets.count; at++) {
    for (uint32_t t = at->root; t != GZ_NO_TRIANGLE && unsound[at->shell]; t = f->next[t]) {
      f->repair->closure->doubled_count += at->dropped;
      GZ_TRY(at->dropped ? GRAZE_OK : GZ_PUSH(kept, t));
    }
  }
  return GRAZE_OK;
}

graze_status gz_drop_doubles(const gz_repair *repair, bool *unsound, gz_index_list *kept) {
  const graze_mesh *mesh = repair->mesh;
  finder f = {.repair = repair,
              .neighbours = gz_alloc(mesh->triangle_count, sizeof *f.neighbours),
              .forest = gz_forest_new(mesh->triangle_count),
              .next = gz_alloc(mesh->triangle_count, sizeof *f.next),
              .last_facet = gz_alloc_zeroed(mesh->vertex_count, sizeof *f.last_facet)};
  graze_status status = f.neighbours && f.forest && f.next && f.last_facet
                            ? find_doubles(&f, unsound, kept)
                            : gz_out_of_memory();
  gz_free(f.neighbours);
  gz_free(f.forest);
  gz_free(f.next);
  gz_free(f.last_facet);
  gz_free(f.facets.items);
  return status;
}
